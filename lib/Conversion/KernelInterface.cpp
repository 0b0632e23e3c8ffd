//===- KernelInterface.cpp - The parameters of a kernel -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "KernelInterface.h"

using namespace mlir;
using namespace coral::ir;

namespace coral::conversion {

using binary::BindingSpace;
using binary::ParamKind;

static constexpr uint64_t maxParamBytes = 4096;

KernelInterface::Key KernelInterface::getKey(BindingOp op) {
  if (op.getSpace() == Space::PushConstant)
    return {binary::pushConstantGroup, 0};
  return {op.getGroup(), op.getBinding()};
}

static binary::Binding describe(BindingOp op, uint32_t group,
                                uint32_t binding) {
  BindingSpace space = op.getSpace() == Space::Storage ? BindingSpace::Storage
                       : op.getSpace() == Space::Uniform
                           ? BindingSpace::Uniform
                           : BindingSpace::PushConstant;
  return {.group = group,
          .binding = binding,
          .name = op.getSourceName().value_or(op.getSymName()).str(),
          .space = space,
          .writable = op.getWritable(),
          .used = false,
          .leastBytes = op.getSize(),
          .elementType = op.getElement().str()};
}

KernelInterface::KernelInterface(ModuleOp module) {
  for (BindingOp op : module.getOps<BindingOp>()) {
    Key key = getKey(op);
    uses.try_emplace(key, BindingUse{describe(op, key.first, key.second)});
  }
  for (OverrideOp op : module.getOps<OverrideOp>())
    info.overrides.push_back({op.getName().str(), op.getValue().str()});
}

LogicalResult KernelInterface::noteUses(BindingOp op,
                                        const PointerUses &found) {
  BindingUse &use = uses.at(getKey(op));
  binary::Binding &binding = use.binding;
  // Only the variables that this kernel uses say what the binding must be.
  binary::Binding own = describe(op, binding.group, binding.binding);
  if (!binding.used)
    binding = own;
  binding.used = true;
  binding.writable |= own.writable;
  binding.leastBytes = std::max(binding.leastBytes, own.leastBytes);
  if (binding.space != own.space)
    binding.space = BindingSpace::Storage;
  if (binding.elementType != own.elementType)
    binding.elementType.clear();

  use.isMeasured |= found.isMeasured;
  use.isWritten |= found.escapes && own.writable;
  for (AccessOpInterface access : found.accesses) {
    if (!own.writable && !isa<LoadOp, AtomicLoadOp>(access))
      return emitError(access.getLoc())
             << "cannot write to the read-only binding '" << own.name << "'";
    use.isWritten |= own.writable && !isa<LoadOp>(access);
  }
  return success();
}

void KernelInterface::assignParams() {
  // Every binding may need an address and a size; a block also needs padding.
  auto isUsed = [](auto &entry) { return entry.second.binding.used; };
  uint64_t reserved = 16 * llvm::count_if(uses, isUsed);
  for (auto &[key, use] : uses) {
    info.bindings.push_back(use.binding);
    if (!use.binding.used)
      continue;
    uint64_t bytes = use.binding.leastBytes;
    use.isPassedByValue = use.binding.space != BindingSpace::Storage &&
                          !use.isMeasured && bytes > 0 &&
                          bytes <= maxParamBytes &&
                          reserved + llvm::alignTo(bytes, 16) <= maxParamBytes;
    if (use.isPassedByValue)
      reserved += llvm::alignTo(bytes, 16);
    use.param = info.params.size();
    info.params.push_back(
        {use.isPassedByValue ? ParamKind::Value : ParamKind::Address, key.first,
         key.second});
    if (use.isMeasured)
      info.params.push_back({ParamKind::Size, key.first, key.second});
  }
}

LogicalResult KernelInterface::build(FlatFunction flat, SymbolTable &symbols) {
  info.name = flat.kernel.getName();
  for (auto &[name, found] : collectSymbolUses(flat.function))
    if (auto binding = symbols.lookup<BindingOp>(name))
      if (failed(noteUses(binding, found)))
        return failure();
  for (Operation &op : flat.function.getOps()) {
    synchronizes |= isa<BarrierOp, SubgroupBarrierOp, FenceOp>(op);
    if (auto access = dyn_cast<AccessOpInterface>(op))
      hasPhysicalAccess |= getSpace(access.getPointer()) == Space::Physical;
  }
  assignParams();
  return success();
}

} // namespace coral::conversion
