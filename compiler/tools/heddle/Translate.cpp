#include "compiler/Isa.h"
#include "compiler/tools/heddle/Build.h"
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

/// A digest of all that goes into the translator. The traced module stands for the definition, the
/// headers that it includes and its options.
std::string cacheKey(const Build &job) {
  llvm::SHA256 digest;
  auto add = [&](const std::string &part) {
    digest.update(fmt::format("{}:{}", part.size(), part));
  };

  std::string ir;
  llvm::raw_string_ostream stream(ir);
  job.model.module.get().print(stream);
  for (const std::string &part :
       {ir, job.model.weightsIdentity, job.model.tokenizer, job.model.prefix, job.model.about})
    add(part);
  add(fmt::format("{} {}", static_cast<int>(job.options.precision),
                  fmt::join(job.options.isas, ",")));

  std::set<fs::path> ownFiles{ownPath()};
  for (const auto &entry : fs::recursive_directory_iterator(job.options.resources))
    if (entry.is_regular_file())
      ownFiles.insert(entry);
  for (const fs::path &file : ownFiles)
    add(fileIdentity(file));
  return llvm::toHex(digest.final(), /*LowerCase=*/true).substr(0, 32);
}

fs::path cachedTranslator(const BuildFlags &flags, Reporter &reporter) {
  fs::path cache = userCacheFolder() / "heddle/translators";
  Build job(flags, reporter);
  fs::path translator = cache / cacheKey(job);
  // The IR to keep exists only while compiling.
  if (std::error_code absent; exists(translator, absent) && flags.keepIr.empty())
    return translator;

  std::error_code error;
  create_directories(cache, error);
  if (error || access(cache.c_str(), W_OK) != 0)
    throw Error("cannot write to the cache {}: {}; XDG_CACHE_HOME chooses another place",
                cache.string(), error ? error.message() : std::strerror(errno));
  compile(job.model, job.options, translator);
  reporter.say(fmt::format("cached {} ({})", translator.string(), inBytes(file_size(translator))));
  return translator;
}

} // namespace

void translate(const BuildFlags &flags, std::vector<std::string> arguments, Reporter &reporter) {
  if (isaNamed(isasFor(flags.target, flags.device).front()).architecture != Architecture::X86)
    throw Error("--target {} is for another machine; use heddle build", flags.target);
  fs::path translator = cachedTranslator(flags, reporter);
  reporter.clear();

  // The translator signs its messages with this name, which means more to users than a digest.
  arguments.insert(arguments.begin(), "heddle");
  std::vector<char *> argv(arguments.size() + 1);
  std::ranges::transform(arguments, argv.begin(), [](std::string &text) { return text.data(); });
  execv(translator.c_str(), argv.data());
  throw Error("cannot run {}: {}", translator.string(), std::strerror(errno));
}

} // namespace heddle
