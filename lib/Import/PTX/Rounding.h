//===- Rounding.h - Rounding modes and narrow formats ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_LIB_IMPORT_PTX_ROUNDING_H
#define CORAL_LIB_IMPORT_PTX_ROUNDING_H

#include "coral/Import/PTX/Syntax.h"

#include "llvm/IR/IRBuilder.h"

namespace coral::ptx {

enum class Rounding : uint8_t { Nearest, Zero, Down, Up, NearestAway };

/// Whether an exact result lies above or below its rounded value, as two i1.
struct Inexact {
  llvm::Value *isAbove, *isBelow;
};

/// Turns a result that was rounded to nearest into one rounded by `mode`.
llvm::Value *reround(llvm::IRBuilderBase &b, llvm::Value *nearest,
                     Inexact error, Rounding mode);

/// The last bit of the result records whether anything was lost, so rounding it
/// again, to at least two bits fewer, is as good as rounding once.
llvm::Value *roundToOdd(llvm::IRBuilderBase &b, llvm::Value *nearest,
                        Inexact error);

/// The sum or the product of two f32 or f64, or with three their fused result.
/// Only f32 can flush.
llvm::Value *createRounded(llvm::IRBuilderBase &b, llvm::StringRef operation,
                           llvm::ArrayRef<llvm::Value *> operands,
                           Rounding mode, bool flushes);

struct RoundedOperation {
  llvm::StringRef name;
  Rounding mode;
  bool flushes;
};

/// Recognises the intrinsics that createRounded calls.
std::optional<RoundedOperation>
matchRoundedOperation(llvm::StringRef intrinsic);

/// A subnormal number becomes the zero of its sign.
llvm::Value *flushByBits(llvm::IRBuilderBase &b, llvm::Value *x);

/// The i32 code of an f32 in a narrower format. NaN gives all ones but the
/// sign.
llvm::Value *encode(llvm::IRBuilderBase &b, llvm::Value *x, DataType format,
                    Rounding mode, bool staysFinite);
/// The f32 that a code of at most eight bits stands for.
llvm::Value *decode(llvm::IRBuilderBase &b, llvm::Value *code, DataType format);

/// Calls the function of the math library that has this name in Functions.def.
llvm::Value *callLibrary(llvm::IRBuilderBase &b, llvm::StringRef name,
                         llvm::Type *result,
                         llvm::ArrayRef<llvm::Value *> arguments);

} // namespace coral::ptx

#endif // CORAL_LIB_IMPORT_PTX_ROUNDING_H
