//===- CoralDialect.cpp - Registration and generated code -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// The generated code is slow to compile, so nothing that changes lives here.

#include "coral/Dialect/Coral.h"

#include "mlir/IR/Builders.h"
#include "mlir/IR/DialectImplementation.h"
#include "llvm/ADT/TypeSwitch.h"

#include "coral/Dialect/CoralDialect.cpp.inc"
#include "coral/Dialect/CoralEnums.cpp.inc"
#include "coral/Dialect/CoralInterfaces.cpp.inc"

#define GET_TYPEDEF_CLASSES
#include "coral/Dialect/CoralTypes.cpp.inc"

#define GET_OP_CLASSES
#include "coral/Dialect/CoralOps.cpp.inc"

void coral::ir::CoralDialect::initialize() {
  registerAttributes();
  addTypes<
#define GET_TYPEDEF_LIST
#include "coral/Dialect/CoralTypes.cpp.inc"
      >();
  addOperations<
#define GET_OP_LIST
#include "coral/Dialect/CoralOps.cpp.inc"
      >();
}
