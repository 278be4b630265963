#include "runtime/exec/Runner.h"

#include "runtime/support/Error.h"

#include <algorithm>
#include <array>
#include <functional>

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
  reserveSide(inputSide(model.program), encodeTokens, 1);
  reserveSide(HEDDLE_TARGET, stepRows, HEDDLE_SIDES * model.program.max_length);
  workspace.reserveResult(0, stepRows, candidates * sizeof(float));
  workspace.reserveResult(1, stepRows, candidates * sizeof(Token));
  workspace.reserveResult(2, stepRows, model.program.logits_pitch * sizeof(float));

  // Token 0, in slot 0.
  const std::array<std::int32_t, 1> zero{};
  const std::array<std::span<const std::int32_t>, 1> sentence{zero};
  Table table;
  table.reset(1);
  const heddle_span keys = table.addList(zero);
  addRows(table, zero, zero, keys, keys);
  // The driver compiles each kernel now, which a profile would charge to that kernel.
  workspace.stopwatch().exclude([&] {
    if (hasSource(model.program))
      encode(sentence, sentence);
    step(table, candidates);
  });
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

void Runner::prefill(std::span<const std::span<const Token>> prompts,
                     std::span<const std::span<const Slot>> slots, std::span<const int> filled) {
  int longest = 0;
  tails.clear();
  for (std::size_t i = 0; i < prompts.size(); ++i) {
    const PromptTail tail{prompts[i], slots[i], filled.empty() ? 0 : filled[i]};
    // Attention sees that a prompt begins where the positions of two rows are not consecutive. With
    // the latest beginnings first, no prompt can seem to continue the one before it.
    tails.insert(std::ranges::upper_bound(tails, tail.first, std::greater(), &PromptTail::first),
                 tail);
    longest = std::max(longest, static_cast<int>(tail.tokens.size()));
  }
  const int atOnce = model.program.recurrent != 0 ? 1 : longest;
  for (int first = 0; first < longest; first += atOnce)
    prefillPositions(first, first + atOnce);
}

void Runner::prefillPositions(int begin, int end) {
  const auto positionsOf = [&](const PromptTail &tail) {
    const int first = std::clamp(tail.first, begin, end);
    return std::pair(first, std::clamp(static_cast<int>(tail.tokens.size()), first, end));
  };
  int rows = 0;
  for (const PromptTail &tail : tails)
    rows += positionsOf(tail).second - positionsOf(tail).first;
  if (rows == 0)
    return;
  promptTable.reset(rows);
  for (const PromptTail &tail : tails) {
    const auto [first, last] = positionsOf(tail);
    if (first == last)
      continue;
    // The list ends with the last row of this call, by which attention finds its tiles.
    const heddle_span keys = promptTable.addList(tail.slots.first(last));
    for (int position = first; position < last; ++position)
      promptTable.addRow({.token = tail.tokens[position],
                          .position = position,
                          .slot = tail.slots[position],
                          .banned = noToken,
                          .keys = {{}, keys}});
  }

  heddle_call call = workspace.newCall();
  workspace.bind(call, HEDDLE_TARGET, promptTable);
  model.device.run(require(model.variant.prefill, "prefill"), call);
}

Candidates Runner::step(const Table &target, int candidates, bool scored) {
  // A copy of a row writes the same values to the same slot, which is harmless.
  const int rows = model.device.stepRows(target.rows());
  if (rows > target.rows())
    paddedTable.assignPadded(target, rows);
  heddle_call call = workspace.newCall();
  workspace.bind(call, HEDDLE_TARGET, rows > target.rows() ? paddedTable : target);
  call.candidates = candidates;
  call.scored = scored ? 1 : 0;
  const std::size_t pitch = model.program.logits_pitch * sizeof(float);
  call.results[0] = workspace.reserveResult(0, rows, candidates * sizeof(float));
  call.results[1] = workspace.reserveResult(1, rows, candidates * sizeof(Token));
  call.results[2] = workspace.reserveResult(2, rows, pitch);
  model.device.runRecurring(require(model.variant.step, "step"), call);

  logProbabilities.resize(static_cast<std::size_t>(target.rows()) * candidates);
  tokens.resize(logProbabilities.size());
  model.device.beginDownload(std::as_writable_bytes(std::span(logProbabilities)), call.results[0]);
  model.device.download(std::as_writable_bytes(std::span(tokens)), call.results[1]);
  if (const std::span kept = asSpan(model.program.output_tokens); !kept.empty())
    for (Token &token : tokens) // Logits that are not numbers can leave a column unset.
      token = token >= 0 && token < std::ssize(kept) ? kept[token] : noToken;
  return {.logProbabilities = logProbabilities,
          .tokens = tokens,
          .width = candidates,
          .logits = call.results[2],
          .logitsPitch = pitch};
}

std::vector<float> Runner::forward(std::span<const Sequence> sources,
                                   std::span<const Sequence> targets) {
  if (sources.size() != targets.size())
    throw Error("forward: {} sources but {} targets", sources.size(), targets.size());
  if (sources.empty())
    return {};
  const std::size_t vocabulary = model.program.vocabulary[HEDDLE_TARGET];
  std::vector<float> logits =
      runOnPairs(require(model.variant.forward, "forward"), sources, targets,
                 model.program.logits_pitch, 0, outputCount(model.program), vocabulary);
  for (std::size_t first = 0; first < logits.size(); first += vocabulary)
    spreadLogits(model.program, std::span(logits).subspan(first, vocabulary));
  return logits;
}

std::vector<float> Runner::attend(const Sequence &source, const Sequence &target, int layer) {
  return runOnPairs(require(model.variant.attend, "attend"), {&source, 1}, {&target, 1},
                    model.program.attention_pitch, layer * model.program.max_length, source.size(),
                    source.size());
}

std::vector<float> Runner::align(const Sequence &source, const Sequence &translation) {
  const heddle_program &program = model.program;
  Sequence input{static_cast<Token>(program.start_token)};
  input.insert(input.end(), translation.begin(), translation.end());
  input.resize(std::min<std::size_t>(input.size(), program.max_length));
  const std::size_t pitch = program.attention_pitch;
  const std::vector<float> layers = runOnPairs(require(model.variant.attend, "attend"),
                                               {&source, 1}, {&input, 1}, pitch, 0, pitch, pitch);
  const auto attention = [&](std::int64_t layer, std::size_t step, std::size_t column) {
    return layers[(std::min(step, input.size() - 1) * pitch) + (layer * program.max_length) +
                  column];
  };

  const heddle_alignment &mix = taskOf(program).alignment;
  std::vector<float> weights;
  weights.reserve(translation.size() * source.size());
  for (std::size_t token = 0; token < translation.size(); ++token)
    for (std::size_t column = 0; column < source.size(); ++column)
      weights.push_back(static_cast<float>(
          (mix.writing_weight * attention(mix.writing_layer, token, column)) +
          (mix.reading_weight * attention(mix.reading_layer, token + 1, column))));
  return weights;
}

std::vector<float> Runner::runOnPairs(heddle_function function, std::span<const Sequence> sources,
                                      std::span<const Sequence> targets, std::size_t pitch,
                                      std::size_t first, std::size_t width, std::size_t room) {
  Table targetTable;
  sourceTable.reset(countTokens(sources));
  targetTable.reset(countTokens(targets));
  for (std::size_t i = 0; i < sources.size(); ++i) {
    if (hasSource(model.program))
      checkSequence(model.program, HEDDLE_SOURCE, sources[i]);
    checkSequence(model.program, HEDDLE_TARGET, targets[i]);
    const heddle_span sourceRows = addOwnRows(sourceTable, sources[i]);
    addRows(sourceTable, sources[i], {}, sourceRows, {});
    const heddle_span sourceKeys = targetTable.addList(sourceTable.list(sourceRows));
    addRows(targetTable, targets[i], {}, sourceKeys, addOwnRows(targetTable, targets[i]));
  }

  heddle_call call = workspace.newCall();
  if (sourceTable.rows() > 0)
    workspace.bind(call, HEDDLE_SOURCE, sourceTable);
  workspace.bind(call, HEDDLE_TARGET, targetTable);
  const std::size_t rows = targetTable.rows();
  call.results[0] = workspace.reserveResult(0, targetTable.rows(), pitch * sizeof(float));
  model.device.run(function, call);

  std::vector<float> values(rows * room);
  for (std::size_t row = 0; row < rows; ++row)
    model.device.download(std::as_writable_bytes(std::span(values).subspan(row * room, width)),
                          call.results[0] + (((row * pitch) + first) * sizeof(float)));
  return values;
}

} // namespace heddle::runtime
