#include "runtime/tools/translator/HeatMap.h"

#include "runtime/support/Unicode.h"
#include "runtime/support/Utf8.h"
#include "runtime/support/Xml.h"

#include <fmt/format.h>

#include <algorithm>

namespace heddle::runtime {
namespace {

// In pixels. The font has a fixed width.
constexpr int cell = 18, glyph = 8, margin = 12, narrowest = 320;
/// Names the column of all that is not the sentence's own.
constexpr std::string_view remainderLabel = "(rest)";

int widestOf(const std::vector<std::string> &labels) {
  std::size_t glyphs = remainderLabel.size();
  for (const std::string &label : labels) {
    const std::u32string text = decodeUtf8(label);
    glyphs = std::max(glyphs, text.size() + std::ranges::count_if(text, isUnspaced));
  }
  return static_cast<int>(glyphs) * glyph;
}

std::string caption(int y, std::string_view words) {
  return fmt::format("<text x='{}' y='{}' font-weight='bold'>{}</text>\n", margin, y, words);
}

std::string square(int x, int y, float weight) {
  if (weight < 0.005F)
    return "";
  return fmt::format("<rect x='{0}' y='{1}' width='{2}' height='{2}' fill='#08519c' "
                     "fill-opacity='{3:.2f}'><title>{3:.2f}</title></rect>\n",
                     x, y, cell, weight);
}

} // namespace

void HeatMap::add(const LineResult &line) {
  for (const AttentionMap &map : line.attention)
    if (++sentences <= mostSentences)
      draw(line.number, map);
}

void HeatMap::draw(std::int64_t lineNumber, const AttentionMap &map) {
  const int columns = static_cast<int>(map.source.size()) + 1;
  const int rows = static_cast<int>(map.target.size());
  const int left = (2 * margin) + widestOf(map.target);
  const int top = height + (3 * margin) + widestOf(map.source);
  body += caption(height + (2 * margin), fmt::format("line {}", lineNumber));
  for (int column = 0; column < columns; ++column)
    body += fmt::format("<text transform='translate({} {}) rotate(-90)'>{}</text>\n",
                        left + (column * cell) + 13, top - 4,
                        escapeXml(column + 1 < columns ? map.source[column] : remainderLabel));
  for (int row = 0; row < rows; ++row) {
    const int y = top + (row * cell);
    body += fmt::format("<text x='{}' y='{}' text-anchor='end'>{}</text>\n", left - 4, y + 13,
                        escapeXml(map.target[row]));
    float remainder = 1;
    for (int column = 0; column + 1 < columns; ++column) {
      body += square(left + (column * cell), y, map.at(row, column));
      remainder -= map.at(row, column);
    }
    body += square(left + ((columns - 1) * cell), y, remainder);
  }
  body += fmt::format("<rect x='{}' y='{}' width='{}' height='{}' fill='none' stroke='#999'/>\n",
                      left, top, columns * cell, rows * cell);
  width = std::max(width, left + (columns * cell) + margin);
  height = top + (rows * cell) + margin;
}

std::string HeatMap::svg() const {
  const std::string last = sentences > mostSentences
                               ? caption(height + margin, fmt::format("and {} more sentences",
                                                                      sentences - mostSentences))
                               : "";
  return fmt::format("<svg xmlns='http://www.w3.org/2000/svg' width='{}' height='{}' "
                     "font-family='monospace' font-size='13'>\n"
                     "<rect width='100%' height='100%' fill='white'/>\n{}{}</svg>\n",
                     std::max(width, narrowest), height + (2 * margin), body, last);
}

} // namespace heddle::runtime
