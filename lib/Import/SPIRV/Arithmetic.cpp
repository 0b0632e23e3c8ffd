//===- Arithmetic.cpp - Arithmetic, comparisons and conversions -----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Where SPIR-V leaves a result undefined, as for a division by zero or a long
// shift, it is the one that WGSL defines.
//
//===----------------------------------------------------------------------===//

#include "Instructions.h"

#include "coral/Dialect/Builders.h"

using namespace coral;
using namespace coral::spirv;
using namespace mlir;
using arith::CmpFPredicate;
using arith::CmpIPredicate;
using enum Signedness;

static Value compare(Emitter &e, CmpIPredicate predicate, Value x, Value y) {
  return e.create<arith::CmpIOp>(predicate, x, y);
}

static Value compare(Emitter &e, CmpFPredicate predicate, Value x, Value y) {
  return e.create<arith::CmpFOp>(predicate, x, y);
}

static Value invert(Emitter &e, Value x) {
  return e.create<arith::XOrIOp>(x, e.intConstant(x.getType(), -1));
}

/// The type of the result's scalars. It is only used once a signature holds.
static mlir::Type getScalarType(const Site &s) {
  return s.getType().leaf->scalar;
}

//===----------------------------------------------------------------------===//
// Integers
//===----------------------------------------------------------------------===//

/// The remainder that has the divisor's sign.
static Value emitSignedModulo(Emitter &e, Value x, Value y) {
  Value zero = e.zero(x.getType());
  Value rest = ir::createRem(e.builder, e.loc, x, y, /*isSigned=*/true);
  Value opposed =
      compare(e, CmpIPredicate::slt, e.create<arith::XOrIOp>(rest, y), zero);
  Value wraps = e.create<arith::AndIOp>(
      opposed, compare(e, CmpIPredicate::ne, rest, zero));
  return e.select(wraps, e.add(rest, y), rest);
}

static Value emitSaturatingSum(Emitter &e, Value x, Value y, bool subtract,
                               Signedness signedness) {
  mlir::Type type = x.getType();
  if (signedness == Unsigned)
    return subtract ? e.sub(e.max(x, y, Unsigned), y)
                    : e.add(e.min(x, invert(e, y), Unsigned), y);
  // Limits x to the range in which the result fits.
  unsigned width = type.getIntOrFloatBitWidth();
  Value zero = e.zero(type), up = e.max(y, zero), down = e.min(y, zero);
  Value least = e.intConstant(type, llvm::minIntN(width));
  Value most = e.intConstant(type, llvm::maxIntN(width));
  Value low = subtract ? e.add(least, up) : e.sub(least, down);
  Value high = subtract ? e.add(most, down) : e.sub(most, up);
  x = e.clamp(x, low, high);
  return subtract ? e.sub(x, y) : e.add(x, y);
}

static Outcome importInteger(Site &s) {
  Emitter &e = s.e;
  spv::Op opcode = s.inst.opcode;
  switch (opcode) {
  case spv::OpSNegate:
    return s.map("i:=", [&](ScalarsRef x) { return e.negate(x[0]); });
  case spv::OpIAdd:
    return s.map<arith::AddIOp>("i:==");
  case spv::OpISub:
    return s.map<arith::SubIOp>("i:==");
  case spv::OpIMul:
    return s.map<arith::MulIOp>("i:==");
  case spv::OpUDiv:
  case spv::OpSDiv:
    return s.map("i:==", [&](ScalarsRef x) {
      return ir::createDiv(e.builder, e.loc, x[0], x[1], opcode == spv::OpSDiv);
    });
  case spv::OpUMod:
  case spv::OpSRem:
    return s.map("i:==", [&](ScalarsRef x) {
      return ir::createRem(e.builder, e.loc, x[0], x[1], opcode == spv::OpSRem);
    });
  case spv::OpSMod:
    return s.map("i:==",
                 [&](ScalarsRef x) { return emitSignedModulo(e, x[0], x[1]); });
  case spv::OpIAddCarry:
    return s.mapPair("i:==", [&](ScalarsRef x) {
      auto sum = e.create<arith::AddUIExtendedOp>(x[0], x[1]);
      return std::pair<Value, Value>(
          sum.getSum(), e.resize(sum.getOverflow(), x[0].getType(), Unsigned));
    });
  case spv::OpISubBorrow:
    return s.mapPair("i:==", [&](ScalarsRef x) {
      Value borrow = compare(e, CmpIPredicate::ult, x[0], x[1]);
      return std::pair{e.sub(x[0], x[1]),
                       e.resize(borrow, x[0].getType(), Unsigned)};
    });
  case spv::OpUMulExtended:
  case spv::OpSMulExtended:
    return s.mapPair("i:==", [&](ScalarsRef x) {
      Operation *product =
          opcode == spv::OpSMulExtended
              ? e.create<arith::MulSIExtendedOp>(x[0], x[1]).getOperation()
              : e.create<arith::MulUIExtendedOp>(x[0], x[1]);
      return std::pair<Value, Value>(product->getResult(0),
                                     product->getResult(1));
    });
  default:
    return std::nullopt;
  }
}

static Outcome importBits(Site &s) {
  Emitter &e = s.e;
  spv::Op opcode = s.inst.opcode;
  switch (opcode) {
  case spv::OpNot:
    return s.map("i:=", [&](ScalarsRef x) { return invert(e, x[0]); });
  // The GLSL front end also applies these two to booleans.
  case spv::OpBitwiseAnd:
    return s.map<arith::AndIOp>("n:==");
  case spv::OpBitwiseOr:
    return s.map<arith::OrIOp>("n:==");
  case spv::OpBitwiseXor:
    return s.map<arith::XOrIOp>("i:==");
  case spv::OpShiftLeftLogical:
    return s.map("i:=i", [&](ScalarsRef x) {
      return ir::createShl(e.builder, e.loc, x[0], x[1]);
    });
  case spv::OpShiftRightLogical:
  case spv::OpShiftRightArithmetic:
    return s.map("i:=i", [&](ScalarsRef x) {
      return ir::createShr(e.builder, e.loc, x[0], x[1],
                           opcode == spv::OpShiftRightArithmetic);
    });
  case spv::OpBitFieldInsert:
    return s.map("i:==II", [&](ScalarsRef x) {
      return e.insertBits(x[0], x[1], x[2], x[3]);
    });
  case spv::OpBitFieldUExtract:
  case spv::OpBitFieldSExtract:
    return s.map("i:=II", [&](ScalarsRef x) {
      return e.extractBits(x[0], x[1], x[2],
                           Signedness(opcode == spv::OpBitFieldSExtract));
    });
  case spv::OpBitReverse:
    return s.map<ir::BitReverseOp>("i:=");
  case spv::OpBitCount:
    return s.map("i:i", [&](ScalarsRef x) {
      return e.resize(e.create<mlir::math::CtPopOp>(x[0]), getScalarType(s),
                      Unsigned);
    });
  default:
    return std::nullopt;
  }
}

/// OpSDot and its kin. A scalar operand is four packed bytes.
static LogicalResult importIntegerDot(Site &s, Signedness left,
                                      Signedness right, bool accumulates) {
  if (failed(s.check(accumulates ? "I:v^=" : "I:v^")))
    return failure();
  if (s.args[0]->type->leaf->kind != DataType::Int)
    return s.mismatch();
  Emitter &e = s.e;
  auto widen = [&](ScalarsRef x, Signedness signedness) {
    Scalars parts =
        x.size() == 1 ? e.bitcast(x, e.builder.getI8Type()) : Scalars(x);
    for (Value &part : parts)
      part = e.resize(part, getScalarType(s), signedness);
    return parts;
  };
  Scalars x = widen(s[0], left);
  Value sum = e.dot(x, widen(s[1], right));
  if (accumulates)
    sum = emitSaturatingSum(e, sum, s[2][0], /*subtract=*/false, left);
  s.result.scalars = {sum};
  return success();
}

/// The mean, without overflow, rounded down or up.
static Value emitAverage(Emitter &e, Value x, Value y, bool roundUp,
                         Signedness signedness) {
  Value differing = e.create<arith::XOrIOp>(x, y);
  Value half =
      ir::createShr(e.builder, e.loc, differing, e.intConstant(x.getType(), 1),
                    signedness == Signed);
  return roundUp ? e.sub(e.create<arith::OrIOp>(x, y), half)
                 : e.add(e.create<arith::AndIOp>(x, y), half);
}

/// SPV_KHR_integer_dot_product and SPV_INTEL_shader_integer_functions2.
static Outcome importIntegerExtension(Site &s) {
  Emitter &e = s.e;
  spv::Op opcode = s.inst.opcode;
  auto saturate = [&](bool subtract, Signedness signedness) {
    return s.map("i:==", [&](ScalarsRef x) {
      return emitSaturatingSum(e, x[0], x[1], subtract, signedness);
    });
  };
  auto average = [&](bool roundUp, Signedness signedness) {
    return s.map("i:==", [&](ScalarsRef x) {
      return emitAverage(e, x[0], x[1], roundUp, signedness);
    });
  };
  switch (opcode) {
  case spv::OpSDot:
  case spv::OpSDotAccSat:
    return importIntegerDot(s, Signed, Signed, opcode != spv::OpSDot);
  case spv::OpUDot:
  case spv::OpUDotAccSat:
    return importIntegerDot(s, Unsigned, Unsigned, opcode != spv::OpUDot);
  case spv::OpSUDot:
  case spv::OpSUDotAccSat:
    return importIntegerDot(s, Signed, Unsigned, opcode != spv::OpSUDot);
  case spv::OpUCountLeadingZerosINTEL:
    return s.map<mlir::math::CountLeadingZerosOp>("i:=");
  case spv::OpUCountTrailingZerosINTEL:
    return s.map<mlir::math::CountTrailingZerosOp>("i:=");
  case spv::OpAbsISubINTEL:
  case spv::OpAbsUSubINTEL:
    return s.map("i:==", [&](ScalarsRef x) {
      auto signedness = Signedness(opcode == spv::OpAbsISubINTEL);
      Value larger = e.max(x[0], x[1], signedness);
      return e.sub(larger, e.min(x[0], x[1], signedness));
    });
  case spv::OpIAddSatINTEL:
  case spv::OpISubSatINTEL:
    return saturate(opcode == spv::OpISubSatINTEL, Signed);
  case spv::OpUAddSatINTEL:
  case spv::OpUSubSatINTEL:
    return saturate(opcode == spv::OpUSubSatINTEL, Unsigned);
  case spv::OpIAverageINTEL:
  case spv::OpIAverageRoundedINTEL:
    return average(opcode == spv::OpIAverageRoundedINTEL, Signed);
  case spv::OpUAverageINTEL:
  case spv::OpUAverageRoundedINTEL:
    return average(opcode == spv::OpUAverageRoundedINTEL, Unsigned);
  case spv::OpIMul32x16INTEL:
  case spv::OpUMul32x16INTEL:
    return s.map("i:=i", [&](ScalarsRef x) {
      Value low = e.resize(x[1], e.builder.getI16Type(), Unsigned);
      return e.mul(x[0], e.resize(low, x[0].getType(),
                                  Signedness(opcode == spv::OpIMul32x16INTEL)));
    });
  default:
    return std::nullopt;
  }
}

//===----------------------------------------------------------------------===//
// Floats
//===----------------------------------------------------------------------===//

/// The remainder that has the divisor's sign.
static Value emitFloatModulo(Emitter &e, Value x, Value y) {
  Value rest = e.create<ir::MathOp>(ir::MathKind::Fmod, ValueRange{x, y});
  Value signedLike = e.create<mlir::math::CopySignOp>(rest, y);
  Value opposed = compare(e, CmpFPredicate::ONE, rest, signedLike);
  Value wrapped = Emitter(e.builder, e.loc, /*precise=*/true).add(rest, y);
  return e.select(opposed, wrapped, signedLike);
}

/// The product of the two operands, where the left has `inner` columns.
static LogicalResult importProduct(Site &s, StringRef signature,
                                   function_ref<size_t()> getInner) {
  if (failed(s.check(signature)))
    return failure();
  size_t inner = getInner();
  if (!inner || s[0].size() % inner || s[1].size() % inner ||
      s[0][0].getType() != s[1][0].getType())
    return s.mismatch();
  return s.define(signature,
                  [&] { return s.e.matrixProduct(s[0], s[1], inner); });
}

static Outcome importFloat(Site &s) {
  Emitter &e = s.e;
  switch (s.inst.opcode) {
  case spv::OpFNegate:
    return s.map("f:=", [&](ScalarsRef x) { return e.negate(x[0]); });
  case spv::OpFAdd:
    return s.map("f:==", [&](ScalarsRef x) { return e.add(x[0], x[1]); });
  case spv::OpFSub:
    return s.map("f:==", [&](ScalarsRef x) { return e.sub(x[0], x[1]); });
  case spv::OpFMul:
    return s.map("f:==", [&](ScalarsRef x) { return e.mul(x[0], x[1]); });
  case spv::OpFDiv:
    return s.map("f:==", [&](ScalarsRef x) { return e.div(x[0], x[1]); });
  case spv::OpFRem:
    return s.map("f:==", [&](ScalarsRef x) {
      return e.create<ir::MathOp>(ir::MathKind::Fmod, x);
    });
  case spv::OpFMod:
    return s.map("f:==",
                 [&](ScalarsRef x) { return emitFloatModulo(e, x[0], x[1]); });
  case spv::OpVectorTimesScalar:
  case spv::OpMatrixTimesScalar:
    return s.define("f:=s", [&] { return e.scale(s[0], s[1][0]); });
  case spv::OpDot:
    return s.define("F:v^", [&] { return Scalars{e.dot(s[0], s[1])}; });
  case spv::OpVectorTimesMatrix:
  case spv::OpMatrixTimesVector:
  case spv::OpMatrixTimesMatrix:
    return importProduct(s, "f:vv", [&] { return s.args[0]->type->count; });
  case spv::OpOuterProduct:
    return importProduct(s, "f:vv", [] { return 1; });
  case spv::OpTranspose:
    if (s.getType().kind != DataType::Matrix)
      return s.mismatch();
    return s.define(
        "f:=", [&] { return Emitter::transpose(s[0], s.getType().count); });
  default:
    return std::nullopt;
  }
}

//===----------------------------------------------------------------------===//
// Comparisons and logic
//===----------------------------------------------------------------------===//

static constexpr std::pair<spv::Op, CmpIPredicate> integerComparisons[] = {
    {spv::OpIEqual, CmpIPredicate::eq},
    {spv::OpINotEqual, CmpIPredicate::ne},
    {spv::OpUGreaterThan, CmpIPredicate::ugt},
    {spv::OpSGreaterThan, CmpIPredicate::sgt},
    {spv::OpUGreaterThanEqual, CmpIPredicate::uge},
    {spv::OpSGreaterThanEqual, CmpIPredicate::sge},
    {spv::OpULessThan, CmpIPredicate::ult},
    {spv::OpSLessThan, CmpIPredicate::slt},
    {spv::OpULessThanEqual, CmpIPredicate::ule},
    {spv::OpSLessThanEqual, CmpIPredicate::sle}};

static constexpr std::pair<spv::Op, CmpFPredicate> floatComparisons[] = {
    {spv::OpFOrdEqual, CmpFPredicate::OEQ},
    {spv::OpFUnordEqual, CmpFPredicate::UEQ},
    {spv::OpFOrdNotEqual, CmpFPredicate::ONE},
    {spv::OpFUnordNotEqual, CmpFPredicate::UNE},
    {spv::OpFOrdLessThan, CmpFPredicate::OLT},
    {spv::OpFUnordLessThan, CmpFPredicate::ULT},
    {spv::OpFOrdGreaterThan, CmpFPredicate::OGT},
    {spv::OpFUnordGreaterThan, CmpFPredicate::UGT},
    {spv::OpFOrdLessThanEqual, CmpFPredicate::OLE},
    {spv::OpFUnordLessThanEqual, CmpFPredicate::ULE},
    {spv::OpFOrdGreaterThanEqual, CmpFPredicate::OGE},
    {spv::OpFUnordGreaterThanEqual, CmpFPredicate::UGE}};

template <typename Predicate>
static LogicalResult importComparison(Site &s, StringRef signature,
                                      Predicate predicate) {
  return s.map(signature, [&](ScalarsRef x) {
    return compare(s.e, predicate, x.front(), x.back());
  });
}

template <typename Op>
static LogicalResult importReduction(Site &s) {
  if (s.args.size() != 1 || !s.args[0]->type->isNumeric() ||
      s.args[0]->type->leaf->kind != DataType::Bool)
    return s.mismatch();
  return s.define("B:v", [&] {
    Value result = s[0][0];
    for (Value component : s[0].drop_front())
      result = s.e.create<Op>(result, component);
    return Scalars{result};
  });
}

static Outcome importLogic(Site &s) {
  Emitter &e = s.e;
  for (auto [opcode, predicate] : integerComparisons)
    if (opcode == s.inst.opcode)
      return importComparison(s, "b:i^", predicate);
  for (auto [opcode, predicate] : floatComparisons)
    if (opcode == s.inst.opcode)
      return importComparison(s, "b:f^", predicate);
  switch (s.inst.opcode) {
  case spv::OpIsNan:
    return importComparison(s, "b:f", CmpFPredicate::UNO);
  case spv::OpIsInf:
    return s.map("b:f", [&](ScalarsRef x) {
      Value infinity = e.floatConstant(x[0].getType(), INFINITY);
      return compare(e, CmpFPredicate::OEQ, e.abs(x[0]), infinity);
    });
  case spv::OpLogicalEqual:
    return importComparison(s, "b:==", CmpIPredicate::eq);
  case spv::OpLogicalNotEqual:
    return s.map<arith::XOrIOp>("b:==");
  case spv::OpLogicalAnd:
    return s.map<arith::AndIOp>("b:==");
  case spv::OpLogicalOr:
    return s.map<arith::OrIOp>("b:==");
  case spv::OpLogicalNot:
    return s.map("b:=", [&](ScalarsRef x) { return invert(e, x[0]); });
  case spv::OpAny:
    return importReduction<arith::OrIOp>(s);
  case spv::OpAll:
    return importReduction<arith::AndIOp>(s);
  default:
    return std::nullopt;
  }
}

//===----------------------------------------------------------------------===//
// Conversions
//===----------------------------------------------------------------------===//

/// Rounds to nearest, and steps to the neighbour if that went the wrong way.
static Value emitFloatConversion(Emitter &e, Value x, mlir::Type type,
                                 uint32_t mode) {
  Value nearest = e.convertFloat(x, type);
  unsigned width = type.getIntOrFloatBitWidth();
  if (mode == spv::FPRoundingModeRTE ||
      width >= x.getType().getIntOrFloatBitWidth())
    return nearest;

  mlir::Type integer = e.builder.getIntegerType(width);
  Value bits = e.bitcast(nearest, integer)[0];
  Value back = e.convertFloat(nearest, x.getType());
  Value size = e.abs(x);
  Value grew = compare(e, CmpFPredicate::OGT, e.abs(back), size);
  Value wrong = grew;
  if (mode == spv::FPRoundingModeRTP)
    wrong = compare(e, CmpFPredicate::OLT, back, x);
  else if (mode == spv::FPRoundingModeRTN)
    wrong = compare(e, CmpFPredicate::OGT, back, x);
  Value one = e.intConstant(integer, 1), smaller = e.sub(bits, one);
  Value neighbour = e.select(grew, smaller, e.add(bits, one));
  return e.bitcast(e.select(wrong, neighbour, bits), type)[0];
}

/// Unlike WGSL's function, the instruction flushes subnormal results to zero.
static Value emitQuantization(Emitter &e, Value x) {
  Value rounded = e.quantizeToF16(x);
  Value leastNormal = e.floatConstant(x.getType(), 0x1p-14);
  Value tiny = compare(e, CmpFPredicate::OLT, e.abs(rounded), leastNormal);
  Value zero = e.create<mlir::math::CopySignOp>(e.zero(x.getType()), x);
  return e.select(tiny, zero, rounded);
}

/// Whether the bits of a type can be read as numbers, as a buffer address's
/// can.
static bool hasBits(const DataType &type) {
  return (type.isNumeric() && type.leaf->kind != DataType::Bool) ||
         type.storage == spv::StorageClassPhysicalStorageBuffer;
}

static LogicalResult importBitcast(Site &s) {
  const DataType &from = *s.args[0]->type, &to = s.getType();
  if (!hasBits(from) || !hasBits(to) || from.size != to.size)
    return s.mismatch();
  return s.define(".:.", [&] { return s.e.bitcast(s[0], getScalarType(s)); });
}

static Outcome importConversion(Site &s) {
  Emitter &e = s.e;
  spv::Op opcode = s.inst.opcode;
  switch (opcode) {
  case spv::OpConvertFToU:
  case spv::OpConvertFToS:
    return s.map("i:f", [&](ScalarsRef x) {
      return e.create<ir::FloatToIntOp>(getScalarType(s), x[0],
                                        opcode == spv::OpConvertFToS);
    });
  case spv::OpConvertSToF:
    return s.map("f:i", [&](ScalarsRef x) {
      return e.create<arith::SIToFPOp>(getScalarType(s), x[0]);
    });
  case spv::OpConvertUToF:
    return s.map("f:i", [&](ScalarsRef x) {
      return e.create<arith::UIToFPOp>(getScalarType(s), x[0]);
    });
  case spv::OpUConvert:
  case spv::OpSConvert:
    return s.map("i:i", [&](ScalarsRef x) {
      return e.resize(x[0], getScalarType(s),
                      Signedness(opcode == spv::OpSConvert));
    });
  case spv::OpFConvert:
    return s.map("f:f", [&](ScalarsRef x) {
      return emitFloatConversion(
          e, x[0], getScalarType(s),
          s.module.getDecoration(s.inst.result, spv::DecorationFPRoundingMode)
              .value_or(spv::FPRoundingModeRTE));
    });
  case spv::OpQuantizeToF16:
    return s.map("f:=",
                 [&](ScalarsRef x) { return emitQuantization(e, x[0]); });
  case spv::OpBitcast:
    return importBitcast(s);
  case spv::OpConvertPtrToU:
  case spv::OpConvertUToPtr:
    if (!hasBits(*s.args[0]->type) || !hasBits(s.getType()))
      return s.mismatch();
    return s.map(opcode == spv::OpConvertPtrToU ? "I:p" : "p:I",
                 [&](ScalarsRef x) {
                   return e.resize(x[0], getScalarType(s), Unsigned);
                 });
  default:
    return std::nullopt;
  }
}

Outcome spirv::importArithmetic(Site &site) {
  for (auto family : {importInteger, importFloat, importLogic, importBits,
                      importConversion, importIntegerExtension})
    if (Outcome outcome = family(site))
      return outcome;
  return std::nullopt;
}
