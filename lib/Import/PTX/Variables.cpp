//===- Variables.cpp - Variables in memory, and their initialisers --------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Emitter.h"

#include "coral/Optimizer/MemoryAccess.h"

using namespace llvm;

namespace coral::ptx {

unsigned getAddressSpace(Space space) {
  return space == Space::Global   ? GlobalSpace
         : space == Space::Shared ? SharedSpace
         : space == Space::Const  ? ConstantSpace
                                  : PrivateSpace;
}

Align getAlignment(const Variable &variable) {
  uint64_t alignment = std::max<uint64_t>(
      variable.alignment, divideCeil(variable.getElementBits(), 8));
  // Wide accesses need it, and it leaves no gap after such a variable.
  constexpr uint64_t widestAccess = 16;
  if (variable.space != Space::Param && variable.getBytes() % widestAccess == 0)
    alignment = std::max(alignment, widestAccess);
  return Align(alignment);
}

GlobalVariable *declareGlobal(const Variable &variable, const Twine &name,
                              Module &module, Faults &faults) {
  bool isShared = variable.space == Space::Shared;
  if (variable.initializer && (isShared || variable.isExtern))
    faults.add(variable.location,
               "'" + variable.name + "' cannot have an initialiser");
  Type *type =
      ArrayType::get(Type::getInt8Ty(module.getContext()), variable.getBytes());
  // The host may look up and write any variable, but for a compiler's strings.
  bool isHidden = isShared || variable.name.contains("$str") ||
                  variable.name.contains("$_str");
  auto *global = new GlobalVariable(
      module, type, variable.space == Space::Const,
      isHidden && !variable.isExtern ? GlobalValue::InternalLinkage
                                     : GlobalValue::ExternalLinkage,
      variable.isExtern ? nullptr
      : isShared        ? UndefValue::get(type)
                        : Constant::getNullValue(type),
      name, nullptr, GlobalValue::NotThreadLocal,
      getAddressSpace(variable.space), !isHidden);
  global->setAlignment(getAlignment(variable));
  return global;
}

namespace {

/// Builds an initialiser as runs of bytes, runs of zeros and addresses.
class Initializer {
public:
  Initializer(const Variable &variable, Module &module, Faults &faults)
      : variable(variable), module(module), faults(faults) {}

  Constant *build() {
    auto dimensions = variable.dimensions;
    if (variable.lanes > 1)
      dimensions.push_back(variable.lanes);
    add(*variable.initializer, dimensions, variable.getBytes());
    endAddress();
    endBytes();
    return fields.size() == 1
               ? fields[0]
               : ConstantStruct::getAnon(module.getContext(), fields, true);
  }

private:
  static constexpr unsigned addressBytes = 8;

  void endBytes() {
    if (!bytes.empty())
      fields.push_back(ConstantDataArray::get(module.getContext(), bytes));
    bytes.clear();
  }

  void endAddress() {
    if (addressPart)
      faults.add(addressPart->location,
                 "all eight bytes of an address must follow each other");
  }

  void addZeros(uint64_t count) {
    constexpr uint64_t shortRun = 256;
    if (count == 0)
      return;
    endAddress();
    if (count <= shortRun)
      return bytes.append(count, 0);
    endBytes();
    fields.push_back(Constant::getNullValue(
        ArrayType::get(Type::getInt8Ty(module.getContext()), count)));
  }

  void addAddress(const Operand &element) {
    GlobalValue *target = module.getNamedValue(element.name);
    // A function that the module defines may not have its body yet.
    if (!target || (target->isDeclaration() && !target->hasLocalLinkage()) ||
        target->getAddressSpace() == SharedSpace)
      return faults.add(element.location,
                        "'" + element.name +
                            "' is not a function or a '.global' or '.const' "
                            "variable that this module defines");
    if (variable.type.bits != (element.byte ? 8 : 64))
      return faults.add(element.location, "an address needs 64 bits");
    if (element.byte) {
      const Operand *previous = std::exchange(
          addressPart, *element.byte + 1 < addressBytes ? &element : nullptr);
      if (previous ? previous->name != element.name ||
                         previous->value != element.value ||
                         *previous->byte + 1 != *element.byte
                   : *element.byte != 0)
        faults.add(element.location,
                   "all eight bytes of an address must follow each other");
      if (addressPart)
        return;
    }
    IRBuilder<> folder(module.getContext());
    Value *address = element.isGeneric
                         ? folder.CreateAddrSpaceCast(target, folder.getPtrTy())
                         : target;
    endBytes();
    fields.push_back(cast<Constant>(
        folder.CreatePtrAdd(address, folder.getInt64(element.value))));
  }

  void addNumber(const Operand &element) {
    endAddress();
    DataType type = variable.type;
    APInt bits(64, element.value);
    if (element.kind == Operand::Integer &&
        (!type.isFloat() || bits.isZero())) {
      bits = bits.sextOrTrunc(type.bits);
    } else if ((element.kind == Operand::Single ||
                element.kind == Operand::Double) &&
               (type.kind == DataType::Bits || type.isFloat()) &&
               type.lanes == 1 && (type.bits == 32 || type.bits == 64)) {
      bits = getFloatConstant(element, type.bits == 32 ? APFloat::IEEEsingle()
                                                       : APFloat::IEEEdouble())
                 .bitcastToAPInt();
    } else {
      return faults.add(element.location,
                        "this cannot initialise a '." + type.name + "'");
    }
    for (unsigned at = 0; at < type.bits; at += 8)
      bytes.push_back(bits.extractBitsAsZExtValue(8, at));
  }

  void add(const Operand &element, ArrayRef<uint64_t> dimensions,
           uint64_t size) {
    if (dimensions.empty())
      return element.kind == Operand::Name ? addAddress(element)
                                           : addNumber(element);
    if (element.kind != Operand::Vector ||
        element.elements.size() > dimensions[0])
      return faults.add(element.location, "expected at most " +
                                              Twine(dimensions[0]) +
                                              " elements in braces");
    for (const Operand &inner : element.elements)
      add(inner, dimensions.drop_front(), size / dimensions[0]);
    if (size)
      addZeros(size / dimensions[0] *
               (dimensions[0] - element.elements.size()));
  }

  const Variable &variable;
  Module &module;
  Faults &faults;
  SmallVector<Constant *> fields;
  SmallVector<uint8_t> bytes;
  /// The latest byte of an address that is not yet complete.
  const Operand *addressPart = nullptr;
};

} // namespace

APFloat getFloatConstant(const Operand &constant, const fltSemantics &format) {
  bool isSingle = constant.kind == Operand::Single, isInexact;
  APFloat number(isSingle ? APFloat::IEEEsingle() : APFloat::IEEEdouble(),
                 APInt(isSingle ? 32 : 64, constant.value));
  if (&number.getSemantics() != &format)
    number.convert(format, APFloat::rmNearestTiesToEven, &isInexact);
  return number;
}

void initializeGlobal(const Variable &variable, GlobalVariable &global,
                      Faults &faults) {
  if (variable.initializer && !faults.first)
    global.replaceInitializer(
        Initializer(variable, *global.getParent(), faults).build());
}

} // namespace coral::ptx
