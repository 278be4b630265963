// RUN: heddle-opt %s --derive-training --apply-adapters \
// RUN:   | FileCheck %s --implicit-check-not=heddle.adapter
// RUN: heddle-opt %s --lower-trainer \
// RUN:   | FileCheck %s --check-prefix=LOWERED --implicit-check-not='gradients "w"'

#target = #heddle.rows<target>
!source = !heddle.sequences<source>
!target = !heddle.sequences<target>
!x = tensor<?x8xf32, #target>
!y = tensor<?x12xf32, #target>
!w = tensor<12x8xf32>

// CHECK-LABEL: func.func @evaluate
// CHECK:         %[[X:.*]] = heddle.embed
// CHECK:         %[[A:.*]] = heddle.state values "a"
// CHECK:         %[[NARROW:.*]] = heddle.linear %[[X]], %[[A]]
// CHECK:         %[[SCALED:.*]] = heddle.map {{.*}}%[[NARROW]]
// CHECK:           arith.constant 4.0
// CHECK:         %[[B:.*]] = heddle.state values "b"
// CHECK:         %[[CHANGE:.*]] = heddle.linear %[[SCALED]], %[[B]]
// CHECK:         %[[BASE:.*]] = heddle.linear %[[X]]
// CHECK:         %[[SUM:.*]] = heddle.map {{.*}}%[[BASE]], {{.*}}%[[CHANGE]]
// CHECK:         heddle.cross_entropy %[[SUM]]

// CHECK-LABEL: func.func @forward
// CHECK:         %[[A:.*]] = heddle.parameter "a"
// CHECK:         %[[B:.*]] = heddle.parameter "b"
// CHECK:         %[[W:.*]] = heddle.parameter "w"
// CHECK:         %[[X:.*]] = heddle.embed
// CHECK:         %[[TURNED:.*]] = heddle.transpose %[[A]]
// CHECK:         %[[CHANGE:.*]] = heddle.linear %[[B]], %[[TURNED]]
// CHECK:         %[[SCALED:.*]] = heddle.map {{.*}}%[[CHANGE]]
// CHECK:         %[[MERGED:.*]] = heddle.map {{.*}}%[[W]], {{.*}}%[[SCALED]]
// CHECK:         heddle.linear %[[X]], %[[MERGED]]

// The frozen weight is packed ahead of the steps, which sum gradients for the factors alone.
// LOWERED-LABEL: func.func @gradient
// LOWERED-NOT:     heddle.parameter
// LOWERED-DAG:     heddle.state gradients "a"
// LOWERED-DAG:     heddle.state gradients "b"
// LOWERED-LABEL: func.func @update
module attributes {heddle.frozen = {table = !w, w = !w}} {
  func.func @forward(%source: !source, %target: !target) -> !y
      attributes {heddle.role = #heddle.role<forward>} {
    %a = heddle.parameter "a" : tensor<2x8xf32>
    %b = heddle.parameter "b" : tensor<12x2xf32>
    %w = heddle.parameter "w" : !w
    %table = heddle.parameter "table" : !w
    %ids = heddle.tokens %target : !target
    %x = heddle.embed %table[%ids] : (!w, tensor<?x1xi32, #target>) -> !x
    %y = heddle.linear %x, %w {heddle.adapter = {down = "a", up = "b", scale = 4.0 : f32}}
        : (!x, !w) -> !y
    return %y : !y
  }
}
