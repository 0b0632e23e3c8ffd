//===- Legalize.cpp - Makes every instruction encodable -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "IR/Builder.h"
#include "IR/Legality.h"
#include "IR/Text.h"
#include "Select/ModuleData.h"
#include "Transforms/Passes.h"

#include "llvm/ADT/STLExtras.h"

using namespace coral;
using namespace coral::sass;

namespace {

class Legalizer : Builder {
public:
  Legalizer(Function &function, ModuleData &data, std::vector<Inst> &code)
      : Builder(function, code), data(data), code(code) {}

  Status add(Inst inst);

private:
  /// A constant is loaded again rather than kept in a register for longer.
  static constexpr size_t reuseDistance = 64;

  struct Loaded {
    Operand source;
    bool uniform;
    Operand registers;
    size_t lastUse;
  };

  Operand loadUniform(Operand operand, unsigned width);
  Operand load(Operand operand, unsigned width, bool uniform);
  bool fixSources(Inst &inst);

  ModuleData &data;
  std::vector<Inst> &code;
  SmallVector<Loaded> loaded;
};

} // namespace

Operand Legalizer::loadUniform(Operand operand, unsigned width) {
  if (operand.isCBank())
    return compute(Opcode::ULDC, getSizeModifier(width),
                   {operand, Operand::zero()});
  SmallVector<Value, 2> values;
  for (unsigned index = 0; index < width; ++index)
    values.push_back(
        compute(Opcode::UMOV, {}, operand.getWord(index)).getValue());
  return Operand::of(values);
}

Operand Legalizer::load(Operand operand, unsigned width, bool uniform) {
  // The other half of a 64-bit parameter is mostly wanted too.
  if (uniform && operand.isCBank() && width == 1)
    return load(Operand::cbank(operand.bank, operand.words[0] & ~7U), 2, true)
        .getWord(operand.words[0] / 4 % 2);
  llvm::erase_if(loaded, [&](const Loaded &entry) {
    return entry.lastUse + reuseDistance < code.size();
  });
  Loaded *entry = llvm::find_if(loaded, [&](const Loaded &other) {
    return other.source == operand && other.uniform == uniform &&
           other.registers.size == width;
  });
  if (entry == loaded.end())
    entry = &loaded.emplace_back(Loaded{operand, uniform,
                                        uniform ? loadUniform(operand, width)
                                                : materialize(operand, width)});
  entry->lastUse = code.size();
  return entry->registers;
}

bool Legalizer::fixSources(Inst &inst) {
  // An f64 that is no immediate can be read from the constant bank.
  Inst pooled = inst;
  for (auto [index, operand] : llvm::enumerate(pooled.operands))
    if (operand.isImm() && operand.words[0] && inst.getWidth(index) == 2 &&
        inst.getProperties().pipe == isa::Pipe::F64)
      operand = data.getLiteral(operand.getBits()).value_or(operand);

  std::optional<unsigned> moves = findSourcesToMove(function, pooled);
  if (!moves)
    return false;
  for (auto [index, operand] : llvm::enumerate(inst.operands)) {
    bool uniform =
        isa::getPlainKind(inst.opcode, index) == isa::OperandKind::UReg;
    operand = *moves >> index & 1 ? load(operand.withoutModifiers(),
                                         inst.getWidth(index), uniform)
                                        .withModifiersOf(operand)
                                  : pooled.operands[index];
  }
  return commuteToLegal(function, inst);
}

/// A load that gives the zero itself saves the move, and its result is not live
/// before it.
static void useZeroingLoad(const Function &function, Inst &inst) {
  if (!inst.is(Opcode::LDG) || !inst.otherwise.isZero())
    return;
  Inst zeroing = inst;
  zeroing.opcode = Opcode::LDG_OR_ZERO;
  zeroing.operands.push_back(std::exchange(zeroing.guard, Operand::always()));
  zeroing.otherwise = {};
  if (isLegal(function, zeroing))
    inst = std::move(zeroing);
}

Status Legalizer::add(Inst inst) {
  source = inst.source;
  if (inst.isMachine() && !commuteToLegal(function, inst) && !fixSources(inst))
    return inputFailure(std::string(function.chip->name) +
                        " has no instruction for '" + toString(function, inst) +
                        "'");
  useZeroingLoad(function, inst);
  // These registers are overwritten or handed on, so they are not shared.
  if (!inst.otherwise.isNone() && !inst.otherwise.isValues())
    inst.otherwise = materialize(inst.otherwise, inst.getWidth(0));
  if (inst.is(Opcode::ATOMS_CAS))
    for (Operand &data : inst.sources().take_back(2))
      data = data.isValues() ? data : materialize(data, inst.getWidth(0));
  if (inst.pseudo == Pseudo::Return)
    for (Operand &result : inst.sources())
      result = result.isValues() ? result : move(result);
  append(std::move(inst));
  return {};
}

Status sass::legalize(Function &function, ModuleData &data) {
  for (Block &block : function.blocks) {
    std::vector<Inst> old = std::exchange(block.insts, {});
    block.insts.reserve(old.size());
    Legalizer legalizer(function, data, block.insts);
    for (Inst &inst : old)
      CORAL_TRY(legalizer.add(std::move(inst)));
  }
  return {};
}
