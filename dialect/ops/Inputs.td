include "dialect/ir/Dialect.td"

def Heddle_ParameterOp : Heddle_Op<"parameter", [Pure]> {
  let summary = "a learned constant";
  let description = [{
    The checkpoint's tensor `name`. Without a checkpoint its elements are drawn from the normal
    distribution of `mean` and `deviation`.

    ```mlir
    %w = heddle.parameter "ffn.weight" {deviation = 0.04 : f64} : tensor<2048x512xf32>
    ```
  }];
  let arguments = (ins StrAttr:$name, DefaultValuedAttr<F64Attr, "0.0">:$mean,
                       DefaultValuedAttr<F64Attr, "0.0">:$deviation);
  let results = (outs Heddle_FloatConstant:$result);
  let assemblyFormat = "$name attr-dict `:` type($result)";
}

def Heddle_PreparedOp : Heddle_Op<"prepared", [Pure]> {
  let summary = "a constant computed ahead of time";
  let description = [{
    Result `index` of the module's `@prepare`.

    ```mlir
    %scale = heddle.prepared 3 : tensor<1x2048xf32>
    ```
  }];
  let arguments = (ins ConfinedAttr<I64Attr, [IntNonNegative]>:$index);
  let results = (outs Heddle_Constant:$result);
  let assemblyFormat = "$index attr-dict `:` type($result)";
}

class Heddle_IndicesOp<string mnemonic> : Heddle_ShapedOp<mnemonic> {
  let arguments = (ins Heddle_SequencesType:$sequences);
  let results = (outs Heddle_Indices:$result);
  let assemblyFormat = "$sequences attr-dict `:` qualified(type($sequences))";
}

def Heddle_TokensOp : Heddle_IndicesOp<"tokens"> {
  let summary = "each row's token id";
  let description = [{
    One column of `i32`.

    ```mlir
    %ids = heddle.tokens %target : !heddle.sequences<target>
    ```
  }];
}

def Heddle_PositionsOp : Heddle_IndicesOp<"positions"> {
  let summary = "each row's place in its sequence";
  let description = [{
    One column of `i32`, counted from 0.

    ```mlir
    %places = heddle.positions %target : !heddle.sequences<target>
    ```
  }];
}

def Heddle_EmbedOp : Heddle_ShapedOp<"embed", [Heddle_Differentiable]> {
  let summary = "rows of a table";
  let description = [{
    `result[t, c] = table[indices[t], c]`, with the index clamped to the table. The elements of an
    `i8` table are signed.

    ```mlir
    %x = heddle.embed %table[%ids]
        : (tensor<100x8xf32>, tensor<?x1xi32, #target>) -> tensor<?x8xf32, #target>
    ```
  }];
  let arguments = (ins Heddle_Constant:$table, Heddle_Indices:$indices);
  let results = (outs Heddle_Activation:$result);
  let assemblyFormat = "$table `[` $indices `]`" # types;
}
