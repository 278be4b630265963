include "dialect/ir/Dialect.td"

def Heddle_LinearOp : Heddle_ShapedOp<"linear", [Heddle_Heavy, Heddle_Costed]> {
  let summary = "a matrix product with a constant";
  let description = [{
    `result[r, n] = sum over k of input[r, k] * weight[n, k]`.

    The operands are both `f32`, `i16` or `i8`. In `i16` both come from `heddle.quantize_i16`. In
    `i8` the input is unsigned, and the weight is signed and comes from `heddle.quantize`. The exact
    sum of integers is rounded once, to `f32`.

    ```mlir
    %y = heddle.linear %x, %w
        : (tensor<?x8xf32, #target>, tensor<32x8xf32>) -> tensor<?x32xf32, #target>
    ```
  }];
  let arguments = (ins Heddle_Matrix:$input, Heddle_Constant:$weight);
  let results = (outs Heddle_FloatMatrix:$result);
  let assemblyFormat = "$input `,` $weight" # types;
}

def Heddle_QuantizeOp : Heddle_ShapedOp<"quantize"> {
  let summary = "a matrix as signed bytes, with a scale for each row";
  let description = [{
    `values[n, k] = round(input[n, k] / scales[n])` and `sums[n] = sum over k of values[n, k]`.

    Each run of eight elements has two **quartets**, at 0, 1, 4, 5 and at 2, 3, 6, 7. The scale is
    the smallest that keeps a quartet's positive elements, and its negative ones, from adding up to
    more than 126 in magnitude, which is 128 after rounding. Its product with four unsigned bytes
    then fits 16 bits, in which AVX2 is fastest: results are exact, and the same on every
    instruction set.

    ```mlir
    %values, %scales, %sums = heddle.quantize %w
        : (tensor<32x8xf32>) -> (tensor<32x8xi8>, tensor<32x1xf32>, tensor<32x1xf32>)
    ```
  }];
  let arguments = (ins Heddle_FloatConstant:$input);
  let results = (outs Heddle_Constant:$values, Heddle_FloatConstant:$scales,
                      Heddle_FloatConstant:$sums);
  let extraClassDeclaration = [{
    static constexpr int run = 8;
    /// A quartet's elements, from its first.
    static constexpr std::array<int, 4> quartet = {0, 1, 4, 5};
    static constexpr float limit = 126;
  }];
  let assemblyFormat = "$input" # types;
}

def Heddle_QuantizeI16Op : Heddle_ShapedOp<"quantize_i16"> {
  let summary = "a matrix as 16-bit integers, with a scale for each row";
  let description = [{
    `values[r, k] = round(input[r, k] / scale of r)`, where the scale gives the row a Euclidean norm
    of 32,700. No element can then overflow 16 bits, nor any dot product of two such rows 32,
    however long they are.

    A long row of an activation, such as the gradient of a softmax, can have most of its weight in
    elements that would all round to 0. So if it has more than 2,048, each is first moved by a
    fraction of a step, `frac(k * golden ratio + 1/2) - 1/2`, which keeps their sum.

    The scales lie as the result of a product needs them: in a column for an activation, and in a
    row for a constant.

    ```mlir
    %values, %scales = heddle.quantize_i16 %w
        : (tensor<32x8xf32>) -> (tensor<32x8xi16>, tensor<1x32xf32>)
    ```
  }];
  let arguments = (ins Heddle_FloatMatrix:$input);
  let results = (outs Heddle_Matrix:$values, Heddle_FloatMatrix:$scales);
  let assemblyFormat = "$input" # types;
  let extraClassDeclaration = [{
    static constexpr float norm = 32700;
    /// Added to each sum of squares, for those that were too small for a float.
    static constexpr float leastSquares = 1e-30F;
    /// The golden ratio's fraction, in 32 bits.
    static constexpr uint32_t ditherStep = 0x9e3779b9;
    bool dithers() { return isActivation(getInput().getType()) && widthOf(getInput()) > 2048; }
  }];
}

def Heddle_PackOp : Heddle_Op<"pack",
    [Pure, DeclareOpInterfaceMethods<Heddle_HeavyOpInterface, ["takesPrologue"]>]> {
  let summary = "the same matrix in a packed layout";
  let description = [{
    Changes the encoding alone, so the input must have the format's elements already. Only
    `heddle.linear` and `heddle.embed` read the result.

    ```mlir
    #int8 = #heddle.format<id = "int8", element = i8, group = 4, block = 8, scales = per_row>
    %packed = heddle.pack %w
        : tensor<32x8xi8> -> tensor<32x8xi8, #heddle.packed<panel = 64, format = #int8>>
    ```
  }];
  let arguments = (ins Heddle_Constant:$input);
  let results = (outs Heddle_Constant:$result);
  let assemblyFormat = "$input attr-dict `:` type($input) `->` type($result)";
  let hasVerifier = 1;
}
