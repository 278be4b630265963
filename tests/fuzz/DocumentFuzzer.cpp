// In every format, any bytes are either refused with a message, or come back as they were if
// nothing is translated, and can be read again if everything is.
#include "runtime/documents/formats/Formats.h"
#include "runtime/session/PhraseSegment.h"
#include "tests/fuzz/Require.h"
#include "tests/runtime/documents/TestTranslators.h"

namespace heddle::properties {

static void checkFormat(const runtime::DocumentFormat &format, const std::string &bytes) {
  using namespace runtime;
  const DocumentLanguages languages{.source = "en", .target = "de"};
  Document document;
  try {
    document = format.read(bytes, languages);
  } catch (const MalformedDocument &) {
    return;
  }
  require(document.write(translateAll(document, "none")).bytes == bytes, "other bytes are copied");
  for (const TextUnit &unit : document.units) {
    const PhraseSegment segment(unit.source);
    const std::optional<Phrase> same = segment.read(segment.text);
    require(same && spell(*same) == spell(unit.source), "a unit's pairs are well nested");
    if (const std::optional<Phrase> found = findPieces(spell(unit.source), unit.source))
      require(spell(*found) == spell(unit.source), "a memory's text is kept");
  }
  std::ignore = format.read(document.write(translateAll(document, "reverse")).bytes, languages);
}

} // namespace heddle::properties

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer looks for this name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t *data, std::size_t size) {
  for (const auto &format : heddle::runtime::documentFormats().subspan(1))
    heddle::properties::checkFormat(format, {reinterpret_cast<const char *>(data), size});
  return 0;
}
