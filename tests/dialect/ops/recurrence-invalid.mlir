// RUN: heddle-opt %s -verify-diagnostics

#source = #heddle.rows<source>
#target = #heddle.rows<target>
!target = !heddle.sequences<target>
!x = tensor<?x8xf32, #source>
!y = tensor<?x8xf32, #target>
!column = tensor<?x1xf32, #target>

func.func @shift_along_the_other_side(%x: !x, %target: !target) {
  // expected-error @+2 {{failed to infer returned types}}
  // expected-error @+1 {{shift: needs a row for each token of the sequences, but got [source tokens, 8]}}
  %r = heddle.shift %x in %target : (!x, !target) -> !x
  return
}

func.func @scan_along_the_other_side(%x: !x, %target: !target) {
  // expected-error @+2 {{failed to infer returned types}}
  // expected-error @+1 {{scan: needs a row for each token of the sequences, but got [source tokens, 8]}}
  %r = heddle.scan %x, %x in %target : (!x, !x, !target) -> !x
  return
}

func.func @scan_does_not_broadcast(%f: !column, %y: !y, %target: !target) {
  // expected-error @+2 {{failed to infer returned types}}
  // expected-error @+1 {{scan: the decay is [target tokens, 1], but the input is [target tokens, 8]}}
  %r = heddle.scan %f, %y in %target : (!column, !y, !target) -> !y
  return
}
