//===- linalg-to-coral.cpp - An MLIR compiler that ends in Coral ----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "coral/Integration/Integration.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/InitAllPasses.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Pass/PassRegistry.h"

using namespace mlir;

/// All upstream: one thread for each element of the result, in blocks of
/// 8 x 32.
static const char *const linalgToGPU = R"(
  func.func(
    convert-linalg-to-parallel-loops,
    scf-parallel-loop-tiling{parallel-loop-tile-sizes=8,32 no-min-max-bounds},
    gpu-map-parallel-loops{mapping-policy=innermost-first},
    convert-parallel-loops-to-gpu),
  gpu-launch-sink-index-computations,
  gpu-kernel-outlining,
  func.func(gpu-async-region))";

int main(int argc, char **argv) {
  if (argc != 3) {
    llvm::errs() << "usage: linalg-to-coral FILE CHIP\n";
    return 2;
  }
  DialectRegistry registry;
  registerAllDialects(registry);
  registerAllExtensions(registry);
  registerAllPasses();
  coral::registerDialects(registry);
  MLIRContext context(registry);

  PassManager passes(&context);
  if (failed(parsePassPipeline(StringRef(linalgToGPU).ltrim(), passes)))
    return 1;
  coral::GPUPipelineOptions options;
  options.chip = argv[2];
  coral::buildGPUPipeline(passes, options);

  OwningOpRef<ModuleOp> module = parseSourceFile<ModuleOp>(argv[1], &context);
  if (!module || failed(passes.run(*module)))
    return 1;
  module->print(llvm::outs());
  return 0;
}
