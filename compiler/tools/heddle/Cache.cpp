#include "compiler/tools/heddle/Cache.h"

#include "compiler/host/HostCode.h"
#include "compiler/link/Install.h"
#include "compiler/link/Library.h"
#include "compiler/tools/heddle/Probe.h"
#include "frontend/checkpoint/Checkpoint.h"
#include "frontend/hub/Digest.h"
#include "frontend/hub/HubSettings.h"
#include "frontend/load/TrainedFolder.h"
#include "runtime/support/DiskSpace.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>
#include <llvm/Support/raw_ostream.h>

#include <fcntl.h>
#include <sys/stat.h>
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
  std::string parts;
  auto add = [&](const std::string &part) { parts += fmt::format("{}:{}", part.size(), part); };

  std::string ir;
  llvm::raw_string_ostream stream(ir);
  job.model.module.get().print(stream);
  // A program names these lines in its profile.
  job.model.module.get().walk([&](mlir::Operation *op) {
    if (auto place = op->getLoc()->findInstanceOf<mlir::FileLineColLoc>())
      stream << ' ' << place.getLine();
  });
  for (const std::string &part :
       {ir, job.model.weightsIdentity, job.model.tokenizer,
        printTask(*job.model.module.get().getContext(), job.model.task), job.model.about(),
        packFolder(job.model.folder), job.model.origin.pack()})
    add(part);
  add(fmt::format("{} {} {}", static_cast<int>(job.options.precision), job.options.int16Training,
                  fmt::join(job.options.isas, ",")));

  add(job.options.attentionMaps ? "attention maps" : "");

  std::set<fs::path> ownFiles{ownPath()};
  for (const auto &entry : fs::recursive_directory_iterator(job.options.resources))
    if (entry.is_regular_file())
      ownFiles.insert(entry);
  for (const fs::path &file : ownFiles)
    add(fileIdentity(file));
  return sha256(parts).substr(0, 32);
}

/// The most bytes that cached translators, trainers and libraries may take together.
uint64_t cacheLimit() {
  uint32_t megabytes = 4000;
  const char *text = std::getenv("HEDDLE_CACHE_MB");
  if (text && *text && !llvm::to_integer(text, megabytes, 10))
    throw Error("HEDDLE_CACHE_MB is '{}', but must be a whole number of megabytes", text);
  return uint64_t{megabytes} * 1'000'000;
}

/// Marks `program` as just used, and drops the least recently used of the others until the rest fit
/// in `limit`. A program that is running is not disturbed by losing its name.
void trimCache(const fs::path &root, const fs::path &program, llvm::ArrayRef<fs::path> inUse,
               uint64_t limit) {
  utimensat(AT_FDCWD, program.c_str(), nullptr, 0);
  // Only what heddle wrote counts: programs, and the copies that killed builds left unfinished,
  // each in the folder of its PendingFile.
  const llvm::Regex ours(R"(^([0-9a-f]{32}(\.[0-9a-f]{6}\.partial)?|libm[0-9a-f]{32}\.so)$)");
  const llvm::Regex pendingFolder("^heddle-[0-9A-Za-z]{6}$");
  std::multimap<fs::file_time_type, fs::path, std::greater<>> newestFirst;
  std::error_code gone; // Another heddle may be trimming too.
  for (const char *kind : {"translators", "trainers", "libraries"}) {
    for (const fs::path &entry : fs::directory_iterator(root / kind, gone)) {
      const bool isPending = pendingFolder.match(entry.filename().native());
      const fs::path file = isPending ? entry / PendingFile::name : entry;
      if (file != program && (isPending || ours.match(entry.filename().native())))
        newestFirst.emplace(last_write_time(file, gone), file);
    }
  }

  uint64_t total = file_size(program);
  for (const fs::path &file : llvm::make_second_range(newestFirst)) {
    const uint64_t size = file_size(file, gone);
    if (gone)
      continue;
    total += size;
    // Another heddle may still be writing a recent copy.
    const bool mayBeInUse =
        file.native().ends_with(PendingFile::name) &&
        fs::file_time_type::clock::now() - last_write_time(file, gone) < std::chrono::hours(1);
    if (total > limit && !mayBeInUse && !llvm::is_contained(inUse, file))
      remove(file, gone);
  }
}

void compileInto(const fs::path &program, Build &job, Reporter &reporter) {
  const fs::path cache = program.parent_path();
  std::error_code error;
  create_directories(cache, error);
  if (error || access(cache.c_str(), W_OK) != 0)
    throw Error("cannot write to the cache {}: {}; XDG_CACHE_HOME chooses another place",
                cache.string(), error ? error.message() : std::strerror(errno));
  checkRoom(job, cache);
  // The probes' decisions follow from what is in the key, so a cached program needs none.
  avoidRoundingDamage(job, reporter);
  chooseAlignment(job);
  compile(job.model, job.options, program);
  if (job.options.artifact == Artifact::Library) {
    const LibraryNames names(program);
    remove(names.header, error);
    remove(names.pkgConfig, error);
  }
  reporter.say(
      fmt::format("cached {} ({})", program.string(), runtime::inBytes(file_size(program))));
}

fs::path placeInCache(const Build &job) {
  const std::string key = cacheKey(job);
  // A library's function is named after its file, and so that needs a letter first.
  if (job.options.artifact == Artifact::Library)
    return fmt::format("libraries/libm{}.so", key);
  return fs::path(job.options.artifact == Artifact::Trainer ? "trainers" : "translators") / key;
}

} // namespace

fs::path compileIntoCache(Build &job, Reporter &reporter, llvm::ArrayRef<fs::path> inUse) {
  const uint64_t limit = cacheLimit();
  const fs::path root = userCacheFolder() / "heddle";
  fs::path program = root / placeInCache(job);
  // The IR to keep exists only while compiling.
  if (std::error_code absent; !exists(program, absent) || !job.options.keepIr.empty())
    compileInto(program, job, reporter);
  trimCache(root, program, inUse, limit);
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
