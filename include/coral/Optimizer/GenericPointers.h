//===- GenericPointers.h - Where a plain `ptr` may point ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_OPTIMIZER_GENERICPOINTERS_H
#define CORAL_OPTIMIZER_GENERICPOINTERS_H

#include "llvm/ADT/SmallVector.h"
#include "llvm/IR/Module.h"

namespace coral {

/// A pointer in address space 0 is private if it derives from an `alloca`, and
/// otherwise generic. One of unknown origin (a load, an integer, a call) points
/// to global memory, or to a space whose addresses the module lets escape. Most
/// modules let none escape.
class GenericPointers {
public:
  /// Address spaces, in ascending order.
  using Spaces = llvm::SmallVector<unsigned, 4>;

  explicit GenericPointers(llvm::Module &module);

  /// Never empty.
  Spaces getSpaces(const llvm::Value *pointer) const;

private:
  /// Has bit N set for address space N.
  unsigned unknown;
};

/// The space that an `llvm.nvvm.isspacep` asks about; nothing for other code.
std::optional<unsigned> getTestedSpace(const llvm::Instruction &inst);

/// The address operand of a load, store or atomic, else null.
llvm::Use *findPointer(llvm::Instruction &inst);

} // namespace coral

#endif // CORAL_OPTIMIZER_GENERICPOINTERS_H
