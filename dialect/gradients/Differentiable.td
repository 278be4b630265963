include "mlir/IR/OpBase.td"

def Heddle_DifferentiableOpInterface : OpInterface<"DifferentiableOpInterface"> {
  let cppNamespace = "::heddle";
  let description = [{
    An op that has a rule for reverse-mode differentiation. Rules.cpp attaches it to the ops from
    outside, so that the dialect does not depend on it.
  }];
  let methods = [
    InterfaceMethod<[{
        Given the loss's gradient by the op's first result, builds and tells `backward` its
        gradients by the values that the op reads.
      }], "void", "differentiate", (ins "::mlir::Value":$gradient, "::heddle::Backward &":$backward)>
  ];
}
