#pragma once

#include <Halide.h>

namespace heddle {

/// Makes registers that were allocated for a whole block of GPU threads private to each thread:
///
///     sum[thread * 4 + 1] -> sum[1]
///
/// Halide gives every thread a copy of the whole allocation, and indices that depend on the thread
/// keep that copy in memory. This is valid if each thread touches the same elements in every stage.
class ThreadPrivate : public Halide::Internal::IRMutator {
  using Expr = Halide::Expr;
  using Stmt = Halide::Internal::Stmt;
  using IRMutator::visit;

  Stmt visit(const Halide::Internal::For *op) override;
  Stmt visit(const Halide::Internal::Allocate *op) override;
  Stmt visit(const Halide::Internal::LetStmt *op) override;
  Expr visit(const Halide::Internal::Let *op) override;
  Stmt visit(const Halide::Internal::Store *op) override;
  Expr visit(const Halide::Internal::Load *op) override;

  Expr inFirstThread(const Expr &index) const;

  /// The value of each integer in scope, in the block's first thread.
  std::map<std::string, Expr> values;
  std::set<std::string> blockRegisters;
  bool inThread = false;
};

} // namespace heddle
