//===- HoistConstants.cpp - Keeps loop constants in spare registers -------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "IR/Builder.h"
#include "IR/ControlFlow.h"
#include "IR/Legality.h"
#include "IR/Liveness.h"
#include "Transforms/Passes.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/STLExtras.h"

using namespace coral;
using namespace coral::sass;

namespace {
/// A constant of one or more words, and the operands in a loop that read it.
struct Candidate {
  SmallVector<Operand, 2> words;
  SmallVector<Operand *> readers;
};
} // namespace

/// Notes an operand if all of it is made by constant moves in `block`.
static void addReader(std::vector<Candidate> &candidates, Operand &operand,
                      BlockId block, const DefUse &defUse) {
  // Bounds the search; no loop has registers to spare for more.
  constexpr size_t mostCandidates = 64;
  SmallVector<Operand, 2> words;
  for (Value value : operand.values()) {
    const Inst &def = *defUse.defs[value];
    if (!def.isConstantMove() || defUse.blocks[value] != block)
      return;
    words.push_back(def.is(Opcode::MOV) ? def.operands[1] : Operand::zero());
  }
  auto found = std::ranges::find(candidates, words, &Candidate::words);
  if (found != candidates.end())
    found->readers.push_back(&operand);
  else if (!words.empty() && candidates.size() < mostCandidates)
    candidates.push_back({words, {&operand}});
}

void sass::holdConstantsInUniforms(Function &function, unsigned registers) {
  if (function.chip->hasFastConstantOperands ||
      reducesUnderDivergence(function))
    return;
  ControlFlow flow(function);
  int spare = int(registers) - getMaxPressure(function)[RegClass::UReg];
  std::vector<std::vector<Inst>> hoisted(function.blocks.size());
  std::map<std::tuple<BlockId, uint8_t, uint32_t, unsigned>, Operand> held;
  for (BlockId id = function.blocks.size(); id-- > 0;) {
    if (flow.getLoop(id) == noIndex || function.blocks[id].cold)
      continue;
    BlockId home = flow.getPreheader(flow.getLoop(id));
    while (home != noIndex && (!function.blocks[home].convergent ||
                               function.blocks[home].endsWithCall()))
      home = flow.getDominator(home);
    if (home == noIndex)
      continue;
    for (Inst &inst : llvm::make_filter_range(function.blocks[id].insts,
                                              std::mem_fn(&Inst::isMachine)))
      for (auto [index, operand] : llvm::enumerate(inst.operands)) {
        unsigned width = operand.isCBank() ? inst.getWidth(index) : 0;
        if (!width ||
            isa::getPlainKind(inst.opcode, index) != isa::OperandKind::Reg)
          continue;
        Operand &uniform = held[{home, operand.bank, operand.words[0], width}];
        if (uniform.isNone() && spare < int(width))
          continue;
        if (uniform.isNone()) {
          spare -= width;
          uniform = Builder(function, hoisted[home])
                        .compute(Opcode::ULDC, getSizeModifier(width),
                                 {operand.withoutModifiers(), Operand::zero()});
        }
        Operand original =
            std::exchange(operand, uniform.withModifiersOf(operand));
        if (!isLegal(function, inst))
          operand = original;
      }
  }
  for (auto [block, code] : llvm::zip(function.blocks, hoisted))
    block.insertBeforeTerminator(code);
  removeDeadCode(function);
}

void sass::hoistConstants(Function &function, unsigned registers) {
  ControlFlow flow(function);
  DefUse defUse(function);
  llvm::MapVector<BlockId, std::vector<Candidate>> loops;
  for (auto [id, block] : llvm::enumerate(function.blocks))
    if (flow.getLoop(id) != noIndex && !block.cold)
      for (Inst &inst :
           llvm::make_filter_range(block.insts, std::mem_fn(&Inst::isMachine)))
        for (Operand &source : inst.sources())
          addReader(loops[flow.getLoop(id)], source, id, defUse);
  if (loops.empty())
    return;

  std::vector<Pressure> peaks = getBlockPressures(function, Liveness(function));
  std::vector<std::vector<Inst>> hoisted(function.blocks.size());
  // Inner loops have later headers, and choose first.
  for (auto &[header, candidates] : llvm::reverse(loops)) {
    if (candidates.empty())
      continue;
    SmallVector<int *> pressures;
    int peak = 0;
    for (BlockId id = header; id < function.blocks.size(); ++id)
      if (flow.contains(header, id))
        peak =
            std::max(peak, *pressures.emplace_back(&peaks[id][RegClass::Reg]));

    std::ranges::stable_sort(
        candidates, std::greater(),
        [](const Candidate &entry) { return entry.readers.size(); });
    Builder builder(function, hoisted[flow.getPreheader(header)]);
    int added = 0;
    for (auto &[words, readers] : candidates) {
      if (peak + added + words.size() > registers)
        continue;
      added += words.size();
      Operand tuple = *readers[0];
      for (auto [value, word] : llvm::zip(tuple.values(), words))
        value = builder.move(word).getValue();
      for (Operand *reader : readers)
        *reader = tuple.withModifiersOf(*reader);
    }
    for (int *pressure : pressures)
      *pressure += added;
  }
  for (auto [block, code] : llvm::zip(function.blocks, hoisted))
    block.insertBeforeTerminator(code);
  removeDeadCode(function);
}
