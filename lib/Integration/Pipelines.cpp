//===- Pipelines.cpp - Whole pipelines, and their registration ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Passes.h"

#include "coral/Conversion/CoralToLLVM.h"
#include "coral/Dialect/Passes.h"
#include "coral/Integration/Integration.h"

#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Conversion/GPUCommon/GPUCommonPass.h"
#include "mlir/Conversion/GPUToNVVM/GPUToNVVMPass.h"
#include "mlir/Conversion/ReconcileUnrealizedCasts/ReconcileUnrealizedCasts.h"
#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "mlir/Conversion/VectorToSCF/VectorToSCF.h"
#include "mlir/Dialect/GPU/Transforms/Passes.h"
#include "mlir/Dialect/MemRef/Transforms/Passes.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Pass/PassRegistry.h"
#include "mlir/Transforms/Passes.h"

#include <mutex>

using namespace mlir;

namespace coral {

void buildShaderPipeline(OpPassManager &passes) {
  passes.addPass(ir::createBoundsCheckPass());
  passes.addPass(ir::createFmaPass());
  passes.addPass(ir::createLowerF32Pass());
  passes.addPass(ir::createLowerF64Pass());
  passes.addPass(createCoralToLLVMPass());
}

static void addCleanUp(OpPassManager &passes) {
  passes.addPass(createCanonicalizerPass());
  passes.addPass(createCSEPass());
  passes.addPass(createReconcileUnrealizedCastsPass());
}

void buildGPUPipeline(OpPassManager &passes,
                      const GPUPipelineOptions &options) {
  // Constants inside a kernel can be folded, and parameters cannot.
  passes.addPass(createGpuLaunchSinkIndexComputationsPass());
  passes.addPass(createGpuKernelOutliningPass());
  // These come before any pass that folds, which would use the host's libm.
  passes.addNestedPass<gpu::GPUModuleOp>(ir::createLowerF32Pass());
  passes.addNestedPass<gpu::GPUModuleOp>(ir::createLowerF64Pass());
  passes.addPass(createConvertVectorToSCFPass());
  passes.addPass(createLowerVectorsPass());
  passes.addPass(memref::createExpandStridedMetadataPass());
  passes.addPass(createLowerAffinePass());
  passes.addPass(createSCFToControlFlowPass());

  OpPassManager &kernels = passes.nest<gpu::GPUModuleOp>();
  if (options.df64)
    kernels.addPass(ir::createLowerF64Pass({ir::F64Lowering::DF64}));
  kernels.addPass(createConvertGpuOpsToNVVMOps(
      {.hasRedux = true, .useBarePtrCallConv = options.barePointers}));
  addCleanUp(kernels);

  passes.addPass(createAttachTargetPass(
      {options.chip, {options.options.begin(), options.options.end()}}));
  passes.addPass(createGpuToLLVMConversionPass(
      {.kernelBarePtrCallConv = options.barePointers}));
  passes.addPass(
      createGpuModuleToBinaryPass({.compilationTarget = options.format}));
  addCleanUp(passes);
}

namespace {
struct GPUPipelineFlags : PassPipelineOptions<GPUPipelineFlags> {
  using Help = llvm::cl::desc;
  const GPUPipelineOptions defaults;

  Option<std::string> chip{*this, "chip", Help("Any target of coral compile"),
                           llvm::cl::init(defaults.chip)};
  ListOption<std::string> options{*this, "options",
                                  Help("Code options of coral compile")};
  Option<std::string> format{*this, "format", Help("bin, isa or llvm"),
                             llvm::cl::init(defaults.format)};
  Option<bool> df64{*this, "df64", Help("Do f64 arithmetic in pairs of f32")};
  Option<bool> barePointers{*this, "bare-pointers",
                            Help("Pass static memrefs as one pointer")};
};
} // namespace

static void registerEverything() {
  ir::registerPasses();
  registerPass(createCoralToLLVMPass);
  registerPass([] { return createAttachTargetPass(); });
  registerPass(createLowerVectorsPass);
  PassPipelineRegistration<>("coral-shader-to-llvm",
                             "Lower the coral dialect as coral compile does",
                             buildShaderPipeline);
  PassPipelineRegistration<GPUPipelineFlags>(
      "gpu-lower-to-coral",
      "Lower gpu.launch to a Coral binary and a host program",
      [](OpPassManager &passes, const GPUPipelineFlags &flags) {
        buildGPUPipeline(passes, {flags.chip,
                                  {flags.options.begin(), flags.options.end()},
                                  flags.format,
                                  flags.df64,
                                  flags.barePointers});
      });
}

void registerPassesAndPipelines() {
  static std::once_flag once;
  std::call_once(once, registerEverything);
}

} // namespace coral
