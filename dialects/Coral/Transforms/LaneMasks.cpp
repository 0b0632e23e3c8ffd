//===- LaneMasks.cpp - Which lanes are together ---------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Each lane keeps the mask of the lanes that are with it. A branch that may
// split them narrows it by a ballot, and the end of a construct restores the
// mask from its start. For that to be true, every lane must come to the end: an
// edge that leaves a construct early takes a detour through its merge block,
// and branches off there, which narrows the mask in the usual way.
//
// Lanes that wait for each other here must not also wait at a workgroup barrier
// for each other. So a lane that ends does so at once if its construct holds a
// divergent barrier, and a subgroup that is split skips such a barrier.
//
//===----------------------------------------------------------------------===//

#include "Constructs.h"
#include "coral/Dialect/Builders.h"
#include "coral/Dialect/Transforms.h"

#include "mlir/IR/RegionGraphTraits.h"
#include "llvm/ADT/PostOrderIterator.h"

using namespace mlir;

namespace coral::ir {
namespace {

/// What is known and planned for one construct.
struct Plan {
  bool maySplit = false;
  bool hasDivergentBarrier = false;
  /// Its lanes may split, and later code needs them together again.
  bool rejoins = false;
  /// The edges from inside it to beyond its merge block.
  SmallVector<BlockOperand *> earlyExits;
};

class MaskBuilder {
public:
  MaskBuilder(FlatFunction flat, ConstructTree &tree,
              const Uniformity &uniformity)
      : flat(flat), tree(tree), uniformity(uniformity),
        b(flat.function.getContext()) {}

  void run();

private:
  /// The way from a merge block to one target of early exits.
  struct Dispatch {
    unsigned number = 0;
    /// A variable for each argument of the target.
    SmallVector<Value> luggage;
  };

  void planConstructs();
  DenseSet<Block *> findWholeBlocks();
  void findEarlyExits();
  void noteExit(BlockOperand &edge, Construct *from);
  void rejoin(Construct &construct);
  void takeDetours(Construct &construct);
  Dispatch createDispatch(Construct &construct, Value ticket, unsigned number,
                          Block *target);
  void narrow(Operation *branch);
  Value createGroupMask(cf::SwitchOp branch, Value active);
  void skipIfSplit(BarrierOp barrier);
  Value createFirstMask(Location loc);

  Value loadMask(Location loc) {
    return LoadOp::create(b, loc, b.getI32Type(), mask);
  }
  Value loadIsWhole(Location loc) {
    return LoadOp::create(b, loc, b.getI1Type(), isWhole);
  }
  Value createEquals(Location loc, Value lhs, Value rhs) {
    return arith::CmpIOp::create(b, loc, arith::CmpIPredicate::eq, lhs, rhs);
  }

  FlatFunction flat;
  ConstructTree &tree;
  const Uniformity &uniformity;
  OpBuilder b;
  std::unordered_map<const Construct *, Plan> plans;
  SmallVector<BarrierOp> divergentBarriers;
  SmallVector<Operation *> splittingBranches;
  /// Ends the invocation.
  Block *exit = nullptr;
  /// Variables: the lanes that are together, and whether those are all the
  /// lanes of the subgroup that have not ended.
  Value mask, isWhole;
};

/// Room for any one value.
Value createVariable(Operation *before) {
  OpBuilder b(before);
  return VariableOp::create(b, before->getLoc(), 8, 8);
}

/// The blocks from which one of `users` can be reached.
DenseSet<Block *> findBlocksBefore(ArrayRef<Operation *> users) {
  DenseSet<Block *> blocks;
  SmallVector<Block *> pending;
  for (Operation *user : users)
    pending.push_back(user->getBlock());
  while (!pending.empty())
    if (Block *block = pending.pop_back_val(); blocks.insert(block).second)
      llvm::append_range(pending, block->getPredecessors());
  return blocks;
}

void MaskBuilder::planConstructs() {
  SmallVector<Operation *> users;
  for (Block &block : flat.function) {
    if (!uniformity.leavesTogether(&block)) {
      splittingBranches.push_back(block.getTerminator());
      plans[tree.getAtExit(&block)].maySplit = true;
    }
    for (Operation &op : block) {
      if (isa<SubgroupOpInterface>(op))
        users.push_back(&op);
      if (auto barrier = dyn_cast<BarrierOp>(op);
          barrier && !uniformity.isUniform(&block)) {
        users.push_back(barrier);
        divergentBarriers.push_back(barrier);
        plans[tree.getAround(barrier)].hasDivergentBarrier = true;
      }
    }
  }
  DenseSet<Block *> needMask = findBlocksBefore(users);
  for (Construct &construct : llvm::reverse(tree.getNested())) {
    Plan &plan = plans[&construct], &outer = plans[construct.parent];
    plan.rejoins =
        plan.maySplit && needMask.contains(construct.end->getBlock());
    outer.maySplit |= plan.maySplit;
    outer.hasDivergentBarrier |= plan.hasDivergentBarrier;
  }
}

/// The blocks that all lanes run together. Being uniform is not enough: every
/// lane runs the block before a loop's only `break`, but each in its own time.
DenseSet<Block *> MaskBuilder::findWholeBlocks() {
  DenseSet<Block *> whole, split;
  for (Block *block :
       llvm::ReversePostOrderTraversal<Block *>(&flat.function.front())) {
    auto end = dyn_cast<ReconvergeOp>(block->front());
    if (uniformity.isUniform(block) &&
        (end ? whole.contains(end.getToken().getParentBlock())
             : !split.contains(block)))
      whole.insert(block);
    if (!whole.contains(block) || !uniformity.leavesTogether(block))
      split.insert_range(block->getSuccessors());
  }
  return whole;
}

/// Files an edge under the first rejoining construct that it leaves, if any.
void MaskBuilder::noteExit(BlockOperand &edge, Construct *from) {
  bool ends = edge.get() == exit;
  Construct *to = ends ? tree.getRoot() : tree.getAtEntry(edge.get());
  for (; from != to; from = from->parent) {
    Plan &plan = plans[from];
    if (ends && plan.hasDivergentBarrier)
      return;
    if (plan.rejoins)
      return plan.earlyExits.push_back(&edge);
  }
}

void MaskBuilder::findEarlyExits() {
  SmallVector<Block *> blocks(llvm::make_pointer_range(flat.function));
  exit = b.createBlock(&flat.function.getBody(), flat.function.end());
  ExitOp::create(b, flat.function.getLoc());
  for (Block *block : blocks) {
    if (Operation *end = block->getTerminator(); !end->getNumSuccessors()) {
      b.setInsertionPoint(end);
      cf::BranchOp::create(b, end->getLoc(), exit);
      end->erase();
    }
    for (BlockOperand &edge : block->getTerminator()->getBlockOperands())
      noteExit(edge, tree.getAtExit(block));
  }
}

/// Adds the branch by which the lanes with one ticket leave the merge block.
MaskBuilder::Dispatch MaskBuilder::createDispatch(Construct &construct,
                                                  Value ticket, unsigned number,
                                                  Block *target) {
  Location loc = construct.end.getLoc();
  Block *test = construct.end->getBlock();
  Block *next = test->splitBlock(construct.end);
  b.setInsertionPointToEnd(test);
  Dispatch dispatch{number};
  SmallVector<Value> operands;
  for (Type type : target->getArgumentTypes()) {
    dispatch.luggage.push_back(createVariable(construct.start));
    operands.push_back(LoadOp::create(b, loc, type, dispatch.luggage.back()));
  }
  Value held = LoadOp::create(b, loc, b.getI32Type(), ticket);
  auto branch = cf::CondBranchOp::create(
      b, loc, createEquals(loc, held, createI32(b, loc, number)), target,
      operands, next, ValueRange());
  splittingBranches.push_back(branch);
  noteExit(branch->getBlockOperands()[0], construct.parent);
  return dispatch;
}

/// Sends each early exit to the merge block, with a ticket that names its
/// target.
void MaskBuilder::takeDetours(Construct &construct) {
  Location loc = construct.end.getLoc();
  Block *merge = construct.end->getBlock();
  Value ticket = createVariable(construct.start);
  b.setInsertionPoint(construct.start);
  StoreOp::create(b, loc, createI32(b, loc, 0), ticket);

  // Lanes that end go first, so that they do not count as split off.
  auto &exits = plans[&construct].earlyExits;
  llvm::partition(exits,
                  [&](BlockOperand *edge) { return edge->get() == exit; });
  DenseMap<Block *, Dispatch> dispatches;
  for (BlockOperand *edge : exits) {
    Dispatch &dispatch = dispatches[edge->get()];
    if (!dispatch.number)
      dispatch =
          createDispatch(construct, ticket, dispatches.size(), edge->get());

    Block *detour = b.createBlock(merge);
    StoreOp::create(b, loc, createI32(b, loc, dispatch.number), ticket);
    MutableOperandRange operands = getEdgeOperands(*edge);
    for (auto [operand, variable] : llvm::zip(operands, dispatch.luggage))
      StoreOp::create(b, loc, operand.get(), variable);
    operands.clear();
    edge->set(detour);
    auto unused =
        llvm::map_to_vector(merge->getArgumentTypes(), [&](Type type) {
          return createZero(b, loc, type);
        });
    cf::BranchOp::create(b, loc, merge, unused);
  }
}

void MaskBuilder::rejoin(Construct &construct) {
  const Plan &plan = plans[&construct];
  Location loc = construct.start.getLoc();
  b.setInsertionPoint(construct.start);
  Value lanes = loadMask(loc), wasWhole = loadIsWhole(loc);

  b.setInsertionPoint(construct.end);
  // This ballot leaves out the lanes that have ended inside.
  if (plan.hasDivergentBarrier)
    lanes = SubgroupBallotOp::create(
        b, loc, createInt(b, loc, b.getI1Type(), 1), lanes);
  StoreOp::create(b, loc, lanes, mask);
  StoreOp::create(b, loc, wasWhole, isWhole);
  if (!plan.earlyExits.empty())
    takeDetours(construct);
}

/// The lanes of `active` that take the same edge of a switch as this one.
Value MaskBuilder::createGroupMask(cf::SwitchOp branch, Value active) {
  Location loc = branch.getLoc();
  llvm::MapVector<Block *, Value> goesTo;
  for (auto [i, target] : llvm::enumerate(branch.getCaseDestinations())) {
    if (target == branch.getDefaultDestination())
      continue;
    Value label =
        createInt(b, loc, branch.getFlag().getType(),
                  branch.getCaseValues()->getValues<APInt>()[i].getSExtValue());
    Value matches = createEquals(loc, branch.getFlag(), label);
    Value &taken = goesTo[target];
    taken = taken ? arith::OrIOp::create(b, loc, taken, matches) : matches;
  }
  Value result = active;
  for (auto [target, taken] : goesTo) {
    Value group = SubgroupBallotOp::create(b, loc, taken, active);
    Value others = arith::XOrIOp::create(b, loc, group, createI32(b, loc, -1));
    result = arith::SelectOp::create(
        b, loc, taken, group, arith::AndIOp::create(b, loc, result, others));
  }
  return result;
}

void MaskBuilder::narrow(Operation *branch) {
  Location loc = branch->getLoc();
  b.setInsertionPoint(branch);
  Value before = loadMask(loc), after;
  if (auto twoWay = dyn_cast<cf::CondBranchOp>(branch)) {
    Value yes = SubgroupBallotOp::create(b, loc, twoWay.getCondition(), before);
    Value no = arith::XOrIOp::create(b, loc, before, yes);
    after = arith::SelectOp::create(b, loc, twoWay.getCondition(), yes, no);
  } else {
    after = createGroupMask(cast<cf::SwitchOp>(branch), before);
  }
  StoreOp::create(b, loc, after, mask);
  if (llvm::is_contained(branch->getSuccessors(), exit))
    return;
  Value stayed = createEquals(loc, before, after);
  StoreOp::create(
      b, loc, arith::AndIOp::create(b, loc, loadIsWhole(loc), stayed), isWhole);
}

void MaskBuilder::skipIfSplit(BarrierOp barrier) {
  Location loc = barrier.getLoc();
  Block *before = barrier->getBlock();
  Block *wait = before->splitBlock(barrier);
  Block *after = wait->splitBlock(barrier->getNextNode());
  b.setInsertionPointToEnd(before);
  cf::CondBranchOp::create(b, loc, loadIsWhole(loc), wait, after);
  b.setInsertionPointToEnd(wait);
  cf::BranchOp::create(b, loc, after);
}

/// The lanes that exist: all but in the last subgroup of a workgroup.
Value MaskBuilder::createFirstMask(Location loc) {
  uint32_t invocations = countInvocations(getWorkgroupSize(flat.kernel));
  Value all = createI32(b, loc, -1);
  if (invocations % subgroupSize == 0)
    return all;
  Value some = createI32(b, loc, (1u << invocations % subgroupSize) - 1);
  if (invocations < subgroupSize)
    return some;
  Value subgroup = BuiltinOp::create(b, loc, Builtin::SubgroupId);
  Value isLast = createEquals(loc, subgroup,
                              createI32(b, loc, invocations / subgroupSize));
  return arith::SelectOp::create(b, loc, isLast, some, all);
}

void MaskBuilder::run() {
  planConstructs();
  DenseSet<Block *> whole = findWholeBlocks();
  findEarlyExits();

  Location loc = flat.function.getLoc();
  Operation *first = &flat.function.front().front();
  mask = createVariable(first);
  isWhole = createVariable(first);
  b.setInsertionPoint(first);
  Value firstMask = createFirstMask(loc);
  StoreOp::create(b, loc, firstMask, mask);
  StoreOp::create(b, loc, createInt(b, loc, b.getI1Type(), 1), isWhole);
  for (auto op : flat.function.getOps<SubgroupOpInterface>()) {
    b.setInsertionPoint(op);
    if (!op.getMask())
      op.getMaskMutable().assign(
          whole.contains(op->getBlock()) ? firstMask : loadMask(op.getLoc()));
  }

  for (Construct &construct : llvm::reverse(tree.getNested()))
    if (plans[&construct].rejoins)
      rejoin(construct);
  for (Operation *branch : splittingBranches)
    narrow(branch);
  for (BarrierOp barrier : llvm::reverse(divergentBarriers))
    skipIfSplit(barrier);
}

/// A detour leaves uses that their definitions no longer dominate, although
/// they still always run first. Passes such values through variables.
void repairDominance(func::FuncOp function) {
  DominanceInfo dominance;
  DenseMap<Value, Value> homes;
  SmallVector<Operation *> pending(llvm::make_pointer_range(function.getOps()));
  while (!pending.empty()) {
    Operation *user = pending.pop_back_val();
    for (OpOperand &use : user->getOpOperands()) {
      Value value = use.get();
      if (dominance.dominates(value.getParentBlock(), user->getBlock()))
        continue;
      OpBuilder b(user);
      // Addresses are computed again, so that their variable stays known.
      if (Operation *op = value.getDefiningOp();
          isa_and_nonnull<AddressOfOp, OffsetOp, IndexOp>(op)) {
        pending.push_back(b.clone(*op));
        use.set(pending.back()->getResult(0));
        continue;
      }
      Value &home = homes[value];
      if (!home) {
        home = createVariable(&function.front().front());
        OpBuilder definer(function.getContext());
        definer.setInsertionPointAfterValue(value);
        StoreOp::create(definer, value.getLoc(), value, home);
      }
      use.set(LoadOp::create(b, user->getLoc(), value.getType(), home));
    }
  }
}

void eraseMarks(func::FuncOp function) {
  for (auto end : llvm::make_early_inc_range(function.getOps<ReconvergeOp>()))
    end.erase();
  for (auto start : llvm::make_early_inc_range(function.getOps<DivergeOp>()))
    start.erase();
}

} // namespace

LogicalResult computeLaneMasks(FlatFunction flat, SymbolTable &symbols) {
  func::FuncOp function = flat.function;
  if (llvm::all_of(function.getOps<SubgroupOpInterface>(),
                   [](SubgroupOpInterface op) { return bool(op.getMask()); })) {
    eraseMarks(function);
    return success();
  }
  if (!flat.kernel)
    return emitError(function.getLoc(), "only a kernel has subgroups");

  ConstructTree::normalize(function);
  ConstructTree tree;
  if (failed(tree.build(function)))
    return failure();
  MaskBuilder(flat, tree, Uniformity(function, symbols)).run();
  eraseMarks(function);
  repairDominance(function);
  promoteVariables(function);
  return success();
}

} // namespace coral::ir
