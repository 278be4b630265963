// RUN: heddle-opt %s -verify-diagnostics

#source = #heddle.rows<source>
#target = #heddle.rows<target>
#source_cache = #heddle.rows<source_cache>
#target_cache = #heddle.rows<target_cache>
!source = !heddle.sequences<source>
!target = !heddle.sequences<target>
!x = tensor<?x8xf32, #source>
!y = tensor<?x8xf32, #target>
!column = tensor<?x1xf32, #target>
!ids = tensor<?x1xi32, #target>
!history = tensor<?x8xf32, #target_cache>
!memory = tensor<?x8xf32, #source_cache>
!scores = tensor<?x?xf32, #target>
!tokens = tensor<?x?xi32, #target>

func.func @cache_of_activations() {
  // expected-error @+1 {{result #0 must be cache}}
  %r = heddle.cache 0 : !y
  return
}

func.func @negative_cache() {
  // expected-error @+1 {{whose value is non-negative}}
  %r = heddle.cache -1 : !history
  return
}

func.func @append_rows_of_the_other_side(%x: !x, %cache: !history, %target: !target) {
  // expected-error @+1 {{needs rows, a cache and sequences of one side}}
  %r = heddle.append %x to %cache in %target : !x, !history, !target
  return
}

func.func @append_to_the_other_side(%y: !y, %cache: !memory, %target: !target) {
  // expected-error @+1 {{needs rows, a cache and sequences of one side}}
  %r = heddle.append %y to %cache in %target : !y, !memory, !target
  return
}

func.func @append_of_another_width(%y: !column, %cache: !history, %target: !target) {
  // expected-error @+1 {{cannot write 1 columns to a cache of 8}}
  %r = heddle.append %y to %cache in %target : !column, !history, !target
  return
}

func.func @candidates_from_source_logits(%x: !x, %target: !target) {
  // expected-error @+2 {{needs logits and sequences of the target}}
  // expected-error @+1 {{failed to infer returned types}}
  %r:2 = heddle.candidates %x in %target : (!x, !target) -> (!scores, !tokens)
  return
}

func.func @candidates_for_the_source(%x: !x, %source: !source) {
  // expected-error @+2 {{needs logits and sequences of the target}}
  // expected-error @+1 {{failed to infer returned types}}
  %r:2 = heddle.candidates %x in %source : (!x, !source) -> (!scores, !tokens)
  return
}

func.func @fixed_number_of_candidates(%y: !y, %target: !target) {
  // expected-error @+2 {{are incompatible with return type}}
  // expected-error @+1 {{failed to infer returned types}}
  %r:2 = heddle.candidates %y in %target : (!y, !target) -> (!y, !ids)
  return
}
