//===- AddressSpaces.cpp - Renumbers address spaces -----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// An address space is part of a pointer's type, so this rebuilds every symbol
// and retypes every instruction. Few modules need it.

#include "Passes.h"

#include "llvm/Transforms/Utils/ValueMapper.h"

using namespace llvm;

namespace coral::nvvm {
namespace {

constexpr unsigned localSpace = 5, spirConstantSpace = 2, spirGenericSpace = 4;

class Renumbering final : ValueMapTypeRemapper, ValueMaterializer {
public:
  explicit Renumbering(SmallDenseMap<unsigned, unsigned> spaces)
      : spaces(std::move(spaces)) {}

  bool affects(Module &module);
  void run(Module &module);

private:
  Type *remapType(Type *type) override;
  Value *materialize(Value *value) override;
  Constant *map(Constant *constant) {
    return MapValue(constant, values, flags, this, this);
  }

  const RemapFlags flags =
      RF_IgnoreMissingLocals | RF_ReuseAndMutateDistinctMDs;
  SmallDenseMap<unsigned, unsigned> spaces;
  ValueToValueMapTy values;
};

} // namespace

Type *Renumbering::remapType(Type *type) {
  if (type->isPointerTy()) {
    unsigned space = type->getPointerAddressSpace();
    return PointerType::get(type->getContext(), spaces.lookup_or(space, space));
  }
  auto parts = map_to_vector(type->subtypes(),
                             [&](Type *part) { return remapType(part); });
  if (ArrayRef(parts) == type->subtypes())
    return type;
  if (auto *record = dyn_cast<StructType>(type))
    return StructType::get(type->getContext(), parts, record->isPacked());
  if (auto *function = dyn_cast<FunctionType>(type))
    return FunctionType::get(parts[0], ArrayRef(parts).drop_front(),
                             function->isVarArg());
  if (type->isArrayTy())
    return ArrayType::get(parts[0], type->getArrayNumElements());
  return type->isVectorTy() ? type->getWithNewType(parts[0]) : type;
}

/// A cast between spaces that become one is no longer valid.
Value *Renumbering::materialize(Value *value) {
  auto *expression = dyn_cast<ConstantExpr>(value);
  if (!expression || expression->getOpcode() != Instruction::AddrSpaceCast)
    return nullptr;
  return ConstantExpr::getPointerCast(map(expression->getOperand(0)),
                                      remapType(value->getType()));
}

bool Renumbering::affects(Module &module) {
  auto changes = [&](const Value *value) {
    return remapType(value->getType()) != value->getType();
  };
  return any_of(make_pointer_range(module.globals()), changes) ||
         any_of(module, [&](Function &function) {
           return any_of(instructions(function), [&](Instruction &inst) {
             return changes(&inst) || any_of(inst.operand_values(), changes);
           });
         });
}

void Renumbering::run(Module &module) {
  auto variables = to_vector(make_pointer_range(module.globals()));
  auto functions = to_vector(make_pointer_range(module));
  for (GlobalVariable *old : variables) {
    auto *variable = new GlobalVariable(
        module, remapType(old->getValueType()), old->isConstant(),
        old->getLinkage(), nullptr, "", nullptr, GlobalValue::NotThreadLocal,
        remapType(old->getType())->getPointerAddressSpace());
    variable->takeName(old);
    variable->copyAttributesFrom(old);
    values[old] = variable;
  }
  for (Function *old : functions) {
    Function *function =
        moveBody(*old, cast<FunctionType>(remapType(old->getFunctionType())));
    values[old] = function;
    for (auto [from, to] : zip(old->args(), function->args()))
      values[&from] = &to;
  }
  for (GlobalVariable *old : variables)
    if (old->hasInitializer())
      cast<GlobalVariable>(values[old])
          ->setInitializer(map(old->getInitializer()));
  for (Function *old : functions) {
    auto &function = *cast<Function>(values[old]);
    for (Instruction &inst : instructions(function))
      RemapInstruction(&inst, values, flags, this, this);
  }
  values.clear();

  SmallVector<GlobalObject *> stale(variables.begin(), variables.end());
  append_range(stale, functions);
  for (GlobalObject *old : stale)
    old->replaceAllUsesWith(PoisonValue::get(old->getType()));
  for (GlobalObject *old : stale)
    old->eraseFromParent();
  for (Function &function : make_early_inc_range(module)) {
    rewriteInstructions(function, [](IRBuilderBase &, Instruction &inst) {
      return isa<AddrSpaceCastInst>(inst) &&
                     inst.getType() == inst.getOperand(0)->getType()
                 ? inst.getOperand(0)
                 : nullptr;
    });
    if (auto renamed = Intrinsic::remangleIntrinsicFunction(&function)) {
      function.replaceAllUsesWith(*renamed);
      function.eraseFromParent();
    }
  }
}

/// OpenCL's `__constant` parameters are buffers like any other.
static bool takesConstantBuffer(const Function &function) {
  return isKernel(function) &&
         is_contained(function.getFunctionType()->params(),
                      PointerType::get(function.getContext(), ConstantSpace));
}

/// Constant memory is small, and cannot hold addresses.
static bool fitsConstantMemory(const Module &module) {
  constexpr uint64_t mostBytes = 64 << 10;
  const DataLayout &layout = module.getDataLayout();
  uint64_t bytes = 0;
  for (const GlobalVariable &variable : module.globals()) {
    if (variable.getAddressSpace() != ConstantSpace || variable.isDeclaration())
      continue;
    if (variable.getInitializer()->needsRelocation())
      return false;
    bytes += alignTo(layout.getTypeAllocSize(variable.getValueType()), 16);
  }
  return bytes <= mostBytes;
}

void renumberAddressSpaces(Module &module, bool isSPIR) {
  SmallDenseMap<unsigned, unsigned> spaces = {{localSpace, PrivateSpace}};
  if (isSPIR)
    spaces = {{spirConstantSpace, GlobalSpace},
              {spirGenericSpace, PrivateSpace}};
  else if (any_of(module, takesConstantBuffer) || !fitsConstantMemory(module))
    spaces[ConstantSpace] = GlobalSpace;
  if (Renumbering renumbering(std::move(spaces)); renumbering.affects(module))
    renumbering.run(module);
}

} // namespace coral::nvvm
