// The process group of a trainer that was built with --mpi. Nothing else depends on MPI. A call
// that fails ends the whole job, as is MPI's default.

#include "runtime/support/Error.h"
#include "runtime/training/loop/ProcessGroup.h"

#include <mpi.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <thread>

namespace heddle::runtime {
namespace {

class MpiGroup final : public ProcessGroup {
public:
  MpiGroup() {
    int support = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &support);
    if (support < MPI_THREAD_SERIALIZED)
      throw Error("this MPI lacks MPI_THREAD_SERIALIZED, which the trainer needs");
    MPI_Comm_rank(MPI_COMM_WORLD, &index);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    MPI_Comm machine = MPI_COMM_NULL;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
    MPI_Comm_size(machine, &localRanks);
    MPI_Comm_free(&machine);
  }

  ~MpiGroup() override {
    barrier();
    MPI_Finalize();
  }

  [[nodiscard]] int rank() const override { return index; }
  [[nodiscard]] int size() const override { return ranks; }
  [[nodiscard]] int localSize() const override { return localRanks; }

  void allReduce(std::span<float> numbers) override { sumAs(MPI_FLOAT, numbers); }
  void allReduce(std::span<double> numbers) override { sumAs(MPI_DOUBLE, numbers); }

  void broadcast(std::span<std::byte> bytes) override {
    inMessages(bytes, [](void *data, int count) {
      MPI_Bcast(data, count, MPI_BYTE, /*root=*/0, MPI_COMM_WORLD);
    });
  }

  void abort() override { MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE); }

private:
  /// Waits for the others. MPI would spin, on a core that kernels or the root could use.
  static void barrier() {
    using namespace std::chrono_literals;
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Ibarrier(MPI_COMM_WORLD, &request);
    const auto start = std::chrono::steady_clock::now();
    for (int done = 0; MPI_Test(&request, &done, MPI_STATUS_IGNORE), done == 0;)
      if (const auto waited = std::chrono::steady_clock::now() - start; waited > 100us)
        std::this_thread::sleep_for(std::min<std::chrono::nanoseconds>(waited / 16, 5ms));
  }

  /// Cuts a large array into several messages, since MPI's counts are ints, and some of its
  /// algorithms copy the whole message.
  template <class T, class Send>
  static void inMessages(std::span<T> all, Send send) {
    constexpr std::size_t most = (16 << 20) / sizeof(T);
    barrier();
    for (std::size_t done = 0; done < all.size(); done += most)
      send(&all[done], static_cast<int>(std::min(most, all.size() - done)));
  }

  template <class T>
  static void sumAs(MPI_Datatype type, std::span<T> numbers) {
    inMessages(numbers, [&](void *data, int count) {
      MPI_Allreduce(MPI_IN_PLACE, data, count, type, MPI_SUM, MPI_COMM_WORLD);
    });
  }

  int index = 0, ranks = 1, localRanks = 1;
};

} // namespace

std::unique_ptr<ProcessGroup> joinProcessGroup() { return std::make_unique<MpiGroup>(); }

} // namespace heddle::runtime
