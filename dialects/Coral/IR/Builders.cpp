//===- Builders.cpp - Shader semantics in terms of plain ops --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "coral/Dialect/Builders.h"

#include "mlir/IR/Matchers.h"
#include "llvm/ADT/APSInt.h"

using namespace mlir;
using arith::CmpIPredicate;

namespace coral::ir {

Value createInt(OpBuilder &b, Location loc, Type type, int64_t value) {
  APInt bits = APInt(64, value).trunc(type.getIntOrFloatBitWidth());
  return arith::ConstantOp::create(b, loc, b.getIntegerAttr(type, bits));
}

Value createI32(OpBuilder &b, Location loc, int64_t value) {
  return createInt(b, loc, b.getI32Type(), value);
}

Value createFloat(OpBuilder &b, Location loc, Type type, double value) {
  return arith::ConstantOp::create(b, loc, b.getFloatAttr(type, value));
}

Value createZero(OpBuilder &b, Location loc, Type type) {
  if (isa<PointerType>(type))
    return IntToPtrOp::create(b, loc, type, createZero(b, loc, b.getI64Type()));
  return arith::ConstantOp::create(b, loc, b.getZeroAttr(type));
}

Value createIntCast(OpBuilder &b, Location loc, Value value, Type type,
                    bool isSigned) {
  if (value.getType() == type)
    return value;
  if (value.getType().getIntOrFloatBitWidth() > type.getIntOrFloatBitWidth())
    return b.createOrFold<arith::TruncIOp>(loc, type, value);
  return isSigned ? b.createOrFold<arith::ExtSIOp>(loc, type, value)
                  : b.createOrFold<arith::ExtUIOp>(loc, type, value);
}

Value createClampedFloatToInt(OpBuilder &b, Location loc, Value value,
                              Type type, bool isSigned) {
  unsigned width = type.getIntOrFloatBitWidth();
  auto getNearestFloat = [&](llvm::APSInt limit) {
    APFloat real(cast<FloatType>(value.getType()).getFloatSemantics());
    real.convertFromAPInt(limit, isSigned, APFloat::rmTowardZero);
    bool isExact;
    real.convertToInteger(limit, APFloat::rmTowardZero, &isExact);
    return limit;
  };
  auto clamp = [&]<typename Op>(Value integer, const llvm::APSInt &limit) {
    llvm::APSInt nearest = getNearestFloat(limit);
    if (nearest == limit)
      return integer;
    Value bound = createInt(b, loc, type, nearest.getSExtValue());
    return Value(Op::create(b, loc, integer, bound));
  };
  Value result = FloatToIntOp::create(b, loc, type, value, isSigned);
  auto most = llvm::APSInt::getMaxValue(width, !isSigned);
  if (!isSigned)
    return clamp.operator()<arith::MinUIOp>(result, most);
  result = clamp.operator()<arith::MinSIOp>(result, most);
  return clamp.operator()<arith::MaxSIOp>(
      result, llvm::APSInt::getMinValue(width, /*Unsigned=*/false));
}

static Value createEquals(OpBuilder &b, Location loc, Value value,
                          int64_t constant) {
  return arith::CmpIOp::create(b, loc, CmpIPredicate::eq, value,
                               createInt(b, loc, value.getType(), constant));
}

/// The divisor, or one where the division would be undefined.
static Value createSafeDivisor(OpBuilder &b, Location loc, Value lhs, Value rhs,
                               bool isSigned) {
  APInt known;
  if (matchPattern(rhs, m_ConstantInt(&known)) && !known.isZero() &&
      !known.isAllOnes())
    return rhs;

  Type type = rhs.getType();
  Value one = createInt(b, loc, type, 1);
  if (!isSigned)
    return arith::MaxUIOp::create(b, loc, rhs, one);

  int64_t least = llvm::minIntN(type.getIntOrFloatBitWidth());
  Value isLeast = createEquals(b, loc, lhs, least);
  Value overflows =
      arith::AndIOp::create(b, loc, isLeast, createEquals(b, loc, rhs, -1));
  Value undefined =
      arith::OrIOp::create(b, loc, overflows, createEquals(b, loc, rhs, 0));
  return arith::SelectOp::create(b, loc, undefined, one, rhs);
}

Value createDiv(OpBuilder &b, Location loc, Value lhs, Value rhs,
                bool isSigned) {
  rhs = createSafeDivisor(b, loc, lhs, rhs, isSigned);
  if (isSigned)
    return arith::DivSIOp::create(b, loc, lhs, rhs);
  return arith::DivUIOp::create(b, loc, lhs, rhs);
}

Value createRem(OpBuilder &b, Location loc, Value lhs, Value rhs,
                bool isSigned) {
  rhs = createSafeDivisor(b, loc, lhs, rhs, isSigned);
  if (isSigned)
    return arith::RemSIOp::create(b, loc, lhs, rhs);
  return arith::RemUIOp::create(b, loc, lhs, rhs);
}

static Value createShiftCount(OpBuilder &b, Location loc, Value count,
                              Type type) {
  unsigned width = type.getIntOrFloatBitWidth();
  count = createIntCast(b, loc, count, type, /*isSigned=*/false);
  APInt known;
  if (matchPattern(count, m_ConstantInt(&known)) && known.ult(width))
    return count;
  return arith::AndIOp::create(b, loc, count,
                               createInt(b, loc, type, width - 1));
}

Value createShl(OpBuilder &b, Location loc, Value value, Value count) {
  count = createShiftCount(b, loc, count, value.getType());
  return arith::ShLIOp::create(b, loc, value, count);
}

Value createShr(OpBuilder &b, Location loc, Value value, Value count,
                bool isSigned) {
  count = createShiftCount(b, loc, count, value.getType());
  if (isSigned)
    return arith::ShRSIOp::create(b, loc, value, count);
  return arith::ShRUIOp::create(b, loc, value, count);
}

namespace {
/// A bit field that lies within its value. All members have the value's type.
struct Field {
  Value offset;
  /// The width of the value less that of the field.
  Value rest;
  Value isEmpty;
};
} // namespace

static Field clampField(OpBuilder &b, Location loc, Type type, Value offset,
                        Value count) {
  unsigned bits = type.getIntOrFloatBitWidth();
  auto clampToWidth = [&](Value value) {
    Value limit = createInt(b, loc, value.getType(), bits);
    value = b.createOrFold<arith::MinUIOp>(loc, value, limit);
    return createIntCast(b, loc, value, type, /*isSigned=*/false);
  };
  Value width = createInt(b, loc, type, bits);
  offset = clampToWidth(offset);
  Value room = b.createOrFold<arith::SubIOp>(loc, width, offset);
  count = b.createOrFold<arith::MinUIOp>(loc, clampToWidth(count), room);
  return {offset, b.createOrFold<arith::SubIOp>(loc, width, count),
          createEquals(b, loc, count, 0)};
}

Value createExtractBits(OpBuilder &b, Location loc, Value value, Value offset,
                        Value count, bool isSigned) {
  Type type = value.getType();
  Field field = clampField(b, loc, type, offset, count);
  Value above = b.createOrFold<arith::SubIOp>(loc, field.rest, field.offset);
  Value bits =
      createShr(b, loc, createShl(b, loc, value, above), field.rest, isSigned);
  return arith::SelectOp::create(b, loc, field.isEmpty,
                                 createZero(b, loc, type), bits);
}

Value createInsertBits(OpBuilder &b, Location loc, Value value, Value field,
                       Value offset, Value count) {
  Type type = value.getType();
  Field place = clampField(b, loc, type, offset, count);
  Value ones = createShr(b, loc, createInt(b, loc, type, -1), place.rest,
                         /*isSigned=*/false);
  Value mask = createShl(b, loc, ones, place.offset);
  Value changes = arith::XOrIOp::create(b, loc, value,
                                        createShl(b, loc, field, place.offset));
  changes = arith::AndIOp::create(b, loc, changes, mask);
  Value merged = arith::XOrIOp::create(b, loc, value, changes);
  return arith::SelectOp::create(b, loc, place.isEmpty, value, merged);
}

Value createFirstLeadingBit(OpBuilder &b, Location loc, Value value,
                            bool isSigned) {
  Type type = value.getType();
  Value top = createInt(b, loc, type, type.getIntOrFloatBitWidth() - 1);
  if (isSigned)
    value = arith::XOrIOp::create(b, loc, value,
                                  arith::ShRSIOp::create(b, loc, value, top));
  return arith::SubIOp::create(
      b, loc, top, mlir::math::CountLeadingZerosOp::create(b, loc, value));
}

Value createFirstTrailingBit(OpBuilder &b, Location loc, Value value) {
  Value index = mlir::math::CountTrailingZerosOp::create(b, loc, value);
  Value isZero = createEquals(b, loc, value, 0);
  return arith::SelectOp::create(b, loc, isZero,
                                 createInt(b, loc, value.getType(), -1), index);
}

static Value createFirstLane(OpBuilder &b, Location loc) {
  Value yes = createInt(b, loc, b.getI1Type(), 1);
  Value active = SubgroupBallotOp::create(b, loc, yes, Value());
  return mlir::math::CountTrailingZerosOp::create(b, loc, active);
}

Value createSubgroupElect(OpBuilder &b, Location loc) {
  Value lane = BuiltinOp::create(b, loc, Builtin::LaneId);
  return arith::CmpIOp::create(b, loc, CmpIPredicate::eq, lane,
                               createFirstLane(b, loc));
}

Value createSubgroupBroadcastFirst(OpBuilder &b, Location loc, Value value) {
  return SubgroupShuffleOp::create(b, loc, Shuffle::Index, value,
                                   createFirstLane(b, loc), Value());
}

Value createSubgroupAllEqual(OpBuilder &b, Location loc, Value value) {
  Value first = createSubgroupBroadcastFirst(b, loc, value);
  Value same;
  if (isa<FloatType>(value.getType()))
    same =
        arith::CmpFOp::create(b, loc, arith::CmpFPredicate::OEQ, value, first);
  else
    same = arith::CmpIOp::create(b, loc, CmpIPredicate::eq, value, first);
  return SubgroupVoteOp::create(b, loc, Vote::All, same, Value());
}

Value createQuadBroadcast(OpBuilder &b, Location loc, Value value,
                          Value index) {
  Value lane = BuiltinOp::create(b, loc, Builtin::LaneId);
  Value quad = arith::AndIOp::create(b, loc, lane, createI32(b, loc, ~3));
  index = arith::AndIOp::create(b, loc, index, createI32(b, loc, 3));
  return SubgroupShuffleOp::create(b, loc, Shuffle::Index, value,
                                   arith::OrIOp::create(b, loc, quad, index),
                                   Value());
}

} // namespace coral::ir
