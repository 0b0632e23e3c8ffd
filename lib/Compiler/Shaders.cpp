//===- Shaders.cpp - From a shader to the waist ---------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Stages.h"

#include "coral/Conversion/CoralToLLVM.h"
#include "coral/Dialect/Debugging.h"
#include "coral/Dialect/Passes.h"
#include "coral/Import/GLSL/Import.h"
#include "coral/Import/SPIRV/Import.h"
#include "coral/Import/WGSL/Import.h"
#include "coral/Target/Common/Kernels.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "llvm/IR/Module.h"

using namespace mlir;

namespace coral {
namespace {

/// A context without threads, whose diagnostics go to the job's log.
class JobContext : public MLIRContext {
public:
  explicit JobContext(Job &job) : MLIRContext(Threading::DISABLED), job(job) {
    printOpOnDiagnostic(false);
    getDiagEngine().registerHandler([this](Diagnostic &diagnostic) {
      report(diagnostic);
      for (Diagnostic &note : diagnostic.getNotes())
        report(note);
    });
  }

private:
  void report(Diagnostic &diagnostic) {
    static constexpr StringLiteral severities[] = {"note", "warning", "error",
                                                   "remark"};
    StringRef severity =
        severities[llvm::to_underlying(diagnostic.getSeverity())];
    if (auto place = diagnostic.getLocation()->findInstanceOf<FileLineColLoc>())
      job.log.add(severity, diagnostic.str(), place.getFilename(),
                  place.getLine(), place.getColumn());
    else
      job.log.add(severity, diagnostic.str());
  }

  Job &job;
};

OwningOpRef<ModuleOp> parseMLIR(Job &job, MLIRContext &context) {
  context.loadDialect<ir::CoralDialect, LLVM::LLVMDialect>();
  return parseSourceFile<ModuleOp>(
      job.sources, ParserConfig(&context, /*verifyAfterParse=*/false));
}

OwningOpRef<ModuleOp> runImporter(Job &job, MLIRContext &context) {
  switch (job.language) {
  case Language::WGSL:
    return importWGSL(job.sources, context, job.options.import);
  case Language::GLSL:
    return importGLSL(job.sources, context, job.options.import,
                      !job.hasSwitch("self-contained"));
  case Language::SPIRV:
    return importSPIRV(job.sources, context, job.options.import);
  default:
    return parseMLIR(job, context);
  }
}

OwningOpRef<ModuleOp> importShader(Job &job, MLIRContext &context) {
  OwningOpRef<ModuleOp> module = runImporter(job, context);
  if (!module || failed(verify(*module)))
    return nullptr;
  return module;
}

ir::FmaPolicy getPolicy(FmaMode mode) {
  return mode == FmaMode::Auto    ? ir::FmaPolicy::Auto
         : mode == FmaMode::Fused ? ir::FmaPolicy::Fused
                                  : ir::FmaPolicy::Separate;
}

LogicalResult runDialectPasses(const Job &job, ModuleOp module) {
  const CompileOptions &options = job.options;
  bool sanitizes = job.hasSwitch("sanitize");
  if (sanitizes &&
      failed(ir::markForSanitizer(module, job.language != Language::WGSL)))
    return failure();
  PassManager passes(module.getContext());
  passes.addPass(ir::createFlattenPass());
  if (options.boundsChecks && !sanitizes)
    passes.addPass(ir::createBoundsCheckPass());
  passes.addPass(ir::createFmaPass({getPolicy(options.fma)}));
  passes.addPass(ir::createLowerF32Pass({options.f32 == F32Mode::Fast
                                             ? ir::F32Lowering::Fast
                                             : ir::F32Lowering::Precise}));
  passes.addPass(ir::createLowerF64Pass({options.f64 == F64Mode::DF64
                                             ? ir::F64Lowering::DF64
                                             : ir::F64Lowering::Native}));
  passes.addPass(createCoralToLLVMPass());

  // LLVM's verifier checks the outcome in any case.
  passes.enableVerifier(job.hasSwitch("print-mlir"));
  if (job.hasSwitch("print-mlir"))
    passes.enableIRPrinting([](Pass *, Operation *) { return false; });
  if (job.hasSwitch("time-mlir"))
    passes.enableTiming();
  return passes.run(module);
}

} // namespace

Result<std::string> printShader(Job &job) {
  JobContext context(job);
  OwningOpRef<ModuleOp> module = importShader(job, context);
  if (!module)
    return job.log.fail();
  std::string text;
  llvm::raw_string_ostream os(text);
  module->print(os, OpPrintingFlags().assumeVerified());
  if (!text.ends_with('\n'))
    os << '\n';
  return text;
}

Result<std::unique_ptr<llvm::Module>> lowerShader(Job &job,
                                                  llvm::LLVMContext &llvm) {
  JobContext context(job);
  OwningOpRef<ModuleOp> module = importShader(job, context);
  if (!module)
    return job.log.fail();
  bool isLowered = !module->getOps<LLVM::LLVMFuncOp>().empty();
  if (!isLowered && module->getOps<ir::KernelOp>().empty())
    return job.log.fail("there is no compute entry point");
  if (!isLowered && failed(runDialectPasses(job, *module)))
    return job.log.fail();

  registerBuiltinDialectTranslation(context);
  registerLLVMDialectTranslation(context);
  std::unique_ptr<llvm::Module> waist = translateModuleToLLVMIR(
      *module, llvm, job.sources.getMemoryBuffer(1)->getBufferIdentifier(),
      /*disableVerification=*/true);
  if (!waist)
    return job.log.fail();
  return waist;
}

} // namespace coral
