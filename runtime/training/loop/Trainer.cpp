#include "runtime/training/loop/Trainer.h"

#include "runtime/training/data/Checksum.h"
#include "runtime/training/loop/Evaluation.h"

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

Fingerprint fingerprintOf(const Dataset &data) { return {data.size(), data.checksum()}; }

std::string describe(const ValidationScore &score) {
  const std::string weights = score.averaged > 1
                                  ? fmt::format("the average of {} snapshots up to", score.averaged)
                                  : "the weights of";
  return fmt::format("{} step {}: validation loss {:.4f}, BLEU {:.2f}", weights, score.step,
                     score.loss, score.bleu);
}

} // namespace

Trainer::Trainer(const Model &model, Job given, RunObserver &observer, ProcessGroup &group)
    : program(model.program), job(std::move(given)), observer(observer),
      tokenizer(Tokenizer::create(program)), corpora(job, program, *tokenizer),
      schedule(recipe, data.targetTokens(),
               corpora.validation ? corpora.validation->targetTokens() : 0),
      learner(model), parallel(data, recipe, learner, group), folder(job.output, program),
      checkpoints(job.output), log(job.output) {
  for (const std::string &sentence : corpora.report)
    observer.notice(sentence);
  if (corpora.validation)
    validator.emplace(*corpora.validation, *tokenizer, recipe, learner);
}

void Trainer::run() {
  try {
    begin();
    parallel.synchronize(/*resumed=*/state.step > 0);
    train();
    parallel.stopWorkers();
    finish();
    evaluate();
  } catch (const Diverged &error) {
    throw Diverged("{}. The last good checkpoint, of step {}, is kept; a lower --{}-rate or "
                   "a longer --warmup may get past this",
                   error.what(), savedStep, recipe.relative ? "relative" : "learning");
  }
}

Identity Trainer::identity() const {
  return {.tokenizer = checksumOf(asText(program.tokenizer),
                                  checksumOf(Task::of(program).defaultPair().frame.prefix)),
          .training = fingerprintOf(data),
          .validation = corpora.validation ? fingerprintOf(*corpora.validation) : Fingerprint{},
          .seed = recipe.seed,
          .stepTokens = recipe.stepTokens(),
          .shuffle = recipe.shuffle};
}

void Trainer::begin() {
  const bool isNewRun = checkpoints.empty();
  if (isNewRun) {
    folder.checkVacant();
    checkpoints.checkVacant();
  }
  state.identity = identity();
  const auto notify = [&](const std::string &sentence) { observer.notice(sentence); };
  const std::optional<RunState> resumed = checkpoints.resume(learner, state.identity, notify);
  if (resumed)
    folder.checkSameOptions();
  folder.checkOwnFiles();
  state = resumed.value_or(state);
  state.recipe = recipe;
  state.recipe.holdOut = corpora.heldOut;
  if (resumed) {
    for (const std::string &name : folder.differingFiles())
      notify(fmt::format("warning: {} is not as the run left it; going on with the new one", name));
  } else {
    // The checkpoint is written first, since it is what marks the folder as a run's.
    checkpoints.save(learner, state);
  }

  folder.writeModelFiles(isNewRun);
  if (corpora.heldOut > 0)
    folder.recordHeldOut(*corpora.validation);
  folder.forgetScores();
  if (!resumed || !folder.hasWeights())
    folder.writeWeights(learner);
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
    observer.progress(currentReport());
    const bool validating = schedule.validationDue(state);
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
  const auto [loss, norm, rate, anyInterrupted] = parallel.takeStep(step, state.position);
  workerInterrupted = anyInterrupted;
  if (!loss.isFinite())
    throw Diverged("step {}: the loss is not finite", step);
  if (!std::isfinite(norm))
    throw Diverged("step {}: the gradient is not finite", step);

  state.targetTokens += loss.tokens;
  ++interval.steps;
  interval.loss += loss;
  interval.gradientNorm += norm;
  interval.lastRate = rate;
  interval.seconds += secondsSince(start);
}

void Trainer::validate() {
  interval.validation = validator->validate(state, checkpoints, [&](const ValidationScore &score) {
    if (score.loss >= state.best.loss)
      return;
    checkpoints.saveWeights(Kind::Best, state.step, learner);
    folder.writeWeights(learner);
    state.best = score;
  });
  schedule.recordValidation(state, interval.validation->score.loss);

  if (recipe.average > 1) {
    checkpoints.saveWeights(Kind::Snapshot, state.step, learner);
    state.snapshots.push_back(state.step);
  }
  while (std::ssize(state.snapshots) > recipe.average)
    state.snapshots.erase(state.snapshots.begin());
}

void Trainer::save() {
  state.seconds = runSeconds();
  checkpoints.save(learner, state);
  savedStep = state.step;
  savedAt = Clock::now();
  if (state.best.step == 0)
    folder.writeWeights(learner);
  log.draw();
}

void Trainer::report() {
  const Report report = currentReport();
  log.add(report);
  observer.report(report);
  interval = {};
}

void Trainer::finish() {
  const std::string reason = *reasonToStop();
  ValidationScore kept = state.best;
  std::vector<float> mean;
  // The steps since the last validation get their chance too. This leaves no trace in the state, so
  // a continued run does what an unbroken one would.
  if (validator && state.validatedStep < state.step && !interrupted())
    interval.validation =
        validator->validate(state, checkpoints, [&](const ValidationScore &score) {
          if (score.loss >= kept.loss)
            return;
          folder.writeWeights(learner);
          kept = score;
          if (score.averaged > 1)
            mean = learner.learnedValues();
        });
  // The learner is left with what the folder holds, for that is what gets scored.
  if (!mean.empty())
    learner.upload(HEDDLE_VALUES, mean);
  publishedStep = kept.step > 0 ? kept.step : state.step;
  if (kept.loss == state.best.loss) {
    if (kept.step > 0)
      checkpoints.openWeights(Kind::Best, kept.step).load(learner, HEDDLE_VALUES);
    folder.writeWeights(learner);
  }
  if (interval.steps > 0)
    report();
  log.draw();

  observer.notice(fmt::format("saved at step {}: {}", state.step, reason));
  observer.notice(fmt::format("{} holds {}", job.output.string(),
                              kept.step > 0 ? describe(kept)
                                            : fmt::format("the weights of step {}", state.step)));
}

void Trainer::evaluate() {
  if (corpora.tests.empty() || interrupted())
    return;
  observer.notice("translating, for the scores; it is safe to stop");
  if (const auto evaluation = Evaluation::make(learner, corpora.tests, job.beamSize, observer)) {
    observer.notice(evaluation->toTable());
    folder.recordScores(evaluation->toJson(publishedStep));
  }
}

std::optional<std::string> Trainer::reasonToStop() const {
  if (std::optional<std::string> ending = schedule.reasonToEnd(state))
    return ending;
  if (interrupted())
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

Report Trainer::currentReport() const {
  const double secondsPerToken =
      secondsSince(resumedAt) / (state.targetTokens - initial.targetTokens);
  const std::optional<double> tokensLeft = schedule.tokensToLimit(state);
  double secondsLeft = secondsPerToken * tokensLeft.value_or(schedule.tokensToEarlyStop(state));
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
          .learningRate = interval.lastRate,
          .gradientNorm = interval.gradientNorm / interval.steps,
          .tokensPerSecond = interval.loss.tokens / interval.seconds,
          .validation = interval.validation,
          .secondsLeft = std::max(secondsLeft, 0.0),
          .openEnded = !tokensLeft && recipe.maxSeconds == 0};
}

double Trainer::runSeconds() const { return initial.seconds + secondsSince(resumedAt); }

void runWorker(const Model &model, const Job &job, const RunObserver &observer,
               ProcessGroup &group) {
  const Corpora corpora(job, model.program, *Tokenizer::create(model.program));
  Learner learner(model);
  DataParallel(corpora.training, job.recipe, learner, group).work([&] {
    return observer.wantsToStop();
  });
}

} // namespace heddle::runtime
