// RUN: heddle-opt %s | heddle-opt | FileCheck %s
// RUN: heddle-opt %s --mlir-print-op-generic | heddle-opt | FileCheck %s

#target = #heddle.rows<target>
#packed = #heddle.packed<panel = 64, format = <id = "int8", element = i8, group = 4, block = 8, scales = per_row>>
!y = tensor<?x8xf32, #target>
!w = tensor<8x8xf32>

// CHECK-LABEL: @floats
// CHECK-NEXT: heddle.linear %arg0, %arg2 : (tensor<?x8xf32, #target>, tensor<32x8xf32>) -> tensor<?x32xf32, #target>
// CHECK-NEXT: heddle.linear %arg1, %arg2 : (tensor<8x8xf32>, tensor<32x8xf32>) -> tensor<8x32xf32>
func.func @floats(%y: !y, %constant: !w, %w: tensor<32x8xf32>) {
  %0 = heddle.linear %y, %w : (!y, tensor<32x8xf32>) -> tensor<?x32xf32, #target>
  %1 = heddle.linear %constant, %w : (!w, tensor<32x8xf32>) -> tensor<8x32xf32>
  return
}

// CHECK-LABEL: @rotation_pads_to_whole_blocks
// CHECK-NEXT: heddle.rotate %arg0 : (tensor<32x80xf32>) -> tensor<32x128xf32>
func.func @rotation_pads_to_whole_blocks(%w: tensor<32x80xf32>) {
  %0 = heddle.rotate %w : (tensor<32x80xf32>) -> tensor<32x128xf32>
  return
}

// CHECK-LABEL: @bytes
// CHECK-NEXT: %[[VALUES:[a-z]+]], %{{.*}}, %{{.*}} = heddle.quantize %arg1
// CHECK-SAME:   : (tensor<32x8xf32>) -> (tensor<32x8xi8>, tensor<32x1xf32>, tensor<32x1xf32>)
// CHECK-NEXT: %[[PACKED:.*]] = heddle.pack %[[VALUES]] : tensor<32x8xi8> -> tensor<32x8xi8, #packed>
// CHECK-NEXT: heddle.linear %arg0, %[[PACKED]]
// CHECK-SAME:   : (tensor<?x8xi8, #target>, tensor<32x8xi8, #packed>) -> tensor<?x32xf32, #target>
func.func @bytes(%y: tensor<?x8xi8, #target>, %w: tensor<32x8xf32>) {
  %values, %scales, %sums = heddle.quantize %w
      : (tensor<32x8xf32>) -> (tensor<32x8xi8>, tensor<32x1xf32>, tensor<32x1xf32>)
  %packed = heddle.pack %values : tensor<32x8xi8> -> tensor<32x8xi8, #packed>
  %0 = heddle.linear %y, %packed
      : (tensor<?x8xi8, #target>, tensor<32x8xi8, #packed>) -> tensor<?x32xf32, #target>
  return
}
