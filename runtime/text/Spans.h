#pragma once

#include "runtime/support/Unicode.h"

/// The kinds of span that are not language, whatever the model. Each function gives the length of
/// the one that `text` begins with, or 0. One that fails has read only a bounded way, or a way that
/// no other attempt will read again, so that a whole line is searched in linear time.
namespace heddle::runtime::spans {

/// With its modifiers and all that is joined to it.
std::size_t emoji(Text text);
/// <b>, </b>, <a href="x">, <!-- x -->, a terminal's colour code, or \n spelled out.
std::size_t markup(Text text);
/// %s, %1$d, %(name)s, %NAME%, {0}, {{name}}, ${name}, $NAME, $t(key), &amp;, && or `code`; or a
/// blank in a form, such as ____ or .....
std::size_t placeholder(Text text);
/// Whether a whole placeholder stands for a number, as %d and {count} do.
bool isCount(Text placeholder);
/// A URL, e-mail address, host, path, file name, @mention, #hashtag or snake_case identifier.
std::size_t address(Text text);
/// A rule or a mask, such as ---- or ****.
std::size_t rule(Text text);

} // namespace heddle::runtime::spans
