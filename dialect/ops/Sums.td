// The gradient by a constant is a sum over tokens. These ops add to it in place, and always in the
// same order.
include "dialect/ir/Dialect.td"

def Heddle_ZerosOp : Heddle_Op<"zeros"> {
  let summary = "a new constant to add to";
  let description = [{
    Each has memory of its own, so that it can be changed in place.

    ```mlir
    %sum = heddle.zeros : tensor<4x8xf32>
    ```
  }];
  let results = (outs Res<Heddle_FloatConstant, "", [MemAlloc]>:$result);
  let assemblyFormat = "attr-dict `:` type($result)";
}

def Heddle_AccumulateOp : Heddle_SummingOp<"accumulate", [Heddle_Heavy]> {
  let summary = "adds a matrix, or all its rows";
  let description = [{
    `into[r, c] += input[r, c]`, in place. If `into` is a single row, it gets every row of `input`.

    ```mlir
    %sum = heddle.accumulate %dy into %bias
        : (tensor<?x8xf32, #target>, tensor<8xf32>) -> tensor<8xf32>
    ```
  }];
  let arguments = (ins Heddle_FloatMatrix:$input, Heddle_FloatConstant:$into);
  let assemblyFormat = "$input" # types;
  let hasVerifier = 1;
}

def Heddle_OuterOp : Heddle_SummingOp<"outer", [Heddle_Heavy]> {
  let summary = "adds the outer products of pairs of rows";
  let description = [{
    `into[n, k] += sum over r of left[r, n] * right[r, k]`, in place. This is the gradient by a
    product's weight. With `narrow`, a kernel may first round the columns of each run of rows to
    16 bits, as `heddle.narrow` does rows.

    ```mlir
    %sum = heddle.outer %dy, %x into %w
        : (tensor<?x32xf32, #target>, tensor<?x8xf32, #target>, tensor<32x8xf32>)
        -> tensor<32x8xf32>
    ```
  }];
  let arguments = (ins Heddle_Activation:$left, Heddle_Activation:$right,
                       Heddle_FloatConstant:$into, UnitAttr:$narrow);
  let assemblyFormat = "$left `,` $right" # types;
  let hasVerifier = 1;
}

def Heddle_ScatterRowsOp : Heddle_SummingOp<"scatter_rows", [Heddle_Heavy]> {
  let summary = "adds each row to a row of a table";
  let description = [{
    `into[indices[t], c] += input[t, c]`, in place, with the index clamped to the table. This is the
    gradient of `heddle.embed`.

    ```mlir
    %sum = heddle.scatter_rows %dy[%ids] into %table
        : (tensor<?x8xf32, #target>, tensor<?x1xi32, #target>, tensor<100x8xf32>)
        -> tensor<100x8xf32>
    ```
  }];
  let arguments = (ins Heddle_Activation:$input, Heddle_Indices:$indices,
                       Heddle_FloatConstant:$into);
  let assemblyFormat = "$input `[` $indices `]`" # types;
  let hasVerifier = 1;
}

def Heddle_ScatterOp : Heddle_SummingOp<"scatter", [Heddle_Heavy]> {
  let summary = "adds each element to an element of a table";
  let description = [{
    `into[rows[r, c], columns[r, c]] += input[r, c]`, in place, with the indices taken as by
    `heddle.lookup`. This is the gradient of a lookup in `heddle.generate`.

    ```mlir
    %sum = heddle.scatter %dy[%rows, %columns] into %table
        : (tensor<2x9xf32>, tensor<2x9xf32>, tensor<2x9xf32>, tensor<4x2xf32>) -> tensor<4x2xf32>
    ```
  }];
  let arguments = (ins Heddle_FloatConstant:$input, Heddle_FloatConstant:$rows,
                       Heddle_FloatConstant:$columns, Heddle_FloatConstant:$into);
  let assemblyFormat = "$input `[` $rows `,` $columns `]`" # types;
  let hasVerifier = 1;
}
