//===- coral-opt.cpp - Runs passes on the coral dialect -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "coral/Conversion/CoralToLLVM.h"
#include "coral/Dialect/Passes.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "mlir/Transforms/Passes.h"

int main(int argc, char **argv) {
  coral::ir::registerPasses();
  mlir::registerPass(coral::createCoralToLLVMPass);
  mlir::registerCanonicalizer();
  mlir::registerCSE();

  mlir::DialectRegistry registry;
  registry.insert<coral::ir::CoralDialect, mlir::arith::ArithDialect,
                  mlir::cf::ControlFlowDialect, mlir::func::FuncDialect,
                  mlir::LLVM::LLVMDialect, mlir::math::MathDialect>();
  return mlir::asMainReturnCode(
      mlir::MlirOptMain(argc, argv, "Coral's pass driver\n", registry));
}
