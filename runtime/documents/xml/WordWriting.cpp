// Writes translations as the runs of a paragraph.

#include "runtime/documents/xml/WordParagraph.h"
#include "runtime/support/Utf8.h"

#include <algorithm>

namespace heddle::runtime {
namespace {

/// A run has elements for the characters that its text cannot hold.
std::string_view wordElementFor(char32_t c) {
  switch (c) {
  case U'\t':
    return "tab";
  case U'\n':
    return "br";
  case U'\u00ad':
    return "softHyphen";
  case U'\u2011':
    return "noBreakHyphen";
  default:
    return "";
  }
}

std::string wordRunContentOf(std::string_view text, std::string_view prefix,
                             const XmlEscaper &escaper) {
  std::string xml, pending;
  const auto flush = [&] {
    if (!pending.empty())
      xml += fmt::format("<{0}t xml:space=\"preserve\">{1}</{0}t>", prefix, escaper.text(pending));
    pending.clear();
  };
  for (const char32_t c : decodeUtf8(text)) {
    if (const std::string_view element = wordElementFor(c); element.empty()) {
      appendUtf8(pending, c == U'\r' ? U' ' : c);
    } else {
      flush();
      xml += fmt::format("<{}{}/>", prefix, element);
    }
  }
  flush();
  return xml;
}

void addWordItems(const WordParagraph &paragraph, std::size_t first, std::size_t last,
                  std::vector<WordItem> &items) {
  const std::span<const WordItem> some = std::span(paragraph.items).subspan(first, last - first);
  items.insert(items.end(), some.begin(), some.end());
}

void addWordTranslation(const WordParagraph &paragraph, const Phrase &target, XmlExtent base,
                        std::vector<WordItem> &items) {
  std::vector<XmlExtent> runs = {base};
  for (const Piece &piece : target) {
    if (piece.kind == Piece::Kind::Text) {
      items.push_back({.role = WordItem::Role::Text, .run = runs.back(), .text = piece.text});
      continue;
    }
    const WordMarkup &markup = paragraph.markups[piece.id];
    addWordItems(paragraph, markup.first, markup.last, items);
    if (piece.kind == Piece::Kind::Opening)
      runs.push_back(markup.run);
    else if (piece.kind == Piece::Kind::Closing)
      runs.pop_back();
  }
}

/// Where the end of a range has come before its start, the two change places.
void orderWordRanges(std::vector<WordItem> &items) {
  std::map<std::size_t, WordItem *> ends;
  for (WordItem &item : items) {
    if (item.role == WordItem::Role::RangeEnd)
      ends[item.key] = &item;
    else if (item.role == WordItem::Role::RangeStart && ends.contains(item.key))
      std::swap(item, *ends.extract(item.key).mapped());
  }
}

} // namespace

void WordPartEditor::replace(XmlExtent place, std::string text) {
  for (auto enclosed = changes.lower_bound(place.begin);
       enclosed != changes.end() && enclosed->first < place.end; enclosed = changes.erase(enclosed))
    changedBytes -= enclosed->second.text.size();
  changedBytes += text.size();
  changes[place.begin] = {place.end, std::move(text)};
}

void WordPartEditor::checkSize(std::size_t moreBytes) const {
  if (changedBytes + moreBytes > part.size() + maxDocumentBytes)
    throw MalformedDocument("its translation is too large: it would grow by over {} MiB",
                            maxDocumentBytes >> 20);
}

std::string WordPartEditor::copy(XmlExtent extent) const {
  std::string xml;
  for (auto change = changes.lower_bound(extent.begin);
       change != changes.end() && change->first < extent.end; ++change) {
    xml.append(XmlExtent{extent.begin, change->first}.in(part)).append(change->second.text);
    extent.begin = change->second.end;
  }
  return xml.append(extent.in(part));
}

std::string WordParagraph::write(std::span<const std::optional<Translation>> translations,
                                 const WordPartEditor &editor) const {
  std::vector<WordItem> written;
  std::size_t done = 0;
  for (const auto &[extent, unit] : passages) {
    if (!translations[unit])
      continue;
    addWordItems(*this, done, extent.first, written);
    addWordTranslation(*this, translations[unit]->target, extent.run, written);
    done = extent.last;
  }
  addWordItems(*this, done, items.size(), written);
  orderWordRanges(written);

  std::string xml;
  for (const WordItem &item : written) {
    const bool isText = item.role == WordItem::Role::Text;
    std::string start = editor.copy(item.run);
    if (isText && start.empty())
      start = fmt::format("<{}r>", editor.prefix);
    if (start.empty())
      xml += editor.copy(item.bytes);
    else
      xml += fmt::format("{}{}</{}>", start,
                         isText ? wordRunContentOf(item.text, prefixOfTag(start), editor.escaper)
                                : editor.copy(item.bytes),
                         nameOfTag(start));
    editor.checkSize(xml.size());
  }
  return xml;
}

} // namespace heddle::runtime
