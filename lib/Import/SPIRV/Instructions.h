//===- Instructions.h - Importing one instruction -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Instructions that are not control flow come in families, each with a file of
// its own. The validator leaves some operands unchecked, so every family checks
// the shapes that it relies on.
//
//===----------------------------------------------------------------------===//

#ifndef CORAL_LIB_IMPORT_SPIRV_INSTRUCTIONS_H
#define CORAL_LIB_IMPORT_SPIRV_INSTRUCTIONS_H

#include "Objects.h"

namespace coral::spirv {

/// An instruction, with its operands resolved and a place for its result.
struct Site {
  const Module &module;
  TypeTable &types;
  const Instruction &inst;
  Emitter &e;
  /// The operands that are values.
  ArrayRef<const Object *> args;
  /// Its `type` is set: void if there is no result.
  Object result;
  /// True in a specialisation constant, where nothing is kept in memory.
  bool isConstant = false;

  const DataType &getType() const { return *result.type; }
  ScalarsRef operator[](size_t index) const { return args[index]->scalars; }
  mlir::InFlightDiagnostic emitError() const { return module.emitError(inst); }
  /// Reports that the operands do not suit the instruction.
  LogicalResult mismatch() const;
  /// The value of an operand that is an integer constant.
  std::optional<uint64_t> getConstant(size_t index) const;

  /// Checks the result and the operands against a signature such as "f:==": a
  /// letter for the result, and one for each operand that is a value.
  ///
  ///   f i b n  floats, integers, booleans or any of these; an operand has as
  ///            many as the result
  ///   F I B N  one of them
  ///   =  ^     the same scalars as the result, or as the previous operand
  ///   s        one scalar of the result's type
  ///   v        any scalar, vector or matrix
  ///   p        a pointer
  ///   .        anything
  LogicalResult check(StringRef signature) const;

  /// Checks a signature and sets the result to what `compute` gives.
  LogicalResult define(StringRef signature,
                       llvm::function_ref<Scalars()> compute);
  /// Checks a signature and computes each component of the result from the same
  /// component of every operand. An operand of one scalar serves for all.
  LogicalResult map(StringRef signature,
                    llvm::function_ref<Value(ScalarsRef)> compute);
  /// The same for a result that is a structure of two equal shapes.
  LogicalResult
  mapPair(StringRef signature,
          llvm::function_ref<std::pair<Value, Value>(ScalarsRef)> compute);

  template <typename Op>
  LogicalResult map(StringRef signature) {
    return map(signature,
               [&](ScalarsRef x) { return e.create<Op>(mlir::ValueRange(x)); });
  }
};

/// Empty if the instruction is not of the family.
using Outcome = std::optional<LogicalResult>;

Outcome importArithmetic(Site &site);
Outcome importComposite(Site &site);
Outcome importMemory(Site &site);
Outcome importSynchronization(Site &site);
Outcome importSubgroup(Site &site);
Outcome importExtended(Site &site);

/// Hands an instruction to its family, or refuses it.
LogicalResult importInstruction(Site &site);

/// Whether an operation works among the lanes that are together.
bool usesLaneMask(const Module &module, const Instruction &inst);

/// Whether a store through a pointer is allowed; reports it if not.
LogicalResult checkWritable(Site &site, const Object &pointer);

/// Whether values of a type can be made; reports at `user` why not.
LogicalResult checkValueType(const Module &module, const Instruction &user,
                             const DataType &type);

} // namespace coral::spirv

#endif // CORAL_LIB_IMPORT_SPIRV_INSTRUCTIONS_H
