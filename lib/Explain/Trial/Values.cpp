//===- Values.cpp - A trial's values, and how they are computed -----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Trial/Scalars.h"
#include "Trial/Trial.h"
#include "coral/ISA/Instruction.h"
#include "coral/Optimizer/GenericPointers.h"
#include "coral/Optimizer/MemoryAccess.h"

#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/IR/Operator.h"

using namespace llvm;
using coral::isa::warpSize;

namespace coral::explain {

/// A larger aggregate is held as one invented element.
constexpr unsigned mostElements = 64;

void forEachWarp(Lanes lanes, function_ref<void(Lanes)> action) {
  while (!lanes.empty()) {
    Lanes warp = lanes.take_while(
        [&](unsigned lane) { return lane / warpSize == lanes[0] / warpSize; });
    action(warp);
    lanes = lanes.drop_front(warp.size());
  }
}

static uint64_t countScalars(Type *type) {
  if (auto *vector = dyn_cast<FixedVectorType>(type))
    return vector->getNumElements();
  if (type->isArrayTy())
    return type->getArrayNumElements() *
           countScalars(type->getArrayElementType());
  if (!type->isStructTy())
    return 1;
  return sum_of(map_range(type->subtypes(), countScalars), uint64_t(0));
}

unsigned Trial::countElements(Type *type) {
  uint64_t count = countScalars(type);
  return count && count <= mostElements ? count : 1;
}

void Trial::flatten(Constant *constant, SmallVectorImpl<Cell> &cells) {
  Type *type = constant->getType();
  if (type->isVectorTy() || type->isAggregateType()) {
    for (unsigned i = 0; cells.size() < mostElements; ++i) {
      Constant *element = constant->getAggregateElement(i);
      if (!element)
        break;
      flatten(element, cells);
    }
  } else if (auto *integer = dyn_cast<ConstantInt>(constant)) {
    cells.push_back({integer->getValue().getRawData()[0]});
  } else if (auto *real = dyn_cast<ConstantFP>(constant)) {
    cells.push_back({real->getValue().bitcastToAPInt().getRawData()[0]});
  } else if (llvm::isa<GlobalVariable>(constant)) {
    cells.push_back({getObject(constant).address});
  } else if (auto *expression = dyn_cast<ConstantExpr>(constant)) {
    Instruction *inst = expression->getAsInstruction();
    if (auto *address = dyn_cast<GEPOperator>(expression)) {
      APInt offset(layout.getIndexTypeSizeInBits(type), 0);
      address->accumulateConstantOffset(layout, offset);
      cells.push_back(
          {get(address->getOperand(0))(0).bits + offset.getSExtValue()});
    } else if (ScalarOperation operation = getScalarOperation(*inst)) {
      uint64_t a = get(inst->getOperand(0))(0).bits,
               b = get(inst->getOperand(inst->getNumOperands() - 1))(0).bits;
      cells.push_back({operation(a, b, 0) & getMask(type)});
    } else {
      cells.push_back({0, FromWarpData});
    }
    inst->deleteValue();
  } else {
    cells.push_back(
        {0, llvm::isa<UndefValue>(constant) ? FromWarpData : Exact});
  }
}

Trial::View Trial::get(Value *value) {
  unsigned count = countElements(value->getType());
  bool isPerLane = llvm::isa<Instruction, Argument>(value);
  auto found = values.find(value);
  if (found == values.end()) {
    SmallVector<Cell> cells;
    if (auto *constant = dyn_cast<Constant>(value))
      flatten(constant, cells);
    found = values.try_emplace(value, cells.begin(), cells.end()).first;
    found->second.resize(size_t(count) * (isPerLane ? numLanes : 1));
  }
  return {found->second.data(), isPerLane ? count : 0, count > 1};
}

void Trial::copy(Value *to, Value *from, Lanes lanes) {
  View result = get(to), source = get(from);
  for (unsigned lane : lanes)
    for (unsigned i = 0; i < result.laneStep; ++i)
      result(lane, i) = source(lane, i);
}

/// For what is not modelled. Equal operands give equal results, so that no
/// divergence arises which the real operation would not have.
void Trial::invent(Instruction &inst, Lanes lanes) {
  if (inst.getType()->isVoidTy())
    return;
  SmallVector<View> operands;
  for (Value *operand : inst.operand_values())
    if (llvm::isa<Instruction, Argument>(operand))
      operands.push_back(get(operand));
  View result = get(&inst);
  Type *type = inst.getType()->getScalarType();
  forEachWarp(lanes, [&](Lanes warp) {
    uint8_t spread = FromWarpData;
    for (View operand : operands)
      for (unsigned lane : warp)
        if (operand(lane).bits != operand(warp[0]).bits)
          spread = FromLaneData;
    for (unsigned lane : warp) {
      Cell seed{inst.getOpcode(), spread};
      for (View operand : operands)
        for (unsigned i = 0; i < operand.laneStep; ++i) {
          seed.bits = scramble(seed.bits ^ operand(lane, i).bits);
          seed.taint |= operand(lane, i).taint;
        }
      for (unsigned i = 0; i < result.laneStep; ++i)
        result(lane, i) = {inventData(type, seed.bits + i), seed.taint};
    }
  });
}

bool Trial::evaluateElementwise(Instruction &inst, Lanes lanes) {
  if (llvm::isa<SelectInst>(inst)) {
    View result = get(&inst), condition = get(inst.getOperand(0)),
         yes = get(inst.getOperand(1)), no = get(inst.getOperand(2));
    for (unsigned lane : lanes)
      for (unsigned i = 0; i < result.laneStep; ++i) {
        Cell choice = condition(lane, i);
        result(lane, i) = (choice.bits ? yes : no)(lane, i);
        result(lane, i).taint |= choice.taint;
      }
    return true;
  }
  ScalarOperation operation = getScalarOperation(inst);
  if (!operation)
    return false;
  unsigned count = inst.getNumOperands() - llvm::isa<CallBase>(inst);
  auto operand = [&](unsigned i) {
    return get(inst.getOperand(i < count ? i : 0));
  };
  View result = get(&inst), a = operand(0), b = operand(1), c = operand(2);
  uint64_t mask = getMask(inst.getType());
  for (unsigned i = 0; i < result.laneStep; ++i)
    for (unsigned lane : lanes) {
      Cell x = a(lane, i), y = b(lane, i), z = c(lane, i);
      result(lane, i) = {operation(x.bits, y.bits, z.bits) & mask,
                         uint8_t(x.taint | y.taint | z.taint)};
    }
  return true;
}

/// The index of the first scalar of an aggregate's part.
static unsigned findPart(Type *type, ArrayRef<unsigned> indices) {
  unsigned first = 0;
  for (unsigned index : indices) {
    Type *part = ExtractValueInst::getIndexedType(type, index);
    if (type->isArrayTy())
      first += index * countScalars(part);
    else
      for (Type *earlier : type->subtypes().take_front(index))
        first += countScalars(earlier);
    type = part;
  }
  return first;
}

bool Trial::evaluateStructure(Instruction &inst, Lanes lanes) {
  if (!llvm::isa<ExtractElementInst, InsertElementInst, ShuffleVectorInst,
                 ExtractValueInst, InsertValueInst, BitCastInst>(inst))
    return false;
  Type *type = inst.getOperand(0)->getType();
  unsigned count = countElements(type);
  View result = get(&inst), whole = get(inst.getOperand(0)),
       second = get(inst.getOperand(inst.getNumOperands() > 1));
  auto fill = [&](auto element) {
    for (unsigned lane : lanes)
      for (unsigned i = 0; i < result.laneStep; ++i)
        result(lane, i) = element(lane, i);
  };

  unsigned from = type->getScalarSizeInBits(),
           to = inst.getType()->getScalarSizeInBits();
  if (count != countScalars(type) ||
      result.laneStep != countScalars(inst.getType()) ||
      std::max(from, to) > 64) {
    invent(inst, lanes);
  } else if (llvm::isa<ExtractElementInst>(inst)) {
    fill([&](unsigned lane, unsigned) {
      return whole(lane, second(lane).bits % count);
    });
  } else if (llvm::isa<InsertElementInst>(inst)) {
    View index = get(inst.getOperand(2));
    fill([&](unsigned lane, unsigned i) {
      return i == index(lane).bits ? second(lane) : whole(lane, i);
    });
  } else if (auto *shuffle = dyn_cast<ShuffleVectorInst>(&inst)) {
    fill([&](unsigned lane, unsigned i) {
      unsigned index = std::max(shuffle->getMaskValue(i), 0);
      return index < count ? whole(lane, index) : second(lane, index - count);
    });
  } else if (auto *extract = dyn_cast<ExtractValueInst>(&inst)) {
    unsigned first = findPart(type, extract->getIndices());
    fill([&](unsigned lane, unsigned i) { return whole(lane, first + i); });
  } else if (auto *insert = dyn_cast<InsertValueInst>(&inst)) {
    unsigned first = findPart(type, insert->getIndices()),
             size = countScalars(inst.getOperand(1)->getType());
    fill([&](unsigned lane, unsigned i) {
      return i - first < size ? second(lane, i - first) : whole(lane, i);
    });
  } else if (from == to) {
    fill(whole);
  } else {
    unsigned step = std::gcd(from, to);
    fill([&](unsigned lane, unsigned i) {
      Cell cell;
      for (unsigned done = 0; done < to; done += step) {
        Cell part = whole(lane, (i * to + done) / from);
        cell.bits |= (part.bits >> (i * to + done) % from &
                      maskTrailingOnes<uint64_t>(step))
                     << done;
        cell.taint |= part.taint;
      }
      return cell;
    });
  }
  return true;
}

void Trial::evaluateAddress(Instruction &inst, Lanes lanes) {
  if (inst.getType()->isVectorTy())
    return invent(inst, lanes);
  unsigned bits = layout.getIndexTypeSizeInBits(inst.getType());
  SmallMapVector<Value *, APInt, 4> indices;
  APInt constant(bits, 0);
  cast<GEPOperator>(inst).collectOffset(layout, bits, indices, constant);
  View result = get(&inst), base = get(inst.getOperand(0));
  for (unsigned lane : lanes)
    result(lane) = {constant.getZExtValue(), base(lane).taint};
  for (auto &[value, scale] : indices) {
    View index = get(value);
    unsigned width = std::min(value->getType()->getScalarSizeInBits(), 64U);
    for (unsigned lane : lanes) {
      result(lane).bits +=
          SignExtend64(index(lane).bits, width) * scale.getZExtValue();
      result(lane).taint |= index(lane).taint;
    }
  }
  for (unsigned lane : lanes)
    result(lane).bits = base(lane).bits + SignExtend64(result(lane).bits, bits);
}

bool Trial::evaluateId(CallBase &inst, Lanes lanes) {
  StringRef name = inst.getCalledOperand()->getName();
  if (!name.consume_front("llvm.nvvm.read.ptx.sreg."))
    return false;
  constexpr unsigned numGroups = 4;
  auto [id, letter] = name.split('.');
  unsigned axis = letter == "z" ? 2 : letter == "y";
  auto [x, y, z] = options.block;
  View result = get(&inst);
  for (unsigned lane : lanes) {
    uint32_t self = uint32_t(1) << lane % warpSize;
    std::array<uint32_t, 3> tid = {lane % x, lane / x % y, lane / x / y};
    result(lane) = StringSwitch<Cell>(id)
                       .Case("tid", {tid[axis]})
                       .Case("ntid", {options.block[axis]})
                       .Case("ctaid", {0})
                       .Case("nctaid", {numGroups, FromLaunch})
                       .Case("laneid", {lane % warpSize})
                       .Case("warpid", {lane / warpSize})
                       .Case("warpsize", {warpSize})
                       .Case("lanemask", {letter == "eq"   ? self
                                          : letter == "lt" ? self - 1
                                          : letter == "le" ? 2 * self - 1
                                          : letter == "ge" ? ~(self - 1)
                                                           : ~(2 * self - 1)})
                       .Default({0, FromWarpData});
  }
  return true;
}

/// The lane of its warp that a shuffle reads.
static unsigned getShuffleSource(StringRef mode, int lane, uint32_t b,
                                 uint32_t c) {
  int segment = c >> 8 & 31, offset = b & 31, first = lane & segment,
      last = first | (c & 31 & ~segment);
  int source = mode == "up"     ? lane - offset
               : mode == "down" ? lane + offset
               : mode == "bfly" ? lane ^ offset
                                : first | (offset & ~segment);
  return (mode == "up" ? source >= last : source <= last) ? source : lane;
}

static uint32_t combine(StringRef operation, uint32_t a, uint32_t b) {
  return StringSwitch<uint32_t>(operation)
      .Case("add", a + b)
      .Cases({"and", "all"}, a & b)
      .Case("xor", a ^ b)
      .Case("umin", std::min(a, b))
      .Case("umax", std::max(a, b))
      .Case("min", std::min<int32_t>(a, b))
      .Case("max", std::max<int32_t>(a, b))
      .Default(a | b);
}

bool Trial::evaluateCollective(CallBase &inst, Lanes lanes) {
  StringRef name = inst.getCalledOperand()->getName();
  if (!name.consume_front("llvm.nvvm.") || inst.getType()->isStructTy())
    return false;
  if (name.consume_front("shfl.sync.")) {
    View result = get(&inst), value = get(inst.getArgOperand(1)),
         b = get(inst.getArgOperand(2)), c = get(inst.getArgOperand(3));
    StringRef mode = name.split('.').first;
    for (unsigned lane : lanes) {
      unsigned source =
          lane / warpSize * warpSize +
          getShuffleSource(mode, lane % warpSize, b(lane).bits, c(lane).bits);
      result(lane) = value(source < numLanes ? source : lane);
      result(lane).taint |= b(lane).taint;
    }
    return true;
  }

  bool isActive = name == "activemask", isVote = name.consume_front("vote.");
  if (!isActive && !(isVote ? name.consume_back(".sync") && name != "uni"
                            : name.consume_front("redux.sync.")))
    return false;
  View result = get(&inst);
  // A vote has its mask first, and a reduction second.
  View value = isActive ? result : get(inst.getArgOperand(isVote)),
       mask = isActive ? result : get(inst.getArgOperand(!isVote));
  forEachWarp(lanes, [&](Lanes warp) {
    for (unsigned lane : warp) {
      if (!isActive && lane != warp[0] &&
          mask(lane).bits == mask(warp[0]).bits) {
        result(lane) = result(warp[0]);
        continue;
      }
      std::optional<uint32_t> total;
      uint8_t taint = Exact;
      for (unsigned other : warp) {
        unsigned position = other % warpSize;
        if (!isActive && !(mask(lane).bits >> position & 1))
          continue;
        Cell cell = isActive ? Cell{1} : value(other);
        uint32_t term = cell.bits
                        << (isActive || name == "ballot" ? position : 0);
        total = total ? combine(name, *total, term) : term;
        taint |= cell.taint;
      }
      if (taint & FromLaneData)
        taint = (taint & ~FromLaneData) | FromWarpData;
      result(lane) = {total.value_or(0), taint};
    }
  });
  return true;
}

void Trial::evaluate(Instruction &inst, Lanes lanes) {
  if (llvm::isa<GetElementPtrInst>(inst))
    return evaluateAddress(inst, lanes);
  if (evaluateStructure(inst, lanes) || accessMemory(inst, lanes) ||
      evaluateElementwise(inst, lanes))
    return;
  if (auto *callInst = dyn_cast<CallBase>(&inst);
      callInst &&
      (evaluateId(*callInst, lanes) || evaluateCollective(*callInst, lanes)))
    return;
  std::optional<unsigned> tested = getTestedSpace(inst);
  if (!tested)
    return invent(inst, lanes);
  Kind space = *tested == SharedSpace     ? Kind::Shared
               : *tested == GlobalSpace   ? Kind::Global
               : *tested == ConstantSpace ? Kind::Constant
                                          : Kind::Local;
  View result = get(&inst), pointer = get(inst.getOperand(0));
  for (unsigned lane : lanes)
    result(lane) = {findObject(pointer(lane).bits).space == space,
                    pointer(lane).taint};
}

} // namespace coral::explain
