// RUN: heddle-opt %s -verify-diagnostics

#target = #heddle.rows<target>
#packed = #heddle.packed<panel = 64, format = <id = "int8", element = i8, group = 4, block = 8, scales = per_row>>
!y = tensor<?x8xf32, #target>
!w = tensor<8x8xf32>

func.func @weight_that_is_an_activation(%y: !y) {
  // expected-error @+1 {{operand #1 must be constant}}
  %r = heddle.linear %y, %y : (!y, !y) -> !y
  return
}

func.func @transposed_weight(%y: !y, %w: tensor<8x32xf32>) {
  // expected-error @+2 {{so the weight must be [outputs, 8], but is [8, 32]}}
  // expected-error @+1 {{failed to infer returned types}}
  %r = heddle.linear %y, %w : (!y, tensor<8x32xf32>) -> !y
  return
}

func.func @mixed_precision(%y: !y, %w: tensor<8x8xi8>) {
  // expected-error @+2 {{the input and the weight differ in precision}}
  // expected-error @+1 {{failed to infer returned types}}
  %r = heddle.linear %y, %w : (!y, tensor<8x8xi8>) -> !y
  return
}

func.func @product_of_another_width(%y: !y, %w: tensor<32x8xf32>) {
  // expected-error @+2 {{are incompatible with return type}}
  // expected-error @+1 {{failed to infer returned types}}
  %r = heddle.linear %y, %w : (!y, tensor<32x8xf32>) -> !y
  return
}

func.func @quantize_an_activation(%y: !y) {
  // expected-error @+1 {{operand #0 must be constant}}
  %r:3 = heddle.quantize %y : (!y) -> (tensor<8x8xi8>, tensor<8x1xf32>, tensor<8x1xf32>)
  return
}

func.func @scales_in_a_row(%w: !w) {
  // expected-error @+2 {{are incompatible with return type}}
  // expected-error @+1 {{failed to infer returned types}}
  %r:3 = heddle.quantize %w : (!w) -> (tensor<8x8xi8>, tensor<1x8xf32>, tensor<8x1xf32>)
  return
}

func.func @pack_without_a_layout(%w: !w) {
  // expected-error @+1 {{must give a packed matrix}}
  %r = heddle.pack %w : !w -> !w
  return
}

func.func @pack_floats_as_bytes(%w: !w) {
  // expected-error @+1 {{has a format for elements of 'i8'}}
  %r = heddle.pack %w : !w -> tensor<8x8xf32, #packed>
  return
}

func.func @pack_that_converts(%w: !w) {
  // expected-error @+1 {{must change nothing but the encoding}}
  %r = heddle.pack %w : !w -> tensor<8x8xi8, #packed>
  return
}

func.func @nibbles_in_part_of_a_block(%w: !w) {
  // expected-error @+2 {{needs whole blocks of 32 columns, but got [8, 8]}}
  // expected-error @+1 {{failed to infer returned types}}
  %r:3 = heddle.quantize_i4 %w : (!w) -> (tensor<8x8xi8>, tensor<8x1xf32>, tensor<8x1xf32>)
  return
}
