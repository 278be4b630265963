// Runs heddle's passes on text IR.
#include "compiler/transforms/Passes.h"
#include "dialect/ir/Types.h"

#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/Dialect/Func/IR/FuncOps.h>
#include <mlir/Dialect/Math/IR/Math.h>
#include <mlir/Tools/mlir-opt/MlirOptMain.h>
#include <mlir/Transforms/Passes.h>

int main(int argc, char **argv) {
  mlir::DialectRegistry registry;
  registry.insert<heddle::HeddleDialect, mlir::arith::ArithDialect, mlir::func::FuncDialect,
                  mlir::math::MathDialect>();
  mlir::registerCanonicalizerPass();
  mlir::registerCSEPass();
  heddle::registerHeddlePasses();
  return mlir::asMainReturnCode(mlir::MlirOptMain(argc, argv, "heddle's pass driver\n", registry));
}
