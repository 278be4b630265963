#include "runtime/corpora/FileReader.h"
#include "runtime/corpora/Names.h"
#include "runtime/corpora/Readers.h"
#include "runtime/support/Ascii.h"
#include "runtime/support/CallbackGuard.h"
#include "runtime/support/Error.h"
#include "runtime/support/Language.h"
#include "runtime/support/Unicode.h"
#include "runtime/support/Utf8.h"

#include <expat.h>

#include <algorithm>
#include <numeric>

namespace heddle {
namespace {

/// What the bytes show the encoding to be, or null to believe the declaration. A file that has been
/// converted often still declares what it was.
const char *evidentEncoding(std::string_view start) {
  const std::string_view declaration = start.substr(0, start.find('>'));
  if (start.starts_with("\xff\xfe") || start.starts_with("\xfe\xff"))
    return "UTF-16";
  if (start.starts_with("\ufeff") ||
      runtime::lowerAscii(declaration).find("utf") != std::string::npos)
    return "UTF-8";
  return nullptr;
}

/// Tells Expat about windows-1252, in which Windows tools export. A trainer is a static program,
/// and so cannot load iconv's tables.
int describeEncoding(void *declared, const char *name, XML_Encoding *encoding) {
  const std::string lower = runtime::lowerAscii(name);
  if (lower != "windows-1252" && lower != "cp1252") {
    *static_cast<std::string *>(declared) = name;
    return XML_STATUS_ERROR;
  }
  // It differs from Latin-1 only in the bytes from 0x80 to 0x9f. A space stands for an unused one.
  constexpr std::u32string_view from0x80 = U"€ ‚ƒ„…†‡ˆ‰Š‹Œ Ž  ‘’“”•–—˜™š›œ žŸ";
  static_assert(from0x80.size() == 0x20);
  std::iota(std::begin(encoding->map), std::end(encoding->map), 0);
  std::ranges::transform(from0x80, encoding->map + 0x80,
                         [](char32_t c) { return c == U' ' ? -1 : static_cast<int>(c); });
  return XML_STATUS_OK;
}

/// Without a namespace's prefix.
std::string localName(std::string_view name) {
  return runtime::lowerAscii(name.substr(name.find(':') + 1));
}

std::string attributeOf(const char **attributes, std::string_view name) {
  for (; *attributes != nullptr; attributes += 2)
    if (localName(attributes[0]) == name)
      return attributes[1];
  return "";
}

/// The inline elements that hold the original document's markup, rather than text.
bool holdsMarkup(std::string_view element) {
  return element == "bpt" || element == "ept" || element == "it" || element == "ph" ||
         element == "ut";
}

/// Whether two texts, with only a placeholder such as a line break between them, would run two
/// words together. Scripts that are written without spaces need none.
bool needsSpaceBetween(std::string_view before, std::string_view after) {
  constexpr std::size_t longestCharacter = 4;
  if (before.empty())
    return false;
  before.remove_prefix(before.size() - std::min(before.size(), longestCharacter));
  const char32_t last = runtime::decodeUtf8(before).back();
  const char32_t next = runtime::decodeUtf8(after.substr(0, longestCharacter)).front();
  return (runtime::isSpacedAlphanumeric(last) || runtime::isMark(last) ||
          runtime::isOneOf(last, U".,:;!?…%)]”।؟،")) &&
         (runtime::isSpacedAlphanumeric(next) || runtime::isOneOf(next, U"([„¿¡"));
}

class TmxReader : public runtime::CallbackGuard<TmxReader> {
public:
  TmxReader(const Corpus &corpus, const PairHandler &use)
      : bytes(corpus.source), records(corpus, use) {}

  void read() {
    std::string_view block = bytes.read();
    if (block.empty())
      return;
    parser.reset(XML_ParserCreate(evidentEncoding(block)));
    if (!parser)
      throw std::bad_alloc();
    XML_SetUserData(parser.get(), this);
    XML_SetElementHandler(parser.get(), call<&TmxReader::open>, call<&TmxReader::close>);
    XML_SetCharacterDataHandler(parser.get(), call<&TmxReader::addText>);
    XML_SetUnknownEncodingHandler(parser.get(), describeEncoding, &unknownEncoding);
    // Without these two, Expat leaves out an entity whose text is in another file.
    XML_SetSkippedEntityHandler(parser.get(), call<&TmxReader::refuseUndeclaredEntity>);
    XML_SetExternalEntityRefHandler(parser.get(),
                                    [](XML_Parser, const char *, const char *, const char *,
                                       const char *) -> int { return XML_STATUS_ERROR; });
    for (; !block.empty(); block = bytes.read())
      feed(block);
    feed({});
    records.finish();
  }

private:
  friend CallbackGuard;
  void stopParser() { XML_StopParser(parser.get(), XML_FALSE); }

  void feed(std::string_view block) {
    if (XML_Parse(parser.get(), block.data(), static_cast<int>(block.size()), block.empty()) ==
        XML_STATUS_OK)
      return;
    rethrowFailure();
    if (!unknownEncoding.empty())
      throw Error(
          "{} is in the encoding {}; export it as UTF-8, UTF-16, ISO-8859-1 or windows-1252",
          bytes.name(), unknownEncoding);
    if (XML_GetErrorCode(parser.get()) == XML_ERROR_EXTERNAL_ENTITY_HANDLING)
      throw Error("{}, line {}: an entity stands for another file, which is not read; put its text "
                  "in its place",
                  bytes.name(), line());
    throw Error("{}, line {}: {}: {}", bytes.name(), line(),
                block.empty() ? "the XML breaks off" : "invalid XML",
                XML_ErrorString(XML_GetErrorCode(parser.get())));
  }

  [[nodiscard]] std::int64_t line() const { return XML_GetCurrentLineNumber(parser.get()); }

  void open(const char *name, const char **attributes) {
    const std::string element = localName(name);
    if (!std::exchange(rooted, true) && element != "tmx")
      throw Error("{} is XML, but not TMX: it begins with <{}>", bytes.name(), name);
    if (inSegment) {
      afterPlaceholder |= element == "ph";
      markupDepth += markupDepth > 0 || holdsMarkup(element) ? 1 : 0;
    } else if (element == "header") {
      sourceLanguage = attributeOf(attributes, "srclang");
    } else if (element == "tu") {
      unitLine = line();
      languages.clear();
      texts.clear();
    } else if (element == "tuv") {
      openVariant(attributeOf(attributes, "lang"));
    } else {
      inSegment = element == "seg" && !texts.empty();
    }
  }

  /// A unit may have several variants in one language, which are translations of equal standing.
  void openVariant(const std::string &language) {
    current = std::ranges::find(languages, runtime::lowerAscii(language), runtime::lowerAscii) -
              languages.begin();
    if (current == languages.size()) {
      languages.push_back(language);
      texts.emplace_back();
    }
    texts[current].emplace_back();
  }

  void refuseUndeclaredEntity(const char *name, int isParameterEntity) {
    if (inSegment && markupDepth == 0 && isParameterEntity == 0)
      throw Error("{}, line {}: the entity &{}; is not declared in this file, and is none of XML's "
                  "own; write its character, or that character's number, as in &#252;",
                  bytes.name(), line(), name);
  }

  void close(const char *name) {
    const std::string element = localName(name);
    if (markupDepth > 0) {
      --markupDepth;
    } else if (element == "seg") {
      inSegment = false;
    } else if (element == "tu" && !languages.empty()) {
      assumeDirection();
      records.add(languages, texts, unitLine);
    }
  }

  void addText(const char *text, int size) {
    if (!inSegment || markupDepth > 0 || size == 0)
      return;
    std::string &segment = texts[current].back();
    if (std::exchange(afterPlaceholder, false) &&
        needsSpaceBetween(segment, std::string_view(text, size)))
      segment += ' ';
    segment.append(text, size);
  }

  /// Without being told, from the header's source language into the only other.
  void assumeDirection() {
    Sides &sides = records.sides;
    if (!sides.pair.empty() || !sides.columns.empty() || languages.size() != 2)
      return;
    const auto primary = [](const std::string &tag) { return languagesOf(tag)[0]; };
    for (const int source : {0, 1})
      if (runtime::isSameLanguage(languages[source], sourceLanguage))
        sides.pair = primary(languages[source]) + '-' + primary(languages[1 - source]);
  }

  ByteReader bytes;
  NamedRecords records;
  std::unique_ptr<XML_ParserStruct, void (*)(XML_Parser)> parser{nullptr, XML_ParserFree};

  std::string unknownEncoding, sourceLanguage;
  /// The open unit's languages, its texts in each, and the index of the open variant's language.
  NameList languages;
  std::vector<NameList> texts;
  std::size_t current = 0;
  std::int64_t unitLine = 0;
  bool rooted = false, inSegment = false, afterPlaceholder = false;
  int markupDepth = 0;
};

} // namespace

void readTmx(const Corpus &corpus, const PairHandler &use) { TmxReader(corpus, use).read(); }

} // namespace heddle
