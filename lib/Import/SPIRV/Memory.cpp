//===- Memory.cpp - Pointers, loads and stores ----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Instructions.h"

#include "llvm/Support/Alignment.h"

using namespace coral;
using namespace coral::spirv;
namespace arith = mlir::arith;

static bool isPhysical(const Object &pointer) {
  return pointer.type->storage == spv::StorageClassPhysicalStorageBuffer;
}

LogicalResult spirv::checkWritable(Site &s, const Object &pointer) {
  auto type = dyn_cast<ir::PointerType>(pointer.scalars[0].getType());
  if (type && (pointer.access.isReadOnly ||
               llvm::is_contained({ir::Space::Uniform, ir::Space::PushConstant,
                                   ir::Space::Constant},
                                  type.getSpace())))
    return s.emitError() << "this writes to memory that is declared read-only";
  return success();
}

//===----------------------------------------------------------------------===//
// Access chains
//===----------------------------------------------------------------------===//

/// An index as the dialect takes it. Only one without a count can be negative.
static Value getIndex(Emitter &e, const Object &index, bool isChecked) {
  Value value = index.scalars[0];
  unsigned width = isChecked && index.type->size <= 4 ? 32 : 64;
  return e.resize(value, e.builder.getIntegerType(width),
                  Signedness(index.type->isSigned));
}

static LogicalResult step(Site &s, Place &place, size_t operand) {
  Emitter &e = s.e;
  const DataType &type = *place.access.type;
  std::optional<uint64_t> known = s.getConstant(operand);
  if (known && *known < type.getNumParts()) {
    place = place.getPart(e, *known);
    return success();
  }
  if (!type.isSequence() || s.args[operand]->type->kind != DataType::Int)
    return s.mismatch();

  // Nothing says where the memory behind a buffer address ends.
  ir::Space space = ir::getSpace(place.pointer);
  Value count;
  if (space != ir::Space::Physical && type.kind != DataType::RuntimeArray)
    count = e.intConstant(e.builder.getI32Type(), type.count);
  else if (type.stride &&
           (space == ir::Space::Storage || space == ir::Space::Uniform))
    count = e.create<ir::ArrayLengthOp>(place.pointer, type.stride);
  else if (space != ir::Space::Physical)
    return s.emitError() << "a runtime-sized array must lie in a buffer and "
                            "have a stride";
  Value index = getIndex(e, *s.args[operand], count != nullptr);
  place = {e.create<ir::IndexOp>(place.pointer, index, type.stride, count),
           place.access.getPart(type.getPart(1))};
  return success();
}

/// The first index of OpPtrAccessChain, which moves to a neighbour of the
/// object.
static LogicalResult stepAside(Site &s, Place &place) {
  if (s.args[1]->type->kind != DataType::Int)
    return s.mismatch();
  if (s.getConstant(1) == 0)
    return success();
  const DataType &type = *place.access.type;
  uint64_t stride = s.types.getPointerStride(*s.args[0]->type, type);
  if (stride % type.alignment)
    return s.emitError() << "the pointer's ArrayStride of " << stride
                         << " would leave its scalars misaligned";
  Value index =
      s.e.resize(s[1][0], s.e.builder.getI64Type(), Signedness::Signed);
  place.pointer =
      s.e.create<ir::IndexOp>(place.pointer, index, stride, Value());
  place.access.alignment = llvm::MinAlign(place.access.alignment, stride);
  return success();
}

static LogicalResult importAccessChain(Site &s, bool stepsAside) {
  const Object &base = *s.args[0];
  if (base.type->kind != DataType::Pointer ||
      base.type->storage != s.getType().storage)
    return s.mismatch();
  Place place = dereference(s.e, base);
  if (stepsAside && failed(stepAside(s, place)))
    return failure();
  for (size_t i = 1 + stepsAside; i < s.args.size(); ++i)
    if (failed(step(s, place, i)))
      return failure();
  s.result.access = place.access;
  s.result.scalars = {isPhysical(base)
                          ? s.e.create<ir::PtrToIntOp>(place.pointer)
                          : place.pointer};
  return success();
}

static LogicalResult importArrayLength(Site &s) {
  if (failed(s.check("I:p")))
    return failure();
  Place block = dereference(s.e, *s.args[0]);
  if (isPhysical(*s.args[0]))
    return s.emitError() << "an array behind a buffer address has no length";
  uint32_t member = s.inst.operands[1];
  if (member >= block.access.type->members.size())
    return s.mismatch();
  Place array = block.getPart(s.e, member);
  Value length =
      s.e.create<ir::ArrayLengthOp>(array.pointer, array.access.type->stride);
  s.result.scalars = {
      s.e.resize(length, s.getType().scalar, Signedness::Unsigned)};
  return success();
}

//===----------------------------------------------------------------------===//
// Loads and stores
//===----------------------------------------------------------------------===//

/// The place of a pointer operand under the memory operands at the front of
/// `words`, which are dropped from it.
static Place getAccessedPlace(Site &s, size_t operand,
                              ArrayRef<uint32_t> &words) {
  Place place = dereference(s.e, *s.args[operand]);
  uint32_t mask = words.empty() ? 0 : words.consume_front();
  uint32_t promised = 1;
  if (mask & spv::MemoryAccessAlignedMask)
    promised = std::max(words.consume_front(), 1u);
  // glslang promises the alignment of a buffer for each element in it, so the
  // promise counts only as far as the strides bear it out.
  place.access.alignment = llvm::MinAlign(place.access.alignment, promised);

  uint32_t scoped = mask & (spv::MemoryAccessMakePointerAvailableMask |
                            spv::MemoryAccessMakePointerVisibleMask);
  words = words.drop_front(std::popcount(scoped));
  // All of a workgroup sees the same workgroup memory anyway.
  bool isCoherent = mask & spv::MemoryAccessNonPrivatePointerMask &&
                    ir::getSpace(place.pointer) != ir::Space::Workgroup;
  place.access.isVolatile |= isCoherent || mask & spv::MemoryAccessVolatileMask;
  return place;
}

static bool pointsTo(const Object &pointer, const DataType &type) {
  return pointer.type->kind == DataType::Pointer &&
         haveSameShape(*pointer.access.type, type);
}

static LogicalResult importLoad(Site &s) {
  if (!pointsTo(*s.args[0], s.getType()))
    return s.mismatch();
  ArrayRef<uint32_t> words = s.inst.operands.drop_front();
  s.result = load(s.e, getAccessedPlace(s, 0, words), s.getType());
  return success();
}

static LogicalResult importStore(Site &s) {
  if (!pointsTo(*s.args[0], *s.args[1]->type))
    return s.mismatch();
  if (failed(checkWritable(s, *s.args[0])))
    return failure();
  ArrayRef<uint32_t> words = s.inst.operands.drop_front(2);
  store(s.e, *s.args[1], getAccessedPlace(s, 0, words));
  return success();
}

static LogicalResult importCopy(Site &s) {
  const Object &source = *s.args[1];
  if (source.type->kind != DataType::Pointer ||
      !pointsTo(*s.args[0], *source.access.type))
    return s.mismatch();
  if (failed(checkWritable(s, *s.args[0])) ||
      failed(checkValueType(s.module, s.inst, *source.access.type)))
    return failure();
  // One set of memory operands serves both pointers.
  ArrayRef<uint32_t> all = s.inst.operands.drop_front(2), words = all;
  Place target = getAccessedPlace(s, 0, words);
  copy(s.e, getAccessedPlace(s, 1, words.empty() ? all : words), target);
  return success();
}

//===----------------------------------------------------------------------===//
// Comparisons
//===----------------------------------------------------------------------===//

static Value getAddress(Emitter &e, Value pointer) {
  if (!isa<ir::PointerType>(pointer.getType()))
    return pointer;
  return e.create<ir::PtrToIntOp>(pointer);
}

static LogicalResult importPointerComparison(Site &s,
                                             arith::CmpIPredicate predicate) {
  return s.map("B:pp", [&](ScalarsRef x) {
    Value left = getAddress(s.e, x[0]);
    return s.e.create<arith::CmpIOp>(predicate, left, getAddress(s.e, x[1]));
  });
}

static LogicalResult importPointerDifference(Site &s) {
  Emitter &e = s.e;
  return s.map("I:pp", [&](ScalarsRef x) {
    const Object &pointer = *s.args[0];
    uint64_t stride =
        s.types.getPointerStride(*pointer.type, *pointer.access.type);
    Value left = getAddress(e, x[0]);
    Value bytes = e.sub(left, getAddress(e, x[1]));
    Value steps = e.create<arith::DivSIOp>(
        bytes, e.intConstant(bytes.getType(), std::max<uint64_t>(stride, 1)));
    return e.resize(steps, s.getType().scalar, Signedness::Signed);
  });
}

Outcome spirv::importMemory(Site &s) {
  switch (s.inst.opcode) {
  case spv::OpAccessChain:
  case spv::OpInBoundsAccessChain:
    return importAccessChain(s, /*stepsAside=*/false);
  case spv::OpPtrAccessChain:
  case spv::OpInBoundsPtrAccessChain:
    return importAccessChain(s, /*stepsAside=*/true);
  case spv::OpArrayLength:
    return importArrayLength(s);
  case spv::OpLoad:
    return importLoad(s);
  case spv::OpStore:
    return importStore(s);
  case spv::OpCopyMemory:
    return importCopy(s);
  case spv::OpPtrEqual:
    return importPointerComparison(s, arith::CmpIPredicate::eq);
  case spv::OpPtrNotEqual:
    return importPointerComparison(s, arith::CmpIPredicate::ne);
  case spv::OpPtrDiff:
    return importPointerDifference(s);
  default:
    return std::nullopt;
  }
}
