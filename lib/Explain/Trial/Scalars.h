//===- Scalars.h - Arithmetic on the bits of one value --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_LIB_EXPLAIN_TRIAL_SCALARS_H
#define CORAL_LIB_EXPLAIN_TRIAL_SCALARS_H

#include "llvm/IR/InstrTypes.h"

#include <optional>

namespace coral::explain {

/// Computes one element of a result from those of the first three operands.
using ScalarOperation =
    std::function<uint64_t(uint64_t a, uint64_t b, uint64_t c)>;

/// Null if the instruction is no elementwise arithmetic, or is not modelled.
ScalarOperation getScalarOperation(llvm::Instruction &inst);

/// The bits that an element of the type has, as a mask.
uint64_t getMask(llvm::Type *type);
int64_t toSigned(uint64_t bits, llvm::Type *type);
/// Of half, float or double.
double toDouble(uint64_t bits, llvm::Type *type);
uint64_t fromDouble(double value, llvm::Type *type);

/// Looks random, and is the same in every run.
uint64_t scramble(uint64_t seed);
/// A small integer, or a float between -1 and 1.
uint64_t inventData(llvm::Type *type, uint64_t seed);

} // namespace coral::explain

#endif // CORAL_LIB_EXPLAIN_TRIAL_SCALARS_H
