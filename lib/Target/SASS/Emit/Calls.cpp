//===- Calls.cpp - Call sequences and linking -----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The caller saves, and only what the callee really overwrites. So the rare
// path of a division pays for its own call, and the registers of the common
// path are allocated as if there were none.

#include "Emit/Emit.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLExtras.h"

#include <bitset>

using namespace coral;
using namespace coral::sass;
using Op = isa::Operand;

namespace {

/// Finds places for the registers that must outlast one call.
class SaveArea {
public:
  SaveArea(AssemblyBuilder &builder, const CallSite &site, Routine &caller)
      : builder(builder), site(site), caller(caller),
        nextRegister(site.callee.registers), nextOffset(site.saveArea) {
    for (const Op &operand :
         llvm::concat<const Op>(site.arguments, site.results, site.live))
      if (operand.kind == isa::OperandKind::Reg)
        taken.set(operand.value);
  }

  /// Returns the place: a register, or an offset in the frame.
  Op save(Op reg) {
    while (nextRegister < site.budget && taken[nextRegister])
      ++nextRegister;
    if (nextRegister < site.budget) {
      Op place = Op::reg(nextRegister++);
      caller.registers = std::max(caller.registers, nextRegister);
      builder.emitMove({place, reg});
      return place;
    }
    Op place = Op::imm(std::exchange(nextOffset, nextOffset + 4));
    caller.frameBytes = std::max(caller.frameBytes, nextOffset);
    builder.emit(Opcode::STL, {},
                 {Op::reg(stackRegister), Op::urz(), place, reg});
    return place;
  }

  void restore(Op reg, Op place) {
    if (place.isRegister())
      builder.emitMove({reg, place});
    else
      builder.emit(Opcode::LDL, {},
                   {reg, Op::reg(stackRegister), Op::urz(), place});
  }

private:
  AssemblyBuilder &builder;
  const CallSite &site;
  Routine &caller;
  std::bitset<256> taken;
  unsigned nextRegister;
  uint32_t nextOffset;
};

} // namespace

void sass::emitCall(AssemblyBuilder &builder, const CallSite &site,
                    Routine &caller) {
  const Routine &callee = site.callee;
  caller.registers = std::max(caller.registers, callee.registers);
  caller.predicates = std::max(caller.predicates, callee.predicates);
  SaveArea area(builder, site, caller);
  SmallVector<Move> savedRegisters, savedPredicates, moves;
  for (Op reg : site.live)
    if (reg.kind == isa::OperandKind::Reg && reg.value < callee.registers)
      savedRegisters.push_back({reg, area.save(reg)});
  for (auto [to, from] : llvm::zip_equal(callee.arguments, site.arguments))
    moves.push_back({to, from});
  builder.emitParallelMoves(std::exchange(moves, {}));

  // The return address is free to use before it is loaded and after the return.
  Op scratch = callee.returnAddress;
  for (Op predicate : site.live)
    if (predicate.kind == isa::OperandKind::Pred &&
        predicate.value < callee.predicates) {
      builder.emit(Opcode::SEL, {},
                   {scratch, Op::rz(), Op::imm(1), predicate.negated()});
      savedPredicates.push_back({predicate, area.save(scratch)});
    }
  builder.emitMove({Op::reg(scratch.value + 1), Op::rz()});
  builder.emit(Opcode::MOV, {}, {scratch, Op::imm(0)}).loadsAddress = true;
  builder.emit(Opcode::CALL, {}, {Op::pt(), Op::target(0)}).callee =
      site.calleeIndex;

  for (auto [predicate, place] : savedPredicates) {
    area.restore(scratch, place);
    builder.emit(Opcode::ISETP, {Mod::NE, Mod::AND},
                 {predicate, Op::pt(), scratch, Op::rz(), Op::pt()});
  }
  for (auto [to, from] : llvm::zip(site.results, callee.results))
    moves.push_back({to, from});
  builder.emitParallelMoves(moves);
  for (auto [reg, place] : savedRegisters)
    area.restore(reg, place);
}

std::vector<AssemblyLine> sass::link(const Routine &kernel,
                                     ArrayRef<Routine> subroutines) {
  std::vector<AssemblyLine> code;
  auto append = [&](const Routine &routine) {
    uint32_t start = code.size() * isa::instructionBytes;
    for (AssemblyLine line : routine.code) {
      // RET adds its register to a target that is the start of the kernel.
      for (Op &operand : line.instruction.operands)
        if (operand.kind == isa::OperandKind::Target &&
            line.instruction.opcode != Opcode::RET)
          operand.value += start;
      // The return lands after the CALL that follows.
      if (line.loadsAddress)
        line.instruction.operands[1] =
            Op::imm((code.size() + 2) * isa::instructionBytes);
      code.push_back(line);
    }
    return start;
  };
  append(kernel);
  llvm::DenseMap<uint32_t, uint32_t> starts;
  for (size_t index = 0; index < code.size(); ++index) {
    uint32_t callee = code[index].callee;
    if (callee == noIndex)
      continue;
    if (!starts.contains(callee))
      starts[callee] = append(subroutines[callee]);
    code[index].instruction.operands[1] = Op::target(starts[callee]);
  }
  return code;
}
