//===- UpperBounds.cpp - How large a 32-bit index can be ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "coral/Dialect/UpperBounds.h"

#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using arith::CmpIPredicate;

namespace coral::ir {

static constexpr uint64_t unbounded = UINT32_MAX;
static constexpr uint64_t mostSigned = INT32_MAX;
// These keep the cost of one question constant.
static constexpr unsigned maxDepth = 6;
static constexpr unsigned maxFactsPerValue = 4;
static constexpr unsigned maxCounterEdges = 4;

UpperBounds::UpperBounds(func::FuncOp function, const WorkgroupSize &size)
    : workgroupSize(size) {
  for (Block &block : function) {
    auto branch = dyn_cast<cf::CondBranchOp>(block.getTerminator());
    if (!branch)
      continue;
    if (branch.getTrueDest()->getSinglePredecessor())
      learn(branch.getCondition(), true, branch.getTrueDest());
    if (branch.getFalseDest()->getSinglePredecessor())
      learn(branch.getCondition(), false, branch.getFalseDest());
  }
}

void UpperBounds::learn(Value condition, bool holds, Block *scope,
                        unsigned depth) {
  Operation *op = condition.getDefiningOp();
  if (!op || depth == maxDepth)
    return;
  if (holds ? isa<arith::AndIOp>(op) : isa<arith::OrIOp>(op)) {
    for (Value operand : op->getOperands())
      learn(operand, holds, scope, depth + 1);
    return;
  }
  if (isa<arith::XOrIOp>(op) && getConstantBits(op->getOperand(1)) == 1)
    return learn(op->getOperand(0), !holds, scope, depth + 1);

  auto compare = dyn_cast<arith::CmpIOp>(op);
  if (!compare || !compare.getLhs().getType().isInteger(32))
    return;
  CmpIPredicate predicate =
      holds ? compare.getPredicate()
            : arith::invertPredicate(compare.getPredicate());
  auto isAnyOf = [&](auto... choices) {
    return ((predicate == choices) || ...);
  };
  using enum CmpIPredicate;
  if (isAnyOf(eq, ne))
    return;
  Value smaller = compare.getLhs(), larger = compare.getRhs();
  if (isAnyOf(ugt, uge, sgt, sge))
    std::swap(smaller, larger);
  if (auto &known = facts[smaller]; known.size() < maxFactsPerValue)
    known.push_back({scope, larger, isAnyOf(slt, sle, sgt, sge),
                     isAnyOf(ult, ugt, slt, sgt)});
}

uint64_t UpperBounds::get(Value value, Block *block, unsigned depth) {
  if (auto constant = getConstantBits(value))
    return *constant;
  if (depth == maxDepth)
    return unbounded;

  uint64_t bound =
      std::min(getFromDefinition(value, block, depth + 1), unbounded);
  auto known = facts.find(value);
  if (known == facts.end())
    return bound;
  for (const Fact &fact : known->second) {
    // A signed comparison says nothing about a value that may be negative.
    if ((fact.isSigned && bound > mostSigned) ||
        !dominance.dominates(fact.scope, block))
      continue;
    uint64_t limit = get(fact.limit, block, depth + 1);
    bound = std::min(bound, limit - (fact.isStrict && limit));
  }
  return bound;
}

/// May exceed 32 bits, which means that the value can wrap.
uint64_t UpperBounds::getFromDefinition(Value value, Block *block,
                                        unsigned depth) {
  if (auto argument = dyn_cast<BlockArgument>(value))
    return getFromCounter(argument, depth);

  Operation *op = value.getDefiningOp();
  auto operand = [&](unsigned i) {
    return get(op->getOperand(i), block, depth);
  };
  auto constantRhs = [&] { return getConstantBits(op->getOperand(1)); };
  return TypeSwitch<Operation *, uint64_t>(op)
      .Case([&](BuiltinOp builtin) { return getFromBuiltin(builtin); })
      .Case([&](arith::AddIOp) { return operand(0) + operand(1); })
      .Case([&](arith::MulIOp) { return operand(0) * operand(1); })
      .Case<arith::AndIOp, arith::MinUIOp>(
          [&](auto) { return std::min(operand(0), operand(1)); })
      .Case<arith::OrIOp, arith::XOrIOp>(
          [&](auto) { return llvm::NextPowerOf2(operand(0) | operand(1)) - 1; })
      .Case([&](arith::MaxUIOp) { return std::max(operand(0), operand(1)); })
      .Case([&](arith::SelectOp) { return std::max(operand(1), operand(2)); })
      .Case(
          [&](arith::RemUIOp) { return std::min(operand(0), operand(1) - 1); })
      .Case([&](arith::DivUIOp) {
        return operand(0) / std::max<uint64_t>(constantRhs().value_or(1), 1);
      })
      .Case([&](arith::ShRUIOp) {
        return operand(0) >> (constantRhs().value_or(0) & 31);
      })
      .Case([&](arith::ShLIOp) {
        return operand(0) << std::min<uint64_t>(operand(1), 31);
      })
      .Case([&](arith::ExtUIOp extend) {
        return llvm::maxUIntN(extend.getIn().getType().getIntOrFloatBitWidth());
      })
      .Default(unbounded);
}

uint64_t UpperBounds::getFromBuiltin(BuiltinOp builtin) const {
  switch (builtin.getKind()) {
  case Builtin::LocalId:
    return workgroupSize[builtin.getAxis()] - 1;
  case Builtin::LocalIndex:
    return countInvocations(workgroupSize) - 1;
  case Builtin::LaneId:
    return subgroupSize - 1;
  case Builtin::SubgroupId:
    return (countInvocations(workgroupSize) - 1) / subgroupSize;
  default:
    return unbounded;
  }
}

/// Shows that a counter which starts at zero or above never turns negative.
uint64_t UpperBounds::getFromCounter(BlockArgument counter, unsigned depth) {
  Block *header = counter.getOwner();
  if (header->isEntryBlock() ||
      llvm::hasNItemsOrMore(header->getUses(), maxCounterEdges + 1))
    return unbounded;
  for (BlockOperand &edge : header->getUses()) {
    Value incoming = getEdgeOperands(edge)[counter.getArgNumber()].get();
    if (!stepsWithoutOverflow(counter, incoming) &&
        get(incoming, edge.getOwner()->getBlock(),
            std::max(depth, maxDepth - 2)) > mostSigned)
      return unbounded;
  }
  return mostSigned;
}

bool UpperBounds::stepsWithoutOverflow(BlockArgument counter, Value next) {
  auto sum = next.getDefiningOp<arith::AddIOp>();
  if (!sum || sum.getLhs() != counter)
    return false;
  std::optional<uint64_t> step = getConstantBits(sum.getRhs());
  return step && llvm::any_of(facts.lookup(counter), [&](const Fact &fact) {
           uint64_t limit =
               getConstantBits(fact.limit)
                   .value_or(fact.isSigned ? mostSigned : unbounded);
           return limit + *step <= mostSigned + fact.isStrict &&
                  dominance.dominates(fact.scope, sum->getBlock());
         });
}

} // namespace coral::ir
