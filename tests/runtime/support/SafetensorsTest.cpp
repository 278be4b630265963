#include "runtime/support/Safetensors.h"

#include "tests/fuzz/SafetensorsProperties.h"
#include "tests/runtime/support/TestFiles.h"

#include <cmath>
#include <random>

namespace heddle::test {
namespace {

using testing::ElementsAre;

struct SafetensorsTest : testing::Test {
  Safetensors open(const std::string &bytes) const {
    return Safetensors(folder.write("model.safetensors", bytes));
  }
  std::vector<float> widen(const char *dtype, const std::vector<uint16_t> &bits) const {
    TestTensor tensor{{std::ssize(bits)}, bytesOf(bits), dtype};
    return open(safetensors({{"x", tensor}})).tensors().at("x").toFloats();
  }

  ScratchFolder folder;
};

TEST_F(SafetensorsTest, WritesWhatItReadsWithTheDataAligned) {
  const std::string values = bytesOf<float>({1.5, -2}), name = "a \"b\"\\ß\n";
  const std::filesystem::path path = folder.write("model.safetensors", "an earlier file");
  writeSafetensors(path, {{name, {"F32", {2, 1}, values}}, {"z", {"U8", {3}, "abc"}}},
                   {{"format", "pt"}});

  const Safetensors file(path);
  EXPECT_THAT(file.metadata(), ElementsAre(std::pair("format", "pt")));
  EXPECT_THAT(file.tensors().at(name).shape, ElementsAre(2, 1));
  EXPECT_THAT(file.tensors().at(name).toFloats(), ElementsAre(1.5, -2));
  EXPECT_EQ(file.tensors().at("z").bytes, "abc");
  EXPECT_EQ(readFile(path).find(values) % 8, 0);
  EXPECT_ERROR(writeSafetensors(folder.path / "absent/file", {}, {}), "file: No such file");
}

TEST_F(SafetensorsTest, ReadsDataAtEveryAlignment) {
  std::string header = R"({"x":{"dtype":"F32","shape":[1,2],"data_offsets":[0,8]}})";
  for (int padding = 0; padding < 4; ++padding, header += ' ') {
    Safetensors file = open(withHeader(header, bytesOf<float>({1.5, -2})));
    EXPECT_THAT(file.tensors().at("x").shape, ElementsAre(1, 2));
    EXPECT_THAT(file.tensors().at("x").toFloats(), ElementsAre(1.5, -2));
  }
}

TEST_F(SafetensorsTest, WidensHalves) {
  EXPECT_THAT(
      widen("F16", {0x3c00, 0xc100, 0x7bff, 0x0400, 0x03ff, 0x8001, 0, 0xfc00, 0x7e00}),
      ElementsAre(1, -2.5, 65504, 0x1p-14, 0x3ffp-24, -0x1p-24, 0, -INFINITY, testing::IsNan()));
  EXPECT_THAT(widen("BF16", {0x3f80, 0xc049, 0x7f80}), ElementsAre(1, -3.140625, INFINITY));
}

TEST_F(SafetensorsTest, AllowsScalarsEmptyTensorsAndOtherTypes) {
  Safetensors file = open(safetensors({{"count", {{}, bytesOf<int64_t>({7}), "I64"}},
                                       {"empty", {{0, 3}, ""}},
                                       {"nibbles", {{2}, "x", "F4"}}}));
  EXPECT_EQ(file.tensors().size(), 3u);
  EXPECT_TRUE(file.tensors().at("empty").toFloats().empty());
  EXPECT_ERROR(file.tensors().at("count").toFloats(), "I64");
}

TEST_F(SafetensorsTest, RejectsEveryTruncation) {
  std::string whole = safetensors({{"x", {{2}, bytesOf<float>({1, 2})}}});
  for (size_t size = 0; size < whole.size(); ++size)
    EXPECT_ERROR(open(whole.substr(0, size)), "model.safetensors: it is truncated");
}

TEST_F(SafetensorsTest, RejectsInconsistentHeaders) {
  auto entry = [](const char *name, const char *shape, const char *offsets,
                  const char *dtype = "F32") {
    return fmt::format(R"("{}":{{"dtype":"{}","shape":{},"data_offsets":{}}})", name, dtype, shape,
                       offsets);
  };
  const std::pair<std::string, const char *> cases[] = {
      {entry("a", "[1]", "[0,4]"), "4 stray bytes"},
      {entry("a", "[1]", "[4,8]"), "gap of 4 bytes before tensor 'a'"},
      {entry("a", "[2]", "[0,8]") + "," + entry("b", "[1]", "[4,8]"), "'a' and 'b' overlap"},
      {entry("a", "[2]", "[0,8]") + "," + entry("a", "[2]", "[0,8]"), "'a' twice"},
      {entry("a", "[3]", "[0,8]"), "'a' has 8 bytes, but F32 [3] takes 12"},
      {entry("a", "[2]", "[8,0]"), "not a range"},
      {entry("a", "[2]", "[0]"), "not a range"},
      {entry("a", "[-2]", "[0,8]"), "non-negative integers as its shape"},
      {entry("a", "[2.5]", "[0,8]"), "non-negative integers as its shape"},
      {entry("a", "[2]", "null"), "as its data_offsets"},
      {entry("a", "[4611686018427387904,4]", "[0,0]"), "impossible shape"},
      {entry("a", "[2]", "[0,8]", "F33"), "unknown dtype 'F33'"},
      {R"("a":3)", "'a' has no dtype"},
      {R"("a":)", "not a valid JSON object"}};
  for (const auto &[entries, message] : cases)
    EXPECT_ERROR(open(withHeader("{" + entries + "}", "12345678")), message);
}

TEST_F(SafetensorsTest, ReadsRandomFilesAndSurvivesDamageToThem) {
  std::mt19937 random(1);
  for (int round = 0; round < 100; ++round) {
    TestTensors tensors;
    for (auto count = random() % 4; count > 0; --count) {
      int64_t rows = random() % 4, columns = random() % 4;
      std::string bytes(rows * columns * 2, 0);
      std::ranges::generate(bytes, [&] { return static_cast<char>(random()); });
      tensors[std::to_string(random())] = {{rows, columns}, bytes, "F16"};
    }
    std::string bytes = safetensors(tensors);
    auto file = properties::checkSafetensors(bytes);
    ASSERT_TRUE(file);
    for (const auto &[name, tensor] : tensors)
      EXPECT_EQ(file->tensors().at(name).bytes, tensor.bytes);

    EXPECT_FALSE(properties::checkSafetensors(bytes.substr(0, random() % bytes.size())));
    bytes[random() % bytes.size()] = "0189-,[]\"e"[random() % 10];
    EXPECT_NO_THROW(properties::checkSafetensors(bytes)) << testing::PrintToString(bytes);
  }
}

TEST_F(SafetensorsTest, NamesWhatElseAFileIs) {
  EXPECT_ERROR(open("version https://git-lfs.github.com/spec/v1\n"), "git lfs pull");
  EXPECT_ERROR(open("PK\3\4 and so on"), "zip archive");
  EXPECT_ERROR(open("<!DOCTYPE html>"), "not a safetensors file");
  EXPECT_ERROR(Safetensors(folder.path), "not a regular file");
  EXPECT_ERROR(Safetensors(folder.path / "absent"), "No such file");
}

} // namespace
} // namespace heddle::test
