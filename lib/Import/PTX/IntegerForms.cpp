//===- IntegerForms.cpp - Integer, bit and data movement instructions -----===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Emitter.h"

using namespace llvm;

namespace coral::ptx {

static unsigned getWidth(Value *value) {
  return value->getType()->getIntegerBitWidth();
}

static Constant *like(Value *value, int64_t number) {
  return ConstantInt::getSigned(value->getType(), number);
}

static Value *widen(Emitter &e, Value *value) {
  return e.CreateIntCast(value, value->getType()->getExtendedType(),
                         e.isSigned());
}

static Value *atMost(Emitter &e, Value *value, unsigned most) {
  if (auto *known = dyn_cast<ConstantInt>(value))
    return like(value, known->getLimitedValue(most));
  return e.CreateBinaryIntrinsic(Intrinsic::umin, value, like(value, most));
}

/// Clamps a wider signed number to a type, and narrows it.
static Value *saturate(Emitter &e, Value *value, DataType type) {
  int64_t least = type.isSigned() ? minIntN(type.bits) : 0;
  int64_t most = type.isSigned() ? maxIntN(type.bits) : maxUIntN(type.bits);
  value = e.CreateBinaryIntrinsic(Intrinsic::smin, value, like(value, most));
  return e.CreateTrunc(
      e.CreateBinaryIntrinsic(Intrinsic::smax, value, like(value, least)),
      e.getIntNTy(type.bits));
}

//===----------------------------------------------------------------------===//
// Arithmetic
//===----------------------------------------------------------------------===//

/// With `.sat`, `.cc` or the carry that an opcode ending in 'c' takes in. As in
/// the hardware, the flag after a subtraction is set if nothing was borrowed.
static Value *sum(Emitter &e, Value *a, Value *b) {
  bool subtracts = e.getOpcode().starts_with("sub"),
       takesCarry = e.getOpcode().ends_with("c");
  if (e.has("sat"))
    return e.CreateBinaryIntrinsic(
        subtracts ? Intrinsic::ssub_sat : Intrinsic::sadd_sat, a, b);
  Value *result = subtracts ? e.CreateSub(a, b) : e.CreateAdd(a, b);
  if (!takesCarry && !e.has("cc"))
    return result;
  Value *overflows =
      subtracts ? e.CreateICmpULT(a, b) : e.CreateICmpULT(result, a);
  if (takesCarry) {
    Value *in = subtracts ? e.CreateNot(e.readCarry()) : e.readCarry();
    overflows = e.CreateOr(
        overflows,
        e.CreateAnd(in, e.CreateICmpEQ(result, like(a, subtracts ? 0 : -1))));
    result = e.CreateAdd(result, e.CreateIntCast(in, a->getType(), subtracts));
  }
  if (e.has("cc"))
    e.writeCarry(subtracts ? e.CreateNot(overflows) : overflows);
  return result;
}

static Value *add(Emitter &e, Values x) { return sum(e, x[0], x[1]); }

static Value *multiply(Emitter &e, Values x) {
  bool isShort = e.getOpcode().ends_with("24");
  auto factor = [&](Value *value) {
    return isShort ? e.CreateIntCast(e.extract(value, 0, 24), value->getType(),
                                     e.isSigned())
                   : value;
  };
  Value *a = factor(x[0]), *b = factor(x[1]);
  if (e.has("lo"))
    return e.CreateMul(a, b);
  Value *whole = e.CreateMul(widen(e, a), widen(e, b));
  return e.has("wide")
             ? whole
             : e.extract(whole, isShort ? 16 : getWidth(a), getWidth(a));
}

static Value *multiplyAdd(Emitter &e, Values x) {
  return sum(e, multiply(e, x), x[2]);
}

static Value *divide(Emitter &e, Values x) {
  using Op = Instruction;
  // Division by zero gives some value, where LLVM would give poison.
  return e.CreateFreeze(e.CreateBinOp(
      e.getOpcode() == "div" ? (e.isSigned() ? Op::SDiv : Op::UDiv)
                             : (e.isSigned() ? Op::SRem : Op::URem),
      x[0], x[1]));
}

static Value *pickExtreme(Emitter &e, bool isMin, bool isSigned, Value *a,
                          Value *b) {
  return e.CreateBinaryIntrinsic(
      isMin ? (isSigned ? Intrinsic::smin : Intrinsic::umin)
            : (isSigned ? Intrinsic::smax : Intrinsic::umax),
      a, b);
}

static Value *extreme(Emitter &e, Values x) {
  Value *result =
      pickExtreme(e, e.getOpcode() == "min", e.isSigned(), x[0], x[1]);
  return e.has("relu") ? pickExtreme(e, false, true, result, like(result, 0))
                       : result;
}

static Value *distance(Emitter &e, bool isSigned, Value *a, Value *b) {
  return e.CreateSub(pickExtreme(e, false, isSigned, a, b),
                     pickExtreme(e, true, isSigned, a, b));
}

static Value *getLane(Emitter &e, Value *word, unsigned index, unsigned bits,
                      DataType type) {
  return e.CreateIntCast(e.extract(word, index * bits, bits), e.getInt32Ty(),
                         type.isSigned());
}

static Value *dotProduct(Emitter &e, Values x) {
  unsigned count = e.getOpcode() == "dp4a" ? 4 : 2;
  Value *total = x[2];
  for (unsigned i = 0; i < count; ++i)
    total = e.CreateAdd(
        e.CreateMul(getLane(e, x[0], i, 32 / count, e.getType(0)),
                    getLane(e, x[1], e.has("hi") ? i + 2 : i, 8, e.getType(1))),
        total);
  return total;
}

static CmpInst::Predicate getOrder(Emitter &e) {
  static constexpr std::tuple<StringLiteral, StringLiteral, CmpInst::Predicate>
      orders[] = {{"lt", "lo", CmpInst::ICMP_ULT},
                  {"le", "ls", CmpInst::ICMP_ULE},
                  {"gt", "hi", CmpInst::ICMP_UGT},
                  {"ge", "hs", CmpInst::ICMP_UGE}};
  for (auto [name, unsignedName, order] : orders)
    if (e.has(name) || e.has(unsignedName))
      return e.has(name) && (e.getLastType().isSigned() ||
                             e.getOpcode().starts_with("vset"))
                 ? ICmpInst::getSignedPredicate(order)
                 : order;
  return e.has("eq") ? CmpInst::ICMP_EQ : CmpInst::ICMP_NE;
}

Value *compareIntegers(Emitter &e, Value *a, Value *b) {
  return e.CreateICmp(getOrder(e), a, b);
}

//===----------------------------------------------------------------------===//
// Bits
//===----------------------------------------------------------------------===//

/// The count has 32 bits, and may exceed the width.
static Value *shift(Emitter &e, Instruction::BinaryOps kind, Value *value,
                    Value *count) {
  unsigned width = getWidth(value);
  if (kind == Instruction::AShr)
    return e.CreateAShr(value, e.CreateZExtOrTrunc(atMost(e, count, width - 1),
                                                   value->getType()));
  return e.CreateSelect(
      e.CreateICmpULT(count, e.getInt32(width)),
      e.CreateBinOp(kind, value, e.CreateZExtOrTrunc(count, value->getType())),
      like(value, 0));
}

static Value *shiftRight(Emitter &e, Values x) {
  return shift(e, e.isSigned() ? Instruction::AShr : Instruction::LShr, x[0],
               x[1]);
}

static Value *funnelShift(Emitter &e, Values x) {
  Value *wrapped = e.CreateIntrinsic(
      e.getInt32Ty(), e.has("l") ? Intrinsic::fshl : Intrinsic::fshr,
      {x[1], x[0], x[2]});
  if (e.has("wrap"))
    return wrapped;
  return e.CreateSelect(e.CreateICmpULT(x[2], e.getInt32(32)), wrapped,
                        x[e.has("l") ? 0 : 1]);
}

/// `length` ones from `start` on, as far as they fit.
static Value *makeMask(Emitter &e, Value *model, Value *start, Value *length) {
  return shift(e, Instruction::Shl,
               e.CreateNot(shift(e, Instruction::Shl, like(model, -1), length)),
               start);
}

/// Extends the low `length` bits by the instruction's signedness.
static Value *keepLowBits(Emitter &e, Value *value, Value *length) {
  if (!e.isSigned())
    return e.CreateAnd(value, makeMask(e, value, e.getInt32(0), length));
  Value *spare = e.CreateSub(e.getInt32(getWidth(value)),
                             atMost(e, length, getWidth(value)));
  return shift(e, Instruction::AShr, shift(e, Instruction::Shl, value, spare),
               spare);
}

/// A position or a length of a bit field.
static Value *getFieldBound(Emitter &e, Value *bound) {
  return e.getType().bits == 32 ? e.CreateAnd(bound, 0xff) : bound;
}

static Value *extractField(Emitter &e, Values x) {
  return keepLowBits(e, shiftRight(e, {x[0], getFieldBound(e, x[1])}),
                     getFieldBound(e, x[2]));
}

static Value *insertField(Emitter &e, Values x) {
  Value *start = getFieldBound(e, x[2]),
        *mask = makeMask(e, x[0], start, getFieldBound(e, x[3]));
  return e.CreateOr(e.CreateAnd(shift(e, Instruction::Shl, x[0], start), mask),
                    e.CreateAnd(x[1], e.CreateNot(mask)));
}

static Value *wrapOrKeep(Emitter &e, Value *count) {
  return e.has("wrap") ? e.CreateAnd(count, 31) : count;
}

static Value *countLeadingZeros(Emitter &e, Values x) {
  return e.CreateTrunc(
      e.CreateBinaryIntrinsic(Intrinsic::ctlz, x[0], e.getFalse()),
      e.getInt32Ty());
}

static Value *countOnes(Emitter &e, Values x) {
  return e.CreateTrunc(e.CreateUnaryIntrinsic(Intrinsic::ctpop, x[0]),
                       e.getInt32Ty());
}

static Value *findHighestBit(Emitter &e, Values x) {
  unsigned top = getWidth(x[0]) - 1;
  Value *bits =
      e.isSigned() ? e.CreateXor(x[0], e.CreateAShr(x[0], top)) : x[0];
  Value *zeros = countLeadingZeros(e, bits);
  return e.has("shiftamt")
             ? e.CreateSelect(e.CreateIsNull(bits), like(zeros, -1), zeros)
             : e.CreateSub(e.getInt32(top), zeros);
}

/// Counts set bits upwards from the base, or downwards in the mirror image.
static Value *findNthBit(Emitter &e, Values x) {
  Value *isDown = e.CreateIsNeg(x[2]), *zero = e.getInt32(0);
  Value *base = e.CreateSelect(isDown, e.CreateSub(e.getInt32(31), x[1]), x[1]);
  Value *bits = e.CreateAnd(
      e.CreateSelect(isDown,
                     e.CreateUnaryIntrinsic(Intrinsic::bitreverse, x[0]), x[0]),
      makeMask(
          e, zero, base,
          e.CreateSelect(e.CreateIsNull(x[2]), e.getInt32(1), e.getInt32(32))));
  Value *wanted =
      pickExtreme(e, false, false,
                  e.CreateBinaryIntrinsic(Intrinsic::abs, x[2], e.getFalse()),
                  e.getInt32(1));
  Value *position = zero;
  for (unsigned step = 16; step; step /= 2) {
    Value *next = e.CreateOr(position, step);
    Value *below =
        countOnes(e, e.CreateAnd(bits, makeMask(e, zero, zero, next)));
    position = e.CreateSelect(e.CreateICmpULT(below, wanted), next, position);
  }
  return e.CreateSelect(
      e.CreateICmpULT(countOnes(e, bits), wanted), like(zero, -1),
      e.CreateSelect(isDown, e.CreateXor(position, 31), position));
}

/// Splits a truth table of `inputs` on the first, which leaves few operations.
static Value *applyTable(Emitter &e, unsigned table, Values inputs) {
  if (inputs.empty())
    return e.getInt32(-table);
  unsigned half = 1U << (inputs.size() - 1), low = table & maxUIntN(half),
           high = table >> half;
  Value *whenClear = applyTable(e, low, inputs.drop_front());
  return low == high
             ? whenClear
             : e.CreateXor(
                   whenClear,
                   e.CreateAnd(inputs[0],
                               applyTable(e, low ^ high, inputs.drop_front())));
}

static Value *logic3(Emitter &e, Values x) {
  auto *table = dyn_cast<ConstantInt>(x[3]);
  if (!table || table->uge(256))
    return e.fail("needs a constant table from 0 to 255");
  return applyTable(e, table->getZExtValue(), x.take_front(3));
}

static Value *permute(Emitter &e, Values x) {
  // The selectors that each mode means by 3, 2, 1 and 0.
  static constexpr std::pair<StringLiteral, uint64_t> modes[] = {
      {"f4e", 0x6543'5432'4321'3210}, {"b4e", 0x0123'7012'6701'5670},
      {"rc8", 0x3333'2222'1111'0000}, {"ecl", 0x3333'3222'3211'3210},
      {"ecr", 0x3210'2210'1110'0000}, {"rc16", 0x3232'1010'3232'1010}};
  Value *selector = x[2];
  for (auto [name, selectors] : modes)
    if (e.has(name))
      selector = e.extract(
          e.CreateLShr(e.getInt64(selectors),
                       e.CreateZExt(e.CreateShl(e.CreateAnd(x[2], 3), 4),
                                    e.getInt64Ty())),
          0, 32);
  return e.CreateIntrinsic(Intrinsic::nvvm_prmt,
                           {x[0], x[1], e.CreateAnd(selector, 0xffff)});
}

//===----------------------------------------------------------------------===//
// Moves and packing
//===----------------------------------------------------------------------===//

/// `mov.b64 d, {a, b}` packs, and `mov.b64 {a, b}, d` unpacks.
static Value *move(Emitter &e, Values) {
  const Operand &to = e.getOperands()[0], &from = e.getOperands()[1];
  DataType type = e.getType();
  auto getPart = [&](const Operand &operand) {
    size_t count =
        operand.kind == Operand::Vector ? operand.elements.size() : 1;
    if (!isPowerOf2_64(count) || (count > 1 && count * 8 > type.bits)) {
      e.fail(operand.location,
             "these elements do not divide " + Twine(type.bits) + " bits");
      count = 1;
    }
    return std::pair(count == 1 ? type : DataType::ofBits(type.bits / count),
                     e.getLanes(operand, count));
  };
  unsigned lanes = e.getVectorSize();
  auto [sourceType, sources] =
      lanes > 1 ? std::pair(type, e.getLanes(from, lanes)) : getPart(from);
  auto [targetType, targets] =
      lanes > 1 ? std::pair(type, e.getLanes(to, lanes)) : getPart(to);
  SmallVector<Value *, 4> values;
  for (const Operand &source : sources)
    values.push_back(e.read(source, sourceType));
  Value *whole = values.size() == 1 || values.size() == targets.size()
                     ? values[0]
                     : e.pack(values);
  for (auto [index, target] : enumerate(targets))
    e.write(target,
            values.size() == targets.size()
                ? values[index]
                : e.extract(whole, index * targetType.bits, targetType.bits));
  return nullptr;
}

static Value *packSaturated(Emitter &e, Values x) {
  DataType type = e.getType();
  Value *pair =
      e.CreateZExt(e.pack({saturate(e, x[1], type), saturate(e, x[0], type)}),
                   e.getInt32Ty());
  return x.size() == 2 ? pair
                       : e.CreateOr(e.CreateShl(x[2], 2 * type.bits), pair);
}

//===----------------------------------------------------------------------===//
// Video instructions, without operand selectors
//===----------------------------------------------------------------------===//

/// On signed numbers that are wide enough for the exact result.
static Value *computeVideo(Emitter &e, Value *a, Value *b) {
  StringRef name = e.getOpcode().drop_front().rtrim("24");
  if (name == "shl" || name == "shr") {
    Value *count = atMost(e, wrapOrKeep(e, b), 32);
    // The hardware keeps 34 bits.
    return name == "shr" ? e.CreateAShr(a, count)
                         : e.CreateSExt(e.extract(e.CreateShl(a, count), 0, 34),
                                        a->getType());
  }
  if (name == "min" || name == "max")
    return pickExtreme(e, name == "min", true, a, b);
  if (name == "absdiff")
    return distance(e, true, a, b);
  if (name == "set")
    return e.CreateZExt(compareIntegers(e, a, b), a->getType());
  Value *total = name == "sub" ? e.CreateSub(a, b) : e.CreateAdd(a, b);
  return name == "avrg"
             ? e.CreateAShr(
                   e.CreateAdd(total, e.CreateZExt(e.CreateIsNotNeg(total),
                                                   a->getType())),
                   1)
             : total;
}

static DataType getFirstSourceType(Emitter &e) {
  return e.getType(e.getOpcode().starts_with("vset") ? 0 : 1);
}

static Value *scalarVideo(Emitter &e, Values x) {
  auto extend = [&](Value *value, DataType type) {
    return e.CreateIntCast(value, e.getInt64Ty(), type.isSigned());
  };
  Value *result = computeVideo(e, extend(x[0], getFirstSourceType(e)),
                               extend(x[1], e.getLastType()));
  if (e.has("sat"))
    result = extend(saturate(e, result, e.getType()), e.getType());
  if (x.size() == 3) {
    Value *other = extend(x[2], e.getOpcode() == "vset" ? DataType::ofBits(32)
                                                        : e.getType());
    result = e.has("add") ? e.CreateAdd(result, other)
                          : pickExtreme(e, e.has("min"), true, result, other);
  }
  return e.CreateTrunc(result, e.getInt32Ty());
}

static Value *packedVideo(Emitter &e, Values x) {
  unsigned count = e.getOpcode().back() - '0', bits = 32 / count;
  SmallVector<Value *, 4> lanes;
  Value *total = x[2];
  for (unsigned i = 0; i < count; ++i) {
    Value *lane =
        computeVideo(e, getLane(e, x[0], i, bits, getFirstSourceType(e)),
                     getLane(e, x[1], i, bits, e.getLastType()));
    total = e.CreateAdd(total, lane);
    lanes.push_back(e.has("sat")
                        ? saturate(e, lane, {"", e.getType().kind, bits})
                        : e.extract(lane, 0, bits));
  }
  return e.has("add") ? total : e.pack(lanes);
}

ArrayRef<Form> getIntegerForms() {
  using E = Emitter;
  // clang-format off
  static const Form forms[] = {
      {"mov ?Vector pred|Data|f16|f16x2", "**", move, Form::Whole},
      {"add|sub Int|u16x2|s16x2", "t=tt", add},
      {"add|sub sat s32", "t=tt", add},
      {"add|sub|addc|subc ?cc Long", "t=tt", add},
      {"mul lo|hi Int", "t=tt", multiply},
      {"mul wide u16|s16|Word", "w=tt", multiply},
      {"mul24 lo|hi Word", "t=tt", multiply},
      {"mad lo|hi Int", "t=ttt", multiplyAdd},
      {"mad wide u16|s16|Word", "w=ttw", multiplyAdd},
      {"mad|madc lo|hi ?cc Long", "t=ttt", multiplyAdd},
      {"mad24 lo|hi Word", "t=ttt", multiplyAdd},
      {"mad|mad24 hi sat s32", "t=ttt", multiplyAdd},
      {"div|rem Int", "t=tt", divide, Form::Effect},
      {"sad Int", "t=ttt", [](E &e, Values x) {
         return e.CreateAdd(distance(e, e.isSigned(), x[0], x[1]), x[2]); }},
      {"abs Signed", "t=t", [](E &e, Values x) {
         return e.CreateBinaryIntrinsic(Intrinsic::abs, x[0], e.getFalse()); }},
      {"neg Signed", "t=t", [](E &e, Values x) { return e.CreateNeg(x[0]); }},
      {"min|max Int|u16x2|s16x2", "t=tt", extreme},
      {"min|max relu s32|s16x2", "t=tt", extreme},
      {"dp4a Word Word", "u=uuu", dotProduct},
      {"dp2a lo|hi Word Word", "u=uuu", dotProduct},

      {"and pred|Bits", "t=tt", [](E &e, Values x) {
         return e.CreateAnd(x[0], x[1]); }},
      {"or pred|Bits", "t=tt", [](E &e, Values x) {
         return e.CreateOr(x[0], x[1]); }},
      {"xor pred|Bits", "t=tt", [](E &e, Values x) {
         return e.CreateXor(x[0], x[1]); }},
      {"not pred|Bits", "t=t", [](E &e, Values x) {
         return e.CreateNot(x[0]); }},
      {"cnot Bits", "t=t", [](E &e, Values x) {
         return e.CreateZExt(e.CreateIsNull(x[0]), x[0]->getType()); }},
      {"lop3 b32", "t=tttt", logic3},
      {"shl Bits", "t=tu", [](E &e, Values x) {
         return shift(e, Instruction::Shl, x[0], x[1]); }},
      {"shr Bits|Int", "t=tu", shiftRight},
      {"shf l|r clamp|wrap b32", "t=ttu", funnelShift},
      {"popc b32|b64", "u=t", countOnes},
      {"clz b32|b64", "u=t", countLeadingZeros},
      {"bfind ?shiftamt Long", "u=t", findHighestBit},
      {"fns b32", "t=ttt", findNthBit},
      {"brev b32|b64", "t=t", [](E &e, Values x) -> Value * {
         return e.CreateUnaryIntrinsic(Intrinsic::bitreverse, x[0]); }},
      {"bfe Long", "t=tuu", extractField},
      {"bfi b32|b64", "t=ttuu", insertField},
      {"bmsk clamp|wrap b32", "t=uu", [](E &e, Values x) {
         return makeMask(e, x[0], wrapOrKeep(e, x[0]), wrapOrKeep(e, x[1])); }},
      {"szext clamp|wrap Word", "t=tu", [](E &e, Values x) {
         return keepLowBits(e, x[0], wrapOrKeep(e, x[1])); }},
      {"prmt b32 ?f4e|b4e|rc8|ecl|ecr|rc16", "t=ttt", permute},
      {"cvt pack sat u16|s16 s32", "u=uu", packSaturated},
      {"cvt pack sat u8|s8|u4|s4|u2|s2 s32 b32", "u=uuu", packSaturated},

      {"vadd|vsub|vabsdiff|vmin|vmax Word Word Word ?sat", "u=uu", scalarVideo},
      {"vadd|vsub|vabsdiff|vmin|vmax Word Word Word ?sat add|min|max", "u=uuu", scalarVideo},
      {"vshl|vshr Word Word u32 ?sat clamp|wrap", "u=uu", scalarVideo},
      {"vshl|vshr Word Word u32 ?sat clamp|wrap add|min|max", "u=uuu", scalarVideo},
      {"vset Word Word Order", "u=uu", scalarVideo},
      {"vset Word Word Order add|min|max", "u=uuu", scalarVideo},
      {"vadd2|vsub2|vavrg2|vabsdiff2|vmin2|vmax2 Word Word Word ?sat|add", "u=uuu", packedVideo},
      {"vadd4|vsub4|vavrg4|vabsdiff4|vmin4|vmax4 Word Word Word ?sat|add", "u=uuu", packedVideo},
      {"vset2|vset4 Word Word Order ?add", "u=uuu", packedVideo},
  };
  // clang-format on
  return forms;
}

} // namespace coral::ptx
