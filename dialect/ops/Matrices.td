// The ops that bring matrices into a function, and those that reduce or rearrange their columns.
include "dialect/ir/Dialect.td"

def Heddle_ParameterOp : Heddle_Op<"parameter", [Pure, Heddle_Given]> {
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

def Heddle_PreparedOp : Heddle_Op<"prepared", [Pure, Heddle_Given]> {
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

def Heddle_EmbedOp : Heddle_ShapedOp<"embed"> {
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

def Heddle_ReduceOp : Heddle_ShapedOp<"reduce", [Heddle_Costed]> {
  let summary = "the sum, maximum or minimum of each row";
  let description = [{
    `result[r, 0] = kind(input[r, 0], input[r, 1], ...)`.

    ```mlir
    %total = heddle.reduce sum %x : (tensor<?x8xf32, #target>) -> tensor<?x1xf32, #target>
    ```
  }];
  let arguments = (ins Heddle_Reduction:$kind, Heddle_FloatMatrix:$input);
  let results = (outs Heddle_FloatMatrix:$result);
  let assemblyFormat = "$kind $input" # types;
}

def Heddle_ReduceGroupsOp : Heddle_ShapedOp<"reduce_groups", [Heddle_Costed]> {
  let summary = "the sum, maximum or minimum of each group of columns";
  let description = [{
    The columns are cut into groups of `group`, such as the heads of a query. Every column of the
    result has the reduction of its own group, so the result combines with the input as it is.

    ```mlir
    %totals = heddle.reduce_groups sum %x by 4
        : (tensor<?x8xf32, #target>) -> tensor<?x8xf32, #target>
    ```
  }];
  let arguments = (ins Heddle_Reduction:$kind, Heddle_FloatMatrix:$input, I64Attr:$group);
  let results = (outs Heddle_FloatMatrix:$result);
  let assemblyFormat = "$kind $input `by` $group" # types;
}

def Heddle_SliceOp : Heddle_ShapedOp<"slice"> {
  let summary = "a range of columns";
  let description = [{
    `result[r, c] = input[r, first + c]` for `c < width`.

    ```mlir
    %half = heddle.slice %x[4, 4] : (tensor<?x8xf32, #target>) -> tensor<?x4xf32, #target>
    ```
  }];
  let arguments = (ins Heddle_FloatMatrix:$input, I64Attr:$first, I64Attr:$width);
  let results = (outs Heddle_FloatMatrix:$result);
  let assemblyFormat = "$input `[` $first `,` $width `]`" # types;
}

def Heddle_PadOp : Heddle_ShapedOp<"pad"> {
  let summary = "a matrix between columns of zeros";
  let description = [{
    `result[r, first + c] = input[r, c]`, and the rest of its `width` columns are 0. This is the
    gradient of a slice.

    ```mlir
    %whole = heddle.pad %half[4, 8] : (tensor<?x4xf32, #target>) -> tensor<?x8xf32, #target>
    ```
  }];
  let arguments = (ins Heddle_FloatMatrix:$input, I64Attr:$first, I64Attr:$width);
  let results = (outs Heddle_FloatMatrix:$result);
  let assemblyFormat = "$input `[` $first `,` $width `]`" # types;
}

def Heddle_ConcatOp : Heddle_ShapedOp<"concat"> {
  let summary = "matrices side by side";
  let description = [{
    Each row holds the columns of all `inputs`, in order. They have the same rows.

    ```mlir
    %both = heddle.concat %a, %b
        : (tensor<?x8xf32, #target>, tensor<?x4xf32, #target>) -> tensor<?x12xf32, #target>
    ```
  }];
  let arguments = (ins Variadic<Heddle_FloatMatrix>:$inputs);
  let results = (outs Heddle_FloatMatrix:$result);
  let assemblyFormat = "$inputs" # types;
}

def Heddle_TransposeOp : Heddle_ShapedOp<"transpose"> {
  let summary = "a constant with rows and columns exchanged";
  let description = [{
    `result[r, c] = input[c, r]`.

    ```mlir
    %t = heddle.transpose %w : (tensor<4x8xf32>) -> tensor<8x4xf32>
    ```
  }];
  let arguments = (ins Heddle_FloatConstant:$input);
  let results = (outs Heddle_FloatConstant:$result);
  let assemblyFormat = "$input" # types;
}
