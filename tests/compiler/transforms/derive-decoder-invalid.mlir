// RUN: heddle-opt %s -split-input-file --derive-decoder -verify-diagnostics

#target = #heddle.rows<target>
!source = !heddle.sequences<source>
!target = !heddle.sequences<target>
!y = tensor<?x8xf32, #target>
!w = tensor<8x8xf32>
!ids = tensor<?x1xi32, #target>

func.func @forward(%source: !source, %target: !target) -> !y attributes {heddle.role = #heddle.role<forward>} {
  %table = heddle.parameter "table" : !w
  %ids = heddle.tokens %target : !target
  %y = heddle.embed %table[%ids] : (!w, !ids) -> !y
  // expected-error @+1 {{the decoder looks ahead at later target tokens}}
  %logits = heddle.attention %y, %y, %y in %target {heads = 2, keyValueHeads = 2}
      : (!y, !y, !y, !target) -> !y {
  ^bb0(%dot: f32, %head: f32, %i: f32, %j: f32):
    heddle.yield %dot : f32
  }
  return %logits : !y
}

// -----

#source = #heddle.rows<source>
#target = #heddle.rows<target>
!source = !heddle.sequences<source>
!target = !heddle.sequences<target>
!x = tensor<?x8xf32, #source>
!y = tensor<?x8xf32, #target>
!w = tensor<8x8xf32>
!ids = tensor<?x1xi32, #target>
!source_ids = tensor<?x1xi32, #source>

// A mask does not help here.
func.func @forward(%source: !source, %target: !target) -> !y attributes {heddle.role = #heddle.role<forward>} {
  %table = heddle.parameter "table" : !w
  %source_ids = heddle.tokens %source : !source
  %x = heddle.embed %table[%source_ids] : (!w, !source_ids) -> !x
  %ids = heddle.tokens %target : !target
  %y = heddle.embed %table[%ids] : (!w, !ids) -> !y
  // expected-error @+1 {{the source looks ahead at the target}}
  %encoded = heddle.attention causal %x, %y, %y in %source {heads = 2, keyValueHeads = 2}
      : (!x, !y, !y, !source) -> !x {
  ^bb0(%dot: f32, %head: f32, %i: f32, %j: f32):
    heddle.yield %dot : f32
  }
  %logits = heddle.attention %y, %encoded, %encoded in %target {heads = 2, keyValueHeads = 2}
      : (!y, !x, !x, !target) -> !y {
  ^bb0(%dot: f32, %head: f32, %i: f32, %j: f32):
    heddle.yield %dot : f32
  }
  return %logits : !y
}

// -----

// expected-error @+1 {{expected a @forward from source and target sequences to logits}}
module {
}

// -----

#target = #heddle.rows<target>
!source = !heddle.sequences<source>
!target = !heddle.sequences<target>
!y = tensor<?x8xf32, #target>

// expected-error @+1 {{expected a @forward from source and target sequences to logits}}
module {
  func.func private @forward(!source, !target) -> !y
}

// -----

#target = #heddle.rows<target>
!y = tensor<?x8xf32, #target>

// expected-error @+1 {{expected a @forward from source and target sequences to logits}}
module {
  func.func @forward(%y: !y) -> !y attributes {heddle.role = #heddle.role<forward>} {
    return %y : !y
  }
}

// -----

!source = !heddle.sequences<source>
!target = !heddle.sequences<target>
!w = tensor<8x8xf32>

// expected-error @+1 {{expected a @forward from source and target sequences to logits}}
module {
  func.func @forward(%source: !source, %target: !target) -> !w attributes {heddle.role = #heddle.role<forward>} {
    %w = heddle.parameter "w" : !w
    return %w : !w
  }
}
