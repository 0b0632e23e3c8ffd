//===- RecoverPointers.cpp - Pointers from PTX's integer addresses --------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// PTX computes addresses as integers, which hides from LLVM what they point to.
// Where an address is a pointer plus terms that come from no pointer, it
// becomes a `getelementptr`. Local arrays can then turn into registers, shared
// variables are told apart, and neighbouring accesses merge. Any other address
// keeps its `inttoptr`, which is slower but always right.

#include "Emitter.h"

#include "coral/Optimizer/MemoryAccess.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace coral::ptx {
namespace {

/// What an integer has of the pointers that were turned into integers.
enum class Content : uint8_t { Nothing, OnePointer, Mixed };

/// Sums in shared memory wrap at 32 bits, which pointers need not do, so there
/// the terms gather in an i32 `offset`. Elsewhere that is null.
struct Place {
  Value *base = nullptr;
  Value *offset = nullptr;
};

class Recovery {
public:
  explicit Recovery(Function &function) : function(function) { findContents(); }

  void run(ArrayRef<IntToPtrInst *> casts);

private:
  /// Bounds the recursion. A longer chain starts anew at an `inttoptr`.
  static constexpr unsigned deepest = 256;

  Content computeContent(Instruction &inst) const;
  void findContents();
  /// Which operand of a sum is the pointer.
  std::optional<unsigned> findBase(Instruction &sum) const;
  Place trace(Value *address, PointerType *type, unsigned depth);
  Place traceInstruction(Instruction &inst, PointerType *type, unsigned depth);
  Place tracePhi(PHINode &phi, PointerType *type, unsigned depth);
  Place startAt(Value *address, PointerType *type);

  Function &function;
  DenseMap<Value *, Content> contents;
  DenseMap<std::pair<Value *, Type *>, Place> places;
  /// The integers that a new pointer equals.
  MapVector<Instruction *, Value *> superseded;
};

} // namespace

static bool isShared(Type *type) {
  return type->getPointerAddressSpace() == SharedSpace;
}

static bool isSum(Instruction &inst) {
  const APInt *bits;
  return inst.getOpcode() == Instruction::Add ||
         (match(&inst, m_Or(m_Value(), m_APInt(bits))) &&
          MaskedValueIsZero(inst.getOperand(0), *bits, inst.getDataLayout()));
}

Content Recovery::computeContent(Instruction &inst) const {
  auto of = [&](unsigned index) {
    return contents.lookup(inst.getOperand(index));
  };
  Content most = Content::Nothing;
  for (Value *operand : inst.operands())
    most = std::max(most, contents.lookup(operand));
  bool keepsPointer =
      llvm::isa<PHINode, SelectInst, TruncInst, ZExtInst>(inst) ||
      (inst.getOpcode() == Instruction::Sub && of(1) == Content::Nothing) ||
      (isSum(inst) && std::min(of(0), of(1)) == Content::Nothing);
  return keepsPointer || most == Content::Nothing ? most : Content::Mixed;
}

void Recovery::findContents() {
  SmallVector<Instruction *> changed;
  for (Instruction &inst : instructions(function))
    if (llvm::isa<PtrToIntInst>(inst))
      contents[changed.emplace_back(&inst)] = Content::OnePointer;
  while (!changed.empty())
    for (User *user : changed.pop_back_val()->users()) {
      auto *inst = cast<Instruction>(user);
      if (inst->getType()->isVoidTy() || llvm::isa<CmpInst, IntToPtrInst>(inst))
        continue;
      if (Content content = computeContent(*inst);
          content > contents.lookup(inst))
        contents[changed.emplace_back(inst)] = content;
    }
}

/// Whether a value is made as an index is, and so cannot be a pointer that came
/// from a parameter or from memory. A rounded address is a scaled quotient.
static bool isScaledIndex(Value *value, unsigned depth = 0) {
  Value *a, *b;
  if (match(value, m_CombineOr(m_Mul(m_Value(a), m_Value()),
                               m_Shl(m_Value(a), m_Value()))))
    return !match(a, m_CombineOr(m_Shr(m_Value(), m_Value()),
                                 m_IDiv(m_Value(), m_Value())));
  if (match(value, m_CombineOr(m_Add(m_Value(a), m_Value(b)),
                               m_Sub(m_Value(a), m_Value(b)))))
    return depth < 3 && isScaledIndex(a, depth + 1) &&
           isScaledIndex(b, depth + 1);
  return llvm::isa<ConstantInt, ZExtInst, SExtInst>(value);
}

std::optional<unsigned> Recovery::findBase(Instruction &sum) const {
  bool isDifference = sum.getOpcode() == Instruction::Sub;
  if (!isDifference && !isSum(sum))
    return std::nullopt;
  for (unsigned side = 0; side < (isDifference ? 1 : 2); ++side)
    if (contents.lookup(&sum) == Content::OnePointer
            ? contents.lookup(sum.getOperand(side)) == Content::OnePointer
            : isScaledIndex(sum.getOperand(1 - side)))
      return side;
  return std::nullopt;
}

/// The host has no address of shared or local memory to pass.
static bool isFromHost(Value *address, Function &function) {
  if (auto *load = dyn_cast<LoadInst>(address)) {
    auto *block =
        dyn_cast<Argument>(getUnderlyingObject(load->getPointerOperand()));
    address = block && block->hasByValAttr() ? block : address;
  }
  return llvm::isa<Argument>(address) &&
         function.getCallingConv() == CallingConv::PTX_Kernel;
}

Place Recovery::startAt(Value *address, PointerType *type) {
  IRBuilder<> b(function.getContext());
  if (auto *inst = dyn_cast<Instruction>(address))
    b.SetInsertPoint(*inst->getInsertionPointAfterDef());
  else
    b.SetInsertPointPastAllocas(&function);
  Value *offset = isShared(type) ? b.getInt32(0) : nullptr;
  // A register that is unwritten on some path.
  if (match(address, m_Freeze(m_Poison())))
    return {UndefValue::get(type), offset};
  if (auto *cast = dyn_cast<PtrToIntInst>(address)) {
    unsigned from = cast->getPointerAddressSpace(),
             to = type->getAddressSpace();
    if (from == to || std::max(from, to) == GlobalSpace)
      return {b.CreateAddrSpaceCast(cast->getPointerOperand(), type), offset};
  }
  bool isGlobal =
      type->getAddressSpace() == PrivateSpace && isFromHost(address, function);
  return {
      b.CreateAddrSpaceCast(
          b.CreateIntToPtr(address, isGlobal ? b.getPtrTy(GlobalSpace) : type),
          type),
      offset};
}

Place Recovery::tracePhi(PHINode &phi, PointerType *type, unsigned depth) {
  IRBuilder<> b(&phi);
  PHINode *base = b.CreatePHI(type, phi.getNumIncomingValues());
  PHINode *offset =
      isShared(type) ? b.CreatePHI(b.getInt32Ty(), phi.getNumIncomingValues())
                     : nullptr;
  places[{&phi, type}] = {base, offset};
  for (auto [value, block] : zip(phi.incoming_values(), phi.blocks())) {
    Place incoming = trace(value, type, depth + 1);
    base->addIncoming(incoming.base, block);
    if (offset)
      offset->addIncoming(incoming.offset, block);
  }
  return {base, offset};
}

Place Recovery::traceInstruction(Instruction &inst, PointerType *type,
                                 unsigned depth) {
  auto traceOperand = [&](unsigned index) {
    return trace(inst.getOperand(index), type, depth + 1);
  };
  if (auto *phi = dyn_cast<PHINode>(&inst))
    return tracePhi(*phi, type, depth);
  if (isShared(type) && llvm::isa<TruncInst, ZExtInst>(inst) &&
      inst.getOperand(0)->getType()->getScalarSizeInBits() >= 32)
    return traceOperand(0);

  IRBuilder<> b(&inst);
  if (llvm::isa<SelectInst>(inst)) {
    Place x = traceOperand(1), y = traceOperand(2);
    auto choose = [&](Value *a, Value *other) {
      return a == other ? a : b.CreateSelect(inst.getOperand(0), a, other);
    };
    return {choose(x.base, y.base), choose(x.offset, y.offset)};
  }
  std::optional<unsigned> side = findBase(inst);
  if (!side)
    return {};
  Place place = traceOperand(*side);
  Value *term = inst.getOperand(1 - *side);
  if (inst.getOpcode() == Instruction::Sub)
    term = b.CreateNeg(term);
  if (place.offset)
    return {place.base,
            b.CreateAdd(place.offset, b.CreateTrunc(term, b.getInt32Ty()))};
  return {b.CreatePtrAdd(place.base, term)};
}

Place Recovery::trace(Value *address, PointerType *type, unsigned depth) {
  if (auto found = places.find({address, type}); found != places.end())
    return found->second;
  auto *inst = dyn_cast<Instruction>(address);
  Content content = contents.lookup(address);
  // A small integer may be a shared address too, so there only names count.
  bool isTraceable = content == Content::OnePointer ||
                     (content == Content::Nothing && !isShared(type));
  Place place = inst && isTraceable && depth < deepest
                    ? traceInstruction(*inst, type, depth)
                    : Place();
  if (!place.base)
    place = startAt(address, type);
  else if (!place.offset)
    superseded.try_emplace(inst, place.base);
  return places[{address, type}] = place;
}

void Recovery::run(ArrayRef<IntToPtrInst *> casts) {
  SmallVector<WeakTrackingVH> pointers;
  for (IntToPtrInst *cast : casts) {
    Place place =
        trace(cast->getOperand(0), llvm::cast<PointerType>(cast->getType()), 0);
    pointers.push_back(
        place.offset ? IRBuilder<>(cast).CreatePtrAdd(place.base, place.offset)
                     : place.base);
  }
  for (auto [cast, pointer] : zip(casts, pointers))
    cast->replaceAllUsesWith(pointer);
  // Else a loop that compares addresses would step each one twice.
  for (auto [integer, pointer] : superseded) {
    IRBuilder<> b(integer);
    b.SetInsertPoint(*integer->getInsertionPointAfterDef());
    integer->replaceAllUsesWith(b.CreatePtrToInt(pointer, integer->getType()));
  }
}

void recoverPointers(Function &function, ArrayRef<IntToPtrInst *> casts) {
  Recovery(function).run(casts);
}

} // namespace coral::ptx
