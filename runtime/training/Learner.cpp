#include "runtime/training/Learner.h"

#include "runtime/core/Error.h"
#include "runtime/training/Random.h"

#include <algorithm>

namespace heddle::runtime {
namespace {

const heddle_training &trainingOf(const heddle_program &program) {
  if (program.training == nullptr)
    throw Error("the model was not compiled for training");
  return *program.training;
}

Buffer allocateZeros(Device &device, std::size_t size) {
  Buffer buffer = device.allocate(size, Device::Use::Dense);
  device.upload(buffer.address(), std::vector<std::byte>(size));
  return buffer;
}

/// The floats from a parameter's first element to its last.
std::size_t extentOf(const heddle_parameter &parameter) {
  return ((parameter.rows - 1) * parameter.pitch) + parameter.columns;
}

std::int32_t noiseFor(const Example &example, heddle_domain side, int position) {
  return static_cast<std::int32_t>(hashOf(example.seed, side, position));
}

} // namespace

Learner::Learner(const Model &given)
    : training(trainingOf(given.program)),
      prepared(allocateZeros(given.device, training.prepared_bytes)),
      model{given.program, given.variant, given.device, prepared.address()}, workspace(model) {
  for (int image = 0; image < HEDDLE_IMAGES; ++image)
    state[image] = allocateZeros(model.device, training.image_bytes);
  state[HEDDLE_SETTINGS] = allocateZeros(model.device, HEDDLE_BUFFER_ALIGNMENT);
  state[HEDDLE_SCRATCH] = model.device.allocate(training.scratch_bytes, Device::Use::Dense);
  const heddle_bytes initial = training.initial_values;
  model.device.upload(state[HEDDLE_VALUES].address(),
                      std::as_bytes(std::span(initial.data, initial.size)));
  prepare();
}

const Model &Learner::prepare() {
  model.device.run(require(model.variant.prepare, "prepare"), newCall());
  return model;
}

Loss Learner::evaluate(std::span<const Example> examples, float labelSmoothing) {
  fillTables(examples, /*backward=*/false);
  return runOn(require(model.variant.evaluate, "evaluate"), labelSmoothing);
}

Loss Learner::accumulate(std::span<const Example> examples, float labelSmoothing) {
  fillTables(examples, /*backward=*/true);
  return runOn(require(model.variant.gradient, "gradient"), labelSmoothing);
}

float Learner::update(const heddle_settings &settings) {
  set(settings);
  heddle_call call = newCall();
  call.results[0] = workspace.reserveResult(0, 1, sizeof(float));
  model.device.runRecurring(require(model.variant.update, "update"), call);
  return fetch(call.results[0], 1).front();
}

std::span<const heddle_parameter> Learner::parameters() const {
  return {training.parameters, static_cast<std::size_t>(training.parameter_count)};
}

std::vector<float> Learner::download(heddle_state image) const {
  return fetch(state[image].address(), training.image_bytes / sizeof(float));
}

void Learner::upload(heddle_state image, std::span<const float> floats) {
  if (std::cmp_not_equal(floats.size_bytes(), training.image_bytes))
    throw Error("an image has {} bytes, not {}", training.image_bytes, floats.size_bytes());
  model.device.upload(state[image].address(), std::as_bytes(floats));
}

std::vector<float> Learner::download(heddle_state image, std::string_view name) const {
  const heddle_parameter &matrix = parameter(name);
  const std::vector<float> extent = fetch(state[image].address() + matrix.offset, extentOf(matrix));
  std::vector<float> floats(matrix.rows * matrix.columns);
  for (std::int64_t row = 0; row < matrix.rows; ++row)
    std::copy_n(&extent[row * matrix.pitch], matrix.columns, &floats[row * matrix.columns]);
  return floats;
}

void Learner::upload(heddle_state image, std::string_view name, std::span<const float> floats) {
  const heddle_parameter &matrix = parameter(name);
  if (std::ssize(floats) != matrix.rows * matrix.columns)
    throw Error("parameter '{}' has {} x {} values, not {}", name, matrix.rows, matrix.columns,
                floats.size());
  // What lies between its rows may be another parameter's.
  const heddle_address start = state[image].address() + matrix.offset;
  std::vector<float> extent = fetch(start, extentOf(matrix));
  for (std::int64_t row = 0; row < matrix.rows; ++row)
    std::copy_n(&floats[row * matrix.columns], matrix.columns, &extent[row * matrix.pitch]);
  model.device.upload(start, std::as_bytes(std::span(extent)));
}

const heddle_parameter &Learner::parameter(std::string_view name) const {
  const auto found = std::ranges::find(parameters(), name, &heddle_parameter::name);
  if (found == parameters().end())
    throw Error("the model has no parameter '{}'", name);
  return *found;
}

std::vector<float> Learner::fetch(heddle_address from, std::size_t count) const {
  std::vector<float> floats(count);
  model.device.download(std::as_writable_bytes(std::span(floats)), from);
  return floats;
}

heddle_call Learner::newCall() const {
  heddle_call call = workspace.newCall();
  std::ranges::transform(state, call.state, &Buffer::address);
  return call;
}

void Learner::fillTables(std::span<const Example> examples, bool backward) {
  int sourceRows = 0, targetRows = 0;
  for (const Example &example : examples) {
    // A model that reads no source needs none.
    if (model.variant.encode != nullptr || !example.source.empty())
      checkSequence(model.program, HEDDLE_SOURCE, example.source);
    checkSequence(model.program, HEDDLE_TARGET, example.target);
    sourceRows += std::ssize(example.source);
    targetRows += std::ssize(example.target);
  }
  sourceTable.reset(sourceRows);
  targetTable.reset(targetRows);

  for (const Example &example : examples) {
    const int firstSource = sourceTable.rowsAdded(), sources = std::ssize(example.source);
    const int firstTarget = targetTable.rowsAdded(), targets = std::ssize(example.target);

    heddle_row row{};
    row.keys[HEDDLE_SOURCE] = sourceTable.addRange(firstSource, sources);
    if (backward)
      row.keys[HEDDLE_TARGET] = sourceTable.addRange(firstTarget, targets);
    for (row.position = 0; row.position < sources; ++row.position) {
      row.token = example.source[row.position];
      row.noise = noiseFor(example, HEDDLE_SOURCE, row.position);
      sourceTable.addRow(row);
    }

    row.keys[HEDDLE_SOURCE] = targetTable.addRange(firstSource, sources);
    row.keys[HEDDLE_TARGET] = targetTable.addRange(firstTarget, targets);
    row.token = static_cast<Token>(model.program.start_token);
    for (row.position = 0; row.position < targets; ++row.position) {
      row.label = example.target[row.position];
      row.noise = noiseFor(example, HEDDLE_TARGET, row.position);
      targetTable.addRow(row);
      row.token = row.label;
    }
  }
}

Loss Learner::runOn(heddle_function function, float labelSmoothing) {
  const int rows = targetTable.rows();
  if (rows == 0)
    return {};
  heddle_settings settings{};
  settings.label_smoothing = labelSmoothing;
  set(settings);

  heddle_call call = newCall();
  workspace.bind(call, HEDDLE_SOURCE, sourceTable);
  workspace.bind(call, HEDDLE_TARGET, targetTable);
  for (const int result : {0, 1})
    call.results[result] = workspace.reserveResult(result, rows, HEDDLE_LOSS_PITCH * sizeof(float));
  model.device.run(function, call);

  const auto sum = [&](heddle_address result) {
    const std::vector<float> losses = fetch(result, rows * HEDDLE_LOSS_PITCH);
    double total = 0;
    for (int row = 0; row < rows; ++row)
      total += losses[row * HEDDLE_LOSS_PITCH];
    return total;
  };
  return {.smoothed = sum(call.results[0]), .plain = sum(call.results[1]), .tokens = rows};
}

void Learner::set(const heddle_settings &settings) {
  model.device.upload(state[HEDDLE_SETTINGS].address(), std::as_bytes(std::span(&settings, 1)));
}

} // namespace heddle::runtime
