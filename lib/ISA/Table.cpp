//===- Table.cpp - The table, and its rows for integers -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Every SASS instruction is described once, here or in a file beside this one.
// test/ISA/forms.test has nvdisasm decode every row of every chip in every
// form.

#include "TableOperands.h"

namespace coral::isa {
using namespace table;

namespace {

void addAdditions(Builder &table) {
  constexpr Spec sa = a.neg(72), sb = b.neg(63).as(Style::Signed),
                 sc = regC.neg(75);
  const Spec first = u.optional(table.sm < 100),
             second = v.optional(table.sm < 100);
  ROW(IADD3, ALU, 0x10)
      .results({d, first, second})
      .sources({sa, sb, sc})
      .fixed(falseP | falseQ)
      .when(negatesOne<3>)
      .commutes({{3, 4}, {3, 5}, {4, 5}});
  TWIN(UIADD3, 0x90);
  ROW(IADD3_X, ALU, 0x10)
      .suffixes({extended()})
      .results({d, first, second})
      .sources({sa.inverting(), sb.inverting(), sc.inverting(), p, q})
      .when(negatesOne<3>)
      .commutes({{3, 4}, {3, 5}, {4, 5}});
  TWIN(UIADD3_X, 0x90);
  ROW(VIADD, IMAD, 0x36)
      .only(table.sm >= 90)
      .suffixes({text(table.sm >= 120 ? "32" : "")})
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
  wide(ROW(IMAD_HI, Wide, 0x27), "HI", d, sc)
      .only(table.sm >= 75)
      .fixed(falseP);
  wide(ROW(IMAD_HI_X, Wide, 0x27), "HI", d, sc.inverting())
      .only(table.sm >= 75)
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

Field integerComparison() { return oneOf(76, {F, LT, EQ, LE, GT, NE, GE, T}); }

void addComparisons(Builder &table) {
  constexpr Spec sb = b.as(Style::Signed);
  const Field comparison = integerComparison();
  ROW(ISETP, ALU, 0x0c)
      .suffixes({comparison, signedness(73), combine(74)})
      .results({u, v})
      .sources({a, sb, p})
      .fixed(bitsAt(68, 7));
  TWIN(UISETP, 0x8c);
  RowRef upperHalf = ROW(ISETP_EX, ALU, 0x0c)
                         .suffixes({comparison, signedness(73), combine(74),
                                    text("EX", bitsAt(72))})
                         .results({u, v})
                         .sources({a, sb, p});
  TWIN(UISETP_EX, 0x8c).sources({upred(68).neg(71)});
  upperHalf.sources({pred(68).neg(71).optional(table.sm < 80)});
  ROW(SEL, ALU, 0x07).results({d}).sources({a, b, p});
  TWIN(USEL, 0x87);

  unsigned sm = table.sm;
  const Field type = atMostOne(72, 1, {U32, S32, U16x2, S16x2});
  auto extreme = [](RowRef row, const Field &type, Spec result) {
    return row.suffixes({type, flag(RELU, 76)})
        .results({result})
        .commutes({{1, 2}});
  };
  ROW(VIMNMX, ALU, 0x17)
      .named("IMNMX")
      .only(sm >= 75 && sm < 90)
      .suffixes({signedness(73)})
      .results({d})
      .sources({a, sb, p});
  extreme(ROW(VIMNMX, ALU, 0x48), sm < 120 ? type : withDefault(type, "S32"), d)
      .only(sm >= 90)
      .sources({sm == 100 ? a.after("PT, PT") : a, sb, p})
      .fixed(noU | noV);
  UNIFORM(UVIMNMX, 0x4a).only(sm >= 120);
  extreme(ROW(VIMNMX3, ALU, 0x0f), type, d)
      .only(sm >= 90 && sm < 120)
      .sources({a, b, regC, p});
  extreme(ROW(VIADDMNMX, ALU, 0x46), type, d)
      .only(sm >= 90 && sm < 120)
      .sources({a, b.neg(63).with(&Spec::displacedNegBit, 75), c, p});
  ROW(VABSDIFF, ALU, 0x14)
      .only(sm < 120)
      .suffixes({signedness(73)})
      .results({d, carry})
      .sources({a, b, c})
      .commutes({{2, 3}});
  ROW(IABS, ALU, 0x13).results({d}).sources({sb});
  UNIFORM(UIABS, 0x4d).only(sm >= 120);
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

  RowRef gather = ROW(P2R, ALU, 0x03)
                      .suffixes({atMostOne(76, 0, {{B1, 1}, B2, B3})})
                      .results({d})
                      .sources({a.after("PR")});
  TWIN(UP2UR, 0x83)
      .sources({ureg(32).with(&Spec::place, Place::B)})
      .without({RegReg, ConstReg, URegReg})
      .fixed(bitsAt(uniformBit));
  gather.sources({table.sm < 90 ? b.as(Style::Signed) : b});
  ROW(R2P, ALU, 0x04).sources({a.after("PR").swizzled(Swizzles::Byte, 76), b});
}

/// sm_120 handles a pair of registers in one instruction.
void addWideIntegers(Builder &table) {
  bool exists = table.sm >= 120;
  constexpr Spec wa = a.pair(), wb = b.pair().as(Style::Signed);
  constexpr Spec low = imm(24, 32).as(Style::LowWord), high = imm(56, 32);
  const Field wide = text("64");

  ROW(MOV_64, ALU64, 0x02)
      .only(exists)
      .suffixes({wide})
      .results({d.pair()})
      .sources({b.pair()})
      .without({ImmReg})
      .fixed(bitsAt(72, 15) | bitsAt(80));
  ROW(MOV_64_IMM, ALU64, 0x402)
      .only(exists)
      .suffixes({wide})
      .results({d.pair()})
      .sources({low, high});
  UNIFORM(UMOV_64_IMM, 0x482).fixed(bitsAt(uniformBit));
  ROW(UMOV_64, Uniform, 0xc82)
      .only(exists)
      .suffixes({wide})
      .results({ud.pair()})
      .sources({ureg(32).pair()})
      .fixed(bitsAt(80) | bitsAt(uniformBit))
      .is(&Properties::isUniform);

  auto select = [&](RowRef row, Spec result, Specs sources) {
    return row.only(exists)
        .suffixes({wide})
        .results({result.pair()})
        .sources(sources);
  };
  constexpr Spec wideImm = offset(32, 33).as(Style::Signed),
                 wu = ureg(32).pair(), up = upred(87).neg(90);
  select(ROW(SEL_64, ALU64, 0x607), d, {wa, reg(32).reused(1).pair(), p});
  select(ROW(SEL_64, ALU64, 0x407), d, {wa, wideImm, p});
  select(ROW(SEL_64, ALU64, 0xe07), d, {wa, wu, p}).fixed(bitsAt(uniformBit));
  select(ROW(USEL_64, Uniform, 0xc87), ud, {ureg(24).pair(), wu, up})
      .fixed(bitsAt(uniformBit))
      .is(&Properties::isUniform);

  constexpr Spec sa = a.neg(72), sb = b.neg(63).as(Style::Signed);
  auto sum = [&](RowRef row, Spec result) {
    return row.only(exists).results({result, carry}).when(negatesOne<2>);
  };
  sum(ROW(IADD, ALU, 0x35), d).sources({sa, sb}).fixed(falseP);
  sum(ROW(IADD_X, ALU, 0x35), d)
      .suffixes({extended()})
      .sources({sa.inverting(), sb.inverting(), p});
  sum(ROW(IADD_64, ALU64, 0x35), d.pair())
      .suffixes({wide})
      .sources({sa.pair(), sb.pair()})
      .fixed(bitsAt(73) | falseP);
  auto uniformSum = [&](RowRef row, Spec second) {
    row.only(exists)
        .suffixes({wide})
        .results({ud.pair(), upred(81), upred(84)})
        .sources({ureg(24).neg(72).pair(), second, ureg(64).neg(75).pair()})
        .fixed(falseP | falseQ | bitsAt(uniformBit))
        .when(negatesOne<3>)
        .is(&Properties::isUniform);
  };
  uniformSum(ROW(UIADD3_64, Uniform, 0x297), wu.neg(63));
  uniformSum(ROW(UIADD3_64, Uniform, 0x897), imm(32, 32).as(Style::Signed));

  const Field type = oneOf(73, {U64, S64});
  ROW(ISETP_64, ALU64, 0x0c)
      .only(exists)
      .suffixes({integerComparison(), type, combine(74)})
      .results({u, v})
      .sources({wa, wb, p})
      .fixed(bitsAt(68, 7) | bitsAt(80));
  UNIFORM(UISETP_64, 0x8c);
  ROW(IMNMX_64, ALU64, 0x17)
      .only(exists)
      .suffixes({type})
      .results({d.pair().after("PT, PT")})
      .sources({wa, wb, p.before("!PT")})
      .fixed(bitsAt(74) | falseQ | noU | noV);
}

} // namespace

std::vector<Row> buildRows(const Chip &chip) {
  Builder table(chip);
  for (auto add : {addAdditions, addMultiplications, addComparisons,
                   addBitOperations, addPredicateOperations, addWideIntegers,
                   addFloatRows, addMemoryRows, addControlRows})
    add(table);
  return table.finish();
}

} // namespace coral::isa
