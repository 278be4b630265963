include "dialect/ir/Dialect.td"

def Heddle_StateOp : Heddle_Op<"state", [Pure, Heddle_Given]> {
  let summary = "what a trainer keeps of a parameter";
  let description = [{
    The values, the gradients or Adam's moments of the parameter `name`, as earlier calls left them.
    The values are the ones that `heddle.parameter` gives, but are never computed with ahead of
    time. The others start as zeros.

    ```mlir
    %dw = heddle.state gradients "ffn.weight" : tensor<2048x512xf32>
    ```
  }];
  let arguments = (ins Heddle_State:$kind, StrAttr:$name);
  let results = (outs Heddle_FloatConstant:$result);
  let assemblyFormat = "$kind $name attr-dict `:` type($result)";
}

def Heddle_SettingsOp : Heddle_Op<"settings", [Pure, Heddle_Given]> {
  let summary = "the numbers that the caller chooses for a training step";
  let description = [{
    In order: `smoothing`, `scale`, `limit`, `rate`, `decay`, `beta1`, `beta2`, `epsilon`,
    `correction1`, `correction2` and `least_scale`.

    ```mlir
    %settings = heddle.settings : tensor<11xf32>
    ```
  }];
  let results = (outs Heddle_Settings:$result);
  let assemblyFormat = "attr-dict `:` type($result)";
}

def Heddle_CrossEntropyOp : Heddle_ShapedOp<"cross_entropy"> {
  let summary = "the loss of each token, and its gradient";
  let description = [{
    With `l = -log softmax(logits[r])`,

        plain[r]    = l[label of row r]
        loss[r]     = (1 - smoothing) * plain[r] + smoothing * mean(l)
        gradient[r] = d loss[r] / d logits[r]

    All three are 0 in a row whose label is -1, such as one inside a prompt.

    The gradient costs little once the softmax is there. Differentiation starts from it.

    ```mlir
    %loss, %plain, %gradient = heddle.cross_entropy %logits, %settings in %target
        : (tensor<?x100xf32, #target>, tensor<11xf32>, !heddle.sequences<target>)
        -> (tensor<?x1xf32, #target>, tensor<?x1xf32, #target>, tensor<?x100xf32, #target>)
    ```
  }];
  let arguments = (ins Heddle_Activation:$logits, Heddle_Settings:$settings,
                       Heddle_SequencesType:$sequences);
  let results = (outs Heddle_Activation:$loss, Heddle_Activation:$plain,
                      Heddle_Activation:$gradient);
  let assemblyFormat = "$logits `,` $settings `in` $sequences" # types;
}

def Heddle_ClipOp : Heddle_ShapedOp<"clip"> {
  let summary = "the factor that keeps the gradients' norm within a limit";
  let description = [{
    `norm = scale * sqrt(sum of squares)` and `factor = scale * min(1, limit / norm)`, where
    `squares` is one row. If the norm is not finite, the factor is 0.

    ```mlir
    %norm, %factor = heddle.clip %squares, %settings
        : (tensor<1x8xf32>, tensor<11xf32>) -> (tensor<1x1xf32>, tensor<1x1xf32>)
    ```
  }];
  let arguments = (ins Heddle_FloatConstant:$squares, Heddle_Settings:$settings);
  let results = (outs Heddle_FloatConstant:$norm, Heddle_FloatConstant:$factor);
  let assemblyFormat = "$squares `,` $settings" # types;
}

def Heddle_AdamOp : Heddle_Op<"adam", [
    Heddle_Heavy, Heddle_InPlaceOpInterface, MemoryEffects<[MemWrite]>,
    AllTypesMatch<["values", "gradients", "first", "second",
                   "newValues", "newGradients", "newFirst", "newSecond"]>]> {
  let summary = "a step of Adam, with decoupled weight decay";
  let description = [{
    In place, for each element, with `g = factor * gradients`:

        first      = beta1 * first + (1 - beta1) * g
        second     = beta2 * second + (1 - beta2) * g * g
        scale      = clamp(sqrt(squares / width), least_scale, 1)
        values    -= rate * (scale * correction1 * first / (sqrt(correction2 * second) + epsilon)
                             + decay * values)
        gradients  = 0

    `squares` has the sum of the squares of each row of `values`. A least scale of 1 gives plain
    Adam. Parameters of rank 1, such as biases and gains, do not decay. With a factor of 0,
    nothing changes.

    ```mlir
    %new:4 = heddle.adam %w, %dw, %first, %second by %squares, %factor, %settings
        : tensor<32x8xf32>, tensor<32x1xf32>, tensor<1x1xf32>, tensor<11xf32>
    ```
  }];
  let arguments = (ins Heddle_FloatConstant:$values, Heddle_FloatConstant:$gradients,
                       Heddle_FloatConstant:$first, Heddle_FloatConstant:$second,
                       Heddle_FloatConstant:$squares, StaticShapeTensorOf<[F32]>:$factor,
                       Heddle_Settings:$settings);
  let results = (outs Heddle_FloatConstant:$newValues, Heddle_FloatConstant:$newGradients,
                      Heddle_FloatConstant:$newFirst, Heddle_FloatConstant:$newSecond);
  let assemblyFormat = [{
    $values `,` $gradients `,` $first `,` $second `by` $squares `,` $factor `,` $settings
    attr-dict `:` type($values) `,` type($squares) `,` type($factor) `,` type($settings)
  }];
  let extraClassDeclaration = [{
    ::mlir::Value getOverwritten(unsigned result) { return getOperand(result); }
  }];
  let hasVerifier = 1;
}

def Heddle_BlocksOp : Heddle_Op<"blocks", [RecursiveMemoryEffects, SingleBlock, NoRegionArguments]> {
  let summary = "a loop over blocks of target rows";
  let description = [{
    Runs its body on `rows` target rows at a time. The body treats each row by itself, or adds them
    to constants in place, so the results are those of one run on all rows. But a value that is not
    yielded needs room for only one block.

    ```mlir
    %largest = heddle.blocks 192 : tensor<?x1xf32, #target> {
      %logits = heddle.linear %x, %w
          : (tensor<?x8xf32, #target>, tensor<100x8xf32>) -> tensor<?x100xf32, #target>
      %max = heddle.reduce max %logits : (tensor<?x100xf32, #target>) -> tensor<?x1xf32, #target>
      heddle.yield %max : tensor<?x1xf32, #target>
    }
    ```
  }];
  let arguments = (ins ConfinedAttr<I64Attr, [IntPositive]>:$rows);
  let results = (outs Variadic<Heddle_FloatMatrix>:$results);
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = "$rows attr-dict `:` type($results) $region";
  let hasRegionVerifier = 1;
}

//===- Sums ---------------------------------------------------------------------------------------===//

// The gradient by a constant is a sum over tokens. These ops add to it in place, and always in the
// same order.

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

def Heddle_AccumulateOp : Heddle_SummingOp<"accumulate",
    [DeclareOpInterfaceMethods<Heddle_HeavyOpInterface, ["takesPrologue"]>, Heddle_Costed]> {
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

def Heddle_OuterOp : Heddle_SummingOp<"outer", [Heddle_Heavy, Heddle_Costed]> {
  let summary = "adds the outer products of pairs of rows";
  let description = [{
    `into[n, k] += sum over r of left[r, n] * right[r, k]`, in place. This is the gradient by a
    product's weight. With `int16`, a kernel may first round the columns of each run of rows to
    16 bits, as `heddle.quantize_i16` does rows.

    ```mlir
    %sum = heddle.outer %dy, %x into %w
        : (tensor<?x32xf32, #target>, tensor<?x8xf32, #target>, tensor<32x8xf32>)
        -> tensor<32x8xf32>
    ```
  }];
  let arguments = (ins Heddle_Activation:$left, Heddle_Activation:$right,
                       Heddle_FloatConstant:$into, UnitAttr:$int16);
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
