#include "compiler/link/WasmRewrites.h"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsWebAssembly.h>
#include <llvm/IR/PatternMatch.h>

namespace heddle {
namespace {

namespace pattern = llvm::PatternMatch;

/// Replaces each instruction for which `rewrite` builds a value.
void rewriteEach(
    llvm::Function &function,
    llvm::function_ref<llvm::Value *(llvm::Instruction &, llvm::IRBuilder<> &)> rewrite) {
  for (llvm::Instruction &op : llvm::make_early_inc_range(llvm::instructions(function))) {
    llvm::IRBuilder<> builder(&op);
    if (llvm::Value *replacement = rewrite(op, builder)) {
      op.replaceAllUsesWith(replacement);
      op.eraseFromParent();
    }
  }
}

/// A group of inputs, loaded and repeated, becomes one wide number that is loaded into every lane.
llvm::Value *splatGroup(llvm::Instruction &op, llvm::IRBuilder<> &builder) {
  auto *shuffle = llvm::dyn_cast<llvm::ShuffleVectorInst>(&op);
  auto *load = shuffle ? llvm::dyn_cast<llvm::LoadInst>(shuffle->getOperand(0)) : nullptr;
  if (load == nullptr)
    return nullptr;
  const auto *type = llvm::cast<llvm::FixedVectorType>(load->getType());
  const unsigned group = type->getNumElements(), bits = group * type->getScalarSizeInBits();
  const llvm::ArrayRef<int> mask = shuffle->getShuffleMask();
  const auto repeats = [&](auto each) {
    return each.value() == static_cast<int>(each.index() % group);
  };
  if ((bits != 32 && bits != 64) || mask.size() % group != 0 ||
      !llvm::all_of(llvm::enumerate(mask), repeats))
    return nullptr;
  llvm::Value *number = llvm::IRBuilder<>(load).CreateAlignedLoad(
      builder.getIntNTy(bits), load->getPointerOperand(), load->getAlign());
  return builder.CreateBitCast(builder.CreateVectorSplat(mask.size() / group, number),
                               op.getType());
}

/// An engine calls a function of its own to fill or copy memory, which for a few vectors costs far
/// more than their stores.
void expandShortTransfers(llvm::Function &function) {
  constexpr uint64_t mostBytes = 512;
  for (llvm::Instruction &op : llvm::make_early_inc_range(llvm::instructions(function))) {
    auto *transfer = llvm::dyn_cast<llvm::MemIntrinsic>(&op);
    auto *size = transfer ? llvm::dyn_cast<llvm::ConstantInt>(transfer->getLength()) : nullptr;
    if (size == nullptr || size->isZero() || size->getZExtValue() > mostBytes)
      continue;
    llvm::IRBuilder<> builder(&op);
    auto *type = llvm::FixedVectorType::get(builder.getInt8Ty(), size->getZExtValue());
    auto *copy = llvm::dyn_cast<llvm::MemTransferInst>(transfer);
    llvm::Value *bytes =
        copy ? builder.CreateAlignedLoad(type, copy->getSource(), llvm::Align())
             : builder.CreateVectorSplat(type->getNumElements(),
                                         llvm::cast<llvm::MemSetInst>(transfer)->getValue());
    builder.CreateAlignedStore(bytes, transfer->getDest(), llvm::Align());
    op.eraseFromParent();
  }
}

/// Says that adding a small constant to an address does not wrap, so that a load or a store can do
/// it. Nothing that a kernel touches lies in the lowest part of the stack, which begins at 0.
void markSmallOffsets(llvm::Function &function) {
  constexpr uint64_t mostBytes = 1 << 16;
  for (llvm::Instruction &op : llvm::instructions(function)) {
    auto *address =
        llvm::dyn_cast_if_present<llvm::GetElementPtrInst>(llvm::getLoadStorePointerOperand(&op));
    llvm::APInt offset(32, 0);
    if (address != nullptr && address->accumulateConstantOffset(function.getDataLayout(), offset) &&
        offset.ult(mostBytes))
      address->setNoWrapFlags(llvm::GEPNoWrapFlags::all());
  }
}

llvm::Value *relaxedDot(llvm::IRBuilder<> &builder, llvm::Value *weights, llvm::Value *inputs,
                        llvm::Value *sums) {
  return builder.CreateIntrinsic(llvm::Intrinsic::wasm_relaxed_dot_i8x16_i7x16_add_signed,
                                 {weights, inputs, sums});
}

/// Replaces the operation that `markRelaxedDotProducts` has left.
llvm::Value *selectDotProduct(llvm::Instruction &op, llvm::IRBuilder<> &builder) {
  llvm::Value *weights = nullptr, *inputs = nullptr;
  if (op.getType() != llvm::FixedVectorType::get(builder.getInt8Ty(), 16) ||
      !match(&op, pattern::m_Intrinsic<llvm::Intrinsic::ssub_sat>(pattern::m_Value(weights),
                                                                  pattern::m_Value(inputs))))
    return nullptr;
  llvm::Value *zeros =
      llvm::Constant::getNullValue(llvm::FixedVectorType::get(builder.getInt32Ty(), 4));
  return builder.CreateBitCast(relaxedDot(builder, weights, inputs, zeros), op.getType());
}

/// sums + dot(weights, inputs, 0) -> dot(weights, inputs, sums)
llvm::Value *accumulateInDotProduct(llvm::Instruction &op, llvm::IRBuilder<> &builder) {
  llvm::Value *weights = nullptr, *inputs = nullptr, *sums = nullptr;
  const auto dot = pattern::m_Intrinsic<llvm::Intrinsic::wasm_relaxed_dot_i8x16_i7x16_add_signed>(
      pattern::m_Value(weights), pattern::m_Value(inputs), pattern::m_Zero());
  if (!match(&op,
             pattern::m_c_Add(pattern::m_BitCast(pattern::m_BitCast(dot)), pattern::m_Value(sums))))
    return nullptr;
  return relaxedDot(builder, weights, inputs, sums);
}

/// The fused multiply-add takes exactly four lanes, so other widths are cut or padded to that.
llvm::Value *selectMultiplyAdd(llvm::Instruction &op, llvm::IRBuilder<> &builder) {
  constexpr unsigned width = 4;
  if (!op.getType()->getScalarType()->isFloatTy() ||
      !match(&op, pattern::m_Intrinsic<llvm::Intrinsic::fmuladd>()))
    return nullptr;
  const auto *vector = llvm::dyn_cast<llvm::FixedVectorType>(op.getType());
  const unsigned lanes = vector != nullptr ? vector->getNumElements() : 1;
  llvm::SmallVector<llvm::Value *> parts;
  for (unsigned first = 0; first < lanes; first += width) {
    const unsigned count = std::min(width, lanes - first);
    const auto part = [&](int index) {
      llvm::Value *whole = op.getOperand(index);
      return vector != nullptr ? builder.CreateShuffleVector(
                                     whole, llvm::createSequentialMask(first, count, width - count))
                               : builder.CreateVectorSplat(width, whole);
    };
    parts.push_back(builder.CreateIntrinsic(llvm::Intrinsic::wasm_relaxed_madd,
                                            llvm::FixedVectorType::get(builder.getFloatTy(), width),
                                            {part(0), part(1), part(2)}));
  }
  if (vector == nullptr)
    return builder.CreateExtractElement(parts.front(), uint64_t{0});
  return builder.CreateShuffleVector(parts.size() > 1 ? llvm::concatenateVectors(builder, parts)
                                                      : parts.front(),
                                     llvm::createSequentialMask(0, lanes, 0));
}

} // namespace

void finishWasmCode(llvm::Function &function, const Isa &isa) {
  expandShortTransfers(function);
  rewriteEach(function, splatGroup);
  markSmallOffsets(function);
  if (isa.hasDotProduct())
    for (const auto rewrite : {selectDotProduct, accumulateInDotProduct, selectMultiplyAdd})
      rewriteEach(function, rewrite);
}

} // namespace heddle
