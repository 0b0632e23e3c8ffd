//===- Emit.cpp - From allocated machine IR to straight code --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Emit/Emit.h"
#include "IR/Legality.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Support/MathExtras.h"

using namespace coral;
using namespace coral::sass;
using Op = isa::Operand;

namespace {

/// Until the layout is known, a target is a block's number, doubled, plus one
/// for the place after its BSYNC.
Op getLabel(BlockId block, bool afterSync = false) {
  return Op::target(2 * block + afterSync);
}

class Emitter {
public:
  Emitter(Function &function, const Allocation &allocation,
          ArrayRef<Routine> subroutines, unsigned budget)
      : function(function), blocks(function.blocks), allocation(allocation),
        subroutines(subroutines), budget(budget), liveness(function),
        bodies(blocks.size()), syncEnds(blocks.size()) {}

  Routine run(const isa::Chip &chip);

private:
  Op lower(const Operand &operand, RegClass regClass = RegClass::Reg) const {
    return lowerOperand(function, operand, getOperandKind(regClass),
                        allocation.registers);
  }
  SmallVector<Op> lowerAll(ArrayRef<Operand> operands) const {
    return llvm::map_to_vector(
        operands, [&](const Operand &operand) { return lower(operand); });
  }
  SmallVector<Op> findLiveAcross(BlockId id, const Inst &call) const;
  void emitInst(AssemblyBuilder &builder, BlockId id, const Inst &inst);
  void emitBody(BlockId id);
  BlockId skipEmptyBlocks(BlockId id) const;
  void emitGoto(AssemblyBuilder &builder, BlockId to, Op condition) const;
  void emitTerminator(AssemblyBuilder &builder, BlockId id, BlockId next) const;

  Function &function;
  const std::vector<Block> &blocks;
  const Allocation &allocation;
  ArrayRef<Routine> subroutines;
  unsigned budget;
  Liveness liveness;
  /// Each block's code before its terminator, and where its BSYNC ends.
  std::vector<std::vector<AssemblyLine>> bodies;
  std::vector<uint32_t> syncEnds;
  Routine routine;
};

} // namespace

static void emitBreaks(AssemblyBuilder &builder, uint32_t barriers,
                       Op condition) {
  for (; barriers; barriers &= barriers - 1)
    builder.emit(Opcode::BREAK, {},
                 {Op::pt(), Op::barrier(std::countr_zero(barriers))},
                 condition);
}

SmallVector<Op> Emitter::findLiveAcross(BlockId id, const Inst &call) const {
  llvm::DenseSet<Value> live(llvm::from_range, liveness.out[id]);
  for (const Inst *inst = &blocks[id].getTerminator();; --inst) {
    forEachDef(*inst, [&](Value value) { live.erase(value); });
    if (inst == &call)
      break;
    forEachUse(*inst, [&](Value value) { live.insert(value); });
  }
  SmallVector<Op> registers = llvm::map_to_vector(
      live, [&](Value value) { return lower(Operand::of(value)); });
  std::ranges::sort(registers, {},
                    [](Op reg) { return std::pair(reg.kind, reg.value); });
  registers.erase(llvm::unique(registers), registers.end());
  return registers;
}

void Emitter::emitInst(AssemblyBuilder &builder, BlockId id, const Inst &inst) {
  builder.source = inst.source;
  if (inst.is(Opcode::MOV) && !inst.isGuarded()) {
    builder.emitParallelMoves(
        {{lower(inst.operands[0]), lower(inst.operands[1])}});
  } else if (inst.isMachine()) {
    isa::Instruction lowered = lowerInst(function, inst, allocation.registers);
    builder.emit(lowered.opcode, lowered.modifiers, lowered.operands,
                 lowered.guard);
  } else if (inst.pseudo == Pseudo::Copy) {
    SmallVector<Move> moves;
    forEachDef(inst, [&](Value value) {
      moves.push_back(
          {lower(Operand::of(value)),
           lower(inst.sources()[moves.size()], function.classes[value])});
    });
    builder.emitParallelMoves(std::move(moves));
  } else if (inst.pseudo == Pseudo::Arguments) {
    routine.returnAddress = lower(inst.operands[0]);
    routine.arguments = lowerAll(inst.results().drop_front());
  } else if (inst.pseudo == Pseudo::Return) {
    routine.results = lowerAll(inst.sources().drop_front());
  } else if (inst.pseudo == Pseudo::Call) {
    emitCall(builder,
             {subroutines[inst.object], inst.object, lowerAll(inst.sources()),
              lowerAll(inst.results()), findLiveAcross(id, inst), budget,
              uint32_t(llvm::alignTo(function.frameBytes, 4))},
             routine);
  }
}

void Emitter::emitBody(BlockId id) {
  const Block &block = blocks[id];
  AssemblyBuilder builder(*function.chip, bodies[id]);
  // Here rather than before the branch, which may be in a loop.
  if (block.preds.size() == 1) {
    const Block &pred = blocks[block.preds[0]];
    emitBreaks(builder, pred.leaves[pred.succs[0] != id], Op::pt());
  }
  if (block.barrier != noIndex)
    builder.emit(Opcode::BSYNC, {}, {Op::pt(), Op::barrier(block.barrier)});
  syncEnds[id] = bodies[id].size();

  bool joined = false;
  for (const Inst &inst : block.insts) {
    // Lanes join before anything that may part them.
    if ((inst.isTerminator() || inst.isPartingCall()) &&
        !std::exchange(joined, true))
      for (BlockId join : block.joins) {
        Op barrier = Op::barrier(blocks[join].barrier);
        if (function.chip->needsBarrierClear)
          builder.emit(Opcode::BMOV_CLEAR, {}, {Op::rz(), barrier});
        builder.emit(Opcode::BSSY, {},
                     {barrier, Op::pt(), getLabel(join, true)});
      }
    emitInst(builder, id, inst);
  }
}

BlockId Emitter::skipEmptyBlocks(BlockId id) const {
  while (bodies[id].empty() && blocks[id].succs.size() == 1 &&
         blocks[id].succs[0] > id)
    id = blocks[id].succs[0];
  // A latch may be skipped too, but an empty endless loop has to remain.
  bool isEmptyLatch = bodies[id].empty() && blocks[id].succs.size() == 1 &&
                      !bodies[blocks[id].succs[0]].empty();
  return isEmptyLatch ? blocks[id].succs[0] : id;
}

void Emitter::emitGoto(AssemblyBuilder &builder, BlockId to,
                       Op condition) const {
  if (blocks[to].isBareExit())
    builder.emit(Opcode::EXIT, {}, {Op::pt()}, condition);
  else
    builder.emit(Opcode::BRA, {}, {Op::pt(), getLabel(to)}, condition);
}

void Emitter::emitTerminator(AssemblyBuilder &builder, BlockId id,
                             BlockId next) const {
  const Block &block = blocks[id];
  const Inst &last = block.getTerminator();
  builder.source = last.source;
  if (last.pseudo == Pseudo::Return)
    builder.emit(Opcode::RET, {},
                 {Op::pt(), lower(last.operands[0]), Op::target(0)});
  if (last.pseudo == Pseudo::Exit)
    builder.emit(Opcode::EXIT, {}, {Op::pt()});
  if (block.succs.empty())
    return;

  BlockId otherwise = skipEmptyBlocks(block.succs.back());
  if (last.pseudo == Pseudo::Branch) {
    Op condition = lower(last.operands[0], RegClass::Pred);
    for (auto [side, succ] : llvm::enumerate(block.succs))
      if (blocks[succ].preds.size() > 1 && !blocks[succ].isBareExit())
        emitBreaks(builder, block.leaves[side],
                   side ? condition.negated() : condition);
    // Lanes that exit do so at once, so that the others never part.
    BlockId taken = skipEmptyBlocks(block.succs[0]);
    // Going round a loop takes one branch, wherever its exit lies.
    bool repeats = otherwise <= id && taken > id && !blocks[taken].cold;
    if (!blocks[taken].isBareExit() &&
        (taken == next || repeats || blocks[otherwise].isBareExit() ||
         blocks[otherwise].cold) &&
        !(blocks[otherwise].isBareExit() && taken <= id)) {
      std::swap(taken, otherwise);
      condition = condition.negated();
    }
    emitGoto(builder, taken, condition);
  }
  if (otherwise != next)
    emitGoto(builder, otherwise, Op::pt());
}

Routine Emitter::run(const isa::Chip &chip) {
  routine.registers = allocation.counts[RegClass::Reg];
  routine.predicates = allocation.counts[RegClass::Pred];
  routine.frameBytes = function.frameBytes;
  routine.spillBytes = function.spillBytes;
  for (BlockId id = 0; id < blocks.size(); ++id)
    emitBody(id);

  std::vector<BlockId> layout = {0};
  for (bool cold : {false, true})
    for (BlockId id = 1; id < blocks.size(); ++id)
      if (blocks[id].cold == cold && skipEmptyBlocks(id) == id &&
          !blocks[id].isBareExit())
        layout.push_back(id);

  AssemblyBuilder builder(*function.chip, routine.code);
  routine.frameBytes = llvm::alignTo(routine.frameBytes, 16);
  if (function.isKernel && chip.needsOpeningShuffle)
    builder.emit(Opcode::SHFL, {Mod::IDX},
                 {Op::rz(), Op::pt(), Op::rz(), Op::rz(), Op::rz()},
                 Op::pt().negated());
  if (function.isKernel && routine.frameBytes) {
    Op pointer = Op::reg(stackRegister);
    builder.emitMove({pointer, Op::cbank(0, chip.constants.stackTop)});
    Op down = Op::imm(-routine.frameBytes);
    if (chip.has(Opcode::VIADD))
      builder.emit(Opcode::VIADD, {}, {pointer, pointer, down});
    else
      builder.emit(Opcode::IADD3, {},
                   {pointer, Op::pt(), Op::pt(), pointer, down, Op::rz()});
  }
  std::vector<uint32_t> starts(blocks.size());
  for (auto [index, id] : llvm::enumerate(layout)) {
    starts[id] = routine.code.size();
    llvm::append_range(routine.code, bodies[id]);
    emitTerminator(builder, id,
                   index + 1 < layout.size() ? layout[index + 1] : noIndex);
  }
  for (AssemblyLine &line : routine.code)
    if (Opcode opcode = line.instruction.opcode;
        opcode == Opcode::BRA || opcode == Opcode::BSSY) {
      Op &target = *(line.instruction.operands.end() - 1);
      BlockId id = target.value / 2;
      target.value = (starts[id] + (target.value % 2 ? syncEnds[id] : 0)) *
                     isa::instructionBytes;
    }
  return std::move(routine);
}

Routine sass::emitRoutine(Function &function, const Allocation &allocation,
                          ArrayRef<Routine> subroutines, const isa::Chip &chip,
                          unsigned budget) {
  return Emitter(function, allocation, subroutines, budget).run(chip);
}
