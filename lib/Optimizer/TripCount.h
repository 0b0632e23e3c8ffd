//===- TripCount.h - Counts the iterations of a loop ------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_LIB_OPTIMIZER_TRIPCOUNT_H
#define CORAL_LIB_OPTIMIZER_TRIPCOUNT_H

#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/IR/IRBuilder.h"

#include <optional>

namespace coral {

/// The value as `start + step * iteration` in 32 bits, if it is one.
const llvm::SCEVAddRecExpr *getLinear(llvm::Value *value,
                                      const llvm::Loop &loop,
                                      llvm::ScalarEvolution &evolution);

/// How often a loop's latch branches back, if no other exit is taken first.
///
/// WGSL's integers wrap, so `i <= n` or `i += 3` may never end a loop, and LLVM
/// does not count those. Here the count comes with a test that rules that out.
class TripCount {
public:
  using Expander = llvm::function_ref<llvm::Value *(const llvm::SCEV *)>;
  struct Built {
    /// An i32.
    llvm::Value *repeats;
    /// Whether `repeats` is right.
    llvm::Value *holds;
  };

  static std::optional<TripCount> find(const llvm::Loop &loop,
                                       llvm::ScalarEvolution &evolution);

  bool isKnownToLLVM() const { return known; }
  /// What build() will expand.
  llvm::SmallVector<const llvm::SCEV *, 2> getInputs() const;
  Built build(llvm::IRBuilderBase &builder, Expander expand) const;

private:
  const llvm::SCEV *known = nullptr;
  /// Otherwise the loop goes on while `first + step * iteration stays bound`.
  const llvm::SCEV *first = nullptr;
  const llvm::SCEV *bound = nullptr;
  llvm::APInt step;
  llvm::CmpInst::Predicate stays = llvm::CmpInst::BAD_ICMP_PREDICATE;
};

} // namespace coral

#endif // CORAL_LIB_OPTIMIZER_TRIPCOUNT_H
