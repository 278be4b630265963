#pragma once

#include "runtime/core/Sequence.h"
#include "runtime/core/Workspace.h"

#include <array>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace heddle::runtime {

/// A sentence and its translation.
struct Example {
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
  /// Starts prepared, with the program's initial values and zeros in the other images.
  explicit Learner(const Model &model);

  /// Makes the current values ready for decoding, and returns the model for a Runner or an Engine.
  const Model &prepare();
  /// The loss without dropout.
  Loss evaluate(std::span<const Example> examples, float labelSmoothing = 0);
  /// The loss with dropout. Adds the gradient of its smoothed sum to the gradients.
  Loss accumulate(std::span<const Example> examples, float labelSmoothing = 0);
  /// Takes a step and zeroes the gradients. Returns their norm once scaled and before clipping; if
  /// that is not finite, nothing has changed.
  float update(const heddle_settings &settings);

  [[nodiscard]] std::span<const heddle_parameter> parameters() const;

  /// A whole image, padding included.
  [[nodiscard]] std::vector<float> download(heddle_state image) const;
  void upload(heddle_state image, std::span<const float> floats);
  /// One parameter's part of an image, as [rows][columns].
  [[nodiscard]] std::vector<float> download(heddle_state image, std::string_view name) const;
  void upload(heddle_state image, std::string_view name, std::span<const float> floats);

private:
  [[nodiscard]] const heddle_parameter &parameter(std::string_view name) const;
  [[nodiscard]] std::vector<float> fetch(heddle_address from, std::size_t count) const;
  [[nodiscard]] heddle_call newCall() const;
  void fillTables(std::span<const Example> examples, bool backward);
  Loss runOn(heddle_function function, float labelSmoothing);
  void set(const heddle_settings &settings);

  const heddle_training &training;
  Buffer prepared;
  Model model;
  Workspace workspace;
  std::array<Buffer, HEDDLE_STATES> state;
  Table sourceTable, targetTable;
};

} // namespace heddle::runtime
