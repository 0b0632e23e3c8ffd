//===- WidenMasks.cpp - Keeps masks unpacked between blocks ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// SSE and AVX compare into, and blend by, whole lanes. But a vector of i1 that
// crosses a block's boundary is packed into the smallest legal vector.

#include "Vectorise.h"

#include "llvm/Pass.h"

using namespace llvm;

namespace coral::cpu {
namespace {

class MaskWidener {
public:
  explicit MaskWidener(unsigned registerBits) : registerBits(registerBits) {}

  void run(Function &function) {
    SmallVector<PHINode *> phis;
    SmallVector<Use *> crossings;
    for (Instruction &mask : instructions(function)) {
      if (!isMask(mask.getType()))
        continue;
      auto *phi = dyn_cast<PHINode>(&mask);
      if (phi)
        phis.push_back(phi);
      for (Use &use : mask.uses()) {
        auto *user = cast<Instruction>(use.getUser());
        if (!isa<PHINode>(user) &&
            (phi || user->getParent() != mask.getParent()))
          crossings.push_back(&use);
      }
    }

    for (PHINode *phi : phis)
      widened[phi] = PHINode::Create(widen(phi->getType()), 2, phi->getName(),
                                     phi->getIterator());
    for (PHINode *phi : phis) {
      auto *wide = cast<PHINode>(widened[phi]);
      for (auto [value, block] : zip(phi->incoming_values(), phi->blocks()))
        wide->addIncoming(wideOf(value, *block), block);
    }
    for (Use *use : crossings) {
      auto *user = cast<Instruction>(use->getUser());
      *use = IRBuilder<>(user).CreateIsNeg(wideOf(*use, *user->getParent()));
    }
    for (PHINode *phi : phis)
      phi->dropAllReferences();
    for (PHINode *phi : phis)
      phi->eraseFromParent();
  }

private:
  static bool isMask(Type *type) {
    auto *vector = dyn_cast<FixedVectorType>(type);
    return vector && vector->getNumElements() > 1 &&
           vector->isIntOrIntVectorTy(1);
  }

  Type *widen(Type *mask) const {
    unsigned lanes = cast<FixedVectorType>(mask)->getNumElements();
    return mask->getWithNewBitWidth(lanes * 64 <= registerBits ? 64 : 32);
  }

  Value *wideOf(Value *mask, BasicBlock &user) {
    Value *&wide = widened[mask];
    if (wide)
      return wide;
    IRBuilder<> builder(user.getParent()->getEntryBlock().getTerminator());
    if (auto *instruction = dyn_cast<Instruction>(mask))
      builder.SetInsertPoint(*instruction->getInsertionPointAfterDef());
    return wide = builder.CreateSExt(mask, widen(mask->getType()));
  }

  unsigned registerBits;
  DenseMap<Value *, Value *> widened;
};

struct WidenMasksPass : FunctionPass {
  explicit WidenMasksPass(unsigned registerBits)
      : FunctionPass(id), registerBits(registerBits) {}

  StringRef getPassName() const override { return "Widen masks"; }
  bool runOnFunction(Function &function) override {
    // AVX-512 has registers for masks.
    if (registerBits >= 512)
      return false;
    MaskWidener(registerBits).run(function);
    return true;
  }

  static inline char id = 0;
  unsigned registerBits;
};

} // namespace

Pass *createWidenMasksPass(unsigned registerBits) {
  return new WidenMasksPass(registerBits);
}

} // namespace coral::cpu
