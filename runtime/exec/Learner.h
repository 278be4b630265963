#pragma once

#include "runtime/exec/Workspace.h"
#include "runtime/support/Sequence.h"

#include <array>
#include <cmath>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

namespace heddle::runtime {

/// A sentence and its translation.
struct Example {
  /// For a model without a source, this is a prompt, which then takes the start token's place.
  std::span<const Token> source;
  /// The labels, end token included. The decoder reads the start token and all but the last.
  std::span<const Token> target;
  /// The example's dropout depends on this alone, and not on the rest of its batch.
  std::uint64_t seed = 0;

  /// Whether the loss counts the tokens of a prompt, and not only those of the target.
  bool learnsPrompt = true;
  /// How many of the first tokens of a prompt that is not learnt are the same in all examples of a
  /// call. They are computed once for several examples, with the dropout of `prefixSeed`. The
  /// prompt's last token is never among them, since the first label follows it.
  int prefixTokens = 0;
  std::uint64_t prefixSeed = 0;
};

/// The cross-entropy with and without label smoothing, in nats, summed over `tokens` target tokens.
struct Loss {
  double smoothed = 0, plain = 0;
  std::int64_t tokens = 0;

  [[nodiscard]] bool isFinite() const { return std::isfinite(smoothed) && std::isfinite(plain); }

  Loss &operator+=(const Loss &other) {
    smoothed += other.smoothed;
    plain += other.plain;
    tokens += other.tokens;
    return *this;
  }
};

/// Calls a program's training functions, and owns the state that they work on. That state is four
/// images, which are buffers with one layout of all parameters: the values (the weights), the
/// gradients, and Adam's two moments. Failures throw Error.
class Learner {
public:
  /// Is called as the backward pass reaches each `heddle_parameter::stage`, which means that the
  /// gradients of that stage are complete. It must not throw.
  using StageHandler = std::function<void(int stage)>;

  /// Starts prepared, with the program's initial values and zeros in the other images.
  explicit Learner(const Model &model);

  /// Goes back to the initial values. Call `prepare` before using them.
  void restart();
  /// Makes the current values ready for decoding, and returns the model for a Runner or an Engine.
  /// It must also follow any change to frozen values.
  const Model &prepare();
  /// Prepares the model and passes it to `use`. The memory that only training needs is freed
  /// meanwhile, so `use` must not call the learner, and the gradients are zeros afterwards.
  void decode(const std::function<void(const Model &)> &use);
  /// The loss without dropout.
  Loss evaluate(std::span<const Example> examples, float labelSmoothing = 0);
  /// The loss with dropout. Adds the gradient of its smoothed sum to the gradients.
  Loss accumulate(std::span<const Example> examples, float labelSmoothing = 0,
                  const StageHandler &onStage = {});
  /// Takes a step and zeroes the gradients. Returns their norm once scaled and before clipping; if
  /// that is not finite, nothing has changed.
  float update(const heddle_settings &settings);

  [[nodiscard]] const heddle_program &program() const { return model.program; }
  [[nodiscard]] std::span<const heddle_parameter> parameters() const;
  /// The parameters that have a place in `image`. Frozen ones have only values.
  [[nodiscard]] std::span<const heddle_parameter> parameters(heddle_state image) const;

  /// The values that training changes, with their padding. `upload` puts them back.
  [[nodiscard]] std::vector<float> learnedValues() const;

  /// These three give access to a whole image, padding included. `inPlace` returns an empty span if
  /// the host cannot address the device's memory.
  [[nodiscard]] std::span<float> inPlace(heddle_state image) const;
  [[nodiscard]] std::vector<float> download(heddle_state image) const;
  void upload(heddle_state image, std::span<const float> floats);
  /// One parameter's part of an image, as [rows][columns].
  [[nodiscard]] std::vector<float> download(heddle_state image, std::string_view name) const;
  void upload(heddle_state image, std::string_view name, std::span<const float> floats);

private:
  [[nodiscard]] const heddle_parameter &parameter(heddle_state image, std::string_view name) const;
  [[nodiscard]] std::size_t bytesIn(heddle_state image) const;
  void allocateForSteps();
  [[nodiscard]] std::vector<float> fetch(heddle_address from, std::size_t count) const;
  [[nodiscard]] heddle_call newCall() const;
  /// What the decoder reads of an example, and then its last label.
  [[nodiscard]] Sequence decoded(const Example &example) const;
  [[nodiscard]] int targetRowsOf(const Example &example) const;
  /// How many of an example's target rows it can share with other examples.
  [[nodiscard]] int sharedRowsOf(const Example &example) const;
  /// Cuts `examples` into groups, each of which has one copy of their prefix.
  [[nodiscard]] std::vector<std::span<const Example>>
  groupsOf(std::span<const Example> examples) const;
  void fillTables(std::span<const Example> examples, bool backward);
  /// Returns the list by which the example's target rows find them.
  heddle_span addSourceRows(const Example &example, bool backward);
  void addTargetRows(std::span<const Example> group, heddle_span sources);
  Loss runOn(heddle_function function, float labelSmoothing, heddle_listener *listener);
  void set(const heddle_settings &settings);

  const heddle_training &training;
  Buffer prepared;
  Model model;
  /// `model` has no profile, since decoding for validation already counts as time between steps.
  Profile *profile;
  std::unique_ptr<Workspace> workspace;
  std::array<Buffer, HEDDLE_STATES> state;
  Table sourceTable, targetTable;
  /// The rows of `targetTable` that count in the loss.
  std::int64_t labelledRows = 0;
};

} // namespace heddle::runtime
