// RUN: heddle-opt %s -split-input-file -verify-diagnostics

!y = tensor<?x8xf32, #heddle.rows<target>>
func.func @accumulate(%dy: !y, %sum: tensor<4x8xf32>) {
  // expected-error @+1 {{cannot add [target tokens, 8] to [4, 8]}}
  %0 = heddle.accumulate %dy into %sum : (!y, tensor<4x8xf32>) -> tensor<4x8xf32>
  return
}

// -----

!x = tensor<?x8xf32, #heddle.rows<source>>
!y = tensor<?x8xf32, #heddle.rows<target>>
func.func @outer(%dy: !y, %x: !x, %sum: tensor<8x8xf32>) {
  // expected-error @+1 {{cannot add [target tokens, 8] and [source tokens, 8] to [8, 8]}}
  %0 = heddle.outer %dy, %x into %sum : (!y, !x, tensor<8x8xf32>) -> tensor<8x8xf32>
  return
}

// -----

!y = tensor<?x8xf32, #heddle.rows<target>>
func.func @drop(%y: !y, %source: !heddle.sequences<source>, %site: i32) {
  // expected-error @+1 {{needs rows and sequences of one side}}
  %0 = heddle.drop %y in %source at %site {rate = 0.1} : !y, !heddle.sequences<source>
  return
}

// -----

!y = tensor<?x8xf32, #heddle.rows<target>>
func.func @pad(%y: !y) {
  // expected-error @+2 {{failed to infer}}
  // expected-error @+1 {{pad: cannot put [target tokens, 8] at column 1 of 8}}
  %0 = heddle.pad %y[1, 8] : (!y) -> !y
  return
}

// -----

!y = tensor<?x8xf32, #heddle.rows<target>>
!target = !heddle.sequences<target>
func.func @dropout_in_attention(%y: !y, %target: !target) {
  // expected-error @+2 {{failed to infer}}
  // expected-error @+1 {{attention: the rate of dropout must be at least 0 and below 1}}
  %0 = heddle.attention %y, %y, %y in %target {heads = 1, keyValueHeads = 1, dropout = 1.0}
      : (!y, !y, !y, !target) -> !y {
  ^bb0(%dot: f32, %head: f32, %i: f32, %j: f32):
    heddle.yield %dot : f32
  }
  return
}
