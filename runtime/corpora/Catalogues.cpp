// PO and XLIFF files as corpora.
#include "runtime/corpora/FileReader.h"
#include "runtime/corpora/Names.h"
#include "runtime/corpora/Readers.h"
#include "runtime/documents/formats/Formats.h"
#include "runtime/support/Language.h"

namespace heddle {
namespace {

/// Whether a line near the start begins an entry. Without its zeros, UTF-16 reads as ASCII.
bool opensLikePo(const std::filesystem::path &path) {
  std::string opening = "\n" + std::string(ByteReader(path).read());
  std::erase_if(opening, [](unsigned char c) { return c == 0 || c > '~'; });
  return opening.find("\nmsgid \"") != std::string::npos;
}

/// The format of a catalogue, or null.
const runtime::DocumentFormat *catalogueFormatOf(const std::filesystem::path &path) {
  const std::string extension = extensionOf(path), opening = openingOf(path);
  if (extension == ".po" || extension == ".pot" || (extension.empty() && opensLikePo(path)))
    return &runtime::formatNamed("po");
  if (extension == ".xlf" || extension == ".xliff" ||
      (opening.starts_with('<') && opening.find("<xliff") != std::string::npos))
    return &runtime::formatNamed("xliff");
  return nullptr;
}

void checkLanguage(const Corpus &corpus, const std::string &tag, int side) {
  const std::string wanted = languagesOf(corpus.sides.pair)[side];
  if (!wanted.empty() && !tag.empty() && !runtime::isSameLanguage(tag, wanted))
    throw Error("{} translates {} '{}', and not '{}'", corpus.name(), side == 0 ? "from" : "into",
                tag, wanted);
}

/// The text alone, as inline codes are another file's markup.
std::string textOf(const runtime::Phrase &phrase) {
  using Kind = runtime::Piece::Kind;
  std::string text;
  for (const runtime::Piece &piece : phrase)
    text += piece.kind == Kind::Text                                ? piece.text
            : piece.kind == Kind::Break || piece.kind == Kind::Atom ? " "
                                                                    : "";
  return onOneLine(text);
}

} // namespace

std::optional<runtime::Document> readCatalogue(const Corpus &corpus) {
  const runtime::DocumentFormat *format = catalogueFormatOf(corpus.source);
  if (format == nullptr)
    return std::nullopt;
  ByteReader reader(corpus.source);
  std::string bytes;
  for (std::string_view block;
       bytes.size() <= runtime::maxDocumentBytes && !(block = reader.read()).empty();)
    bytes += block;
  try {
    runtime::Document catalogue = format->read(std::move(bytes), {});
    checkLanguage(corpus, catalogue.sourceLanguage, 0);
    checkLanguage(corpus, catalogue.targetLanguage, 1);
    return catalogue;
  } catch (const runtime::MalformedDocument &error) {
    throw Error("{}: {}", corpus.name(), error.what());
  }
}

void readApproved(const runtime::Document &catalogue, const PairHandler &use) {
  for (const auto &[unit, target] : catalogue.approved)
    if (!unit.isForPeople)
      use({.source = textOf(unit.source), .target = textOf(target), .line = unit.line});
}

} // namespace heddle
