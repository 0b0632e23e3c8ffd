//===- Builtins.cpp - Built-in functions ----------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Emit/Operations.h"

#include "coral/Dialect/Builders.h"

namespace arith = mlir::arith;
using mlir::Value;
using mlir::ValueRange;

namespace coral::wgsl {

template <typename Op>
static Value emitOp(Emitter &e, ValueRange operands) {
  return e.create<Op>(operands.front().getType(), operands);
}

static std::optional<ir::MathKind> mathKindOf(Builtin builtin) {
  switch (builtin) {
#define BUILTIN(...)
#define MATH(Id, ...)                                                          \
  case Builtin::Id:                                                            \
    return ir::MathKind::Id;
#include "Sema/Builtins.def"
  default:
    return std::nullopt;
  }
}

/// One component of a built-in that works on each by itself.
static Value emitComponent(Emitter &e, Builtin builtin, Signedness sign,
                           ScalarsRef x) {
  using enum Builtin;
  switch (builtin) {
  case Abs:
    return sign == Signedness::Unsigned ? x[0] : e.abs(x[0]);
  case Sign:
    return e.sign(x[0]);
  case Min:
    return e.min(x[0], x[1], sign);
  case Max:
    return e.max(x[0], x[1], sign);
  case Clamp:
    return e.clamp(x[0], x[1], x[2], sign);
  case Ceil:
    return emitOp<mlir::math::CeilOp>(e, x);
  case Floor:
    return emitOp<mlir::math::FloorOp>(e, x);
  case Round:
    return emitOp<mlir::math::RoundEvenOp>(e, x);
  case Trunc:
    return emitOp<mlir::math::TruncOp>(e, x);
  case Fma:
    return emitOp<mlir::math::FmaOp>(e, x);
  case Fract:
    return e.fract(x[0]);
  case Saturate:
    return e.saturate(x[0]);
  case Sqrt:
    return e.sqrt(x[0]);
  case Degrees:
    return e.degrees(x[0]);
  case Radians:
    return e.radians(x[0]);
  case Step:
    return e.step(x[0], x[1]);
  case Smoothstep:
    return e.smoothstep(x[0], x[1], x[2]);
  case Mix:
    return e.mix(x[0], x[1], x[2]);
  case QuantizeToF16:
    return e.quantizeToF16(x[0]);
  case Select:
    return e.select(x[2], x[1], x[0]);
  case CountLeadingZeros:
    return emitOp<mlir::math::CountLeadingZerosOp>(e, x);
  case CountTrailingZeros:
    return emitOp<mlir::math::CountTrailingZerosOp>(e, x);
  case CountOneBits:
    return emitOp<mlir::math::CtPopOp>(e, x);
  case ReverseBits:
    return emitOp<ir::BitReverseOp>(e, x);
  case FirstLeadingBit:
    return e.firstLeadingBit(x[0], sign);
  case FirstTrailingBit:
    return e.firstTrailingBit(x[0]);
  case ExtractBits:
    return e.extractBits(x[0], x[1], x[2], sign);
  case InsertBits:
    return e.insertBits(x[0], x[1], x[2], x[3]);
  default:
    return e.create<ir::MathOp>(*mathKindOf(builtin), x);
  }
}

static Scalars emitByComponent(Emitter &e, const CallExpr &call,
                               ArrayRef<Scalars> args) {
  Scalars result;
  for (size_t i = 0; i < args[0].size(); ++i) {
    Scalars operands;
    for (const Scalars &arg : args)
      operands.push_back(arg[arg.size() == 1 ? 0 : i]);
    result.push_back(
        emitComponent(e, call.builtin, signednessOf(call.type), operands));
  }
  return result;
}

/// frexp and modf, whose results have two members of the argument's shape.
static Scalars emitSplit(Emitter &e, const CallExpr &call, ScalarsRef arg) {
  Scalars first, second;
  for (Value x : arg) {
    if (call.builtin == Builtin::Modf) {
      std::tie(first.emplace_back(), second.emplace_back()) = e.modf(x);
      continue;
    }
    first.push_back(e.create<ir::MathOp>(ir::MathKind::FrexpFract, x));
    second.push_back(
        e.resize(e.create<ir::MathOp>(ir::MathKind::FrexpExp, x),
                 convertScalarType(e.builder, call.type->child(1)->scalar),
                 Signedness::Signed));
  }
  first.append(second);
  return first;
}

template <typename Op>
static Value emitReduction(Emitter &e, ScalarsRef x) {
  Value result = x.front();
  for (Value next : x.drop_front())
    result = e.create<Op>(result, next);
  return result;
}

static Scalars emitPacking(Emitter &e, const CallExpr &call,
                           ArrayRef<Scalars> args) {
  using enum Builtin;
  auto signedIf = [&](auto... builtins) {
    return ((call.builtin == builtins) || ...) ? Signedness::Signed
                                               : Signedness::Unsigned;
  };
  const Scalars &x = args[0];
  switch (call.builtin) {
  case Dot4I8Packed:
  case Dot4U8Packed:
    return {e.dotPacked(x[0], args[1][0], signedIf(Dot4I8Packed))};
  case Pack2x16float:
    return {e.packHalves(x)};
  case Unpack2x16float:
    return e.unpackHalves(x[0]);
  case Pack4xI8:
  case Pack4xU8:
    return {e.packBytes(x, signedIf(Pack4xI8), /*clamped=*/false)};
  case Pack4xI8Clamp:
  case Pack4xU8Clamp:
    return {e.packBytes(x, signedIf(Pack4xI8Clamp), /*clamped=*/true)};
  case Unpack4xI8:
  case Unpack4xU8:
    return e.unpackBytes(x[0], signedIf(Unpack4xI8));
  case Pack4x8snorm:
  case Pack4x8unorm:
  case Pack2x16snorm:
  case Pack2x16unorm:
    return {e.packNormalized(x, signedIf(Pack4x8snorm, Pack2x16snorm))};
  case Unpack4x8snorm:
  case Unpack4x8unorm:
  case Unpack2x16snorm:
  case Unpack2x16unorm:
    return e.unpackNormalized(x[0], call.type->count,
                              signedIf(Unpack4x8snorm, Unpack2x16snorm));
  default:
    return emitByComponent(e, call, args);
  }
}

Scalars emitPureBuiltin(Emitter &e, const CallExpr &call,
                        ArrayRef<Scalars> args) {
  using enum Builtin;
  switch (call.builtin) {
  case Frexp:
  case Modf:
    return emitSplit(e, call, args[0]);
  case All:
    return {emitReduction<arith::AndIOp>(e, args[0])};
  case Any:
    return {emitReduction<arith::OrIOp>(e, args[0])};
  case Dot:
    return {e.dot(args[0], args[1])};
  case Cross:
    return e.cross(args[0], args[1]);
  case Length:
    return {e.length(args[0])};
  case Distance:
    return {e.distance(args[0], args[1])};
  case Normalize:
    return e.normalize(args[0]);
  case FaceForward:
    return e.faceForward(args[0], args[1], args[2]);
  case Reflect:
    return e.reflect(args[0], args[1]);
  case Refract:
    return e.refract(args[0], args[1], args[2][0]);
  case Transpose:
    return Emitter::transpose(args[0], call.type->count);
  case Determinant:
    return {e.determinant(args[0])};
  default:
    return emitPacking(e, call, args);
  }
}

/// The combiner in the name of an atomic or a subgroup operation.
static ir::Combiner combinerOf(const CallExpr &call) {
  using C = ir::Combiner;
  const Type *scalar = call.type->scalar;
  StringRef name = spelling(call.builtin);
  if (name.ends_with("Min"))
    return scalar->isFloat()      ? C::FMin
           : scalar->isUnsigned() ? C::UMin
                                  : C::SMin;
  if (name.ends_with("Max"))
    return scalar->isFloat()      ? C::FMax
           : scalar->isUnsigned() ? C::UMax
                                  : C::SMax;
  return llvm::StringSwitch<C>(name)
      .EndsWith("Add", C::Add)
      .EndsWith("Sub", C::Sub)
      .EndsWith("Mul", C::Mul)
      .EndsWith("And", C::And)
      .EndsWith("Or", C::Or)
      .EndsWith("Xor", C::Xor)
      .Default(C::Exchange);
}

Scalars emitAtomicBuiltin(Emitter &e, const CallExpr &call,
                          ArrayRef<Scalars> args) {
  Value pointer = args[0][0];
  switch (call.builtin) {
  case Builtin::AtomicLoad:
    return {e.create<ir::AtomicLoadOp>(convertScalarType(e.builder, call.type),
                                       pointer)};
  case Builtin::AtomicStore:
    e.create<ir::AtomicStoreOp>(args[1][0], pointer);
    return {};
  case Builtin::AtomicStoreMin:
  case Builtin::AtomicStoreMax:
    e.create<ir::AtomicRmwOp>(
        call.builtin == Builtin::AtomicStoreMin ? ir::Combiner::UMin
                                                : ir::Combiner::UMax,
        pointer, e.bitcast(args[1], e.builder.getI64Type()).front());
    return {};
  case Builtin::AtomicCompareExchangeWeak: {
    Value old = e.create<ir::AtomicCasOp>(pointer, args[1][0], args[2][0]);
    return {old,
            e.create<arith::CmpIOp>(arith::CmpIPredicate::eq, old, args[1][0])};
  }
  default:
    return {e.create<ir::AtomicRmwOp>(combinerOf(call), pointer, args[1][0])};
  }
}

static Value emitSubgroupComponent(Emitter &e, const CallExpr &call, Value x,
                                   Value lane) {
  using enum Builtin;
  auto shuffle = [&](ir::Shuffle kind, Value by) -> Value {
    return e.create<ir::SubgroupShuffleOp>(kind, x, by, Value());
  };
  auto reduce = [&](ir::Scan scan) -> Value {
    return e.create<ir::SubgroupReduceOp>(combinerOf(call), scan, x, Value());
  };
  auto swap = [&](int bits) {
    return shuffle(ir::Shuffle::Xor, ir::createI32(e.builder, e.loc, bits));
  };
  switch (call.builtin) {
  case SubgroupAll:
  case SubgroupAny:
    return e.create<ir::SubgroupVoteOp>(
        call.builtin == SubgroupAll ? ir::Vote::All : ir::Vote::Any, x,
        Value());
  case SubgroupBroadcastFirst:
    return ir::createSubgroupBroadcastFirst(e.builder, e.loc, x);
  case SubgroupBroadcast:
  case SubgroupShuffle:
    return shuffle(ir::Shuffle::Index, lane);
  case SubgroupShuffleXor:
    return shuffle(ir::Shuffle::Xor, lane);
  case SubgroupShuffleUp:
    return shuffle(ir::Shuffle::Up, lane);
  case SubgroupShuffleDown:
    return shuffle(ir::Shuffle::Down, lane);
  case QuadBroadcast:
    return ir::createQuadBroadcast(e.builder, e.loc, x, lane);
  case QuadSwapX:
    return swap(1);
  case QuadSwapY:
    return swap(2);
  case QuadSwapDiagonal:
    return swap(3);
  case SubgroupInclusiveAdd:
  case SubgroupInclusiveMul:
    return reduce(ir::Scan::Inclusive);
  case SubgroupExclusiveAdd:
  case SubgroupExclusiveMul:
    return reduce(ir::Scan::Exclusive);
  default:
    return reduce(ir::Scan::Reduce);
  }
}

Scalars emitSubgroupBuiltin(Emitter &e, const CallExpr &call,
                            ArrayRef<Scalars> args) {
  switch (call.builtin) {
  case Builtin::SubgroupBarrier:
    e.create<ir::SubgroupBarrierOp>(Value());
    return {};
  case Builtin::SubgroupElect:
    return {ir::createSubgroupElect(e.builder, e.loc)};
  case Builtin::SubgroupBallot: {
    Value vote = args.empty()
                     ? ir::createInt(e.builder, e.loc, e.builder.getI1Type(), 1)
                     : args[0][0];
    Value zero = ir::createI32(e.builder, e.loc, 0);
    return {e.create<ir::SubgroupBallotOp>(vote, Value()), zero, zero, zero};
  }
  default:
    return componentwise(
        [&](Value x) {
          return emitSubgroupComponent(e, call, x, args.back()[0]);
        },
        args[0]);
  }
}

} // namespace coral::wgsl
