// heddle-rewrite FORMAT TRANSLATOR [PAIR] < FILE > FILE
//
// Takes a file through its format with one of the test translators, or lists its units as JSON
// Lines if TRANSLATOR is "list". Warnings and errors go to standard error.

#include "runtime/documents/formats/Formats.h"
#include "tests/runtime/documents/TestTranslators.h"

#include <nlohmann/json.hpp>

#include <iostream>
#include <iterator>

namespace heddle::runtime {
namespace {

nlohmann::json describe(const Phrase &phrase) {
  constexpr const char *kinds[] = {"text", "atom", "opening", "closing", "anchor", "break"};
  nlohmann::json pieces = nlohmann::json::array();
  for (const Piece &piece : phrase)
    pieces.push_back(nlohmann::json::array({kinds[static_cast<int>(piece.kind)], piece.text}));
  return pieces;
}

nlohmann::json describe(const TextUnit &unit) {
  return {{"source", describe(unit.source)},
          {"line", unit.line},
          {"key", unit.key},
          {"context", unit.context},
          {"count", unit.count ? nlohmann::json(*unit.count) : nullptr},
          {"form", unit.form}};
}

void list(const Document &document) {
  for (const TextUnit &unit : document.units)
    std::cout << describe(unit) << '\n';
  for (const auto &[unit, target] : document.approved) {
    nlohmann::json record = describe(unit);
    record["approved"] = describe(target);
    std::cout << record << '\n';
  }
}

void rewrite(std::string_view format, std::string_view translator, std::string_view pair) {
  const std::size_t dash = pair.find('-');
  const Document document = formatNamed(format).read(
      {std::istreambuf_iterator<char>(std::cin), {}},
      {.source = std::string(pair.substr(0, dash)), .target = std::string(pair.substr(dash + 1))});
  if (translator == "list")
    return list(document);
  const WrittenDocument written = document.write(translateAll(document, translator));
  std::cout << written.bytes;
  for (const auto &[line, message] : written.warnings)
    std::cerr << "line " << line << ": warning: " << message << '\n';
}

} // namespace
} // namespace heddle::runtime

int main(int argc, char **argv) {
  if (argc < 3)
    return 2;
  std::ios::sync_with_stdio(false);
  try {
    heddle::runtime::rewrite(argv[1], argv[2], argc > 3 ? argv[3] : "en-de");
  } catch (const std::exception &error) {
    std::cerr << "error: " << error.what() << '\n';
    return 1;
  }
}
