// Messages that a program gives to printf or its like, which flags such as "c-format" mark in a PO
// file. A translation that asks for other arguments than its source can crash that program.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace heddle::runtime {

/// `translation` with its stray signs escaped, as in "100%%", if it then takes the arguments that
/// `source` takes in the syntax that `flag` names. With `mayOmitOne`, it may leave out one, as a
/// singular does its count. Any translation fits a flag that names no known syntax.
std::optional<std::string> fitFormatString(std::string_view flag, std::string_view source,
                                           std::string_view translation, bool mayOmitOne);

/// Whether `flag` names a known syntax.
bool isFormatFlag(std::string_view flag);

} // namespace heddle::runtime
