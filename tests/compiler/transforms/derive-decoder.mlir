// RUN: heddle-opt %s -split-input-file --derive-decoder | FileCheck %s --implicit-check-not=func.func
// RUN: heddle-opt %s -split-input-file --derive-decoder=keep-forward | FileCheck %s --check-prefix=KEPT

#source = #heddle.rows<source>
#target = #heddle.rows<target>
!source = !heddle.sequences<source>
!target = !heddle.sequences<target>
!x = tensor<?x8xf32, #source>
!y = tensor<?x8xf32, #target>
!w = tensor<8x8xf32>
!ids = tensor<?x1xi32, #target>
!source_ids = tensor<?x1xi32, #source>

// The encoder's own attention needs no cache. The keys and values of cross-attention depend on the
// source alone, so they move to @encode, though they are written among the decoder's ops.
// CHECK-LABEL: func.func @encode(%arg0: !heddle.sequences<source>) attributes {heddle.role = #heddle.role<encode>} {
// CHECK-NEXT:    %[[TABLE:.*]] = heddle.parameter "table"
// CHECK-NEXT:    %[[IDS:.*]] = heddle.tokens %arg0
// CHECK-NEXT:    %[[X:.*]] = heddle.embed %[[TABLE]][%[[IDS]]]
// CHECK-NEXT:    %[[ENCODED:.*]] = heddle.attention %[[X]], %[[X]], %[[X]] in %arg0
// CHECK-NOT:     heddle.cache
// CHECK:         %[[WK:.*]] = heddle.parameter "cross.k"
// CHECK-NEXT:    %[[K:.*]] = heddle.linear %[[ENCODED]], %[[WK]]
// CHECK-NEXT:    %[[KEYS:.*]] = heddle.cache [[KEY_CACHE:[0-9]+]] : tensor<?x8xf32, #source_cache>
// CHECK-NEXT:    heddle.append %[[K]] to %[[KEYS]] in %arg0
// CHECK-NEXT:    %[[WV:.*]] = heddle.parameter "cross.v"
// CHECK-NEXT:    %[[V:.*]] = heddle.linear %[[ENCODED]], %[[WV]]
// CHECK-NEXT:    %[[VALUES:.*]] = heddle.cache [[VALUE_CACHE:[0-9]+]] : tensor<?x8xf32, #source_cache>
// CHECK-NEXT:    heddle.append %[[V]] to %[[VALUES]] in %arg0
// CHECK-NEXT:    return

// CHECK-LABEL: func.func @step(%arg0: !heddle.sequences<target>)
// CHECK-NEXT:    %[[TABLE:.*]] = heddle.parameter "table"
// CHECK-NEXT:    %[[IDS:.*]] = heddle.tokens %arg0
// CHECK-NEXT:    %[[Y:.*]] = heddle.embed %[[TABLE]][%[[IDS]]]
// CHECK-NEXT:    %[[KEYS:.*]] = heddle.cache [[KEY_CACHE]] :
// CHECK-NEXT:    %[[VALUES:.*]] = heddle.cache [[VALUE_CACHE]] :
// CHECK-NEXT:    %[[LOGITS:.*]] = heddle.attention %[[Y]], %[[KEYS]], %[[VALUES]] in %arg0
// CHECK:         %[[SCORES:.*]], %[[TOKENS:.*]] = heddle.candidates %[[LOGITS]] in %arg0
// CHECK-NEXT:    return %[[SCORES]], %[[TOKENS]], %[[LOGITS]]

// KEPT:     func.func @encode
// KEPT:     func.func @step
// KEPT:     func.func @forward
// KEPT-NOT: heddle.cache
// KEPT:     return
// KEPT-NEXT: }
// KEPT-NEXT: }
func.func @forward(%source: !source, %target: !target) -> !y attributes {heddle.role = #heddle.role<forward>} {
  %table = heddle.parameter "table" : !w
  %source_ids = heddle.tokens %source : !source
  %x = heddle.embed %table[%source_ids] : (!w, !source_ids) -> !x
  %encoded = heddle.attention %x, %x, %x in %source {heads = 2, keyValueHeads = 2}
      : (!x, !x, !x, !source) -> !x {
  ^bb0(%dot: f32, %head: f32, %i: f32, %j: f32):
    heddle.yield %dot : f32
  }
  %ids = heddle.tokens %target : !target
  %y = heddle.embed %table[%ids] : (!w, !ids) -> !y
  %wk = heddle.parameter "cross.k" : !w
  %k = heddle.linear %encoded, %wk : (!x, !w) -> !x
  %wv = heddle.parameter "cross.v" : !w
  %v = heddle.linear %encoded, %wv : (!x, !w) -> !x
  %logits = heddle.attention %y, %k, %v in %target {heads = 2, keyValueHeads = 2}
      : (!y, !x, !x, !target) -> !y {
  ^bb0(%dot: f32, %head: f32, %i: f32, %j: f32):
    heddle.yield %dot : f32
  }
  return %logits : !y
}

// -----

#target = #heddle.rows<target>
!source = !heddle.sequences<source>
!target = !heddle.sequences<target>
!y = tensor<?x8xf32, #target>
!w = tensor<8x8xf32>
!ids = tensor<?x1xi32, #target>

// A decoder alone has no @encode, and a @prefill that stops once the caches are written.
// CHECK-LABEL: func.func @prefill(%arg0: !heddle.sequences<target>) attributes {heddle.role = #heddle.role<prefill>} {
// CHECK:         heddle.append
// CHECK:         heddle.attention
// CHECK:         heddle.append
// CHECK-NEXT:    return

// The query is the new row, and the rest is read from the caches after the write. A value that
// is read three times is cached once.
// CHECK-LABEL: func.func @step(%arg0: !heddle.sequences<target>)
// CHECK:         %[[Y:.*]] = heddle.embed
// CHECK-NEXT:    %[[OLD:.*]] = heddle.cache 0 : tensor<?x8xf32, #target_cache>
// CHECK-NEXT:    %[[ALL_Y:.*]] = heddle.append %[[Y]] to %[[OLD]] in %arg0
// CHECK-NEXT:    %[[Z:.*]] = heddle.attention causal %[[Y]], %[[ALL_Y]], %[[ALL_Y]] in %arg0
// CHECK:         %[[OLD:.*]] = heddle.cache 1 : tensor<?x8xf32, #target_cache>
// CHECK-NEXT:    %[[ALL_Z:.*]] = heddle.append %[[Z]] to %[[OLD]] in %arg0
// CHECK-NEXT:    heddle.attention causal %[[Z]], %[[ALL_Y]], %[[ALL_Z]] in %arg0
func.func @forward(%source: !source, %target: !target) -> !y attributes {heddle.role = #heddle.role<forward>} {
  %table = heddle.parameter "table" : !w
  %ids = heddle.tokens %target : !target
  %y = heddle.embed %table[%ids] : (!w, !ids) -> !y
  %z = heddle.attention causal %y, %y, %y in %target {heads = 2, keyValueHeads = 2}
      : (!y, !y, !y, !target) -> !y {
  ^bb0(%dot: f32, %head: f32, %i: f32, %j: f32):
    heddle.yield %dot : f32
  }
  %logits = heddle.attention causal %z, %y, %z in %target {heads = 2, keyValueHeads = 2}
      : (!y, !y, !y, !target) -> !y {
  ^bb0(%dot: f32, %head: f32, %i: f32, %j: f32):
    heddle.yield %dot : f32
  }
  return %logits : !y
}
