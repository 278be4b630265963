#include "compiler/explain/Outline.h"
#include "compiler/tools/heddle/Build.h"
#include "runtime/formats/AtomicFile.h"

namespace heddle {

void explain(BuildFlags flags, const std::filesystem::path &picture, Reporter &reporter) {
  if (!picture.empty())
    checkOutput(picture, flags);
  Build job(withAnyWeights(std::move(flags)), reporter);
  job.options.artifact = Artifact::Listings;
  lower(job.model, job.options);

  const Outline outline(*job.model.module);
  reporter.clear();
  fmt::print("{}", tabulate(outline));
  if (!picture.empty()) {
    writeAtomically(picture, draw(outline));
    reporter.say(fmt::format("wrote {}", picture.string()));
  }
}

} // namespace heddle
