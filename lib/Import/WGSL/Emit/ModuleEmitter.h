//===- ModuleEmitter.h - A checked module to the coral dialect ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_LIB_IMPORT_WGSL_EMIT_MODULEEMITTER_H
#define CORAL_LIB_IMPORT_WGSL_EMIT_MODULEEMITTER_H

#include "Emit/Locations.h"
#include "Sema/Constant.h"

#include "coral/Dialect/Coral.h"

namespace coral::wgsl {

/// Whether values of `type` are kept in memory, not split into scalars. Such a
/// value is passed by a pointer to a function variable that nothing changes,
/// and returned through a first parameter that points to one.
inline bool isLarge(const Type *type) { return type->scalarCount > 64; }

/// No access is wider than 16 bytes, and no shader can see an address.
inline uint32_t usefulAlignment(const Type *type) {
  return std::min(type->alignment, 16u);
}

/// Visits the scalars of a type in order, each with its offset in memory.
void forEachScalar(const Type *type,
                   llvm::function_ref<void(const Type *, uint64_t)> visit,
                   uint64_t offset = 0);

class ModuleEmitter {
public:
  ModuleEmitter(mlir::MLIRContext &context, const Locations &locations);

  mlir::OwningOpRef<mlir::ModuleOp> emit(const Module &source,
                                         ArrayRef<FunctionDecl *> entries);

  mlir::func::FuncOp getFunction(const Decl &decl) const {
    return functions.lookup(&decl);
  }
  /// The name of a table that holds `constant`.
  mlir::FlatSymbolRefAttr getTable(const Constant &constant,
                                   mlir::Location loc);
  ir::PointerType getPointerType(AddressSpace space);
  /// The types of the IR values that stand for one of `type`.
  void appendTypes(const Type *type, SmallVector<mlir::Type> &types);

  /// Whether a pointer to `target` goes with a length. A runtime-sized array
  /// ends with its binding unless it is a view, so few modules need that.
  bool passesLength(const Type *target) const {
    return hasBuffers && target->hasRuntimeArray;
  }

  const Locations &locations;
  /// Only subgroup operations need to know the structure of control flow.
  bool marksConstructs = false;

private:
  void emitValue(const ValueDecl &decl);
  void emitFunction(FunctionDecl &decl);

  mlir::OpBuilder builder;
  bool hasBuffers = false;
  llvm::DenseMap<const Decl *, mlir::func::FuncOp> functions;
  llvm::DenseMap<const Constant *, mlir::FlatSymbolRefAttr> tables;
};

} // namespace coral::wgsl

#endif // CORAL_LIB_IMPORT_WGSL_EMIT_MODULEEMITTER_H
