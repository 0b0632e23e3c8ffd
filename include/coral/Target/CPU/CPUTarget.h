//===- CPUTarget.h - The back end for the host ----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_TARGET_CPU_CPUTARGET_H
#define CORAL_TARGET_CPU_CPUTARGET_H

#include "coral/Target/Target.h"

namespace coral {

/// Compiles to an x86-64 shared object for the `cpu` device; see docs/cpu.md.
/// It takes the switches `processor=NAME`, `reverse-invocations`, `no-simd`,
/// `simd-width=N`, `print-simd` and `print-host-ir`.
Result<TargetOutput> compileToCPU(llvm::Module &module,
                                  std::vector<binary::KernelInfo> kernels,
                                  const TargetOptions &options);

} // namespace coral

#endif // CORAL_TARGET_CPU_CPUTARGET_H
