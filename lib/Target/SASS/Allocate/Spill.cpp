//===- Spill.cpp - Lowers register pressure -------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Belady's rule within each block: when the registers are full, the value whose
// next use is furthest away leaves. A value that leaves while later blocks need
// it is *homeless*: it crosses every edge in memory, which keeps reloads local
// and so needs no new phis. A spilled value is stored once, at its definition.

#include "Allocate/Allocate.h"
#include "IR/Builder.h"
#include "IR/ControlFlow.h"
#include "Transforms/Passes.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLExtras.h"

using namespace coral;
using namespace coral::sass;

namespace {

/// Spill slots overlap no variable.
constexpr uint32_t spillObject = noIndex;

class Spiller {
public:
  Spiller(Function &function, RegClass regClass, unsigned limit)
      : function(function), regClass(regClass), limit(limit) {}
  void run();

private:
  struct Info {
    /// Its defining instruction, if that can simply be repeated.
    Operand constant;
    /// A predicate's register, or a register's offset in the frame.
    Operand slot;
    float useFrequency = 0;
    bool homeless = false;
    bool reloaded = false;
  };
  class BlockWalk;

  bool isMine(Value value) const { return function.classes[value] == regClass; }
  Operand allocateSlots(unsigned words);
  void store(Builder &builder, Operand values, Operand slot);
  Operand load(Builder &builder, Operand slot, unsigned words);
  void demotePhis(BlockId id);
  void storeAtDefinitions(Block &block);

  Function &function;
  RegClass regClass;
  unsigned limit;
  std::vector<Info> infos;
};

/// Simulates the registers through one block. With a builder it also rewrites
/// the block, reloading values under new names.
class Spiller::BlockWalk {
public:
  BlockWalk(Spiller &spiller, BlockId id, const Liveness &liveness,
            Builder *builder)
      : spiller(spiller), function(spiller.function), infos(spiller.infos),
        id(id), liveness(liveness), builder(builder) {}

  /// Returns whether a value became homeless.
  bool run(std::vector<Inst> &insts);

private:
  struct Resident {
    Value value;
    /// What holds it now.
    Value name;
  };

  SmallVector<Operand *> getInputs(Inst &inst);
  uint32_t getNextUse(Value value) const;
  bool staysLive(Value value) const {
    return liveness.isLiveOut(id, value) && !infos[value].homeless;
  }
  Resident *findResident(Value value);
  void makeRoom(unsigned needed, uint32_t position);
  void reload(const Operand &input);
  void dropDead();

  Spiller &spiller;
  Function &function;
  std::vector<Info> &infos;
  BlockId id;
  const Liveness &liveness;
  Builder *builder;
  /// The positions of the uses to come, last first.
  llvm::DenseMap<Value, SmallVector<uint32_t, 2>> uses;
  SmallVector<Resident, 0> residents;
  bool changed = false;
};

} // namespace

Operand Spiller::allocateSlots(unsigned words) {
  if (regClass == RegClass::Pred)
    return function.createTuple(RegClass::Reg, 1);
  function.spillBytes += 4 * words;
  return Operand::imm(function.allocateStack(4 * words, 4 * words));
}

void Spiller::store(Builder &builder, Operand values, Operand slot) {
  if (regClass == RegClass::Pred) {
    // A phi's source may be a uniform predicate, which SEL cannot read.
    if (values.isValues() && !isMine(values.getValue())) {
      Operand copy = function.createTuple(regClass, 1);
      builder.append(makeMove(regClass, copy, std::exchange(values, copy)));
    }
    builder.append(makeInst(Opcode::SEL, {},
                            {Operand::zero(), Operand::imm(1), !values}, slot));
    return;
  }
  if (!values.isValues() || !isMine(values.getValue()))
    values = builder.move(values);
  builder
      .emit(Opcode::STL, getSizeModifier(values.size),
            {Operand::stackPointer(), Operand::zero(), slot, values})
      .object = spillObject;
}

Operand Spiller::load(Builder &builder, Operand slot, unsigned words) {
  if (regClass == RegClass::Pred)
    return builder.isNonzero(slot);
  Inst &inst = builder.emit(Opcode::LDL, getSizeModifier(words),
                            {Operand::stackPointer(), Operand::zero(), slot});
  inst.object = spillObject;
  return builder.define(inst);
}

//===----------------------------------------------------------------------===//
// One block
//===----------------------------------------------------------------------===//

/// A terminator also reads what the successors' phis take from this block.
SmallVector<Operand *> Spiller::BlockWalk::getInputs(Inst &inst) {
  SmallVector<Operand *> inputs;
  auto add = [&](Operand &input) {
    if (input.isValues() && spiller.isMine(input.getValue()))
      inputs.push_back(&input);
  };
  forEachInput(inst, add);
  if (inst.isTerminator())
    for (BlockId succ : function.blocks[id].succs)
      for (Inst &phi : function.blocks[succ].phis())
        add(phi.sources()[function.blocks[succ].getPredIndex(id)]);
  return inputs;
}

uint32_t Spiller::BlockWalk::getNextUse(Value value) const {
  auto found = uses.find(value);
  return found == uses.end() || found->second.empty() ? noIndex
                                                      : found->second.back();
}

Spiller::BlockWalk::Resident *Spiller::BlockWalk::findResident(Value value) {
  auto *found = std::ranges::find(residents, value, &Resident::value);
  return found == residents.end() ? nullptr : found;
}

void Spiller::BlockWalk::makeRoom(unsigned needed, uint32_t position) {
  while (!residents.empty() && residents.size() + needed > spiller.limit) {
    auto *victim =
        std::ranges::max_element(residents, {}, [&](const Resident &resident) {
          const Info &info = infos[resident.value];
          return std::pair(getNextUse(resident.value),
                           info.constant.isNone() ? -info.useFrequency : 0);
        });
    if (getNextUse(victim->value) == position)
      return;
    if (staysLive(victim->value))
      changed = infos[victim->value].homeless = true;
    residents.erase(victim);
  }
}

void Spiller::BlockWalk::reload(const Operand &input) {
  ArrayRef<Value> values = input.values();
  // One access, if the whole tuple is missing and was stored as one.
  const Operand &first = infos[values[0]].slot;
  bool isWhole = first.isImm() && first.getBits() % (4 * values.size()) == 0 &&
                 llvm::all_of(llvm::enumerate(values), [&](auto entry) {
                   return !findResident(entry.value()) &&
                          infos[entry.value()].slot.isImm(first.getBits() +
                                                          4 * entry.index());
                 });
  Operand whole = builder && isWhole
                      ? spiller.load(*builder, first, values.size())
                      : Operand();
  for (auto [index, value] : llvm::enumerate(values)) {
    if (findResident(value))
      continue;
    Info &info = infos[value];
    info.reloaded = true;
    Operand name = !builder  ? Operand::of(value)
                   : isWhole ? whole.getWord(index)
                   : info.constant.isNone()
                       ? spiller.load(*builder, info.slot, 1)
                       : builder->move(info.constant);
    residents.push_back({value, name.getValue()});
  }
}

void Spiller::BlockWalk::dropDead() {
  llvm::erase_if(residents, [&](const Resident &resident) {
    return getNextUse(resident.value) == noIndex && !staysLive(resident.value);
  });
}

bool Spiller::BlockWalk::run(std::vector<Inst> &insts) {
  uint32_t first = function.blocks[id].getNumPhis();
  for (uint32_t position = insts.size(); position-- > first;)
    for (Operand *input : getInputs(insts[position]))
      for (Value value : input->values())
        if (getNextUse(value) != position)
          uses[value].push_back(position);

  auto define = [&](Value value) {
    if (spiller.isMine(value))
      residents.push_back({value, value});
  };
  for (Value value : liveness.in[id])
    if (!infos[value].homeless)
      define(value);
  for (const Inst &phi : ArrayRef(insts).take_front(first))
    forEachDef(phi, define);
  makeRoom(0, 0xfffffffe);

  for (uint32_t position = first; position < insts.size(); ++position) {
    Inst &inst = insts[position];
    SmallVector<Operand *> inputs = getInputs(inst);
    SmallVector<Value> read;
    if (builder)
      builder->source = inst.source;
    for (Operand *input : inputs) {
      reload(*input);
      llvm::append_range(read, input->values());
    }
    makeRoom(0, position);
    if (builder)
      for (Operand *input : inputs)
        for (Value &value : input->values())
          value = findResident(value)->name;
    for (Value value : read)
      if (getNextUse(value) == position)
        uses[value].pop_back();
    dropDead();

    unsigned results = 0;
    forEachDef(inst, [&](Value value) { results += spiller.isMine(value); });
    makeRoom(results, position);
    forEachDef(inst, define);
    if (builder)
      builder->append(std::move(inst));
  }
  return changed;
}

//===----------------------------------------------------------------------===//
// The function
//===----------------------------------------------------------------------===//

/// All phis of a block are in registers at once. Those beyond half the limit
/// pass their value through a slot instead.
void Spiller::demotePhis(BlockId id) {
  std::vector<Inst> loads;
  std::vector<std::vector<Inst>> stores(function.blocks[id].preds.size());
  Builder builder(function, loads);
  unsigned room = regClass == RegClass::Pred ? limit / 2 : limit - limit / 4;
  for (Inst &phi : function.blocks[id].phis()) {
    Operand result = phi.operands[0];
    if (!isMine(result.getValue()) || std::exchange(room, room - (room > 0)))
      continue;
    Operand slot = allocateSlots(1);
    for (auto [source, code] : llvm::zip(phi.sources(), stores)) {
      Builder inPred(function, code);
      Operand target = slot.isImm() ? slot : allocateSlots(1);
      store(inPred, std::exchange(source, target), target);
    }
    phi.operands[0] = slot.isImm() ? Operand() : slot;
    load(builder, slot, 1);
    loads.back().operands[0] = result;
  }
  Block &block = function.blocks[id];
  block.insts.insert(block.insts.begin() + block.getNumPhis(), loads.begin(),
                     loads.end());
  llvm::erase_if(block.insts, [](const Inst &inst) {
    return inst.isPhi() && inst.operands[0].isNone();
  });
  for (auto [pred, code] : llvm::zip(block.preds, stores))
    function.blocks[pred].insertBeforeTerminator(code);
}

void Spiller::storeAtDefinitions(Block &block) {
  std::vector<Inst> code, stores;
  Builder builder(function, stores);
  for (Inst &inst : block.insts) {
    if (!inst.isPhi())
      llvm::append_range(code, std::exchange(stores, {}));
    builder.source = inst.source;
    for (const Operand &result : inst.results())
      if (result.isValues() && result.getValue() < infos.size() &&
          !infos[result.getValue()].slot.isNone())
        store(builder, result, infos[result.getValue()].slot);
    code.push_back(std::move(inst));
  }
  block.insts = std::move(code);
}

void Spiller::run() {
  for (BlockId id = 0; id < function.blocks.size(); ++id)
    demotePhis(id);
  ControlFlow flow(function);
  Liveness liveness(function);
  infos.resize(function.getNumValues());
  for (auto [id, block] : llvm::enumerate(function.blocks))
    for (const Inst &inst : block.insts) {
      forEachUse(inst, [&](Value value) {
        infos[value].useFrequency += flow.getFrequency(id);
      });
      if (inst.isConstantMove())
        forEachDef(inst, [&](Value value) {
          infos[value].constant =
              inst.is(Opcode::MOV) ? inst.operands[1] : Operand::zero();
        });
    }

  // The last round changes nothing, so the rewriting walk repeats it exactly.
  for (bool changed = true; std::exchange(changed, false);) {
    for (Info &info : infos)
      info.reloaded = false;
    for (auto [id, block] : llvm::enumerate(function.blocks))
      changed |= BlockWalk(*this, id, liveness, nullptr).run(block.insts);
  }

  for (const Block &block : function.blocks)
    for (const Inst &inst : block.insts)
      for (const Operand &result : inst.results())
        if (!inst.isConstantMove() &&
            llvm::any_of(result.values(),
                         [&](Value value) { return infos[value].reloaded; })) {
          Operand slots = allocateSlots(result.size);
          for (auto [index, value] : llvm::enumerate(result.values()))
            infos[value].slot = slots.isImm()
                                    ? Operand::imm(slots.getBits() + 4 * index)
                                    : slots;
        }

  for (auto [id, block] : llvm::enumerate(function.blocks)) {
    std::vector<Inst> code;
    Builder builder(function, code);
    BlockWalk(*this, id, liveness, &builder).run(block.insts);
    block.insts.resize(block.getNumPhis());
    llvm::append_range(block.insts, code);
  }
  for (Block &block : function.blocks)
    storeAtDefinitions(block);
  removeDeadCode(function);
}

void sass::spill(Function &function, RegClass regClass, unsigned limit) {
  if (getMaxPressure(function)[regClass] > int(limit))
    Spiller(function, regClass, limit).run();
}
