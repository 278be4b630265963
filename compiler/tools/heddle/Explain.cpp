#include "compiler/explain/Outline.h"
#include "compiler/link/Install.h"
#include "compiler/tools/heddle/Build.h"
#include "compiler/tools/heddle/Outputs.h"
#include "runtime/support/Scratch.h"

namespace heddle {

void explain(BuildFlags flags, const std::filesystem::path &picture, Reporter &reporter) {
  if (!picture.empty())
    checkOutput(picture, flags);
  Build job(withAnyWeights(std::move(flags)), reporter);
  checkIsNoInput(picture, job.inputs);
  job.options.artifact = Artifact::Listings;
  lower(job.model, job.options);

  const Outline outline(*job.model.module);
  reporter.clear();
  printResult(tabulate(outline));
  if (!picture.empty()) {
    const Scratch scratch;
    writeFile(scratch.file("picture"), draw(outline));
    install(scratch.file("picture"), picture);
    reporter.say(fmt::format("wrote {}", picture.string()));
  }
}

} // namespace heddle
