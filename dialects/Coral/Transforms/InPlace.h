//===- InPlace.h - Floating-point passes on anyone's IR -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A module without an operation of the coral dialect is some other pipeline's.
// Its functions, calls and regions stay as they are, and only its arithmetic
// is rewritten.

#ifndef CORAL_DIALECTS_CORAL_TRANSFORMS_INPLACE_H
#define CORAL_DIALECTS_CORAL_TRANSFORMS_INPLACE_H

#include "coral/Dialect/Coral.h"

#include "mlir/Interfaces/FunctionInterfaces.h"

namespace coral::ir {

bool hasCoralOps(mlir::Operation *root);

/// The outermost functions of any dialect that have a body.
llvm::SmallVector<mlir::FunctionOpInterface>
getDefinitions(mlir::Operation *root);

/// Erases the unused operations of `arith` and `math`.
void eraseDeadArithmetic(mlir::Operation *function);

/// Has the context load the vector dialect with `math`, if the tool has it.
void requestVectorDialect(mlir::DialectRegistry &registry);

/// Replaces an elementwise operation on vectors of a fixed length by one for
/// each element, and gives those. Gives none, and changes nothing, if the
/// vector dialect is not loaded.
llvm::SmallVector<mlir::Operation *> splitIntoElements(mlir::Operation *op);

/// With `assumeContract`, operations need no `fastmath<contract>`. Returns
/// whether anything was contracted; the products are left for the caller.
bool contractInPlace(mlir::Operation *function, FmaPolicy policy,
                     bool assumeContract);

/// Leaves the replaced operations for the caller. Pairs do not cross the
/// boundary of a region through arguments or results.
void rewriteAsDF64InPlace(mlir::Operation *function);

/// Folds upstream's functions of scalars and vectors with `width` bits to an
/// element, or calls the library, which it declares in the nearest symbol
/// table.
mlir::LogicalResult callMathLibraryInPlace(mlir::Operation *root,
                                           unsigned width);

} // namespace coral::ir

#endif // CORAL_DIALECTS_CORAL_TRANSFORMS_INPLACE_H
