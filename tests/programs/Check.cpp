#include "tests/programs/Check.h"

#include "compiler/check/harness/ForcedDecoder.h"

#include <fmt/format.h>

#include <algorithm>

namespace heddle::testing {

using runtime::Runner;

namespace {

template <class T>
void append(std::vector<T> &to, const std::vector<T> &from) {
  to.insert(to.end(), from.begin(), from.end());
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
    // Without a fused multiply-add, the last bits are not those of other processors.
    const std::string_view isa = model.variant.isa;
    const bool roundsAlike = isa != "sse2" && isa != "simd128";
    if (roundsAlike && !expected.elsewhere.empty() && logits != expected.elsewhere)
      failures.push_back(fmt::format("the forward pass is {} from another processor's",
                                     distance(logits, expected.elsewhere)));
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
    ForcedDecoder decoder(model, pairs);
    for (int position = 0; decoder.advance(); position++) {
      const int wanted = std::array{1, 5, 13, int{HEDDLE_MAX_CANDIDATES}}.at(position % 4);
      checkStep(decoder, std::min(wanted, vocabulary));
    }
  }

private:
  void checkStep(ForcedDecoder &decoder, int count) {
    const runtime::Table &table = decoder.table;
    const std::vector<int> &forwardRows = decoder.rows();
    const auto before = model.device.gpuStatus();
    const runtime::Candidates all = decoder.step(count);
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
      if (const double error = distance(all.slice(row, 1), full); error > 1e-5)
        failures.push_back(fmt::format("the best {} of row {} are {} from the forward pass", count,
                                       forwardRows[row], error));
      std::vector<float> own(vocabulary);
      model.device.download(std::as_writable_bytes(std::span(own)), all.slice(row, 1).logits);
      if (distance(own, full) > 1e-5)
        failures.push_back(
            fmt::format("a step's logits are {} from the forward pass", distance(own, full)));
    }

    const Sequence scored(all.tokens.begin(), all.tokens.end());
    if (count == 1 &&
        !std::ranges::equal(decoder.runner.step(table, count, /*scored=*/false).tokens, scored))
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
