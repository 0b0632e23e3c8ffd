//===- Integration.h - Coral inside another MLIR tool ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// docs/mlir.md shows the use. Link Coral::Integration.

#ifndef CORAL_INTEGRATION_INTEGRATION_H
#define CORAL_INTEGRATION_INTEGRATION_H

#include <string>
#include <vector>

namespace mlir {
class DialectRegistry;
class OpPassManager;
} // namespace mlir

namespace coral {

/// Adds the coral dialect, and what `gpu-module-to-binary` needs to compile for
/// a `#coral.target`.
void registerDialects(mlir::DialectRegistry &registry);

/// Makes every pass and pipeline of Coral known to `parsePassPipeline`. May be
/// called again.
void registerPassesAndPipelines();

/// `coral-shader-to-llvm`: the passes of `coral compile` with their defaults,
/// from the coral dialect to the LLVM dialect.
void buildShaderPipeline(mlir::OpPassManager &passes);

struct GPUPipelineOptions {
  /// Any target of `coral compile`.
  std::string chip = "sm_90";
  /// That command's code options, such as "--fma=separate".
  std::vector<std::string> options;
  /// As in `gpu-module-to-binary`: "bin", "isa" or "llvm".
  std::string format = "bin";
  /// Do the kernels' f64 arithmetic in pairs of f32.
  bool df64 = false;
  /// Pass a memref of static shape to a kernel as one pointer.
  bool barePointers = false;
};

/// `gpu-lower-to-coral`: from `gpu.launch` and what upstream can convert to
/// LLVM, to a `gpu.binary` and a host program in the LLVM dialect. The context
/// needs upstream's `registerAllExtensions`.
void buildGPUPipeline(mlir::OpPassManager &passes,
                      const GPUPipelineOptions &options = {});

} // namespace coral

#endif // CORAL_INTEGRATION_INTEGRATION_H
