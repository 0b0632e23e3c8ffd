//===- Shapes.h - How values differ between the lanes of a gang -----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_LIB_TARGET_CPU_SIMD_SHAPES_H
#define CORAL_LIB_TARGET_CPU_SIMD_SHAPES_H

#include "Flow.h"

#include "llvm/IR/Instruction.h"

#include <optional>

namespace coral::cpu {

/// Unless it varies freely, a value is `base + lane * stride` in the wrapping
/// arithmetic of its type, in every lane that computes it.
struct Shape {
  bool varies = true;
  int64_t stride = 0;
  /// How many low bits of the base are zero.
  unsigned zeros = 0;

  static Shape varying() { return {}; }
  static Shape uniform(unsigned zeros = 0) { return {false, 0, zeros}; }
  static Shape strided(int64_t stride, unsigned zeros) {
    return {false, stride, zeros};
  }

  bool isUniform() const { return !varies && stride == 0; }
  bool operator==(const Shape &) const = default;
};

/// How a gang performs an instruction.
enum class Form : uint8_t {
  Omitted,     ///< A hint to the optimiser.
  Once,        ///< On the bases of its operands.
  Vector,      ///< For all lanes at once.
  Consecutive, ///< One access to neighbouring elements.
  Scattered,   ///< An access for each lane, without a branch.
  Reduced,     ///< The lanes combine their operands for one atomic operation.
  Collective,  ///< A subgroup operation, where the gang is the subgroup.
  EachLane,    ///< In a loop over the active lanes.
};

/// The shape of every value of a normalised function, and with it the places
/// where lanes part.
class Shapes {
public:
  Shapes(llvm::Function &function, unsigned width,
         llvm::ArrayRef<Shape> arguments);

  Shape of(const llvm::Value *value) const;
  Form formOf(llvm::Instruction &instruction) const;
  /// The stride of an integer or address, if no index wraps between lanes.
  std::optional<int64_t> strideUnlessWrapping(const llvm::Value *value) const;
  /// Whether lanes may go different ways at the end of `block`.
  bool diverges(const llvm::BasicBlock &block) const;

  const unsigned width;
  Flow flow;

private:
  bool update(const Flow::Node &node);
  Shape infer(const llvm::Instruction &instruction) const;
  Shape inferArithmetic(const llvm::Instruction &instruction) const;
  Shape inferFromLaneBits(const llvm::Instruction &instruction) const;
  Shape inferAddress(const llvm::Instruction &address) const;
  /// The low bits of `value` to which the lane number is confined, if adding
  /// it to the base carries nothing out of them.
  std::optional<unsigned> laneBitsOf(const llvm::Value *value) const;

  llvm::DenseMap<const llvm::Value *, Shape> shapes;
};

} // namespace coral::cpu

#endif // CORAL_LIB_TARGET_CPU_SIMD_SHAPES_H
