// The rules of docs/reference/text.md, around models whose every answer is known.

#include "runtime/text/Typography.h"
#include "tests/fuzz/TextProperties.h"

#include <gmock/gmock.h>

#include <random>

namespace heddle::runtime {
namespace {

using namespace std::string_literals;
using fake::runScript;
using testing::ElementsAre;
using testing::IsEmpty;

std::string echo(std::string source) { return source; }

/// Turns each e into a 3, which shows what went through the model.
std::string leet(std::string source) {
  std::ranges::replace(source, 'e', '3');
  return source;
}

auto says(const char *answer) {
  return [=](const std::string &) { return answer; };
}

std::string repeat(std::string_view text, int count) {
  std::string result;
  while (count-- > 0)
    result += text;
  return result;
}

/// Each case is a line, and then what the model should be given of it.
void expectSources(std::string_view pair, const std::vector<std::vector<std::string>> &cases) {
  for (const auto &texts : cases) {
    const auto transcript = runScript(texts[0], echo, pair);
    EXPECT_EQ(transcript.sources, std::vector(texts.begin() + 1, texts.end())) << texts[0];
    EXPECT_EQ(transcript.text, texts[0]);
    EXPECT_THAT(transcript.notices, IsEmpty()) << texts[0];
  }
}

TEST(RawText, SplitsSentencesAndCopiesWhatIsBetween) {
  expectSources(
      "en", {{"  Go on.  Why? Now!\t7\tSo\rbe it ", "Go on.", "Why?", "Now!", "So", "be it"},
             {"He said, \"No.\" (So it is.) 20 left.", "He said, \"No.\"", "So it is.", "20 left."},
             {"😀 Hot. 🍞 Eat!🎉Go 🇳🇴", "Hot.", "Eat!", "Go"},
             {"<p>One.</p><p>Two.</p>", "One.", "Two."},
             {"## Title ##", "Title"},
             {"- [x] 2) Do it. 3. Rest", "Do it.", "Rest"},
             {"I said no. No. 5 won.", "I said no.", "No. 5 won."},
             {"It is AT&T. We pay.", "It is AT&T.", "We pay."},
             {"42 * * * ?! → {} x"}});
}

TEST(RawText, KeepsASentenceWholeAtOtherStops) {
  for (const char *line :
       {"Ask Dr. Lee or J. Doe.", "Fruit, e.g. Apples, in the U.S. Army.", "A Ph.D. Thesis",
        "Add 3.75 l.", "\"Why?\" he asked... and left.", "See Fig. 2, Jan. 5."})
    expectSources("en", {{line, line}});
  expectSources("de", {{"Am 3. Mai, z. B. Montag bzw. Abend. Es war 1990. Gut",
                        "Am 3. Mai, z. B. Montag bzw. Abend.", "Es war 1990.", "Gut"}});
  expectSources("fr", {{"« Oui. » Mme. Roux rit.", "Oui.", "Mme. Roux rit."}});
  EXPECT_THAT(findSentences(U"你好。“再见！”好", Language::named("zh")),
              ElementsAre(U"你好。", U"再见！", U"好"));
}

TEST(RawText, GivesSpansStandIns) {
  for (const std::string span : {"https://a.org/b_(c)?d=e. f",
                                 "www.a.org/b",
                                 "a.b+c@d.org",
                                 "notes.txt",
                                 "/usr/bin",
                                 "C:\\a\\b",
                                 "@name",
                                 "max_size",
                                 "%s",
                                 "%1$-5.2lf",
                                 "%(n)s",
                                 "%1",
                                 "%HOME%",
                                 "{0}",
                                 "{{ a.b }}",
                                 "${A}",
                                 "$A",
                                 "&amp;",
                                 "&#38;",
                                 "`a b`",
                                 "</s>",
                                 "<a href=\"b. C\">",
                                 "\x1b[1m",
                                 "X7",
                                 "10³",
                                 "Öl",
                                 "東京",
                                 "}",
                                 "👩🏾‍🔬",
                                 "1️⃣",
                                 "{a} {b}",
                                 "........",
                                 "____",
                                 "****"}) {
    const std::string rest = span.ends_with(". f") ? ". f" : "";
    expectSources("en", {{"Use " + span + ", then", "Use X1" + rest + ", then"}});
  }
  expectSources("en", {{"Go<b>on</b>now", "Go X1 on X2 now"},
                       {"So {we all see it}", "So X1 we all see it X2"}});
  for (const char *line :
       {"5% of it, 9%off", "If a < 5 and b > 3", "This and/or/nor that", "R&D; $5"})
    expectSources("en", {{line, line}});
}

TEST(RawText, ProtectsTheSpansThatASegmentHas) {
  const std::vector<Span> spans{{.begin = 0, .end = 3, .kind = SpanKind::Markup},
                                {.begin = 19, .end = 30, .kind = SpanKind::Verbatim}};
  const auto transcript = runScript("[b]Café&#39;s see Red. Pepper here", leet, "", 0, spans);
  EXPECT_THAT(transcript.sources, ElementsAre("Café's see X1 here"));
  EXPECT_EQ(transcript.text, "[b]Café&#39;s s33 Red. Pepper h3r3");
}

TEST(RawText, RespellsTypographyThatTheModelLacks) {
  EXPECT_THAT(runScript("It’s “ﬁne”—so\u00a0ea\u00adsy…", echo).sources,
              ElementsAre("It's \"fine\"-so easy..."));
}

TEST(RawText, TakesNoProseForMarkup) {
  for (const char *line : {"I don`t see why it`s here", "If x<y, see here or press ->"})
    EXPECT_THAT(runScript(line, leet).text, testing::HasSubstr("s33")) << line;
}

TEST(RawText, FollowsStandInsThatMove) {
  const auto swap = [](const std::string &) { return "Von X2 kam X1 an"; };
  EXPECT_EQ(runScript("Got {a} from {b} now", swap).text, "Von {b} kam {a} an");
}

TEST(RawText, TriesOtherStandInsAndThenGoesAround) {
  const auto dropsX = [](std::string source) {
    std::erase(source, 'X');
    return leet(source);
  };
  const auto retried = runScript("See {e} here", dropsX);
  EXPECT_EQ(retried.text, "S33 {e} h3r3");
  EXPECT_THAT(retried.notices, IsEmpty());

  // Doubled, invented, and markup out of order.
  for (const std::string answer : {"X1 X2 X2 more", "X1 X2 X3 more", "X2 more X1 too"}) {
    const auto around = runScript("See <e>the</e> rest", [&](const std::string &source) {
      return source.size() > 4 ? answer : leet(source);
    });
    EXPECT_EQ(around.text, "S33 <e>th3</e> r3st");
    EXPECT_THAT(around.notices, ElementsAre("translated-around"));
  }
}

TEST(RawText, LowersAndRaisesCapitals) {
  const auto shout =
      runScript("NOW I SEE {it}.", [](const std::string &) { return "Süß, X1."; }, "en");
  EXPECT_THAT(shout.sources, ElementsAre("Now I see X1."));
  EXPECT_EQ(shout.text, "SÜSS, {it}.");
  expectSources("en", {{"USA", "USA"}, {"The NATO", "The NATO"}});
}

TEST(RawText, HalvesALongSentenceAtItsComma) {
  const std::string first = repeat("one ", 9) + "two,", second = repeat("three ", 10) + "four.";
  const auto transcript = runScript(first + " " + second, leet);
  EXPECT_THAT(transcript.sources, ElementsAre(first, second));
  EXPECT_EQ(transcript.text, leet(first + " " + second));
  EXPECT_THAT(transcript.notices, ElementsAre("split-sentence"));
}

TEST(RawText, HalvesOrCopiesAfterAnImplausibleAnswer) {
  const std::string line = "we went home early. then we all fell asleep";
  for (const std::string &answer :
       {repeat("ha ", 99), "we went home"s, line.substr(20) + " at last at home"}) {
    const auto halved = runScript(
        line, [&](const std::string &source) { return source == line ? answer : leet(source); });
    EXPECT_EQ(halved.text, leet(line));
    EXPECT_THAT(halved.notices, ElementsAre("split-sentence"));
  }
  const auto copied = runScript("Hmm", [](const std::string &) { return repeat("m", 99); });
  EXPECT_EQ(copied.text, "Hmm");
  EXPECT_THAT(copied.notices, ElementsAre("untranslated"));
}

TEST(RawText, HalvesAnEchoOnceAndKeepsTheCommaAtTheCut) {
  const std::string half = "we see the end of the long street here between the trees";
  const auto halved = runScript(
      half.substr(20) + ", " + half.substr(20),
      [](const std::string &source) {
        return source.size() > 60 ? source : leet(source.substr(0, source.find(','))) + ".";
      },
      "en-de");
  EXPECT_EQ(halved.text, leet(half.substr(20) + ", " + half.substr(20)));
  EXPECT_EQ(runScript(half + ", and so we went", echo, "en-de").sources.size(), 3);
}

TEST(RawText, WarnsOfWhatItCannotMend) {
  const auto unknown = runScript("Open it", says("Öffnen"));
  EXPECT_EQ(unknown.text, "ffnen");
  EXPECT_THAT(unknown.notices, ElementsAre("unknown-token"));

  const auto cut = runScript("We see the end of it", leet, "", 4);
  EXPECT_EQ(cut.text, "W3 s");
  EXPECT_THAT(cut.notices, ElementsAre("cut-off"));

  EXPECT_THAT(runScript("You are very welcome", says("Bitte")).notices,
              ElementsAre("short-translation"));
  EXPECT_THAT(runScript("We see the end", echo, "en-de").notices, ElementsAre("untranslated"));
  EXPECT_THAT(runScript("Сегодня очень хорошая погода.", echo).notices,
              ElementsAre("untranslated"));
}

TEST(RawText, ReadsEscapesAndWritesThemAgain) {
  for (const auto &[line, source] : std::vector<std::pair<std::string, std::string>>{
           {"Don&#39;t go", "Don't go"},
           {"Don&#x27;t go", "Don't go"},
           {"Don''t go", "Don't go"},
           {R"('Don\'t go')", "Don't go"},
           {R"(Say \"no\" now)", R"(Say "no" now)"},
           {R"("Say \"no\" now")", "Say X1 no X2 now"},
           {"A caf&eacute; &amp; a bar", "A café X1 a bar"},
           {"&laquo; 1 &raquo; Go&nbsp;on", "« 1 » Go on"}}) {
    const auto transcript = runScript(line, echo);
    EXPECT_THAT(transcript.sources, ElementsAre(source));
    EXPECT_EQ(transcript.text, line);
  }
  for (const char *line : {"Don&rsquo;t go", "Don&#146;t go", "Don&amp;#39;t go", R"(Don\x27t go)"})
    EXPECT_THAT(runScript(line, echo).sources, ElementsAre("Don't go")) << line;
  EXPECT_THAT(runScript("A hos&shy;pital", echo).sources, ElementsAre("A hospital"));
  EXPECT_EQ(runScript("How&#39;s life?", says("Wie geht's?")).text, "Wie geht&#39;s?");
}

TEST(RawText, CopiesTheMarksThatEncloseASentence) {
  expectSources("en", {{"\"Hello\"", "Hello"},
                       {"(“Good day”),", "Good day"},
                       {"**It's hot**", "It's hot"},
                       {R"("Yes" or "no")", R"("Yes" or "no")"}});
  EXPECT_EQ(runScript("\"We go\".", says("Wir gehen.")).text, "\"Wir gehen\".");
}

TEST(RawText, RestoresEllipsesAndNoBreakSpaces) {
  EXPECT_EQ(runScript("Well… wait…", says("Nun... warte.")).text, "Nun… warte…");
  EXPECT_EQ(runScript("Open ...", says("Auf")).text, "Auf ...");
  EXPECT_EQ(runScript("Mr.\u00a0Lee ran 2.5\u00a0km", says("Herr Lee lief 2,5 km"), "en-de").text,
            "Herr\u00a0Lee lief 2,5\u00a0km");
}

TEST(RawText, NumbersPlaceholdersOnlyIfTheyMove) {
  const auto swap = [](const std::string &source) {
    return source.starts_with("Got") ? "Von X2 kam X1." : source;
  };
  const auto moved = runScript("Hi %s. Got %*d from %s.", swap);
  EXPECT_EQ(moved.text, "Hi %1$s. Von %4$s kam %3$*2$d.");
  EXPECT_THAT(moved.notices, ElementsAre("numbered-placeholders"));
  EXPECT_EQ(runScript("Got {} from {:>4}.", swap).text, "Von {1:>4} kam {0}.");
  EXPECT_EQ(runScript("<a b=\"%s\">Got %f from `%s`.", swap).text,
            "<a b=\"%1$s\">Von `%3$s` kam %2$f.");
  const auto ordered = runScript("Got %s from %v.", [&](const std::string &source) {
    return source.size() > 5 ? swap(source) : source;
  });
  EXPECT_EQ(ordered.text, "Got %s from %v.");
  EXPECT_THAT(ordered.notices, ElementsAre("translated-around"));
  EXPECT_EQ(runScript("Got %m from %Y.", swap).text, "Von %Y kam %m.");
  expectSources("en", {{"Use %s or %d now", "Use X1 or 27 now"}});
}

TEST(RawText, MendsAChangedFigure) {
  const std::string line = "It is 6 feet deep.";
  const auto candidate = runScript(line, says("Er ist 6 Meter tief.\nEr ist 6 Fuß tief."), "en-de");
  EXPECT_EQ(candidate.text, "Er ist 6 Fuß tief.");
  EXPECT_THAT(candidate.sources, ElementsAre(line));

  const auto knowsOnly = [](const std::string &word) {
    return [=](const std::string &source) {
      return "Er ist " + (source.find(word) == std::string::npos ? "6 Meter" : word) + " tief.";
    };
  };
  const auto rewritten = runScript(line, knowsOnly("6 Fuß"), "en-de");
  EXPECT_EQ(rewritten.text, "Er ist 6 Fuß tief.");
  EXPECT_THAT(rewritten.sources, ElementsAre(line, "It is 6 Fuß deep."));
  const auto stoodIn = runScript(line, knowsOnly("X1"), "en-de");
  EXPECT_EQ(stoodIn.text, "Er ist 6 Fuß tief.");
  EXPECT_THAT(stoodIn.notices, IsEmpty());

  const auto stubborn = runScript(line, says("Er ist 6 Meter tief."), "en-de");
  EXPECT_EQ(stubborn.text, "Er ist 6 Meter tief.");
  EXPECT_THAT(stubborn.notices, ElementsAre("changed-figure"));
}

TEST(RawText, RespectsOtherScripts) {
  EXPECT_FALSE(isAllCapitals(U"NASA宣布了新计划。"));
  EXPECT_FALSE(isAllCapitals(U"ניסוי של NASA"));
  for (const char *language : {"tr", ""}) {
    EXPECT_EQ(toCapitals(U"İyi akşamlar kızım", Language::named(language)), U"İYİ AKŞAMLAR KIZIM");
    EXPECT_EQ(toSentenceCase(U"İYİ KIZ", Language::named(language)), U"İyi kız");
  }
  EXPECT_EQ(toCapitals(U"Καλημέρα", Language::named("el")), U"ΚΑΛΗΜΕΡΑ");
  // The tokenizer takes the vowel of this word apart.
  expectSources("th", {{"ทำงาน", "ท\u0e4d\u0e32งาน"}});
}

TEST(RawText, KeepsItsPromisesOnRandomText) {
  const std::vector<std::string> scraps = {
      "The",    "cat",   "NOW",    "Dr",     "e.g",    "J",        "X1", "3",  " ",       " ",
      " ",      " ",     ". ",     ".",      "!",      "…",        "。", ",",  "\"",      "(",
      ")",      "{",     "}",      "<b>",    "</b>",   "<",        "%s", "%",  "a@b.org", "http://",
      "/",      "\\",    "&",      ";",      "`",      "_",        "-",  "³",  "東",      "😀",
      "\u200d", "é",     "\u0301", "’",      "\ufeff", "\t",       "\r", "\n", "\xff",    "\0"s,
      "&#39;",  "1,400", "$",      "5 p.m.", "feet",   "(",        ")",  "#",  "|",       "*",
      "[",      "](a)",  "\\N",    "&F",     "\u00a0", "1/2/2030", "two"};
  std::mt19937 random(1);
  for (int round = 0; round < 300; ++round) {
    std::string text;
    for (auto count = random() % 60; count > 0; --count)
      text += scraps[random() % scraps.size()];
    ASSERT_NO_THROW(properties::checkText(text)) << testing::PrintToString(text);
  }
}

} // namespace
} // namespace heddle::runtime
