#include "runtime/text/Quantities.h"

#include "runtime/support/Regex.h"

#include <cmath>
#include <optional>
#include <utility>

namespace heddle::runtime {
namespace {

using Form = Quantity::Form;
using Kind = Reading::Kind;

std::string digitsOf(Text text) {
  std::string digits;
  for (const char32_t c : text)
    if (isDigit(c))
      digits += static_cast<char>('0' + digitValue(c));
  return digits;
}

/// `text` has at most a few digits.
int integerOf(Text text) { return text.empty() ? 0 : std::stoi(digitsOf(text)); }

Reading reading(Kind kind, int value) { return {.kind = kind, .value = Decimal::of(value)}; }

std::vector<Reading> runsOfDigits(Text text) {
  std::vector<Reading> runs;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const std::size_t begin = std::exchange(i, skip(text, i, isDigit));
    if (i > begin)
      runs.push_back({.value = Decimal::of(digitsOf(text.substr(begin, i - begin)))});
  }
  return runs;
}

/// The value of `numeral` if `decimalMark` is a full stop or a comma, and the other parts groups.
std::optional<Decimal> valueOf(Text numeral, char32_t decimalMark) {
  // Groups of two are Indian. Four groups that each fit a byte are a network address.
  static const Regex grouped(
      UR"((?x) \d++$ | (?! (?:[01]?\d?\d\.|2[0-5]\d\.){3} [0-2]\d\d$ (?<!000) )
                                        (?!0) \d{1,3}+ (\D) (?: \d{2,3}+ \1 )*+ \d{3}$)");
  const Text whole = numeral.substr(0, numeral.find(decimalMark));
  const Text fraction = numeral.substr(std::min(whole.size() + 1, numeral.size()));
  if (!grouped.matchAt(whole) || !std::ranges::all_of(fraction, isDigit))
    return std::nullopt;
  return Decimal::of(digitsOf(numeral), -static_cast<int>(fraction.size()));
}

/// Reads a sentence from left to right. Each `read` takes the quantity at `next`, if there is one.
class QuantityReader {
public:
  QuantityReader(Text sentence, const Notation &notation) : text(sentence), notation(notation) {}

  std::vector<Quantity> readAll() {
    std::vector<Quantity> quantities;
    while (next < text.size()) {
      std::optional<Quantity> quantity;
      if (isDigit(text[next]))
        quantity = readDigits();
      else if (isLetter(text[next]) && !isAlphanumeric(at(text, next - 1)))
        quantity = readWord();
      next = quantity ? endOf(quantity->text, text) : next + 1;
      if (!quantity)
        continue;
      // The 3 of "June 3 - 7 p.m." begins no range.
      const bool followsDay = quantities.size() > 1 && quantities.end()[-2].form == Form::Month;
      if (!quantities.empty() && (!followsDay || quantity->form != Form::Time))
        completeRange(quantities.back(), *quantity);
      quantities.push_back(std::move(*quantity));
      done = next;
    }
    return quantities;
  }

private:
  [[nodiscard]] Text between(std::size_t begin, std::size_t end) const {
    return text.substr(begin, end - begin);
  }

  /// Past the space or the hyphen that may join a number to its word.
  [[nodiscard]] std::size_t afterGap(std::size_t i) const {
    return isSpace(at(text, i)) || at(text, i) == U'-' ? i + 1 : i;
  }

  /// The length of the particle with this meaning at `i`, or 0.
  [[nodiscard]] std::size_t particleAt(std::size_t i, Text meaning) const {
    for (const WordList::Word &word : notation.particles.wordsAt(text.substr(i)))
      if (word.meaning == meaning)
        return word.spelling.size();
    return 0;
  }

  [[nodiscard]] Quantity readDigits() const {
    if (auto date = readDate())
      return *date;
    if (auto time = readTime())
      return *time;
    return readNumber();
  }

  [[nodiscard]] std::optional<Quantity> readDate() const {
    static const Regex pattern(UR"((?x)
      (?| (\d{4}) ([-/.]) (\d\d?) \2 (\d\d?) | (\d\d?) ([-/.]) \ ? (\d\d?) \2 \ ? (\d{4})
        | (\d\d?) (/) (\d\d?) / (\d\d) ) (?! [-/.]? \d ))");
    const auto match = pattern.matchAt(text, next);
    if (!match)
      return std::nullopt;
    const Text all = (*match)[0];
    const int a = integerOf((*match)[1]), b = integerOf((*match)[3]), c = integerOf((*match)[4]);
    Quantity date{.form = Form::Date, .text = all, .numeral = all};
    const auto offer = [&](int day, int month, int year) {
      if (day < 1 || day > 31 || month < 1 || month > 12)
        return;
      date.readings.push_back(reading(Kind::Date, (year % 100 * 10000) + (month * 100) + day));
      date.parts = {reading(Kind::Number, day), reading(Kind::Month, month),
                    reading(Kind::Number, year)};
    };
    if ((*match)[1].size() == 4)
      offer(c, b, a);
    else if (notation.dateMarks.empty() || isOneOf((*match)[2].front(), notation.dateMarks))
      offer(a, b, c);
    if (notation.dateMarks.empty() && a != b)
      offer(b, a, c);
    if (date.readings.size() == 1)
      return date;
    return Quantity{.form = Form::Code,
                    .text = all,
                    .numeral = all,
                    .readings = date.readings,
                    .parts = runsOfDigits(all)};
  }

  [[nodiscard]] std::optional<Quantity> readTime() const {
    static const Regex clock(UR"((\d\d?)(?:([:.h]|\ h\ )([0-5]\d)(?::[0-5]\d)?)?+(?![.,:]?\d))");
    // The last full stop of a sentence stays with the sentence.
    static const Regex halfOfDay(UR"((?i)\s?([ap])(?:\.\s?m\b(?:\.(?!\W*$))?|m\b))");
    const auto match = clock.matchAt(text, next);
    if (!match || integerOf((*match)[1]) > 24)
      return std::nullopt;
    const Text numeral = (*match)[0], separator = (*match)[2];
    const int hour = integerOf((*match)[1]), minute = integerOf((*match)[3]);
    const std::size_t end = endOf(numeral, text);
    const auto timeAt = [&](int hourOfDay) {
      return reading(Kind::Time, (60 * hourOfDay) + minute);
    };
    Quantity time{.form = Form::Time,
                  .text = numeral,
                  .numeral = numeral,
                  .readings = {timeAt(hour % 24)},
                  .parts = runsOfDigits(numeral)};
    const auto half = halfOfDay.matchAt(text, end);
    const std::size_t hourWord = particleAt(afterGap(end), U"hour");
    // "am" is a word of other languages.
    if (half && hour <= 12 && (notation.hasTwelveHourClock || !half->front().ends_with(U"am"))) {
      time.text = between(next, end + half->front().size());
      time.readings = {timeAt((hour % 12) + (toLower((*half)[1].front()) == U'p' ? 12 : 0))};
      time.tellsHalfOfDay = true;
    } else if (hourWord > 0 && separator.empty()) {
      // "2 heures" may as well be a duration.
      time.form = Form::Number;
      time.readings.insert(time.readings.begin(), reading(Kind::Number, hour));
    } else if (hourWord > 0) {
      time.text = between(next, afterGap(end) + hourWord);
    } else if (separator.empty() || separator == U".") {
      return std::nullopt;
    }
    return time;
  }

  [[nodiscard]] Quantity readNumber() const {
    static const Regex spaced(UR"(\d{1,3}+(?:[\s'’]\d{3}+(?!\d))++(?:[.,]\d++)?)");
    static const Regex plain(UR"(\d++(?:[.,]\d++)*+)");
    const std::size_t spacedLength = spaced.lengthAt(text, next);
    // PCRE2 may know fewer scripts than utf8proc, so the first digit counts whatever it says.
    const Text numeral =
        text.substr(next, std::max({spacedLength, plain.lengthAt(text, next), std::size_t{1}}));
    Quantity number{.text = numeral, .numeral = numeral};

    // A numeral that the language's own marks make no sense of was copied from another.
    const char32_t otherMark = notation.decimalMark == U'.' ? U',' : U'.';
    std::vector<Decimal> values;
    for (const char32_t mark : {notation.decimalMark, otherMark})
      if (auto value = valueOf(numeral, mark); value && (values.empty() || !notation.isKnown()))
        values.push_back(std::move(*value));
    if (spacedLength > 0 || !valueOf(numeral, notation.decimalMark))
      number.parts = runsOfDigits(numeral);
    if (values.empty())
      number.form = Form::Code;
    else
      readMeasure(number, values);
    return number;
  }

  [[nodiscard]] std::optional<Quantity> readWord() const {
    const Text rest = text.substr(next);
    // A month that its language capitalises may be another word if it is not: "may".
    for (const auto &[month, spelling] : notation.months.wordsAt(rest))
      if (isUpper(rest.front()) || isLower(spelling.front()))
        return Quantity{.form = Form::Month,
                        .text = rest.substr(0, spelling.size()),
                        .numeral = rest.substr(0, spelling.size()),
                        .readings = {reading(Kind::Month, integerOf(month))}};
    const auto words = notation.numbers.wordsAt(rest, WordList::Extent::Stem);
    if (words.empty())
      return std::nullopt;
    const Text word = rest.substr(0, skip(rest, 0, isLetter));
    Quantity number{.form = Form::Word, .text = word, .numeral = word};
    readMeasure(number, {Decimal::of(integerOf(words.front().meaning))});
    return number;
  }

  /// The currency whose symbol comes just before the number, which `begin` is then moved to.
  const Unit *currencyBefore(std::size_t &begin) const {
    const std::size_t end = isSpace(at(text, begin - 1)) ? begin - 1 : begin;
    for (std::size_t i = std::max(done, end - std::min<std::size_t>(end, 3)); i < end; ++i)
      for (const auto &[name, spelling] : Unit::symbols().wordsAt(between(i, end)))
        if (spelling.size() == end - i && Unit::named(name).isCurrency &&
            !(isLetter(text[i]) && isLetter(at(text, i - 1)))) {
          begin = i;
          return &Unit::named(name);
        }
    return nullptr;
  }

  /// Extends `number` by its currency, scale and unit, and gives it its readings.
  void readMeasure(Quantity &number, const std::vector<Decimal> &values) const {
    std::size_t begin = next, end = endOf(number.numeral, text);
    const Unit *currency = number.form == Form::Number ? currencyBefore(begin) : nullptr;
    const bool isNegative = isOneOf(at(text, begin - 1), U"-−") &&
                            (begin == 1 || isSpace(text[begin - 2]) || text[begin - 2] == U'(');

    int possibleScale = 0;
    for (const auto &[power, spelling] : notation.scales.wordsAt(text.substr(afterGap(end)))) {
      // Without a currency, one letter may as well be a unit or part of a name: 120m, 4K.
      (spelling.size() > 1 || currency ? number.scale : possibleScale) = integerOf(power);
      if (number.scale > 0)
        end = afterGap(end) + spelling.size();
    }

    std::vector<const Unit *> candidates{currency};
    const auto names = notation.units.wordsAt(text.substr(afterGap(end)));
    const auto symbols = Unit::symbols().wordsAt(text.substr(afterGap(end)));
    const auto &found = names.empty() ? symbols : names;
    if (!currency && !found.empty()) {
      candidates.clear();
      for (const WordList::Word &word : found)
        candidates.push_back(&Unit::named(word.meaning));
      const std::size_t unitEnd = afterGap(end) + found.front().spelling.size();
      number.symbol = names.empty() ? between(end, unitEnd) : Text();
      end = unitEnd;
    }
    number.text = between(begin, end);
    number.unit = candidates.front();

    for (const Decimal &value : values) {
      const auto scaled = [&](int power) {
        return Decimal::of(value.digits, value.exponent + power);
      };
      for (const Unit *unit : candidates)
        number.readings.push_back(
            {.value = scaled(number.scale), .unit = unit, .isNegative = isNegative});
      if (possibleScale > 0)
        number.readings.push_back({.value = scaled(possibleScale), .isNegative = isNegative});
    }
  }

  /// The ends of a range say only once what they share: 5 to 10 miles, 7-9 p.m., 1914-18.
  void completeRange(Quantity &from, Quantity &to) const {
    const std::size_t gap = skip(text, endOf(from.text, text), isSpace);
    const std::size_t link = isOneOf(at(text, gap), U"-–—/") ? 1 : particleAt(gap, U"range");
    if (link == 0 || skip(text, gap + link, isSpace) != beginOf(to.text, text) ||
        from.readings.empty() || to.readings.empty())
      return;

    const Reading first = from.readings.front();
    const bool isBare = from.text == from.numeral;
    if (to.tellsHalfOfDay && isBare && from.form != Form::Word) {
      completeTime(from, to);
    } else if (to.form == Form::Number && first.kind == Kind::Number && from.scale == 0) {
      from.readings.push_back(
          {.value = Decimal::of(first.value.digits, first.value.exponent + to.scale),
           .unit = first.unit ? first.unit : to.unit});
      if (isBare && link == 1 && from.numeral.size() == 4 && to.text.size() == 2)
        to.readings.push_back(
            {.value = Decimal::of(digitsOf(from.numeral.substr(0, 2)) + digitsOf(to.numeral))});
    }
  }

  static void completeTime(Quantity &from, const Quantity &to) {
    static const Regex clock(UR"((\d\d?)(?:[:.]([0-5]\d))?$)");
    const auto match = clock.matchAt(from.numeral);
    if (!match || integerOf((*match)[1]) > 24)
      return;
    constexpr int halfDay = 12 * 60, day = 2 * halfDay;
    int minutes = (60 * integerOf((*match)[1])) + integerOf((*match)[2]);
    // The range is the shorter of the two that it could be.
    const auto end = static_cast<int>(to.readings.front().value.approximate());
    minutes = (end - ((end - minutes + day) % halfDay) + day) % day;
    from.form = Form::Time;
    from.tellsHalfOfDay = true;
    from.readings = {reading(Kind::Time, minutes)};
    from.parts = runsOfDigits(from.numeral);
  }

  Text text;
  const Notation &notation;
  /// Where the next quantity may begin, and where the last one ended.
  std::size_t next = 0, done = 0;
};

} // namespace

Decimal Decimal::of(std::string digits, int exponent) {
  const std::size_t last = digits.find_last_not_of('0');
  if (last == std::string::npos)
    return {};
  exponent += static_cast<int>(digits.size() - last - 1);
  digits.erase(last + 1).erase(0, digits.find_first_not_of('0'));
  return {.digits = std::move(digits), .exponent = exponent};
}

double Decimal::approximate() const {
  double value = 0;
  for (const char digit : digits)
    value = (10 * value) + (digit - '0');
  return value * std::pow(10.0, exponent);
}

std::vector<Quantity> readQuantities(Text sentence, const Notation &notation) {
  return QuantityReader(sentence, notation).readAll();
}

} // namespace heddle::runtime
