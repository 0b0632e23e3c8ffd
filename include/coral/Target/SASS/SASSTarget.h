//===- SASSTarget.h - NVIDIA machine code, without ptxas ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_TARGET_SASS_SASSTARGET_H
#define CORAL_TARGET_SASS_SASSTARGET_H

#include "coral/Target/Target.h"

namespace coral {

/// The BackEnd that writes a cubin; docs/sass-back-end.md describes it.
Result<TargetOutput> compileToSASS(llvm::Module &module,
                                   std::vector<binary::KernelInfo> kernels,
                                   const TargetOptions &options);

} // namespace coral

#endif // CORAL_TARGET_SASS_SASSTARGET_H
