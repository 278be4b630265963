#pragma once

#include "runtime/exec/Workspace.h"
#include "runtime/support/Sequence.h"

#include <span>
#include <vector>

namespace heddle::runtime {

/// The likeliest next tokens of some rows: [rows][width], best first.
struct Candidates {
  std::span<const float> logProbabilities;
  std::span<const Token> tokens;
  int width = 0;
  /// Where on the device the first row's logits are, and the bytes from one row's to the next's.
  /// They are by column: see `columnOf`.
  heddle_address logits = 0;
  std::size_t logitsPitch = 0;

  [[nodiscard]] Candidates slice(std::size_t firstRow, std::size_t rows) const {
    return {.logProbabilities = logProbabilities.subspan(firstRow * width, rows * width),
            .tokens = tokens.subspan(firstRow * width, rows * width),
            .width = width,
            .logits = logits + (firstRow * logitsPitch),
            .logitsPitch = logitsPitch};
  }
};

/// Calls a model's functions for inference, and owns the memory that they work in.
class Runner {
public:
  explicit Runner(const Model &model, CacheSlots slots = {});

  /// Does now what the first calls would, so that none is slow and no buffer moves: makes room for
  /// calls up to these sizes, and has the device load its kernels. Overwrites each cache's first
  /// slot.
  void warmUp(int encodeTokens, int stepRows, int candidates);

  /// Encodes whole sentences, where token i of sentence s goes to slot `slots[s][i]`.
  void encode(std::span<const std::span<const Token>> sentences,
              std::span<const std::span<const Slot>> slots);

  /// The same for the beginnings of targets, and the target cache. Unless `filled` is empty, the
  /// first `filled[s]` slots of prompt s are not computed, as another prompt fills them in this
  /// call or has done so before.
  void prefill(std::span<const std::span<const Token>> prompts,
               std::span<const std::span<const Slot>> slots, std::span<const int> filled = {});

  /// Decodes one token for each row. The result is valid until the next call. Unless `scored`, a
  /// row's log-probabilities are all off by one unknown amount, which saves time.
  Candidates step(const Table &target, int candidates, bool scored = true);

  /// The logits that follow each target token, as [all target tokens][target vocabulary].
  /// `targets[i]` is a decoder's input, start token included, and attends to `sources[i]`. A token
  /// that the model cannot write has minus infinity.
  std::vector<float> forward(std::span<const Sequence> sources, std::span<const Sequence> targets);

  /// How much each token of `target` attends to each of `source` in one layer, as [target][source].
  std::vector<float> attend(const Sequence &source, const Sequence &target, int layer);

  /// How much each token of a translation, which has no start token, stands for each of `source`,
  /// as [target][source]. It mixes the attentions that the program's `heddle_alignment` names.
  std::vector<float> align(const Sequence &source, const Sequence &translation);

  void expectManySources() { workspace.expectManySources(); }
  Stopwatch &stopwatch() { return workspace.stopwatch(); }

  /// Where the last call has left the values of a domain.
  [[nodiscard]] heddle_address pool(heddle_domain domain) const { return workspace.pool(domain); }

private:
  /// A prompt, whose positions from `first` on are to be computed.
  struct PromptTail {
    std::span<const Token> tokens;
    std::span<const Slot> slots;
    int first;
  };

  /// Computes those positions of all `tails` that are from `begin` up to `end`.
  void prefillPositions(int begin, int end);
  /// Runs a function of whole pairs, whose result has rows of `pitch` floats, and gives `width`
  /// columns of each from `first`, in rows of `room`.
  std::vector<float> runOnPairs(heddle_function function, std::span<const Sequence> sources,
                                std::span<const Sequence> targets, std::size_t pitch,
                                std::size_t first, std::size_t width, std::size_t room);

  Model model;
  Workspace workspace;
  Table sourceTable, promptTable, paddedTable;
  std::vector<PromptTail> tails;
  std::vector<float> logProbabilities;
  std::vector<Token> tokens;
};

} // namespace heddle::runtime
