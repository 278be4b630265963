#include "runtime/text/InlineMarkup.h"

#include "runtime/support/Regex.h"
#include "runtime/text/Spans.h"

#include <unordered_map>
#include <unordered_set>
#include <utility>

namespace heddle::runtime {
namespace {

/// Far more than a link's target or a tag of BBCode has.
constexpr std::size_t longestLinkEnd = 2048;
/// A label of a menu or a button has no more words.
constexpr std::size_t wordsOfALabel = 12;

bool isAmongTags(Text name, Text names) {
  return names.find(U' ' + std::u32string(name) + U' ') != Text::npos;
}

/// These must not change places, so they keep stand-ins.
bool isBlockTag(Text name) {
  return isAmongTags(name, U" body dd div dl dt h1 h2 h3 h4 h5 h6 head html li ol option p table "
                           U"td th title tr ul ");
}
bool isCodeTag(Text name) { return isAmongTags(name, U" code kbd samp tt "); }

/// Finds the markup of a line from left to right, with a stack of the pairs that are open.
class MarkupFinder {
public:
  MarkupFinder(Text line, const IsOneToken &isOneToken) : line(line), isOneToken(isOneToken) {}

  std::vector<Span> find(std::span<const Span> known, bool mayBeLabel) && {
    std::size_t done = 0;
    for (const Span &span : known) {
      scan(done, span.begin);
      addKnown(span);
      done = span.end;
    }
    scan(done, line.size());
    if (mayBeLabel && accelerators.size() == 1 && isLabel(line[found[accelerators.front()].begin]))
      found[accelerators.front()].kind = SpanKind::Accelerator;
    std::erase_if(found, [](const Span &span) { return span.kind == SpanKind::None; });
    return std::move(found);
  }

private:
  struct Open {
    std::u32string name;
    /// Its index in `found`, where it has no kind until it is closed.
    std::size_t index;
    /// What a pair of it becomes: Opening, or Verbatim with all that is inside, or None.
    SpanKind kind;
  };
  static constexpr Text knownPair = {}, linkPair = U"[";

  void scan(std::size_t begin, std::size_t end) {
    while (begin < end)
      begin += read(begin, line.substr(begin, end - begin));
  }

  /// Reads what `rest`, which is at `here`, begins with, and returns its length.
  std::size_t read(std::size_t here, Text rest) {
    if (rest.starts_with(U"\\N") && !hasPath)
      return add(here, 2, SpanKind::Break);
    if (const std::size_t length = spans::markup(rest))
      return readTag(here, rest.substr(0, length));
    if (const std::size_t length = spans::placeholder(rest))
      return length;
    if (const std::size_t length = readBracket(here, rest))
      return length;
    const bool inWord = isAlphanumeric(at(line, here - 1));
    const std::size_t address = inWord ? 0 : spans::address(rest);
    // As in "Fo_lder", which could be an identifier.
    const std::size_t mark = skip(rest, 0, isLetter);
    if (isOneOf(at(rest, mark), U"&_") && mark > 0 && !inWord &&
        spans::placeholder(rest.substr(mark)) == 0 &&
        (address == 0 || address == skip(rest, mark + 1, isLetter)) &&
        splitsWord(rest.substr(0, skip(rest, mark + 1, isLetter)), mark)) {
      accelerators.push_back(found.size());
      add(here + mark, 1, SpanKind::None);
    }
    if (address > 0)
      return address;
    if (isAlphanumeric(rest.front()))
      return isUnspaced(rest.front()) ? 1 : skip(rest, 0, isSpacedAlphanumeric);
    return isOneOf(rest.front(), U"*_~&") ? readDelimiters(here, rest) : 1;
  }

  std::size_t readTag(std::size_t here, Text tag) {
    const bool closes = tag.starts_with(U"</");
    const std::size_t begin = closes ? 2 : 1;
    const std::u32string name =
        inLowerCase(tag.substr(begin, tag.find_first_of(U" \t>", begin) - begin));
    if (!tag.starts_with(U'<') || tag.ends_with(U"/>") || isBlockTag(name))
      return tag.size();
    if (closes) {
      close(U'<' + name, here, tag.size());
      return tag.size();
    }
    // A placeholder in a tag takes its value by its position, which stand-ins look after.
    const bool mustStay = tag.find(U'%') != Text::npos || tag.find(U"{}") != Text::npos;
    const SpanKind kind = isCodeTag(name) ? SpanKind::Verbatim : SpanKind::Opening;
    return open(U'<' + name, here, tag.size(), mustStay ? SpanKind::None : kind);
  }

  /// Reads a tag of BBCode or an end of a link, if `rest` begins with one.
  std::size_t readBracket(std::size_t here, Text rest) {
    static const Regex code(UR"((?x) \[ ([A-Za-z]++) (?: = [^\[\]]*+ )? \] | \[/ ([A-Za-z]++) \])");
    static const Regex linkEnd(
        UR"((?x) \] (?: \( (?: [^()] | \( [^()]*+ \) )*+ \) | \[ [^\[\]/]++ \] ))");
    rest = rest.substr(0, longestLinkEnd);
    if (rest.front() == U']') {
      const std::size_t length = isOpen(linkPair) ? linkEnd.lengthAt(rest) : 0;
      close(linkPair, here, length);
      return length;
    }
    if (rest.front() != U'[' && !rest.starts_with(U"!["))
      return 0;
    if (const auto tag = code.matchAt(rest)) {
      const std::size_t length = tag->front().size();
      if ((*tag)[1].empty()) {
        close(U'[' + std::u32string((*tag)[2]), here, length);
        return length;
      }
      // Without its closing tag, it is the text of a link, or just a word in brackets.
      const std::u32string name = U'[' + std::u32string((*tag)[1]);
      if (closingTags().contains(name))
        return open(name, here, length,
                    isCodeTag((*tag)[1]) ? SpanKind::Verbatim : SpanKind::Opening);
    }
    // As in "matrix[i][j]".
    if (const char32_t before = at(line, here - 1);
        rest.front() == U'[' && (before == U']' || isSpacedAlphanumeric(before)))
      return open(linkPair, here, 1, SpanKind::None);
    return open(linkPair, here, rest.front() == U'!' ? 2 : 1, SpanKind::Opening);
  }

  /// Reads a run such as "**", which may open or close emphasis, or be an accelerator.
  std::size_t readDelimiters(std::size_t here, Text rest) {
    const Text run = rest.substr(0, skip(rest, 0, [&](char32_t c) { return c == rest.front(); }));
    const char32_t before = at(line, here - 1), after = at(line, here + run.size());
    const bool canEmphasise =
        run.front() == U'~' ? run.size() == 2 : run.size() <= 3 && run[0] != U'&';
    if (canEmphasise && before != 0 && !isSpace(before) && !isSpacedAlphanumeric(after) &&
        isOpen(run)) {
      close(run, here, run.size());
    } else if (after != 0 && !isSpace(after) && !isSpacedAlphanumeric(before)) {
      if ((run == U"&" || run == U"_") && skip(rest, 1, isLetter) > 2)
        accelerators.push_back(found.size());
      canEmphasise ? open(run, here, run.size(), SpanKind::Opening)
                   : add(here, run.size(), SpanKind::None);
    }
    return run.size();
  }

  /// Whether `word` is one word but for its character `mark`, and so neither "R&D" nor "max_size".
  [[nodiscard]] bool splitsWord(Text word, std::size_t mark) const {
    const Text left = word.substr(0, mark), right = word.substr(mark + 1);
    if (right.empty() || !isLower(right.front()))
      return false;
    const bool areTwoWords = isOneToken(left) && isOneToken(right);
    if (isUpper(left.front()) && (word[mark] == U'&' || !areTwoWords || right.size() < 4))
      return true;
    return isOneToken(std::u32string(left).append(right)) &&
           (!areTwoWords || isUpper(left.front()));
  }

  /// In a sentence, an underscore is more likely part of a name.
  [[nodiscard]] bool isLabel(char32_t accelerator) const {
    const bool isSentence = line.ends_with(U'.') && !line.ends_with(U"..");
    return std::cmp_less(std::ranges::count_if(line, isSpace), wordsOfALabel) &&
           (accelerator == U'&' || !isSentence);
  }

  void addKnown(const Span &span) {
    const std::size_t length = span.end - span.begin;
    if (span.kind == SpanKind::Opening) {
      open(knownPair, span.begin, length, SpanKind::Opening);
      found.back().kind = SpanKind::Markup;
    } else if (span.kind == SpanKind::Closing && !depths[{}].empty()) {
      close(knownPair, span.begin, length);
    } else {
      add(span.begin, length, span.kind == SpanKind::Closing ? SpanKind::Markup : span.kind);
    }
  }

  std::size_t add(std::size_t here, std::size_t length, SpanKind kind) {
    found.push_back({.begin = here, .end = here + length, .kind = kind});
    return length;
  }

  std::size_t open(Text name, std::size_t here, std::size_t length, SpanKind kind) {
    depths[std::u32string(name)].push_back(stack.size());
    stack.push_back({.name = std::u32string(name), .index = found.size(), .kind = kind});
    return add(here, length, SpanKind::None);
  }

  /// No pair in the text reaches out of a known one.
  bool isOpen(Text name) {
    const std::vector<std::size_t> &own = depths[std::u32string(name)], &known = depths[{}];
    return !own.empty() && (known.empty() || known.back() <= own.back());
  }

  /// Closes the innermost pair of this name, and gives up those that were opened inside it. With a
  /// `length` of 0, that one is given up too.
  void close(Text name, std::size_t here, std::size_t length) {
    if (!isOpen(name))
      return;
    const std::size_t depth = depths[std::u32string(name)].back();
    const auto [unused, index, kind] = stack[depth];
    for (; stack.size() > depth; stack.pop_back())
      depths[stack.back().name].pop_back();
    if (length == 0 || kind == SpanKind::None)
      return;
    found[index].kind = kind;
    const std::size_t firstGone = kind == SpanKind::Verbatim ? found.size() : index + 1;
    const auto gone = std::ranges::lower_bound(accelerators, index);
    accelerators.erase(gone, std::lower_bound(gone, accelerators.end(), firstGone));
    if (kind == SpanKind::Opening) {
      add(here, length, SpanKind::Closing);
    } else {
      found.resize(index + 1);
      found.back().end = here + length;
    }
  }

  /// The names of the line's closing tags of BBCode, each after a bracket.
  const std::unordered_set<std::u32string> &closingTags() {
    static const Regex pattern(UR"((?<=\[/)[A-Za-z]++(?=\]))");
    if (!closedNames)
      for (closedNames.emplace(); const Text name : pattern.findAll(line))
        closedNames->insert(U'[' + std::u32string(name));
    return *closedNames;
  }

  Text line;
  const IsOneToken &isOneToken;
  /// A path of Windows may have spaces, and then a folder whose name begins with N.
  const bool hasPath = line.find(U":\\") != Text::npos || line.find(U"\\\\") != Text::npos;
  std::vector<Span> found;
  std::vector<Open> stack;
  /// For each name, where its pairs are in the stack.
  std::unordered_map<std::u32string, std::vector<std::size_t>> depths;
  /// The indices in `found` of all that could be the line's one accelerator.
  std::vector<std::size_t> accelerators;
  std::optional<std::unordered_set<std::u32string>> closedNames;
};

} // namespace

std::vector<Span> findMarkup(const DecodedSegment &segment, const IsOneToken &isOneToken) {
  if (segment.spans.empty() && segment.text.find_first_of(U"<[*_~&\\") == Text::npos)
    return {};
  return MarkupFinder(segment.text, isOneToken).find(segment.spans, segment.mayBeLabel);
}

} // namespace heddle::runtime
