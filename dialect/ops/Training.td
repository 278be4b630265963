include "dialect/ir/Dialect.td"

def Heddle_StateOp : Heddle_Op<"state", [Pure]> {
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

def Heddle_SettingsOp : Heddle_Op<"settings", [Pure]> {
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
