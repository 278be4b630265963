// The checks on a language model's replies, around models whose every answer is known.

#include "tests/runtime/session/ScriptedModel.h"

#include <gmock/gmock.h>

namespace heddle::runtime {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

constexpr const char *door = "The door is open.";

fake::Transcript chat(std::string_view line, const std::string &reply,
                      std::string_view pair = "en-de") {
  return fake::runPrompted(line, [&](const std::string &) { return reply; }, pair);
}

TEST(Chat, FindsTheTranslationAmongCommentary) {
  for (const char *reply :
       {"Sure, here is the translation: Die Tür ist offen.",
        "Gern!  Hier ist der Text:\n\nDie Tür ist offen.",
        "Here is the German translation.\n\"Die Tür ist offen.\"", "**German:** Die Tür ist offen.",
        "The door is open.\nDie Tür ist offen.",
        "Die Tür ist offen.\r\n\r\nAuch möglich ist \"auf\".",
        "Die Tür ist offen. (Note: a plain form)"}) {
    const auto transcript = chat(door, reply);
    EXPECT_EQ(transcript.text, "Die Tür ist offen.") << reply;
    EXPECT_THAT(transcript.notices, ElementsAre("commentary")) << reply;
  }
}

TEST(Chat, KeepsTheFirstLineOfAModelThatRunsOn) {
  std::string reply = " Die Tür ist offen.";
  for (int i = 0; i < 100; ++i)
    reply += "\nEnglish: Go on.\nGerman: Weiter.";
  const auto transcript = chat(door, reply);
  EXPECT_EQ(transcript.text, "Die Tür ist offen.");
  EXPECT_THAT(transcript.notices, ElementsAre("commentary"));
  EXPECT_EQ(transcript.sources.size(), 1);
}

TEST(Chat, CopiesTheSourceIfTheReplyIsNoTranslation) {
  for (const std::string &reply :
       {std::string("I'm sorry, I cannot do that."), std::string("It translates to Tür offen."),
        std::string("Here is the translation:"), std::string("In German, say Tür offen."),
        std::string(500, 'a'), std::string(door), std::string()}) {
    const auto transcript = chat(door, reply);
    EXPECT_EQ(transcript.text, door) << reply;
    EXPECT_THAT(transcript.notices, ElementsAre("untranslated")) << reply;
  }
  EXPECT_THAT(chat("Good morning.", "Good morning!").notices, ElementsAre("untranslated"));
  EXPECT_EQ(chat("Es regnet heute.", "I can translate that text.", "de-en").text,
            "Es regnet heute.");
}

TEST(Chat, WarnsOfAnAnswer) {
  EXPECT_THAT(chat("Where is the station?", "Der Bahnhof ist im Norden.").notices,
              ElementsAre("commentary"));
}

TEST(Chat, LeavesHonestTranslationsAlone) {
  const std::vector<std::array<const char *, 3>> cases = {
      {"en-de", "Where is the station?", "Wo ist der Bahnhof?"},
      {"en-de", "The translator said no.", "Der Übersetzer sagte: Nein."},
      {"en-de", "German: a hard language", "Deutsch: eine schwere Sprache"},
      {"en-de", "She read The Lord of the Rings.", "Sie las The Lord of the Rings."},
      {"en-de", "He said \"yes\" to it", "\"Ja, sagte er dazu\""},
      {"en-nl", "Is it this or that one?", "Is het deze of die?"},
      {"de-en", "Ich übersetze den Text.", "I translate the text."},
      {"en-de", "New York", "New York"}};
  for (const auto &[pair, source, reply] : cases) {
    const auto transcript = chat(source, reply, pair);
    EXPECT_EQ(transcript.text, reply);
    EXPECT_THAT(transcript.notices, IsEmpty()) << reply;
  }
  EXPECT_EQ(chat(door, " \"Die Tür ist offen.\"\n").text, "Die Tür ist offen.");
}

TEST(Chat, AppliesTheRulesForTextInsideTheFrame) {
  const auto transcript = fake::runPrompted(
      "  See https://example.org now. Pay 1,400 euros.",
      [](const std::string &source) {
        return source.starts_with("See") ? "Sieh jetzt X1 an." : "Zahle 1,400 Euro.";
      },
      "en-de");
  EXPECT_THAT(transcript.sources, ElementsAre("See X1 now.", "Pay 1,400 euros."));
  EXPECT_EQ(transcript.text, "  Sieh jetzt https://example.org an. Zahle 1.400 Euro.");
  EXPECT_THAT(transcript.notices, IsEmpty());
}

TEST(Chat, TriesAgainIfOnlyTheTokensAreTooMany) {
  // This has more than the first limit of 2 x 17 + 10 tokens, but is not too long in characters.
  const std::string reply = "Die Eingangstür des Hauses steht sperrweit offen.";
  const auto transcript = chat(door, reply);
  EXPECT_EQ(transcript.text, reply);
  EXPECT_THAT(transcript.sources, ElementsAre(door, door));
  EXPECT_THAT(transcript.notices, IsEmpty());
}

} // namespace
} // namespace heddle::runtime
