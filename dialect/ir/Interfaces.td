#ifndef HEDDLE_INTERFACES_TD
#define HEDDLE_INTERFACES_TD

include "mlir/IR/OpBase.td"

def Heddle_HistoryOpInterface : OpInterface<"HistoryOpInterface"> {
  let cppNamespace = "::heddle";
  let description = [{
    An op that reads the rows of other tokens. Its one-token form reads those rows from a cache.
    Every other op is its own one-token form.
  }];
  let methods = [
    InterfaceMethod<"The operands that are read at other tokens' rows.",
      "::llvm::SmallVector<::mlir::OpOperand *>", "getHistory">,
    InterfaceMethod<"Emits an error if the result can depend on a later target token.",
      "::llvm::LogicalResult", "verifyCausal">
  ];
}

def Heddle_DifferentiableOpInterface : OpInterface<"DifferentiableOpInterface"> {
  let cppNamespace = "::heddle";
  let description = [{ An op that has a rule for reverse-mode differentiation. }];
  let methods = [
    InterfaceMethod<[{
        Given the loss's gradient by the op's first result, builds and tells `backward` its
        gradients by the values that the op reads.
      }], "void", "differentiate", (ins "::mlir::Value":$gradient, "::heddle::Backward &":$backward)>
  ];
}

def Heddle_InPlaceOpInterface : OpInterface<"InPlaceOpInterface"> {
  let cppNamespace = "::heddle";
  let description = [{ An op whose results are new contents of its operands. }];
  let methods = [
    InterfaceMethod<"The operand whose memory holds a result.",
      "::mlir::Value", "getOverwritten", (ins "unsigned":$result)>
  ];
}

def Heddle_AttendingOpInterface : OpInterface<"AttendingOpInterface"> {
  let cppNamespace = "::heddle";
  let description = [{ Attention or one of its gradients: a sum over pairs of a query and a key. }];
  let methods = [
    InterfaceMethod<"", "::mlir::Value", "getQuery">,
    InterfaceMethod<"", "::mlir::Value", "getKey">,
    InterfaceMethod<"", "::mlir::Value", "getValue">,
    InterfaceMethod<"The queries' side.", "::mlir::Value", "getSequences">,
    InterfaceMethod<"Null unless weights are dropped.", "::mlir::Value", "getSite">,
    InterfaceMethod<"", "::llvm::APFloat", "getDropout">,
    InterfaceMethod<"", "uint64_t", "getHeads">,
    InterfaceMethod<"", "uint64_t", "getKeyValueHeads">,
    InterfaceMethod<"", "bool", "getCausal">,
    InterfaceMethod<"", "::mlir::Region &", "getScore">
  ];
}

#endif
