#include "frontend/tokenizers/TokenList.h"

#include "runtime/support/Error.h"
#include "runtime/support/Utf8.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/StringRef.h>
#include <nlohmann/json.hpp>

#include <algorithm>

namespace heddle {
namespace {

using nlohmann::json;
using runtime::Merge;
using runtime::Token;

/// The bytes that a name of byte-level BPE stands for. A printable byte is written as the character
/// of its number, and the others as the characters from 256 on. Any other name is plain text.
std::string bytesNamed(const std::string &name) {
  static const std::map<char32_t, char> bytes = [] {
    std::map<char32_t, char> table;
    for (char32_t byte = 0, spare = 256; byte < 256; ++byte) {
      const bool isPrintable = (byte > 32 && byte < 127) || (byte > 160 && byte != 173);
      table[isPrintable ? byte : spare++] = static_cast<char>(byte);
    }
    return table;
  }();
  std::string text;
  for (const char32_t c : runtime::decodeUtf8(name)) {
    if (!bytes.contains(c))
      return name;
    text += bytes.at(c);
  }
  return text;
}

std::vector<std::string> spellingsOf(const TokenList &list, int64_t rows) {
  std::vector<std::string> spellings(rows);
  std::vector<const std::string *> names(rows);
  for (const auto &[name, id] : list.ids) {
    const bool isControl = list.controls.contains(name);
    if (id >= rows && isControl && name != list.unknown)
      continue;
    if (id >= rows)
      throw Error("{} does not fit the weights: it has {} tokens, '{}' being {}, but the model's "
                  "vocabulary has only {}",
                  list.file, list.ids.size(), name, id, rows);
    if (const std::string *other = std::exchange(names[id], &name))
      throw Error("{} gives both '{}' and '{}' the id {}", list.file, *other, name, id);
    if (!isControl)
      spellings[id] = list.scheme == TokenList::Scheme::MergedBytes ? bytesNamed(name) : name;
  }
  for (const auto &[text, added] : list.readableAdditions(rows)) {
    if (list.ids.contains(text))
      continue;
    if (const std::string *other = names[added.token])
      throw Error("{} gives '{}' the id {}, which is that of the added token '{}'", list.file,
                  *other, added.token, text);
    spellings[added.token] = text;
  }
  return spellings;
}

std::vector<Merge> mergesOf(const TokenList &list) {
  // There may be half a million merges, each with three names to look up.
  llvm::DenseMap<llvm::StringRef, Token> ids(list.ids.size());
  for (const auto &[name, id] : list.ids)
    ids[name] = id;
  std::vector<Merge> merges;
  for (const auto &[left, right] : list.merges) {
    const auto idOf = [&](const std::string &name) {
      if (const auto found = ids.find(name); found != ids.end())
        return found->second;
      throw Error("{} has no token '{}', which the merge of '{}' and '{}' needs", list.file, name,
                  left, right);
    };
    if (const std::string result = left + right; !list.controls.contains(result))
      merges.push_back(
          {idOf(left), idOf(right), idOf(result), static_cast<int32_t>(merges.size())});
  }
  std::ranges::sort(merges, {}, [](const Merge &m) { return std::tuple(m.left, m.right, m.rank); });
  return merges;
}

/// Whether any text in UTF-8 can have this byte.
bool occursInUtf8(int byte) { return byte != 0xc0 && byte != 0xc1 && byte <= 0xf4; }

/// Throws Error unless byte-level BPE can spell every character that a reader could see. SmolLM2
/// lacks some control codes, and the first bytes of planes in which Unicode has no characters.
void checkBytes(const runtime::Lexicon &lexicon, const std::string &file) {
  for (int byte = 0; byte < 256; ++byte) {
    const bool isControlCode = byte < ' ' && byte != '\t' && byte != '\n' && byte != '\r';
    if (occursInUtf8(byte) && !isControlCode && byte != 0xf1 && byte != 0xf2 &&
        lexicon.find(std::string(1, static_cast<char>(byte))) == runtime::noToken)
      throw Error("{} has no token for the byte {}, which byte-level BPE needs", file, byte);
  }
}

/// Whether some text has no tokens but the unknown one, which the runtime must then look up.
bool needsUnknownToken(const TokenList &list) {
  if (list.scheme == TokenList::Scheme::MergedBytes ||
      list.scheme == TokenList::Scheme::NumberedPieces)
    return false;
  if (!list.pipeline.fallsBackToBytes)
    return true;
  for (int byte = 0; byte < 256; ++byte)
    if (occursInUtf8(byte) && !list.ids.contains(runtime::fallbackSpelling(byte)) &&
        !list.ids.contains(std::string(1, static_cast<char>(byte))))
      return true;
  return false;
}

} // namespace

void TokenList::add(const json &names) {
  if (!names.is_object())
    throw Error("{} has no object of ids by token", file);
  for (const auto &entry : names.items())
    add(entry.key(), entry.value());
}

void TokenList::add(const std::string &name, const json &id) {
  if (!id.is_number_integer() || id < 0 || id > std::numeric_limits<Token>::max())
    throw Error("{}: the id of '{}' is {}, but must be a whole number from 0", file, name,
                id.dump());
  ids[name] = id;
}

void TokenList::addMerge(const json &merge, const std::string &origin) {
  if (merge.is_array() && merge.size() == 2 && merge[0].is_string() && merge[1].is_string()) {
    merges.emplace_back(merge[0], merge[1]);
    return;
  }
  const std::string text = merge.is_string() ? merge.get<std::string>() : merge.dump();
  const size_t space = text.find(' ');
  if (space == std::string::npos || space != text.rfind(' '))
    throw Error("{}: merge {} is '{:.40}', but must be two tokens with a space between them",
                origin, merges.size() + 1, text);
  merges.emplace_back(text.substr(0, space), text.substr(space + 1));
}

std::optional<Token> TokenList::find(const std::string &name) const {
  const auto found = ids.find(name);
  return found == ids.end() ? std::nullopt : std::optional(found->second);
}

Token TokenList::require(const std::string &name) const {
  if (auto id = find(name))
    return *id;
  throw Error("{} has no token '{}'", file, name);
}

std::optional<std::string> TokenList::textOf(int64_t token) const {
  for (const auto &[name, id] : ids)
    if (id == token && !controls.contains(name))
      return name;
  return std::nullopt;
}

std::map<std::string, runtime::AddedToken> TokenList::readableAdditions(int64_t rows) const {
  std::map<std::string, runtime::AddedToken> readable;
  for (auto [text, token] : added) {
    token.token = find(text).value_or(token.token);
    // In byte-level BPE, a name such as "é" may be that of a byte already.
    const bool namesOtherBytes =
        scheme == Scheme::MergedBytes && ids.contains(text) && bytesNamed(text) != text;
    if (token.token < rows && !controls.contains(text) && !namesOtherBytes)
      readable.emplace(text, token);
  }
  return readable;
}

std::string TokenList::pack(int64_t rows) const {
  const std::vector<std::string> spellings = spellingsOf(*this, rows);
  // Where words or characters are looked up, they must not become the tokens that were only added.
  // Those have rules of their own for where they count.
  std::set<Token> hidden;
  std::vector<runtime::AddedToken> additions;
  for (const auto &[text, addition] : readableAdditions(rows)) {
    additions.push_back(addition);
    if (!ids.contains(text) &&
        (pipeline.ignoresMerges || scheme == Scheme::MergedCharactersOrBytes))
      hidden.insert(addition.token);
  }

  std::string joined;
  std::vector<int32_t> ends;
  std::vector<Token> alphabetical;
  for (const std::string &spelling : spellings) {
    if (const auto token = static_cast<Token>(ends.size());
        !spelling.empty() && !hidden.contains(token))
      alphabetical.push_back(token);
    joined += spelling;
    ends.push_back(static_cast<int32_t>(joined.size()));
  }
  std::ranges::sort(alphabetical, {}, [&](Token token) {
    return std::pair(std::string_view(spellings[token]), token);
  });

  const std::vector<Merge> ranked = mergesOf(*this);
  const runtime::Lexicon lexicon{.scheme = scheme,
                                 .unknown =
                                     needsUnknownToken(*this) ? require(unknown) : runtime::noToken,
                                 .sentencePiece = sentencePiece,
                                 .spellings = joined,
                                 .ends = ends,
                                 .alphabetical = alphabetical,
                                 .merges = ranked,
                                 .added = additions,
                                 .pipeline = pipeline};
  if (scheme == Scheme::MergedBytes)
    checkBytes(lexicon, file);
  return lexicon.pack();
}

} // namespace heddle
