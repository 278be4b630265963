// The YAML or TOML at the top of a Markdown file, of which only titles and summaries are
// translated.
#pragma once

#include "runtime/documents/web/Passage.h"

namespace heddle::runtime::markup {

class FrontMatter {
public:
  /// Adds a unit for each value to translate, and a warning for each that it cannot read.
  FrontMatter(std::string_view file, const LineIndex &lines, std::vector<TextUnit> &units,
              std::vector<FormatWarning> &warnings);

  /// Where the Markdown begins, which is 0 if there is no front matter.
  [[nodiscard]] std::size_t end() const { return size; }
  [[nodiscard]] std::vector<Edit> edits(Translations translations) const;

  /// YAML's styles of scalar. TOML's strings are written as in double quotation marks.
  enum class Style : std::uint8_t { Plain, SingleQuoted, DoubleQuoted, Block };
  struct Scalar {
    /// With its quotation marks.
    Range range;
    Style style;
    std::string text;
    std::size_t unit = 0;
  };

private:
  std::vector<Scalar> scalars;
  std::size_t size = 0;
};

} // namespace heddle::runtime::markup
