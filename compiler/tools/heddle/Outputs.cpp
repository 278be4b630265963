#include "compiler/tools/heddle/Outputs.h"

#include "compiler/tools/heddle/Build.h"
#include "runtime/support/MappedFile.h"
#include "runtime/support/Terminal.h"

#include <llvm/Support/Regex.h>

#include <unistd.h>

#include <cerrno>
#include <cstring>

namespace heddle {
namespace {

namespace fs = std::filesystem;

/// Whether `path` is the definition, or a file of the kind that a model folder is read for.
bool looksLikeInput(const fs::path &path, const BuildFlags &flags) {
  std::error_code absent;
  if (fs::equivalent(path, flags.model, absent))
    return true;
  fs::path folder = absolute(path).parent_path();
  return (fs::equivalent(folder, flags.model, absent) ||
          fs::equivalent(folder, flags.weights, absent)) &&
         (isDefinitionFile(path) || path.stem().string().starts_with("pytorch_model") ||
          path.filename() == "merges.txt" ||
          llvm::is_contained({".json", ".safetensors", ".model", ".spm", ".md", ".h", ".hpp"},
                             path.extension().string()));
}

/// Whether `path` is heddle's executable, or one of the files that it links into programs.
bool isPartOfHeddle(const fs::path &path) {
  std::error_code absent;
  return equivalent(path, ownPath(), absent) ||
         llvm::any_of(fs::recursive_directory_iterator(ownResources(), absent),
                      [&](const fs::path &own) { return equivalent(path, own, absent); });
}

} // namespace

void checkOutput(const fs::path &output, const BuildFlags &flags) {
  std::error_code unreadable;
  fs::file_status status = fs::status(output, unreadable);
  if (is_directory(status) || !output.has_filename())
    throw Error("cannot write '{}': -o names a file, not a folder", output.string());
  if (exists(status) && !is_regular_file(status))
    throw Error("cannot write {}: it is not a regular file", output.string());
  if (exists(status) && looksLikeInput(output, flags))
    throw Error("cannot write {}: it is part of the model", output.string());
  if (!status_known(status))
    throw Error("cannot write {}: {}", output.string(), unreadable.message());
  checkIsNoInput(output, {});

  // Only trying will tell: access() lets root write anywhere.
  std::string probe = absolute(output).replace_filename(".heddle-XXXXXX");
  int file = mkstemp(probe.data());
  if (file < 0)
    throw Error("cannot write {}: {}", output.string(), std::strerror(errno));
  unlink(probe.c_str());
  close(file);
}

void checkIsNoInput(const fs::path &output, const std::vector<fs::path> &inputs) {
  std::error_code absent;
  if (!is_regular_file(output, absent))
    return;
  if (isPartOfHeddle(output))
    throw Error("cannot write {}: it is part of heddle itself", output.string());
  if (llvm::any_of(inputs,
                   [&](const fs::path &input) { return equivalent(output, input, absent); }))
    throw Error("cannot write {}: it is part of the model", output.string());
}

void checkIrFolder(const fs::path &folder) {
  std::error_code absent;
  // Every compilation writes this file first, and with locations, as nobody would by hand.
  if (const fs::path first = folder / "00-definition.mlir"; is_regular_file(first, absent)) {
    const MappedFile file(first);
    if (const llvm::StringRef ir = file.bytes(); ir.contains("heddle.") && ir.contains("\n#loc"))
      return;
  }
  const auto refuse = [&](const fs::path &place, const char *names) {
    for (const fs::path &file : fs::directory_iterator(place, absent))
      if (llvm::Regex(names).match(file.filename().native()))
        throw Error("--keep-ir could replace {}, which heddle did not write; choose another folder",
                    file.string());
  };
  refuse(folder, R"(^([0-9]{2}-.*|host)\.mlir$)");
  refuse(folder / "kernels", R"(\.(s|stmt|ptx|cl)$)");
}

void printResult(std::string_view text) {
  if (std::fputs(runtime::printable(text).c_str(), stdout) < 0 || std::fflush(stdout) != 0)
    throw Error("cannot write standard output: {}", std::strerror(errno));
}

} // namespace heddle
