#include "runtime/text/Spans.h"

#include "runtime/support/Regex.h"

namespace heddle::runtime::spans {
namespace {

/// How far to read for a placeholder, or for a name that has yet to prove an address.
constexpr std::size_t lookAhead = 256;

} // namespace

std::size_t emoji(Text text) {
  const auto isEmoji = [](char32_t c) { return classOf(c) == CharacterClass::Emoji; };
  const bool keycap =
      isOneOf(at(text, 0), U"0123456789#*") && at(text, at(text, 1) == 0xfe0f ? 2 : 1) == 0x20e3;
  if (!keycap && !isEmoji(at(text, 0)))
    return 0;
  return skip(text, 1, [&](char32_t c) { return isEmoji(c) || isMark(c); });
}

std::size_t markup(Text text) {
  static const Regex pattern(UR"((?x)
      <! [^<>]*+ >
    | < [/?|]?+ \d++ /*+ >
    # "if x<y, press ->" is no tag: a name ends cleanly, and many attributes have values.
    | < [/?|]?+ [A-Za-z] [^<>\ \t]*+
        (?: (?<=\w) (?= [^<>=]*+ = | (?:[^<>\ ]*+\ ){0,2}+ [^<>\ ]*+ > ) [^<>]++ )? >
    | \e \[ [0-9;]*+ [A-Za-z]
    | \\ (?: n | [rt] (?!\p{Ll}) | [A-Za-z] [A-Za-z0-9_]*+ ))");
  return isAlphanumeric(at(text, 0)) ? 0 : pattern.lengthAt(text);
}

std::size_t placeholder(Text text) {
  static const Regex pattern(UR"((?x)
    # Four plain words or more are prose that someone has put in braces.
      [$\#%]?+ (?= \{ [^}]*+ \} ) (?! \{ (?= (?:[^\ }]*+\ ){3} ) [\p{L}\d\ ,.']*+ \} )
        (?<braces> \{ (?: [^{}]++ | (?&braces) )*+ \} )
    | % (?: [A-Z0-9_]{2,}+ )?+ %
    # printf's position, flags, width, precision and size. A space is no flag, as in "5% of".
    | % (?: \d++\$ | \(\w*+\) )?+ [-+\#'*0-9]*+ (?: \.[*0-9]++ )?+ [hlLjz]*+ [A-Za-z@]
    | % \d++
    | \$t\( [^()]*+ \) | &&
    | \$ [A-Za-z_] [A-Za-z0-9_]*+
    | & (?: \#\w++ | \w{2,}+ ) ;
    | \\ ["']
    # Two backticks with a space inside them are quotation marks.
    | ` (?!\s) [^`]++ (?<!\s) `
    | \.{4,}+ | \. (?:\ \.){4,}+ | …{2,}+ \.*+ | _{3,}+ (?!\p{L}))");
  return isAlphanumeric(at(text, 0)) ? 0 : pattern.lengthAt(text.substr(0, lookAhead));
}

bool isCount(Text placeholder) {
  static const Regex pattern(UR"((?xi)
    (?: % (?: \d++\$ | \(\w*+\) )?+ '?+ [hljz]*+ (?-i: [diu] )
      | [$%]?+ \{++ \s*+ (?: count | n | num | number | total | \w++ \s*+ , \s*+ number ) \s*+ \}++
    ) $)");
  return pattern.matchAt(placeholder).has_value();
}

std::size_t address(Text text) {
  // In a host or a file name the last part is short and in lower case. After a missing space there
  // would be a capital, and an abbreviation has single letters.
  static const Regex startOfLocation(UR"((?x)
      [A-Za-z0-9]{1,29}+ ://
    | (?: www\. | WWW\. | mailto: | tel: ) (?=[\w+])
    | [A-Za-z] :\\
    | (?: ~/ | \.\.?/ | \\\\ ) (?=\w)
    | / [\w.-]++ (?=/)
    | \w [\w.-]* \w \. [a-z] [a-z0-9]{1,3}+ (?=/))");
  // A location keeps the brackets that it opens, and leaves the punctuation at its end.
  static const Regex restOfLocation(UR"((?x)
    (?(DEFINE) (?<plain> [!\#-'*-;=?-Z\\^_a-z|~\p{L}\d\p{M}] )
               (?<inner> [(\[{] (?&plain)*+ [)\]}]?+ ) )
    (?: [.,;:!?'*]*+ (?: (?&plain) | [(\[{] (?: (?&plain) | (?&inner) )*+ [)\]}]?+ ) )*+)");
  static const Regex name(UR"((?x)
      \w [\w.+%'=~-]*+ @ \w (?: [.-]*+ \w++ )*+
    | \w [\w.-]* \w \. [a-z] [a-z0-9]{1,3}+ (?! [.-]*+ \w )
    | [@\#] \p{L} \w*+
    # Underscores around a word only stress it.
    | _*+ [^\W_]++ _++ [^\W_] \w*+)");

  // In a script without spaces, the sentence goes on right after a name.
  const Text start = text.substr(0, skip(text.substr(0, lookAhead), 0,
                                         [](char32_t c) { return !isSpace(c) && !isUnspaced(c); }));
  if (std::ranges::all_of(start, isAlphanumeric))
    return 0;
  if (const std::size_t length = startOfLocation.lengthAt(start))
    return length + restOfLocation.lengthAt(text, length);
  return name.lengthAt(start);
}

std::size_t rule(Text text) {
  if (!isOneOf(at(text, 0), U"-–—=*#•"))
    return 0;
  const std::size_t length = skip(text, 1, [&](char32_t c) { return c == text.front(); });
  return length > 3 ? length : 0;
}

} // namespace heddle::runtime::spans
