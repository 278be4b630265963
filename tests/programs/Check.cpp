#include "tests/programs/Check.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <random>

namespace heddle::testing {

using runtime::Runner;
using runtime::Slot;

Pairs Pairs::random(const std::vector<std::pair<int, int>> &lengths, int vocabulary) {
  std::mt19937 random(vocabulary);
  const auto sequence = [&](int length) {
    Sequence tokens(length);
    std::ranges::generate(tokens, [&] { return random() % vocabulary; });
    return tokens;
  };
  Pairs pairs;
  for (const auto &[source, target] : lengths) {
    pairs.sources.push_back(sequence(source));
    pairs.targets.push_back(sequence(target));
  }
  return pairs;
}

double distance(std::span<const float> actual, std::span<const float> expected) {
  if (actual.size() != expected.size())
    return INFINITY;
  double difference = 0, scale = 1;
  for (size_t i = 0; i < actual.size(); i++) {
    if (std::isnan(actual[i] - expected[i]))
      return INFINITY;
    difference = std::max<double>(difference, std::abs(actual[i] - expected[i]));
    scale = std::max<double>(scale, std::abs(expected[i]));
  }
  return difference / scale;
}

std::vector<float> bestScores(std::span<const float> logits, int count) {
  const double largest = std::ranges::max(logits);
  double total = 0;
  for (const float logit : logits)
    total += std::exp(logit - largest);
  std::vector<float> scores;
  for (const float logit : logits)
    scores.push_back(static_cast<float>(logit - largest - std::log(total)));
  std::ranges::sort(scores, std::greater());
  scores.resize(count);
  return scores;
}

namespace {

template <class T>
void append(std::vector<T> &to, const std::vector<T> &from) {
  to.insert(to.end(), from.begin(), from.end());
}

/// A slot for each token, in reverse, so that a kernel cannot get away with using its row.
std::vector<std::vector<Slot>> slotsFor(const std::vector<Sequence> &sequences, int &count) {
  for (const Sequence &sequence : sequences)
    count += static_cast<int>(sequence.size());
  Slot next = count;
  std::vector<std::vector<Slot>> slots;
  for (const Sequence &sequence : sequences)
    std::ranges::generate(slots.emplace_back(sequence.size()), [&] { return --next; });
  return slots;
}

class Checker {
public:
  Checker(const runtime::Model &model, const Expectation &expected)
      : model(model), expected(expected), pairs(expected.pairs),
        vocabulary(static_cast<int>(model.program.vocabulary[HEDDLE_TARGET])),
        logits(Runner(model).forward(pairs.sources, pairs.targets)) {}

  std::vector<std::string> failures;

  void checkReference() {
    if (const double error = distance(logits, expected.logits); error > expected.tolerance)
      failures.push_back(fmt::format("the forward pass is {} from the reference", error));
  }

  void checkBatches() {
    Runner runner(model);
    std::vector<float> apart;
    for (size_t i = 0; i < pairs.sources.size(); i++)
      append(apart, runner.forward({&pairs.sources[i], 1}, {&pairs.targets[i], 1}));
    if (apart != logits)
      failures.push_back(fmt::format("pairs alone differ by {}", distance(apart, logits)));

    Pairs many = pairs;
    for (std::vector<float> same = logits; std::ssize(same) < expected.mostRows * vocabulary;) {
      append(many.sources, std::vector(many.sources));
      append(many.targets, std::vector(many.targets));
      append(same, std::vector(same));
      if (const auto actual = runner.forward(many.sources, many.targets); actual != same)
        failures.push_back(fmt::format("{} rows at once differ by {}", same.size() / vocabulary,
                                       distance(actual, same)));
    }
  }

  void checkDecoding() {
    runtime::CacheSlots size;
    const auto sourceSlots = slotsFor(pairs.sources, size.source);
    const auto targetSlots = slotsFor(pairs.targets, size.target);
    Runner runner(model, size);
    if (model.variant.encode != nullptr)
      runner.encode(std::vector<std::span<const Slot>>(pairs.sources.begin(), pairs.sources.end()),
                    std::vector<std::span<const Slot>>(sourceSlots.begin(), sourceSlots.end()));

    for (int position = model.variant.prefill != nullptr ? prefill(runner, targetSlots) : 0;;
         position++) {
      const auto goesOn = [&](const Sequence &target) { return position < std::ssize(target); };
      runtime::Table table;
      table.reset(static_cast<int>(std::ranges::count_if(pairs.targets, goesOn)));
      if (table.rows() == 0)
        return;
      std::vector<int> forwardRows;
      for (int i = 0; i < std::ssize(pairs.targets); i++) {
        if (!goesOn(pairs.targets[i]))
          continue;
        const auto history = std::span(targetSlots[i]).first(position + 1);
        table.addRow({pairs.targets[i][position],
                      position,
                      {history.back()},
                      {runtime::noToken},
                      {table.addList(sourceSlots[i]), table.addList(history)}});
        forwardRows.push_back(size.target - 1 - history.back());
      }
      const int wanted = std::array{1, 5, 13, int{HEDDLE_MAX_CANDIDATES}}.at(position % 4);
      checkStep(runner, table, std::min(wanted, vocabulary), forwardRows);
    }
  }

private:
  /// Gives the first few tokens of each target as its prompt, and returns how many.
  int prefill(Runner &runner, const std::vector<std::vector<Slot>> &targetSlots) const {
    const size_t count = std::ranges::max(pairs.targets, {}, &Sequence::size).size() / 3;
    std::vector<std::span<const Slot>> prompts, slots;
    for (size_t i = 0; i < targetSlots.size(); i++) {
      prompts.emplace_back(pairs.targets[i].data(), std::min(count, targetSlots[i].size()));
      slots.emplace_back(targetSlots[i].data(), prompts.back().size());
    }
    runner.prefill(prompts, slots);
    return static_cast<int>(count);
  }

  void checkStep(Runner &runner, const runtime::Table &table, int count,
                 const std::vector<int> &forwardRows) {
    const auto before = model.device.gpuStatus();
    const runtime::Candidates all = runner.step(table, count);
    if (const auto after = model.device.gpuStatus()) {
      const int64_t up = after->uploadedBytes - before->uploadedBytes;
      const int64_t down = after->downloadedBytes - before->downloadedBytes;
      const int64_t padding = model.device.stepRows(table.rows()) - table.rows();
      if (up != std::ssize(table.bytes()) + padding * int64_t{sizeof(heddle_row)} ||
          down != table.rows() * count * int64_t{sizeof(float) + sizeof(runtime::Token)})
        failures.push_back(fmt::format("a step moved {} bytes up and {} down", up, down));
    }

    for (size_t row = 0; row < forwardRows.size(); row++) {
      const auto full = std::span(logits).subspan(forwardRows[row] * vocabulary, vocabulary);
      const std::vector<float> best = bestScores(full, count);
      const runtime::Candidates found = all.slice(row, 1);
      const float largest = std::ranges::max(full);
      std::vector<float> scoresOfTokens;
      for (const runtime::Token token : found.tokens)
        scoresOfTokens.push_back(full[token] - largest + best.front());
      const double error =
          std::max(distance(found.logProbabilities, best), distance(scoresOfTokens, best));
      if (error > 1e-5)
        failures.push_back(fmt::format("the best {} of row {} are {} from the forward pass", count,
                                       forwardRows[row], error));
      std::vector<float> own(vocabulary);
      model.device.download(std::as_writable_bytes(std::span(own)), found.logits);
      if (distance(own, full) > 1e-5)
        failures.push_back(
            fmt::format("a step's logits are {} from the forward pass", distance(own, full)));
    }

    const Sequence scored(all.tokens.begin(), all.tokens.end());
    if (count == 1 &&
        !std::ranges::equal(runner.step(table, count, /*scored=*/false).tokens, scored))
      failures.emplace_back("a step without scores chooses other tokens");
  }

  const runtime::Model &model;
  const Expectation &expected;
  const Pairs &pairs;
  int vocabulary;
  std::vector<float> logits;
};

} // namespace

std::vector<std::string> check(const runtime::Model &model, const Expectation &expected) {
  Checker checker(model, expected);
  checker.checkReference();
  checker.checkBatches();
  checker.checkDecoding();
  return checker.failures;
}

} // namespace heddle::testing
