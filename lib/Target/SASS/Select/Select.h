//===- Select.h - From LLVM IR to the machine IR --------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_LIB_TARGET_SASS_SELECT_SELECT_H
#define CORAL_LIB_TARGET_SASS_SELECT_SELECT_H

#include "Select/ModuleData.h"

namespace llvm {
class Function;
} // namespace llvm

namespace coral::sass {

struct SelectionContext {
  const isa::Chip &chip;
  ModuleData &data;
  /// The number of each subroutine that has been compiled.
  const llvm::DenseMap<const llvm::Function *, uint32_t> &subroutines;
  /// The stack that the function's callees take.
  uint32_t calleeFrameBytes = 0;
  /// Null for a subroutine. Selection fills in `sharedBytes`.
  binary::KernelInfo *kernel = nullptr;
};

/// Translates a prepared function one instruction at a time, with no regard for
/// which operands can be encoded. Fails, naming the place, on what SASS or this
/// back end cannot do.
Result<Function> selectFunction(llvm::Function &source,
                                const SelectionContext &context);

} // namespace coral::sass

#endif // CORAL_LIB_TARGET_SASS_SELECT_SELECT_H
