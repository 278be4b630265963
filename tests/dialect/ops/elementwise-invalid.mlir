// RUN: heddle-opt %s -verify-diagnostics

#source = #heddle.rows<source>
#target = #heddle.rows<target>
!x = tensor<?x8xf32, #source>
!y = tensor<?x8xf32, #target>
!column = tensor<?x1xf32, #target>
!w = tensor<8x8xf32>

func.func @map_of_nothing() {
  // expected-error @+1 {{elementwise arithmetic needs a tensor}}
  %r = heddle.map : () -> !y {
    %a = arith.constant 0.0 : f32
    heddle.yield %a : f32
  }
  return
}

func.func @map_of_two_widths(%y: !y, %bias: tensor<4xf32>) {
  // expected-error @+1 {{shapes that do not match: [target tokens, 8] and [4]}}
  %r = heddle.map %y, %bias : (!y, tensor<4xf32>) -> !y {
  ^bb0(%a: f32, %b: f32):
    heddle.yield %a : f32
  }
  return
}

func.func @map_of_two_sides(%y: !y, %x: !x) {
  // expected-error @+1 {{shapes that do not match: [target tokens, 8] and [source tokens, 8]}}
  %r = heddle.map %y, %x : (!y, !x) -> !y {
  ^bb0(%a: f32, %b: f32):
    heddle.yield %a : f32
  }
  return
}

func.func @map_of_tokens_and_a_matrix(%y: !y, %w: !w) {
  // expected-error @+1 {{shapes that do not match: [target tokens, 8] and [8, 8]}}
  %r = heddle.map %y, %w : (!y, !w) -> !y {
  ^bb0(%a: f32, %b: f32):
    heddle.yield %a : f32
  }
  return
}

func.func @map_to_another_width(%y: !y) {
  // expected-error @+1 {{broadcast to [target tokens, 8], not [target tokens, 1]}}
  %r = heddle.map %y : (!y) -> !column {
  ^bb0(%a: f32):
    heddle.yield %a : f32
  }
  return
}

func.func @map_to_the_other_side(%y: !y) {
  // expected-error @+1 {{broadcast to [target tokens, 8], not [source tokens, 8]}}
  %r = heddle.map %y : (!y) -> !x {
  ^bb0(%a: f32):
    heddle.yield %a : f32
  }
  return
}

func.func @map_with_a_spare_argument(%y: !y) {
  // expected-error @+1 {{expects a region with the arguments}}
  %r = heddle.map %y : (!y) -> !y {
  ^bb0(%a: f32, %b: f32):
    heddle.yield %a : f32
  }
  return
}

func.func @map_that_yields_another_type(%y: !y) {
  // expected-error @+1 {{expects its region to yield 'i8'}}
  %r = heddle.map %y : (!y) -> tensor<?x8xi8, #target> {
  ^bb0(%a: f32):
    heddle.yield %a : f32
  }
  return
}

func.func @unknown_scalar_op(%y: !y) {
  %r = heddle.map %y : (!y) -> !y {
  ^bb0(%a: f32):
    // expected-error @+1 {{'math.atan' op is not allowed in a scalar region}}
    %b = math.atan %a : f32
    heddle.yield %a : f32
  }
  return
}

func.func @unknown_scalar_type(%y: !y) {
  %r = heddle.map %y : (!y) -> !y {
  ^bb0(%a: f32):
    // expected-error @+1 {{'arith.constant' op is not allowed in a scalar region}}
    %b = arith.constant 1.0 : f64
    heddle.yield %a : f32
  }
  return
}

func.func @lookup_in_a_map(%y: !y, %w: !w) {
  %r = heddle.map %y : (!y) -> !y {
  ^bb0(%a: f32):
    // expected-error @+1 {{expects parent op to be one of 'heddle.generate, heddle.attention,}}
    %b = heddle.lookup %w[%a, %a] : !w
    heddle.yield %a : f32
  }
  return
}

func.func @generate_without_a_column() {
  // expected-error @+1 {{expects a region with the arguments}}
  %r = heddle.generate : !w {
  ^bb0(%a: f32):
    heddle.yield %a : f32
  }
  return
}

func.func @generate_an_activation() {
  // expected-error @+1 {{result #0 must be constant}}
  %r = heddle.generate : !y {
  ^bb0(%a: f32, %b: f32):
    heddle.yield %a : f32
  }
  return
}

func.func @stray_yield(%a: f32) {
  // expected-error @+1 {{expects parent op to be one of}}
  heddle.yield %a : f32
}

func.func @dropout_of_everything(%y: !y) {
  // expected-error @+1 {{the rate must be at least 0 and below 1, but is 1.0}}
  %r = heddle.dropout %y {rate = 1.0} : !y
  return
}

func.func @negative_dropout(%y: !y) {
  // expected-error @+1 {{the rate must be at least 0 and below 1, but is -5.0}}
  %r = heddle.dropout %y {rate = -0.5} : !y
  return
}
