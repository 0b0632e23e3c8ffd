//===- CPUTarget.cpp - The back end for the host --------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "coral/Target/CPU/CPUTarget.h"
#include "Passes.h"
#include "Processor.h"
#include "SIMD/Vectorise.h"
#include "coral/Binary/Note.h"
#include "coral/Target/CodeGen/CodeGen.h"
#include "coral/Target/Common/Lines.h"
#include "coral/Target/Common/Variables.h"

#include "llvm/IR/Verifier.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/Transforms/Scalar.h"

using namespace llvm;

namespace coral::cpu {
namespace {

/// Fails if `function` calls something that the host does not have.
Status checkCalls(Function &function) {
  for (Instruction &instruction : instructions(function)) {
    auto *call = dyn_cast<CallBase>(&instruction);
    if (!call || Suspension::match(*call))
      continue;
    if (call->isInlineAsm())
      return unsupported(*call, "inline assembly");
    Function *callee = call->getCalledFunction();
    if (callee && callee->isDeclaration() &&
        (callee->isTargetIntrinsic() || !callee->getIntrinsicID()))
      return unsupported(*call, "a call to '" + callee->getName() + "'");
  }
  return {};
}

struct Settings {
  Processor processor;
  SIMDOptions simd;
  Order order;
};

/// Replaces a kernel by its entry function, and completes its description.
Result<Plan> lowerKernel(Function &kernel, binary::KernelInfo &info,
                         const Settings &settings) {
  Result<Invocation> invocation = Invocation::create(kernel, info);
  CORAL_TRY(invocation);
  lowerIds(*invocation);
  CORAL_TRY(lowerCollectives(*invocation));
  CORAL_TRY(checkCalls(invocation->function()));
  uint64_t workgroupBytes = placeWorkgroupVariables(*invocation);

  Plan plan = planKernel(*invocation, settings.simd);
  invocation->schedule = plan.schedule;
  invocation->width = plan.width;
  FrameLayout frame(*invocation);
  if (plan.width == 1)
    codegen::expandMaskedAccesses(invocation->function());
  if (plan.width > 1 && plan.schedule != Schedule::Resume)
    placeGangVariables(*invocation, frame);
  else
    CORAL_TRY(placePrivateVariables(*invocation, frame));
  // Lanes that suspend one by one are regrouped for each region.
  if (plan.schedule == Schedule::Resume)
    splitRegions(*invocation, frame);
  if (plan.width > 1)
    plan.remarks = vectorise(*invocation, settings.simd);
  if (plan.schedule == Schedule::Phases)
    splitRegions(*invocation, frame);
  if (!isUInt<32>(workgroupBytes) || !isUInt<32>(frame.bytes()))
    return inputFailure("the variables of kernel '" + info.name +
                        "' take 4 GiB or more; use a storage buffer");

  info.symbol =
      buildEntry(*invocation, info.symbol, settings.order, frame)->getName();
  info.sharedBytes = workgroupBytes;
  info.stackBytes =
      frame.bytes() / (plan.schedule == Schedule::Phases ? plan.width : 1);
  return plan;
}

/// Gives a function the host's conventions. Its attributes describe a GPU, or
/// effects that polling has changed.
void adoptFunction(Function &function, const Processor &processor) {
  function.setCallingConv(CallingConv::C);
  function.setAttributes(
      function.getAttributes().removeFnAttributes(function.getContext()));
  function.addFnAttr(Attribute::NoUnwind);
  function.addFnAttr("tune-cpu", processor.name);
  for (Instruction &instruction : instructions(function)) {
    auto *call = dyn_cast<CallInst>(&instruction);
    if (!call || isa<IntrinsicInst>(call))
      continue;
    call->setCallingConv(CallingConv::C);
    call->setAttributes(
        call->getAttributes().removeFnAttributes(call->getContext()));
  }
}

/// Hides what the source defined. A function of its own called `fma` must not
/// answer the code generator's calls to the C library.
Status hideSourceSymbols(Module &module) {
  for (GlobalVariable &variable : make_early_inc_range(module.globals())) {
    variable.removeDeadConstantUsers();
    if (variable.getName() == host::stopSymbol)
      continue;
    if (isVisibleToHost(variable)) {
      variable.setName(Twine(host::variablePrefix) + variable.getName());
      variable.setConstant(false);
      variable.setLinkage(GlobalValue::ExternalLinkage);
      variable.setVisibility(GlobalValue::ProtectedVisibility);
    } else if (variable.use_empty())
      variable.eraseFromParent();
    else if (variable.isDeclaration())
      return inputFailure("'" + variable.getName().str() + "' is not defined");
  }
  for (GlobalObject &object : module.global_objects()) {
    if (object.isDeclaration() || object.getName().starts_with("coral."))
      continue;
    object.setLinkage(GlobalValue::InternalLinkage);
    object.setComdat(nullptr);
    object.setName("local." + object.getName().str());
  }
  return {};
}

/// Gives the contents of host::simdSection.
Result<json::Value> retarget(Module &module,
                             MutableArrayRef<binary::KernelInfo> kernels,
                             const Settings &settings) {
  for (Function &function : module)
    lowerArithmetic(function);
  CORAL_TRY(inlineHelpers(module));
  json::Array plans;
  for (binary::KernelInfo &info : kernels) {
    Function *kernel = module.getFunction(info.symbol);
    if (!kernel || kernel->isDeclaration())
      return inputFailure("kernel '" + info.name + "' is not defined");
    removeUnreachableBlocks(*kernel);
    Result<Plan> plan = lowerKernel(*kernel, info, settings);
    CORAL_TRY(plan);
    plans.push_back(describePlan(info.name, *plan));
  }
  // Kernels that were not asked for.
  for (Function &function : make_early_inc_range(module))
    if (function.getCallingConv() == CallingConv::PTX_Kernel)
      function.eraseFromParent();

  pollStop(module);
  for (Function &function : module) {
    if (function.isDeclaration())
      continue;
    codegen::expandMaskedAccesses(function);
    lowerAtomics(function);
    removeUnreachableBlocks(function);
    CORAL_TRY(checkCalls(function));
    isolateHalfCasts(function);
    adoptFunction(function, settings.processor);
  }
  CORAL_TRY(hideSourceSymbols(module));
  return json::Value(
      json::Object{{"version", 1}, {"kernels", std::move(plans)}});
}

GlobalVariable *addConstant(Module &module, StringRef name, Constant *value) {
  return new GlobalVariable(module, value->getType(), /*isConstant=*/true,
                            GlobalValue::ExternalLinkage, value, name);
}

/// Adds what the device reads before it runs anything.
void describe(Module &module, const std::vector<binary::KernelInfo> &kernels,
              const Processor &processor, const json::Value &plans) {
  LLVMContext &context = module.getContext();
  addConstant(module, host::versionSymbol,
              ConstantInt::get(Type::getInt32Ty(context), host::abiVersion));
  addConstant(
      module, host::featuresSymbol,
      ConstantDataArray::getString(context, join(processor.features, ",")));
  std::vector<uint8_t> bytes = binary::encodeNote({"cpu", kernels});
  GlobalVariable *note =
      addConstant(module, "coral.note", ConstantDataArray::get(context, bytes));
  note->setSection(binary::noteSectionName);
  note->setAlignment(Align(4));
  addConstant(
      module, "coral.simd",
      ConstantDataArray::getString(context, formatv("{0}", plans).str()))
      ->setSection(host::simdSection);
}

/// The module is optimised already. These take what the loop over invocations
/// repeats out of it.
SmallVector<Pass *> createCleanUpPasses(unsigned optLevel,
                                        const SIMDOptions &simd) {
  if (optLevel == 0)
    return {};
  return {createEarlyCSEPass(), createLICMPass(),
          createWidenMasksPass(simd.registerBits)};
}

/// LLVM's loop passes and its optimising register allocator are quadratic in
/// the number of blocks, which comes to minutes for a generated kernel.
bool isTooLargeToOptimise(const Function &function) {
  constexpr size_t mostBlocks = 10000;
  return function.size() > mostBlocks;
}

} // namespace
} // namespace coral::cpu

coral::Result<coral::TargetOutput>
coral::compileToCPU(Module &module, std::vector<binary::KernelInfo> kernels,
                    const TargetOptions &options) {
  auto processor = cpu::Processor::select(options);
  CORAL_TRY(processor);
  auto simd = cpu::SIMDOptions::select(options, *processor);
  CORAL_TRY(simd);
  auto machine = processor->createMachine(options.optLevel);
  CORAL_TRY(machine);
  // The two layouts agree on the size and alignment of every type.
  module.setTargetTriple((*machine)->getTargetTriple());
  module.setDataLayout((*machine)->createDataLayout());
  cpu::Order order = is_contained(options.switches, "reverse-invocations")
                         ? cpu::Order::Descending
                         : cpu::Order::Ascending;
  auto plans = cpu::retarget(module, kernels, {*processor, *simd, order});
  CORAL_TRY(plans);
  reduceDebugInfo(module, options.switches);
  if (is_contained(options.switches, "print-host-ir"))
    errs() << module;
  if (verifyModule(module, &errs()))
    reportFatalInternalError("the cpu target made invalid LLVM IR");
  if (is_contained(options.switches, "print-simd"))
    errs() << formatv("{0:2}\n", *plans);
  cpu::describe(module, kernels, *processor, *plans);
  unsigned optLevel = options.optLevel;
  if (any_of(module, cpu::isTooLargeToOptimise)) {
    optLevel = 0;
    (*machine)->setOptLevel(CodeGenOptLevel::None);
  }

  auto code = codegen::emitCode(module, **machine,
                                options.assembly ? CodeGenFileType::AssemblyFile
                                                 : CodeGenFileType::ObjectFile,
                                cpu::createCleanUpPasses(optLevel, *simd));
  CORAL_TRY(code);
  if (!options.assembly)
    code = codegen::linkSharedObject(*code);
  CORAL_TRY(code);
  return TargetOutput{std::move(*code), std::move(kernels)};
}
