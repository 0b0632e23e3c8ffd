//===- SelectFloat.cpp - Selects floating-point operations ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// An f16 lives in the low half of a word; the high half computes garbage.

#include "Select/Selector.h"

#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/IR/PatternMatch.h"

using namespace coral;
using namespace coral::sass;
using namespace llvm::PatternMatch;
using llvm::Instruction;

static const Operand zero = Operand::zero();

template <typename T>
static T byFormat(llvm::Type *type, T half, T single, T wide) {
  return type->isHalfTy() ? half : type->isFloatTy() ? single : wide;
}

static Operand getF32(float value) {
  return Operand::imm(std::bit_cast<uint32_t>(value));
}

/// Immediates have no modifiers, so theirs is applied at once.
static Operand negate(Operand operand, llvm::Type *type) {
  if (operand.isImm())
    return Operand::imm(operand.getBits() ^
                        uint64_t(1) << (type->getScalarSizeInBits() - 1));
  operand.neg = !operand.neg;
  return operand;
}

Parts Selector::computeParts(Opcode opcode, Modifiers modifiers,
                             ArrayRef<Operand> sources) {
  Operand result = compute(opcode, modifiers, sources);
  return split(result, result.size);
}

Operand Selector::getFloat(llvm::Value *value) {
  llvm::Value *inner;
  if (match(value, m_FNeg(m_Value(inner))) &&
      llvm::isa<llvm::UnaryOperator>(value))
    return negate(getFloat(inner), value->getType());
  if (match(value, m_FAbs(m_Value(inner))))
    if (Operand operand = join(get(inner)); !operand.isImm()) {
      operand.abs = true;
      return operand;
    }
  return join(get(value));
}

/// Applies a table to the top word, the sign's mask and `other`.
Parts Selector::changeSign(llvm::Value *value, uint8_t table, Operand other) {
  Parts parts = get(value);
  uint32_t sign = 1U << (value->getType()->getScalarSizeInBits() - 1) % 32;
  parts.back() = logic(table, parts.back(), Operand::imm(sign), other);
  return parts;
}

static Mod getSourceFormat(llvm::Type *type) {
  return byFormat(type, Mod::SrcF16, Mod::SrcF32, Mod::SrcF64);
}

Parts Selector::convertToInteger(Instruction &inst, bool isSigned,
                                 bool saturates) {
  llvm::Type *from = inst.getOperand(0)->getType();
  unsigned words = countWords(inst.getType());
  if (words > 2 || (saturates && inst.getType()->getScalarSizeInBits() % 32))
    return refuse("a conversion to this integer width is not supported",
                  inst.getType());
  Modifiers modifiers = {Mod::TRUNC, getSourceFormat(from),
                         words == 1 ? (isSigned ? Mod::S32 : Mod::U32)
                                    : (isSigned ? Mod::S64 : Mod::U64)};
  // Only the all-32-bit form can turn NaN into zero by itself.
  bool handlesNaN = words == 1 && from->isFloatTy();
  Operand x = getFloat(inst.getOperand(0));
  Parts parts = computeParts(Opcode::F2I,
                             handlesNaN ? modifiers | Mod::NTZ : modifiers, x);
  if (saturates && !handlesNaN) {
    Operand isNumber =
        compute(from->isFloatTy() ? Opcode::FSETP : Opcode::DSETP,
                {Mod::NUM, Mod::AND}, {x, x, Operand::always()});
    for (Operand &part : parts)
      part = select(isNumber, part, zero);
  }
  return fromWords(parts, inst.getType());
}

Parts Selector::convertFromInteger(Instruction &inst, bool isSigned) {
  unsigned words = countWords(inst.getOperand(0)->getType());
  if (words > 2)
    return refuse("a conversion from more than 64 bits is not supported",
                  inst.getType());
  Operand x = join(extend(inst.getOperand(0), isSigned, words));
  Mod from = words == 1 ? (isSigned ? Mod::SrcS32 : Mod::SrcU32)
                        : (isSigned ? Mod::SrcS64 : Mod::SrcU64);
  if (words == 1 && inst.getType()->isFloatTy())
    return computeParts(Opcode::I2FP, {from}, x);
  return computeParts(Opcode::I2F,
                      {from, inst.getType()->isFloatTy() ? Mod::F32 : Mod::F64},
                      x);
}

Parts Selector::selectFloatMinMax(llvm::IntrinsicInst &call, bool isMin) {
  llvm::Value *a = call.getArgOperand(0), *b = call.getArgOperand(1);
  if (call.getType()->isFloatTy())
    return computeParts(Opcode::FMNMX, {},
                        {getFloat(a), getFloat(b), Operand::imm(isMin)});
  Operand takeFirst =
      compute(Opcode::DSETP, {isMin ? Mod::MIN : Mod::MAX, Mod::AND},
              {getFloat(a), getFloat(b), Operand::always()});
  return {select(takeFirst, get(a)[0], get(b)[0]),
          select(takeFirst, get(a)[1], get(b)[1])};
}

Selector::Selected Selector::selectFloatIntrinsic(llvm::IntrinsicInst &call) {
  namespace Intrinsic = llvm::Intrinsic;
  llvm::Type *type = call.getType();
  auto argument = [&](unsigned index) {
    return getFloat(call.getArgOperand(index));
  };
  auto round = [&](Mod mode) {
    return computeParts(Opcode::FRND,
                        {mode, type->isFloatTy() ? Mod::F32 : Mod::F64},
                        argument(0));
  };
  auto estimate = [&](Mod function, Operand x) {
    return compute(Opcode::MUFU, {function}, x);
  };
  // The sine and cosine units count in turns.
  auto inTurns = [&] {
    return compute(Opcode::FMUL, {Mod::RZ},
                   {argument(0), getF32(std::numbers::inv_pi_v<float> / 2)});
  };
  switch (call.getIntrinsicID()) {
  case Intrinsic::fma:
    return computeParts(
        byFormat(type, Opcode::HFMA2, Opcode::FFMA, Opcode::DFMA), {},
        {argument(0), argument(1), argument(2)});
  case Intrinsic::fabs:
    return changeSign(call.getArgOperand(0), tableA & ~tableB);
  case Intrinsic::copysign:
    return changeSign(call.getArgOperand(0),
                      (tableA & ~tableB) | (tableC & tableB),
                      get(call.getArgOperand(1)).back());
  case Intrinsic::minnum:
  case Intrinsic::minimumnum:
    return selectFloatMinMax(call, true);
  case Intrinsic::maxnum:
  case Intrinsic::maximumnum:
    return selectFloatMinMax(call, false);
  case Intrinsic::floor:
    return round(Mod::FLOOR);
  case Intrinsic::ceil:
    return round(Mod::CEIL);
  case Intrinsic::trunc:
    return round(Mod::TRUNC);
  case Intrinsic::roundeven:
  case Intrinsic::rint:
  case Intrinsic::nearbyint:
    return round(Mod::ROUND);
  case Intrinsic::fptosi_sat:
  case Intrinsic::fptoui_sat:
    return convertToInteger(
        call, call.getIntrinsicID() == Intrinsic::fptosi_sat, true);
  case Intrinsic::nvvm_ui2f_rp:
    return computeParts(Opcode::I2F, {Mod::SrcU32, Mod::RP},
                        getOne(call.getArgOperand(0)));
  case Intrinsic::nvvm_f2ui_rz_ftz:
    return computeParts(Opcode::F2I, {Mod::FTZ, Mod::U32, Mod::TRUNC, Mod::NTZ},
                        argument(0));
  case Intrinsic::nvvm_rcp_approx_ftz_d:
    return Parts{zero, estimate(Mod::RCP64H, get(call.getArgOperand(0))[1])};
  case Intrinsic::nvvm_rsqrt_approx_ftz_d:
    return Parts{zero, estimate(Mod::RSQ64H, get(call.getArgOperand(0))[1])};
  default:
    break;
  }
  if (!type->isFloatTy())
    return std::nullopt;
  switch (call.getIntrinsicID()) {
  case Intrinsic::nvvm_rcp_approx_ftz_f:
    return Parts{estimate(Mod::RCP, argument(0))};
  case Intrinsic::nvvm_rsqrt_approx_ftz_f:
    return Parts{estimate(Mod::RSQ, argument(0))};
  case Intrinsic::nvvm_sqrt_approx_ftz_f:
    return Parts{estimate(Mod::SQRT, argument(0))};
  case Intrinsic::nvvm_ex2_approx_ftz:
    return Parts{estimate(Mod::EX2, argument(0))};
  case Intrinsic::nvvm_lg2_approx_ftz_f:
    return Parts{estimate(Mod::LG2, argument(0))};
  case Intrinsic::nvvm_sin_approx_ftz_f:
    return Parts{estimate(Mod::SIN, inTurns())};
  case Intrinsic::nvvm_cos_approx_ftz_f:
    return Parts{estimate(Mod::COS, inTurns())};
  case Intrinsic::nvvm_div_approx_ftz_f:
    return computeParts(Opcode::FMUL, {Mod::FTZ},
                        {argument(0), estimate(Mod::RCP, argument(1))});
  default:
    return std::nullopt;
  }
}

/// LLVM numbers its predicates by equal, greater, less and unordered; SASS by
/// less, equal, greater and unordered.
static Mod getRelation(unsigned predicate) {
  return Mod(unsigned(Mod::F) +
             ((predicate & 3) << 1 | (predicate & 4) >> 2 | (predicate & 8)));
}

static bool isSupported(llvm::Type *type) {
  return !type->isFloatingPointTy() || type->isHalfTy() || type->isFloatTy() ||
         type->isDoubleTy();
}

Selector::Selected Selector::selectFloat(Instruction &inst) {
  llvm::Type *type = inst.getType();
  llvm::Type *from =
      inst.getNumOperands() ? inst.getOperand(0)->getType() : type;
  if (!isSupported(type) || !isSupported(from))
    return std::nullopt;
  auto operand = [&](unsigned index) {
    return getFloat(inst.getOperand(index));
  };
  switch (inst.getOpcode()) {
  case Instruction::FNeg:
    return changeSign(inst.getOperand(0), tableA ^ tableB);
  case Instruction::FAdd:
  case Instruction::FSub:
    return computeParts(
        byFormat(type, Opcode::HADD2, Opcode::FADD, Opcode::DADD), {},
        {operand(0), inst.getOpcode() == Instruction::FSub
                         ? negate(operand(1), type)
                         : operand(1)});
  case Instruction::FMul:
    return computeParts(
        byFormat(type, Opcode::HMUL2, Opcode::FMUL, Opcode::DMUL), {},
        {operand(0), operand(1)});
  case Instruction::FCmp: {
    Mod relation = getRelation(llvm::cast<llvm::FCmpInst>(inst).getPredicate());
    if (relation == Mod::F || relation == Mod::T)
      return Parts{Operand::imm(relation == Mod::T)};
    return computeParts(from->isFloatTy() ? Opcode::FSETP : Opcode::DSETP,
                        {relation, Mod::AND},
                        {operand(0), operand(1), Operand::always()});
  }
  case Instruction::FPExt:
    if (from->isHalfTy()) {
      Operand half = getOne(inst.getOperand(0));
      half = half.isValues() ? half : move(half);
      half.swizzle = isa::Swizzle::H0_H0;
      return computeParts(Opcode::HADD2_F32, {}, {-zero, half});
    }
    return computeParts(Opcode::F2F, {Mod::F64, Mod::SrcF32}, operand(0));
  case Instruction::FPTrunc:
    if (from->isFloatTy())
      return computeParts(Opcode::F2FP, {}, {zero, getOne(inst.getOperand(0))});
    return computeParts(Opcode::F2F,
                        {type->isHalfTy() ? Mod::F16 : Mod::F32, Mod::SrcF64},
                        operand(0));
  case Instruction::FPToSI:
  case Instruction::FPToUI:
    return convertToInteger(inst, inst.getOpcode() == Instruction::FPToSI,
                            false);
  case Instruction::SIToFP:
  case Instruction::UIToFP:
    return convertFromInteger(inst, inst.getOpcode() == Instruction::SIToFP);
  default:
    auto *call = llvm::dyn_cast<llvm::IntrinsicInst>(&inst);
    return call ? selectFloatIntrinsic(*call) : std::nullopt;
  }
}
