//===- Constant.h - Values known at compile time --------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_LIB_IMPORT_WGSL_SEMA_CONSTANT_H
#define CORAL_LIB_IMPORT_WGSL_SEMA_CONSTANT_H

#include "Sema/Types.h"

#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/APSInt.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLFunctionalExtras.h"

namespace coral::wgsl {

/// An abstract integer is held as an i64, and an abstract float as an f64.
struct Constant {
  const Type *type;
  /// Of a scalar, extended with zeros.
  uint64_t bits = 0;
  /// Of a composite. A single one stands for all.
  ArrayRef<const Constant *> elements;
  /// Whether every bit is zero.
  bool isZero = false;

  /// A scalar stands for each component of a vector.
  const Constant *element(size_t i) const {
    return elements.empty() ? this : elements[elements.size() == 1 ? 0 : i];
  }
  llvm::APSInt asInteger() const;
  llvm::APFloat asFloat() const;
  /// An integer, saturated to the range of int64_t.
  int64_t asIndex() const;
  /// Visits the scalars in order, each with its offset in memory.
  void forEachScalar(llvm::function_ref<void(const Constant &, uint64_t)> visit,
                     uint64_t offset = 0) const;
  bool anyScalar(llvm::function_ref<bool(const Constant &)> test) const;
  bool isFinite() const;
  /// A scalar in decimal.
  std::string str() const;
};

const llvm::fltSemantics &floatSemantics(const Type *type);

/// Makes and owns constants.
class Constants {
public:
  explicit Constants(Arena &arena) : arena(arena) {}

  const Constant *scalar(const Type *type, uint64_t bits);
  const Constant *scalar(const Type *type, const llvm::APFloat &value);
  const Constant *composite(const Type *type,
                            ArrayRef<const Constant *> elements);
  const Constant *zero(const Type *type);
  /// A value of any type from the bits of its scalars, which are taken off the
  /// front of `bits`.
  const Constant *assemble(const Type *type, ArrayRef<uint64_t> &bits);

  /// Conversions done so far. Constants share their parts, so without this the
  /// work could be exponential in the length of the source.
  llvm::DenseMap<std::pair<const Constant *, const Type *>, const Constant *>
      conversions;

private:
  Arena &arena;
  llvm::DenseMap<const Type *, const Constant *> zeros;
};

} // namespace coral::wgsl

#endif // CORAL_LIB_IMPORT_WGSL_SEMA_CONSTANT_H
