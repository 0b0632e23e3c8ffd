//===- AMDGPUTarget.h - The back end for AMD GPUs -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_TARGET_AMDGPU_AMDGPUTARGET_H
#define CORAL_TARGET_AMDGPU_AMDGPUTARGET_H

#include "coral/Binary/ELF.h"
#include "coral/Target/Target.h"

namespace coral {

/// Compiles to a code object for a binary::AMDChip; see docs/amd.md. It takes
/// the switch `wave=32` or `wave=64`.
Result<TargetOutput> compileToAMDGPU(llvm::Module &module,
                                     std::vector<binary::KernelInfo> kernels,
                                     const TargetOptions &options);

/// Lists the instructions of each function of a code object.
Result<std::string> disassembleCodeObject(binary::Bytes bytes);

} // namespace coral

#endif // CORAL_TARGET_AMDGPU_AMDGPUTARGET_H
