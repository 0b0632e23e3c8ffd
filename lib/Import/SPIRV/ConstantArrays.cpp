//===- ConstantArrays.cpp - Variables that are tables ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Copying a constant array to the stack of every invocation, to index it there,
// would cost far more than reading the constant itself. A read before the one
// store is undefined, so the order of the two does not matter.
//
//===----------------------------------------------------------------------===//

#include "Globals.h"

using namespace coral::spirv;

static bool isCandidate(const Module &module, const Instruction &inst) {
  if (inst.opcode != spv::OpVariable ||
      (inst.operands[0] != spv::StorageClassFunction &&
       inst.operands[0] != spv::StorageClassPrivate))
    return false;
  const Instruction *pointer = module.getDefinition(inst.type);
  if (!pointer || pointer->opcode != spv::OpTypePointer)
    return false;
  const Instruction *pointee = module.getDefinition(pointer->operands[1]);
  return pointee && pointee->opcode == spv::OpTypeArray;
}

llvm::DenseMap<Id, Id>
coral::spirv::findConstantArrays(const Module &module,
                                 const Constants &constants) {
  // The variable that each pointer points into.
  llvm::DenseMap<Id, Id> roots, contents;
  llvm::DenseSet<Id> rejected;
  auto assign = [&](Id variable, Id value) {
    const Constant *constant = constants.find(value);
    const Instruction *pointer =
        module.getDefinition(module.getDefinition(variable)->type);
    if (!constant || constant->isNull() ||
        constant->type->id != pointer->operands[1] ||
        contents.try_emplace(variable, value).first->second != value)
      rejected.insert(variable);
  };

  // A phi may name a pointer that is defined later, so uses come second.
  for (const Instruction &inst : module.getInstructions()) {
    if (isCandidate(module, inst)) {
      roots[inst.result] = inst.result;
      if (!inst.ids.empty())
        assign(inst.result, inst.ids[0]);
    } else if (inst.opcode == spv::OpAccessChain ||
               inst.opcode == spv::OpInBoundsAccessChain) {
      if (Id root = roots.lookup(inst.ids[0]))
        roots[inst.result] = root;
    }
  }
  for (const Instruction &inst : module.getInstructions()) {
    bool onlyReads =
        inst.opcode == spv::OpLoad || inst.opcode == spv::OpAccessChain ||
        inst.opcode == spv::OpInBoundsAccessChain ||
        inst.opcode == spv::OpName || inst.opcode == spv::OpDecorate ||
        inst.opcode == spv::OpEntryPoint || module.isNonSemantic(inst);
    if (onlyReads)
      continue;
    for (auto [position, id] : llvm::enumerate(inst.ids)) {
      Id root = roots.lookup(id);
      if (root == id && inst.opcode == spv::OpStore && position == 0)
        assign(root, inst.ids[1]);
      else if (root)
        rejected.insert(root);
    }
  }
  for (Id variable : rejected)
    contents.erase(variable);
  return contents;
}
