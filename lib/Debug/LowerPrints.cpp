//===- LowerPrints.cpp - Prints and assertions write to the log -----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Every language's way to print becomes a call of Device/Print.cpp, with a
// format of C's and its arguments in memory.

#include "Kernels.h"
#include "coral/Debug/Calls.h"
#include "coral/Debug/Format.h"
#include "coral/Debug/Log.h"
#include "coral/Debug/Passes.h"
#include "coral/Math/Link.h"
#include "coral/Optimizer/MemoryAccess.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace coral::debug {
namespace {

alignas(4) const unsigned char printBitcode[] = {
#include "Print.inc"
};

Failure refuse(const CallInst &call, const Twine &why) {
  std::string place = "in '" + call.getFunction()->getName().str() + "'";
  if (const DILocation *location = call.getDebugLoc())
    place = formatv("{0}:{1}:{2}", location->getFilename(), location->getLine(),
                    location->getColumn());
  return inputFailure(
      (place + ": cannot call '" + getDeclaredCallee(call) + "': " + why)
          .str());
}

/// Whether the first operands are pointers (p) and integers (i), as listed.
bool startsWith(const CallInst &call, StringRef kinds) {
  return call.arg_size() >= kinds.size() &&
         all_of(zip(kinds, call.args()), [](auto pair) {
           Type *type = std::get<1>(pair)->getType();
           return std::get<0>(pair) == 'p' ? type->isPointerTy()
                                           : type->isIntegerTy(32);
         });
}

std::optional<PrintArgument> describe(Type *type) {
  auto *vector = dyn_cast<FixedVectorType>(type);
  unsigned components = vector ? vector->getNumElements() : 1;
  unsigned bits = type->getScalarSizeInBits();
  if (type->isPointerTy())
    return PrintArgument{PrintArgument::Pointer, 64};
  if (type->isFPOrFPVectorTy())
    return PrintArgument{PrintArgument::Float, bits, components};
  if (type->isIntOrIntVectorTy() && (bits <= 32 || bits == 64))
    return PrintArgument{PrintArgument::Integer, bits, components};
  return std::nullopt;
}

class PrintLowering {
public:
  PrintLowering(Function &kernel, Function &print, GlobalVariable &log)
      : kernel(kernel), print(print), log(log), b(kernel.getContext()) {}

  Status run(ArrayRef<CallInst *> calls);

private:
  void countBarriers();
  AllocaInst *createVariable(Type *type);
  Value *createText(StringRef text);
  Value *promote(Value *scalar);
  Value *pack(ArrayRef<Value *> scalars);
  Value *emit(Value *format, Value *arguments, bool isFailure);
  Result<Value *> lower(CallInst &call);
  Result<Value *> lowerVariadic(CallInst &call);
  Value *lowerFailure(Value *condition, Value *file, Value *line,
                      unsigned column);

  Function &kernel, &print;
  GlobalVariable &log;
  IRBuilder<> b;
  AllocaInst *barriers = nullptr;
  /// One for all calls, as large as the longest list of arguments.
  AllocaInst *packed = nullptr;
  StringMap<Value *> texts;
};

AllocaInst *PrintLowering::createVariable(Type *type) {
  BasicBlock &entry = kernel.getEntryBlock();
  return IRBuilder<>(&entry, entry.begin()).CreateAlloca(type);
}

/// The host sorts by this count, so the output agrees with the barriers.
void PrintLowering::countBarriers() {
  barriers = createVariable(b.getInt32Ty());
  b.SetInsertPointPastAllocas(&kernel);
  b.CreateStore(b.getInt32(0), barriers);
  for (Instruction &inst : instructions(kernel)) {
    if (!isWorkgroupBarrier(inst))
      continue;
    b.SetInsertPoint(&inst);
    b.CreateStore(
        b.CreateAdd(b.CreateLoad(b.getInt32Ty(), barriers), b.getInt32(1)),
        barriers);
  }
}

Value *PrintLowering::createText(StringRef text) {
  Value *&variable = texts[text];
  if (!variable)
    variable = b.CreateGlobalString(text, "text", GlobalSpace);
  return variable;
}

Value *PrintLowering::promote(Value *scalar) {
  Type *type = scalar->getType();
  if (type->isPointerTy())
    return b.CreatePtrToInt(b.CreateAddrSpaceCast(scalar, b.getPtrTy()),
                            b.getInt64Ty());
  if (type->getScalarSizeInBits() == 64)
    return scalar;
  if (type->isIntegerTy())
    return b.CreateZExt(scalar, b.getInt32Ty());
  return b.CreateFPExt(b.CreateFPExt(scalar, b.getFloatTy()), b.getDoubleTy());
}

/// Lays the values out as for vprintf.
Value *PrintLowering::pack(ArrayRef<Value *> scalars) {
  if (!packed)
    packed = createVariable(ArrayType::get(b.getInt64Ty(), 1));
  if (scalars.size() > packed->getAllocatedType()->getArrayNumElements())
    packed->setAllocatedType(ArrayType::get(b.getInt64Ty(), scalars.size()));
  uint64_t offset = 0;
  for (Value *scalar : scalars) {
    Value *promoted = promote(scalar);
    uint64_t bytes = promoted->getType()->getScalarSizeInBits() / 8;
    offset = alignTo(offset, bytes);
    b.CreateStore(promoted,
                  b.CreateConstInBoundsGEP1_64(b.getInt8Ty(), packed, offset));
    offset += bytes;
  }
  return packed;
}

Value *PrintLowering::emit(Value *format, Value *arguments, bool isFailure) {
  return b.CreateCall(&print, {b.CreateLoad(b.getPtrTy(GlobalSpace), &log),
                               b.CreateAddrSpaceCast(format, b.getPtrTy()),
                               b.CreateAddrSpaceCast(arguments, b.getPtrTy()),
                               createWorkgroupIndex(b),
                               b.CreateLoad(b.getInt32Ty(), barriers),
                               createLocalIndex(b), b.getInt32(isFailure)});
}

Value *PrintLowering::lowerFailure(Value *condition, Value *file, Value *line,
                                   unsigned column) {
  bool hasLine = line != b.getInt32(0);
  StringRef text;
  bool hasText = !getConstantStringInfo(condition, text) || !text.empty();
  SmallVector<Value *> values{file, line, condition};
  if (!hasLine)
    values.erase(values.begin() + 1);
  std::string format = formatv(
      "%s{0}{1}: error: assertion failed{2}", hasLine ? ":%u" : "",
      hasLine && column ? ":" + utostr(column) : "", hasText ? ": %s" : "");
  return emit(createText(format), pack(values), /*isFailure=*/true);
}

Result<Value *> PrintLowering::lowerVariadic(CallInst &call) {
  SmallVector<PrintArgument> described;
  SmallVector<Value *> scalars;
  for (Value *argument : drop_begin(call.args())) {
    std::optional<PrintArgument> kind = describe(argument->getType());
    if (!kind)
      return refuse(call, formatv("it takes no '{0}'", *argument->getType()));
    described.push_back(*kind);
    for (unsigned i = 0; i < kind->components; ++i)
      scalars.push_back(argument->getType()->isVectorTy()
                            ? b.CreateExtractElement(argument, i)
                            : argument);
  }
  Value *format = call.getArgOperand(0);
  if (scalars.size() != described.size()) {
    StringRef text;
    if (!getConstantStringInfo(format, text))
      return refuse(call, "a format for vectors must be a constant");
    Result<std::string> expanded = expandFormat(text.str(), described, ",");
    if (!expanded)
      return refuse(call, expanded.failure().message);
    format = createText(*expanded);
  }
  emit(format, pack(scalars), /*isFailure=*/false);
  return b.getInt32(0);
}

Result<Value *> PrintLowering::lower(CallInst &call) {
  StringRef name = getDeclaredCallee(call);
  bool isAssertion = isAssertionFailure(name), isPacked = name == "vprintf";
  if (!startsWith(call, isAssertion ? "ppi"
                        : isPacked  ? "pp"
                                    : "p") ||
      !(call.use_empty() || call.getType()->isIntegerTy(32)))
    return refuse(call, "it has another type");
  Value *first = call.getArgOperand(0);
  if (isPacked)
    return emit(first, call.getArgOperand(1), /*isFailure=*/false);
  if (isAssertion)
    return lowerFailure(first, call.getArgOperand(1), call.getArgOperand(2), 0);
  if (isVariadicPrint(name) || isCall(name, printCall))
    return lowerVariadic(call);
  if (!isCall(name, failCall))
    return refuse(call, "only the sanitizer knows it");
  const DILocation *place = call.getDebugLoc();
  return lowerFailure(
      first,
      createText(place ? place->getFilename() : kernel.getParent()->getName()),
      b.getInt32(place ? place->getLine() : 0), place ? place->getColumn() : 0);
}

Status PrintLowering::run(ArrayRef<CallInst *> calls) {
  countBarriers();
  for (CallInst *call : calls) {
    b.SetInsertPoint(call);
    Result<Value *> result = lower(*call);
    CORAL_TRY(result);
    if (!call->use_empty())
      call->replaceAllUsesWith(*result);
    call->eraseFromParent();
  }
  return {};
}

} // namespace

Status lowerPrints(Module &module) {
  SmallVector<Function *> declared;
  for (Function &function : module)
    if (function.isDeclaration() && isDebugFunction(function.getName()))
      declared.push_back(&function);
  if (all_of(declared, [](Function *f) { return f->use_empty(); }))
    return {};

  IRBuilder<> b(module.getContext());
  Type *word = b.getInt32Ty(), *pointer = b.getPtrTy();
  Function *print = Function::Create(
      FunctionType::get(word,
                        {b.getPtrTy(GlobalSpace), pointer, pointer,
                         b.getInt64Ty(), word, word, word},
                        false),
      GlobalValue::ExternalLinkage, "", module);
  constexpr StringLiteral printName = "__coral_print";
  if (GlobalValue *namesake = module.getNamedValue(printName))
    namesake->setName("earlier_print");
  print->setName(printName);
  GlobalVariable *log = createHostVariable(module, logVariable, b.getInt64(0));

  for (Function &function : module) {
    SmallVector<CallInst *> calls;
    for (Instruction &inst : instructions(function))
      if (isDebugFunction(getDeclaredCallee(inst)))
        calls.push_back(cast<CallInst>(&inst));
    if (!calls.empty())
      CORAL_TRY(PrintLowering(function, *print, *log).run(calls));
  }
  for (Function *function : declared)
    if (function->use_empty())
      function->eraseFromParent();
  return linkBitcode(printBitcode, module, print);
}

} // namespace coral::debug
