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

inline void checkText(std::string_view bytes) {
  const auto lines = linesOf(bytes, bytes.size() + 1);
  require(lines == linesOf(bytes, 1) && lines == linesOf(bytes, 3),
          "lines do not depend on how the bytes arrive");
  for (std::string line : lines) {
    std::erase(line, '\n');
    runtime::repairUtf8(line);
    checkSentences(runtime::decodeUtf8(line));
    checkTranslation(line);
  }
}

} // namespace heddle::properties
