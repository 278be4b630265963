#include "runtime/documents/formats/Formats.h"

#include "runtime/documents/Edits.h"
#include "runtime/documents/Readers.h"
#include "runtime/documents/catalogues/PoHeader.h"
#include "runtime/support/Transcoder.h"
#include "runtime/support/Unicode.h"
#include "runtime/support/Utf8.h"

#include <fmt/ranges.h>
#include <utf8cpp/utf8.h>

#include <algorithm>

namespace heddle::runtime {
namespace {

constexpr DocumentFormat knownFormats[] = {
    {.name = "lines", .extensions = ".txt ", .reader = nullptr},
    {.name = "paragraphs", .extensions = "", .reader = readParagraphs},
    {.name = "markdown", .extensions = ".md .markdown .mdown .mkd ", .reader = readMarkdown},
    {.name = "html",
     .extensions = ".html .htm .xhtml ",
     .reader = readHtml,
     .stringReader = readDecodedHtml},
    {.name = "srt", .extensions = ".srt ", .reader = readSrt},
    {.name = "vtt", .extensions = ".vtt ", .reader = readWebVtt},
    {.name = "po", .extensions = ".po .pot ", .reader = readPo},
    {.name = "xliff", .extensions = ".xlf .xliff ", .reader = readXliff},
    {.name = "json", .extensions = ".json .arb ", .reader = readJson},
    {.name = "docx", .extensions = ".docx .docm .dotx ", .reader = readDocx, .isBinary = true}};

/// Formats that heddle lacks. Taken for lines, a file of one would be damaged.
struct LackedFormat {
  std::string_view extensions, name, remedy;
};
constexpr std::string_view viaWord = "save it as DOCX", viaXliff = "convert it to XLIFF or PO";
constexpr LackedFormat lackedFormats[] = {
    {".pdf ", "PDF", "translate the file that it was made from, or its text"},
    {".doc .dot ", "Word 97", viaWord},
    {".odt .ott .fodt ", "OpenDocument text", viaWord},
    {".rtf ", "RTF", viaWord},
    {".pages ", "Pages", viaWord},
    {".ppt .pptx .odp .key ", "a presentation", viaXliff},
    {".xls .xlsx .ods ", "a workbook", viaXliff},
    {".csv ", "CSV", "save it with tabs between its cells, which are kept"},
    {".epub ", "EPUB", "unpack it, and translate its XHTML files"},
    {".mo .gmo ", "a compiled gettext catalogue", "convert it to PO with msgunfmt"},
    {".ass .ssa ", "SubStation Alpha", "convert it to SRT"},
    {".ttml .dfxp .sub .sbv ", "a kind of subtitles", "convert it to SRT or WebVTT"},
    {".xml .svg .resx .tmx .dita .idml ", "XML", viaXliff},
    {".ts ", "Qt Linguist's XML or TypeScript", viaXliff},
    {".yaml .yml ", "YAML", viaXliff},
    {".toml .ini .properties .strings .stringsdict .xcstrings .ftl ", "a file of keys and values",
     viaXliff},
    {".ipynb ", "a Jupyter notebook", "convert it to Markdown"},
    {".tex .rst .adoc .mdx ", "a markup language other than Markdown and HTML", viaXliff},
    {".gz .zst .xz .bz2 .zip ", "packed", "unpack it"}};

bool lists(std::string_view extensions, std::string_view fileName) {
  const std::size_t stop = fileName.rfind('.');
  if (stop == std::string_view::npos)
    return false;
  const std::u32string extension = inLowerCase(decodeUtf8(fileName.substr(stop)));
  return !isOneOf(U' ', extension) &&
         extensions.find(encodeUtf8(extension) + ' ') != std::string_view::npos;
}

/// How a text was saved.
struct SavedEncoding {
  explicit SavedEncoding(std::string_view bytes) {
    for (const std::string_view each : {"\xef\xbb\xbf", "\xff\xfe", "\xfe\xff"})
      if (bytes.starts_with(each))
        mark = each;
  }

  [[nodiscard]] bool isUtf16() const { return mark.size() == 2; }

  [[nodiscard]] std::string decode(std::string bytes) const {
    if (isUtf16()) {
      Transcoder transcoder;
      bytes = transcoder.feed(bytes);
      bytes += transcoder.finish();
    }
    return std::move(bytes.erase(0, mark.empty() ? 0 : std::string_view("\ufeff").size()));
  }

  [[nodiscard]] std::string encode(std::string text) const {
    if (!isUtf16())
      return std::move(text.insert(0, mark));
    std::string bytes(mark);
    const bool isLittleEndian = mark.front() == '\xff';
    for (const char16_t unit : utf8::utf8to16(text)) {
      bytes += static_cast<char>(isLittleEndian ? unit : unit >> 8);
      bytes += static_cast<char>(isLittleEndian ? unit >> 8 : unit);
    }
    return bytes;
  }

  std::string_view mark;
};

void checkEncoding(std::string_view text) {
  if (!findEncodingFault(text))
    return;
  const LineIndex lines(text);
  for (std::int64_t line = 1;; ++line) {
    const std::size_t begin = lines.beginningOf(line);
    if (const auto fault =
            findEncodingFault(text.substr(begin, lines.beginningOf(line + 1) - begin)))
      throw MalformedDocument("line {}: {}", line, *fault);
  }
}

} // namespace

bool DocumentFormat::fits(std::string_view fileName) const { return lists(extensions, fileName); }

std::optional<std::string> DocumentFormat::faultOfOutput(std::string_view fileName) const {
  // No other format's text could be right in one of these.
  for (const std::string_view other : {"po", "xliff", "docx"})
    if (name != other && formatNamed(other).fits(fileName))
      return fmt::format("its extension says {}, but the input is {}, and keeps its format", other,
                         name);
  return std::nullopt;
}

Document DocumentFormat::read(std::string bytes, const DocumentLanguages &languages,
                              bool isDecoded) const {
  if (bytes.size() > maxDocumentBytes)
    refuseLargeDocument();
  if (isBinary)
    return reader(std::move(bytes), languages);

  refuseBinaryFormats(bytes);
  const SavedEncoding encoding(bytes);
  std::string text = encoding.decode(std::move(bytes));
  if (reader == readPo && findEncodingFault(text))
    refusePoCharset(text);
  checkEncoding(text);
  Document document =
      (isDecoded && stringReader ? stringReader : reader)(std::move(text), languages);
  document.write = [encoding, write = std::move(document.write)](auto translations) {
    WrittenDocument written = write(translations);
    written.bytes = encoding.encode(std::move(written.bytes));
    return written;
  };
  return document;
}

std::span<const DocumentFormat> documentFormats() { return knownFormats; }

const DocumentFormat &formatNamed(std::string_view name) {
  std::vector<std::string_view> names;
  for (const DocumentFormat &format : knownFormats) {
    if (format.name == name)
      return format;
    names.push_back(format.name);
  }
  throw Error("there is no format '{:.40}'; the formats are {}", name, fmt::join(names, ", "));
}

const DocumentFormat &formatOfFile(std::string_view fileName) {
  for (const DocumentFormat &format : knownFormats)
    if (format.fits(fileName))
      return format;
  for (const auto &[extensions, name, remedy] : lackedFormats)
    if (lists(extensions, fileName))
      throw Error("{} is {}, which heddle does not translate; {}", fileName, name, remedy);
  return knownFormats[0];
}

void refuseLargeDocument() {
  throw MalformedDocument("it is too large: a document may have at most {} MiB",
                          maxDocumentBytes >> 20);
}

void refuseBinaryFormats(std::string_view start) {
  static constexpr std::pair<std::string_view, std::string_view> signatures[] = {
      {"%PDF-", "PDF, which heddle does not translate"},
      {"{\\rtf1", "RTF, which heddle does not translate"},
      {"\xd0\xcf\x11\xe0", "an Office 97 file, which heddle does not translate"},
      {"PK\3\4", "a zip archive; if it is a Word file, its format is docx"}};
  for (const auto &[signature, what] : signatures)
    if (start.starts_with(signature))
      throw MalformedDocument("it is {}", what);
}

} // namespace heddle::runtime
