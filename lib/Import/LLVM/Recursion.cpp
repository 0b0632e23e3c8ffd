//===- Recursion.cpp - Turns cycles of calls into loops -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The functions of a cycle become one function, in which a call is a jump and
// the frames lie in a private array. That function is inlined like any other.
// So no target needs a stack that grows, a recursive function may use barriers
// and workgroup memory, lanes at different depths run the same instructions
// together, and too deep a recursion traps instead of overwriting memory.
//
// A frame holds the number of the call to return to, the function's variables,
// and the values that live across a call within the cycle.

#include "Passes.h"

#include "llvm/ADT/SCCIterator.h"
#include "llvm/Analysis/CallGraph.h"
#include "llvm/IR/DebugInfo.h"

using namespace llvm;

namespace coral::nvvm {
namespace {

struct Member {
  /// Where its arguments, and then its result, lie in the exchange.
  unsigned firstField;
  SmallVector<BasicBlock *> blocks;
  uint64_t frameBytes = 0;
};

struct Call {
  Member *caller, *callee;
  /// The block that ends with the call, and the one that starts after it.
  BasicBlock *from, *resume;
};

class Cycle {
public:
  explicit Cycle(ArrayRef<Function *> functions);
  void run(uint64_t stackBytes);

private:
  Value *getField(Value *record, unsigned index) {
    return b.CreateStructGEP(exchange, record, index);
  }
  Value *getFrameAddress(uint64_t offset) {
    Value *sum =
        b.CreateNUWAdd(b.CreateLoad(b.getInt32Ty(), top), b.getInt32(offset));
    return b.CreatePtrAdd(stack, b.CreateZExt(sum, b.getInt64Ty()));
  }
  void moveTop(int64_t bytes) {
    b.CreateStore(
        b.CreateAdd(b.CreateLoad(b.getInt32Ty(), top), b.getInt32(bytes)), top);
  }
  void absorb(Function &function, Member &member);
  void splitAtCalls(Member &member);
  bool livesAcrossCall(Instruction &value) const;
  void buildFrame(Member &member);
  void connect(Member &member, BasicBlock *exit, uint64_t stackBytes);
  void buildEntry(Function &function, unsigned number);

  IRBuilder<> b;
  MapVector<Function *, Member> members;
  /// Carries arguments and results. It ends up in registers.
  StructType *exchange;
  Function *machine;
  /// The frames, and the offset of the current one.
  AllocaInst *stack, *top;
  SmallVector<Call> calls;
  SmallPtrSet<BasicBlock *, 8> resumes;
};

} // namespace

Cycle::Cycle(ArrayRef<Function *> functions) : b(functions[0]->getContext()) {
  SmallVector<Type *> fields;
  for (Function *function : functions) {
    members[function].firstField = fields.size();
    append_range(fields, function->getFunctionType()->params());
    if (!function->getReturnType()->isVoidTy())
      fields.push_back(function->getReturnType());
  }
  exchange = StructType::get(b.getContext(), fields);
  machine = Function::Create(
      FunctionType::get(b.getVoidTy(), {b.getPtrTy(), b.getInt32Ty()}, false),
      GlobalValue::InternalLinkage, functions[0]->getName() + ".cycle",
      functions[0]->getParent());
  machine->setConvergent();
  b.SetInsertPoint(BasicBlock::Create(b.getContext(), "", machine));
  top = b.CreateAlloca(b.getInt32Ty());
  stack = b.CreateAlloca(b.getInt8Ty());
  stack->setAlignment(Align(8));
}

/// Takes the body of `function`, which then reads and writes the exchange.
void Cycle::absorb(Function &function, Member &member) {
  copyValueArguments(function);
  // One function cannot have the lines of several.
  stripDebugInfo(function);
  append_range(member.blocks, make_pointer_range(function));
  machine->splice(machine->end(), &function);
  Value *record = machine->getArg(0);
  b.SetInsertPoint(&member.blocks[0]->front());
  for (Argument &argument : function.args())
    argument.replaceAllUsesWith(b.CreateLoad(
        argument.getType(),
        getField(record, member.firstField + argument.getArgNo())));
  for (BasicBlock *block : member.blocks)
    for (Instruction &inst : make_early_inc_range(*block)) {
      if (isa<LifetimeIntrinsic>(inst)) {
        inst.eraseFromParent();
      } else if (isa<ReturnInst>(inst) && inst.getNumOperands()) {
        b.SetInsertPoint(&inst);
        b.CreateStore(
            inst.getOperand(0),
            getField(record, member.firstField + function.arg_size()));
      }
    }
}

void Cycle::splitAtCalls(Member &member) {
  Value *record = machine->getArg(0);
  for (size_t next = 0; next < member.blocks.size(); ++next) {
    BasicBlock *block = member.blocks[next];
    for (Instruction &inst : *block) {
      auto *call = dyn_cast<CallInst>(&inst);
      auto *found = members.find(call ? call->getCalledFunction() : nullptr);
      if (found == members.end())
        continue;
      unsigned field = found->second.firstField;
      b.SetInsertPoint(call);
      for (Value *argument : call->args())
        b.CreateStore(argument, getField(record, field++));
      BasicBlock *resume = block->splitBasicBlock(call);
      b.SetInsertPoint(call);
      if (!call->use_empty())
        call->replaceAllUsesWith(
            b.CreateLoad(call->getType(), getField(record, field)));
      call->eraseFromParent();
      calls.push_back({&member, &found->second, block, resume});
      resumes.insert(resume);
      member.blocks.push_back(resume);
      break;
    }
  }
}

/// The instruction before which the value of `use` must be at hand.
static Instruction *getPlace(Use &use) {
  auto *user = cast<Instruction>(use.getUser());
  auto *phi = dyn_cast<PHINode>(user);
  return phi ? phi->getIncomingBlock(use)->getTerminator() : user;
}

bool Cycle::livesAcrossCall(Instruction &value) const {
  SmallSetVector<BasicBlock *, 8> live;
  for (Use &use : value.uses())
    live.insert(getPlace(use)->getParent());
  for (size_t next = 0; next < live.size(); ++next) {
    if (live[next] == value.getParent())
      continue;
    if (resumes.contains(live[next]))
      return true;
    live.insert_range(predecessors(live[next]));
  }
  return false;
}

void Cycle::buildFrame(Member &member) {
  SmallVector<AllocaInst *> variables;
  SmallVector<Instruction *> saved;
  for (BasicBlock *block : member.blocks)
    for (Instruction &inst : *block)
      if (auto *variable = dyn_cast<AllocaInst>(&inst))
        variables.push_back(variable);
      else if (livesAcrossCall(inst))
        saved.push_back(&inst);
  for (Instruction *value : saved)
    variables.push_back(DemoteRegToStack(*value, false, top->getIterator()));

  member.frameBytes = sizeof(uint32_t);
  for (AllocaInst *variable : variables) {
    uint64_t offset = alignTo(member.frameBytes, variable->getAlign());
    member.frameBytes =
        offset + *variable->getAllocationSize(machine->getDataLayout());
    stack->setAlignment(std::max(stack->getAlign(), variable->getAlign()));
    // A phi that lists a block twice must get the same value for both.
    SmallDenseMap<Instruction *, Value *> addresses;
    for (Use &use : make_early_inc_range(variable->uses())) {
      Value *&address = addresses[getPlace(use)];
      b.SetInsertPoint(getPlace(use));
      address = address ? address : getFrameAddress(offset);
      use.set(address);
    }
    variable->eraseFromParent();
  }
}

/// Replaces the calls of `member`, and its returns, by jumps.
void Cycle::connect(Member &member, BasicBlock *exit, uint64_t stackBytes) {
  auto *leave = BasicBlock::Create(b.getContext(), "", machine);
  for (BasicBlock *block : member.blocks)
    if (isa<ReturnInst>(block->getTerminator()))
      ReplaceInstWithInst(block->getTerminator(), BranchInst::Create(leave));
  b.SetInsertPoint(leave);
  SwitchInst *back =
      b.CreateSwitch(b.CreateLoad(b.getInt32Ty(), getFrameAddress(0)), exit);

  for (const Call &call : calls) {
    if (call.callee != &member)
      continue;
    ConstantInt *number = b.getInt32(back->getNumCases() + 1);
    back->addCase(number, call.resume);
    b.SetInsertPoint(&call.resume->front());
    moveTop(-int64_t(call.caller->frameBytes));

    Instruction *jump = call.from->getTerminator();
    jump->setSuccessor(0, member.blocks[0]);
    b.SetInsertPoint(jump);
    moveTop(call.caller->frameBytes);
    Value *overflows =
        b.CreateICmpUGT(b.CreateLoad(b.getInt32Ty(), top),
                        b.getInt32(stackBytes - member.frameBytes));
    b.SetInsertPoint(SplitBlockAndInsertIfThen(overflows, jump, true));
    b.CreateIntrinsic(Intrinsic::trap, {});
    b.SetInsertPoint(jump);
    b.CreateStore(number, getFrameAddress(0));
  }
}

/// Gives `function` a body that starts the machine at its old one.
void Cycle::buildEntry(Function &function, unsigned number) {
  b.SetInsertPoint(BasicBlock::Create(b.getContext(), "", &function));
  Value *record = b.CreateAlloca(exchange);
  unsigned field = members[&function].firstField;
  for (Argument &argument : function.args())
    b.CreateStore(&argument, getField(record, field++));
  b.CreateCall(machine, {record, b.getInt32(number)});
  Type *type = function.getReturnType();
  if (type->isVoidTy())
    b.CreateRetVoid();
  else
    b.CreateRet(b.CreateLoad(type, getField(record, field)));
}

void Cycle::run(uint64_t stackBytes) {
  constexpr unsigned leastDepth = 8;
  for (auto &[function, member] : members)
    absorb(*function, member);
  for (Member &member : make_second_range(members))
    splitAtCalls(member);
  for (Member &member : make_second_range(members))
    buildFrame(member);
  for (Member &member : make_second_range(members)) {
    member.frameBytes = alignTo(member.frameBytes, stack->getAlign());
    stackBytes = std::max(stackBytes, leastDepth * member.frameBytes);
  }
  stack->setAllocatedType(ArrayType::get(b.getInt8Ty(), stackBytes));

  auto *exit = BasicBlock::Create(b.getContext(), "", machine);
  b.SetInsertPoint(exit);
  b.CreateRetVoid();
  b.SetInsertPoint(&machine->getEntryBlock());
  b.CreateStore(b.getInt32(0), top);
  b.CreateStore(b.getInt32(0), stack);
  SwitchInst *start = b.CreateSwitch(machine->getArg(1), exit);
  for (auto &[function, member] : members) {
    unsigned number = start->getNumCases();
    start->addCase(b.getInt32(number), member.blocks[0]);
    connect(member, exit, stackBytes);
    buildEntry(*function, number);
  }
}

Status removeRecursion(Module &module, uint32_t stackBytes) {
  SmallVector<SmallVector<Function *>> cycles;
  CallGraph graph(module);
  for (auto nodes = scc_begin(&graph); !nodes.isAtEnd(); ++nodes)
    if (nodes.hasCycle())
      cycles.push_back(map_to_vector(
          *nodes, [](CallGraphNode *node) { return node->getFunction(); }));
  for (ArrayRef<Function *> functions : cycles) {
    for (Function *function : functions)
      for (Instruction &inst : instructions(*function))
        if (isa<AllocaInst>(inst) && !cast<AllocaInst>(inst).isStaticAlloca())
          return failAt(inst, "a variable of unknown size is not supported");
    Cycle(functions).run(stackBytes);
  }
  return {};
}

} // namespace coral::nvvm
