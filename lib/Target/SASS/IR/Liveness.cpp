//===- Liveness.cpp - Live values and register pressure -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Walks from each use up to the definition (Brandner et al., "Computing
// liveness sets for SSA-form programs"), so the work is the size of the answer.

#include "IR/Liveness.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SparseSet.h"

using namespace coral;
using namespace coral::sass;

Liveness::Liveness(const Function &function)
    : in(function.blocks.size()), out(function.blocks.size()) {
  std::vector<BlockId> homes(function.getNumValues(), noIndex);
  for (auto [id, block] : llvm::enumerate(function.blocks))
    for (const Inst &inst : block.insts)
      forEachDef(inst, [&](Value value) { homes[value] = id; });

  struct Use {
    Value value;
    BlockId block;
    bool atEnd;
  };
  std::vector<Use> uses;
  for (auto [id, block] : llvm::enumerate(function.blocks))
    for (const Inst &inst : block.insts) {
      if (inst.isPhi()) {
        for (auto [source, pred] : llvm::zip(inst.sources(), block.preds))
          if (source.isValues())
            uses.push_back({source.getValue(), pred, true});
        continue;
      }
      forEachUse(inst, [&](Value value) {
        if (homes[value] != id)
          uses.push_back({value, BlockId(id), false});
      });
    }
  std::ranges::sort(uses, {}, &Use::value);

  auto insert = [](std::vector<Value> &set, Value value) {
    if (!set.empty() && set.back() == value)
      return false;
    set.push_back(value);
    return true;
  };
  SmallVector<BlockId> pending;
  for (auto [value, first, atEnd] : uses) {
    if (atEnd)
      insert(out[first], value);
    for (pending = {first}; !pending.empty();) {
      BlockId block = pending.pop_back_val();
      if (block == homes[value] || !insert(in[block], value))
        continue;
      for (BlockId pred : function.blocks[block].preds) {
        insert(out[pred], value);
        pending.push_back(pred);
      }
    }
  }
}

std::vector<Pressure> sass::getBlockPressures(const Function &function,
                                              const Liveness &liveness) {
  std::vector<Pressure> peaks(function.blocks.size());
  llvm::SparseSet<Value, Value, llvm::identity, uint32_t> live;
  live.setUniverse(function.getNumValues());
  for (auto [block, liveOut, peak] :
       llvm::zip(function.blocks, liveness.out, peaks)) {
    Pressure now;
    auto revive = [&](Value value) {
      now[function.classes[value]] += live.insert(value).second;
    };
    live.clear();
    llvm::for_each(liveOut, revive);
    for (const Inst &inst :
         llvm::reverse(llvm::drop_begin(block.insts, block.getNumPhis()))) {
      forEachDef(inst, revive);
      peak.raiseTo(now);
      forEachDef(inst, [&](Value value) {
        now[function.classes[value]] -= live.erase(value);
      });
      forEachUse(inst, revive);
    }
    peak.raiseTo(now);
  }
  return peaks;
}

Pressure sass::getMaxPressure(const Function &function) {
  Pressure result;
  for (const Pressure &peak : getBlockPressures(function, Liveness(function)))
    result.raiseTo(peak);
  return result;
}
