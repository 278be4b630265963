#pragma once

#include <nlohmann/json_fwd.hpp>

#include <map>
#include <set>
#include <string>

namespace heddle {

/// A definition's settings: those of `--set`, then those of config.json.
class Options {
public:
  Options(const nlohmann::json &config, const std::map<std::string, std::string> &overrides)
      : config(config), overrides(overrides) {}

  /// T is int, double, bool or std::string. Throws Error if the setting is of another type.
  template <class T>
  T get(const std::string &name, T fallback);

  /// Throws Error if a `--set` names a setting that was never asked for.
  void checkAllUsed() const;

private:
  const nlohmann::json &config;
  const std::map<std::string, std::string> &overrides;
  std::set<std::string> known;
};

} // namespace heddle
