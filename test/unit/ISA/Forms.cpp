//===- Forms.cpp - Samples of every row of the table ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Forms.h"
#include "Table.h"
#include "coral/ISA/Syntax.h"

#include <random>

namespace coral::isa {
namespace {

class Sampler {
public:
  explicit Sampler(const Chip &chip) : chip(chip) {}

  /// `turn` walks through the choices of every field.
  Instruction sample(const Row &row, unsigned form, unsigned turn);

private:
  unsigned below(unsigned limit) { return random() % limit; }
  uint32_t sampleBits();
  uint32_t sampleValue(const OperandSpec &spec, OperandKind kind);
  void decorate(Instruction &instruction, unsigned index);

  const Chip &chip;
  std::mt19937 random;
};

uint32_t Sampler::sampleBits() {
  static constexpr uint32_t corners[] = {
      0,          1,          0xffffffff, 0x80000000, 0x7f800000, 0xfff00000,
      0x7fc00000, 0x7c00fe00, 0x3f800000, 0x4e6e6b28, 0x4e6e6b27, 0x10000};
  switch (below(4)) {
  case 0:
    return corners[below(std::size(corners))];
  case 1:
    return 1U << below(32);
  case 2:
    return below(0x10000);
  default:
    return random();
  }
}

uint32_t Sampler::sampleValue(const OperandSpec &spec, OperandKind kind) {
  bool isConstant = spec.place == Place::Absent || below(5) == 0;
  switch (kind) {
  case OperandKind::Reg:
    return isConstant ? zeroRegister : 4 * below(62);
  case OperandKind::UReg:
    return isConstant ? zeroRegister : 4 * below(chip.uniformRegisters / 4);
  case OperandKind::Pred:
  case OperandKind::UPred:
    return isConstant ? truePredicate : below(truePredicate);
  case OperandKind::CBank:
    return isConstant ? 0 : 8 * below(0x2000);
  case OperandKind::Special:
    while (true)
      if (uint8_t reg = random();
          !getName(SpecialReg(reg)).empty() &&
          (chip.sm >= 90 || (SpecialReg(reg) != SpecialReg::CgaCtaId &&
                             SpecialReg(reg) != SpecialReg::SharedWindowHi)))
        return reg;
  case OperandKind::Barrier:
    return below(numConvergenceBarriers);
  case OperandKind::Target:
    return 0;
  case OperandKind::Imm:
    break;
  }
  if (spec.place == Place::Branch)
    return -instructionBytes * below(3);
  if (spec.place == Place::Offset)
    return isConstant
               ? 0
               : int32_t(random()) >> (32 - std::min<int>(spec.size, 32));
  return sampleBits() & lowMask(spec.kind == kind ? spec.size : 32);
}

/// Sets random flags, and keeps those that the table allows.
void Sampler::decorate(Instruction &instruction, unsigned index) {
  for (unsigned flag = 0; flag < 4; ++flag) {
    Operand &operand = instruction.operands[index];
    Operand before = operand;
    if (flag == 0)
      operand.neg = below(3) == 0;
    else if (flag == 1)
      operand.abs = below(3) == 0;
    else if (flag == 2)
      operand.reuse = below(3) == 0 && !operand.isZero();
    else
      operand.swizzle = Swizzle(below(unsigned(Swizzle::X16) + 1));
    // nvdisasm shows no scale on RZ.
    if ((operand.isZero() && operand.swizzle >= Swizzle::X4) ||
        !isEncodable(chip, instruction.opcode, instruction.modifiers,
                     instruction.operands))
      operand = before;
  }
}

Instruction Sampler::sample(const Row &row, unsigned form, unsigned turn) {
  using enum OperandKind;
  static constexpr std::pair<Place, OperandKind> special[] = {{},
                                                              {},
                                                              {Place::C, Imm},
                                                              {Place::C, CBank},
                                                              {Place::B, Imm},
                                                              {Place::B, CBank},
                                                              {Place::B, UReg},
                                                              {Place::C, UReg}};
  Instruction result{row.opcode};
  for (const Field &field : row.fields) {
    unsigned count = field.choices.size() + field.fallback.has_value();
    unsigned pick = turn < count ? turn : below(count);
    if (pick < field.choices.size())
      result.modifiers.add(field.choices[pick].mod);
  }
  for (const OperandSpec &spec : row.operands) {
    auto [place, kind] = special[form];
    if (form <= RegReg || place != spec.place)
      kind = spec.kind;
    Operand operand = Operand::of(kind, sampleValue(spec, kind));
    operand.bank = kind == CBank ? below(5) : 0;
    result.operands.append(operand);
  }
  for (unsigned i = 0; i < result.operands.size(); ++i)
    decorate(result, i);
  if (below(3) == 0) {
    result.guard =
        Operand::of(row.properties.isUniform ? UPred : Pred, below(7));
    result.guard.neg = below(2);
  }
  return result;
}

/// CUDA 12's nvdisasm, the last for sm_70, calls a signalling f16 NaN quiet.
bool printsReliably(const Chip &chip, const Instruction &instruction) {
  return chip.sm >= 75 || getProperties(instruction.opcode).pipe != Pipe::F16 ||
         print(chip, instruction).find("SNAN") == std::string::npos;
}

} // namespace

std::vector<Instruction> sampleForms(const Chip &chip, unsigned perRow) {
  Sampler sampler(chip);
  std::vector<Instruction> samples;
  for (const Row &row : getRows(chip)) {
    size_t count = perRow;
    for (const Field &field : row.fields)
      count = std::max(count, field.choices.size() + 1);
    for (unsigned form = 0; form <= RegUReg; ++form) {
      if (row.forms ? !(row.forms >> form & 1) : form != 0)
        continue;
      for (unsigned turn = 0; turn < count; ++turn) {
        for (unsigned attempt = 0; attempt < 20; ++attempt) {
          Instruction one =
              sampler.sample(row, form, attempt < 10 ? turn : ~0U);
          if (isEncodable(chip, one.opcode, one.modifiers, one.operands) &&
              printsReliably(chip, one)) {
            samples.push_back(one);
            break;
          }
        }
      }
    }
  }
  return samples;
}

} // namespace coral::isa
