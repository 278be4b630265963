#include "frontend/tuning/ChooseOutputTokens.h"

#include "dialect/ir/ModelInfo.h"
#include "runtime/corpora/FileReader.h"
#include "runtime/support/Error.h"
#include "runtime/support/Unicode.h"
#include "runtime/support/Utf8.h"
#include "runtime/tokenizer/Codec.h"

#include <set>

namespace heddle {
namespace {

using runtime::Text;
using runtime::Token;

/// The tokens that the task has a search begin with, force or stop at.
runtime::Sequence controlsOf(const runtime::Task &task, const ModelInfo &info) {
  runtime::Sequence tokens = task.stopTokens;
  for (const int64_t token :
       {info.startToken, info.endToken, task.generation.first_token, task.generation.last_token})
    tokens.push_back(static_cast<Token>(token));
  for (const runtime::ModelLanguage &language : task.languages)
    tokens.push_back(language.tag);
  for (const runtime::Frame &frame : task.frames) {
    llvm::append_range(tokens, frame.beforeTarget);
    tokens.push_back(frame.firstToken);
  }
  // A negative number stands for no token, or for the place of a tag.
  std::erase_if(tokens, [](Token token) { return token < 0; });
  return tokens;
}

struct TargetSample {
  /// How often each token occurs.
  std::vector<int64_t> counts;
  /// The characters that occur, in lower case.
  std::set<char32_t> alphabet = {};
};

TargetSample readTargetSample(const std::filesystem::path &path, const runtime::Codec &codec,
                              int64_t vocabulary) {
  TargetSample sample{.counts = std::vector<int64_t>(vocabulary)};
  LineReader reader(path);
  for (std::string line; reader.read(line);) {
    if (runtime::isBlank(line))
      continue;
    for (const char32_t c : normalise(runtime::decodeUtf8(line), runtime::NormalForm::Composed))
      sample.alphabet.insert(runtime::toLower(c));
    try {
      for (const Token token : codec.encode(line)) {
        if (token < 0 || token >= vocabulary)
          throw Error("token id {} is outside the model's vocabulary, 0 to {}", token,
                      vocabulary - 1);
        ++sample.counts[token];
      }
    } catch (const Error &error) {
      throw Error("{}, line {}: {}", path.string(), reader.linesRead(), error.what());
    }
  }
  if (llvm::sum_of(sample.counts) == 0)
    throw Error("{} has no text; --vocabulary-from needs a sample of what the model is to write",
                path.string());
  return sample;
}

/// Says which tokens a model needs for the words that a sample lacks.
///
/// Single characters could spell any word, but a model has never been taught to use them so, and
/// writes another word instead. So it also keeps the pieces that it builds rare words from, and the
/// names and numbers that it copies from a source. The stand-ins for protected spans are such
/// names.
class SpellingTokens {
public:
  SpellingTokens(const runtime::Codec &codec, const runtime::Task &task,
                 const std::set<char32_t> &alphabet)
      : codec(codec), alphabet(alphabet),
        chosenCapitals(runtime::decodeUtf8(task.addedCharacters)) {
    for (const runtime::ModelLanguage &language : task.languages)
      chosenCapitals += runtime::decodeUtf8(language.missingLetters);
  }

  [[nodiscard]] bool contains(Token token) const {
    const std::u32string decoded = runtime::decodeUtf8(codec.decode({&token, 1}));
    Text text = decoded;
    text.remove_prefix(runtime::skip(text, 0, runtime::isSpace));
    // This is one character or byte, or a control token, which has no text.
    if (text.size() <= 1)
      return true;
    const auto isForeign = [&](char32_t c) {
      return runtime::isLetter(c) && !alphabet.contains(runtime::toLower(c));
    };
    if (llvm::any_of(text, isForeign))
      return false;
    return !runtime::isLetter(text.front()) || runtime::isUpper(text.front()) ||
           runtime::isOneOf(runtime::toUpper(text.front()), chosenCapitals) || !beginsWord(token);
  }

private:
  /// Some tokenizers drop the space before a text's first word, but none that before its second.
  [[nodiscard]] bool beginsWord(Token token) const {
    return codec.decode(std::array{token, token}).find(' ') != std::string::npos;
  }

  const runtime::Codec &codec;
  const std::set<char32_t> &alphabet;
  /// A translator chooses among these by the scores of the same words in lower case.
  std::u32string chosenCapitals;
};

} // namespace

OutputTokens chooseOutputTokens(const LoadedModel &model, const std::filesystem::path &path) {
  const ModelInfo info = ModelInfo::read(*model.module);
  const auto codec =
      runtime::Codec::create(runtime::TokenizerTables::unpack(model.tokenizer).targetLexicon());
  const TargetSample sample = readTargetSample(path, *codec, info.targetVocabulary);
  const runtime::Sequence controls = controlsOf(model.task, info);
  const SpellingTokens spelling(*codec, model.task, sample.alphabet);

  OutputTokens chosen;
  int64_t keptByOneUse = 0;
  for (Token token = 0; token < info.targetVocabulary; ++token) {
    const bool isAlwaysKept = llvm::is_contained(controls, token) ||
                              (!model.tokenizer.empty() && spelling.contains(token));
    if (isAlwaysKept || sample.counts[token] > 0)
      chosen.kept.push_back(token);
    keptByOneUse += !isAlwaysKept && sample.counts[token] == 1 ? 1 : 0;
  }
  // This is the Good-Turing estimate: each of those would be missing if the sample had lacked it.
  chosen.missingShare =
      static_cast<double>(keptByOneUse) / static_cast<double>(llvm::sum_of(sample.counts));
  return chosen;
}

} // namespace heddle
