//===- CoralToLLVM.cpp - From the coral dialect to the waist --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "coral/Conversion/CoralToLLVM.h"

#include "KernelLowering.h"
#include "coral/Dialect/Debugging.h"
#include "coral/Dialect/Transforms.h"

#include "mlir/Pass/Pass.h"

using namespace mlir;
using namespace coral::ir;

namespace coral::conversion {

/// Does in the coral dialect what the waist has no words for.
static LogicalResult prepare(ModuleOp module) {
  if (failed(flatten(module)) || failed(callMathLibrary(module, {16, 32, 64})))
    return failure();
  for (FlatFunction flat : getFlatFunctions(module))
    expandAssertions(flat.function);
  zeroWorkgroupMemory(module);
  SymbolTable symbols(module);
  for (FlatFunction flat : getFlatFunctions(module)) {
    if (!flat.kernel)
      return emitError(flat.function.getLoc())
             << "the function '" << flat.function.getName()
             << "' belongs to no coral.kernel";
    if (failed(computeLaneMasks(flat, symbols)))
      return failure();
    lowerReductions(flat.function);
  }
  return success();
}

static LogicalResult convert(ModuleOp module) {
  for (Operation &op : module)
    if (!isa<KernelOp, OverrideOp, BindingOp, ir::GlobalOp, TableOp,
             func::FuncOp>(op))
      return op.emitOpError("is not supported; docs/dialect.md lists what is");
  if (failed(prepare(module)))
    return failure();
  ModuleLowering lowering(module);
  const KernelInterface declared(module);
  for (FlatFunction flat : getFlatFunctions(module)) {
    KernelInterface interface = declared;
    if (failed(interface.build(flat, lowering.symbols)) ||
        failed(KernelLowering(lowering, flat, interface).run()))
      return failure();
  }
  lowering.commit();
  return success();
}

#define GEN_PASS_DEF_CORALTOLLVMPASS
#include "coral/Dialect/ConversionPasses.h.inc"

namespace {
struct CoralToLLVMPass : impl::CoralToLLVMPassBase<CoralToLLVMPass> {
  void runOnOperation() override {
    if (failed(convert(getOperation())))
      signalPassFailure();
  }
};
} // namespace

} // namespace coral::conversion

std::unique_ptr<Pass> coral::createCoralToLLVMPass() {
  return std::make_unique<conversion::CoralToLLVMPass>();
}
