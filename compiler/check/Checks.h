// The comparisons behind `heddle check`. Each throws Error only if it cannot be made.
#pragma once

#include "compiler/check/CompiledModel.h"
#include "compiler/check/harness/Pairs.h"

namespace heddle {

struct Verdict {
  /// What was measured.
  std::string summary;
  /// Empty if the check passed. Else "file:line: " and what is wrong with the op there.
  std::string fault{};
};

/// The `distance` that rounding in f32 may account for.
constexpr double roundingTolerance = 1e-3;

/// The tokens of each of `lines`, and the translation that `model` likes best.
Pairs translateSample(const runtime::Model &model, const std::vector<std::string> &lines);

/// The logits of `exact`, which is `model` compiled in f32, against the definition's on the
/// reference interpreter.
Verdict checkLogits(LoadedModel &model, const CompiledModel &exact, const Pairs &pairs);

/// Each kernel of the forward pass against its own ops on the reference interpreter, from the same
/// inputs. Unlike the logits, that is a sharp test in int8 too.
Verdict checkKernels(const CompiledModel &compiled, const Pairs &pairs);

/// Decoding one token at a time, through the caches, against the forward pass.
Verdict checkDecoding(const CompiledModel &compiled, const Pairs &pairs);

/// A compiled trainer's gradients against finite differences of its loss, without dropout.
Verdict checkGradients(const LoadedModel &model, const CompileOptions &options, const Pairs &pairs);

/// The predictions of `quantized` against those of `exact`, which are both `model`.
Verdict checkQuantization(const LoadedModel &model, const CompiledModel &quantized,
                          const CompiledModel &exact, const Pairs &pairs, Precision precision);

} // namespace heddle
