// RUN: heddle-opt %s --quantize=format=int4 --cse --canonicalize | FileCheck %s

// CHECK-DAG: #[[INT4:.*]] = #heddle.packed<panel = 64, format = <id = "int4", element = i4, group = 4, block = 32, scales = per_block>>
// CHECK-DAG: #[[INT8:.*]] = #heddle.packed<panel = 64, format = <id = "int8",

#target = #heddle.rows<target>
#target_cache = #heddle.rows<target_cache>
!target = !heddle.sequences<target>
!y = tensor<?x8xf32, #target>
!w = tensor<8x8xf32>

// The table, which is also the output layer, stays in int8 and is stored once.
// CHECK-LABEL: @only_inner_products
// CHECK:     %[[BYTES:.*]], %{{.*}}, %{{.*}} = heddle.quantize %
// CHECK:     %[[TABLE:.*]] = heddle.pack %[[BYTES]] : {{.*}} #[[INT8]]>
// CHECK:     heddle.embed %[[TABLE]]
// CHECK:     %[[VALUES:.*]], %{{.*}}, %{{.*}} = heddle.quantize_i4 %
// CHECK:     %[[INNER:.*]] = heddle.pack %[[VALUES]] : {{.*}} #[[INT4]]>
// CHECK:     heddle.linear %{{.*}}, %[[INNER]]
// CHECK-NOT: heddle.quantize
// CHECK:     heddle.linear %{{.*}}, %[[TABLE]]
func.func @only_inner_products(%target: !target, %table: !w, %w: !w) -> !y {
  %ids = heddle.tokens %target : !target
  %x = heddle.embed %table[%ids] : (!w, tensor<?x1xi32, #target>) -> !y
  %hidden = heddle.linear %x, %w : (!y, !w) -> !y
  %logits = heddle.linear %hidden, %table : (!y, !w) -> !y
  %capped = heddle.map %logits : (!y) -> !y {
  ^bb0(%logit: f32):
    %bent = math.tanh %logit : f32
    heddle.yield %bent : f32
  }
  return %capped : !y
}

!narrow = tensor<?x4xf32, #target>
!cache = tensor<?x4xf32, #target_cache>

// Values that heads share stay in int8, even in a function that only fills their cache.
// CHECK-LABEL: @fills_caches
// CHECK:     heddle.linear {{.*}} #[[INT4]]>)
// CHECK:     heddle.append
// CHECK:     heddle.linear {{.*}} #[[INT8]]>)
// CHECK:     heddle.append
func.func @fills_caches(%target: !target, %y: !y, %wk: tensor<4x8xf32>, %wv: tensor<4x8xf32>) {
  %keys = heddle.cache 0 : !cache
  %values = heddle.cache 1 : !cache
  %k = heddle.linear %y, %wk : (!y, tensor<4x8xf32>) -> !narrow
  %0 = heddle.append %k to %keys in %target : !narrow, !cache, !target
  %v = heddle.linear %y, %wv : (!y, tensor<4x8xf32>) -> !narrow
  %1 = heddle.append %v to %values in %target : !narrow, !cache, !target
  return
}

func.func @reads_caches(%target: !target, %y: !y) -> !y {
  %keys = heddle.cache 0 : !cache
  %values = heddle.cache 1 : !cache
  %r = heddle.attention causal %y, %keys, %values in %target {heads = 2, keyValueHeads = 1}
      : (!y, !cache, !cache, !target) -> !y {
  ^bb0(%dot: f32, %head: f32, %i: f32, %j: f32):
    heddle.yield %dot : f32
  }
  return %r : !y
}
