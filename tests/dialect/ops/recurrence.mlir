// RUN: heddle-opt %s | heddle-opt | FileCheck %s
// RUN: heddle-opt %s --mlir-print-op-generic | heddle-opt | FileCheck %s

#source = #heddle.rows<source>
#target = #heddle.rows<target>
#target_cache = #heddle.rows<target_cache>
!source = !heddle.sequences<source>
!target = !heddle.sequences<target>
!x = tensor<?x8xf32, #source>
!y = tensor<?x8xf32, #target>
!history = tensor<?x8xf32, #target_cache>

// CHECK-LABEL: @shift
// CHECK-NEXT: heddle.shift reverse %arg0 in %arg2
// CHECK-NEXT: heddle.shift %arg1 in %arg3
// CHECK-SAME:   (tensor<?x8xf32, #target_cache>, !heddle.sequences<target>) -> tensor<?x8xf32, #target>
func.func @shift(%x: !x, %history: !history, %source: !source, %target: !target) {
  %after = heddle.shift reverse %x in %source : (!x, !source) -> !x
  %before = heddle.shift %history in %target : (!history, !target) -> !y
  return
}

// CHECK-LABEL: @scan
// CHECK-NEXT: heddle.scan %arg0, %arg1 in %arg2
// CHECK-NEXT: heddle.scan reverse %arg0, %arg1 in %arg2
func.func @scan(%f: !x, %x: !x, %source: !source) {
  %forward = heddle.scan %f, %x in %source : (!x, !x, !source) -> !x
  %backward = heddle.scan reverse %f, %x in %source : (!x, !x, !source) -> !x
  return
}
