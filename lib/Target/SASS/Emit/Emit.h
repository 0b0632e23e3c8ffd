//===- Emit.h - From allocated machine IR to a kernel's code --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_LIB_TARGET_SASS_EMIT_EMIT_H
#define CORAL_LIB_TARGET_SASS_EMIT_EMIT_H

#include "Allocate/Allocate.h"
#include "Emit/Assembly.h"

namespace coral::sass {

/// Lays out the blocks, and expands copies, calls, branches and reconvergence.
/// Around a call, registers are saved in free ones below `budget`, or else on
/// the stack.
Routine emitRoutine(Function &function, const Allocation &allocation,
                    ArrayRef<Routine> subroutines, const isa::Chip &chip,
                    unsigned budget);

/// A kernel's code, followed by the subroutines that it reaches.
std::vector<AssemblyLine> link(const Routine &kernel,
                               ArrayRef<Routine> subroutines);

/// What a call site knows.
struct CallSite {
  const Routine &callee;
  uint32_t calleeIndex;
  SmallVector<isa::Operand> arguments, results;
  /// The registers and predicates that are live across the call.
  SmallVector<isa::Operand> live;
  /// Free to use are the registers below this, and the frame from this offset.
  unsigned budget;
  uint32_t saveArea;
};

/// Emits a call, and raises the caller's counts by what it uses.
void emitCall(AssemblyBuilder &builder, const CallSite &site, Routine &caller);

} // namespace coral::sass

#endif // CORAL_LIB_TARGET_SASS_EMIT_EMIT_H
