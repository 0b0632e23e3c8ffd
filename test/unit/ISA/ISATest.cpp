//===- ISATest.cpp - The instruction table and its queries ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Forms.h"
#include "coral/ISA/Chip.h"
#include "coral/ISA/Encoding.h"
#include "coral/ISA/Half.h"
#include "coral/ISA/Syntax.h"

#include <gtest/gtest.h>
#include <random>

using namespace coral;
using namespace coral::isa;

namespace {

const Chip &sm90 = getDefaultChip();

class EachChip : public testing::TestWithParam<const char *> {
protected:
  const Chip &chip = *findChip(GetParam());
};

INSTANTIATE_TEST_SUITE_P(ISA, EachChip,
                         testing::Values("sm_70", "sm_75", "sm_80", "sm_86",
                                         "sm_89", "sm_90", "sm_100", "sm_120"));

std::string getParseError(std::string_view text) {
  Result<Instruction> instruction = parseInstruction(sm90, text);
  return instruction ? "" : instruction.failure().message;
}

TEST(Table, HasEveryOpcode) {
  std::set<Opcode> sampled;
  for (const Chip &chip : getChips())
    for (const Instruction &instruction : sampleForms(chip, 1))
      sampled.insert(instruction.opcode);
  ASSERT_EQ(sampled.size(), numOpcodes);
  for (Opcode opcode : sampled) {
    EXPECT_EQ(findOpcode(getName(opcode)), opcode);
    if (std::optional<Opcode> twin = getUniformTwin(opcode))
      EXPECT_EQ(getProperties(*twin).numOperands,
                getProperties(opcode).numOperands);
  }
}

TEST_P(EachChip, EveryFormSurvivesBitsAndText) {
  for (const Instruction &instruction : sampleForms(chip, 5)) {
    std::string text =
        print(chip, instruction) + " ; " + printHidden(chip, instruction);
    Result<Word> word = encode(chip, instruction, 64);
    ASSERT_TRUE(word) << text;
    std::optional<Instruction> decoded = decode(chip, *word, 64);
    ASSERT_TRUE(decoded) << text;
    EXPECT_EQ(decoded->opcode, instruction.opcode) << text;
    EXPECT_TRUE(decoded->operands == instruction.operands) << text;

    Result<Instruction> parsed = parseInstruction(chip, text);
    ASSERT_TRUE(parsed) << parsed.failure().message;
    EXPECT_EQ(print(chip, *parsed) + " ; " + printHidden(chip, *parsed), text);
  }
}

/// A stray bit can change a result, and nvdisasm would not show it.
TEST_P(EachChip, DecoderIgnoresNoBit) {
  std::mt19937 random;
  for (const Instruction &instruction : sampleForms(chip, 5)) {
    Word word = *encode(chip, instruction, 0), flipped = word;
    (random() % 2 ? flipped.low : flipped.high) ^= uint64_t(1) << random() % 64;
    EXPECT_FALSE(decode(chip, flipped, 0) == decode(chip, word, 0))
        << print(chip, instruction);
  }
}

/// The words are ptxas's.
TEST(Encoding, MatchesKnownWords) {
  const Chip *chip = &sm90;
  auto check = [&](std::string_view text, Word expected) {
    EXPECT_TRUE(*encode(*chip, *parseInstruction(*chip, text), 0x170) ==
                expected)
        << text;
  };
  check("LDG.E R3, desc[UR4][R2.64] ; {stall=1 write=2}",
        {0x0000000402037981, 0x000ea2000c1e1900});
  check("@!P0 BRA P1, 0x100 ; {stall=5}",
        {0xfffffffc00e08947, 0x000fea000083ffff});
  check("I2F.U32.RP R0, 0x7 ; {stall=6 write=1}",
        {0x0000000700007906, 0x000e6c0000209000});
  chip = findChip(70);
  check("LDG.E.64.SYS R12, [R12] ; {stall=1 write=2}",
        {0x000000000c0c7381, 0x000ea200001eeb00});
  chip = findChip(86);
  check("LDG.E.64 R12, [R12.64] ; desc[UR4] {stall=1 write=2}",
        {0x000000040c0c7981, 0x000ea2000c1e1b00});
  chip = findChip(120);
  check("LDCU.64 UR4, c[0x0][0x358] ; {stall=1 write=2}",
        {0x00006b00ff0477ac, 0x000ea20008000a00});
}

TEST(Encoding, RefusesWhatDoesNotFit) {
  Operand r = Operand::reg(0), one = Operand::imm(1), urz = Operand::urz();
  auto fits = [](Opcode opcode, Modifiers mods, OperandList operands) {
    return isEncodable(sm90, opcode, mods, operands);
  };
  EXPECT_TRUE(fits(Opcode::FFMA, {Mod::RN}, {r, r, r, one}));
  EXPECT_FALSE(fits(Opcode::FFMA, {}, {r, r, one, one}));
  EXPECT_FALSE(fits(Opcode::FFMA, {}, {r, one, r, r}));
  EXPECT_FALSE(fits(Opcode::FFMA, {}, {r, r, r, one.negated()}));
  EXPECT_FALSE(fits(Opcode::FFMA, {Mod::RM, Mod::RZ}, {r, r, r, r}));
  EXPECT_FALSE(fits(Opcode::DADD, {}, {r, r, Operand::cbank(0, 4)}));
  EXPECT_TRUE(fits(Opcode::LDG, {}, {r, r, urz, Operand::imm(-0x800000)}));
  EXPECT_FALSE(fits(Opcode::LDG, {}, {r, r, urz, Operand::imm(0x800000)}));

  Instruction move{.opcode = Opcode::UMOV,
                   .operands = {Operand::ureg(63), one}};
  EXPECT_EQ(encode(sm90, move, 0).failure().message,
            "sm_90 has no encoding for 'UMOV UR63, 0x1' {stall=1}");
}

TEST(Parser, NamesTheFault) {
  EXPECT_EQ(getParseError("FOO R0"), "unknown instruction 'FOO'");
  EXPECT_EQ(getParseError("FADD.U32 R0"), "unknown instruction 'FADD.U32'");
  EXPECT_EQ(getParseError("@R0 NOP"), "expected a predicate after '@'");
  EXPECT_EQ(getParseError("DADD R0, R0, 0.1"),
            "no form of 'DADD' takes the operands 'R0, R0, 0.1'");
  EXPECT_NE(getParseError("MOV R255, RZ"), "");
  EXPECT_NE(getParseError("NOP ; {wait=6}"), "");
  EXPECT_NE(getParseError("NOP ; {stall=1"), "");
}

TEST(Half, RoundsAsIEEE) {
  for (unsigned bits = 0; bits < 0x7c00; ++bits) {
    double value = halfToDouble(bits);
    double middle =
        bits == 0x7bff ? 65520 : (value + halfToDouble(bits + 1)) / 2;
    ASSERT_EQ(doubleToHalf(value), bits);
    ASSERT_EQ(doubleToHalf(middle), bits + bits % 2);
    ASSERT_EQ(doubleToHalf(-middle, Rounding::Down), 0x8001 + bits);
    ASSERT_EQ(doubleToHalf(middle, Rounding::TowardZero), bits);
  }
  EXPECT_EQ(halfToDouble(0x3c00), 1);
  EXPECT_EQ(halfToDouble(1), 0x1p-24);
}

TEST_P(EachChip, CompilerIsNeverBolderThanEmulator) {
  auto accessesOf = [&](bool results) {
    std::vector<Access> accesses;
    for (unsigned i = 0; i < numOpcodes; ++i) {
      if (!chip.has(Opcode(i)))
        continue;
      const Properties &properties = getProperties(Opcode(i));
      for (unsigned k = 0; k < properties.numOperands; ++k)
        for (unsigned part = 0; part < getWidth(Opcode(i), {}, k); ++part)
          if ((k < properties.numResults) == results)
            accesses.push_back(
                {Opcode(i), getPlainKind(Opcode(i), k), k, part});
    }
    return accesses;
  };
  std::vector<Access> writes = accessesOf(true), reads = accessesOf(false);
  for (Access write : writes) {
    for (Access read : reads) {
      if (read.kind != write.kind || write.kind == OperandKind::Barrier)
        continue;
      unsigned least = chip.leastTiming.readAfterWrite(write, read);
      ASSERT_GE(least, 1U) << getName(write.opcode) << getName(read.opcode);
      ASSERT_GE(chip.timing.readAfterWrite(write, read), least);
    }
    for (Access second : writes)
      ASSERT_GE(chip.timing.writeAfterWrite(write, second),
                chip.leastTiming.writeAfterWrite(write, second));
  }
}

TEST(Chip, CountsResidentWarps) {
  const Chip &chip = *findChip(90);
  EXPECT_EQ(chip.getResidentWarps(32, 256, 0), 64U);
  EXPECT_EQ(chip.getResidentWarps(33, 256, 0), 48U);
  EXPECT_EQ(chip.getResidentWarps(16, 32, 0), 32U);
  EXPECT_EQ(chip.getResidentWarps(32, 128, 48 * 1024), 16U);
  EXPECT_EQ(chip.getResidentWarps(65, 1024, 0), 0U);
  EXPECT_EQ(chip.getRegisterBudget(48), 40U);
  EXPECT_EQ(chip.getRegisterBudget(1), 255U);
  EXPECT_EQ(findChip(75)->getResidentWarps(32, 256, 0), 32U);
  EXPECT_EQ(findChip(70)->getResidentWarps(32, 128, 48 * 1024), 8U);
  EXPECT_EQ(findChip(86)->getResidentWarps(32, 128, 50 * 1024), 4U);
}

} // namespace
