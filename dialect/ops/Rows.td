include "dialect/ir/Dialect.td"

def Heddle_ReduceOp : Heddle_ShapedOp<"reduce", [Heddle_Differentiable]> {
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

def Heddle_SliceOp : Heddle_ShapedOp<"slice", [Heddle_Differentiable]> {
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

def Heddle_ConcatOp : Heddle_ShapedOp<"concat", [Heddle_Differentiable]> {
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

def Heddle_TransposeOp : Heddle_ShapedOp<"transpose", [Heddle_Differentiable]> {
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
