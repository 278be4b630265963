#pragma once

#include "runtime/training/loop/Audience.h"
#include "runtime/training/loop/Corpora.h"
#include "runtime/training/loop/Stepper.h"
#include "runtime/training/loop/Timetable.h"
#include "runtime/training/loop/Validator.h"
#include "runtime/training/store/Log.h"
#include "runtime/training/store/ModelFolder.h"

#include <chrono>
#include <filesystem>
#include <memory>
#include <optional>

namespace heddle::runtime {

/// Starts or continues the run in a job's output folder, as the leader of a team. Failures throw
/// Error.
class Trainer {
public:
  /// Reads the corpora before it touches the folder.
  Trainer(const Model &model, Job job, Audience &audience, Team &team);

  /// Trains until the run is complete, its time is up or the audience wants to stop.
  void run();

private:
  using Clock = std::chrono::steady_clock;

  /// Sums over the steps since the last report.
  struct Interval {
    std::int64_t steps = 0;
    Loss loss;
    double gradientNorm = 0, lastRate = 0, seconds = 0;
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
  void compare();

  [[nodiscard]] std::optional<std::string> reasonToStop() const;
  [[nodiscard]] bool interrupted() const { return teamInterrupted || audience.wantsToStop(); }
  [[nodiscard]] bool saveDue() const;
  [[nodiscard]] Report standing() const;
  [[nodiscard]] double runSeconds() const;

  const Clock::time_point started = Clock::now();
  const heddle_program &program;
  const Job job;
  const Recipe &recipe = job.recipe;
  Audience &audience;

  const std::unique_ptr<Tokenizer> tokenizer;
  const Corpora corpora;
  const Dataset &data = corpora.training;
  const Timetable timetable;
  Learner learner;
  Stepper stepper;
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
  std::int64_t publishedStep = 0;
  bool teamInterrupted = false;
};

/// What each other member of the team does meanwhile. It writes nothing.
void assist(const Model &model, const Job &job, const Audience &audience, Team &team);

} // namespace heddle::runtime
