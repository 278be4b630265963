// RUN: heddle-opt %s --pack-weights --mlir-print-local-scope | FileCheck %s
// A second run finds nothing to do.
// RUN: heddle-opt %s --pack-weights --pack-weights --mlir-print-local-scope | FileCheck %s

#target = #heddle.rows<target>
!target = !heddle.sequences<target>
!y = tensor<?x8xf32, #target>
!column = tensor<?x1xf32, #target>
!w = tensor<8x8xf32>
!ids = tensor<?x1xi32, #target>

// One copy serves the lookup and the product. Other ops read the matrix as it was.
// CHECK-LABEL: @tied
// CHECK-NEXT: %[[PACKED:.*]] = heddle.pack %arg1 {{.*}} #heddle.packed<panel = {{[0-9]+}}, format = <id = "f32", {{.*}}>>
// CHECK-NEXT: heddle.tokens
// CHECK-NEXT: heddle.embed %[[PACKED]][
// CHECK-NEXT: heddle.linear %{{.*}}, %[[PACKED]] :
// CHECK-NEXT: heddle.linear %arg1, %arg1 :
func.func @tied(%target: !target, %table: !w) -> (!y, !w) {
  %ids = heddle.tokens %target : !target
  %y = heddle.embed %table[%ids] : (!w, !ids) -> !y
  %logits = heddle.linear %y, %table : (!y, !w) -> !y
  %square = heddle.linear %table, %table : (!w, !w) -> !w
  return %logits, %square : !y, !w
}

// Another function may multiply by the tokens' table, but not by its scales or the positions'.
// CHECK-LABEL: @tables
// CHECK-NEXT: %[[PACKED:.*]] = heddle.pack %arg1 :
// CHECK-NEXT: heddle.tokens
// CHECK-NEXT: heddle.positions
// CHECK-NEXT: heddle.embed %[[PACKED]][
// CHECK-NEXT: heddle.embed %arg2[
// CHECK-NEXT: heddle.embed %arg3[
func.func @tables(%target: !target, %words: !w, %scales: tensor<8x1xf32>, %sinusoids: !w) {
  %ids = heddle.tokens %target : !target
  %places = heddle.positions %target : !target
  %0 = heddle.embed %words[%ids] : (!w, !ids) -> !y
  %1 = heddle.embed %scales[%ids] : (tensor<8x1xf32>, !ids) -> !column
  %2 = heddle.embed %sinusoids[%places] : (!w, !ids) -> !y
  return
}
