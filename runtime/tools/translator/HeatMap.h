#pragma once

#include "runtime/session/Results.h"

#include <string>

namespace heddle::runtime {

/// Draws attention maps one below another, each with the source across and the translation down.
class HeatMap {
public:
  /// Past so many sentences a picture is of no use, and only says how many it leaves out.
  static constexpr int mostSentences = 100;

  void add(const LineResult &line);
  [[nodiscard]] std::string svg() const;

private:
  void draw(std::int64_t lineNumber, const AttentionMap &map);

  std::string body;
  std::int64_t sentences = 0;
  /// In pixels.
  int width = 0, height = 0;
};

} // namespace heddle::runtime
