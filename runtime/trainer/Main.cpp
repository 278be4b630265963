// The program around a model compiled for training. Only this folder prints or decides an exit
// status.

#include "runtime/core/Isa.h"
#include "runtime/core/Thread.h"
#include "runtime/devices/OpenDevice.h"
#include "runtime/devices/OutOfMemory.h"
#include "runtime/trainer/Console.h"
#include "runtime/trainer/Options.h"

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <future>
#include <new>

namespace heddle::runtime {
namespace {

std::size_t fixedBytes(const heddle_training &training) {
  return (HEDDLE_IMAGES * training.image_bytes) + training.scratch_bytes + training.prepared_bytes;
}

void train(const heddle_program &program, TrainerOptions options) try {
  const heddle_variant &variant = chooseVariant(program);
  const std::unique_ptr<Device> device = openDevice(program, variant, options.threads);
  const std::optional<GpuStatus> gpu = device->gpuStatus();
  if (gpu && !options.choseChunk)
    options.job.recipe.chunkTokens = options.job.recipe.gpuChunkTokens();
  Console console;
  Trainer trainer({.program = program, .variant = variant, .device = *device}, options.job,
                  console);
  // Until here there is nothing to save, and a signal may as well end a long read at once.
  Console::catchSignals();
  const std::string threads =
      fmt::format("{} thread{}", options.threads, options.threads == 1 ? "" : "s");
  console.notice(fmt::format("running {} code on {}", variant.isa, gpu ? gpu->name : threads));
  trainer.run();
} catch (const OutOfMemory &error) {
  throw Error("{}; the model and its optimiser take {} MiB, and the rest grows with "
              "--chunk-tokens, which is {}",
              error.withoutAdvice(), mebibytes(fixedBytes(*program.training)),
              options.job.recipe.chunkTokens);
}

} // namespace
} // namespace heddle::runtime

int main(int argc, char **argv) {
  using namespace heddle::runtime;
  // Both then arrive as failed writes, which can be told apart and cleaned up after.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  const char *name = program_invocation_short_name;
  try {
    const auto parsed = parseTrainerOptions(name, argc, argv);
    if (const auto *status = std::get_if<ExitStatus>(&parsed))
      return status->value;
    // The trainer's thread runs kernels too, and this one's stack is as `ulimit -s` made it.
    std::packaged_task<void()> task(
        [&] { train(heddle_compiled_program, std::get<TrainerOptions>(parsed)); });
    std::future<void> outcome = task.get_future();
    const Thread thread(std::ref(task));
    outcome.get();
    return EXIT_SUCCESS;
  } catch (const std::bad_alloc &) {
    std::fprintf(stderr, "%s: error: out of memory\n", name);
  } catch (const std::exception &error) {
    std::fprintf(stderr, "%s: error: %s\n", name, error.what());
  }
  return EXIT_FAILURE;
}
