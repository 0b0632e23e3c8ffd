//===- Debugging.cpp - Assertions, and marks for the sanitizer ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "coral/Dialect/Debugging.h"

#include "coral/Dialect/Builders.h"
#include "coral/Dialect/Transforms.h"

using namespace mlir;

namespace coral::ir {

void expandAssertions(func::FuncOp function) {
  for (cf::AssertOp assertion :
       llvm::to_vector(function.getOps<cf::AssertOp>())) {
    Location loc = assertion.getLoc();
    Block *before = assertion->getBlock(),
          *rest = before->splitBlock(assertion);
    OpBuilder b(function.getContext());
    Block *failure = b.createBlock(rest);
    createDebugCall(b, loc, debug::failCall, assertion.getMsg(), {});
    ExitOp::create(b, loc);

    b.setInsertionPointToEnd(before);
    Value token = DivergeOp::create(b, loc);
    cf::CondBranchOp::create(b, loc, assertion.getArg(), rest, failure);
    b.setInsertionPoint(assertion);
    ReconvergeOp::create(b, loc, token);
    assertion.erase();
  }
}

/// "read of 'x'" and the like.
static std::string describe(AccessOpInterface access, SymbolTable &symbols) {
  std::string action = isa<LoadOp, AtomicLoadOp>(access)     ? "read"
                       : isa<StoreOp, AtomicStoreOp>(access) ? "write"
                                                             : "update";
  Value root = access.getPointer();
  while (isa_and_nonnull<OffsetOp, IndexOp>(root.getDefiningOp()))
    root = root.getDefiningOp()->getOperand(0);
  auto address = root.getDefiningOp<AddressOfOp>();
  if (!address || getSpace(root) == Space::Constant)
    return action + " of an array";
  StringRef name = address.getVariable();
  if (auto binding = symbols.lookup<BindingOp>(name))
    name = binding.getSourceName().value_or(name);
  return action + " of '" + name.str() + "'";
}

/// Marks each comparison that the guard of an access consists of.
static void markIndices(AccessOpInterface access, StringRef text) {
  OpBuilder b(access);
  Location loc = access.getLoc();
  for (SmallVector<Value> pending{access.getGuard()}; !pending.empty();) {
    Value check = pending.pop_back_val();
    if (auto both = check.getDefiningOp<arith::AndIOp>()) {
      pending.append({both.getRhs(), both.getLhs()});
      continue;
    }
    // A pointer that was chosen at run time has lost its index.
    SmallVector<Value> operands{check};
    if (auto compare = check.getDefiningOp<arith::CmpIOp>())
      operands.append({compare.getLhs(), compare.getRhs()});
    else
      operands.append({createI32(b, loc, 0), createI32(b, loc, 1)});
    createDebugCall(b, loc, debug::indexCall, text, operands);
  }
}

LogicalResult markForSanitizer(ModuleOp module, bool hasUnwrittenMemory) {
  if (hasUnwrittenMemory)
    module->setAttr(marksReadsAttrName, UnitAttr::get(module.getContext()));
  LogicalResult flattened = flatten(module);
  module->removeAttr(marksReadsAttrName);
  if (failed(flattened))
    return failure();

  SymbolTable symbols(module);
  for (FlatFunction flat : getFlatFunctions(module)) {
    if (failed(checkBounds(flat)))
      return failure();
    for (Block &block : flat.function) {
      // The scalars of an aggregate make one finding.
      DenseSet<std::pair<Value, Location>> marked;
      for (auto access : block.getOps<AccessOpInterface>())
        if (access.getGuard() &&
            marked.insert({access.getGuard(), access.getLoc()}).second)
          markIndices(access, describe(access, symbols));
    }
  }
  return success();
}

} // namespace coral::ir
