//===- WidenOperations.cpp - Arithmetic for all lanes at once -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Each lane gets exactly the operation that the scalar code has, so the bits
// are the same. Idle lanes compute too, and must not trap.

#include "GangBuilder.h"

#include "llvm/Analysis/VectorUtils.h"

using namespace llvm;

namespace coral::cpu {
namespace {

/// x86 has no vector division of integers.
Value *widenDivision(GangBuilder &gang, BinaryOperator &division) {
  Instruction::BinaryOps opcode = division.getOpcode();
  Value *a = gang.vectorOf(division.getOperand(0));
  Value *b = gang.vectorOf(division.getOperand(1));
  Type *type = a->getType();
  if (isSafeToSpeculativelyExecute(&division) && isa<Constant>(b))
    return gang.CreateBinOp(opcode, a, b);
  if (type->getScalarSizeInBits() > 32)
    return gang.CreateBinOp(
        opcode, a, gang.blend(gang.active, b, ConstantInt::get(type, 1)));

  // A quotient that is not whole is at least 2^-32 of itself away from a whole
  // number, which rounding to f64 cannot bridge.
  bool isSigned = opcode == Instruction::SDiv || opcode == Instruction::SRem;
  auto toReal = [&](Value *x) {
    return gang.CreateCast(isSigned ? Instruction::SIToFP : Instruction::UIToFP,
                           x, type->getWithNewType(gang.getDoubleTy()));
  };
  Value *dividend = toReal(a);
  Value *quotient =
      gang.CreateCast(isSigned ? Instruction::FPToSI : Instruction::FPToUI,
                      gang.CreateFDiv(dividend, toReal(b)), type);
  if (opcode == Instruction::SDiv || opcode == Instruction::UDiv)
    return quotient;
  return gang.CreateSub(a, gang.CreateMul(quotient, b));
}

/// LLVM would convert lane by lane.
Value *convertSaturating(GangBuilder &gang, Value *x, Type *type,
                         bool isSigned) {
  unsigned bits = type->getScalarSizeInBits();
  double limit = std::ldexp(1, int(bits) - isSigned);
  auto real = [&](double number) {
    return ConstantFP::get(x->getType(), number);
  };
  Value *result =
      isSigned ? gang.CreateFPToSI(x, type) : gang.CreateFPToUI(x, type);
  auto replace = [&](Value *where, const APInt &number) {
    result = gang.CreateSelect(where, ConstantInt::get(type, number), result);
  };
  replace(gang.CreateFCmpOGE(x, real(limit)),
          isSigned ? APInt::getSignedMaxValue(bits) : APInt::getMaxValue(bits));
  if (isSigned)
    replace(gang.CreateFCmpOLE(x, real(-limit)),
            APInt::getSignedMinValue(bits));
  replace(isSigned ? gang.CreateFCmpUNO(x, x) : gang.CreateFCmpULE(x, real(0)),
          APInt::getZero(bits));
  return result;
}

Value *widenIntrinsic(GangBuilder &gang, IntrinsicInst &call) {
  Intrinsic::ID id = call.getIntrinsicID();
  SmallVector<Value *, 3> arguments;
  for (auto [i, argument] : enumerate(call.args()))
    arguments.push_back(isVectorIntrinsicWithScalarOpAtArg(id, i, nullptr)
                            ? gang.baseOf(argument)
                            : gang.vectorOf(argument));
  Type *type = gang.widen(call.getType());
  if (id == Intrinsic::fptosi_sat || id == Intrinsic::fptoui_sat)
    return convertSaturating(gang, arguments[0], type,
                             id == Intrinsic::fptosi_sat);
  return gang.CreateIntrinsic(type, id, arguments);
}

/// Makes each lane's vector from `pattern`, which indexes that lane's elements
/// of `a` and then of `b`.
Value *shuffleEachLane(GangBuilder &gang, Value *a, Value *b,
                       ArrayRef<int> pattern) {
  int total = elementsOf(a->getType()), each = total / int(gang.width);
  SmallVector<int> indices;
  for (int first = 0; first < total; first += each)
    for (int index : pattern)
      indices.push_back(index < 0      ? index
                        : index < each ? first + index
                                       : total + first + index - each);
  return gang.CreateShuffleVector(a, b, indices);
}

Value *widenElementAccess(GangBuilder &gang, Instruction &access) {
  int each = elementsOf(access.getOperand(0)->getType());
  bool inserts = isa<InsertElementInst>(access);
  if (each == 1)
    return gang.vectorOf(access.getOperand(inserts));
  Value *whole = gang.vectorOf(access.getOperand(0));
  int index = cast<ConstantInt>(access.getOperand(1 + inserts))->getZExtValue();
  if (!inserts)
    return shuffleEachLane(gang, whole, whole, index);
  auto pattern = to_vector(seq(each));
  pattern[index] += each;
  Value *repeated =
      gang.spread(gang.vectorOf(access.getOperand(1)), whole->getType());
  return shuffleEachLane(gang, whole, repeated, pattern);
}

} // namespace

Value *widenOperation(GangBuilder &gang, Instruction &instruction) {
  if (auto *call = dyn_cast<IntrinsicInst>(&instruction))
    return widenIntrinsic(gang, *call);
  if (instruction.isIntDivRem())
    return widenDivision(gang, cast<BinaryOperator>(instruction));
  if (isa<ExtractElementInst, InsertElementInst>(instruction))
    return widenElementAccess(gang, instruction);
  if (auto *shuffle = dyn_cast<ShuffleVectorInst>(&instruction)) {
    Value *first = gang.vectorOf(shuffle->getOperand(0));
    return shuffleEachLane(gang, first, gang.vectorOf(shuffle->getOperand(1)),
                           shuffle->getShuffleMask());
  }
  if (auto *select = dyn_cast<SelectInst>(&instruction)) {
    Value *condition = select->getCondition();
    Value *a = gang.vectorOf(select->getTrueValue());
    Value *b = gang.vectorOf(select->getFalseValue());
    if (!condition->getType()->isVectorTy() &&
        gang.shapes.of(condition).isUniform())
      return gang.CreateSelect(gang.baseOf(condition), a, b);
    if (condition->getType()->isVectorTy())
      return gang.CreateSelect(gang.vectorOf(condition), a, b);
    return gang.blend(gang.vectorOf(condition), a, b);
  }
  if (auto *address = dyn_cast<GetElementPtrInst>(&instruction)) {
    SmallVector<Value *, 4> operands;
    for (Value *operand : address->operand_values())
      operands.push_back(gang.shapes.of(operand).isUniform()
                             ? gang.baseOf(operand)
                             : gang.vectorOf(operand));
    Value *wide = gang.CreateGEP(address->getSourceElementType(), operands[0],
                                 ArrayRef(operands).drop_front());
    return wide->getType()->isVectorTy() ? wide : gang.splat(wide);
  }
  // The rest differ from the original only in their types.
  Instruction *wide = gang.copy(
      instruction, [&](Value *operand) { return gang.vectorOf(operand); });
  wide->mutateType(gang.widen(instruction.getType()));
  return wide;
}

} // namespace coral::cpu
