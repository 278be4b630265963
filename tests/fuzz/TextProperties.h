#pragma once

#include "runtime/text/LineSplitter.h"
#include "runtime/text/Sentences.h"
#include "tests/fuzz/Require.h"
#include "tests/runtime/session/ScriptedModel.h"

/// What the splitters promise for any bytes.
namespace heddle::properties {

/// Each line with its ending.
inline std::vector<std::string> linesOf(std::string_view bytes, std::size_t chunk) {
  runtime::LineSplitter splitter;
  std::vector<std::string> texts;
  const auto keep = [&](const std::vector<runtime::Line> &lines) {
    for (const runtime::Line &line : lines) {
      texts.push_back(line.text + line.ending);
      require(line.number == std::ssize(texts), "lines are numbered in order");
      require(line.text.find('\n') == std::string::npos, "a line has no newline");
    }
  };
  for (std::size_t at = 0; at < bytes.size(); at += chunk)
    keep(splitter.feed(bytes.substr(at, chunk)));
  keep(splitter.finish());
  return texts;
}

inline void checkSentences(runtime::Text line) {
  using namespace runtime;
  const ProtectedText shrunk(line, [](Text word) { return word.front() < 0x100; });
  require(shrunk.copy(shrunk.text()) == encodeUtf8(line), "protection loses nothing");
  for (const char *language : {"en", "de"}) {
    const auto *done = shrunk.text().data();
    for (const Text sentence : findSentences(shrunk.text(), Language::named(language))) {
      require(sentence.data() >= done, "sentences are in order and do not overlap");
      done = sentence.data() + sentence.size();
      require(std::ranges::any_of(sentence, isLetter), "a sentence has letters");
      require(!isSpace(sentence.front()) && !isSpace(sentence.back()), "a sentence is trimmed");
      require(sentence.find_first_of(U"\t\r") == Text::npos, "a sentence stays in its field");
      for (const Text half : halve(sentence, Language::named(language)))
        require(half.size() < sentence.size(), "a half is shorter");
    }
    require(done <= shrunk.text().data() + shrunk.text().size(), "sentences are inside the line");
  }
}

/// The characters that no model of the tests can write, and that no rule may respell.
inline std::u32string irreplaceable(std::string_view text) {
  std::u32string found = runtime::decodeUtf8(text);
  std::erase_if(found, [](char32_t c) { return !runtime::isOneOf(c, U"{}³\t\r東😀"); });
  return found;
}

inline void checkTranslation(const std::string &line) {
  using runtime::fake::Script;
  const Script echo = [](const std::string &source) { return source; };
  const Script mute = [](const std::string &) { return ""; };
  const Script babbler = [](const std::string &source) {
    return source + source + source + source;
  };
  const Script forgetful = [](std::string source) {
    std::erase_if(source, [](char c) { return c >= '0' && c <= '9'; });
    return "Ö" + source;
  };
  for (const Script *script : {&echo, &mute, &babbler, &forgetful}) {
    auto [text, sources, notices] = runtime::fake::runScript(line, *script, "en-de");
    require(irreplaceable(text) == irreplaceable(line), "protected text is kept, in order");
    require(!runtime::repairUtf8(text), "the output is UTF-8");
    require(text.find("⁇") == std::string::npos || line.find("⁇") != std::string::npos,
            "the unknown token is never printed");
    for (const std::string &source : sources)
      require(source.find("⁇") == std::string::npos, "the model gets only what it can read");
    require(script != &mute || sources.empty() || notices.contains("untranslated"),
            "what is left untranslated is reported");
  }
}

/// The markup of `line` comes back whole and well nested, however a model moves the words.
inline void checkMarkup(const std::string &line) {
  using namespace runtime;
  const fake::Script reverse = [](const std::string &source) {
    std::istringstream stream(source);
    std::string reversed;
    for (std::string word; stream >> word;)
      reversed.insert(0, word + ' ');
    return reversed;
  };
  const fake::Script terse = [](const std::string &source) {
    return std::string(source.size(), 'z');
  };
  // Each ( and ) of the line is one end of a pair, and each # and | an anchor and a break.
  std::vector<Span> spans;
  std::string marked;
  std::vector<std::size_t> open;
  const auto add = [&](char name, std::size_t number, SpanKind kind) {
    const std::size_t begin = marked.size();
    marked += fmt::format("\ufdd0{}{}\ufdd1", name, number);
    spans.push_back({.begin = begin, .end = marked.size(), .kind = kind});
  };
  const auto close = [&] {
    add(')', open.back(), SpanKind::Closing);
    open.pop_back();
  };
  std::u32string text = decodeUtf8(line);
  std::erase_if(text, isMarker);
  for (const char32_t c : text) {
    if (c == U'(')
      add('(', open.emplace_back(spans.size()), SpanKind::Opening);
    else if (c == U')' && !open.empty())
      close();
    else if (c == U'#' || c == U'|')
      add('.', spans.size(), c == U'#' ? SpanKind::Anchor : SpanKind::Break);
    else
      appendUtf8(marked, c);
  }
  while (!open.empty())
    close();

  for (const fake::Script *script : {&reverse, &terse}) {
    const std::string result = fake::runAided(marked, *script, {.spans = spans}).text;
    std::size_t count = 0;
    for (std::size_t at = 0; (at = result.find("\ufdd0", at)) != std::string::npos; ++count) {
      const char name = result[at += std::string_view("\ufdd0").size()];
      const std::size_t number = std::stoul(result.substr(at + 1, 8));
      if (name == '(')
        open.push_back(number);
      // A pair that reaches out of a message's branch cannot stay nested, which a document reports.
      if (name == ')' && line.find('{') == std::string::npos) {
        require(!open.empty() && open.back() == number, "pairs are well nested");
        open.pop_back();
      }
    }
    require(count == spans.size(), "each mark comes back");
  }
}

inline void checkText(std::string_view bytes) {
  const auto lines = linesOf(bytes, bytes.size() + 1);
  require(lines == linesOf(bytes, 1) && lines == linesOf(bytes, 3),
          "lines do not depend on how the bytes arrive");
  for (std::string line : lines) {
    std::erase(line, '\n');
    runtime::repairUtf8(line);
    checkSentences(runtime::decodeUtf8(line));
    checkTranslation(line);
    checkMarkup(line);
  }
}

} // namespace heddle::properties
