//===- PTXTarget.h - PTX through LLVM's NVPTX -----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_TARGET_PTX_PTXTARGET_H
#define CORAL_TARGET_PTX_PTXTARGET_H

#include "coral/Target/Target.h"

namespace coral {

/// Compiles to PTX text for `options.chip`. The kernels keep their symbols and
/// their parameter layout.
Result<TargetOutput> compileToPTX(llvm::Module &module,
                                  std::vector<binary::KernelInfo> kernels,
                                  const TargetOptions &options);

} // namespace coral

#endif // CORAL_TARGET_PTX_PTXTARGET_H
