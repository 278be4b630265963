#include "runtime/documents/xml/XmlWriting.h"

#include "runtime/support/Unicode.h"
#include "runtime/support/Utf8.h"

#include <fmt/format.h>

namespace heddle::runtime {
namespace {

std::string escapeForXml(const XmlEscaper &escaper, std::string_view plain, Text referenced) {
  std::string xml;
  for (const char32_t c : decodeUtf8(plain)) {
    if (isOneOf(c, U"<>&"))
      xml += c == U'<' ? "&lt;" : c == U'>' ? "&gt;" : "&amp;";
    else if ((c < U' ' && !isOneOf(c, U"\t\n\r")) || c == 0xfffe || c == 0xffff)
      xml += ' ';
    else if (isOneOf(c, referenced) || (escaper.isAsciiOnly && c >= 0x80))
      xml += fmt::format("&#{};", static_cast<std::uint32_t>(c));
    else if (c == U'\n')
      xml += escaper.lineEnding;
    else
      appendUtf8(xml, c);
  }
  return xml;
}

} // namespace

// A parser reads a carriage return as a line feed, and in an attribute it reads both as a space.
std::string XmlEscaper::text(std::string_view plain) const {
  return escapeForXml(*this, plain, U"\r");
}

std::string XmlEscaper::attribute(std::string_view plain) const {
  return escapeForXml(*this, plain, U"\r\n\t\"'");
}

std::string_view nameOfTag(std::string_view tag) {
  return tag.substr(1, tag.find_first_of(" \t\r\n/>") - 1);
}

std::string_view prefixOfTag(std::string_view tag) {
  const std::string_view name = nameOfTag(tag);
  return name.substr(0, name.find(':') + 1);
}

std::vector<SpelledAttribute> attributesOfTag(std::string_view tag) {
  std::vector<SpelledAttribute> attributes;
  for (std::uint32_t begin = 1 + nameOfTag(tag).size();;) {
    const std::size_t name = tag.find_first_not_of(xmlSpaces, begin);
    if (tag[name] == '/' || tag[name] == '>')
      return attributes;
    const std::uint32_t opening = tag.find_first_of("\"'", name);
    const std::uint32_t closing = tag.find(tag[opening], opening + 1);
    attributes.push_back({.name = tag.substr(name, tag.find_first_of(" \t\r\n=", name) - name),
                          .whole = {begin, closing + 1},
                          .value = {opening + 1, closing}});
    begin = closing + 1;
  }
}

std::string withAttribute(std::string_view tag, std::string_view name, std::string_view value) {
  const std::string escaped = XmlEscaper{.isAsciiOnly = true}.attribute(value);
  std::size_t end = 1 + nameOfTag(tag).size();
  for (const SpelledAttribute &each : attributesOfTag(tag)) {
    if (each.name == name)
      return std::string(tag).replace(each.value.begin, each.value.in(tag).size(), escaped);
    end = each.whole.end;
  }
  return std::string(tag).insert(end, fmt::format(" {}=\"{}\"", name, escaped));
}

std::string withoutAttribute(std::string_view tag, std::string_view name) {
  for (const SpelledAttribute &each : attributesOfTag(tag))
    if (each.name == name)
      return std::string(tag).erase(each.whole.begin, each.whole.in(tag).size());
  return std::string(tag);
}

std::string elementOf(std::string_view tag, std::string_view content) {
  const std::string_view start = tag.substr(0, tag.find_last_not_of(" \t\r\n/>") + 1);
  return fmt::format("{}>{}</{}>", start, content, nameOfTag(tag));
}

} // namespace heddle::runtime
