include "dialect/ir/Dialect.td"

def Heddle_ShiftOp : Heddle_ShapedOp<"shift",
    [Heddle_Heavy, DeclareOpInterfaceMethods<Heddle_HistoryOpInterface>]> {
  let summary = "the row of the token before";
  let description = [{
    For the token at position `i`, `result[i] = input[i - 1]` of its own sequence, or zeros if there
    is no such token. With `reverse`, it is `input[i + 1]`. Each is the other's gradient.

    ```mlir
    %before = heddle.shift %x in %target
        : (tensor<?x8xf32, #target>, !heddle.sequences<target>) -> tensor<?x8xf32, #target>
    ```
  }];
  let arguments = (ins Heddle_History:$input, Heddle_SequencesType:$sequences, UnitAttr:$reverse);
  let results = (outs Heddle_Activation:$result);
  let assemblyFormat = "(`reverse` $reverse^)? $input `in` $sequences" # types;
}

def Heddle_ScanOp : Heddle_ShapedOp<"scan", [
    DeclareOpInterfaceMethods<Heddle_HeavyOpInterface, ["takesEpilogue"]>, Heddle_Costed,
    DeclareOpInterfaceMethods<Heddle_HistoryOpInterface>,
    DeclareOpInterfaceMethods<Heddle_RecurrentOpInterface>]> {
  let summary = "a linear recurrence along each sequence";
  let description = [{
    `result = decay * shift(result) + input`: each token's state follows from that of the token
    before it, or with `reverse` after it, and the first from zeros.

    Its one-token form is that very formula, with `result` in a cache. Its gradient is a scan in the
    other direction.

    ```mlir
    %state = heddle.scan %f, %x in %target
        : (tensor<?x8xf32, #target>, tensor<?x8xf32, #target>, !heddle.sequences<target>)
        -> tensor<?x8xf32, #target>
    ```
  }];
  let arguments = (ins Heddle_Activation:$decay, Heddle_Activation:$input,
                       Heddle_SequencesType:$sequences, UnitAttr:$reverse);
  let results = (outs Heddle_Activation:$result);
  let assemblyFormat = "(`reverse` $reverse^)? $decay `,` $input `in` $sequences" # types;
}
