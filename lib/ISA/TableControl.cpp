//===- TableControl.cpp - The rows for the warp and control flow ----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "TableOperands.h"

namespace coral::isa::table {
namespace {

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
  ROW(R2UR, ToUniform, table.sm >= 90 ? 0x2ca : 0x3c2)
      .results({ud, u.optional()})
      .sources({table.sm >= 90 ? a : lateA})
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
      .only(table.sm >= 80)
      .suffixes({atMostOne(78, 0, {AND, OR, XOR, SUM, MIN, MAX}),
                 atMostOne(73, 0, {U32, S32})})
      .results({ud})
      .sources({lateA})
      .is(convergent);
  ROW(CREDUX, ToUniform, 0x2cc)
      .only(table.sm == 100)
      .suffixes({oneOf(78, {MAX, {MIN, 2}}), atMostOne(73, 0, {U32, S32})})
      .results({ud})
      .sources({a})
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

void addOrdering(Builder &table) {
  constexpr auto fence = &Properties::isFence;
  const Field deferred =
      table.sm >= 80 ? text("DEFER_BLOCKING", bitsAt(80)) : text("");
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
  ROW(CGAERRBAR, Memory, 0x5ab).only(table.sm >= 90).is(fence);
  ROW(CCTL, Memory, 0x98f)
      .suffixes({text("IVALL", bitsAt(87, 4))})
      .fixed(bitsAt(24, 255))
      .is(fence);
  ROW(ACQBULK, None, 0x82e).only(table.sm >= 90).is(fence);
  ROW(PREEXIT, None, 0x82d).only(table.sm >= 90).is(fence);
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
  unsigned sm = table.sm;
  const Spec target(OperandKind::Target, 34, sm >= 90 ? 0 : 48, Place::Branch);
  const Spec lanes =
      sm < 80 ? Spec(OperandKind::UReg, 0, 0, Place::Absent).optional()
              : ureg(24).neg(sm >= 100 ? 82 : 30).inverting();

  ROW(BRA, Branch, 0x947)
      .suffixes({flag(Uniform, 32)})
      .sources({when, target})
      .is(branch);
  auto uniformBranch = [&](RowRef row, const Field &mode, Spec operand) {
    return row.suffixes({mode})
        .sources({when, operand, target})
        .fixed(bitsAt(uniformBit, sm >= 80))
        .is(branch);
  };
  uniformBranch(ROW(BRA_DIV, Branch, 0x947), text("DIV", bitsAt(32, 2)), lanes)
      .is(convergent);
  uniformBranch(ROW(BRA_CONV, Branch, 0x947), text("CONV", bitsAt(32, 3)),
                lanes)
      .is(convergent);
  uniformBranch(ROW(BRA_U, Branch, 0x547), text("U", bitsAt(32)),
                upred(24).neg(27))
      .only(sm >= 90);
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

  const Field kind =
      sm >= 100 ? atMostOne(72, 0, {{RELIABLE, 1}, RECONVERGENT}) : text("");
  ROW(BSSY, Branch, 0x945)
      .suffixes({kind})
      .results({barrier})
      .sources({when, Spec(OperandKind::Target, 34, 30)})
      .predicateFirst()
      .is(convergent);
  ROW(BSYNC, Branch, 0x941)
      .suffixes({kind})
      .sources({when, barrier})
      .is(convergent);
  ROW(BREAK, Branch, 0x942)
      .suffixes({sm >= 100 ? flag(RELIABLE, 72) : text("")})
      .sources({when, barrier})
      .is(convergent);
  constexpr Spec state = barrier.at(24);
  ROW(BMOV, Branch, 0x356)
      .suffixes({text("32")})
      .results({state})
      .sources({reg(32)})
      .is(convergent);
  ROW(BMOV_CLEAR, Branch, 0x355)
      .suffixes({text("32.CLEAR", bitsAt(84))})
      .results({d})
      .sources({state})
      .is(convergent);

  ROW(WARPSYNC, Branch, 0x348)
      .suffixes({sm >= 80 ? flag(EXCLUSIVE, sm >= 90 ? 85 : 86) : text("")})
      .sources({when, sm >= 90 ? lateA : reg(32)})
      .is(convergent);
  ROW(WARPSYNC, Branch, 0x948)
      .only(sm < 90)
      .sources({when, imm(32, 32)})
      .is(convergent);
  ROW(WARPSYNC_ALL, Branch, 0x948)
      .only(sm >= 90)
      .suffixes({text("ALL")})
      .sources({when})
      .is(convergent);
  ROW(WARPSYNC_COLLECTIVE, Branch, 0x348)
      .only(sm >= 90)
      .suffixes({text("COLLECTIVE", bitsAt(86))})
      .sources({when, lateA, target})
      .is(convergent);
  ROW(WARPSYNC_COLLECTIVE, Branch, 0x948)
      .only(sm >= 90)
      .suffixes({text("COLLECTIVE", bitsAt(86)), required(ALL)})
      .sources({when, Spec(OperandKind::Reg, 0, 0, Place::Absent).optional(),
                target})
      .is(convergent);
  ROW(ENDCOLLECTIVE, Branch, 0x91b)
      .only(sm >= 90)
      .sources({when})
      .is(convergent);

  ROW(YIELD, Branch, 0x946).sources({when});
  ROW(NANOSLEEP, Branch, 0x15d).sources({when, lateB});
  ROW(BPT, Branch, 0x95c)
      .suffixes({text("TRAP", bitsAt(84, 3))})
      .sources({imm(34, 3).optional()});
  ROW(NOP, None, 0x918);
}

} // namespace

void addControlRows(Builder &table) {
  addWarpOperations(table);
  addOrdering(table);
  addControl(table);
}

} // namespace coral::isa::table
