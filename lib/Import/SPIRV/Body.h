//===- Body.h - Importing one function ------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_LIB_IMPORT_SPIRV_BODY_H
#define CORAL_LIB_IMPORT_SPIRV_BODY_H

#include "Globals.h"

namespace coral::spirv {

struct ImportedFunction {
  mlir::func::FuncOp op;
  /// The private variables with an initial value that it names.
  SmallVector<const Instruction *> privates;
  /// Its scalar operations once every call is inlined.
  uint64_t inlinedSize = 0;
};

class BodyImporter {
public:
  /// What the importers of a module's functions have in common.
  struct Shared {
    Globals &globals;
    /// Whether the module needs its structure marked, for lane masks.
    bool marksStructure;
    std::unordered_map<Id, ImportedFunction> functions;
    uint64_t totalSize = 0;
  };

  BodyImporter(Shared &shared, ImportedFunction &imported)
      : shared(shared), globals(shared.globals), module(globals.module),
        imported(imported), builder(globals.builder.getContext()),
        prologueBuilder(builder), e(builder, module.origin),
        prologue(prologueBuilder, module.origin) {}

  /// Its callees must have been imported.
  LogicalResult importFunction(const Function &function);
  /// Makes a function that initialises `privates` and then runs `callee`.
  LogicalResult emitEntry(const Instruction &entryPoint,
                          mlir::func::FuncOp callee,
                          ArrayRef<const Instruction *> privates);

private:
  /// What is known about a block that can be reached.
  struct Target {
    const Block *source = nullptr;
    /// Where branches from outside a loop go, and where its back edge goes.
    mlir::Block *entrance = nullptr;
    mlir::Block *latch = nullptr;
    SmallVector<const Instruction *> phis;
    /// The constructs that end here, outermost first.
    SmallVector<Value, 1> tokens;
    bool isVisited = false;
    bool isImported = false;
  };

  void createFunction(StringRef name, mlir::TypeRange inputs,
                      mlir::TypeRange results);
  LogicalResult charge(const Instruction &inst, uint64_t operations);

  // Values: Body.cpp.
  void appendTypes(SmallVector<mlir::Type> &types, const DataType &type);
  FailureOr<const DataType *> getType(const Instruction &inst);
  const Object *resolve(Id id, const Instruction &user);
  const Object &define(Id id, Object object);
  Object takeArguments(const DataType &type, mlir::ValueRange &arguments);
  LogicalResult passArguments(Id id, const DataType &type,
                              const Instruction &user,
                              SmallVector<Value> &arguments);

  // Blocks: ControlFlow.cpp.
  LogicalResult importBlocks(const Function &function);
  FailureOr<std::vector<Id>> sortBlocks(const Function &function);
  LogicalResult prepareBlock(Id label);
  LogicalResult importBlock(Id label);
  void enterLoop(Id label, const Instruction &merge);
  void openConstruct(Id end);
  FailureOr<mlir::Block *> prepareEdge(Id from, Id to, const Instruction &user,
                                       SmallVector<Value> &arguments);
  LogicalResult importReturn(const Instruction &inst);
  LogicalResult importBranch(Id label, const Instruction &inst);
  LogicalResult importTerminator(Id label, const Instruction &inst);

  // Other instructions: Body.cpp.
  LogicalResult importStatement(const Instruction &inst);
  LogicalResult importOperation(const Instruction &inst, const DataType &type);
  LogicalResult importVariable(const Instruction &inst, const DataType &type);
  LogicalResult initialise(const Instruction &variable, const Object &pointer);
  LogicalResult importCall(const Instruction &inst, const DataType &type);

  Shared &shared;
  Globals &globals;
  const Module &module;
  ImportedFunction &imported;
  mlir::OpBuilder builder, prologueBuilder;
  /// `prologue` emits into a first block, whose values are known everywhere.
  Emitter e, prologue;
  const DataType *returnType = nullptr;
  /// Where a large result goes.
  Value returnMemory;
  std::unordered_map<Id, Object> objects;
  std::unordered_map<Id, Target> targets;
  /// The value of a phi for each predecessor.
  llvm::DenseMap<std::pair<Id, Id>, Id> incoming;
  /// The variable through which a large value reaches its phi.
  llvm::DenseMap<Id, Place> phiMemory;
};

} // namespace coral::spirv

#endif // CORAL_LIB_IMPORT_SPIRV_BODY_H
