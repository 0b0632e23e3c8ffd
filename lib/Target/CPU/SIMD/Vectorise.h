//===- Vectorise.h - Runs a gang of invocations in vector registers -------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_LIB_TARGET_CPU_SIMD_VECTORISE_H
#define CORAL_LIB_TARGET_CPU_SIMD_VECTORISE_H

#include "../Passes.h"
#include "../Processor.h"
#include "Shapes.h"

#include "llvm/Support/JSON.h"

namespace llvm {
class Pass;
} // namespace llvm

namespace coral::cpu {

/// What the options and the processor allow.
struct SIMDOptions {
  static Result<SIMDOptions> select(const TargetOptions &options,
                                    const Processor &processor);

  /// Why no kernel is vectorised, or empty.
  std::string whyOff;
  /// Zero to choose for each kernel.
  unsigned width = 0;
  unsigned registerBits = 128;
  /// The smallest element that it can load and store under a mask.
  unsigned leastMaskedBytes = ~0U;
  bool hasGathers = false;
};

/// How many instructions of a source line are performed in a notable way.
struct Remark {
  unsigned line;
  llvm::StringRef kind;
  unsigned count;
};

/// How one kernel runs.
struct Plan {
  Schedule schedule = Schedule::Run;
  /// The invocations of a gang. One means scalar code, and has a `reason`.
  unsigned width = 1;
  std::string reason;
  /// Of what made it scalar, or made its lanes suspend one by one. May be zero.
  unsigned line = 0;
  std::vector<Remark> remarks;
};

/// Looks at an invocation whose collectives are lowered. It may rewrite the
/// function in ways that keep its meaning.
Plan planKernel(Invocation &invocation, const SIMDOptions &options);

/// Moves each compare-and-swap loop that waits for nobody into a function,
/// which the lanes call in turn. `function` is, and stays, normalised.
void outlineRetryLoops(llvm::Function &function);

/// An instruction by which an invocation may wait for another to act, or null.
const llvm::Instruction *findPossibleSpin(const Flow &flow);

/// Gives each lane of a gang its own copy of the private variables.
void placeGangVariables(const Invocation &invocation, FrameLayout &frame);

/// Analyses the function, which must be normalised, for gangs of `width`.
Shapes analyse(const Invocation &invocation, unsigned width);

/// Makes the function run the gang that starts at the invocation which its
/// arguments name. Of its suspensions, only barriers remain.
std::vector<Remark> vectorise(const Invocation &invocation,
                              const SIMDOptions &options);

/// Keeps masks in lanes of a natural size between blocks. Without AVX-512, LLVM
/// would pack and unpack them at every boundary.
llvm::Pass *createWidenMasksPass(unsigned registerBits);

/// Zero if it is unknown.
unsigned lineOf(const llvm::Instruction &instruction);
std::vector<Remark> collectRemarks(const Shapes &shapes);
/// A kernel's entry in host::simdSection.
llvm::json::Object describePlan(llvm::StringRef kernel, const Plan &plan);

} // namespace coral::cpu

#endif // CORAL_LIB_TARGET_CPU_SIMD_VECTORISE_H
