//===- UpperBounds.h - How large a 32-bit index can be --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_DIALECT_UPPERBOUNDS_H
#define CORAL_DIALECT_UPPERBOUNDS_H

#include "coral/Dialect/Analysis.h"

namespace coral::ir {

/// Bounds i32 values by their arithmetic and by the comparisons that dominate a
/// block. It looks only a few operations deep: this catches the counted loops
/// and local ids that most shaders index with, and LLVM does the rest.
class UpperBounds {
public:
  UpperBounds(mlir::func::FuncOp function, const WorkgroupSize &size);

  /// A number that `value`, read as unsigned, does not exceed in `block`.
  uint64_t get(mlir::Value value, mlir::Block *block, unsigned depth = 0);

private:
  /// Some value is below `limit`, or at most `limit`, wherever `scope`
  /// dominates.
  struct Fact {
    mlir::Block *scope;
    mlir::Value limit;
    bool isSigned;
    bool isStrict;
  };

  void learn(mlir::Value condition, bool holds, mlir::Block *scope,
             unsigned depth = 0);
  uint64_t getFromDefinition(mlir::Value value, mlir::Block *block,
                             unsigned depth);
  uint64_t getFromBuiltin(BuiltinOp builtin) const;
  uint64_t getFromCounter(mlir::BlockArgument counter, unsigned depth);
  bool stepsWithoutOverflow(mlir::BlockArgument counter, mlir::Value next);

  WorkgroupSize workgroupSize;
  mlir::DominanceInfo dominance;
  llvm::DenseMap<mlir::Value, llvm::SmallVector<Fact, 1>> facts;
};

} // namespace coral::ir

#endif // CORAL_DIALECT_UPPERBOUNDS_H
