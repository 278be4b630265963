#include "compiler/explain/Outline.h"

#include <fmt/ranges.h>

#include <array>

namespace heddle {

std::string inFewDigits(int64_t number) {
  constexpr std::array prefixes = {"", " k", " M", " G", " T"};
  auto scaled = static_cast<double>(number);
  size_t power = 0;
  for (; scaled >= 999.5 && power + 1 < prefixes.size(); power++)
    scaled /= 1000;
  return fmt::format("{:.3g}{}", scaled, prefixes.at(power));
}

std::string tabulate(const Outline &outline) {
  size_t opsWidth = 0, linesWidth = 0;
  for (const Outline::Kernel &kernel : outline.kernels) {
    opsWidth = std::max(opsWidth, kernel.ops.size());
    linesWidth = std::max(linesWidth, kernel.lines.size());
  }
  std::string text =
      fmt::format("{} parameters, in {} bytes of weights. Costs are for one token, with {} keys.\n",
                  outline.parameterCount, outline.weightBytes, TokenCost::keys);
  const auto row = [&](std::string_view times, std::string_view ops,
                       const std::array<std::string, 3> &costs, std::string_view lines,
                       std::string_view parameters) {
    const std::string line = fmt::format("{:>7} {:{}} {:>11}  {:{}}  {}", times, ops, opsWidth,
                                         fmt::join(costs, " "), lines, linesWidth, parameters);
    text += llvm::StringRef(line).rtrim().str() + "\n";
  };
  const auto cells = [](const TokenCost &cost) {
    return std::array{inFewDigits(cost.operations), inFewDigits(cost.weightBytes),
                      inFewDigits(cost.otherBytes)};
  };

  for (const Outline::Function &function : outline.functions) {
    text += fmt::format("\n{}: {} kernels, and {} bytes of cache, for each {} token\n",
                        function.name, function.calls, function.cacheBytes, function.side);
    row("", "kernel", {"operations", "weights (B)", "others (B)"}, "lines", "parameters");
    for (const auto [first, end, times] : function.layers) {
      for (size_t index = first; index < end; index++) {
        const Outline::Kernel &kernel = outline.kernels[index];
        const std::string mark = index == first ? fmt::format("{} x |", times) : "|";
        row(times > 1 ? mark : "", kernel.ops, cells(kernel.cost), kernel.lines,
            fmt::format("{}", fmt::join(kernel.parameters, " ")));
      }
    }
    row("", "in all", cells(function.cost), "", "");
  }
  return text;
}

} // namespace heddle
