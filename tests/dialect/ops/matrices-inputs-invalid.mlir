// RUN: heddle-opt %s -verify-diagnostics

#source = #heddle.rows<source>
#target = #heddle.rows<target>
!source = !heddle.sequences<source>
!x = tensor<?x8xf32, #source>
!y = tensor<?x8xf32, #target>
!w = tensor<8x8xf32>
!ids = tensor<?x1xi32, #target>

func.func @parameter_of_bytes() {
  // expected-error @+1 {{result #0 must be constant of 32-bit float}}
  %r = heddle.parameter "w" : tensor<8x8xi8>
  return
}

func.func @negative_prepared() {
  // expected-error @+1 {{whose value is non-negative}}
  %r = heddle.prepared -1 : !w
  return
}

func.func @prepared_activation() {
  // expected-error @+1 {{result #0 must be constant}}
  %r = heddle.prepared 0 : !y
  return
}

func.func @tokens_of_the_other_side(%source: !source) {
  // expected-error @+2 {{are incompatible with return type}}
  // expected-error @+1 {{failed to infer returned types}}
  %r = "heddle.tokens"(%source) : (!source) -> !ids
  return
}

func.func @positions_of_the_other_side(%source: !source) {
  // expected-error @+2 {{are incompatible with return type}}
  // expected-error @+1 {{failed to infer returned types}}
  %r = "heddle.positions"(%source) : (!source) -> !ids
  return
}

func.func @embed_from_an_activation(%y: !y, %ids: !ids) {
  // expected-error @+1 {{operand #0 must be constant}}
  %r = heddle.embed %y[%ids] : (!y, !ids) -> !y
  return
}

func.func @embed_two_columns(%w: !w, %ids: tensor<?x2xi32, #target>) {
  // expected-error @+2 {{the indices must be one column, but are [target tokens, 2]}}
  // expected-error @+1 {{failed to infer returned types}}
  %r = heddle.embed %w[%ids] : (!w, tensor<?x2xi32, #target>) -> !y
  return
}

func.func @embed_to_the_other_side(%w: !w, %ids: !ids) {
  // expected-error @+2 {{are incompatible with return type}}
  // expected-error @+1 {{failed to infer returned types}}
  %r = heddle.embed %w[%ids] : (!w, !ids) -> !x
  return
}
