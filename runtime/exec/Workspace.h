#pragma once

#include "runtime/exec/Device.h"
#include "runtime/exec/Profile.h"
#include "runtime/exec/Table.h"

#include <array>
#include <cstddef>

namespace heddle::runtime {

/// A program, and the code and device to run it with.
struct Model {
  const heddle_program &program;
  const heddle_variant &variant;
  Device &device;
  /// Only a trainer, which prepares its own, has others than the device's.
  heddle_address weights = device.weights();
  /// If not null, what the time of its calls is added to.
  Profile *profile = nullptr;
};

struct CacheSlots {
  int source = 0, target = 0;
};

/// `function`, unless the model was compiled without it. Throws Error.
heddle_function require(heddle_function function, const char *name);

/// The memory that calls work in. The caches have a fixed size; the rest grows to fit the largest
/// call so far.
class Workspace {
public:
  explicit Workspace(const Model &model, CacheSlots slots = {});

  /// A call with the weights and the caches, and no rows yet.
  [[nodiscard]] heddle_call newCall();
  /// Gives `call` a side's table, and a pool for its rows.
  void bind(heddle_call &call, heddle_domain side, const Table &table);

  /// Says that the source's cache is about to hold megabytes of each of its values.
  void expectManySources();
  void reserveSide(heddle_domain side, int rows, std::size_t tableBytes);
  /// Makes room in `results[index]` for `rows` rows, rounded up to the granule.
  heddle_address reserveResult(int index, int rows, std::size_t rowBytes);
  [[nodiscard]] heddle_address pool(heddle_domain domain) const { return pools[domain].address(); }

  /// For the time of the thread that makes the calls.
  Stopwatch &stopwatch() { return timer; }

private:
  heddle_address reserve(Buffer &buffer, std::uint64_t size);

  Model model;
  CacheSlots slots;
  bool hasManySources = false;
  KernelTimer timer;
  std::array<Buffer, HEDDLE_DOMAINS> pools;
  std::array<Buffer, HEDDLE_SIDES> tables;
  std::array<Buffer, HEDDLE_RESULTS> results;
};

} // namespace heddle::runtime
