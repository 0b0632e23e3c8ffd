//===- Objects.cpp - Values, and how they move through memory -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Objects.h"

#include "llvm/Support/Alignment.h"

using namespace coral;
using namespace coral::spirv;
namespace arith = mlir::arith;
namespace cf = mlir::cf;

Access Access::getPart(const DataType::Member &part) const {
  return {part.type, isVolatile || part.isVolatile,
          isReadOnly || part.isReadOnly,
          uint32_t(llvm::MinAlign(alignment, part.offset))};
}

Place Place::getPart(Emitter &e, uint32_t index) const {
  DataType::Member part = access.type->getPart(index);
  return {part.offset ? e.create<ir::OffsetOp>(pointer, part.offset) : pointer,
          access.getPart(part)};
}

Place spirv::dereference(Emitter &e, const Object &object) {
  Value pointer = object.scalars[0];
  if (auto address = pointer.getDefiningOp<ir::PtrToIntOp>();
      address && ir::getSpace(address.getPointer()) == ir::Space::Physical)
    pointer = address.getPointer();
  else if (!isa<ir::PointerType>(pointer.getType()))
    pointer = e.create<ir::IntToPtrOp>(
        ir::PointerType::get(e.loc.getContext(), ir::Space::Physical), pointer);
  return {pointer, object.access};
}

Place spirv::allocate(Emitter &e, const DataType &type) {
  uint64_t size =
      llvm::alignTo(std::max<uint64_t>(type.size, 1), type.alignment);
  return {e.create<ir::VariableOp>(size, type.alignment), {&type}};
}

mlir::Block *spirv::appendBlock(Emitter &e, mlir::TypeRange arguments) {
  mlir::Block &block = e.builder.getBlock()->getParent()->emplaceBlock();
  for (mlir::Type type : arguments)
    block.addArgument(type, e.loc);
  return &block;
}

bool spirv::haveSameShape(const DataType &a, const DataType &b) {
  if (a.id == b.id)
    return true;
  if (a.kind != b.kind || a.getNumParts() != b.getNumParts())
    return false;
  if (a.isSequence())
    return haveSameShape(*a.element, *b.element);
  return a.scalar == b.scalar &&
         llvm::equal(a.members, b.members, [](const auto &x, const auto &y) {
           return haveSameShape(*x.type, *y.type);
         });
}

bool spirv::haveSameLayout(const DataType &a, const DataType &b) {
  // Only a structure's member can give a matrix another layout than its type's.
  return !a.isSequence() || !b.isSequence() ||
         (a.stride == b.stride && haveSameLayout(*a.element, *b.element));
}

//===----------------------------------------------------------------------===//
// Scalars
//===----------------------------------------------------------------------===//

/// Whether an access must reach the memory that other invocations see.
static bool isAtomic(const Place &place, const DataType::Member &scalar) {
  return (place.access.isVolatile || scalar.isVolatile) &&
         scalar.type->kind != DataType::Bool &&
         llvm::is_contained(
             {ir::Space::Workgroup, ir::Space::Storage, ir::Space::Physical},
             ir::getSpace(place.pointer));
}

/// Passes on the alignment of a buffer address, which nothing can infer.
template <typename AccessOp>
static AccessOp promiseAlignment(AccessOp op, const Place &place,
                                 const DataType::Member &scalar) {
  uint32_t alignment = place.access.getPart(scalar).alignment;
  if (ir::getSpace(place.pointer) == ir::Space::Physical &&
      alignment > scalar.type->size)
    op.setAlignment(alignment);
  return op;
}

static Value loadScalar(Emitter &e, const Place &place,
                        const DataType::Member &scalar) {
  mlir::Type type = scalar.type->scalar;
  if (isAtomic(place, scalar))
    return e.create<ir::AtomicLoadOp>(
        type, e.create<ir::OffsetOp>(place.pointer, scalar.offset));
  return promiseAlignment(
      e.create<ir::LoadOp>(type, place.pointer, scalar.offset), place, scalar);
}

static void storeScalar(Emitter &e, Value value, const Place &place,
                        const DataType::Member &scalar) {
  if (isAtomic(place, scalar))
    e.create<ir::AtomicStoreOp>(
        value, e.create<ir::OffsetOp>(place.pointer, scalar.offset));
  else
    promiseAlignment(e.create<ir::StoreOp>(value, place.pointer, scalar.offset),
                     place, scalar);
}

//===----------------------------------------------------------------------===//
// Whole objects
//===----------------------------------------------------------------------===//

Object spirv::load(Emitter &e, const Place &source, const DataType &type) {
  Object result{&type};
  if (type.isLarge()) {
    Place snapshot = allocate(e, type);
    copy(e, source, snapshot);
    result.memory = snapshot.pointer;
    return result;
  }
  source.access.type->forEachScalar([&](const DataType::Member &scalar) {
    result.scalars.push_back(loadScalar(e, source, scalar));
  });
  return result;
}

void spirv::store(Emitter &e, const Object &value, const Place &target) {
  if (value.memory)
    return copy(e, {value.memory, {value.type}}, target);
  target.access.type->forEachScalar([&](const DataType::Member &scalar) {
    storeScalar(e, value.scalars[scalar.firstScalar], target, scalar);
  });
}

static void copyElements(Emitter &e, const Place &source, const Place &target) {
  mlir::Type i32 = e.builder.getI32Type();
  mlir::Block *body = appendBlock(e, i32), *exit = appendBlock(e);
  e.create<cf::BranchOp>(body, e.zero(i32));
  e.builder.setInsertionPointToEnd(body);
  Value index = body->getArgument(0);
  auto getElement = [&](const Place &array) {
    const DataType &type = *array.access.type;
    return Place{
        e.create<ir::IndexOp>(array.pointer, index, type.stride, Value()),
        array.access.getPart(type.getPart(1))};
  };
  Place from = getElement(source);
  copy(e, from, getElement(target));
  Value next = e.add(index, e.intConstant(i32, 1));
  Value more =
      e.create<arith::CmpIOp>(arith::CmpIPredicate::ult, next,
                              e.intConstant(i32, source.access.type->count));
  e.create<cf::CondBranchOp>(more, body, next, exit, mlir::ValueRange());
  e.builder.setInsertionPointToEnd(exit);
}

void spirv::copy(Emitter &e, const Place &source, const Place &target) {
  const DataType &type = *source.access.type;
  if (!type.isLarge())
    return store(e, load(e, source, type), target);
  if (type.isDense && target.access.type->isDense &&
      !source.access.isVolatile && !target.access.isVolatile) {
    e.create<ir::CopyOp>(source.pointer, target.pointer,
                         uint32_t(type.scalarCount), type.leaf->scalar);
  } else if (type.isSequence()) {
    copyElements(e, source, target);
  } else {
    for (uint32_t i = 0; i < type.getNumParts(); ++i) {
      Place member = source.getPart(e, i);
      copy(e, member, target.getPart(e, i));
    }
  }
}

void spirv::clear(Emitter &e, const Place &target) {
  const DataType &type = *target.access.type;
  if (!type.isLarge())
    return store(e, createNull(e, type), target);
  mlir::Type unit =
      type.isDense ? type.leaf->scalar
                   : e.builder.getIntegerType(8 * std::min(type.alignment, 4u));
  e.create<ir::ZeroOp>(
      target.pointer,
      uint32_t(llvm::divideCeil(type.size, ir::getStoreSize(unit))), unit);
}

Object spirv::createNull(Emitter &e, const DataType &type) {
  Object result{&type};
  if (type.isLarge()) {
    Place place = allocate(e, type);
    clear(e, place);
    result.memory = place.pointer;
    return result;
  }
  type.forEachScalar([&](const DataType::Member &scalar) {
    result.scalars.push_back(e.zero(scalar.type->scalar));
  });
  return result;
}

Value spirv::getFunctionMemory(Emitter &e, const Object &value) {
  if (ir::getSpace(value.memory) == ir::Space::Function)
    return value.memory;
  return load(e, {value.memory, {value.type}}, *value.type).memory;
}
