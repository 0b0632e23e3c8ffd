//===- RunPasses.cpp - Run a textual LLVM pipeline ------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The only file that includes PassBuilder, which is slow to compile.

#include "Passes.h"
#include "coral/Optimizer/GPUCostModel.h"
#include "coral/Optimizer/Optimizer.h"

#include "llvm/Analysis/BasicAliasAnalysis.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Passes/PassBuilder.h"

using namespace llvm;
using namespace coral;

namespace {
struct CoralPass : PassInfoMixin<CoralPass> {
  PreservedAnalyses (*body)(Function &, FunctionAnalysisManager &);

  PreservedAnalyses run(Function &function, FunctionAnalysisManager &analyses) {
    return body(function, analyses);
  }
};
} // namespace

static bool parseCoralPass(StringRef name, FunctionPassManager &passes,
                           ArrayRef<PassBuilder::PipelineElement>) {
#define CORAL_PASS(passName, run)                                              \
  if (name == (passName)) {                                                    \
    passes.addPass(CoralPass{{}, run});                                        \
    return true;                                                               \
  }
#include "Passes.def"
  return false;
}

Status coral::runPasses(Module &module, StringRef pipeline) {
  // A device has no C library for LLVM to recognise or to call.
  TargetLibraryInfoImpl library(module.getTargetTriple());
  library.disableAllFunctions();

  LoopAnalysisManager loops;
  FunctionAnalysisManager functions;
  CGSCCAnalysisManager components;
  ModuleAnalysisManager modules;
  functions.registerPass([] { return TargetIRAnalysis(getGPUCostModel); });
  functions.registerPass([&] { return TargetLibraryAnalysis(library); });
  functions.registerPass([] {
    AAManager aliases;
    aliases.registerFunctionAnalysis<BasicAA>();
    return aliases;
  });

  PassBuilder builder;
  builder.registerPipelineParsingCallback(parseCoralPass);
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(components);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, components, modules);

  ModulePassManager passes;
  if (Error error = builder.parsePassPipeline(passes, pipeline))
    return usageFailure(toString(std::move(error)));
  passes.run(module, modules);
  return {};
}
