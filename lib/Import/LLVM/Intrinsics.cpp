//===- Intrinsics.cpp - Intrinsics that the waist lacks -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Those that only compute a value are left to the PTX importer, which knows the
// instructions that they stand for.

#include "Passes.h"
#include "coral/Debug/Calls.h"

using namespace llvm;

namespace coral::nvvm {

/// Answers as for an sm_90 that keeps subnormal numbers.
static Value *reflect(IRBuilderBase &b, CallInst &call) {
  StringRef question;
  if (call.arg_size() != 1 || !call.getType()->isIntegerTy(32) ||
      !getConstantStringInfo(call.getArgOperand(0)->stripPointerCasts(),
                             question))
    return nullptr;
  return b.getInt32(question == "__CUDA_ARCH" ? 900
                                              : question == "__CUDA_PREC_SQRT");
}

/// For "atomic.add.gen.i.cta" and its kin.
static Value *lowerScopedAtomic(IRBuilderBase &b, CallInst &call,
                                StringRef name) {
  using Op = AtomicRMWInst;
  constexpr auto relaxed = AtomicOrdering::Monotonic;
  SyncScope::ID scope = b.getContext().getOrInsertSyncScopeID(
      name.contains(".cta") ? "block" : "");
  Value *address = call.getArgOperand(0), *value = call.getArgOperand(1);
  StringRef operation = name.split('.').first;
  if (operation == "cas")
    return b.CreateExtractValue(
        b.CreateAtomicCmpXchg(address, value, call.getArgOperand(2),
                              MaybeAlign(), relaxed, relaxed, scope),
        0);
  return b.CreateAtomicRMW(
      StringSwitch<Op::BinOp>(operation)
          .Case("add", value->getType()->isIntegerTy() ? Op::Add : Op::FAdd)
          .Case("and", Op::And)
          .Case("or", Op::Or)
          .Case("xor", Op::Xor)
          .Case("min", Op::Min)
          .Case("max", Op::Max)
          .Case("inc", Op::UIncWrap)
          .Case("dec", Op::UDecWrap)
          .Default(Op::Xchg),
      address, value, MaybeAlign(), relaxed, scope);
}

/// Counts the votes in workgroup memory. The first barrier waits for those who
/// still read the previous count.
static Value *lowerBarrierVote(IRBuilderBase &b, CallInst &call,
                               StringRef name) {
  Module &module = *call.getModule();
  constexpr StringRef symbol = "barrier.votes";
  GlobalVariable *votes = module.getOrInsertGlobal(symbol, b.getInt32Ty(), [&] {
    return new GlobalVariable(module, b.getInt32Ty(), false,
                              GlobalValue::InternalLinkage,
                              UndefValue::get(b.getInt32Ty()), symbol, nullptr,
                              GlobalValue::NotThreadLocal, SharedSpace);
  });
  SyncScope::ID block = b.getContext().getOrInsertSyncScopeID("block");
  auto wait = [&] {
    b.CreateIntrinsic(name.contains("aligned")
                          ? Intrinsic::nvvm_barrier_cta_sync_aligned_all
                          : Intrinsic::nvvm_barrier_cta_sync_all,
                      b.getInt32(0));
  };
  bool wantsAll = name.starts_with("and");
  Value *vote = b.CreateXor(call.getArgOperand(1), wantsAll);
  wait();
  b.CreateStore(b.getInt32(0), votes)
      ->setAtomic(AtomicOrdering::Monotonic, block);
  wait();
  b.CreateAtomicRMW(AtomicRMWInst::Add, votes,
                    b.CreateZExt(vote, b.getInt32Ty()), MaybeAlign(),
                    AtomicOrdering::Monotonic, block);
  wait();
  Value *count = b.CreateLoad(b.getInt32Ty(), votes);
  return name.starts_with("popc") ? count
         : wantsAll               ? b.CreateIsNull(count)
                                  : b.CreateIsNotNull(count);
}

Value *readRegister(IRBuilderBase &b, const Twine &name) {
  return b.CreateIntrinsic(
      Intrinsic::lookupIntrinsicID(("llvm.nvvm.read.ptx.sreg." + name).str()),
      {});
}

Value *getLocalIndex(IRBuilderBase &b) {
  Value *index = readRegister(b, "tid.z");
  for (StringRef axis : {"y", "x"}) {
    index = b.CreateMul(index, readRegister(b, "ntid." + axis));
    index = b.CreateAdd(index, readRegister(b, "tid." + axis));
  }
  return index;
}

static Value *lowerNVVM(IRBuilderBase &b, CallInst &call, StringRef name) {
  if (name.consume_front("atomic."))
    return lowerScopedAtomic(b, call, name);
  if (name.ends_with(".all") && name.consume_front("barrier.cta.red."))
    return lowerBarrierVote(b, call, name);
  if (name.consume_front("membar."))
    return b.CreateFence(
        AtomicOrdering::SequentiallyConsistent,
        b.getContext().getOrInsertSyncScopeID(name == "cta"  ? "block"
                                              : name == "gl" ? "device"
                                                             : ""));
  if (name.starts_with("ldu.global."))
    return b.CreateLoad(call.getType(), call.getArgOperand(0));
  if (is_contained({"vote.all", "vote.any", "vote.ballot"}, name))
    return b.CreateIntrinsic(
        Intrinsic::lookupIntrinsicID(("llvm.nvvm." + name + ".sync").str()),
        {b.CreateIntrinsic(Intrinsic::nvvm_activemask, {}),
         call.getArgOperand(0)});
  // Hints, a sleep that may take no time, and a signal that a block's end gives
  // anyway.
  if (name.starts_with("prefetch") || name == "nanosleep" ||
      name == "griddepcontrol.launch.dependents")
    return &call;

  switch (call.getIntrinsicID()) {
  case Intrinsic::nvvm_barrier_cta_sync_aligned_all:
  case Intrinsic::nvvm_barrier_cta_sync_all:
    // All invocations wait, so no other barrier is in use meanwhile.
    call.setArgOperand(0, b.getInt32(0));
    return nullptr;
  case Intrinsic::nvvm_reflect:
    return reflect(b, call);
  case Intrinsic::nvvm_read_ptx_sreg_warpsize:
    return b.getInt32(32);
  case Intrinsic::nvvm_read_ptx_sreg_warpid:
    return b.CreateLShr(getLocalIndex(b), 5);
  case Intrinsic::nvvm_read_ptx_sreg_nwarpid:
    return b.getInt32(64);
  default:
    return nullptr;
  }
}

static Value *lowerCall(IRBuilderBase &b, Instruction &inst) {
  auto *call = dyn_cast<CallInst>(&inst);
  Function *callee = call ? call->getCalledFunction() : nullptr;
  if (!callee)
    return nullptr;
  StringRef name = callee->getName();
  if (name == "__nvvm_reflect" || name == "__nvvm_reflect_ocl")
    return reflect(b, *call);
  switch (call->getIntrinsicID()) {
  case Intrinsic::not_intrinsic:
    return nullptr;
  // These hints would keep accesses from being merged.
  case Intrinsic::experimental_noalias_scope_decl:
  case Intrinsic::prefetch:
  case Intrinsic::donothing:
  case Intrinsic::invariant_end:
    return call;
  case Intrinsic::invariant_start:
    return PoisonValue::get(call->getType());
  case Intrinsic::debugtrap:
  case Intrinsic::ubsantrap:
    return b.CreateIntrinsic(Intrinsic::trap, {});
  case Intrinsic::readcyclecounter:
    return readRegister(b, "clock64");
  case Intrinsic::ptrmask: {
    Value *pointer = call->getArgOperand(0), *mask = call->getArgOperand(1);
    Value *bits = b.CreatePtrToInt(pointer, mask->getType());
    return b.CreatePtrAdd(pointer, b.CreateSub(b.CreateAnd(bits, mask), bits));
  }
  default:
    return name.consume_front("llvm.nvvm.") ? lowerNVVM(b, *call, name)
                                            : nullptr;
  }
}

/// Where the invocation ends if `inst` makes it end, else null. A failed
/// assertion is reported through the log, so it needs no trap.
static Instruction *findExit(Instruction &inst) {
  auto *call = dyn_cast<CallInst>(&inst);
  Function *callee = call ? call->getCalledFunction() : nullptr;
  if (!callee || !callee->isDeclaration())
    return nullptr;
  if (!debug::isAssertionFailure(callee->getName()))
    return callee->getIntrinsicID() == Intrinsic::nvvm_exit ? call : nullptr;
  call->removeFnAttr(Attribute::NoReturn);
  callee->removeFnAttr(Attribute::NoReturn);
  return call->getNextNode();
}

/// After inlining, only kernels exit.
static void lowerExits(Function &kernel) {
  for (BasicBlock &block : kernel)
    for (Instruction &inst : block)
      if (Instruction *exit = findExit(inst)) {
        changeToUnreachable(exit);
        ReplaceInstWithInst(block.getTerminator(),
                            ReturnInst::Create(kernel.getContext()));
        break;
      }
  kernel.removeFnAttr(Attribute::NoReturn);
}

/// Until such a wait ends, an earlier grid may still write what is read-only to
/// this one, so no load may move ahead of it.
static void respectGridWaits(Function &function) {
  if (none_of(instructions(function), [](Instruction &inst) {
        auto *call = dyn_cast<CallInst>(&inst);
        return call &&
               call->getIntrinsicID() == Intrinsic::nvvm_griddepcontrol_wait;
      }))
    return;
  for (Argument &argument : function.args())
    argument.removeAttr(Attribute::NoAlias);
  for (Instruction &inst : instructions(function))
    for (unsigned kind :
         {LLVMContext::MD_invariant_load, LLVMContext::MD_noalias})
      inst.setMetadata(kind, nullptr);
}

void lowerIntrinsics(Function &function) {
  rewriteInstructions(function, lowerCall);
  respectGridWaits(function);
  if (isKernel(function))
    lowerExits(function);
}

} // namespace coral::nvvm
