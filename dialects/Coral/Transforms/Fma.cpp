//===- Fma.cpp - Contraction of products and sums -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The rules are in docs/fma.md. What `auto` guarantees is that the program
// never sees one product both rounded and unrounded, and that the error-free
// transforms, which subtract a product from a sum that holds it, stay exact.
//
//===----------------------------------------------------------------------===//

#include "InPlace.h"
#include "coral/Dialect/Transforms.h"

using namespace mlir;

namespace coral::ir {
namespace {

/// The limits of the rule for products with several uses.
constexpr unsigned maxSharingSums = 8;
constexpr unsigned maxFeedingDistance = 4;

bool isSum(Operation *op) {
  return isa_and_nonnull<arith::AddFOp, arith::SubFOp>(op);
}

/// A product as an operand of a sum, seen through negations.
struct Term {
  arith::MulFOp product;
  bool isNegated = false;
};

Term getTerm(Value value) {
  bool isNegated = false;
  while (auto negation = value.getDefiningOp<arith::NegFOp>()) {
    value = negation.getOperand();
    isNegated = !isNegated;
  }
  return {value.getDefiningOp<arith::MulFOp>(), isNegated};
}

/// The uses of a product, seen through negations.
SmallVector<OpOperand *> getUses(arith::MulFOp product) {
  SmallVector<OpOperand *> uses;
  SmallVector<Value> pending{product};
  while (!pending.empty()) {
    for (OpOperand &use : pending.pop_back_val().getUses()) {
      if (auto negation = dyn_cast<arith::NegFOp>(use.getOwner()))
        pending.push_back(negation);
      else
        uses.push_back(&use);
    }
  }
  return uses;
}

/// Whether `value` is one of `sums`, or is a few sums and negations from one.
bool isFedBy(Value value, const SmallPtrSetImpl<Operation *> &sums,
             unsigned distance = 0) {
  Operation *op = value.getDefiningOp();
  if (!isSum(op) && !isa_and_nonnull<arith::NegFOp>(op))
    return false;
  return sums.contains(op) ||
         (distance < maxFeedingDistance && llvm::any_of(
                                               op->getOperands(),
                                               [&](Value operand) {
                                                 return isFedBy(operand, sums,
                                                                distance + 1);
                                               }));
}

class Contractor {
public:
  Contractor(FmaPolicy fallback, bool assumeContract)
      : fallback(fallback), assumeContract(assumeContract) {}

  bool run(Operation *function);

private:
  FmaPolicy getPolicy(Operation *op) const;
  bool mayContract(Operation *product, Operation *sum) const;
  void chooseOwnProduct(Operation *sum);
  void chooseSharedProduct(arith::MulFOp product);
  void chooseAnyProduct(Operation *sum);

  FmaPolicy fallback;
  bool assumeContract;
  DenseSet<Operation *> usedOnce;
  /// For each sum, the number of the operand whose product it absorbs.
  llvm::MapVector<Operation *, unsigned> choices;
};

FmaPolicy Contractor::getPolicy(Operation *op) const {
  arith::FastMathFlags flags =
      cast<arith::ArithFastMathInterface>(op).getFastMathFlagsAttr().getValue();
  if (!assumeContract &&
      !bitEnumContainsAll(flags, arith::FastMathFlags::contract))
    return FmaPolicy::Separate;
  return getFmaPolicy(op).value_or(fallback);
}

bool Contractor::mayContract(Operation *product, Operation *sum) const {
  return product && isSum(sum) && getPolicy(product) != FmaPolicy::Separate &&
         getPolicy(sum) != FmaPolicy::Separate;
}

void Contractor::chooseOwnProduct(Operation *sum) {
  for (unsigned side : {0, 1}) {
    Operation *product = getTerm(sum->getOperand(side)).product;
    if (mayContract(product, sum) && usedOnce.contains(product))
      choices.try_emplace(sum, side);
  }
}

void Contractor::chooseSharedProduct(arith::MulFOp product) {
  SmallVector<OpOperand *> uses = getUses(product);
  if (uses.size() > maxSharingSums)
    return;
  SmallPtrSet<Operation *, maxSharingSums> sums;
  for (OpOperand *use : uses) {
    Operation *sum = use->getOwner();
    if (!mayContract(product, sum) || choices.contains(sum) ||
        !sums.insert(sum).second)
      return;
  }
  for (OpOperand *use : uses)
    if (isFedBy(use->getOwner()->getOperand(1 - use->getOperandNumber()), sums))
      return;
  for (OpOperand *use : uses)
    choices.try_emplace(use->getOwner(), use->getOperandNumber());
}

void Contractor::chooseAnyProduct(Operation *sum) {
  for (unsigned side : {0, 1}) {
    Operation *product = getTerm(sum->getOperand(side)).product;
    if (product && getPolicy(product) == FmaPolicy::Fused &&
        getPolicy(sum) == FmaPolicy::Fused)
      choices.try_emplace(sum, side);
  }
}

void contract(Operation *sum, unsigned side) {
  OpBuilder b(sum);
  Location loc = sum->getLoc();
  auto [product, isNegated] = getTerm(sum->getOperand(side));
  bool subtracts = isa<arith::SubFOp>(sum);
  Value factor = product.getLhs(), addend = sum->getOperand(1 - side);
  if (isNegated != (subtracts && side == 1))
    factor = arith::NegFOp::create(b, loc, factor);
  if (subtracts && side == 0)
    addend = arith::NegFOp::create(b, loc, addend);
  auto fma =
      mlir::math::FmaOp::create(b, loc, factor, product.getRhs(), addend);
  if (hasNativeF64(sum) || hasNativeF64(product))
    setNativeF64(fma);
  sum->replaceAllUsesWith(fma);
  sum->erase();
}

bool Contractor::run(Operation *function) {
  SmallVector<Operation *> sums;
  SmallVector<arith::MulFOp> shared;
  function->walk([&](Operation *op) {
    if (isSum(op))
      sums.push_back(op);
    else if (auto product = dyn_cast<arith::MulFOp>(op);
             product && getUses(product).size() == 1)
      usedOnce.insert(product);
    else if (product)
      shared.push_back(product);
  });
  for (Operation *sum : sums)
    chooseOwnProduct(sum);
  for (arith::MulFOp product : shared)
    chooseSharedProduct(product);
  for (Operation *sum : sums)
    chooseAnyProduct(sum);

  for (auto [sum, side] : choices)
    contract(sum, side);
  return !choices.empty();
}

} // namespace

bool contractInPlace(Operation *function, FmaPolicy policy,
                     bool assumeContract) {
  return Contractor(getFmaPolicy(function).value_or(policy), assumeContract)
      .run(function);
}

void contractFma(func::FuncOp function, FmaPolicy policy) {
  if (contractInPlace(function, policy, /*assumeContract=*/false))
    eraseDeadCode(function);
}

} // namespace coral::ir
