// Runs the translator's `main`, linked with the fake program, as a user would.

#include "tests/runtime/Scratch.h"
#include "tests/runtime/search/NaiveSearch.h"

#include <fmt/ranges.h>
#include <gmock/gmock.h>
#include <sys/wait.h>

namespace heddle::runtime {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class Translator : public testing::Test {
protected:
  /// Runs a bash script in which `translate` is the translator, with an empty environment.
  int run(const std::string &script) {
    folder.write("script", fmt::format("translate() {{ timeout 60 env -i '{}' \"$@\"; }}\n"
                                       "set -o pipefail\n{}\n",
                                       HEDDLE_FAKE_TRANSLATOR, script));
    const std::string command =
        fmt::format("cd '{}' && bash script </dev/null >stdout 2>stderr", folder.path.string());
    const int status = std::system(command.c_str()); // NOLINT(bugprone-command-processor)
    out = folder.read("stdout");
    err = folder.read("stderr");
    return WEXITSTATUS(status);
  }

  static std::string lineFor(Sequence source, const SearchOptions &options = {}) {
    source.push_back(fake::endToken);
    return fmt::format("{}\n", fmt::join(fake::naiveSearch(20, source, options).tokens, " "));
  }

  Scratch folder;
  std::string out, err;
};

TEST_F(Translator, AnswersEveryLineInOrder) {
  std::string input;
  std::string expected;
  for (Sequence source : fake::randomSources(fake::affordable(1500))) {
    source.pop_back();
    input += fmt::format("{}\n", fmt::join(source, " "));
    expected += source.empty() ? "\n" : lineFor(source, {.beamSize = 2, .lengthPenalty = 0.5});
  }
  folder.write("in", input);
  for (const std::string flags : {"", "--batch-size 1", "--threads 1 --batch-size 7 --raw"}) {
    EXPECT_EQ(run("translate -b 2 --length-penalty 0.5 -i in " + flags), 0);
    EXPECT_EQ(out, expected) << flags;
  }
}

TEST_F(Translator, DropsBeamsByTheMargin) {
  const Sequence source{4, 5, 6, 7, 8, 9};
  folder.write("in", "4 5 6 7 8 9\n");
  ASSERT_NE(lineFor(source, {.beamMargin = 0.01F}), lineFor(source, {.beamMargin = INFINITY}));
  for (const float margin : {0.01F, INFINITY}) {
    EXPECT_EQ(run(fmt::format("translate --beam-margin {} <in", margin)), 0);
    EXPECT_EQ(out, lineFor(source, {.beamMargin = margin}));
  }
}

TEST_F(Translator, TakesWindowsTextAndBlankLines) {
  folder.write("in", "\ufeff5 6\r\n \t\r\n7");
  EXPECT_EQ(run("translate <in"), 0);
  std::string first = lineFor({5, 6});
  EXPECT_EQ(out, first.insert(first.size() - 1, "\r") + "\r\n" + lineFor({7}));
  EXPECT_EQ(err, "");
  EXPECT_EQ(run("translate"), 0);
  EXPECT_EQ(out + err, "");
}

TEST_F(Translator, ReportsBadLinesAndTranslatesTheRest) {
  folder.write("in", fmt::format("5\n{}\nfive\n100\n{}\n\xe9\n6\n",
                                 fmt::join(Sequence(fake::maxLength, 5), " "),
                                 fmt::join(Sequence(12, fake::poison), " ")));
  EXPECT_EQ(run("translate -i in -o result"), 1);
  EXPECT_EQ(folder.read("result"), lineFor({5}) + "\n\n\n\n\n" + lineFor({6}));
  EXPECT_THAT(err, AllOf(HasSubstr("line 2: error: too long: 49 tokens"),
                         HasSubstr("line 3: error: 'five' is not a token id"),
                         HasSubstr("line 4: error: token id 100"),
                         HasSubstr("line 5: error: the model's scores are not finite"),
                         HasSubstr("line 6: error: invalid UTF-8")));
}

TEST_F(Translator, WarnsOfACutAndCountsTokens) {
  EXPECT_EQ(run("printf '\\n5 6 7 8 9 10 11 12 13\\n' | translate --max-length 2 --stats"), 0);
  EXPECT_THAT(err, AllOf(HasSubstr("line 2: warning: the translation was cut off at 2 tokens"),
                         HasSubstr("sentences: 1\nsource tokens: 10\noutput tokens: 2\n")));
}

TEST_F(Translator, StrictFailsOnAWarning) {
  EXPECT_EQ(run("echo 5 | translate --strict"), 0);
  EXPECT_EQ(run("echo 5 6 7 8 9 10 11 12 13 | translate --max-length 2 --strict"), 1);
  EXPECT_NE(out, "");
}

TEST_F(Translator, WritesRankedTranslationsAndJson) {
  const auto ranking = fake::naiveRanking(20, {5, fake::endToken}, {.beamSize = 5});
  std::string expected;
  for (const Hypothesis &found : std::span(ranking).first(5))
    expected += fmt::format("1\t{:.6f}\t{}\n", found.score, fmt::join(found.tokens, " "));
  EXPECT_EQ(run("echo 5 | translate --n-best 5"), 0);
  EXPECT_EQ(out, expected);

  EXPECT_EQ(run(R"(printf '5\n"\n' | translate --json -b 5 --n-best 2)"), 1);
  EXPECT_THAT(out, AllOf(HasSubstr(fmt::format(R"({{"line":1,"text":"{}","score":-)",
                                               fmt::join(ranking[0].tokens, " "))),
                         HasSubstr(fmt::format(R"(}},{{"text":"{}","score":-)",
                                               fmt::join(ranking[1].tokens, " "))),
                         HasSubstr(R"({"line":2,"text":"","score":null,)"),
                         HasSubstr(R"("errors":[{"code":"invalid-input","message":"'\"' is not)")));
}

TEST_F(Translator, ScoresGivenTranslations) {
  const Hypothesis best = fake::naiveSearch(20, {5, fake::endToken}, {});
  folder.write("given", fmt::format("77\n{}\n", fmt::join(best.tokens, " ")));
  EXPECT_EQ(run("printf '6\\n5\\n' | translate --score given"), 1);
  EXPECT_THAT(err, HasSubstr("line 1: error: token id 77"));
  ASSERT_TRUE(out.starts_with("\n-"));
  // The search leaves the end token out of its first softmax.
  EXPECT_NEAR(std::stod(out), best.score * (std::ssize(best.tokens) + 1.), 0.2);

  EXPECT_EQ(run("echo 5 | translate --score given"), 1);
  EXPECT_THAT(err, HasSubstr("standard input has only 1 lines, and 'given' has more"));
}

TEST_F(Translator, RefusesAnEndlessLineAtOnceAndReadsOn) {
  EXPECT_EQ(run(R"(coproc translate
                   head -c 2000000 /dev/zero >&"${COPROC[1]}"
                   read -r -t 30 answer <&"${COPROC[0]}" && echo "<$answer>"
                   printf '\n5\n' >&"${COPROC[1]}"
                   read -r -t 30 answer <&"${COPROC[0]}" && echo "$answer")"),
            0);
  EXPECT_EQ(out, "<>\n" + lineFor({5}));
  EXPECT_THAT(err, HasSubstr("line 1: error: too long"));
}

TEST_F(Translator, AnswersWhileThePipeIsOpen) {
  EXPECT_EQ(run(R"(coproc translate
                   for line in 5 6; do
                     echo $line >&"${COPROC[1]}"
                     read -r -t 30 answer <&"${COPROC[0]}" && echo "$answer"
                   done)"),
            0);
  EXPECT_EQ(out, lineFor({5}) + lineFor({6}));
}

TEST_F(Translator, EndsQuietlyWhenThePipeCloses) {
  EXPECT_EQ(run("translate < <(yes 5 2>/dev/null) | head -n 1"), 0);
  EXPECT_EQ(out, lineFor({5}));
  EXPECT_EQ(err, "");
}

TEST_F(Translator, AFailedRunLeavesEarlierFilesAlone) {
  folder.write("files/old", "5\n");
  folder.write("utf16", std::string("H\0i\0", 4));
  for (const auto &[script, reason] : std::vector<std::pair<std::string, std::string>>{
           {"translate -i files/old -o files/../files/old", "also the input"},
           {"translate -o files/old <files/old", "also the input"},
           {"translate -i files/old >>files/old", "also the input"},
           {"translate --score files/old -o files/old", "also the input"},
           {"translate -i missing -o files/old", "cannot read 'missing'"},
           {"translate -i files -o files/old", "Is a directory"},
           {"translate -i utf16 -o files/old", "UTF-16"},
           {"printf '5\\n99\\n' | translate -o files/new", "the model's code failed"},
           {"ulimit -f 1; translate -o files/old < <(yes 5)", "File too large"},
           {"echo 5 | translate -o files/no/new", "cannot write 'files/no/new'"},
           {"echo 5 | translate -o files", "Is a directory"},
           {"echo 5 | translate >/dev/full", "No space left"},
           {"echo 5 | translate >&-", "cannot write standard output"},
       }) {
    SCOPED_TRACE(script);
    EXPECT_EQ(run(script), 1);
    EXPECT_THAT(err, HasSubstr(reason));
    EXPECT_EQ(folder.read("files/old"), "5\n");
    EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.path / "files"), {}), 1);
  }
}

TEST_F(Translator, DoesNotReplaceItself) {
  EXPECT_EQ(run("cp '" HEDDLE_FAKE_TRANSLATOR "' ende; ln -s ende link"), 0);
  for (const std::string command : {"./ende -o ende", "./ende -o link", "PATH=$PWD link -o ende",
                                    "./ende --attention-svg ende"}) {
    EXPECT_EQ(run("echo 5 | " + command), 1) << command;
    EXPECT_THAT(err, HasSubstr("it is this translator itself"));
  }
  EXPECT_EQ(run("cmp ende '" HEDDLE_FAKE_TRANSLATOR "'"), 0);
}

TEST_F(Translator, TwoOutputsCannotShareAFile) {
  EXPECT_EQ(run("ln -s text link; echo 5 | translate -o text --attention-svg link"), 2);
  EXPECT_THAT(err, HasSubstr("the translation goes there already"));
}

TEST_F(Translator, MessagesStayOutOfTheOutputWhenStandardErrorIsClosed) {
  EXPECT_EQ(run("echo x | translate -o text >&- 2>&-"), 1);
  EXPECT_THAT(folder.read("text"), testing::Not(HasSubstr("error")));
}

TEST_F(Translator, SpellsOutControlCharactersInMessages) {
  EXPECT_EQ(run("translate -i 'é\x1b[2J\r\u009b\u202e'"), 1);
  EXPECT_THAT(err, HasSubstr(R"('é\x1b[2J\x0d\x9b\u202e')"));
  EXPECT_EQ(run("translate --\x1b"), 2);
  EXPECT_THAT(err, HasSubstr(R"(--\x1b)"));
}

TEST_F(Translator, ReplacesAFileThroughItsLinkAndKeepsItsMode) {
  folder.write("old", "earlier\n");
  EXPECT_EQ(run("chmod 640 old; ln -s old link; echo 5 | translate -o link && stat -c %a old"), 0);
  EXPECT_EQ(folder.read("old"), lineFor({5}));
  EXPECT_EQ(out, "640\n");
}

TEST_F(Translator, WrongUsageIsStatusTwo) {
  for (const std::string flags :
       {"--nonsense", "stray", "-b 0", "-b 65", "-b x", "--threads -1", "--batch-size 0",
        "--max-length 0", "--length-penalty nan", "--n-best 3 -b 2", "--n-best 65", "--score -",
        "--score x --n-best 2", "--beam-margin 0", "--beam-margin -1", "--beam-margin nan"}) {
    EXPECT_EQ(run("translate " + flags), 2) << flags;
    EXPECT_THAT(err, HasSubstr("--help"));
  }
}

TEST_F(Translator, DescribesItself) {
  EXPECT_EQ(run("translate --about && translate --version && translate --help"), 0);
  EXPECT_THAT(out, AllOf(HasSubstr("model: fake\n"), HasSubstr("instruction set: "),
                         HasSubstr("\nheddle "), HasSubstr("--beam-size")));
  EXPECT_EQ(run("HEDDLE_ISA=mmx '" HEDDLE_FAKE_TRANSLATOR "'"), 1);
  EXPECT_THAT(err, HasSubstr("HEDDLE_ISA is 'mmx'"));
}

} // namespace
} // namespace heddle::runtime
