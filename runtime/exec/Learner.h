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
  /// If the model has none: a prompt, which takes the start token's place and is learnt too.
  std::span<const Token> source;
  /// The labels, end token included. The decoder reads the start token and all but the last.
  std::span<const Token> target;
  /// All of the example's dropout follows from this, wherever in whichever call it stands.
  std::uint64_t seed = 0;
};

/// Sums over target tokens, in nats.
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

/// Calls a trainer's functions, and owns the state that they work on. Failures throw Error.
class Learner {
public:
  /// Told of each `heddle_parameter::stage` as it is reached. It must not throw.
  using StageHandler = std::function<void(int stage)>;

  /// Starts prepared, with the program's initial values and zeros in the other images.
  explicit Learner(const Model &model);

  /// Goes back to the initial values. They are yet to be prepared.
  void restart();
  /// Makes the current values ready for decoding, and returns the model for a Runner or an Engine.
  /// It must also follow any change to frozen values.
  const Model &prepare();
  /// Prepares, and lends the model to `use`, which may have the memory that only steps need. So the
  /// gradients are zeros afterwards, and until then the learner cannot be called.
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
  /// Those that have a place in `image`: the frozen ones have only values.
  [[nodiscard]] std::span<const heddle_parameter> parameters(heddle_state image) const;

  /// A whole image, padding included. It is empty in place, if the host cannot use it there.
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
  void fillTables(std::span<const Example> examples, bool backward);
  Loss runOn(heddle_function function, float labelSmoothing, heddle_listener *listener);
  void set(const heddle_settings &settings);

  const heddle_training &training;
  Buffer prepared;
  Model model;
  /// Not the model's, as validation already counts as time between the calls of training.
  Profile *profile;
  std::unique_ptr<Workspace> workspace;
  std::array<Buffer, HEDDLE_STATES> state;
  Table sourceTable, targetTable;
};

} // namespace heddle::runtime
