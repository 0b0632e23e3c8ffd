//===- Bits.cpp - Bit fields, bit casts and packing -----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "coral/Import/Common/Emitter.h"

#include "coral/Dialect/Builders.h"

using namespace coral;
using namespace mlir;

static unsigned widthOf(Value x) { return x.getType().getIntOrFloatBitWidth(); }

static Value reinterpret(Emitter &e, Value x, Type type) {
  return x.getType() == type ? x : e.create<arith::BitcastOp>(type, x);
}

/// One integer of type `whole` that holds the bits of `parts`.
static Value join(Emitter &e, ScalarsRef parts, Type whole) {
  unsigned width = widthOf(parts[0]);
  Value result;
  for (auto [i, part] : llvm::enumerate(parts)) {
    Value bits = reinterpret(e, part, e.builder.getIntegerType(width));
    bits = e.resize(bits, whole, Signedness::Unsigned);
    if (result) {
      bits = e.create<arith::ShLIOp>(bits, e.intConstant(whole, i * width));
      bits = e.create<arith::OrIOp>(result, bits);
    }
    result = bits;
  }
  return result;
}

Scalars Emitter::bitcast(ScalarsRef x, Type type) {
  unsigned from = widthOf(x[0]), to = type.getIntOrFloatBitWidth();
  Type narrow = builder.getIntegerType(to);
  Scalars result;
  if (from == to) {
    for (Value part : x)
      result.push_back(reinterpret(*this, part, type));
  } else if (from < to) {
    for (; !x.empty(); x = x.drop_front(to / from))
      result.push_back(reinterpret(
          *this, join(*this, x.take_front(to / from), narrow), type));
  } else {
    Type wide = builder.getIntegerType(from);
    for (Value whole : x) {
      whole = reinterpret(*this, whole, wide);
      for (unsigned shift = 0; shift < from; shift += to) {
        Value part = whole;
        if (shift)
          part = create<arith::ShRUIOp>(whole, intConstant(wide, shift));
        result.push_back(
            reinterpret(*this, create<arith::TruncIOp>(narrow, part), type));
      }
    }
  }
  return result;
}

Value Emitter::extractBits(Value x, Value offset, Value count,
                           Signedness signedness) {
  return ir::createExtractBits(builder, loc, x, offset, count,
                               signedness == Signedness::Signed);
}

Value Emitter::insertBits(Value x, Value bits, Value offset, Value count) {
  return ir::createInsertBits(builder, loc, x, bits, offset, count);
}

Value Emitter::firstLeadingBit(Value x, Signedness signedness) {
  return ir::createFirstLeadingBit(builder, loc, x,
                                   signedness == Signedness::Signed);
}

Value Emitter::firstTrailingBit(Value x) {
  return ir::createFirstTrailingBit(builder, loc, x);
}

/// The integer that stands for 1.0 when `count` of them share a word.
static double normalizedOne(unsigned count, Signedness signedness) {
  return (1u << (32 / count - (signedness == Signedness::Signed))) - 1;
}

Value Emitter::packNormalized(ScalarsRef x, Signedness signedness) {
  Emitter exact(builder, loc, /*precise=*/true);
  Type real = x[0].getType(), word = builder.getI32Type();
  Value low = floatConstant(real, signedness == Signedness::Signed ? -1 : 0);
  Value high = floatConstant(real, 1), half = floatConstant(real, 0.5);
  Value factor = floatConstant(real, normalizedOne(x.size(), signedness));
  Scalars parts;
  for (Value component : x) {
    Value scaled = exact.mul(clamp(component, low, high), factor);
    Value rounded = create<mlir::math::FloorOp>(exact.add(scaled, half));
    parts.push_back(
        create<arith::TruncIOp>(builder.getIntegerType(32 / x.size()),
                                create<arith::FPToSIOp>(word, rounded)));
  }
  return join(*this, parts, word);
}

Scalars Emitter::unpackNormalized(Value x, unsigned count,
                                  Signedness signedness) {
  Type real = builder.getF32Type();
  Value divisor = floatConstant(real, normalizedOne(count, signedness));
  Scalars parts = bitcast(x, builder.getIntegerType(32 / count));
  for (Value &part : parts) {
    part = create<arith::SIToFPOp>(real, resize(part, x.getType(), signedness));
    part = div(part, divisor);
    if (signedness == Signedness::Signed)
      part = max(part, floatConstant(real, -1));
  }
  return parts;
}

Value Emitter::packHalves(ScalarsRef x) {
  Type half = builder.getF16Type();
  return join(*this, {convertFloat(x[0], half), convertFloat(x[1], half)},
              builder.getI32Type());
}

Scalars Emitter::unpackHalves(Value x) {
  Scalars parts = bitcast(x, builder.getF16Type());
  for (Value &part : parts)
    part = convertFloat(part, builder.getF32Type());
  return parts;
}

Value Emitter::packBytes(ScalarsRef x, Signedness signedness, bool clamped) {
  Type word = builder.getI32Type();
  Scalars parts;
  for (Value part : x) {
    if (clamped && signedness == Signedness::Signed)
      part = clamp(part, intConstant(word, -128), intConstant(word, 127));
    else if (clamped)
      part = min(part, intConstant(word, 255), signedness);
    parts.push_back(create<arith::TruncIOp>(builder.getI8Type(), part));
  }
  return join(*this, parts, word);
}

Scalars Emitter::unpackBytes(Value x, Signedness signedness) {
  Scalars parts = bitcast(x, builder.getI8Type());
  for (Value &part : parts)
    part = resize(part, x.getType(), signedness);
  return parts;
}

Value Emitter::dotPacked(Value x, Value y, Signedness signedness) {
  Scalars left = unpackBytes(x, signedness);
  return dot(left, unpackBytes(y, signedness));
}
