// RUN: heddle-opt %s --hoist-constants | FileCheck %s

#source = #heddle.rows<source>
#target = #heddle.rows<target>
!target = !heddle.sequences<target>
!x = tensor<?x8xf32, #source>
!y = tensor<?x8xf32, #target>
!w = tensor<8x8xf32>

// Both functions compute the transpose, which is prepared once. Its input is not stored.
// CHECK-LABEL: func.func @prepare() -> (tensor<8x8xf32>, tensor<2x16xf32>)
// CHECK-NEXT: %[[W:.*]] = heddle.parameter "w"
// CHECK-NEXT: %[[T:.*]] = heddle.transpose %[[W]]
// CHECK-NEXT: %[[BIASES:.*]] = heddle.parameter "biases"
// CHECK-NEXT: return %[[T]], %[[BIASES]]

// CHECK-LABEL: func.func @encode
// CHECK-NEXT: %[[T:.*]] = heddle.prepared 0
// CHECK-NEXT: heddle.linear %arg0, %[[T]]
// CHECK-NEXT: heddle.linear %{{.*}}, %[[T]]
// CHECK-NEXT: return
func.func @encode(%x: !x) -> !x attributes {heddle.role = #heddle.role<encode>} {
  %w = heddle.parameter "w" : !w
  %t = heddle.transpose %w : (!w) -> !w
  %0 = heddle.linear %x, %t : (!x, !w) -> !x
  %1 = heddle.linear %0, %t : (!x, !w) -> !x
  return %1 : !x
}

// A table that a region looks into is read in front of the region's op.
// CHECK-LABEL: func.func @step
// CHECK-NEXT: %[[T:.*]] = heddle.prepared 0
// CHECK-NEXT: heddle.linear %arg0, %[[T]]
// CHECK-NEXT: %[[BIASES:.*]] = heddle.prepared 1
// CHECK-NEXT: heddle.attention
// CHECK-NEXT: ^bb0
// CHECK-NEXT:   heddle.lookup %[[BIASES]][
func.func @step(%y: !y, %target: !target) -> !y attributes {heddle.role = #heddle.role<step>} {
  %biases = heddle.parameter "biases" : tensor<2x16xf32>
  %w = heddle.parameter "w" : !w
  %t = heddle.transpose %w : (!w) -> !w
  %q = heddle.linear %y, %t : (!y, !w) -> !y
  %0 = heddle.attention causal %q, %y, %y in %target {heads = 2, keyValueHeads = 2}
      : (!y, !y, !y, !target) -> !y {
  ^bb0(%dot: f32, %head: f32, %i: f32, %j: f32):
    %bias = heddle.lookup %biases[%head, %j] : tensor<2x16xf32>
    heddle.yield %bias : f32
  }
  return %0 : !y
}
