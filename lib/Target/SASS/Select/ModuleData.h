//===- ModuleData.h - The constants and tables of a cubin -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_LIB_TARGET_SASS_SELECT_MODULEDATA_H
#define CORAL_LIB_TARGET_SASS_SELECT_MODULEDATA_H

#include "IR/MachineIR.h"
#include "coral/Binary/Cubin.h"

#include "llvm/ADT/DenseMap.h"

#include <unordered_map>

namespace llvm {
class GlobalVariable;
class Module;
} // namespace llvm

namespace coral::sass {

/// Places data in a cubin when code first asks for it.
class ModuleData {
public:
  explicit ModuleData(binary::Cubin &cubin) : cubin(cubin) {}

  /// The 64-bit address of a variable in global memory, or the offset of one in
  /// the constant bank.
  Result<Operand> getAddress(const llvm::GlobalVariable &variable);

  /// Places the variables that the host may look up, used or not.
  Status addVisibleVariables(const llvm::Module &module);

  /// A 64-bit literal in the constant bank, unless the bank is full.
  std::optional<Operand> getLiteral(uint64_t bits);

  uint32_t getFileIndex(llvm::StringRef name);

private:
  binary::Cubin &cubin;
  llvm::DenseMap<const llvm::GlobalVariable *, Operand> addresses;
  std::unordered_map<uint64_t, uint32_t> literals;
};

} // namespace coral::sass

#endif // CORAL_LIB_TARGET_SASS_SELECT_MODULEDATA_H
