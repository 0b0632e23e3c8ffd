//===- Program.cpp - Instructions, decoded once for many runs -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Program.h"
#include "Step.h"
#include "coral/ISA/Encoding.h"
#include "coral/ISA/Syntax.h"

#include <cinttypes>
#include <cstdio>

namespace coral::emu {

std::string toHex(uint64_t value) {
  char buffer[24];
  std::snprintf(buffer, sizeof buffer, "0x%" PRIx64, value);
  return buffer;
}

std::string Use::getName() const {
  return isa::print(Operand::of(access.kind, number));
}

void Uses::add(Use use) {
  list.push_back(use);
  hasUniform |= use.isUniform();
  summary |= uint64_t(1) << (use.number - 8 * unsigned(use.access.kind)) % 64;
}

std::string Op::describe() const {
  return "/*" + toHex(address) + "*/ " + isa::print(*chip, instruction) +
         " ; " + isa::printHidden(*chip, instruction);
}

static isa::Rounding getRounding(isa::Modifiers mods) {
  if (mods.hasAny({Mod::RM, Mod::FLOOR}))
    return isa::Rounding::Down;
  if (mods.hasAny({Mod::RP, Mod::CEIL}))
    return isa::Rounding::Up;
  return mods.hasAny({Mod::RZ, Mod::TRUNC}) ? isa::Rounding::TowardZero
                                            : isa::Rounding::Nearest;
}

/// P2R and R2P name their predicates by a mask, their last operand.
static void addMaskedPredicates(Op &op) {
  Opcode opcode = op.getOpcode();
  if (opcode != Opcode::P2R && opcode != Opcode::UP2UR && opcode != Opcode::R2P)
    return;
  unsigned index = op.instruction.operands.size() - 1;
  const Operand &mask = op.instruction.operands[index];
  OperandKind kind =
      opcode == Opcode::UP2UR ? OperandKind::UPred : OperandKind::Pred;
  Uses &uses = opcode == Opcode::R2P ? op.writes : op.reads;
  for (uint32_t i = 0; i < isa::truePredicate; ++i)
    if (mask.kind != OperandKind::Imm || mask.value >> i & 1)
      uses.add({{opcode, kind, index}, i});
}

Op analyze(const isa::Chip &chip, const isa::Instruction &instruction,
           uint32_t address) {
  Opcode opcode = instruction.opcode;
  Op op{.chip = &chip,
        .instruction = instruction,
        .address = address,
        .properties = &isa::getProperties(opcode),
        .rounding = getRounding(instruction.modifiers),
        .hasVariableLatency = chip.leastTiming.hasVariableLatency(opcode),
        .hasFixedLatency = chip.leastTiming.hasFixedLatency(opcode)};
  if (const Operand &guard = instruction.guard; guard.isAllocated())
    op.reads.add({{opcode, guard.kind, isa::Access::guard}, guard.value});
  for (unsigned i = 0; i < instruction.operands.size(); ++i) {
    const Operand &operand = instruction.operands[i];
    op.widths[i] = isa::getWidth(opcode, instruction.modifiers, i);
    if (!operand.isAllocated())
      continue;
    Uses &uses = i < op.properties->numResults ? op.writes : op.reads;
    for (unsigned part = 0; part < op.widths[i]; ++part)
      uses.add({{opcode, operand.kind, i, part}, operand.value + part});
    if (auto slot = isa::getReuseSlot(opcode, instruction.operands, i))
      for (unsigned part = 0; part < op.widths[i]; ++part)
        op.cachedReads.push_back(
            {uint8_t(*slot), uint8_t(operand.value + part), operand.reuse});
  }
  addMaskedPredicates(op);
  return op;
}

static std::optional<Hazard> checkControl(const isa::Chip &chip, const Op &op) {
  constexpr unsigned longestStallWithoutYield = 11;
  auto illegal = [](std::string cause) {
    return Hazard{"illegal control", std::move(cause)};
  };
  const isa::Control &control = op.getControl();
  if (!control.yield &&
      (control.stall == 0 || control.stall > longestStallWithoutYield))
    return illegal("without yield the stall must be 1 to 11");
  unsigned least = chip.leastTiming.leastStall(op.getOpcode());
  if (control.stall && control.stall < least)
    return illegal("this instruction needs a stall of " +
                   std::to_string(least));
  for (uint8_t scoreboard : {control.writeScoreboard, control.readScoreboard})
    if (scoreboard == isa::numScoreboards)
      return illegal("there is no scoreboard 6");
  if (!op.hasVariableLatency && op.properties->pipe != isa::Pipe::Branch &&
      (control.writeScoreboard != isa::Control::noScoreboard ||
       control.readScoreboard != isa::Control::noScoreboard))
    return illegal("an instruction with a fixed latency sets no scoreboard");
  for (const Operand &operand : op.instruction.operands)
    if (operand.reuse && control.yield)
      return illegal("an instruction that yields cannot set a reuse flag");
  return std::nullopt;
}

static std::optional<Hazard> checkRegisters(const isa::Chip &chip, const Op &op,
                                            const Launch &launch) {
  for (unsigned i = 0; i < op.instruction.operands.size(); ++i) {
    const Operand &operand = op.instruction.operands[i];
    if (!operand.isRegister() || operand.isZero())
      continue;
    unsigned width = op.widths[i], end = operand.value + width;
    if (operand.value % width)
      return Hazard{"misaligned tuple",
                    isa::print(Operand::of(operand.kind, operand.value)) +
                        " is not a multiple of " + std::to_string(width)};
    if (operand.kind == OperandKind::UReg && end > chip.uniformRegisters)
      return Hazard{"register count",
                    "the chip has only " +
                        std::to_string(chip.uniformRegisters) +
                        " uniform registers"};
    if (operand.kind == OperandKind::Reg &&
        end + chip.reservedRegisters > launch.registers)
      return Hazard{"register count",
                    "R" + std::to_string(end - 1) + " needs a count of " +
                        std::to_string(end + chip.reservedRegisters) +
                        ", but the kernel declares " +
                        std::to_string(launch.registers)};
  }
  return std::nullopt;
}

std::optional<Hazard> checkAlone(const isa::Chip &chip, const Op &op,
                                 const Launch &launch) {
  Opcode opcode = op.getOpcode();
  if ((opcode == Opcode::BAR || opcode == Opcode::BAR_RED) &&
      op.instruction.operands[0].value >= launch.barriers)
    return Hazard{"barrier count", "the kernel declares " +
                                       std::to_string(launch.barriers) +
                                       " barriers"};
  std::optional<Hazard> hazard = checkControl(chip, op);
  return hazard ? hazard : checkRegisters(chip, op, launch);
}

static Handler findHandler(Opcode opcode) {
  for (auto find :
       {findIntegerHandler, findWideIntegerHandler, findFloatHandler,
        findConversionHandler, findLaneHandler, findMemoryHandler})
    if (Handler handler = find(opcode))
      return handler;
  return nullptr;
}

const Op *Program::decode(uint32_t address, std::optional<Hazard> &hazard) {
  size_t index = address / isa::instructionBytes;
  if (index >= launch.code.size() / isa::instructionBytes) {
    hazard = {"bad jump", toHex(address) + " lies outside the code"};
    return nullptr;
  }
  isa::Word word = isa::Word::load(launch.code, address);
  std::optional<isa::Instruction> instruction =
      isa::decode(chip, word, address);
  if (!instruction) {
    hazard = {"unknown instruction", "the word at " + toHex(address) + " is " +
                                         toHex(word.low) + " " +
                                         toHex(word.high)};
    return nullptr;
  }
  ops.resize(std::max(ops.size(), index + 1));
  ops[index] = std::make_unique<Op>(analyze(chip, *instruction, address));
  ops[index]->handler = findHandler(instruction->opcode);
  hazard = checkAlone(chip, *ops[index], launch);
  return ops[index].get();
}

} // namespace coral::emu
