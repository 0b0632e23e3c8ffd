//===- CodeGen.h - Using LLVM's own code generators -----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// What the back ends that end in an upstream LLVM target have in common.

#ifndef CORAL_TARGET_CODEGEN_CODEGEN_H
#define CORAL_TARGET_CODEGEN_CODEGEN_H

#include "coral/Support/Result.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/CodeGen.h"

#include <memory>
#include <vector>

namespace llvm {
class Function;
class Module;
class Pass;
class TargetMachine;
} // namespace llvm

namespace coral::codegen {

/// Turns masked loads and stores of one element into branches around plain
/// ones. Neighbours with the same mask share a branch.
void expandMaskedAccesses(llvm::Function &function);

/// A machine that makes position-independent code and fuses no floating-point
/// operations. The target must be initialised.
Result<std::unique_ptr<llvm::TargetMachine>>
createTargetMachine(llvm::StringRef triple, llvm::StringRef processor,
                    llvm::StringRef features, unsigned optLevel);

/// Runs `passes`, which it owns, and then the code generator.
Result<std::vector<uint8_t>> emitCode(llvm::Module &module,
                                      llvm::TargetMachine &machine,
                                      llvm::CodeGenFileType type,
                                      llvm::ArrayRef<llvm::Pass *> passes = {});

/// Links one ELF object with lld, inside this process. As a side effect, lld
/// resets every llvm::cl option to its default.
Result<std::vector<uint8_t>> linkSharedObject(llvm::ArrayRef<uint8_t> object);

} // namespace coral::codegen

#endif // CORAL_TARGET_CODEGEN_CODEGEN_H
