// RUN: heddle-opt %s --canonicalize | FileCheck %s

#target = #heddle.rows<target>
!y = tensor<?x8xf32, #target>
!column = tensor<?x1xf32, #target>

// The maps merge, and the input that both read is passed once.
// CHECK-LABEL: @chain
// CHECK-NEXT: %[[MAP:.*]] = heddle.map %arg0, %arg1 :
// CHECK-NEXT: ^bb0(%[[A:.*]]: f32, %[[B:.*]]: f32):
// CHECK-NEXT:   %[[SUM:.*]] = arith.addf %[[A]], %[[B]]
// CHECK-NEXT:   %[[QUOTIENT:.*]] = arith.divf %[[A]], %[[SUM]]
// CHECK-NEXT:   heddle.yield %[[QUOTIENT]]
// CHECK-NEXT: }
// CHECK-NEXT: return %[[MAP]]
func.func @chain(%y: !y, %bias: tensor<8xf32>) -> !y {
  %0 = heddle.map %y, %bias : (!y, tensor<8xf32>) -> !y {
  ^bb0(%a: f32, %b: f32):
    %sum = arith.addf %a, %b : f32
    heddle.yield %sum : f32
  }
  %1 = heddle.map %y, %0 : (!y, !y) -> !y {
  ^bb0(%a: f32, %b: f32):
    %quotient = arith.divf %a, %b : f32
    heddle.yield %quotient : f32
  }
  return %1 : !y
}

// CHECK-LABEL: @used_twice_by_one_map
// CHECK-NEXT: heddle.map %arg0 :
// CHECK-NEXT: ^bb0
// CHECK-NEXT:   %[[EXP:.*]] = math.exp
// CHECK-NEXT:   arith.mulf %[[EXP]], %[[EXP]]
func.func @used_twice_by_one_map(%y: !y) -> !y {
  %0 = heddle.map %y : (!y) -> !y {
  ^bb0(%a: f32):
    %exp = math.exp %a : f32
    heddle.yield %exp : f32
  }
  %1 = heddle.map %0, %0 : (!y, !y) -> !y {
  ^bb0(%a: f32, %b: f32):
    %square = arith.mulf %a, %b : f32
    heddle.yield %square : f32
  }
  return %1 : !y
}

// Merging would compute the exponential twice.
// CHECK-LABEL: @used_elsewhere
// CHECK-NEXT: %[[EXP:.*]] = heddle.map %arg0 :
// CHECK:      heddle.map %[[EXP]] :
func.func @used_elsewhere(%y: !y) -> (!y, !y) {
  %0 = heddle.map %y : (!y) -> !y {
  ^bb0(%a: f32):
    %exp = math.exp %a : f32
    heddle.yield %exp : f32
  }
  %1 = heddle.map %0 : (!y) -> !y {
  ^bb0(%a: f32):
    %negative = arith.negf %a : f32
    heddle.yield %negative : f32
  }
  return %0, %1 : !y, !y
}

// Merging would take the root again for each column, and the exponential for each token.
// CHECK-LABEL: @broadcast
// CHECK-NEXT: %[[ROOT:.*]] = heddle.map %arg0 :
// CHECK:      %[[EXP:.*]] = heddle.map %arg1 :
// CHECK:      heddle.map %[[ROOT]], %[[EXP]] :
func.func @broadcast(%column: !column, %row: tensor<8xf32>) -> !y {
  %0 = heddle.map %column : (!column) -> !column {
  ^bb0(%a: f32):
    %root = math.sqrt %a : f32
    heddle.yield %root : f32
  }
  %1 = heddle.map %row : (tensor<8xf32>) -> tensor<8xf32> {
  ^bb0(%a: f32):
    %exp = math.exp %a : f32
    heddle.yield %exp : f32
  }
  %2 = heddle.map %0, %1 : (!column, tensor<8xf32>) -> !y {
  ^bb0(%a: f32, %b: f32):
    %product = arith.mulf %a, %b : f32
    heddle.yield %product : f32
  }
  return %2 : !y
}

// CHECK-LABEL: @constants_stay_in_their_region
// CHECK-NEXT: heddle.map
// CHECK-NEXT: ^bb0
// CHECK-NEXT:   arith.constant 4.000000e+00
func.func @constants_stay_in_their_region(%y: !y) -> !y {
  %0 = heddle.map %y : (!y) -> !y {
  ^bb0(%a: f32):
    %two = arith.constant 2.0 : f32
    %four = arith.mulf %two, %two : f32
    %product = arith.mulf %a, %four : f32
    heddle.yield %product : f32
  }
  return %0 : !y
}
