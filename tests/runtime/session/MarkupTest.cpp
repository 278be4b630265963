// Markup, counts and ICU messages, around models whose every answer is known.

#include "tests/runtime/session/ScriptedModel.h"

#include <gmock/gmock.h>

#include <map>

namespace heddle::runtime {
namespace {

using fake::runAided;
using testing::ElementsAre;

std::string inCapitals(const std::string &source) {
  std::u32string text = decodeUtf8(source);
  std::ranges::transform(text, text.begin(), toUpper);
  return encodeUtf8(text);
}

/// Writes the words in capitals and from last to first, but for a final full stop.
std::string backwards(const std::string &source) {
  const bool hasStop = source.ends_with('.');
  std::istringstream words(inCapitals(source.substr(0, source.size() - (hasStop ? 1 : 0))));
  std::string text;
  for (std::string word; words >> word;)
    text.insert(0, text.empty() ? word : word + ' ');
  return hasStop ? text + '.' : text;
}

fake::Script phraseBook(std::map<std::string, std::string> answers) {
  return [answers = std::move(answers)](const std::string &source) { return answers.at(source); };
}

TEST(Markup, FollowsItsWords) {
  for (const auto &[line, translation] : std::map<std::string, std::string>{
           {"Red *big* cars go.", "GO CARS *BIG* RED."},
           {"__Red big__ cars ~~go~~.", "~~GO~~ CARS __BIG RED__."},
           {"Red <a href='x'>big <b>cars</b></a> go.", "GO <a href='x'><b>CARS</b> BIG</a> RED."},
           {"[color=red]Red[/color] big [u]cars[/u]", "[u]CARS[/u] BIG [color=red]RED[/color]"},
           {"Red [big](a_(b)) cars ![go][1]", "![GO][1] CARS [BIG](a_(b)) RED"},
           {"Red <i>big {x}</i> cars", "CARS <i>{x} BIG</i> RED"},
           {"Red <code>big old</code> cars", "CARS <code>big old</code> RED"},
           {"Red cars<sup>1</sup> go.", "GO CARS<sup>1</sup> RED."},
           {"Red H<sub>2</sub>O go.", "GO H<sub>2</sub>O RED."},
           {"Red <b>big cars go.</b> Old vans", "<b>GO CARS BIG</b> RED. VANS OLD"},
           {"<a>Red cars</a><a>Old vans</a>", "<a>CARS RED</a><a>VANS OLD</a>"}})
    EXPECT_EQ(runAided(line, backwards).text, translation);
}

TEST(Markup, ReachesAcrossSentences) {
  EXPECT_EQ(runAided("Red <b>big cars. Old</b> vans.", inCapitals).text,
            "RED <b>BIG CARS. OLD</b> VANS.");
}

TEST(Markup, CostsAttentionOnlyWhereItIsAmongWords) {
  EXPECT_THAT(runAided("Red cars. <b>Old vans</b>. New *big* bus.", inCapitals).sources,
              ElementsAre("Red cars.", "Old vans.", "New big bus.", "?"));
}

TEST(Markup, KeepsStandInsWithoutAlignment) {
  const auto transcript = runAided("Red *big* cars", inCapitals, {.canAlign = false});
  EXPECT_THAT(transcript.sources, ElementsAre("Red X1 big X2 cars"));
  EXPECT_EQ(transcript.text, "RED *BIG* CARS");
}

TEST(Markup, WarnsOfAPairThatHasNoWordLeft) {
  const auto transcript = runAided("<b>Red</b> <i>cars</i>", phraseBook({{"Red cars", "Redcars"}}));
  EXPECT_EQ(transcript.text, "<b>Redcars</b><i></i>");
  EXPECT_THAT(transcript.notices, ElementsAre("empty-markup"));
}

TEST(Markup, IsNotSeenInProse) {
  for (const char *line :
       {"So 2 * 3 * 4 is a*b or c*d", "See [one] or [two] now", "Ask AT&T for R&D", "Rock & roll"})
    EXPECT_THAT(runAided(line, inCapitals).sources, ElementsAre(line));
  EXPECT_EQ(runAided("Set max_size now", inCapitals).text, "SET max_size NOW");
}

TEST(Markup, GivesAnAcceleratorALetter) {
  const auto model = phraseBook({{"Settings", "Einstellungen"},
                                 {"File", "Datei"},
                                 {"New Folder", "Mappe leer"},
                                 {"Open...", "เปิด..."}});
  EXPECT_EQ(runAided("Se&ttings", model).text, "Eins&tellungen");
  EXPECT_EQ(runAided("_File", model).text, "_Datei");
  EXPECT_EQ(runAided("New Fo_lder", model).text, "Mappe _leer");
  EXPECT_EQ(runAided("&Open...", model).text, "เปิด(&O)...");
}

TEST(Markup, SharesOutATranslationAmongBreaks) {
  const auto model =
      phraseBook({{"We go home and then we eat.", "Wir gehen heim, dann essen wir was."}});
  EXPECT_EQ(runAided(R"(We go home and\Nthen we eat.)", model).text,
            R"(Wir gehen heim,\Ndann essen wir was.)");
  EXPECT_EQ(runAided(R"(Go on.\NSit down.)", inCapitals).text, R"(GO ON.\NSIT DOWN.)");
}

TEST(Counts, AreGivenAsNumbers) {
  const auto transcript = runAided("Got %d of 27 from %s", inCapitals);
  EXPECT_THAT(transcript.sources, ElementsAre("Got 28 of 27 from X1"));
  EXPECT_EQ(transcript.text, "GOT %d OF 27 FROM %s");
  EXPECT_THAT(runAided("Got %s files", inCapitals, {.count = 5}).sources,
              ElementsAre("Got 5 files"));
  EXPECT_THAT(runAided("At %d:%d now", inCapitals).sources, ElementsAre("At X1:X2 now"));
  const auto spellsItOut =
      phraseBook({{"Got 1 file", "Eine Datei da"}, {"Got Y1 file", "Y1 Datei da"}});
  EXPECT_EQ(runAided("Got %d file", spellsItOut, {.count = 1}).text, "%d Datei da");
}

TEST(IcuMessages, TranslateEachBranchInItsSentence) {
  const auto model = phraseBook({{"You have no mail today.", "Sie haben heute keine Post."},
                                 {"You have 1 letter today.", "Sie haben heute 1 Brief."},
                                 {"You have 27 letters today.", "Sie haben heute 27 Briefe."}});
  EXPECT_EQ(
      runAided("You have {n, plural, =0 {no mail} one {# letter} other {# letters}} today.", model)
          .text,
      "Sie haben heute {n, plural, =0 {keine Post} one {# Brief} other {# Briefe}}.");
}

TEST(IcuMessages, KeepTheirSyntax) {
  for (const auto &[line, translation] : std::map<std::string, std::string>{
           {"{g, select, a {{n, plural, offset:1 other {We got # cars}}} other {No cars}}",
            "{g, select, a {{n, plural, offset:1 other {WE GOT # CARS}}} other {NO CARS}}"},
           {"{a, plural, other {# cars}} and {b, plural, other {# vans}} went",
            "{a, plural, other {# CARS}} AND {b, plural, other {# VANS}} WENT"},
           {"See <b>{g, select, a {him} other {her}}</b> on {d, date, long}",
            "SEE {g, select, a {<b>HIM</b>} other {<b>HER</b>}} ON {d, date, long}"}})
    EXPECT_EQ(runAided(line, inCapitals).text, translation);
  // An apostrophe before a brace would quote the rest of the message.
  EXPECT_EQ(
      runAided("{g, select, other {Of the {x}}}", phraseBook({{"Of the X1", "De l'X1"}})).text,
      "{g, select, other {De l’{x}}}");
}

} // namespace
} // namespace heddle::runtime
