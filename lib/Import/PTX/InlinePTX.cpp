//===- InlinePTX.cpp - PTX inside LLVM IR ---------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Many `llvm.nvvm` intrinsics are named after the instruction that they stand
// for. Spelling that out gives them the meaning that the table has for it.

#include "Emitter.h"
#include "coral/Import/PTX/Import.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace coral::ptx {

/// The type that a part of an intrinsic's name stands for; else the part.
static StringRef spellType(StringRef part) {
  return StringSwitch<StringRef>(part)
      .Cases({"f", "ff"}, "f32")
      .Case("d", "f64")
      .Case("h", "f16")
      .Case("bf", "bf16")
      .Case("v2f16", "f16x2")
      .Case("v2bf16", "bf16x2")
      .Case("s", "s16")
      .Case("us", "u16")
      .Case("i", "s32")
      .Case("ui", "u32")
      .Case("ll", "s64")
      .Case("ull", "u64")
      .Case("nan", "NaN")
      .Default(part);
}

/// For "f2i.rn.ftz" and "ff.to.e4m3x2.rn". Empty if `name` is no conversion.
static std::string spellConversion(StringRef name) {
  bool isTiny = name.contains(".to.");
  auto [from, rest] = name.split(isTiny ? ".to." : "2");
  auto [to, modifiers] = rest.split('.');
  std::optional<DataType> source = DataType::find(spellType(from)),
                          target = DataType::find(spellType(to));
  if (!source || !target)
    return "";
  std::string text = "cvt." + modifiers.str();
  if (!target->isFloat())
    text.insert(std::min(text.size(), StringRef("cvt.rn").size()), "i");
  if (target->getLane().bits <= 8 && !modifiers.contains("satfinite"))
    text += ".satfinite";
  return text + "." + target->name.str() + "." + source->name.str();
}

/// The statement for an intrinsic, where $0 is its first result. Empty for one
/// that the waist has, or that is no plain instruction.
static std::string spellIntrinsic(CallInst &call) {
  StringRef name = call.getCalledFunction()->getName();
  if (matchRoundedOperation(name) || !name.consume_front("llvm.nvvm.") ||
      is_contained({"prmt", "match.any.sync.i32", "ex2.approx.ftz.f32",
                    "lg2.approx.ftz.f", "sin.approx.ftz.f", "cos.approx.ftz.f",
                    "rcp.approx.ftz.f", "rcp.approx.ftz.d", "sqrt.approx.ftz.f",
                    "rsqrt.approx.ftz.f", "rsqrt.approx.ftz.d"},
                   name))
    return "";
  StringRef whole =
      StringSwitch<StringRef>(name)
          .Case("d2i.lo", "mov.b64 {$0, _}, $1;")
          .Case("d2i.hi", "mov.b64 {_, $0}, $1;")
          .Case("lohi.i2d", "mov.b64 $0, {$1, $2};")
          .Case("sqrt.f", "sqrt.rn.f32 $0, $1;")
          .Case("fshl.clamp.i32", "shf.l.clamp.b32 $0, $2, $1, $3;")
          .Case("fshr.clamp.i32", "shf.r.clamp.b32 $0, $2, $1, $3;")
          .Case("vote.uni", "vote.uni.pred $0, $1;")
          .Case("vote.uni.sync", "vote.sync.uni.pred $0, $2, $1;")
          .Case("match.any.sync.i64", "match.any.sync.b64 $0, $2, $1;")
          .Case("match.all.sync.i32p", "match.all.sync.b32 $0|$1, $3, $2;")
          .Case("match.all.sync.i64p", "match.all.sync.b64 $0|$1, $3, $2;")
          .Case("elect.sync", "elect.sync $0|$1, $2;")
          .Default("");
  if (!whole.empty())
    return whole.str();

  auto [head, tail] = name.split('.');
  SmallVector<StringRef> parts(split(tail, '.'));
  bool hasPair = call.getType()->isStructTy();
  auto sources =
      to_vector(seq<unsigned>(1 + hasPair, 1 + hasPair + call.arg_size()));
  auto isFlagSet = [&](unsigned index) {
    sources.erase(sources.begin() + index);
    return cast<ConstantInt>(call.getArgOperand(index))->isOne();
  };
  std::string suffixes = join(map_to_vector(parts, spellType), "."), opcode;
  std::string twice = suffixes + "." + spellType(name.rsplit('.').second).str();
  if (is_contained({"add", "mul", "fma", "div", "sqrt", "rcp", "rsqrt", "ex2",
                    "lg2", "sin", "cos", "neg", "sad"},
                   head))
    opcode = head.str() + "." + suffixes +
             (tail == "full" || tail == "full.ftz" ? ".f32" : "");
  else if (head == "fmin" || head == "fmax" || head == "fabs")
    opcode = head.drop_front().str() + "." + suffixes;
  else if (head == "mulhi" || head == "mul24")
    opcode = (head == "mulhi" ? "mul.hi." : "mul24.lo.") + suffixes;
  else if (StringRef mode = StringSwitch<StringRef>(head)
                                .Case("floor", "rmi")
                                .Case("ceil", "rpi")
                                .Case("trunc", "rzi")
                                .Case("round", "rni")
                                .Case("saturate", "sat")
                                .Default("");
           !mode.empty())
    opcode = "cvt." + mode.str() + "." + twice;
  else if (head == "prmt" || head == "bmsk" || head == "fns")
    opcode = name.str() + ".b32";
  else if (head == "sext" || head == "zext")
    opcode = "szext." + suffixes + (head == "sext" ? ".s32" : ".u32");
  else if (head == "idp4a" || head == "idp2a")
    opcode = (head == "idp4a" ? "dp4a."
              : isFlagSet(2)  ? "dp2a.hi."
                              : "dp2a.lo.") +
             join(parts, "32.") + "32";
  else if (head == "flo")
    opcode = (isFlagSet(1) ? "bfind.shiftamt." : "bfind.") + parts[0].str() +
             parts[1].drop_front().str();
  else if (head == "shfl" && !name.ends_with(".i32"))
    opcode = name.rsplit('.').first.str() + ".b32";
  else
    opcode = spellConversion(name);
  if (opcode.empty())
    return "";

  if (name.starts_with("shfl.sync"))
    std::ranges::rotate(sources, sources.begin() + 1);
  // A mode that reads one source takes only that one.
  if (head == "prmt" && sources.size() == 2)
    sources.insert(sources.begin(), sources[0]);
  std::string text = opcode + (hasPair ? " $0|$1" : " $0");
  for (unsigned source : sources)
    text += ", $" + utostr(source);
  return text + ";";
}

/// Turns LLVM's `$1` and `${1:r}` into `%$1`, or into a constant's value.
static std::string substituteOperands(StringRef text, CallInst &call) {
  Type *type = call.getType();
  unsigned results =
      type->isStructTy() ? type->getStructNumElements() : !type->isVoidTy();
  std::string result;
  while (!text.empty()) {
    unsigned index;
    if (text.consume_front("${:uid}"))
      continue;
    if (!text.consume_front("$") || text.starts_with("$")) {
      result += text[0];
      text = text.drop_front();
    } else if (bool isBraced = text.consume_front("{");
               !text.consumeInteger(10, index)) {
      text = isBraced ? text.split('}').second : text;
      auto *known =
          index - results < call.arg_size()
              ? dyn_cast<ConstantInt>(call.getArgOperand(index - results))
              : nullptr;
      InlineAsm *assembly = dyn_cast<InlineAsm>(call.getCalledOperand());
      bool isImmediate =
          known && assembly && known->getBitWidth() <= 64 &&
          is_contained({"n", "i"},
                       assembly->ParseConstraints()[index].Codes[0]);
      result +=
          isImmediate ? itostr(known->getSExtValue()) : "%$" + utostr(index);
    } else if (!text.empty() &&
               (text[0] == '(' || text[0] == ')' || text[0] == '|')) {
      // Clang's escapes for the braces and the bar.
      result += text[0] == '(' ? '{' : text[0] == ')' ? '}' : '|';
      text = text.drop_front();
    } else {
      result += '$';
    }
  }
  return result;
}

static bool fitsRegisters(CallInst &call) {
  auto fits = [](Type *type) {
    return type->isPointerTy() ||
           ((type->isIntOrIntVectorTy() || type->isFPOrFPVectorTy()) &&
            !type->isScalableTy());
  };
  Type *type = call.getType();
  auto *assembly = dyn_cast<InlineAsm>(call.getCalledOperand());
  return (type->isStructTy() ? all_of(type->subtypes(), fits)
                             : type->isVoidTy() || fits(type)) &&
         all_of(call.getFunctionType()->params(), fits) &&
         !(assembly && assembly->getConstraintString().contains('*'));
}

static Failure refuse(CallInst &call, StringRef text, const Diagnostic &error) {
  std::string place = "in '" + call.getFunction()->getName().str() + "'";
  if (const DILocation *location = call.getDebugLoc())
    place = (location->getFilename() + ":" + Twine(location->getLine()) + ":" +
             Twine(location->getColumn()))
                .str();
  for (unsigned line = 1; line < error.location.line; ++line)
    text = text.split('\n').second;
  return inputFailure(
      place + ": " +
      (call.isInlineAsm()
           ? "in the inline PTX '" + text.split('\n').first.trim().str()
           : "for '" + call.getCalledFunction()->getName().str()) +
      "': " + error.message);
}

static Status expandInlinePTX(Function &function) {
  std::vector<std::pair<CallInst *, std::string>> calls;
  // In this order a register's declaration precedes its uses.
  for (Instruction &inst : instructions(function))
    if (auto *call = dyn_cast<CallInst>(&inst)) {
      if (auto *assembly = dyn_cast<InlineAsm>(call->getCalledOperand()))
        calls.emplace_back(call, assembly->getAsmString());
      else if (std::string text =
                   call->getIntrinsicID() ? spellIntrinsic(*call) : "";
               !text.empty())
        calls.emplace_back(call, std::move(text));
    }
  if (calls.empty())
    return {};

  Faults faults;
  Emitter emitter(function, faults);
  for (auto &[call, source] : calls) {
    Diagnostic error{
        {}, "operands must be numbers or pointers, passed in registers"};
    if (!fitsRegisters(*call))
      return refuse(*call, source, error);
    std::string text = substituteOperands(source, *call);
    std::optional<std::vector<Statement>> statements =
        parseStatements(text, error);
    if (!statements)
      return refuse(*call, source, error);
    emitter.lowerInline(*call, *statements);
    if (faults.first)
      return refuse(*call, source, *faults.first);
    call->eraseFromParent();
  }
  emitter.finish();
  return {};
}

Status expandInlinePTX(Module &module) {
  for (Function &function : module)
    CORAL_TRY(expandInlinePTX(function));
  return {};
}

} // namespace coral::ptx
