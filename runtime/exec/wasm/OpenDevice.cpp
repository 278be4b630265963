#include "runtime/exec/OpenDevice.h"

#include <algorithm>
#include <bit>
#include <cstdlib>

namespace heddle::runtime {
namespace {

// Host code reads a call by the offsets that its fields have in heddle itself, with 64-bit
// pointers. Here the padding after a pointer makes up for its size.
static_assert(offsetof(heddle_call, weights) == 8 && offsetof(heddle_call, listener) == 168);

/// The module's own memory and its only thread.
class WasmDevice final : public Device {
public:
  explicit WasmDevice(const heddle_program &program) : program(program) {}

  Buffer allocate(std::uint64_t size, Use /*use*/) override {
    void *start = nullptr;
    const auto bytes = static_cast<std::size_t>(size);
    if (bytes != size ||
        posix_memalign(&start, HEDDLE_BUFFER_ALIGNMENT, std::max<std::size_t>(bytes, 1)) != 0)
      throw OutOfMemory("out of memory: the module cannot grow by {} MiB; a smaller batch, beam or "
                        "length limit needs less",
                        size >> 20);
    return {*this, std::bit_cast<std::uintptr_t>(start), bytes};
  }

  void upload(heddle_address to, std::span<const std::byte> from) override {
    std::ranges::copy(from, inPlace(to));
  }

  void download(std::span<std::byte> to, heddle_address from) override {
    std::copy_n(inPlace(from), to.size(), to.data());
  }

  [[nodiscard]] std::byte *inPlace(heddle_address address) const override {
    return std::bit_cast<std::byte *>(static_cast<std::uintptr_t>(address));
  }

  void run(heddle_function function, const heddle_call &call) override {
    heddle_context context = {.parallel_for = runInOrder, .launch = nullptr};
    if (const int status = function(&context, &call); status != 0)
      throw Error("the model's code failed with status {}", status);
  }

  [[nodiscard]] heddle_address weights() const override {
    return std::bit_cast<std::uintptr_t>(program.weights.data);
  }

  [[nodiscard]] bool isGpu() const override { return false; }

private:
  static int runInOrder(heddle_context *context, heddle_loop_body body, int first, int count,
                        std::uint8_t *closure) {
    for (int index = first; index < first + count; ++index)
      if (const int status = body(context, index, closure); status != 0)
        return status;
    return 0;
  }

  void release(heddle_address address, std::size_t /*size*/) noexcept override {
    std::free(inPlace(address));
  }

  const heddle_program &program;
};

} // namespace

std::unique_ptr<Device> openDevice(const heddle_program &program,
                                   const heddle_variant & /*variant*/, int /*threads*/) {
  return std::make_unique<WasmDevice>(program);
}

} // namespace heddle::runtime
