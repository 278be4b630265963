#ifndef HEDDLE_DIALECT_TD
#define HEDDLE_DIALECT_TD

include "dialect/ir/Interfaces.td"
include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/EnumAttr.td"
include "mlir/IR/OpBase.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Heddle_Dialect : Dialect {
  let name = "heddle";
  let cppNamespace = "::heddle";
  let summary = "Transformers over packed sequences";
  let description = [{
    Every value is a matrix; one of rank 1 is a single row. A **constant** has a static shape and
    is the same for all tokens: it is made of parameters or, in training, of their gradients.
    An **activation** has a row for each token, and its encoding names the domain of those rows, as
    in `tensor<?x512xf32, #target>`. Tokens are packed, never padded: a `!heddle.sequences` value
    says which rows belong together, and all ops that do not take one treat each row by itself.

    Elementwise arithmetic is `arith` and `math` on scalars, in regions. There are no ops for norms
    or activation functions, nor for quantising an activation: they are maps and reductions, and
    fuse like any others.

    An op that works **in place** gives the new contents of an operand as its result. The old
    contents are gone, so nothing may use that operand afterwards.

    A public function says what it is for in its attribute `heddle.role`. Its name is only for
    people to read. A private function is a kernel.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::func::FuncDialect", "::mlir::math::MathDialect"
  ];
  let useDefaultAttributePrinterParser = 1;
  let useDefaultTypePrinterParser = 1;
  let hasOperationAttrVerify = 1;
  let extraClassDeclaration = [{
  private:
    void registerAttributesAndTypes();
  }];
}

//===- Attributes and types --------------------------------------------------------------------===//

def Heddle_Domain : I32EnumAttr<"Domain", "what the rows of an activation stand for", [
    I32EnumAttrCase<"Source", 0, "source">,
    I32EnumAttrCase<"Target", 1, "target">,
    I32EnumAttrCase<"SourceCache", 2, "source_cache">,
    I32EnumAttrCase<"TargetCache", 3, "target_cache">]> {
  let cppNamespace = "::heddle";
  let genSpecializedAttr = 0;
}

def Heddle_Reduction : I32EnumAttr<"Reduction", "how a row is reduced to one number", [
    I32EnumAttrCase<"Sum", 0, "sum">,
    I32EnumAttrCase<"Max", 1, "max">,
    I32EnumAttrCase<"Min", 2, "min">]> {
  let cppNamespace = "::heddle";
}

def Heddle_State : I32EnumAttr<"State", "what a trainer keeps of each parameter", [
    I32EnumAttrCase<"Values", 0, "values">,
    I32EnumAttrCase<"Gradients", 1, "gradients">,
    I32EnumAttrCase<"FirstMoments", 2, "first_moments">,
    I32EnumAttrCase<"SecondMoments", 3, "second_moments">]> {
  let cppNamespace = "::heddle";
}

def Heddle_Role : I32EnumAttr<"Role", "what a function is for", [
    I32EnumAttrCase<"Forward", 0, "forward">,
    I32EnumAttrCase<"Prepare", 1, "prepare">,
    I32EnumAttrCase<"Encode", 2, "encode">,
    I32EnumAttrCase<"Prefill", 3, "prefill">,
    I32EnumAttrCase<"Step", 4, "step">,
    I32EnumAttrCase<"Attend", 5, "attend">,
    I32EnumAttrCase<"Evaluate", 6, "evaluate">,
    I32EnumAttrCase<"Gradient", 7, "gradient">,
    I32EnumAttrCase<"Update", 8, "update">]> {
  let cppNamespace = "::heddle";
  let genSpecializedAttr = 0;
}

def Heddle_ScaleLayout : I32EnumAttr<"ScaleLayout", "which elements of a weight share a scale", [
    I32EnumAttrCase<"None", 0, "none">,
    I32EnumAttrCase<"PerRow", 1, "per_row">,
    I32EnumAttrCase<"PerBlock", 2, "per_block">]> {
  let cppNamespace = "::heddle";
  let genSpecializedAttr = 0;
}

def Heddle_RoleAttr : EnumAttr<Heddle_Dialect, Heddle_Role, "role"> {
  let summary = "what a public function is for";
  let description = [{
    A module has at most one function of each role. These pages call the function of the role
    `step` by its usual name, `@step`, and likewise for the others.

    | role | the function |
    |---|---|
    | `forward` | is the model as it was defined, from whole sequences to logits. |
    | `prepare` | computes the constants that depend on parameters alone. |
    | `encode`, `prefill` | fills the caches from a source, or from a prompt. |
    | `step` | takes one more token for each hypothesis, and gives candidates for the next. |
    | `attend` | gives the weights of cross-attention. |
    | `evaluate`, `gradient` | gives the loss, or also adds to the parameters' gradients. |
    | `update` | takes a step of the optimiser. |
  }];
  let assemblyFormat = "`<` $value `>`";
}

def Heddle_RowsAttr : AttrDef<Heddle_Dialect, "Rows"> {
  let mnemonic = "rows";
  let summary = "the encoding of an activation";
  let description = [{
    The rows are the `source` or `target` tokens of one call, or the slots of a cache that outlives
    it. All activations of a domain have equally many rows, so source and target cannot be mixed by
    mistake, and a value's size follows from its type.
  }];
  let parameters = (ins EnumParameter<Heddle_Domain>:$domain);
  let assemblyFormat = "`<` $domain `>`";
}

def Heddle_WeightFormatAttr : AttrDef<Heddle_Dialect, "WeightFormat"> {
  let mnemonic = "format";
  let summary = "how the elements of a weight are stored";
  let description = [{
    | parameter | meaning |
    |---|---|
    | `id` | Names the file of `compiler/target` that says how to make and multiply such weights. |
    | `element` | The type of one element. |
    | `group` | This many consecutive elements of a row lie together, as a dot-product instruction takes them. |
    | `block` | Quantisation treats this many as a unit, so rows are padded to whole blocks. |
    | `scales` | Which elements share a scale. Integers have scales, in a constant of their own, and floats have none. With `per_block`, a row has a scale, and each of its blocks also has a multiplier, which is packed with the elements. |

    ```mlir
    #heddle.format<id = "int8", element = i8, group = 4, block = 8, scales = per_row>
    ```
  }];
  let parameters = (ins StringRefParameter<>:$id, "::mlir::Type":$element, "int64_t":$group,
                        "int64_t":$block, EnumParameter<Heddle_ScaleLayout>:$scales);
  let assemblyFormat = "`<` struct(params) `>`";
  let genVerifyDecl = 1;
}

def Heddle_PackedAttr : AttrDef<Heddle_Dialect, "Packed"> {
  let mnemonic = "packed";
  let summary = "the encoding of a matrix laid out for multiplication";
  let description = [{
    With the `group` of its format, element (n, k) is stored at
    `[n / panel][k / group][n % panel][k % group]`. Zeros fill the last panel and the last block of
    each row. The layout does not change the matrix's meaning.

    Where blocks have multipliers, elements take four bits and are stored plus 8: an even group has
    the low halves of the bytes, and the next group the high halves. Each block of a panel ends with
    the multipliers of its rows, a byte each.
  }];
  let parameters = (ins "int64_t":$panel, Heddle_WeightFormatAttr:$format);
  let assemblyFormat = "`<` struct(params) `>`";
  let genVerifyDecl = 1;
  let extraClassDeclaration = [{
    int64_t getGroup() const { return getFormat().getGroup(); }
  }];
}

def Heddle_SequencesType : TypeDef<Heddle_Dialect, "Sequences"> {
  let mnemonic = "sequences";
  let summary = "the tokens of one side";
  let description = [{
    For each row of the `source` or `target` domain: its token, its position, its cache slot, and
    the rows or slots that hold the tokens of its sequence on either side. In training also its noise,
    32 random bits, and its label, the target token that follows it.
  }];
  let parameters = (ins EnumParameter<Heddle_Domain>:$side);
  let assemblyFormat = "`<` $side `>`";
  let genVerifyDecl = 1;
}

class Heddle_Tensor<string predicate, list<Type> elements, string summary>
    : RankedTensorOf<elements, [CPred<"::heddle::" # predicate # "($_self)">], summary>;

def Heddle_Constant : Heddle_Tensor<"isConstant", [F32, I8, I16], "constant">;
def Heddle_FloatConstant : Heddle_Tensor<"isConstant", [F32], "constant">;
def Heddle_Activation : Heddle_Tensor<"isActivation", [F32], "activation">;
def Heddle_Keys : Heddle_Tensor<"isActivation", [F32, BF16], "activation">;
def Heddle_Indices : Heddle_Tensor<"isActivation", [I32], "activation">;
def Heddle_Cache : Heddle_Tensor<"isCache", [F32, BF16], "cache">;
def Heddle_History : AnyTypeOf<[Heddle_Keys, Heddle_Cache], "", "::mlir::RankedTensorType">;
def Heddle_Settings : Heddle_Tensor<"isSettings", [F32], "settings">;
def Heddle_Matrix : AnyTypeOf<[Heddle_Constant,
                               Heddle_Tensor<"isActivation", [F32, BF16, I8, I16], "activation">],
                              "", "::mlir::RankedTensorType">;
def Heddle_FloatMatrix : AnyTypeOf<[Heddle_FloatConstant, Heddle_Activation],
                                   "", "::mlir::RankedTensorType">;

//===- Ops --------------------------------------------------------------------------------------===//

class Heddle_Op<string mnemonic, list<Trait> traits = []> : Op<Heddle_Dialect, mnemonic, traits>;

// An op whose shape rule both infers its result and checks its operands.
class Heddle_ShapedOp<string mnemonic, list<Trait> traits = []>
    : Heddle_Op<mnemonic, !listconcat([Pure, InferTypeOpAdaptor], traits)> {
  string types = " attr-dict `:` functional-type(operands, results)";
}

// An op that adds to its operand `into`, in place.
class Heddle_SummingOp<string mnemonic, list<Trait> traits = []>
    : Heddle_Op<mnemonic, !listconcat([Heddle_InPlaceOpInterface, MemoryEffects<[MemWrite]>,
                                       AllTypesMatch<["into", "result"]>], traits)> {
  let results = (outs Heddle_FloatConstant:$result);
  let extraClassDeclaration = [{
    ::mlir::Value getOverwritten(unsigned) { return getInto(); }
  }];
  string types = " `into` $into attr-dict `:` functional-type(operands, results)";
}

defvar Heddle_Heavy = Heddle_HeavyOpInterface;
defvar Heddle_Costed = DeclareOpInterfaceMethods<Heddle_CostOpInterface>;

// The traits are described in dialect/ops/Ops.h.
def Heddle_Epilogue : NativeOpTrait<"Epilogue"> { let cppNamespace = "::heddle"; }
def Heddle_Given : NativeOpTrait<"Given"> { let cppNamespace = "::heddle"; }

#endif
