// RUN: heddle-opt %s | heddle-opt | FileCheck %s
// RUN: heddle-opt %s --mlir-print-op-generic | heddle-opt | FileCheck %s

#target = #heddle.rows<target>
#source_cache = #heddle.rows<source_cache>
!target = !heddle.sequences<target>
!y = tensor<?x8xf32, #target>
!memory = tensor<?x8xf32, #source_cache>

// CHECK-LABEL: @masked
// CHECK-NEXT: heddle.attention causal %arg0, %arg1, %arg2 in %arg3 {heads = 2 : i64, keyValueHeads = 2 : i64}
// CHECK-SAME:   -> tensor<?x8xf32, #target> {
// CHECK-NEXT: ^bb0(%[[DOT:.*]]: f32, %[[HEAD:.*]]: f32, %[[I:.*]]: f32, %[[J:.*]]: f32):
// CHECK-NEXT:   %[[DISTANCE:.*]] = arith.subf %[[I]], %[[J]]
// CHECK-NEXT:   %[[BIAS:.*]] = heddle.lookup %arg4[%[[HEAD]], %[[DISTANCE]]] : tensor<2x16xf32>
// CHECK-NEXT:   %[[LOGIT:.*]] = arith.addf %[[DOT]], %[[BIAS]]
// CHECK-NEXT:   heddle.yield %[[LOGIT]] : f32
func.func @masked(%q: !y, %k: !y, %v: !y, %target: !target, %biases: tensor<2x16xf32>) {
  %y = heddle.attention causal %q, %k, %v in %target {heads = 2, keyValueHeads = 2}
      : (!y, !y, !y, !target) -> !y {
  ^bb0(%dot: f32, %head: f32, %i: f32, %j: f32):
    %distance = arith.subf %i, %j : f32
    %bias = heddle.lookup %biases[%head, %distance] : tensor<2x16xf32>
    %logit = arith.addf %dot, %bias : f32
    heddle.yield %logit : f32
  }
  return
}

// Four heads share two, whose values are wider than their keys and come from the other side's cache.
// CHECK-LABEL: @grouped
// CHECK-NEXT: heddle.attention %arg0, %arg1, %arg2 in %arg3 {heads = 4 : i64, keyValueHeads = 2 : i64}
// CHECK-SAME:   tensor<?x4xf32, #source_cache>, tensor<?x8xf32, #source_cache>
// CHECK-SAME:   -> tensor<?x16xf32, #target> {
func.func @grouped(%q: !y, %k: tensor<?x4xf32, #source_cache>, %v: !memory, %target: !target) {
  %y = heddle.attention %q, %k, %v in %target {heads = 4, keyValueHeads = 2}
      : (!y, tensor<?x4xf32, #source_cache>, !memory, !target) -> tensor<?x16xf32, #target> {
  ^bb0(%dot: f32, %head: f32, %i: f32, %j: f32):
    heddle.yield %dot : f32
  }
  return
}
