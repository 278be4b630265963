#include "compiler/tools/heddle/Probe.h"

#include "compiler/probe/AlignmentProbe.h"
#include "compiler/probe/Int8Probe.h"
#include "compiler/transforms/ExactWeights.h"

#include <llvm/ADT/StringExtras.h>

namespace heddle {

/// A model that asks for int4 gets it, and is told the price. But int4 rounds activations as int8
/// does, so the weights that int8 could not take stay in f32 here too.
static void avoidInt4Damage(Build &job, Reporter &reporter) {
  const auto onPass = [&] { reporter.progress("comparing int4 with f32", 0, 0); };
  double divergence = probeInt4(job.model, onPass);
  std::string kept;
  if (divergence > int4DivergenceLimit) {
    if (const auto damage = probeInt8(job.model, onPass).damage;
        damage && !damage->blamed.empty()) {
      ExactWeights::add(*job.model.module, damage->blamed);
      divergence = probeInt4(job.model, onPass);
      kept = ", with these weights kept in f32: " + llvm::join(damage->blamed, ", ");
    }
  }
  reporter.say(
      fmt::format("{}: int4 puts this model about {:.2g} nats from f32{}{}",
                  divergence > int4DivergenceLimit ? "warning" : "note", divergence, kept,
                  divergence > int4DivergenceLimit ? "; expect it to write much worse" : ""));
}

void chooseAlignment(Build &job) {
  if (job.options.artifact == Artifact::Trainer || job.hasRandomWeights)
    return;
  job.model.task.alignment = probeAlignment(job.model);
  job.options.attentionMaps |= job.model.task.alignment.writing_weight > 0;
}

void avoidRoundingDamage(Build &job, Reporter &reporter) {
  if (job.options.precision == Precision::F32 || job.hasRandomWeights)
    return;
  if (job.options.precision == Precision::Int4)
    return avoidInt4Damage(job, reporter);
  const auto [format, damage] =
      probeInt8(job.model, [&] { reporter.progress("comparing int8 with f32", 0, 0); });
  chooseFormat(*job.model.module, *format);
  if (format != &int8Format() && !(damage && damage->blamed.empty()))
    reporter.say("note: this model needs int8 with finer steps, which is slower on AVX2 alone");
  if (!damage)
    return;

  const std::string finding =
      fmt::format("note: int8 would put this model {:.2g} nats from f32", damage->before);
  if (damage->blamed.empty()) {
    job.options.precision = Precision::F32;
    reporter.say(fmt::format("{}, and no choice of weights mends that, so all of it stays in f32, "
                             "as with --precision f32",
                             finding));
    return;
  }
  ExactWeights::add(*job.model.module, damage->blamed);
  reporter.say(fmt::format("{}; keeping these weights in f32 makes that {:.2g}: {}", finding,
                           damage->after, llvm::join(damage->blamed, ", ")));
}

} // namespace heddle
