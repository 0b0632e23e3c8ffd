//===- Globals.h - What all functions of a module share -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_LIB_IMPORT_SPIRV_GLOBALS_H
#define CORAL_LIB_IMPORT_SPIRV_GLOBALS_H

#include "Constants.h"

#include "llvm/ADT/StringSet.h"

namespace coral::spirv {

/// The types, constants and variables at module scope. Apart from bindings,
/// they reach the output, or are refused, only once a function uses them.
class Globals {
public:
  Globals(const Module &module, mlir::ModuleOp output,
          const ImportOptions &options)
      : module(module), types(module, *output.getContext()),
        constants(module, types, output, options),
        builder(mlir::OpBuilder::atBlockEnd(output.getBody())) {}

  LogicalResult declare();

  /// The value of a constant, or a pointer to a variable, for the function
  /// whose first block `e` emits into.
  FailureOr<Object> use(Emitter &e, Id id, const Instruction &user);
  /// A pointer to the table that stands in for a variable, if there is one.
  std::optional<Object> useTableOf(Emitter &e, const Instruction &variable);
  bool isTable(Id variable) const { return tableContents.contains(variable); }

  /// A symbol that is like `name` and not yet taken.
  std::string claimSymbol(StringRef name, StringRef fallback);

  const Module &module;
  TypeTable types;
  Constants constants;
  /// Inserts at the end of the output.
  mlir::OpBuilder builder;

private:
  struct Symbol {
    mlir::FlatSymbolRefAttr name;
    ir::Space space;
    Access access;
  };

  void declareBindings();
  void declareBinding(const Instruction &variable, uint32_t group,
                      uint32_t binding);
  std::optional<std::string> getRefusal(const Instruction &variable);
  Symbol declareGlobal(const Instruction &variable, const DataType &type);
  Value useTable(Emitter &e, Id constant);
  FailureOr<Object> useBuiltin(Emitter &e, const Instruction &variable,
                               const Instruction &user);
  FailureOr<Object> useVariable(Emitter &e, const Instruction &variable,
                                const Instruction &user);

  llvm::DenseMap<Id, Symbol> symbols;
  /// The constant in each variable that never holds anything else.
  llvm::DenseMap<Id, Id> tableContents;
  /// The memory that all workgroup blocks share.
  ir::GlobalOp workgroupBlocks;
  llvm::StringMap<unsigned> symbolUses;
};

/// Finds the function and private arrays that only ever hold one constant, and
/// maps each to it. That is how glslang writes every indexed `const` array.
llvm::DenseMap<Id, Id> findConstantArrays(const Module &module,
                                          const Constants &constants);

/// The components of a built-in variable, or none if it is not supported.
Scalars emitBuiltin(Emitter &e, spv::BuiltIn builtin);

} // namespace coral::spirv

#endif // CORAL_LIB_IMPORT_SPIRV_GLOBALS_H
