#include "compiler/probe/Int8Probe.h"

#include "compiler/probe/Discrepancy.h"
#include "compiler/probe/SampleText.h"
#include "compiler/probe/Simulation.h"
#include "dialect/ops/Ops.h"

#include <cmath>
#include <deque>
#include <numeric>

namespace heddle {
namespace {

using Names = std::vector<llvm::StringRef>;

/// A model that is further than this from f32, in nats, gets the finer format.
constexpr double exactEnoughBelow = 0.008;
/// A model that is then no further than this keeps no weight in f32.
constexpr double harmlessBelow = 0.01;
/// One that is further than this is ruined.
constexpr double ruinedAbove = 0.05;
/// Keeping weights must bring it this close, which leaves room for `heddle check` on other text.
constexpr double mendedBelow = 0.02;
/// A weight is the first to be blamed if its result has this share of noise.
constexpr double plainlyNoisy = 0.1;
/// How far a token's best logit is above their mean. In a trained model it is more than this.
constexpr double leastLead = 5;

/// Measures how far a model is from f32 with some of its weights kept.
class Trials {
public:
  Trials(const Simulation &simulation, const std::function<void()> &onPass)
      : simulation(simulation), onPass(onPass) {
    onPass();
    expected = simulation.exactLogits();
    for (int64_t token = 0; token < expected.height; token++)
      sharpening.push_back(sharpeningOf(expected.row(token)));
    sharpen(expected);
  }

  /// The mean divergence of the tokens whose logits are finite in f32. Any others are not the fault
  /// of int8.
  [[nodiscard]] double divergenceKeeping(const Names &kept) const {
    onPass();
    reference::Matrix actual = simulation.logitsKeeping(kept);
    sharpen(actual);
    double total = 0, count = 0;
    for (int64_t token = 0; token < expected.height; token++) {
      if (llvm::all_of(expected.row(token), [](float logit) { return std::isfinite(logit); })) {
        total += discrepancyOf(actual.row(token), expected.row(token), expected.width).divergence;
        count++;
      }
    }
    return total / std::max(count, 1.0);
  }

private:
  /// Flat distributions are close to each other even if they rank the tokens quite differently, so
  /// their logits are multiplied by this before they are compared.
  static float sharpeningOf(std::span<const float> logits) {
    const double mean =
        std::accumulate(logits.begin(), logits.end(), 0.0) / static_cast<double>(logits.size());
    const double lead = std::ranges::max(logits) - mean;
    return lead > 0 && lead < leastLead ? static_cast<float>(leastLead / lead) : 1;
  }

  void sharpen(reference::Matrix &logits) const {
    for (int64_t token = 0; token < logits.height; token++)
      for (int64_t c = 0; c < logits.width; c++)
        logits(token, c) *= sharpening[token];
  }

  const Simulation &simulation;
  const std::function<void()> &onPass;
  reference::Matrix expected;
  std::vector<float> sharpening;
};

/// The smallest set of weights so far whose keeping brings the divergence down to a goal.
class Remedy {
public:
  Remedy(const Trials &trials, double goal) : trials(trials), goal(goal) {}

  /// Adopts `names` if keeping them reaches the goal, and says whether it does.
  bool attempt(llvm::ArrayRef<llvm::StringRef> names) {
    const double found = trials.divergenceKeeping(names);
    if (found > goal)
      return false;
    kept = names;
    divergence = found;
    return true;
  }

  /// Bisects for the shortest start of `kept` that is enough. Its first `tooFew` are not.
  void shorten(size_t tooFew) {
    while (kept.size() - tooFew > 1)
      if (const size_t middle = (tooFew + kept.size()) / 2;
          !attempt(Names(kept.begin(), kept.begin() + static_cast<ptrdiff_t>(middle))))
        tooFew = middle;
  }

  /// Gives ever smaller groups of `doubtful` back to int8, in at most `attempts` trials.
  void release(const Names &doubtful, int64_t attempts) {
    std::deque<llvm::ArrayRef<llvm::StringRef>> groups = {doubtful};
    for (; !groups.empty() && attempts > 0; groups.pop_front()) {
      const llvm::ArrayRef<llvm::StringRef> group = groups.front();
      if (group.empty())
        continue;
      attempts--;
      Names rest = kept;
      std::erase_if(rest, [&](llvm::StringRef name) { return llvm::is_contained(group, name); });
      if (!attempt(rest) && group.size() > 1) {
        groups.push_back(group.drop_front(group.size() / 2));
        groups.push_back(group.take_front(group.size() / 2));
      }
    }
  }

  Names kept;
  double divergence = INFINITY;

private:
  const Trials &trials;
  double goal;
};

/// How many trials may go to making a remedy smaller. Each is a pass over the weights, so a large
/// model gets few, and may keep more in f32 than it must.
int64_t affordableTrials(mlir::ModuleOp module) {
  constexpr int64_t weightsInAllTrials = 1 << 29, fewest = 12, most = 256;
  int64_t size = 1;
  module.walk([&](ParameterOp op) { size += heightOf(op.getType()) * widthOf(op.getType()); });
  return std::clamp(weightsInAllTrials / size, fewest, most);
}

/// `before` is the divergence with no weight kept.
std::optional<Int8Damage> findDamage(const LoadedModel &model, const Simulation &simulation,
                                     const Trials &trials, double before,
                                     const std::function<void()> &onPass) {
  if (before <= harmlessBelow)
    return std::nullopt;

  // A weight's own noise only ranks it, since what that does to the logits depends on later layers.
  onPass();
  const auto noise = simulation.noiseShares();
  const auto uses = simulation.quantizedParameters();
  Names blamed(uses.keys().begin(), uses.keys().end()), suspects = blamed;
  std::ranges::sort(suspects, {}, [&](auto name) { return std::pair(-noise.at(name), name); });
  const size_t plain =
      llvm::count_if(suspects, [&](llvm::StringRef name) { return noise.at(name) > plainlyNoisy; });

  Remedy remedy(trials, std::min(mendedBelow, before / 2));
  if (plain == 0 || !remedy.attempt(llvm::ArrayRef(suspects).take_front(plain))) {
    if (before <= ruinedAbove)
      return std::nullopt;
    if (!remedy.attempt(suspects))
      return Int8Damage{.before = before, .after = 0, .blamed = {}};
    remedy.shorten(plain);
    // The last of those is needed, but the ones before it may only have ranked higher.
    remedy.release(llvm::ArrayRef(remedy.kept).drop_front(plain).drop_back(),
                   affordableTrials(*model.module));
  }
  std::erase_if(blamed, [&](auto name) { return !llvm::is_contained(remedy.kept, name); });
  return Int8Damage{.before = before, .after = remedy.divergence, .blamed = blamed};
}

} // namespace

double probeInt4(const LoadedModel &model, const std::function<void()> &onPass) {
  Simulation simulation(*model.module, model.weights, sampleBatch(model));
  simulation.use(int4Format());
  return Trials(simulation, onPass).divergenceKeeping({});
}

Int8Findings probeInt8(const LoadedModel &model, const std::function<void()> &onPass) {
  Simulation simulation(*model.module, model.weights, sampleBatch(model));
  const Trials trials(simulation, onPass);
  const double usual = trials.divergenceKeeping({});
  if (usual <= exactEnoughBelow)
    return {};
  simulation.use(int8PairsFormat());
  Int8Findings findings = {
      .format = &int8PairsFormat(),
      .damage = findDamage(model, simulation, trials, trials.divergenceKeeping({}), onPass)};

  // The weights to blame may have been all that was wrong with the usual format.
  if (findings.damage && !findings.damage->blamed.empty()) {
    simulation.use(int8Format());
    if (const double after = trials.divergenceKeeping(findings.damage->blamed);
        after <= exactEnoughBelow) {
      findings.format = &int8Format();
      findings.damage->after = after;
    }
  }
  return findings;
}

} // namespace heddle
