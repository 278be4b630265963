// RUN: heddle-opt %s -split-input-file -verify-diagnostics

func.func @one() attributes {heddle.role = #heddle.role<step>} {
  return
}

// expected-error @+1 {{an earlier function has the role step}}
func.func @another() attributes {heddle.role = #heddle.role<step>} {
  return
}

// -----

// expected-error @+1 {{heddle.role must be a #heddle.role, on a public function}}
func.func private @kernel() attributes {heddle.role = #heddle.role<step>}

// -----

// expected-error @+1 {{heddle.role must be a #heddle.role, on a public function}}
func.func @role_as_text() attributes {heddle.role = "step"} {
  return
}
