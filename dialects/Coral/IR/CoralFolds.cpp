//===- CoralFolds.cpp - Constant folding ----------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "coral/Dialect/Coral.h"

using namespace mlir;

namespace coral::ir {

Operation *CoralDialect::materializeConstant(OpBuilder &b, Attribute value,
                                             Type type, Location loc) {
  return arith::ConstantOp::materialize(b, value, type, loc);
}

OpFoldResult OffsetOp::fold(FoldAdaptor) {
  return getBytes() == 0 ? getBase() : Value();
}

OpFoldResult MathOp::fold(FoldAdaptor adaptor) { return {}; }

} // namespace coral::ir
