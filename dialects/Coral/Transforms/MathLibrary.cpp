//===- MathLibrary.cpp - Calls of the math library ------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "InPlace.h"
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

static LogicalResult foldOrCall(MathOp op, SymbolTable &symbols) {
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
  return success();
}

LogicalResult callMathLibrary(ModuleOp module, ArrayRef<unsigned> widths) {
  SymbolTable symbols(module);
  for (FlatFunction flat : getFlatFunctions(module)) {
    for (auto op : llvm::make_early_inc_range(flat.function.getOps<MathOp>())) {
      unsigned width = op.getOperand(0).getType().getIntOrFloatBitWidth();
      if (llvm::is_contained(widths, width) && failed(foldOrCall(op, symbols)))
        return failure();
    }
  }
  return success();
}

/// The function of the library that an upstream operation computes.
static std::optional<MathKind> getMathKind(Operation *op) {
  if (isa<arith::RemFOp>(op))
    return MathKind::Fmod;
  if (isa<mlir::math::PowFOp>(op))
    return MathKind::Pow;
  if (isa_and_nonnull<mlir::math::MathDialect>(op->getDialect()))
    return symbolizeMathKind(op->getName().stripDialect());
  return std::nullopt;
}

LogicalResult callMathLibraryInPlace(Operation *root, unsigned width) {
  SmallVector<Operation *> ops;
  for (Operation *function : getDefinitions(root))
    function->walk([&](Operation *op) {
      if (!getMathKind(op))
        return;
      Type type = op->getResult(0).getType();
      auto vector = dyn_cast<VectorType>(type);
      if (vector && !vector.isScalable())
        type = vector.getElementType();
      if (width == 64 ? !type.isF64() : !widen(type).isF32())
        return;
      if (vector)
        llvm::append_range(ops, splitIntoElements(op));
      else
        ops.push_back(op);
    });

  SymbolTableCollection tables;
  for (Operation *op : ops) {
    OpBuilder b(op);
    auto own =
        MathOp::create(b, op->getLoc(), *getMathKind(op), op->getOperands());
    op->replaceAllUsesWith(own);
    op->erase();
    Operation *scope = SymbolTable::getNearestSymbolTable(own);
    if (!scope || !root->isAncestor(scope))
      return emitError(own.getLoc())
             << "cannot declare the math library from within '"
             << root->getName() << "'; run the pass on a module";
    if (failed(foldOrCall(own, tables.getSymbolTable(scope))))
      return failure();
  }
  return success();
}

} // namespace coral::ir
