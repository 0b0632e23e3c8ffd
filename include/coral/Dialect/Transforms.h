//===- Transforms.h - The work behind the passes --------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_DIALECT_TRANSFORMS_H
#define CORAL_DIALECT_TRANSFORMS_H

#include "coral/Dialect/Analysis.h"

namespace coral::ir {

/// Gives each kernel a function of its own that calls only declarations, and
/// erases all other definitions. In a module without kernels, the functions
/// that nothing calls remain. Private variables become function variables.
/// Fails on recursion, and on kernels that are too large.
mlir::LogicalResult inlineCalls(mlir::ModuleOp module);

/// Turns `coral.copy` and `coral.zero` into loads and stores.
void expandCopies(mlir::func::FuncOp function);

/// Turns the scalars of function variables into SSA values where their offsets
/// are constant, and moves the remaining variables to the entry block.
void promoteVariables(mlir::func::FuncOp function);

/// Erases unreachable blocks, and the operations and block arguments that no
/// effect depends on.
void eraseDeadCode(mlir::func::FuncOp function);

/// All of the above, unless the module has had it. What follows needs it.
mlir::LogicalResult flatten(mlir::ModuleOp module);

/// Guards each access whose pointer may be out of range.
mlir::LogicalResult checkBounds(FlatFunction flat);

/// Contracts by the rules of docs/fma.md.
void contractFma(mlir::func::FuncOp function, FmaPolicy policy);

/// Replaces f16 and f32 functions by `coral.estimate` where WGSL allows.
void approximateF32(mlir::func::FuncOp function);

/// Does f64 arithmetic in pairs of f32; see docs/df64.md.
void rewriteAsDF64(mlir::func::FuncOp function);

/// Folds `coral.math` on floats of the given widths, or calls the library.
mlir::LogicalResult callMathLibrary(mlir::ModuleOp module,
                                    llvm::ArrayRef<unsigned> widths);

/// Makes the kernels zero the `zeroed` variables, and drops that mark.
void zeroWorkgroupMemory(mlir::ModuleOp module);

/// Gives each subgroup operation its mask, and erases the structure marks.
mlir::LogicalResult computeLaneMasks(FlatFunction flat,
                                     mlir::SymbolTable &symbols);

/// Leaves only the `coral.subgroup_reduce` ops that `redux.sync` can do. Needs
/// lane masks.
void lowerReductions(mlir::func::FuncOp function);

} // namespace coral::ir

#endif // CORAL_DIALECT_TRANSFORMS_H
