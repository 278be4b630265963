#ifndef HEDDLE_INTERFACES_TD
#define HEDDLE_INTERFACES_TD

include "mlir/IR/OpBase.td"

def Heddle_HeavyOpInterface : OpInterface<"HeavyOpInterface"> {
  let cppNamespace = "::heddle";
  let description = [{
    An op that costs enough to have a kernel and a schedule built around it. Its methods say which
    of its neighbours that kernel can compute too: an epilogue, or else a prologue.
  }];
  let methods = [
    InterfaceMethod<"Whether the kernel can apply ops with the trait Epilogue before it stores.",
      "bool", "takesEpilogue", (ins), "", [{
        return $_op->getNumResults() == 1 && ::heddle::isActivation($_op->getResult(0).getType());
      }]>,
    InterfaceMethod<[{
        Whether the kernel can compute `producer` as it loads. `producer` gives the first operand of
        `consumer`, which is this op or one that it has taken in this way.
      }], "bool", "takesPrologue",
      (ins "::mlir::Operation *":$producer, "::mlir::Operation *":$consumer), "", [{
        return false;
      }]>
  ];
}

def Heddle_CostOpInterface : OpInterface<"CostOpInterface"> {
  let cppNamespace = "::heddle";
  let description = [{ An op whose arithmetic counts in profiles and explanations. }];
  let methods = [
    InterfaceMethod<"A multiply-add counts as two operations, and any op of a scalar region as one.",
      "::heddle::Cost", "countOperations">
  ];
}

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

def Heddle_RecurrentOpInterface : OpInterface<"RecurrentOpInterface"> {
  let cppNamespace = "::heddle";
  let description = [{ An op that reads its own result for earlier tokens, which a decoder caches. }];
  let methods = [
    InterfaceMethod<"Builds the one-token form, given the cache of the earlier tokens' results.",
      "::mlir::Value", "buildStep", (ins "::mlir::OpBuilder &":$builder, "::mlir::Value":$states)>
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
    InterfaceMethod<"0 if there is none.", "uint64_t", "getWindow">,
    InterfaceMethod<"", "::mlir::Region &", "getScore">
  ];
}

#endif
