#include "runtime/exec/Learner.h"

#include "runtime/support/Error.h"
#include "runtime/support/Pages.h"
#include "runtime/support/Random.h"

#include <algorithm>
#include <numeric>

namespace heddle::runtime {
namespace {

const heddle_training &trainingOf(const heddle_program &program) {
  if (program.training == nullptr)
    throw Error("the model was not compiled for training");
  return *program.training;
}

/// Images are moved in pieces of this size, so that none is ever in memory twice.
constexpr std::size_t pieceBytes = 1 << 20;

Buffer allocateZeros(Device &device, std::size_t size) {
  Buffer buffer = device.allocate(size, Device::Use::Dense);
  const std::vector<std::byte> zeros(std::min(size, pieceBytes));
  for (std::size_t done = 0; done < size; done += pieceBytes)
    device.upload(buffer.address() + done,
                  std::span(zeros).first(std::min(size - done, pieceBytes)));
  return buffer;
}

struct Listener : heddle_listener {
  static void pass(heddle_listener *self, std::int32_t stage) {
    if (const Learner::StageHandler &handler = static_cast<Listener *>(self)->onStage)
      handler(stage);
  }

  const Learner::StageHandler &onStage;
};

/// The floats from a parameter's first element to its last.
std::size_t extentOf(const heddle_parameter &parameter) {
  return ((parameter.rows - 1) * parameter.pitch) + parameter.columns;
}

std::int32_t noiseFor(std::uint64_t seed, heddle_domain side, int position) {
  return static_cast<std::int32_t>(hashOf(seed, side, position));
}

} // namespace

Learner::Learner(const Model &given)
    : training(trainingOf(given.program)),
      prepared(allocateZeros(given.device, training.prepared_bytes)),
      model{given.program, given.variant, given.device, prepared.address()},
      profile(given.profile) {
  state[HEDDLE_VALUES] = model.device.allocate(training.image_bytes, Device::Use::Dense);
  restart();
  for (const heddle_state image : {HEDDLE_FIRST_MOMENTS, HEDDLE_SECOND_MOMENTS})
    state[image] = allocateZeros(model.device, bytesIn(image));
  state[HEDDLE_SETTINGS] = allocateZeros(model.device, HEDDLE_BUFFER_ALIGNMENT);
  allocateForSteps();
  prepare();
}

void Learner::allocateForSteps() {
  state[HEDDLE_GRADIENTS] = allocateZeros(model.device, bytesIn(HEDDLE_GRADIENTS));
  state[HEDDLE_SCRATCH] = model.device.allocate(training.scratch_bytes, Device::Use::Dense);
  workspace = std::make_unique<Workspace>(
      Model{model.program, model.variant, model.device, model.weights, profile});
}

void Learner::restart() {
  const auto initial =
      std::as_bytes(std::span(training.initial_values.data, training.initial_values.size));
  for (std::size_t done = 0; done < initial.size(); done += pieceBytes) {
    const auto piece = initial.subspan(done, std::min(initial.size() - done, pieceBytes));
    model.device.upload(state[HEDDLE_VALUES].address() + done, piece);
    releaseFilePages(piece);
  }
}

const Model &Learner::prepare() {
  model.device.run(require(model.variant.prepare, "prepare"), newCall());
  return model;
}

void Learner::decode(const std::function<void(const Model &)> &use) {
  prepare();
  state[HEDDLE_GRADIENTS] = {};
  state[HEDDLE_SCRATCH] = {};
  workspace.reset();
  Stopwatch stopwatch(profile);
  try {
    use(model);
    stopwatch.lap();
  } catch (...) {
    allocateForSteps();
    throw;
  }
  allocateForSteps();
}

Loss Learner::evaluate(std::span<const Example> examples, float labelSmoothing) {
  fillTables(examples, /*backward=*/false);
  return runOn(require(model.variant.evaluate, "evaluate"), labelSmoothing, nullptr);
}

Loss Learner::accumulate(std::span<const Example> examples, float labelSmoothing,
                         const StageHandler &onStage) {
  fillTables(examples, /*backward=*/true);
  Listener listener{{Listener::pass}, onStage};
  return runOn(require(model.variant.gradient, "gradient"), labelSmoothing, &listener);
}

float Learner::update(const heddle_settings &settings) {
  set(settings);
  heddle_call call = newCall();
  call.results[0] = workspace->reserveResult(0, 1, sizeof(float));
  model.device.runRecurring(require(model.variant.update, "update"), call);
  return fetch(call.results[0], 1).front();
}

std::span<const heddle_parameter> Learner::parameters() const {
  return {training.parameters, static_cast<std::size_t>(training.parameter_count)};
}

std::span<const heddle_parameter> Learner::parameters(heddle_state image) const {
  const auto fits = [&](const heddle_parameter &x) {
    return std::cmp_less(x.offset, bytesIn(image));
  };
  return parameters().first(std::ranges::count_if(parameters(), fits));
}

std::size_t Learner::bytesIn(heddle_state image) const {
  return image == HEDDLE_VALUES ? training.image_bytes : training.learned_bytes;
}

std::span<float> Learner::inPlace(heddle_state image) const {
  auto *floats = reinterpret_cast<float *>(model.device.inPlace(state[image].address()));
  return {floats, floats != nullptr ? bytesIn(image) / sizeof(float) : 0};
}

std::vector<float> Learner::download(heddle_state image) const {
  return fetch(state[image].address(), bytesIn(image) / sizeof(float));
}

std::vector<float> Learner::learnedValues() const {
  return fetch(state[HEDDLE_VALUES].address(), training.learned_bytes / sizeof(float));
}

void Learner::upload(heddle_state image, std::span<const float> floats) {
  if (floats.size_bytes() != bytesIn(image) &&
      std::cmp_not_equal(floats.size_bytes(), training.learned_bytes))
    throw Error("an image has {} bytes, not {}", bytesIn(image), floats.size_bytes());
  model.device.upload(state[image].address(), std::as_bytes(floats));
}

std::vector<float> Learner::download(heddle_state image, std::string_view name) const {
  const heddle_parameter &matrix = parameter(image, name);
  std::vector<float> extent = fetch(state[image].address() + matrix.offset, extentOf(matrix));
  if (std::ssize(extent) == matrix.rows * matrix.columns)
    return extent;
  std::vector<float> floats(matrix.rows * matrix.columns);
  for (std::int64_t row = 0; row < matrix.rows; ++row)
    std::copy_n(&extent[row * matrix.pitch], matrix.columns, &floats[row * matrix.columns]);
  return floats;
}

void Learner::upload(heddle_state image, std::string_view name, std::span<const float> floats) {
  const heddle_parameter &matrix = parameter(image, name);
  if (std::ssize(floats) != matrix.rows * matrix.columns)
    throw Error("parameter '{}' has {} x {} values, not {}", name, matrix.rows, matrix.columns,
                floats.size());
  const heddle_address start = state[image].address() + matrix.offset;
  if (floats.size() == extentOf(matrix)) {
    model.device.upload(start, std::as_bytes(floats));
    return;
  }
  // What lies between its rows may be another parameter's.
  std::vector<float> extent = fetch(start, extentOf(matrix));
  for (std::int64_t row = 0; row < matrix.rows; ++row)
    std::copy_n(&floats[row * matrix.columns], matrix.columns, &extent[row * matrix.pitch]);
  model.device.upload(start, std::as_bytes(std::span(extent)));
}

const heddle_parameter &Learner::parameter(heddle_state image, std::string_view name) const {
  const auto found = std::ranges::find(parameters(image), name, &heddle_parameter::name);
  if (found == parameters(image).end())
    throw Error("the model has no parameter '{}'", name);
  return *found;
}

std::vector<float> Learner::fetch(heddle_address from, std::size_t count) const {
  std::vector<float> floats(count);
  model.device.download(std::as_writable_bytes(std::span(floats)), from);
  return floats;
}

heddle_call Learner::newCall() const {
  heddle_call call = workspace->newCall();
  std::ranges::transform(state, call.state, &Buffer::address);
  return call;
}

Sequence Learner::decoded(const Example &example) const {
  Sequence tokens{static_cast<Token>(model.program.start_token)};
  if (!hasSource(model.program) && !example.source.empty())
    tokens.assign(example.source.begin(), example.source.end());
  tokens.insert(tokens.end(), example.target.begin(), example.target.end());
  checkSequence(model.program, HEDDLE_TARGET, std::span(tokens).first(1));
  checkSequence(model.program, HEDDLE_TARGET, std::span(tokens).subspan(1));
  return tokens;
}

int Learner::targetRowsOf(const Example &example) const {
  const bool isPrompted = !hasSource(model.program) && !example.source.empty();
  return static_cast<int>((isPrompted ? example.source.size() - 1 : 0) + example.target.size());
}

// A recurrence follows one chain of rows back to its start, and so cannot branch.
int Learner::sharedRowsOf(const Example &example) const {
  return model.program.recurrent != 0 ? 0 : example.prefixTokens;
}

std::vector<std::span<const Example>> Learner::groupsOf(std::span<const Example> examples) const {
  std::vector<std::span<const Example>> groups;
  int rows = 0;
  for (const Example &example : examples) {
    const int shared = sharedRowsOf(example), own = targetRowsOf(example) - shared;
    // A shared row lists all rows of its group, and no list may be longer than a sequence.
    if (groups.empty() || shared == 0 || rows + own > model.program.max_length) {
      groups.emplace_back(&example, 0);
      rows = shared;
    }
    groups.back() = {groups.back().data(), &example + 1};
    rows += own;
  }
  return groups;
}

void Learner::fillTables(std::span<const Example> examples, bool backward) {
  int sourceRows = 0, targetRows = 0;
  for (const Example &example : examples) {
    const int sources = hasSource(model.program) ? static_cast<int>(example.source.size()) : 0;
    // A model whose logits ignore its source needs none.
    if (model.variant.encode != nullptr || sources > 0)
      checkSequence(model.program, HEDDLE_SOURCE, example.source);
    sourceRows += sources;
    targetRows += targetRowsOf(example) - sharedRowsOf(example);
  }
  const std::vector<std::span<const Example>> groups = groupsOf(examples);
  for (const std::span<const Example> group : groups)
    targetRows += sharedRowsOf(group.front());
  sourceTable.reset(sourceRows);
  targetTable.reset(targetRows);
  labelledRows = 0;

  // Only prompts have a prefix, so an example with a source is a group by itself.
  for (const std::span<const Example> group : groups)
    addTargetRows(group, addSourceRows(group.front(), backward));
}

heddle_span Learner::addSourceRows(const Example &example, bool backward) {
  const int first = sourceTable.rowsAdded();
  const int count = hasSource(model.program) ? static_cast<int>(example.source.size()) : 0;
  heddle_row row{};
  row.keys[HEDDLE_SOURCE] = sourceTable.addRange(first, count);
  if (backward)
    row.keys[HEDDLE_TARGET] = sourceTable.addRange(targetTable.rowsAdded(), targetRowsOf(example));
  for (row.position = 0; row.position < count; ++row.position) {
    row.token = example.source[row.position];
    row.noise = noiseFor(example.seed, HEDDLE_SOURCE, row.position);
    sourceTable.addRow(row);
  }
  return targetTable.addRange(first, count);
}

void Learner::addTargetRows(std::span<const Example> group, heddle_span sources) {
  heddle_row row{};
  row.keys[HEDDLE_SOURCE] = sources;
  const auto addRows = [&](const Example &example, int from, int to) {
    const Sequence tokens = decoded(example);
    const auto firstLabelled = example.learnsPrompt ? 0 : std::ssize(example.source) - 1;
    for (row.position = from; row.position < to; ++row.position) {
      row.token = tokens[row.position];
      row.label = row.position < firstLabelled ? noToken : tokens[row.position + 1];
      row.noise = noiseFor(row.position < example.prefixTokens ? example.prefixSeed : example.seed,
                           HEDDLE_TARGET, row.position);
      targetTable.addRow(row);
      labelledRows += row.label != noToken ? 1 : 0;
    }
  };

  // The prefix lists the whole group, so that its keys get the gradients from all who read them.
  const int first = targetTable.rowsAdded(), shared = sharedRowsOf(group.front());
  if (shared > 0) {
    int rows = shared;
    for (const Example &example : group)
      rows += targetRowsOf(example) - shared;
    row.keys[HEDDLE_TARGET] = targetTable.addRange(first, rows);
    addRows(group.front(), 0, shared);
  }
  for (const Example &example : group) {
    row.keys[HEDDLE_TARGET] = targetTable.addList(targetRowsOf(example));
    const std::span<std::int32_t> list = targetTable.list(row.keys[HEDDLE_TARGET]);
    std::iota(list.begin(), list.begin() + shared, first);
    std::iota(list.begin() + shared, list.end(), targetTable.rowsAdded());
    addRows(example, shared, targetRowsOf(example));
  }
}

Loss Learner::runOn(heddle_function function, float labelSmoothing, heddle_listener *listener) {
  const int rows = targetTable.rows();
  if (rows == 0)
    return {};
  heddle_settings settings{};
  settings.label_smoothing = labelSmoothing;
  set(settings);

  heddle_call call = newCall();
  call.listener = listener;
  workspace->bind(call, HEDDLE_SOURCE, sourceTable);
  workspace->bind(call, HEDDLE_TARGET, targetTable);
  for (const int result : {0, 1})
    call.results[result] =
        workspace->reserveResult(result, rows, HEDDLE_LOSS_PITCH * sizeof(float));
  model.device.run(function, call);

  const auto sum = [&](heddle_address result) {
    const std::vector<float> losses = fetch(result, rows * HEDDLE_LOSS_PITCH);
    double total = 0;
    for (int row = 0; row < rows; ++row)
      total += losses[row * HEDDLE_LOSS_PITCH];
    return total;
  };
  return {.smoothed = sum(call.results[0]), .plain = sum(call.results[1]), .tokens = labelledRows};
}

void Learner::set(const heddle_settings &settings) {
  model.device.upload(state[HEDDLE_SETTINGS].address(), std::as_bytes(std::span(&settings, 1)));
}

} // namespace heddle::runtime
