include "dialect/ir/Dialect.td"

def Heddle_CacheOp : Heddle_Op<"cache", [Pure, Heddle_Given]> {
  let summary = "storage that outlives a call";
  let description = [{
    The module's cache number `index`, as earlier calls left it.

    ```mlir
    %keys = heddle.cache 0 : tensor<?x8xf32, #target_cache>
    ```
  }];
  let arguments = (ins ConfinedAttr<I64Attr, [IntNonNegative]>:$index);
  let results = (outs Heddle_Cache:$result);
  let assemblyFormat = "$index attr-dict `:` type($result)";
}

def Heddle_AppendOp : Heddle_Op<"append",
    [Heddle_InPlaceOpInterface, MemoryEffects<[MemWrite]>, AllTypesMatch<["cache", "result"]>,
     AllElementTypesMatch<["input", "cache"]>, Heddle_Epilogue]> {
  let summary = "writes each row to its slot of a cache";
  let description = [{
    `cache[slot of row r, c] = input[r, c]`, in place. The result is the cache after the write.

    ```mlir
    %all = heddle.append %k to %keys in %target
        : tensor<?x8xf32, #target>, tensor<?x8xf32, #target_cache>, !heddle.sequences<target>
    ```
  }];
  let arguments = (ins Heddle_Keys:$input, Heddle_Cache:$cache,
                       Heddle_SequencesType:$sequences);
  let results = (outs Heddle_Cache:$result);
  let assemblyFormat = [{
    $input `to` $cache `in` $sequences attr-dict
    `:` type($input) `,` type($cache) `,` qualified(type($sequences))
  }];
  let extraClassDeclaration = [{
    ::mlir::Value getOverwritten(unsigned) { return getCache(); }
  }];
  let hasVerifier = 1;
}

def Heddle_CandidatesOp : Heddle_ShapedOp<"candidates", [Heddle_Heavy]> {
  let summary = "the likeliest next tokens";
  let description = [{
    The largest elements of `log softmax(logits[r])`, largest first, and their columns. A row's
    banned token is left out before the softmax. The caller says how many it wants.

    ```mlir
    %scores, %ids = heddle.candidates %logits in %target
        : (tensor<?x100xf32, #target>, !heddle.sequences<target>)
        -> (tensor<?x?xf32, #target>, tensor<?x?xi32, #target>)
    ```
  }];
  let arguments = (ins Heddle_Activation:$logits, Heddle_SequencesType:$sequences);
  let results = (outs 2DTensorOf<[F32]>:$scores, 2DTensorOf<[I32]>:$tokens);
  let assemblyFormat = "$logits `in` $sequences" # types;
}
