// RUN: heddle-opt %s --quantize --cse --canonicalize | FileCheck %s
// RUN: heddle-opt %s --quantize=format=int16 | FileCheck %s --check-prefix=INT16
// RUN: heddle-opt %s --quantize=format=int8-pairs | FileCheck %s --check-prefix=PAIRS
// RUN: not heddle-opt %s --quantize=format=int3 2>&1 | FileCheck %s --check-prefix=UNKNOWN

// CHECK: #packed = #heddle.packed<panel = {{[0-9]+}}, format = <id = "int8", element = i8, group = 4,
// INT16: #packed = #heddle.packed<panel = {{[0-9]+}}, format = <id = "int16", element = i16, group = 2,
// INT16: heddle.linear {{.*}} (tensor<?x8xi16, #target>, tensor<8x8xi16, #packed>)
// PAIRS: heddle.quantize pairs %
// UNKNOWN: there is no weight format 'int3'

#target = #heddle.rows<target>
!target = !heddle.sequences<target>
!y = tensor<?x8xf32, #target>
!w = tensor<8x8xf32>
!ids = tensor<?x1xi32, #target>

// CHECK-LABEL: @product
// CHECK-NEXT: %[[X:.*]] = heddle.rotate %arg0 : {{.*}} -> tensor<?x64xf32, #target>
// CHECK-NEXT: %[[LEAST:.*]] = heddle.reduce min %[[X]]
// CHECK-NEXT: %[[LOW:.*]] = heddle.map %[[LEAST]] :
// CHECK:      %[[MOST:.*]] = heddle.reduce max %[[X]]
// CHECK-NEXT: %[[TOTAL:.*]] = heddle.reduce sum %[[X]]
// CHECK-NEXT: %[[SCALE:.*]] = heddle.map %[[TOTAL]], %[[MOST]], %[[LOW]] : {{.*}} -> tensor<?x1xf32, #target>
// CHECK:        arith.constant 2.550000e+02
// CHECK:      %[[INVERSE:.*]] = heddle.map %[[SCALE]] :
// CHECK:      %[[ZERO:.*]] = heddle.map %[[LOW]], %[[INVERSE]] :
// CHECK:        math.floor
// CHECK:      %[[BYTES:.*]] = heddle.map %[[X]], %[[INVERSE]], {{.*}} -> tensor<?x64xi8, #target>
// CHECK:      %[[W:.*]] = heddle.rotate %arg1
// CHECK-NEXT: %[[VALUES:.*]], %[[SCALES:.*]], %[[SUMS:.*]] = heddle.quantize %[[W]]
// CHECK-NEXT: %[[PACKED:.*]] = heddle.pack %[[VALUES]]
// CHECK-DAG:  %[[SUM_ROW:.*]] = heddle.transpose %[[SUMS]]
// CHECK-DAG:  %[[SCALE_ROW:.*]] = heddle.transpose %[[SCALES]]
// CHECK:      %[[PRODUCT:.*]] = heddle.linear %[[BYTES]], %[[PACKED]]
// CHECK-NEXT: %[[RESULT:.*]] = heddle.map %[[ZERO]], %[[SUM_ROW]], %[[PRODUCT]], %[[SCALE_ROW]], %[[SCALE]] :
// CHECK-NEXT: ^bb0(%[[Z:.*]]: f32, %[[SUM:.*]]: f32, %[[P:.*]]: f32, %[[WS:.*]]: f32, %[[XS:.*]]: f32):
// CHECK-NEXT:   %[[SHIFT:.*]] = arith.mulf %[[Z]], %[[SUM]]
// CHECK-NEXT:   %[[CENTRED:.*]] = arith.subf %[[P]], %[[SHIFT]]
// CHECK-NEXT:   %[[SCALED:.*]] = arith.mulf %[[CENTRED]], %[[WS]]
// CHECK-NEXT:   arith.mulf %[[SCALED]], %[[XS]]
// CHECK:      return %[[RESULT]]
func.func @product(%y: !y, %w: !w) -> !y {
  %0 = heddle.linear %y, %w : (!y, !w) -> !y
  return %0 : !y
}

// CHECK-LABEL: @one_input_is_quantised_once
// CHECK:     %[[BYTES:.*]] = heddle.map {{.*}} -> tensor<?x64xi8, #target>
// CHECK:     heddle.linear %[[BYTES]],
// CHECK-NOT: heddle.reduce
// CHECK:     heddle.linear %[[BYTES]],
func.func @one_input_is_quantised_once(%y: !y, %wq: !w, %wk: !w) -> (!y, !y) {
  %q = heddle.linear %y, %wq : (!y, !w) -> !y
  %k = heddle.linear %y, %wk : (!y, !w) -> !y
  return %q, %k : !y, !y
}

// CHECK-LABEL: @tied
// CHECK:      %[[IDS:.*]] = heddle.tokens
// CHECK-NEXT: %[[TABLE:.*]] = heddle.rotate %arg1
// CHECK-NEXT: %[[VALUES:.*]], %[[SCALES:.*]], %{{.*}} = heddle.quantize %[[TABLE]]
// CHECK-NEXT: %[[PACKED:.*]] = heddle.pack %[[VALUES]]
// CHECK-DAG:  %[[ROWS:.*]] = heddle.embed %[[PACKED]][%[[IDS]]]
// CHECK-DAG:  %[[SCALE:.*]] = heddle.embed %[[SCALES]][%[[IDS]]]
// CHECK:      %[[ROTATED:.*]] = heddle.map %[[ROWS]], %[[SCALE]]
// CHECK-NEXT: ^bb0
// CHECK-NEXT:   arith.mulf
// CHECK:      %[[PADDED:.*]] = heddle.rotate %[[ROTATED]]
// CHECK-NEXT: heddle.slice %[[PADDED]][0, 8]
// CHECK-NOT:  heddle.quantize
// CHECK:      heddle.linear %{{.*}}, %[[PACKED]] :
func.func @tied(%target: !target, %table: !w) -> !y {
  %ids = heddle.tokens %target : !target
  %y = heddle.embed %table[%ids] : (!w, !ids) -> !y
  %logits = heddle.linear %y, %table : (!y, !w) -> !y
  return %logits : !y
}

// CHECK-LABEL: @positions_and_constants_stay_floats
// CHECK-NEXT: %[[TABLE:.*]] = heddle.linear %arg1, %arg1
// CHECK-NEXT: heddle.positions
// CHECK-NEXT: heddle.embed %[[TABLE]]
// CHECK-NEXT: return
func.func @positions_and_constants_stay_floats(%target: !target, %w: !w) -> !y {
  %table = heddle.linear %w, %w : (!w, !w) -> !w
  %places = heddle.positions %target : !target
  %y = heddle.embed %table[%places] : (!w, !ids) -> !y
  return %y : !y
}
