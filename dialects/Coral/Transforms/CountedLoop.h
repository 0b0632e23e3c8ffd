//===- CountedLoop.h - Loops in the middle of a block ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_DIALECTS_CORAL_TRANSFORMS_COUNTEDLOOP_H
#define CORAL_DIALECTS_CORAL_TRANSFORMS_COUNTEDLOOP_H

#include "coral/Dialect/Builders.h"

namespace coral::ir {

/// Emits `i = first; do { body(i); i += step; } while (i < limit);` on i32 at
/// the insertion point, and leaves that at the start of what follows the loop.
inline void createCountedLoop(mlir::OpBuilder &b, mlir::Location loc,
                              mlir::Value first, uint32_t step, uint32_t limit,
                              llvm::function_ref<void(mlir::Value)> body) {
  using namespace mlir;
  Block *before = b.getInsertionBlock();
  Block *after = before->splitBlock(b.getInsertionPoint());
  Block *loop = b.createBlock(after, b.getI32Type(), loc);
  body(loop->getArgument(0));
  Value next = arith::AddIOp::create(b, loc, loop->getArgument(0),
                                     createI32(b, loc, step));
  Value again = arith::CmpIOp::create(b, loc, arith::CmpIPredicate::ult, next,
                                      createI32(b, loc, limit));
  cf::CondBranchOp::create(b, loc, again, loop, next, after, ValueRange());
  b.setInsertionPointToEnd(before);
  cf::BranchOp::create(b, loc, loop, first);
  b.setInsertionPointToStart(after);
}

} // namespace coral::ir

#endif // CORAL_DIALECTS_CORAL_TRANSFORMS_COUNTEDLOOP_H
