// RUN: heddle-opt %s -split-input-file --derive-decoder -verify-diagnostics | FileCheck %s

#source = #heddle.rows<source>
#target = #heddle.rows<target>
!source = !heddle.sequences<source>
!target = !heddle.sequences<target>
!y = tensor<?x8xf32, #target>
!w = tensor<8x8xf32>
!ids = tensor<?x1xi32, #target>

// A scan reads its cache before it writes to it. A shift of its result needs no other cache.
// CHECK-LABEL: func.func @step
// CHECK:         %[[Y:.*]] = heddle.embed
// CHECK-NEXT:    %[[STATES:.*]] = heddle.cache 0 : tensor<?x8xf32, #target_cache>
// CHECK-NEXT:    %[[BEFORE:.*]] = heddle.shift %[[STATES]] in %arg0
// CHECK-NEXT:    %[[STATE:.*]] = heddle.map %[[Y]], %[[BEFORE]], %[[Y]]
// CHECK:           arith.mulf
// CHECK-NEXT:      arith.addf
// CHECK:         %[[ALL:.*]] = heddle.append %[[STATE]] to %[[STATES]] in %arg0
// CHECK-NEXT:    %[[LOGITS:.*]] = heddle.shift %[[ALL]] in %arg0
// CHECK-NEXT:    heddle.candidates %[[LOGITS]]
func.func @forward(%source: !source, %target: !target) -> !y attributes {heddle.role = #heddle.role<forward>} {
  %table = heddle.parameter "table" : !w
  %ids = heddle.tokens %target : !target
  %y = heddle.embed %table[%ids] : (!w, !ids) -> !y
  %state = heddle.scan %y, %y in %target : (!y, !y, !target) -> !y
  %logits = heddle.shift %state in %target : (!y, !target) -> !y
  return %logits : !y
}

// -----

#target = #heddle.rows<target>
!source = !heddle.sequences<source>
!target = !heddle.sequences<target>
!y = tensor<?x8xf32, #target>
!w = tensor<8x8xf32>
!ids = tensor<?x1xi32, #target>

func.func @forward(%source: !source, %target: !target) -> !y attributes {heddle.role = #heddle.role<forward>} {
  %table = heddle.parameter "table" : !w
  %ids = heddle.tokens %target : !target
  %y = heddle.embed %table[%ids] : (!w, !ids) -> !y
  // expected-error @+1 {{scan: the decoder looks ahead at later target tokens}}
  %logits = heddle.scan reverse %y, %y in %target : (!y, !y, !target) -> !y
  return %logits : !y
}
