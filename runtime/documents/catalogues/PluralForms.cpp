#include "runtime/documents/catalogues/PluralForms.h"

#include "runtime/documents/plain/Wrapping.h"
#include "runtime/support/Error.h"

#include <charconv>

namespace heddle::runtime {
namespace {

/// The longest rules in use have a few hundred characters.
constexpr std::size_t maxPluralRuleBytes = 2000;
constexpr int maxPluralRuleDepth = 100;

/// Evaluates an expression of C in the unsigned variable n while it reads it. `isLive` is false in
/// the operands that C would skip, where a division by zero is no fault.
class PluralExpression {
public:
  static std::uint64_t evaluate(std::string_view text, std::uint64_t n) {
    PluralExpression expression(text, n);
    const std::uint64_t value = expression.conditional(true, 0);
    if (!stripEnds(expression.rest).empty())
      expression.fail();
    return value;
  }

private:
  PluralExpression(std::string_view text, std::uint64_t n) : rest(text), n(n) {}

  [[noreturn]] void fail() const {
    throw Error("its expression {}",
                rest.empty() ? "ends too early" : fmt::format("is wrong at '{:.20}'", rest));
  }

  bool take(std::string_view token) {
    rest = stripEnds(rest);
    const bool isNext = rest.starts_with(token);
    rest.remove_prefix(isNext ? token.size() : 0);
    return isNext;
  }

  std::uint64_t conditional(bool isLive, int depth) {
    const std::uint64_t condition = binary(0, isLive, depth);
    if (!take("?"))
      return condition;
    const std::uint64_t ifTrue = conditional(isLive && condition, depth + 1);
    if (!take(":"))
      fail();
    const std::uint64_t ifFalse = conditional(isLive && !condition, depth + 1);
    return condition ? ifTrue : ifFalse;
  }

  /// Reads operands, and the operators between them whose precedence is at least `lowest`.
  std::uint64_t binary(int lowest, bool isLive, int depth) {
    static constexpr std::pair<std::string_view, int> operators[] = {
        {"||", 0}, {"&&", 1}, {"==", 2}, {"!=", 2}, {"<=", 3}, {">=", 3}, {"<", 3},
        {">", 3},  {"+", 4},  {"-", 4},  {"*", 5},  {"/", 5},  {"%", 5}};
    std::uint64_t left = operand(isLive, depth);
    while (true) {
      const auto *found = std::ranges::find_if(
          operators, [&](const auto &each) { return each.second >= lowest && take(each.first); });
      if (found == std::end(operators))
        return left;
      const auto [name, precedence] = *found;
      const bool isDecided = name == (left ? "||" : "&&");
      const std::uint64_t right = binary(precedence + 1, isLive && !isDecided, depth + 1);
      left = isLive ? apply(name, left, right) : 0;
    }
  }

  [[nodiscard]] std::uint64_t apply(std::string_view name, std::uint64_t a, std::uint64_t b) const {
    if ((name == "/" || name == "%") && b == 0)
      throw Error("it divides by zero for n = {}", n);
    switch (name.front()) {
    case '|':
      return a || b;
    case '&':
      return a && b;
    case '=':
      return a == b;
    case '!':
      return a != b;
    case '<':
      return name == "<" ? a < b : a <= b;
    case '>':
      return name == ">" ? a > b : a >= b;
    case '+':
      return a + b;
    case '-':
      return a - b;
    case '*':
      return a * b;
    case '/':
      return a / b;
    default:
      return a % b;
    }
  }

  std::uint64_t operand(bool isLive, int depth) {
    if (depth > maxPluralRuleDepth)
      throw Error("its expression is nested more than {} deep", maxPluralRuleDepth);
    if (take("n"))
      return n;
    if (take("!"))
      return !operand(isLive, depth + 1);
    std::uint64_t value = 0;
    if (take("(")) {
      value = conditional(isLive, depth + 1);
      if (!take(")"))
        fail();
      return value;
    }
    const auto [end, error] = std::from_chars(rest.data(), rest.data() + rest.size(), value);
    if (error != std::errc())
      fail();
    rest.remove_prefix(end - rest.data());
    return value;
  }

  std::string_view rest;
  std::uint64_t n;
};

/// What follows `name` in a rule, up to a semicolon.
std::string_view pluralAttribute(std::string_view rule, std::string_view name) {
  const std::size_t begin = rule.find(name);
  if (begin == std::string_view::npos)
    throw Error("it lacks '{}'", name);
  rule.remove_prefix(begin + name.size());
  return stripEnds(rule.substr(0, rule.find(';')), " \t\r");
}

/// Each list of locales begins and ends with a space. The rules are msginit's for the languages
/// that it knows, and otherwise CLDR's for whole numbers.
constexpr std::pair<std::string_view, std::string_view> usualPluralRules[] = {
    {" bo dz id ig ja jv km ko lo ms my su th vi wo yo yue zh ", "nplurals=1; plural=0;"},
    {" af ast az bg ca da de el en eo es et eu fi fo fur fy gl ha he hu ia it ka kk ku ky lb ml mn "
     "mr nb ne nl nn no or ps pt sd so sq sv sw ta te tk tr ug ur uz xh yi ",
     "nplurals=2; plural=(n != 1);"},
    {" am as bn fa fr gu hi hy kn ln mg pa pt_BR si ti wa zu ", "nplurals=2; plural=(n > 1);"},
    {" is mk ", "nplurals=2; plural=(n%10 != 1 || n%100 == 11);"},
    {" fil tl ", "nplurals=2; plural=(n%10 == 4 || n%10 == 6 || n%10 == 9);"},
    {" be bs hr ru sr uk ", "nplurals=3; plural=(n%10==1 && n%100!=11 ? 0 : n%10>=2 && n%10<=4 && "
                            "(n%100<10 || n%100>=20) ? 1 : 2);"},
    {" cs sk ", "nplurals=3; plural=(n==1 ? 0 : n>=2 && n<=4 ? 1 : 2);"},
    {" ga ", "nplurals=3; plural=(n==1 ? 0 : n==2 ? 1 : 2);"},
    {" lt ", "nplurals=3; plural=(n%10==1 && n%100!=11 ? 0 : n%10>=2 && (n%100<10 || n%100>=20) ? "
             "1 : 2);"},
    {" lv ", "nplurals=3; plural=(n%10==1 && n%100!=11 ? 0 : n != 0 ? 1 : 2);"},
    {" pl ", "nplurals=3; plural=(n==1 ? 0 : n%10>=2 && n%10<=4 && (n%100<10 || n%100>=20) ? 1 : "
             "2);"},
    {" ro ", "nplurals=3; plural=(n==1 ? 0 : n==0 || (n%100>0 && n%100<20) ? 1 : 2);"},
    {" gd ", "nplurals=4; plural=(n==1 || n==11 ? 0 : n==2 || n==12 ? 1 : n>2 && n<20 ? 2 : 3);"},
    {" sl ", "nplurals=4; plural=(n%100==1 ? 0 : n%100==2 ? 1 : n%100==3 || n%100==4 ? 2 : 3);"},
    {" mt ", "nplurals=5; plural=(n==1 ? 0 : n==2 ? 1 : n==0 || (n%100>=3 && n%100<=10) ? 2 : "
             "n%100>=11 && n%100<=19 ? 3 : 4);"},
    {" ar ", "nplurals=6; plural=(n==0 ? 0 : n==1 ? 1 : n==2 ? 2 : n%100>=3 && n%100<=10 ? 3 : "
             "n%100>=11 ? 4 : 5);"},
    {" cy ", "nplurals=6; plural=(n==0 ? 0 : n==1 ? 1 : n==2 ? 2 : n==3 ? 3 : n==6 ? 4 : 5);"}};

} // namespace

std::vector<PluralForm> parsePluralForms(std::string_view rule) {
  if (rule.size() > maxPluralRuleBytes)
    throw Error("it has more than {} bytes", maxPluralRuleBytes);
  const std::string_view number = pluralAttribute(rule, "nplurals=");
  std::uint64_t count = 0;
  std::from_chars(number.data(), number.data() + number.size(), count);
  if (count < 1 || count > maxPluralForms)
    throw Error("nplurals must be a number from 1 to {}", maxPluralForms);

  const std::string_view expression = pluralAttribute(rule, "plural=");
  std::vector<PluralForm> forms(count);
  std::vector<int> takers(count);
  const auto tryNumber = [&](std::int64_t n) {
    const std::uint64_t index = PluralExpression::evaluate(expression, n);
    if (index >= count)
      throw Error("it gives form {} for n = {}, but nplurals is {}", index, n, count);
    PluralForm &form = forms[index];
    form.typical = form.typical.value_or(n);
    form.isTakenByOne |= n == 1;
    form.isFrequent = ++takers[index] >= 5;
  };
  // msgfmt tries the numbers up to 1,000. Some rules have a form for millions.
  for (std::int64_t n = 2; n <= 1000; ++n)
    tryNumber(n);
  for (const std::int64_t n : {1, 0, 1'000'000})
    tryNumber(n);
  return forms;
}

std::string_view pluralRuleOf(std::string_view locale) {
  for (const std::string_view name : {locale, locale.substr(0, locale.find_first_of("_-@."))})
    for (const auto &[locales, rule] : usualPluralRules)
      if (locales.find(fmt::format(" {} ", name)) != std::string_view::npos)
        return rule;
  return {};
}

} // namespace heddle::runtime
