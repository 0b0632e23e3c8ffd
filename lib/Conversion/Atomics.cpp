//===- Atomics.cpp - Atomic accesses --------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The waist has only the atomics that GPUs have; the others are built of them.
//
//===----------------------------------------------------------------------===//

#include "KernelLowering.h"

using namespace mlir;
using namespace coral::ir;

namespace coral::conversion {

using LLVM::AtomicBinOp;

static constexpr auto relaxed = LLVM::AtomicOrdering::monotonic;

/// A new block after the current one. The insertion point stays.
Block *KernelLowering::appendBlock(TypeRange arguments) {
  OpBuilder::InsertionGuard guard(b);
  return b.createBlock(
      &kernel.getBody(), std::next(b.getInsertionBlock()->getIterator()),
      arguments, SmallVector<Location>(arguments.size(), b.getUnknownLoc()));
}

Value KernelLowering::emitFloatExtreme(AtomicRmwOp op, StringRef scope) {
  Type real = op.getType();
  Type bits = b.getIntegerType(real.getIntOrFloatBitWidth());
  Value address = get(op.getPointer());
  Block *done = appendBlock(), *retry = appendBlock(bits);
  Value first = emit<LLVM::LoadOp>(bits, address, getStoreSize(bits), false,
                                   false, false, false, relaxed, scope);
  emit<LLVM::BrOp>(first, retry);

  b.setInsertionPointToEnd(retry);
  Value old = emit<LLVM::BitcastOp>(real, retry->getArgument(0));
  Value extreme =
      callIntrinsic(op.getCombiner() == Combiner::FMin ? "llvm.minimumnum"
                                                       : "llvm.maximumnum",
                    real, {old, get(op.getValue())});
  Value outcome = emit<LLVM::AtomicCmpXchgOp>(
      address, retry->getArgument(0), emit<LLVM::BitcastOp>(bits, extreme),
      relaxed, relaxed, scope);
  Value seen = emit<LLVM::ExtractValueOp>(outcome, 0);
  emit<LLVM::CondBrOp>(emit<LLVM::ExtractValueOp>(outcome, 1), done, retry,
                       ValueRange(seen));
  b.setInsertionPointToEnd(done);
  return old;
}

Value KernelLowering::emitUpdate(AtomicRmwOp op, StringRef scope) {
  Type type = op.getType();
  bool isFloat = isa<FloatType>(type);
  Value value = get(op.getValue());
  auto update = [&](AtomicBinOp kind, Value operand) -> Value {
    return emit<LLVM::AtomicRMWOp>(kind, get(op.getPointer()), operand, relaxed,
                                   scope);
  };
  switch (op.getCombiner()) {
  case Combiner::Add:
    return update(isFloat ? AtomicBinOp::fadd : AtomicBinOp::add, value);
  case Combiner::Sub:
    if (isFloat)
      return update(AtomicBinOp::fadd, emit<LLVM::FNegOp>(value));
    return update(AtomicBinOp::add,
                  emit<LLVM::SubOp>(constant(type, 0), value));
  case Combiner::And:
    return update(AtomicBinOp::_and, value);
  case Combiner::Or:
    return update(AtomicBinOp::_or, value);
  case Combiner::Xor:
    return update(AtomicBinOp::_xor, value);
  case Combiner::SMin:
    return update(AtomicBinOp::min, value);
  case Combiner::SMax:
    return update(AtomicBinOp::max, value);
  case Combiner::UMin:
    return update(AtomicBinOp::umin, value);
  case Combiner::UMax:
    return update(AtomicBinOp::umax, value);
  case Combiner::FMin:
  case Combiner::FMax:
    return emitFloatExtreme(op, scope);
  case Combiner::Exchange:
    if (!isFloat)
      return update(AtomicBinOp::xchg, value);
    value = emit<LLVM::BitcastOp>(
        b.getIntegerType(type.getIntOrFloatBitWidth()), value);
    return emit<LLVM::BitcastOp>(type, update(AtomicBinOp::xchg, value));
  case Combiner::Mul:
    break;
  }
  llvm_unreachable("the verifier refuses this combiner");
}

/// Null for a store.
Value KernelLowering::emitAtomic(AccessOpInterface op) {
  StringRef scope =
      getSpace(op.getPointer()) == Space::Workgroup ? "block" : "device";
  Value address = get(op.getPointer());
  if (auto update = dyn_cast<AtomicRmwOp>(*op))
    return emitUpdate(update, scope);
  if (auto swap = dyn_cast<AtomicCasOp>(*op)) {
    Value outcome = emit<LLVM::AtomicCmpXchgOp>(
        address, get(swap.getExpected()), get(swap.getValue()), relaxed,
        relaxed, scope);
    return emit<LLVM::ExtractValueOp>(outcome, 0);
  }
  if (auto load = dyn_cast<AtomicLoadOp>(*op))
    return emit<LLVM::LoadOp>(load.getType(), address,
                              getStoreSize(load.getType()), false, false, false,
                              false, relaxed, scope);
  Value value = get(cast<AtomicStoreOp>(*op).getValue());
  emit<LLVM::StoreOp>(value, address, getStoreSize(value.getType()), false,
                      false, false, relaxed, scope);
  return nullptr;
}

bool KernelLowering::lowerAtomic(Operation *op) {
  if (!isa<AtomicLoadOp, AtomicStoreOp, AtomicRmwOp, AtomicCasOp>(op))
    return false;
  auto access = cast<AccessOpInterface>(op);
  if (!access.getGuard()) {
    if (Value result = emitAtomic(access))
      values[op->getResult(0)] = result;
    return true;
  }

  Block *rest = appendBlock(op->getResultTypes()), *inRange = appendBlock();
  SmallVector<Value, 1> skipped, done;
  for (Type type : op->getResultTypes())
    skipped.push_back(constant(b.getZeroAttr(type)));
  emit<LLVM::CondBrOp>(get(access.getGuard()), inRange, rest, skipped);
  b.setInsertionPointToEnd(inRange);
  if (Value result = emitAtomic(access)) {
    done.push_back(result);
    values[op->getResult(0)] = rest->getArgument(0);
  }
  emit<LLVM::BrOp>(done, rest);
  b.setInsertionPointToEnd(rest);
  return true;
}

} // namespace coral::conversion
