//===- KernelInterface.h - The parameters of a kernel ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_LIB_CONVERSION_KERNELINTERFACE_H
#define CORAL_LIB_CONVERSION_KERNELINTERFACE_H

#include "coral/Binary/KernelInfo.h"
#include "coral/Dialect/Analysis.h"

namespace coral::conversion {

/// How one kernel uses the variables on one group and binding.
struct BindingUse {
  binary::Binding binding;
  bool isWritten = false;
  bool isMeasured = false;
  bool isPassedByValue = false;
  /// The parameter with its address or its bytes. Its size, if measured, is the
  /// next.
  unsigned param = 0;
};

/// Decides which parameters a kernel has; see docs/waist.md.
class KernelInterface {
public:
  /// Starts with what the module declares. Each kernel builds on a copy.
  explicit KernelInterface(mlir::ModuleOp module);

  /// Fails if the kernel writes a read-only binding.
  mlir::LogicalResult build(ir::FlatFunction flat, mlir::SymbolTable &symbols);

  const binary::KernelInfo &getInfo() const { return info; }
  const BindingUse &getUse(ir::BindingOp op) const {
    return uses.at(getKey(op));
  }
  const BindingUse &getUse(const binary::Param &param) const {
    return uses.at({param.group, param.binding});
  }

  /// Whether LLVM may assume that nothing else changes the buffer, or sees its
  /// changes, while an invocation runs.
  bool isExclusive(const BindingUse &use) const {
    return !hasPhysicalAccess && !(use.isWritten && synchronizes);
  }

private:
  using Key = std::pair<uint32_t, uint32_t>;
  static Key getKey(ir::BindingOp op);

  mlir::LogicalResult noteUses(ir::BindingOp op, const ir::PointerUses &found);
  void assignParams();

  std::map<Key, BindingUse> uses;
  binary::KernelInfo info;
  bool hasPhysicalAccess = false;
  bool synchronizes = false;
};

} // namespace coral::conversion

#endif // CORAL_LIB_CONVERSION_KERNELINTERFACE_H
