#include "frontend/prompts/LanguageNames.h"

#include "runtime/support/Language.h"

namespace heddle {
namespace {

// clang-format off
constexpr LanguageName names[] = {
    {"af", "Afrikaans"}, {"am", "Amharic"}, {"ar", "Arabic", "阿拉伯语"}, {"az", "Azerbaijani"},
    {"be", "Belarusian"}, {"bg", "Bulgarian"}, {"bn", "Bengali", "孟加拉语"},
    {"bo", "Tibetan", "藏语"}, {"bs", "Bosnian"}, {"ca", "Catalan"}, {"cs", "Czech", "捷克语"},
    {"cy", "Welsh"}, {"da", "Danish"}, {"de", "German", "德语"}, {"el", "Greek"},
    {"en", "English", "英语"}, {"eo", "Esperanto"}, {"es", "Spanish", "西班牙语"},
    {"et", "Estonian"}, {"eu", "Basque"}, {"fa", "Persian", "波斯语"}, {"fi", "Finnish"},
    {"fil", "Filipino"}, {"fr", "French", "法语"}, {"ga", "Irish"}, {"gl", "Galician"},
    {"gu", "Gujarati", "古吉拉特语"}, {"ha", "Hausa"}, {"he", "Hebrew", "希伯来语"},
    {"hi", "Hindi", "印地语"}, {"hr", "Croatian"}, {"hu", "Hungarian"}, {"hy", "Armenian"},
    {"id", "Indonesian", "印尼语"}, {"ig", "Igbo"}, {"is", "Icelandic"},
    {"it", "Italian", "意大利语"}, {"ja", "Japanese", "日语"}, {"jv", "Javanese"},
    {"ka", "Georgian"}, {"kk", "Kazakh", "哈萨克语"}, {"km", "Khmer", "高棉语"}, {"kn", "Kannada"},
    {"ko", "Korean", "韩语"}, {"ky", "Kyrgyz"}, {"lo", "Lao"}, {"lt", "Lithuanian"},
    {"lv", "Latvian"}, {"mk", "Macedonian"}, {"ml", "Malayalam"}, {"mn", "Mongolian", "蒙古语"},
    {"mr", "Marathi", "马拉地语"}, {"ms", "Malay", "马来语"}, {"mt", "Maltese"},
    {"my", "Burmese", "缅甸语"}, {"nb", "Norwegian Bokmål"}, {"ne", "Nepali"},
    {"nl", "Dutch", "荷兰语"}, {"nn", "Norwegian Nynorsk"}, {"no", "Norwegian"}, {"pa", "Punjabi"},
    {"pl", "Polish", "波兰语"}, {"ps", "Pashto"}, {"pt", "Portuguese", "葡萄牙语"},
    {"pt-BR", "Portuguese (Brazil)"}, {"pt-PT", "Portuguese (Portugal)"}, {"ro", "Romanian"},
    {"ru", "Russian", "俄语"}, {"si", "Sinhala"}, {"sk", "Slovak"}, {"sl", "Slovenian"},
    {"so", "Somali"}, {"sq", "Albanian"}, {"sr", "Serbian"}, {"sv", "Swedish"}, {"sw", "Swahili"},
    {"ta", "Tamil", "泰米尔语"}, {"te", "Telugu", "泰卢固语"}, {"tg", "Tajik"},
    {"th", "Thai", "泰语"}, {"tl", "Tagalog", "菲律宾语"}, {"tr", "Turkish", "土耳其语"},
    {"ug", "Uyghur", "维吾尔语"}, {"uk", "Ukrainian", "乌克兰语"}, {"ur", "Urdu", "乌尔都语"},
    {"uz", "Uzbek"}, {"vi", "Vietnamese", "越南语"}, {"xh", "Xhosa"}, {"yi", "Yiddish"},
    {"yo", "Yoruba"}, {"yue", "Cantonese", "粤语"}, {"zh", "Chinese", "中文"},
    {"zh-Hans", "Simplified Chinese", "中文"}, {"zh-Hant", "Traditional Chinese", "繁体中文"},
    {"zu", "Zulu"},
};
// clang-format on

} // namespace

std::span<const LanguageName> languageNames() { return names; }

const LanguageName *findLanguageName(std::string_view code) {
  const auto *found = std::ranges::find_if(
      names, [&](const LanguageName &name) { return runtime::sameName(name.code, code); });
  return found == std::end(names) ? nullptr : found;
}

} // namespace heddle
