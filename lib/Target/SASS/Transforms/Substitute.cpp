//===- Substitute.cpp - Stand-ins for missing instructions ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "IR/Builder.h"
#include "IR/Legality.h"
#include "Transforms/Passes.h"

#include "llvm/ADT/STLExtras.h"

using namespace coral;
using namespace coral::sass;

namespace {

class Substituter : Builder {
public:
  using Builder::Builder;

  void add(Inst inst);

private:
  /// These emit all but the last instruction, and return that.
  Inst selectExtreme(const Inst &inst);
  Inst packHalves(const Inst &inst);
  Inst replace(const Inst &inst);
};

} // namespace

Inst Substituter::selectExtreme(const Inst &inst) {
  ArrayRef<Operand> sources = inst.sources();
  Operand isLess = compare(inst.modifiers | Mod::LT, sources[0], sources[1]);
  Operand takeFirst =
      !sources[2].isImm()
          ? predicateLogic(uint8_t(~(tableA ^ tableB)), isLess, sources[2])
      : sources[2].isZero() ? !isLess
                            : isLess;
  return makeInst(Opcode::SEL, {}, {sources[0], sources[1], takeFirst},
                  inst.operands[0]);
}

Inst Substituter::packHalves(const Inst &inst) {
  Modifiers modifiers = inst.modifiers | Mod::F16 | Mod::SrcF32;
  const Operand &high = inst.operands[1], &low = inst.operands[2];
  if (high.isZero())
    return makeInst(Opcode::F2F, modifiers, low, inst.operands[0]);
  return makeInst(Opcode::PRMT, {},
                  {compute(Opcode::F2F, modifiers, low), Operand::imm(0x5410),
                   compute(Opcode::F2F, modifiers, high)},
                  inst.operands[0]);
}

/// An instruction without a stand-in stays, and legalising refuses it.
Inst Substituter::replace(const Inst &inst) {
  Inst result = inst;
  switch (inst.opcode) {
  case Opcode::VIMNMX:
    return selectExtreme(inst);
  case Opcode::F2FP:
    return packHalves(inst);
  case Opcode::I2FP:
    result.opcode = Opcode::I2F;
    break;
  case Opcode::ATOMS_POPC_INC:
    result.opcode = Opcode::ATOMS;
    result.modifiers = {Mod::ADD};
    result.operands.push_back(Operand::imm(1));
    break;
  case Opcode::WARPSYNC_ALL:
    result.opcode = Opcode::WARPSYNC;
    result.operands.push_back(Operand::imm(UINT32_MAX));
    break;
  default:
    break;
  }
  return result;
}

void Substituter::add(Inst inst) {
  source = inst.source;
  if (!inst.isMachine() || function.chip->has(inst.opcode)) {
    append(std::move(inst));
  } else if (!inst.is(Opcode::CGAERRBAR)) {
    Inst &last = append(replace(inst));
    last.guard = inst.guard;
    last.otherwise = inst.otherwise;
  }
}

/// LDS.U serves lanes that read the same address in one pass. Later chips do
/// that unasked.
static bool hasSharedBroadcastHint(const isa::Chip &chip) {
  using Op = isa::Operand;
  return isa::isEncodable(
      chip, Opcode::LDS, {Mod::Uniform},
      std::array{Op::rz(), Op::rz(), Op::urz(), Op::imm(0)});
}

void sass::substitute(Function &function) {
  bool hints = hasSharedBroadcastHint(*function.chip);
  for (Block &block : function.blocks) {
    bool isComplete = true;
    for (Inst &inst : block.insts) {
      isComplete &= !inst.isMachine() || function.chip->has(inst.opcode);
      if (hints && inst.is(Opcode::LDS) && !inst.ordered)
        inst.modifiers.add(Mod::Uniform);
    }
    if (isComplete)
      continue;
    Substituter substituter(function, block.insts);
    for (Inst &inst : std::exchange(block.insts, {}))
      substituter.add(std::move(inst));
  }
}
