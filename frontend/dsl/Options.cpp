#include "frontend/dsl/Options.h"

#include "frontend/checkpoint/Config.h"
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
  else if constexpr (std::is_same_v<T, std::string>)
    return value.is_string() ? nullptr : "text";
  else if (value.is_array() && std::ranges::none_of(value, expectation<typename T::value_type>))
    return nullptr;
  else if (std::is_same_v<T, std::vector<std::string>>)
    return R"(a list of texts, such as ["a", "b"])";
  else
    return std::is_same_v<T, std::vector<int>> ? "a list of whole numbers, such as [1, 2]"
                                               : "a list of numbers, such as [1, 2.5]";
}

/// The value that `name` leads to, or null. A key that has the dots itself comes first.
static const json *valueAt(const json &object, std::string_view name) {
  if (const auto whole = object.find(name); whole != object.end())
    return &*whole;
  const size_t dot = name.find('.');
  const auto inner = object.find(name.substr(0, dot));
  return inner == object.end() ? nullptr : valueAt(*inner, name.substr(dot + 1));
}

static bool lists(const json &config, const char *key, const std::string &name) {
  const auto names = config.find(key);
  return names != config.end() && std::find(names->begin(), names->end(), name) != names->end();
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
  const json *stored = valueAt(config, name);
  if (stored == nullptr || stored->is_null())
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
template std::vector<int> Options::get(const std::string &, std::vector<int>);
template std::vector<double> Options::get(const std::string &, std::vector<double>);
template std::vector<std::string> Options::get(const std::string &, std::vector<std::string>);

bool Options::isNull(const std::string &name) const {
  const json *stored = valueAt(config, name);
  return stored != nullptr ? stored->is_null() : lists(config, nullOptionsKey, name);
}

bool Options::isStored(const std::string &tensor) const {
  return lists(config, storedTensorsKey, tensor);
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
