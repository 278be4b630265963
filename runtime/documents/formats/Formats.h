// Which format a file has, and how its bytes become a Document.
#pragma once

#include "runtime/documents/Document.h"

namespace heddle::runtime {

struct DocumentFormat {
  /// As `--format` has it.
  std::string_view name;
  /// In lower case, each with its full stop and a space after it.
  std::string_view extensions;
  /// Null for lines, which are translated as they arrive.
  Document (*reader)(std::string, const DocumentLanguages &);
  /// If not null, it takes the place of `reader` for a string that has been decoded.
  Document (*stringReader)(std::string, const DocumentLanguages &) = nullptr;
  bool isBinary = false;

  [[nodiscard]] bool isLines() const { return reader == nullptr; }
  /// Whether a file of this name has one of the `extensions`.
  [[nodiscard]] bool fits(std::string_view fileName) const;
  /// Why a translation in this format cannot be right in a file of this name, if it cannot.
  [[nodiscard]] std::optional<std::string> faultOfOutput(std::string_view fileName) const;
  /// Reads a whole file. Text is UTF-8, or UTF-16 with a byte-order mark, and is written as it was
  /// read. If it `isDecoded`, it is a program's string, whose encoding no HTML in it can declare.
  /// Throws MalformedDocument.
  [[nodiscard]] Document read(std::string bytes, const DocumentLanguages &languages,
                              bool isDecoded = false) const;
};

/// Lines come first.
std::span<const DocumentFormat> documentFormats();
/// Throws Error, which lists the names.
const DocumentFormat &formatNamed(std::string_view name);
/// The format that a file's extension tells, or lines. Throws Error if it tells one that heddle
/// lacks.
const DocumentFormat &formatOfFile(std::string_view fileName);
/// Throws MalformedDocument, for a file of more than `maxDocumentBytes`.
[[noreturn]] void refuseLargeDocument();
/// Throws MalformedDocument if `start`, the first bytes of a text, shows that it is none.
void refuseBinaryFormats(std::string_view start);

} // namespace heddle::runtime
