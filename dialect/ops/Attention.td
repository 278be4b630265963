include "dialect/ir/Dialect.td"

def Heddle_AttentionOp : Heddle_Op<"attention", [
    RecursiveMemoryEffects, AlwaysSpeculatable, SingleBlock, InferTypeOpAdaptor, Heddle_Heavy,
    Heddle_AttendingOpInterface, Heddle_Differentiable,
    DeclareOpInterfaceMethods<Heddle_HistoryOpInterface>]> {
  let summary = "multi-head attention with a score function";
  let description = [{
    The columns of `query` are divided among `heads`, and those of `key` and `value` among
    `keyValueHeads`, each of which serves consecutive query heads. For a query at position `i`,
    and the keys at the positions `j` of its own sequence on the keys' side,

        logit[j] = score(query . key[j], head, i, j)
        result   = sum over j of softmax(logit)[j] * value[j]

    With `causal`, only `j <= i` take part. `sequences` is the query's side, and says in which rows
    or cache slots the keys are. Keys and values may be `bf16`; the arithmetic is `f32`.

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
                       DefaultValuedAttr<F64Attr, "0.0">:$dropout);
  let results = (outs Heddle_Activation:$result);
  let regions = (region SizedRegion<1>:$score);
  let assemblyFormat = [{
    (`causal` $causal^)? $query `,` $key `,` $value `in` $sequences (`at` $site^)? attr-dict
    `:` functional-type(operands, results) $score
  }];
  let hasRegionVerifier = 1;
}
