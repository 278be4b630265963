#pragma once

#include <nlohmann/json_fwd.hpp>

#include <map>
#include <string>

namespace heddle {

/// The key under which a config lists the tensors of its checkpoint.
constexpr const char *storedTensorsKey = "heddle_tensors";

/// A definition's settings: those of `--set`, then those of config.json.
class Options {
public:
  /// The object `used` gets each setting that is asked for, with its value.
  Options(const nlohmann::json &config, const std::map<std::string, std::string> &overrides,
          nlohmann::json &used)
      : config(config), overrides(overrides), used(used) {}

  /// T is int, double, bool, std::string, or a vector of any but bool. Throws Error if the setting
  /// is of another type.
  template <class T>
  T get(const std::string &name, T fallback);

  /// Whether config.json gives the setting as null.
  bool isNull(const std::string &name) const;
  bool isStored(const std::string &tensor) const;

  /// Throws Error if a `--set` names a setting that was never asked for.
  void checkAllUsed() const;

private:
  template <class T>
  T find(const std::string &name, T fallback) const;

  const nlohmann::json &config;
  const std::map<std::string, std::string> &overrides;
  nlohmann::json &used;
};

} // namespace heddle
