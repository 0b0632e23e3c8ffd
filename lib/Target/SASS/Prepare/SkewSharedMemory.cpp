//===- SkewSharedMemory.cpp - Pads against bank conflicts -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A shader cannot see where the elements of a workgroup variable lie. So a gap
// may follow every so many bytes, which moves a column's elements into
// different banks. The gap is chosen by working out the addresses of the first
// warp.

#include "Prepare/Prepare.h"
#include "Prepare/PrepareModule.h"
#include "coral/Optimizer/MemoryAccess.h"

#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/KnownBits.h"

using namespace llvm;
using coral::MemoryAccess;
using coral::isa::warpSize;

namespace {

constexpr unsigned numBanks = 32;

/// `gap` bytes follow each 2^log2Row bytes.
struct Skew {
  unsigned log2Row, gap;

  int64_t apply(int64_t offset) const {
    return offset + (offset >> log2Row) * gap;
  }
  int64_t getColumn(int64_t offset) const {
    return offset & ((1 << log2Row) - 1);
  }
};

struct Access {
  Use *pointer;
  /// The offset is `index`, which may be null, plus `constant`.
  Value *index;
  int64_t constant;
  unsigned bytes;
  double frequency;
  /// The bits of `index` that may be set.
  uint32_t possibleBits = 0;
  std::array<int32_t, warpSize> laneIndices{};

  /// The part of the constant that may carry into the row, and so has to be
  /// added before the skew is applied.
  int64_t getCarryingPart(Skew skew) const {
    int64_t column = skew.getColumn(constant);
    return skew.getColumn(possibleBits) + column < (1 << skew.log2Row) ? 0
                                                                       : column;
  }
};

/// The value of an expression in one lane of the first warp, in the first
/// iteration of every loop. Whatever comes from outside counts as zero.
class LaneEvaluator {
public:
  LaneEvaluator(unsigned lane, std::array<uint32_t, 3> size,
                const LoopInfo &loops)
      : ids{lane % size[0], lane / size[0] % size[1],
            lane / (size[0] * size[1])},
        lane(lane), loops(loops) {}

  Constant *evaluate(Value *value, unsigned depth = 0);

private:
  Constant *fold(Instruction &inst, unsigned depth);

  std::array<uint32_t, 3> ids;
  unsigned lane;
  const LoopInfo &loops;
  DenseMap<Value *, Constant *> known;
};

} // namespace

Constant *LaneEvaluator::fold(Instruction &inst, unsigned depth) {
  if (auto *phi = dyn_cast<PHINode>(&inst)) {
    Loop *loop = loops.getLoopFor(phi->getParent());
    return evaluate(phi->getIncomingValue(
                        loop && loop->contains(phi->getIncomingBlock(0)) &&
                        phi->getNumOperands() > 1),
                    depth);
  }
  if (auto *call = dyn_cast<IntrinsicInst>(&inst)) {
    Intrinsic::ID id = call->getIntrinsicID();
    if (id >= Intrinsic::nvvm_read_ptx_sreg_tid_x &&
        id <= Intrinsic::nvvm_read_ptx_sreg_tid_z)
      return ConstantInt::get(inst.getType(),
                              ids[id - Intrinsic::nvvm_read_ptx_sreg_tid_x]);
    if (id == Intrinsic::nvvm_read_ptx_sreg_laneid)
      return ConstantInt::get(inst.getType(), lane);
  }
  if (inst.mayReadOrWriteMemory() || !inst.getType()->isIntegerTy())
    return nullptr;
  SmallVector<Constant *, 4> operands;
  for (Value *operand : inst.operands())
    operands.push_back(evaluate(operand, depth));
  return ConstantFoldInstOperands(&inst, operands, inst.getDataLayout());
}

Constant *LaneEvaluator::evaluate(Value *value, unsigned depth) {
  constexpr unsigned deepest = 32;
  if (auto *constant = dyn_cast<Constant>(value))
    return constant;
  if (Constant *result = known.lookup(value))
    return result;
  auto *inst = dyn_cast<Instruction>(value);
  Constant *result = inst && depth < deepest ? fold(*inst, depth + 1) : nullptr;
  return known[value] = isa_and_nonnull<ConstantInt>(result)
                            ? result
                            : Constant::getNullValue(value->getType());
}

/// The cycles of one access. A cycle serves 128 bytes' worth of lanes, and one
/// word from each bank.
static unsigned countCycles(const Access &access, Skew skew) {
  unsigned piece = skew.gap ? std::min(access.bytes, skew.gap) : access.bytes;
  unsigned lanesAtOnce = warpSize / divideCeil(piece, 4), cycles = 0;
  for (unsigned first = 0; first < warpSize; first += lanesAtOnce) {
    SmallVector<int64_t, warpSize> words;
    for (int32_t index : ArrayRef(access.laneIndices).slice(first, lanesAtOnce))
      words.push_back(skew.apply(index + access.constant) >> 2);
    sort(words);
    std::array<unsigned, numBanks> loads{};
    for (int64_t word : make_range(words.begin(), unique(words)))
      ++loads[word & (numBanks - 1)];
    cycles += std::ranges::max(loads);
  }
  return cycles * (access.bytes / piece);
}

static double getCost(ArrayRef<Access> accesses, Skew skew) {
  // Two instructions for each address, of the four that issue in a cycle.
  constexpr double addressCost = 0.5;
  DenseSet<std::pair<Value *, int64_t>> bases;
  double cost = 0;
  for (const Access &access : accesses) {
    bool isNewBase =
        skew.gap && access.index &&
        bases.insert({access.index, access.getCarryingPart(skew)}).second;
    cost += access.frequency *
            (countCycles(access, skew) + (isNewBase ? addressCost : 0));
  }
  return cost;
}

/// Gathers the accesses through `pointer`; fails on any other use of it.
static bool collect(Value *pointer, GlobalVariable &variable,
                    const Function &kernel, SmallVectorImpl<Access> &accesses) {
  for (Use &use : pointer->uses()) {
    if (isa<GEPOperator>(use.getUser())) {
      if (!collect(use.getUser(), variable, kernel, accesses))
        return false;
      continue;
    }
    auto *inst = dyn_cast<Instruction>(use.getUser());
    if (!inst || inst->getFunction() != &kernel ||
        coral::findPointer(*inst) != &use)
      return false;
    auto [base, constant] =
        coral::sass::splitConstantOffset(pointer, variable.getDataLayout());
    auto *indexed = dyn_cast<GetElementPtrInst>(base);
    if (base != &variable &&
        !(indexed && indexed->getPointerOperand() == &variable &&
          indexed->getSourceElementType()->isIntegerTy(8) &&
          indexed->getOperand(1)->getType()->isIntegerTy(32)))
      return false;
    // An atomic cannot be split, and a gap must not fall inside an access.
    std::optional<MemoryAccess> access = MemoryAccess::match(*inst);
    if (!access || access->getBytes() > access->align.value())
      return false;
    accesses.push_back({&use, indexed ? indexed->getOperand(1) : nullptr,
                        constant, access->getBytes()});
  }
  return true;
}

static void applySkew(GlobalVariable &variable, ArrayRef<Access> accesses,
                      Skew skew, uint64_t bytes) {
  auto *type = ArrayType::get(Type::getInt8Ty(variable.getContext()), bytes);
  variable.replaceInitializer(PoisonValue::get(type));
  for (const Access &access : accesses) {
    auto *inst = cast<Instruction>(access.pointer->getUser());
    IRBuilder<> builder(inst);
    auto getWord = [&](int64_t number) {
      return ConstantInt::getSigned(builder.getInt32Ty(), number);
    };
    Value *address = &variable;
    int64_t inside = access.getCarryingPart(skew);
    if (access.index) {
      Value *offset = inside ? builder.CreateAdd(access.index, getWord(inside))
                             : access.index;
      Value *gaps = builder.CreateMul(builder.CreateAShr(offset, skew.log2Row),
                                      getWord(skew.gap));
      address = builder.CreatePtrAdd(address, builder.CreateAdd(gaps, offset));
    }
    access.pointer->set(builder.CreatePtrAdd(
        address, getWord(skew.apply(access.constant - inside))));
    MemoryAccess moved = *MemoryAccess::match(*inst);
    moved.align = std::min(moved.align, Align(skew.gap));
    moved.replaceGuard(moved.guard);
  }
}

static void describe(MutableArrayRef<Access> accesses, const LoopInfo &loops,
                     std::array<uint32_t, 3> size) {
  for (Access &access : accesses) {
    auto *inst = cast<Instruction>(access.pointer->getUser());
    access.frequency =
        std::ldexp(1.0, 3 * int(loops.getLoopDepth(inst->getParent())));
    if (access.index)
      access.possibleBits =
          computeKnownBits(access.index, inst->getDataLayout())
              .getMaxValue()
              .getZExtValue();
  }
  for (unsigned lane = 0; lane < warpSize; ++lane) {
    LaneEvaluator evaluator(lane % (size[0] * size[1] * size[2]), size, loops);
    for (Access &access : accesses)
      if (auto *index = access.index ? dyn_cast<ConstantInt>(
                                           evaluator.evaluate(access.index))
                                     : nullptr)
        access.laneIndices[lane] = index->getSExtValue();
  }
}

bool coral::sass::skewSharedMemory(Function &kernel,
                                   std::array<uint32_t, 3> size,
                                   const isa::Chip &chip) {
  SmallVector<std::pair<GlobalVariable *, uint64_t>> variables;
  uint64_t total = 0;
  for (GlobalVariable &variable : kernel.getParent()->globals())
    if (variable.getAddressSpace() == SharedSpace && !variable.isDeclaration())
      total += alignTo(
          variables
              .emplace_back(&variable, kernel.getDataLayout().getTypeAllocSize(
                                           variable.getValueType()))
              .second,
          16);
  unsigned threads = size[0] * size[1] * size[2];
  if (variables.empty() || !threads || total > chip.maxSharedBytesPerBlock)
    return false;

  DominatorTree dominators(kernel);
  LoopInfo loops(dominators);
  auto getWarps = [&](uint64_t bytes) {
    return chip.getResidentWarps(chip.getRegisterBudget(chip.maxWarps), threads,
                                 bytes);
  };
  bool changed = false;
  for (auto [variable, bytes] : variables) {
    SmallVector<Access, 0> accesses;
    if (!collect(variable, *variable, kernel, accesses))
      continue;
    describe(accesses, loops, size);

    // A change has to gain a clear tenth, with any loss of occupancy against
    // it.
    Skew best{0, 0};
    double bestCost = 0.9 * getCost(accesses, best);
    for (unsigned log2Row = 10; log2Row >= 7; --log2Row)
      for (unsigned gap : {16, 8, 4}) {
        Skew skew{log2Row, gap};
        unsigned warps =
            getWarps(total + alignTo(skew.apply(bytes) - bytes, 16));
        if (double cost =
                warps ? getCost(accesses, skew) * getWarps(total) / warps
                      : bestCost;
            cost < bestCost)
          std::tie(best, bestCost) = std::pair(skew, cost);
      }
    if (!best.gap)
      continue;
    applySkew(*variable, accesses, best, best.apply(bytes));
    total += alignTo(best.apply(bytes) - bytes, 16);
    changed = true;
  }
  return changed;
}
