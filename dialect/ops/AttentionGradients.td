// The softmax's weights are computed again rather than kept, and each result is gathered by its own
// row, so that no two threads add to one place.
include "dialect/ir/Dialect.td"

defvar Heddle_AttentionInputs = (ins Heddle_Activation:$query, Heddle_Activation:$key,
                                     Heddle_Activation:$value, Heddle_Activation:$gradient,
                                     Heddle_SequencesType:$sequences);
defvar Heddle_AttentionStatistics = (ins Heddle_Activation:$peak, Heddle_Activation:$total,
                                         Heddle_Activation:$mean);
defvar Heddle_AttentionOptions = (ins Optional<I32>:$site, I64Attr:$heads, I64Attr:$keyValueHeads,
                                      UnitAttr:$causal, DefaultValuedAttr<F64Attr, "0.0">:$dropout);
defvar Heddle_AttentionFormat =
    "(`causal` $causal^)? $query `,` $key `,` $value `by` $gradient `in` $sequences (`at` $site^)?";

class Heddle_AttentionGradientOp<string mnemonic> : Heddle_Op<mnemonic,
    [Pure, SingleBlock, Heddle_Heavy, Heddle_AttendingOpInterface]> {
  let regions = (region SizedRegion<1>:$score, SizedRegion<1>:$slope);
  let hasRegionVerifier = 1;
  string types = " attr-dict `:` functional-type(operands, results) $score `slope` $slope";
}

def Heddle_QueryGradientOp : Heddle_AttentionGradientOp<"query_gradient"> {
  let summary = "the gradient of attention by its queries";
  let description = [{
    `gradient` is the one by the result of `heddle.attention`, whose operands, attributes and
    `score` this op repeats. `slope` is the derivative of `score` by the dot product. For a query
    and a head, where `kept[j]` is what dropout multiplies a weight by,

        peak      = max over j of logit[j]
        total     = sum over j of exp(logit[j] - peak)
        weight[j] = exp(logit[j] - peak) / total
        pull[j]   = kept[j] * (gradient . value[j])
        mean      = sum over j of weight[j] * pull[j]
        dlogit[j] = weight[j] * (pull[j] - mean)
        result    = sum over j of dlogit[j] * slope[j] * key[j]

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

        byKey   = sum of dlogit[i] * slope[i] * query[i]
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
    [SingleBlock, Heddle_Heavy, Heddle_AttendingOpInterface]> {
  let summary = "the gradient of attention by a table that its score looks up";
  let description = [{
    `into[row, column] += dlogit * slope`, in place, for each query, head and key, in the terms of
    `heddle.query_gradient`. Here `slope` is the derivative of `score` by one of its lookups, whose
    indices `row` and `column` give.
  }];
  let arguments = !con(Heddle_AttentionInputs, Heddle_AttentionStatistics,
                       (ins Heddle_FloatConstant:$into), Heddle_AttentionOptions);
  let regions = (region SizedRegion<1>:$score, SizedRegion<1>:$slope, SizedRegion<1>:$row,
                        SizedRegion<1>:$column);
  let assemblyFormat = Heddle_AttentionFormat # " `given` $peak `,` $total `,` $mean" # types
                       # " $score `slope` $slope `row` $row `column` $column";
  let hasRegionVerifier = 1;
}
