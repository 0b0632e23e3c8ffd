//===- Plan.cpp - Whether and how wide to vectorise a kernel --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Vectorise.h"

using namespace llvm;

namespace coral::cpu {

Result<SIMDOptions> SIMDOptions::select(const TargetOptions &options,
                                        const Processor &processor) {
  SIMDOptions simd;
  if (is_contained(processor.features, "avx2")) {
    simd.registerBits = 256;
    simd.leastMaskedBytes = 4;
  }
  if (is_contained(processor.features, "avx512bw")) {
    simd.registerBits = 512;
    simd.leastMaskedBytes = 1;
    simd.hasGathers = true;
  }
  if (options.optLevel == 0)
    simd.whyOff = "optimisation is off";
  for (StringRef option : options.switches) {
    if (option == "no-simd" || option == "reverse-invocations")
      simd.whyOff = formatv("the switch '{0}' is set", option);
    if (option.consume_front("simd-width=") &&
        (option.getAsInteger(10, simd.width) || !isPowerOf2_32(simd.width) ||
         simd.width < 2 || simd.width > host::subgroupSize))
      return usageFailure("the switch 'simd-width' takes 2, 4, 8, 16 or 32, "
                          "not '" +
                          option.str() + "'");
  }
  return simd;
}

namespace {

/// Vector code takes several times as long to compile, and a gang holds the
/// variables of all its lanes at once.
constexpr unsigned mostInstructions = 20000;
constexpr uint64_t mostPrivateBytes = 64 << 10;
/// Each region of a resumed kernel has its own masks, loads and stores.
constexpr unsigned mostRegions = 64;
constexpr unsigned leastWidth = 4;

bool canWiden(Type *type) {
  constexpr unsigned mostElements = 16;
  if (type->isArrayTy() && type->getArrayNumElements() > mostElements)
    return false;
  if (type->isAggregateType())
    return all_of(type->subtypes(), canWiden);
  if (auto *vector = dyn_cast<FixedVectorType>(type))
    return vector->getNumElements() <= mostElements &&
           canWiden(vector->getElementType());
  return type->isVoidTy() || type->isIntOrPtrTy() || type->isIEEELikeFPTy();
}

struct Obstacle {
  std::string reason;
  const Instruction *place = nullptr;
};

std::optional<Obstacle> findObstacle(Function &function) {
  if (function.getInstructionCount() > mostInstructions)
    return Obstacle{
        formatv("it has more than {0} instructions", mostInstructions)};
  uint64_t privateBytes = 0;
  for (Instruction &instruction : instructions(function)) {
    if (auto *variable = dyn_cast<AllocaInst>(&instruction)) {
      auto size = variable->getAllocationSize(function.getDataLayout());
      if (!size || variable->getAlign() > host::memoryAlignment)
        return Obstacle{"a variable has an unusual size or alignment",
                        variable};
      privateBytes = SaturatingAdd<uint64_t>(privateBytes, *size);
      if (privateBytes > mostPrivateBytes)
        return Obstacle{formatv("its private variables take more than {0} KiB",
                                mostPrivateBytes >> 10),
                        variable};
    }
    bool isOddTerminator =
        instruction.isTerminator() &&
        !isa<BranchInst, SwitchInst, ReturnInst, UnreachableInst>(instruction);
    if (isOddTerminator || !canWiden(instruction.getType()))
      return Obstacle{
          formatv("a '{0}' has no vector form", instruction.getOpcodeName()),
          &instruction};
  }
  return std::nullopt;
}

/// A workgroup runs on one thread, so these are plain accesses.
void relaxWorkgroupAtomics(Function &function) {
  for (Instruction &instruction : instructions(function)) {
    if (!isa<LoadInst, StoreInst>(instruction) ||
        getLoadStoreAddressSpace(&instruction) != SharedSpace)
      continue;
    if (auto *load = dyn_cast<LoadInst>(&instruction))
      load->setAtomic(AtomicOrdering::NotAtomic);
    else
      cast<StoreInst>(instruction).setAtomic(AtomicOrdering::NotAtomic);
  }
}

/// One register of its commonest numbers, or two if the values that its loops
/// carry leave room: two independent halves hide each other's latency.
unsigned preferredWidth(Function &function, unsigned registerBits) {
  unsigned narrow = 0, wide = 0;
  uint64_t carriedBits = 0;
  for (BasicBlock &block : function) {
    uint64_t phiBits = 0;
    for (Instruction &instruction : block) {
      Type *type = instruction.getType();
      if (isa<PHINode>(instruction))
        phiBits += type->getScalarSizeInBits();
      else if (isa<BinaryOperator, IntrinsicInst>(instruction))
        ++(type->getScalarType()->isDoubleTy() ? wide : narrow);
    }
    carriedBits = std::max(carriedBits, phiBits);
  }
  unsigned width = registerBits / (2 * wide > narrow ? 64 : 32);
  constexpr unsigned registersToCarry = 10, mostToDouble = 400;
  if (2 * width * carriedBits <= registersToCarry * registerBits &&
      narrow + wide <= mostToDouble)
    width *= 2;
  return std::clamp(width, leastWidth, 16U);
}

/// Roughly, in scalar instructions.
double costOf(Instruction &instruction, const Shapes &shapes,
              const SIMDOptions &options) {
  auto registers = [&](Type *type) {
    return divideCeil(std::max(32U, type->getScalarSizeInBits()) * shapes.width,
                      options.registerBits);
  };
  // Private variables are about to be laid out for consecutive access.
  auto access = MemoryAccess::match(instruction);
  Form form = access && isa<AllocaInst>(getUnderlyingObject(*access->pointer))
                  ? Form::Consecutive
                  : shapes.formOf(instruction);
  switch (form) {
  case Form::Omitted:
  case Form::Once:
    return 1;
  case Form::Vector:
    return registers(instruction.getType());
  case Form::Consecutive:
    return 2 * registers(access->type);
  case Form::Scattered:
    return (access && options.hasGathers ? 1.5 : 3) * shapes.width;
  case Form::Reduced:
  case Form::Collective:
    return shapes.width;
  case Form::EachLane:
    break;
  }
  return 4 * shapes.width;
}

struct Estimate {
  /// The time of a gang over that of its invocations in scalar code.
  double ratio;
  const Instruction *costliest;
};

Estimate estimate(const Shapes &shapes, const SIMDOptions &options) {
  constexpr double tripCount = 8;
  double scalar = shapes.width, vector = 1, most = 0;
  const Instruction *costliest = nullptr;
  for (const Flow::Node &node : shapes.flow.nodes()) {
    double weight = std::pow(tripCount, std::min(node.loopDepth, 4U));
    // A gang takes as many iterations as its slowest lane.
    double waste = node.inDivergentLoop ? 1.5 : 1;
    for (Instruction &instruction : *node.block) {
      if (isa<PHINode, GetElementPtrInst, ZExtInst, InsertElementInst,
              ExtractElementInst>(instruction))
        continue;
      // A call costs the same from either, and mostly lies on a rare path.
      if (isa<CallInst>(instruction) && !isa<IntrinsicInst>(instruction))
        continue;
      double cost = weight * waste * costOf(instruction, shapes, options);
      // Each lane walks through memory of its own, which one invocation after
      // another would read in order, and idle lanes cost as much as busy ones.
      if (node.inDivergentLoop && shapes.formOf(instruction) == Form::Scattered)
        cost *= 4;
      scalar += weight * shapes.width;
      vector += cost;
      if (cost > most)
        std::tie(most, costliest) = std::pair(cost, &instruction);
    }
  }
  return {vector / scalar, costliest};
}

/// A narrower gang may lie within one row of the workgroup, where more of its
/// accesses are consecutive.
unsigned chooseWidth(const Invocation &invocation, const SIMDOptions &options) {
  unsigned width = preferredWidth(invocation.function(), options.registerBits);
  if (uint64_t count = invocation.fixedCount())
    width = std::min<uint64_t>(width, PowerOf2Ceil(count));
  auto ratioAt = [&](unsigned lanes) {
    return estimate(analyse(invocation, lanes), options).ratio;
  };
  constexpr double clearGain = 0.8;
  unsigned best = width;
  for (unsigned narrow = width / 2; narrow >= leastWidth; narrow /= 2)
    if (ratioAt(narrow) < clearGain * ratioAt(best))
      best = narrow;
  return best;
}

/// One that a gang may reach without all of its live lanes, or that they may
/// pass with different masks.
const Instruction *findPartialSuspension(const Shapes &shapes,
                                         ArrayRef<Suspension> suspensions) {
  for (Suspension suspension : suspensions) {
    unsigned position = shapes.flow.positionOf(suspension.call->getParent());
    if (shapes.flow.nodes()[position].keepsLanesWaiting ||
        !shapes.of(suspension.mask()).isUniform())
      return suspension.call;
  }
  return nullptr;
}

Plan makePlan(Schedule schedule, unsigned width, const Obstacle &obstacle) {
  return {schedule, width, obstacle.reason,
          obstacle.place ? lineOf(*obstacle.place) : 0};
}

/// Keeps gangs whole if it can. A subgroup operation then needs a gang as wide
/// as the subgroup.
Plan planSuspensions(Invocation &invocation, unsigned width,
                     const SIMDOptions &options) {
  std::vector<Suspension> suspensions =
      Suspension::findAll(invocation.function());
  auto isBarrier = [](Suspension suspension) {
    return suspension.wait() == host::Wait::Barrier;
  };
  auto resume = [&](const Obstacle &obstacle) {
    if (!options.width && suspensions.size() > mostRegions)
      return makePlan(
          Schedule::Resume, 1,
          {formatv("its lanes suspend one by one at more than {0} places",
                   mostRegions),
           obstacle.place});
    if (!invocation.idsFollowIndex())
      invocation.deriveIdsFromIndex();
    return makePlan(Schedule::Resume, width, obstacle);
  };

  unsigned whole = width;
  if (auto first = find_if_not(suspensions, isBarrier);
      first != suspensions.end()) {
    whole = host::subgroupSize;
    uint64_t registers = 32 * whole / options.registerBits;
    if (options.width
            ? options.width != whole
            : registers * invocation.function().getInstructionCount() >
                  mostInstructions)
      return resume({"its gangs are narrower than a subgroup", first->call});
    if (!invocation.idsFollowIndex())
      invocation.deriveIdsFromIndex();
  }
  if (const Instruction *partial =
          findPartialSuspension(analyse(invocation, whole), suspensions))
    return resume(
        {"only some lanes may reach a barrier or subgroup operation", partial});
  return {any_of(suspensions, isBarrier) ? Schedule::Phases : Schedule::Run,
          whole};
}

} // namespace

Plan planKernel(Invocation &invocation, const SIMDOptions &options) {
  Function &function = invocation.function();
  bool suspends = !Suspension::findAll(function).empty();
  auto scalar = [&](const Obstacle &obstacle) {
    return makePlan(suspends ? Schedule::Resume : Schedule::Run, 1, obstacle);
  };
  if (!options.whyOff.empty())
    return scalar({options.whyOff});
  if (std::optional<Obstacle> obstacle = findObstacle(function))
    return scalar(*obstacle);
  uint64_t count = invocation.fixedCount();
  if (!options.width && count != 0 && count < leastWidth)
    return scalar({"its workgroup is too small"});

  Flow::normalise(function);
  outlineRetryLoops(function);
  if (const Instruction *spin = findPossibleSpin(Flow(function)))
    return scalar({"it may wait for another invocation", spin});
  relaxWorkgroupAtomics(function);
  if (count != 0)
    invocation.deriveIdsFromIndex();
  unsigned width =
      options.width ? options.width : chooseWidth(invocation, options);
  if (suspends)
    return planSuspensions(invocation, width, options);
  Estimate cost = estimate(analyse(invocation, width), options);
  if (!options.width && cost.ratio >= 1)
    return scalar(
        {"most of its work is scattered accesses or atomics", cost.costliest});
  return {Schedule::Run, width};
}

} // namespace coral::cpu
