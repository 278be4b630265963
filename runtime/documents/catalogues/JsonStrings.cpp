#include "runtime/documents/catalogues/JsonStrings.h"

#include "runtime/documents/Document.h"
#include "runtime/documents/Edits.h"
#include "runtime/support/Utf8.h"

#include <nlohmann/json.hpp>

namespace heddle::runtime {
namespace {

/// Every string has a copy of its path, which must not make memory grow faster than the file.
constexpr std::size_t maxJsonPathBytes = 200;

std::string shortenJsonPath(std::string_view path) {
  std::string shortened(path.substr(0, maxJsonPathBytes));
  repairUtf8(shortened);
  return path.size() > maxJsonPathBytes ? shortened + "…" : shortened;
}

class JsonScanner {
public:
  explicit JsonScanner(std::string_view text) : text(text) {}

  std::vector<JsonString> scan() && {
    do {
      if (!readValue())
        closeContainers();
      if (!open.empty())
        beginMember();
    } while (!open.empty());
    if (skipSpace(); position < text.size())
      fail("there is more after the end of the JSON value; a catalogue is one value, and JSON "
           "Lines are not read");
    return std::move(strings);
  }

private:
  struct Container {
    char closer;
    /// The length of the container's own path.
    std::size_t pathSize;
    std::size_t members = 0;
    std::string name = {};
  };

  [[noreturn]] void fail(std::string_view cause) const {
    const std::size_t place = std::min(position, text.find_last_not_of(" \t\r\n") + 1);
    throw MalformedDocument("line {}: {}", LineIndex(text).lineAt(place), cause);
  }

  void skipSpace() {
    while (true) {
      position = std::min(text.find_first_not_of(" \t\r\n", position), text.size());
      const std::string_view rest = text.substr(position);
      if (rest.starts_with("//")) {
        position += std::min(rest.find_first_of("\r\n"), rest.size());
      } else if (rest.starts_with("/*")) {
        const std::size_t end = rest.find("*/", 2);
        if (end == std::string_view::npos)
          fail("a comment lacks its closing */");
        position += end + 2;
      } else {
        return;
      }
    }
  }

  bool isAt(char c) {
    skipSpace();
    return text.substr(position).starts_with(c);
  }

  bool take(char c) {
    const bool isNext = isAt(c);
    position += isNext ? 1 : 0;
    return isNext;
  }

  std::string readString() {
    const std::size_t begin = position;
    bool hasEscapes = false;
    for (++position; position < text.size() && text[position] != '"'; ++position) {
      if (text[position] == '\n' || text[position] == '\r')
        break;
      if (static_cast<unsigned char>(text[position]) < ' ')
        fail("a string has a tab or another control character, which must be escaped");
      if (text[position] == '\\') {
        hasEscapes = true;
        ++position;
      }
    }
    if (position >= text.size() || text[position] != '"')
      fail("a string lacks its closing quotation mark");
    const std::string_view literal = text.substr(begin, ++position - begin);
    if (!hasEscapes)
      return std::string(literal.substr(1, literal.size() - 2));
    const auto value = nlohmann::json::parse(literal, nullptr, /*allow_exceptions=*/false);
    if (!value.is_string())
      fail("a string has an invalid escape, or half of a surrogate pair");
    return value.get<std::string>();
  }

  void addString() {
    const std::size_t begin = position;
    std::string value = readString();
    strings.push_back({.begin = begin,
                       .end = position,
                       .value = std::move(value),
                       .path = shortenJsonPath(path),
                       .depth = open.size(),
                       .entry = open.empty() ? 0 : open[0].members,
                       .entryName = open.empty() ? "" : open[0].name,
                       .field = open.size() < 2 ? "" : open[1].name});
  }

  /// Returns true if the value is a container with members, which are then still to be read.
  bool readValue() {
    if (isAt('"')) {
      addString();
      return false;
    }
    if (isAt('{') || isAt('[')) {
      if (std::ssize(open) == maxDocumentDepth)
        fail(fmt::format("objects and arrays are nested more than {} deep", maxDocumentDepth));
      const char closer = text[position++] == '{' ? '}' : ']';
      if (take(closer))
        return false;
      open.push_back({.closer = closer, .pathSize = path.size()});
      return true;
    }
    const std::string_view word =
        text.substr(position, text.find_first_of(" \t\r\n,/[]{}\"", position) - position);
    if (!nlohmann::json::accept(word))
      fail("expected a value: a string in double quotation marks, a number, an object, an array, "
           "true, false or null");
    position += word.size();
    return false;
  }

  /// Goes on from the end of a value to the next member, or to the end of the outermost value.
  void closeContainers() {
    for (; !open.empty() && !take(','); open.pop_back())
      if (!take(open.back().closer))
        fail(fmt::format("expected ',' or '{}'", open.back().closer));
  }

  void beginMember() {
    Container &container = open.back();
    if (isAt(container.closer))
      fail(fmt::format("JSON allows no comma before '{}'", container.closer));
    if (container.closer == '}') {
      if (!isAt('"'))
        fail("expected a key in double quotation marks");
      container.name = shortenJsonPath(readString());
      if (!take(':'))
        fail("expected ':' after a key");
    }
    path.resize(container.pathSize);
    path += open.size() > 1 ? "." : "";
    path += container.closer == '}' ? container.name : std::to_string(container.members);
    ++container.members;
  }

  std::string_view text;
  std::size_t position = 0;
  std::vector<Container> open;
  std::string path;
  std::vector<JsonString> strings;
};

} // namespace

std::vector<JsonString> findJsonStrings(std::string_view text) { return JsonScanner(text).scan(); }

} // namespace heddle::runtime
