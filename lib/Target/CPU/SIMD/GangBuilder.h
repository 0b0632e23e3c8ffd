//===- GangBuilder.h - Builds code for the lanes of a gang ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A varying `T` becomes `<width x T>`. A varying vector becomes one longer
// vector, lane after lane, which makes its bitcasts free. A varying aggregate
// holds such vectors. Lanes that are not active hold anything, poison included,
// but a mask is never poison.

#ifndef CORAL_LIB_TARGET_CPU_SIMD_GANGBUILDER_H
#define CORAL_LIB_TARGET_CPU_SIMD_GANGBUILDER_H

#include "Shapes.h"

#include "llvm/IR/IRBuilder.h"

namespace coral::cpu {

class GangBuilder : public llvm::IRBuilder<> {
public:
  GangBuilder(llvm::LLVMContext &context, const Shapes &shapes)
      : llvm::IRBuilder<>(context), shapes(shapes), width(shapes.width) {}

  // What stands for a value of the original function.
  void define(llvm::Value *original, llvm::Value *value) {
    values[original] = value;
  }
  /// `original` must not vary.
  llvm::Value *baseOf(llvm::Value *original) const {
    return values.lookup_or(original, original);
  }
  llvm::Value *vectorOf(llvm::Value *original);
  llvm::Value *laneOf(llvm::Value *original, llvm::Value *lane);
  /// Copies `original` with other operands, and without the flags and facts
  /// that may hold only for an active lane.
  llvm::Instruction *
  copy(llvm::Instruction &original,
       llvm::function_ref<llvm::Value *(llvm::Value *)> operandFor);

  // Widened values.
  llvm::Type *widen(llvm::Type *type) const;
  llvm::Value *splat(llvm::Value *value);
  /// `type` is that of one lane.
  llvm::Value *extractLane(llvm::Value *wide, llvm::Type *type,
                           llvm::Value *lane);
  /// Takes `chosen` in `lanes`, and `other` elsewhere.
  llvm::Value *blend(llvm::Value *lanes, llvm::Value *chosen,
                     llvm::Value *other);
  /// The numbers 0, `step`, 2 `step` and so on.
  llvm::Constant *steps(llvm::Type *type, int64_t step) const;

  // Masks.
  llvm::Value *anyOf(llvm::Value *lanes);
  llvm::Value *allOf(llvm::Value *lanes);
  /// The active lanes in which an original condition is `wanted`.
  llvm::Value *activeWhere(llvm::Value *condition, bool wanted = true);
  /// Repeats each bit of a mask for all elements of a lane of `wide`.
  llvm::Value *spread(llvm::Value *lanes, llvm::Type *wide);
  static bool isTrue(llvm::Value *condition);

  /// Combines the `lanes` of a vector by a vector_reduce intrinsic.
  llvm::Value *reduce(llvm::Intrinsic::ID id, llvm::Value *lanes,
                      llvm::Value *wide);
  /// The lanes whose bit is set in an i32.
  llvm::Value *lanesIn(llvm::Value *bits);

  // Control flow. The builder is always at the end of a block.
  llvm::BasicBlock *createBlock(const llvm::Twine &name);
  using Emitter = llvm::function_ref<llvm::Value *()>;
  /// Branches, and merges what the sides give, which may be null.
  llvm::Value *choose(llvm::Value *condition, Emitter likely, Emitter unlikely);
  /// Runs `body` for each of `lanes` in ascending order. Unless `type` is void,
  /// gives its results, with zero in the other lanes.
  llvm::Value *
  forEachLane(llvm::Value *lanes, llvm::Type *type,
              llvm::function_ref<llvm::Value *(llvm::Value *)> body);

  const Shapes &shapes;
  const unsigned width;
  /// The lanes that run the current block. There is at least one.
  llvm::Value *active = nullptr;

private:
  llvm::Value *bitsOf(llvm::Value *lanes);
  /// Builds an aggregate member by member.
  llvm::Value *assemble(llvm::Type *type,
                        llvm::function_ref<llvm::Value *(unsigned)> member);

  llvm::DenseMap<llvm::Value *, llvm::Value *> values;
};

/// One for a scalar.
unsigned elementsOf(llvm::Type *type);

/// Builds an instruction that has Form::Vector.
llvm::Value *widenOperation(GangBuilder &gang, llvm::Instruction &instruction);

struct Suspension;
/// Builds a call that has Form::Collective.
llvm::Value *widenCollective(GangBuilder &gang, const Suspension &suspension);

} // namespace coral::cpu

#endif // CORAL_LIB_TARGET_CPU_SIMD_GANGBUILDER_H
