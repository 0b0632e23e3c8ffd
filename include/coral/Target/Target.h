//===- Target.h - What every back end takes and gives ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_TARGET_TARGET_H
#define CORAL_TARGET_TARGET_H

#include "coral/Binary/KernelInfo.h"
#include "coral/Support/Result.h"

namespace llvm {
class Module;
} // namespace llvm

namespace coral {

struct TargetOptions {
  /// "sm_90", "cpu" and so on.
  std::string chip;
  unsigned optLevel = 3;
  /// Produce the target's assembly text in place of a binary.
  bool assembly = false;
  /// Back-end switches, each "name" or "name=value"; see docs/debugging.md.
  std::vector<std::string> switches;
};

struct TargetOutput {
  /// An ELF file with a Coral note, or text.
  std::vector<uint8_t> bytes;
  std::vector<binary::KernelInfo> kernels;
};

/// A back end takes an optimised module at the waist (docs/waist.md), which it
/// may change, and the descriptions of that module's kernels, which it
/// completes.
using BackEnd = Result<TargetOutput> (*)(
    llvm::Module &module, std::vector<binary::KernelInfo> kernels,
    const TargetOptions &options);

} // namespace coral

#endif // CORAL_TARGET_TARGET_H
