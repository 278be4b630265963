// RUN: heddle-opt %s -verify-diagnostics

#source = #heddle.rows<source>
#target = #heddle.rows<target>
!target = !heddle.sequences<target>
!x = tensor<?x8xf32, #source>
!y = tensor<?x8xf32, #target>
!column = tensor<?x1xf32, #target>
!w = tensor<8x8xf32>

func.func @queries_of_the_other_side(%x: !x, %target: !target) {
  // expected-error @+2 {{the queries must be a row for each token of the sequences, but are [source tokens, 8]}}
  // expected-error @+1 {{failed to infer returned types}}
  %r = heddle.attention %x, %x, %x in %target {heads = 1, keyValueHeads = 1}
      : (!x, !x, !x, !target) -> !x {
  ^bb0(%dot: f32, %head: f32, %i: f32, %j: f32):
    heddle.yield %dot : f32
  }
  return
}

func.func @keys_and_values_apart(%x: !x, %y: !y, %target: !target) {
  // expected-error @+2 {{of one side, but are [source tokens, 8] and [target tokens, 8]}}
  // expected-error @+1 {{failed to infer returned types}}
  %r = heddle.attention %y, %x, %y in %target {heads = 1, keyValueHeads = 1}
      : (!y, !x, !y, !target) -> !y {
  ^bb0(%dot: f32, %head: f32, %i: f32, %j: f32):
    heddle.yield %dot : f32
  }
  return
}

func.func @constant_keys(%w: !w, %y: !y, %target: !target) {
  // expected-error @+1 {{operand #1 must be activation}}
  %r = heddle.attention %y, %w, %w in %target {heads = 1, keyValueHeads = 1}
      : (!y, !w, !w, !target) -> !y {
  ^bb0(%dot: f32, %head: f32, %i: f32, %j: f32):
    heddle.yield %dot : f32
  }
  return
}

func.func @no_heads(%y: !y, %target: !target) {
  // expected-error @+2 {{0 heads cannot share 1 key-value heads}}
  // expected-error @+1 {{failed to infer returned types}}
  %r = heddle.attention %y, %y, %y in %target {heads = 0, keyValueHeads = 1}
      : (!y, !y, !y, !target) -> !y {
  ^bb0(%dot: f32, %head: f32, %i: f32, %j: f32):
    heddle.yield %dot : f32
  }
  return
}

func.func @no_key_value_heads(%y: !y, %target: !target) {
  // expected-error @+2 {{2 heads cannot share 0 key-value heads}}
  // expected-error @+1 {{failed to infer returned types}}
  %r = heddle.attention %y, %y, %y in %target {heads = 2, keyValueHeads = 0}
      : (!y, !y, !y, !target) -> !y {
  ^bb0(%dot: f32, %head: f32, %i: f32, %j: f32):
    heddle.yield %dot : f32
  }
  return
}

func.func @uneven_groups(%y: !y, %target: !target) {
  // expected-error @+2 {{4 heads cannot share 3 key-value heads}}
  // expected-error @+1 {{failed to infer returned types}}
  %r = heddle.attention %y, %y, %y in %target {heads = 4, keyValueHeads = 3}
      : (!y, !y, !y, !target) -> !y {
  ^bb0(%dot: f32, %head: f32, %i: f32, %j: f32):
    heddle.yield %dot : f32
  }
  return
}

func.func @uneven_queries(%y: !y, %target: !target) {
  // expected-error @+2 {{queries of [target tokens, 8] cannot be divided among 3 heads}}
  // expected-error @+1 {{failed to infer returned types}}
  %r = heddle.attention %y, %y, %y in %target {heads = 3, keyValueHeads = 3}
      : (!y, !y, !y, !target) -> !y {
  ^bb0(%dot: f32, %head: f32, %i: f32, %j: f32):
    heddle.yield %dot : f32
  }
  return
}

func.func @uneven_values(%v: !column, %y: !y, %target: !target) {
  // expected-error @+2 {{values of [target tokens, 1] cannot be divided among 2 heads}}
  // expected-error @+1 {{failed to infer returned types}}
  %r = heddle.attention %y, %y, %v in %target {heads = 2, keyValueHeads = 2}
      : (!y, !y, !column, !target) -> !y {
  ^bb0(%dot: f32, %head: f32, %i: f32, %j: f32):
    heddle.yield %dot : f32
  }
  return
}

func.func @keys_too_wide(%y: !y, %target: !target) {
  // expected-error @+2 {{need keys of width 4, but they are [target tokens, 8]}}
  // expected-error @+1 {{failed to infer returned types}}
  %r = heddle.attention %y, %y, %y in %target {heads = 4, keyValueHeads = 2}
      : (!y, !y, !y, !target) -> !y {
  ^bb0(%dot: f32, %head: f32, %i: f32, %j: f32):
    heddle.yield %dot : f32
  }
  return
}

func.func @wrong_result(%y: !y, %target: !target) {
  // expected-error @+2 {{are incompatible with return type}}
  // expected-error @+1 {{failed to infer returned types}}
  %r = heddle.attention %y, %y, %y in %target {heads = 2, keyValueHeads = 2}
      : (!y, !y, !y, !target) -> !column {
  ^bb0(%dot: f32, %head: f32, %i: f32, %j: f32):
    heddle.yield %dot : f32
  }
  return
}

func.func @score_without_positions(%y: !y, %target: !target) {
  // expected-error @+1 {{expects a region with the arguments}}
  %r = heddle.attention %y, %y, %y in %target {heads = 2, keyValueHeads = 2}
      : (!y, !y, !y, !target) -> !y {
  ^bb0(%dot: f32):
    heddle.yield %dot : f32
  }
  return
}

func.func @window_that_is_not_causal(%y: !y, %target: !target) {
  // expected-error @+2 {{a window ends at the query's own position}}
  // expected-error @+1 {{failed to infer returned types}}
  %r = heddle.attention %y, %y, %y in %target {heads = 1, keyValueHeads = 1, window = 4}
      : (!y, !y, !y, !target) -> !y {
  ^bb0(%dot: f32, %head: f32, %i: f32, %j: f32):
    heddle.yield %dot : f32
  }
  return
}
