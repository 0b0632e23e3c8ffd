//===- Reflection.h - Kernel descriptions as JSON -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_TOOLS_COMMON_REFLECTION_H
#define CORAL_TOOLS_COMMON_REFLECTION_H

#include "coral/Binary/KernelInfo.h"
#include "coral/Support/Result.h"

#include <span>

namespace coral::tools {

/// What --reflect promises: enough to launch the kernels from any CUDA or HIP
/// program.
std::string getReflection(std::span<const binary::KernelInfo> kernels);

Status writeReflection(const std::string &path,
                       std::span<const binary::KernelInfo> kernels);

} // namespace coral::tools

#endif // CORAL_TOOLS_COMMON_REFLECTION_H
