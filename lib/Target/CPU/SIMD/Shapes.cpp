//===- Shapes.cpp - How values differ between the lanes of a gang ---------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// An optimistic fixed point. Where a result does not vary, its base is the same
// operation on the bases of the operands, so no rule here needs a twin in the
// code generator.

#include "Shapes.h"
#include "../Passes.h"

#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/GetElementPtrTypeIterator.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace coral::cpu {
namespace {

constexpr unsigned addressBits = 64;
/// Larger strides are of no use, and this keeps their products exact.
constexpr unsigned strideBits = 24;

/// The width of a type that can have a stride, or zero.
unsigned bitsOf(const Value *value) {
  Type *type = value->getType();
  if (type->isPointerTy())
    return value->getType()->getPointerAddressSpace() < 256 ? addressBits : 0;
  unsigned bits = type->isIntegerTy() ? type->getIntegerBitWidth() : 0;
  return bits >= 8 && bits <= addressBits ? bits : 0;
}

Shape meet(Shape a, Shape b) {
  if (a.varies || b.varies || a.stride != b.stride)
    return Shape::varying();
  return Shape::strided(a.stride, std::min(a.zeros, b.zeros));
}

Shape sum(Shape a, Shape b) {
  if (a.varies || b.varies)
    return Shape::varying();
  return Shape::strided(a.stride + b.stride, std::min(a.zeros, b.zeros));
}

Shape times(Shape a, int64_t factor) {
  if (a.varies || (a.stride && !isInt<strideBits>(factor)))
    return Shape::varying();
  return Shape::strided(a.stride * factor,
                        a.zeros + countr_zero(uint64_t(factor)));
}

/// The factor by which `instruction` scales its first operand.
std::optional<int64_t> factorOf(const Instruction &instruction) {
  const APInt *constant = nullptr;
  if (match(&instruction, m_Mul(m_Value(), m_APInt(constant))))
    return constant->trySExtValue();
  if (match(&instruction, m_Shl(m_Value(), m_APInt(constant))) &&
      constant->ult(std::min(constant->getBitWidth(), addressBits - 1)))
    return int64_t(1) << constant->getZExtValue();
  return std::nullopt;
}

/// Whether running it for one lane stands for all that have its operands.
bool isRepeatable(const Instruction &instruction) {
  if (isa<AllocaInst>(instruction))
    return false;
  return !instruction.mayWriteToMemory() || isa<FenceInst>(instruction) ||
         match(&instruction, m_CombineOr(m_Intrinsic<Intrinsic::sideeffect>(),
                                         m_Intrinsic<Intrinsic::trap>())) ||
         MemoryAccess::match(const_cast<Instruction &>(instruction));
}

} // namespace

Shapes::Shapes(Function &function, unsigned width, ArrayRef<Shape> arguments)
    : width(width), flow(function) {
  for (auto [argument, shape] : zip(function.args(), arguments))
    shapes[&argument] = shape;
  BitVector parted(flow.nodes().size());
  for (bool changed = true; std::exchange(changed, false);) {
    for (auto [position, node] : enumerate(flow.nodes())) {
      changed |= update(node);
      if (parted[position] || !diverges(*node.block))
        continue;
      parted.set(position);
      flow.partLanesAt(position);
      changed = true;
    }
  }
}

Shape Shapes::of(const Value *value) const {
  if (auto *constant = dyn_cast<ConstantInt>(value))
    return Shape::uniform(constant->getValue().countr_zero());
  return shapes.lookup_or(value, Shape::uniform());
}

bool Shapes::diverges(const BasicBlock &block) const {
  Value *condition = conditionOf(block);
  return condition && !of(condition).isUniform();
}

bool Shapes::update(const Flow::Node &node) {
  bool changed = false;
  for (Instruction &instruction : *node.block) {
    Shape shape = node.isJoin && isa<PHINode>(instruction) ? Shape::varying()
                                                           : infer(instruction);
    unsigned bits = bitsOf(&instruction);
    shape.zeros = std::min(shape.zeros, bits);
    if (shape.stride && !isIntN(std::min(bits, strideBits), shape.stride))
      shape = Shape::varying();
    auto [entry, isNew] = shapes.try_emplace(&instruction, shape);
    shape = meet(shape, entry->second);
    changed |= isNew || shape != entry->second;
    entry->second = shape;
  }
  return changed;
}

Shape Shapes::infer(const Instruction &instruction) const {
  if (auto *phi = dyn_cast<PHINode>(&instruction)) {
    std::optional<Shape> shape;
    for (Value *incoming : phi->incoming_values())
      if (!isa<Instruction>(incoming) || shapes.contains(incoming))
        shape = meet(of(incoming), shape.value_or(of(incoming)));
    return shape.value_or(Shape::varying());
  }
  if (std::optional<Suspension> suspension = Suspension::match(instruction))
    return of(suspension->mask()).isUniform() &&
                   of(suspension->source()).isUniform()
               ? Shape::uniform()
               : Shape::varying();
  bool isUniform = true;
  for (const Value *operand : instruction.operand_values()) {
    if (of(operand).varies)
      return Shape::varying();
    isUniform &= of(operand).isUniform();
  }
  Shape shape =
      bitsOf(&instruction) ? inferArithmetic(instruction) : Shape::varying();
  if (!shape.varies)
    return shape;
  if (!isUniform)
    return inferFromLaneBits(instruction);
  return isRepeatable(instruction) ? Shape::uniform() : Shape::varying();
}

Shape Shapes::inferArithmetic(const Instruction &instruction) const {
  auto operand = [&](unsigned i) { return of(instruction.getOperand(i)); };
  if (match(&instruction, m_AddLike(m_Value(), m_Value())))
    return sum(operand(0), operand(1));
  if (std::optional<int64_t> factor = factorOf(instruction))
    return times(operand(0), *factor);

  switch (instruction.getOpcode()) {
  case Instruction::Sub:
    return sum(operand(0), times(operand(1), -1));
  case Instruction::Mul:
  case Instruction::And:
    if (operand(0).isUniform() && operand(1).isUniform())
      return Shape::uniform(std::max(operand(0).zeros, operand(1).zeros));
    break;
  case Instruction::ZExt:
  case Instruction::SExt:
    if (operand(0).isUniform())
      return operand(0);
    break;
  case Instruction::IntToPtr:
    if (bitsOf(instruction.getOperand(0)) != addressBits)
      break;
    [[fallthrough]];
  case Instruction::Trunc:
  case Instruction::Freeze:
  case Instruction::PtrToInt:
  case Instruction::AddrSpaceCast:
    return operand(0);
  case Instruction::Select:
    if (operand(0).isUniform())
      return meet(operand(1), operand(2));
    break;
  case Instruction::GetElementPtr:
    return inferAddress(instruction);
  default:
    break;
  }
  return Shape::varying();
}

Shape Shapes::inferAddress(const Instruction &address) const {
  Shape shape = of(address.getOperand(0));
  for (auto step = gep_type_begin(address); step != gep_type_end(address);
       ++step) {
    const Value *index = step.getOperand();
    if (of(index).isUniform())
      continue;
    // A narrow index is extended.
    if (bitsOf(index) != addressBits && !laneBitsOf(index))
      return Shape::varying();
    shape = sum(shape, times(of(index), step.getSequentialElementStride(
                                            address.getDataLayout())));
  }
  shape.zeros = 0;
  return shape;
}

std::optional<unsigned> Shapes::laneBitsOf(const Value *value) const {
  Shape shape = of(value);
  if (shape.varies || shape.stride <= 0)
    return std::nullopt;
  unsigned bits = bit_width(uint64_t(shape.stride) * (width - 1));
  if (bits > shape.zeros || bits >= bitsOf(value))
    return std::nullopt;
  return bits;
}

/// Operations that see the lane's bits apart from those of the base.
Shape Shapes::inferFromLaneBits(const Instruction &instruction) const {
  std::optional<unsigned> bits = laneBitsOf(instruction.getOperand(0));
  if (!bits)
    return Shape::varying();
  Shape left = of(instruction.getOperand(0));
  if (isa<ZExtInst, SExtInst>(instruction))
    return bitsOf(&instruction) ? left : Shape::varying();
  if (!isa<BinaryOperator, ICmpInst>(instruction) ||
      !of(instruction.getOperand(1)).isUniform())
    return Shape::varying();

  unsigned rightZeros = of(instruction.getOperand(1)).zeros;
  auto *constant = dyn_cast<ConstantInt>(instruction.getOperand(1));
  if (auto *compare = dyn_cast<ICmpInst>(&instruction)) {
    // All lanes lie on one side of a bound that is aligned like the base.
    CmpInst::Predicate predicate = compare->getPredicate();
    bool isAligned = ICmpInst::isLT(predicate) || ICmpInst::isGE(predicate)
                         ? rightZeros >= *bits
                         : compare->isRelational() && constant &&
                               constant->getValue().countr_one() >= *bits;
    return isAligned ? Shape::uniform() : Shape::varying();
  }
  if (!constant)
    return Shape::varying();

  uint64_t right = constant->getZExtValue();
  unsigned strideZeros = countr_zero(uint64_t(left.stride));
  uint64_t laneMask = maskTrailingOnes<uint64_t>(*bits) &
                      maskTrailingZeros<uint64_t>(strideZeros);
  switch (instruction.getOpcode()) {
  case Instruction::And:
    if ((right & laneMask) == 0)
      return Shape::uniform(std::max(left.zeros, rightZeros));
    return (right & laneMask) == laneMask ? left : Shape::varying();
  case Instruction::LShr:
  case Instruction::AShr:
    if (right >= *bits)
      return Shape::uniform(left.zeros - std::min<uint64_t>(left.zeros, right));
    return right <= strideZeros
               ? Shape::strided(left.stride >> right, left.zeros - right)
               : Shape::varying();
  case Instruction::UDiv:
    return rightZeros >= *bits ? Shape::uniform() : Shape::varying();
  case Instruction::URem:
    return rightZeros >= *bits
               ? Shape::strided(left.stride, std::min(left.zeros, rightZeros))
               : Shape::varying();
  default:
    return Shape::varying();
  }
}

std::optional<int64_t> Shapes::strideUnlessWrapping(const Value *value) const {
  if (Shape shape = of(value); !shape.varies)
    return shape.stride;
  if (!bitsOf(value))
    return std::nullopt;
  if (isa<ZExtInst, SExtInst>(value)) {
    Shape narrow = of(cast<CastInst>(value)->getOperand(0));
    return narrow.varies ? std::nullopt : std::optional(narrow.stride);
  }
  auto *address = dyn_cast<GetElementPtrInst>(value);
  if (!address)
    return std::nullopt;
  std::optional<int64_t> total = strideUnlessWrapping(address->getOperand(0));
  for (auto step = gep_type_begin(address);
       total && step != gep_type_end(address); ++step) {
    std::optional<int64_t> index = strideUnlessWrapping(step.getOperand());
    if (index == 0)
      continue;
    uint64_t size = step.getSequentialElementStride(address->getDataLayout());
    if (!index || !isUInt<strideBits>(size))
      return std::nullopt;
    *total += *index * int64_t(size);
  }
  return total;
}

static bool isHint(const Instruction &instruction) {
  return isa<AssumeInst, LifetimeIntrinsic, NoAliasScopeDeclInst>(instruction);
}

/// Whether a vector of `type` has the layout of an array of it.
static bool isPacked(Type *type, const DataLayout &layout) {
  Type *element = type->getScalarType();
  return layout.getTypeSizeInBits(element) ==
         layout.getTypeAllocSizeInBits(element);
}

static bool hasVectorForm(const Instruction &instruction,
                          const Shapes &shapes) {
  if (auto *call = dyn_cast<IntrinsicInst>(&instruction)) {
    Intrinsic::ID id = call->getIntrinsicID();
    return (isTriviallyVectorizable(id) || isa<WithOverflowInst>(call)) &&
           all_of(call->args(), [&](const Use &argument) {
             return shapes.of(argument).isUniform() ||
                    !isVectorIntrinsicWithScalarOpAtArg(
                        id, argument.getOperandNo(), nullptr);
           });
  }
  if (isa<ExtractElementInst, InsertElementInst>(instruction)) {
    auto *type = cast<FixedVectorType>(instruction.getOperand(0)->getType());
    auto *index = dyn_cast<ConstantInt>(
        instruction.getOperand(instruction.getNumOperands() - 1));
    return index && index->getValue().ult(type->getNumElements());
  }
  if (isa<GetElementPtrInst>(instruction))
    return instruction.getType()->isPointerTy();
  return isa<BinaryOperator, UnaryOperator, CastInst, CmpInst, SelectInst,
             FreezeInst, ShuffleVectorInst, ExtractValueInst, InsertValueInst,
             PHINode, BranchInst>(instruction);
}

static Form formOfAtomic(const AtomicRMWInst &atomic, const Shapes &shapes) {
  static constexpr AtomicRMWInst::BinOp associative[] = {
      AtomicRMWInst::Add,  AtomicRMWInst::And, AtomicRMWInst::Or,
      AtomicRMWInst::Xor,  AtomicRMWInst::Min, AtomicRMWInst::Max,
      AtomicRMWInst::UMin, AtomicRMWInst::UMax};
  if (atomic.isVolatile())
    return Form::EachLane;
  if (shapes.of(atomic.getPointerOperand()).isUniform() && atomic.use_empty() &&
      is_contained(associative, atomic.getOperation()))
    return Form::Reduced;
  // Also in workgroup memory, where these become plain updates: unrolled, many
  // updates that may alias take up to seven times as long as this loop.
  return Form::EachLane;
}

Form Shapes::formOf(Instruction &instruction) const {
  if (isHint(instruction))
    return Form::Omitted;
  if (std::optional<Suspension> suspension = Suspension::match(instruction))
    return suspension->wait() == host::Wait::Barrier ? Form::Once
                                                     : Form::Collective;
  if (!of(&instruction).varies)
    return Form::Once;
  if (auto *atomic = dyn_cast<AtomicRMWInst>(&instruction))
    return formOfAtomic(*atomic, *this);
  std::optional<MemoryAccess> access = MemoryAccess::match(instruction);
  if (!access)
    return hasVectorForm(instruction, *this) ? Form::Vector : Form::EachLane;
  constexpr unsigned largestAccess = 64;
  if (access->type->isAggregateType() || access->getBytes() > largestAccess ||
      !isPacked(access->type, instruction.getDataLayout()))
    return Form::EachLane;
  return strideUnlessWrapping(*access->pointer) == access->getBytes()
             ? Form::Consecutive
             : Form::Scattered;
}

} // namespace coral::cpu
