//===- Operands.cpp - Reads and writes operands ---------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Emitter.h"

using namespace llvm;

namespace coral::ptx {

Type *Emitter::convert(DataType type) {
  return type.name == "f32"   ? getFloatTy()
         : type.name == "f64" ? getDoubleTy()
         : type.name == "f16" ? getHalfTy()
                              : getIntNTy(type.bits);
}

static unsigned getBits(Type *type) { return type->getPrimitiveSizeInBits(); }

Value *Emitter::toBits(Value *value) {
  return CreateBitCast(value, getIntNTy(getBits(value->getType())));
}

Value *Emitter::extract(Value *value, unsigned offset, unsigned bits) {
  if (bits == getBits(value->getType()))
    return value;
  return CreateTrunc(offset ? CreateLShr(toBits(value), offset) : toBits(value),
                     getIntNTy(bits));
}

Value *Emitter::pack(Values parts) {
  unsigned bits = getBits(parts[0]->getType());
  Type *whole = getIntNTy(bits * parts.size());
  Value *result = CreateZExt(toBits(parts[0]), whole);
  for (size_t index = 1; index < parts.size(); ++index)
    result = CreateOr(
        CreateShl(CreateZExt(toBits(parts[index]), whole), index * bits),
        result);
  return result;
}

Value *Emitter::readConstant(const Operand &operand, DataType type) {
  Type *wanted = convert(type);
  if (operand.kind == Operand::Integer) {
    if (type.kind == DataType::Pred)
      return getInt1(operand.value);
    if (type.isFloat() && operand.value)
      return fail(operand.location,
                  "expected a floating-point constant such as 1.0", wanted);
    return CreateBitCast(
        getInt(APInt(64, operand.value).sextOrTrunc(type.bits)), wanted);
  }
  Type *format = type.kind != DataType::Bits ? wanted
                 : type.bits == 32           ? getFloatTy()
                 : type.bits == 64           ? getDoubleTy()
                                             : wanted;
  if (!format->isFloatingPointTy())
    return fail(operand.location, "a floating-point constant cannot stand here",
                wanted);
  return CreateBitCast(
      ConstantFP::get(format,
                      getFloatConstant(operand, format->getFltSemantics())),
      wanted);
}

std::optional<std::pair<unsigned, unsigned>>
Emitter::findField(const Operand &operand, const Binding &binding,
                   unsigned bits) {
  unsigned width = getBits(binding.type), offset = 0;
  if (StringRef component = operand.component; !component.empty()) {
    size_t lane = component.size() == 1
                      ? StringRef("xyzwrgba").find(component[0])
                      : StringRef::npos;
    if (lane == StringRef::npos || binding.lanes == 1 ||
        lane % 4 >= binding.lanes) {
      fail(operand.location, "the selector '." + component +
                                 "' is not supported on '" + operand.name +
                                 "'");
      return std::nullopt;
    }
    width /= binding.lanes;
    offset = width * (lane % 4);
  }
  bool mayBeWider =
      is_contained({"ld", "ldu", "st", "cvt"}, getOpcode()) && bits > 1;
  if (width == bits || (mayBeWider && width > bits))
    return std::pair(offset, width);
  auto describe = [](unsigned count) {
    return count == 1 ? "a predicate" : std::to_string(count) + " bits";
  };
  fail(operand.location, "'" + operand.name + "' holds " + describe(width) +
                             ", but '" + instr->getName() + "' needs " +
                             describe(bits));
  return std::nullopt;
}

Value *Emitter::toAddress(Value *pointer, unsigned bits) {
  return Insert(new PtrToIntInst(pointer, getIntNTy(bits)));
}

Value *Emitter::toPointer(Value *address, unsigned addressSpace) {
  return pointerCasts.emplace_back(
      Insert(new IntToPtrInst(address, getPtrTy(addressSpace))));
}

/// For the name of anything but a register.
Value *Emitter::getPointerTo(const Operand &operand, const Binding &binding) {
  if (auto *global = dyn_cast<GlobalValue>(binding.storage))
    requireDefinition(operand, *global);
  if (!operand.component.empty())
    fail(operand.location, "only a vector register has components");
  return binding.storage;
}

Value *Emitter::readName(const Operand &operand, DataType type) {
  Type *wanted = convert(type);
  std::optional<Binding> binding = findName(operand.name);
  if (binding && binding->space == Space::Reg) {
    auto field = findField(operand, *binding, type.bits);
    if (!field)
      return PoisonValue::get(wanted);
    return CreateBitCast(extract(CreateLoad(binding->type, binding->storage),
                                 field->first, type.bits),
                         wanted);
  }
  if (!wanted->isIntegerTy() || type.bits == 1)
    return fail(operand.location,
                "'" + operand.name + "' is not " +
                    (binding ? "a register" : "declared"),
                wanted);
  if (binding) {
    if (type.bits != 64 && (type.bits != 32 || binding->space != Space::Shared))
      fail(operand.location, "the address of '" + operand.name +
                                 "' does not fit in " + Twine(type.bits) +
                                 " bits");
    return toAddress(getPointerTo(operand, *binding), type.bits);
  }
  if (Value *special = readSpecialRegister(*this, operand))
    return CreateZExtOrTrunc(special, wanted);
  return fail(operand.location,
              "'" + operand.name + "' is not declared" +
                  (operand.name.starts_with("%")
                       ? ", and is no special register that Coral supports"
                       : ""),
              wanted);
}

Value *Emitter::read(const Operand &operand, DataType type) {
  if (operand.kind == Operand::Integer || operand.kind == Operand::Single ||
      operand.kind == Operand::Double)
    return readConstant(operand, type);
  if (operand.kind != Operand::Name || operand.isGeneric || operand.byte)
    return fail(operand.location, "expected a register or a constant",
                convert(type));
  Value *value = readName(operand, type);
  if (operand.isNegated && type.bits != 1)
    return fail(operand.location, "only a predicate can be negated",
                convert(type));
  if (operand.value && type.isFloat())
    return fail(operand.location, "only an integer can have an offset",
                convert(type));
  if (operand.value)
    value = CreateAdd(value,
                      getInt(APInt(64, operand.value).sextOrTrunc(type.bits)));
  return operand.isNegated ? CreateNot(value) : value;
}

void Emitter::write(const Operand &operand, Value *value, bool isSigned) {
  if (operand.kind == Operand::Sink)
    return;
  bool isName =
      operand.kind == Operand::Name && !operand.value && !operand.isNegated;
  std::optional<Binding> binding =
      isName ? findName(operand.name) : std::nullopt;
  if (isName && !binding)
    return faults.add(operand.location,
                      "'" + operand.name + "' is not declared");
  if (!binding || binding->space != Space::Reg)
    return faults.add(operand.location, "the destination must be one register");
  auto field = findField(operand, *binding, getBits(value->getType()));
  if (!field)
    return;
  auto [offset, width] = *field;
  if (width > getBits(value->getType()))
    value = CreateIntCast(toBits(value), getIntNTy(width), isSigned);
  if (unsigned whole = getBits(binding->type); width < whole)
    value =
        CreateOr(CreateAnd(CreateLoad(binding->type, binding->storage),
                           ~APInt::getBitsSet(whole, offset, offset + width)),
                 CreateShl(CreateZExt(toBits(value), binding->type), offset));
  assign(binding->storage, CreateBitCast(value, binding->type));
}

std::vector<Operand> Emitter::getLanes(const Operand &operand, unsigned count) {
  if (operand.kind == Operand::Vector && operand.elements.size() == count)
    return operand.elements;
  std::vector<Operand> lanes(count, operand);
  if (count == 1)
    return lanes;
  std::optional<Binding> binding =
      operand.kind == Operand::Name ? findName(operand.name) : std::nullopt;
  if (!binding || binding->lanes != count || count > 4 ||
      !operand.component.empty())
    fail(operand.location,
         "expected a vector of " + Twine(count) + " elements");
  for (auto [index, lane] : enumerate(lanes))
    lane.component = StringRef("xyzw").substr(index, 1);
  return lanes;
}

Value *Emitter::readAddress(const Operand &operand, Space space) {
  PointerType *type = getPtrTy(getAddressSpace(space));
  if (operand.kind == Operand::Address && operand.elements.size() != 1)
    return fail(operand.location, "expected one address", type);
  Operand base =
      operand.kind == Operand::Address ? operand.elements[0] : operand;
  std::optional<Binding> binding =
      base.kind == Operand::Name ? findName(base.name) : std::nullopt;
  uint64_t offset = binding ? std::exchange(base.value, 0) : 0;

  Value *pointer;
  if (binding && binding->space != Space::Reg) {
    if (space != Space::Generic && space != binding->space)
      return fail(base.location,
                  "'" + base.name + "' is not in the state space of '" +
                      instr->getName() + "'",
                  type);
    pointer = CreateAddrSpaceCast(getPointerTo(base, *binding), type);
  } else {
    unsigned bits = binding ? getBits(binding->type) : 64;
    if (bits != 64 && (bits != 32 || space != Space::Shared))
      return fail(base.location,
                  "this address needs 64 bits, but '" + base.name + "' has " +
                      Twine(bits),
                  type);
    pointer =
        toPointer(read(base, DataType::ofBits(bits)), type->getAddressSpace());
  }
  return offset ? CreatePtrAdd(pointer, getInt64(space == Space::Shared
                                                     ? int64_t(int32_t(offset))
                                                     : offset))
                : pointer;
}

} // namespace coral::ptx
