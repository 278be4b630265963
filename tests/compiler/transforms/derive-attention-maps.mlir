// RUN: heddle-opt %s --derive-attention-maps --split-input-file --verify-diagnostics | FileCheck %s

!source = !heddle.sequences<source>
!target = !heddle.sequences<target>
!x = tensor<?x8xf32, #heddle.rows<source>>
!y = tensor<?x8xf32, #heddle.rows<target>>
!w = tensor<8x8xf32>

// The values become a one-hot row of 5 positions for each of the two heads, and what follows the
// last attention is gone.
// CHECK-LABEL: func.func @attend
// CHECK:         %[[HOT:.*]] = heddle.concat {{.*}} -> tensor<?x10xf32, #source>
// CHECK-NEXT:    %[[ALL:.*]] = heddle.attention %{{.*}}, %{{.*}}, %[[HOT]] in %arg1
// CHECK-COUNT-2: heddle.slice %[[ALL]]
// CHECK-NOT:     heddle.linear
// CHECK:         return %{{.*}} : tensor<?x5xf32, #target>
// CHECK-LABEL: func.func @forward
module attributes {heddle.max_length = 5} {
  func.func @forward(%source: !source, %target: !target) -> !y attributes {heddle.role = #heddle.role<forward>} {
    %table = heddle.parameter "table" : !w
    %words = heddle.tokens %source : !source
    %x = heddle.embed %table[%words] : (!w, tensor<?x1xi32, #heddle.rows<source>>) -> !x
    %ids = heddle.tokens %target : !target
    %y = heddle.embed %table[%ids] : (!w, tensor<?x1xi32, #heddle.rows<target>>) -> !y
    %z = heddle.attention %y, %x, %x in %target {heads = 2, keyValueHeads = 2}
        : (!y, !x, !x, !target) -> !y {
    ^bb0(%dot: f32, %head: f32, %i: f32, %j: f32):
      heddle.yield %dot : f32
    }
    %logits = heddle.linear %z, %table : (!y, !w) -> !y
    return %logits : !y
  }
}

// -----

!target = !heddle.sequences<target>
!y = tensor<?x8xf32, #heddle.rows<target>>

// expected-error @below {{never attends to a source, so it has no attention maps}}
func.func @forward(%source: !heddle.sequences<source>, %target: !target) -> !y attributes {heddle.role = #heddle.role<forward>} {
  %table = heddle.parameter "table" : tensor<8x8xf32>
  %ids = heddle.tokens %target : !target
  %y = heddle.embed %table[%ids] : (tensor<8x8xf32>, tensor<?x1xi32, #heddle.rows<target>>) -> !y
  return %y : !y
}
