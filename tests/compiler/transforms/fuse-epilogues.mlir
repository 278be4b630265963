// RUN: heddle-opt %s -split-input-file --fuse | FileCheck %s

#target = #heddle.rows<target>
!y = tensor<?x8xf32, #target>
!w = tensor<8x8xf32>

// As in GELU, two values are live in the middle of the epilogue, and one at its end.
// CHECK-LABEL: func.func @activation
// CHECK-NEXT:    %[[RESULT:.*]] = call @[[KERNEL:.*]](%arg0, %arg1) :
// CHECK-NEXT:    return %[[RESULT]]
// CHECK:       func.func private @[[KERNEL]](
// CHECK-NEXT:    %[[H:.*]] = heddle.linear
// CHECK-NEXT:    %[[T:.*]] = heddle.map %[[H]] :
// CHECK:         %[[PRODUCT:.*]] = heddle.map %[[H]], %[[T]] :
// CHECK:         return %[[PRODUCT]] :
func.func @activation(%y: !y, %w: !w) -> !y {
  %h = heddle.linear %y, %w : (!y, !w) -> !y
  %t = heddle.map %h : (!y) -> !y {
  ^bb0(%a: f32):
    %r = math.tanh %a : f32
    heddle.yield %r : f32
  }
  %product = heddle.map %h, %t : (!y, !y) -> !y {
  ^bb0(%a: f32, %b: f32):
    %r = arith.mulf %a, %b : f32
    heddle.yield %r : f32
  }
  return %product : !y
}

// -----

#target = #heddle.rows<target>
!y = tensor<?x8xf32, #target>
!w = tensor<8x8xf32>

// The gate's activation goes with the gate, and the product of the two with the later one.
// CHECK-LABEL: func.func @gating
// CHECK-NEXT:    %[[GATE:.*]] = call @[[FIRST:.*]](%arg0, %arg1) :
// CHECK-NEXT:    %[[RESULT:.*]] = call @[[SECOND:.*]](%arg0, %arg2, %[[GATE]]) :
// CHECK-NEXT:    return %[[RESULT]]
// CHECK:       func.func private @[[SECOND]](
// CHECK-NEXT:    %[[UP:.*]] = heddle.linear
// CHECK-NEXT:    heddle.map %arg2, %[[UP]] :
// CHECK:       func.func private @[[FIRST]](
// CHECK-NEXT:    heddle.linear
// CHECK-NEXT:    heddle.map
// CHECK-NEXT:    ^bb0
// CHECK-NEXT:      math.tanh
func.func @gating(%y: !y, %w_gate: !w, %w_up: !w) -> !y {
  %h = heddle.linear %y, %w_gate : (!y, !w) -> !y
  %gate = heddle.map %h : (!y) -> !y {
  ^bb0(%a: f32):
    %r = math.tanh %a : f32
    heddle.yield %r : f32
  }
  %up = heddle.linear %y, %w_up : (!y, !w) -> !y
  %gated = heddle.map %gate, %up : (!y, !y) -> !y {
  ^bb0(%a: f32, %b: f32):
    %r = arith.mulf %a, %b : f32
    heddle.yield %r : f32
  }
  return %gated : !y
}

// -----

#target = #heddle.rows<target>
!y = tensor<?x8xf32, #target>
!w = tensor<8x8xf32>

// The residual sum is needed afterwards, so the epilogue ends there.
// CHECK-LABEL: func.func @one_value_to_store
// CHECK-NEXT:    %[[SUM:.*]] = call @linear(%arg0, %arg1) :
// CHECK-NEXT:    %[[T:.*]] = call @rows(%[[SUM]]) :
// CHECK-NEXT:    return %[[SUM]], %[[T]]
func.func @one_value_to_store(%y: !y, %w: !w) -> (!y, !y) {
  %h = heddle.linear %y, %w : (!y, !w) -> !y
  %sum = heddle.map %h, %y : (!y, !y) -> !y {
  ^bb0(%a: f32, %b: f32):
    %r = arith.addf %a, %b : f32
    heddle.yield %r : f32
  }
  %t = heddle.map %sum : (!y) -> !y {
  ^bb0(%a: f32):
    %r = math.tanh %a : f32
    heddle.yield %r : f32
  }
  return %sum, %t : !y, !y
}

// -----

#target = #heddle.rows<target>
!y = tensor<?x8xf32, #target>
!column = tensor<?x1xf32, #target>
!w = tensor<8x8xf32>

// An epilogue sees a tile, so it can neither reduce a row nor widen one.
// CHECK-LABEL: func.func @whole_rows
// CHECK-NEXT:    %[[H:.*]] = call @linear{{.*}}(%arg0, %arg1) :
// CHECK-NEXT:    %[[GATE:.*]] = call @linear{{.*}}(%arg0, %arg2) : {{.*}} -> tensor<?x1xf32, #target>
// CHECK-NEXT:    call @rows(%[[H]], %arg0, %[[GATE]]) :
// CHECK-NEXT:    return
func.func @whole_rows(%y: !y, %w: !w, %row: tensor<1x8xf32>) -> (!column, !y) {
  %h = heddle.linear %y, %w : (!y, !w) -> !y
  %gate = heddle.linear %y, %row : (!y, tensor<1x8xf32>) -> !column
  %total = heddle.reduce sum %h : (!y) -> !column
  %gated = heddle.map %y, %gate : (!y, !column) -> !y {
  ^bb0(%a: f32, %b: f32):
    %r = arith.mulf %a, %b : f32
    heddle.yield %r : f32
  }
  return %total, %gated : !column, !y
}

// -----

#target = #heddle.rows<target>
#target_cache = #heddle.rows<target_cache>
!target = !heddle.sequences<target>
!y = tensor<?x8xf32, #target>
!w = tensor<8x8xf32>
!history = tensor<?x8xf32, #target_cache>

// Keys go straight to their cache.
// CHECK-LABEL: func.func @append
// CHECK-NEXT:    %[[OLD:.*]] = heddle.cache 0
// CHECK-NEXT:    call @[[KERNEL:.*]](%arg0, %arg1, %[[OLD]], %arg2) : {{.*}} -> tensor<?x8xf32, #target_cache>
// CHECK-NEXT:    return
// CHECK:       func.func private @[[KERNEL]](
// CHECK-NEXT:    %[[H:.*]] = heddle.linear
// CHECK-NEXT:    %[[K:.*]] = heddle.map %[[H]] :
// CHECK:         heddle.append %[[K]] to
func.func @append(%y: !y, %w: !w, %target: !target) {
  %h = heddle.linear %y, %w : (!y, !w) -> !y
  %k = heddle.map %h : (!y) -> !y {
  ^bb0(%a: f32):
    %r = math.tanh %a : f32
    heddle.yield %r : f32
  }
  %old = heddle.cache 0 : !history
  %all = heddle.append %k to %old in %target : !y, !history, !target
  return
}

// -----

#target = #heddle.rows<target>
#target_cache = #heddle.rows<target_cache>
!target = !heddle.sequences<target>
!y = tensor<?x8xf32, #target>
!w = tensor<8x8xf32>
!history = tensor<?x8xf32, #target_cache>

// These keys are the queries too, so they are stored and then copied. Attention has an epilogue
// like any heavy op, and the table that its score looks into becomes an argument.
// CHECK-LABEL: func.func @append_alone
// CHECK-NEXT:    %[[K:.*]] = call @linear(%arg0, %arg1) :
// CHECK-NEXT:    %[[OLD:.*]] = heddle.cache 0
// CHECK-NEXT:    %[[ALL:.*]] = call @append(%[[K]], %[[OLD]], %arg2) :
// CHECK-NEXT:    %[[RESULT:.*]] = call @attention(%arg3, %[[K]], %[[ALL]], %arg2) :
// CHECK-NEXT:    return %[[RESULT]]
func.func @append_alone(%y: !y, %w: !w, %target: !target, %biases: !w) -> !y {
  %k = heddle.linear %y, %w : (!y, !w) -> !y
  %old = heddle.cache 0 : !history
  %all = heddle.append %k to %old in %target : !y, !history, !target
  %mixed = heddle.attention causal %k, %all, %all in %target {heads = 2, keyValueHeads = 2}
      : (!y, !history, !history, !target) -> !y {
  ^bb0(%dot: f32, %head: f32, %i: f32, %j: f32):
    %bias = heddle.lookup %biases[%head, %j] : !w
    heddle.yield %bias : f32
  }
  %t = heddle.map %mixed : (!y) -> !y {
  ^bb0(%a: f32):
    %r = math.tanh %a : f32
    heddle.yield %r : f32
  }
  return %t : !y
}
