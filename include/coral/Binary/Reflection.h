//===- Reflection.h - A kernel's description as JSON ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_BINARY_REFLECTION_H
#define CORAL_BINARY_REFLECTION_H

#include "coral/Binary/KernelInfo.h"
#include "coral/Support/JSON.h"

namespace coral::binary {

/// Enough to launch the kernel from any CUDA or HIP program; docs/cli.md lists
/// the keys.
JSON describeKernel(const KernelInfo &kernel);

} // namespace coral::binary

#endif // CORAL_BINARY_REFLECTION_H
