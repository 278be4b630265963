#include "runtime/training/metrics/Curve.h"

#include "runtime/support/Xml.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <initializer_list>

namespace heddle::runtime {
namespace {

// These sizes are in pixels.
constexpr int width = 720, panelHeight = 300;
constexpr int left = 56, right = width - 28, top = 40, bottom = panelHeight - 44;

/// What follows the size in the opening tag. A resumed run knows its own picture by this.
constexpr std::string_view heading =
    R"(font-family="sans-serif" font-size="13"><title>Learning curve</title>)";

struct Line {
  const Curve::Series &points;
  const char *label, *colour;
};

/// An axis runs from 0 to a round number, in at most six round intervals.
struct Axis {
  explicit Axis(double largest) {
    largest = std::max(largest, 1.0);
    const double decade = std::pow(10, std::floor(std::log10(largest / 6)));
    for (const int multiple : {10, 5, 2, 1})
      if (6 * multiple * decade >= largest)
        interval = multiple * decade;
    intervals = static_cast<int>(std::ceil(largest / interval));
  }

  /// Where `value` falls, between the pixels of the axis's two ends.
  [[nodiscard]] double place(double value, int from, int to) const {
    return std::lerp(from, to, value / (interval * intervals));
  }

  double interval = 1;
  int intervals = 1;
};

std::string text(double x, double y, const char *anchor, const std::string &words,
                 const char *colour = "#333") {
  return fmt::format(R"(<text x="{:.1f}" y="{:.1f}" text-anchor="{}" fill="{}">{}</text>)"
                     "\n",
                     x, y, anchor, colour, escapeXml(words));
}

std::string grid(const Axis &steps, const Axis &values) {
  std::string svg;
  for (int i = 0; i <= values.intervals; ++i) {
    const double value = i * values.interval, y = values.place(value, bottom, top);
    svg += fmt::format(R"(<path d="M{} {:.1f}H{}" stroke="#ddd"/>)", left, y, right);
    svg += text(left - 8, y + 4, "end", fmt::format("{:g}", value));
  }
  for (int i = 0; i <= steps.intervals; ++i) {
    const double step = i * steps.interval;
    svg += text(steps.place(step, left, right), bottom + 18, "middle", fmt::format("{:g}", step));
  }
  return svg + text((left + right) / 2.0, bottom + 36, "middle", "step");
}

/// A line, with a dot at its end so that a single point shows too.
std::string trace(const Line &line, const Axis &steps, const Axis &values) {
  std::string points;
  double x = 0, y = 0;
  for (const Curve::Point &point : line.points) {
    x = steps.place(point.step, left, right);
    y = values.place(point.value, bottom, top);
    points += fmt::format("{:.1f},{:.1f} ", x, y);
  }
  return fmt::format(R"(<polyline points="{0}" fill="none" stroke="{1}" stroke-width="1.5"/>)"
                     R"(<circle cx="{2:.1f}" cy="{3:.1f}" r="2.5" fill="{1}"/>)",
                     points, line.colour, x, y);
}

std::string panel(int index, const char *title, const Axis &steps,
                  std::initializer_list<Line> lines) {
  double largest = 0;
  for (const Line &line : lines)
    for (const Curve::Point &point : line.points)
      largest = std::max(largest, point.value);
  const Axis values(largest);

  std::string svg = fmt::format("<g transform=\"translate(0 {})\">\n", index * panelHeight);
  svg += text(left, top - 16, "start", title) + grid(steps, values);
  int legend = width / 2 - 60;
  for (const Line &line : lines) {
    if (line.points.empty())
      continue;
    const std::string label = fmt::format("{} {:.2f}", line.label, line.points.back().value);
    svg += trace(line, steps, values) + text(legend, top - 16, "start", label, line.colour);
    legend += 130;
  }
  return svg + "</g>\n";
}

} // namespace

bool Curve::isOwnSvg(std::string_view text) { return text.find(heading) != std::string_view::npos; }

std::string Curve::toSvg() const {
  const Axis steps(training.empty() ? 0 : training.back().step);
  std::string svg = fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}" )"
      R"({2}<rect width="100%" height="100%" fill="white"/>)",
      width, (bleu.empty() ? 1 : 2) * panelHeight, heading);
  svg += panel(0, "Cross-entropy, nats a token", steps,
               {{training, "training", "#0072b2"},
                {validation, "validation", "#d55e00"},
                {average, "averaged", "#009e73"}});
  if (!bleu.empty())
    svg += panel(1, "BLEU, greedy search", steps, {{bleu, "validation", "#d55e00"}});
  return svg + "</svg>\n";
}

} // namespace heddle::runtime
