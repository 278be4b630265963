#include "frontend/dsl/Options.h"

#include "runtime/support/Error.h"

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

using nlohmann::json;

namespace heddle {

/// What `value` should have been to serve as a T, or null if it does.
template <class T>
static const char *expectation(const json &value) {
  if constexpr (std::is_same_v<T, int>)
    return value.is_number() && value.get<double>() == std::trunc(value.get<double>()) &&
                   std::abs(value.get<double>()) <= std::numeric_limits<int>::max()
               ? nullptr
               : "a whole number";
  else if constexpr (std::is_same_v<T, double>)
    return value.is_number() ? nullptr : "a number";
  else if constexpr (std::is_same_v<T, bool>)
    return value.is_boolean() ? nullptr : "true or false";
  else
    return value.is_string() ? nullptr : "text";
}

template <class T>
T Options::find(const std::string &name, T fallback) const {
  if (const auto set = overrides.find(name); set != overrides.end()) {
    const json value = std::is_same_v<T, std::string>
                           ? json(set->second)
                           : json::parse(set->second, nullptr, /*allow_exceptions=*/false);
    if (const char *expected = expectation<T>(value))
      throw Error("--set {}={}: the value must be {}", name, set->second, expected);
    return value.get<T>();
  }
  const auto stored = config.find(name);
  if (stored == config.end() || stored->is_null())
    return fallback;
  if (const char *expected = expectation<T>(*stored))
    throw Error("config.json: \"{}\" is {}, but must be {}", name, stored->dump(), expected);
  return stored->get<T>();
}

template <class T>
T Options::get(const std::string &name, T fallback) {
  T value = find(name, std::move(fallback));
  // A setting that is read with two different defaults is recorded as null, which gives each of
  // them again when it is read back.
  used[name] = !used.contains(name) || used[name] == value ? json(value) : json();
  return value;
}

template int Options::get(const std::string &, int);
template double Options::get(const std::string &, double);
template bool Options::get(const std::string &, bool);
template std::string Options::get(const std::string &, std::string);

bool Options::isStored(const std::string &tensor) const {
  const auto names = config.find(storedTensorsKey);
  return names != config.end() && std::find(names->begin(), names->end(), tensor) != names->end();
}

void Options::checkAllUsed() const {
  std::vector<std::string> known;
  for (const auto &option : used.items())
    known.push_back(option.key());
  for (const auto &[name, value] : overrides)
    if (!used.contains(name))
      throw Error("--set {}={}: the model has no such option; it has {}", name, value,
                  fmt::join(known, ", "));
}

} // namespace heddle
