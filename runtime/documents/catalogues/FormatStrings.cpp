#include "runtime/documents/catalogues/FormatStrings.h"

#include "runtime/support/Regex.h"
#include "runtime/support/Utf8.h"

#include <fmt/format.h>

#include <map>
#include <set>

namespace heddle::runtime {
namespace {

struct FormatSyntax {
  /// What comes before "-format" in its flags. The list begins and ends with a space.
  std::string_view names;
  /// Matches a directive, or else a stray sign. Its four groups are the argument's name or number,
  /// unless it takes the next; the width and precision; the type; and the stray sign.
  Regex directive;
  int firstNumber = 1;
  /// Whether it is an error to have more arguments than directives that take the next one.
  bool takesAllInOrder = false;
};

const FormatSyntax *syntaxOfFlag(std::string_view flag) {
  static const FormatSyntax syntaxes[] = {
      {.names = " c objc ", .directive = Regex(UR"re((?x) %[%m] (*SKIP)(*FAIL)
         | % (?: ([1-9][0-9]*+) \$ )?
           ( [-+\ \#0'I]*+ (?: \* (?:[0-9]++\$)? | [0-9]*+ ) (?: \. (?: \* (?:[0-9]++\$)? | [0-9]*+ ))? )
           ( [hlLqjzZt]*+ [diouxXeEfFgGaAcCsSpn@] | <PRI\w++> )
         | (%))re")},
      {.names = " python ",
       .directive = Regex(UR"re((?x) %% (*SKIP)(*FAIL)
         | % ( \( [^()]*+ \) )? ( [-+\ \#0]*+ (?: \* | [0-9]*+ ) (?: \. (?: \* | [0-9]*+ ))? ) [hlL]?
           ( [diouxXeEfgGcrsa] )
         | (%))re"),
       .takesAllInOrder = true},
      // These differ in their types, so any letter passes for one, and must then be the source's.
      {.names =
           " awk d elisp gcc-internal gfc-internal java-printf javascript librep perl php tcl ",
       .directive = Regex(UR"re((?x) %% (*SKIP)(*FAIL) | %[<>'] (*SKIP)(*FAIL)
         | % (?: ([1-9][0-9]*+) \$ )? ( (?: [-+\#.,0-9] | \* (?:[0-9]++\$)? )*+ ) ( [qlhw+\#]* [A-Za-z] )
         | (%))re")},
      {.names = " ruby ",
       .directive = Regex(UR"re((?x) %% (*SKIP)(*FAIL)
         | % (?| ([1-9][0-9]*+) \$ | (<\w++>) | (?= (\{\w++\}) ) )? ( [-+\#.*0-9]*+ )
           ( [A-Za-z] | \{\w++\} )
         | (%))re"),
       .takesAllInOrder = true},
      {.names = " boost ", .directive = Regex(UR"re((?x) %% (*SKIP)(*FAIL)
         | % (?| ([1-9][0-9]*+) % () ()
               | (?: ([1-9][0-9]*+) \$ )? ( [-+\#.*0-9]*+ ) ( [hlL]*+ [A-Za-z] | \| [^|%]*+ \| ) )
         | (%))re")},
      {.names = " go lua object-pascal ",
       .directive = Regex(UR"re((?x) %% (*SKIP)(*FAIL)
         | % ( [0-9]++: | \[[0-9]++\] )? ( [-+\#.*0-9]*+ ) ( [A-Za-z] ) | (%))re"),
       .takesAllInOrder = true},
      {.names = " smalltalk ycp ", .directive = Regex(UR"re(%%(*SKIP)(*FAIL)|%([1-9])()()|(%))re")},
      // KUIT is XML, so a "<" must begin a tag.
      {.names = " kde-kuit ",
       .directive = Regex(UR"re(%([0-9]{1,2})()()|(<)(?![/A-Za-z][^<>]*+>))re")},
      {.names = " kde qt ", .directive = Regex(UR"re(%L?([0-9]{1,2})()()())re")},
      {.names = " qt-plural ", .directive = Regex(UR"re(%L?(n)()()())re")},
      {.names = " c++ csharp python-brace rust ",
       .directive = Regex(UR"re((?x) (?: \{\{ | \}\} ) (*SKIP)(*FAIL)
         | \{ ( [\w.\[\]]*+ ) () ( (?: [:!,] (?: [^{}]++ | \{ [^{}]*+ \} ){0,8}+ )? ) \}
         | ([{}]))re"),
       .firstNumber = 0},
      // Apostrophes quote in Java's MessageFormat. The branches of a choice are text.
      {.names = " java ",
       .directive = Regex(UR"re((?x) (?: '' | '[{}][^'{]*+' ) (*SKIP)(*FAIL)
         | \{ ([0-9]++) () ( (?: ,\w++ )? ) (?: , (?: [^{}]++ | \{ [^{}]*+ \} ){0,32}+ )? \}
         | (['{}]))re"),
       .firstNumber = 0},
      {.names = " perl-brace ", .directive = Regex(UR"re(\{([A-Za-z_]\w*+)\}()()())re")},
      {.names = " sh ",
       .directive = Regex(UR"re(\$(?|([A-Za-z_][A-Za-z_0-9]*+)|\{(\w++)\})()()|(\$))re")},
      {.names = " lisp scheme ", .directive = Regex(UR"re((?x) ~[~%&\n] (*SKIP)(*FAIL)
         | ~ () () ( [-+0-9,:@\#]*+ \S ) | (~))re")}};

  if (!flag.ends_with("-format"))
    return nullptr;
  flag.remove_suffix(std::string_view("-format").size());
  if (flag.starts_with("possible-"))
    flag.remove_prefix(std::string_view("possible-").size());
  const std::string name = fmt::format(" {} ", flag);
  for (const FormatSyntax &syntax : syntaxes)
    if (syntax.names.find(name) != std::string_view::npos)
      return &syntax;
  return nullptr;
}

/// What a format string asks for.
struct FormatArguments {
  FormatArguments(const FormatSyntax &syntax, Text text) : next(syntax.firstNumber) {
    for (std::size_t from = 0; const auto match = syntax.directive.find(text, from);) {
      const Text whole = (*match)[0], name = (*match)[1], sizes = (*match)[2], type = (*match)[3];
      from = endOf(whole, text);
      // In "50% done", printf sees the directive "% d".
      if (!(*match)[4].empty() || whole.starts_with(U"% "))
        suspects.push_back(beginOf(whole, text));
      if (!(*match)[4].empty()) {
        ++strays;
        continue;
      }
      for (std::size_t star = 0; (star = sizes.find('*', star)) != Text::npos;) {
        const std::size_t end = skip(sizes, ++star, isDigit);
        add(at(sizes, end) == '$' ? sizes.substr(star, end - star) : Text(), U"d");
      }
      add(name, type);
    }
  }

  void add(Text name, Text type) {
    (name.empty() ? hasOrdered : hasNamed) = true;
    // Conversions that differ only in how they print a value take the same type.
    std::string kind = encodeUtf8(type);
    for (const std::string_view alike : {"di", "uoxX", "feEgG"})
      if (kind.size() == 1 && alike.find(kind[0]) != std::string_view::npos)
        kind = alike.front();
    types[name.empty() ? std::to_string(next++) : encodeUtf8(name)].insert(std::move(kind));
  }

  std::map<std::string, std::set<std::string>> types;
  /// Where the signs are that may have been meant as text.
  std::vector<std::size_t> suspects;
  int next, strays = 0;
  bool hasOrdered = false, hasNamed = false;
};

bool takesSameArguments(const FormatSyntax &syntax, const FormatArguments &source,
                        const FormatArguments &target, bool mayOmitOne) {
  const auto isMixed = [](const FormatArguments &each) { return each.hasOrdered && each.hasNamed; };
  if (target.strays > source.strays || (isMixed(target) && !isMixed(source)))
    return false;
  if (source.types == target.types)
    return true;
  if (!mayOmitOne || (syntax.takesAllInOrder && source.hasOrdered) ||
      target.types.size() + 1 != source.types.size() ||
      !std::ranges::includes(source.types, target.types))
    return false;
  // printf cannot find an argument without knowing the types of those before it.
  return !syntax.names.starts_with(" c ") ||
         !target.types.contains(std::to_string(source.types.size()));
}

} // namespace

bool isFormatFlag(std::string_view flag) { return syntaxOfFlag(flag) != nullptr; }

std::optional<std::string> fitFormatString(std::string_view flag, std::string_view source,
                                           std::string_view translation, bool mayOmitOne) {
  const FormatSyntax *syntax = syntaxOfFlag(flag);
  if (!syntax)
    return std::string(translation);
  const std::u32string given = decodeUtf8(translation);
  const FormatArguments wanted(*syntax, decodeUtf8(source)), found(*syntax, given);
  if (takesSameArguments(*syntax, wanted, found, mayOmitOne))
    return std::string(translation);

  // A sign is escaped by doubling it. In a syntax where that is not so, the second check fails.
  std::u32string mended;
  std::size_t done = 0;
  for (const std::size_t sign : found.suspects) {
    // A directive with a number that this syntax does not allow is no text.
    const std::size_t afterNumber = skip(given, sign + 1, isDigit);
    if (afterNumber > sign + 1 && at(given, afterNumber) == '$')
      return std::nullopt;
    mended.append(given, done, sign + 1 - done);
    done = sign;
  }
  mended.append(given, done);
  if (takesSameArguments(*syntax, wanted, FormatArguments(*syntax, mended), mayOmitOne))
    return encodeUtf8(mended);
  return std::nullopt;
}

} // namespace heddle::runtime
