#include "runtime/training/Trainer.h"

#include "runtime/formats/Checksum.h"

#include <algorithm>
#include <cmath>

namespace heddle::runtime {
namespace {

using Kind = Checkpoints::Kind;

/// The most work that a crash costs by default.
constexpr double secondsBetweenSaves = 300;

double secondsSince(std::chrono::steady_clock::time_point then) {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - then).count();
}

std::optional<Dataset> readHeldOut(const Job &job, const heddle_program &program,
                                   const Tokenizer &tokenizer) {
  if (!job.validation)
    return std::nullopt;
  return Dataset(*job.validation, program, tokenizer, job.recipe.maxLength,
                 Dataset::References::Keep);
}

Fingerprint fingerprintOf(const Dataset &data) { return {data.size(), data.checksum()}; }

std::string describe(const Score &score) {
  const std::string weights = score.averaged > 1
                                  ? fmt::format("the average of {} snapshots up to", score.averaged)
                                  : "the weights of";
  return fmt::format("{} step {}: validation loss {:.4f}, BLEU {:.2f}", weights, score.step,
                     score.loss, score.bleu);
}

} // namespace

Trainer::Trainer(const Model &model, Job given, Audience &audience)
    : program(model.program), job(std::move(given)), audience(audience),
      tokenizer(Tokenizer::create(program)),
      data(job.training, program, *tokenizer, recipe.maxLength),
      heldOut(readHeldOut(job, program, *tokenizer)),
      timetable(recipe, data.targetTokens(), heldOut ? heldOut->targetTokens() : 0),
      batches(data, recipe), learner(model), folder(job.output, program), checkpoints(job.output),
      log(job.output) {
  audience.notice("training set: " + data.summary());
  if (heldOut) {
    audience.notice("validation set: " + heldOut->summary());
    validator.emplace(*heldOut, *tokenizer, recipe, learner);
  }
}

void Trainer::run() {
  try {
    begin();
    train();
    conclude();
  } catch (const Diverged &error) {
    throw Diverged("{}. The last good checkpoint, of step {}, is kept; a lower --learning-rate or "
                   "a longer --warmup may get past this",
                   error.what(), savedStep);
  }
}

Identity Trainer::identity() const {
  return {.tokenizer = checksumOf(asText(program.tokenizer), checksumOf(asText(program.prefix))),
          .training = fingerprintOf(data),
          .validation = heldOut ? fingerprintOf(*heldOut) : Fingerprint{},
          .seed = recipe.seed,
          .stepTokens = recipe.stepTokens(),
          .shuffle = recipe.shuffle};
}

void Trainer::begin() {
  if (checkpoints.empty())
    folder.checkVacant();
  state.identity = identity();
  const auto notify = [&](const std::string &sentence) { audience.notice(sentence); };
  const std::optional<RunState> resumed = checkpoints.resume(learner, state.identity, notify);
  if (resumed) {
    folder.checkSameOptions();
    state = *resumed;
    for (const std::string &name : folder.differingFiles())
      notify(fmt::format("warning: {} is not as the run left it; going on with the new one", name));
  } else {
    // Before all else, since this is what marks the folder as a run's.
    checkpoints.save(learner, state);
  }

  folder.describe();
  if (!resumed || !folder.hasWeights())
    folder.publish(downloadTensors(learner, HEDDLE_VALUES));
  log.rewind(state.step);
  // The log's last line may include a closing validation, which came after the checkpoint.
  state.seconds = std::max(state.seconds, log.seconds());
  initial = state;
  savedStep = state.step;
  resumedAt = savedAt = Clock::now();
}

void Trainer::train() {
  for (bool last = reasonToStop().has_value(); !last;) {
    takeStep();
    audience.progress(standing());
    const bool validating = timetable.validationDue(state);
    if (validating)
      validate();
    last = reasonToStop().has_value();
    // The last report waits for the closing validation.
    if (!last && (validating || state.step % recipe.reportEvery == 0))
      report();
    if (last || validating || saveDue())
      save();
  }
}

void Trainer::takeStep() {
  const Clock::time_point start = Clock::now();
  const std::int64_t step = ++state.step;
  const std::vector<Example> examples = batches.take(state.position, step);

  Loss loss;
  for (const std::span<const Example> chunk : chunksOf(examples, recipe.chunkTokens))
    loss += learner.accumulate(chunk, static_cast<float>(recipe.labelSmoothing));
  if (!std::isfinite(loss.smoothed) || !std::isfinite(loss.plain))
    throw Diverged("step {}: the loss is not finite", step);
  const float norm = learner.update(recipe.settingsAt(step, loss.tokens));
  if (!std::isfinite(norm))
    throw Diverged("step {}: the gradient is not finite", step);

  state.targetTokens += loss.tokens;
  ++interval.steps;
  interval.loss += loss;
  interval.gradientNorm += norm;
  interval.seconds += secondsSince(start);
}

void Trainer::validate() {
  const auto [verdict, weights] = validator->judge(state, checkpoints);
  interval.validation = verdict;
  timetable.recordValidation(state, verdict.score.loss);

  if (recipe.average > 1) {
    checkpoints.saveWeights(Kind::Snapshot, state.step, downloadTensors(learner, HEDDLE_VALUES));
    state.snapshots.push_back(state.step);
  }
  while (std::ssize(state.snapshots) > recipe.average)
    state.snapshots.erase(state.snapshots.begin());

  if (verdict.score.loss < state.best.loss) {
    checkpoints.saveWeights(Kind::Best, state.step, weights);
    folder.publish(weights);
    state.best = verdict.score;
  }
}

void Trainer::save() {
  state.seconds = runSeconds();
  checkpoints.save(learner, state);
  savedStep = state.step;
  savedAt = Clock::now();
  if (state.best.step == 0)
    folder.publish(downloadTensors(learner, HEDDLE_VALUES));
  log.draw();
}

void Trainer::report() {
  const Report report = standing();
  log.add(report);
  audience.report(report);
  interval = {};
}

void Trainer::conclude() {
  const std::string reason = *reasonToStop();
  Score kept = state.best;
  Tensors weights = kept.step > 0 ? checkpoints.loadWeights(Kind::Best, kept.step)
                                  : downloadTensors(learner, HEDDLE_VALUES);
  // The steps since the last validation get their chance too. This leaves no trace in the state, so
  // a continued run does what an unbroken one would.
  if (validator && state.validatedStep < state.step && !audience.wantsToStop()) {
    auto [verdict, closing] = validator->judge(state, checkpoints);
    interval.validation = verdict;
    if (verdict.score.loss < kept.loss) {
      kept = verdict.score;
      weights = std::move(closing);
    }
  }
  folder.publish(weights);
  if (interval.steps > 0)
    report();
  log.draw();

  audience.notice(fmt::format("saved at step {}: {}", state.step, reason));
  audience.notice(fmt::format("{} holds {}", job.output.string(),
                              kept.step > 0 ? describe(kept)
                                            : fmt::format("the weights of step {}", state.step)));
}

std::optional<std::string> Trainer::reasonToStop() const {
  if (std::optional<std::string> ending = timetable.ending(state))
    return ending;
  if (audience.wantsToStop())
    return "interrupted; the same command resumes";
  // Each invocation takes a step at least, so that repeating it gets somewhere.
  if (recipe.maxSeconds > 0 && state.step > initial.step &&
      secondsSince(started) >= recipe.maxSeconds)
    return "reached --max-time; the same command resumes";
  return std::nullopt;
}

bool Trainer::saveDue() const {
  return recipe.saveEvery > 0 ? state.step % recipe.saveEvery == 0
                              : secondsSince(savedAt) >= secondsBetweenSaves;
}

Report Trainer::standing() const {
  const double secondsPerToken =
      secondsSince(resumedAt) / (state.targetTokens - initial.targetTokens);
  const std::optional<double> tokensLeft = timetable.tokensToLimit(state);
  double secondsLeft = secondsPerToken * tokensLeft.value_or(timetable.tokensToEarlyStop(state));
  if (recipe.maxSeconds > 0) {
    const double allowed = recipe.maxSeconds - secondsSince(started);
    secondsLeft = tokensLeft ? std::min(secondsLeft, allowed) : allowed;
  }
  return {.step = state.step,
          .targetTokens = state.targetTokens,
          .epoch = static_cast<double>(state.targetTokens) / data.targetTokens(),
          .seconds = runSeconds(),
          .loss = interval.loss.smoothed / interval.loss.tokens,
          .crossEntropy = interval.loss.plain / interval.loss.tokens,
          .learningRate = recipe.rateAt(state.step),
          .gradientNorm = interval.gradientNorm / interval.steps,
          .tokensPerSecond = interval.loss.tokens / interval.seconds,
          .validation = interval.validation,
          .secondsLeft = std::max(secondsLeft, 0.0),
          .openEnded = !tokensLeft && recipe.maxSeconds == 0};
}

double Trainer::runSeconds() const { return initial.seconds + secondsSince(resumedAt); }

} // namespace heddle::runtime
