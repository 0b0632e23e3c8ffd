//===- ZeroWorkgroup.cpp - Zeroed workgroup memory ------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A kernel starts by zeroing its variables together, 16 bytes an invocation at
// a time, and waits at one barrier. A variable is left out if nothing reads it,
// or if the workgroup certainly writes all of it before a barrier that precedes
// every read. To see that, the stores' addresses are evaluated for each
// invocation.
//
//===----------------------------------------------------------------------===//

#include "CountedLoop.h"
#include "coral/Dialect/Transforms.h"

#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace coral::ir {
namespace {

/// A number for each invocation of a workgroup; empty if unknown.
using Lanes = std::vector<uint32_t>;

/// Evaluates what depends on local ids and constants alone.
class LaneEvaluator {
public:
  explicit LaneEvaluator(const WorkgroupSize &size) : size(size) {}

  /// A pointer evaluates to its offset in its variable.
  Lanes evaluate(Value value, unsigned depth = 0);

private:
  static constexpr unsigned maxDepth = 12;

  Lanes evaluateOp(Operation *op, unsigned depth);
  Lanes evaluateBuiltin(BuiltinOp builtin) const;
  Lanes generate(function_ref<uint32_t(uint32_t)> formula) const {
    Lanes lanes(countInvocations(size));
    for (auto [index, lane] : llvm::enumerate(lanes))
      lane = formula(index);
    return lanes;
  }

  WorkgroupSize size;
  DenseMap<Value, Lanes> known;
};

Lanes LaneEvaluator::evaluate(Value value, unsigned depth) {
  if (!value.getDefiningOp() || value.getType().isInteger(64) ||
      depth > maxDepth)
    return {};
  if (auto found = known.find(value); found != known.end())
    return found->second;
  Lanes lanes = evaluateOp(value.getDefiningOp(), depth + 1);
  return known[value] = std::move(lanes);
}

Lanes LaneEvaluator::evaluateBuiltin(BuiltinOp builtin) const {
  if (builtin.getKind() == Builtin::LocalIndex)
    return generate([](uint32_t index) { return index; });
  if (builtin.getKind() != Builtin::LocalId)
    return {};
  unsigned axis = builtin.getAxis();
  uint32_t step = axis == 0 ? 1 : axis == 1 ? size[0] : size[0] * size[1];
  return generate([&](uint32_t index) { return index / step % size[axis]; });
}

Lanes LaneEvaluator::evaluateOp(Operation *op, unsigned depth) {
  auto combine = [&](function_ref<uint32_t(uint32_t, uint32_t)> f) -> Lanes {
    Lanes lhs = evaluate(op->getOperand(0), depth);
    Lanes rhs = evaluate(op->getOperand(1), depth);
    if (lhs.empty() || rhs.empty())
      return {};
    return generate([&](uint32_t i) { return f(lhs[i], rhs[i]); });
  };
  Value result = op->getResult(0);
  if (auto constant = getConstantBits(result))
    return generate([&](uint32_t) { return *constant; });
  if (auto compare = dyn_cast<arith::CmpIOp>(op))
    return compare.getPredicate() == arith::CmpIPredicate::ult
               ? combine(std::less())
               : Lanes();
  if (isa<arith::AndIOp>(op))
    return combine(std::bit_and());
  if (result.getType().isIntOrFloat() && !result.getType().isInteger(32))
    return {};

  return TypeSwitch<Operation *, Lanes>(op)
      .Case([&](BuiltinOp builtin) { return evaluateBuiltin(builtin); })
      .Case([&](AddressOfOp) { return generate([](uint32_t) { return 0; }); })
      .Case([&](OffsetOp member) {
        Lanes lanes = evaluate(member.getBase(), depth);
        for (uint32_t &lane : lanes)
          lane += member.getBytes();
        return lanes;
      })
      .Case([&](IndexOp element) {
        return combine([&](uint32_t base, uint32_t index) {
          return base + index * element.getStride();
        });
      })
      .Case([&](arith::AddIOp) { return combine(std::plus()); })
      .Case([&](arith::SubIOp) { return combine(std::minus()); })
      .Case([&](arith::MulIOp) { return combine(std::multiplies()); })
      .Case([&](arith::ShLIOp) {
        return combine([](uint32_t x, uint32_t y) { return x << (y & 31); });
      })
      .Default(Lanes());
}

/// Decides whether a kernel can see what a variable held at the start.
class FirstContents {
public:
  FirstContents(FlatFunction flat, SymbolTable &symbols)
      : uniformity(flat.function, symbols),
        evaluator(getWorkgroupSize(flat.kernel)) {}

  bool canBeSeen(GlobalOp variable, const PointerUses &uses);

private:
  // These keep the cost low; beyond them a variable is simply zeroed.
  static constexpr uint64_t maxBytes = 1 << 20;
  static constexpr unsigned maxStores = 64;
  static constexpr uint32_t nowhere = UINT32_MAX;

  BarrierOp findBarrierBefore(ArrayRef<Operation *> reads);
  Lanes getOffsets(AccessOpInterface store);

  DominanceInfo dominance;
  Uniformity uniformity;
  LaneEvaluator evaluator;
};

/// The last barrier that the whole workgroup passes before any of `reads`.
BarrierOp FirstContents::findBarrierBefore(ArrayRef<Operation *> reads) {
  Block *block = getCommonDominator(dominance, reads);
  Operation *first = getFirstInBlock(block, reads);
  Operation *limit = first ? first : block->getTerminator();
  while (true) {
    if (uniformity.isUniform(block))
      for (Operation *op = limit; op; op = op->getPrevNode())
        if (auto barrier = dyn_cast<BarrierOp>(op))
          return barrier;
    block = getImmediateDominator(dominance, block);
    if (!block)
      return nullptr;
    limit = block->getTerminator();
  }
}

Lanes FirstContents::getOffsets(AccessOpInterface store) {
  Lanes offsets = evaluator.evaluate(store.getPointer());
  if (auto plain = dyn_cast<StoreOp>(*store))
    for (uint32_t &offset : offsets)
      offset += plain.getOffset();
  if (!store.getGuard())
    return offsets;
  Lanes guards = evaluator.evaluate(store.getGuard());
  if (guards.empty())
    return {};
  for (auto [offset, guard] : llvm::zip(offsets, guards))
    offset = guard ? offset : nowhere;
  return offsets;
}

/// Whether every path from the entry to `point` runs one of `stores`.
bool alwaysPrecede(ArrayRef<Operation *> stores, Operation *point) {
  SmallPtrSet<Block *, 16> closed;
  for (Operation *store : stores) {
    if (store->getBlock() == point->getBlock() && store->isBeforeInBlock(point))
      return true;
    closed.insert(store->getBlock());
  }
  SmallVector<Block *> pending{point->getBlock()};
  while (!pending.empty()) {
    Block *block = pending.pop_back_val();
    if (block->isEntryBlock())
      return false;
    for (Block *predecessor : block->getPredecessors())
      if (closed.insert(predecessor).second)
        pending.push_back(predecessor);
  }
  return true;
}

bool FirstContents::canBeSeen(GlobalOp variable, const PointerUses &uses) {
  if (uses.escapes)
    return true;
  SmallVector<Operation *> reads;
  SmallVector<AccessOpInterface> stores;
  for (AccessOpInterface access : uses.accesses) {
    if (isa<StoreOp, AtomicStoreOp>(access))
      stores.push_back(access);
    else
      reads.push_back(access);
  }
  if (reads.empty())
    return false;
  if (variable.getSize() > maxBytes || stores.size() > maxStores)
    return true;
  BarrierOp barrier = findBarrierBefore(reads);
  if (!barrier)
    return true;

  // Stores to the same bytes may stand in for each other on different paths.
  std::map<std::pair<Lanes, unsigned>, SmallVector<Operation *>> patterns;
  for (AccessOpInterface store : stores)
    patterns[{getOffsets(store), getStoreSize(store->getOperand(0).getType())}]
        .push_back(store);
  llvm::BitVector written(variable.getSize());
  for (auto &[pattern, alternatives] : patterns) {
    auto &[offsets, bytes] = pattern;
    if (!offsets.empty() && alwaysPrecede(alternatives, barrier))
      for (uint64_t offset : offsets)
        if (offset + bytes <= written.size())
          written.set(offset, offset + bytes);
  }
  return !written.all();
}

/// Zeroes `count` pieces of `bytes` each, one an invocation at a time.
void zeroPieces(OpBuilder &b, Location loc, Value base, uint32_t count,
                uint32_t bytes, uint32_t invocations) {
  constexpr uint32_t maxUnrolledRounds = 8;
  if (count == 0)
    return;
  Value zero = createI32(b, loc, 0);
  Value self = BuiltinOp::create(b, loc, Builtin::LocalIndex);
  auto zeroPiece = [&](Value index, uint64_t skipped, Value guard) {
    Value piece = IndexOp::create(b, loc, base, index, bytes, Value());
    for (uint32_t word = 0; word < bytes; word += 4)
      StoreOp::create(b, loc, zero, piece, guard, skipped * bytes + word,
                      IntegerAttr());
  };
  uint32_t inFullRounds = count - count % invocations;
  if (count / invocations > maxUnrolledRounds)
    createCountedLoop(b, loc, self, invocations, inFullRounds,
                      [&](Value index) { zeroPiece(index, 0, Value()); });
  else
    for (uint32_t done = 0; done < inFullRounds; done += invocations)
      zeroPiece(self, done, Value());
  if (uint32_t left = count - inFullRounds)
    zeroPiece(self, inFullRounds,
              arith::CmpIOp::create(b, loc, arith::CmpIPredicate::ult, self,
                                    createI32(b, loc, left)));
}

void zeroVariable(OpBuilder &b, GlobalOp variable, uint32_t invocations) {
  Location loc = variable.getLoc();
  uint64_t size = variable.getSize();
  Value base = AddressOfOp::create(
      b, loc, PointerType::get(b.getContext(), Space::Workgroup),
      variable.getSymName());
  zeroPieces(b, loc, base, size / 16, 16, invocations);
  if (size % 16)
    zeroPieces(b, loc, OffsetOp::create(b, loc, base, size / 16 * 16),
               size % 16 / 4, 4, invocations);
}

SmallVector<GlobalOp> findVariablesToZero(FlatFunction flat,
                                          SymbolTable &symbols) {
  SmallVector<GlobalOp> needed;
  std::optional<FirstContents> firstContents;
  for (auto &[name, uses] : collectSymbolUses(flat.function)) {
    auto variable = symbols.lookup<GlobalOp>(name);
    if (!variable || !variable.getZeroed())
      continue;
    if (!firstContents)
      firstContents.emplace(flat, symbols);
    if (firstContents->canBeSeen(variable, uses))
      needed.push_back(variable);
  }
  return needed;
}

} // namespace

void zeroWorkgroupMemory(ModuleOp module) {
  SymbolTable symbols(module);
  SmallVector<std::pair<FlatFunction, SmallVector<GlobalOp>>> work;
  for (FlatFunction flat : getFlatFunctions(module))
    if (flat.kernel)
      work.emplace_back(flat, findVariablesToZero(flat, symbols));

  for (auto &[flat, variables] : work) {
    if (variables.empty())
      continue;
    auto b = OpBuilder::atBlockBegin(&flat.function.front());
    for (GlobalOp variable : variables) {
      variable.setSize(llvm::alignTo(variable.getSize(), 4));
      variable.setAlignment(std::max(variable.getAlignment(), 4u));
      zeroVariable(b, variable,
                   countInvocations(getWorkgroupSize(flat.kernel)));
    }
    BarrierOp::create(b, flat.function.getLoc());
  }
  for (GlobalOp variable : module.getOps<GlobalOp>())
    variable.setZeroed(false);
}

} // namespace coral::ir
