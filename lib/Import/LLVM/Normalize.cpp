//===- Normalize.cpp - Other compilers' IR to the waist -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A module is a closed world: nothing is linked to it later. So all that a GPU
// does badly, or that each target would do in its own way (indirect calls,
// recursion, generic pointers), is settled here, once for all targets.

#include "coral/Import/LLVM/Normalize.h"
#include "Passes.h"
#include "coral/Debug/Calls.h"
#include "coral/Import/PTX/Import.h"
#include "coral/Math/Link.h"
#include "coral/Optimizer/Optimizer.h"
#include "coral/Target/Common/Kernels.h"

#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/AttributeMask.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace coral::nvvm {

Failure failAt(const Instruction &inst, const Twine &message) {
  std::string place = "in '" + demangle(inst.getFunction()->getName()) + "'";
  if (const DILocation *location = inst.getDebugLoc())
    place = formatv("{0}:{1}:{2}", location->getFilename(), location->getLine(),
                    location->getColumn());
  return inputFailure((place + ": " + message).str());
}

Function *moveBody(Function &old, FunctionType *type) {
  Function *function = Function::Create(type, old.getLinkage(), 0);
  old.getParent()->getFunctionList().insert(old.getIterator(), function);
  function->takeName(&old);
  function->updateAfterNameChange(); // or an intrinsic would lose its id
  function->copyAttributesFrom(&old);
  function->copyMetadata(&old, 0);
  old.clearMetadata();
  function->splice(function->end(), &old);
  return function;
}

static void forEachDefinition(Module &module, void (*run)(Function &)) {
  for (Function &function : module)
    if (!function.isDeclaration())
      run(function);
}

static Status forEachKernel(Module &module,
                            function_ref<Status(Function &)> run) {
  for (Function &function : make_early_inc_range(module))
    if (isKernel(function) && !function.isDeclaration())
      CORAL_TRY(run(function));
  return {};
}

/// Zig exports a kernel as an alias of a private function.
static void resolveAliases(Module &module) {
  for (GlobalAlias &alias : make_early_inc_range(module.aliases())) {
    auto *function = dyn_cast<Function>(alias.getAliasee());
    if (function && function->hasLocalLinkage() && !alias.hasLocalLinkage())
      function->takeName(&alias);
    alias.replaceAllUsesWith(alias.getAliasee());
    alias.eraseFromParent();
  }
}

/// Leaves the wanted kernels as the only roots, and nothing that calls them.
static Status chooseRoots(Module &module, StringRef entry) {
  if (GlobalVariable *list = module.getNamedGlobal("llvm.global_ctors");
      list && list->hasInitializer() && !list->getInitializer()->isNullValue())
    return inputFailure("constructors of global variables are not supported");
  for (GlobalVariable &variable : make_early_inc_range(module.globals()))
    if (variable.getName().starts_with("llvm.") && variable.use_empty())
      variable.eraseFromParent();
  for (NamedMDNode &node : make_early_inc_range(module.named_metadata()))
    if (node.getName() != "llvm.dbg.cu" &&
        &node != module.getModuleFlagsMetadata())
      node.eraseFromParent();
  module.setModuleInlineAsm("");

  for (Function &function : module)
    if (function.getCallingConv() == CallingConv::SPIR_KERNEL)
      function.setCallingConv(CallingConv::PTX_Kernel);
  Function *only = module.getFunction(entry);
  if (only && (!isKernel(*only) || only->hasFnAttribute(kernelAttrName)))
    only = nullptr;
  for (GlobalObject &object : module.global_objects()) {
    object.setComdat(nullptr);
    object.setSection("");
    object.setVisibility(GlobalValue::DefaultVisibility);
  }
  for (Function &function : module) {
    if (function.isDeclaration())
      continue;
    bool isRoot = isKernel(function) && (!only || only == &function);
    function.setLinkage(isRoot ? GlobalValue::ExternalLinkage
                               : GlobalValue::InternalLinkage);
    function.setCallingConv(isRoot ? CallingConv::PTX_Kernel : CallingConv::C);
    function.removeDeadConstantUsers();
    if (isRoot && !function.use_empty()) {
      ValueToValueMapTy copies;
      Function *copy = CloneFunction(&function, copies);
      copy->setCallingConv(CallingConv::C);
      function.replaceAllUsesWith(copy);
    }
  }
  return runPasses(module, "globaldce");
}

/// Drops what the other compiler noted about its target and its options.
static void clean(Function &function) {
  AttributeMask mask;
  for (Attribute attribute : function.getAttributes().getFnAttrs())
    if (attribute.isStringAttribute() &&
        !attribute.getKindAsString().starts_with("nvvm.") &&
        !attribute.getKindAsString().starts_with("coral"))
      mask.addAttribute(attribute);
  // Clang at -O0 marks every function `noinline`.
  if (function.hasOptNone())
    mask.addAttribute(Attribute::NoInline);
  for (auto kind :
       {Attribute::OptimizeNone, Attribute::OptimizeForSize, Attribute::MinSize,
        Attribute::StackProtect, Attribute::StackProtectStrong,
        Attribute::StackProtectReq, Attribute::NullPointerIsValid})
    mask.addAttribute(kind);
  function.removeFnAttrs(mask);
  function.setPersonalityFn(nullptr);
  removeUnreachableBlocks(function);
  for (Instruction &inst : instructions(function)) {
    inst.dropDbgRecords();
    if (auto *call = dyn_cast<CallInst>(&inst)) {
      call->setCallingConv(CallingConv::C);
      call->setTailCallKind(CallInst::TCK_None);
      call->removeFnAttr(Attribute::NoInline);
    }
  }
}

static bool isSupported(Type *type) {
  if (type->isFloatingPointTy())
    return type->getPrimitiveSizeInBits() <= 64;
  if (type->isPointerTy())
    return is_contained(
        {PrivateSpace, GlobalSpace, SharedSpace, ConstantSpace, ParamSpace},
        type->getPointerAddressSpace());
  return !type->isScalableTy() && !type->isTargetExtTy() &&
         all_of(type->subtypes(), isSupported);
}

/// Refuses what the later steps could not even look at.
static Status checkInstruction(Instruction &inst) {
  if (isa<InvokeInst, CallBrInst, IndirectBrInst, VAArgInst, ResumeInst>(
          inst) ||
      inst.isEHPad())
    return failAt(inst,
                  Twine("'") + inst.getOpcodeName() + "' is not supported");
  SmallVector<Value *> values(inst.operand_values());
  values.push_back(&inst);
  for (Value *value : values) {
    if (isa<BlockAddress>(value))
      return failAt(inst, "the address of a label is not supported");
    if (!isSupported(value->getType()))
      return failAt(
          inst, formatv("the type '{0}' is not supported", *value->getType()));
  }
  auto *call = dyn_cast<CallInst>(&inst);
  auto *callee = call ? dyn_cast<Function>(call->getCalledOperand()) : nullptr;
  if (callee && !callee->isDeclaration() &&
      (callee->isVarArg() || !call->getCalledFunction()))
    return failAt(inst, "'" + demangle(callee->getName()) +
                            "' is variadic, or is called with another type "
                            "than it has");
  return {};
}

static Status checkCallee(Instruction &inst) {
  auto *call = dyn_cast<CallInst>(&inst);
  auto *callee = call ? dyn_cast<Function>(call->getCalledOperand()) : nullptr;
  if (!callee || !callee->isDeclaration() || callee->getIntrinsicID() ||
      callee->getName().starts_with("__coral_") ||
      debug::isDebugFunction(callee->getName()))
    return {};
  std::string name = "'" + demangle(callee->getName()) + "'";
  if (callee->isIntrinsic())
    return failAt(inst, "the intrinsic " + name + " is not supported");
  return failAt(inst, name + " is not supported: neither the module nor "
                             "Coral's library defines it");
}

static Status checkVariable(Instruction &inst) {
  if (isa<AllocaInst>(inst) && !isa<ConstantInt>(inst.getOperand(0)))
    return failAt(inst, "a variable of unknown size is not supported");
  return {};
}

static Status checkAll(Module &module, Status (*check)(Instruction &)) {
  for (Function &function : module)
    for (Instruction &inst : instructions(function))
      CORAL_TRY(check(inst));
  return {};
}

static Status flattenCalls(Module &module, const NormalizeOptions &options) {
  CORAL_TRY(runPasses(module, "function(sroa,early-cse)"));
  forEachDefinition(module, lowerOpenCLBuiltins);
  forEachDefinition(module, lowerMathIntrinsics);
  CORAL_TRY(linkLibdevice(module));
  resolveIndirectCalls(module);
  CORAL_TRY(removeRecursion(module, options.recursionStack));
  CORAL_TRY(inlineCalls(module));
  // Code may ask about the target, and hold PTX for other ones.
  forEachDefinition(module, lowerIntrinsics);
  CORAL_TRY(
      runPasses(module, "function(sroa,early-cse,simplifycfg),globaldce"));
  CORAL_TRY(ptx::expandInlinePTX(module));
  CORAL_TRY(forEachKernel(module, lowerCountedBarriers));
  forEachDefinition(module, lowerIntrinsics);
  return {};
}

} // namespace coral::nvvm

coral::Status coral::normalizeModule(Module &module,
                                     const NormalizeOptions &options) {
  using namespace nvvm;
  bool isSPIR = module.getTargetTriple().isSPIROrSPIRV();
  module.setTargetTriple(Triple(waistTriple));
  module.setDataLayout(waistDataLayout);
  resolveAliases(module);
  CORAL_TRY(chooseRoots(module, options.entry));
  forEachDefinition(module, clean);
  renumberAddressSpaces(module, isSPIR);
  CORAL_TRY(checkAll(module, checkInstruction));
  CORAL_TRY(forEachKernel(module, adaptParameters));
  placeVariables(module);

  CORAL_TRY(flattenCalls(module, options));
  CORAL_TRY(checkAll(module, checkCallee));
  CORAL_TRY(checkAll(module, checkVariable));
  CORAL_TRY(writeAddressesAtStart(module));
  forEachDefinition(module, expandOperations);
  return inferAddressSpaces(module);
}
