//===- Stages.h - The stages of a compilation -----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_LIB_COMPILER_STAGES_H
#define CORAL_LIB_COMPILER_STAGES_H

#include "Diagnostics.h"
#include "coral/Compiler/Inspector.h"

namespace llvm {
class LLVMContext;
} // namespace llvm

namespace coral {

/// One source on its way through the compiler.
struct Job {
  Language language;
  /// With F64Mode::Auto resolved.
  CompileOptions options;
  llvm::SourceMgr sources;
  DiagnosticLog log{sources};
  Inspector *inspector = nullptr;

  bool isShader() const {
    return language == Language::WGSL || language == Language::GLSL ||
           language == Language::SPIRV;
  }
  bool hasSwitch(std::string_view name) const {
    return std::ranges::count(options.switches, name) > 0;
  }
};

struct TargetDescription {
  const char *name;
  /// Null where Coral can only give PTX.
  BackEnd backEnd;
  /// Whether f64 runs so much slower than f32 that DF64 pays.
  bool hasSlowF64;
};

/// Null for an unknown name. "compute_NN" finds "sm_NN".
const TargetDescription *findTarget(std::string_view name);

/// The text of the imported module, in the coral dialect.
Result<std::string> printShader(Job &job);

/// Takes a shader or an MLIR module to the waist.
Result<std::unique_ptr<llvm::Module>> lowerShader(Job &job,
                                                  llvm::LLVMContext &context);

/// Reads LLVM IR without verifying it: text, bitcode, or SPIR-V for OpenCL.
Result<std::unique_ptr<llvm::Module>> readLLVM(Job &job,
                                               llvm::LLVMContext &context);

Result<std::unique_ptr<llvm::Module>> readPTX(Job &job,
                                              llvm::LLVMContext &context);

/// Whether these bytes are SPIR-V with the capability Kernel.
bool isOpenCLModule(llvm::StringRef source);

/// Has SPIRV-LLVM-Translator turn such a module into LLVM IR for `spir64`.
Result<std::unique_ptr<llvm::Module>> readOpenCL(Job &job,
                                                 llvm::LLVMContext &context);

/// Decides each contraction that another compiler has left open, and drops all
/// fast-math flags.
void settleContractions(llvm::Module &module, FmaMode mode);

} // namespace coral

#endif // CORAL_LIB_COMPILER_STAGES_H
