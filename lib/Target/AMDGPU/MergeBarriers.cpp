//===- MergeBarriers.cpp - Barriers that lanes reach by different ways ----===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// At the waist, invocations may wait for each other at different barrier calls,
// and one that has ended counts as arrived. AMD's barrier counts whole waves,
// which run the two sides of a branch one after the other. So a kernel whose
// lanes may part around a barrier becomes a loop with a single one:
//
//   do { run from `place` to the next barrier or return; barrier }
//   while (place is not the end)

#include "Passes.h"

#include "llvm/Analysis/CycleAnalysis.h"
#include "llvm/Analysis/PostDominators.h"
#include "llvm/Analysis/UniformityAnalysis.h"
#include "llvm/IR/PassInstrumentation.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"

using namespace llvm;

namespace coral::amdgpu {
namespace {

using Blocks = SmallPtrSet<BasicBlock *, 16>;

bool isBarrier(const Instruction &instruction) {
  auto *call = dyn_cast<IntrinsicInst>(&instruction);
  return call && call->getIntrinsicID() == Intrinsic::amdgcn_s_barrier;
}

bool hasBarrier(const BasicBlock *block) { return any_of(*block, isBarrier); }

/// Those that `start` leads to without passing `stop`.
Blocks findReachable(BasicBlock *start, BasicBlock *stop = nullptr) {
  Blocks found;
  for (SmallVector<BasicBlock *> open{start}; !open.empty();)
    if (BasicBlock *block = open.pop_back_val();
        block != stop && found.insert(block).second)
      append_range(open, successors(block));
  return found;
}

/// Whether lanes that part here may miss each other at a barrier. Those that
/// just end do not.
bool partsAroundBarrier(BasicBlock &branch, BasicBlock *join) {
  bool isBarrierAhead = false;
  unsigned busySides = 0;
  for (BasicBlock *side : Blocks(from_range, successors(&branch))) {
    isBarrierAhead |= any_of(findReachable(side, join), hasBarrier);
    busySides += any_of(findReachable(side), [](BasicBlock *block) {
      return any_of(*block, std::mem_fn(&Instruction::mayWriteToMemory));
    });
  }
  return isBarrierAhead && busySides > 1;
}

bool needsMerging(Function &kernel, const TargetMachine &machine) {
  if (none_of(instructions(kernel), isBarrier))
    return false;
  FunctionAnalysisManager analyses;
  analyses.registerPass([] { return PassInstrumentationAnalysis(); });
  analyses.registerPass([] { return DominatorTreeAnalysis(); });
  analyses.registerPass([] { return CycleAnalysis(); });
  analyses.registerPass([] { return UniformityInfoAnalysis(); });
  analyses.registerPass([&] { return machine.getTargetIRAnalysis(); });
  auto &uniformity = analyses.getResult<UniformityInfoAnalysis>(kernel);
  PostDominatorTree joins(kernel);
  return any_of(kernel, [&](BasicBlock &block) {
    return uniformity.hasDivergentTerminator(block) &&
           partsAroundBarrier(block, joins[&block]->getIDom()->getBlock());
  });
}

/// The blocks at whose start `value` is live.
Blocks findLiveBlocks(Instruction &value) {
  SmallVector<BasicBlock *> open;
  for (Use &use : value.uses()) {
    auto *user = cast<Instruction>(use.getUser());
    auto *phi = dyn_cast<PHINode>(user);
    open.push_back(phi ? phi->getIncomingBlock(use) : user->getParent());
  }
  Blocks live;
  while (!open.empty())
    if (BasicBlock *block = open.pop_back_val();
        block != value.getParent() && live.insert(block).second)
      append_range(open, predecessors(block));
  return live;
}

/// Starts a block at each return and, in its place, at each barrier. Gives
/// those blocks.
SmallVector<BasicBlock *> splitAtStops(Function &kernel) {
  SmallVector<Instruction *> stops;
  for (Instruction &instruction : instructions(kernel))
    if (isBarrier(instruction) || isa<ReturnInst>(instruction))
      stops.push_back(&instruction);
  SmallVector<BasicBlock *> places;
  for (Instruction *stop : stops) {
    if (isBarrier(*stop))
      for (Instruction *fence : {stop->getPrevNode(), stop->getNextNode()})
        cast<FenceInst>(fence)->eraseFromParent();
    places.push_back(stop->getParent()->splitBasicBlock(stop));
    if (isBarrier(*stop))
      stop->eraseFromParent();
  }
  return places;
}

/// Moves the values that outlive a barrier to variables. Each is poison at the
/// other barriers, or it would hold a register all around the loop.
SmallVector<AllocaInst *> demoteLiveValues(Function &kernel,
                                           ArrayRef<BasicBlock *> places) {
  SmallVector<std::pair<Instruction *, Blocks>> values;
  for (BasicBlock &block : drop_begin(kernel))
    for (Instruction &value : block) {
      Blocks live = findLiveBlocks(value);
      if (any_of(places, [&](BasicBlock *at) { return live.contains(at); }))
        values.emplace_back(&value, std::move(live));
    }
  SmallVector<AllocaInst *> variables;
  for (auto &[value, live] : values) {
    variables.push_back(DemoteRegToStack(*value));
    for (BasicBlock *place : places)
      if (!live.contains(place))
        IRBuilder<>(place->getSinglePredecessor()->getTerminator())
            .CreateStore(PoisonValue::get(value->getType()), variables.back());
  }
  return variables;
}

} // namespace

void mergeBarriers(Function &kernel, const TargetMachine &machine) {
  EliminateUnreachableBlocks(kernel);
  if (!needsMerging(kernel, machine))
    return;
  SmallVector<BasicBlock *> places = splitAtStops(kernel);
  BasicBlock *entry = &kernel.getEntryBlock();
  BasicBlock *start = entry->splitBasicBlock(entry->getTerminator());
  SmallVector<AllocaInst *> variables = demoteLiveValues(kernel, places);

  LLVMContext &context = kernel.getContext();
  BasicBlock *resume = BasicBlock::Create(context, "resume", &kernel, start),
             *meet = BasicBlock::Create(context, "meet", &kernel),
             *end = BasicBlock::Create(context, "end", &kernel);
  IRBuilder<> b(meet);
  ConstantInt *atStart = b.getInt32(0), *atEnd = b.getInt32(1);
  PHINode *next = b.CreatePHI(b.getInt32Ty(), places.size());
  createBarrier(b);
  b.CreateCondBr(b.CreateICmpEQ(next, atEnd), end, resume);
  ReturnInst::Create(context, end);

  entry->getTerminator()->setSuccessor(0, resume);
  b.SetInsertPoint(resume);
  PHINode *current = b.CreatePHI(b.getInt32Ty(), 2);
  current->addIncoming(atStart, entry);
  current->addIncoming(next, meet);
  SwitchInst *choice = b.CreateSwitch(current, start);
  for (BasicBlock *place : places) {
    BasicBlock *from = place->getSinglePredecessor();
    from->getTerminator()->setSuccessor(0, meet);
    // Every return follows a split, so it is alone in its block.
    bool isReturn = isa<ReturnInst>(place->front());
    ConstantInt *number =
        isReturn ? atEnd : b.getInt32(2 + choice->getNumCases());
    next->addIncoming(number, from);
    if (isReturn)
      place->eraseFromParent();
    else
      choice->addCase(number, place);
  }
  DominatorTree dominators(kernel);
  PromoteMemToReg(variables, dominators);
}

} // namespace coral::amdgpu
