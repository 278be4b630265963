#pragma once

#include <Halide.h>

namespace heddle {

/// Software-pipelines a loop that copies from device memory to shared memory and then computes on
/// the copy, so that a block no longer waits for memory in each iteration:
///
///                                           ahead = device[0]
///     for i:                                for i:
///       shared = device[i]          ->        shared = ahead; ahead = device[i + 1]
///       barrier; compute; barrier             barrier; compute; barrier
///
/// It also drops the barriers between consecutive copies, which do not depend on each other. Halide
/// has no scheduling directive for either.
class LoadAhead : public Halide::Internal::IRMutator {
  using IRMutator::visit;

  Halide::Internal::Stmt visit(const Halide::Internal::For *op) override;
};

} // namespace heddle
