// RUN: heddle-opt %s -split-input-file -verify-diagnostics --derive-training | FileCheck %s

#target = #heddle.rows<target>
!target = !heddle.sequences<target>
!y = tensor<?x8xf32, #target>
!table = tensor<8x8xf32>

// CHECK-LABEL: func.func @evaluate
// CHECK:         heddle.state values "table"
// CHECK-NOT:     heddle.drop %
// CHECK:         %[[LOSS:.*]], %[[PLAIN:.*]], %{{.*}} = heddle.cross_entropy
// CHECK:         return %[[LOSS]], %[[PLAIN]]

// Equal dropouts get different sites, so CSE cannot merge them.
// CHECK-LABEL: func.func @gradient
// CHECK:         %[[FIRST:.*]] = arith.constant 0 : i32
// CHECK:         heddle.drop %[[X:.*]] in %arg1 at %[[FIRST]]
// CHECK:         %[[SECOND:.*]] = arith.constant 1 : i32
// CHECK:         heddle.drop %[[X]] in %arg1 at %[[SECOND]]
// CHECK:         %[[THIRD:.*]] = arith.constant 2 : i32
// CHECK:         heddle.attention causal {{.*}} in %arg1 at %[[THIRD]]

// CHECK-LABEL: func.func @update
// CHECK:         %[[NORM:.*]], %[[FACTOR:.*]] = heddle.clip
// CHECK:         heddle.state values "table"
// CHECK:         %[[SQUARES:.*]] = heddle.reduce sum
// CHECK:         heddle.adam {{.*}} by %[[SQUARES]], %[[FACTOR]]
// CHECK:         heddle.state values "unused"
// CHECK:         %[[SQUARES:.*]] = heddle.reduce sum
// CHECK:         heddle.adam {{.*}} by %[[SQUARES]], %[[FACTOR]]
// CHECK:         return %[[NORM]]
func.func @forward(%source: !heddle.sequences<source>, %target: !target) -> !y attributes {heddle.role = #heddle.role<forward>} {
  %unused = heddle.parameter "unused" : tensor<3xf32>
  %table = heddle.parameter "table" : !table
  %ids = heddle.tokens %target : !target
  %x = heddle.embed %table[%ids] : (!table, tensor<?x1xi32, #target>) -> !y
  %k = heddle.dropout %x {rate = 0.1} : !y
  %q = heddle.dropout %x {rate = 0.1} : !y
  %y = heddle.attention causal %q, %k, %x in %target {heads = 2, keyValueHeads = 2, dropout = 0.2}
      : (!y, !y, !y, !target) -> !y {
  ^bb0(%dot: f32, %head: f32, %i: f32, %j: f32):
    heddle.yield %dot : f32
  }
  return %y : !y
}

// -----

#target = #heddle.rows<target>
!target = !heddle.sequences<target>

// expected-error @+1 {{the model has no parameters}}
func.func @forward(%source: !heddle.sequences<source>, %target: !target) -> tensor<?x8xf32, #target> attributes {heddle.role = #heddle.role<forward>} {
  %table = heddle.generate : tensor<8x8xf32> {
  ^bb0(%row: f32, %column: f32):
    heddle.yield %row : f32
  }
  %ids = heddle.tokens %target : !target
  %x = heddle.embed %table[%ids]
      : (tensor<8x8xf32>, tensor<?x1xi32, #target>) -> tensor<?x8xf32, #target>
  return %x : tensor<?x8xf32, #target>
}
