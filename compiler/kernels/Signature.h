// How host code calls a kernel, said without Halide.
#pragma once

#include "dialect/Types.h"

#include <string>
#include <vector>

namespace heddle {

/// A size that is either known now or a field of the `heddle_call`.
struct Size {
  /// Capacity is Rows, rounded up to the granule.
  enum class Kind : std::uint8_t { Fixed, Rows, Capacity, Table, Candidates };

  Kind kind = Kind::Fixed;
  /// The size if it is fixed; else the domain, where one is needed.
  int64_t value = 0;

  Size(int64_t fixed) : value(fixed) {}
  explicit Size(Kind kind, Domain domain = {}) : kind(kind), value(static_cast<int64_t>(domain)) {}
};

struct Dimension {
  Size extent, stride;
};

/// One view of one of a kernel's values.
struct BufferArgument {
  /// Counts the kernel's operands, and then its results.
  unsigned value = 0;
  /// A `halide_type_t`, as the 32 bits that it is in memory.
  uint32_t elementType = 0;
  /// Innermost first.
  std::vector<Dimension> dimensions;
};

/// int symbol(heddle_context *, int32 scalars..., halide_buffer_t *buffers...)
struct Signature {
  std::string symbol;
  std::vector<Size> scalars;
  std::vector<BufferArgument> buffers;
  /// A kernel may have several forms, for calls of up to this many rows. The last has no limit.
  int64_t rowLimit = 0;
};

/// The domain whose rows `kernel`, a function made by the fuse pass, computes.
Domain rowDomainOf(mlir::FunctionType kernel);

} // namespace heddle
