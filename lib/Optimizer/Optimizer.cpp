//===- Optimizer.cpp - The LLVM middle end --------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A short pipeline in place of LLVM's O3. Kernels arrive inlined, so nothing
// here is interprocedural, and passes that duplicate control flow (jump
// threading, unswitching, peeling) are left out because they add divergence.

#include "coral/Optimizer/Optimizer.h"
#include "coral/Optimizer/GPUCostModel.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace coral;

static constexpr const char *combine =
    "coral-split-exits,instcombine<no-verify-fixpoint>";
/// A few more instructions are cheaper than a second branch.
static constexpr const char *simplifyBranches =
    "simplifycfg<bonus-inst-threshold=4>";

static void runOnFunctions(Module &module, ArrayRef<StringRef> passes) {
  if (Status status = runPasses(module, "function(" + join(passes, ",") + ")");
      !status)
    reportFatalInternalError(status.failure().message.c_str());
}

static bool hasLoops(Module &module) {
  SmallVector<std::pair<const BasicBlock *, const BasicBlock *>> backEdges;
  for (Function &function : module)
    if (!function.isDeclaration())
      FindFunctionBackedges(function, backEdges);
  return !backEdges.empty();
}

std::optional<unsigned> coral::getUnrollFactor(const TargetOptions &options) {
  unsigned factor = 4;
  for (StringRef text : options.switches)
    if (auto [name, value] = text.split('='); name == "unroll")
      if (value.getAsInteger(10, factor) || !isPowerOf2_32(factor) ||
          factor > 16)
        return std::nullopt;
  return factor;
}

void coral::optimizeModule(Module &module, const TargetOptions &options) {
  (void)runPasses(module,
                  "function(coral-split-at-calls),always-inline,globaldce,"
                  "function(coral-respect-fences)");
  if (options.optLevel == 0)
    return;

  SmallVector<StringRef> passes = {"coral-fold-guards", "sroa", "early-cse",
                                   simplifyBranches, combine};
  if (options.optLevel >= 2 && hasLoops(module)) {
    // Unrolling an inner loop makes indices constant, SROA then frees its
    // arrays, and the loop around it is seen at its true size.
    for (unsigned round = 0; round < 2; ++round)
      llvm::append_values(passes,
                          "loop-mssa(loop-instsimplify,loop-simplifycfg,loop-"
                          "rotate,licm<no-allowspeculation>)",
                          simplifyBranches,
                          "loop(indvars,loop-deletion,loop-unroll-full)",
                          "coral-fold-guards", "sroa", "early-cse<memssa>",
                          combine, simplifyBranches);
  }
  llvm::append_values(passes, "correlated-propagation",
                      "coral-enumerate-guards", "coral-fold-guards", "sroa");
  if (options.optLevel >= 2)
    llvm::append_values(passes, "gvn<no-pre;no-load-pre>", "dse",
                        "loop-mssa(licm<allowspeculation>)");
  if (options.optLevel >= 3 && options.chip.starts_with("sm_") &&
      !is_contained(options.switches, "disable=version") && hasLoops(module))
    llvm::append_values(passes, "loop-simplify,coral-hoist-checked-loads",
                        "lcssa,coral-version-loops", "early-cse,adce", combine);
  if (unsigned factor = getUnrollFactor(options).value_or(1);
      factor > 1 && options.optLevel >= 3 && options.chip != "cpu") {
    for (Function &function : module)
      if (!function.isDeclaration())
        function.addFnAttr(unrollAttribute, utostr(factor));
    passes.push_back("loop-unroll<O3;no-peeling>");
  }
  llvm::append_values(passes, "adce", combine, simplifyBranches,
                      "coral-fold-guards", "coral-keep-counters");
  runOnFunctions(module, passes);
}
