//===- ControlFlow.cpp - The blocks of a function -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Blocks map to blocks and phis to block arguments. Merge instructions become
// the dialect's marks of structure: a selection has one pair, and a loop has
// one around it and one around each iteration.
//
//===----------------------------------------------------------------------===//

#include "Body.h"

using namespace coral;
using namespace coral::spirv;
namespace cf = mlir::cf;
namespace func = mlir::func;

/// The labels that a terminator names.
static ArrayRef<Id> getSuccessors(const Instruction &terminator) {
  switch (terminator.opcode) {
  case spv::OpBranch:
    return terminator.ids;
  case spv::OpBranchConditional:
  case spv::OpSwitch:
    return ArrayRef(terminator.ids).drop_front();
  default:
    return {};
  }
}

//===----------------------------------------------------------------------===//
// Blocks
//===----------------------------------------------------------------------===//

/// The blocks that can be reached, in reverse post-order. A definition then
/// comes before its uses, and only a back edge leads to an earlier block.
FailureOr<std::vector<Id>> BodyImporter::sortBlocks(const Function &function) {
  for (const Block &block : function.blocks) {
    if (block.instructions.empty())
      return module.emitError(*function.header)
             << "invalid SPIR-V: a block is empty";
    targets[block.label].source = &block;
  }
  std::vector<Id> order;
  SmallVector<std::pair<Id, ArrayRef<Id>>> stack;
  auto visit = [&](Id label) {
    Target &target = targets[label];
    if (!std::exchange(target.isVisited, true))
      stack.emplace_back(label,
                         getSuccessors(*target.source->instructions.back()));
  };
  visit(function.blocks[0].label);
  while (!stack.empty()) {
    auto &[label, successors] = stack.back();
    if (successors.empty()) {
      order.push_back(stack.pop_back_val().first);
    } else if (Id next = successors.consume_back(); targets.contains(next)) {
      visit(next);
    } else {
      return module.emitError(*targets[label].source->instructions.back())
             << "invalid SPIR-V: " << module.describe(next)
             << " is not a block of this function";
    }
  }
  std::reverse(order.begin(), order.end());
  return order;
}

LogicalResult BodyImporter::prepareBlock(Id label) {
  Target &target = targets[label];
  SmallVector<mlir::Type> types;
  for (const Instruction *phi : llvm::drop_end(target.source->instructions)) {
    if (phi->opcode != spv::OpPhi)
      break;
    FailureOr<const DataType *> type = getType(*phi);
    if (failed(type))
      return failure();
    target.phis.push_back(phi);
    for (size_t i = 0; i + 1 < phi->ids.size(); i += 2)
      incoming[{phi->result, phi->ids[i + 1]}] = phi->ids[i];
    if ((*type)->isLarge())
      phiMemory[phi->result] = allocate(prologue, **type);
    else
      appendTypes(types, **type);
  }
  target.entrance = appendBlock(e, types);
  return success();
}

void BodyImporter::openConstruct(Id end) {
  if (shared.marksStructure)
    targets[end].tokens.push_back(e.create<ir::DivergeOp>());
}

/// Goes on from a loop's entrance to a header of its own, so that the marks of
/// the loop and of an iteration stand in different blocks.
void BodyImporter::enterLoop(Id label, const Instruction &merge) {
  Target &target = targets[label];
  mlir::TypeRange types = target.entrance->getArgumentTypes();
  mlir::Block *header = target.latch = appendBlock(e, types);
  openConstruct(merge.ids[0]);
  e.create<cf::BranchOp>(header, target.entrance->getArguments());
  builder.setInsertionPointToEnd(header);
  if (merge.ids[1] != label)
    return openConstruct(merge.ids[1]);

  // The iteration ends on the back edge itself.
  Value token = e.create<ir::DivergeOp>();
  mlir::OpBuilder::InsertionGuard guard(builder);
  target.latch = appendBlock(e, types);
  builder.setInsertionPointToEnd(target.latch);
  e.create<ir::ReconvergeOp>(token);
  e.create<cf::BranchOp>(header, target.latch->getArguments());
}

LogicalResult BodyImporter::importBlock(Id label) {
  Target &target = targets[label];
  target.isImported = true;
  ArrayRef<const Instruction *> body = target.source->instructions;
  const Instruction &terminator = *body.consume_back();
  const Instruction *merge = nullptr;
  if (!body.empty() && (body.back()->opcode == spv::OpLoopMerge ||
                        body.back()->opcode == spv::OpSelectionMerge))
    merge = body.consume_back();

  builder.setInsertionPointToEnd(target.entrance);
  e.loc = module.getLocation(*target.source->instructions[0]);
  for (Value token : llvm::reverse(target.tokens))
    e.create<ir::ReconvergeOp>(token);
  if (merge && merge->opcode == spv::OpLoopMerge && shared.marksStructure)
    enterLoop(label, *merge);

  mlir::ValueRange arguments = builder.getBlock()->getArguments();
  for (const Instruction *phi : target.phis) {
    const DataType &type = globals.types.get(phi->type);
    define(phi->result, type.isLarge() ? load(e, phiMemory[phi->result], type)
                                       : takeArguments(type, arguments));
  }
  for (const Instruction *inst : body.drop_front(target.phis.size())) {
    e.loc = module.getLocation(*inst);
    if (failed(importStatement(*inst)))
      return failure();
  }
  e.loc = module.getLocation(terminator);
  if (merge && merge->opcode == spv::OpSelectionMerge)
    openConstruct(merge->ids[0]);
  return importTerminator(label, terminator);
}

FailureOr<mlir::Block *>
BodyImporter::prepareEdge(Id from, Id to, const Instruction &user,
                          SmallVector<Value> &arguments) {
  Target &target = targets[to];
  for (const Instruction *phi : target.phis) {
    const DataType &type = globals.types.get(phi->type);
    if (failed(passArguments(incoming.lookup({phi->result, from}), type, *phi,
                             arguments)))
      return failure();
    // Only the phi reads its variable, and every edge to it writes it first.
    if (type.isLarge())
      copy(e, {arguments.pop_back_val(), {&type}}, phiMemory[phi->result]);
  }
  return target.isImported && target.latch ? target.latch : target.entrance;
}

LogicalResult BodyImporter::importBlocks(const Function &function) {
  FailureOr<std::vector<Id>> order = sortBlocks(function);
  if (failed(order))
    return failure();
  for (Id label : *order)
    if (failed(prepareBlock(label)))
      return failure();
  e.create<cf::BranchOp>(targets[order->front()].entrance);
  for (Id label : *order)
    if (failed(importBlock(label)))
      return failure();
  return success();
}

//===----------------------------------------------------------------------===//
// Terminators
//===----------------------------------------------------------------------===//

static void emitSwitch(Emitter &e, const Instruction &inst, Value selector,
                       ArrayRef<mlir::Block *> blocks,
                       ArrayRef<SmallVector<Value>> arguments) {
  unsigned width = selector.getType().getIntOrFloatBitWidth();
  unsigned caseWords = 1 + llvm::divideCeil(width, 32);
  SmallVector<llvm::APInt> values;
  SmallVector<mlir::Block *> cases;
  SmallVector<mlir::ValueRange> caseArguments;
  llvm::DenseSet<llvm::APInt> seen;
  for (size_t i = 1; i < blocks.size(); ++i) {
    auto words = inst.operands.slice(2 + (i - 1) * caseWords, caseWords - 1);
    auto value = llvm::APInt(64, words.front() | uint64_t(words.back()) << 32)
                     .trunc(width);
    if (!seen.insert(value).second)
      continue;
    values.push_back(value);
    cases.push_back(blocks[i]);
    caseArguments.push_back(arguments[i]);
  }
  if (cases.empty())
    e.create<cf::BranchOp>(blocks[0], arguments[0]);
  else
    e.create<cf::SwitchOp>(selector, blocks[0], arguments[0], values, cases,
                           caseArguments);
}

LogicalResult BodyImporter::importBranch(Id label, const Instruction &inst) {
  SmallVector<mlir::Block *> blocks;
  SmallVector<SmallVector<Value>, 2> arguments;
  for (Id successor : getSuccessors(inst)) {
    FailureOr<mlir::Block *> block =
        prepareEdge(label, successor, inst, arguments.emplace_back());
    if (failed(block))
      return failure();
    blocks.push_back(*block);
  }
  if (inst.opcode == spv::OpBranch) {
    e.create<cf::BranchOp>(blocks[0], arguments[0]);
    return success();
  }

  const Object *selector = resolve(inst.ids[0], inst);
  if (!selector)
    return failure();
  bool isSwitch = inst.opcode == spv::OpSwitch;
  if (selector->type->kind != (isSwitch ? DataType::Int : DataType::Bool))
    return module.emitError(inst)
           << "invalid SPIR-V: the condition has the wrong type";
  if (isSwitch)
    emitSwitch(e, inst, selector->scalars[0], blocks, arguments);
  else
    e.create<cf::CondBranchOp>(selector->scalars[0], blocks[0], arguments[0],
                               blocks[1], arguments[1]);
  return success();
}

LogicalResult BodyImporter::importReturn(const Instruction &inst) {
  SmallVector<Value> results;
  if (inst.ids.empty() != (returnType->kind == DataType::Void))
    return module.emitError(inst)
           << "invalid SPIR-V: this return does not suit its function";
  if (!inst.ids.empty() &&
      failed(passArguments(inst.ids[0], *returnType, inst, results)))
    return failure();
  if (returnMemory)
    copy(e, {results.pop_back_val(), {returnType}},
         {returnMemory, {returnType}});
  e.create<func::ReturnOp>(results);
  return success();
}

LogicalResult BodyImporter::importTerminator(Id label,
                                             const Instruction &inst) {
  switch (inst.opcode) {
  case spv::OpBranch:
  case spv::OpBranchConditional:
  case spv::OpSwitch:
    return importBranch(label, inst);
  case spv::OpReturn:
  case spv::OpReturnValue:
    return importReturn(inst);
  case spv::OpUnreachable:
    e.create<ir::ExitOp>();
    return success();
  default:
    return module.emitError(inst)
           << "a block of a compute shader cannot end in "
           << inst.getOpcodeName();
  }
}
