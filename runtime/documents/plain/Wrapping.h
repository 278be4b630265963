// What the formats share whose sentences are broken into lines.
#pragma once

#include "runtime/support/Unicode.h"

#include <string_view>
#include <vector>

namespace heddle::runtime {

/// The lines of `text` as views into it, without their endings. After a last ending comes an empty
/// line.
std::vector<std::string_view> viewLines(std::string_view text);

/// `text` without any of `characters` at its ends. It is a view into `text` even if it is empty.
std::string_view stripEnds(std::string_view text, std::string_view characters = " \t");

/// How many columns of a terminal a character takes: two if it is Chinese, Japanese or Korean.
std::size_t columnsOfCharacter(char32_t c);
std::size_t columnsOfText(Text text);

/// Whether a line may break between two characters, although there is no space.
bool mayBreakBetween(char32_t before, char32_t after);

/// Whether `line` ends with a stop or a colon, and any closing quotation marks or brackets.
bool endsWithStop(Text line);

/// Whether `line` has a tab or a gap inside, as a row of a table has.
bool hasColumnGap(Text line);

/// Whether two lines look like commands: they have the same first word, and an option or a path.
bool areCommands(Text line, Text next);

/// Whether `next` goes on with a sentence of `line`, to judge by its first letter. Neither has
/// spaces at its ends.
bool continuesSentence(Text line, Text next);

/// The columns that `next` needs up to the first place where it could be broken.
std::size_t columnsOfFirstWord(Text next);

} // namespace heddle::runtime
