//===- Legality.cpp - Which operands an instruction can hold --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "IR/Legality.h"
#include "IR/Builder.h"

#include "llvm/ADT/STLExtras.h"

using namespace coral;
using namespace coral::sass;
using isa::OperandKind;

isa::Operand sass::lowerOperand(const Function &function,
                                const Operand &operand, OperandKind plainKind,
                                ArrayRef<uint8_t> registers) {
  isa::Operand result = isa::Operand::of(plainKind, isa::zeroRegister);
  switch (operand.kind) {
  case Operand::Kind::None:
  case Operand::Kind::Imm:
    if (result.isPredicate()) {
      result.value = isa::truePredicate;
      result.neg = operand.isZero();
      return result;
    }
    if (operand.getBits() || !result.isRegister())
      result = isa::Operand::imm(operand.words[0]);
    break;
  case Operand::Kind::Values:
    result =
        isa::Operand::of(getOperandKind(function.classes[operand.getValue()]),
                         registers.empty() ? 0 : registers[operand.getValue()]);
    break;
  case Operand::Kind::CBank:
    result = isa::Operand::cbank(operand.bank, operand.words[0]);
    break;
  case Operand::Kind::Special:
    result = isa::Operand::of(OperandKind::Special, operand.words[0]);
    break;
  case Operand::Kind::StackPointer:
    result = isa::Operand::reg(stackRegister);
    break;
  }
  result.neg = operand.neg;
  result.abs = operand.abs;
  result.swizzle = operand.swizzle;
  return result;
}

isa::Instruction sass::lowerInst(const Function &function, const Inst &inst,
                                 ArrayRef<uint8_t> registers) {
  isa::Instruction result{
      inst.opcode, inst.modifiers,
      lowerOperand(function, inst.guard, OperandKind::Pred, registers)};
  for (auto [index, operand] : llvm::enumerate(inst.operands)) {
    isa::Operand lowered = lowerOperand(
        function, operand, isa::getPlainKind(inst.opcode, index), registers);
    if (lowered.kind == OperandKind::Imm && inst.getWidth(index) == 2)
      lowered.value = operand.words[1];
    result.operands.append(lowered);
  }
  return result;
}

/// Of wide immediates, the hardware has only the high word of an f64.
static bool fitsImmediates(const Inst &inst) {
  for (auto [index, operand] : llvm::enumerate(inst.operands))
    if (operand.isImm() && !operand.isZero() && inst.getWidth(index) > 1 &&
        (operand.words[0] || inst.getProperties().pipe != isa::Pipe::F64))
      return false;
  return true;
}

/// Where the chip has no constant operands, one stands for the uniform register
/// that `loadConstants` will give it.
static bool isEncodable(const isa::Chip &chip, isa::Instruction instruction) {
  if (!chip.hasConstantOperands)
    for (auto [index, operand] : llvm::enumerate(instruction.operands))
      if (operand.kind == OperandKind::CBank &&
          isa::getPlainKind(instruction.opcode, index) == OperandKind::Reg)
        operand.kind = OperandKind::UReg;
  return isa::isEncodable(
      chip, instruction.opcode, instruction.modifiers,
      {instruction.operands.begin(), instruction.operands.end()});
}

bool sass::isLegal(const Function &function, const Inst &inst) {
  return fitsImmediates(inst) &&
         isEncodable(*function.chip, lowerInst(function, inst));
}

/// Relations are numbered so that bit 0 allows less, bit 1 equal, bit 2 greater
/// and bit 3 unordered.
static Modifiers mapRelation(Modifiers modifiers,
                             llvm::function_ref<unsigned(unsigned)> map) {
  auto toMod = [](unsigned relation) {
    return Mod(unsigned(Mod::F) + relation);
  };
  for (unsigned relation = 1; relation < 15; ++relation)
    if (modifiers.has(toMod(relation)))
      return modifiers.remove(toMod(relation)).add(toMod(map(relation)));
  return modifiers;
}

Modifiers sass::swapRelation(Modifiers modifiers) {
  return mapRelation(modifiers, [](unsigned relation) {
    return (relation & 10) | (relation & 1) << 2 | (relation & 4) >> 2;
  });
}

Modifiers sass::invertRelation(Opcode opcode, Modifiers modifiers) {
  unsigned outcomes = opcode == Opcode::ISETP ? 7 : 15;
  return mapRelation(modifiers,
                     [&](unsigned relation) { return relation ^ outcomes; });
}

/// Exchanges two sources, by their positions among the sources, and changes
/// what else has to change. Returns false if the operation forbids it.
static bool swapSources(Inst &inst, unsigned first, unsigned second) {
  MutableArrayRef<Operand> sources = inst.sources();
  bool firstTwo = first == 0 && second == 1;
  switch (inst.opcode) {
  case Opcode::LOP3:
  case Opcode::ULOP3:
  case Opcode::PLOP3: {
    std::array<uint8_t, 3> tables = sourceTables;
    std::swap(tables[first], tables[second]);
    sources[3] = Operand::imm(uint8_t(
        applyTable(sources[3].words[0], tables[0], tables[1], tables[2])));
    break;
  }
  case Opcode::SEL:
  case Opcode::USEL:
    if (!firstTwo)
      return false;
    sources[2] = !sources[2];
    break;
  case Opcode::LDS:
  case Opcode::STS:
  case Opcode::ATOMS:
  case Opcode::ATOMS_POPC_INC:
    // The base and the uniform base.
    if (!firstTwo)
      return false;
    break;
  case Opcode::ISETP:
  case Opcode::UISETP:
  case Opcode::ISETP_EX:
  case Opcode::UISETP_EX:
  case Opcode::FSETP:
  case Opcode::DSETP:
    // An extended comparison takes the low words' answer only when the high
    // words are equal, so it swaps like any other.
    if (!firstTwo || inst.modifiers.hasAny({Mod::MIN, Mod::MAX}))
      return false;
    inst.modifiers = swapRelation(inst.modifiers);
    break;
  default:
    if (!llvm::is_contained(
            isa::getCommutablePairs(inst.opcode),
            std::pair<uint8_t, uint8_t>(inst.numResults + first,
                                        inst.numResults + second)))
      return false;
  }
  std::swap(sources[first], sources[second]);
  return true;
}

/// Calls `accept` on the instruction in each order of its sources that one swap
/// reaches, until it returns true.
static bool
tryOrders(const Inst &inst,
          llvm::function_ref<bool(const Inst &, unsigned, unsigned)> accept) {
  if (accept(inst, 0, 0))
    return true;
  for (auto [first, second] : {std::pair(0U, 1U), {1U, 2U}, {0U, 2U}}) {
    if (second >= inst.sources().size())
      break;
    Inst swapped = inst;
    if (swapSources(swapped, first, second) && accept(swapped, first, second))
      return true;
  }
  return false;
}

bool sass::commuteToLegal(const Function &function, Inst &inst) {
  return tryOrders(inst, [&](const Inst &order, unsigned, unsigned) {
    if (!isLegal(function, order))
      return false;
    if (&order != &inst)
      inst = order;
    return true;
  });
}

/// Whether the instruction is legal once the operands in `mask` are registers.
static bool isLegalWithMoves(const Function &function, Inst inst,
                             unsigned mask) {
  for (auto [index, operand] : llvm::enumerate(inst.operands))
    if (mask >> index & 1)
      operand = Operand::zero().withModifiersOf(operand);
  isa::Instruction lowered = lowerInst(function, inst);
  for (unsigned index = 0; index < inst.operands.size(); ++index)
    if (mask >> index & 1)
      lowered.operands[index].value = 0;
  return fitsImmediates(inst) && isEncodable(*function.chip, lowered);
}

std::optional<unsigned> sass::findSourcesToMove(const Function &function,
                                                const Inst &inst) {
  unsigned movable = 0;
  for (unsigned index = inst.numResults; index < inst.operands.size();
       ++index) {
    const Operand &source = inst.operands[index];
    OperandKind plain = isa::getPlainKind(inst.opcode, index);
    if ((plain == OperandKind::Reg || plain == OperandKind::UReg) &&
        (source.isConstant() ||
         (source.isValues() &&
          getOperandKind(function.classes[source.getValue()]) != plain)))
      movable |= 1 << index;
  }

  // Unrolled code multiplies one parameter by many numbers.
  bool sharesConstant = inst.is(Opcode::IMAD) &&
                        inst.sources()[0].isConstant() &&
                        inst.sources()[1].isConstant();
  std::optional<unsigned> best;
  unsigned bestCost = ~0U;
  for (unsigned mask = 0; bestCost != 0; mask = (mask - movable) & movable) {
    // Fewer words first, then immediates, which more instructions share.
    unsigned cost = 0;
    for (auto [index, operand] : llvm::enumerate(inst.operands))
      if (mask >> index & 1)
        cost += 4 * inst.getWidth(index) + (operand.isImm() == sharesConstant);
    if (cost < bestCost &&
        tryOrders(
            inst,
            [&](const Inst &order, unsigned first, unsigned second) {
              unsigned both = 1 << (inst.numResults + first) |
                              1 << (inst.numResults + second);
              bool travels =
                  first != second && std::has_single_bit(mask & both);
              return isLegalWithMoves(function, order,
                                      travels ? mask ^ both : mask);
            })) {
      best = mask;
      bestCost = cost;
    }
    if (mask == movable)
      break;
  }
  return best;
}
