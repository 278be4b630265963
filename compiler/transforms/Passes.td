include "mlir/Pass/PassBase.td"

def DeriveTraining : Pass<"derive-training", "::mlir::ModuleOp"> {
  let summary = "Derive the loss and the optimiser's step from the whole-sequence model";
  let description = [{
    `@evaluate` is `@forward` on the parameters' current values, followed by the cross-entropy.
    `@gradient` is the same with dropout in effect, and is completed by `differentiate`. `@update`
    clips the gradients and takes a step of Adam.
  }];
}

def ApplyAdapters : Pass<"apply-adapters", "::mlir::ModuleOp"> {
  let summary = "Give products the low-rank updates that they are marked with";
  let description = [{
    A product's attribute `heddle.adapter` has a `scale`, and names two parameters that `@forward`
    declares before it: `down`, or `a`, and `up`, or `b`. Where training reads their current values,
    the frozen weight stays as it is, and so is prepared once:

    `linear(x, w)` -> `linear(x, w) + linear(scale * linear(x, a), b)`

    In `@forward`, from which the decoder is derived, they are merged into it:

    `linear(x, w)` -> `linear(x, w + scale * linear(b, transpose(a)))`
  }];
}

def Differentiate : Pass<"differentiate", "::mlir::ModuleOp"> {
  let summary = "Append the backward pass to `@gradient`";
  let description = [{
    Reverse-mode differentiation from the cross-entropy, by each op's rule. Gradients by activations
    are values like any others. Gradients by constants are summed in place, and those by parameters
    into their `heddle.state gradients`, so that calls accumulate.
  }];
}

def DisableDropout : Pass<"disable-dropout", "::mlir::ModuleOp"> {
  let summary = "Remove the marks of dropout, which training has replaced by now";
  let description = [{ `dropout(x)` -> `x` }];
}

def QuantizeTraining : Pass<"quantize-training", "::mlir::ModuleOp"> {
  let summary = "Multiply in 16-bit integers while training";
  let description = [{
    Products take the weight format `int16`, and `outer` gets its attribute `int16`:

    `linear(x, w)` -> `linear(quantize_i16(x), pack(quantize_i16(w))) * wScale * xScale`

    Parameters, gradients and all other arithmetic stay in `f32`.
  }];
}

def RoundCachesToBf16 : Pass<"round-caches-to-bf16", "::mlir::ModuleOp"> {
  let summary = "Keep the keys and values that a decoder reads in 16 bits";
  let description = [{
    `attention(q, k, v)` -> `attention(q, bf16(k), bf16(v))` for the target's queries. It is done to
    `@forward`, so that scoring and the decoder derived from it agree. Unlike `f16`, `bf16` cannot
    overflow, and every processor converts it with a shift.
  }];
}

def DeriveDecoder : Pass<"derive-decoder", "::mlir::ModuleOp"> {
  let summary = "Derive the cached one-token decoder from the whole-sequence model";
  let description = [{
    Splits `@forward` by what each value depends on. `@encode` gets what depends on the source
    alone; `@step` gets the rest, and ends with the candidates for the next token. Rows that an op
    reads from other tokens go through a cache, which is written where they are computed:

    `attention(q, k, v)` -> `attention(q, append(k), append(v))`, which is `rowwise` in `@step`

    `c = scan(f, x)` -> `c = f * shift(cache) + x`, and then `append(c)` to that cache

    A model without a source gets `@prefill` in place of `@encode`: the part of `@step` that fills
    the caches, which is all that a prompt needs.

    It is an error for anything to depend on a later target token.
  }];
  let options = [Option<"keepForward", "keep-forward", "bool", "false", "Leave `@forward` in place">];
}

def DeriveAttentionMaps : Pass<"derive-attention-maps", "::mlir::ModuleOp"> {
  let summary = "Derive the function that shows where each target token looks in the source";
  let description = [{
    `@attend` is `@forward` up to its last attention from the target to the source. It gives the
    weights of each such attention, averaged over its heads, side by side. A mixture of one-hot
    rows is its own weights, so that takes no other kernel:

    `weights(q, k)` = `attention(q, k, one_hot(position))`
  }];
}

def Quantize : Pass<"quantize", "::mlir::ModuleOp"> {
  let summary = "Store and multiply weights in a format of fewer bits";
  let description = [{
    The format rewrites each product, and each table of token embeddings so that a tied one is
    stored once. For `int8`, with `xq` and `wq` the bytes of `rotate(x)` and `rotate(w)`:

    `linear(x, w)` -> `(linear(xq, pack(wq)) - zero * sum(wq)) * wScale * xScale`

    It leaves training alone, and the weights that the module's `heddle.exact` names.
  }];
  let options = [Option<"formatId", "format", "std::string", [{"int8"}], "The weight format, unless the module's `heddle.weight_format` names one">];
}

def PackWeights : Pass<"pack-weights", "::mlir::ModuleOp"> {
  let summary = "Lay weights out in the order that a matrix product reads them";
  let description = [{
    `linear(x, w)` -> `linear(x, pack(w))` for the weights that are still in `f32`, and likewise for
    tables of token embeddings, so that a tied matrix is stored once.
  }];
}

def HoistConstants : Pass<"hoist-constants", "::mlir::ModuleOp"> {
  let summary = "Move what depends on parameters alone into `@prepare`";
  let description = [{
    Each constant that an activation needs becomes a result of `@prepare`, once however many
    functions use it, and is read through `heddle.prepared`. What depends on a trainer's state stays.
  }];
}

def Fuse : Pass<"fuse", "::mlir::ModuleOp"> {
  let summary = "Group ops into kernels";
  let description = [{
    Outlines all computation into private functions, each of which becomes one kernel.

    A heavy op says what its kernel can take in. Its epilogue is the longest run of maps, drops and
    perhaps an append after which a single value is left to store; or two, if that saves a row
    kernel. Its prologue computes its first operand: a map for an accumulation, and a transposition
    and `quantize_i16` for packing. The other ops on activations work row by row; those of one side
    share a kernel until another kernel needs one of their results. The other ops on constants are a
    kernel each.
  }];
  let options = [Option<"oneOpPerKernel", "one-op-per-kernel", "bool", "false", "Make each op a kernel of its own">];
}

def BlockLogits : Pass<"block-logits", "::mlir::ModuleOp"> {
  let summary = "Compute the loss and its gradient for a block of tokens at a time";
  let description = [{
    Puts the kernels that make or use the logits and their gradient in a `heddle.blocks`, so that
    the matrix of tokens by vocabulary never exists whole. That is not possible, and is not done,
    where attention or a recurrence comes between two of those kernels.
  }];
  let options = [Option<"rows", "rows", "int64_t", "192", "The tokens in a block, which kernels' tiles must divide">];
}

def PlanMemory : Pass<"plan-memory", "::mlir::ModuleOp"> {
  let summary = "Give every value an offset";
  let description = [{
    A constant's offset is in bytes from the start of the weights. All activations of a domain have
    equally many rows, so theirs is in bytes per row, and one plan serves every batch size. They
    reuse the space of those that are dead. So do a trainer's temporary constants, such as a packed
    weight, and the values of one block of rows, in its scratch memory.
  }];
  let options = [Option<"keepValues", "keep-values", "bool", "false", "Reuse nothing, so that all values can be read after a call">];
}
