include "dialect/ir/Dialect.td"

def Heddle_AttentionOp : Heddle_Op<"attention", [
    RecursiveMemoryEffects, AlwaysSpeculatable, SingleBlock, InferTypeOpAdaptor, Heddle_Heavy,
    Heddle_AttendingOpInterface, Heddle_Costed,
    DeclareOpInterfaceMethods<Heddle_HistoryOpInterface>]> {
  let summary = "multi-head attention with a score function";
  let description = [{
    The columns of `query` are divided among `heads`, and those of `key` and `value` among
    `keyValueHeads`, each of which serves consecutive query heads. For a query at position `i`,
    and the keys at the positions `j` of its own sequence on the keys' side,

        logit[j] = score(query . key[j], head, i, j)
        result    = sum over j of softmax(logit)[j] * value[j]

    With `causal`, only `j <= i` take part; and with a `window` too, only `j > i - window`, so that
    earlier keys are never read. `sequences` is the query's side, and says in which rows or cache
    slots the keys are. Keys and values may be `bf16`; the arithmetic is `f32`.

    A sequence's queries are consecutive rows, which a kernel may take in tiles. With `rowwise` it
    takes each by itself, and they need not be.

    Given a `site`, a share `dropout` of the softmax's weights is dropped: as by `heddle.drop` in
    the query's row, at column `8192 * head + j`.

    ```mlir
    %y = heddle.attention causal %q, %k, %v in %target {heads = 2, keyValueHeads = 2}
        : (tensor<?x8xf32, #target>, tensor<?x8xf32, #target>, tensor<?x8xf32, #target>,
           !heddle.sequences<target>) -> tensor<?x8xf32, #target> {
    ^bb0(%dot: f32, %head: f32, %i: f32, %j: f32):
      %half = arith.constant 0.5 : f32
      %logit = arith.mulf %dot, %half : f32
      heddle.yield %logit : f32
    }
    ```
  }];
  let arguments = (ins Heddle_Activation:$query, Heddle_History:$key, Heddle_History:$value,
                       Heddle_SequencesType:$sequences, Optional<I32>:$site,
                       I64Attr:$heads, I64Attr:$keyValueHeads, UnitAttr:$causal,
                       DefaultValuedAttr<F64Attr, "0.0">:$dropout, UnitAttr:$rowwise,
                       DefaultValuedOptionalAttr<I64Attr, "0">:$window);
  let results = (outs Heddle_Activation:$result);
  let regions = (region SizedRegion<1>:$score);
  let assemblyFormat = [{
    (`causal` $causal^)? $query `,` $key `,` $value `in` $sequences (`at` $site^)? attr-dict
    `:` functional-type(operands, results) $score
  }];
  let hasRegionVerifier = 1;
}

//===- Gradients ----------------------------------------------------------------------------------===//

// The softmax's weights are computed again rather than kept, and each result is gathered by its own
// row, so that no two threads add to one place.

defvar Heddle_AttentionInputs = (ins Heddle_Activation:$query, Heddle_Activation:$key,
                                     Heddle_Activation:$value, Heddle_Activation:$gradient,
                                     Heddle_SequencesType:$sequences);
defvar Heddle_AttentionStatistics = (ins Heddle_Activation:$peak, Heddle_Activation:$total,
                                         Heddle_Activation:$mean);
defvar Heddle_AttentionOptions = (ins Optional<I32>:$site, I64Attr:$heads, I64Attr:$keyValueHeads,
                                      UnitAttr:$causal, DefaultValuedAttr<F64Attr, "0.0">:$dropout,
                                      DefaultValuedOptionalAttr<I64Attr, "0">:$window);
defvar Heddle_AttentionFormat =
    "(`causal` $causal^)? $query `,` $key `,` $value `by` $gradient `in` $sequences (`at` $site^)?";

class Heddle_AttentionGradientOp<string mnemonic> : Heddle_Op<mnemonic,
    [Pure, SingleBlock, Heddle_Heavy, Heddle_AttendingOpInterface, Heddle_Costed]> {
  let regions = (region SizedRegion<1>:$score, SizedRegion<1>:$derivative);
  let hasRegionVerifier = 1;
  string types = " attr-dict `:` functional-type(operands, results)"
                 # " $score `derivative` $derivative";
}

def Heddle_QueryGradientOp : Heddle_AttentionGradientOp<"query_gradient"> {
  let summary = "the gradient of attention by its queries";
  let description = [{
    `gradient` is the one by the result of `heddle.attention`, whose operands, attributes and
    `score` this op repeats. `derivative` is that of `score` by the dot product. For a query and a
    head, where `kept[j]` is what dropout multiplies a weight by,

        peak       = max over j of logit[j]
        total      = sum over j of exp(logit[j] - peak)
        weight[j]  = exp(logit[j] - peak) / total
        dweight[j] = kept[j] * (gradient . value[j])
        mean       = sum over j of weight[j] * dweight[j]
        dlogit[j]  = weight[j] * (dweight[j] - mean)
        result     = sum over j of dlogit[j] * derivative[j] * key[j]

    `peak`, `total` and `mean` have a column for each head. The first two are not joined into
    `peak + log(total)`, because where every key is masked, with a logit such as -1e9, that sum
    would round to `peak`.
  }];
  let arguments = !con(Heddle_AttentionInputs, Heddle_AttentionOptions);
  let results = (outs Heddle_Activation:$result, Heddle_Activation:$peak,
                      Heddle_Activation:$total, Heddle_Activation:$mean);
  let assemblyFormat = Heddle_AttentionFormat # types;
}

def Heddle_KeyGradientOp : Heddle_AttentionGradientOp<"key_gradient"> {
  let summary = "the gradients of attention by its keys and values";
  let description = [{
    In the terms of `heddle.query_gradient`, summed over the queries `i` that see a key and over
    the heads that share it:

        byKey   = sum of dlogit[i] * derivative[i] * query[i]
        byValue = sum of weight[i] * kept[i] * gradient[i]

    `keySequences` is the keys' side, and says in which rows the queries are.
  }];
  let arguments = !con(Heddle_AttentionInputs, Heddle_AttentionStatistics,
                       (ins Heddle_SequencesType:$keySequences), Heddle_AttentionOptions);
  let results = (outs Heddle_Activation:$byKey, Heddle_Activation:$byValue);
  let assemblyFormat =
      Heddle_AttentionFormat # " `given` $peak `,` $total `,` $mean `for` $keySequences" # types;
}

def Heddle_TableGradientOp : Heddle_SummingOp<"table_gradient",
    [SingleBlock, Heddle_Heavy, Heddle_AttendingOpInterface, Heddle_Costed]> {
  let summary = "the gradient of attention by a table that its score looks up";
  let description = [{
    `into[row, column] += dlogit * derivative`, in place, for each query, head and key, in the terms of
    `heddle.query_gradient`. Here `derivative` is that of `score` by one of its lookups, whose
    indices `row` and `column` give.
  }];
  let arguments = !con(Heddle_AttentionInputs, Heddle_AttentionStatistics,
                       (ins Heddle_FloatConstant:$into), Heddle_AttentionOptions);
  let regions = (region SizedRegion<1>:$score, SizedRegion<1>:$derivative,
                        SizedRegion<1>:$row, SizedRegion<1>:$column);
  let assemblyFormat = Heddle_AttentionFormat # " `given` $peak `,` $total `,` $mean" # types
                       # " $score `derivative` $derivative `row` $row `column` $column";
  let hasRegionVerifier = 1;
}
