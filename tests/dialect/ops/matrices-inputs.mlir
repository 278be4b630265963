// RUN: heddle-opt %s | heddle-opt | FileCheck %s
// RUN: heddle-opt %s --mlir-print-op-generic | heddle-opt | FileCheck %s

#source = #heddle.rows<source>
#target = #heddle.rows<target>
#packed = #heddle.packed<panel = 64, format = <id = "int8", element = i8, group = 4, block = 8, scales = per_row>>
!source = !heddle.sequences<source>
!target = !heddle.sequences<target>
!x = tensor<?x8xf32, #source>
!y = tensor<?x8xf32, #target>
!w = tensor<8x8xf32>
!ids = tensor<?x1xi32, #target>
!source_ids = tensor<?x1xi32, #source>

// CHECK-LABEL: @constants
// CHECK-NEXT: heddle.parameter "norm.bias" : tensor<8xf32>
// CHECK-NEXT: heddle.parameter "ffn.weight" {deviation = 5.000000e-01 : f64, mean = 1.000000e+00 : f64} : tensor<8x8xf32>
// CHECK-NEXT: heddle.prepared 3 : tensor<32x8xi8, #packed>
func.func @constants() {
  %b = heddle.parameter "norm.bias" : tensor<8xf32>
  %w = heddle.parameter "ffn.weight" {mean = 1.0, deviation = 0.5} : !w
  %p = heddle.prepared 3 : tensor<32x8xi8, #packed>
  return
}

// CHECK-LABEL: @embed
// CHECK-NEXT: %[[IDS:.*]] = heddle.tokens %arg0 : !heddle.sequences<source>
// CHECK-NEXT: %[[PLACES:.*]] = heddle.positions %arg1 : !heddle.sequences<target>
// CHECK-NEXT: heddle.embed %arg2[%[[IDS]]] : (tensor<100x8xi8>, tensor<?x1xi32, #source>) -> tensor<?x8xf32, #source>
// CHECK-NEXT: heddle.embed %arg3[%[[PLACES]]] : (tensor<8x8xf32>, tensor<?x1xi32, #target>) -> tensor<?x8xf32, #target>
func.func @embed(%source: !source, %target: !target, %bytes: tensor<100x8xi8>, %table: !w) {
  %ids = heddle.tokens %source : !source
  %places = heddle.positions %target : !target
  %x = heddle.embed %bytes[%ids] : (tensor<100x8xi8>, !source_ids) -> !x
  %y = heddle.embed %table[%places] : (!w, !ids) -> !y
  return
}
