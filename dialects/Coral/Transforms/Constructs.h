//===- Constructs.h - The tree of structured constructs -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_DIALECTS_CORAL_TRANSFORMS_CONSTRUCTS_H
#define CORAL_DIALECTS_CORAL_TRANSFORMS_CONSTRUCTS_H

#include "coral/Dialect/Analysis.h"

#include <deque>

namespace coral::ir {

/// The blocks between a `coral.diverge` and its `coral.reconverge`. The root,
/// which has neither, is the whole function.
struct Construct {
  Construct *parent = nullptr;
  unsigned depth = 0;
  DivergeOp start;
  ReconvergeOp end;

  bool contains(const Construct *inner) const {
    while (inner->depth > depth)
      inner = inner->parent;
    return inner == this;
  }
};

class ConstructTree {
public:
  /// Erases the marks of constructs without an end, and splits blocks so that
  /// each `coral.reconverge` starts one. Do this first.
  static void normalize(mlir::func::FuncOp function);

  /// Fails if the marks do not nest.
  mlir::LogicalResult build(mlir::func::FuncOp function);

  Construct *getRoot() { return &constructs.front(); }
  /// All but the root; each comes after its parent.
  auto getNested() { return llvm::drop_begin(constructs); }

  /// The innermost construct around the edges into a block. That of a merge
  /// block is the construct which it ends.
  Construct *getAtEntry(mlir::Block *block) const { return atEntry.at(block); }
  /// The innermost construct around a block's terminator.
  Construct *getAtExit(mlir::Block *block) const { return atExit.at(block); }
  /// The innermost construct around a barrier.
  Construct *getAround(BarrierOp op) const { return aroundBarrier.at(op); }

private:
  std::deque<Construct> constructs;
  llvm::DenseMap<mlir::Block *, Construct *> atEntry, atExit;
  llvm::DenseMap<mlir::Operation *, Construct *> aroundBarrier;
};

} // namespace coral::ir

#endif // CORAL_DIALECTS_CORAL_TRANSFORMS_CONSTRUCTS_H
