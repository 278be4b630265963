#include "frontend/tokenizers/TextSample.h"

#include <llvm/Support/ConvertUTF.h>

#include <array>

namespace heddle {

void TextSample::add(std::string_view line) {
  total += line.size();
  noteCharacters(line);
  if (uint64_t lot = lots(); lot < bar && !line.empty() && line.size() < capacity / 2)
    held += kept.emplace_back(Line{lot, std::string(line)}).size();

  while (held > capacity) {
    bar -= bar / 8 + 1;
    std::erase_if(kept, [&](const Line &other) { return other.lot >= bar; });
    held = 0;
    for (const Line &other : kept)
      held += other.size();
  }
}

void TextSample::noteCharacters(std::string_view line) {
  const auto *next = reinterpret_cast<const llvm::UTF8 *>(line.data()), *end = next + line.size();
  while (next < end) {
    llvm::UTF32 code = 0;
    if (*next < 0x80)
      seen[*next++] = true;
    else if (convertUTF8Sequence(&next, end, &code, llvm::strictConversion) == llvm::conversionOK)
      seen[code] = true;
    else
      ++next;
  }
}

std::vector<std::string> TextSample::lines() const {
  std::vector<std::string> texts;
  texts.reserve(kept.size());
  for (const Line &line : kept)
    texts.push_back(line.text);
  return texts;
}

std::set<std::string> TextSample::characters() const {
  std::set<std::string> all;
  for (unsigned code = 0; code < seen.size(); ++code) {
    std::array<char, UNI_MAX_UTF8_BYTES_PER_CODE_POINT> bytes{};
    if (char *end = bytes.data(); seen[code] && llvm::ConvertCodePointToUTF8(code, end))
      all.emplace(bytes.data(), end);
  }
  return all;
}

} // namespace heddle
