// Shows an outline, as a table for a terminal or as a picture.
#include "compiler/explain/Outline.h"
#include "runtime/support/Xml.h"

#include <fmt/ranges.h>
#include <llvm/ADT/StringExtras.h>

#include <array>

namespace heddle {
namespace {

constexpr int lineHeight = 15, padding = 7, rowGap = 18, columnGap = 80, laneWidth = 9;
constexpr int margin = 70, heading = 64, frame = 10, characterWidth = 7;

std::vector<std::string> labelOf(const Outline::Kernel &kernel) {
  std::vector<std::string> label = {kernel.ops};
  if (kernel.width != 0)
    label.front() += fmt::format("  [{}]", kernel.width);
  llvm::append_range(label, kernel.parameters);
  label.push_back(kernel.lines);
  return label;
}

std::string_view colourOf(const Outline::Kernel &kernel) {
  if (kernel.isProduct)
    return "#dbeafe";
  if (kernel.readsOtherTokens)
    return "#fde9c8";
  return "#eef0f2";
}

/// A column of boxes for each function. An edge between neighbours is straight, one that skips
/// boxes or leads to the next layer runs down the column's outer side, and one from the source's
/// cache crosses the gap.
class Picture {
public:
  explicit Picture(const Outline &outline) : outline(outline) {
    for (const Outline::Kernel &kernel : outline.kernels)
      for (const std::string &line : labelOf(kernel))
        width = std::max(width, static_cast<int>(line.size()) * characterWidth + 2 * padding);
    for (const Outline::Function &function : outline.functions)
      drawColumn(function);
    for (const auto [to, kernel] : llvm::enumerate(outline.kernels))
      for (const size_t from : kernel.inputs)
        drawEdge(from, to);
  }

  [[nodiscard]] std::string text() const {
    const int overhang = std::max(0, mostLanes * laneWidth + 3 * frame - margin);
    return fmt::format(
        R"(<svg xmlns="http://www.w3.org/2000/svg" viewBox="{0} 0 {1} {2}" width="{1}" height="{2}" )"
        R"(font-family="monospace" font-size="11.5" fill="#1f2937">)"
        "\n"
        R"(<marker id="tip" viewBox="0 0 6 6" refX="6" refY="3" markerWidth="6" markerHeight="6" )"
        R"(orient="auto"><path d="M0 0L6 3L0 6z" fill="#4b5563"/></marker>)"
        "\n"
        R"(<rect x="{0}" width="{1}" height="{2}" fill="white"/>)"
        "\n{3}</svg>\n",
        -overhang, leftOf(columns) - columnGap + margin + 2 * overhang, bottom + rowGap, body);
  }

private:
  struct Box {
    int column, top, height;
  };

  template <class... Arguments>
  void add(fmt::format_string<Arguments...> format, Arguments &&...arguments) {
    body += fmt::format(format, std::forward<Arguments>(arguments)...) + "\n";
  }

  [[nodiscard]] int leftOf(int column) const { return margin + column * (width + columnGap); }

  void drawColumn(const Outline::Function &function) {
    const int left = leftOf(columns);
    add(R"(<text x="{}" y="28" font-size="16" font-weight="bold">{}</text>)", left, function.name);
    add(R"(<text x="{}" y="46">{} operations for each {} token</text>)", left,
        inFewDigits(function.cost.operations), function.side);
    int y = heading;
    for (const Outline::Layer &layer : function.layers) {
      const int top = y;
      y += layer.times > 1 ? 2 * frame + padding : 0;
      for (size_t index = layer.first; index < layer.end; index++)
        y += drawBox(outline.kernels[index], y) + rowGap;
      if (layer.times == 1)
        continue;
      add(R"(<rect x="{}" y="{}" width="{}" height="{}" rx="8" fill="none" stroke="#2563eb"/>)",
          left - frame, top, width + 2 * frame, y - rowGap + frame - top);
      add(R"(<text x="{}" y="{}" font-size="14" font-weight="bold" fill="#2563eb">{} ×</text>)",
          left, top + 2 * frame - 1, layer.times);
      y += frame;
    }
    bottom = std::max(bottom, y);
    lanes.emplace_back();
    columns++;
  }

  /// Returns its height.
  int drawBox(const Outline::Kernel &kernel, int top) {
    const std::vector<std::string> label = labelOf(kernel);
    const int left = leftOf(columns),
              height = static_cast<int>(label.size()) * lineHeight + padding;
    add(R"(<rect x="{}" y="{}" width="{}" height="{}" rx="4" fill="{}" stroke="#9ca3af"/>)", left,
        top, width, height, colourOf(kernel));
    for (const auto [index, line] : llvm::enumerate(label)) {
      const bool last = index + 1 == label.size();
      add(R"(<text x="{}" y="{}"{}{}>{}</text>)", left + padding, top + (index + 1) * lineHeight,
          index == 0 ? R"( font-weight="bold")" : "", last ? R"( fill="#6b7280")" : "",
          runtime::escapeXml(line));
    }
    boxes.push_back({columns, top, height});
    return height;
  }

  /// The innermost lane of `column` that is free from `top` to `end`, or has only `source`'s edges.
  int takeLane(int column, size_t source, int top, int end) {
    std::vector<Run> &runs = lanes[column];
    int lane = 0;
    while (llvm::any_of(runs, [&](const Run &run) {
      return run.lane == lane && run.source != source && run.top <= end && top <= run.end;
    }))
      lane++;
    runs.push_back({lane, source, top, end});
    mostLanes = std::max(mostLanes, lane + 1);
    return lane;
  }

  void drawEdge(size_t source, size_t target) {
    const Box from = boxes[source], to = boxes[target];
    const int left = leftOf(from.column);
    // Edges leave a box below its middle, and enter it above.
    const int start = from.top + from.height * 2 / 3, end = to.top + to.height / 3;
    std::string path;
    if (from.column != to.column) {
      path = fmt::format("M{0} {1}C{2} {1} {2} {3} {4} {3}", left + width, start,
                         left + width + columnGap / 2, end, leftOf(to.column));
    } else if (target == source + 1) {
      path = fmt::format("M{} {}V{}", left + width / 2, from.top + from.height, to.top);
    } else {
      const int lane = takeLane(from.column, source, std::min(start, end), std::max(start, end));
      const int reach = 2 * frame + lane * laneWidth, side = from.column == 0 ? left : left + width;
      path = fmt::format("M{0} {1}H{2}V{3}H{0}", side, start,
                         from.column == 0 ? side - reach : side + reach, end);
    }
    add(R"svg(<path d="{}" fill="none" stroke="{}"{} marker-end="url(#tip)"/>)svg", path,
        target <= source ? "#2563eb" : "#4b5563",
        from.column != to.column ? R"( stroke-dasharray="4 3")" : "");
  }

  struct Run {
    int lane;
    size_t source;
    int top, end;
  };

  const Outline &outline;
  int width = 320, columns = 0, bottom = 0, mostLanes = 0;
  std::vector<Box> boxes;
  /// By column.
  std::vector<std::vector<Run>> lanes;
  std::string body;
};

} // namespace

std::string draw(const Outline &outline) { return Picture(outline).text(); }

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
