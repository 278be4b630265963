// RUN: heddle-opt %s -split-input-file -verify-diagnostics

// expected-error @+1 {{sequences are of the source or the target, not of a cache}}
func.func private @sequences_of_a_cache(!heddle.sequences<target_cache>)

// -----

func.func @activation_without_a_domain(%x: tensor<?x8xf32>) {
  // expected-error @+1 {{operand #0 must be activation}}
  %y = heddle.dropout %x {rate = 0.1} : tensor<?x8xf32>
  return
}

// -----

func.func @activation_of_fixed_height(%x: tensor<4x8xf32, #heddle.rows<target>>) {
  // expected-error @+1 {{operand #0 must be activation}}
  %y = heddle.dropout %x {rate = 0.1} : tensor<4x8xf32, #heddle.rows<target>>
  return
}

// -----

func.func @empty_constant() {
  // expected-error @+1 {{result #0 must be constant}}
  %w = heddle.parameter "w" : tensor<0x8xf32>
  return
}

// -----

func.func @constant_of_rank_3() {
  // expected-error @+1 {{result #0 must be constant}}
  %w = heddle.parameter "w" : tensor<2x4x8xf32>
  return
}

// -----

// expected-error @+1 {{a packed layout needs a positive panel}}
#empty_panel = #heddle.packed<panel = 0, format = <id = "int8", element = i8, group = 4, block = 8, scales = per_row>>

// -----

// expected-error @+1 {{a weight format needs a positive group, and a block of whole groups}}
#empty_group = #heddle.format<id = "int8", element = i8, group = 0, block = 8, scales = per_row>

// -----

// expected-error @+1 {{a weight format needs a positive group, and a block of whole groups}}
#broken_group = #heddle.format<id = "int8", element = i8, group = 4, block = 6, scales = per_row>

// -----

// expected-error @+1 {{a weight format has either integers and scales, or floats and none}}
#no_scales = #heddle.format<id = "int8", element = i8, group = 4, block = 8, scales = none>
