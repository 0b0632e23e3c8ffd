//===- LowerReductions.cpp - Scans made of shuffles -----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A scan doubles its reach in each step (Hillis and Steele, 1986). Among the
// lanes of an arbitrary mask, each lane finds its partner by pointer jumping
// (Wyllie, 1979). All forms combine the same lanes in the same order, so a
// float result does not depend on whether the mask is known to be full.
//
//===----------------------------------------------------------------------===//

#include "coral/Dialect/Builders.h"
#include "coral/Dialect/Transforms.h"

using namespace mlir;
using arith::CmpIPredicate;

namespace coral::ir {
namespace {

class ScanBuilder {
public:
  explicit ScanBuilder(SubgroupReduceOp op)
      : op(op), b(op), loc(op.getLoc()), cluster(op.getCluster()) {}

  Value run() {
    if (getConstantBits(op.getMask()) != UINT32_MAX)
      return scanSomeLanes();
    return op.getScan() == Scan::Reduce ? reduceAllLanes() : scanAllLanes();
  }

private:
  Value reduceAllLanes();
  Value scanAllLanes();
  Value scanSomeLanes();
  Value combine(Value lhs, Value rhs);
  Value createIdentity();

  template <typename Op, typename... Operands>
  Value emit(Operands... operands) {
    return Op::create(b, loc, operands...);
  }
  Value number(int64_t value) { return createI32(b, loc, value); }
  Value shuffle(Shuffle kind, Value value, Value lane) {
    return emit<SubgroupShuffleOp>(kind, value, lane, op.getMask());
  }
  Value atLeast(Value value, int64_t bound) {
    return emit<arith::CmpIOp>(CmpIPredicate::sge, value, number(bound));
  }
  /// -1 for no lanes.
  Value highestOf(Value lanes) {
    return createFirstLeadingBit(b, loc, lanes, /*isSigned=*/false);
  }

  SubgroupReduceOp op;
  OpBuilder b;
  Location loc;
  uint32_t cluster;
};

Value ScanBuilder::combine(Value lhs, Value rhs) {
  bool isFloat = isa<FloatType>(op.getType());
  switch (op.getCombiner()) {
  case Combiner::Add:
    return isFloat ? emit<arith::AddFOp>(lhs, rhs)
                   : emit<arith::AddIOp>(lhs, rhs);
  case Combiner::Mul:
    return isFloat ? emit<arith::MulFOp>(lhs, rhs)
                   : emit<arith::MulIOp>(lhs, rhs);
  case Combiner::And:
    return emit<arith::AndIOp>(lhs, rhs);
  case Combiner::Or:
    return emit<arith::OrIOp>(lhs, rhs);
  case Combiner::Xor:
    return emit<arith::XOrIOp>(lhs, rhs);
  case Combiner::SMin:
    return emit<arith::MinSIOp>(lhs, rhs);
  case Combiner::SMax:
    return emit<arith::MaxSIOp>(lhs, rhs);
  case Combiner::UMin:
    return emit<arith::MinUIOp>(lhs, rhs);
  case Combiner::UMax:
    return emit<arith::MaxUIOp>(lhs, rhs);
  case Combiner::FMin:
    return emit<arith::MinNumFOp>(lhs, rhs);
  case Combiner::FMax:
    return emit<arith::MaxNumFOp>(lhs, rhs);
  case Combiner::Sub:
  case Combiner::Exchange:
    break;
  }
  llvm_unreachable("the verifier refuses this combiner");
}

Value ScanBuilder::createIdentity() {
  Type type = op.getType();
  unsigned width = type.getIntOrFloatBitWidth();
  switch (op.getCombiner()) {
  case Combiner::Mul:
    return isa<FloatType>(type) ? createFloat(b, loc, type, 1)
                                : createInt(b, loc, type, 1);
  case Combiner::And:
  case Combiner::UMin:
    return createInt(b, loc, type, -1);
  case Combiner::SMin:
    return createInt(b, loc, type, llvm::maxIntN(width));
  case Combiner::SMax:
    return createInt(b, loc, type, llvm::minIntN(width));
  case Combiner::FMin:
    return createFloat(b, loc, type, INFINITY);
  case Combiner::FMax:
    return createFloat(b, loc, type, -INFINITY);
  default:
    return createZero(b, loc, type);
  }
}

Value ScanBuilder::reduceAllLanes() {
  Value value = op.getValue();
  for (uint32_t reach = 1; reach < cluster; reach *= 2)
    value = combine(value, shuffle(Shuffle::Xor, value, number(reach)));
  return value;
}

Value ScanBuilder::scanAllLanes() {
  Value lane = emit<BuiltinOp>(Builtin::LaneId);
  Value place = emit<arith::AndIOp>(lane, number(cluster - 1));
  Value value = op.getValue();
  for (uint32_t reach = 1; reach < cluster; reach *= 2) {
    Value sum = combine(shuffle(Shuffle::Up, value, number(reach)), value);
    value = emit<arith::SelectOp>(atLeast(place, reach), sum, value);
  }
  if (op.getScan() == Scan::Inclusive)
    return value;
  Value before = shuffle(Shuffle::Up, value, number(1));
  Value identity = createIdentity();
  return emit<arith::SelectOp>(atLeast(place, 1), before, identity);
}

Value ScanBuilder::scanSomeLanes() {
  Value lane = emit<BuiltinOp>(Builtin::LaneId);
  Value peers = op.getMask();
  if (cluster < subgroupSize) {
    Value first = emit<arith::AndIOp>(lane, number(-int64_t(cluster)));
    peers = emit<arith::AndIOp>(
        peers, emit<arith::ShLIOp>(number(llvm::maxUIntN(cluster)), first));
  }
  Value self = emit<arith::ShLIOp>(number(1), lane);
  Value below = emit<arith::SubIOp>(self, number(1));
  Value previous = highestOf(emit<arith::AndIOp>(peers, below));

  Value value = op.getValue(), partner = previous;
  for (uint32_t reach = 1; reach < cluster; reach *= 2) {
    // A lane without a partner reads itself, and so keeps having none.
    Value hasPartner = atLeast(partner, 0);
    Value source = emit<arith::SelectOp>(hasPartner, partner, lane);
    Value sum = combine(shuffle(Shuffle::Index, value, source), value);
    value = emit<arith::SelectOp>(hasPartner, sum, value);
    if (reach * 2 < cluster)
      partner = shuffle(Shuffle::Index, partner, source);
  }
  if (op.getScan() == Scan::Inclusive)
    return value;
  if (op.getScan() == Scan::Reduce)
    return shuffle(Shuffle::Index, value, highestOf(peers));
  Value hasPrevious = atLeast(previous, 0);
  Value before = shuffle(Shuffle::Index, value,
                         emit<arith::SelectOp>(hasPrevious, previous, lane));
  return emit<arith::SelectOp>(hasPrevious, before, createIdentity());
}

} // namespace

void lowerReductions(func::FuncOp function) {
  for (auto op :
       llvm::make_early_inc_range(function.getOps<SubgroupReduceOp>())) {
    if (op.getType().isInteger(32) && op.getScan() == Scan::Reduce &&
        op.getCluster() == subgroupSize && op.getCombiner() != Combiner::Mul)
      continue;
    op.replaceAllUsesWith(ScanBuilder(op).run());
    op.erase();
  }
}

} // namespace coral::ir
