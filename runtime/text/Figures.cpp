#include "runtime/text/Figures.h"

#include "runtime/support/Regex.h"
#include "runtime/support/Utf8.h"

#include <fmt/format.h>

#include <cmath>

namespace heddle::runtime {
namespace {

using Form = Quantity::Form;
using Kind = Reading::Kind;

constexpr int minutesPerHour = 60, minutesPerHalfDay = 12 * minutesPerHour;

int integerIn(const Reading &reading) { return static_cast<int>(reading.value.approximate()); }

/// The 5 of "5 million".
Reading withoutScale(const Quantity &quantity) {
  const Decimal &value = quantity.readings.front().value;
  return {.value = Decimal::of(value.digits, value.exponent - quantity.scale)};
}

/// Whether `to` is `from` in another unit, but for rounding.
bool isConversion(const Reading &from, const Reading &to) {
  if (from.unit == to.unit || from.unit->base != to.unit->base)
    return false;
  const auto inBase = [](const Reading &reading) {
    const double value = reading.value.approximate() * (reading.isNegative ? -1 : 1);
    return (value - reading.unit->zero) * reading.unit->size;
  };
  // A temperature is rounded to a degree, however near to zero it is.
  const double allowed = from.unit->zero != to.unit->zero ? 0.6 : 0.02 * std::abs(inBase(from));
  return std::abs(inBase(from) - inBase(to)) <= allowed;
}

/// Chinese, Japanese and Korean count in ten thousands, which moves the zeros and cuts the digits.
bool countsInMyriads(Text text) { return text.find_first_of(U"万萬億亿兆만억조") != Text::npos; }

/// Whether the month `quantities[i]` is part of a date, unlike that of "Theresa May, 61".
bool isInDate(const std::vector<Quantity> &quantities, std::size_t i) {
  static const Regex afterDay(UR"((?:\.|st|nd|rd|th)?\s$)"), beforeDay(UR"(\.?\s$)");
  const auto hasNumberBeside = [&](std::size_t neighbour, const Regex &gap) {
    if (neighbour >= quantities.size() || quantities[neighbour].form != Form::Number)
      return false;
    const Quantity &number = quantities[neighbour];
    const double value = number.readings.front().value.approximate();
    return number.text == number.numeral && (value <= 31 || number.text.size() == 4) &&
           gap.matchAt({quantities[std::min(i, neighbour)].text.end(),
                        quantities[std::max(i, neighbour)].text.begin()});
  };
  return hasNumberBeside(i - 1, afterDay) || hasNumberBeside(i + 1, beforeDay);
}

/// Whether a number may be that of a section or a version, whose full stop is no decimal mark.
bool mayBeLabel(const Quantity &figure, const Notation &notation) {
  return figure.text == figure.numeral && isOneOf(notation.decimalMark, figure.numeral) &&
         !isOneOf(notation.groupMark, figure.numeral);
}

} // namespace

Figures::Figures(Text sentence, const Notation &source, const Notation &target)
    : sentence(sentence), source(source), target(target) {
  const std::vector<Quantity> quantities = readQuantities(sentence, source);
  for (std::size_t i = 0; i < quantities.size(); ++i) {
    Quantity figure = quantities[i];
    if (figure.form == Form::Word) {
      // Of a number in words, only the scale and the unit are checked.
      figure.text.remove_prefix(std::min(figure.numeral.size() + 1, figure.text.size()));
      if (!comparesMeanings() || (!figure.unit && figure.scale < 6))
        continue;
    }
    if (figure.form != Form::Month || (comparesMeanings() && isInDate(quantities, i)))
      figures.push_back(std::move(figure));
  }
}

void Figures::mendSeparators(std::u32string &translation) const {
  static const Regex isAmbiguous(UR"([.,]\d{3}(?!\d))");
  if (!comparesMeanings() || source.decimalMark == target.decimalMark || figures.empty())
    return;
  const std::u32string written = translation;
  for (const Quantity &copy : readQuantities(written, target)) {
    const auto figure = std::ranges::find(figures, copy.numeral, &Quantity::numeral);
    // A numeral keeps its length, so the places of the others hold.
    if (figure != figures.end() && figure->form == Form::Number && !mayBeLabel(*figure, source) &&
        isAmbiguous.find(copy.numeral))
      translation.replace(beginOf(copy.numeral, written), copy.numeral.size(),
                          spellNumeral(*figure));
  }
}

std::vector<Substitution> Figures::changedIn(Text translation) const {
  if (figures.empty())
    return {};
  const Offer offer = offerOf(translation);
  const auto isWordPart = [](char32_t c) { return isLetter(c) && !isUnspaced(c); };
  std::vector<Substitution> changed;
  for (auto figure = figures.begin(); figure != figures.end();) {
    // Figures that no space parts stay together, with the letters that touch them: 1914-18, A380.
    const std::size_t begin = skipBack(sentence, beginOf(figure->text, sentence), isWordPart);
    Substitution word{.begin = begin, .end = begin, .text = {}};
    bool isChanged = false;
    for (; figure != figures.end(); ++figure) {
      const Text gap = sentence.substr(word.end, beginOf(figure->text, sentence) - word.end);
      if (!std::ranges::all_of(gap,
                               [&](char32_t c) { return isWordPart(c) || isOneOf(c, U"-–/:"); }))
        break;
      word.text += std::u32string(gap) + spell(*figure);
      word.end = endOf(figure->text, sentence);
      isChanged = isChanged || !isKept(*figure, offer);
    }
    for (; isWordPart(at(sentence, word.end)); ++word.end)
      word.text += sentence[word.end];
    if (isChanged)
      changed.push_back(std::move(word));
  }
  return changed;
}

Figures::Offer Figures::offerOf(Text translation) const {
  static const Regex clock(UR"(([0-9]{1,2})(?:\.([0-5][0-9]))?$)");
  Offer offer{.translation = translation, .readings = {}, .scales = {}};
  const auto add = [&](Kind kind, int value) {
    offer.readings.push_back({.kind = kind, .value = Decimal::of(value)});
  };
  const std::vector<Quantity> quantities = readQuantities(translation, target);
  for (std::size_t i = 0; i < quantities.size(); ++i) {
    const Quantity &quantity = quantities[i];
    const bool isDay = i + 1 < quantities.size() && quantities[i + 1].form == Form::Month &&
                       quantities[i + 1].text.begin() - quantity.text.end() <= 2;
    for (const auto *readings : {&quantity.readings, &quantity.parts})
      offer.readings.insert(offer.readings.end(), readings->begin(), readings->end());
    offer.scales.push_back(quantity.scale);
    // 13.10 may be a time or a number, whatever word goes with it.
    if (const auto match = clock.matchAt(quantity.numeral)) {
      const std::string hour = encodeUtf8((*match)[1]), minutes = encodeUtf8((*match)[2]);
      if (quantity.form == Form::Time)
        offer.readings.push_back(
            {.value = Decimal::of(hour + minutes, -static_cast<int>(minutes.size()))});
      else if (quantity.text == quantity.numeral && !isDay)
        add(Kind::Time, (minutesPerHour * std::stoi(hour)) + std::stoi("0" + minutes));
    }
    if (comparesMeanings() || quantity.readings.empty())
      continue;
    // The source may give apart what the target joins: the 13 of 1 p.m., the 5 of 5 million.
    if (quantity.form == Form::Time)
      add(Kind::Number, integerIn(quantity.readings.front()) / minutesPerHour);
    else if (quantity.scale > 0)
      offer.readings.push_back(withoutScale(quantity));
  }
  return offer;
}

bool Figures::isKept(const Quantity &figure, const Offer &offer) const {
  const auto offered = [&](const Reading &reading) { return isOffered(reading, offer); };
  const bool isCopied = offer.translation.find(figure.numeral) != Text::npos;
  const bool hasParts = !figure.parts.empty() && std::ranges::all_of(figure.parts, offered);
  // The date 03/04/2026 has two readings, and a translation must not choose between them.
  if (figure.form == Form::Code)
    return isCopied || (hasParts && (figure.readings.empty() || !comparesMeanings()));
  if (std::ranges::any_of(figure.readings, offered))
    return true;
  if (figure.form == Form::Word)
    return !isContradicted(figure, offer);
  if (isCopied && (figure.form == Form::Month || mayBeLabel(figure, source)))
    return true;

  const Reading &first = figure.readings.front(), &last = figure.readings.back();
  if (last.kind == Kind::Time) {
    const int minutes = integerIn(last);
    const auto number = [](int value) { return Reading{.value = Decimal::of(value)}; };
    const Reading later{.kind = Kind::Time,
                        .value =
                            Decimal::of((minutes + minutesPerHalfDay) % (2 * minutesPerHalfDay))};
    if (!figure.tellsHalfOfDay && minutes < minutesPerHalfDay + minutesPerHour && offered(later))
      return true;
    return !comparesMeanings() &&
           (offered(figure.parts.front()) || offered(number(minutes / minutesPerHour))) &&
           (minutes % minutesPerHour == 0 || offered(number(minutes % minutesPerHour)));
  }
  if (figure.form == Form::Date)
    return isCopied || hasParts;
  if (hasParts && !first.unit)
    return true;
  return !comparesMeanings() && offered(withoutScale(figure));
}

/// Whether the translation has another unit or scale in place of that of a number in words. That it
/// has none proves nothing, since such words are often part of an idiom: on your own two feet.
bool Figures::isContradicted(const Quantity &figure, const Offer &offer) const {
  const auto isNewScale = [&](int scale) {
    return scale > 0 && std::ranges::count(figures, scale, &Quantity::scale) == 0;
  };
  if (figure.scale > 0 && std::ranges::count(offer.scales, figure.scale) == 0 &&
      std::ranges::any_of(offer.scales, isNewScale))
    return true;
  const auto isMentioned = [&](const Reading &reading) {
    return reading.unit && mentions(offer.translation, *reading.unit);
  };
  const auto isNewUnit = [&](const Reading &other) {
    return other.unit && std::ranges::count(figures, other.unit, &Quantity::unit) == 0 &&
           (other.unit->base == figure.unit->base ||
            (other.unit->isCurrency && figure.unit->isCurrency));
  };
  return figure.unit && std::ranges::none_of(figure.readings, isMentioned) &&
         std::ranges::any_of(offer.readings, isNewUnit);
}

bool Figures::isOffered(const Reading &reading, const Offer &offer) const {
  if (!comparesMeanings()) {
    if (reading.kind == Kind::Month && !target.isKnown())
      return true;
    const bool isLoose = countsInMyriads(sentence) || countsInMyriads(offer.translation);
    return std::ranges::any_of(offer.readings, [&](const Reading &other) {
      const std::string &ours = reading.value.digits, &theirs = other.value.digits;
      if ((reading.kind == Kind::Time) != (other.kind == Kind::Time))
        return false;
      return reading.value == other.value ||
             (isLoose && !theirs.empty() &&
              (ours.starts_with(theirs) || theirs.find(ours) != std::string::npos));
    });
  }
  return std::ranges::any_of(offer.readings, [&](const Reading &other) {
    if (other.kind != reading.kind)
      return false;
    if (reading.unit && other.unit && reading.unit != other.unit)
      return isConversion(reading, other);
    const bool keepsSign = !reading.isNegative || other.isNegative ||
                           offer.translation.find_first_of(U"–−") != Text::npos;
    return reading.value == other.value && keepsSign &&
           (!reading.unit || other.unit || mentions(offer.translation, *reading.unit));
  });
}

/// Other words can part a unit from its number, or join it: 5 millions d'euros, 10-prozentig.
bool Figures::mentions(Text translation, const Unit &unit) const {
  for (std::size_t i = 0; i < translation.size(); ++i) {
    if (isLetter(translation[i]) && isLetter(at(translation, i - 1)))
      continue;
    for (const auto &words : {target.units.wordsAt(translation.substr(i), WordList::Extent::Stem),
                              Unit::symbols().wordsAt(translation.substr(i))})
      if (std::ranges::count(words, unit.name, &WordList::Word::meaning) > 0)
        return true;
  }
  return false;
}

std::u32string Figures::spellNumeral(const Quantity &figure) const {
  std::u32string numeral(figure.numeral);
  // One with parts does not follow the source's notation, or has spaces, which all can read.
  if (comparesMeanings() && figure.parts.empty() && !mayBeLabel(figure, source))
    for (char32_t &c : numeral)
      c = isDigit(c) ? c : c == source.decimalMark ? target.decimalMark : target.groupMark;
  return numeral;
}

std::u32string Figures::spell(const Quantity &figure) const {
  if (!comparesMeanings() || figure.form == Form::Code)
    return std::u32string(figure.text);
  const auto nameOf = [](const WordList &list, int meaning, bool isSingular = false) {
    return std::u32string(list.spell(decodeUtf8(std::to_string(meaning)), isSingular));
  };
  const Reading &first = figure.readings.front();
  if (figure.form == Form::Month)
    return nameOf(target.months, integerIn(first));
  if (figure.form == Form::Date)
    return decodeUtf8(fmt::format(fmt::runtime(target.dateFormat), integerIn(figure.parts[0]),
                                  encodeUtf8(nameOf(target.months, integerIn(figure.parts[1]))),
                                  fmt::format("{:02}", integerIn(figure.parts[2]))));
  if (figure.form == Form::Time) {
    // A bare 2:10 may be a score or a verse.
    const int hour = integerIn(first) / minutesPerHour;
    if (figure.text == figure.numeral && hour == integerIn(figure.parts.front()))
      return std::u32string(figure.text);
    std::string rest = fmt::format("{:02}", integerIn(first) % minutesPerHour);
    if (figure.parts.size() > 2)
      rest += fmt::format(":{:02}", integerIn(figure.parts[2]));
    return decodeUtf8(fmt::format(fmt::runtime(target.timeFormat), hour, rest));
  }

  std::u32string spelled;
  const auto append = [&](Text word) { spelled.append(spelled.empty() ? U"" : U" ").append(word); };
  const bool isOne = withoutScale(figure).value == Decimal::of(1);
  const bool hasPrefix = figure.text.begin() < figure.numeral.begin();
  if (figure.form != Form::Word)
    spelled = std::u32string(figure.text.begin(), figure.numeral.begin()) + spellNumeral(figure);
  if (figure.scale > 0)
    append(nameOf(target.scales, figure.scale, isOne));
  if (figure.unit && !hasPrefix && figure.symbol.empty())
    append(target.units.spell(figure.unit->name, isOne && figure.scale == 0));
  return spelled.append(figure.symbol);
}

} // namespace heddle::runtime
