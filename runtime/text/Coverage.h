#pragma once

#include "runtime/support/Unicode.h"
#include "runtime/tokenizer/Tokenizer.h"

#include <bitset>
#include <string>

namespace heddle::runtime {

/// Which characters of a source reach the model with their meaning. It finds out by trying them.
class Coverage {
public:
  explicit Coverage(const Tokenizer &tokenizer);

  /// Whether the model can read `word` as `spell` writes it. It cannot if a character would become
  /// the unknown token, vanish, or turn into something else, as ³ does into 3.
  [[nodiscard]] bool covers(Text word) const;
  /// `text` in UTF-8, with plain typography where the tokenizer lacks the fine: ' for ’.
  [[nodiscard]] std::string spell(Text text) const;

private:
  [[nodiscard]] bool comesBack(char32_t c) const;

  const Codec &codec;
  std::bitset<128> ascii;
};

} // namespace heddle::runtime
