#include "runtime/training/data/Dataset.h"

#include "runtime/support/Error.h"
#include "runtime/support/Random.h"
#include "runtime/support/Utf8.h"
#include "runtime/training/data/Checksum.h"

#include <algorithm>
#include <numeric>

namespace heddle::runtime {

Dataset::Dataset(const Corpus &corpus, const heddle_program &program, const Tokenizer &tokenizer,
                 int maxLength, const PairHandler &watch)
    : maxLength(std::min<std::int64_t>({maxLength, program.max_length, UINT16_MAX})),
      prompted(!hasSource(program)),
      instructed(prompted && tokenizer.hasPrompt(program.end_token)) {
  forEachPair(corpus, [&](const TextPair &pair) {
    if (watch)
      watch(pair);
    add(pair, corpus, program, tokenizer);
  });
  computeTotals();
  if (size() == 0)
    throw Error("there is nothing to learn from in {}: {}", corpus.name(), summary());
}

void Dataset::add(const TextPair &pair, const Corpus &corpus, const heddle_program &program,
                  const Tokenizer &tokenizer) {
  const bool isPlainText = prompted && !instructed && isBlank(pair.source);
  if ((isBlank(pair.source) && !isPlainText) || isBlank(pair.target))
    return empty.add(pair);
  const auto encode = [&](heddle_domain side, const std::filesystem::path &file, auto make) {
    try {
      Sequence sequence = make();
      if (std::ssize(sequence) <= maxLength)
        checkSequence(program, side, sequence);
      return sequence;
    } catch (const Error &error) {
      throw Error("{}, line {}: {}", file.string(), pair.line, error.what());
    }
  };
  const Sequence source = encode(inputSide(program), corpus.source, [&] {
    return tokenizer.encode(isPlainText ? pair.target : pair.source);
  });
  const Sequence target =
      encode(HEDDLE_TARGET, corpus.target.empty() ? corpus.source : corpus.target, [&] {
        Sequence sequence = isPlainText ? Sequence()
                            : prompted  ? tokenizer.encodeReply(pair.target)
                                        : tokenizer.encodeTarget(pair.target);
        sequence.push_back(static_cast<Token>(program.end_token));
        return sequence;
      });
  if ((prompted ? std::ssize(source) + std::ssize(target)
                : std::max(std::ssize(source), std::ssize(target))) > maxLength)
    return tooLong.add(pair);
  if (instructed)
    shortenPrefix(source);

  index.push_back({.offset = spool->size(),
                   .key = static_cast<std::uint32_t>(hashOf(checksumOf(asBytes(source)))),
                   .source = static_cast<std::uint16_t>(source.size()),
                   .target = static_cast<std::uint16_t>(target.size())});
  const Details details{
      .location = {.line = pair.line, .pair = size() + empty.count + tooLong.count},
      .sourceBytes = pair.source.size(),
      .targetBytes = pair.target.size()};
  spool->append(fmt::format("{}{}{}{}{}", asBytes(source), asBytes(target),
                            asBytes(std::span(&details, 1)), pair.source, pair.target));
}

void Dataset::shortenPrefix(const Sequence &prompt) {
  const auto shareable = std::span(prompt).first(prompt.size() - 1);
  if (!prefix)
    prefix.emplace(shareable.begin(), shareable.end());
  prefix->erase(std::ranges::mismatch(*prefix, shareable).in1, prefix->end());
}

Batch Dataset::load(std::vector<std::int64_t> pairs) const {
  Batch batch{.pairs = std::move(pairs), .examples = {}, .tokens = {}};
  std::size_t total = 0;
  for (const std::int64_t pair : batch.pairs)
    total += tokens(pair);
  batch.tokens.resize(total);

  std::span<Token> rest = batch.tokens;
  for (const std::int64_t pair : batch.pairs) {
    const Entry &entry = index[pair];
    const std::span<Token> both = rest.first(entry.source + entry.target);
    spool->read(entry.offset, std::as_writable_bytes(both));
    batch.examples.push_back({.source = both.first(entry.source),
                              .target = both.last(entry.target),
                              .learnsPrompt = !instructed,
                              .prefixTokens = prefix ? static_cast<int>(prefix->size()) : 0});
    rest = rest.subspan(both.size());
  }
  return batch;
}

Batch Dataset::loadAll() const {
  std::vector<std::int64_t> pairs(size());
  std::iota(pairs.begin(), pairs.end(), 0);
  return load(std::move(pairs));
}

std::int64_t Dataset::detailsOffset(std::int64_t pair) const {
  return index[pair].offset + (sizeof(Token) * tokens(pair));
}

Dataset::Details Dataset::detailsOf(std::int64_t pair) const {
  Details details{};
  spool->read(detailsOffset(pair), std::as_writable_bytes(std::span(&details, 1)));
  return details;
}

Texts Dataset::textsOf(std::int64_t pair) const {
  const Details details = detailsOf(pair);
  std::string both(details.sourceBytes + details.targetBytes, '\0');
  spool->read(detailsOffset(pair) + sizeof details, std::as_writable_bytes(std::span(both)));
  return {both.substr(0, details.sourceBytes), both.substr(details.sourceBytes)};
}

PairLocation Dataset::locationOf(std::int64_t pair) const { return detailsOf(pair).location; }

std::vector<std::uint32_t> Dataset::uniqueKeys() const {
  std::vector<std::uint32_t> keys(index.size());
  std::ranges::transform(index, keys.begin(), &Entry::key);
  std::ranges::sort(keys);
  auto kept = keys.begin();
  for (auto run = keys.begin(); run != keys.end();) {
    const auto end = std::upper_bound(run, keys.end(), *run);
    if (end - run == 1)
      *kept++ = *run;
    run = end;
  }
  keys.erase(kept, keys.end());
  return keys;
}

Dataset Dataset::holdOut(std::int64_t count) {
  std::vector<std::uint32_t> keys = uniqueKeys();
  if (count > std::ssize(keys) || count >= size())
    throw Error(
        "cannot hold out {} pairs: there are {}, and {} have a source that occurs only once", count,
        size(), keys.size());
  keys.resize(count);
  const auto isHeld = [&](const Entry &entry) {
    return std::ranges::binary_search(keys, entry.key);
  };

  Dataset held;
  held.prompted = prompted;
  held.instructed = instructed;
  held.prefix = prefix;
  held.spool = spool;
  std::ranges::copy_if(index, std::back_inserter(held.index), isHeld);
  std::erase_if(index, isHeld);
  held.computeTotals();
  computeTotals();
  return held;
}

/// Checkpoints store this checksum, so it must not change. It covers the offsets that the sequences
/// would have if they lay end to end, and then their tokens.
void Dataset::computeTotals() {
  std::array<std::int64_t, 2> ends{};
  crc = checksumOf(asBytes(std::span(ends).first(1)));
  targetCount = 0;
  for (const Entry &entry : index) {
    ends = {ends[1] + entry.source, ends[1] + entry.source + entry.target};
    crc = checksumOf(asBytes(ends), crc);
  }
  for (std::int64_t pair = 0; pair < size(); ++pair) {
    crc = checksumOf(asBytes(load({pair}).tokens), crc);
    targetCount += targetTokens(pair);
  }
}

std::string Dataset::summary() const {
  std::string text = fmt::format("{} pairs, {} target tokens", size(), targetCount);
  if (empty.count + tooLong.count > 0)
    text += fmt::format("; dropped {} empty and {} too long (over {} tokens)", empty.count,
                        tooLong.count, maxLength);
  if (empty.count > 0)
    text += fmt::format("; the first with an empty side is on line {}", empty.firstLine);
  if (tooLong.count > 0)
    text += fmt::format("; the first that is too long is on line {}", tooLong.firstLine);
  return text;
}

} // namespace heddle::runtime
