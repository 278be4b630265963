// RUN: heddle-opt %s -split-input-file --plan-memory | FileCheck %s

#target = #heddle.rows<target>
!narrow = tensor<?x64xf32, #target>
!wide = tensor<?x128xf32, #target>

// A row of 64 floats is 256 bytes. A kernel never writes where it reads, so a chain takes turns
// between two places. The result goes to the caller's buffer and takes no room.
// CHECK:       heddle.row_bytes = array<i64: 0, 512, 0, 0>
// CHECK-LABEL: func.func @chain
// CHECK-NEXT:    call @first() {heddle.offsets = array<i64: 0>}
// CHECK-NEXT:    call @next({{.*}}) {heddle.offsets = array<i64: 256>}
// CHECK-NEXT:    call @next({{.*}}) {heddle.offsets = array<i64: 0>}
// CHECK-NEXT:    call @next({{.*}}) {heddle.offsets = array<i64: 256>}
func.func @chain() -> !wide {
  %0 = call @first() : () -> !narrow
  %1 = call @next(%0) : (!narrow) -> !narrow
  %2 = call @next(%1) : (!narrow) -> !narrow
  %3 = call @next(%2) : (!narrow) -> !narrow
  %4 = call @widen(%3) : (!narrow) -> !wide
  return %4 : !wide
}
func.func private @first() -> !narrow
func.func private @next(!narrow) -> !narrow
func.func private @widen(!narrow) -> !wide

// -----

#target = #heddle.rows<target>
!narrow = tensor<?x64xf32, #target>
!wide = tensor<?x128xf32, #target>

// %0 outlives %1, whose gap is too small for %3 but then serves %4.
// CHECK:       heddle.row_bytes = array<i64: 0, 1280, 0, 0>
// CHECK-LABEL: func.func @residual
// CHECK-NEXT:    call @first() {heddle.offsets = array<i64: 0>}
// CHECK-NEXT:    call @next({{.*}}) {heddle.offsets = array<i64: 256>}
// CHECK-NEXT:    call @next({{.*}}) {heddle.offsets = array<i64: 512>}
// CHECK-NEXT:    call @widen({{.*}}) {heddle.offsets = array<i64: 768>}
// CHECK-NEXT:    call @add({{.*}}) {heddle.offsets = array<i64: 256>}
func.func @residual() {
  %0 = call @first() : () -> !narrow
  %1 = call @next(%0) : (!narrow) -> !narrow
  %2 = call @next(%1) : (!narrow) -> !narrow
  %3 = call @widen(%2) : (!narrow) -> !wide
  %4 = call @add(%0, %3) : (!narrow, !wide) -> !narrow
  return
}
func.func private @first() -> !narrow
func.func private @next(!narrow) -> !narrow
func.func private @widen(!narrow) -> !wide
func.func private @add(!narrow, !wide) -> !narrow

// -----

#source = #heddle.rows<source>
#target = #heddle.rows<target>
#source_cache = #heddle.rows<source_cache>
#target_cache = #heddle.rows<target_cache>
!source = !heddle.sequences<source>
!x = tensor<?x8xf32, #source>
!column = tensor<?x1xf32, #target>
!w = tensor<8x8xf32>
!history = tensor<?x8xf32, #target_cache>
!memory = tensor<?x8xf32, #source_cache>

// Each domain has its own pool, where rows are padded to 64 columns. Constants are aligned to 512
// bytes. Caches are never reused, and lie at the same place in every function.
// CHECK:       heddle.row_bytes = array<i64: 256, 320, 512, 256>
func.func @prepare() -> (tensor<8xf32>, !w) attributes {heddle.role = #heddle.role<prepare>} {
  %bias = heddle.parameter "bias" : tensor<8xf32>
  %w = heddle.parameter "w" : !w
  return %bias, %w : tensor<8xf32>, !w
}

// CHECK-LABEL: func.func @encode
// CHECK-NEXT:    heddle.prepared 1 {heddle.offsets = array<i64: 512>}
// CHECK-NEXT:    call @embed({{.*}}) {heddle.offsets = array<i64: 0>}
// CHECK-NEXT:    heddle.cache 0 {heddle.offsets = array<i64: 0>}
// CHECK-NEXT:    call @append({{.*}}) {heddle.offsets = array<i64: 0>}
// CHECK-NEXT:    heddle.cache 1 {heddle.offsets = array<i64: 256>}
// CHECK-NEXT:    call @append({{.*}}) {heddle.offsets = array<i64: 256>}
func.func @encode(%source: !source) attributes {heddle.role = #heddle.role<encode>} {
  %w = heddle.prepared 1 : !w
  %x = call @embed(%w) : (!w) -> !x
  %keys = heddle.cache 0 : !memory
  %0 = call @append(%x, %keys, %source) : (!x, !memory, !source) -> !memory
  %values = heddle.cache 1 : !memory
  %1 = call @append(%x, %values, %source) : (!x, !memory, !source) -> !memory
  return
}

// CHECK-LABEL: func.func @step
// CHECK-NEXT:    heddle.prepared 0 {heddle.offsets = array<i64: 0>}
// CHECK-NEXT:    heddle.cache 1 {heddle.offsets = array<i64: 256>}
// CHECK-NEXT:    heddle.cache 2 {heddle.offsets = array<i64: 0>}
// CHECK-NEXT:    call @quantize() {heddle.offsets = array<i64: 0, 64>}
func.func @step() attributes {heddle.role = #heddle.role<step>} {
  %bias = heddle.prepared 0 : tensor<8xf32>
  %values = heddle.cache 1 : !memory
  %history = heddle.cache 2 : !history
  %bytes, %scale = call @quantize() : () -> (tensor<?x8xi8, #target>, !column)
  return
}

func.func private @embed(!w) -> !x
func.func private @quantize() -> (tensor<?x8xi8, #target>, !column)
func.func private @append(%x: !x, %cache: !memory, %source: !source) -> !memory {
  %all = heddle.append %x to %cache in %source : !x, !memory, !source
  return %all : !memory
}
