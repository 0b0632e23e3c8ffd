//===- MemoryAccess.h - One view of plain and guarded accesses ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_OPTIMIZER_MEMORYACCESS_H
#define CORAL_OPTIMIZER_MEMORYACCESS_H

#include "llvm/IR/IRBuilder.h"

#include <optional>

namespace coral {

/// The address spaces of the waist.
enum AddressSpace : unsigned {
  PrivateSpace = 0,
  GlobalSpace = 1,
  SharedSpace = 3,
  ConstantSpace = 4,
  ParamSpace = 101,
};

/// A load or store that is neither atomic nor volatile. It is *guarded* if it
/// is a masked intrinsic whose lanes all have one condition: a guarded load
/// gives zero, and a guarded store does nothing, where that is false.
struct MemoryAccess {
  llvm::Instruction *inst = nullptr;
  llvm::Use *pointer = nullptr;
  /// Null for a load.
  llvm::Value *stored = nullptr;
  /// An i1, or null if the access always happens.
  llvm::Value *guard = nullptr;
  llvm::Type *type = nullptr;
  llvm::Align align;

  static std::optional<MemoryAccess> match(llvm::Instruction &inst);

  unsigned getSpace() const {
    return pointer->get()->getType()->getPointerAddressSpace();
  }
  unsigned getBytes() const {
    return inst->getDataLayout().getTypeStoreSize(type);
  }
  /// Replaces the access by one of the same type under another guard, which
  /// may be null.
  void replaceGuard(llvm::Value *newGuard) const;
};

/// Build an access, of a scalar or a vector. `guard` may be null.
llvm::Value *createLoad(llvm::IRBuilderBase &builder, llvm::Type *type,
                        llvm::Value *pointer, llvm::Align align,
                        llvm::Value *guard);
void createStore(llvm::IRBuilderBase &builder, llvm::Value *value,
                 llvm::Value *pointer, llvm::Align align, llvm::Value *guard);

} // namespace coral

#endif // CORAL_OPTIMIZER_MEMORYACCESS_H
