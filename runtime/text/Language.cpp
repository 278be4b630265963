#include "runtime/text/Language.h"

namespace heddle::runtime {
namespace {

constexpr Language common{.code = "",
                          .abbreviations =
                              U"Dr Prof Mr Mrs Ms St Jr Sr vs ca cf etc Inc Ltd Co Corp",
                          .beforeNumbers = U"no nr p pp fig vol art tel"};

constexpr Language languages[] = {
    {.code = "en",
     .abbreviations = U"Adm Assn Asst Atty Ave Blvd Brig Bros Capt Cdr Cmdr Col Cpl Det Drs Esq Fr "
                      U"Ft Gen Gov Hon Insp Lt Maj Messrs Mme Msgr Mt Mx Pres Pvt Rd Rep Reps Rev "
                      U"Rt Sen Sens Sgt Supt Univ al approx dept esp excl incl resp v viz",
     .beforeNumbers = U"Jan Feb Mar Apr Jun Jul Aug Sep Sept Oct Nov Dec Mon Tue Tues Wed Thu "
                      U"Thurs Fri Sat Sun apt c ch chap ed eq est ext figs max min nos op para pt "
                      U"ref sec sect ver vols",
     .capitalised = U"I"},
    {.code = "de",
     .abbreviations = U"Abt Bd Dipl Fa Fr Frl Gebr Hr Hrn Hrsg Ing Mio Mrd Std Str Tsd allg bspw "
                      U"bzgl bzw dt ehem einschl engl ev evtl exkl geb gegr gem ggf hl inkl insb "
                      U"kath lt med mind sog usw vgl zzgl",
     .beforeNumbers = U"Jan Feb Apr Aug Sep Sept Okt Nov Dez Abb Abs Anm Kap Tab Ziff max min rd",
     .dottedOrdinals = true},
    {.code = "fr",
     .abbreviations = U"MM Me Mgr Mlle Mme Pr Ste apr av bd env ex",
     .beforeNumbers = U"janv févr avr juil sept oct nov déc chap éd tél"},
    {.code = "es",
     .abbreviations = U"Dña Dra Excmo Gral Ing Lic Sra Sres Srta Sta Ud Uds Vd EE aprox avda ej",
     .beforeNumbers = U"cap núm pág págs"},
    {.code = "it",
     .abbreviations = U"On arch avv dott ecc egr geom ing mons prof rag sig sigg",
     .beforeNumbers = U"cap n pag"},
    {.code = "pt",
     .abbreviations = U"Dra Eng Exma Exmo Profa Sra Srta Sta av ex",
     .beforeNumbers = U"cap núm pág"},
    {.code = "nl",
     .abbreviations = U"bijv blz bv dhr dr drs enz excl incl ing ir mevr mr mw prof resp zgn"},
    {.code = "ro", .abbreviations = U"aprox bd dl dna dr dra ing jud prof sf str"},
    {.code = "cs",
     .abbreviations = U"Bc Ing JUDr MUDr Mgr PhDr doc mj např popř prof resp sv tj tzn tzv ul",
     .beforeNumbers = U"č odst str",
     .dottedOrdinals = true},
    {.code = "pl",
     .abbreviations = U"al doc dr hab im inż ks mgr np ok pl prof św tj tzn tzw ul",
     .beforeNumbers = U"godz str ust",
     .dottedOrdinals = true},
    {.code = "ru",
     .abbreviations = U"акад г гг доц им напр пер пос пр проф св см ср тов ул",
     .beforeNumbers = U"гл д кв рис с ст стр табл тел"},
    {.code = "tr",
     .abbreviations = U"Av Cad Doç Mah Sn Sok Yrd bkz vb örn",
     .dottedOrdinals = true,
     .hasDotlessI = true},
    {.code = "az", .hasDotlessI = true},
    {.code = "ja", .hasSpaces = false},
    {.code = "zh", .hasSpaces = false},
};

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

} // namespace

const Language &Language::named(std::string_view code) {
  const auto *found = std::ranges::find(languages, code, &Language::code);
  return found == std::end(languages) ? common : *found;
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
