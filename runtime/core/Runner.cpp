#include "runtime/core/Runner.h"

#include "runtime/core/Error.h"

#include <array>

namespace heddle::runtime {
namespace {

template <class Sequences>
int countTokens(const Sequences &sequences) {
  std::size_t count = 0;
  for (const auto &sequence : sequences)
    count += sequence.size();
  return static_cast<int>(count);
}

/// Adds the list of the rows that `tokens` is about to get.
heddle_span addOwnRows(Table &table, std::span<const Token> tokens) {
  return table.addRange(table.rowsAdded(), static_cast<int>(tokens.size()));
}

/// Adds a row for each token of a whole sequence. `slots` is empty if nothing is to be cached.
void addRows(Table &table, std::span<const Token> tokens, std::span<const Slot> slots,
             heddle_span sourceKeys, heddle_span targetKeys) {
  for (int i = 0; i < std::ssize(tokens); ++i)
    table.addRow({.token = tokens[i],
                  .position = i,
                  .slot = slots.empty() ? 0 : slots[i],
                  .banned = noToken,
                  .keys = {sourceKeys, targetKeys}});
}

} // namespace

Runner::Runner(const Model &model, CacheSlots slots) : model(model), workspace(model, slots) {}

void Runner::warmUp(int encodeTokens, int stepRows, int candidates) {
  const auto reserveSide = [&](heddle_domain side, int rows, std::size_t keysPerRow) {
    workspace.reserveSide(side, rows, rows * (sizeof(heddle_row) + (keysPerRow * sizeof(Slot))));
  };
  stepRows = model.device.stepRows(stepRows);
  reserveSide(HEDDLE_SOURCE, encodeTokens, 1);
  reserveSide(HEDDLE_TARGET, stepRows, HEDDLE_SIDES * model.program.max_length);
  workspace.reserveResult(0, stepRows, candidates * sizeof(float));
  workspace.reserveResult(1, stepRows, candidates * sizeof(Token));

  // Token 0, in slot 0.
  const std::array<std::int32_t, 1> zero{};
  const std::array<std::span<const std::int32_t>, 1> sentence{zero};
  encode(sentence, sentence);
  Table table;
  table.reset(1);
  const heddle_span keys = table.addList(zero);
  addRows(table, zero, zero, keys, keys);
  step(table, candidates);
}

void Runner::encode(std::span<const std::span<const Token>> sentences,
                    std::span<const std::span<const Slot>> sentenceSlots) {
  sourceTable.reset(countTokens(sentences));
  for (std::size_t i = 0; i < sentences.size(); ++i)
    addRows(sourceTable, sentences[i], sentenceSlots[i], addOwnRows(sourceTable, sentences[i]), {});

  heddle_call call = workspace.newCall();
  workspace.bind(call, HEDDLE_SOURCE, sourceTable);
  model.device.run(require(model.variant.encode, "encode"), call);
}

Candidates Runner::step(const Table &target, int candidates) {
  // A copy of a row writes the same values to the same slot, which is harmless.
  const int rows = model.device.stepRows(target.rows());
  if (rows > target.rows())
    paddedTable.assignPadded(target, rows);
  heddle_call call = workspace.newCall();
  workspace.bind(call, HEDDLE_TARGET, rows > target.rows() ? paddedTable : target);
  call.candidates = candidates;
  call.results[0] = workspace.reserveResult(0, rows, candidates * sizeof(float));
  call.results[1] = workspace.reserveResult(1, rows, candidates * sizeof(Token));
  model.device.runRecurring(require(model.variant.step, "step"), call);

  logProbabilities.resize(static_cast<std::size_t>(target.rows()) * candidates);
  tokens.resize(logProbabilities.size());
  model.device.beginDownload(std::as_writable_bytes(std::span(logProbabilities)), call.results[0]);
  model.device.download(std::as_writable_bytes(std::span(tokens)), call.results[1]);
  return {.logProbabilities = logProbabilities, .tokens = tokens, .width = candidates};
}

std::vector<float> Runner::forward(std::span<const Sequence> sources,
                                   std::span<const Sequence> targets) {
  if (sources.size() != targets.size())
    throw Error("forward: {} sources but {} targets", sources.size(), targets.size());
  if (sources.empty())
    return {};

  Table targetTable;
  sourceTable.reset(countTokens(sources));
  targetTable.reset(countTokens(targets));
  for (std::size_t i = 0; i < sources.size(); ++i) {
    if (model.variant.encode != nullptr) // Else the model reads no source.
      checkSequence(model.program, HEDDLE_SOURCE, sources[i]);
    checkSequence(model.program, HEDDLE_TARGET, targets[i]);
    const heddle_span sourceRows = addOwnRows(sourceTable, sources[i]);
    addRows(sourceTable, sources[i], {}, sourceRows, {});
    const heddle_span sourceKeys = targetTable.addList(sourceTable.list(sourceRows));
    addRows(targetTable, targets[i], {}, sourceKeys, addOwnRows(targetTable, targets[i]));
  }

  heddle_call call = workspace.newCall();
  workspace.bind(call, HEDDLE_SOURCE, sourceTable);
  workspace.bind(call, HEDDLE_TARGET, targetTable);
  const std::size_t rows = targetTable.rows();
  const std::size_t pitch = model.program.logits_pitch * sizeof(float);
  call.results[0] = workspace.reserveResult(0, targetTable.rows(), pitch);
  model.device.run(require(model.variant.forward, "forward"), call);

  const std::size_t width = model.program.vocabulary[HEDDLE_TARGET];
  std::vector<float> logits(rows * width);
  for (std::size_t row = 0; row < rows; ++row)
    model.device.download(std::as_writable_bytes(std::span(logits).subspan(row * width, width)),
                          call.results[0] + (row * pitch));
  return logits;
}

} // namespace heddle::runtime
