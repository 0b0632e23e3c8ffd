//===- VersionLoops.cpp - One bounds check for a whole loop ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// An index that moves by a fixed step is in bounds throughout a loop if it is
// at both ends. A warp that passes this test runs the loop without the checks,
// and any other runs a copy that keeps them. The indices are then known not to
// wrap either, so neighbouring iterations can share an address.

#include "Passes.h"
#include "TripCount.h"
#include "coral/Optimizer/MemoryAccess.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/LoopUtils.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

#include <map>

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace coral;
using Access = coral::MemoryAccess;

namespace {

/// In a larger body for each access that gains, the gain is not worth a copy.
constexpr unsigned largestBodyPerAccess = 30;
constexpr unsigned largestBody = 300;
/// Each walk needs a test, and two registers for its address.
constexpr unsigned mostWalks = 8;
/// Of two indices that count as neighbours.
constexpr int64_t greatestDistance = 1 << 16;

/// Indices that move together, at constant distances from one of them.
struct Walk {
  const SCEVAddRecExpr *index = nullptr;
  int64_t lowest = 0;
  /// For each distance, the lengths that its index must stay below.
  std::map<int64_t, SmallSetVector<Value *, 2>> lengths;

  /// As 64-bit numbers, before the loop.
  Value *start = nullptr;
  Value *step = nullptr;
};

/// An index that belongs to a walk.
struct Place {
  unsigned walk;
  int64_t distance;
};

/// base + constant + the sum of the terms + scale * index.
struct Address {
  Value *base = nullptr;
  APInt constant{64, 0};
  SmallMapVector<Value *, APInt, 4> terms;
  Place index{};
  int64_t scale = 0;
};

struct Rewrite {
  Access access;
  /// The conditions of its guard that the test does not cover.
  SmallVector<Value *, 2> remaining;
  std::optional<Address> address;
};

class Versioner {
public:
  Versioner(Loop &loop, const TripCount &count, ScalarEvolution &evolution,
            DominatorTree &dominators, LoopInfo &loops)
      : loop(loop), count(count), evolution(evolution), dominators(dominators),
        loops(loops), builder(loop.getLoopPreheader()->getTerminator()),
        expander(evolution, "version") {}

  /// Says whether versioning is worth while. Changes nothing.
  bool plan();
  void run();

private:
  bool canExpand(const SCEV *value) {
    return expander.isSafeToExpandAt(value,
                                     loop.getLoopPreheader()->getTerminator());
  }
  Value *expand(const SCEV *value) {
    return expander.expandCodeFor(value, nullptr, builder.GetInsertPoint());
  }
  std::optional<Place> place(Value *index);
  bool cover(Value *guard, Rewrite &rewrite);
  std::optional<Address> findAddress(Value *pointer);

  Value *buildLimit(const Walk &walk);
  Value *buildTest(TripCount::Built trips);
  void branchToCopy(Value *passes);
  Value *getCounter(int direction);
  Value *buildAddress(const Address &address);

  Loop &loop;
  const TripCount &count;
  ScalarEvolution &evolution;
  DominatorTree &dominators;
  LoopInfo &loops;
  IRBuilder<> builder;
  SCEVExpander expander;

  /// Not so if a condition may be what keeps an index within its bounds.
  bool isLikely = true;
  SmallVector<Walk, 4> walks;
  SmallSetVector<Value *, 4> fixedGuards;
  std::vector<Rewrite> rewrites;
  SmallDenseMap<int, PHINode *> counters;
  DenseMap<std::tuple<Value *, unsigned, int64_t>, Value *> moving;
};

} // namespace

std::optional<Place> Versioner::place(Value *index) {
  const SCEVAddRecExpr *linear = getLinear(index, loop, evolution);
  if (!linear || !all_of(linear->operands(), [&](const SCEV *operand) {
        return canExpand(operand);
      }))
    return std::nullopt;
  // Some shaders count on the zero before an array's start.
  if (evolution.isKnownNegative(linear->getStart()))
    return std::nullopt;
  for (auto [number, walk] : enumerate(walks)) {
    std::optional<APInt> difference =
        evolution.computeConstantDifference(linear, walk.index);
    int64_t distance = difference ? difference->getSExtValue() : 0;
    if (!difference || std::abs(distance) > greatestDistance)
      continue;
    walk.lowest = std::min(walk.lowest, distance);
    walk.lengths[distance];
    return Place{unsigned(number), distance};
  }
  if (walks.size() == mostWalks)
    return std::nullopt;
  walks.push_back({linear, 0, {{0, {}}}});
  return Place{unsigned(walks.size() - 1), 0};
}

/// Adds what it can of a guard to the test. Says whether that saves work.
bool Versioner::cover(Value *guard, Rewrite &rewrite) {
  if (loop.isLoopInvariant(guard)) {
    fixedGuards.insert(guard);
    return false;
  }
  Value *left, *right;
  if (match(guard, m_LogicalAnd(m_Value(left), m_Value(right)))) {
    bool saves = cover(left, rewrite);
    return cover(right, rewrite) || saves;
  }
  if (match(guard, m_c_SpecificICmp(CmpInst::ICMP_ULT, m_Value(left),
                                    m_Value(right))) &&
      loop.isLoopInvariant(right))
    if (std::optional<Place> index = place(left)) {
      walks[index->walk].lengths[index->distance].insert(right);
      return true;
    }
  rewrite.remaining.push_back(guard);
  return false;
}

/// An address in which only one unsigned index changes.
std::optional<Address> Versioner::findAddress(Value *pointer) {
  Address address;
  for (address.base = pointer; !loop.isLoopInvariant(address.base);) {
    auto *step = dyn_cast<GEPOperator>(address.base);
    if (!step || !step->collectOffset(loop.getHeader()->getDataLayout(), 64,
                                      address.terms, address.constant))
      return std::nullopt;
    address.base = step->getPointerOperand();
  }
  auto changes = [&](auto &term) { return !loop.isLoopInvariant(term.first); };
  auto *term = find_if(address.terms, changes);
  Value *narrow;
  if (count_if(address.terms, changes) != 1 || !term->second.isIntN(24) ||
      !match(term->first, m_ZExt(m_Value(narrow))))
    return std::nullopt;
  std::optional<Place> index = place(narrow);
  if (!index)
    return std::nullopt;
  address.index = *index;
  address.scale = term->second.getSExtValue();
  address.terms.erase(term);
  return address;
}

bool Versioner::plan() {
  if (!loop.isSafeToClone() ||
      !all_of(count.getInputs(),
              [&](const SCEV *input) { return canExpand(input); }))
    return false;
  // A count lets a loop of one block be unrolled.
  unsigned size = 0, gains = !count.isKnownToLLVM() && loop.getNumBlocks() == 1;
  for (BasicBlock *block : loop.blocks()) {
    bool alwaysRuns = dominators.dominates(block, loop.getLoopLatch());
    for (Instruction &inst : *block) {
      // Warps that take different copies would wait at different barriers.
      if (auto *call = dyn_cast<CallInst>(&inst); call && call->isConvergent())
        return false;
      size += !isa<CastInst, InsertElementInst, ExtractElementInst>(inst);
      std::optional<Access> access = Access::match(inst);
      if (!access)
        continue;
      Rewrite &rewrite = rewrites.emplace_back(Rewrite{*access, {}, {}});
      bool saves = access->guard && cover(access->guard, rewrite);
      if (access->getSpace() == GlobalSpace && rewrite.remaining.empty())
        rewrite.address = findAddress(*access->pointer);
      gains += saves || rewrite.address;
      isLikely &= alwaysRuns;
    }
  }
  return size <= std::min(largestBody, gains * largestBodyPerAccess);
}

/// What a walk's lowest index must stay below.
Value *Versioner::buildLimit(const Walk &walk) {
  Value *limit = nullptr;
  auto lower = [&](Value *length, int64_t distance) {
    length = builder.CreateBinaryIntrinsic(
        Intrinsic::usub_sat, length, builder.getInt32(distance - walk.lowest));
    limit = limit
                ? builder.CreateBinaryIntrinsic(Intrinsic::umin, limit, length)
                : length;
  };
  for (const auto &[distance, lengths] : walk.lengths)
    for (Value *length : lengths)
      lower(length, distance);
  // An index without a check must not wrap either.
  if (const auto &[highest, lengths] = *walk.lengths.rbegin(); lengths.empty())
    lower(builder.getInt32(UINT32_MAX), highest);
  return limit;
}

/// In 64 bits nothing here overflows, and a negative index looks too large.
Value *Versioner::buildTest(TripCount::Built trips) {
  Type *wide = builder.getInt64Ty();
  Value *passes = builder.getTrue();
  auto require = [&](Value *condition) {
    passes = builder.CreateAnd(passes, builder.CreateFreeze(condition));
  };
  require(trips.holds);
  // The loop's new counters are signed.
  require(builder.CreateICmpULT(trips.repeats, builder.getInt32(INT32_MAX)));
  for (Value *guard : fixedGuards)
    require(guard);
  for (Walk &walk : walks) {
    Value *first = expand(evolution.getAddExpr(
        walk.index->getStart(),
        evolution.getConstant(builder.getInt32Ty(), walk.lowest, true)));
    walk.start = builder.CreateZExt(first, wide);
    walk.step = builder.CreateSExt(expand(walk.index->getOperand(1)), wide);
    Value *last = builder.CreateAdd(
        walk.start,
        builder.CreateMul(walk.step, builder.CreateSExt(trips.repeats, wide)));

    Value *length = buildLimit(walk);
    if (!match(walk.step, m_NonNegative()))
      require(builder.CreateICmpULT(first, length));
    require(builder.CreateICmpULT(last, builder.CreateZExt(length, wide)));
  }
  // The warp decides as one, so that it stays together in either loop.
  return builder.CreateIntrinsic(
      Intrinsic::nvvm_vote_all_sync,
      {builder.CreateIntrinsic(Intrinsic::nvvm_activemask, {}), passes});
}

/// Leaves the builder in the loop's new preheader.
void Versioner::branchToCopy(Value *passes) {
  BasicBlock *test = loop.getLoopPreheader();
  BasicBlock *preheader =
      SplitBlock(test, test->getTerminator(), &dominators, &loops);
  ValueToValueMapTy copies;
  SmallVector<BasicBlock *> blocks;
  Loop *copy = cloneLoopWithPreheader(preheader, test, &loop, copies,
                                      ".checked", &loops, &dominators, blocks);
  remapInstructionsInBlocks(blocks, copies);
  addStringMetadataToLoop(copy, "llvm.loop.unroll.disable", 1);

  SmallVector<BasicBlock *> exits;
  loop.getUniqueExitBlocks(exits);
  for (BasicBlock *exit : exits)
    for (PHINode &phi : exit->phis()) {
      evolution.forgetLcssaPhiWithNewPredecessor(&loop, &phi);
      for (unsigned edge : seq(phi.getNumIncomingValues())) {
        Value *value = phi.getIncomingValue(edge);
        Value *copied = copies.lookup(value);
        phi.addIncoming(copied ? copied : value,
                        cast<BasicBlock>(copies[phi.getIncomingBlock(edge)]));
      }
    }

  auto *branch = BranchInst::Create(
      preheader, cast<BasicBlock>(copies[preheader]), passes);
  if (isLikely)
    branch->setMetadata(
        LLVMContext::MD_prof,
        MDBuilder(test->getContext()).createLikelyBranchWeights());
  ReplaceInstWithInst(test->getTerminator(), branch);
  builder.SetInsertPoint(preheader->getTerminator());
}

/// The number of the iteration, times 1 or -1.
Value *Versioner::getCounter(int direction) {
  PHINode *&counter = counters[direction];
  if (counter)
    return counter;
  counter = PHINode::Create(builder.getInt32Ty(), 2, "iteration",
                            loop.getHeader()->begin());
  IRBuilder<> atEnd(loop.getLoopLatch()->getTerminator());
  counter->addIncoming(builder.getInt32(0), loop.getLoopPreheader());
  counter->addIncoming(
      atEnd.CreateAdd(counter,
                      ConstantInt::getSigned(atEnd.getInt32Ty(), direction), "",
                      direction > 0, true),
      loop.getLoopLatch());
  return counter;
}

Value *Versioner::buildAddress(const Address &address) {
  const Walk &walk = walks[address.index.walk];
  IRBuilder<> atTop(loop.getHeader(), loop.getHeader()->getFirstInsertionPt());
  auto advance = [](IRBuilder<> &at, Value *pointer, uint64_t scale,
                    Value *index) {
    return at.CreateGEP(ArrayType::get(at.getInt8Ty(), scale), pointer, index);
  };
  Value *base = address.base;
  for (const auto &[term, scale] : address.terms)
    base = builder.CreatePtrAdd(
        base,
        builder.CreateMul(builder.CreateSExtOrTrunc(term, builder.getInt64Ty()),
                          builder.getInt(scale)));

  Value *&pointer = moving[{base, address.index.walk, address.scale}];
  if (!pointer) {
    Value *first = advance(builder, base, address.scale, walk.start);
    if (auto *constant = dyn_cast<ConstantInt>(walk.step)) {
      int64_t step = constant->getSExtValue();
      pointer = advance(
          atTop, first, address.scale * std::abs(step),
          atTop.CreateSExt(getCounter(step < 0 ? -1 : 1), atTop.getInt64Ty()));
    } else {
      auto *phi =
          PHINode::Create(base->getType(), 2, "", loop.getHeader()->begin());
      IRBuilder<> atEnd(loop.getLoopLatch()->getTerminator());
      phi->addIncoming(first, loop.getLoopPreheader());
      phi->addIncoming(advance(atEnd, phi, address.scale, walk.step),
                       loop.getLoopLatch());
      pointer = phi;
    }
  }
  return pointer;
}

void Versioner::run() {
  TripCount::Built trips =
      count.build(builder, [&](const SCEV *value) { return expand(value); });
  Value *passes = buildTest(trips);
  expander.clear();
  evolution.forgetTopmostLoop(&loop);
  branchToCopy(passes);

  // With this exit, LLVM can count the loop and unroll it.
  auto *branch = cast<BranchInst>(loop.getLoopLatch()->getTerminator());
  Value *next = cast<PHINode>(getCounter(1))
                    ->getIncomingValueForBlock(loop.getLoopLatch());
  branch->setCondition(IRBuilder<>(branch).CreateICmp(
      loop.contains(branch->getSuccessor(0)) ? CmpInst::ICMP_NE
                                             : CmpInst::ICMP_EQ,
      next, builder.CreateAdd(trips.repeats, builder.getInt32(1))));

  for (Rewrite &rewrite : rewrites) {
    // Replacing a load changes what a later store was matched with.
    Access access =
        Access::match(*rewrite.access.inst).value_or(rewrite.access);
    IRBuilder<> here(access.inst);
    if (const std::optional<Address> &address = rewrite.address) {
      int64_t distance =
          address->index.distance - walks[address->index.walk].lowest;
      access.pointer->set(here.CreatePtrAdd(
          buildAddress(*address),
          here.getInt(address->constant + distance * address->scale)));
    }
    Value *guard = nullptr;
    for (Value *part : rewrite.remaining)
      guard = guard ? here.CreateLogicalAnd(guard, part) : part;
    if (guard != access.guard)
      access.replaceGuard(guard);
  }
}

PreservedAnalyses coral::versionLoops(Function &function,
                                      FunctionAnalysisManager &analyses) {
  auto &loops = analyses.getResult<LoopAnalysis>(function);
  auto &dominators = analyses.getResult<DominatorTreeAnalysis>(function);
  auto &evolution = analyses.getResult<ScalarEvolutionAnalysis>(function);
  bool changed = false;
  for (Loop *loop : loops.getLoopsInPreorder()) {
    if (!loop->isInnermost() || !loop->isLoopSimplifyForm() ||
        !loop->isLCSSAForm(dominators))
      continue;
    std::optional<TripCount> count = TripCount::find(*loop, evolution);
    if (!count)
      continue;
    Versioner versioner(*loop, *count, evolution, dominators, loops);
    if (!versioner.plan())
      continue;
    versioner.run();
    dominators.recalculate(function);
    evolution.forgetBlockAndLoopDispositions();
    changed = true;
  }
  return changed ? PreservedAnalyses::none() : PreservedAnalyses::all();
}
