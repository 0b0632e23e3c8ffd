//===- CoralFolds.cpp - Constant folding ----------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "coral/Dialect/Coral.h"
#include "coral/Math/Functions.h"

using namespace mlir;

namespace coral::ir {

Operation *CoralDialect::materializeConstant(OpBuilder &b, Attribute value,
                                             Type type, Location loc) {
  return arith::ConstantOp::materialize(b, value, type, loc);
}

OpFoldResult OffsetOp::fold(FoldAdaptor) {
  return getBytes() == 0 ? getBase() : Value();
}

OpFoldResult MathOp::fold(FoldAdaptor adaptor) {
  // Far enough to take any float to zero or infinity, and exact in f32.
  constexpr int64_t maxScale = 1 << 16;
  std::array<double, 2> x{};
  for (auto [number, constant] : llvm::zip(x, adaptor.getArguments())) {
    if (auto real = dyn_cast_or_null<FloatAttr>(constant))
      number = real.getValueAsDouble();
    else if (auto integer = dyn_cast_or_null<IntegerAttr>(constant))
      number = std::clamp(integer.getInt(), -maxScale, maxScale);
    else
      return {};
  }
  MathFunction function = *findMathFunction(stringifyMathKind(getFunction()));
  double result = getOperand(0).getType().isF64()
                      ? evaluateMath(function, x[0], x[1])
                      : evaluateMath(function, static_cast<float>(x[0]),
                                     static_cast<float>(x[1]));
  if (isa<IntegerType>(getType()))
    return IntegerAttr::get(getType(), static_cast<int64_t>(result));
  return FloatAttr::get(getType(), result);
}

} // namespace coral::ir
