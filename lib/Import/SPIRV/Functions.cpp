//===- Functions.cpp - The call graph -------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Functions.h"

#include "Instructions.h"

using namespace coral;
using namespace coral::spirv;
namespace func = mlir::func;

Functions::Functions(Globals &globals) : shared{globals} {
  shared.marksStructure = llvm::any_of(
      globals.module.getInstructions(), [&](const Instruction &inst) {
        return usesLaneMask(globals.module, inst);
      });
}

/// The functions that `root` reaches, each after those that it calls.
static FailureOr<std::vector<Id>>
sortCallees(const Module &module, const Instruction &entryPoint, Id root) {
  std::vector<Id> order;
  llvm::DenseMap<Id, bool> isFinished;
  SmallVector<std::pair<Id, SmallVector<const Instruction *>>> stack;
  auto visit = [&](Id id, const Instruction &call) -> LogicalResult {
    const Function *function = module.getFunction(id);
    if (!function || function->blocks.empty())
      return module.emitError(call)
             << "the function " << module.describe(id) << " has no body";
    if (auto [state, isNew] = isFinished.try_emplace(id, false); !isNew)
      return state->second ? success()
                           : module.emitError(call)
                                 << "the function " << module.describe(id)
                                 << " calls itself, which a shader cannot do";
    auto &calls =
        stack.emplace_back(id, SmallVector<const Instruction *>()).second;
    for (const Block &block : function->blocks)
      for (const Instruction *inst : block.instructions)
        if (inst->opcode == spv::OpFunctionCall)
          calls.push_back(inst);
    return success();
  };

  if (failed(visit(root, entryPoint)))
    return failure();
  while (!stack.empty()) {
    if (auto &[id, calls] = stack.back(); calls.empty()) {
      isFinished[id] = true;
      order.push_back(stack.pop_back_val().first);
    } else if (const Instruction *call = calls.pop_back_val();
               failed(visit(call->ids[0], *call))) {
      return failure();
    }
  }
  return order;
}

FailureOr<func::FuncOp> Functions::importEntry(const Instruction &entryPoint) {
  const Module &module = shared.globals.module;
  Id root = entryPoint.ids[0];
  FailureOr<std::vector<Id>> order = sortCallees(module, entryPoint, root);
  if (failed(order))
    return failure();
  SmallVector<const Instruction *> privates;
  for (Id id : *order) {
    auto [imported, isNew] = shared.functions.try_emplace(id);
    if (isNew && failed(BodyImporter(shared, imported->second)
                            .importFunction(*module.getFunction(id))))
      return failure();
    privates.append(imported->second.privates);
  }

  func::FuncOp function = shared.functions[root].op;
  if (privates.empty())
    return function;
  ImportedFunction entry;
  if (failed(BodyImporter(shared, entry)
                 .emitEntry(entryPoint, function, privates)))
    return failure();
  return entry.op;
}
