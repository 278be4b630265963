#include "frontend/tokenizers/Alphabets.h"

#include "runtime/support/Unicode.h"
#include "runtime/support/Utf8.h"
#include "runtime/tokenizer/Codec.h"
#include "runtime/tokenizer/TokenizerTables.h"

#include <algorithm>
#include <bit>

namespace heddle {
namespace {

struct Alphabet {
  std::string_view language;
  /// Whether it also has the letters from A to Z.
  bool isLatin;
  std::string_view letters;
};

constexpr Alphabet alphabets[] = {
    {"cs", true, "ÁČĎÉĚÍŇÓŘŠŤÚŮÝŽáčďéěíňóřšťúůýž"},
    {"da", true, "ÅÆØåæø"},
    {"de", true, "ÄÖÜäöüß"},
    {"en", true, ""},
    {"es", true, "ÁÉÍÑÓÚÜáéíñóúü"},
    {"fi", true, "ÄÖäö"},
    {"fr", true, "ÀÂÇÈÉÊËÎÏÔŒÙÛàâçèéêëîïôœùûü"},
    {"hu", true, "ÁÉÍÓÖŐÚÜŰáéíóöőúüű"},
    {"it", true, "ÀÈÉÌÒÙàèéìòù"},
    {"nl", true, "éëïöü"},
    {"pl", true, "ĄĆĘŁŃÓŚŹŻąćęłńóśźż"},
    {"pt", true, "ÀÁÂÃÇÉÊÍÓÔÕÚàáâãçéêíóôõú"},
    {"ro", true, "ĂÂÎȘȚăâîșț"},
    {"ru", false, "АБВГДЕЁЖЗИЙКЛМНОПРСТУФХЦЧШЩЪЫЬЭЮЯабвгдеёжзийклмнопрстуфхцчшщъыьэюя"},
    {"sv", true, "ÅÄÖåäö"},
    {"tr", true, "ÇĞİÖŞÜçğıöşü"},
    {"uk", false, "АБВГҐДЕЄЖЗИІЇЙКЛМНОПРСТУФХЦЧШЩЬЮЯабвгґдеєжзиіїйклмнопрстуфхцчшщьюя"},
};

constexpr std::string_view latin = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";

} // namespace

std::string missingLetters(std::string_view tokenizer, std::string_view language) {
  const auto *alphabet = std::ranges::find(alphabets, language, &Alphabet::language);
  if (alphabet == std::end(alphabets) || tokenizer.empty())
    return "";
  const auto target =
      runtime::Codec::create(runtime::TokenizerTables::unpack(tokenizer).targetLexicon());

  std::string missing;
  for (std::string_view rest : {alphabet->isLatin ? latin : "", alphabet->letters}) {
    while (!rest.empty()) {
      // In UTF-8, a first byte's leading ones count the character's bytes.
      int bytes = std::max(1, std::countl_one(static_cast<unsigned char>(rest.front())));
      std::string_view letter = rest.substr(0, bytes);
      if (std::ranges::count(target->encode(letter), target->unknownToken()) > 0)
        missing.append(missing.empty() ? "" : " ").append(letter);
      rest.remove_prefix(bytes);
    }
  }
  return missing;
}

std::string unwritableLetters(std::string_view tokenizer, std::string_view language) {
  const std::u32string missing = runtime::decodeUtf8(missingLetters(tokenizer, language));
  std::u32string unwritable;
  for (const char32_t letter : missing)
    if (letter != U' ' && runtime::isOneOf(runtime::toLower(letter), missing))
      unwritable.append(unwritable.empty() ? U"" : U" ").push_back(letter);
  return runtime::encodeUtf8(unwritable);
}

} // namespace heddle
