#include "runtime/training/store/FolderLayout.h"

#include "runtime/support/Error.h"

namespace heddle {

void checkSameLayout(const std::filesystem::path &folder, bool isAdapter) {
  if (std::error_code absent; exists(folder / layoutOf(!isAdapter).weights, absent))
    throw Error("{} holds {}, and this run is {} --lora; give -o a new folder", folder.string(),
                isAdapter ? "a whole model" : "an adapter", isAdapter ? "with" : "without");
}

} // namespace heddle
