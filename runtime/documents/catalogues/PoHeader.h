// The header of a PO file, which gives its language, its character set and its plural forms.
#pragma once

#include "runtime/documents/catalogues/PluralForms.h"
#include "runtime/documents/catalogues/PoSyntax.h"

#include <span>

namespace heddle::runtime {

struct PoHeader {
  /// As the file gives it, or empty.
  std::string language = {};
  /// Empty if neither the header nor the language tells them.
  std::vector<PluralForm> forms = {};
  /// These complete the header of a template, or add one, so that the file can hold translations.
  std::vector<Edit> completion = {};
};

/// `target` is a tag of BCP 47, or empty. Throws MalformedDocument if the catalogue is for another
/// language, if it is in another character set, or if its Plural-Forms are wrong.
PoHeader readPoHeader(std::string_view text, const LineIndex &lines,
                      std::span<const PoEntry> entries, std::string_view target);

/// For a file that is not UTF-8: throws MalformedDocument if its header tells what it is instead.
void refusePoCharset(std::string_view bytes);

} // namespace heddle::runtime
