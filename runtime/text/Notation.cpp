#include "runtime/text/Notation.h"

namespace heddle::runtime {
namespace {

constexpr double foot = 0.3048, mile = 5280 * foot, pound = 453.59237, gallon = 3.785411784;

constexpr Unit currency(Text name) { return {.name = name, .base = name, .isCurrency = true}; }

constexpr Unit units[] = {{.name = U"m", .base = U"m"},
                          {.name = U"km", .base = U"m", .size = 1000},
                          {.name = U"cm", .base = U"m", .size = 0.01},
                          {.name = U"mm", .base = U"m", .size = 0.001},
                          {.name = U"in", .base = U"m", .size = foot / 12},
                          {.name = U"ft", .base = U"m", .size = foot},
                          {.name = U"yd", .base = U"m", .size = 3 * foot},
                          {.name = U"mi", .base = U"m", .size = mile},
                          {.name = U"m2", .base = U"m2"},
                          {.name = U"km2", .base = U"m2", .size = 1e6},
                          {.name = U"ha", .base = U"m2", .size = 1e4},
                          {.name = U"ft2", .base = U"m2", .size = foot * foot},
                          {.name = U"mi2", .base = U"m2", .size = mile * mile},
                          {.name = U"acre", .base = U"m2", .size = 43560 * foot * foot},
                          {.name = U"g", .base = U"g"},
                          {.name = U"kg", .base = U"g", .size = 1000},
                          {.name = U"mg", .base = U"g", .size = 0.001},
                          {.name = U"t", .base = U"g", .size = 1e6},
                          {.name = U"lb", .base = U"g", .size = pound},
                          {.name = U"oz", .base = U"g", .size = pound / 16},
                          {.name = U"l", .base = U"l"},
                          {.name = U"ml", .base = U"l", .size = 0.001},
                          {.name = U"gal", .base = U"l", .size = gallon},
                          {.name = U"pint", .base = U"l", .size = gallon / 8},
                          {.name = U"kmh", .base = U"kmh"},
                          {.name = U"mph", .base = U"kmh", .size = mile / 1000},
                          {.name = U"C", .base = U"C"},
                          {.name = U"F", .base = U"C", .size = 5.0 / 9, .zero = 32},
                          {.name = U"%", .base = U"%"},
                          currency(U"$"),
                          currency(U"€"),
                          currency(U"£"),
                          currency(U"¥"),
                          currency(U"cent")};

Notation english() {
  return {
      .code = "en",
      .hasTwelveHourClock = true,
      .numbers = WordList(U"0:zero|nil; 1:one|first|single|a|an; 2:two|second|twice|both|half; "
                          U"3:three|third; 4:four; 5:five|fifth; 6:six; 7:seven; 8:eight; "
                          U"9:nine|ninth; 10:ten; 11:eleven; 12:twelve|twelfth|dozen; 13:thirteen; "
                          U"14:fourteen; 15:fifteen; 16:sixteen; 17:seventeen; 18:eighteen; "
                          U"19:nineteen; 20:twenty|twenti; 30:thirty|thirti; 40:forty|forti; "
                          U"50:fifty|fifti; 60:sixty|sixti; 70:seventy|seventi; 80:eighty|eighti; "
                          U"90:ninety|nineti; 100:hundred; 1000:thousand"),
      .scales = WordList(U"3:thousand|thousand|k; 6:million|million|millions|mln|mn|m; "
                         U"9:billion|billion|billions|bn|b; 12:trillion|trillion|tn"),
      .months = WordList(U"1:January|Jan; 2:February|Feb; 3:March|Mar; 4:April|Apr; 5:May; "
                         U"6:June|Jun; 7:July|Jul; 8:August|Aug; 9:September|Sept|Sep; "
                         U"10:October|Oct; 11:November|Nov; 12:December|Dec"),
      .units = WordList(
          U"m:metres|metre|meters|meter; km:kilometres|kilometre|kilometers|kilometer; "
          U"cm:centimetres|centimetre|centimeters|centimeter; "
          U"mm:millimetres|millimetre|millimeters|millimeter; in:inches|inch; ft:feet|foot; "
          U"yd:yards|yard; mi:miles|mile; m2:square metres|square metre|square meters|square "
          U"meter; "
          U"km2:square kilometres|square kilometre|square kilometers|square kilometer; "
          U"ha:hectares|hectare; ft2:square feet|square foot; mi2:square miles|square mile; "
          U"acre:acres|acre; g:grams|gram; kg:kilograms|kilogram|kilos|kilo; "
          U"mg:milligrams|milligram; t:tonnes|tonne|tons|ton; lb:pounds|pound; oz:ounces|ounce; "
          U"l:litres|litre|liters|liter; ml:millilitres|millilitre|milliliters; "
          U"gal:gallons|gallon; "
          U"pint:pints|pint; kmh:km/h|km/h|kilometres per hour|kilometers per hour|kilometres an "
          U"hour|kilometers an hour|km per hour|km an hour; "
          U"mph:miles per hour|mile per hour|miles an hour; C:degrees Celsius|degree Celsius|"
          U"Celsius|degrees C; F:degrees Fahrenheit|degree Fahrenheit|Fahrenheit|degrees F; "
          U"%:per cent|per cent|percent; $:dollars|dollar|US dollars; €:euros|euro; "
          U"£:pounds|pound; "
          U"¥:yen|yen|yuan; cent:cents|cent"),
      .particles = WordList(U"hour:o'clock|o’clock; range:to|and|or|until|till|through")};
}

Notation german() {
  return {
      .code = "de",
      .decimalMark = U',',
      .groupMark = U'.',
      .timeFormat = "{}:{} Uhr",
      .dateFormat = "{}. {} {}",
      .dateMarks = U".",
      .numbers = WordList(U"0:null; 1:ein|erst|anderthalb; 2:zwei|beide|halb; 3:drei|dritt; "
                          U"4:vier; 5:fünf; 6:sechs; "
                          U"7:sieben|siebt; 8:acht; 9:neun; 10:zehn; 11:elf; 12:zwölf|dutzend; "
                          U"13:dreizehn; 14:vierzehn; 15:fünfzehn; 16:sechzehn; 17:siebzehn; "
                          U"18:achtzehn; 19:neunzehn; 20:zwanzig; 30:dreißig|dreissig; 40:vierzig; "
                          U"50:fünfzig; 60:sechzig; 70:siebzig; 80:achtzig; 90:neunzig; "
                          U"100:hundert|einhundert; 1000:tausend|eintausend"),
      .scales = WordList(U"3:Tausend|Tausend|Tsd.|Tsd; 6:Millionen|Million|Mio.|Mio|Mill.; "
                         U"9:Milliarden|Milliarde|Mrd.|Mrd; 12:Billionen|Billion|Bio."),
      .months = WordList(U"1:Januar|Jänner|Jan; 2:Februar|Feb; 3:März; 4:April|Apr; 5:Mai; 6:Juni; "
                         U"7:Juli; 8:August|Aug; 9:September|Sept|Sep; 10:Oktober|Okt; "
                         U"11:November|Nov; 12:Dezember|Dez"),
      .units = WordList(
          U"m:Meter|Meter|Metern; km:Kilometer|Kilometer|Kilometern; "
          U"cm:Zentimeter|Zentimeter|Zentimetern; mm:Millimeter|Millimeter|Millimetern; "
          U"in:Zoll|Zoll|Inch|Inches; ft:Fuß|Fuß|Fuss|Füße; yd:Yards|Yard; mi:Meilen|Meile; "
          U"m2:Quadratmeter|Quadratmeter|Quadratmetern|qm; "
          U"km2:Quadratkilometer|Quadratkilometer|Quadratkilometern; ha:Hektar; "
          U"ft2:Quadratfuß|Quadratfuß|Quadratfuss; mi2:Quadratmeilen|Quadratmeile; "
          U"acre:Acres|Acre|Morgen; g:Gramm; kg:Kilogramm|Kilogramm|Kilo; mg:Milligramm; "
          U"t:Tonnen|Tonne; lb:Pfund; oz:Unzen|Unze; l:Liter|Liter|Litern; ml:Milliliter; "
          U"gal:Gallonen|Gallone; pint:Pints|Pint; kmh:km/h|km/h|Stundenkilometer|"
          U"Stundenkilometern|Kilometer pro Stunde|Kilometern pro Stunde|km pro Stunde; "
          U"mph:Meilen pro Stunde|Meile pro Stunde|Meilen in der Stunde; "
          U"C:Grad Celsius|Grad Celsius|Celsius; F:Grad Fahrenheit|Grad Fahrenheit|Fahrenheit; "
          U"%:Prozent; $:Dollar|Dollar|Dollars|US Dollar; €:Euro|Euro|Euros; £:Pfund; "
          U"¥:Yen|Yen|Yuan; cent:Cent|Cent|Cents"),
      .particles = WordList(U"hour:Uhr; range:bis|und|oder|auf")};
}

Notation french() {
  return {
      .code = "fr",
      .decimalMark = U',',
      .groupMark = U' ',
      .timeFormat = "{} h {}",
      .dateMarks = U"/.-",
      .numbers =
          WordList(U"0:zéro; 1:un|premi; 2:deux|second; 3:trois; 4:quatre|quatri; 5:cinq; "
                   U"6:six; 7:sept; 8:huit; 9:neuf|neuvi; 10:dix; 11:onze|onzi; "
                   U"12:douze|douz; 13:treize; 14:quatorze; 15:quinze; 16:seize; 20:vingt; "
                   U"30:trente; 40:quarante; 50:cinquante; 60:soixante; 100:cent; 1000:mille"),
      .scales = WordList(U"3:mille; 6:millions|million|M; 9:milliards|milliard|Md|Mds; "
                         U"12:billions|billion"),
      .months = WordList(U"1:janvier|janv; 2:février|févr; 3:mars; 4:avril|avr; 5:mai; 6:juin; "
                         U"7:juillet|juil; 8:août; 9:septembre; 10:octobre|oct; 11:novembre|nov; "
                         U"12:décembre|déc"),
      .units = WordList(
          U"m:mètres|mètre; km:kilomètres|kilomètre; cm:centimètres|centimètre; "
          U"mm:millimètres|millimètre; in:pouces|pouce|po; ft:pieds|pied|pi; yd:yards|yard|verges; "
          U"mi:miles|mile|milles; m2:mètres carrés|mètre carré; "
          U"km2:kilomètres carrés|kilomètre carré; ha:hectares|hectare; "
          U"ft2:pieds carrés|pied carré|pi2; mi2:miles carrés|mile carré|milles carrés; "
          U"acre:acres|acre; g:grammes|gramme; kg:kilogrammes|kilogramme|kilos|kilo; "
          U"mg:milligrammes|milligramme; t:tonnes|tonne; lb:livres|livre; oz:onces|once; "
          U"l:litres|litre; ml:millilitres|millilitre; gal:gallons|gallon; pint:pintes|pinte; "
          U"kmh:km/h|km/h|kilomètres à l'heure|kilomètres par heure; "
          U"mph:miles à l'heure|mile à l'heure|milles à l'heure|miles par heure|mi/h; "
          U"C:degrés Celsius|degré Celsius; F:degrés Fahrenheit|degré Fahrenheit; "
          U"%:pour cent|pour cent|p. 100; $:dollars|dollar; €:euros|euro; £:livres|livre; "
          U"¥:yens|yen|yuans; cent:cents|cent|centimes"),
      .particles = WordList(U"hour:h|heures|heure; range:à|et|ou")};
}

Notation spanish() {
  return {
      .code = "es",
      .decimalMark = U',',
      .groupMark = U' ',
      .dateFormat = "{} de {} de {}",
      .dateMarks = U"/.-",
      .numbers = WordList(U"0:cero; 1:un|primer; 2:dos|segund|amb; 3:tres|tercer; 4:cuatro|cuart; "
                          U"5:cinco|quint; 6:seis|sext; 7:siete|séptim; 8:ocho|octav; "
                          U"9:nueve|noven; 10:diez|décim; 11:once; 12:doce; 13:trece; 14:catorce; "
                          U"15:quince; 20:veinte; 30:treinta; 40:cuarenta; 50:cincuenta; "
                          U"60:sesenta; 70:setenta; 80:ochenta; 90:noventa; 100:cien|ciento; "
                          U"1000:mil"),
      .scales = WordList(U"3:mil; 6:millones|millón; 9:mil millones; 12:billones|billón"),
      .months =
          WordList(U"1:enero; 2:febrero; 3:marzo; 4:abril; 5:mayo; 6:junio; 7:julio; "
                   U"8:agosto; 9:septiembre|setiembre; 10:octubre; 11:noviembre; 12:diciembre"),
      .units = WordList(
          U"m:metros|metro; km:kilómetros|kilómetro; cm:centímetros|centímetro; "
          U"mm:milímetros|milímetro; in:pulgadas|pulgada; ft:pies|pie; yd:yardas|yarda; "
          U"mi:millas|milla; m2:metros cuadrados|metro cuadrado; "
          U"km2:kilómetros cuadrados|kilómetro cuadrado; ha:hectáreas|hectárea; "
          U"ft2:pies cuadrados|pie cuadrado; mi2:millas cuadradas|milla cuadrada; acre:acres|acre; "
          U"g:gramos|gramo; kg:kilogramos|kilogramo|kilos|kilo; mg:miligramos|miligramo; "
          U"t:toneladas|tonelada; lb:libras|libra; oz:onzas|onza; l:litros|litro; "
          U"ml:mililitros|mililitro; gal:galones|galón; pint:pintas|pinta; "
          U"kmh:km/h|km/h|kilómetros por hora; mph:millas por hora|milla por hora; "
          U"C:grados Celsius|grado Celsius|grados centígrados; F:grados Fahrenheit|grado "
          U"Fahrenheit; "
          U"%:por ciento; $:dólares|dólar; €:euros|euro; £:libras|libra; ¥:yenes|yen|yuanes; "
          U"cent:centavos|centavo|céntimos"),
      .particles = WordList(U"hour:horas|h; range:a|y|o|hasta")};
}

Notation romanian() {
  return {
      .code = "ro",
      .decimalMark = U',',
      .groupMark = U'.',
      .dateMarks = U"./-",
      .numbers = WordList(U"0:zero; 1:un|o|prim|întâi; 2:doi|două|doua; 3:trei; 4:patru|patra; "
                          U"5:cinci; 6:șase|şase; 7:șapte|şapte; 8:opt; 9:nouă|noua; 10:zece; "
                          U"11:unsprezece; 12:doisprezece|douăsprezece; 20:douăzeci; 30:treizeci; "
                          U"40:patruzeci; 50:cincizeci; 100:sută; 1000:mie"),
      .scales = WordList(U"3:mii|mie|de mii; 6:milioane|milion|de milioane|mil.; "
                         U"9:miliarde|miliard|de miliarde|mld.; 12:trilioane|trilion|de trilioane"),
      .months = WordList(U"1:ianuarie; 2:februarie; 3:martie; 4:aprilie; 5:mai; 6:iunie; 7:iulie; "
                         U"8:august; 9:septembrie; 10:octombrie; 11:noiembrie; 12:decembrie"),
      .units = WordList(
          U"m:metri|metru; km:kilometri|kilometru; cm:centimetri|centimetru; "
          U"mm:milimetri|milimetru; in:inci|inch|țoli; ft:picioare|picior; yd:iarzi|iard|yarzi; "
          U"mi:mile|milă; m2:metri pătrați|metru pătrat|metri pătraţi|mp; "
          U"km2:kilometri pătrați|kilometru pătrat|kilometri pătraţi; ha:hectare|hectar; "
          U"ft2:picioare pătrate|picior pătrat; mi2:mile pătrate|milă pătrată; acre:acri|acru; "
          U"g:grame|gram; kg:kilograme|kilogram; mg:miligrame|miligram; t:tone|tonă; "
          U"lb:livre|livră; oz:uncii|uncie; l:litri|litru; ml:mililitri|mililitru; "
          U"gal:galoane|galon; pint:pinte|pintă; kmh:km/h|km/h|kilometri pe oră; "
          U"mph:mile pe oră|milă pe oră; C:grade Celsius|grad Celsius; "
          U"F:grade Fahrenheit|grad Fahrenheit; %:la sută|la sută|procente; $:dolari|dolar; "
          U"€:euro; £:lire|liră; ¥:yeni|yen|yuani; cent:cenți|cent|cenţi"),
      .particles = WordList(U"range:și|şi|sau|la|până la")};
}

/// The part of `text` before the first `separator`, which is removed from it too.
Text takeUpTo(Text &text, char32_t separator) {
  const Text part = text.substr(0, text.find(separator));
  text.remove_prefix(skip(text, std::min(part.size() + 1, text.size()), isSpace));
  return part;
}

} // namespace

WordList::WordList(Text entries) {
  while (!entries.empty()) {
    Text entry = takeUpTo(entries, U';');
    const Text meaning = takeUpTo(entry, U':');
    while (!entry.empty())
      words.push_back({.meaning = meaning, .spelling = takeUpTo(entry, U'|')});
  }
}

std::vector<WordList::Word> WordList::wordsAt(Text text, Extent extent) const {
  const auto same = [](char32_t spelled, char32_t written) {
    return spelled == U' ' ? isSpace(written) || written == U'-'
                           : toLower(spelled) == toLower(written);
  };
  std::vector<Word> found;
  for (const Word &word : words) {
    const std::size_t length = word.spelling.size();
    const std::size_t best = found.empty() ? 0 : found.front().spelling.size();
    if (length < best || !std::ranges::equal(word.spelling, text.substr(0, length), same))
      continue;
    const bool goesOn = isAlphanumeric(word.spelling.back()) && !isUnspaced(at(text, length)) &&
                        (isAlphanumeric(at(text, length)) || at(text, length) == U'²');
    if (goesOn && extent == Extent::Whole)
      continue;
    if (length > best)
      found.clear();
    if (std::ranges::count(found, word.meaning, &Word::meaning) == 0)
      found.push_back(word);
  }
  return found;
}

Text WordList::spell(Text meaning, bool isSingular) const {
  auto word = std::ranges::find(words, meaning, &Word::meaning);
  if (word == words.end())
    return {};
  const bool hasSingular = word + 1 != words.end() && word[1].meaning == meaning;
  return word[isSingular && hasSingular ? 1 : 0].spelling;
}

const Unit &Unit::named(Text name) { return *std::ranges::find(units, name, &Unit::name); }

const WordList &Unit::symbols() {
  static const WordList symbols(
      U"m:m; km:km; cm:cm; mm:mm; ft:ft; yd:yd|yds; mi:mi; m2:m2|m²|sq m|sqm; km2:km2|km²|sq km; "
      U"ha:ha; ft2:sq ft|sq. ft|sqft; g:g; kg:kg; mg:mg; lb:lb|lbs; oz:oz; l:l; ml:ml; "
      U"kmh:km/h|kph|kmh; mph:mph; C:°C|° C; F:°F|° F; %:%; $:$|USD|US$|US-$; €:€|EUR; £:£|GBP; "
      U"¥:¥|JPY");
  return symbols;
}

const Notation &Notation::named(std::string_view code) {
  static const Notation unknown{},
      notations[] = {english(), german(), french(), spanish(), romanian()};
  const auto *found = std::ranges::find(notations, code, &Notation::code);
  return found == std::end(notations) ? unknown : *found;
}

} // namespace heddle::runtime
