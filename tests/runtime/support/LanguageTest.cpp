#include "runtime/support/Language.h"

#include <gtest/gtest.h>

namespace heddle::runtime {
namespace {

using TwoTags = std::pair<const char *, const char *>;

TEST(Languages, HaveOneCodeForAllOfTheirNames) {
  for (const auto &[tag, code] : {TwoTags("de-AT", "de"),
                                  {"deu_Latn", "de"},
                                  {"de_DE.UTF-8@euro", "de"},
                                  {"German", "de"},
                                  {"FRANÇAIS (Canada)", "fr"},
                                  {"no", "nb"},
                                  {"nob_Latn", "nb"},
                                  {"iw_IL", "he"},
                                  {"sr@latin", "sr"},
                                  {"ACE_Arab", "ace"},
                                  {"", ""}})
    EXPECT_EQ(codeOfLanguage(tag), code) << tag;
}

TEST(Languages, AreToldApartByScriptButNotByRegion) {
  for (const auto &[a, b] : {TwoTags("no", "nb-NO"),
                             {"in", "id"},
                             {"fil", "tgl_Latn"},
                             {"jw", "jv"},
                             {"zh-Hant", "zh"},
                             {"zh-hant-TW", "zho_Hant"},
                             {"de-1996", "de-Latn"},
                             {"pt-BR", "pt_PT"}})
    EXPECT_TRUE(isSameLanguage(a, b) && isSameLanguage(b, a)) << a << ' ' << b;
  for (const auto &[a, b] :
       {TwoTags("no", "nn"), {"zh-Hans", "zh-Hant"}, {"ace", "acm"}, {"de", ""}})
    EXPECT_FALSE(isSameLanguage(a, b) || isSameLanguage(b, a)) << a << ' ' << b;
}

TEST(Languages, FitAModelsTagByAnyOfTheirCodes) {
  EXPECT_EQ(fitOf("nb", "nob_Latn"), Fit::SameLanguage);
  EXPECT_EQ(fitOf("nob", "nob_Latn"), Fit::SameLanguage);
  EXPECT_EQ(fitOf("ace", "ace_Arab"), Fit::SameLanguage);
  EXPECT_EQ(fitOf("iw", "he"), Fit::SameLanguage);
  EXPECT_EQ(fitOf("nb", "nno_Latn"), Fit::None);
  EXPECT_EQ(fitOf("zho_Hans", "zho_Hant"), Fit::None);
}

} // namespace
} // namespace heddle::runtime
