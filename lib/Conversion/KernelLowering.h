//===- KernelLowering.h - One kernel's body in the LLVM dialect -----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_LIB_CONVERSION_KERNELLOWERING_H
#define CORAL_LIB_CONVERSION_KERNELLOWERING_H

#include "ModuleLowering.h"

namespace coral::conversion {

/// Emits the body of one kernel in a single walk. This is no dialect
/// conversion, because a pointer's address space and alignment follow from
/// where it points, not from its type.
class KernelLowering {
public:
  KernelLowering(ModuleLowering &module, ir::FlatFunction flat,
                 const KernelInterface &interface);

  mlir::LogicalResult run();

private:
  /// An address is `offset` more than a multiple of `alignment`.
  struct Congruence {
    uint64_t alignment = 1;
    uint64_t offset = 0;
  };

  /// The address of an access, with all that is known about it.
  struct Access {
    mlir::Value address, guard;
    unsigned alignment;
  };

  // KernelLowering.cpp. Each lowerX returns false if it does not know the op.
  mlir::LogicalResult createBlocks();
  mlir::LogicalResult lower(mlir::Operation *op);
  bool lowerControlFlow(mlir::Operation *op);
  bool lowerCall(mlir::Operation *op);
  mlir::Location convertLocation(mlir::Location source);
  mlir::Type convertType(mlir::Type type);
  mlir::Value get(mlir::Value source) const { return values.at(source); }
  llvm::SmallVector<mlir::Value> get(mlir::ValueRange sources) const;
  mlir::Value constant(mlir::Type type, int64_t value);
  mlir::Value constant(mlir::TypedAttr value);
  mlir::Value i32(int64_t value) { return constant(b.getI32Type(), value); }
  mlir::Value callIntrinsic(llvm::StringRef name, mlir::Type result,
                            mlir::ValueRange arguments);
  const ir::Uniformity &getUniformity(ir::Uniformity::Mode mode);

  template <typename Op, typename... Arguments>
  Op emit(Arguments &&...arguments) {
    return Op::create(b, loc, std::forward<Arguments>(arguments)...);
  }

  // Arithmetic.cpp
  bool lowerArithmetic(mlir::Operation *op);
  mlir::Value lowerExpression(mlir::Operation *op);
  void lowerWideProduct(mlir::Operation *op, bool isSigned);

  // Memory.cpp
  mlir::LogicalResult checkPointers(mlir::Operation *op);
  bool lowerPointer(mlir::Operation *op);
  mlir::Value lowerAddressOf(ir::AddressOfOp op);
  mlir::Value lowerIndex(ir::IndexOp op);
  mlir::Value lowerArrayLength(ir::ArrayLengthOp op);
  mlir::Value addBytes(mlir::Value source, uint64_t bytes);
  bool lowerAccess(mlir::Operation *op);
  Access getAccess(ir::AccessOpInterface op, mlir::Type type, uint64_t offset,
                   std::optional<uint32_t> promised);
  mlir::Value lowerLoad(ir::LoadOp op);
  void lowerStore(ir::StoreOp op);
  mlir::Value wrapInVector(mlir::Value scalar);

  // Atomics.cpp
  bool lowerAtomic(mlir::Operation *op);
  mlir::Value emitAtomic(ir::AccessOpInterface op);
  mlir::Value emitUpdate(ir::AtomicRmwOp op, llvm::StringRef scope);
  mlir::Value emitFloatExtreme(ir::AtomicRmwOp op, llvm::StringRef scope);
  mlir::Block *appendBlock(mlir::TypeRange arguments = {});

  // Execution.cpp
  bool lowerExecution(mlir::Operation *op);
  mlir::Value lowerBuiltin(ir::Builtin kind, unsigned axis);
  mlir::Value readRegister(const llvm::Twine &name, uint32_t least,
                           uint32_t most);
  mlir::Value lowerShuffle(ir::SubgroupShuffleOp op);

  ModuleLowering &module;
  ir::FlatFunction flat;
  const KernelInterface &interface;
  ir::WorkgroupSize workgroupSize;
  mlir::LLVM::LLVMFuncOp kernel;
  mlir::OpBuilder b;
  /// That of the operation being lowered.
  mlir::Location loc;

  llvm::DenseMap<mlir::Value, mlir::Value> values;
  llvm::DenseMap<mlir::Block *, mlir::Block *> blocks;
  llvm::DenseMap<mlir::Value, Congruence> congruences;
  llvm::DenseMap<mlir::Attribute, mlir::Value> constants;
  /// By the size parameter, the array's offset and its stride.
  llvm::DenseMap<std::tuple<unsigned, uint64_t, uint64_t>, mlir::Value> lengths;
  std::map<ir::Uniformity::Mode, ir::Uniformity> uniformities;
};

} // namespace coral::conversion

#endif // CORAL_LIB_CONVERSION_KERNELLOWERING_H
