// A packed record is a signature, and then its fields: each a size, that many bytes, and zeros up
// to a multiple of eight. Only the compiler writes them, into the program whose runtime reads them.
// The last fields are left out unless they are needed. A trainer's checkpoints hold a checksum of
// these bytes, so they must stay the same for as long as the tokens do.
#include "runtime/tokenizer/TokenizerTables.h"

#include <fmt/format.h>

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

/// The fields that a record always has.
template <class Record>
auto fieldsOf(Record &r) {
  if constexpr (std::is_same_v<const Record, const Lexicon>)
    return std::tie(r.scheme, r.unknown, r.sentencePiece, r.spellings, r.ends, r.alphabetical,
                    r.merges);
  else if constexpr (std::is_same_v<const Record, const BpePipeline>)
    return std::tie(r.ignoresMerges, r.fallsBackToBytes, r.fusesUnknown, r.trimming);
  else if constexpr (std::is_same_v<const Record, const TextStep>)
    return std::tie(r.kind, r.pattern, r.text, r.inverts);
  else
    return std::tie(r.source, r.target, r.sourceOpening, r.sourceClosing, r.targetOpening);
}

template <class Record>
void appendFields(std::string &bytes, const Record &record) {
  std::apply([&](const auto &...field) { (appendField(bytes, field), ...); }, fieldsOf(record));
}

template <class Record>
void takeFields(std::string_view &bytes, Record &record) {
  std::apply([&](auto &...field) { (takeField(bytes, field), ...); }, fieldsOf(record));
}

void appendPipeline(std::string &bytes, const BpePipeline &pipeline) {
  appendFields(bytes, pipeline);
  for (const std::vector<TextStep> *steps : {&pipeline.normaliser, &pipeline.preTokenizer}) {
    appendField(bytes, static_cast<std::uint64_t>(steps->size()));
    for (const TextStep &step : *steps)
      appendFields(bytes, step);
  }
}

void takePipeline(std::string_view &bytes, BpePipeline &pipeline) {
  takeFields(bytes, pipeline);
  for (std::vector<TextStep> *steps : {&pipeline.normaliser, &pipeline.preTokenizer}) {
    std::uint64_t count = 0;
    takeField(bytes, count);
    steps->resize(count);
    for (TextStep &step : *steps)
      takeFields(bytes, step);
  }
}

} // namespace

std::string fallbackSpelling(int byte) { return fmt::format("<0x{:02X}>", byte); }

Lexicon Lexicon::unpack(std::string_view bytes) {
  if (!bytes.starts_with(recordSignature))
    return {.sentencePiece = bytes};
  Lexicon lexicon;
  bytes.remove_prefix(recordSignature.size());
  takeFields(bytes, lexicon);
  if (!bytes.empty())
    takeField(bytes, lexicon.added);
  if (!bytes.empty())
    takePipeline(bytes, lexicon.pipeline);
  return lexicon;
}

std::string Lexicon::pack() const {
  std::string bytes(recordSignature);
  appendFields(bytes, *this);
  const bool hasOwnPipeline = pipeline != BpePipeline::gpt2();
  if (!added.empty() || hasOwnPipeline)
    appendField(bytes, added);
  if (hasOwnPipeline)
    appendPipeline(bytes, pipeline);
  return bytes;
}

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
  if (!arePacked(bytes))
    return {.source = bytes};
  TokenizerTables tables;
  bytes.remove_prefix(recordSignature.size());
  takeFields(bytes, tables);
  if (!bytes.empty())
    takeField(bytes, tables.addsEndToken);
  return tables;
}

std::string TokenizerTables::pack() const {
  std::string bytes(recordSignature);
  appendFields(bytes, *this);
  if (!addsEndToken)
    appendField(bytes, addsEndToken);
  return bytes;
}

} // namespace heddle::runtime
