//===- Analysis.h - Questions about flat functions ------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_DIALECT_ANALYSIS_H
#define CORAL_DIALECT_ANALYSIS_H

#include "coral/Dialect/Coral.h"

#include "mlir/IR/Dominance.h"

namespace coral::ir {

/// The reachable blocks in reverse post-order, a branch's first successor
/// before its second.
llvm::SmallVector<mlir::Block *> getBlockOrder(mlir::Region &body);

/// The immediate dominator of a reachable block; null for the entry.
mlir::Block *getImmediateDominator(mlir::DominanceInfo &dominance,
                                   mlir::Block *block);

/// The nearest block that dominates all of `ops`, of which there is at least
/// one.
mlir::Block *getCommonDominator(mlir::DominanceInfo &dominance,
                                llvm::ArrayRef<mlir::Operation *> ops);

/// The first of `ops` that stands in `block`, or null.
mlir::Operation *getFirstInBlock(mlir::Block *block,
                                 llvm::ArrayRef<mlir::Operation *> ops);

/// The operands that the branch of `edge` passes along it.
mlir::MutableOperandRange getEdgeOperands(mlir::BlockOperand &edge);

/// The bits of an integer constant, zero-extended.
std::optional<uint64_t> getConstantBits(mlir::Value value);

using WorkgroupSize = std::array<uint32_t, 3>;

constexpr uint32_t maxInvocations = 1024;

WorkgroupSize getWorkgroupSize(KernelOp kernel);

inline uint32_t countInvocations(const WorkgroupSize &size) {
  return size[0] * size[1] * size[2];
}

/// A function of a flat module, and the kernel that runs it, if any.
struct FlatFunction {
  mlir::func::FuncOp function;
  KernelOp kernel;
};

llvm::SmallVector<FlatFunction> getFlatFunctions(mlir::ModuleOp module);

/// What becomes of a pointer and of those derived from it by offsets and
/// indices.
struct PointerUses {
  llvm::SmallVector<AccessOpInterface> accesses;
  /// Some `coral.array_length` takes it.
  bool isMeasured = false;
  /// It goes somewhere else, so `accesses` is incomplete.
  bool escapes = false;

  void collect(mlir::Value pointer);
};

/// The uses of each symbol whose address `function` takes.
llvm::MapVector<mlir::StringAttr, PointerUses>
collectSymbolUses(mlir::func::FuncOp function);

/// Which values may differ between the invocations of a workgroup, and which
/// blocks only some of them may reach.
class Uniformity {
public:
  enum class Mode {
    /// Whatever is called uniform is so.
    Proof,
    /// Follows data alone, for choices that only affect speed.
    Guess,
  };

  Uniformity(mlir::func::FuncOp function, mlir::SymbolTable &symbols,
             Mode mode = Mode::Proof);

  bool isUniform(mlir::Value value) const { return !varying.contains(value); }
  /// Whether all invocations run the block, equally often.
  bool isUniform(mlir::Block *block) const { return !partial.contains(block); }
  /// Whether the invocations that run the block all leave by the same edge.
  bool leavesTogether(mlir::Block *block) const {
    return !splitting.contains(block);
  }

private:
  void markVarying(mlir::ValueRange values);
  void visitUse(mlir::OpOperand &use);
  void markSplitting(mlir::Block *block);
  void markDependentBlocks(mlir::Block *block);

  Mode mode;
  mlir::PostDominanceInfo postDominance;
  llvm::DenseSet<mlir::Value> varying;
  llvm::DenseSet<mlir::Block *> partial, splitting;
  llvm::SmallVector<mlir::Value> pendingValues;
  llvm::SmallVector<mlir::Block *> pendingBlocks;
};

} // namespace coral::ir

#endif // CORAL_DIALECT_ANALYSIS_H
