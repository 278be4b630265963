// RUN: heddle-opt %s --derive-training --differentiate --canonicalize | FileCheck %s
// RUN: heddle-opt %s --lower-trainer | FileCheck %s --check-prefix=LOWERED
// Every op that training adds prints in a form that parses again.
// RUN: heddle-opt %s --lower-trainer | heddle-opt | FileCheck %s --check-prefix=LOWERED

#target = #heddle.rows<target>
!target = !heddle.sequences<target>
!y = tensor<?x8xf32, #target>
!logits = tensor<?x100xf32, #target>
!table = tensor<100x8xf32>

// The tied table's two gradients go to one place, one after the other.
// CHECK-LABEL: func.func @gradient
// CHECK:         %{{.*}}, %{{.*}}, %[[DLOGITS:.*]] = heddle.cross_entropy
// CHECK:         %[[TABLE:.*]] = heddle.state gradients "table"
// CHECK:         %[[ONCE:.*]] = heddle.outer %[[DLOGITS]], %{{.*}} into %[[TABLE]]
// CHECK:         heddle.linear %[[DLOGITS]]
// CHECK:         heddle.query_gradient causal
// CHECK:         heddle.key_gradient causal
// CHECK:         heddle.table_gradient causal
// CHECK:         heddle.scatter_rows %{{.*}} into %[[ONCE]]

// The loop over blocks holds the output layer, the loss and both gradients, and yields nothing as
// wide as the vocabulary. The weights are packed before it.
// LOWERED-LABEL: func.func @gradient
// LOWERED:         call @attention
// LOWERED-NEXT:    heddle.state gradients "table"
// LOWERED-NEXT:    call @pack
// LOWERED-NEXT:    heddle.blocks 192
// LOWERED-NEXT:      call @linear
// LOWERED-NEXT:      call @rows
// LOWERED-NEXT:      call @outer
// LOWERED-NEXT:      call @linear
// LOWERED-NEXT:      heddle.yield
// LOWERED-NOT:         tensor<?x100xf32
// LOWERED:         call @query_gradient

// Only the decoder is quantised.
// LOWERED-NOT:     xi8
// LOWERED-LABEL: func.func @prefill
// LOWERED:         xi8
// LOWERED-LABEL: func.func @step
// LOWERED:         xi8
func.func @forward(%source: !heddle.sequences<source>, %target: !target) -> !logits attributes {heddle.role = #heddle.role<forward>} {
  %table = heddle.parameter "table" : !table
  %bias = heddle.parameter "bias" : tensor<2x4xf32>
  %ids = heddle.tokens %target : !target
  %x = heddle.embed %table[%ids] : (!table, tensor<?x1xi32, #target>) -> !y
  %y = heddle.attention causal %x, %x, %x in %target {heads = 2, keyValueHeads = 2, dropout = 0.2}
      : (!y, !y, !y, !target) -> !y {
  ^bb0(%dot: f32, %head: f32, %i: f32, %j: f32):
    %learned = heddle.lookup %bias[%head, %j] : tensor<2x4xf32>
    %logit = arith.addf %dot, %learned : f32
    heddle.yield %logit : f32
  }
  %logits = heddle.linear %y, %table : (!y, !table) -> !logits
  return %logits : !logits
}
