//===- SelectPTX.cpp - Selects what PTX has and LLVM lacks ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The PTX importer spells an instruction in portable IR where it can, and else
// as an intrinsic. Here both become that one instruction again.

#include "Select/Selector.h"

#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/IR/PatternMatch.h"

using namespace coral;
using namespace coral::sass;
using namespace llvm::PatternMatch;
using llvm::Instruction;
namespace Intrinsic = llvm::Intrinsic;

/// The operation of a name such as "llvm.nvvm.add.rz.ftz.f", or nothing.
static llvm::StringRef parseRounded(llvm::StringRef name,
                                    Modifiers &modifiers) {
  if (!name.consume_front("llvm.nvvm.") ||
      !(name.consume_back(".f") || name.consume_back(".d")))
    return "";
  if (name.consume_back(".ftz"))
    modifiers.add(Mod::FTZ);
  for (auto [suffix, mode] : {std::pair(".rn", Mod::RN),
                              {".rz", Mod::RZ},
                              {".rm", Mod::RM},
                              {".rp", Mod::RP}})
    if (name.consume_back(suffix)) {
      modifiers.add(mode);
      return name;
    }
  return "";
}

/// A sum, a product or a fused operation on f32 or f64, with more modifiers.
Selector::Selected Selector::selectArithmetic(llvm::Value *value,
                                              Modifiers modifiers) {
  auto *inst = llvm::dyn_cast<Instruction>(value);
  auto *call = llvm::dyn_cast<llvm::IntrinsicInst>(value);
  if (!inst)
    return std::nullopt;
  llvm::StringRef name =
      inst->getOpcode() == Instruction::FAdd   ? "add"
      : inst->getOpcode() == Instruction::FMul ? "mul"
      : !call                                  ? ""
      : call->getIntrinsicID() == Intrinsic::fma
          ? "fma"
          : parseRounded(call->getCalledFunction()->getName(), modifiers);
  bool isSingle = inst->getType()->isFloatTy();
  auto source = [&](unsigned index) {
    return getFloat(inst->getOperand(index));
  };
  if (name == "fma")
    return computeParts(isSingle ? Opcode::FFMA : Opcode::DFMA, modifiers,
                        {source(0), source(1), source(2)});
  if (name != "add" && name != "mul")
    return std::nullopt;
  return computeParts(name == "add" ? (isSingle ? Opcode::FADD : Opcode::DADD)
                                    : (isSingle ? Opcode::FMUL : Opcode::DMUL),
                      modifiers, {source(0), source(1)});
}

/// SHF shifts everything out by itself when the count is too large.
Selector::Selected Selector::selectClampedShift(Instruction &inst) {
  unsigned bits = inst.getType()->getIntegerBitWidth();
  llvm::Value *count, *shifted;
  auto compares = [&](llvm::CmpInst::Predicate predicate, unsigned limit) {
    return m_SpecificICmp(predicate, m_Value(count), m_SpecificInt(limit));
  };
  if ((match(&inst, m_Select(compares(llvm::CmpInst::ICMP_ULT, bits),
                             m_Value(shifted), m_Zero())) ||
       match(&inst, m_Select(compares(llvm::CmpInst::ICMP_UGT, bits - 1),
                             m_Zero(), m_Value(shifted)))) &&
      count->getType()->isIntegerTy(32) &&
      !match(count, m_And(m_Value(), m_Value())) &&
      match(shifted,
            m_LogicalShift(m_Value(), m_ZExtOrSelf(m_Specific(count)))))
    return get(shifted);
  return std::nullopt;
}

Selector::Selected Selector::selectPTX(Instruction &inst) {
  llvm::Type *type = inst.getType();
  if (type->isIntegerTy(32) || type->isIntegerTy(64))
    if (Selected parts = selectClampedShift(inst))
      return parts;

  auto *call = llvm::dyn_cast<llvm::IntrinsicInst>(&inst);
  if (!call)
    return std::nullopt;
  if (llvm::Value *x;
      type->isFloatTy() && match(call, m_Intrinsic<Intrinsic::minimumnum>(
                                           m_Intrinsic<Intrinsic::maximumnum>(
                                               m_Value(x), m_PosZeroFP()),
                                           m_FPOne()))) {
    Selected fused =
        x->hasOneUse() ? selectArithmetic(x, {Mod::SAT}) : std::nullopt;
    return fused ? fused
                 : computeParts(Opcode::FADD, {Mod::SAT},
                                {getFloat(x), Operand::zero()});
  }
  auto word = [&](unsigned index) {
    return getOne(call->getArgOperand(index));
  };
  switch (call->getIntrinsicID()) {
  case Intrinsic::nvvm_prmt:
    return computeParts(Opcode::PRMT, {}, {word(0), word(2), word(1)});
  case Intrinsic::nvvm_match_any_sync_i32: {
    // Lanes outside the mask may be running along.
    Operand mask = syncWarp(call->getArgOperand(0));
    return Parts{
        logic(tableA & tableB, compute(Opcode::MATCH_ANY, {}, word(1)), mask)};
  }
  default:
    return call->getCalledFunction()->isTargetIntrinsic()
               ? selectArithmetic(call, {})
               : std::nullopt;
  }
}
