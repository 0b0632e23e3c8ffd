//===- Memory.cpp - Pointers, loads and stores ----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "KernelLowering.h"

using namespace mlir;
using namespace coral::ir;

namespace coral::conversion {

/// No device has this much for one variable, and every offset fits an i32.
static constexpr uint64_t maxVariableBytes = 1 << 30;

/// The variable that `pointer` lies in at a constant offset, or null.
static std::pair<AddressOfOp, uint64_t> findVariable(Value pointer) {
  uint64_t offset = 0;
  while (auto member = pointer.getDefiningOp<OffsetOp>()) {
    offset += member.getBytes();
    pointer = member.getBase();
  }
  return {pointer.getDefiningOp<AddressOfOp>(), offset};
}

static LogicalResult checkSize(Location loc, uint64_t size) {
  if (size <= maxVariableBytes)
    return success();
  return emitError(loc) << "a variable of " << size
                        << " bytes is too large; use a storage buffer";
}

LogicalResult KernelLowering::checkPointers(Operation *op) {
  if (auto length = dyn_cast<ArrayLengthOp>(op);
      length && !findVariable(length.getArray()).first)
    return emitError(op->getLoc(), "cannot find the length of an array whose "
                                   "binding is chosen at run time");
  if (auto variable = dyn_cast<VariableOp>(op))
    return checkSize(op->getLoc(), variable.getSize());
  if (auto address = dyn_cast<AddressOfOp>(op))
    if (auto global =
            module.symbols.lookup<ir::GlobalOp>(address.getVariable()))
      return checkSize(global.getLoc(), global.getSize());
  return success();
}

/// A buffer address comes from outside, so nothing is assumed about it.
static LLVM::GEPNoWrapFlags getNoWrapFlags(Value pointer) {
  if (getSpace(pointer) == Space::Physical)
    return LLVM::GEPNoWrapFlags::none;
  return LLVM::GEPNoWrapFlags::inbounds | LLVM::GEPNoWrapFlags::nuw;
}

Value KernelLowering::addBytes(Value source, uint64_t bytes) {
  Value base = get(source);
  if (bytes == 0)
    return base;
  return emit<LLVM::GEPOp>(base.getType(), b.getI8Type(), base,
                           ValueRange(constant(b.getI64Type(), bytes)),
                           getNoWrapFlags(source));
}

Value KernelLowering::lowerAddressOf(AddressOfOp op) {
  Operation *symbol = module.symbols.lookup(op.getVariable());
  if (auto binding = dyn_cast<BindingOp>(symbol)) {
    congruences[op] = {binary::bindingAlignment};
    const BindingUse &use = interface.getUse(binding);
    Value param = kernel.getArgument(use.param);
    if (!use.isPassedByValue)
      return param;
    return emit<LLVM::AddrSpaceCastOp>(
        LLVM::LLVMPointerType::get(b.getContext(), Parameters), param);
  }

  LLVM::GlobalOp global;
  if (auto table = dyn_cast<TableOp>(symbol)) {
    PointerUses uses;
    uses.collect(op);
    const Uniformity &guess = getUniformity(Uniformity::Mode::Guess);
    global = module.getTable(
        table, llvm::all_of(uses.accesses, [&](AccessOpInterface access) {
          return guess.isUniform(access.getPointer());
        }));
  } else {
    global = module.getWorkgroupVariable(cast<ir::GlobalOp>(symbol));
  }
  congruences[op] = {*global.getAlignment()};
  return emit<LLVM::AddressOfOp>(global);
}

Value KernelLowering::lowerIndex(IndexOp op) {
  Congruence known = congruences.lookup(op.getBase());
  if (std::optional<uint64_t> fixed = getConstantBits(op.getIndex()))
    known.offset += *fixed * op.getStride();
  else
    known.alignment = llvm::MinAlign(known.alignment, op.getStride());
  congruences[op] = known;

  Value base = get(op.getBase()), index = get(op.getIndex());
  LLVM::GEPNoWrapFlags flags = getNoWrapFlags(op);
  if (index.getType().isInteger(32))
    index = emit<LLVM::ZExtOp>(b.getI64Type(), index);
  else if (!op.getCount())
    flags = LLVM::GEPNoWrapFlags::none;
  return emit<LLVM::GEPOp>(
      base.getType(), LLVM::LLVMArrayType::get(b.getI8Type(), op.getStride()),
      base, ValueRange(index), flags);
}

Value KernelLowering::lowerArrayLength(ArrayLengthOp op) {
  auto [address, offset] = findVariable(op.getArray());
  const BindingUse &use =
      interface.getUse(module.symbols.lookup<BindingOp>(address.getVariable()));
  Value &length = lengths[{use.param, offset, op.getStride()}];
  if (length)
    return length;

  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPoint(kernel.front().getTerminator());
  Type i64 = b.getI64Type();
  Value bytes = kernel.getArgument(use.param + 1);
  if (offset > use.binding.leastBytes)
    bytes = emit<LLVM::UMaxOp>(bytes, constant(i64, offset));
  if (offset)
    bytes = emit<LLVM::SubOp>(bytes, constant(i64, offset),
                              LLVM::IntegerOverflowFlags::nuw);
  Value count = emit<LLVM::UDivOp>(bytes, constant(i64, op.getStride()));
  count = emit<LLVM::UMinOp>(count, constant(i64, UINT32_MAX));
  return length = emit<LLVM::TruncOp>(b.getI32Type(), count);
}

bool KernelLowering::lowerPointer(Operation *op) {
  Value result;
  if (auto address = dyn_cast<AddressOfOp>(op)) {
    result = lowerAddressOf(address);
  } else if (auto element = dyn_cast<IndexOp>(op)) {
    result = lowerIndex(element);
  } else if (auto member = dyn_cast<OffsetOp>(op)) {
    Congruence known = congruences.lookup(member.getBase());
    congruences[member] = {known.alignment, known.offset + member.getBytes()};
    result = addBytes(member.getBase(), member.getBytes());
  } else if (auto length = dyn_cast<ArrayLengthOp>(op)) {
    result = lowerArrayLength(length);
  } else if (auto variable = dyn_cast<VariableOp>(op)) {
    unsigned alignment =
        getVariableAlignment(variable.getSize(), variable.getAlignment());
    congruences[variable] = {alignment};
    OpBuilder::InsertionGuard guard(b);
    b.setInsertionPoint(kernel.front().getTerminator());
    result = emit<LLVM::AllocaOp>(
        convertType(variable.getType()),
        LLVM::LLVMArrayType::get(b.getI8Type(), variable.getSize()), i32(1),
        alignment);
  } else {
    return false;
  }
  values[op->getResult(0)] = result;
  return true;
}

KernelLowering::Access
KernelLowering::getAccess(AccessOpInterface op, Type type, uint64_t offset,
                          std::optional<uint32_t> promised) {
  Congruence known = congruences.lookup(op.getPointer());
  unsigned inferred = llvm::MinAlign(known.alignment, known.offset + offset);
  return {addBytes(op.getPointer(), offset),
          op.getGuard() ? get(op.getGuard()) : Value(),
          std::max({inferred, getStoreSize(type), promised.value_or(1)})};
}

Value KernelLowering::wrapInVector(Value scalar) {
  return emit<LLVM::BitcastOp>(VectorType::get(1, scalar.getType()), scalar);
}

Value KernelLowering::lowerLoad(LoadOp op) {
  bool isBool = op.getType().isInteger(1);
  Type type = isBool ? b.getI8Type() : convertType(op.getType());
  Access access =
      getAccess(op, op.getType(), op.getOffset(), op.getAlignment());
  Value value;
  if (access.guard) {
    auto vector = VectorType::get(1, type);
    Value mask = wrapInVector(access.guard);
    value = emit<LLVM::MaskedLoadOp>(vector, access.address, mask,
                                     Value(emit<LLVM::ZeroOp>(vector)),
                                     access.alignment);
    value = emit<LLVM::ExtractElementOp>(value, i32(0));
  } else {
    value = emit<LLVM::LoadOp>(type, access.address, access.alignment);
  }
  if (isBool)
    return emit<LLVM::ICmpOp>(LLVM::ICmpPredicate::ne, value,
                              constant(type, 0));
  return value;
}

void KernelLowering::lowerStore(StoreOp op) {
  Access access =
      getAccess(op, op.getValue().getType(), op.getOffset(), op.getAlignment());
  Value value = get(op.getValue());
  if (value.getType().isInteger(1))
    value = emit<LLVM::ZExtOp>(b.getI8Type(), value);
  if (!access.guard) {
    emit<LLVM::StoreOp>(value, access.address, access.alignment);
    return;
  }
  value = wrapInVector(value);
  emit<LLVM::MaskedStoreOp>(value, access.address, wrapInVector(access.guard),
                            b.getI32IntegerAttr(access.alignment));
}

bool KernelLowering::lowerAccess(Operation *op) {
  if (auto load = dyn_cast<LoadOp>(op))
    values[load] = lowerLoad(load);
  else if (auto store = dyn_cast<StoreOp>(op))
    lowerStore(store);
  else
    return false;
  return true;
}

} // namespace coral::conversion
