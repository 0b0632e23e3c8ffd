//===- Evaluator.cpp - Literals, conversions and operators on constants ---===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Sema/Evaluator.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Error.h"

using llvm::APFloat;
using llvm::APInt;
using llvm::APSInt;

namespace coral::wgsl {

static constexpr auto nearest = APFloat::rmNearestTiesToEven;

static std::string describe(const Constant *lhs, BinaryOp op,
                            const Constant *rhs) {
  return quote(lhs->str() + " " + spelling(op).str() + " " + rhs->str());
}

std::nullptr_t Evaluator::unrepresentable(const Twine &value,
                                          const Type *type) {
  diags.error(loc, value + " does not fit in " + quote(type));
  return nullptr;
}

const Constant *Evaluator::build(const Type *type, uint32_t parts, Part part) {
  SmallVector<const Constant *> elements;
  for (uint32_t i = 0; i < parts; ++i)
    if (!elements.emplace_back(part(i)))
      return nullptr;
  return constants.composite(type, elements);
}

//===----------------------------------------------------------------------===//
// Literals
//===----------------------------------------------------------------------===//

const Constant *Evaluator::literal(StringRef text) {
  if (text == "true" || text == "false")
    return constants.scalar(types.get(Type::Bool), text == "true");

  static constexpr std::pair<StringRef, Type::Kind> suffixes[] = {
      {"li", Type::I64}, {"lu", Type::U64}, {"lf", Type::F64}, {"i", Type::I32},
      {"u", Type::U32},  {"f", Type::F32},  {"h", Type::F16}};
  bool hex = text.starts_with_insensitive("0x");
  bool hasExponent = text.contains_insensitive(hex ? 'p' : 'e');
  bool looksFloat = hasExponent || text.contains('.');
  const Type *type =
      types.get(looksFloat ? Type::AbstractFloat : Type::AbstractInt);
  StringRef digits = text;
  for (auto [suffix, kind] : suffixes) {
    // Until an exponent starts, `f` is a hexadecimal digit.
    bool allowed =
        types.get(kind)->isFloat() ? !hex || hasExponent : !looksFloat;
    if (allowed && digits.consume_back(suffix)) {
      type = types.get(kind);
      break;
    }
  }
  if (!looksFloat && digits.size() > 1 && digits[0] == '0' &&
      llvm::isDigit(digits[1])) {
    diags.error(loc, "the number " + quote(text) + " must not start with 0");
    return nullptr;
  }
  return type->isFloat() ? floatLiteral(text, digits, type)
                         : integerLiteral(text, digits, type);
}

static std::nullptr_t malformed(Diagnostics &diags, SMLoc loc, StringRef text) {
  diags.error(loc, quote(text) + " is not a number; the suffixes are i, u, li "
                                 "and lu, or f, h and lf for floats");
  return nullptr;
}

const Constant *Evaluator::integerLiteral(StringRef text, StringRef digits,
                                          const Type *type) {
  bool hex = digits.consume_front_insensitive("0x");
  if (digits.empty() ||
      !llvm::all_of(digits, hex ? llvm::isHexDigit : llvm::isDigit))
    return malformed(diags, loc, text);
  uint64_t value;
  if (digits.getAsInteger(hex ? 16 : 10, value) ||
      !llvm::isUIntN(type->bitWidth() - !type->isUnsigned(), value))
    return unrepresentable(quote(text), type);
  return constants.scalar(type, value);
}

const Constant *Evaluator::floatLiteral(StringRef text, StringRef digits,
                                        const Type *type) {
  // Far more digits than can affect a rounding, and APFloat is quadratic.
  constexpr size_t longest = 4096;
  bool hex = digits.starts_with_insensitive("0x");
  std::string spelt = digits.str();
  if (hex && !digits.contains_insensitive('p'))
    spelt += "p0";
  if (spelt.size() > longest ||
      !(llvm::isDigit(spelt.back()) || spelt.back() == '.'))
    return malformed(diags, loc, text);
  APFloat value(floatSemantics(type));
  if (llvm::errorToBool(value.convertFromString(spelt, nearest).takeError()))
    return malformed(diags, loc, text);
  if (!value.isFinite())
    return unrepresentable(quote(text), type);
  return constants.scalar(type, value);
}

//===----------------------------------------------------------------------===//
// Conversions
//===----------------------------------------------------------------------===//

const Constant *Evaluator::convert(const Constant *value, const Type *to) {
  if (value->type == to)
    return value;
  if (to->kind == Type::Bool)
    return constants.scalar(to, value->type->isFloat()
                                    ? !value->asFloat().isZero()
                                    : !value->isZero);
  if (to->isScalar())
    return to->isFloat() ? convertToFloat(value, to)
                         : convertToInteger(value, to);

  if (const Constant *known = constants.conversions.lookup({value, to}))
    return known;
  const Constant *result = build(to, value->elements.size(), [&](uint32_t i) {
    return convert(value->elements[i], to->child(i));
  });
  return constants.conversions[{value, to}] = result;
}

const Constant *Evaluator::convertToInteger(const Constant *value,
                                            const Type *to) {
  unsigned width = to->bitWidth();
  APSInt result(width, to->isUnsigned());
  if (value->type->isFloat()) {
    // Saturates at the nearest integer that the float type can also hold.
    auto limit = [&](const APSInt &integer) {
      APFloat real(floatSemantics(value->type));
      real.convertFromAPInt(integer, integer.isSigned(), APFloat::rmTowardZero);
      return real;
    };
    APFloat real = value->asFloat();
    real = llvm::maximum(real,
                         limit(APSInt::getMinValue(width, to->isUnsigned())));
    real = llvm::minimum(real,
                         limit(APSInt::getMaxValue(width, to->isUnsigned())));
    bool isExact;
    real.convertToInteger(result, APFloat::rmTowardZero, &isExact);
  } else {
    result = APInt(value->asInteger().extOrTrunc(width));
    if (value->type->hasAbstract &&
        !APSInt::isSameValue(result, value->asInteger()))
      return unrepresentable(value->str(), to);
  }
  return constants.scalar(to, result.getZExtValue());
}

const Constant *Evaluator::convertToFloat(const Constant *value,
                                          const Type *to) {
  APFloat result(floatSemantics(to));
  if (value->type->isFloat()) {
    bool losesInfo;
    result = value->asFloat();
    result.convert(floatSemantics(to), nearest, &losesInfo);
  } else {
    result.convertFromAPInt(value->asInteger(), value->asInteger().isSigned(),
                            nearest);
  }
  if (!result.isFinite() && value->isFinite()) {
    if (value->type->hasAbstract)
      return unrepresentable(value->str(), to);
    diags.lenient(loc, value->str() + " is too large for " + quote(to) +
                           " and becomes infinite");
  }
  return constants.scalar(to, result);
}

const Constant *Evaluator::bitcast(const Constant *value, const Type *to) {
  APInt all(to->width() * to->scalar->bitWidth(), 0);
  value->forEachScalar([&](const Constant &scalar, uint64_t offset) {
    all.insertBits(scalar.bits, 8 * offset, scalar.type->bitWidth());
  });
  SmallVector<uint64_t> parts;
  unsigned width = to->scalar->bitWidth();
  for (unsigned i = 0; i < to->width(); ++i)
    parts.push_back(all.extractBitsAsZExtValue(width, i * width));
  ArrayRef<uint64_t> rest = parts;
  const Constant *result = constants.assemble(to, rest);
  if (!result->isFinite() && value->isFinite())
    diags.lenient(loc, "these constant bits are an infinity or a NaN");
  return result;
}

//===----------------------------------------------------------------------===//
// Operators
//===----------------------------------------------------------------------===//

const Constant *Evaluator::unary(UnaryOp op, const Constant *operand) {
  const Type *type = operand->type;
  if (!type->isScalar())
    return build(type, type->count,
                 [&](uint32_t i) { return unary(op, operand->element(i)); });
  if (op != UnaryOp::Negate)
    return constants.scalar(type, ~operand->bits);
  if (type->isFloat())
    return constants.scalar(type, -operand->asFloat());
  if (type->hasAbstract && operand->asInteger().isMinSignedValue())
    return unrepresentable("the negative of " + operand->str(), type);
  return constants.scalar(type, -operand->bits);
}

const Constant *Evaluator::binary(BinaryOp op, const Constant *lhs,
                                  const Constant *rhs, const Type *result) {
  if (op == BinaryOp::Mul && !lhs->type->isScalar() && !rhs->type->isScalar() &&
      (lhs->type->kind == Type::Matrix || rhs->type->kind == Type::Matrix))
    return matrixProduct(lhs, rhs, result);
  if (!result->isScalar())
    return build(result, result->count, [&](uint32_t i) {
      return binary(op, lhs->element(i), rhs->element(i), result->element);
    });
  if (isComparison(op))
    return compare(op, lhs, rhs);
  if (isShift(op))
    return shift(op, lhs, rhs);
  return result->isFloat() ? floatBinary(op, lhs, rhs)
                           : integerBinary(op, lhs, rhs);
}

const Constant *Evaluator::matrixProduct(const Constant *lhs,
                                         const Constant *rhs,
                                         const Type *result) {
  if (rhs->type->kind == Type::Matrix)
    return build(result, result->count, [&](uint32_t column) {
      return matrixProduct(lhs, rhs->element(column), result->element);
    });
  // The sum of lhs's columns, or of its components, weighted by the vector rhs.
  const Constant *sum = nullptr;
  for (uint32_t i = 0; i < rhs->type->count; ++i) {
    const Constant *term =
        binary(BinaryOp::Mul, lhs->element(i), rhs->element(i), result);
    sum = sum ? binary(BinaryOp::Add, sum, term, result) : term;
  }
  return sum;
}

const Constant *Evaluator::compare(BinaryOp op, const Constant *lhs,
                                   const Constant *rhs) {
  auto holds = [op](const auto &a, const auto &b) {
    switch (op) {
    case BinaryOp::Eq:
      return a == b;
    case BinaryOp::Ne:
      return !(a == b);
    case BinaryOp::Lt:
      return a < b;
    case BinaryOp::Le:
      return a <= b;
    case BinaryOp::Gt:
      return a > b;
    default:
      return a >= b;
    }
  };
  return constants.scalar(types.get(Type::Bool),
                          lhs->type->isFloat()
                              ? holds(lhs->asFloat(), rhs->asFloat())
                              : holds(lhs->asInteger(), rhs->asInteger()));
}

const Constant *Evaluator::shift(BinaryOp op, const Constant *lhs,
                                 const Constant *rhs) {
  const Type *type = lhs->type;
  APSInt value = lhs->asInteger();
  uint64_t width = type->bitWidth();
  uint64_t count =
      type->hasAbstract ? std::min(rhs->bits, width - 1) : rhs->bits % width;
  if (op == BinaryOp::Shr)
    return constants.scalar(type, (value >> count).getZExtValue());

  APSInt result = value << count;
  bool overflows = (result >> count) != value;
  if (type->hasAbstract && (overflows || (rhs->bits >= width && !lhs->isZero)))
    return unrepresentable(describe(lhs, op, rhs), type);
  if (overflows)
    diags.lenient(loc, describe(lhs, op, rhs) + " overflows " + quote(type));
  return constants.scalar(type, result.getZExtValue());
}

const Constant *Evaluator::integerBinary(BinaryOp op, const Constant *lhs,
                                         const Constant *rhs) {
  const Type *type = lhs->type;
  if (isBitwise(op) || isShortCircuit(op)) {
    bool isAnd = op == BinaryOp::And || op == BinaryOp::LogicalAnd;
    return constants.scalar(type, isAnd ? lhs->bits & rhs->bits
                                  : op == BinaryOp::Xor
                                      ? lhs->bits ^ rhs->bits
                                      : lhs->bits | rhs->bits);
  }
  bool divides = op == BinaryOp::Div || op == BinaryOp::Rem;
  // The resolver has reported a zero divisor; the result is that of run time.
  if (divides && rhs->isZero)
    return op == BinaryOp::Div ? lhs : rhs;

  auto widen = [](const Constant *value) {
    return APSInt(value->asInteger().extend(130), false);
  };
  APSInt a = widen(lhs), b = widen(rhs);
  APSInt exact = op == BinaryOp::Add   ? a + b
                 : op == BinaryOp::Sub ? a - b
                 : op == BinaryOp::Mul ? a * b
                                       : a / b;
  // Concrete sums and products wrap.
  if ((type->hasAbstract || divides) && !type->isUnsigned() &&
      !exact.isSignedIntN(type->bitWidth()))
    return unrepresentable(describe(lhs, op, rhs), type);
  if (op == BinaryOp::Rem)
    exact = a % b;
  return constants.scalar(type, exact.trunc(64).getZExtValue());
}

const Constant *Evaluator::floatBinary(BinaryOp op, const Constant *lhs,
                                       const Constant *rhs) {
  APFloat a = lhs->asFloat(), b = rhs->asFloat();
  if (op == BinaryOp::Rem)
    a.mod(b);
  else
    a = op == BinaryOp::Add   ? a + b
        : op == BinaryOp::Sub ? a - b
        : op == BinaryOp::Mul ? a * b
                              : a / b;
  if (!a.isFinite() && lhs->isFinite() && rhs->isFinite())
    diags.lenient(loc, "the constant " + describe(lhs, op, rhs) + " is " +
                           (a.isNaN() ? "not a number" : "infinite"));
  return constants.scalar(lhs->type, a);
}

} // namespace coral::wgsl
