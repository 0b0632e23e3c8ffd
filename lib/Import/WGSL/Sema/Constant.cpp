//===- Constant.cpp - Values known at compile time ------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Sema/Constant.h"

#include "llvm/ADT/StringExtras.h"

#include <charconv>

using llvm::APFloat;
using llvm::APInt;

namespace coral::wgsl {

const llvm::fltSemantics &floatSemantics(const Type *type) {
  return type->kind == Type::F16   ? APFloat::IEEEhalf()
         : type->kind == Type::F32 ? APFloat::IEEEsingle()
                                   : APFloat::IEEEdouble();
}

llvm::APSInt Constant::asInteger() const {
  return llvm::APSInt(APInt(type->bitWidth(), bits),
                      type->isUnsigned() || type->kind == Type::Bool);
}

APFloat Constant::asFloat() const {
  return {floatSemantics(type), APInt(type->bitWidth(), bits)};
}

int64_t Constant::asIndex() const {
  return asInteger().tryExtValue().value_or(
      std::numeric_limits<int64_t>::max());
}

void Constant::forEachScalar(
    llvm::function_ref<void(const Constant &, uint64_t)> visit,
    uint64_t offset) const {
  if (type->isScalar())
    return visit(*this, offset);
  for (uint32_t i = 0; i < type->count; ++i)
    element(i)->forEachScalar(visit, offset + type->offsetOf(i));
}

bool Constant::anyScalar(
    llvm::function_ref<bool(const Constant &)> test) const {
  if (type->isScalar())
    return test(*this);
  return llvm::any_of(
      elements, [&](const Constant *part) { return part->anyScalar(test); });
}

bool Constant::isFinite() const {
  return !anyScalar([](const Constant &scalar) {
    return scalar.type->isFloat() && !scalar.asFloat().isFinite();
  });
}

std::string Constant::str() const {
  if (type->kind == Type::Bool)
    return bits ? "true" : "false";
  if (type->isInteger())
    return llvm::toString(asInteger(), 10);
  // The shortest text that reads back as the same value.
  char text[32];
  char *end =
      type->bitWidth() == 64
          ? std::to_chars(text, std::end(text), asFloat().convertToDouble()).ptr
          : std::to_chars(text, std::end(text), asFloat().convertToFloat()).ptr;
  return {text, end};
}

const Constant *Constants::scalar(const Type *type, uint64_t bits) {
  bits &= llvm::maskTrailingOnes<uint64_t>(type->bitWidth());
  return arena.make(Constant{type, bits, {}, bits == 0});
}

const Constant *Constants::scalar(const Type *type, const APFloat &value) {
  return scalar(type, value.bitcastToAPInt().getZExtValue());
}

const Constant *Constants::composite(const Type *type,
                                     ArrayRef<const Constant *> elements) {
  bool isZero =
      llvm::all_of(elements, [](const Constant *part) { return part->isZero; });
  return arena.make(Constant{type, 0, arena.copy(elements), isZero});
}

const Constant *Constants::zero(const Type *type) {
  if (type->isScalar())
    return scalar(type, 0);
  if (const Constant *known = zeros.lookup(type))
    return known;
  SmallVector<const Constant *> elements;
  for (uint32_t i = 0; i < (type->kind == Type::Struct ? type->count : 1); ++i)
    elements.push_back(zero(type->child(i)));
  return zeros[type] = composite(type, elements);
}

const Constant *Constants::assemble(const Type *type,
                                    ArrayRef<uint64_t> &bits) {
  if (type->isScalar())
    return scalar(type, bits.consume_front());
  SmallVector<const Constant *> elements;
  for (uint32_t i = 0; i < type->count; ++i)
    elements.push_back(assemble(type->child(i), bits));
  return composite(type, elements);
}

} // namespace coral::wgsl
