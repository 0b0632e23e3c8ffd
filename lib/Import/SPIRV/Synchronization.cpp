//===- Synchronization.cpp - Barriers and atomics -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The dialect's atomics are relaxed, so an ordering becomes a fence on the side
// that it orders.
//
//===----------------------------------------------------------------------===//

#include "Instructions.h"

using namespace coral;
using namespace coral::spirv;
using ir::Combiner;
namespace arith = mlir::arith;

namespace {

/// A memory scope with memory semantics.
struct Ordering {
  /// Empty if nothing is ordered for any other invocation.
  std::optional<ir::Scope> scope;
  bool acquires = false;
  bool releases = false;
};

} // namespace

/// Reads the scope at an operand, and the semantics after it.
static Ordering getOrdering(const Site &s, size_t operand) {
  const uint32_t both = spv::MemorySemanticsAcquireReleaseMask |
                        spv::MemorySemanticsSequentiallyConsistentMask;
  const uint32_t buffers = spv::MemorySemanticsUniformMemoryMask |
                           spv::MemorySemanticsCrossWorkgroupMemoryMask;
  uint64_t scope = s.getConstant(operand).value_or(spv::ScopeDevice);
  uint64_t semantics = s.getConstant(operand + 1).value_or(both | buffers);

  Ordering ordering;
  ordering.acquires = semantics & (both | spv::MemorySemanticsAcquireMask);
  ordering.releases = semantics & (both | spv::MemorySemanticsReleaseMask);
  if (scope == spv::ScopeInvocation ||
      !(semantics & (buffers | spv::MemorySemanticsWorkgroupMemoryMask)))
    return ordering;
  if (scope == spv::ScopeSubgroup)
    ordering.scope = ir::Scope::Subgroup;
  else if (scope == spv::ScopeWorkgroup || !(semantics & buffers))
    ordering.scope = ir::Scope::Workgroup;
  else
    ordering.scope = ir::Scope::Device;
  return ordering;
}

static LogicalResult importControlBarrier(Site &s) {
  std::optional<uint64_t> waiting = s.getConstant(0);
  if (waiting != spv::ScopeWorkgroup && waiting != spv::ScopeSubgroup)
    return s.emitError() << "a barrier can only wait for a workgroup or a "
                            "subgroup";
  ir::Scope scope = waiting == spv::ScopeWorkgroup ? ir::Scope::Workgroup
                                                   : ir::Scope::Subgroup;
  // The barrier orders all accesses within its own scope, which also covers the
  // fence in GLSL's "memoryBarrierShared(); barrier();".
  mlir::Block *block = s.e.builder.getBlock();
  while (!block->empty()) {
    auto fence = dyn_cast<ir::FenceOp>(block->back());
    if (!fence || fence.getScope() > scope)
      break;
    fence.erase();
  }

  Ordering ordering = getOrdering(s, 1);
  bool reachesFurther = ordering.scope > scope;
  if (reachesFurther && ordering.releases)
    s.e.create<ir::FenceOp>(*ordering.scope);
  if (scope == ir::Scope::Workgroup)
    s.e.create<ir::BarrierOp>();
  else
    s.e.create<ir::SubgroupBarrierOp>(Value());
  if (reachesFurther && ordering.acquires)
    s.e.create<ir::FenceOp>(*ordering.scope);
  return success();
}

/// An atomic minimum or maximum of floats, as a loop of compare-and-swaps.
static Value emitFloatExtremum(Emitter &e, Value pointer, Value operand,
                               bool isMaximum) {
  mlir::Type real = operand.getType();
  mlir::Type bits = e.builder.getIntegerType(real.getIntOrFloatBitWidth());
  mlir::Block *retry = appendBlock(e, bits), *done = appendBlock(e);
  Value first = e.create<ir::AtomicLoadOp>(bits, pointer);
  Value token = e.create<ir::DivergeOp>();
  e.create<mlir::cf::BranchOp>(retry, first);

  e.builder.setInsertionPointToEnd(retry);
  Value expected = retry->getArgument(0), old = e.bitcast(expected, real)[0];
  Value wanted = isMaximum ? e.max(old, operand) : e.min(old, operand);
  Value found =
      e.create<ir::AtomicCasOp>(pointer, expected, e.bitcast(wanted, bits)[0]);
  Value lost =
      e.create<arith::CmpIOp>(arith::CmpIPredicate::ne, found, expected);
  e.create<mlir::cf::CondBranchOp>(lost, retry, found, done,
                                   mlir::ValueRange());

  e.builder.setInsertionPointToEnd(done);
  e.create<ir::ReconvergeOp>(token);
  return old;
}

/// Checks an atomic instruction, whose operands start with a pointer, a scope
/// and semantics, and surrounds what `emit` makes of it with fences.
static LogicalResult importAtomic(Site &s, StringRef signature,
                                  llvm::function_ref<Value(Value)> emit) {
  if (failed(s.check(signature)))
    return failure();
  const Object &pointer = *s.args[0];
  const DataType &type = *pointer.access.type;
  spv::Op opcode = s.inst.opcode;
  const DataType &used =
      opcode == spv::OpAtomicStore ? *s.args[3]->type : s.getType();
  if (type.scalar != used.scalar || type.kind == DataType::Bool)
    return s.mismatch();
  if (opcode != spv::OpAtomicLoad && failed(checkWritable(s, pointer)))
    return failure();
  if (type.size < 4 && opcode != spv::OpAtomicLoad &&
      opcode != spv::OpAtomicStore)
    return s.emitError() << "atomics of " << 8 * type.size
                         << " bits are not supported";
  Value address = dereference(s.e, pointer).pointer;
  if (!llvm::is_contained(
          {ir::Space::Workgroup, ir::Space::Storage, ir::Space::Physical},
          ir::getSpace(address)))
    return s.emitError() << "an atomic must lie in a storage buffer or in "
                            "workgroup memory";

  Ordering ordering = getOrdering(s, 1);
  if (ordering.scope && ordering.releases)
    s.e.create<ir::FenceOp>(*ordering.scope);
  if (Value old = emit(address))
    s.result.scalars = {old};
  if (ordering.scope && ordering.acquires)
    s.e.create<ir::FenceOp>(*ordering.scope);
  return success();
}

static constexpr struct {
  spv::Op opcode;
  Combiner combiner;
  const char *signature;
} updates[] = {{spv::OpAtomicExchange, Combiner::Exchange, "N:pII="},
               {spv::OpAtomicIIncrement, Combiner::Add, "I:pII"},
               {spv::OpAtomicIDecrement, Combiner::Sub, "I:pII"},
               {spv::OpAtomicIAdd, Combiner::Add, "I:pII="},
               {spv::OpAtomicISub, Combiner::Sub, "I:pII="},
               {spv::OpAtomicSMin, Combiner::SMin, "I:pII="},
               {spv::OpAtomicUMin, Combiner::UMin, "I:pII="},
               {spv::OpAtomicSMax, Combiner::SMax, "I:pII="},
               {spv::OpAtomicUMax, Combiner::UMax, "I:pII="},
               {spv::OpAtomicAnd, Combiner::And, "I:pII="},
               {spv::OpAtomicOr, Combiner::Or, "I:pII="},
               {spv::OpAtomicXor, Combiner::Xor, "I:pII="},
               {spv::OpAtomicFAddEXT, Combiner::Add, "F:pII="}};

Outcome spirv::importSynchronization(Site &s) {
  Emitter &e = s.e;
  for (const auto &update : updates)
    if (update.opcode == s.inst.opcode)
      return importAtomic(s, update.signature, [&](Value pointer) {
        Value operand =
            s.args.size() > 3 ? s[3][0] : e.intConstant(s.getType().scalar, 1);
        return e.create<ir::AtomicRmwOp>(update.combiner, pointer, operand);
      });

  switch (s.inst.opcode) {
  case spv::OpControlBarrier:
    return importControlBarrier(s);
  case spv::OpMemoryBarrier:
    if (std::optional<ir::Scope> scope = getOrdering(s, 0).scope)
      e.create<ir::FenceOp>(*scope);
    return success();
  case spv::OpAtomicLoad:
    return importAtomic(s, "N:pII", [&](Value pointer) {
      return e.create<ir::AtomicLoadOp>(s.getType().scalar, pointer);
    });
  case spv::OpAtomicStore:
    return importAtomic(s, ".:pIIN", [&](Value pointer) {
      e.create<ir::AtomicStoreOp>(s[3][0], pointer);
      return Value();
    });
  case spv::OpAtomicCompareExchange:
  case spv::OpAtomicCompareExchangeWeak:
    return importAtomic(s, "I:pIII==", [&](Value pointer) {
      return e.create<ir::AtomicCasOp>(pointer, s[5][0], s[4][0]);
    });
  case spv::OpAtomicFMinEXT:
  case spv::OpAtomicFMaxEXT:
    return importAtomic(s, "F:pII=", [&](Value pointer) {
      return emitFloatExtremum(e, pointer, s[3][0],
                               s.inst.opcode == spv::OpAtomicFMaxEXT);
    });
  default:
    return std::nullopt;
  }
}
