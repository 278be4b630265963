#include "frontend/tokenizers/Languages.h"

#include "runtime/support/Error.h"
#include "runtime/support/Language.h"
#include "runtime/support/Utf8.h"
#include "runtime/tokenizer/Codec.h"
#include "runtime/tokenizer/TokenizerTables.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>
#include <nlohmann/json.hpp>

namespace heddle {
namespace {

using runtime::Language;
using runtime::ModelLanguage;

/// Whether `b` is known to be a single language, and `a` is the name of anything else.
bool areOtherLanguages(std::string_view a, std::string_view b) {
  const std::string_view first = Language::ofTag(a).code, second = Language::ofTag(b).code;
  return !a.empty() && !second.empty() && first != second;
}

/// The tag that is `name` in any case, or else all the tags of that language.
std::vector<std::string> tagsFitting(std::string_view name, const Languages &languages) {
  std::vector<std::string> found;
  for (const std::string &tag : llvm::make_first_range(languages.tags)) {
    const runtime::Fit fit = runtime::fitOf(name, tag);
    if (fit == runtime::Fit::Exact)
      return {tag};
    if (fit == runtime::Fit::SameLanguage)
      found.push_back(tag);
  }
  return found;
}

/// It is named by its code, unless that would not pick `tag` alone.
ModelLanguage languageOfTag(const std::string &tag, const Languages &languages) {
  ModelLanguage language = untaggedLanguage(tag);
  language.tag = languages.tags.at(tag);
  if (tagsFitting(language.code, languages) != std::vector{tag})
    language.name = tag;
  return language;
}

ModelLanguage findTagged(std::string_view name, const Languages &languages,
                         std::string_view model) {
  const std::vector<std::string> found = tagsFitting(name, languages);
  if (found.empty())
    throw Error("{} has no language '{}'; it has {}", model, name, languages.list());
  if (found.size() > 1)
    throw Error("{} has several tags for '{}'; give --pair one of {}", model, name,
                llvm::join(found, ", "));
  return languageOfTag(found.front(), languages);
}

} // namespace

std::array<ModelLanguage, 2> Languages::choose(std::string_view pair,
                                               std::string_view model) const {
  const auto [from, to] = pair.empty() ? std::pair(source, target) : splitPair(pair);
  if (placement != TargetOpensSource) {
    if (from.empty() || to.empty())
      throw Error("{} translates between many languages, and needs --pair FROM-TO; it has {}",
                  model, list());
    return {findTagged(from, *this, model), findTagged(to, *this, model)};
  }
  if (areOtherLanguages(from, source) || (tags.empty() && areOtherLanguages(to, target)))
    throw Error("{} has no pair '{}'; it has {}-{}", model, pair, untaggedLanguage(source).name,
                untaggedLanguage(target).name);
  return {untaggedLanguage(from),
          tags.empty() || pair.empty() ? untaggedLanguage(to) : findTagged(to, *this, model)};
}

std::vector<ModelLanguage> Languages::tagged() const {
  std::vector<ModelLanguage> all;
  all.reserve(tags.size());
  for (const std::string &tag : llvm::make_first_range(tags))
    all.push_back(languageOfTag(tag, *this));
  return all;
}

std::string Languages::list() const { return llvm::join(llvm::make_first_range(tags), ", "); }

ModelLanguage untaggedLanguage(std::string_view alias) {
  std::string code(Language::ofTag(alias).code);
  if (code.empty())
    code = llvm::StringRef(alias).take_while(llvm::isAlnum).lower();
  return {.name = code, .alias = std::string(alias), .code = code};
}

bool isLanguageWithScript(std::string_view name) {
  static const llvm::Regex tag("^[a-z]{3}_[A-Z][a-z]{3}$");
  return tag.match(name);
}

std::pair<std::string, std::string> splitPair(std::string_view pair) {
  const auto [from, to] = llvm::StringRef(pair).split('-');
  if (from.empty() || to.empty())
    throw Error("--pair {}: a pair is two languages, such as en-de", pair);
  return {from.str(), to.str()};
}

std::map<std::string, std::string> languagePairs(const nlohmann::json &config) {
  std::map<std::string, std::string> pairs;
  auto tasks = config.find("task_specific_params");
  if (tasks == config.end() || !tasks->is_object())
    return pairs;
  for (const auto &task : tasks->items()) {
    llvm::StringRef name = task.key(); // translation_en_to_de
    auto prefix = task.value().find("prefix");
    if (!name.consume_front("translation_") || prefix == task.value().end() || !prefix->is_string())
      continue;
    if (auto [source, target] = name.split("_to_"); !target.empty())
      pairs[source.lower() + "-" + target.lower()] = prefix->get<std::string>();
  }
  return pairs;
}

void addLanguagePair(nlohmann::json &config, const std::string &pair) {
  auto [source, target] = splitPair(llvm::StringRef(pair).lower());
  nlohmann::json &tasks = config["task_specific_params"];
  if (!tasks.is_object())
    tasks = nlohmann::json::object();
  tasks[fmt::format("translation_{}_to_{}", source, target)] = {{"prefix", ""}};
}

std::string missingLetters(const runtime::Codec &target, std::string_view language) {
  const Language &known = Language::named(language);
  std::u32string alphabet =
      known.hasLatinLetters ? U"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz" : U"";
  alphabet += known.letters;
  std::vector<std::string> missing;
  for (const char32_t c : alphabet)
    if (const std::string letter = runtime::encodeUtf8({&c, 1});
        llvm::is_contained(target.encode(letter), target.unknownToken()))
      missing.push_back(letter);
  return llvm::join(missing, " ");
}

std::string unwritableLetters(std::string_view missing) {
  const std::u32string letters = runtime::decodeUtf8(missing);
  std::u32string unwritable;
  for (const char32_t letter : letters)
    if (letter != U' ' && runtime::isOneOf(runtime::toLower(letter), letters))
      unwritable.append(unwritable.empty() ? U"" : U" ").push_back(letter);
  return runtime::encodeUtf8(unwritable);
}

} // namespace heddle
