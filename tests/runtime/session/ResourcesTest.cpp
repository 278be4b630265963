// Glossaries and memories, around models whose every answer is known.

#include "tests/runtime/session/ScriptedModel.h"

#include <gmock/gmock.h>

#include <map>

namespace heddle::runtime {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using Entries = std::vector<std::pair<std::string, std::string>>;

std::shared_ptr<Glossary> glossaryOf(const Entries &terms) {
  auto glossary = std::make_shared<Glossary>(Language::named("en"));
  for (const auto &[source, target] : terms)
    glossary->add(source, target);
  return glossary;
}

std::vector<std::string> termsIn(Text sentence, const Entries &terms) {
  const ProtectedText line(sentence, [](Text) { return true; });
  std::vector<std::string> found;
  for (const FoundTerm &each : glossaryOf(terms)->find(line, line.text()))
    found.push_back(encodeUtf8(each.place.in(line.text())));
  return found;
}

/// The model answers as `answers` say, and else with "Ganz was anderes".
fake::Transcript translateWith(const Resources &resources, std::string_view line,
                               std::map<std::string, std::string> answers) {
  const auto model = [&](const std::string &source) {
    return answers.try_emplace(source, "Ganz was anderes").first->second;
  };
  return fake::runAided(line, model, {.resources = resources});
}

TEST(Glossaries, FindTermsWithTheirEndings) {
  const Entries terms{{"entry", "Eintrag"}, {"book", "Buch"},          {"share", "teilen"},
                      {"time", "Zeit"},     {"time zone", "Zeitzone"}, {"IT", "EDV"},
                      {"Apple", ""},        {"port", "Port"}};
  EXPECT_THAT(termsIn(U"Entries in books, shared by time-zones in time", terms),
              ElementsAre("Entries", "books", "shared", "time-zones", "time"));
  EXPECT_THAT(termsIn(U"It is booking an apple portal at https://a.org/book", terms), IsEmpty());
  EXPECT_THAT(termsIn(U"Apple's IT", terms), ElementsAre("Apple", "IT"));
}

TEST(Glossaries, KnowATargetWhenItIsInflected) {
  const auto holds = [](Text translation, std::u32string target) {
    return Term{.source = U"x", .targets = {std::move(target)}}.findIn(translation).has_value();
  };
  EXPECT_TRUE(holds(U"Die Kaufverträge", U"Vertrag"));
  EXPECT_TRUE(holds(U"Es wurde geteilt", U"teilen"));
  EXPECT_TRUE(holds(U"des freien Speichers", U"freier Speicher"));
  EXPECT_TRUE(holds(U"这是合同书", U"合同"));
  EXPECT_FALSE(holds(U"Wir benutzen es", U"Benutzer"));
  EXPECT_FALSE(holds(U"Der Sport", U"Ort"));
}

TEST(Glossaries, InsistOnlyAsHardAsTheyMust) {
  const Resources terms{.glossary = glossaryOf({{"space", "Bereich"}})};
  const std::string line = "Use the spaces", rewritten = "Use the Bereich";
  EXPECT_THAT(translateWith(terms, line, {{line, "Nutze Bereiche"}}).sources, ElementsAre(line));
  EXPECT_EQ(translateWith(terms, line, {{rewritten, "Nutze Bereiche"}}).text, "Nutze Bereiche");

  const auto forced = translateWith(
      terms, line,
      {{rewritten, "Nutze die Berge"}, {rewritten + "|Nutze die Bereich", "Nutze die Bereiche"}});
  EXPECT_EQ(forced.text, "Nutze die Bereiche");
  const auto stoodIn = translateWith(terms, line, {{"Use the X1", "Nutze den X1"}});
  EXPECT_EQ(stoodIn.text, "Nutze den Bereich");
  EXPECT_THAT(stoodIn.notices, IsEmpty());

  const auto stubborn = translateWith(terms, line, {{line, "Nutze die Räume"}});
  EXPECT_EQ(stubborn.text, "Nutze die Räume");
  EXPECT_THAT(stubborn.notices, ElementsAre("missing-term"));
}

TEST(Glossaries, WriteWhatTheModelCannot) {
  const Resources terms{.glossary =
                            glossaryOf({{"oil", "Öl"}, {"Tokyo", "東京"}, {"Blue Bay", ""}})};
  EXPECT_EQ(translateWith(terms, "We need oil", {{"We need öl", "Wir brauchen öl"}}).text,
            "Wir brauchen Öl");
  EXPECT_EQ(translateWith(terms, "We see Tokyo", {{"We see X1", "Wir sehen X1"}}).text,
            "Wir sehen 東京");
  EXPECT_EQ(translateWith(terms, "We see Blue Bay", {{"We see X1", "Wir sehen X1"}}).text,
            "Wir sehen Blue Bay");
}

TEST(Memories, ServeASentenceInsideALineWithItsMarkup) {
  const auto memory = std::make_shared<Memory>();
  memory->add({.source = "Red cars go to %s.", .target = "Zu %s gehen Redcars."});
  const auto transcript = translateWith({.memory = memory}, "So it is. *Red* cars go to %s.", {});
  EXPECT_EQ(transcript.text, "Ganz was anderes Zu %s gehen *Redcars*.");
  EXPECT_THAT(transcript.sources, ElementsAre("So it is.", "?"));
}

TEST(Memories, PreferTheSameContextAndAPersonsWork) {
  Memory memory;
  memory.add({.source = "Open", .target = "Entwurf", .isApproved = false});
  memory.add({.source = "Open", .target = "Offen", .context = {.name = "state"}});
  memory.add({.source = "Open", .target = "Öffnen", .context = {.name = "menu"}});
  const auto find = [&](std::string_view source, std::string context, bool takesDrafts) {
    const auto entry = memory.find(source, {.name = std::move(context)}, takesDrafts);
    return entry ? entry->target + (entry->isApproved ? "" : "?") : "none";
  };
  EXPECT_EQ(find("Open", "menu", true), "Öffnen");
  EXPECT_EQ(find(" Open\n", "menu", true), " Öffnen\n");
  EXPECT_EQ(find("Open", "", true), "Entwurf?");
  EXPECT_EQ(find("Open", "", false), "Offen?");
  EXPECT_EQ(find("open", "menu", true), "none");
}

} // namespace
} // namespace heddle::runtime
