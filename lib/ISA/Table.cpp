//===- Table.cpp - Every SASS instruction, described once -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The bit positions are sm_90's. test/ISA/forms.test has nvdisasm decode every
// row in every form.

#include "TableBuilder.h"

namespace coral::isa {
using namespace table;
using enum Mod;

#define ROW(opcode, pipe, code)                                                \
  table.add(Opcode::opcode, #opcode, Pipe::pipe, code)
#define TWIN(opcode, code) table.addTwin(Opcode::opcode, #opcode, code)

namespace {

using Operands = std::span<const Operand>;

// The operands that Opcode.h names.
constexpr Spec d = reg(16), ud = ureg(16);
constexpr Spec a = reg(24).reused(0);
constexpr Spec b = Spec(OperandKind::Reg, 32, 8, Place::B).reused(1);
constexpr Spec c = Spec(OperandKind::Reg, 64, 8, Place::C).reused(2);
constexpr Spec regC = reg(64).reused(2);
constexpr Spec u = pred(81), v = pred(84), carry = u.optional();
constexpr Spec p = pred(87).neg(90), q = pred(77).neg(80);

// Sources of instructions with a variable latency, which have no reuse cache.
constexpr Spec lateA = reg(24);
constexpr Spec lateB = Spec(OperandKind::Reg, 32, 8, Place::B);

// What unused fields hold.
constexpr Bits noU = bitsAt(81, 7), noV = bitsAt(84, 7);
constexpr Bits falseP = bitsAt(87, 15), falseQ = bitsAt(77, 15);
constexpr Bits noC = bitsAt(64, 255);

constexpr auto convergent = &Properties::isConvergent;

Field signedness(unsigned bit) { return atMostOne(bit, 1, {U32, S32}); }
Field combine(unsigned bit) { return oneOf(bit, {AND, OR, XOR}); }
Field rounding() { return atMostOne(78, 0, {RN, RM, RP, RZ}); }
Field ftz() { return flag(FTZ, 80); }
Field ftzOrFmz() { return atMostOne(76, 0, {{FMZ, 1}, {FTZ, 16}}); }
Field saturate() { return flag(SAT, 77); }
Field extended() { return text("X", bitsAt(74)); }

Field floatComparison(Mod first = F, Mod last = T) {
  return oneOf(76, {first, LT, EQ, LE, GT, NE, GE, NUM, NaN, LTU, EQU, LEU, GTU,
                    NEU, GEU, last});
}

/// The adder has one extra carry, which the operands at `First` and after it
/// share.
template <unsigned First>
bool negatesOne(Modifiers, Operands operands) {
  return !(operands[First].neg && operands[First + 1].neg);
}

void addAdditions(Builder &table) {
  constexpr Spec sa = a.neg(72), sb = b.neg(63).as(Style::Signed),
                 sc = regC.neg(75);
  ROW(IADD3, ALU, 0x10)
      .results({d, carry, v.optional()})
      .sources({sa, sb, sc})
      .fixed(falseP | falseQ)
      .when(negatesOne<3>)
      .commutes({{3, 4}, {3, 5}, {4, 5}});
  TWIN(UIADD3, 0x90);
  ROW(IADD3_X, ALU, 0x10)
      .suffixes({extended()})
      .results({d, carry, v.optional()})
      .sources({sa.inverting(), sb.inverting(), sc.inverting(), p, q})
      .when(negatesOne<3>)
      .commutes({{3, 4}, {3, 5}, {4, 5}});
  TWIN(UIADD3_X, 0x90);
  ROW(VIADD, IMAD, 0x36)
      .results({d})
      .sources({a, b.neg(63)})
      .commutes({{1, 2}});

  constexpr Spec la = a.neg(72), lb = b.neg(63), shift = imm(75, 5);
  constexpr Spec xa = la.inverting(), xb = lb.inverting();
  const Field high = text("HI", bitsAt(80)), sx32 = text("SX32", bitsAt(73));
  auto lea = [](RowRef row) {
    return row.results({d, carry}).when(negatesOne<2>);
  };
  lea(ROW(LEA, ALU, 0x11)).sources({la, lb, shift}).fixed(noC | falseP);
  TWIN(ULEA, 0x91);
  lea(ROW(LEA_X, ALU, 0x11))
      .suffixes({extended()})
      .sources({xa, xb, shift, p})
      .fixed(noC);
  TWIN(ULEA_X, 0x91);
  lea(ROW(LEA_HI, ALU, 0x11))
      .suffixes({high})
      .sources({la, lb, c, shift})
      .without({RegConst, RegUReg})
      .fixed(falseP);
  TWIN(ULEA_HI, 0x91);
  lea(ROW(LEA_HI_X, ALU, 0x11))
      .suffixes({high, extended()})
      .sources({xa, xb, c, shift, p})
      .without({RegConst, RegUReg});
  TWIN(ULEA_HI_X, 0x91);
  lea(ROW(LEA_HI_SX32, ALU, 0x11))
      .suffixes({high, sx32})
      .sources({la, lb, shift})
      .fixed(noC | falseP);
  TWIN(ULEA_HI_SX32, 0x91);
  lea(ROW(LEA_HI_X_SX32, ALU, 0x11))
      .suffixes({high, extended(), sx32})
      .sources({xa, xb, shift, p})
      .fixed(noC);
  TWIN(ULEA_HI_X_SX32, 0x91);
}

void addMultiplications(Builder &table) {
  constexpr Spec sb = b.as(Style::Signed), sc = c.neg(75).as(Style::Signed);
  const Field sign = signedness(73);
  ROW(IMAD, IMAD, 0x24)
      .suffixes({sign})
      .results({d})
      .sources({a, sb, sc})
      .fixed(noU | falseP)
      .commutes({{1, 2}});
  TWIN(UIMAD, 0xa4);
  ROW(IMAD_X, IMAD, 0x24)
      .suffixes({sign, extended()})
      .results({d})
      .sources({a, sb, sc.inverting(), p})
      .fixed(noU)
      .commutes({{1, 2}});
  TWIN(UIMAD_X, 0xa4);

  auto wide = [&](RowRef row, std::string_view half, Spec result, Spec addend) {
    return row.suffixes({text(half), sign})
        .results({result, carry})
        .sources({a, sb, addend.pair()})
        .without({RegImm})
        .commutes({{2, 3}});
  };
  wide(ROW(IMAD_WIDE, Wide, 0x25), "WIDE", d.pair(), sc).fixed(falseP);
  TWIN(UIMAD_WIDE, 0xa5);
  wide(ROW(IMAD_WIDE_X, Wide, 0x25), "WIDE", d.pair(), sc.inverting())
      .suffixes({extended()})
      .sources({p});
  TWIN(UIMAD_WIDE_X, 0xa5);
  wide(ROW(IMAD_HI, Wide, 0x27), "HI", d, sc).fixed(falseP);
  wide(ROW(IMAD_HI_X, Wide, 0x27), "HI", d, sc.inverting())
      .suffixes({extended()})
      .sources({p});

  const Field bytes = oneOf(74, {SrcU8, SrcS8});
  auto dot = [](RowRef row) {
    return row.results({d}).sources({a, b, regC}).without({ImmReg});
  };
  dot(ROW(IDP_4A, FMA, 0x26))
      .suffixes({text("4A"), oneOf(73, {U8, S8}), bytes});
  dot(ROW(IDP_2A, FMA, 0x26))
      .suffixes({text("2A", bitsAt(76)), oneOf(77, {LO, HI}),
                 oneOf(73, {U16, S16}), bytes});
}

void addComparisons(Builder &table) {
  constexpr Spec sb = b.as(Style::Signed);
  const Field comparison = oneOf(76, {F, LT, EQ, LE, GT, NE, GE, T});
  ROW(ISETP, ALU, 0x0c)
      .suffixes({comparison, signedness(73), combine(74)})
      .results({u, v})
      .sources({a, sb, p})
      .fixed(bitsAt(68, 7));
  TWIN(UISETP, 0x8c);
  ROW(ISETP_EX, ALU, 0x0c)
      .suffixes(
          {comparison, signedness(73), combine(74), text("EX", bitsAt(72))})
      .results({u, v})
      .sources({a, sb, p, pred(68).neg(71)});
  TWIN(UISETP_EX, 0x8c);
  ROW(SEL, ALU, 0x07).results({d}).sources({a, b, p});
  TWIN(USEL, 0x87);

  auto extreme = [](RowRef row) {
    return row
        .suffixes({atMostOne(72, 1, {U32, S32, U16x2, S16x2}), flag(RELU, 76)})
        .results({d})
        .commutes({{1, 2}});
  };
  extreme(ROW(VIMNMX, ALU, 0x48)).sources({a, sb, p}).fixed(noU | noV);
  extreme(ROW(VIMNMX3, ALU, 0x0f)).sources({a, b, regC, p});
  extreme(ROW(VIADDMNMX, ALU, 0x46))
      .sources({a, b.neg(63).with(&Spec::displacedNegBit, 75), c, p});
  ROW(VABSDIFF, ALU, 0x14)
      .suffixes({signedness(73)})
      .results({d, carry})
      .sources({a, b, c})
      .commutes({{2, 3}});
  ROW(IABS, ALU, 0x13).results({d}).sources({sb});
}

void addBitOperations(Builder &table) {
  ROW(MOV, ALU, 0x02).results({d}).sources({b}).fixed(bitsAt(72, 15));
  table.setTwin(Opcode::UMOV);
  ROW(UMOV, UniformMove, 0xc82)
      .results({ud})
      .sources({ureg(32)})
      .fixed(bitsAt(uniformBit))
      .is(&Properties::isUniform);
  ROW(UMOV, UniformMove, 0x882)
      .results({ud})
      .sources({imm(32, 32)})
      .is(&Properties::isUniform);

  ROW(LOP3, ALU, 0x12)
      .suffixes({text("LUT"), flag(PAND, 80)})
      .results({d, u.optional()})
      .sources({a, b, regC, imm(72, 8), p})
      .predicateFirst();
  TWIN(ULOP3, 0x92);
  ROW(SHF, ALU, 0x19)
      .suffixes({oneOf(76, {L, R}), flag(W, 75),
                 oneOf(73, {S64, U64, S32, U32}), flag(HI, 80)})
      .results({d})
      .sources({a, b, c});
  TWIN(USHF, 0x99);
  ROW(PRMT, ALU, 0x16).results({d}).sources({a, b, c});
  TWIN(UPRMT, 0x96).without({RegImm});
  ROW(SGXT, ALU, 0x1a)
      .suffixes({flag(W, 75), signedness(73)})
      .results({d})
      .sources({a, b});
  TWIN(USGXT, 0x9a);
  ROW(BMSK, ALU, 0x1b).suffixes({flag(W, 75)}).results({d}).sources({a, b});
  TWIN(UBMSK, 0x9b);
  ROW(FLO, Slow, 0x100)
      .suffixes({signedness(73), flag(SH, 74)})
      .results({d, u.optional()})
      .sources({lateB.neg(63).inverting()});
  TWIN(UFLO, 0xbd);
  ROW(POPC, Slow, 0x109).results({d}).sources({lateB.neg(63).inverting()});
  TWIN(UPOPC, 0xbf);
  ROW(BREV, Slow, 0x101).results({d}).sources({lateB});
  TWIN(UBREV, 0xbe);
}

void addPredicateOperations(Builder &table) {
  auto logic = [](RowRef row, Spec third) {
    constexpr Spec firstTable(OperandKind::Imm, 64, 8, Place::SplitTable);
    return row.suffixes({text("LUT")})
        .results({u, v})
        .sources({p, q, third.neg(71), firstTable, imm(16, 8)});
  };
  logic(ROW(PLOP3, ALU, 0x81c), pred(68));
  TWIN(UPLOP3, 0x89c);
  logic(ROW(PLOP3, ALU, 0x81c), upred(68)).fixed(bitsAt(67));

  ROW(P2R, ALU, 0x03)
      .suffixes({atMostOne(76, 0, {{B1, 1}, B2, B3})})
      .results({d})
      .sources({a.after("PR"), b});
  TWIN(UP2UR, 0x83).without({RegReg});
  ROW(R2P, ALU, 0x04).sources({a.after("PR").swizzled(Swizzles::Byte, 76), b});
}

// The sources of floating-point arithmetic.
constexpr Spec fa = a.neg(72).abs(73);
constexpr Spec fb = b.neg(63).abs(62).as(Style::F32);
constexpr Spec fc = c.neg(75).abs(74).as(Style::F32);
/// An addend takes the forms of C, but as a register it lies where B does.
constexpr Spec addend = fc.at(32).neg(63).abs(62);

void addF32(Builder &table) {
  ROW(FADD, FMA, 0x21)
      .suffixes({ftz(), rounding(), saturate()})
      .results({d})
      .sources({fa, addend})
      .commutes({{1, 2}});
  ROW(FMUL, FMA, 0x20)
      .suffixes({ftzOrFmz(),
                 atMostOne(84, 4, {{D8, 1}, D4, D2, {M2, 5}, M4, M8}),
                 rounding(), saturate()})
      .results({d})
      .sources({fa, fb})
      .commutes({{1, 2}});
  ROW(FFMA, FMA, 0x23)
      .suffixes({ftzOrFmz(), rounding(), saturate()})
      .results({d})
      .sources({fa, fb, fc})
      .commutes({{1, 2}});
  ROW(FMNMX, ALU, 0x09)
      .suffixes({ftz(), flag(NaN, 81)})
      .results({d})
      .sources({fa, fb, p})
      .commutes({{1, 2}});
  ROW(FSEL, ALU, 0x08).suffixes({ftz()}).results({d}).sources({fa, fb, p});
  ROW(FSETP, ALU, 0x0b)
      .suffixes({floatComparison(), ftz(), combine(74)})
      .results({u, v})
      .sources({fa, fb, p});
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
      .suffixes({oneOf(
          74, {COS, SIN, EX2, LG2, RCP, RSQ, RCP64H, RSQ64H, SQRT, TANH})})
      .results({d})
      .sources({late.as(Style::ByFunction)});
  ROW(MUFU, Slow, 0x108)
      .suffixes({oneOf(74, {COS, SIN, EX2, LG2, RCP, RSQ, {SQRT, 8}, TANH}),
                 oneOf(72, {{F16, 1}})})
      .results({d})
      .sources({late.as(Style::F16).swizzled(Swizzles::Narrow, 60)});
}

void addF64(Builder &table) {
  constexpr Spec da = fa.pair(), db = fb.pair().as(Style::F64),
                 dc = fc.pair().as(Style::F64);
  auto arithmetic = [](RowRef row) {
    return row.suffixes({rounding()}).results({d.pair()}).commutes({{1, 2}});
  };
  arithmetic(ROW(DADD, F64, 0x29)).sources({da, dc});
  arithmetic(ROW(DMUL, F64, 0x28)).sources({da, db});
  arithmetic(ROW(DFMA, F64, 0x2b)).sources({da, db, dc});
  ROW(DSETP, F64, 0x2a)
      .suffixes({floatComparison(MIN, MAX), combine(74)})
      .results({u, v})
      .sources({da, addend.pair().as(Style::F64), p});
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
  arithmetic(ROW(HADD2, F16, 0x30), ftz()).sources({ha, second});
  ROW(HADD2_F32, F16, 0x30)
      .suffixes({text("F32", bitsAt(78)), ftz(), saturate()})
      .results({d})
      .sources(
          {lateA.neg(72).swizzled(Swizzles::Pair, 74), second.as(Style::F16)});
  arithmetic(ROW(HMUL2, F16, 0x32), ftzOrFmz()).sources({ha, hb});
  arithmetic(ROW(HFMA2, F16, 0x31), ftzOrFmz()).sources({ha, hb, hc});
  arithmetic(ROW(HFMA2_MMA, F64, 0x35).suffixes({text("MMA")}), ftzOrFmz())
      .sources({fa, wholeB, wholeC});
  ROW(HMNMX2, F16, 0x40)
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

  ROW(I2FP, ALU, 0x45)
      .suffixes({text("F32", bitsAt(75, 2) | bitsAt(84, 2)), implied(F32),
                 oneOf(74, {SrcU32, SrcS32}), atMostOne(78, 0, {RN, {RZ, 3}})})
      .results({d})
      .sources({b.as(Style::Signed)});
  ROW(F2FP, ALU, 0x3e)
      .suffixes({text("F16.F32.PACK_AB"), implied(F16), implied(SrcF32),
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

void addWarpOperations(Builder &table) {
  constexpr Spec special(OperandKind::Special, 72, 8);
  ROW(S2R, Memory, 0x919).results({d}).sources({special});
  table.setTwin(Opcode::S2UR);
  ROW(S2UR, SlowUniform, 0x9c3)
      .results({ud})
      .sources({special})
      .is(&Properties::isUniform);
  ROW(CS2R, ALU, 0x805)
      .suffixes({atMostOne(80, 1, {B32, B64})})
      .results({d.sized(Width::PairUnlessB32)})
      .sources({special});
  ROW(R2UR, ToUniform, 0x2ca)
      .results({ud, u.optional()})
      .sources({a})
      .predicateFirst()
      .is(convergent);

  const Field vote = oneOf(72, {ALL, ANY, EQ});
  ROW(VOTE, ALU, 0x806)
      .suffixes({vote})
      .results({d.optional(), u})
      .sources({p})
      .is(convergent);
  ROW(VOTEU, UniformMove, 0x886)
      .suffixes({vote})
      .results({ud.optional(), upred(81)})
      .sources({p})
      .is(convergent);

  auto shuffle = [](RowRef row, Spec lane, Spec clamp) {
    row.suffixes({oneOf(58, {IDX, UP, DOWN, BFLY})})
        .results({d, u})
        .sources({lateA, lane, clamp})
        .predicateFirst()
        .is(convergent);
  };
  shuffle(ROW(SHFL, Memory, 0x389), reg(32), reg(64));
  shuffle(ROW(SHFL, Memory, 0x589), reg(32), imm(40, 13));
  shuffle(ROW(SHFL, Memory, 0x989), imm(53, 5), reg(64));
  shuffle(ROW(SHFL, Memory, 0xf89), imm(53, 5), imm(40, 13));

  ROW(REDUX, SlowUniform, 0x3c4)
      .suffixes({atMostOne(78, 0, {AND, OR, XOR, SUM, MIN, MAX}),
                 atMostOne(73, 0, {U32, S32})})
      .results({ud})
      .sources({lateA})
      .is(convergent);

  const Field matched = atMostOne(73, 0, {U32, U64});
  ROW(MATCH_ANY, Memory, 0x3a1)
      .suffixes({text("ANY", bitsAt(79)), matched})
      .results({d})
      .sources({lateA.sized(Width::ByType)})
      .fixed(noU)
      .is(convergent);
  ROW(MATCH_ALL, Memory, 0x3a1)
      .suffixes({text("ALL"), matched})
      .results({d, u})
      .sources({lateA.sized(Width::ByType)})
      .predicateFirst()
      .is(convergent);
}

// The parts of an address.
constexpr Spec base = reg(24).as(Style::Base);
constexpr Spec wideBase = base.sized(Width::ByAddressMode);
constexpr Spec noUniformBase(OperandKind::UReg, 0, 0, Place::Absent);
constexpr Spec offset24 = offset(40, 24);
constexpr Spec loaded = d.sized(Width::ByType);
constexpr Spec data = reg(32).sized(Width::ByType);

Field wideAddress() { return text("E", bitsAt(72)); }
Field accessSize() {
  return atMostOne(73, 4, {U8, S8, U16, S16, B32, B64, B128});
}
Field eviction() { return atMostOne(84, 1, {EF, {EL, 2}, LU, EU, NA}); }
Field strongOrder() {
  return atMostOne(77, 0, {{STRONG_SM, 5}, {STRONG_GPU, 7}, {STRONG_SYS, 10}});
}

/// How an access with a 64-bit address encodes its uniform register.
struct WideAddressing {
  unsigned plainCode;
  unsigned uniformPosition;
  unsigned wideBaseBit;
  unsigned descriptorBit;
  Spec plainOffset = offset24;
};

template <unsigned Base>
bool hasBase(Modifiers, Operands operands) {
  return !operands[Base].isZero();
}

/// Adds a row for each of the four kinds of 64-bit address. `begin` starts the
/// row with a code, and gives it its suffixes and its `NumResults` results.
template <unsigned NumResults>
void addWideAccess(WideAddressing layout, auto begin, Specs plainData = {},
                   Specs uniformData = {}) {
  begin(layout.plainCode)
      .sources({wideBase, noUniformBase.pair(), layout.plainOffset})
      .sources(plainData);
  auto withUniform = [&](Bits mode) {
    return begin(0x800 | (layout.plainCode & lowMask(keyBits)))
        .sources({wideBase, ureg(layout.uniformPosition).pair(), offset24})
        .sources(uniformData)
        .fixed(bitsAt(uniformBit) | mode);
  };
  Bits wide = bitsAt(layout.wideBaseBit);
  withUniform(wide).when(hasBase<NumResults>);
  withUniform(0).suffixes({required(Base32)});
  withUniform(wide | bitsAt(layout.descriptorBit))
      .suffixes({required(Descriptor)});
}

void addWideLoadsAndStores(Builder &table) {
  const Field prefetch = atMostOne(68, 0, {{LTC64B, 1}, LTC128B, LTC256B});
  const Field loadOrder = atMostOne(
      77, 0, {{CONSTANT, 4}, STRONG_SM, {STRONG_GPU, 7}, {STRONG_SYS, 10}});
  auto load = [&](RowRef row, MemorySpace space) {
    return row
        .suffixes(
            {wideAddress(), eviction(), prefetch, accessSize(), loadOrder})
        .results({loaded})
        .reads(space);
  };
  auto store = [](RowRef row, MemorySpace space) {
    return row
        .suffixes({wideAddress(), eviction(), accessSize(), strongOrder()})
        .writes(space);
  };
  addWideAccess<1>({0x381, 32, 90, 76}, [&](unsigned code) {
    return load(ROW(LDG, Memory, code), MemorySpace::Global).fixed(noU);
  });
  // With PT it is the plain LDG.
  load(ROW(LDG_OR_ZERO, Memory, 0x981), MemorySpace::Global)
      .sources({wideBase, ureg(32).pair(), offset24,
                Spec(OperandKind::Pred, 64, 3, Place::Reversed).neg(67)})
      .fixed(noU | bitsAt(uniformBit) | bitsAt(90))
      .when([](Modifiers modifiers, Operands operands) {
        return hasBase<1>(modifiers, operands) && !operands[4].isTrue();
      });
  addWideAccess<1>({0x980, 32, 90, 76, offset(32, 32)}, [&](unsigned code) {
    return load(ROW(LD, Memory, code), MemorySpace::Generic);
  });
  addWideAccess<0>({0x386, 64, 90, 76},
                   [&](unsigned code) {
                     return store(ROW(STG, Memory, code), MemorySpace::Global);
                   },
                   {data}, {data});
  addWideAccess<0>({0x385, 64, 90, 76, offset(32, 32)},
                   [&](unsigned code) {
                     return store(ROW(ST, Memory, code), MemorySpace::Generic);
                   },
                   {data.at(64)}, {data});
}

/// Adds a row without a uniform register and a row with one.
void addNarrowAccess(unsigned plainCode, unsigned uniformPosition, auto begin,
                     Specs stored = {}) {
  begin(plainCode).sources({base, noUniformBase, offset24}).sources(stored);
  begin(0x800 | (plainCode & lowMask(keyBits)))
      .sources({base, ureg(uniformPosition), offset24})
      .sources(stored)
      .fixed(bitsAt(uniformBit));
}

void addNarrowLoadsAndStores(Builder &table) {
  addNarrowAccess(0x984, 32, [&](unsigned code) {
    return ROW(LDS, Memory, code)
        .suffixes({accessSize()})
        .results({loaded})
        .reads(MemorySpace::Shared);
  });
  addNarrowAccess(0x388, 64,
                  [&](unsigned code) {
                    return ROW(STS, Memory, code)
                        .suffixes({accessSize()})
                        .writes(MemorySpace::Shared);
                  },
                  {data});
  addNarrowAccess(0x983, 32, [&](unsigned code) {
    return ROW(LDL, Memory, code)
        .suffixes({eviction(), accessSize()})
        .results({loaded})
        .reads(MemorySpace::Local);
  });
  addNarrowAccess(0x387, 64,
                  [&](unsigned code) {
                    return ROW(STL, Memory, code)
                        .suffixes({eviction(), accessSize()})
                        .writes(MemorySpace::Local);
                  },
                  {data});

  auto constant = [](RowRef row, Spec result, Spec index) {
    constexpr Spec bank = Spec(OperandKind::CBank, 0, 0).as(Style::Indexed);
    return row.suffixes({atMostOne(73, 4, {U8, S8, U16, S16, B32, B64})})
        .results({result.sized(Width::ByType)})
        .sources({bank.sized(Width::ByType), index})
        .reads(MemorySpace::Constant);
  };
  constant(ROW(LDC, Constant, 0xb82), d, reg(24));
  table.setTwin(Opcode::ULDC);
  constant(ROW(ULDC, UniformMove, 0xab9), ud, noUniformBase)
      .is(&Properties::isUniform);
  constant(ROW(ULDC, UniformMove, 0xabb), ud, ureg(24))
      .fixed(bitsAt(uniformBit))
      .is(&Properties::isUniform);
}

void addAtomics(Builder &table) {
  const Field reduction = oneOf(87, {ADD, MIN, MAX, INC, DEC, AND, OR, XOR});
  const Field operation =
      oneOf(87, {ADD, MIN, MAX, INC, DEC, AND, OR, XOR, EXCH});
  const Field integer = atMostOne(73, 0, {U32, S32, B64, S64});
  const Field floating = oneOf(
      73,
      {{F16x2, 0, "F16x2.RN"}, {F32, 9, "F32.FTZ.RN"}, {F64, 15, "F64.RN"}});
  const Field compared = atMostOne(73, 0, {U32, {B64, 2}});

  auto atomic = [&](Opcode opcode, std::string_view name, MemorySpace space,
                    unsigned plainCode, const Field &how, const Field &type) {
    addWideAccess<2>(
        {plainCode, 64, 70, 71},
        [&](unsigned code) {
          return table.add(opcode, name, Pipe::Memory, code)
              .suffixes({wideAddress(), how, eviction(), type, strongOrder()})
              .results({loaded, u})
              .predicateFirst()
              .updates(space);
        },
        {data}, {data});
  };
  using enum MemorySpace;
  atomic(Opcode::ATOMG, "ATOMG", Global, 0x3a8, operation, integer);
  atomic(Opcode::ATOMG, "ATOMG", Global, 0x3a3, required(ADD), floating);
  atomic(Opcode::ATOM, "ATOM", Generic, 0x38a, operation, integer);
  atomic(Opcode::ATOM, "ATOM", Generic, 0x3a2, required(ADD), floating);

  auto reduce = [&](unsigned plainCode, const Field &how, const Field &type) {
    addWideAccess<0>(
        {plainCode, 64, 90, 71},
        [&](unsigned code) {
          return ROW(REDG, Memory, code)
              .suffixes({wideAddress(), how, eviction(), type, strongOrder()})
              .updates(Global);
        },
        {data}, {data});
  };
  reduce(0x98e, reduction, integer);
  reduce(0x9a6, required(ADD), floating);

  const Field cas = text("CAS"), cast = text("CAST", bitsAt(87));
  auto wideSwap = [&](RowRef row, MemorySpace space) {
    row.suffixes({eviction(), compared, strongOrder()})
        .results({loaded, u})
        .sources({wideBase, offset24, data, data.at(64)})
        .predicateFirst()
        .updates(space);
  };
  wideSwap(ROW(ATOMG_CAS, Memory, 0x3a9).suffixes({wideAddress(), cas}),
           Global);
  wideSwap(ROW(ATOM_CAS, Memory, 0x38b).suffixes({wideAddress(), cas}),
           Generic);
  wideSwap(ROW(ATOM_CAST, Memory, 0x38b)
               .suffixes({wideAddress(), cast, flag(SPIN, 88)}),
           Generic);

  auto shared = [&](const Field &how, const Field &type) {
    addNarrowAccess(0x38c, 64,
                    [&](unsigned code) {
                      return ROW(ATOMS, Memory, code)
                          .suffixes({how, type})
                          .results({loaded})
                          .updates(Shared);
                    },
                    {data});
  };
  shared(operation, atMostOne(73, 0, {U32, S32}));
  shared(oneOf(87, {{EXCH, 8}}), oneOf(73, {{B64, 2}}));
  auto sharedSwap = [&](RowRef row) {
    row.suffixes({compared})
        .results({loaded})
        .sources({base, offset24, data, data.at(64)})
        .updates(Shared);
  };
  sharedSwap(ROW(ATOMS_CAS, Memory, 0x38d).suffixes({cas}));
  sharedSwap(ROW(ATOMS_CAST, Memory, 0x38d).suffixes({cast, flag(SPIN, 88)}));
  ROW(ATOMS_POPC_INC, Memory, 0xf8c)
      .suffixes({text("POPC.INC.32", bitsAt(87, 11))})
      .results({d})
      .sources({base, ureg(64), offset24})
      .fixed(bitsAt(uniformBit))
      .updates(Shared);

  ROW(QSPC, Memory, 0x3aa)
      .suffixes({wideAddress(), oneOf(73, {G, L, S, D})})
      .results({d, u})
      .sources({wideBase, offset24})
      .predicateFirst();
}

void addOrdering(Builder &table) {
  constexpr auto fence = &Properties::isFence;
  const Field deferred = text("DEFER_BLOCKING", bitsAt(80));
  ROW(BAR, Memory, 0xb1d)
      .suffixes({text("SYNC"), deferred})
      .sources({imm(54, 4)})
      .is(fence)
      .is(convergent);
  ROW(BAR_RED, Memory, 0xb1d)
      .suffixes({text("RED", bitsAt(78)), oneOf(74, {POPC, AND, OR}), deferred})
      .sources({imm(54, 4), p})
      .is(fence)
      .is(convergent);
  ROW(B2R, Memory, 0x31c)
      .suffixes({text("RESULT", bitsAt(78))})
      .results({d, u.optional()})
      .is(fence);
  ROW(MEMBAR, Memory, 0x992)
      .suffixes({oneOf(79, {SC, ALL}), oneOf(76, {CTA, SM, GPU, SYS})})
      .is(fence);
  ROW(ERRBAR, Memory, 0x9ab).is(fence);
  ROW(CGAERRBAR, Memory, 0x5ab).is(fence);
  ROW(CCTL, Memory, 0x98f)
      .suffixes({text("IVALL", bitsAt(87, 4))})
      .fixed(bitsAt(24, 255))
      .is(fence);
  ROW(DEPBAR, None, 0x91a)
      .suffixes({text("LE", bitsAt(47))})
      .sources({imm(44, 3).as(Style::Scoreboard), imm(38, 6),
                imm(32, 6).as(Style::ScoreboardSet).optional()})
      .when([](Modifiers, Operands operands) {
        return operands[0].value < numScoreboards;
      });
}

void addControl(Builder &table) {
  constexpr auto branch = &Properties::isBranch;
  constexpr Spec when = p.optional(), barrier(OperandKind::Barrier, 16, 4);
  constexpr Spec target(OperandKind::Target, 0, 0, Place::Branch);
  constexpr Spec lanes = ureg(24).neg(30).inverting();

  ROW(BRA, Branch, 0x947)
      .suffixes({flag(Uniform, 32)})
      .sources({when, target})
      .is(branch);
  auto uniformBranch = [&](RowRef row, const Field &mode, Spec operand) {
    return row.suffixes({mode})
        .sources({when, operand, target})
        .fixed(bitsAt(uniformBit))
        .is(branch);
  };
  uniformBranch(ROW(BRA_DIV, Branch, 0x947), text("DIV", bitsAt(32, 2)), lanes)
      .is(convergent);
  uniformBranch(ROW(BRA_CONV, Branch, 0x947), text("CONV", bitsAt(32, 3)),
                lanes)
      .is(convergent);
  uniformBranch(ROW(BRA_U, Branch, 0x547), text("U", bitsAt(32)),
                upred(24).neg(27));
  ROW(BRX, Branch, 0x949)
      .sources({when, lateA.pair(),
                target.with(&Spec::kind, OperandKind::Imm)
                    .as(Style::Signed)
                    .attached()
                    .optional()})
      .is(branch);
  ROW(CALL, Branch, 0x944)
      .suffixes({text("REL.NOINC", bitsAt(86))})
      .sources({when, target})
      .is(branch);
  ROW(RET, Branch, 0x950)
      .suffixes({text("REL.NODEC", bitsAt(86))})
      .sources({when, lateA.pair(), target.attached()})
      .is(branch);
  ROW(EXIT, Branch, 0x94d).sources({when}).is(branch);

  ROW(BSSY, Branch, 0x945)
      .results({barrier})
      .sources({when, Spec(OperandKind::Target, 34, 30)})
      .predicateFirst()
      .is(convergent);
  ROW(BSYNC, Branch, 0x941).sources({when, barrier}).is(convergent);
  ROW(BREAK, Branch, 0x942).sources({when, barrier}).is(convergent);
  ROW(WARPSYNC, Branch, 0x348)
      .suffixes({flag(EXCLUSIVE, 85)})
      .sources({when, lateA})
      .is(convergent);
  ROW(WARPSYNC_ALL, Branch, 0x948)
      .suffixes({text("ALL")})
      .sources({when})
      .is(convergent);
  ROW(WARPSYNC_COLLECTIVE, Branch, 0x348)
      .suffixes({text("COLLECTIVE", bitsAt(86))})
      .sources({when, lateA, target})
      .is(convergent);
  ROW(WARPSYNC_COLLECTIVE, Branch, 0x948)
      .suffixes({text("COLLECTIVE", bitsAt(86)), required(ALL)})
      .sources({when, Spec(OperandKind::Reg, 0, 0, Place::Absent).optional(),
                target})
      .is(convergent);
  ROW(ENDCOLLECTIVE, Branch, 0x91b).sources({when}).is(convergent);

  ROW(YIELD, Branch, 0x946).sources({when});
  ROW(NANOSLEEP, Branch, 0x15d).sources({when, lateB});
  ROW(BPT, Branch, 0x95c)
      .suffixes({text("TRAP", bitsAt(84, 3))})
      .sources({imm(34, 3).optional()});
  ROW(NOP, None, 0x918);
}

} // namespace

std::vector<Row> buildRows() {
  Builder table;
  for (auto add :
       {addAdditions, addMultiplications, addComparisons, addBitOperations,
        addPredicateOperations, addF32, addF64, addF16, addConversions,
        addWarpOperations, addWideLoadsAndStores, addNarrowLoadsAndStores,
        addAtomics, addOrdering, addControl})
    add(table);
  return table.take();
}

} // namespace coral::isa
