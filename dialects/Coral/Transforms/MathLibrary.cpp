//===- MathLibrary.cpp - Calls of the math library ------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "coral/Dialect/Transforms.h"
#include "coral/Math/Functions.h"

using namespace mlir;

namespace coral::ir {

/// The library has no f16 functions, so those are done in f32.
static Type widen(Type type) {
  return type.isF16() ? Float32Type::get(type.getContext()) : type;
}

/// Null if something else has the function's name.
static func::FuncOp declare(MathOp op, SymbolTable &symbols) {
  auto type = FunctionType::get(
      op.getContext(), llvm::map_to_vector(op.getOperandTypes(), widen),
      widen(op.getType()));
  std::string name =
      getMathSymbol(*findMathFunction(stringifyMathKind(op.getFunction())),
                    type.getInput(0).getIntOrFloatBitWidth());
  if (Operation *existing = symbols.lookup(name)) {
    auto function = dyn_cast<func::FuncOp>(existing);
    if (function && function.isExternal() && function.getFunctionType() == type)
      return function;
    emitError(existing->getLoc()) << "the name '" << name << "' is reserved";
    return nullptr;
  }
  auto function = func::FuncOp::create(op.getLoc(), name, type);
  function.setPrivate();
  symbols.insert(function);
  return function;
}

static Value createCall(OpBuilder &b, MathOp op, func::FuncOp callee) {
  Location loc = op.getLoc();
  SmallVector<Value> arguments(op.getArguments());
  for (Value &argument : arguments)
    if (argument.getType().isF16())
      argument = arith::ExtFOp::create(b, loc, b.getF32Type(), argument);
  auto call = func::CallOp::create(b, loc, callee, arguments);
  call->setDiscardableAttrs(op->getDiscardableAttrDictionary());
  if (op.getType().isF16())
    return arith::TruncFOp::create(b, loc, op.getType(), call.getResult(0));
  return call.getResult(0);
}

LogicalResult callMathLibrary(ModuleOp module, ArrayRef<unsigned> widths) {
  SymbolTable symbols(module);
  for (FlatFunction flat : getFlatFunctions(module)) {
    for (auto op : llvm::make_early_inc_range(flat.function.getOps<MathOp>())) {
      unsigned width = op.getOperand(0).getType().getIntOrFloatBitWidth();
      if (!llvm::is_contained(widths, width))
        continue;
      OpBuilder b(op);
      SmallVector<Value> results;
      if (failed(b.tryFold(op, results))) {
        func::FuncOp callee = declare(op, symbols);
        if (!callee)
          return failure();
        results = {createCall(b, op, callee)};
      }
      op->replaceAllUsesWith(results);
      op.erase();
    }
  }
  return success();
}

} // namespace coral::ir
