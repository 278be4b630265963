#pragma once

#include "runtime/Program.h"

#include <algorithm>
#include <string_view>

namespace heddle::runtime {

/// The value of a line of a program's `about`, or nothing.
inline std::string_view describe(std::string_view about, std::string_view name) {
  for (std::string_view rest = about; !rest.empty();) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    if (line.starts_with(name) && line.substr(name.size()).starts_with(": "))
      return line.substr(name.size() + 2);
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
  }
  return {};
}

inline std::string_view describe(const heddle_program &program, std::string_view name) {
  return describe({reinterpret_cast<const char *>(program.about.data),
                   static_cast<std::size_t>(program.about.size)},
                  name);
}

} // namespace heddle::runtime
