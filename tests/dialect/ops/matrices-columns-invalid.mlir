// RUN: heddle-opt %s -verify-diagnostics

#source = #heddle.rows<source>
#target = #heddle.rows<target>
!x = tensor<?x8xf32, #source>
!y = tensor<?x8xf32, #target>
!column = tensor<?x1xf32, #target>
!w = tensor<8x8xf32>

func.func @reduce_to_many_columns(%y: !y) {
  // expected-error @+2 {{are incompatible with return type}}
  // expected-error @+1 {{failed to infer returned types}}
  %r = heddle.reduce sum %y : (!y) -> !y
  return
}

func.func @slice_before_the_start(%y: !y) {
  // expected-error @+2 {{cannot take 1 columns from column -1 of [target tokens, 8]}}
  // expected-error @+1 {{failed to infer returned types}}
  %r = heddle.slice %y[-1, 1] : (!y) -> !column
  return
}

func.func @slice_past_the_end(%y: !y) {
  // expected-error @+2 {{cannot take 1 columns from column 8 of [target tokens, 8]}}
  // expected-error @+1 {{failed to infer returned types}}
  %r = heddle.slice %y[8, 1] : (!y) -> !column
  return
}

func.func @empty_slice(%y: !y) {
  // expected-error @+2 {{cannot take 0 columns from column 2 of [target tokens, 8]}}
  // expected-error @+1 {{failed to infer returned types}}
  %r = heddle.slice %y[2, 0] : (!y) -> !column
  return
}

func.func @concat_of_nothing() {
  // expected-error @+2 {{there is nothing to join}}
  // expected-error @+1 {{failed to infer returned types}}
  %r = heddle.concat : () -> !y
  return
}

func.func @concat_of_two_sides(%y: !y, %x: !x) {
  // expected-error @+2 {{[target tokens, 8] and [source tokens, 8] have different rows}}
  // expected-error @+1 {{failed to infer returned types}}
  %r = heddle.concat %y, %x : (!y, !x) -> tensor<?x16xf32, #target>
  return
}

func.func @concat_of_two_heights(%w: !w, %row: tensor<8xf32>) {
  // expected-error @+2 {{[8, 8] and [8] have different rows}}
  // expected-error @+1 {{failed to infer returned types}}
  %r = heddle.concat %w, %row : (!w, tensor<8xf32>) -> tensor<8x16xf32>
  return
}

func.func @transpose_an_activation(%y: !y) {
  // expected-error @+1 {{operand #0 must be constant}}
  %r = heddle.transpose %y : (!y) -> !w
  return
}

func.func @transpose_to_the_same_shape(%w: tensor<4x8xf32>) {
  // expected-error @+2 {{are incompatible with return type}}
  // expected-error @+1 {{failed to infer returned types}}
  %r = heddle.transpose %w : (tensor<4x8xf32>) -> tensor<4x8xf32>
  return
}

func.func @groups_that_do_not_divide(%y: !y) {
  // expected-error @+2 {{cannot cut [target tokens, 8] into groups of 3 columns}}
  // expected-error @+1 {{failed to infer returned types}}
  %r = heddle.reduce_groups sum %y by 3 : (!y) -> !y
  return
}
