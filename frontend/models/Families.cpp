#include "frontend/models/Families.h"

#include "runtime/core/Error.h"

namespace heddle {

Tensor t5(Model &model);

Definition findFamily(std::string_view modelType) {
  static constexpr std::pair<std::string_view, Definition> families[] = {{"t5", t5}};

  std::vector<std::string_view> known;
  for (auto [name, definition] : families) {
    if (name == modelType)
      return definition;
    known.push_back(name);
  }
  throw Error("unknown model_type '{}'; the built-in families are: {}", modelType,
              fmt::join(known, ", "));
}

} // namespace heddle
