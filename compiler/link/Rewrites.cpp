#include "compiler/link/Rewrites.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsX86.h>

#include <optional>

namespace heddle {
namespace {

/// Halide's prefetches are non-temporal: they bypass the second-level cache, as if each line were
/// read only once. This makes them load into that cache.
void prefetchForKeeping(llvm::Function &function) {
  constexpr unsigned localityOperand = 2, secondLevel = 2;
  for (llvm::Instruction &instruction : llvm::instructions(function))
    if (auto *call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
        call != nullptr && call->getIntrinsicID() == llvm::Intrinsic::prefetch)
      call->setArgOperand(
          localityOperand,
          llvm::ConstantInt::get(call->getOperand(localityOperand)->getType(), secondLevel));
}

/// Whether `value` is added, as it is, to a sum that a loop carries.
bool isAccumulated(llvm::Value *value) {
  return llvm::any_of(value->users(), [](llvm::User *user) {
    return llvm::isa<llvm::PHINode>(user) ||
           (llvm::Operator::getOpcode(user) == llvm::Instruction::Add && isAccumulated(user));
  });
}

/// Has each vpmaddubsw read its weights from memory, if its result is widened at once. LLVM would
/// load them once for all rows of a tile, which takes more instructions, and more registers than
/// there are.
void multiplyBytesFromMemory(llvm::Function &function) {
  constexpr unsigned weightOperand = 1;
  llvm::SmallVector<llvm::Use *> shared;
  for (llvm::Instruction &instruction : llvm::instructions(function))
    if (auto *call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
        call != nullptr && call->getIntrinsicID() == llvm::Intrinsic::x86_avx2_pmadd_ub_sw)
      if (llvm::Use &use = call->getArgOperandUse(weightOperand);
          llvm::isa<llvm::LoadInst>(use) && !use->hasOneUse() && !isAccumulated(call))
        shared.push_back(&use);

  // Weights are never written, so a later load reads the same. Volatile ones are not merged.
  for (llvm::Use *use : shared) {
    auto *own = llvm::cast<llvm::LoadInst>(llvm::cast<llvm::LoadInst>(*use)->clone());
    own->setVolatile(true);
    own->insertBefore(llvm::cast<llvm::Instruction>(use->getUser())->getIterator());
    use->set(own);
  }
}

bool isLooseProduct(llvm::Value *value) {
  auto *op = llvm::dyn_cast<llvm::Instruction>(value);
  return op != nullptr && op->getOpcode() == llvm::Instruction::FMul && op->hasAllowReassoc();
}

/// Whether shuffles have brought a product that is not strict to this lane of `vector`.
bool hasProductIn(llvm::Value *vector, int lane) {
  auto *shuffle = llvm::dyn_cast<llvm::ShuffleVectorInst>(vector);
  if (shuffle == nullptr)
    return isLooseProduct(vector);
  const int from = shuffle->getMaskValue(lane);
  const auto width = static_cast<int>(
      llvm::cast<llvm::FixedVectorType>(shuffle->getOperand(0)->getType())->getNumElements());
  return from >= 0 && hasProductIn(shuffle->getOperand(from / width), from % width);
}

/// LLVM may join p + a and b + q into (p, b) + (a, q). This makes that (p, q) + (a, b).
void gatherProducts(llvm::Instruction &sum, llvm::IRBuilder<> &builder) {
  auto *type = llvm::dyn_cast<llvm::FixedVectorType>(sum.getType());
  llvm::Value *left = sum.getOperand(0), *right = sum.getOperand(1);
  const int lanes = type != nullptr ? static_cast<int>(type->getNumElements()) : 0;
  llvm::SmallVector<int> picks;
  for (int lane = 0; lane < lanes; lane++)
    picks.push_back(hasProductIn(right, lane) ? lanes + lane : lane);
  if (const auto swapped = llvm::count_if(picks, [&](int pick) { return pick >= lanes; });
      swapped == 0 || swapped == lanes)
    return;
  sum.setOperand(0, builder.CreateShuffleVector(left, right, picks));
  sum.setOperand(1, builder.CreateShuffleVector(right, left, picks));
}

using Factors = std::pair<llvm::Value *, llvm::Value *>;

/// The factors of `value`, if it is a product that is not strict. LLVM may have joined, cut or
/// broadcast such products, and the same is then done to their factors.
std::optional<Factors> factorsOf(llvm::Value *value, llvm::IRBuilder<> &builder) {
  auto *op = llvm::dyn_cast<llvm::Instruction>(value);
  if (isLooseProduct(value))
    return Factors(op->getOperand(0), op->getOperand(1));
  if (!llvm::isa_and_present<llvm::ShuffleVectorInst, llvm::InsertElementInst,
                             llvm::ExtractElementInst>(op))
    return std::nullopt;

  llvm::SmallVector<std::optional<Factors>> parts;
  for (llvm::Value *operand : op->operands())
    if (operand->getType()->isFPOrFPVectorTy())
      parts.push_back(factorsOf(operand, builder));
  if (llvm::none_of(parts, [](const auto &part) { return part.has_value(); }))
    return std::nullopt;
  llvm::Instruction *first = op->clone(), *second = op->clone();
  for (const auto [index, part] : llvm::enumerate(parts)) {
    // Any other value is its own product with 1.
    llvm::Value *operand = op->getOperand(index);
    const auto [a, b] =
        part.value_or(Factors(operand, llvm::ConstantFP::get(operand->getType(), 1)));
    first->setOperand(index, a);
    second->setOperand(index, b);
  }
  return Factors(builder.Insert(first), builder.Insert(second));
}

/// A sum with a product that is not strict becomes a fused multiply-add, where the processor has
/// one. So does a difference, as LLVM moves a factor's sign out to the sum.
void fuseMultiplyAdds(llvm::Function &function) {
  for (llvm::Instruction &sum : llvm::make_early_inc_range(llvm::instructions(function))) {
    const bool subtracts = sum.getOpcode() == llvm::Instruction::FSub;
    if (!subtracts && sum.getOpcode() != llvm::Instruction::FAdd)
      continue;
    llvm::IRBuilder<> builder(&sum);
    if (!subtracts)
      gatherProducts(sum, builder);
    for (const unsigned side : {0, 1}) {
      const std::optional<Factors> factors = factorsOf(sum.getOperand(side), builder);
      if (!factors)
        continue;
      auto [a, b] = *factors;
      llvm::Value *c = sum.getOperand(1 - side), *&subtrahend = side == 1 ? a : c;
      if (subtracts)
        subtrahend = builder.CreateFNeg(subtrahend);
      sum.replaceAllUsesWith(
          builder.CreateIntrinsic(llvm::Intrinsic::fmuladd, sum.getType(), {a, b, c}));
      sum.eraseFromParent();
      break;
    }
  }
}

} // namespace

void finishKernelCode(llvm::Function &function) {
  prefetchForKeeping(function);
  multiplyBytesFromMemory(function);
  fuseMultiplyAdds(function);
}

} // namespace heddle
