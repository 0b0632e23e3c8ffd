//===- Constants.h - Constants and specialisation -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_LIB_IMPORT_SPIRV_CONSTANTS_H
#define CORAL_LIB_IMPORT_SPIRV_CONSTANTS_H

#include "Objects.h"

#include "coral/Import/ImportOptions.h"

namespace coral::spirv {

struct Constant {
  const DataType *type;
  /// Empty for a null or undefined value, all of whose scalars are zero.
  SmallVector<mlir::TypedAttr, 1> scalars;

  bool isNull() const { return scalars.empty(); }
  /// The bytes of the type's natural layout.
  std::vector<int8_t> getBytes() const;
};

/// The values of a module's constants, with the overrides applied.
class Constants {
public:
  Constants(const Module &module, TypeTable &types, mlir::ModuleOp output,
            const ImportOptions &options);

  static bool isDeclaration(const Instruction &inst);
  LogicalResult declare(const Instruction &inst);
  /// Reports the overrides that named no constant.
  LogicalResult checkOverrides() const;

  const Constant *find(Id id) const;
  /// An integer constant's component, extended as its type says, or 0.
  int64_t getInteger(Id id, unsigned component = 0) const;

private:
  LogicalResult specialise(const Instruction &inst, mlir::TypedAttr &value);
  LogicalResult evaluate(const Instruction &inst, Constant &result);

  const Module &module;
  TypeTable &types;
  mlir::ModuleOp output;
  ArrayRef<ImportOptions::Definition> overrides;
  std::vector<bool> isOverrideUsed;
  /// Constants may share an id, as a workgroup size often does with a named
  /// one. Vulkan sets them by id, so the name of one stands for all.
  llvm::DenseSet<std::pair<StringRef, uint64_t>> namedIds;
  /// The value of the first constant with each id.
  llvm::DenseMap<uint64_t, std::string> defaults;
  /// The specialisation constants as a message lists them.
  std::vector<std::string> specialisable;
  std::unordered_map<Id, Constant> constants;
  uint64_t totalScalars = 0;
};

/// The scalars of a constant, as operations.
Scalars materialize(Emitter &e, const Constant &constant);

} // namespace coral::spirv

#endif // CORAL_LIB_IMPORT_SPIRV_CONSTANTS_H
