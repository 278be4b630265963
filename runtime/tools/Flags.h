// What the command lines of a translator and a trainer have in common.
#pragma once

#include "runtime/exec/Thread.h"
#include "runtime/support/Terminal.h"
#include "runtime/tools/Main.h"

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include <optional>
#include <sstream>
#include <string>

namespace heddle::runtime {

/// Unlike CLI::Range, this refuses NaN and keeps out of the help.
template <class Number>
CLI::Validator between(Number low, Number high) {
  const auto check = [=](const std::string &text) -> std::string {
    Number value{};
    if (CLI::detail::lexical_cast(text, value) && value >= low && value <= high)
      return "";
    return fmt::format("'{}' is not a {}number from {} to {}", text,
                       std::is_integral_v<Number> ? "whole " : "", low, high);
  };
  return {check, ""};
}

/// Returns nothing if there is work to do.
inline std::optional<ExitStatus> parseFlags(CLI::App &app, int argc, const char *const *argv) {
  constexpr int wrongUsage = 2;
  try {
    app.parse(argc, argv);
    return std::nullopt;
  } catch (const CLI::Success &request) {
    // Unlike std::cout, fmt gives a Windows console the characters of the program's name.
    std::ostringstream answer;
    const int status = app.exit(request, answer);
    fmt::print("{}", answer.str());
    return ExitStatus{status};
  } catch (const CLI::ParseError &error) {
    printMessage(fmt::format("{0}: error: {1}\nTry '{0} --help'.\n", app.get_name(), error.what()));
    return ExitStatus{wrongUsage};
  }
}

} // namespace heddle::runtime
