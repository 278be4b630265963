#pragma once

#include "runtime/training/loop/Corpora.h"
#include "runtime/training/loop/DataParallel.h"
#include "runtime/training/loop/RunSchedule.h"
#include "runtime/training/loop/Validator.h"
#include "runtime/training/metrics/Report.h"
#include "runtime/training/store/Log.h"
#include "runtime/training/store/OutputFolder.h"

#include <chrono>
#include <filesystem>
#include <memory>
#include <optional>

namespace heddle::runtime {

/// Starts or continues the run in a job's output folder, in the root of a process group. Failures
/// throw Error.
class Trainer {
public:
  /// Reads the corpora before it touches the folder.
  Trainer(const Model &model, Job job, RunObserver &observer, ProcessGroup &group);

  /// Trains until the run is complete, its time is up or the observer wants to stop.
  void run();

private:
  using Clock = std::chrono::steady_clock;

  /// Sums over the steps since the last report.
  struct Interval {
    std::int64_t steps = 0;
    Loss loss;
    double gradientNorm = 0, lastRate = 0, seconds = 0;
    std::optional<ValidationResult> validation;
  };

  [[nodiscard]] Identity identity() const;
  void begin();
  void train();
  void takeStep();
  void validate();
  void save();
  void report();
  void finish();
  void evaluate();

  [[nodiscard]] std::optional<std::string> reasonToStop() const;
  [[nodiscard]] bool interrupted() const { return workerInterrupted || observer.wantsToStop(); }
  [[nodiscard]] bool saveDue() const;
  [[nodiscard]] Report currentReport() const;
  [[nodiscard]] double runSeconds() const;

  const Clock::time_point started = Clock::now();
  const heddle_program &program;
  const Job job;
  const Recipe &recipe = job.recipe;
  RunObserver &observer;

  const std::unique_ptr<Tokenizer> tokenizer;
  const Corpora corpora;
  const Dataset &data = corpora.training;
  const RunSchedule schedule;
  Learner learner;
  DataParallel parallel;
  std::optional<Validator> validator;

  OutputFolder folder;
  Checkpoints checkpoints;
  Log log;

  RunState state;
  Interval interval;
  /// The run as this invocation found it, and when.
  RunState initial;
  Clock::time_point resumedAt, savedAt;
  std::int64_t savedStep = 0;
  std::int64_t publishedStep = 0;
  bool workerInterrupted = false;
};

/// What each rank but the root does in place of running a Trainer. It writes no files.
void runWorker(const Model &model, const Job &job, const RunObserver &observer,
               ProcessGroup &group);

} // namespace heddle::runtime
