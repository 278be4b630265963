// RUN: heddle-opt %s --narrow-training | FileCheck %s

!y = tensor<?x8xf32, #heddle.rows<target>>
!z = tensor<?x4xf32, #heddle.rows<target>>
!w = tensor<4x8xf32>

// CHECK-LABEL: @gradient
// CHECK-NEXT: %[[X:.*]], %[[X_SCALES:.*]] = heddle.narrow %arg0 {{.*}} tensor<?x1xf32, #target>)
// CHECK-NEXT: %[[W:.*]], %[[W_SCALES:.*]] = heddle.narrow %arg1 {{.*}} tensor<1x4xf32>)
// CHECK-NEXT: %[[SUMS:.*]] = heddle.linear %[[X]], %[[W]] : (tensor<?x8xi16, #target>, tensor<4x8xi16>)
// CHECK-NEXT: %[[PRODUCT:.*]] = heddle.map %[[SUMS]], %[[W_SCALES]], %[[X_SCALES]]
// CHECK:      heddle.outer %[[PRODUCT]], %arg0 into %arg2 {narrow}
func.func @gradient(%x: !y, %w: !w, %sum: !w) -> !w {
  %0 = heddle.linear %x, %w : (!y, !w) -> !z
  %1 = heddle.outer %0, %x into %sum : (!z, !y, !w) -> !w
  return %1 : !w
}

// CHECK-LABEL: @step
// CHECK-NEXT: heddle.linear %arg0, %arg1
func.func @step(%x: !y, %w: !w) -> !z {
  %0 = heddle.linear %x, %w : (!y, !w) -> !z
  return %0 : !z
}
