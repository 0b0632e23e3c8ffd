//===- KernelCode.h - A kernel's code, out of its ELF file ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_LIB_SERVICE_KERNELCODE_H
#define CORAL_LIB_SERVICE_KERNELCODE_H

#include "coral/Binary/ELF.h"
#include "coral/Compiler/Compiler.h"

namespace coral::service {

/// Empty unless the target is a GPU with native code.
struct KernelCode {
  std::vector<uint8_t> bytes;
  uint32_t instructions = 0;
  /// The hardware's barriers that it takes.
  uint32_t barriers = 0;
  /// Whether it may refer to other parts of the file.
  bool needsData = false;
};

/// One for each of the compilation's kernels.
Result<std::vector<KernelCode>> readKernelCode(const Compilation &compilation);

} // namespace coral::service

#endif // CORAL_LIB_SERVICE_KERNELCODE_H
