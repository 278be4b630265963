// RUN: heddle-opt %s | heddle-opt | FileCheck %s
// RUN: heddle-opt %s --mlir-print-op-generic | heddle-opt | FileCheck %s

#target = #heddle.rows<target>
!y = tensor<?x8xf32, #target>
!column = tensor<?x1xf32, #target>
!w = tensor<8x8xf32>

// CHECK-LABEL: @broadcast
// CHECK-NEXT: heddle.map %arg0, %arg1 : (tensor<?x1xf32, #target>, tensor<8xf32>) -> tensor<?x8xf32, #target> {
// CHECK-NEXT: ^bb0(%[[A:.*]]: f32, %[[B:.*]]: f32):
// CHECK-NEXT:   %[[SUM:.*]] = arith.addf %[[A]], %[[B]]
// CHECK-NEXT:   heddle.yield %[[SUM]] : f32
func.func @broadcast(%column: !column, %row: tensor<8xf32>) {
  %y = heddle.map %column, %row : (!column, tensor<8xf32>) -> !y {
  ^bb0(%a: f32, %b: f32):
    %sum = arith.addf %a, %b : f32
    heddle.yield %sum : f32
  }
  return
}

// CHECK-LABEL: @every_scalar_op
// CHECK-NEXT: heddle.map %arg0 : (tensor<?x8xf32, #target>) -> tensor<?x8xi8, #target> {
// CHECK:        heddle.yield %{{.*}} : i8
func.func @every_scalar_op(%y: !y) {
  %bytes = heddle.map %y : (!y) -> tensor<?x8xi8, #target> {
  ^bb0(%a: f32):
    %0 = arith.constant 2.0 : f32
    %1 = arith.addf %0, %a : f32
    %2 = arith.subf %1, %a : f32
    %3 = arith.mulf %2, %a : f32
    %4 = arith.divf %3, %a : f32
    %5 = arith.negf %4 : f32
    %6 = arith.minnumf %5, %a : f32
    %7 = arith.maxnumf %6, %a : f32
    %8 = arith.cmpf olt, %7, %a : f32
    %9 = arith.constant 1.0 : f32
    %10 = arith.select %8, %9, %a : f32
    %11 = math.absf %10 : f32
    %12 = math.floor %11 : f32
    %13 = math.sqrt %12 : f32
    %14 = math.exp %13 : f32
    %15 = math.log %14 : f32
    %16 = math.powf %15, %a : f32
    %17 = math.tanh %16 : f32
    %18 = math.erf %17 : f32
    %19 = math.sin %18 : f32
    %20 = math.cos %19 : f32
    %21 = arith.fptoui %20 : f32 to i8
    heddle.yield %21 : i8
  }
  return
}

// CHECK-LABEL: @generate
// CHECK-NEXT: heddle.generate : tensor<4x8xf32> {
// CHECK-NEXT: ^bb0(%[[ROW:.*]]: f32, %[[COLUMN:.*]]: f32):
// CHECK-NEXT:   %[[ELEMENT:.*]] = heddle.lookup %arg0[%[[COLUMN]], %[[ROW]]] : tensor<8x8xf32>
// CHECK-NEXT:   heddle.yield %[[ELEMENT]] : f32
func.func @generate(%w: !w) {
  %t = heddle.generate : tensor<4x8xf32> {
  ^bb0(%row: f32, %column: f32):
    %element = heddle.lookup %w[%column, %row] : !w
    heddle.yield %element : f32
  }
  return
}

// CHECK-LABEL: @dropout
// CHECK-NEXT: heddle.dropout %arg0 {rate = 0.000000e+00 : f64} : tensor<?x8xf32, #target>
// CHECK-NEXT: heddle.dropout %arg0 {rate = 2.500000e-01 : f64} : tensor<?x8xf32, #target>
func.func @dropout(%y: !y) {
  %none = heddle.dropout %y {rate = 0.0} : !y
  %some = heddle.dropout %y {rate = 0.25} : !y
  return
}
