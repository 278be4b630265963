#ifndef HEDDLE_INTERFACES_TD
#define HEDDLE_INTERFACES_TD

include "mlir/IR/OpBase.td"

def Heddle_HistoryOpInterface : OpInterface<"HistoryOpInterface"> {
  let cppNamespace = "::heddle";
  let description = [{
    An op that reads the rows of other tokens. Its one-token form is the same op reading those rows
    from a cache. Every other op is its own one-token form.
  }];
  let methods = [
    InterfaceMethod<"The operands that are read at other tokens' rows.",
      "::llvm::SmallVector<::mlir::OpOperand *>", "getHistory">,
    InterfaceMethod<"Emits an error if the result can depend on a later target token.",
      "::llvm::LogicalResult", "verifyCausal">
  ];
}

#endif
