//===- Estimate.cpp - What a warp does, without running the kernel --------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Analyses.h"
#include "Trial/Trial.h"
#include "coral/ISA/Chip.h"
#include "coral/ISA/MemoryModel.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using coral::isa::warpSize;

namespace coral::explain {

bool isCostly(const Access &access) {
  constexpr double leastCoalescing = 0.8, conflictFactor = 1.5, slack = 1e-9;
  if (!access.hasCost())
    return false;
  return access.space == Kind::Global
             ? access.efficiency() < leastCoalescing - slack
             : access.actual > conflictFactor * access.ideal - slack;
}

void AccessTable::add(const Access &access, double weight) {
  auto [entry, isNew] = rows.try_emplace(
      {access.place, access.space, access.kind, access.variable, access.bytes,
       access.hasCost() + isCostly(access)},
      access, weight);
  if (isNew)
    return;
  auto &[row, total] = entry->second;
  total += weight;
  row.requests += access.requests;
  row.actual += (access.actual - row.actual) * weight / total;
  row.ideal += (access.ideal - row.ideal) * weight / total;
}

std::vector<Access> AccessTable::take() const {
  std::vector<Access> accesses;
  for (const auto &[key, row] : rows)
    accesses.push_back(row.first);
  return accesses;
}

namespace {

/// A division or an approximation counts as one.
unsigned countFlops(const Instruction &inst) {
  if (!inst.getType()->isFPOrFPVectorTy())
    return 0;
  auto *vector = dyn_cast<FixedVectorType>(inst.getType());
  unsigned elements = vector ? vector->getNumElements() : 1;
  auto *call = dyn_cast<IntrinsicInst>(&inst);
  if (!call)
    return llvm::isa<BinaryOperator>(inst) ? elements : 0;
  StringRef name = call->getCalledFunction()->getName();
  return elements * (name.contains(".fma") ? 2
                     : name.contains(".sqrt") || name.contains(".approx") ||
                             name.contains(".add.") || name.contains(".mul.")
                         ? 1
                         : 0);
}

/// The math library leaves unusual operands to subroutines.
bool isRare(const BasicBlock &block) {
  return any_of(block, [](const Instruction &inst) {
    auto *call = dyn_cast<CallBase>(&inst);
    return call && !llvm::isa<IntrinsicInst>(call) &&
           call->hasFnAttr(Attribute::Cold);
  });
}

class Estimator final : public TrialObserver {
public:
  Estimator(const Subject &subject, const isa::Chip *chip)
      : subject(subject), chip(chip) {}

  /// Only the first trial counts. Later ones are steered to the accesses that
  /// it missed, to see their patterns.
  void run(TrialOptions options);
  Behaviour finish();

  void onBlock(BasicBlock &block, Lanes lanes) override;
  void onBranch(Instruction &branch, Lanes lanes,
                ArrayRef<BasicBlock *> targets, uint8_t taint) override;
  void onAccess(const TrialAccess &access) override;
  void onBarrier(Instruction &, Lanes) override { flush(); }

private:
  /// An access to which its neighbours may yet be added.
  struct Request {
    Instruction *inst;
    const Object *object;
    AccessKind kind;
    unsigned bytes;
    Value *mask;
    SmallVector<uint16_t, 0> lanes;
    std::vector<Cell> addresses;
    double weight;

    bool isContinuedBy(const TrialAccess &access) const;
  };
  struct Site {
    Access access;
    unsigned trial;
    double requests = 0, actual = 0, ideal = 0;
    bool dependsOnData = false;
  };
  struct Fork {
    double executions = 0, splits = 0;
    bool dependsOnData = false;
  };
  struct Visits {
    double warps = 0, lanes = 0;
  };

  isa::SameWord getSameWord(const Request &request) const;
  void count(const Request &request);
  void flush();
  DenseSet<BasicBlock *> findWaysToUnseenAccesses();

  const Subject &subject;
  const isa::Chip *chip;
  Trial *trial = nullptr;
  unsigned trialNumber = 0, numLanes = 0;

  SmallVector<Request, 4> pending;
  MapVector<std::pair<Instruction *, Kind>, Site> sites;
  MapVector<Instruction *, Fork> forks;
  MapVector<BasicBlock *, Visits> visits;
  DenseSet<std::pair<uint64_t, unsigned>> touched;
  double sectors = 0;
};

bool Estimator::Request::isContinuedBy(const TrialAccess &access) const {
  constexpr unsigned widest = 16;
  return bytes + access.bytes <= widest && mask == access.mask &&
         !access.isOrdered && access.lanes == Lanes(lanes) &&
         all_of(lanes, [&](unsigned lane) {
           return access.addresses[lane].bits == addresses[lane].bits + bytes;
         });
}

void Estimator::onAccess(const TrialAccess &access) {
  if (access.object.space == Kind::Constant)
    return;
  for (Request &request : pending)
    if (!chip && request.object == &access.object &&
        request.kind == access.kind && request.isContinuedBy(access)) {
      request.bytes += access.bytes;
      return;
    }
  constexpr unsigned window = 8;
  if (pending.size() == window) {
    count(pending.front());
    pending.erase(pending.begin());
  }
  pending.push_back({&access.inst, &access.object, access.kind,
                     std::min(access.bytes, 16U), access.mask,
                     SmallVector<uint16_t, 0>(access.lanes),
                     access.addresses.vec(), trial->getWeight()});
}

void Estimator::flush() {
  for (const Request &request : pending)
    count(request);
  pending.clear();
}

isa::SameWord Estimator::getSameWord(const Request &request) const {
  if (request.kind != AccessKind::Atomic)
    return request.kind == AccessKind::Load ? isa::SameWord::Load
                                            : isa::SameWord::Store;
  auto *atomic = dyn_cast<AtomicRMWInst>(request.inst);
  auto *step = atomic && atomic->use_empty() &&
                       atomic->getOperation() == AtomicRMWInst::Add
                   ? dyn_cast<ConstantInt>(atomic->getValOperand())
                   : nullptr;
  bool countsLanes =
      step && step->isOne() && chip && chip->has(isa::Opcode::ATOMS_POPC_INC);
  return countsLanes ? isa::SameWord::Store : isa::SameWord::Atomic;
}

void Estimator::count(const Request &request) {
  Kind space = request.object->space;
  auto [entry, isNew] = sites.try_emplace({request.inst, space});
  Site &site = entry->second;
  if (isNew)
    site = {{subject.sources.locate(*request.inst), space, request.kind,
             request.bytes, request.object->name},
            trialNumber};
  if (site.trial != trialNumber)
    return;
  forEachWarp(request.lanes, [&](Lanes warp) {
    isa::WarpAccess access{.bytes = request.bytes};
    bool isScattered = false;
    for (unsigned lane : warp) {
      access.lanes |= 1U << lane % warpSize;
      access.addresses[lane % warpSize] = request.addresses[lane].bits;
      isScattered |= request.addresses[lane].taint & FromLaneData;
    }
    isa::AccessCost cost;
    if (space == Kind::Shared)
      cost = isa::countWavefronts(access, getSameWord(request));
    else if (space == Kind::Global)
      cost = isa::countSectors(access);
    site.requests += request.weight;
    site.actual += request.weight * double(cost.actual);
    site.ideal += request.weight * double(cost.ideal);
    site.dependsOnData |= isScattered;

    if (space != Kind::Global || trialNumber)
      return;
    // Invented indices say nothing of reuse, so each byte counts once.
    if (isScattered)
      sectors += request.weight * double(warp.size() * request.bytes) /
                 isa::sectorBytes;
    else
      for (unsigned lane : warp)
        if (touched
                .insert({request.addresses[lane].bits / isa::sectorBytes,
                         request.kind != AccessKind::Load})
                .second)
          sectors += request.weight;
  });
}

void Estimator::onBlock(BasicBlock &block, Lanes lanes) {
  flush();
  Visits &visit = visits[&block];
  if (trialNumber)
    return;
  visit.lanes += trial->getWeight() * double(lanes.size());
  forEachWarp(lanes, [&](Lanes) { visit.warps += trial->getWeight(); });
}

void Estimator::onBranch(Instruction &branch, Lanes lanes,
                         ArrayRef<BasicBlock *> targets, uint8_t taint) {
  Fork &fork = forks[&branch];
  fork.dependsOnData |= taint & FromLaneData;
  if (trialNumber)
    return;
  forEachWarp(lanes, [&](Lanes warp) {
    fork.executions += trial->getWeight();
    if (any_of(warp, [&](unsigned lane) {
          return targets[lane] != targets[warp[0]];
        }))
      fork.splits += trial->getWeight();
  });
}

DenseSet<BasicBlock *> Estimator::findWaysToUnseenAccesses() {
  DominatorTree dominators(subject.function);
  DenseSet<BasicBlock *> ways;
  for (BasicBlock &block : subject.function)
    if (!visits.contains(&block) && any_of(block, [](Instruction &inst) {
          return inst.mayReadOrWriteMemory();
        }))
      for (DomTreeNode *node = dominators[&block]; node; node = node->getIDom())
        ways.insert(node->getBlock());
  return ways;
}

void Estimator::run(TrialOptions options) {
  constexpr unsigned mostTrials = 8;
  DenseSet<BasicBlock *> wanted;
  for (; trialNumber < mostTrials; ++trialNumber) {
    size_t seen = visits.size();
    Trial current(subject.function, subject.info, options);
    trial = &current;
    current.run(*this);
    flush();
    if (!trialNumber)
      numLanes = current.getNumLanes();
    wanted = findWaysToUnseenAccesses();
    if (wanted.empty() || visits.size() == seen)
      break;
    options.wanted = &wanted;
    options.mostLanes = 2 * warpSize;
    options.inventedRounds = 2;
  }
  trial = nullptr;
}

Behaviour Estimator::finish() {
  Behaviour result;
  double warps = divideCeil(numLanes, warpSize);
  result.bytes = sectors * isa::sectorBytes / numLanes;

  AccessTable table;
  for (Site &site : make_second_range(sites)) {
    site.access.requests = site.trial ? 0 : site.requests / warps;
    if (!site.dependsOnData) {
      site.access.actual = site.actual / site.requests;
      site.access.ideal = site.ideal / site.requests;
    }
    table.add(site.access, site.trial ? 1e-6 : site.requests);
  }
  result.accesses = table.take();

  std::map<Place, Fork> lines;
  for (auto &[inst, fork] : forks)
    if ((fork.splits > 0 || fork.dependsOnData) &&
        none_of(successors(inst),
                [](BasicBlock *block) { return isRare(*block); })) {
      Fork &line = lines[subject.sources.locate(*inst)];
      line.executions += fork.executions;
      line.splits += fork.splits;
      line.dependsOnData |= fork.dependsOnData;
    }
  for (auto &[place, line] : lines)
    result.branches.push_back(
        {place, line.executions / warps,
         line.dependsOnData ? std::nullopt
                            : std::optional(line.splits / line.executions)});

  SetVector<Function *> functions;
  for (auto &[block, visit] : visits) {
    functions.insert(block->getParent());
    for (Instruction &inst : *block)
      (inst.getType()->getScalarType()->isDoubleTy() ? result.flopsF64
                                                     : result.flopsF32) +=
          countFlops(inst) * visit.lanes / numLanes;
  }
  std::map<Place, unsigned> counts;
  for (Function *function : functions)
    for (BasicBlock &block : *function) {
      if (isRare(block))
        continue;
      for (Instruction &inst : block) {
        Place place = subject.sources.locate(inst);
        result.frequencies[place] += visits.lookup(&block).warps / warps;
        ++counts[place];
        if (llvm::isa<CallBase>(inst) && !llvm::isa<IntrinsicInst>(inst))
          result.callers.insert(place);
      }
    }
  for (auto &[place, frequency] : result.frequencies)
    frequency /= counts[place];
  return result;
}

} // namespace

Behaviour estimate(const Subject &subject, std::array<uint32_t, 3> block,
                   const isa::Chip *chip) {
  Estimator estimator(subject, chip);
  estimator.run({.block = block, .mostLanes = 256, .extrapolates = true});
  return estimator.finish();
}

} // namespace coral::explain
