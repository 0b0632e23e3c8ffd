//===- Optimizer.h - The LLVM middle end ----------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_OPTIMIZER_OPTIMIZER_H
#define CORAL_OPTIMIZER_OPTIMIZER_H

#include "coral/Target/Target.h"
#include "llvm/ADT/StringRef.h"

namespace llvm {
class Function;
} // namespace llvm

namespace coral {

/// Optimises a module at the waist for `options.chip`. Inlines the math
/// library's entry points at every level, and never changes a rounding.
void optimizeModule(llvm::Module &module, const TargetOptions &options);

/// The factor by which loops of unknown length are unrolled, which the switch
/// `unroll=N` sets; nothing if that is not a power of two up to 16.
std::optional<unsigned> getUnrollFactor(const TargetOptions &options);

/// Runs a pipeline, written as for `opt -passes`, with the GPU's cost model.
/// It may name Coral's own passes, such as `coral-fold-guards`.
Status runPasses(llvm::Module &module, llvm::StringRef pipeline);

/// Builds each `redux.sync` from shuffles, for chips before sm_80.
void expandWarpReductions(llvm::Function &function);

} // namespace coral

#endif // CORAL_OPTIMIZER_OPTIMIZER_H
