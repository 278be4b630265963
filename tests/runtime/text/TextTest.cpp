#include "runtime/support/Error.h"
#include "runtime/support/Utf8.h"
#include "runtime/text/LineSplitter.h"
#include "runtime/tokenizer/Tokenizer.h"

#include <gmock/gmock.h>

namespace heddle::runtime {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Optional;

heddle_bytes asBytes(std::string_view text) {
  return {.data = reinterpret_cast<const std::uint8_t *>(text.data()), .size = std::ssize(text)};
}

/// A serialised SentencePiece model with <pad>, </s>, <unk> and three words.
std::string tinyModel() {
  enum Kind : char { Normal = 1, Unknown = 2, Control = 3 };
  const auto piece = [](const std::string &text, Kind kind) {
    const std::string fields =
        "\x0a"s + static_cast<char>(text.size()) + text + "\x18" + char{kind};
    return "\x0a"s + static_cast<char>(fields.size()) + fields;
  };
  return piece("<pad>", Control) + piece("</s>", Control) + piece("<unk>", Unknown) +
         piece("▁say:", Normal) + piece("▁good", Normal) + piece("▁day", Normal);
}

TEST(Tokenizer, AddsThePrefixAndEndAndSkipsIdsWithoutText) {
  const std::string model = tinyModel();
  heddle_program program{};
  program.vocabulary[HEDDLE_SOURCE] = 20;
  program.end_token = 1;
  program.tokenizer = asBytes(model);
  const auto tokenizer = Tokenizer::create(program);
  EXPECT_THAT(tokenizer->encode("good  day"), ElementsAre(4, 5, 1));
  // The prefix's last space becomes part of the text's first token.
  EXPECT_THAT(tokenizer->withFrame({.prefix = "say: ", .afterSource = {1}}).encode("good  day"),
              ElementsAre(3, 4, 5, 1));
  EXPECT_THAT(tokenizer->encodeBare("good  day"), ElementsAre(4, 5));
  EXPECT_EQ(tokenizer->decode(Sequence{0, 4, 6, 32127, 5}), "good day");
  EXPECT_EQ(tokenizer->decode(Sequence{4, 2}), "good ⁇ ");

  program.tokenizer = asBytes("not a model");
  EXPECT_THROW(Tokenizer::create(program), Error);
}

TEST(Tokenizer, ReadsAndWritesIdsWithoutAModel) {
  heddle_program program{};
  program.vocabulary[HEDDLE_SOURCE] = 20;
  program.end_token = 1;
  const auto tokenizer = Tokenizer::create(program);
  EXPECT_THAT(tokenizer->encode(" 7\t 12 "), ElementsAre(7, 12, 1));
  EXPECT_EQ(tokenizer->decode(Sequence{7, 12}), "7 12");
  for (const char *text : {"7 x", "7x", "1.5", "99999999999"})
    EXPECT_THROW(std::ignore = tokenizer->encode(text), Error) << text;
}

TEST(Utf8, RepairsOnlyWhatIsIllFormed) {
  std::string sound = "aß\u0800\ud7ff€\U00010000😀\U0010ffff";
  EXPECT_FALSE(repairUtf8(sound));
  EXPECT_EQ(sound, "aß\u0800\ud7ff€\U00010000😀\U0010ffff");
  // Each with the number of marks that Python's decoder gives, which lets NUL through.
  const std::vector<std::pair<std::string, int>> cases = {
      {"\0"s, 1},          {"\x80", 1},         {"\xe9", 1},         {"\xff", 1},
      {"\xe2\x82", 1},     {"\xf0\x9f\x98", 1}, {"\xe2\x82\xe2", 2}, {"\xc0\xaf", 2},
      {"\xe0\x9f\xbf", 3}, {"\xed\xa0\x80", 3}, {"\xf0\x8f\xbf", 3}, {"\xf4\x90\x80\x80", 4}};
  for (const auto &[bad, count] : cases) {
    std::string text = fmt::format("<{0}>{0}", bad);
    std::string marks;
    for (int i = 0; i < count; ++i)
      marks += "\ufffd";
    EXPECT_TRUE(repairUtf8(text));
    EXPECT_EQ(text, fmt::format("<{0}>{0}", marks));
  }
}

TEST(Utf8, NamesWhatIsWrongWithALine) {
  EXPECT_EQ(findEncodingFault("café"), std::nullopt);
  EXPECT_THAT(findEncodingFault("caf\xe9"), Optional(HasSubstr("UTF-8 at byte 4 (0xE9)")));
  EXPECT_THAT(findEncodingFault("a\0b"s), Optional(HasSubstr("NUL")));
}

TEST(Utf8, KnowsUnicodeSpaces) {
  EXPECT_TRUE(isBlank(" \t\u00a0\u2003\u3000"));
  EXPECT_FALSE(isBlank(" ."));
  EXPECT_FALSE(isBlank("\xa0"));
}

std::vector<std::string> split(std::string_view bytes, std::size_t chunk) {
  LineSplitter splitter;
  std::vector<std::string> texts;
  const auto keep = [&](const std::vector<Line> &lines) {
    for (const Line &line : lines)
      texts.push_back(line.overflowed ? "overflow" : line.text);
  };
  for (std::size_t at = 0; at < bytes.size(); at += chunk)
    keep(splitter.feed(bytes.substr(at, chunk)));
  keep(splitter.finish());
  return texts;
}

TEST(LineSplitter, IsTheSameHoweverTheBytesArrive) {
  for (const std::size_t chunk : {1, 2, 100}) {
    EXPECT_THAT(split("\ufeffone\r\n\r\nt\rwo\nend", chunk),
                ElementsAre("one", "", "t\rwo", "end"));
    EXPECT_THAT(split("\ufeff", chunk), ElementsAre());
  }
}

TEST(LineSplitter, ReadsUtf16OnlyWithItsMark) {
  for (const std::size_t chunk : {1, 3, 100}) {
    EXPECT_THAT(split("\xff\xfe\xe9\0\r\0\n\0\x3d\xd8\x00\xde"s, chunk), ElementsAre("é", "😀"));
    EXPECT_THAT(split("\xfe\xff\x01\x0a\0\n\xd8\x3d\0x\0"s, chunk),
                ElementsAre("Ċ", "\xed\xa0\xbdx\xff"));
    // Without a mark nothing is guessed, and the line is refused for its NUL.
    EXPECT_THAT(split("H\0i\0"s, chunk), ElementsAre("H\0i\0"s));
  }
}

TEST(LineSplitter, DropsAnEndlessLine) {
  const std::string endless(3 * LineSplitter::maxBytes, 'x');
  EXPECT_THAT(split(endless + "\nnext\n" + endless, 4096),
              ElementsAre("overflow", "next", "overflow"));
}

} // namespace
} // namespace heddle::runtime
