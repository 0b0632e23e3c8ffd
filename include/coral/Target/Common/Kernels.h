//===- Kernels.h - Kernel descriptions in LLVM IR -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_TARGET_COMMON_KERNELS_H
#define CORAL_TARGET_COMMON_KERNELS_H

#include "coral/Binary/KernelInfo.h"
#include "coral/Support/Result.h"

namespace llvm {
class Module;
} // namespace llvm

namespace coral {

constexpr const char *waistTriple = "nvptx64-nvidia-cuda";
constexpr const char *waistDataLayout =
    "e-p6:32:32-i64:64-i128:128-i256:256-v16:16-v32:32-n16:32:64";

/// The function attribute that says what a kernel's signature cannot.
constexpr const char *kernelAttrName = "coral-kernel";

/// The value of that attribute: the kernel's name, bindings and overrides, and
/// what each parameter stands for.
std::string encodeKernel(const binary::KernelInfo &kernel);

/// Describes each `ptx_kernel` of `module`, and removes the attributes. A
/// kernel without one has positional parameters.
Result<std::vector<binary::KernelInfo>> takeKernels(llvm::Module &module);

} // namespace coral

#endif // CORAL_TARGET_COMMON_KERNELS_H
