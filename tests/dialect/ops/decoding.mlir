// RUN: heddle-opt %s | heddle-opt | FileCheck %s
// RUN: heddle-opt %s --mlir-print-op-generic | heddle-opt | FileCheck %s

#target = #heddle.rows<target>
#target_cache = #heddle.rows<target_cache>
!target = !heddle.sequences<target>
!y = tensor<?x8xf32, #target>
!history = tensor<?x8xf32, #target_cache>
!scores = tensor<?x?xf32, #target>
!tokens = tensor<?x?xi32, #target>

// CHECK-LABEL: @append
// CHECK-NEXT: %[[KEYS:.*]] = heddle.cache 3 : tensor<?x8xf32, #target_cache>
// CHECK-NEXT: heddle.append %arg0 to %[[KEYS]] in %arg1
// CHECK-SAME:   : tensor<?x8xf32, #target>, tensor<?x8xf32, #target_cache>, !heddle.sequences<target>
func.func @append(%k: !y, %target: !target) {
  %keys = heddle.cache 3 : !history
  %all = heddle.append %k to %keys in %target : !y, !history, !target
  return
}

// CHECK-LABEL: @candidates
// CHECK-NEXT: heddle.candidates %arg0 in %arg1
// CHECK-SAME:   -> (tensor<?x?xf32, #target>, tensor<?x?xi32, #target>)
func.func @candidates(%logits: !y, %target: !target) {
  %scores, %tokens = heddle.candidates %logits in %target : (!y, !target) -> (!scores, !tokens)
  return
}
