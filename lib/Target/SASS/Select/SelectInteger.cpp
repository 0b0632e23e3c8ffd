//===- SelectInteger.cpp - Selects integer operations ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Types wider than a word work on any number of words, since LLVM's loop passes
// make widths such as 33 and 65.

#include "IR/Legality.h"
#include "Select/Selector.h"

#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/IR/PatternMatch.h"

using namespace coral;
using namespace coral::sass;
using namespace llvm::PatternMatch;
using llvm::Instruction;

static const Operand zero = Operand::zero();

static Mod getSignedness(bool isSigned) {
  return isSigned ? Mod::S32 : Mod::U32;
}

Parts Selector::extend(llvm::Value *value, bool isSigned, unsigned words) {
  unsigned bits = layout.getTypeSizeInBits(value->getType());
  Parts parts = get(value);
  Operand &top = parts.back();
  if (bits == 1)
    top = select(top, Operand::imm(isSigned ? UINT32_MAX : 1), zero);
  else if (bits % 32 && top.isImm())
    top = Operand::imm(
        isSigned ? uint32_t(llvm::SignExtend32(top.words[0], bits % 32))
                 : top.getBits() & llvm::maxUIntN(bits % 32));
  else if (bits % 32 && isSigned)
    top = compute(Opcode::SGXT, {}, {top, Operand::imm(bits % 32)});
  else if (bits % 32)
    top = logic(tableA & tableB, top, Operand::imm(llvm::maxUIntN(bits % 32)));
  parts.resize(words, isSigned && words > parts.size()
                          ? shiftByConstant({top}, -31, true)[0]
                          : zero);
  return parts;
}

Parts Selector::addWide(const Parts &a, const Parts &b, bool subtract) {
  Parts sum;
  Operand carry;
  for (auto [x, y] : llvm::zip(a, b)) {
    bool isLast = sum.size() + 1 == a.size();
    if (carry.isNone() && (isLast || y.isZero() || (x.isZero() && !subtract))) {
      sum.push_back(add(x, subtract && !y.isZero() ? -y : y));
      continue;
    }
    // With a carry coming in, negation means the bitwise complement.
    Operand addend = !subtract                      ? y
                     : !carry.isNone() && y.isImm() ? Operand::imm(~y.words[0])
                                                    : -y;
    Inst &inst = carry.isNone()
                     ? emit(Opcode::IADD3, {}, {x, addend, zero})
                     : emit(Opcode::IADD3_X, {},
                            {x, addend, zero, carry, Operand::never()});
    sum.push_back(define(inst));
    if (!isLast)
      carry = define(inst, 1);
  }
  return sum;
}

Parts Selector::multiplyWide(const Parts &a, const Parts &b) {
  size_t words = a.size();
  Parts product(words, zero);
  for (size_t column = 0; column < words; ++column)
    for (size_t row = 0; row <= column; ++row) {
      const Operand &x = a[row], &y = b[column - row];
      if (column + 1 == words) {
        product.back() = multiply(x, y, product.back());
      } else if (!x.isZero() && !y.isZero()) {
        Parts term(words, zero);
        llvm::copy(computeParts(Opcode::IMAD_WIDE, {Mod::U32}, {x, y, zero}),
                   term.begin() + column);
        product = addWide(product, term);
      }
    }
  return product;
}

Parts Selector::shiftByConstant(const Parts &a, int leftBy, bool isSigned) {
  auto shiftRight = [&](Operand word, unsigned count, bool arithmetic) {
    if (word.isImm())
      return Operand::imm(arithmetic ? uint32_t(int32_t(word.words[0]) >> count)
                                     : word.words[0] >> count);
    return compute(Opcode::SHF, {Mod::R, getSignedness(arithmetic), Mod::HI},
                   {zero, Operand::imm(count), word});
  };
  int words = a.size();
  auto wordAt = [&](int index) {
    if (index >= words && isSigned)
      return shiftRight(a.back(), 31, true);
    return index >= 0 && index < words ? a[index] : zero;
  };
  Parts result;
  for (int index = 0; index < words; ++index) {
    int firstBit = 32 * index - leftBy, from = firstBit >> 5;
    unsigned count = firstBit & 31;
    Operand low = wordAt(from);
    if (count == 0 || from >= words)
      result.push_back(low);
    else if (from + 1 == words || wordAt(from + 1).isZero())
      result.push_back(shiftRight(low, count, isSigned && from + 1 == words));
    else if (low.isZero())
      result.push_back(
          multiply(wordAt(from + 1), Operand::imm(1U << (32 - count))));
    else
      result.push_back(compute(Opcode::SHF, {Mod::R, Mod::U64},
                               {low, Operand::imm(count), wordAt(from + 1)}));
  }
  return result;
}

Parts Selector::selectShift(Instruction &inst) {
  unsigned words = countWords(inst.getType());
  bool isLeft = inst.getOpcode() == Instruction::Shl,
       isSigned = inst.getOpcode() == Instruction::AShr;
  Parts a = isLeft ? getWords(inst.getOperand(0))
                   : extend(inst.getOperand(0), isSigned, words);
  llvm::Value *amount = inst.getOperand(1);
  if (auto *constant = llvm::dyn_cast<llvm::ConstantInt>(amount)) {
    int count = constant->getLimitedValue(32ULL * words);
    return shiftByConstant(a, isLeft ? count : -count, isSigned);
  }
  if (words > 2)
    return refuse("a variable shift of more than 64 bits is not supported",
                  inst.getType());

  Modifiers direction = {isLeft ? Mod::L : Mod::R};
  if (llvm::Value *unmasked;
      inst.getType()->isIntegerTy(32) &&
      match(amount, m_And(m_Value(unmasked), m_SpecificInt(31)))) {
    amount = unmasked;
    direction.add(Mod::W);
  }
  Operand count = extend(amount, false, 1)[0];
  Operand outer =
      isLeft
          ? compute(Opcode::SHF, direction | Mod::U32, {a[0], count, zero})
          : compute(Opcode::SHF, direction | getSignedness(isSigned) | Mod::HI,
                    {zero, count, a.back()});
  if (words == 1)
    return {outer};
  if (isLeft)
    return {outer, compute(Opcode::SHF, {Mod::L, Mod::U64, Mod::HI},
                           {a[0], count, a[1]})};
  return {compute(Opcode::SHF, {Mod::R, isSigned ? Mod::S64 : Mod::U64},
                  {a[0], count, a[1]}),
          outer};
}

Parts Selector::selectLogic(Instruction &inst, uint8_t table) {
  Parts result;
  for (auto [a, b] :
       llvm::zip(get(inst.getOperand(0)), get(inst.getOperand(1)))) {
    if (inst.getType()->isIntegerTy(1))
      result.push_back(predicateLogic(table, a, b));
    else if (a.isZero() || b.isZero())
      result.push_back(inst.getOpcode() == Instruction::And ? zero
                       : a.isZero()                         ? b
                                                            : a);
    else
      result.push_back(logic(table, a, b));
  }
  return result;
}

static Mod getRelation(llvm::CmpInst::Predicate predicate) {
  using llvm::ICmpInst;
  if (ICmpInst::isEquality(predicate))
    return predicate == ICmpInst::ICMP_EQ ? Mod::EQ : Mod::NE;
  if (ICmpInst::isLT(predicate) || ICmpInst::isLE(predicate))
    return ICmpInst::isLT(predicate) ? Mod::LT : Mod::LE;
  return ICmpInst::isGT(predicate) ? Mod::GT : Mod::GE;
}

Operand Selector::compareWide(llvm::CmpInst::Predicate predicate,
                              llvm::Value *a, llvm::Value *b) {
  bool isSigned = llvm::CmpInst::isSigned(predicate);
  unsigned words = countWords(a->getType());
  // The sign is in the top word.
  if (words > 1 &&
      ((predicate == llvm::ICmpInst::ICMP_SLT && match(b, m_Zero())) ||
       (predicate == llvm::ICmpInst::ICMP_SGT && match(b, m_AllOnes()))))
    return compare({predicate == llvm::ICmpInst::ICMP_SLT ? Mod::LT : Mod::GE},
                   extend(a, true, words).back(), zero);
  Operand result;
  for (auto [index, x, y] : llvm::enumerate(extend(a, isSigned, words),
                                            extend(b, isSigned, words))) {
    Modifiers modifiers = {getRelation(predicate),
                           getSignedness(isSigned && index + 1 == words),
                           Mod::AND};
    if (index == 0)
      result = compare(modifiers, x, y);
    else if (x != y)
      result = compute(Opcode::ISETP_EX, modifiers,
                       {x, y, Operand::always(), result});
  }
  return result;
}

Parts Selector::selectMinMax(llvm::MinMaxIntrinsic &call) {
  llvm::Value *a = call.getLHS(), *b = call.getRHS();
  if (countWords(call.getType()) == 1)
    return fromWords(
        {compute(Opcode::VIMNMX, {getSignedness(call.isSigned())},
                 {extend(a, call.isSigned(), 1)[0],
                  extend(b, call.isSigned(), 1)[0],
                  Operand::imm(llvm::ICmpInst::isLT(call.getPredicate()))})},
        call.getType());
  // Every array length is a size, shifted and clamped to a word.
  if (call.getType()->isIntegerTy(64) &&
      match(&call, m_UMin(m_Value(), m_SpecificInt(UINT32_MAX)))) {
    llvm::Value *size = a;
    uint64_t shift = 0;
    if (!match(a, m_LShr(m_Value(size), m_ConstantInt(shift))) || shift >= 32)
      std::tie(size, shift) = std::pair(a, 0);
    Operand fits = compare({Mod::LT, Mod::U32}, get(size)[1],
                           Operand::imm(uint64_t(1) << shift));
    return {select(fits, getOne(a), Operand::imm(UINT32_MAX)), zero};
  }
  Operand takeFirst = compareWide(call.getPredicate(), a, b);
  Parts result;
  for (auto [x, y] : llvm::zip(get(a), get(b)))
    result.push_back(select(takeFirst, x, y));
  return result;
}

Selector::Selected Selector::selectIntegerIntrinsic(llvm::IntrinsicInst &call) {
  namespace Intrinsic = llvm::Intrinsic;
  if (auto *minMax = llvm::dyn_cast<llvm::MinMaxIntrinsic>(&call))
    return selectMinMax(*minMax);
  if (!call.getType()->isIntegerTy(32))
    return std::nullopt;
  auto word = [&](unsigned index) { return getOne(call.getArgOperand(index)); };
  // FLO gives -1 for zero, so this gives 32.
  auto countLeadingZeros = [&](Operand x) {
    return Parts{add(-compute(Opcode::FLO, {Mod::U32}, x), Operand::imm(31))};
  };
  switch (call.getIntrinsicID()) {
  case Intrinsic::abs:
    return computeParts(Opcode::IABS, {}, word(0));
  case Intrinsic::ctpop:
    return computeParts(Opcode::POPC, {}, word(0));
  case Intrinsic::bitreverse:
    return computeParts(Opcode::BREV, {}, word(0));
  case Intrinsic::bswap:
    return computeParts(Opcode::PRMT, {},
                        {word(0), Operand::imm(0x0123), zero});
  case Intrinsic::ctlz:
    return countLeadingZeros(word(0));
  case Intrinsic::cttz:
    return countLeadingZeros(compute(Opcode::BREV, {}, word(0)));
  case Intrinsic::fshl:
    return computeParts(Opcode::SHF, {Mod::L, Mod::W, Mod::U32, Mod::HI},
                        {word(1), word(2), word(0)});
  case Intrinsic::fshr:
    return computeParts(Opcode::SHF, {Mod::R, Mod::W, Mod::U32},
                        {word(1), word(2), word(0)});
  default:
    return std::nullopt;
  }
}

Selector::Selected Selector::selectInteger(Instruction &inst) {
  llvm::Type *type = inst.getType();
  auto words = [&](unsigned index) { return getWords(inst.getOperand(index)); };
  switch (inst.getOpcode()) {
  case Instruction::Add:
  case Instruction::Sub:
    return fromWords(
        addWide(words(0), words(1), inst.getOpcode() == Instruction::Sub),
        type);
  case Instruction::Mul: {
    llvm::Value *a, *b;
    if (type->isIntegerTy(64) &&
        match(&inst, m_Mul(m_SExt(m_Value(a)), m_SExt(m_Value(b)))) &&
        countWords(a->getType()) == 1 && countWords(b->getType()) == 1)
      return computeParts(Opcode::IMAD_WIDE, {},
                          {words(0)[0], words(1)[0], zero});
    return fromWords(multiplyWide(words(0), words(1)), type);
  }
  case Instruction::And: {
    llvm::Value *word;
    uint64_t shift;
    if (type->isIntegerTy(32) &&
        match(&inst,
              m_And(m_OneUse(m_LShr(m_Value(word), m_ConstantInt(shift))),
                    m_SpecificInt(0xff))) &&
        (shift == 8 || shift == 16))
      return computeParts(
          Opcode::PRMT, {},
          {getOne(word), Operand::imm(0x4440 + shift / 8), zero});
    return selectLogic(inst, tableA & tableB);
  }
  case Instruction::Or:
    // As a sum it can absorb the shift that made room for the low bits.
    if (type->isIntegerTy(32) &&
        match(&inst, m_c_DisjointOr(m_OneUse(m_Shl(m_Value(), m_ConstantInt())),
                                    m_Value())))
      return addWide(words(0), words(1));
    return selectLogic(inst, tableA | tableB);
  case Instruction::Xor:
    return selectLogic(inst, tableA ^ tableB);
  case Instruction::Shl:
  case Instruction::LShr:
  case Instruction::AShr:
    return fromWords(selectShift(inst), type);
  case Instruction::ICmp:
    return Parts{compareWide(llvm::cast<llvm::ICmpInst>(inst).getPredicate(),
                             inst.getOperand(0), inst.getOperand(1))};
  case Instruction::Trunc:
    return fromWords(Parts(ArrayRef(words(0)).take_front(countWords(type))),
                     type);
  case Instruction::ZExt:
  case Instruction::SExt:
  case Instruction::PtrToInt:
  case Instruction::IntToPtr:
    return fromWords(extend(inst.getOperand(0),
                            inst.getOpcode() == Instruction::SExt,
                            countWords(type)),
                     type);
  default:
    auto *call = llvm::dyn_cast<llvm::IntrinsicInst>(&inst);
    return call ? selectIntegerIntrinsic(*call) : std::nullopt;
  }
}
