// RUN: heddle-opt %s --lower > %t
// RUN: FileCheck %s < %t
// RUN: FileCheck %s --check-prefix=KERNELS --implicit-check-not=heddle.linear < %t

#source = #heddle.rows<source>
#target = #heddle.rows<target>
!source = !heddle.sequences<source>
!target = !heddle.sequences<target>
!x = tensor<?x8xf32, #source>
!y = tensor<?x8xf32, #target>
!w = tensor<8x8xf32>
!ids = tensor<?x1xi32, #target>
!source_ids = tensor<?x1xi32, #source>

// The tied table is stored once, as packed bytes, though two functions embed from it and one
// multiplies by it.
// CHECK-LABEL: func.func @prepare() -> (
// CHECK-SAME:    tensor<100x64xi8, #packed>,
// CHECK-NOT:     tensor<100x{{8|64}}x
// CHECK-SAME:    ) attributes {heddle.role = #heddle.role<prepare>} {

// CHECK-LABEL: func.func @encode
// CHECK:         heddle.prepared [[TABLE:[0-9]+]] {heddle.offsets = array<i64: [[AT:[0-9]+]]>} : tensor<100x64xi8, #packed>

// The two layers differ only in their weights, so they call the same kernel.
// CHECK-LABEL: func.func @step
// CHECK:         %[[PACKED:.*]] = heddle.prepared [[TABLE]] {heddle.offsets = array<i64: [[AT]]>} :
// CHECK:         call @[[LAYER:linear[_0-9]*]](
// CHECK:         call @[[LAYER]](
// CHECK:         %[[LOGITS:.*]] = call @linear{{[_0-9]*}}(%{{[#0-9]+}}, %[[PACKED]],
// CHECK-NEXT:    call @candidates(%[[LOGITS]], %arg0)

// Of the three products, two kernels are left.
// KERNELS-COUNT-2: heddle.linear
func.func @forward(%source: !source, %target: !target) -> tensor<?x100xf32, #target> attributes {heddle.role = #heddle.role<forward>} {
  %table = heddle.parameter "table" : tensor<100x8xf32>
  %source_ids = heddle.tokens %source : !source
  %x = heddle.embed %table[%source_ids] : (tensor<100x8xf32>, !source_ids) -> !x
  %ids = heddle.tokens %target : !target
  %y = heddle.embed %table[%ids] : (tensor<100x8xf32>, !ids) -> !y
  %mixed = heddle.attention %y, %x, %x in %target {heads = 2, keyValueHeads = 2}
      : (!y, !x, !x, !target) -> !y {
  ^bb0(%dot: f32, %head: f32, %i: f32, %j: f32):
    heddle.yield %dot : f32
  }
  %w0 = heddle.parameter "layer.0" : !w
  %h0 = heddle.linear %mixed, %w0 : (!y, !w) -> !y
  %dropped = heddle.dropout %h0 {rate = 0.1} : !y
  %w1 = heddle.parameter "layer.1" : !w
  %h1 = heddle.linear %dropped, %w1 : (!y, !w) -> !y
  %logits = heddle.linear %h1, %table : (!y, tensor<100x8xf32>) -> tensor<?x100xf32, #target>
  return %logits : tensor<?x100xf32, #target>
}
