// The program around a model compiled for training. Only this folder prints or decides an exit
// status.

#include "runtime/tools/Main.h"
#include "runtime/exec/Device.h"
#include "runtime/exec/Isa.h"
#include "runtime/exec/OpenDevice.h"
#include "runtime/exec/Thread.h"
#include "runtime/support/Process.h"
#include "runtime/tools/trainer/Console.h"
#include "runtime/tools/trainer/Options.h"
#include "runtime/training/loop/Trainer.h"
#include "runtime/training/store/Origin.h"

#include <future>
#include <thread>

namespace heddle::runtime {
namespace {

std::size_t fixedBytes(const heddle_training &training) {
  return training.image_bytes + ((HEDDLE_IMAGES - 1) * training.learned_bytes) +
         training.scratch_bytes + training.prepared_bytes;
}

Recipe defaultsFor(const heddle_program &program) {
  const Origin origin = Origin::unpack(asText(program.training->origin));
  if (origin.learningRate == 0)
    return {};
  Recipe recipe = Recipe::forTuning(origin.learningRate, origin.labelSmoothing);
  // An adapter leaves the memory for a batch and its prompts to go through in one pass, which then
  // computes their prefix only once.
  if (origin.isAdapter)
    recipe.chunkTokens = Recipe().chunkTokens;
  return recipe;
}

/// Applies the flags to the recipe of the run that is resumed, or else to the model's defaults.
Recipe resolveRecipe(const heddle_program &program, const heddle_variant &variant,
                     const TrainerOptions &options, ProcessGroup &group) {
  Recipe defaults = defaultsFor(program);
  // Only the root needs to see the output folder.
  if (group.rank() == 0)
    defaults = Checkpoints(options.job.output).defaultRecipe(defaults);
  defaults = group.fromRoot(defaults);
  defaults.wholeStepChunks = isGpuIsa(variant.isa);
  return options.recipeFrom(defaults);
}

/// Unless the flag says otherwise, ranks that share a machine share its cores.
int resolveThreads(const TrainerOptions &options, const ProcessGroup &group) {
  if (options.threads || group.localSize() == 1)
    return threadsFor(options.threads.value_or(0));
  return threadsFor(std::max<int>(std::thread::hardware_concurrency() / group.localSize(), 1));
}

void train(const heddle_program &program, const heddle_variant &variant,
           const TrainerOptions &options, ProcessGroup &group) try {
  const int threads = resolveThreads(options, group);
  const std::unique_ptr<Device> device = openDevice(program, variant, threads);
  Profile profile("batches, validation and files");
  const Model model{.program = program,
                    .variant = variant,
                    .device = *device,
                    .profile = options.profile ? &profile : nullptr};
  Console console;
  if (group.rank() > 0) {
    catchStopSignals();
    return runWorker(model, options.job, console, group);
  }
  Trainer trainer(model, options.job, console, group);
  // Until here there is nothing to save, and a signal may as well end a long read at once.
  catchStopSignals();
  const std::optional<GpuStatus> gpu = device->gpuStatus();
  const std::string cpu = fmt::format("{} thread{}", threads, threads == 1 ? "" : "s");
  console.notice(fmt::format("running {} code on {}", variant.isa, gpu ? gpu->name : cpu));
  if (group.size() > 1)
    console.notice(fmt::format("each step is shared among {} ranks", group.size()));
  trainer.run();
  if (options.profile)
    printMessage(profile.table());
} catch (const OutOfMemory &error) {
  throw Error("{}; the model and its optimiser take {} MiB, and the rest grows with "
              "--chunk-tokens, which is {}",
              error.withoutAdvice(), mebibytes(fixedBytes(*program.training)),
              options.job.recipe.tokensPerChunk());
}

int run(const heddle_program &program, const char *name, int argc, char **argv,
        std::unique_ptr<ProcessGroup> &group) {
  auto parsed = parseTrainerOptions(name, argc, argv, defaultsFor(program));
  if (const auto *status = std::get_if<ExitStatus>(&parsed))
    return status->value;
  auto &options = std::get<TrainerOptions>(parsed);
  group = joinProcessGroup();
  const heddle_variant &variant = chooseVariant(program);
  options.job.recipe = resolveRecipe(program, variant, options, *group);

  // The trainer's thread runs kernels too, which may need more stack than `ulimit -s` gives this
  // one.
  std::packaged_task<void()> task([&] { train(program, variant, options, *group); });
  std::future<void> outcome = task.get_future();
  const Thread thread(std::ref(task));
  outcome.get();
  return EXIT_SUCCESS;
}

} // namespace
} // namespace heddle::runtime

int main(int argc, char **argv) {
  using namespace heddle::runtime;
  std::unique_ptr<ProcessGroup> group;
  const int status = runMain(
      [&](const char *name) { return run(heddle_compiled_program, name, argc, argv, group); });
  if (status != EXIT_SUCCESS && group)
    group->abort();
  return status;
}
