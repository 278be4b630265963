// Finds the parts of a Word file through its relationships, as ECMA-376 Part 2 has them.
#pragma once

#include "runtime/documents/Document.h"
#include "runtime/documents/xml/XmlTree.h"
#include "runtime/documents/xml/ZipArchive.h"

#include <memory>

namespace heddle::runtime {

struct WordPartName {
  std::string name;
  std::size_t member;
};

struct WordPackage {
  /// Throws MalformedDocument, which says what the file is if it is no Word file.
  explicit WordPackage(std::string bytes);

  ZipArchive archive;
  /// The document; then its headers, footers, notes, comments, styles and numbering.
  std::vector<WordPartName> parts = {};
  bool isSigned = false;
};

/// Errors begin with the part's name.
std::unique_ptr<XmlTree> parseWordPart(std::string_view name, std::string_view xml);

} // namespace heddle::runtime
