//===- BoundsCheck.cpp - Guards for accesses ------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Each pointer gets a companion i1 that says whether it is in range, and each
// access takes its pointer's companion as its guard. So all the scalars of an
// aggregate share one check, and no index is changed.
//
//===----------------------------------------------------------------------===//

#include "coral/Dialect/Builders.h"
#include "coral/Dialect/Transforms.h"
#include "coral/Dialect/UpperBounds.h"

using namespace mlir;

namespace coral::ir {
namespace {

class BoundsChecker {
public:
  BoundsChecker(func::FuncOp function, const WorkgroupSize &size)
      : function(function), bounds(function, size), b(function.getContext()) {}

  LogicalResult run();

private:
  void visit(Operation *op);
  Value createCheck(IndexOp element);
  /// In these, null stands for true.
  Value createAnd(Value lhs, Value rhs, Location loc);
  Value materialize(Value condition, Location loc);

  func::FuncOp function;
  UpperBounds bounds;
  OpBuilder b;
  DenseMap<Value, Value> inRange;
};

bool isPointer(Value value) { return isa<PointerType>(value.getType()); }

Value BoundsChecker::createAnd(Value lhs, Value rhs, Location loc) {
  if (!lhs || !rhs)
    return lhs ? lhs : rhs;
  return arith::AndIOp::create(b, loc, lhs, rhs);
}

Value BoundsChecker::materialize(Value condition, Location loc) {
  return condition ? condition : createInt(b, loc, b.getI1Type(), 1);
}

Value BoundsChecker::createCheck(IndexOp element) {
  Value index = element.getIndex(), count = element.getCount();
  if (!count)
    return nullptr;
  if (auto known = getConstantBits(count);
      known && (index.getType().isInteger(32) || getConstantBits(index)) &&
      bounds.get(index, element->getBlock()) < *known)
    return nullptr;
  Location loc = element.getLoc();
  count = createIntCast(b, loc, count, index.getType(), /*isSigned=*/false);
  return arith::CmpIOp::create(b, loc, arith::CmpIPredicate::ult, index, count);
}

void BoundsChecker::visit(Operation *op) {
  b.setInsertionPoint(op);
  Location loc = op->getLoc();
  if (auto member = dyn_cast<OffsetOp>(op)) {
    inRange.try_emplace(member, inRange.lookup(member.getBase()));
  } else if (auto element = dyn_cast<IndexOp>(op)) {
    Value check = createCheck(element);
    inRange.try_emplace(
        element, createAnd(inRange.lookup(element.getBase()), check, loc));
  } else if (auto select = dyn_cast<arith::SelectOp>(op);
             select && isPointer(select)) {
    Value yes = materialize(inRange.lookup(select.getTrueValue()), loc);
    Value no = materialize(inRange.lookup(select.getFalseValue()), loc);
    inRange[select] =
        arith::SelectOp::create(b, loc, select.getCondition(), yes, no);
  } else if (auto access = dyn_cast<AccessOpInterface>(op)) {
    if (Value check = inRange.lookup(access.getPointer()))
      access.getGuardMutable().assign(createAnd(access.getGuard(), check, loc));
  }
}

LogicalResult BoundsChecker::run() {
  SmallVector<BlockArgument> merged;
  for (Block &block : llvm::drop_begin(function))
    llvm::copy_if(block.getArguments(), std::back_inserter(merged), isPointer);
  for (BlockArgument pointer : merged)
    inRange[pointer] =
        pointer.getOwner()->addArgument(b.getI1Type(), pointer.getLoc());

  for (Block *block : getBlockOrder(function.getBody())) {
    for (Operation &op : *block) {
      if (isa<StoreOp>(op) && inRange.lookup(op.getOperand(0)))
        return emitError(op.getLoc(), "cannot check the bounds of a pointer "
                                      "that is kept in an array");
      visit(&op);
    }
  }

  for (BlockArgument pointer : merged) {
    for (BlockOperand &edge : pointer.getOwner()->getUses()) {
      b.setInsertionPoint(edge.getOwner());
      MutableOperandRange operands = getEdgeOperands(edge);
      Value incoming = operands[pointer.getArgNumber()].get();
      operands.append(materialize(inRange.lookup(incoming), pointer.getLoc()));
    }
  }
  return success();
}

} // namespace

LogicalResult checkBounds(FlatFunction flat) {
  constexpr WorkgroupSize anySize{maxInvocations, maxInvocations,
                                  maxInvocations};
  return BoundsChecker(flat.function,
                       flat.kernel ? getWorkgroupSize(flat.kernel) : anySize)
      .run();
}

} // namespace coral::ir
