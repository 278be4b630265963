#include "compiler/tools/heddle/Cache.h"

#include "frontend/checkpoint/Checkpoint.h"
#include "frontend/hub/HubSettings.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/SHA256.h>
#include <llvm/Support/raw_ostream.h>

#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <set>

namespace heddle {
namespace {

namespace fs = std::filesystem;

/// A digest of all that goes into the program. The traced module stands for the definition, the
/// headers that it includes and its options.
std::string cacheKey(const Build &job) {
  llvm::SHA256 digest;
  auto add = [&](const std::string &part) {
    digest.update(fmt::format("{}:{}", part.size(), part));
  };

  std::string ir;
  llvm::raw_string_ostream stream(ir);
  job.model.module.get().print(stream);
  // A program names these lines in its profile.
  job.model.module.get().walk([&](mlir::Operation *op) {
    if (auto place = op->getLoc()->findInstanceOf<mlir::FileLineColLoc>())
      stream << ' ' << place.getLine();
  });
  for (const std::string &part :
       {ir, job.model.weightsIdentity, job.model.tokenizer, job.model.prefix, job.model.about,
        job.model.folder, job.model.origin})
    add(part);
  add(fmt::format("{} {} {}", static_cast<int>(job.options.precision), job.options.narrowTraining,
                  fmt::join(job.options.isas, ",")));

  add(job.options.attentionMaps ? "attention maps" : "");

  std::set<fs::path> ownFiles{ownPath()};
  for (const auto &entry : fs::recursive_directory_iterator(job.options.resources))
    if (entry.is_regular_file())
      ownFiles.insert(entry);
  for (const fs::path &file : ownFiles)
    add(fileIdentity(file));
  return llvm::toHex(digest.final(), /*LowerCase=*/true).substr(0, 32);
}

} // namespace

fs::path compileIntoCache(Build &job, Reporter &reporter) {
  fs::path cache = userCacheFolder() / "heddle" /
                   (job.options.artifact == Artifact::Trainer ? "trainers" : "translators");
  fs::path program = cache / cacheKey(job);
  // The IR to keep exists only while compiling.
  if (std::error_code absent; exists(program, absent) && job.options.keepIr.empty())
    return program;

  std::error_code error;
  create_directories(cache, error);
  if (error || access(cache.c_str(), W_OK) != 0)
    throw Error("cannot write to the cache {}: {}; XDG_CACHE_HOME chooses another place",
                cache.string(), error ? error.message() : std::strerror(errno));
  compile(job.model, job.options, program);
  reporter.say(fmt::format("cached {} ({})", program.string(), inBytes(file_size(program))));
  return program;
}

void become(const fs::path &program, std::vector<std::string> arguments, Reporter &reporter) {
  reporter.clear();
  // The program signs its messages with this name, which means more to users than a digest.
  arguments.insert(arguments.begin(), "heddle");
  std::vector<char *> argv(arguments.size() + 1);
  std::ranges::transform(arguments, argv.begin(), [](std::string &text) { return text.data(); });
  execv(program.c_str(), argv.data());
  throw Error("cannot run {}: {}", program.string(), std::strerror(errno));
}

} // namespace heddle
