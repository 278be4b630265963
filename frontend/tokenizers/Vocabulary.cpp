#include "frontend/tokenizers/Vocabulary.h"

#include "runtime/support/Error.h"
#include "runtime/support/MappedFile.h"

#include <fmt/ranges.h>
#include <llvm/Support/ConvertUTF.h>
#include <sentencepiece_trainer.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace heddle {
namespace {

/// The start, end and unknown tokens, and the mark that stands for a space.
constexpr int64_t reservedPieces = 4;

/// The characters of `text` that need a piece each.
std::set<std::string> alphabetOf(const TextSample &text) {
  using namespace std::string_literals;
  std::set<std::string> alphabet = text.characters();
  // SentencePiece has its own uses for these.
  for (const std::string &reserved : {"\0"s, " "s, "\u2581"s, "\u2585"s})
    alphabet.erase(reserved);
  return alphabet;
}

int64_t unknownToken(const VocabularyNeeds &needs) {
  int64_t token = 0;
  while (token == needs.startToken || token == needs.endToken)
    ++token;
  return token;
}

} // namespace

void TextSample::add(std::string_view line) {
  total += line.size();
  noteCharacters(line);
  if (uint64_t key = random(); key < threshold && !line.empty() && line.size() < capacity / 2)
    held += kept.emplace_back(Line{key, std::string(line)}).size();

  while (held > capacity) {
    threshold -= threshold / 8 + 1;
    std::erase_if(kept, [&](const Line &other) { return other.key >= threshold; });
    held = 0;
    for (const Line &other : kept)
      held += other.size();
  }
}

void TextSample::noteCharacters(std::string_view line) {
  const auto *next = reinterpret_cast<const llvm::UTF8 *>(line.data()), *end = next + line.size();
  while (next < end) {
    llvm::UTF32 code = 0;
    if (*next < 0x80)
      seen[*next++] = true;
    else if (convertUTF8Sequence(&next, end, &code, llvm::strictConversion) == llvm::conversionOK)
      seen[code] = true;
    else
      ++next;
  }
}

std::vector<std::string> TextSample::lines() const {
  std::vector<std::string> texts;
  texts.reserve(kept.size());
  for (const Line &line : kept)
    texts.push_back(line.text);
  return texts;
}

std::set<std::string> TextSample::characters() const {
  std::set<std::string> all;
  for (unsigned code = 0; code < seen.size(); ++code) {
    std::array<char, UNI_MAX_UTF8_BYTES_PER_CODE_POINT> bytes{};
    if (char *end = bytes.data(); seen[code] && llvm::ConvertCodePointToUTF8(code, end))
      all.emplace(bytes.data(), end);
  }
  return all;
}

int64_t suitableVocabularySize(const TextSample &text) {
  // The number of different words grows about as the square root of a text's length (Heaps' law).
  constexpr int64_t step = 100, most = 32000;
  int64_t size = std::lround(4 * std::sqrt(static_cast<double>(text.bytes())));
  size = std::max(std::min(size, most), 2 * (std::ssize(alphabetOf(text)) + reservedPieces));
  return (size + step - 1) / step * step;
}

std::string learnVocabulary(const TextSample &text, int64_t size, const VocabularyNeeds &needs) {
  std::set<std::string> alphabet = alphabetOf(text);
  if (int64_t least = std::ssize(alphabet) + reservedPieces; size < least)
    throw Error("a vocabulary of {} pieces is too small: the corpus has {} different characters, "
                "so --vocab-size must be at least {}",
                size, alphabet.size(), least);
  if (int64_t last = std::max(needs.startToken, needs.endToken); last >= size)
    throw Error("a vocabulary of {} pieces is too small for a start or end token of {}", size,
                last);

  // SentencePiece takes a tab for a boundary, unless it is a symbol of the user's.
  bool hasTabs = alphabet.erase("\t") != 0;
  // A character must occur to get a piece, and the sample may have missed it.
  std::vector<std::string> lines = text.lines();
  lines.insert(lines.end(), alphabet.begin(), alphabet.end());

  std::unordered_map<std::string, std::string> settings = {
      {"model_type", "bpe"},
      {"vocab_size", std::to_string(size)},
      {"hard_vocab_limit", "false"},
      // Coverage is counted in a float, which by itself would lose the rarest of many characters.
      {"character_coverage", "1"},
      {"required_chars", fmt::to_string(fmt::join(alphabet, ""))},
      // The default would keep a model from ever writing ½, ² or a no-break space.
      {"normalization_rule_name", "identity"},
      // A model can then copy numbers that it has not seen.
      {"split_digits", "true"},
      {"bos_id", "-1"},
      {"pad_id", std::to_string(needs.startToken == needs.endToken ? -1 : needs.startToken)},
      {"eos_id", std::to_string(needs.endToken)},
      {"unk_id", std::to_string(unknownToken(needs))},
      {"num_threads", "1"},
      {"minloglevel", "2"}};
  if (hasTabs)
    settings["user_defined_symbols"] = "\t";

  std::string model;
  if (auto status = sentencepiece::SentencePieceTrainer::Train(settings, lines, &model);
      !status.ok())
    throw Error("cannot learn a vocabulary of {} pieces: {}", size, status.message());
  return model;
}

std::string readVocabulary(const std::filesystem::path &file, const VocabularyNeeds &needs) {
  std::string model(MappedFile(file).bytes());
  sentencepiece::SentencePieceProcessor pieces;
  if (!pieces.LoadFromSerializedProto(model).ok())
    throw Error("{} is corrupt, or is not a SentencePiece model", file.string());
  for (auto [option, token] : {std::pair("decoder_start_token_id", needs.startToken),
                               std::pair("eos_token_id", needs.endToken)})
    if (token < pieces.GetPieceSize() && !pieces.IsControl(static_cast<int>(token)))
      throw Error("{} is {}, but in {} that is the piece '{}', not a control symbol", option, token,
                  file.string(), pieces.IdToPiece(static_cast<int>(token)));
  return model;
}

int64_t countPieces(const std::string &vocabulary) {
  sentencepiece::SentencePieceProcessor processor;
  if (!processor.LoadFromSerializedProto(vocabulary).ok())
    throw Error("the vocabulary is not a SentencePiece model");
  return processor.GetPieceSize();
}

} // namespace heddle
