#include "frontend/tokenizers/Languages.h"

#include "runtime/support/Error.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>
#include <nlohmann/json.hpp>

namespace heddle {
namespace {

/// Each ISO 639-1 code, with the codes of ISO 639-3 under which models know that language.
constexpr llvm::StringLiteral languageCodes =
    "af:afr am:amh ar:ara:arb az:aze:azj be:bel bg:bul bn:ben bs:bos ca:cat cs:ces cy:cym da:dan "
    "de:deu el:ell en:eng eo:epo es:spa et:est eu:eus fa:fas:pes fi:fin fr:fra ga:gle gl:glg "
    "gu:guj ha:hau he:heb hi:hin hr:hrv hu:hun hy:hye id:ind ig:ibo is:isl it:ita ja:jpn ka:kat "
    "kk:kaz km:khm kn:kan ko:kor lo:lao lt:lit lv:lav:lvs mk:mkd ml:mal mn:mon:khk mr:mar "
    "ms:msa:zsm mt:mlt my:mya ne:nep:npi nl:nld nn:nno no:nor:nob pa:pan pl:pol ps:pus:pbt pt:por "
    "ro:ron ru:rus si:sin sk:slk sl:slv so:som sq:sqi:als sr:srp sv:swe sw:swa:swh ta:tam te:tel "
    "th:tha tl:tgl tr:tur uk:ukr ur:urd uz:uzb:uzn vi:vie xh:xho yo:yor zh:zho:cmn zu:zul";

/// The ISO 639-1 code for a name such as "de", "deu" or "deu_Latn", or nothing if none is known.
std::string_view twoLetterCode(std::string_view name) {
  const std::string language = llvm::StringRef(name).split('_').first.lower();
  for (const llvm::StringRef codes : llvm::split(languageCodes, ' '))
    if (llvm::is_contained(llvm::split(codes, ':'), language))
      return codes.take_front(2);
  return {};
}

} // namespace

bool isLanguageWithScript(std::string_view name) {
  return llvm::Regex("^[a-z]{3}_[A-Z][a-z]{3}$").match(name);
}

bool areOtherLanguages(std::string_view a, std::string_view b) {
  const std::string_view first = twoLetterCode(a), second = twoLetterCode(b);
  return !a.empty() && !second.empty() && first != second;
}

std::pair<std::string, std::string> splitPair(std::string_view pair) {
  const auto [from, to] = llvm::StringRef(pair).split('-');
  if (from.empty() || to.empty())
    throw Error("--pair {}: a pair is two languages, such as en-de", pair);
  return {from.str(), to.str()};
}

std::string joinPair(std::string_view from, std::string_view to) {
  const auto shorten = [](llvm::StringRef name) {
    const std::string_view code = twoLetterCode(name);
    return code.empty() ? name.take_while(llvm::isAlnum).lower() : std::string(code);
  };
  return from.empty() || to.empty() ? "" : shorten(from) + "-" + shorten(to);
}

std::string Languages::list() const { return llvm::join(llvm::make_first_range(tags), ", "); }

std::string Languages::tagFor(std::string_view code, std::string_view model) const {
  const llvm::StringRef wanted = code;
  std::vector<std::string> matches;
  for (const std::string &name : llvm::make_first_range(tags)) {
    if (wanted.equals_insensitive(name))
      return name;
    // A code that names a script or a region picks no other.
    const std::string_view language = twoLetterCode(name);
    if (wanted.equals_insensitive(llvm::StringRef(name).split('_').first) ||
        (!wanted.contains('_') && !language.empty() && language == twoLetterCode(code)))
      matches.push_back(name);
  }
  if (matches.empty())
    throw Error("{} has no language '{}'; it has {}", model, code, list());
  if (matches.size() > 1)
    throw Error("{} has several tags for '{}'; give --pair one of {}", model, code,
                llvm::join(matches, ", "));
  return matches.front();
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

} // namespace heddle
