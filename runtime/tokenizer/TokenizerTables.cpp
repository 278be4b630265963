// A packed record is a signature, and then its fields: each a size, that many bytes, and zeros up
// to a multiple of eight. Only the compiler writes them, into the program whose runtime reads them.
#include "runtime/tokenizer/TokenizerTables.h"

#include <algorithm>
#include <tuple>

namespace heddle::runtime {
namespace {

/// No SentencePiece model begins with a zero byte.
constexpr std::string_view recordSignature("\0heddle\0", 8);

std::size_t paddedSize(std::size_t size) { return size + (-size % sizeof(std::uint64_t)); }

template <class Field>
void appendField(std::string &record, const Field &field) {
  std::span<const std::byte> bytes;
  if constexpr (std::ranges::range<Field>)
    bytes = std::as_bytes(std::span(field));
  else
    bytes = std::as_bytes(std::span(&field, 1));
  const std::uint64_t size = bytes.size();
  record.append(reinterpret_cast<const char *>(&size), sizeof size);
  record.append(reinterpret_cast<const char *>(bytes.data()), size);
  record.resize(paddedSize(record.size()));
}

template <class Field>
void takeField(std::string_view &record, Field &field) {
  std::uint64_t size = 0;
  record.copy(reinterpret_cast<char *>(&size), sizeof size);
  record.remove_prefix(sizeof size);
  if constexpr (std::ranges::range<Field>) {
    using Element = std::ranges::range_value_t<Field>;
    field = Field(reinterpret_cast<const Element *>(record.data()), size / sizeof(Element));
  } else {
    record.copy(reinterpret_cast<char *>(&field), sizeof field);
  }
  record.remove_prefix(paddedSize(size));
}

template <class Record>
auto fieldsOf(Record &r) {
  if constexpr (std::is_same_v<const Record, const Lexicon>)
    return std::tie(r.scheme, r.unknown, r.sentencePiece, r.spellings, r.ends, r.alphabetical,
                    r.merges);
  else
    return std::tie(r.source, r.target, r.sourceOpening, r.sourceClosing, r.targetOpening);
}

/// The last field, which is left out unless it is needed. A trainer's checkpoints hold a checksum
/// of these bytes, so they must stay the same for as long as the tokens do.
template <class Record>
auto &optionalFieldOf(Record &r) {
  if constexpr (std::is_same_v<const Record, const Lexicon>)
    return r.added;
  else
    return r.addsEndToken;
}

template <class Record>
std::string packRecord(const Record &record, bool needsOptionalField) {
  std::string bytes(recordSignature);
  std::apply([&](const auto &...field) { (appendField(bytes, field), ...); }, fieldsOf(record));
  if (needsOptionalField)
    appendField(bytes, optionalFieldOf(record));
  return bytes;
}

template <class Record>
Record unpackRecord(std::string_view bytes) {
  Record record;
  bytes.remove_prefix(recordSignature.size());
  std::apply([&](auto &...field) { (takeField(bytes, field), ...); }, fieldsOf(record));
  if (!bytes.empty())
    takeField(bytes, optionalFieldOf(record));
  return record;
}

} // namespace

Lexicon Lexicon::unpack(std::string_view bytes) {
  return bytes.starts_with(recordSignature) ? unpackRecord<Lexicon>(bytes)
                                            : Lexicon{.sentencePiece = bytes};
}

std::string Lexicon::pack() const { return packRecord(*this, !added.empty()); }

std::string_view Lexicon::spelling(Token token) const {
  if (token < 0 || token >= std::ssize(ends))
    return {};
  const std::int32_t begin = token == 0 ? 0 : ends[token - 1];
  return spellings.substr(begin, ends[token] - begin);
}

Token Lexicon::find(std::string_view text) const {
  const auto found = std::ranges::lower_bound(alphabetical, text, {},
                                              [&](Token token) { return spelling(token); });
  return found != alphabetical.end() && spelling(*found) == text ? *found : unknown;
}

bool TokenizerTables::arePacked(std::string_view bytes) {
  return bytes.starts_with(recordSignature);
}

TokenizerTables TokenizerTables::unpack(std::string_view bytes) {
  return arePacked(bytes) ? unpackRecord<TokenizerTables>(bytes) : TokenizerTables{.source = bytes};
}

std::string TokenizerTables::pack() const { return packRecord(*this, !addsEndToken); }

} // namespace heddle::runtime
