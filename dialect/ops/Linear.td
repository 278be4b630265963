include "dialect/ir/Dialect.td"

def Heddle_LinearOp : Heddle_ShapedOp<"linear", [Heddle_Heavy, Heddle_Costed]> {
  let summary = "a matrix product with a constant";
  let description = [{
    `result[r, n] = sum over k of input[r, k] * weight[n, k]`.

    The operands are both `f32`, `i16` or `i8`. In `i16` both come from `heddle.quantize_i16`. In
    `i8` the input is unsigned, and the weight is signed and comes from `heddle.quantize` or
    `heddle.quantize_i4`. The exact sum of integers is rounded once, to `f32`.

    ```mlir
    %y = heddle.linear %x, %w
        : (tensor<?x8xf32, #target>, tensor<32x8xf32>) -> tensor<?x32xf32, #target>
    ```
  }];
  let arguments = (ins Heddle_Matrix:$input, Heddle_Constant:$weight);
  let results = (outs Heddle_FloatMatrix:$result);
  let assemblyFormat = "$input `,` $weight" # types;
}

def Heddle_RotateOp : Heddle_ShapedOp<"rotate", [Heddle_Costed]> {
  let summary = "each block of 64 columns, times a Hadamard matrix";
  let description = [{
    The input is padded with zeros to whole blocks, and each block is multiplied by `S H S / 8`.
    `H` is Sylvester's Hadamard matrix, and the diagonal `S` holds a fixed pattern of signs, without
    which a block's mean would all end up in its first column.

    That matrix is orthogonal and its own inverse. So rotating both operands leaves a product as it
    is, while an outlying column is spread over its whole block, and quantises better.

    ```mlir
    %y = heddle.rotate %x : (tensor<?x80xf32, #target>) -> tensor<?x128xf32, #target>
    ```
  }];
  let arguments = (ins Heddle_FloatMatrix:$input);
  let results = (outs Heddle_FloatMatrix:$result);
  let extraClassDeclaration = [{
    static constexpr int block = 64;
    /// 1 over the square root of `block`.
    static constexpr float scale = 0.125F;
    /// 1 where `S` is negative, and else 0: the inner product, modulo 2, of the low and the high
    /// three bits of `column`. `H` turns these signs into 64 numbers of one magnitude.
    template <class Integer>
    static Integer isNegated(const Integer &column) {
      const Integer both = column & (column >> 3);
      return (both ^ (both >> 1) ^ (both >> 2)) & 1;
    }
  }];
  let assemblyFormat = "$input" # types;
}

def Heddle_QuantizeOp : Heddle_ShapedOp<"quantize"> {
  let summary = "a matrix as signed bytes, with a scale for each row";
  let description = [{
    `values[n, k] = round(input[n, k] / scales[n])` and `sums[n] = sum over k of values[n, k]`.

    Each run of eight elements has two **quartets**, at 0, 1, 4, 5 and at 2, 3, 6, 7. The scale is
    the smallest that keeps a quartet's positive elements, and its negative ones, from adding up to
    more than 128 in magnitude after rounding. Its product with four unsigned bytes then fits 16
    bits, in which AVX2 is fastest: results are exact, and the same on every instruction set.

    With `pairs`, that holds only for each pair of neighbours, which allows finer steps.

    ```mlir
    %values, %scales, %sums = heddle.quantize %w
        : (tensor<32x8xf32>) -> (tensor<32x8xi8>, tensor<32x1xf32>, tensor<32x1xf32>)
    ```
  }];
  let arguments = (ins Heddle_FloatConstant:$input, UnitAttr:$pairs);
  let results = (outs Heddle_Constant:$values, Heddle_FloatConstant:$scales,
                      Heddle_FloatConstant:$sums);
  let extraClassDeclaration = [{
    static constexpr int run = 8;
    /// The elements whose products are summed in 16 bits, counted from the first of them.
    llvm::ArrayRef<int> terms() {
      static constexpr std::array quartet = {0, 1, 4, 5};
      return llvm::ArrayRef(quartet).take_front(getPairs() ? 2 : 4);
    }
    /// The first of the terms that `column` is among.
    template <class Integer>
    Integer firstTerm(const Integer &column) {
      return getPairs() ? column / 2 * 2 : column / run * run + column % 4 / 2 * 2;
    }
    /// What they may add up to before rounding, which can add a half to each.
    float limit() { return 128 - 0.5F * static_cast<float>(terms().size()); }
  }];
  let assemblyFormat = "(`pairs` $pairs^)? $input" # types;
}

def Heddle_QuantizeI4Op : Heddle_ShapedOp<"quantize_i4"> {
  let summary = "a matrix as multiples of 4-bit integers, with a scale for each row";
  let description = [{
    As in `heddle.quantize`, `input[n, k]` is about `values[n, k] * scales[n]`, and `sums[n]` is the
    sum of a row's values. But each **block** of 32 values is a **multiplier** from -15 to 15 times
    integers from -8 to 7, which a packed matrix stores in 4.25 bits a value.

    So a block has a scale of its own, and yet a product is one exact sum of integers. Each block
    takes the multiplier that leaves it the least squared error.

    ```mlir
    %values, %scales, %sums = heddle.quantize_i4 %w
        : (tensor<8x64xf32>) -> (tensor<8x64xi8>, tensor<8x1xf32>, tensor<8x1xf32>)
    ```
  }];
  let arguments = (ins Heddle_FloatConstant:$input);
  let results = (outs Heddle_Constant:$values, Heddle_FloatConstant:$scales,
                      Heddle_FloatConstant:$sums);
  let extraClassDeclaration = [{
    static constexpr int block = 32, lowest = -8, highest = 7, largestMultiplier = 15;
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
    Changes the encoding alone, so the input must have the format's elements already; or, where
    blocks have multipliers, come from `heddle.quantize_i4`. Only `heddle.linear` and `heddle.embed`
    read the result.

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
