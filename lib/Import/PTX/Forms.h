//===- Forms.h - The table of instructions --------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A row says how an instruction is spelt, what its operands are, and what it
// computes. Emitter::lower does the rest: it picks the row, reads the sources,
// applies the guard, goes through the lanes of a packed type and writes the
// result.

#ifndef CORAL_LIB_IMPORT_PTX_FORMS_H
#define CORAL_LIB_IMPORT_PTX_FORMS_H

#include "coral/Import/PTX/Syntax.h"

#include "llvm/ADT/ArrayRef.h"

namespace llvm {
class Value;
} // namespace llvm

namespace coral::ptx {

class Emitter;

/// The sources of an instruction, in order; null where the row reads none.
using Values = llvm::ArrayRef<llvm::Value *>;

struct Form {
  /// The opcode, then a word for each modifier. `a|b` is a choice, and a word
  /// that starts with `?` may be absent. A capitalised choice stands for the
  /// list of that name in Forms.cpp. Only types must come in order.
  const char *syntax;
  /// A letter for each operand, with `=` after a destination:
  ///   t  of the first type        s  of the last type     m  of the second
  ///   w  twice as wide as t       u  32 bits              l  64 bits
  ///   p  a predicate              a  an address in the instruction's space
  ///   *  left to `compute`
  /// Those after a `?` may be absent.
  const char *operands;
  /// Returns the destination's value, if the row has one.
  llvm::Value *(*compute)(Emitter &, Values);
  enum Kind : uint8_t {
    Lanewise, ///< Has no effect, and treats each lane of a packed type alike.
    Whole,    ///< Has no effect, and takes packed types as integers.
    Effect,   ///< Must not run where its guard is false.
  } kind = Lanewise;
};

llvm::ArrayRef<Form> getControlForms();
llvm::ArrayRef<Form> getConversionForms();
llvm::ArrayRef<Form> getFloatForms();
llvm::ArrayRef<Form> getIntegerForms();
llvm::ArrayRef<Form> getMemoryForms();
llvm::ArrayRef<Form> getWarpForms();

/// The row that spells `instr`; else null, and `problem` says why.
const Form *findForm(const Instr &instr, std::string &problem);

} // namespace coral::ptx

#endif // CORAL_LIB_IMPORT_PTX_FORMS_H
