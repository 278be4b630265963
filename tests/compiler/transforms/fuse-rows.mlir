// RUN: heddle-opt %s -split-input-file --fuse | FileCheck %s

#target = #heddle.rows<target>
!target = !heddle.sequences<target>
!y = tensor<?x8xf32, #target>
!column = tensor<?x1xf32, #target>
!w = tensor<8x8xf32>
!ids = tensor<?x1xi32, #target>

// An embedding and a norm are one kernel, which gives only what is needed later. The product needs
// it, so the reduction after that starts another.
// CHECK-LABEL: func.func @norm
// CHECK-NEXT:    %[[W:.*]] = heddle.prepared 0
// CHECK-NEXT:    %[[BOTH:.*]]:2 = call @[[KERNEL:.*]](%arg0, %[[W]]) :
// CHECK-NEXT:    %[[H:.*]] = call @linear(%[[BOTH]]#1, %[[W]]) :
// CHECK-NEXT:    %[[PEAK:.*]] = call @rows{{.*}}(%[[H]]) :
// CHECK-NEXT:    return %[[BOTH]]#0, %[[PEAK]]
// CHECK:       func.func private @[[KERNEL]](
// CHECK-NEXT:    heddle.tokens
// CHECK-NEXT:    %[[Y:.*]] = heddle.embed
// CHECK-NEXT:    heddle.reduce sum
// CHECK-NEXT:    %[[NORMED:.*]] = heddle.map
// CHECK:         return %[[Y]], %[[NORMED]] :
func.func @norm(%target: !target) -> (!y, !column) {
  %w = heddle.prepared 0 : !w
  %ids = heddle.tokens %target : !target
  %y = heddle.embed %w[%ids] : (!w, !ids) -> !y
  %total = heddle.reduce sum %y : (!y) -> !column
  %normed = heddle.map %y, %total : (!y, !column) -> !y {
  ^bb0(%a: f32, %b: f32):
    %r = arith.divf %a, %b : f32
    heddle.yield %r : f32
  }
  %h = heddle.linear %normed, %w : (!y, !w) -> !y
  %peak = heddle.reduce max %h : (!y) -> !column
  return %y, %peak : !y, !column
}

// -----

#source = #heddle.rows<source>
#target = #heddle.rows<target>
!x = tensor<?x8xf32, #source>
!y = tensor<?x8xf32, #target>
!column = tensor<?x1xf32, #target>

// The sides have different numbers of rows, so they never share a kernel.
// CHECK-LABEL: func.func @two_sides
// CHECK-DAG:     %[[X:.*]] = call @rows{{.*}}(%arg0) :
// CHECK-DAG:     %[[Y:.*]] = call @rows{{.*}}(%arg1) :
// CHECK-NEXT:    return %[[X]], %[[Y]]
func.func @two_sides(%x: !x, %y: !y) -> (!x, !y) {
  %0 = heddle.slice %y[0, 1] : (!y) -> !column
  %1 = heddle.map %x : (!x) -> !x {
  ^bb0(%a: f32):
    %r = math.tanh %a : f32
    heddle.yield %r : f32
  }
  %2 = heddle.slice %y[1, 7] : (!y) -> tensor<?x7xf32, #target>
  %3 = heddle.concat %2, %0 : (tensor<?x7xf32, #target>, !column) -> !y
  return %1, %3 : !x, !y
}

// -----

!w = tensor<8x8xf32>

// @prepare is interpreted while compiling, and needs no kernels.
// CHECK-LABEL: func.func @prepare
// CHECK-NEXT:    heddle.parameter
// CHECK-NEXT:    heddle.linear
func.func @prepare() -> !w attributes {heddle.role = #heddle.role<prepare>} {
  %w = heddle.parameter "w" : !w
  %square = heddle.linear %w, %w : (!w, !w) -> !w
  return %square : !w
}
