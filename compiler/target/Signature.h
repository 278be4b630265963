// How host code calls a kernel, said without Halide.
#pragma once

#include "dialect/ir/Types.h"

#include <string>
#include <vector>

namespace heddle {

/// A size that is known now, or that the host code has at hand.
struct Size {
  /// Capacity is Rows, rounded up to the granule. An Operand is a scalar that the kernel is given.
  enum class Kind : std::uint8_t { Fixed, Rows, Capacity, Table, Candidates, Scored, Operand };

  Kind kind = Kind::Fixed;
  /// The size if it is fixed; else the domain or the operand, where one is needed.
  int64_t value = 0;

  Size(int64_t fixed) : value(fixed) {}
  explicit Size(Kind kind, Domain domain = {}) : kind(kind), value(static_cast<int64_t>(domain)) {}
  Size(Kind kind, unsigned operand) : kind(kind), value(operand) {}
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

/// The rows that `kernel`, a function made by the fuse pass, goes through.
Size rowCountOf(mlir::FunctionType kernel);

} // namespace heddle
