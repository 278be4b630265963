#include "runtime/support/Language.h"

#include "runtime/support/Ascii.h"
#include "runtime/support/Utf8.h"

namespace heddle::runtime {
namespace {

constexpr Language common{.code = "",
                          .abbreviations =
                              U"Dr Prof Mr Mrs Ms St Jr Sr vs ca cf etc Inc Ltd Co Corp",
                          .beforeNumbers = U"no nr p pp fig vol art tel"};

constexpr Language languages[] = {
    {.code = "af", .longCodes = "afr"},
    {.code = "am", .longCodes = "amh"},
    {.code = "ar", .longCodes = "ara arb", .names = "arabic"},
    {.code = "az", .longCodes = "aze azj", .hasDotlessI = true},
    {.code = "be", .longCodes = "bel"},
    {.code = "bg", .longCodes = "bul", .names = "bulgarian"},
    {.code = "bn", .longCodes = "ben"},
    {.code = "bs", .longCodes = "bos"},
    {.code = "ca", .longCodes = "cat"},
    {.code = "cs",
     .longCodes = "ces",
     .names = "cze czech",
     .hasLatinLetters = true,
     .letters = U"ÁČĎÉĚÍŇÓŘŠŤÚŮÝŽáčďéěíňóřšťúůýž",
     .abbreviations = U"Bc Ing JUDr MUDr Mgr PhDr doc mj např popř prof resp sv tj tzn tzv ul",
     .beforeNumbers = U"č odst str",
     .dottedOrdinals = true},
    {.code = "cy", .longCodes = "cym"},
    {.code = "da",
     .longCodes = "dan",
     .names = "danish dansk",
     .hasLatinLetters = true,
     .letters = U"ÅÆØåæø"},
    {.code = "de",
     .longCodes = "deu",
     .names = "ger german deutsch allemand",
     .hasLatinLetters = true,
     .letters = U"ÄÖÜäöüß",
     .abbreviations = U"Abt Bd Dipl Fa Fr Frl Gebr Hr Hrn Hrsg Ing Mio Mrd Std Str Tsd allg bspw "
                      U"bzgl bzw dt ehem einschl engl ev evtl exkl geb gegr gem ggf hl inkl insb "
                      U"kath lt med mind sog usw vgl zzgl",
     .beforeNumbers = U"Jan Feb Apr Aug Sep Sept Okt Nov Dez Abb Abs Anm Kap Tab Ziff max min rd",
     .dottedOrdinals = true},
    {.code = "el", .longCodes = "ell", .names = "gre greek"},
    {.code = "en",
     .longCodes = "eng",
     .names = "english englisch anglais inglés",
     .hasLatinLetters = true,
     .abbreviations = U"Adm Assn Asst Atty Ave Blvd Brig Bros Capt Cdr Cmdr Col Cpl Det Drs Esq Fr "
                      U"Ft Gen Gov Hon Insp Lt Maj Messrs Mme Msgr Mt Mx Pres Pvt Rd Rep Reps Rev "
                      U"Rt Sen Sens Sgt Supt Univ al approx dept esp excl incl resp v viz",
     .beforeNumbers = U"Jan Feb Mar Apr Jun Jul Aug Sep Sept Oct Nov Dec Mon Tue Tues Wed Thu "
                      U"Thurs Fri Sat Sun apt c ch chap ed eq est ext figs max min nos op para pt "
                      U"ref sec sect ver vols",
     .capitalised = U"I"},
    {.code = "eo", .longCodes = "epo"},
    {.code = "es",
     .longCodes = "spa",
     .names = "spanish español spanisch espagnol",
     .hasLatinLetters = true,
     .letters = U"ÁÉÍÑÓÚÜáéíñóúü",
     .abbreviations = U"Dña Dra Excmo Gral Ing Lic Sra Sres Srta Sta Ud Uds Vd EE aprox avda ej",
     .beforeNumbers = U"cap núm pág págs"},
    {.code = "et", .longCodes = "est"},
    {.code = "eu", .longCodes = "eus"},
    {.code = "fa", .longCodes = "fas pes"},
    {.code = "fi",
     .longCodes = "fin",
     .names = "finnish suomi",
     .hasLatinLetters = true,
     .letters = U"ÄÖäö"},
    {.code = "fr",
     .longCodes = "fra",
     .names = "fre french français französisch",
     .hasLatinLetters = true,
     .letters = U"ÀÂÇÈÉÊËÎÏÔŒÙÛàâçèéêëîïôœùûü",
     .abbreviations = U"MM Me Mgr Mlle Mme Pr Ste apr av bd env ex",
     .beforeNumbers = U"janv févr avr juil sept oct nov déc chap éd tél"},
    {.code = "ga", .longCodes = "gle"},
    {.code = "gl", .longCodes = "glg"},
    {.code = "gu", .longCodes = "guj"},
    {.code = "ha", .longCodes = "hau"},
    {.code = "he", .longCodes = "heb", .names = "hebrew"},
    {.code = "hi", .longCodes = "hin", .names = "hindi"},
    {.code = "hr", .longCodes = "hrv"},
    {.code = "hu",
     .longCodes = "hun",
     .names = "hungarian magyar",
     .hasLatinLetters = true,
     .letters = U"ÁÉÍÓÖŐÚÜŰáéíóöőúüű"},
    {.code = "hy", .longCodes = "hye"},
    {.code = "id", .longCodes = "ind"},
    {.code = "ig", .longCodes = "ibo"},
    {.code = "is", .longCodes = "isl"},
    {.code = "it",
     .longCodes = "ita",
     .names = "italian italiano italienisch",
     .hasLatinLetters = true,
     .letters = U"ÀÈÉÌÒÙàèéìòù",
     .abbreviations = U"On arch avv dott ecc egr geom ing mons prof rag sig sigg",
     .beforeNumbers = U"cap n pag"},
    {.code = "ja", .longCodes = "jpn", .names = "japanese", .hasSpaces = false},
    {.code = "ka", .longCodes = "kat"},
    {.code = "kk", .longCodes = "kaz"},
    {.code = "km", .longCodes = "khm"},
    {.code = "kn", .longCodes = "kan"},
    {.code = "ko", .longCodes = "kor", .names = "korean"},
    {.code = "lo", .longCodes = "lao"},
    {.code = "lt", .longCodes = "lit"},
    {.code = "lv", .longCodes = "lav lvs"},
    {.code = "mk", .longCodes = "mkd"},
    {.code = "ml", .longCodes = "mal"},
    {.code = "mn", .longCodes = "mon khk"},
    {.code = "mr", .longCodes = "mar"},
    {.code = "ms", .longCodes = "msa zsm"},
    {.code = "mt", .longCodes = "mlt"},
    {.code = "my", .longCodes = "mya"},
    {.code = "ne", .longCodes = "nep npi"},
    {.code = "nl",
     .longCodes = "nld",
     .names = "dut dutch nederlands",
     .hasLatinLetters = true,
     .letters = U"éëïöü",
     .abbreviations = U"bijv blz bv dhr dr drs enz excl incl ing ir mevr mr mw prof resp zgn"},
    {.code = "nn", .longCodes = "nno"},
    {.code = "no", .longCodes = "nor nob"},
    {.code = "pa", .longCodes = "pan"},
    {.code = "pl",
     .longCodes = "pol",
     .names = "polish polski",
     .hasLatinLetters = true,
     .letters = U"ĄĆĘŁŃÓŚŹŻąćęłńóśźż",
     .abbreviations = U"al doc dr hab im inż ks mgr np ok pl prof św tj tzn tzw ul",
     .beforeNumbers = U"godz str ust",
     .dottedOrdinals = true},
    {.code = "ps", .longCodes = "pus pbt"},
    {.code = "pt",
     .longCodes = "por",
     .names = "portuguese português",
     .hasLatinLetters = true,
     .letters = U"ÀÁÂÃÇÉÊÍÓÔÕÚàáâãçéêíóôõú",
     .abbreviations = U"Dra Eng Exma Exmo Profa Sra Srta Sta av ex",
     .beforeNumbers = U"cap núm pág"},
    {.code = "ro",
     .longCodes = "ron",
     .names = "rum romanian română",
     .hasLatinLetters = true,
     .letters = U"ĂÂÎȘȚăâîșț",
     .abbreviations = U"aprox bd dl dna dr dra ing jud prof sf str"},
    {.code = "ru",
     .longCodes = "rus",
     .names = "russian russisch",
     .letters = U"АБВГДЕЁЖЗИЙКЛМНОПРСТУФХЦЧШЩЪЫЬЭЮЯабвгдеёжзийклмнопрстуфхцчшщъыьэюя",
     .abbreviations = U"акад г гг доц им напр пер пос пр проф св см ср тов ул",
     .beforeNumbers = U"гл д кв рис с ст стр табл тел"},
    {.code = "si", .longCodes = "sin"},
    {.code = "sk", .longCodes = "slk"},
    {.code = "sl", .longCodes = "slv"},
    {.code = "so", .longCodes = "som"},
    {.code = "sq", .longCodes = "sqi als"},
    {.code = "sr", .longCodes = "srp"},
    {.code = "sv",
     .longCodes = "swe",
     .names = "swedish svenska",
     .hasLatinLetters = true,
     .letters = U"ÅÄÖåäö"},
    {.code = "sw", .longCodes = "swa swh"},
    {.code = "ta", .longCodes = "tam"},
    {.code = "te", .longCodes = "tel"},
    {.code = "th", .longCodes = "tha"},
    {.code = "tl", .longCodes = "tgl"},
    {.code = "tr",
     .longCodes = "tur",
     .names = "turkish türkçe",
     .hasLatinLetters = true,
     .letters = U"ÇĞİÖŞÜçğıöşü",
     .abbreviations = U"Av Cad Doç Mah Sn Sok Yrd bkz vb örn",
     .dottedOrdinals = true,
     .hasDotlessI = true},
    {.code = "uk",
     .longCodes = "ukr",
     .names = "ukrainian",
     .letters = U"АБВГҐДЕЄЖЗИІЇЙКЛМНОПРСТУФХЦЧШЩЬЮЯабвгґдеєжзиіїйклмнопрстуфхцчшщьюя"},
    {.code = "ur", .longCodes = "urd"},
    {.code = "uz", .longCodes = "uzb uzn"},
    {.code = "vi", .longCodes = "vie", .names = "vietnamese"},
    {.code = "xh", .longCodes = "xho"},
    {.code = "yo", .longCodes = "yor"},
    {.code = "zh", .longCodes = "zho cmn", .names = "chi chinese", .hasSpaces = false},
    {.code = "zu", .longCodes = "zul"},
};

/// Codes that ISO 639 has withdrawn, or that are used for the same written language as another.
constexpr std::pair<std::string_view, std::string_view> codeSynonyms[] = {
    {"fil", "tl"}, {"in", "id"}, {"iw", "he"}, {"ji", "yi"}, {"jw", "jv"}, {"no", "nb"}};

std::string_view usualCode(std::string_view code) {
  for (const auto &[synonym, usual] : codeSynonyms)
    if (sameName(code, synonym))
      return usual;
  return code;
}

/// "Hant" for "zh-Hant-TW" and "zho_Hant", and nothing for "zh-TW" or "de-1996".
std::string_view scriptOfTag(std::string_view tag) {
  constexpr std::size_t scriptLetters = 4;
  const std::size_t mark = tag.find_first_of("-_");
  if (mark == std::string_view::npos)
    return {};
  const std::string_view subtag =
      tag.substr(mark + 1, tag.find_first_of("-_", mark + 1) - mark - 1);
  return subtag.size() == scriptLetters && std::ranges::all_of(decodeUtf8(subtag), isLetter)
             ? subtag
             : "";
}

bool lists(Text list, Text word) {
  const bool capital = isUpper(at(word, 0));
  while (!list.empty()) {
    const Text entry = list.substr(0, list.find(U' '));
    if (capital ? equalIgnoringCase(entry, word) : entry == word)
      return true;
    list.remove_prefix(std::min(entry.size() + 1, list.size()));
  }
  return false;
}

bool hasWord(std::string_view list, std::string_view word) {
  while (!list.empty()) {
    const std::string_view entry = list.substr(0, list.find(' '));
    if (sameName(entry, word))
      return true;
    list.remove_prefix(std::min(entry.size() + 1, list.size()));
  }
  return false;
}

/// "deu" for "deu_Latn".
std::string_view withoutScript(std::string_view tag) { return tag.substr(0, tag.find('_')); }

bool hasCode(const Language &language, std::string_view code) {
  return sameName(language.code, code) || hasWord(language.longCodes, code);
}

template <class Predicate>
const Language &firstLanguage(Predicate holds) {
  const auto *found = std::ranges::find_if(languages, holds);
  return found == std::end(languages) ? common : *found;
}

} // namespace

bool sameName(std::string_view a, std::string_view b) {
  return std::ranges::equal(a, b, {}, toLowerAscii, toLowerAscii);
}

std::string codeOfLanguage(std::string_view tag) {
  const std::string word =
      encodeUtf8(inLowerCase(decodeUtf8(tag.substr(0, tag.find_first_of("-_@. ")))));
  const Language &known = firstLanguage([&](const Language &language) {
    return hasCode(language, word) || hasWord(language.names, word);
  });
  return std::string(usualCode(known.code.empty() ? word : known.code));
}

bool isSameLanguage(std::string_view a, std::string_view b) {
  const std::string_view first = scriptOfTag(a), second = scriptOfTag(b);
  return codeOfLanguage(a) == codeOfLanguage(b) &&
         (first.empty() || second.empty() || sameName(first, second));
}

Fit fitOf(std::string_view name, std::string_view tag) {
  if (sameName(name, tag))
    return Fit::Exact;
  // A name that has a script or a region is no language's code, and so fits no other tag.
  const Language &language = Language::ofTag(tag);
  const bool isKnown = !language.code.empty();
  const std::string_view code = isKnown ? language.code : withoutScript(tag);
  return sameName(usualCode(name), usualCode(code)) || (isKnown && hasCode(language, name))
             ? Fit::SameLanguage
             : Fit::None;
}

const Language &Language::named(std::string_view code) {
  return firstLanguage([&](const Language &language) { return language.code == code; });
}

const Language &Language::ofTag(std::string_view tag) {
  return firstLanguage(
      [&](const Language &language) { return hasCode(language, withoutScript(tag)); });
}

const Language &Language::ofHeading(std::string_view word) {
  return firstLanguage([&](const Language &language) {
    return !language.names.empty() && (hasCode(language, word) || hasWord(language.names, word));
  });
}

bool Language::abbreviates(Text word, char32_t next) const {
  // A year is more likely to end a sentence than to count something.
  if (dottedOrdinals && !word.empty() && word.size() < 4 && std::ranges::all_of(word, isDigit))
    return true;
  return lists(abbreviations, word) || lists(common.abbreviations, word) ||
         (isDigit(next) && (lists(beforeNumbers, word) || lists(common.beforeNumbers, word)));
}

bool Language::alwaysCapitalises(Text word) const { return lists(capitalised, word); }

LanguagePair LanguagePair::named(std::string_view name) {
  const std::string_view from = name.substr(0, name.find('-'));
  const std::string_view to = name.substr(name.rfind('-') + 1);
  return {.source = Language::named(from), .target = Language::named(to), .differ = from != to};
}

} // namespace heddle::runtime
