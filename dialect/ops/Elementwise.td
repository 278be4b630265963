include "dialect/ir/Dialect.td"
include "mlir/Interfaces/ControlFlowInterfaces.td"

def Heddle_MapOp : Heddle_Op<"map",
    [RecursiveMemoryEffects, AlwaysSpeculatable, SingleBlock, Heddle_Epilogue, Heddle_Costed]> {
  let summary = "elementwise arithmetic";
  let description = [{
    `result[r, c] = body(inputs[0][r, c], inputs[1][r, c], ...)`. An input with a single row or a
    single column is broadcast; all others agree with the result in shape and domain. The result
    has the rows of one of them, but may be wider than all.

    ```mlir
    %y = heddle.map %x, %bias
        : (tensor<?x8xf32, #target>, tensor<8xf32>) -> tensor<?x8xf32, #target> {
    ^bb0(%a: f32, %b: f32):
      %sum = arith.addf %a, %b : f32
      heddle.yield %sum : f32
    }
    ```
  }];
  let arguments = (ins Variadic<Heddle_Matrix>:$inputs);
  let results = (outs Heddle_Matrix:$result);
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = "$inputs attr-dict `:` functional-type(operands, results) $region";
  let skipDefaultBuilders = 1;
  defvar body = "::llvm::function_ref<::mlir::Value(::mlir::OpBuilder &, ::mlir::ValueRange)>";
  let builders = [
    OpBuilder<(ins "::mlir::ValueRange":$inputs, body:$body)>,
    OpBuilder<(ins "::mlir::RankedTensorType":$shape, "::mlir::ValueRange":$inputs, body:$body)>
  ];
  let extraClassDeclaration = [{
    /// The type that `inputs` broadcast to, with elements of f32; or an error at `location`.
    static ::mlir::FailureOr<::mlir::RankedTensorType> broadcast(::mlir::Location location,
                                                                 ::mlir::TypeRange inputs);
  }];
  let hasRegionVerifier = 1;
  let hasCanonicalizeMethod = 1;
}

def Heddle_GenerateOp : Heddle_Op<"generate",
    [RecursiveMemoryEffects, AlwaysSpeculatable, SingleBlock, Heddle_Costed]> {
  let summary = "a constant given by a formula";
  let description = [{
    `result[r, c] = body(r, c)`.

    ```mlir
    %products = heddle.generate : tensor<4x8xf32> {
    ^bb0(%row: f32, %column: f32):
      %product = arith.mulf %row, %column : f32
      heddle.yield %product : f32
    }
    ```
  }];
  let results = (outs Heddle_FloatConstant:$result);
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = "attr-dict `:` type($result) $region";
  let hasRegionVerifier = 1;
}

defvar Heddle_AttendingOps = ["AttentionOp", "QueryGradientOp", "KeyGradientOp", "TableGradientOp"];

def Heddle_LookupOp : Heddle_Op<"lookup", [Pure, ParentOneOf<["GenerateOp"] # Heddle_AttendingOps>]> {
  let summary = "one element of a constant";
  let description = [{
    `table[row, column]`, with the indices clamped to the table and then rounded down.

    ```mlir
    %bias = heddle.lookup %table[%head, %distance] : tensor<8x257xf32>
    ```
  }];
  let arguments = (ins Heddle_FloatConstant:$table, F32:$row, F32:$column);
  let results = (outs F32:$result);
  let assemblyFormat = "$table `[` $row `,` $column `]` attr-dict `:` type($table)";
}

def Heddle_YieldOp : Heddle_Op<"yield", [Pure, ReturnLike, Terminator,
    ParentOneOf<["MapOp", "GenerateOp", "BlocksOp"] # Heddle_AttendingOps>]> {
  let summary = "the results of a region";
  let description = [{
    Ends a region. One of scalar code yields one value, and may hold `heddle.lookup` and these ops:

    | dialect | ops |
    |---|---|
    | `arith` | `constant addf subf mulf divf negf minnumf maxnumf cmpf select fptoui` |
    | `math` | `absf floor sqrt exp log powf tanh erf sin cos` |
  }];
  let arguments = (ins Variadic<AnyType>:$values);
  let assemblyFormat = "$values attr-dict `:` type($values)";
}

def Heddle_DropoutOp : Heddle_Op<"dropout", [Pure, SameOperandsAndResultType]> {
  let summary = "noise for training";
  let description = [{
    Marks where training zeroes a share `rate` of the elements, with `heddle.drop`. The op itself
    is the identity.

    ```mlir
    %y = heddle.dropout %x {rate = 0.1 : f64} : tensor<?x8xf32, #target>
    ```
  }];
  let arguments = (ins Heddle_Activation:$input, F64Attr:$rate);
  let results = (outs Heddle_Activation:$result);
  let assemblyFormat = "$input attr-dict `:` type($result)";
  let hasVerifier = 1;
}

def Heddle_DropOp
    : Heddle_Op<"drop", [Pure, AllTypesMatch<["input", "result"]>, Heddle_Epilogue]> {
  let summary = "dropout in effect";
  let description = [{
    `result[r, c]` is 0 for a share `rate` of the elements, and else `input[r, c] / (1 - rate)`.
    A hash of the row's noise, `site` and `c` decides which, so the mask is never stored. The site
    is an operand, so that all layers share their kernels.

    ```mlir
    %site = arith.constant 3 : i32
    %y = heddle.drop %x in %target at %site {rate = 0.1 : f64}
        : tensor<?x8xf32, #target>, !heddle.sequences<target>
    ```
  }];
  let arguments = (ins Heddle_Activation:$input, Heddle_SequencesType:$sequences, I32:$site,
                       F64Attr:$rate);
  let results = (outs Heddle_Activation:$result);
  let assemblyFormat = [{
    $input `in` $sequences `at` $site attr-dict `:` type($result) `,` qualified(type($sequences))
  }];
  let hasVerifier = 1;
}
