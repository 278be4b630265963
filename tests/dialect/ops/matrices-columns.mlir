// RUN: heddle-opt %s | heddle-opt | FileCheck %s
// RUN: heddle-opt %s --mlir-print-op-generic | heddle-opt | FileCheck %s

#target = #heddle.rows<target>
!y = tensor<?x8xf32, #target>
!column = tensor<?x1xf32, #target>
!w = tensor<8x8xf32>

// CHECK-LABEL: @reduce
// CHECK-NEXT: heddle.reduce sum %arg0 : (tensor<?x8xf32, #target>) -> tensor<?x1xf32, #target>
// CHECK-NEXT: heddle.reduce max %arg0
// CHECK-NEXT: heddle.reduce min %arg1 : (tensor<8x8xf32>) -> tensor<8x1xf32>
func.func @reduce(%y: !y, %w: !w) {
  %0 = heddle.reduce sum %y : (!y) -> !column
  %1 = heddle.reduce max %y : (!y) -> !column
  %2 = heddle.reduce min %w : (!w) -> tensor<8x1xf32>
  return
}

// CHECK-LABEL: @slice_and_concat
// CHECK-NEXT: %[[LAST:.*]] = heddle.slice %arg0[7, 1] : (tensor<?x8xf32, #target>) -> tensor<?x1xf32, #target>
// CHECK-NEXT: heddle.concat %[[LAST]], %arg0 : ({{.*}}) -> tensor<?x9xf32, #target>
func.func @slice_and_concat(%y: !y) {
  %last = heddle.slice %y[7, 1] : (!y) -> !column
  %both = heddle.concat %last, %y : (!column, !y) -> tensor<?x9xf32, #target>
  return
}

// CHECK-LABEL: @transpose
// CHECK-NEXT: heddle.transpose %arg0 : (tensor<4x8xf32>) -> tensor<8x4xf32>
// CHECK-NEXT: heddle.transpose %arg1 : (tensor<8xf32>) -> tensor<8x1xf32>
func.func @transpose(%w: tensor<4x8xf32>, %row: tensor<8xf32>) {
  %0 = heddle.transpose %w : (tensor<4x8xf32>) -> tensor<8x4xf32>
  %1 = heddle.transpose %row : (tensor<8xf32>) -> tensor<8x1xf32>
  return
}
