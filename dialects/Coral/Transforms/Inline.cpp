//===- Inline.cpp - One function for each kernel --------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Bodies are copied top-down straight into their final place, so the work is
// linear in the result. The size of the result is known, and may be refused,
// before anything is copied.
//
//===----------------------------------------------------------------------===//

#include "coral/Dialect/Transforms.h"

#include "mlir/IR/IRMapping.h"

using namespace mlir;

namespace coral::ir {
namespace {

/// How many operations inlining may add to a module.
constexpr uint64_t maxGrowth = 1'000'000;
constexpr unsigned maxCallDepth = 1024;

struct Summary {
  SmallVector<Block *> order;
  /// Operations, with those of the callees.
  uint64_t size = 0;
  unsigned height = 0;
  bool usesSubgroups = false;
  bool isComplete = false;
};

class CallGraph {
public:
  explicit CallGraph(SymbolTable &symbols) : symbols(symbols) {}

  /// The definition that `op` calls, or null.
  func::FuncOp getCallee(Operation &op) const {
    auto call = dyn_cast<func::CallOp>(op);
    if (!call)
      return nullptr;
    auto callee = symbols.lookup<func::FuncOp>(call.getCalleeAttr().getAttr());
    return callee.isExternal() ? nullptr : callee;
  }

  /// Null after an error.
  const Summary *summarize(func::FuncOp function, unsigned depth = 0);
  const Summary &get(func::FuncOp function) const {
    return summaries.at(function);
  }

  /// The operations of all summarized functions, each counted once.
  uint64_t sourceSize = 0;

private:
  LogicalResult addCall(Summary &caller, Operation &call, func::FuncOp callee,
                        unsigned depth);

  SymbolTable &symbols;
  std::unordered_map<Operation *, Summary> summaries;
};

const Summary *CallGraph::summarize(func::FuncOp function, unsigned depth) {
  auto [entry, isNew] = summaries.try_emplace(function);
  Summary &summary = entry->second;
  if (!isNew)
    return &summary;
  summary.order = getBlockOrder(function.getBody());
  for (Block *block : summary.order) {
    for (Operation &op : *block) {
      if (op.getNumRegions()) {
        op.emitOpError("has a region; use the cf dialect for control flow");
        return nullptr;
      }
      ++sourceSize;
      summary.size = llvm::SaturatingAdd<uint64_t>(summary.size, 1);
      summary.usesSubgroups |= isa<SubgroupOpInterface>(op);
      if (func::FuncOp callee = getCallee(op))
        if (failed(addCall(summary, op, callee, depth + 1)))
          return nullptr;
    }
  }
  summary.isComplete = true;
  return &summary;
}

LogicalResult CallGraph::addCall(Summary &caller, Operation &call,
                                 func::FuncOp callee, unsigned depth) {
  auto refuseDepth = [&] {
    return emitError(call.getLoc())
           << "calls nest more than " << maxCallDepth << " deep";
  };
  if (depth > maxCallDepth)
    return refuseDepth();
  const Summary *summary = summarize(callee, depth);
  if (!summary)
    return failure();
  if (!summary->isComplete)
    return emitError(call.getLoc())
           << "the call of '" << callee.getName() << "' is recursive";
  if (depth + summary->height > maxCallDepth)
    return refuseDepth();
  caller.size = llvm::SaturatingAdd(caller.size, summary->size);
  caller.height = std::max(caller.height, summary->height + 1);
  caller.usesSubgroups |= summary->usesSubgroups;
  return success();
}

/// What an operation inherits from the functions around it.
struct Policies {
  std::optional<FmaPolicy> fma;
  bool nativeF64 = false;

  void enter(func::FuncOp function) {
    if (auto own = getFmaPolicy(function))
      fma = own;
    nativeF64 |= hasNativeF64(function);
  }

  void applyTo(Operation *op) const {
    if (fma && isa<arith::AddFOp, arith::SubFOp, arith::MulFOp>(op) &&
        !getFmaPolicy(op))
      setFmaPolicy(op, *fma);
    auto isF64 = [](Type type) { return type.isF64(); };
    if (nativeF64 && !op->hasTrait<OpTrait::IsTerminator>() &&
        (llvm::any_of(op->getOperandTypes(), isF64) ||
         llvm::any_of(op->getResultTypes(), isF64)))
      setNativeF64(op);
  }
};

/// Builds the flat form of one function.
class Inliner {
public:
  Inliner(const CallGraph &graph, SymbolTable &symbols, func::FuncOp root)
      : graph(graph), symbols(symbols), root(root), b(root.getContext()),
        keepsStructure(graph.get(root).usesSubgroups) {}

  /// The new function belongs to no module yet.
  func::FuncOp run();

private:
  struct Return {
    Block *block;
    SmallVector<Value> values;
    Location loc;
  };

  SmallVector<Return> copyBody(func::FuncOp function, ValueRange arguments,
                               Policies policies);
  void copyCall(Operation &call, func::FuncOp callee, IRMapping &map,
                Policies policies);
  void copyTerminator(Operation &terminator, IRMapping &map);
  Operation *copy(Operation &op, IRMapping &map);
  Value getShared(Operation &op, IRMapping &map);
  Block *createBlock(TypeRange types, Location loc);

  const CallGraph &graph;
  SymbolTable &symbols;
  func::FuncOp root, flat;
  OpBuilder b;
  bool keepsStructure;
  /// Constants, ids and addresses stand once, at the top of the function.
  DenseMap<Attribute, Value> shared;
  Operation *lastShared = nullptr;
};

Type convertType(Type type) {
  auto pointer = dyn_cast<PointerType>(type);
  if (pointer && pointer.getSpace() == Space::Private)
    return PointerType::get(type.getContext(), Space::Function);
  return type;
}

SmallVector<Value> lookUp(ValueRange values, const IRMapping &map) {
  return llvm::map_to_vector(values, [&](Value v) { return map.lookup(v); });
}

func::FuncOp Inliner::run() {
  flat = func::FuncOp::create(root.getLoc(), root.getName(),
                              root.getFunctionType());
  b.setInsertionPointToEnd(flat.addEntryBlock());
  for (Return &end : copyBody(root, flat.getArguments(), {})) {
    b.setInsertionPointToEnd(end.block);
    func::ReturnOp::create(b, end.loc, end.values);
  }
  return flat;
}

Block *Inliner::createBlock(TypeRange types, Location loc) {
  Block &block = flat.getBody().emplaceBlock();
  for (Type type : types)
    block.addArgument(convertType(type), loc);
  return &block;
}

/// Starts at the insertion point, and leaves the returning blocks open.
SmallVector<Inliner::Return> Inliner::copyBody(func::FuncOp function,
                                               ValueRange arguments,
                                               Policies policies) {
  policies.enter(function);
  IRMapping map;
  map.map(function.getArguments(), arguments);
  map.map(&function.front(), b.getInsertionBlock());

  SmallVector<Return> returns;
  for (Block *block : graph.get(function).order) {
    Block *target = map.lookup(block);
    if (!target->isEntryBlock())
      target->moveBefore(&flat.getBody(), flat.getBody().end());
    b.setInsertionPointToEnd(target);
    for (Operation &op : *block) {
      if (func::FuncOp callee = graph.getCallee(op))
        copyCall(op, callee, map, policies);
      else if (isa<func::ReturnOp>(op))
        returns.push_back({b.getInsertionBlock(), lookUp(op.getOperands(), map),
                           op.getLoc()});
      else if (&op == &block->back())
        copyTerminator(op, map);
      else if (Value value = getShared(op, map))
        map.map(op.getResult(0), value);
      else if (keepsStructure || !isa<DivergeOp, ReconvergeOp>(op))
        policies.applyTo(copy(op, map));
    }
  }
  return returns;
}

void Inliner::copyCall(Operation &call, func::FuncOp callee, IRMapping &map,
                       Policies policies) {
  Value token;
  if (keepsStructure && !callee.getBody().hasOneBlock())
    token = DivergeOp::create(b, call.getLoc());

  auto returns = copyBody(callee, lookUp(call.getOperands(), map), policies);
  if (returns.size() == 1) {
    b.setInsertionPointToEnd(returns[0].block);
    map.map(call.getResults(), returns[0].values);
  } else {
    Block *rest = createBlock(call.getResultTypes(), call.getLoc());
    for (Return &end : returns) {
      b.setInsertionPointToEnd(end.block);
      cf::BranchOp::create(b, end.loc, rest, end.values);
    }
    b.setInsertionPointToEnd(rest);
    map.map(call.getResults(), rest->getArguments());
  }
  if (token)
    ReconvergeOp::create(b, call.getLoc(), token);
}

void Inliner::copyTerminator(Operation &terminator, IRMapping &map) {
  // A block with one way in continues the block before it.
  if (auto jump = dyn_cast<cf::BranchOp>(terminator);
      jump && jump.getDest()->getSinglePredecessor()) {
    map.map(jump.getDest(), b.getInsertionBlock());
    map.map(jump.getDest()->getArguments(), lookUp(jump.getOperands(), map));
    return;
  }
  for (Block *successor : terminator.getSuccessors()) {
    if (map.contains(successor))
      continue;
    Block *block =
        createBlock(successor->getArgumentTypes(), terminator.getLoc());
    map.map(successor, block);
    map.map(successor->getArguments(), block->getArguments());
  }
  copy(terminator, map);
}

Operation *Inliner::copy(Operation &op, IRMapping &map) {
  Operation *result = b.insert(op.cloneWithoutRegions(map));
  for (Value value : result->getResults())
    value.setType(convertType(value.getType()));
  return result;
}

Value Inliner::getShared(Operation &op, IRMapping &map) {
  Attribute key;
  auto address = dyn_cast<AddressOfOp>(op);
  if (address)
    key = address.getVariableAttr();
  else if (auto constant = dyn_cast<arith::ConstantOp>(op))
    key = constant.getValue();
  else if (isa<BuiltinOp>(op))
    key = op.getPropertiesAsAttribute();
  else
    return nullptr;

  Value &value = shared[key];
  if (value)
    return value;
  OpBuilder::InsertionGuard guard(b);
  if (lastShared)
    b.setInsertionPointAfter(lastShared);
  else
    b.setInsertionPointToStart(&flat.front());
  if (address && getSpace(address) == Space::Private) {
    auto global = symbols.lookup<GlobalOp>(address.getVariable());
    lastShared = VariableOp::create(b, global.getLoc(), global.getSize(),
                                    global.getAlignment());
  } else {
    lastShared = copy(op, map);
  }
  return value = lastShared->getResult(0);
}

SmallVector<FlatFunction> findRoots(ModuleOp module, SymbolTable &symbols) {
  SmallVector<FlatFunction> roots;
  for (KernelOp kernel : module.getOps<KernelOp>())
    roots.push_back(
        {symbols.lookup<func::FuncOp>(kernel.getFunction()), kernel});
  if (!roots.empty())
    return roots;

  DenseSet<StringRef> called;
  module.walk([&](func::CallOp call) { called.insert(call.getCallee()); });
  for (FlatFunction candidate : getFlatFunctions(module))
    if (!called.contains(candidate.function.getName()))
      roots.push_back(candidate);
  return roots;
}

LogicalResult checkWorkgroupSize(KernelOp kernel) {
  WorkgroupSize size = getWorkgroupSize(kernel);
  if (*llvm::max_element(size) <= maxInvocations &&
      countInvocations(size) <= maxInvocations)
    return success();
  return emitError(kernel.getLoc())
         << "a workgroup of " << size[0] << " x " << size[1] << " x " << size[2]
         << " invocations is too large; the limit is " << maxInvocations
         << " in all";
}

LogicalResult checkLimits(ArrayRef<FlatFunction> roots, CallGraph &graph) {
  uint64_t size = 0;
  for (auto [function, kernel] : roots) {
    if (kernel && failed(checkWorkgroupSize(kernel)))
      return failure();
    const Summary *summary = graph.summarize(function);
    if (!summary)
      return failure();
    size = llvm::SaturatingAdd(size, summary->size);
    if (size > graph.sourceSize + maxGrowth)
      return emitError(function.getLoc())
             << "inlining the calls of '" << function.getName()
             << "' would add more than " << maxGrowth
             << " operations; call large functions from a loop, not from many "
                "places";
  }
  return success();
}

} // namespace

LogicalResult inlineCalls(ModuleOp module) {
  SymbolTable symbols(module);
  CallGraph graph(symbols);
  SmallVector<FlatFunction> roots = findRoots(module, symbols);
  if (failed(checkLimits(roots, graph)))
    return failure();

  for (FlatFunction &root : roots)
    root.function = Inliner(graph, symbols, root.function).run();
  for (FlatFunction old : getFlatFunctions(module))
    symbols.erase(old.function);
  for (auto global : llvm::make_early_inc_range(module.getOps<GlobalOp>()))
    if (global.getSpace() == Space::Private)
      symbols.erase(global);
  for (auto [function, kernel] : roots) {
    StringAttr name = symbols.insert(function);
    if (kernel)
      kernel.setFunction(name);
  }
  return success();
}

} // namespace coral::ir
