// RUN: heddle-opt %s --round-caches-to-bf16 | FileCheck %s
// RUN: heddle-opt %s --round-caches-to-bf16 --derive-decoder | FileCheck %s --check-prefix=STEP

!source = !heddle.sequences<source>
!target = !heddle.sequences<target>
!x = tensor<?x8xf32, #heddle.rows<source>>
!y = tensor<?x8xf32, #heddle.rows<target>>
!x_ids = tensor<?x1xi32, #heddle.rows<source>>
!y_ids = tensor<?x1xi32, #heddle.rows<target>>
!w = tensor<8x8xf32>

// The encoder's own keys are read once, and stay as they are. One value is rounded only once.
// CHECK:      %[[X:.*]] = heddle.embed
// CHECK-NEXT: %[[ENCODED:.*]] = heddle.attention %[[X]], %[[X]], %[[X]]
// CHECK:      %[[KEYS:.*]] = heddle.map %[[ENCODED]]
// CHECK:      arith.truncf {{.*}} to bf16
// CHECK-NOT:  arith.truncf
// CHECK:      heddle.attention %{{.*}}, %[[KEYS]], %[[KEYS]] in %arg1

// STEP-LABEL: @step
// STEP: heddle.cache 0 : tensor<?x8xbf16, #source_cache>
func.func @forward(%source: !source, %target: !target) -> !y attributes {heddle.role = #heddle.role<forward>} {
  %table = heddle.parameter "table" : !w
  %0 = heddle.tokens %source : !source
  %x = heddle.embed %table[%0] : (!w, !x_ids) -> !x
  %encoded = heddle.attention %x, %x, %x in %source {heads = 1, keyValueHeads = 1}
      : (!x, !x, !x, !source) -> !x {
  ^bb0(%dot: f32, %head: f32, %i: f32, %j: f32):
    heddle.yield %dot : f32
  }
  %1 = heddle.tokens %target : !target
  %y = heddle.embed %table[%1] : (!w, !y_ids) -> !y
  %read = heddle.attention %y, %encoded, %encoded in %target {heads = 1, keyValueHeads = 1}
      : (!y, !x, !x, !target) -> !y {
  ^bb0(%dot: f32, %head: f32, %i: f32, %j: f32):
    heddle.yield %dot : f32
  }
  return %read : !y
}
