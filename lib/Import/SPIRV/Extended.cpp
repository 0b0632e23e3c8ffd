//===- Extended.cpp - Extended instruction sets ---------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Instructions.h"

#include <spirv/unified1/AMD_shader_ballot.h>
#include <spirv/unified1/AMD_shader_trinary_minmax.h>
#include <spirv/unified1/GLSL.std.450.h>
#include <spirv/unified1/OpenCL.std.h>

using namespace coral;
using namespace coral::spirv;
using ir::MathKind;
using enum Signedness;
namespace arith = mlir::arith;

namespace {
struct MathFunction {
  uint32_t number;
  MathKind kind;
  const char *signature = "f:=";
};
} // namespace

static Outcome importMath(Site &s, ArrayRef<MathFunction> functions) {
  for (const MathFunction &function : functions)
    if (function.number == s.inst.operands[1])
      return s.map(function.signature, [&](ScalarsRef x) {
        return s.e.create<ir::MathOp>(function.kind, x);
      });
  return std::nullopt;
}

//===----------------------------------------------------------------------===//
// GLSL.std.450
//===----------------------------------------------------------------------===//

static constexpr MathFunction glslMath[] = {
    {GLSLstd450Sin, MathKind::Sin},
    {GLSLstd450Cos, MathKind::Cos},
    {GLSLstd450Tan, MathKind::Tan},
    {GLSLstd450Asin, MathKind::Asin},
    {GLSLstd450Acos, MathKind::Acos},
    {GLSLstd450Atan, MathKind::Atan},
    {GLSLstd450Sinh, MathKind::Sinh},
    {GLSLstd450Cosh, MathKind::Cosh},
    {GLSLstd450Tanh, MathKind::Tanh},
    {GLSLstd450Asinh, MathKind::Asinh},
    {GLSLstd450Acosh, MathKind::Acosh},
    {GLSLstd450Atanh, MathKind::Atanh},
    {GLSLstd450Exp, MathKind::Exp},
    {GLSLstd450Log, MathKind::Log},
    {GLSLstd450Exp2, MathKind::Exp2},
    {GLSLstd450Log2, MathKind::Log2},
    {GLSLstd450InverseSqrt, MathKind::Rsqrt},
    {GLSLstd450Atan2, MathKind::Atan2, "f:=="},
    {GLSLstd450Pow, MathKind::Pow, "f:=="}};

static Outcome importGLSLCommon(Site &s, uint32_t number) {
  Emitter &e = s.e;
  auto unary = [&](StringRef signature, Value (Emitter::*emit)(Value)) {
    return s.map(signature, [&](ScalarsRef x) { return (e.*emit)(x[0]); });
  };
  switch (number) {
  // Round may take a half either way.
  case GLSLstd450Round:
  case GLSLstd450RoundEven:
    return s.map<mlir::math::RoundEvenOp>("f:=");
  case GLSLstd450Trunc:
    return s.map<mlir::math::TruncOp>("f:=");
  case GLSLstd450Floor:
    return s.map<mlir::math::FloorOp>("f:=");
  case GLSLstd450Ceil:
    return s.map<mlir::math::CeilOp>("f:=");
  case GLSLstd450Fma:
    return s.map<mlir::math::FmaOp>("f:===");
  case GLSLstd450FAbs:
  case GLSLstd450SAbs:
    return unary(number == GLSLstd450FAbs ? "f:=" : "i:=", &Emitter::abs);
  case GLSLstd450FSign:
  case GLSLstd450SSign:
    return unary(number == GLSLstd450FSign ? "f:=" : "i:=", &Emitter::sign);
  case GLSLstd450Fract:
    return unary("f:=", &Emitter::fract);
  case GLSLstd450Radians:
    return unary("f:=", &Emitter::radians);
  case GLSLstd450Degrees:
    return unary("f:=", &Emitter::degrees);
  case GLSLstd450Sqrt:
    return unary("f:=", &Emitter::sqrt);
  case GLSLstd450FMix:
    return s.map("f:===",
                 [&](ScalarsRef x) { return e.mix(x[0], x[1], x[2]); });
  case GLSLstd450Step:
    return s.map("f:==", [&](ScalarsRef x) { return e.step(x[0], x[1]); });
  case GLSLstd450SmoothStep:
    return s.map("f:===",
                 [&](ScalarsRef x) { return e.smoothstep(x[0], x[1], x[2]); });
  case GLSLstd450FindILsb:
  case GLSLstd450FindSMsb:
  case GLSLstd450FindUMsb:
    return s.map("i:i", [&](ScalarsRef x) {
      Value index = number == GLSLstd450FindILsb
                        ? e.firstTrailingBit(x[0])
                        : e.firstLeadingBit(
                              x[0], Signedness(number == GLSLstd450FindSMsb));
      return e.resize(index, s.getType().leaf->scalar, Signed);
    });
  default:
    return std::nullopt;
  }
}

static Outcome importGLSLOrder(Site &s, uint32_t number) {
  Emitter &e = s.e;
  auto signedness = Signedness(!llvm::is_contained(
      {GLSLstd450UMin, GLSLstd450UMax, GLSLstd450UClamp}, number));
  switch (number) {
  case GLSLstd450FMin:
  case GLSLstd450NMin:
  case GLSLstd450UMin:
  case GLSLstd450SMin:
    return s.map("n:==",
                 [&](ScalarsRef x) { return e.min(x[0], x[1], signedness); });
  case GLSLstd450FMax:
  case GLSLstd450NMax:
  case GLSLstd450UMax:
  case GLSLstd450SMax:
    return s.map("n:==",
                 [&](ScalarsRef x) { return e.max(x[0], x[1], signedness); });
  case GLSLstd450FClamp:
  case GLSLstd450NClamp:
  case GLSLstd450UClamp:
  case GLSLstd450SClamp:
    return s.map("n:===", [&](ScalarsRef x) {
      return e.clamp(x[0], x[1], x[2], signedness);
    });
  default:
    return std::nullopt;
  }
}

/// Modf and Frexp, whose second result is a member of the first or goes through
/// a pointer.
static LogicalResult importSplit(Site &s, bool isFrexp, bool hasPointer) {
  Emitter &e = s.e;
  const DataType *second = nullptr;
  if (hasPointer)
    second = s.args[1]->access.type;
  else if (s.getType().members.size() == 2)
    second = s.getType().members[1].type;
  if (!second || !second->isNumeric() || second->scalarCount != s[0].size() ||
      second->leaf->kind != (isFrexp ? DataType::Int : DataType::Float))
    return s.mismatch();

  auto split = [&](ScalarsRef x) -> std::pair<Value, Value> {
    if (!isFrexp)
      return e.modf(x[0]);
    Value exponent = e.create<ir::MathOp>(MathKind::FrexpExp, x[0]);
    return {e.create<ir::MathOp>(MathKind::FrexpFract, x[0]),
            e.resize(exponent, second->leaf->scalar, Signed)};
  };
  if (!hasPointer)
    return s.mapPair("f:=", split);

  Object other{second};
  if (failed(s.map("f:=p",
                   [&](ScalarsRef x) {
                     auto [first, rest] = split(x);
                     other.scalars.push_back(rest);
                     return first;
                   })) ||
      failed(checkWritable(s, *s.args[1])))
    return failure();
  Place target = dereference(e, *s.args[1]);
  target.access.alignment = 1;
  store(e, other, target);
  return success();
}

static Value emitLdexp(Emitter &e, Value x, Value exponent) {
  mlir::Type type = exponent.getType();
  if (type.isInteger(64))
    exponent = e.clamp(exponent, e.intConstant(type, INT32_MIN),
                       e.intConstant(type, INT32_MAX));
  exponent = e.resize(exponent, e.builder.getI32Type(), Signed);
  return e.create<ir::MathOp>(MathKind::Ldexp, mlir::ValueRange{x, exponent});
}

static Outcome importGLSLExponent(Site &s, uint32_t number) {
  switch (number) {
  case GLSLstd450Modf:
  case GLSLstd450ModfStruct:
    return importSplit(s, /*isFrexp=*/false, number == GLSLstd450Modf);
  case GLSLstd450Frexp:
  case GLSLstd450FrexpStruct:
    return importSplit(s, /*isFrexp=*/true, number == GLSLstd450Frexp);
  case GLSLstd450Ldexp:
    return s.map("f:=i",
                 [&](ScalarsRef x) { return emitLdexp(s.e, x[0], x[1]); });
  default:
    return std::nullopt;
  }
}

/// Like Site::define, for a first operand of `count` floats; any number if 0.
static LogicalResult defineOnFloats(Site &s, StringRef signature, size_t count,
                                    llvm::function_ref<Scalars()> compute) {
  const DataType &type = *s.args[0]->type;
  if (!type.isNumeric() || type.leaf->kind != DataType::Float ||
      (count && type.scalarCount != count))
    return s.mismatch();
  return s.define(signature, compute);
}

static Outcome importGLSLGeometry(Site &s, uint32_t number) {
  Emitter &e = s.e;
  auto onSquare = [&](StringRef signature, llvm::function_ref<Scalars()> emit) {
    const DataType &type = *s.args[0]->type;
    if (type.kind != DataType::Matrix)
      return s.mismatch();
    return defineOnFloats(s, signature, type.count * type.count, emit);
  };
  switch (number) {
  case GLSLstd450Length:
    return defineOnFloats(s, "F:v", 0, [&] { return Scalars{e.length(s[0])}; });
  case GLSLstd450Distance:
    return defineOnFloats(s, "F:v^", 0,
                          [&] { return Scalars{e.distance(s[0], s[1])}; });
  case GLSLstd450Cross:
    return defineOnFloats(s, "f:==", 3, [&] { return e.cross(s[0], s[1]); });
  case GLSLstd450Normalize:
    return s.define("f:=", [&] { return e.normalize(s[0]); });
  case GLSLstd450FaceForward:
    return s.define("f:===", [&] { return e.faceForward(s[0], s[1], s[2]); });
  case GLSLstd450Reflect:
    return s.define("f:==", [&] { return e.reflect(s[0], s[1]); });
  case GLSLstd450Refract:
    return s.define("f:==F", [&] {
      return e.refract(s[0], s[1], e.convertFloat(s[2][0], s[0][0].getType()));
    });
  case GLSLstd450Determinant:
    return onSquare("F:v", [&] { return Scalars{e.determinant(s[0])}; });
  case GLSLstd450MatrixInverse:
    return onSquare("f:=", [&] { return e.inverse(s[0]); });
  default:
    return std::nullopt;
  }
}

static Outcome importGLSLPacking(Site &s, uint32_t number) {
  Emitter &e = s.e;
  auto pack = [&](unsigned count, Signedness signedness) {
    return defineOnFloats(s, "I:v", count, [&] {
      return Scalars{e.packNormalized(s[0], signedness)};
    });
  };
  auto fromBits = [&](StringRef signature, unsigned bytes,
                      llvm::function_ref<Scalars()> emit) {
    return s.args[0]->type->size == bytes ? s.define(signature, emit)
                                          : s.mismatch();
  };
  auto unpack = [&](unsigned count, Signedness signedness) {
    return fromBits("f:I", 4, [&] {
      return e.unpackNormalized(s[0][0], count, signedness);
    });
  };
  switch (number) {
  case GLSLstd450PackSnorm4x8:
    return pack(4, Signed);
  case GLSLstd450PackUnorm4x8:
    return pack(4, Unsigned);
  case GLSLstd450PackSnorm2x16:
    return pack(2, Signed);
  case GLSLstd450PackUnorm2x16:
    return pack(2, Unsigned);
  case GLSLstd450PackHalf2x16:
    return defineOnFloats(s, "I:v", 2,
                          [&] { return Scalars{e.packHalves(s[0])}; });
  case GLSLstd450UnpackSnorm4x8:
    return unpack(4, Signed);
  case GLSLstd450UnpackUnorm4x8:
    return unpack(4, Unsigned);
  case GLSLstd450UnpackSnorm2x16:
    return unpack(2, Signed);
  case GLSLstd450UnpackUnorm2x16:
    return unpack(2, Unsigned);
  case GLSLstd450UnpackHalf2x16:
    return fromBits("f:I", 4, [&] { return e.unpackHalves(s[0][0]); });
  case GLSLstd450PackDouble2x32:
    return fromBits("F:v", 8,
                    [&] { return e.bitcast(s[0], e.builder.getF64Type()); });
  case GLSLstd450UnpackDouble2x32:
    return fromBits("i:F", 8,
                    [&] { return e.bitcast(s[0], e.builder.getI32Type()); });
  default:
    return std::nullopt;
  }
}

static Outcome importGLSL(Site &s, uint32_t number) {
  for (auto family : {importGLSLCommon, importGLSLOrder, importGLSLExponent,
                      importGLSLGeometry, importGLSLPacking})
    if (Outcome outcome = family(s, number))
      return outcome;
  return importMath(s, glslMath);
}

//===----------------------------------------------------------------------===//
// Other sets
//===----------------------------------------------------------------------===//

/// The functions of the math library that only OpenCL.std has numbers for.
static constexpr MathFunction openCLMath[] = {
    {OpenCLLIB::Expm1, MathKind::Expm1},
    {OpenCLLIB::Log1p, MathKind::Log1p},
    {OpenCLLIB::Log10, MathKind::Log10},
    {OpenCLLIB::Cbrt, MathKind::Cbrt},
    {OpenCLLIB::Erf, MathKind::Erf},
    {OpenCLLIB::Erfc, MathKind::Erfc},
    {OpenCLLIB::Lgamma, MathKind::Lgamma},
    {OpenCLLIB::Hypot, MathKind::Hypot, "f:=="},
    {OpenCLLIB::Fmod, MathKind::Fmod, "f:=="}};

/// The set numbers minimum, maximum and median for floats, unsigned and signed
/// integers in turn.
static LogicalResult importTrinary(Site &s, uint32_t number) {
  Emitter &e = s.e;
  auto signedness =
      Signedness(number % 3 != AMD_shader_trinary_minmaxUMin3AMD % 3);
  return s.map("n:===", [&](ScalarsRef x) {
    Value low = e.min(x[0], x[1], signedness);
    Value high = e.max(x[0], x[1], signedness);
    if (number < AMD_shader_trinary_minmaxFMax3AMD)
      return e.min(low, x[2], signedness);
    if (number < AMD_shader_trinary_minmaxFMid3AMD)
      return e.max(high, x[2], signedness);
    return e.clamp(x[2], low, high, signedness);
  });
}

/// The first operand in lane `source`, or zero if that lane is not active.
static Scalars emitSwizzle(Site &s, Value source) {
  Emitter &e = s.e;
  mlir::Type i1 = e.builder.getI1Type();
  Value lanes = e.create<ir::SubgroupBallotOp>(e.intConstant(i1, 1), Value());
  source = e.create<arith::AndIOp>(
      source, e.intConstant(source.getType(), ir::subgroupSize - 1));
  Value active =
      e.resize(e.create<arith::ShRUIOp>(lanes, source), i1, Unsigned);
  return llvm::map_to_vector<4>(s[0], [&](Value x) {
    x = e.create<ir::SubgroupShuffleOp>(ir::Shuffle::Index, x, source, Value());
    return e.select(active, x, e.zero(x.getType()));
  });
}

static Outcome importAMDBallot(Site &s, uint32_t number) {
  Emitter &e = s.e;
  Value lane = e.create<ir::BuiltinOp>(ir::Builtin::LaneId);
  auto word = [&](int64_t value) {
    return e.intConstant(lane.getType(), value);
  };
  auto isLane = [&](Value x, Value y) {
    return e.create<arith::CmpIOp>(arith::CmpIPredicate::eq, x,
                                   e.resize(y, x.getType(), Unsigned));
  };
  auto swizzle = [&](size_t words, llvm::function_ref<Value()> getSource) {
    if (s[1].size() != words || s[1][0].getType() != lane.getType())
      return s.mismatch();
    return s.define("n:=v", [&] { return emitSwizzle(s, getSource()); });
  };
  switch (number) {
  case AMD_shader_ballotSwizzleInvocationsAMD:
    return swizzle(4, [&] {
      Value place = e.create<arith::AndIOp>(lane, word(3)), source = s[1][0];
      for (unsigned i = 1; i < 4; ++i)
        source = e.select(isLane(place, word(i)), s[1][i], source);
      return e.add(e.sub(lane, place), source);
    });
  case AMD_shader_ballotSwizzleInvocationsMaskedAMD:
    return swizzle(3, [&] {
      Value kept = e.create<arith::AndIOp>(lane, s[1][0]);
      return e.create<arith::XOrIOp>(e.create<arith::OrIOp>(kept, s[1][1]),
                                     s[1][2]);
    });
  case AMD_shader_ballotWriteInvocationAMD:
    return s.map("n:==I", [&](ScalarsRef x) {
      return e.select(isLane(lane, x[2]), x[1], x[0]);
    });
  case AMD_shader_ballotMbcntAMD:
    return s.map("I:I", [&](ScalarsRef x) {
      Value mask = e.resize(x[0], lane.getType(), Unsigned);
      return e.create<mlir::math::CtPopOp>(
          e.extractBits(mask, word(0), lane, Unsigned));
    });
  default:
    return std::nullopt;
  }
}

Outcome spirv::importExtended(Site &s) {
  if (s.inst.opcode != spv::OpExtInst)
    return std::nullopt;
  StringRef set = s.module.getExtendedSet(s.inst);
  uint32_t number = s.inst.operands[1];
  Outcome outcome;
  if (set == "GLSL.std.450")
    outcome = importGLSL(s, number);
  else if (set == "OpenCL.std")
    outcome = importMath(s, openCLMath);
  else if (set == "SPV_AMD_shader_trinary_minmax")
    outcome = importTrinary(s, number);
  else if (set == "SPV_AMD_shader_ballot")
    outcome = importAMDBallot(s, number);
  if (outcome)
    return outcome;
  return s.emitError() << "instruction " << number << " of the set " << set
                       << " is not supported";
}
