//===- ControlFlow.cpp - Blocks and branches ------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A block joins the function when it is entered, so blocks stand in source
// order. After a jump the builder has no insertion point, and code that cannot
// be reached is never emitted.

#include "Emit/FunctionEmitter.h"

#include "coral/Dialect/Builders.h"

namespace coral::wgsl {

/// Takes ownership of `block`. All forward branches to it must exist.
void FunctionEmitter::enter(Block *block) {
  if (block->hasNoPredecessors()) {
    delete block;
    return builder.clearInsertionPoint();
  }
  function.getBody().push_back(block);
  builder.setInsertionPointToEnd(block);
}

void FunctionEmitter::jump(Block *target, mlir::ValueRange args) {
  if (isReachable())
    e.create<mlir::cf::BranchOp>(target, args);
  builder.clearInsertionPoint();
}

void FunctionEmitter::branch(Value condition, Block *onTrue, Block *onFalse) {
  e.create<mlir::cf::CondBranchOp>(condition, onTrue, onFalse);
  builder.clearInsertionPoint();
}

mlir::Value FunctionEmitter::diverge() {
  return module.marksConstructs ? e.create<ir::DivergeOp>() : Value();
}

void FunctionEmitter::reconverge(Block *merge, Value token) {
  enter(merge);
  if (token && isReachable())
    e.create<ir::ReconvergeOp>(token);
}

/// `count` is at least one. All lanes agree on it, so the loop needs no marks.
void FunctionEmitter::emitCountedLoop(
    uint32_t count, llvm::function_ref<void(Value)> emitBody) {
  auto *body = new Block, *exit = new Block;
  Value index = body->addArgument(builder.getI32Type(), e.loc);
  jump(body, ir::createI32(builder, e.loc, 0));
  enter(body);
  emitBody(index);
  Value next = e.add(index, ir::createI32(builder, e.loc, 1));
  Value more =
      e.create<mlir::arith::CmpIOp>(mlir::arith::CmpIPredicate::ult, next,
                                    ir::createI32(builder, e.loc, count));
  e.create<mlir::cf::CondBranchOp>(more, body, next, exit, mlir::ValueRange());
  enter(exit);
}

} // namespace coral::wgsl
