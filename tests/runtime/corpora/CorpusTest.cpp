#include "runtime/corpora/Corpus.h"

#include "tests/runtime/support/TestFiles.h"

#include <zlib.h>
#include <zstd.h>

namespace heddle::test {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;

struct CorpusTest : testing::Test {
  std::vector<std::string> read(const std::string &source, const std::string &target) const {
    std::vector<std::string> pairs;
    const Corpus corpus{folder.write("source", source), folder.write("target", target)};
    const int64_t count = forEachPair(corpus, [&](const TextPair &pair) {
      pairs.push_back(fmt::format("{}:{}|{}", pair.line, pair.source, pair.target));
    });
    EXPECT_EQ(count, std::ssize(pairs));
    return pairs;
  }

  std::string gzip(const std::string &text) const {
    gzFile file = gzopen((folder.path / "packed").c_str(), "wb");
    gzwrite(file, text.data(), text.size());
    gzclose(file);
    return readFile(folder.path / "packed");
  }

  static std::string zstd(const std::string &text) {
    std::string packed(ZSTD_compressBound(text.size()), '\0');
    packed.resize(ZSTD_compress(packed.data(), packed.size(), text.data(), text.size(), 1));
    return packed;
  }

  static std::string numberedLines(int count) {
    std::string text;
    for (int line = 1; line <= count; ++line)
      text += fmt::format("größer als {}\r\n", line);
    return text;
  }

  ScratchFolder folder;
};

TEST_F(CorpusTest, ReadsTheSamePairsHoweverTheFileWasSaved) {
  for (const std::string &source :
       {"größe\n\na\tb\n"s, "größe\n\na\tb"s, "größe\r\n\r\na\tb\r\n"s, "größe\r\n\na\tb\r"s,
        "\ufeffgröße\n\na\tb\n"s, "\ufeffgröße\n\n\ufeffa\tb\n"s, gzip("größe\n\na\tb\n"),
        gzip("\ufeffgröße\r\n\r\na\tb"), gzip("gr") + gzip("") + gzip("öße\n\na\tb\n"),
        zstd("gr") + zstd("") + zstd("öße\n\na\tb\n"), "größe\n\na\tb\n\n \n"s,
        "\xff\xfeg\0r\0\xf6\0\xdf\0\x65\0\n\0\n\0\x61\0\t\0\x62\0"s})
    EXPECT_THAT(read(source, "x\ny\nz\n"), ElementsAre("1:größe|x", "2:|y", "3:a\tb|z")) << source;
}

TEST_F(CorpusTest, EndsLinesOnlyAtLineFeeds) {
  EXPECT_THAT(read("a\rb\u2028c\fd\n", "x\n"), ElementsAre("1:a\rb\u2028c\fd|x"));
}

TEST_F(CorpusTest, ReadsLinesThatCrossOrOutgrowItsBuffer) {
  const std::string text = numberedLines(20000), endless(2'000'000, 'x');
  const std::vector<std::string> pairs = read(zstd(text + endless), gzip(text + "y"));
  ASSERT_EQ(pairs.size(), 20001);
  for (int line = 1; line <= 20000; ++line)
    ASSERT_EQ(pairs[line - 1], fmt::format("{0}:größer als {0}|größer als {0}", line));
  EXPECT_EQ(pairs.back(), "20001:" + endless + "|y");
}

TEST_F(CorpusTest, CountsTheLinesOfFilesThatDoNotMatch) {
  const std::string target = (folder.path / "target").string();
  EXPECT_ERROR(read("a\nb\nc\nd\n", "x\n"), "source has 4 lines but " + target + " has 1;");
  EXPECT_ERROR(read("a\n", "x\ny\nz"), "source has 1 lines but " + target + " has 3;");
  EXPECT_ERROR(read("", "x\n"), "source has 0 lines");
  EXPECT_ERROR(read("", gzip("")), "are empty");
  EXPECT_ERROR(read("\ufeff", ""), "are empty");
}

TEST_F(CorpusTest, RefusesGzipThatIsCutAnywhereOrAltered) {
  const std::string text = numberedLines(40);
  std::string packed = gzip(text);
  for (size_t size = 2; size < packed.size(); ++size)
    EXPECT_ERROR(read(packed.substr(0, size), text), "source is truncated") << size;
  packed[packed.size() - 6] ^= 1;
  EXPECT_ERROR(read(packed, text), "source is damaged");
}

TEST_F(CorpusTest, RefusesWhatFollowsAGzipMemberUnlessItIsAnother) {
  const std::string first = gzip("a\n"), second = gzip("b\n");
  for (const std::string &rest :
       {"\0\0"s + second.substr(2), std::string(second.size(), '\0'), "b\n"s})
    EXPECT_ERROR(read(first + rest, "x\n"), "source is damaged: member 2 of its gzip data");
  for (size_t size = 1; size < second.size(); ++size)
    EXPECT_ERROR(read(first + second.substr(0, size), "x\n"), "source is truncated") << size;
}

TEST_F(CorpusTest, RefusesZstandardThatIsCutAnywhere) {
  const std::string text = numberedLines(40), packed = zstd(text);
  for (size_t size = 4; size < packed.size(); ++size)
    EXPECT_ERROR(read(packed.substr(0, size), text), "source is truncated") << size;
}

TEST_F(CorpusTest, SkipsAHeaderThatBothFilesHave) {
  EXPECT_THAT(read("English\nYes\n", "German\nJa\n"), ElementsAre("2:Yes|Ja"));
  EXPECT_THAT(read("English\n", "Englisch\n"), ElementsAre("1:English|Englisch"));
}

TEST_F(CorpusTest, NamesWhatIsNotUtf8Text) {
  EXPECT_ERROR(read("a\ngr\xf6\xdf\n", "x\ny\n"), "source, line 2: invalid UTF-8");
  EXPECT_ERROR(read("x\n", "x\0y\0\n\0"s), "target, line 1: a NUL byte");
  EXPECT_ERROR(read("x\n", "PK\3\4"), "target is a zip archive or a workbook");
  EXPECT_ERROR(read("x\0\n\0"s, "x\n"), "UTF-16 without a byte order mark");
  EXPECT_ERROR(read("a\rb\r", "x\ry\r"), "ends its lines with CR alone");
}

TEST_F(CorpusTest, NamesAFileThatCannotBeRead) {
  const auto open = [&](const std::filesystem::path &path) {
    return forEachPair({path, folder.write("target", "x\n")}, [](const TextPair &) {});
  };
  EXPECT_ERROR(open(folder.path / "absent"), "absent: No such file");
  EXPECT_ERROR(open(folder.path), "Is a directory");
}

} // namespace
} // namespace heddle::test
