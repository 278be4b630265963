#include "frontend/families/Families.h"

#include "runtime/support/Error.h"

namespace heddle {

// The definitions include only the DSL, as a user's does, so they have no header of their own.
// NOLINTBEGIN(readability-redundant-declaration): a unity batch may have seen one already.
Tensor bart(Model &model);
Tensor gpt2(Model &model);
Tensor m2m100(Model &model);
Tensor marian(Model &model);
Tensor t5(Model &model);
// NOLINTEND(readability-redundant-declaration)

const Family &findFamily(std::string_view modelType) {
  static constexpr Family families[] = {
      {"bart", bart, 2, 2, Reads::Lines, 3e-5, 0.1},
      {"gpt2", gpt2, std::nullopt, 50256, Reads::Lines, 5e-5, 0},
      {"m2m_100", m2m100, 2, 2, Reads::Sentences, 5e-5, 0.1},
      {"marian", marian, 58100, 0, Reads::Sentences, 5e-5, 0.1, "lm_head.weight"},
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
