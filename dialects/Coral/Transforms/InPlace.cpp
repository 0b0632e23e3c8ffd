//===- InPlace.cpp - Floating-point passes on anyone's IR -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "InPlace.h"

#include "mlir/IR/Iterators.h"

using namespace mlir;

namespace coral::ir {

bool hasCoralOps(Operation *root) {
  auto visit = [](Operation *op) {
    return isa_and_nonnull<CoralDialect>(op->getDialect())
               ? WalkResult::interrupt()
               : WalkResult::advance();
  };
  return root->walk<WalkOrder::PreOrder>(visit).wasInterrupted();
}

SmallVector<FunctionOpInterface> getDefinitions(Operation *root) {
  SmallVector<FunctionOpInterface> functions;
  root->walk<WalkOrder::PreOrder>([&](FunctionOpInterface function) {
    if (!function.isExternal())
      functions.push_back(function);
    return WalkResult::skip();
  });
  return functions;
}

void eraseDeadArithmetic(Operation *function) {
  function->walk<WalkOrder::PostOrder, ReverseIterator>([](Operation *op) {
    if (isa_and_nonnull<arith::ArithDialect, mlir::math::MathDialect>(
            op->getDialect()) &&
        isOpTriviallyDead(op))
      op->erase();
  });
}

// The vector dialect is named by strings, since to link it would bring much of
// upstream into the compiler, which has no use for it.

void requestVectorDialect(DialectRegistry &registry) {
  registry.addExtension(+[](MLIRContext *context, mlir::math::MathDialect *) {
    context->getOrLoadDialect("vector");
  });
}

SmallVector<Operation *> splitIntoElements(Operation *op) {
  if (!op->getContext()->getLoadedDialect("vector"))
    return {};
  auto type = cast<VectorType>(op->getResult(0).getType());
  OpBuilder b(op);
  SmallVector<int64_t> position(type.getRank());
  auto access = [&](StringRef name, ValueRange operands, Type result) -> Value {
    NamedAttribute at("static_position", b.getDenseI64ArrayAttr(position));
    return b.create(op->getLoc(), b.getStringAttr(name), operands, result, at)
        ->getResult(0);
  };

  SmallVector<Operation *> elements;
  Value whole = op->getOperand(0);
  for (int64_t index = 0; index < type.getNumElements(); ++index) {
    for (int64_t rest = index, axis = type.getRank() - 1; axis >= 0; --axis) {
      position[axis] = rest % type.getDimSize(axis);
      rest /= type.getDimSize(axis);
    }
    auto operands = llvm::map_to_vector(op->getOperands(), [&](Value operand) {
      return access("vector.extract", operand, type.getElementType());
    });
    Operation *element = elements.emplace_back(b.clone(*op));
    element->setOperands(operands);
    element->getResult(0).setType(type.getElementType());
    whole = access("vector.insert", {element->getResult(0), whole}, type);
  }
  op->getResult(0).replaceAllUsesWith(whole);
  op->erase();
  return elements;
}

} // namespace coral::ir
