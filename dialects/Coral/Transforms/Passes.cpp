//===- Passes.cpp - The transforms as MLIR passes -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "coral/Dialect/Passes.h"

#include "InPlace.h"
#include "coral/Dialect/Transforms.h"

using namespace mlir;

namespace coral::ir {

#define GEN_PASS_DEF_BOUNDSCHECKPASS
#define GEN_PASS_DEF_EXPANDCOPIESPASS
#define GEN_PASS_DEF_FLATTENPASS
#define GEN_PASS_DEF_FMAPASS
#define GEN_PASS_DEF_INLINEPASS
#define GEN_PASS_DEF_LANEMASKSPASS
#define GEN_PASS_DEF_LOWERF32PASS
#define GEN_PASS_DEF_LOWERF64PASS
#define GEN_PASS_DEF_LOWERREDUCTIONSPASS
#define GEN_PASS_DEF_PROMOTEPASS
#define GEN_PASS_DEF_ZEROWORKGROUPPASS
#include "coral/Dialect/Passes.h.inc"

LogicalResult flatten(ModuleOp module) {
  if (module->hasAttr(flatAttrName))
    return success();
  if (failed(inlineCalls(module)))
    return failure();
  for (FlatFunction flat : getFlatFunctions(module)) {
    expandCopies(flat.function);
    promoteVariables(flat.function);
  }
  module->setAttr(flatAttrName, UnitAttr::get(module.getContext()));
  return success();
}

namespace {

/// A pass that flattens the module, and then transforms each function and
/// finishes the module.
template <typename Base>
struct FlatPass : Base {
  using Base::Base;

  virtual LogicalResult transform(FlatFunction, SymbolTable &) {
    return success();
  }
  virtual LogicalResult finish(ModuleOp) { return success(); }

  void runOnOperation() final {
    ModuleOp module = this->getOperation();
    if (failed(flatten(module)))
      return this->signalPassFailure();
    SymbolTable symbols(module);
    for (FlatFunction flat : getFlatFunctions(module))
      if (failed(transform(flat, symbols)))
        return this->signalPassFailure();
    if (failed(finish(module)))
      this->signalPassFailure();
  }
};

struct InlinePass : impl::InlinePassBase<InlinePass> {
  void runOnOperation() override {
    if (failed(inlineCalls(getOperation())))
      signalPassFailure();
  }
};

struct ExpandCopiesPass : impl::ExpandCopiesPassBase<ExpandCopiesPass> {
  void runOnOperation() override {
    for (FlatFunction flat : getFlatFunctions(getOperation()))
      expandCopies(flat.function);
  }
};

struct PromotePass : impl::PromotePassBase<PromotePass> {
  void runOnOperation() override {
    for (FlatFunction flat : getFlatFunctions(getOperation()))
      promoteVariables(flat.function);
  }
};

struct FlattenPass : FlatPass<impl::FlattenPassBase<FlattenPass>> {};

struct BoundsCheckPass : FlatPass<impl::BoundsCheckPassBase<BoundsCheckPass>> {
  LogicalResult transform(FlatFunction flat, SymbolTable &) override {
    return checkBounds(flat);
  }
};

/// A pass over floating-point arithmetic, which may be anyone's.
template <typename Base>
struct ArithmeticPass : Base {
  using Base::Base;

  virtual LogicalResult transformFlat(ModuleOp) = 0;
  virtual LogicalResult transformInPlace(Operation *) = 0;

  void getDependentDialects(DialectRegistry &registry) const override {
    Base::getDependentDialects(registry);
    requestVectorDialect(registry);
  }
  LogicalResult transform(Operation *root) {
    auto module = dyn_cast<ModuleOp>(root);
    if (!module || !hasCoralOps(module))
      return transformInPlace(root);
    return failed(flatten(module)) ? failure() : transformFlat(module);
  }
  void runOnOperation() final {
    if (failed(transform(this->getOperation())))
      this->signalPassFailure();
  }
};

struct FmaPass : ArithmeticPass<impl::FmaPassBase<FmaPass>> {
  using ArithmeticPass::ArithmeticPass;

  LogicalResult transformFlat(ModuleOp module) override {
    for (FlatFunction flat : getFlatFunctions(module))
      contractFma(flat.function, policy);
    return success();
  }
  LogicalResult transformInPlace(Operation *root) override {
    for (Operation *function : getDefinitions(root))
      if (contractInPlace(function, policy, assumeContract))
        eraseDeadArithmetic(function);
    return success();
  }
};

struct LowerF32Pass : ArithmeticPass<impl::LowerF32PassBase<LowerF32Pass>> {
  using ArithmeticPass::ArithmeticPass;

  LogicalResult transformFlat(ModuleOp module) override {
    if (mode == F32Lowering::Fast)
      for (FlatFunction flat : getFlatFunctions(module))
        approximateF32(flat.function);
    return callMathLibrary(module, {16, 32});
  }
  // Nothing upstream could lower a coral.estimate.
  LogicalResult transformInPlace(Operation *root) override {
    return callMathLibraryInPlace(root, 32);
  }
};

/// Folding comes first, as DF64 would hide which operands are constant.
struct LowerF64Pass : ArithmeticPass<impl::LowerF64PassBase<LowerF64Pass>> {
  using ArithmeticPass::ArithmeticPass;

  LogicalResult transformFlat(ModuleOp module) override {
    if (failed(callMathLibrary(module, {64})))
      return failure();
    if (mode == F64Lowering::DF64)
      for (FlatFunction flat : getFlatFunctions(module))
        rewriteAsDF64(flat.function);
    return success();
  }
  LogicalResult transformInPlace(Operation *root) override {
    if (failed(callMathLibraryInPlace(root, 64)))
      return failure();
    for (Operation *function : getDefinitions(root)) {
      if (mode != F64Lowering::DF64 || hasNativeF64(function))
        continue;
      rewriteAsDF64InPlace(function);
      eraseDeadArithmetic(function);
    }
    return success();
  }
};

struct ZeroWorkgroupPass
    : FlatPass<impl::ZeroWorkgroupPassBase<ZeroWorkgroupPass>> {
  LogicalResult finish(ModuleOp module) override {
    zeroWorkgroupMemory(module);
    return success();
  }
};

struct LaneMasksPass : FlatPass<impl::LaneMasksPassBase<LaneMasksPass>> {
  LogicalResult transform(FlatFunction flat, SymbolTable &symbols) override {
    return computeLaneMasks(flat, symbols);
  }
};

struct LowerReductionsPass
    : FlatPass<impl::LowerReductionsPassBase<LowerReductionsPass>> {
  LogicalResult transform(FlatFunction flat, SymbolTable &symbols) override {
    if (failed(computeLaneMasks(flat, symbols)))
      return failure();
    lowerReductions(flat.function);
    return success();
  }
};

} // namespace
} // namespace coral::ir
