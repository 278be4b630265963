#include "runtime/core/Error.h"
#include "runtime/formats/ByteReader.h"
#include "runtime/formats/corpus/Names.h"
#include "runtime/formats/corpus/Readers.h"

#include <expat.h>

#include <algorithm>
#include <exception>

namespace heddle {
namespace {

/// What the bytes show the encoding to be, or null to believe the declaration. A file that has been
/// converted often still declares what it was.
const char *evidentEncoding(std::string_view start) {
  const std::string_view declaration = start.substr(0, start.find('>'));
  if (start.starts_with("\xff\xfe") || start.starts_with("\xfe\xff"))
    return "UTF-16";
  if (start.starts_with("\ufeff") || lowered(declaration).find("utf") != std::string::npos)
    return "UTF-8";
  return nullptr;
}

/// Without a namespace's prefix.
std::string localName(std::string_view name) { return lowered(name.substr(name.find(':') + 1)); }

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

class TmxReader {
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
    for (; !block.empty(); block = bytes.read())
      feed(block);
    feed({});
    records.finish();
  }

private:
  /// Exceptions must not pass through Expat, which is C.
  template <auto method, class... Arguments>
  static void call(void *self, Arguments... arguments) {
    auto &reader = *static_cast<TmxReader *>(self);
    try {
      if (!reader.failure)
        (reader.*method)(arguments...);
    } catch (...) {
      reader.failure = std::current_exception();
      XML_StopParser(reader.parser.get(), XML_FALSE);
    }
  }

  void feed(std::string_view block) {
    if (XML_Parse(parser.get(), block.data(), static_cast<int>(block.size()), block.empty()) ==
        XML_STATUS_OK)
      return;
    if (failure)
      std::rethrow_exception(failure);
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
      languages.push_back(attributeOf(attributes, "lang"));
      texts.emplace_back();
    } else {
      inSegment = element == "seg" && !texts.empty();
    }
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
    // A placeholder, such as a line break, may be all that divides two words.
    std::string &segment = texts.back();
    const auto isLetter = [](char c) { return (c | ' ') >= 'a' && (c | ' ') <= 'z'; };
    if (std::exchange(afterPlaceholder, false) && !segment.empty() && isLetter(*text) &&
        (isLetter(segment.back()) ||
         std::string_view(".,:;!?").find(segment.back()) != std::string_view::npos))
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
      if (primary(languages[source]) == primary(sourceLanguage))
        sides.pair = primary(languages[source]) + '-' + primary(languages[1 - source]);
  }

  ByteReader bytes;
  NamedRecords records;
  std::unique_ptr<XML_ParserStruct, void (*)(XML_Parser)> parser{nullptr, XML_ParserFree};
  std::exception_ptr failure;

  std::string sourceLanguage;
  /// Of the unit that is open.
  NameList languages, texts;
  std::int64_t unitLine = 0;
  bool rooted = false, inSegment = false, afterPlaceholder = false;
  int markupDepth = 0;
};

} // namespace

void readTmx(const Corpus &corpus, const PairHandler &use) { TmxReader(corpus, use).read(); }

} // namespace heddle
