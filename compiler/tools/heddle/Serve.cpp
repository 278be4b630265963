#include "compiler/target/Platform.h"
#include "compiler/tools/heddle/Cache.h"
#include "runtime/support/Error.h"
#include "runtime/tools/server/flags/ServerOptions.h"

namespace heddle {

bool isCompiledModel(const std::string &model) {
  std::error_code unreadable;
  return std::filesystem::is_regular_file(model, unreadable) && !isDefinitionFile(model);
}

int serve(BuildFlags flags, const std::vector<std::string> &models,
          std::vector<std::string> arguments, Reporter &reporter) {
  arguments.emplace_back("--");
  std::vector<const char *> argv{"heddle"};
  for (const std::string &argument : llvm::concat<const std::string>(arguments, models))
    argv.push_back(argument.c_str());
  const auto parsed = server::parseServerOptions(static_cast<int>(argv.size()), argv.data());
  if (const auto *status = std::get_if<runtime::ExitStatus>(&parsed))
    return status->value;
  if (!platformNamed(flags.target).isHost())
    throw Error("--target {} is for another machine; use heddle build", flags.target);

  flags.emit = "library";
  std::vector<std::filesystem::path> libraries;
  for (const std::string &model : models) {
    if (isCompiledModel(model)) {
      libraries.emplace_back(model);
      continue;
    }
    flags.model = model;
    Build job(flags, reporter);
    if (job.model.task.pairs.empty())
      throw Error("{} has no language pair to serve; name its languages with --pair", model);
    libraries.push_back(compileIntoCache(job, reporter, libraries));
  }
  arguments.insert(arguments.end(), libraries.begin(), libraries.end());
  become(ownResources() / "bin/heddle-server", std::move(arguments), reporter);
}

} // namespace heddle
