// The models that every target's code is checked on.
#pragma once

#include "compiler/target/WeightFormat.h"
#include "tests/compiler/SeededModel.h"

namespace heddle::testing {

struct Case {
  std::string name;
  std::shared_ptr<const SeededModel> seeded;
  Precision precision;
  Pairs pairs;
  /// In int8, a last bit can move an activation to the next of its 255 steps.
  double tolerance = precision == Precision::F32 ? 1e-4 : 3e-2;
  int mostRows = 0;

  [[nodiscard]] Expectation expectation() const {
    return {pairs, seeded->logits(pairs, precision).elements, tolerance, mostRows};
  }

  /// The same, and for a CPU that promises it, the very logits of AVX2 if this machine has that.
  [[nodiscard]] Expectation expectationOn(const std::string &isa) const;
};

/// samples/transformer.cpp, at small and awkward sizes.
Case paperCase(Precision precision);
/// Two products around Mish, an activation that heddle has never heard of, or around nothing.
Case feedForwardCase(Precision precision, bool mish = true);
/// A product of the largest operands, which must be exact.
Case extremesCase(const WeightFormat &format = int8Format());
/// Attention of grouped heads over several runs of tiles, causal and not.
Case longAttentionCase(Precision precision);
/// A language model's kernels in int4: groups of awkward widths, rotary positions, and windows that
/// are shorter and longer than a tile.
Case languageModelCase();
/// For a trainer with every kind of kernel, on more tokens than any of them takes at once.
Case everyGradientCase();
/// The same with weights whose gradients get a GPU's larger tiles.
Case largeWeightsCase();
/// The same on more tokens than a GPU has in a block of logits.
Case manyTokensCase();
/// The model in `folder`, which has at least 100 tokens and 70 positions.
Case folderCase(const std::filesystem::path &folder, Precision precision);
/// A seeded random graph of DSL ops. Every third is in int8.
Case randomCase(int seed);

} // namespace heddle::testing
