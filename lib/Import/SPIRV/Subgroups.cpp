//===- Subgroups.cpp - Operations across a subgroup -----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A subgroup has 32 lanes, so only the first word of a ballot holds any bits.
//
//===----------------------------------------------------------------------===//

#include "Instructions.h"

#include "coral/Dialect/Builders.h"

using namespace coral;
using namespace coral::spirv;
using ir::Combiner;
using ir::Shuffle;
namespace arith = mlir::arith;

static constexpr struct {
  spv::Op opcode;
  Combiner combiner;
  /// The letter of its operand in a signature.
  char operand;
} reductions[] = {{spv::OpGroupNonUniformIAdd, Combiner::Add, 'i'},
                  {spv::OpGroupNonUniformFAdd, Combiner::Add, 'f'},
                  {spv::OpGroupNonUniformIMul, Combiner::Mul, 'i'},
                  {spv::OpGroupNonUniformFMul, Combiner::Mul, 'f'},
                  {spv::OpGroupNonUniformSMin, Combiner::SMin, 'i'},
                  {spv::OpGroupNonUniformUMin, Combiner::UMin, 'i'},
                  {spv::OpGroupNonUniformFMin, Combiner::FMin, 'f'},
                  {spv::OpGroupNonUniformSMax, Combiner::SMax, 'i'},
                  {spv::OpGroupNonUniformUMax, Combiner::UMax, 'i'},
                  {spv::OpGroupNonUniformFMax, Combiner::FMax, 'f'},
                  {spv::OpGroupNonUniformBitwiseAnd, Combiner::And, 'i'},
                  {spv::OpGroupNonUniformBitwiseOr, Combiner::Or, 'i'},
                  {spv::OpGroupNonUniformBitwiseXor, Combiner::Xor, 'i'},
                  {spv::OpGroupNonUniformLogicalAnd, Combiner::And, 'b'},
                  {spv::OpGroupNonUniformLogicalOr, Combiner::Or, 'b'},
                  {spv::OpGroupNonUniformLogicalXor, Combiner::Xor, 'b'},
                  {spv::OpGroupIAddNonUniformAMD, Combiner::Add, 'i'},
                  {spv::OpGroupFAddNonUniformAMD, Combiner::Add, 'f'},
                  {spv::OpGroupSMinNonUniformAMD, Combiner::SMin, 'i'},
                  {spv::OpGroupUMinNonUniformAMD, Combiner::UMin, 'i'},
                  {spv::OpGroupFMinNonUniformAMD, Combiner::FMin, 'f'},
                  {spv::OpGroupSMaxNonUniformAMD, Combiner::SMax, 'i'},
                  {spv::OpGroupUMaxNonUniformAMD, Combiner::UMax, 'i'},
                  {spv::OpGroupFMaxNonUniformAMD, Combiner::FMax, 'f'},
                  {spv::OpGroupIAdd, Combiner::Add, 'i'},
                  {spv::OpGroupFAdd, Combiner::Add, 'f'},
                  {spv::OpGroupSMin, Combiner::SMin, 'i'},
                  {spv::OpGroupUMin, Combiner::UMin, 'i'},
                  {spv::OpGroupFMin, Combiner::FMin, 'f'},
                  {spv::OpGroupSMax, Combiner::SMax, 'i'},
                  {spv::OpGroupUMax, Combiner::UMax, 'i'},
                  {spv::OpGroupFMax, Combiner::FMax, 'f'}};

/// Whether the first operand is the scope that a group operation works in.
static bool hasScope(spv::Op opcode) {
  auto within = [&](spv::Op first, spv::Op last) {
    return opcode >= first && opcode <= last;
  };
  if (opcode == spv::OpGroupNonUniformInverseBallot)
    return true;
  return within(spv::OpGroupNonUniformElect, spv::OpGroupNonUniformQuadSwap) ||
         within(spv::OpGroupIAdd, spv::OpGroupSMax) ||
         within(spv::OpGroupIAddNonUniformAMD, spv::OpGroupSMaxNonUniformAMD) ||
         opcode == spv::OpGroupNonUniformRotateKHR;
}

bool spirv::usesLaneMask(const Module &module, const Instruction &inst) {
  if (inst.opcode == spv::OpExtInst)
    return module.getExtendedSet(inst) == "SPV_AMD_shader_ballot";
  if (inst.opcode == spv::OpControlBarrier) {
    const Instruction *scope = module.getDefinition(inst.operands[0]);
    return !scope || scope->opcode != spv::OpConstant ||
           scope->operands[0] != spv::ScopeWorkgroup;
  }
  return hasScope(inst.opcode) ||
         (inst.opcode >= spv::OpSubgroupBallotKHR &&
          inst.opcode <= spv::OpSubgroupReadInvocationKHR);
}

static Value toWord(Emitter &e, Value x) {
  return e.resize(x, e.builder.getI32Type(), Signedness::Unsigned);
}

static Value getLane(Emitter &e) {
  return e.create<ir::BuiltinOp>(ir::Builtin::LaneId);
}

static Value shuffle(Emitter &e, Shuffle kind, Value x, Value lane) {
  return e.create<ir::SubgroupShuffleOp>(kind, x, toWord(e, lane), Value());
}

/// The cluster size at an operand, if there is one. No cluster is larger than
/// the subgroup.
static FailureOr<uint32_t> getCluster(Site &s, size_t operand) {
  if (operand >= s.args.size())
    return ir::subgroupSize;
  std::optional<uint64_t> size = s.getConstant(operand);
  if (!size || !llvm::isPowerOf2_64(*size))
    return s.emitError() << "a cluster size must be a constant power of two";
  s.args = s.args.take_front(operand);
  return uint32_t(std::min<uint64_t>(*size, ir::subgroupSize));
}

static FailureOr<ir::Scan> getScan(Site &s) {
  switch (s.inst.operands[1]) {
  case spv::GroupOperationReduce:
  case spv::GroupOperationClusteredReduce:
    return ir::Scan::Reduce;
  case spv::GroupOperationInclusiveScan:
    return ir::Scan::Inclusive;
  case spv::GroupOperationExclusiveScan:
    return ir::Scan::Exclusive;
  default:
    return s.emitError() << "partitioned subgroup operations are not supported";
  }
}

static LogicalResult importReduction(Site &s, Combiner combiner, char operand) {
  FailureOr<ir::Scan> scan = getScan(s);
  if (failed(scan))
    return failure();
  FailureOr<uint32_t> cluster = getCluster(s, 1);
  if (failed(cluster))
    return failure();
  return s.map(std::string{operand, ':', '='}, [&](ScalarsRef x) {
    return s.e.create<ir::SubgroupReduceOp>(combiner, *scan, x[0], Value(),
                                            *cluster);
  });
}

static LogicalResult importRotation(Site &s) {
  FailureOr<uint32_t> cluster = getCluster(s, 2);
  if (failed(cluster))
    return failure();
  Emitter &e = s.e;
  return s.map("n:=I", [&](ScalarsRef x) {
    Value lane = getLane(e), zero = e.zero(lane.getType());
    Value bits = e.intConstant(lane.getType(), llvm::Log2_32(*cluster));
    Value source = e.insertBits(lane, e.add(lane, toWord(e, x[1])), zero, bits);
    return shuffle(e, Shuffle::Index, x[0], source);
  });
}

/// An instruction whose first operand is a ballot, of which `compute` gets the
/// first word.
static LogicalResult
importBallotQuery(Site &s, StringRef signature,
                  llvm::function_ref<Value(Value)> compute) {
  if (failed(s.check(signature)))
    return failure();
  if (!s[0][0].getType().isInteger(32))
    return s.mismatch();
  s.result.scalars = {
      s.e.resize(compute(s[0][0]), s.getType().scalar, Signedness::Unsigned)};
  return success();
}

static LogicalResult importBallotCount(Site &s) {
  FailureOr<ir::Scan> scan = getScan(s);
  if (failed(scan))
    return failure();
  Emitter &e = s.e;
  return importBallotQuery(s, "I:v", [&](Value ballot) {
    if (*scan != ir::Scan::Reduce) {
      Value beyond =
          e.intConstant(ballot.getType(), *scan == ir::Scan::Inclusive ? 2 : 1);
      beyond = e.create<arith::ShLIOp>(beyond, getLane(e));
      ballot = e.create<arith::AndIOp>(
          ballot, e.sub(beyond, e.intConstant(ballot.getType(), 1)));
    }
    return e.create<mlir::math::CtPopOp>(ballot);
  });
}

static Outcome importBallot(Site &s) {
  Emitter &e = s.e;
  auto getBit = [&](Value ballot, Value index) {
    return e.extractBits(ballot, index, e.intConstant(ballot.getType(), 1),
                         Signedness::Unsigned);
  };
  switch (s.inst.opcode) {
  case spv::OpGroupNonUniformBallot:
  case spv::OpSubgroupBallotKHR:
    return s.define("i:B", [&] {
      Scalars words(4, e.zero(e.builder.getI32Type()));
      words[0] = e.create<ir::SubgroupBallotOp>(s[0][0], Value());
      return words;
    });
  case spv::OpGroupNonUniformInverseBallot:
    return importBallotQuery(
        s, "B:v", [&](Value ballot) { return getBit(ballot, getLane(e)); });
  case spv::OpGroupNonUniformBallotBitExtract:
    return importBallotQuery(
        s, "B:vI", [&](Value ballot) { return getBit(ballot, s[1][0]); });
  case spv::OpGroupNonUniformBallotBitCount:
    return importBallotCount(s);
  case spv::OpGroupNonUniformBallotFindLSB:
    return importBallotQuery(
        s, "I:v", [&](Value ballot) { return e.firstTrailingBit(ballot); });
  case spv::OpGroupNonUniformBallotFindMSB:
    return importBallotQuery(s, "I:v", [&](Value ballot) {
      return e.firstLeadingBit(ballot, Signedness::Unsigned);
    });
  default:
    return std::nullopt;
  }
}

static Outcome importVote(Site &s) {
  Emitter &e = s.e;
  auto vote = [&](ir::Vote kind) {
    return s.map("B:B", [&](ScalarsRef x) {
      return e.create<ir::SubgroupVoteOp>(kind, x[0], Value());
    });
  };
  switch (s.inst.opcode) {
  case spv::OpGroupNonUniformElect:
    return s.map("B:", [&](ScalarsRef) {
      return ir::createSubgroupElect(e.builder, e.loc);
    });
  case spv::OpGroupNonUniformAll:
  case spv::OpSubgroupAllKHR:
    return vote(ir::Vote::All);
  case spv::OpGroupNonUniformAny:
  case spv::OpSubgroupAnyKHR:
    return vote(ir::Vote::Any);
  case spv::OpGroupNonUniformAllEqual:
  case spv::OpSubgroupAllEqualKHR:
    return s.define("B:v", [&] {
      Value all;
      for (Value component : s[0]) {
        Value equal = ir::createSubgroupAllEqual(e.builder, e.loc, component);
        all = all ? e.create<arith::AndIOp>(all, equal) : equal;
      }
      return Scalars{all};
    });
  default:
    return std::nullopt;
  }
}

static Outcome importShuffle(Site &s) {
  Emitter &e = s.e;
  auto byLane = [&](Shuffle kind) {
    return s.map("n:=I",
                 [&](ScalarsRef x) { return shuffle(e, kind, x[0], x[1]); });
  };
  switch (s.inst.opcode) {
  case spv::OpGroupNonUniformBroadcast:
  case spv::OpGroupNonUniformShuffle:
  case spv::OpSubgroupReadInvocationKHR:
    return byLane(Shuffle::Index);
  case spv::OpGroupNonUniformShuffleXor:
    return byLane(Shuffle::Xor);
  case spv::OpGroupNonUniformShuffleUp:
    return byLane(Shuffle::Up);
  case spv::OpGroupNonUniformShuffleDown:
    return byLane(Shuffle::Down);
  case spv::OpGroupNonUniformBroadcastFirst:
  case spv::OpSubgroupFirstInvocationKHR:
    return s.map("n:=", [&](ScalarsRef x) {
      return ir::createSubgroupBroadcastFirst(e.builder, e.loc, x[0]);
    });
  case spv::OpGroupNonUniformQuadBroadcast:
    return s.map("n:=I", [&](ScalarsRef x) {
      return ir::createQuadBroadcast(e.builder, e.loc, x[0], toWord(e, x[1]));
    });
  case spv::OpGroupNonUniformQuadSwap:
    // The directions are horizontal, vertical and diagonal.
    return s.map("n:=I", [&](ScalarsRef x) {
      return shuffle(e, Shuffle::Xor, x[0],
                     e.add(x[1], e.intConstant(x[1].getType(), 1)));
    });
  case spv::OpGroupNonUniformRotateKHR:
    return importRotation(s);
  default:
    return std::nullopt;
  }
}

Outcome spirv::importSubgroup(Site &s) {
  if (hasScope(s.inst.opcode)) {
    if (s.getConstant(0) != spv::ScopeSubgroup)
      return s.emitError() << s.inst.getOpcodeName()
                           << " is only supported across a subgroup";
    s.args = s.args.drop_front();
  }
  for (auto [opcode, combiner, operand] : reductions)
    if (opcode == s.inst.opcode)
      return importReduction(s, combiner, operand);
  for (auto family : {importBallot, importVote, importShuffle})
    if (Outcome outcome = family(s))
      return outcome;
  return std::nullopt;
}
