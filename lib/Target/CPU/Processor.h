//===- Processor.h - Which x86-64 to compile for --------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_TARGET_CPU_PROCESSOR_H
#define CORAL_TARGET_CPU_PROCESSOR_H

#include "coral/Target/Target.h"

#include <memory>

namespace llvm {
class TargetMachine;
} // namespace llvm

namespace coral::cpu {

struct Processor {
  /// The one that the `processor` switch names, or else this machine's.
  static Result<Processor> select(const TargetOptions &options);

  Result<std::unique_ptr<llvm::TargetMachine>>
  createMachine(unsigned optLevel) const;

  /// LLVM's name for it. It steers tuning, and enables no instruction.
  std::string name;
  /// Those of host::features that it has. Code uses no other extension, so the
  /// device can check every one.
  std::vector<std::string> features;
};

} // namespace coral::cpu

#endif // CORAL_TARGET_CPU_PROCESSOR_H
