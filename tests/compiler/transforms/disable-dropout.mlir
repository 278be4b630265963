// RUN: heddle-opt %s --disable-dropout | FileCheck %s

#target = #heddle.rows<target>
!y = tensor<?x8xf32, #target>
!w = tensor<8x8xf32>

// CHECK-LABEL: @forward
// CHECK-NEXT: %[[PRODUCT:.*]] = heddle.linear %arg0, %arg1
// CHECK-NEXT: return %[[PRODUCT]]
func.func @forward(%y: !y, %w: !w) -> !y attributes {heddle.role = #heddle.role<forward>} {
  %0 = heddle.dropout %y {rate = 0.1} : !y
  %1 = heddle.dropout %0 {rate = 0.2} : !y
  %2 = heddle.linear %1, %w : (!y, !w) -> !y
  %3 = heddle.dropout %2 {rate = 0.1} : !y
  return %3 : !y
}
