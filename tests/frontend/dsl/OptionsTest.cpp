#include "frontend/dsl/Options.h"
#include "frontend/checkpoint/Config.h"
#include "tests/frontend/TestFolders.h"

#include <nlohmann/json.hpp>

namespace heddle {
namespace {

using nlohmann::json;

struct OptionsTest : ::testing::Test {
  json config = json::parse(R"({"rope": {"factor": 8, "alpha": null, "by": {"layer": "far"}},
                                "flat.name": 3, "sizes": [1, 2], "width": 4})");
  std::map<std::string, std::string> overrides;
  json used;
  Options options{config, overrides, used};
};

TEST_F(OptionsTest, DotsLeadIntoObjects) {
  EXPECT_EQ(options.get("rope.factor", 1.0), 8);
  EXPECT_EQ(options.get<std::string>("rope.by.layer", ""), "far");
  EXPECT_EQ(options.get("flat.name", 0), 3);
  for (const char *absent : {"rope.alpha", "rope.beta", "width.inner", "none.at.all"})
    EXPECT_EQ(options.get(absent, 7), 7) << absent;
  overrides["rope.factor"] = "2";
  EXPECT_EQ(options.get("rope.factor", 1.0), 2);
}

TEST_F(OptionsTest, WhatWasUsedReadsBackTheSame) {
  options.get("rope.factor", 1.0);
  options.get("sizes", std::vector<int>());
  config = std::exchange(used, {});
  EXPECT_EQ(options.get("rope.factor", 1.0), 8);
  EXPECT_EQ(options.get("sizes", std::vector<int>()), (std::vector{1, 2}));
}

TEST_F(OptionsTest, ListsHaveOneType) {
  EXPECT_ERROR(options.get("sizes", std::vector<std::string>()), "must be a list of texts");
  EXPECT_ERROR(options.get("width", std::vector<double>()), "must be a list of numbers");
  overrides["sizes"] = "[3, 4.5]";
  EXPECT_EQ(options.get("sizes", std::vector<double>()), (std::vector{3.0, 4.5}));
  EXPECT_ERROR(options.get("sizes", std::vector<int>()), "must be a list of whole numbers");
}

TEST_F(OptionsTest, NullDiffersFromAbsent) {
  config[nullOptionsKey] = {"window"};
  EXPECT_TRUE(options.isNull("window"));
  EXPECT_TRUE(options.isNull("rope.alpha"));
  EXPECT_FALSE(options.isNull("rope.beta"));
  EXPECT_FALSE(options.isNull("width"));
}

} // namespace
} // namespace heddle
