// What a definition is given: its options, its inputs and names for its parameters.
#pragma once

#include <heddle/tensor.h>

#include <string>
#include <utility>
#include <vector>

namespace heddle {

/// A parameter's name, or the start of one: `s / "layer" / 3 / "weight"` is "layer.3.weight".
class Scope {
public:
  Scope() = default;
  Scope(const char *path) : text(path) {}
  Scope(std::string path) : text(std::move(path)) {}

  Scope operator/(const std::string &name) const { return text.empty() ? name : text + "." + name; }
  Scope operator/(int index) const { return *this / std::to_string(index); }
  [[nodiscard]] const std::string &path() const { return text; }

private:
  std::string text;
};

/// The normal distribution that a parameter is drawn from when there are no weights to load.
struct Init {
  double mean = 0, deviation = 0;
};

/// A learned constant, [width] or [rows, width]. The same name gives the same parameter.
HEDDLE_OVERRIDABLE Tensor parameter(const Scope &name, const std::vector<int> &shape, Init init,
                                    Location = Location::current());

/// The token ids of one side, or their positions: what `embed` looks up.
class Indices {
public:
  explicit Indices(const void *handle) : handle(handle) {}
  [[nodiscard]] const void *opaque() const { return handle; }

private:
  const void *handle;
};

/// Each token's place in its sequence, from 0.
HEDDLE_OVERRIDABLE Indices positions(Indices tokens, Location = Location::current());

class Tracer;

/// The model being defined.
class Model {
public:
  explicit Model(Tracer &tracer) : tracer(tracer) {}

  /// A setting: its value in `--set`, else in config.json, else `fallback`. Dots lead into nested
  /// objects, as in "rope_scaling.factor".
  int option(const std::string &name, int fallback);
  double option(const std::string &name, double fallback);
  bool option(const std::string &name, bool fallback);
  std::string option(const std::string &name, const char *fallback);
  std::string option(const std::string &name, const std::string &fallback);
  /// A list of `int`, `double` or `std::string`.
  template <class Item>
  std::vector<Item> option(const std::string &name, const std::vector<Item> &fallback);
  /// For a setting whose null, as in `"sliding_window": null`, means something else than its
  /// absence does.
  int option(const std::string &name, int fallback, int ifNull);
  double option(const std::string &name, double fallback, double ifNull);

  /// The sentence to translate, which ends with the end token.
  Indices source(Location = Location::current());
  /// Its translation so far, which begins with the start token.
  Indices target(Location = Location::current());
  /// The most tokens in a sequence: the option `max_positions`.
  [[nodiscard]] int maxLength() const;

  /// Whether the checkpoint holds this tensor. Seeded weights hold none.
  [[nodiscard]] bool stores(const Scope &name) const;
  /// Declares parameters tied: one that a checkpoint lacks takes the first that it has.
  void tie(const std::vector<std::string> &names);
  /// Allows a checkpoint to hold a tensor, or a scope of tensors, that the model does not use.
  void ignore(const std::string &name);
  /// Keeps the weights in the scope `s` in f32, where the rest are quantised. `*` matches any text.
  void keepInF32(const Scope &s);
  /// Stops with an error at the caller's line.
  [[noreturn]] void reject(const std::string &reason, Location = Location::current());

private:
  Tracer &tracer;
};

/// Returns the logits of the token that follows each target token: [target tokens, vocabulary].
using Definition = Tensor (*)(Model &);

} // namespace heddle

/// Names the model of a definition file.
#define HEDDLE_MODEL(function)                                                                     \
  extern "C" __attribute__((visibility("default"))) heddle::Definition heddleDefinition() {        \
    return function;                                                                               \
  }
