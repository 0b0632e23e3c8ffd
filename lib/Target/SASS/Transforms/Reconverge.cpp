//===- Reconverge.cpp - Where diverged lanes meet again -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Lanes reconverge as early as they can: every block that they may reach apart
// gets a convergence barrier. They join it (BSSY) at the block's dominator,
// wait for it (BSYNC) at the block, and leave it (BREAK) on any edge from which
// the block cannot be reached. By induction each block then runs once, with all
// the lanes that will ever reach it in that iteration. So a warp operation
// needs no WARPSYNC of its own, and the control flow need not be structured.

#include "IR/Builder.h"
#include "IR/ControlFlow.h"
#include "Transforms/Passes.h"

#include "llvm/ADT/STLExtras.h"

using namespace coral;
using namespace coral::sass;

namespace {

struct Region {
  BlockId head, join;
  /// The head, and the blocks between it and the join.
  std::vector<BlockId> blocks;
  /// The edges that lead out, as a block and a successor's position.
  SmallVector<std::pair<BlockId, unsigned>, 0> exits;
};

class Reconverger {
public:
  explicit Reconverger(Function &function)
      : blocks(function.blocks), flow(function) {}

  /// Returns whether every join got its barrier. With `avoidBarriers`, lanes
  /// never wait for others that may stand at a workgroup barrier.
  bool run(bool avoidBarriers);

private:
  bool isJoin(BlockId id) const;
  std::optional<Region> findRegion(BlockId join);
  std::vector<BlockId> findFootprint(const Region &region) const;
  bool keepsWarpTogether(BlockId from) const;
  void markConvergentBlocks();

  std::vector<Block> &blocks;
  ControlFlow flow;
  /// Blocks whose divergence ends at the join of a region without exits.
  std::vector<bool> settled;
  /// For each join of such a region, its head.
  std::vector<BlockId> closedHeads;
  /// The last join whose region each block was found in.
  std::vector<BlockId> marks;
};

} // namespace

bool Reconverger::isJoin(BlockId id) const {
  const Block &block = blocks[id];
  if (id == 0 || flow.isHeader(id) || block.isBareExit())
    return false;
  // With nothing to do here, lanes can as well meet at the next join.
  if (block.getNumPhis() + 1 == block.insts.size() && block.succs.size() == 1 &&
      blocks[block.succs[0]].preds.size() > 1 && !flow.isHeader(block.succs[0]))
    return false;
  BlockId pred = block.preds[0];
  return block.preds.size() > 1 || !flow.contains(flow.getLoop(pred), id) ||
         blocks[pred].endsWithCall();
}

/// Gives nothing if the lanes that reach `join` always do so together.
std::optional<Region> Reconverger::findRegion(BlockId join) {
  BlockId head = flow.getDominator(join);
  while (!flow.contains(flow.getLoop(head), join))
    head = flow.getPreheader(flow.getLoop(head));

  Region region{head, join, {head}};
  SmallVector<BlockId> pending(blocks[join].preds.begin(),
                               blocks[join].preds.end());
  marks[join] = join;
  while (!pending.empty())
    if (BlockId id = pending.pop_back_val();
        id != head && std::exchange(marks[id], join) != join) {
      region.blocks.push_back(id);
      pending.append(blocks[id].preds);
    }

  bool splits = false;
  for (BlockId id : region.blocks) {
    unsigned inside = 0;
    for (auto [position, succ] : llvm::enumerate(blocks[id].succs)) {
      inside += marks[succ] == join;
      if (marks[succ] != join && !blocks[succ].isBareExit())
        region.exits.emplace_back(id, position);
    }
    splits |= !settled[id] && (blocks[id].endsWithCall() ||
                               (blocks[id].divergent && inside == 2));
  }
  return splits ? std::optional(std::move(region)) : std::nullopt;
}

/// The blocks that must not use the region's barrier for another purpose. Lanes
/// that leave early run on beside the others until an outer region ends.
std::vector<BlockId> Reconverger::findFootprint(const Region &region) const {
  std::vector<BlockId> footprint = region.blocks;
  SmallVector<BlockId> pending;
  for (auto [id, position] : region.exits)
    pending.push_back(blocks[id].succs[position]);
  std::vector<bool> seen(pending.empty() ? 0 : blocks.size());
  while (!pending.empty()) {
    BlockId id = pending.pop_back_val();
    if (seen[id] || (closedHeads[id] != noIndex &&
                     flow.dominates(closedHeads[id], region.head)))
      continue;
    seen[id] = true;
    footprint.push_back(id);
    pending.append(blocks[id].succs);
  }
  return footprint;
}

bool Reconverger::keepsWarpTogether(BlockId from) const {
  const Block &block = blocks[from];
  return block.convergent && !block.endsWithCall() &&
         (!block.divergent || llvm::any_of(block.succs, [&](BlockId succ) {
           return blocks[succ].isBareExit();
         }));
}

void Reconverger::markConvergentBlocks() {
  for (Block &block : blocks)
    block.convergent = true;
  for (bool changed = true; std::exchange(changed, false);)
    for (auto [id, block] : llvm::enumerate(blocks)) {
      bool convergent = block.barrier != noIndex && closedHeads[id] != noIndex
                            ? blocks[closedHeads[id]].convergent
                            : llvm::all_of(block.preds, [&](BlockId pred) {
                                return keepsWarpTogether(pred);
                              });
      changed |= std::exchange(block.convergent, convergent) != convergent;
    }
}

static bool isBarrier(const Inst &inst) { return inst.is(Opcode::BAR); }

bool Reconverger::run(bool avoidBarriers) {
  settled.assign(blocks.size(), false);
  closedHeads.assign(blocks.size(), noIndex);
  marks = closedHeads;
  bool complete = true;
  std::vector<Region> regions;
  for (auto [id, block] : llvm::enumerate(blocks)) {
    block.barrier = noIndex;
    block.joins.clear();
    block.leaves = {};
    std::optional<Region> region = isJoin(id) ? findRegion(id) : std::nullopt;
    if (!region)
      continue;
    if (avoidBarriers &&
        llvm::any_of(llvm::drop_begin(region->blocks), [&](BlockId member) {
          return llvm::any_of(blocks[member].insts, isBarrier);
        })) {
      complete = false;
      continue;
    }
    if (region->exits.empty()) {
      closedHeads[id] = region->head;
      for (BlockId member : region->blocks)
        settled[member] = true;
    }
    regions.push_back(std::move(*region));
  }

  // If the barriers run out, the innermost regions go without.
  std::ranges::stable_sort(regions, std::greater(), [](const Region &region) {
    return region.blocks.size();
  });
  std::vector<uint32_t> taken(blocks.size());
  for (const Region &region : regions) {
    std::vector<BlockId> footprint = findFootprint(region);
    uint32_t busy = 0;
    for (BlockId id : footprint)
      busy |= taken[id];
    unsigned barrier = std::countr_one(busy);
    if (barrier >= isa::numConvergenceBarriers) {
      complete = false;
      continue;
    }
    for (BlockId id : footprint)
      taken[id] |= 1 << barrier;
    blocks[region.join].barrier = barrier;
    blocks[region.head].joins.push_back(region.join);
    for (auto [id, position] : region.exits)
      blocks[id].leaves[position] |= 1 << barrier;
  }
  markConvergentBlocks();
  return complete;
}

void sass::reconverge(Function &function,
                      llvm::function_ref<uint32_t()> getBarrierRoutine) {
  // A subroutine would have to share the barriers with its callers. Its lanes
  // stay apart until they have returned.
  if (!function.isKernel)
    return;
  Reconverger reconverger(function);
  bool complete = reconverger.run(false);

  // BAR counts warps, so a part of a warp must not execute it while the rest
  // waits for that part elsewhere.
  bool barriersDiverge = llvm::any_of(function.blocks, [&](const Block &block) {
    return !block.convergent &&
           llvm::any_of(block.insts, [&](const Inst &inst) {
             return isBarrier(inst) && (inst.ordered || !complete);
           });
  });
  if (barriersDiverge)
    complete = reconverger.run(true);

  for (Block &block : function.blocks) {
    if (complete || block.convergent)
      llvm::erase_if(block.insts, [](const Inst &inst) {
        return inst.is(Opcode::WARPSYNC);
      });
    if (!barriersDiverge || block.convergent)
      continue;
    for (Inst &inst : llvm::make_filter_range(block.insts, isBarrier)) {
      inst = Inst::makePseudo(Pseudo::Call, {}, {});
      inst.object = getBarrierRoutine();
      inst.ordered = true;
    }
  }
}

Function sass::createBarrierRoutine() {
  Function function{"barrier", /*isKernel=*/false};
  Builder builder(function, function.blocks.emplace_back().insts);
  Operand returnAddress = function.createTuple(RegClass::Reg, 2);
  builder.append(Inst::makePseudo(Pseudo::Arguments, returnAddress, {}));
  builder.emit(Opcode::WARPSYNC_ALL, {}, Operand::always());
  builder.emit(Opcode::BAR, {}, Operand::zero());
  builder.append(Inst::makePseudo(Pseudo::Return, {}, returnAddress));
  return function;
}
