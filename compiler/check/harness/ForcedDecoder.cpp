#include "compiler/check/harness/ForcedDecoder.h"

#include <numeric>

namespace heddle {

using Lists = std::vector<std::span<const int32_t>>;

static int countTokens(const std::vector<runtime::Sequence> &sequences) {
  return std::transform_reduce(sequences.begin(), sequences.end(), 0, std::plus(),
                               [](const auto &tokens) { return static_cast<int>(tokens.size()); });
}

ForcedDecoder::ForcedDecoder(const runtime::Model &model, const Pairs &pairs)
    : runner(model, {.source = countTokens(pairs.sources), .target = countTokens(pairs.targets)}),
      pairs(pairs), counts{countTokens(pairs.sources), countTokens(pairs.targets)} {
  for (const heddle_domain side : {HEDDLE_SOURCE, HEDDLE_TARGET}) {
    int row = 0;
    for (const runtime::Sequence &sequence : side == HEDDLE_SOURCE ? pairs.sources : pairs.targets)
      std::ranges::generate(slots.at(side).emplace_back(sequence.size()),
                            [&] { return slotOf(side, row++); });
  }
  if (model.variant.prefill != nullptr) {
    prefill();
  } else if (model.variant.encode != nullptr) {
    runner.encode(Lists(pairs.sources.begin(), pairs.sources.end()),
                  Lists(slots[HEDDLE_SOURCE].begin(), slots[HEDDLE_SOURCE].end()));
    forwardRows.resize(tokens(HEDDLE_SOURCE));
    std::iota(forwardRows.begin(), forwardRows.end(), 0);
  }
}

void ForcedDecoder::prefill() {
  const size_t count = std::ranges::max(pairs.targets, {}, &runtime::Sequence::size).size() / 3;
  Lists prompts, places;
  for (size_t i = 0; i < pairs.targets.size(); i++) {
    prompts.emplace_back(pairs.targets[i].data(), std::min(count, pairs.targets[i].size()));
    places.emplace_back(slots[HEDDLE_TARGET][i].data(), prompts.back().size());
    for (const runtime::Slot slot : places.back())
      forwardRows.push_back(rowOf(slot));
  }
  runner.prefill(prompts, places);
  position = static_cast<int>(count) - 1;
}

bool ForcedDecoder::advance() {
  position++;
  const auto goesOn = [&](const runtime::Sequence &target) {
    return position < std::ssize(target);
  };
  table.reset(static_cast<int>(std::ranges::count_if(pairs.targets, goesOn)));
  forwardRows.clear();
  for (size_t i = 0; i < pairs.targets.size(); i++) {
    if (!goesOn(pairs.targets[i]))
      continue;
    const auto history = std::span(slots[HEDDLE_TARGET][i]).first(position + 1);
    table.addRow({pairs.targets[i][position],
                  position,
                  {history.back()},
                  {runtime::noToken},
                  {table.addList(slots[HEDDLE_SOURCE][i]), table.addList(history)}});
    forwardRows.push_back(rowOf(history.back()));
  }
  return table.rows() > 0;
}

} // namespace heddle
