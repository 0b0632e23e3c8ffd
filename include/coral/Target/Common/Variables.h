//===- Variables.h - Variables that the host looks up ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_TARGET_COMMON_VARIABLES_H
#define CORAL_TARGET_COMMON_VARIABLES_H

#include "coral/Optimizer/MemoryAccess.h"

#include "llvm/IR/GlobalVariable.h"

namespace coral {

/// Whether a back end must keep a variable, used or not, and export its name.
/// An initialiser still holds an address only if no kernel reaches it.
inline bool isVisibleToHost(const llvm::GlobalVariable &variable) {
  return variable.isExternallyInitialized() && variable.hasInitializer() &&
         !variable.getInitializer()->needsRelocation() &&
         variable.getAddressSpace() != SharedSpace;
}

} // namespace coral

#endif // CORAL_TARGET_COMMON_VARIABLES_H
