#pragma once

#include "runtime/tools/server/http/Http.h"

#include <optional>
#include <vector>

namespace heddle::server {

/// A request's parameters, which read alike whether they came in a query, a form or a JSON object.
/// Each member throws Refusal.
class Fields {
public:
  /// The most values in one request, and so the most texts.
  static constexpr std::size_t mostValues = 10'000;

  struct Value {
    std::string text;
    /// Only for a file of a multipart form.
    std::string fileName = {};
  };

  /// Adds those of `a=1&b=2`.
  void addForm(std::string_view form);
  /// Adds an object's members. Numbers and Booleans become their text, and nulls are left out.
  void addJson(std::string_view json);
  /// The result is valid until the next value is added.
  Value &add(const std::string &name, Value value);

  [[nodiscard]] bool has(const std::string &name) const { return fields.contains(name); }
  /// Whether it is a JSON array, or came more than once.
  [[nodiscard]] bool isList(const std::string &name) const;
  /// The one value of a parameter, or "" if it is absent.
  [[nodiscard]] std::string get(const std::string &name) const;
  /// The same for one that must be there.
  [[nodiscard]] std::string require(const std::string &name) const;
  /// Moves out all values of a parameter that must be there, and must be UTF-8.
  std::vector<std::string> takeTexts(const std::string &name);
  Value takeFile(const std::string &name);

private:
  struct Field {
    std::vector<Value> values;
    bool isArray = false;
    /// Whether JSON had an object or an array in place of a value. That is an error only for a
    /// parameter that is read.
    bool isNested = false;
  };

  [[nodiscard]] const Field &find(const std::string &name) const;

  std::map<std::string, Field> fields;
  std::size_t count = 0;
};

/// Escapes all but the characters that mean the same anywhere in a URL or a header.
std::string percentEncode(std::string_view text);

} // namespace heddle::server
