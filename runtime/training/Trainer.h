#pragma once

#include "runtime/training/Log.h"
#include "runtime/training/ModelFolder.h"
#include "runtime/training/Timetable.h"

#include <chrono>
#include <filesystem>
#include <memory>
#include <optional>

namespace heddle::runtime {

struct Job {
  Corpus training;
  std::optional<Corpus> validation;
  std::filesystem::path output;
  Recipe recipe;
};

/// Whoever watches a run.
class Audience {
public:
  Audience() = default;
  virtual ~Audience() = default;
  Audience(const Audience &) = delete;
  Audience &operator=(const Audience &) = delete;

  virtual void notice(const std::string &sentence) = 0;
  /// After every step.
  virtual void progress(const Report &report) = 0;
  /// For each line of the log.
  virtual void report(const Report &report) = 0;
  /// Asked between steps.
  [[nodiscard]] virtual bool wantsToStop() const = 0;
};

/// Starts or continues the run in a job's output folder. Failures throw Error.
class Trainer {
public:
  /// Reads the corpora before it touches the folder.
  Trainer(const Model &model, Job job, Audience &audience);

  /// Trains until the run is complete, its time is up or the audience wants to stop.
  void run();

private:
  using Clock = std::chrono::steady_clock;

  /// Sums over the steps since the last report.
  struct Interval {
    std::int64_t steps = 0;
    Loss loss;
    double gradientNorm = 0, seconds = 0;
    std::optional<Verdict> validation;
  };

  [[nodiscard]] Identity identity() const;
  void begin();
  void train();
  void takeStep();
  void validate();
  void save();
  void report();
  void conclude();

  [[nodiscard]] std::optional<std::string> reasonToStop() const;
  [[nodiscard]] bool saveDue() const;
  [[nodiscard]] Report standing() const;
  [[nodiscard]] double runSeconds() const;

  const Clock::time_point started = Clock::now();
  const heddle_program &program;
  const Job job;
  const Recipe &recipe = job.recipe;
  Audience &audience;

  const std::unique_ptr<Tokenizer> tokenizer;
  const Dataset data;
  const std::optional<Dataset> heldOut;
  const Timetable timetable;
  Batches batches;
  Learner learner;
  std::optional<Validator> validator;

  ModelFolder folder;
  Checkpoints checkpoints;
  Log log;

  RunState state;
  Interval interval;
  /// The run as this invocation found it, and when.
  RunState initial;
  Clock::time_point resumedAt, savedAt;
  std::int64_t savedStep = 0;
};

} // namespace heddle::runtime
