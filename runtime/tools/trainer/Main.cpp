// The program around a model compiled for training. Only this folder prints or decides an exit
// status.

#include "runtime/tools/Main.h"
#include "runtime/exec/Device.h"
#include "runtime/exec/Isa.h"
#include "runtime/exec/OpenDevice.h"
#include "runtime/exec/Thread.h"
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

void train(const heddle_program &program, TrainerOptions options, Team &team) try {
  const heddle_variant &variant = chooseVariant(program);
  const std::unique_ptr<Device> device = openDevice(program, variant, options.threads);
  const std::optional<GpuStatus> gpu = device->gpuStatus();
  if (gpu && !options.choseChunk)
    options.job.recipe.chunkTokens = options.job.recipe.gpuChunkTokens();
  Profile profile("batches, validation and files");
  const Model model{.program = program,
                    .variant = variant,
                    .device = *device,
                    .profile = options.profile ? &profile : nullptr};
  Console console;
  if (team.rank() > 0) {
    Console::catchSignals();
    return assist(model, options.job, console, team);
  }
  Trainer trainer(model, options.job, console, team);
  // Until here there is nothing to save, and a signal may as well end a long read at once.
  Console::catchSignals();
  const std::string threads =
      fmt::format("{} thread{}", options.threads, options.threads == 1 ? "" : "s");
  console.notice(fmt::format("running {} code on {}", variant.isa, gpu ? gpu->name : threads));
  if (team.size() > 1)
    console.notice(fmt::format("each step is shared among {} ranks", team.size()));
  trainer.run();
  if (options.profile)
    printMessage(profile.table());
} catch (const OutOfMemory &error) {
  throw Error("{}; the model and its optimiser take {} MiB, and the rest grows with "
              "--chunk-tokens, which is {}",
              error.withoutAdvice(), mebibytes(fixedBytes(*program.training)),
              options.job.recipe.chunkTokens);
}

Recipe defaultsFor(const heddle_program &program) {
  const Origin origin = Origin::unpack(asText(program.training->origin));
  return origin.learningRate > 0 ? Recipe::forTuning(origin.learningRate, origin.labelSmoothing)
                                 : Recipe{};
}

int run(const heddle_program &program, const char *name, int argc, char **argv,
        std::unique_ptr<Team> &team) {
  const auto parsed = parseTrainerOptions(name, argc, argv, defaultsFor(program));
  if (const auto *status = std::get_if<ExitStatus>(&parsed))
    return status->value;
  TrainerOptions options = std::get<TrainerOptions>(parsed);
  team = joinTeam();

  // A run keeps the defaults that it began with. Only the leader need see its folder.
  const auto earlier = team->rank() == 0 ? Checkpoints(options.job.output).glance() : std::nullopt;
  if (team->leaders(earlier && !earlier->tuning))
    options = std::get<TrainerOptions>(parseTrainerOptions(name, argc, argv, {}));
  if (const std::int64_t heldOut = team->leaders(earlier ? earlier->heldOut : -1);
      heldOut >= 0 && !options.job.holdOut)
    options.job.holdOut = heldOut;
  options.job.skipsHeaders = team->leaders(!earlier || earlier->skipsHeaders) != 0;
  // Ranks that share a machine share its cores.
  if (team->locals() > 1 && !options.choseThreads)
    options.threads =
        std::clamp<int>(std::thread::hardware_concurrency() / team->locals(), 1, options.threads);

  // The trainer's thread runs kernels too, and this one's stack is as `ulimit -s` made it.
  std::packaged_task<void()> task([&] { train(program, options, *team); });
  std::future<void> outcome = task.get_future();
  const Thread thread(std::ref(task));
  outcome.get();
  return EXIT_SUCCESS;
}

} // namespace
} // namespace heddle::runtime

int main(int argc, char **argv) {
  using namespace heddle::runtime;
  std::unique_ptr<Team> team;
  const int status = runMain(
      [&](const char *name) { return run(heddle_compiled_program, name, argc, argv, team); });
  if (status != EXIT_SUCCESS && team)
    team->abandon();
  return status;
}
