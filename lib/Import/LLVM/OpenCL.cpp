//===- OpenCL.cpp - OpenCL's ids, memory and sub-groups -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Clang and SPIRV-LLVM-Translator both leave a built-in function as a call of
// its mangled name. One that is not known here stays, and is refused later.

#include "OpenCL.h"
#include "Passes.h"

using namespace llvm;

namespace coral::nvvm {

static std::optional<Builtin> parseBuiltin(CallInst &call) {
  Function *callee = call.getCalledFunction();
  StringRef symbol = callee && callee->isDeclaration() ? callee->getName() : "";
  size_t length;
  if (!symbol.consume_front("_Z") || symbol.consumeInteger(10, length) ||
      length >= symbol.size())
    return std::nullopt;
  // Past pointers, their qualifiers and a vector's length.
  StringRef type = symbol.drop_front(length).ltrim("PKVr");
  while (type.consume_front("U")) {
    size_t qualifier = 0;
    type.consumeInteger(10, qualifier);
    type = type.substr(qualifier).ltrim("KVr");
  }
  if (type.starts_with("Dv"))
    type = type.split('_').second;
  return Builtin{symbol.take_front(length), call.getType(),
                 SmallVector<Value *, 4>(call.args()),
                 type.find_first_of("htjmy") != 0};
}

static Value *readAxis(IRBuilderBase &b, StringRef name, StringRef axis) {
  auto read = [&](StringRef reg) {
    return b.CreateZExt(readRegister(b, reg + "." + axis), b.getInt64Ty());
  };
  if (name == "global_id" || name == "global_size") {
    Value *size = read("ntid");
    if (name == "global_size")
      return b.CreateNUWMul(read("nctaid"), size);
    Value *first = b.CreateNUWMul(read("ctaid"), size);
    return b.CreateNUWAdd(first, read("tid"));
  }
  StringRef reg = StringSwitch<StringRef>(name)
                      .Case("local_id", "tid")
                      .Case("group_id", "ctaid")
                      .Cases({"local_size", "enqueued_local_size"}, "ntid")
                      .Case("num_groups", "nctaid")
                      .Default("");
  return !reg.empty()              ? read(reg)
         : name == "global_offset" ? b.getInt64(0)
                                   : nullptr;
}

static Value *getLocalCount(IRBuilderBase &b) {
  Value *count = b.getInt32(1);
  for (StringRef axis : {"x", "y", "z"})
    count = b.CreateMul(readRegister(b, "ntid." + axis), count);
  return count;
}

/// The last sub-group of a workgroup may be short.
static Value *getSubgroupSize(IRBuilderBase &b) {
  Value *first = b.CreateAnd(getLocalIndex(b), ~31U);
  return b.CreateBinaryIntrinsic(
      Intrinsic::umin, b.CreateSub(getLocalCount(b), first), b.getInt32(32));
}

/// `name` is without "get_".
static Value *readId(IRBuilderBase &b, StringRef name, ArrayRef<Value *> x) {
  if (x.size() == 1 && x[0]->getType()->isIntegerTy(32)) {
    Value *value = b.getInt64(name.ends_with("size") || name == "num_groups");
    for (auto [index, axis] : enumerate(std::array{"x", "y", "z"})) {
      Value *along = readAxis(b, name, axis);
      if (!along)
        return nullptr;
      value =
          b.CreateSelect(b.CreateICmpEQ(x[0], b.getInt32(index)), along, value);
    }
    return value;
  }
  if (name == "global_linear_id") {
    Value *index = readAxis(b, "global_id", "z");
    for (StringRef axis : {"y", "x"}) {
      index = b.CreateMul(index, readAxis(b, "global_size", axis));
      index = b.CreateAdd(index, readAxis(b, "global_id", axis));
    }
    return index;
  }
  if (name == "local_linear_id")
    return getLocalIndex(b);
  if (name == "sub_group_local_id")
    return readRegister(b, "laneid");
  if (name == "sub_group_id")
    return b.CreateLShr(getLocalIndex(b), 5);
  if (name == "sub_group_size")
    return getSubgroupSize(b);
  if (name == "max_sub_group_size")
    return b.getInt32(32);
  if (name == "num_sub_groups" || name == "enqueued_num_sub_groups")
    return b.CreateLShr(b.CreateAdd(getLocalCount(b), b.getInt32(31)), 5);
  return nullptr;
}

static SyncScope::ID getScope(IRBuilderBase &b, StringRef name) {
  return b.getContext().getOrInsertSyncScopeID(name);
}

/// OpenCL 1.2's atomics are relaxed. `name` is without "atomic_".
static Value *lowerAtomic(IRBuilderBase &b, StringRef name,
                          const Builtin &call) {
  using Op = AtomicRMWInst;
  SmallVector<Value *, 4> x = call.arguments;
  bool isExplicit = name.consume_back("_explicit");
  bool isC11 = name.consume_front("fetch_") || name.contains("exchange") ||
               name == "load" || name == "store";
  bool isCompare = name.starts_with("compare_exchange_") || name == "cmpxchg";
  if (name == "inc" || name == "dec") {
    if (!call.result->isIntegerTy())
      return nullptr;
    x.push_back(ConstantInt::get(call.result, 1));
  }
  size_t operands = name == "load" ? 1 : isCompare ? 3 : 2;
  if (x.size() < operands + isExplicit || !x[0]->getType()->isPointerTy())
    return nullptr;
  Type *type = name == "load" ? call.result : x[operands - 1]->getType();
  if (!type->isIntOrPtrTy() && !type->isFloatingPointTy())
    return nullptr;
  AtomicOrdering order =
      !isC11 || (isExplicit &&
                 PatternMatch::match(x[operands], PatternMatch::m_Zero()))
          ? AtomicOrdering::Monotonic
          : AtomicOrdering::SequentiallyConsistent;
  SyncScope::ID scope = getScope(
      b, x[0]->getType()->getPointerAddressSpace() == SharedSpace ? "block"
                                                                  : "device");

  if (name == "load") {
    LoadInst *load = b.CreateLoad(type, x[0]);
    load->setAtomic(order, scope);
    return load;
  }
  if (name == "store" || name == "init") {
    StoreInst *store = b.CreateStore(x[1], x[0]);
    store->setAtomic(order, scope);
    return store;
  }
  if (isCompare) {
    if (isC11 ? !x[1]->getType()->isPointerTy() : x[1]->getType() != type)
      return nullptr;
    Type *bits = b.getIntNTy(
        b.GetInsertBlock()->getDataLayout().getTypeSizeInBits(type));
    Value *expected =
        isC11 ? b.CreateLoad(bits, x[1]) : b.CreateBitOrPointerCast(x[1], bits);
    Value *outcome = b.CreateAtomicCmpXchg(x[0], expected,
                                           b.CreateBitOrPointerCast(x[2], bits),
                                           MaybeAlign(), order, order, scope);
    Value *old = b.CreateExtractValue(outcome, 0);
    if (!isC11)
      return b.CreateBitOrPointerCast(old, type);
    b.CreateStore(old, x[1]);
    return b.CreateExtractValue(outcome, 1);
  }
  auto choose = [&](Op::BinOp onSigned, Op::BinOp onUnsigned,
                    Op::BinOp onFloats) {
    return !type->isIntegerTy() ? onFloats
           : call.isSigned      ? onSigned
                                : onUnsigned;
  };
  constexpr Op::BinOp none = Op::BAD_BINOP;
  Op::BinOp operation =
      StringSwitch<Op::BinOp>(name)
          .Cases({"add", "inc"}, choose(Op::Add, Op::Add, Op::FAdd))
          .Cases({"sub", "dec"}, choose(Op::Sub, Op::Sub, Op::FSub))
          .Case("min", choose(Op::Min, Op::UMin, Op::FMin))
          .Case("max", choose(Op::Max, Op::UMax, Op::FMax))
          .Case("and", choose(Op::And, Op::And, none))
          .Case("or", choose(Op::Or, Op::Or, none))
          .Case("xor", choose(Op::Xor, Op::Xor, none))
          .Cases({"xchg", "exchange"}, Op::Xchg)
          .Default(none);
  return operation == none ? nullptr
                           : b.CreateAtomicRMW(operation, x[0], x[1],
                                               MaybeAlign(), order, scope);
}

/// vloadN, vstoreN, and their forms for f16 that round to nearest.
static Value *lowerVectorAccess(IRBuilderBase &b, const Builtin &call) {
  StringRef name = call.name;
  bool stores = name.consume_front("vstore");
  ArrayRef<Value *> x = call.arguments;
  if ((!stores && !name.consume_front("vload")) || x.size() != 2U + stores)
    return nullptr;
  bool isHalf = name.consume_front("_half");
  name.consume_back("_rte");
  Type *type = stores ? x[0]->getType() : call.result;
  Value *index = x[stores], *base = x.back();
  if (!all_of(name, isDigit) || !base->getType()->isPointerTy() ||
      !index->getType()->isIntegerTy() ||
      !(type->isFPOrFPVectorTy() || (!isHalf && type->isIntOrIntVectorTy())))
    return nullptr;
  Type *held = isHalf ? type->getWithNewType(b.getHalfTy()) : type;
  Value *address = b.CreateGEP(
      ArrayType::get(b.getInt8Ty(), held->getPrimitiveSizeInBits() / 8), base,
      index);
  Align align = b.GetInsertBlock()->getDataLayout().getABITypeAlign(
      held->getScalarType());
  if (stores)
    return b.CreateAlignedStore(b.CreateFPTrunc(x[0], held), address, align);
  return b.CreateFPExt(b.CreateAlignedLoad(held, address, align), type);
}

static Value *lowerBarrier(IRBuilderBase &b, StringRef name) {
  if (name == "barrier" || name == "work_group_barrier")
    return b.CreateIntrinsic(Intrinsic::nvvm_barrier_cta_sync_aligned_all,
                             b.getInt32(0));
  if (name == "sub_group_barrier")
    return b.CreateIntrinsic(Intrinsic::nvvm_bar_warp_sync,
                             b.getInt32(UINT32_MAX));
  if (name.ends_with("mem_fence") || name == "atomic_work_item_fence")
    return b.CreateFence(AtomicOrdering::SequentiallyConsistent,
                         getScope(b, "device"));
  return nullptr;
}

static Value *lowerBuiltin(IRBuilderBase &b, const Builtin &call) {
  StringRef name = call.name;
  if (Value *barrier = lowerBarrier(b, name))
    return barrier;
  if (name.consume_front("get_")) {
    Value *id =
        call.result->isIntegerTy() ? readId(b, name, call.arguments) : nullptr;
    return id ? b.CreateZExtOrTrunc(id, call.result) : nullptr;
  }
  if (name.consume_front("atomic_") || name.consume_front("atom_"))
    return lowerAtomic(b, name, call);
  if (Value *access = lowerVectorAccess(b, call))
    return access;
  return computeBuiltin(b, call);
}

void lowerOpenCLBuiltins(Function &function) {
  rewriteInstructions(
      function, [](IRBuilderBase &b, Instruction &inst) -> Value * {
        auto *call = dyn_cast<CallInst>(&inst);
        std::optional<Builtin> builtin =
            call ? parseBuiltin(*call) : std::nullopt;
        Value *value = builtin ? lowerBuiltin(b, *builtin) : nullptr;
        return value && value->getType() == inst.getType() ? value : nullptr;
      });
}

} // namespace coral::nvvm
