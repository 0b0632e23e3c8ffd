//===- Promote.cpp - Function variables to SSA values ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A slot is a scalar of a variable that is only ever accessed whole and at a
// constant offset. Slots become SSA values by the method of Cytron et al.
// (TOPLAS 1991), all in one walk of the dominator tree; the rest of a variable
// stays in memory. A slot that was never written reads as zero.
//
//===----------------------------------------------------------------------===//

#include "coral/Dialect/Builders.h"
#include "coral/Dialect/Debugging.h"
#include "coral/Dialect/Transforms.h"

using namespace mlir;

namespace coral::ir {
namespace {

/// Promotion reveals constant indices and stored pointers, which allow more.
constexpr unsigned maxRounds = 3;

struct Slot {
  VariableOp variable;
  Type type;
  SmallVector<Operation *> accesses;
};

/// Bytes of a variable that a load or store covers, or that must stay in memory
/// if there is no such access.
struct Extent {
  uint64_t begin, end;
  Operation *access = nullptr;

  Type getType() const {
    return isa<LoadOp>(access) ? access->getResult(0).getType()
                               : access->getOperand(0).getType();
  }
};

/// Empty if the variable's address escapes.
SmallVector<Extent> findExtents(VariableOp variable) {
  SmallVector<Extent> extents;
  SmallVector<std::pair<Value, uint64_t>> pending{{variable, 0}};
  auto addAccess = [&](auto op, uint64_t base, Type type) {
    uint64_t begin = base + op.getOffset();
    extents.push_back({begin, begin + getStoreSize(type),
                       op.getGuard() ? nullptr : op.getOperation()});
  };
  while (!pending.empty()) {
    auto [pointer, offset] = pending.pop_back_val();
    for (Operation *user : pointer.getUsers()) {
      if (auto load = dyn_cast<LoadOp>(user)) {
        addAccess(load, offset, load.getType());
      } else if (auto store = dyn_cast<StoreOp>(user);
                 store && store.getValue() != pointer) {
        addAccess(store, offset, store.getValue().getType());
      } else if (auto member = dyn_cast<OffsetOp>(user)) {
        pending.emplace_back(member, offset + member.getBytes());
      } else if (auto element = dyn_cast<IndexOp>(user)) {
        auto index = getConstantBits(element.getIndex());
        auto count = element.getCount() ? getConstantBits(element.getCount())
                                        : std::nullopt;
        if (index && count && *index < *count) {
          pending.emplace_back(element, offset + *index * element.getStride());
          continue;
        }
        PointerUses uses;
        uses.collect(element);
        if (uses.escapes || !count)
          return {};
        extents.push_back({offset, offset + *count * element.getStride()});
      } else {
        return {};
      }
    }
  }
  return extents;
}

bool canShareSlot(const Extent &a, const Extent &b) {
  if (!a.access || !b.access || a.begin != b.begin)
    return false;
  Type x = a.getType(), y = b.getType();
  return x == y || (x.isIntOrFloat() && y.isIntOrFloat() &&
                    x.getIntOrFloatBitWidth() == y.getIntOrFloatBitWidth());
}

void findSlots(VariableOp variable, SmallVectorImpl<Slot> &slots) {
  SmallVector<Extent> extents = findExtents(variable);
  std::ranges::sort(extents, [](const Extent &a, const Extent &b) {
    return a.begin < b.begin;
  });
  for (ArrayRef<Extent> rest = extents; !rest.empty();) {
    size_t length = 1;
    for (uint64_t end = rest[0].end;
         length < rest.size() && rest[length].begin < end; ++length)
      end = std::max(end, rest[length].end);
    ArrayRef<Extent> overlapping = rest.take_front(length);
    rest = rest.drop_front(length);
    if (!llvm::all_of(overlapping, [&](const Extent &extent) {
          return canShareSlot(overlapping[0], extent);
        }))
      continue;

    Slot &slot = slots.emplace_back(Slot{variable, overlapping[0].getType()});
    for (const Extent &extent : overlapping) {
      slot.accesses.push_back(extent.access);
      // Zeroing is often done in integers; the loads know better.
      if (isa<LoadOp>(extent.access))
        slot.type = extent.getType();
    }
  }
}

class Promoter {
public:
  Promoter(func::FuncOp function, ArrayRef<Slot> slots)
      : function(function), slots(slots), b(function.getContext()),
        current(slots.size()),
        marksReads(function->getParentOp()->hasAttr(marksReadsAttrName)) {}

  void run();

private:
  struct Node {
    SmallVector<Block *, 2> children, frontier;
    /// The slots of the arguments that the block has gained.
    SmallVector<unsigned, 0> merged;
  };

  void buildTree();
  Block *getScope(const Slot &slot);
  void placeArguments(unsigned slot);
  void rename(Block *block);
  void define(unsigned slot, Value value);
  Value read(unsigned slot);
  Value markRead(Value value, Location loc);
  Value reinterpret(Value value, Type type, Location loc);

  func::FuncOp function;
  ArrayRef<Slot> slots;
  OpBuilder b;
  DominanceInfo dominance;
  DenseMap<Block *, Node> nodes;
  DenseMap<Operation *, unsigned> slotOfAccess;
  DenseMap<Type, Value> zeros;
  SmallVector<Value> current;
  SmallVector<std::pair<unsigned, Value>> undoLog;
  bool marksReads;
};

void Promoter::buildTree() {
  for (Block &block : function)
    nodes.try_emplace(&block);
  for (Block &block : llvm::drop_begin(function)) {
    Block *parent = getImmediateDominator(dominance, &block);
    nodes[parent].children.push_back(&block);
    for (Block *runner : block.getPredecessors()) {
      for (; runner != parent;
           runner = getImmediateDominator(dominance, runner)) {
        auto &frontier = nodes[runner].frontier;
        if (!frontier.empty() && frontier.back() == &block)
          break;
        frontier.push_back(&block);
      }
    }
  }
}

/// A block at whose start the slot's contents do not matter, and which
/// dominates all its accesses.
Block *Promoter::getScope(const Slot &slot) {
  Block *common = getCommonDominator(dominance, slot.accesses);
  if (isa_and_nonnull<StoreOp>(getFirstInBlock(common, slot.accesses)))
    return common;
  return slot.variable->getBlock();
}

void Promoter::placeArguments(unsigned index) {
  const Slot &slot = slots[index];
  if (llvm::none_of(slot.accesses, llvm::IsaPred<LoadOp>))
    return;
  Block *scope = getScope(slot);
  llvm::SmallSetVector<Block *, 8> definers;
  for (Operation *access : slot.accesses)
    if (isa<StoreOp>(access))
      definers.insert(access->getBlock());
  for (size_t i = 0; i < definers.size(); ++i) {
    for (Block *join : nodes[definers[i]].frontier) {
      auto &merged = nodes[join].merged;
      if ((!merged.empty() && merged.back() == index) ||
          !dominance.properlyDominates(scope, join))
        continue;
      merged.push_back(index);
      join->addArgument(slot.type, slot.variable->getLoc());
      definers.insert(join);
    }
  }
}

void Promoter::define(unsigned slot, Value value) {
  undoLog.emplace_back(slot, std::exchange(current[slot], value));
}

Value Promoter::read(unsigned slot) {
  if (current[slot])
    return current[slot];
  Value &zero = zeros[slots[slot].type];
  if (!zero) {
    auto top = OpBuilder::atBlockBegin(&function.front());
    Type type = slots[slot].type;
    zero = marksReads && type.isIntOrFloat()
               ? createDebugCall(top, function.getLoc(), debug::unwrittenCall,
                                 "", {}, type)
                     .getResult(0)
               : createZero(top, function.getLoc(), type);
  }
  return zero;
}

/// For the sanitizer, keeps the place of a read that may find nothing written.
Value Promoter::markRead(Value value, Location loc) {
  Type type = value.getType();
  if (!marksReads || !type.isIntOrFloat() ||
      (!isa<BlockArgument>(value) && value != zeros.lookup(type)))
    return value;
  return createDebugCall(b, loc, debug::readCall, "", value, type).getResult(0);
}

Value Promoter::reinterpret(Value value, Type type, Location loc) {
  if (value.getType() == type)
    return value;
  return b.createOrFold<arith::BitcastOp>(loc, type, value);
}

void Promoter::rename(Block *block) {
  ArrayRef<unsigned> merged = nodes[block].merged;
  for (auto [slot, argument] :
       llvm::zip(merged, block->getArguments().take_back(merged.size())))
    define(slot, argument);

  for (Operation &op : llvm::make_early_inc_range(*block)) {
    if (!isa<LoadOp, StoreOp>(op))
      continue;
    auto found = slotOfAccess.find(&op);
    if (found == slotOfAccess.end())
      continue;
    unsigned slot = found->second;
    b.setInsertionPoint(&op);
    if (auto load = dyn_cast<LoadOp>(op))
      load.replaceAllUsesWith(reinterpret(markRead(read(slot), op.getLoc()),
                                          load.getType(), op.getLoc()));
    else
      define(slot,
             reinterpret(op.getOperand(0), slots[slot].type, op.getLoc()));
    op.erase();
  }

  for (BlockOperand &edge : block->getTerminator()->getBlockOperands())
    getEdgeOperands(edge).append(llvm::map_to_vector(
        nodes[edge.get()].merged, [&](unsigned slot) { return read(slot); }));
}

void Promoter::run() {
  buildTree();
  for (auto [index, slot] : llvm::enumerate(slots)) {
    placeArguments(index);
    for (Operation *access : slot.accesses)
      slotOfAccess[access] = index;
  }
  // Each block with the length that the log had when its parent was done.
  SmallVector<std::pair<Block *, size_t>> pending{{&function.front(), 0}};
  while (!pending.empty()) {
    auto [block, logSize] = pending.pop_back_val();
    for (; undoLog.size() > logSize; undoLog.pop_back())
      current[undoLog.back().first] = undoLog.back().second;
    rename(block);
    for (Block *child : nodes[block].children)
      pending.emplace_back(child, undoLog.size());
  }
}

} // namespace

void promoteVariables(func::FuncOp function) {
  eraseDeadCode(function);
  for (unsigned round = 0; round < maxRounds; ++round) {
    SmallVector<Slot> slots;
    for (VariableOp variable : function.getOps<VariableOp>())
      findSlots(variable, slots);
    if (slots.empty())
      break;
    Promoter(function, slots).run();
    eraseDeadCode(function);
  }
  auto variables = llvm::to_vector(function.getOps<VariableOp>());
  for (VariableOp variable : llvm::reverse(variables))
    if (!variable->getBlock()->isEntryBlock())
      variable->moveBefore(&function.front().front());
}

} // namespace coral::ir
