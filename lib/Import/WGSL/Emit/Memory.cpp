//===- Memory.cpp - Loads, stores and copies of whole values --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Emit/FunctionEmitter.h"

#include "coral/Dialect/Builders.h"

namespace coral::wgsl {

/// Whether the scalars of `type` are all alike and fill it without gaps.
static bool isDense(const Type *type) {
  return type->scalar && !type->hasBool &&
         type->scalarCount * type->scalar->size == type->size;
}

Operand FunctionEmitter::allocate(const Type *type) {
  return Operand::inMemory(
      e.create<ir::VariableOp>(type->size, usefulAlignment(type)));
}

Operand FunctionEmitter::addressOf(const ValueDecl &global) {
  return Operand::inMemory(e.create<ir::AddressOfOp>(
      module.getPointerType(global.address->space), global.name));
}

Operand FunctionEmitter::addressOf(const Constant &constant) {
  auto type = ir::PointerType::get(builder.getContext(), ir::Space::Constant);
  return Operand::inMemory(
      e.create<ir::AddressOfOp>(type, module.getTable(constant, e.loc)));
}

mlir::Value FunctionEmitter::pointerTo(const Operand &place) {
  if (place.offset == 0)
    return place.pointer;
  return e.create<ir::OffsetOp>(place.pointer, place.offset);
}

/// Of the vector, array or buffer at `place`, or of the runtime-sized array
/// that ends the struct there.
mlir::Value FunctionEmitter::lengthOf(const Operand &place, const Type *type) {
  if (!type->hasRuntimeArray)
    return ir::createI32(builder, e.loc, type->count);
  if (place.length)
    return place.length;
  auto [array, offset] = type->runtimeArray();
  return e.create<ir::ArrayLengthOp>(
      pointerTo(place.plus(offset)),
      type->kind == Type::Buffer ? 1 : array->stride());
}

/// Treats the offsets at which the view fits as the elements of an array, so
/// that a view that does not fit is out of range like any other pointer.
Scalars FunctionEmitter::emitBufferView(const CallExpr &call,
                                        ArrayRef<Scalars> args) {
  using mlir::arith::CmpIPredicate;
  auto number = [&](uint64_t n) { return ir::createI32(builder, e.loc, n); };
  auto divide = [&](Value x, uint64_t by) -> Value {
    return e.create<mlir::arith::DivUIOp>(x, number(by));
  };
  auto isAtMost = [&](Value x, Value y) -> Value {
    return e.create<mlir::arith::CmpIOp>(CmpIPredicate::ule, x, y);
  };
  const Type *type = call.type->element;
  Operand buffer = Operand::behind(args[0]);
  Value bytes = lengthOf(buffer, call.args[0]->type->element);
  Value least = number(type->leastViewBytes());
  Value span = args.size() > 2 ? args[2][0] : least;
  Value slot = divide(args[1][0], type->alignment);
  Value slots = e.add(divide(e.sub(bytes, span), type->alignment), number(1));
  slots = e.select(isAtMost(span, bytes), slots, number(0));
  slots = e.select(isAtMost(least, span), slots, number(0));
  Scalars view{
      e.create<ir::IndexOp>(buffer.pointer, slot, type->alignment, slots)};
  if (!type->hasRuntimeArray)
    return view;

  if (args.size() == 2)
    span = e.sub(bytes, e.mul(slot, number(type->alignment)));
  auto [array, offset] = type->runtimeArray();
  Value length = divide(e.sub(span, number(offset)), array->stride());
  view.push_back(e.select(isAtMost(slots, slot), number(0), length));
  return view;
}

/// A member, or an element that is known to exist.
Operand FunctionEmitter::child(const Operand &whole, const Type *type,
                               uint32_t index) {
  if (whole.pointer)
    return whole.plus(type->offsetOf(index));
  uint64_t first = 0;
  for (uint32_t i = 0; i < index; ++i)
    first += type->child(i)->scalarCount;
  return Scalars(
      ArrayRef(whole.scalars).slice(first, type->child(index)->scalarCount));
}

Operand FunctionEmitter::element(const Operand &place, const Type *type,
                                 Value index) {
  Value base = pointerTo(place);
  Operand array = place;
  array.pointer = base;
  array.offset = 0;
  Value count = lengthOf(array, type);
  return Operand::inMemory(
      e.create<ir::IndexOp>(base, index, type->stride(), count));
}

Scalars FunctionEmitter::load(const Operand &source, const Type *type) {
  if (!source.pointer)
    return source.scalars;
  if (type->kind == Type::Atomic)
    return {e.create<ir::AtomicLoadOp>(convertScalarType(builder, type->scalar),
                                       pointerTo(source))};
  Scalars scalars;
  forEachScalar(
      type,
      [&](const Type *scalar, uint64_t offset) {
        scalars.push_back(e.create<ir::LoadOp>(
            convertScalarType(builder, scalar), source.pointer, offset));
      },
      source.offset);
  return scalars;
}

/// The value that `source` has now, safe from later writes.
Operand FunctionEmitter::snapshot(const Operand &source, const Type *type) {
  return isLarge(type) ? spill(source, type) : load(source, type);
}

Operand FunctionEmitter::spill(const Operand &value, const Type *type) {
  Operand temporary = allocate(type);
  store(temporary, value, type);
  return temporary;
}

void FunctionEmitter::store(const Operand &target, const Operand &value,
                            const Type *type) {
  if (isLarge(type))
    return copy(target, value, type);
  Scalars scalars = load(value, type);
  if (type->kind == Type::Atomic) {
    e.create<ir::AtomicStoreOp>(scalars.front(), pointerTo(target));
    return;
  }
  const Value *next = scalars.begin();
  forEachScalar(
      type,
      [&](const Type *, uint64_t offset) {
        e.create<ir::StoreOp>(*next++, target.pointer, offset);
      },
      target.offset);
}

/// Leaves padding alone, as WGSL demands.
void FunctionEmitter::copy(const Operand &target, const Operand &source,
                           const Type *type) {
  if (isDense(type)) {
    e.create<ir::CopyOp>(pointerTo(source), pointerTo(target),
                         type->scalarCount,
                         convertScalarType(builder, type->scalar));
  } else if (type->kind == Type::Struct) {
    for (const Member &member : type->members)
      store(target.plus(member.offset), source.plus(member.offset),
            member.type);
  } else {
    emitCountedLoop(type->count, [&](Value index) {
      Operand from = element(source, type, index);
      store(element(target, type, index), from, type->element);
    });
  }
}

void FunctionEmitter::storeZero(const Operand &target, const Type *type) {
  // One operation is quicker to compile than more than a few stores.
  constexpr uint64_t fewScalars = 16;
  if (type->scalarCount > fewScalars && isDense(type)) {
    e.create<ir::ZeroOp>(pointerTo(target), type->scalarCount,
                         convertScalarType(builder, type->scalar));
  } else if (!isLarge(type)) {
    Scalars zeros;
    forEachScalar(type, [&](const Type *scalar, uint64_t) {
      zeros.push_back(e.zero(convertScalarType(builder, scalar)));
    });
    store(target, zeros, type);
  } else if (type->kind == Type::Struct) {
    for (const Member &member : type->members)
      storeZero(target.plus(member.offset), member.type);
  } else {
    emitCountedLoop(type->count, [&](Value index) {
      storeZero(element(target, type, index), type->element);
    });
  }
}

/// Stores `value`, or zero if there is none. Nothing runs between the read and
/// the write, so a large value needs no snapshot.
void FunctionEmitter::initialize(const Operand &target, const Expr *value,
                                 const Type *type) {
  if (!value || (value->constant && value->constant->isZero))
    return storeZero(target, type);
  mlir::Location loc = e.loc;
  Operand source = isLarge(type) ? evaluate(*value) : emitValue(*value);
  e.loc = loc;
  store(target, source, type);
}

} // namespace coral::wgsl
