//===- TableFloat.cpp - The rows for floats and conversions ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "TableOperands.h"

namespace coral::isa::table {
namespace {

// The sources of floating-point arithmetic.
constexpr Spec fa = a.neg(72).abs(73);
constexpr Spec fb = b.neg(63).abs(62).as(Style::F32);
constexpr Spec fc = c.neg(75).abs(74).as(Style::F32);
/// An addend takes the forms of C, but as a register it lies where B does.
constexpr Spec addend = fc.at(32).neg(63).abs(62);

/// A flag that chips before sm_80 lack.
Field propagatesNaN(const Builder &table) {
  return table.sm >= 80 ? flag(NaN, 81) : text("");
}

void addF32(Builder &table) {
  bool hasUniformFloats = table.sm >= 120;
  RowRef sum = ROW(FADD, FMA, 0x21)
                   .suffixes({ftz(), rounding(), saturate()})
                   .results({d})
                   .sources({fa})
                   .commutes({{1, 2}});
  UNIFORM(UFADD, 0x54)
      .only(hasUniformFloats)
      .sources({Spec(OperandKind::UReg, 64, ureg(0).size, Place::C)
                    .neg(75)
                    .abs(74)
                    .as(Style::F32)})
      .without({RegConst, RegUReg})
      .fixed(bitsAt(uniformBit));
  sum.sources({addend});
  ROW(FMUL, FMA, 0x20)
      .suffixes({ftzOrFmz(),
                 atMostOne(84, 4, {{D8, 1}, D4, D2, {M2, 5}, M4, M8}),
                 rounding(), saturate()})
      .results({d})
      .sources({fa, fb})
      .commutes({{1, 2}});
  UNIFORM(UFMUL, 0x56).only(hasUniformFloats);
  ROW(FFMA, FMA, 0x23)
      .suffixes({ftzOrFmz(), rounding(), saturate()})
      .results({d})
      .sources({fa, fb, fc})
      .commutes({{1, 2}});
  UNIFORM(UFFMA, 0x55).only(hasUniformFloats);
  ROW(FMNMX, ALU, 0x09)
      .suffixes({ftz(), propagatesNaN(table)})
      .results({d})
      .sources({fa, fb, p})
      .commutes({{1, 2}});
  ROW(FSEL, ALU, 0x08).suffixes({ftz()}).results({d}).sources({fa, fb, p});
  UNIFORM(UFSEL, 0x51).only(hasUniformFloats);
  ROW(FSETP, ALU, 0x0b)
      .suffixes({floatComparison(), ftz(), combine(74)})
      .results({u, v})
      .sources({fa, fb, p});
  UNIFORM(UFSETP, 0x53).only(hasUniformFloats);
  ROW(FSET, ALU, 0x0a)
      .suffixes(
          {text("BF"), implied(BF), floatComparison(), ftz(), combine(74)})
      .results({d})
      .sources({fa, fb, p});

  constexpr Spec late = lateB.neg(63).abs(62);
  ROW(FCHK, Slow, 0x102)
      .results({u})
      .sources({lateA.neg(72).abs(73), late.as(Style::F32)});
  ROW(MUFU, Slow, 0x108)
      .suffixes(
          {oneOf(74, {COS, SIN, EX2, LG2, RCP, RSQ, RCP64H, RSQ64H, SQRT})})
      .results({d})
      .sources({late.as(Style::ByFunction)});
  ROW(MUFU, Slow, 0x108)
      .only(table.sm >= 75)
      .suffixes({oneOf(74, {{TANH, 9}})})
      .results({d})
      .sources({late.as(Style::F32)});
  ROW(MUFU, Slow, 0x108)
      .only(table.sm >= 75)
      .suffixes({oneOf(74, {COS, SIN, EX2, LG2, RCP, RSQ, {SQRT, 8}, TANH}),
                 oneOf(table.sm >= 90 ? 72 : 73, {{F16, 1}})})
      .results({d})
      .sources({late.as(Style::F16).swizzled(Swizzles::Narrow, 60)});
}

void addF64(Builder &table) {
  auto wide = [&](Spec spec) {
    // There the latency is always variable.
    if (table.sm >= 120)
      spec.reuseSlot.reset();
    return spec.pair();
  };
  const Spec da = wide(fa), db = wide(fb).as(Style::F64),
             dc = wide(fc).as(Style::F64);
  auto arithmetic = [](RowRef row) {
    return row.suffixes({rounding()}).results({d.pair()}).commutes({{1, 2}});
  };
  arithmetic(ROW(DADD, F64, 0x29)).sources({da, dc});
  arithmetic(ROW(DMUL, F64, 0x28)).sources({da, db});
  arithmetic(ROW(DFMA, F64, 0x2b)).sources({da, db, dc});
  ROW(DSETP, F64, 0x2a)
      .suffixes({floatComparison(MIN, MAX), combine(74)})
      .results({u, v})
      .sources({da, wide(addend).as(Style::F64), p});
}

void addF16(Builder &table) {
  constexpr Spec wholeB = fb.as(Style::F16Pair);
  constexpr Spec wholeC = c.neg(84).abs(83).as(Style::F16Pair);
  constexpr Spec ha = fa.swizzled(Swizzles::Pair, 74);
  constexpr Spec hb = wholeB.swizzled(Swizzles::Pair, 60);
  constexpr Spec hc = wholeC.swizzled(Swizzles::Pair, 81);
  constexpr Spec second =
      addend.as(Style::F16Pair).swizzled(Swizzles::Pair, 60);
  auto arithmetic = [](RowRef row, const Field &flush) {
    return row.suffixes({flush, saturate()}).results({d}).commutes({{1, 2}});
  };
  bool isOld = table.sm < 80;
  arithmetic(ROW(HADD2, F16, 0x30), ftz())
      .sources({isOld ? fa.swizzled(Swizzles::PairOrF32, 74) : ha, second});
  RowRef widening = ROW(HADD2_F32, F16, 0x30)
                        .suffixes({text("F32", bitsAt(78)), ftz(), saturate()})
                        .results({d})
                        .sources({lateA.neg(72).swizzled(Swizzles::Pair, 74),
                                  second.as(Style::F16)});
  if (table.sm < 86)
    widening.without({RegImm, ImmReg});
  arithmetic(ROW(HMUL2, F16, 0x32), ftzOrFmz()).sources({ha, hb});
  arithmetic(ROW(HFMA2, F16, 0x31), ftzOrFmz()).sources({ha, hb, hc});
  arithmetic(ROW(HFMA2_MMA, F64, 0x35).suffixes({text("MMA")}), ftzOrFmz())
      .only(!isOld && table.sm < 100)
      .sources({fa, wholeB, wholeC});
  ROW(HMNMX2, F16, 0x40)
      .only(!isOld)
      .suffixes({ftz(), flag(NaN, 81)})
      .results({d})
      .sources({ha, hb, p})
      .commutes({{1, 2}});
  ROW(HSETP2, F16, 0x34)
      .suffixes({floatComparison(), flag(H_AND, 71), ftz(), combine(69)})
      .results({u, v})
      .sources({ha, second, p});
  ROW(HSET2, F16, 0x33)
      .suffixes({flag(BF, 71), floatComparison(), ftz(), combine(69)})
      .results({d})
      .sources({ha, second, p});
}

/// A conversion with a 64-bit side has an opcode of its own.
template <bool IsWide>
bool hasWideSide(Modifiers mods, Operands) {
  return mods.hasAny({F64, S64, U64, SrcF64, SrcS64, SrcU64}) == IsWide;
}

template <bool IsWide>
bool changesFloatType(Modifiers mods, Operands operands) {
  return hasWideSide<IsWide>(mods, operands) &&
         !(mods.has(F16) && mods.has(SrcF16)) &&
         !(mods.has(F32) && mods.hasAny({SrcF32, SrcF16})) &&
         !(mods.has(F64) && mods.has(SrcF64));
}

template <bool IsWide>
bool convertsInteger(Modifiers mods, Operands operands) {
  return hasWideSide<IsWide>(mods, operands) &&
         (operands[1].kind != OperandKind::Imm ||
          !mods.hasAny({SrcU8, SrcS8, SrcU16, SrcS16, SrcU64, SrcS64}));
}

bool convertsWords(Modifiers mods, Operands operands) {
  return hasWideSide<false>(mods, operands) &&
         !mods.hasAny(
             {U8, S8, U16, S16, F16, SrcU8, SrcS8, SrcU16, SrcS16, SrcF16});
}

void addConversions(Builder &table) {
  constexpr Spec result = d.sized(Width::ByType);
  constexpr Spec source = lateB.sized(Width::BySourceType)
                              .as(Style::BySourceType)
                              .swizzled(Swizzles::Narrow, 60);
  constexpr Spec floatSource = source.neg(63).abs(62);
  const Field toIntegral = atMostOne(78, 0, {ROUND, FLOOR, CEIL, TRUNC});

  auto floatToFloat = [&](RowRef row) {
    return row
        .suffixes({ftz(), oneOf(75, {{F16, 1}, F32, F64}),
                   oneOf(84, {{SrcF16, 1}, SrcF32, SrcF64}), rounding()})
        .results({result})
        .sources({floatSource});
  };
  floatToFloat(ROW(F2F, Slow, 0x104)).when(changesFloatType<false>);
  floatToFloat(ROW(F2F, Slow, 0x110)).when(changesFloatType<true>);

  // An integer type is a sign bit and, some way off, the log2 of its bytes.
  auto floatToInteger = [&](RowRef row) {
    return row
        .suffixes(
            {ftz(),
             atMostOne(72, 17,
                       {U8, S8, {U16, 8}, S16, {U32, 16}, S32, {U64, 24}, S64}),
             atMostOne(84, 2, {{SrcF16, 1}, SrcF32, SrcF64}), toIntegral,
             flag(NTZ, 77)})
        .results({result})
        .sources({floatSource});
  };
  floatToInteger(ROW(F2I, Slow, 0x105)).when(hasWideSide<false>);
  floatToInteger(ROW(F2I, Slow, 0x111)).when(hasWideSide<true>);
  UNIFORM(UF2I, 0x5c).only(table.sm >= 120).when(convertsWords);

  auto integerToFloat = [&](RowRef row) {
    return row
        .suffixes({atMostOne(75, 2, {{F16, 1}, F32, F64}),
                   atMostOne(74, 0x801,
                             {SrcU8,
                              SrcS8,
                              {SrcU16, 0x400},
                              SrcS16,
                              {SrcU32, 0x800},
                              SrcS32,
                              {SrcU64, 0xc00},
                              SrcS64}),
                   rounding()})
        .results({result})
        .sources({source.as(Style::Signed)});
  };
  integerToFloat(ROW(I2F, Slow, 0x106)).when(convertsInteger<false>);
  integerToFloat(ROW(I2F, Slow, 0x112)).when(convertsInteger<true>);
  UNIFORM(UI2F, 0x5a).only(table.sm >= 120).when(convertsWords);

  ROW(I2FP, ALU, 0x45)
      .only(table.sm >= 86)
      .suffixes({text("F32", bitsAt(75, 2) | bitsAt(84, 2)), implied(F32),
                 oneOf(74, {SrcU32, SrcS32}), atMostOne(78, 0, {RN, {RZ, 3}})})
      .results({d})
      .sources({b.as(Style::Signed)});
  UNIFORM(UI2FP, 0x5e).only(table.sm >= 120);
  ROW(F2FP, ALU, 0x3e)
      .only(table.sm >= 80)
      .suffixes({text(table.sm >= 89 ? "F16.F32.PACK_AB" : "PACK_AB"),
                 implied(F16), implied(SrcF32),
                 atMostOne(79, 0, {RN, {RZ, 3}})})
      .results({d})
      .sources({a, b.as(Style::F32)})
      .fixed(noC);

  auto round = [&](RowRef row, const Field &type, unsigned log2Bytes) {
    return row.suffixes({ftz(), type, toIntegral})
        .fixed(bitsAt(75, log2Bytes) | bitsAt(84, log2Bytes));
  };
  constexpr Spec rounded = lateB.neg(63).abs(62).sized(Width::ByType);
  round(ROW(FRND, Slow, 0x107), implied(F32), 2)
      .results({result})
      .sources({rounded.as(Style::F32)});
  round(ROW(FRND, Slow, 0x107), required(F16), 1)
      .results({result})
      .sources({rounded.as(Style::F16).swizzled(Swizzles::Narrow, 60)});
  round(ROW(FRND, Slow, 0x113), required(F64), 3)
      .results({result})
      .sources({rounded.as(Style::F64)});
}

} // namespace

void addFloatRows(Builder &table) {
  addF32(table);
  addF64(table);
  addF16(table);
  addConversions(table);
}

} // namespace coral::isa::table
