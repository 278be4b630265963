#include "frontend/families/Families.h"

#include "runtime/support/Error.h"

namespace heddle {

// The definitions include only the DSL, as a user's does, so they have no header of their own.
// NOLINTBEGIN(readability-redundant-declaration): a unity batch may have seen one already.
Tensor bart(Model &model);
Tensor gemma2(Model &model);
Tensor gemma3(Model &model);
Tensor gemma3Text(Model &model);
Tensor gpt2(Model &model);
Tensor hunyuan(Model &model);
Tensor llama(Model &model);
Tensor m2m100(Model &model);
Tensor marian(Model &model);
Tensor mistral(Model &model);
Tensor mt5(Model &model);
Tensor qwen2(Model &model);
Tensor qwen3(Model &model);
Tensor t5(Model &model);
// NOLINTEND(readability-redundant-declaration)

const Family &findFamily(std::string_view modelType) {
  static constexpr Family families[] = {
      {"bart", bart, 2, 2, Reads::Lines, 3e-5, 0.1},
      {"gemma2", gemma2, std::nullopt, 1, Reads::Lines, 2e-5, 0},
      {"gemma3", gemma3, std::nullopt, 1, Reads::Lines, 2e-5, 0},
      {"gemma3_text", gemma3Text, std::nullopt, 1, Reads::Lines, 2e-5, 0},
      {"gpt2", gpt2, std::nullopt, 50256, Reads::Lines, 5e-5, 0},
      {"hunyuan_v1_dense", hunyuan, std::nullopt, 2, Reads::Lines, 2e-5, 0},
      {"llama", llama, std::nullopt, 2, Reads::Lines, 2e-5, 0},
      {"m2m_100", m2m100, 2, 2, Reads::Sentences, 5e-5, 0.1},
      {"marian", marian, 58100, 0, Reads::Sentences, 5e-5, 0.1, "lm_head.weight"},
      {"mistral", mistral, std::nullopt, 2, Reads::Lines, 2e-5, 0},
      {"mt5", mt5, 0, 1, Reads::PrefixedLines, 3e-4, 0},
      {"qwen2", qwen2, std::nullopt, 151643, Reads::Lines, 2e-5, 0},
      {"qwen3", qwen3, std::nullopt, 151643, Reads::Lines, 2e-5, 0},
      {"t5", t5, 0, 1, Reads::PrefixedLines, 3e-4, 0}};

  std::vector<std::string_view> known;
  for (const Family &family : families) {
    if (family.modelType == modelType)
      return family;
    known.push_back(family.modelType);
  }
  throw Error("unknown model_type '{}'; the built-in families are: {}", modelType,
              fmt::join(known, ", "));
}

} // namespace heddle
