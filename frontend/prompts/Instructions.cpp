#include "frontend/prompts/Instructions.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace heddle {
namespace {

using enum Instruction::Placement;

constexpr std::string_view hunyuanLanguages =
    "en zh fr pt es ja tr ru ar ko th it de vi ms id tl hi zh-Hant pl cs nl km my fa gu ur te mr "
    "he bn ta uk bo kk mn ug yue";
constexpr std::string_view gemmaXText =
    "Translate this from {source} to {target}:\n{source}: {text}\n{target}:";

/// The first that fits a name counts.
constexpr Instruction published[] = {
    {.models = "Hy-MT2",
     .namedBy = "hy-mt2",
     .text = "Translate the following text into {target}. Note that you should only output the "
             "translated result without any additional explanation:\n\n{text}",
     .languages = hunyuanLanguages,
     .ownNames = "tl=Filipino;"},
    {.models = "HY-MT1.5",
     .namedBy = "hy-mt hunyuan-mt",
     .text = "Translate the following segment into {target}, without additional explanation.\n\n"
             "{text}",
     .languages = hunyuanLanguages,
     .ownNames = "tl=Filipino;",
     .chineseText =
         "将以下文本翻译为{target}，注意只需要输出翻译后的结果，不要额外解释：\n\n{text}"},
    {.models = "MiLMMT",
     .namedBy = "milmmt",
     .text = gemmaXText,
     .placement = Alone,
     .languages = "en zh ar az bg bn ca cs da de el es fa fi fr he hi hr hu id it ja kk km ko lo "
                  "ms my no nl pl pt ro ru sk sl sv ta th tl tr ur uz vi yue zh-Hant",
     .ownNames = "zh=Chinese (Simplified);zh-Hans=Chinese (Simplified);"
                 "zh-Hant=Chinese (Traditional);"},
    {.models = "GemmaX2",
     .namedBy = "gemmax2",
     .text = gemmaXText,
     .placement = AfterStartToken,
     .languages = "en zh ar bn cs de es fa fr he hi id it ja km ko lo ms my nl pl pt ru th tl tr "
                  "ur vi"},
    {.models = "LMT-60",
     .namedBy = "lmt-60",
     .text = "Translate the following text from {source} into {target}.\n{source}: {text}\n"
             "{target}:",
     .placement = InChatWithoutThought,
     .languages = "en zh ar es de fr it ja nl pl pt ru tr bg bn cs da el fa fi hi hu id ko no nb "
                  "ro sk sv th uk vi am az bo he hr hy is jv ka kk km ky lo mr ms my ne ps si sw "
                  "ta te tg tl ug ur uz yue",
     .pivots = "en zh",
     .ownNames = "el=Modern Greek;he=Modern Hebrew;km=Central Khmer;ky=Kirghiz;ug=Uighur;"
                 "yue=Yue Chinese;"},
    {.models = "Seed-X",
     .namedBy = "seed-x",
     .text = "Translate the following {source} sentence into {target}:\n{text} <{target_code}>",
     .placement = AfterStartToken},
    {.models = "EuroLLM and Tower",
     .namedBy = "eurollm tower-plus towerinstruct",
     .text = "Translate the following {source} source text to {target}:\n{source}: {text}\n"
             "{target}: "}};

} // namespace

constexpr Instruction translateGemmaInstruction{
    .models = "TranslateGemma",
    .text = "You are a professional {source} ({source_code}) to {target} ({target_code}) "
            "translator. Your goal is to accurately convey the meaning and nuances of the original "
            "{source} text while adhering to {target} grammar, vocabulary, and cultural "
            "sensitivities.\nProduce only the {target} translation, without any additional "
            "explanations or commentary. Please translate the following {source} text into "
            "{target}:\n\n\n{text}",
    .placement = InTemplate};

constexpr Instruction plainInstruction{
    .models = "chat models",
    .text = "Translate the following text from {source} into {target}. Reply with the translation "
            "only.\n\n{text}"};

const Instruction *findInstruction(std::string_view modelName) {
  for (const Instruction &instruction : published)
    for (const llvm::StringRef word : llvm::split(instruction.namedBy, ' '))
      if (llvm::StringRef(modelName).contains_insensitive(word))
        return &instruction;
  return nullptr;
}

} // namespace heddle
