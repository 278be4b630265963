#include "runtime/exec/Workspace.h"

#include "runtime/support/Error.h"

#include <algorithm>

namespace heddle::runtime {
namespace {

std::uint64_t paddedRows(int rows) {
  constexpr std::uint64_t granule = HEDDLE_ROW_GRANULE;
  return (rows + granule - 1) / granule * granule;
}

} // namespace

heddle_function require(heddle_function function, const char *name) {
  if (function == nullptr)
    throw Error("the model was compiled without its {} function", name);
  return function;
}

Workspace::Workspace(const Model &model, CacheSlots slots)
    : model(model), slots(slots), timer(model.profile, model.device) {
  const auto allocateCache = [&](heddle_domain cache, int rows) {
    pools[cache] = model.device.allocate(paddedRows(rows) * model.program.row_bytes[cache],
                                         Device::Use::Sparse);
  };
  allocateCache(HEDDLE_SOURCE_CACHE, slots.source);
  allocateCache(HEDDLE_TARGET_CACHE, slots.target);
}

heddle_call Workspace::newCall() {
  heddle_call call{};
  call.observer = timer.observer();
  call.weights = model.weights;
  call.pools[HEDDLE_SOURCE_CACHE] = pools[HEDDLE_SOURCE_CACHE].address();
  call.pools[HEDDLE_TARGET_CACHE] = pools[HEDDLE_TARGET_CACHE].address();
  call.rows[HEDDLE_SOURCE_CACHE] = slots.source;
  call.rows[HEDDLE_TARGET_CACHE] = slots.target;
  return call;
}

void Workspace::bind(heddle_call &call, heddle_domain side, const Table &table) {
  assert(table.rowsAdded() == table.rows());
  reserveSide(side, table.rows(), table.bytes().size());
  call.rows[side] = table.rows();
  call.pools[side] = pools[side].address();
  call.table_sizes[side] = table.size();
  call.tables[side] = tables[side].address();
  model.device.upload(call.tables[side], table.bytes());
  timer.count(side, table);
}

void Workspace::expectManySources() {
  if (!std::exchange(hasManySources, true))
    model.device.advise(pools[HEDDLE_SOURCE_CACHE], Device::Use::Dense);
}

void Workspace::reserveSide(heddle_domain side, int rows, std::size_t tableBytes) {
  reserve(pools[side], paddedRows(rows) * model.program.row_bytes[side]);
  reserve(tables[side], tableBytes);
}

heddle_address Workspace::reserveResult(int index, int rows, std::size_t rowBytes) {
  return reserve(results[index], paddedRows(rows) * rowBytes);
}

heddle_address Workspace::reserve(Buffer &buffer, std::uint64_t size) {
  if (size > buffer.size()) {
    // A GPU commits all that is asked for, and may lack room for both buffers.
    size = std::max(size, std::uint64_t{buffer.size()} * 5 / 4);
    buffer = {};
    buffer = model.device.allocate(size, Device::Use::Dense);
  }
  return buffer.address();
}

} // namespace heddle::runtime
