#include "runtime/training/store/FolderLayout.h"

#include "runtime/support/Error.h"
#include "runtime/support/MappedFile.h"

namespace heddle {

void checkSameLayout(const std::filesystem::path &folder, bool isAdapter) {
  if (std::error_code absent; exists(folder / layoutOf(!isAdapter).weights, absent))
    throw Error("{} holds {}, and this run is {} --lora; give -o a new folder", folder.string(),
                isAdapter ? "a whole model" : "an adapter", isAdapter ? "with" : "without");
}

void checkSameBase(const std::filesystem::path &folder,
                   const std::map<std::string, std::string> &files) {
  const std::filesystem::path recorded = folder / baseChecksumsName;
  if (std::error_code absent; files.contains(baseChecksumsName) && exists(recorded, absent) &&
                              MappedFile(recorded).bytes() != files.at(baseChecksumsName))
    throw Error("the run in {} adapts a model with other weights; go on as it began, or give -o a "
                "new folder",
                folder.string());
}

} // namespace heddle
