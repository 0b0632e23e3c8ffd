//===- Passes.h - Passes on the machine IR --------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_LIB_TARGET_SASS_TRANSFORMS_PASSES_H
#define CORAL_LIB_TARGET_SASS_TRANSFORMS_PASSES_H

#include "IR/MachineIR.h"
#include "coral/Support/Result.h"

namespace coral::sass {

class ModuleData;

/// Replaces the instructions that the chip lacks. Selection writes sm_90's.
void substitute(Function &function);

/// Propagates moves and constants, shares repeated work within a block, and
/// removes dead code.
void simplify(Function &function);
void removeDeadCode(Function &function);

/// Folds additions into addresses, IADD3, IMAD and LEA.
void combineArithmetic(Function &function);

/// Runs a floating-point update under a guard, where a SEL chose its result.
void guardUpdates(Function &function);

/// Folds bitwise logic into LOP3 and PLOP3, and predicate logic into compares.
void combineLogic(Function &function);

/// Replaces short branches by guards and selects, and joins straight blocks.
void predicate(Function &function);

/// Decides where diverged lanes wait for each other, and marks the blocks that
/// the whole warp runs together. A barrier that lanes may reach apart becomes a
/// call to the subroutine that `getBarrierRoutine` numbers.
void reconverge(Function &function,
                llvm::function_ref<uint32_t()> getBarrierRoutine);

/// The subroutine in which the lanes of a warp gather for a barrier.
Function createBarrierRoutine();

/// Moves work that is the same in every lane to the uniform datapath, where
/// that needs no further instruction. Runs after `reconverge`.
void useUniformDatapath(Function &function);

/// REDUX always writes a uniform register. Under divergence it would destroy
/// one that lanes on another path still need, so such a function keeps nothing
/// else there.
bool reducesUnderDivergence(const Function &function);

/// Makes every instruction encodable, by reordering its sources or moving some
/// to registers.
Status legalize(Function &function, ModuleData &data);

/// Moves integer additions from the ALU to the FMA pipe in blocks that the ALU
/// would limit. Keeps legal code legal.
void balancePipes(Function &function);

/// Moves constants that legalisation left in loops out of them, while the
/// pressure stays within `registers`.
void hoistConstants(Function &function, unsigned registers);

/// Lets loops read constants from uniform registers in place of the bank, while
/// no more than `registers` of those are live.
void holdConstantsInUniforms(Function &function, unsigned registers);

/// Loads the constants that instructions still name, if the chip's cannot.
void loadConstants(Function &function);

} // namespace coral::sass

#endif // CORAL_LIB_TARGET_SASS_TRANSFORMS_PASSES_H
