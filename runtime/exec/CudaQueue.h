#pragma once

#include "runtime/exec/CudaGpu.h"

#include <span>
#include <vector>

namespace heddle::runtime::cuda {

/// A stream's copies and launches, which run in order while the host goes on. One thread may use it
/// at a time, while it holds a `Gpu::Current`.
class Queue {
public:
  explicit Queue(Gpu &gpu);
  ~Queue() { drain(); }
  Queue(const Queue &) = delete;
  Queue &operator=(const Queue &) = delete;

  /// `from` is free to change on return.
  void upload(Address to, std::span<const std::byte> from);
  /// `to` is filled by the next `wait`.
  void download(std::span<std::byte> to, Address from);
  void run(heddle_function function, const heddle_call &call);
  /// As `run`, but from its second time on a call is one launch of a graph.
  void replay(heddle_function function, const heddle_call &call);
  void wait();
  /// Waits without delivering downloads or reporting failures. It needs no `Gpu::Current`.
  void drain() noexcept;

private:
  struct Download {
    std::span<std::byte> to;
    const std::byte *staged;
  };
  struct Recording {
    heddle_function function;
    heddle_call call;
    /// Null until the call comes again.
    Owned<GraphExec> graph;
  };

  std::span<std::byte> stage(std::size_t size);
  void launch(const heddle_launch &launch);

  Gpu &gpu;
  Owned<Stream> stream;
  Owned<void *> staging;
  /// The bytes of `staging` that queued copies use.
  std::size_t staged = 0;
  std::vector<Download> downloads;
  std::vector<void *> arguments;
  /// The most recently used is last.
  std::vector<Recording> recordings;
};

} // namespace heddle::runtime::cuda
