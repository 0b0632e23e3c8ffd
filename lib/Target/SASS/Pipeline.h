//===- Pipeline.h - The passes from selection to straight code ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_LIB_TARGET_SASS_PIPELINE_H
#define CORAL_LIB_TARGET_SASS_PIPELINE_H

#include "Emit/Emit.h"
#include "Options.h"
#include "Select/ModuleData.h"

namespace coral::sass {

/// Compiles the functions of one module, callees first.
class Pipeline {
public:
  Pipeline(const isa::Chip &chip, const Options &options, ModuleData &data)
      : chip(chip), options(options), data(data) {}

  /// `kernel` is null for a subroutine.
  Result<Routine> compile(Function function, const binary::KernelInfo *kernel);

  /// Runs one pass by its name, for tests.
  Status runPass(llvm::StringRef name, Function &function);

  std::vector<Routine> subroutines;

private:
  struct Allocated {
    Function function;
    Allocation allocation;
    unsigned budget;
  };
  class RegisterPlan;

  Status run(llvm::ArrayRef<llvm::StringRef> passes, Function &function);
  Status finishPass(llvm::StringRef name, const Function &function,
                    bool legal) const;
  Pressure getLimits(unsigned registers) const;
  uint32_t getBarrierRoutine();
  Result<Allocated> allocate(Function function,
                             const binary::KernelInfo *kernel);

  const isa::Chip &chip;
  const Options &options;
  ModuleData &data;
  uint32_t barrierRoutine = noIndex;
};

} // namespace coral::sass

#endif // CORAL_LIB_TARGET_SASS_PIPELINE_H
