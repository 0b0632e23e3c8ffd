//===- ModuleLowering.h - What the kernels of a module share --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_LIB_CONVERSION_MODULELOWERING_H
#define CORAL_LIB_CONVERSION_MODULELOWERING_H

#include "KernelInterface.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "llvm/ADT/StringSet.h"

namespace coral::conversion {

/// The address spaces of the waist.
enum AddressSpace : unsigned {
  Local = 0,
  Global = 1,
  Shared = 3,
  ConstantBank = 4,
  Parameters = 101,
};

/// Builds the LLVM dialect's form of a module beside the original.
class ModuleLowering {
public:
  explicit ModuleLowering(mlir::ModuleOp module)
      : symbols(module), b(module.getContext()) {
    b.setInsertionPointToEnd(&lowered);
  }

  /// An empty function with the kernel's signature and attributes.
  mlir::LLVM::LLVMFuncOp createKernel(ir::FlatFunction flat,
                                      const KernelInterface &interface);

  // These create a declaration the first time that it is asked for.
  mlir::LLVM::GlobalOp getWorkgroupVariable(ir::GlobalOp variable);
  /// The constant bank is small, so a wish for it may not be granted.
  mlir::LLVM::GlobalOp getTable(ir::TableOp table, bool wantsConstantBank);
  mlir::LLVM::LLVMFuncOp getDeclaration(mlir::func::FuncOp function);

  /// Replaces the module's contents by what has been built.
  void commit();

  mlir::SymbolTable symbols;

private:
  std::string claimSymbol(llvm::StringRef name);
  mlir::LLVM::DISubprogramAttr createSubprogram(mlir::Location loc,
                                                llvm::StringRef name);

  mlir::Block lowered;
  mlir::OpBuilder b;
  llvm::StringSet<> takenSymbols;
  llvm::DenseMap<std::pair<mlir::Operation *, unsigned>, mlir::Operation *>
      declarations;
  mlir::LLVM::DICompileUnitAttr compileUnit;
  uint64_t constantBankBytes = 0;
};

/// The alignment that a variable gets: enough for the widest access that fits.
unsigned getVariableAlignment(uint64_t size, unsigned declared);

} // namespace coral::conversion

#endif // CORAL_LIB_CONVERSION_MODULELOWERING_H
