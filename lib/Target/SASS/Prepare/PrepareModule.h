//===- PrepareModule.h - The steps that depend on the chip ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Apart from Prepare.h because `coral::isa` hides LLVM's `isa<>`.

#ifndef CORAL_PREPARE_PREPAREMODULE_H
#define CORAL_PREPARE_PREPAREMODULE_H

#include "Options.h"
#include "coral/ISA/Chip.h"

namespace coral::sass {

/// Rewrites an optimised module into the subset that selection takes.
Status prepareModule(llvm::Module &module,
                     llvm::ArrayRef<binary::KernelInfo> kernels,
                     const isa::Chip &chip, const Options &options);

/// Puts gaps into the workgroup variables of a kernel where that avoids bank
/// conflicts. Returns whether it did.
bool skewSharedMemory(llvm::Function &kernel,
                      std::array<uint32_t, 3> workgroupSize,
                      const isa::Chip &chip);

} // namespace coral::sass

#endif // CORAL_PREPARE_PREPAREMODULE_H
