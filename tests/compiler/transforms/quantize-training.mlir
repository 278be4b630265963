// RUN: heddle-opt %s --quantize-training | FileCheck %s

!y = tensor<?x8xf32, #heddle.rows<target>>
!z = tensor<?x4xf32, #heddle.rows<target>>
!w = tensor<4x8xf32>

// A function is known by its role, whatever its name.
// CHECK-LABEL: @backward
// CHECK-NEXT: %[[X:.*]], %[[X_SCALES:.*]] = heddle.quantize_i16 %arg0 {{.*}} tensor<?x1xf32, #target>)
// CHECK-NEXT: %[[W:.*]], %[[W_SCALES:.*]] = heddle.quantize_i16 %arg1 {{.*}} tensor<1x4xf32>)
// CHECK-NEXT: %[[PACKED:.*]] = heddle.pack %[[W]]
// CHECK-NEXT: %[[SUMS:.*]] = heddle.linear %[[X]], %[[PACKED]] : (tensor<?x8xi16, #target>, tensor<4x8xi16, #packed>)
// CHECK-NEXT: %[[PRODUCT:.*]] = heddle.map %[[SUMS]], %[[W_SCALES]], %[[X_SCALES]]
// CHECK:      heddle.outer %[[PRODUCT]], %arg0 into %arg2 {int16}
func.func @backward(%x: !y, %w: !w, %sum: !w) -> !w attributes {heddle.role = #heddle.role<gradient>} {
  %0 = heddle.linear %x, %w : (!y, !w) -> !z
  %1 = heddle.outer %0, %x into %sum : (!z, !y, !w) -> !w
  return %1 : !w
}

// CHECK-LABEL: @gradient
// CHECK-NEXT: heddle.linear %arg0, %arg1
func.func @gradient(%x: !y, %w: !w) -> !z attributes {heddle.role = #heddle.role<step>} {
  %0 = heddle.linear %x, %w : (!y, !w) -> !z
  return %0 : !z
}
