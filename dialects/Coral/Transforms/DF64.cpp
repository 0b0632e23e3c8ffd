//===- DF64.cpp - f64 arithmetic in pairs of f32 --------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Each rewritten operation is replaced by the f64 value of its pair, and later
// operations look that pair up instead of splitting again. The conversions that
// nothing needs are then dead. Pairs also travel through block arguments, and
// through variables that hold nothing but f64; buffers always hold f64.
//
//===----------------------------------------------------------------------===//

#include "InPlace.h"
#include "PairArithmetic.h"
#include "coral/Dialect/Transforms.h"

#include "mlir/IR/Matchers.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace coral::ir {
namespace {

class PairRewriter {
public:
  explicit PairRewriter(Operation *function) : b(function->getContext()) {
    collect(function);
  }

  void findPairedAccesses(func::FuncOp function);
  void run();

private:
  void collect(Operation *parent);
  void findPairedValues();
  bool makesPair(Operation *op) const;
  Pair createPair(Operation *op);
  void rewrite(Operation *op);
  void replace(Value old, Pair pair);
  Pair getPair(Value value);

  OpBuilder b;
  /// The reachable ones, each after those that dominate it.
  SmallVector<Block *> blocks;
  SmallVector<Operation *> ops;
  DenseSet<Operation *> pairedAccesses;
  /// The f64 values that come into being as pairs.
  DenseSet<Value> paired;
  DenseMap<Value, Pair> pairs;
};

bool isF64(Value value) { return value.getType().isF64(); }

/// Whether the access works as well if f64 values are stored as pairs.
bool toleratesPairs(Operation *access) {
  if (auto load = dyn_cast<LoadOp>(access))
    return isF64(load) && !hasNativeF64(load);
  auto store = dyn_cast<StoreOp>(access);
  return store && !hasNativeF64(store) &&
         (isF64(store.getValue()) || getConstantBits(store.getValue()) == 0);
}

void PairRewriter::collect(Operation *parent) {
  for (Region &region : parent->getRegions()) {
    if (region.empty())
      continue;
    for (Block *block : getBlockOrder(region)) {
      blocks.push_back(block);
      for (Operation &op : *block) {
        ops.push_back(&op);
        collect(&op);
      }
    }
  }
}

void PairRewriter::findPairedAccesses(func::FuncOp function) {
  auto consider = [&](const PointerUses &uses) {
    if (!uses.escapes && llvm::all_of(uses.accesses, toleratesPairs))
      for (AccessOpInterface access : uses.accesses)
        if (getSpace(access.getPointer()) == Space::Function ||
            getSpace(access.getPointer()) == Space::Workgroup)
          pairedAccesses.insert(access);
  };
  for (VariableOp variable : function.getOps<VariableOp>()) {
    PointerUses uses;
    uses.collect(variable);
    consider(uses);
  }
  for (auto &[name, uses] : collectSymbolUses(function))
    consider(uses);
}

bool PairRewriter::makesPair(Operation *op) const {
  if (op->getNumResults() != 1 || !isF64(op->getResult(0)) || hasNativeF64(op))
    return false;
  if (isa<arith::ExtFOp>(op))
    return op->getOperand(0).getType().isF32();
  if (isa<arith::SIToFPOp, arith::UIToFPOp>(op))
    return op->getOperand(0).getType().isInteger(32);
  return pairedAccesses.contains(op) ||
         isa<arith::AddFOp, arith::SubFOp, arith::MulFOp, arith::DivFOp,
             arith::MinNumFOp, arith::MaxNumFOp, mlir::math::FmaOp,
             mlir::math::SqrtOp>(op);
}

/// The block argument that `use` goes to, if it could travel as a pair.
Value getReceiver(BranchOpInterface branch, OpOperand &use) {
  auto argument = branch.getSuccessorBlockArgument(use.getOperandNumber());
  auto isPlainBranch = [](BlockOperand &edge) {
    return isa<cf::BranchOp, cf::CondBranchOp, cf::SwitchOp>(edge.getOwner());
  };
  if (!argument ||
      !llvm::all_of(argument->getOwner()->getUses(), isPlainBranch))
    return nullptr;
  return *argument;
}

/// Extends `values` by what merely passes them on, but for `excluded`.
void spread(DenseSet<Value> &values, const DenseSet<Value> &excluded) {
  SmallVector<Value> pending(values.begin(), values.end());
  while (!pending.empty()) {
    for (OpOperand &use : pending.pop_back_val().getUses()) {
      Operation *user = use.getOwner();
      Value copy;
      if (auto branch = dyn_cast<BranchOpInterface>(user))
        copy = getReceiver(branch, use);
      else if (isa<arith::SelectOp, arith::NegFOp, mlir::math::AbsFOp>(user))
        copy = user->getResult(0);
      if (copy && isF64(copy) && !excluded.contains(copy) &&
          values.insert(copy).second)
        pending.push_back(copy);
    }
  }
}

void PairRewriter::findPairedValues() {
  DenseSet<Value> native;
  for (Operation *op : ops) {
    if (makesPair(op))
      paired.insert(op->getResult(0));
    else if (hasNativeF64(op) && op->getNumResults() == 1 &&
             isF64(op->getResult(0)))
      native.insert(op->getResult(0));
  }
  // Where both kinds meet, native wins: a running sum must keep its bits.
  spread(native, {});
  spread(paired, native);
}

Pair PairRewriter::getPair(Value value) {
  auto [entry, isNew] = pairs.try_emplace(value);
  if (!isNew)
    return entry->second;
  OpBuilder definer(b.getContext());
  definer.setInsertionPointAfterValue(value);
  PairArithmetic math(definer, value.getLoc());
  FloatAttr constant;
  return entry->second = matchPattern(value, m_Constant(&constant))
                             ? math.fromConstant(constant.getValueAsDouble())
                             : math.fromF64(value);
}

Pair PairRewriter::createPair(Operation *op) {
  PairArithmetic math(b, op->getLoc());
  SmallVector<Pair, 3> x;
  for (Value operand : op->getOperands())
    if (isF64(operand))
      x.push_back(getPair(operand));
  Value first = op->getOperand(0);
  return TypeSwitch<Operation *, Pair>(op)
      .Case([&](arith::AddFOp) { return math.add(x[0], x[1]); })
      .Case([&](arith::SubFOp) { return math.add(x[0], math.negate(x[1])); })
      .Case([&](arith::MulFOp) { return math.multiply(x[0], x[1]); })
      .Case([&](arith::DivFOp) { return math.divide(x[0], x[1]); })
      .Case([&](arith::NegFOp) { return math.negate(x[0]); })
      .Case([&](mlir::math::AbsFOp) { return math.abs(x[0]); })
      .Case([&](mlir::math::SqrtOp) { return math.sqrt(x[0]); })
      .Case([&](mlir::math::FmaOp) {
        return math.add(math.multiply(x[0], x[1]), x[2]);
      })
      .Case<arith::MinNumFOp, arith::MaxNumFOp>([&](auto) {
        return math.pickExtreme(x[0], x[1], isa<arith::MaxNumFOp>(op));
      })
      .Case([&](arith::SelectOp) { return math.select(first, x[0], x[1]); })
      .Case([&](arith::ExtFOp) { return math.fromF32(first); })
      .Case<arith::SIToFPOp, arith::UIToFPOp>(
          [&](auto) { return math.fromI32(first, isa<arith::SIToFPOp>(op)); })
      .Case([&](LoadOp load) {
        auto loadHalf = [&](uint64_t offset) -> Value {
          return LoadOp::create(b, op->getLoc(), b.getF32Type(), first,
                                load.getGuard(), load.getOffset() + offset,
                                IntegerAttr());
        };
        return Pair{loadHalf(0), loadHalf(4)};
      });
}

void PairRewriter::replace(Value old, Pair pair) {
  Value joined = PairArithmetic(b, old.getLoc()).toF64(pair);
  old.replaceAllUsesWith(joined);
  pairs[joined] = pair;
  paired.insert(joined);
}

void PairRewriter::rewrite(Operation *op) {
  b.setInsertionPoint(op);
  if (op->getNumResults() == 1 && paired.contains(op->getResult(0)))
    return replace(op->getResult(0), createPair(op));

  if (auto store = dyn_cast<StoreOp>(op);
      store && pairedAccesses.contains(op) && isF64(store.getValue())) {
    Pair pair = getPair(store.getValue());
    store.getValueMutable().assign(pair.lo);
    StoreOp::create(b, op->getLoc(), pair.hi, store.getPointer(),
                    store.getGuard(), store.getOffset(), IntegerAttr());
    store.setOffset(store.getOffset() + 4);
    store.removeAlignmentAttr();
    return;
  }

  if (hasNativeF64(op) || llvm::none_of(op->getOperands(), [&](Value operand) {
        return paired.contains(operand);
      }))
    return;
  if (auto compare = dyn_cast<arith::CmpFOp>(op)) {
    Pair lhs = getPair(compare.getLhs()), rhs = getPair(compare.getRhs());
    compare.replaceAllUsesWith(PairArithmetic(b, op->getLoc())
                                   .compare(compare.getPredicate(), lhs, rhs));
  } else if (auto narrow = dyn_cast<arith::TruncFOp>(op);
             narrow && narrow.getType().isF32()) {
    narrow.replaceAllUsesWith(getPair(narrow.getIn()).hi);
  }
}

void PairRewriter::run() {
  findPairedValues();

  SmallVector<BlockArgument> merged;
  for (Block *block : blocks)
    llvm::copy_if(block->getArguments(), std::back_inserter(merged),
                  [&](Value argument) { return paired.contains(argument); });
  for (BlockArgument argument : merged) {
    Block *block = argument.getOwner();
    b.setInsertionPointToStart(block);
    replace(argument, {block->addArgument(b.getF32Type(), argument.getLoc()),
                       block->addArgument(b.getF32Type(), argument.getLoc())});
  }
  for (Operation *op : ops)
    rewrite(op);
  for (BlockArgument argument : merged) {
    for (BlockOperand &edge : argument.getOwner()->getUses()) {
      MutableOperandRange operands = getEdgeOperands(edge);
      Pair pair = getPair(operands[argument.getArgNumber()].get());
      operands.append({pair.hi, pair.lo});
    }
  }
}

} // namespace

void rewriteAsDF64InPlace(Operation *function) { PairRewriter(function).run(); }

void rewriteAsDF64(func::FuncOp function) {
  PairRewriter rewriter(function);
  rewriter.findPairedAccesses(function);
  rewriter.run();
  eraseDeadCode(function);
}

} // namespace coral::ir
