//===- Scalars.cpp - Arithmetic on the bits of one value ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Integers are exact. Floats only have to give plausible indices and branches.

#include "Trial/Scalars.h"
#include "coral/ISA/Half.h"

#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace coral::explain {

static unsigned getBits(Type *type) {
  unsigned bits = type->getScalarSizeInBits();
  return bits && bits < 64 ? bits : 64;
}

uint64_t getMask(Type *type) {
  return maskTrailingOnes<uint64_t>(getBits(type));
}

int64_t toSigned(uint64_t bits, Type *type) {
  return SignExtend64(bits, getBits(type));
}

double toDouble(uint64_t bits, Type *type) {
  if (type->isFloatTy())
    return std::bit_cast<float>(uint32_t(bits));
  return type->isDoubleTy() ? std::bit_cast<double>(bits)
                            : isa::halfToDouble(bits);
}

uint64_t fromDouble(double value, Type *type) {
  if (type->isFloatTy())
    return std::bit_cast<uint32_t>(float(value));
  return type->isDoubleTy() ? std::bit_cast<uint64_t>(value)
                            : isa::doubleToHalf(value);
}

uint64_t scramble(uint64_t seed) {
  seed = (seed ^ seed >> 31 ^ 0x2545f491) * 0x9e3779b97f4a7c15;
  seed = (seed ^ seed >> 29) * 0xd1342543de82ef95;
  return seed ^ seed >> 32;
}

uint64_t inventData(Type *type, uint64_t seed) {
  constexpr unsigned choices = 256;
  uint64_t choice = scramble(seed) % choices;
  if (type->isFloatingPointTy())
    return fromDouble((2 * double(choice) + 1) / choices - 1, type);
  return choice & getMask(type);
}

static ScalarOperation getIntegerOperation(unsigned opcode, unsigned bits) {
  using Op = Instruction;
  using U = uint64_t;
  auto sign = [bits](U a) { return SignExtend64(a, bits); };
  switch (opcode) {
  case Op::Add:
    return [](U a, U b, U) { return a + b; };
  case Op::Sub:
    return [](U a, U b, U) { return a - b; };
  case Op::Mul:
    return [](U a, U b, U) { return a * b; };
  case Op::UDiv:
    return [](U a, U b, U) { return b ? a / b : 0; };
  case Op::URem:
    return [](U a, U b, U) { return b ? a % b : 0; };
  case Op::SDiv:
    return [=](U a, U b, U) -> U {
      return !b || sign(b) == -1 ? -a : sign(a) / sign(b);
    };
  case Op::SRem:
    return [=](U a, U b, U) -> U {
      return !b || sign(b) == -1 ? 0 : sign(a) % sign(b);
    };
  case Op::Shl:
    return [=](U a, U b, U) { return b < bits ? a << b : 0; };
  case Op::LShr:
    return [=](U a, U b, U) { return b < bits ? a >> b : 0; };
  case Op::AShr:
    return [=](U a, U b, U) -> U { return sign(a) >> std::min<U>(b, 63); };
  case Op::And:
    return [](U a, U b, U) { return a & b; };
  case Op::Or:
    return [](U a, U b, U) { return a | b; };
  case Op::Xor:
    return [](U a, U b, U) { return a ^ b; };
  default:
    return nullptr;
  }
}

static ScalarOperation getIntegerIntrinsic(Intrinsic::ID id, unsigned bits) {
  using U = uint64_t;
  auto sign = [bits](U a) { return SignExtend64(a, bits); };
  switch (id) {
  case Intrinsic::umin:
    return [](U a, U b, U) { return std::min(a, b); };
  case Intrinsic::umax:
    return [](U a, U b, U) { return std::max(a, b); };
  case Intrinsic::smin:
    return [=](U a, U b, U) { return sign(a) < sign(b) ? a : b; };
  case Intrinsic::smax:
    return [=](U a, U b, U) { return sign(a) < sign(b) ? b : a; };
  case Intrinsic::usub_sat:
    return [](U a, U b, U) { return a < b ? 0 : a - b; };
  case Intrinsic::abs:
    return [=](U a, U, U) { return sign(a) < 0 ? -a : a; };
  case Intrinsic::ctpop:
    return [](U a, U, U) -> U { return std::popcount(a); };
  case Intrinsic::ctlz:
    return [=](U a, U, U) -> U { return bits - std::bit_width(a); };
  case Intrinsic::cttz:
    return [=](U a, U, U) -> U { return a ? std::countr_zero(a) : bits; };
  case Intrinsic::bitreverse:
    return [=](U a, U, U) { return reverseBits(a) >> (64 - bits); };
  case Intrinsic::fshl:
    return [=](U a, U b, U c) {
      return c % bits ? a << c % bits | b >> (bits - c % bits) : a;
    };
  case Intrinsic::fshr:
    return [=](U a, U b, U c) {
      return c % bits ? a << (bits - c % bits) | b >> c % bits : b;
    };
  default:
    return nullptr;
  }
}

using FloatOperation = double (*)(double, double, double);

static FloatOperation getFloatOperation(unsigned opcode) {
  using Op = Instruction;
  using D = double;
  switch (opcode) {
  case Op::FAdd:
    return [](D a, D b, D) { return a + b; };
  case Op::FSub:
    return [](D a, D b, D) { return a - b; };
  case Op::FMul:
    return [](D a, D b, D) { return a * b; };
  case Op::FDiv:
    return [](D a, D b, D) { return a / b; };
  case Op::FNeg:
    return [](D a, D, D) { return -a; };
  case Op::FPExt:
  case Op::FPTrunc:
    return [](D a, D, D) { return a; };
  default:
    return nullptr;
  }
}

static FloatOperation getFloatIntrinsic(Intrinsic::ID id) {
  using D = double;
  switch (id) {
  case Intrinsic::fma:
    return [](D a, D b, D c) { return a * b + c; };
  case Intrinsic::fabs:
    return [](D a, D, D) { return std::abs(a); };
  case Intrinsic::floor:
    return [](D a, D, D) { return std::floor(a); };
  case Intrinsic::ceil:
    return [](D a, D, D) { return std::ceil(a); };
  case Intrinsic::trunc:
    return [](D a, D, D) { return std::trunc(a); };
  case Intrinsic::roundeven:
    return [](D a, D, D) { return std::nearbyint(a); };
  case Intrinsic::sqrt:
  case Intrinsic::nvvm_sqrt_approx_ftz_f:
    return [](D a, D, D) { return std::sqrt(a); };
  case Intrinsic::nvvm_rcp_approx_ftz_f:
    return [](D a, D, D) { return 1 / a; };
  case Intrinsic::minnum:
  case Intrinsic::minimumnum:
    return [](D a, D b, D) { return std::fmin(a, b); };
  case Intrinsic::maxnum:
  case Intrinsic::maximumnum:
    return [](D a, D b, D) { return std::fmax(a, b); };
  default:
    return nullptr;
  }
}

static ScalarOperation getComparison(CmpInst::Predicate predicate, Type *type) {
  using U = uint64_t;
  if (CmpInst::isFPPredicate(predicate))
    // The predicate's bits say which of the four orders it accepts.
    return [=](U a, U b, U) -> U {
      double x = toDouble(a, type), y = toDouble(b, type);
      return predicate >> (x == y ? 0 : x > y ? 1 : x < y ? 2 : 3) & 1;
    };
  U sign = CmpInst::isSigned(predicate) ? U(1) << (getBits(type) - 1) : 0;
  auto holds = [&](unsigned a, unsigned b) {
    return ICmpInst::compare(APInt(8, a), APInt(8, b), predicate);
  };
  return [sign, less = holds(0, 1), equal = holds(0, 0),
          greater = holds(1, 0)](U a, U b, U) -> U {
    return a == b ? equal : (a ^ sign) < (b ^ sign) ? less : greater;
  };
}

static ScalarOperation getToInteger(Type *from, Type *to, bool isSigned) {
  double end = std::ldexp(1, std::min(getBits(to) - isSigned, 62U));
  return [=](uint64_t a, uint64_t, uint64_t) -> uint64_t {
    double value = toDouble(a, from);
    return std::isnan(value)
               ? 0
               : int64_t(std::clamp(value, isSigned ? -end : 0, end - 1));
  };
}

static ScalarOperation getCast(unsigned opcode, Type *from, Type *to) {
  using Op = Instruction;
  using U = uint64_t;
  switch (opcode) {
  case Op::SExt:
    return [=](U a, U, U) -> U { return toSigned(a, from); };
  case Op::UIToFP:
    return [=](U a, U, U) { return fromDouble(double(a), to); };
  case Op::SIToFP:
    return [=](U a, U, U) { return fromDouble(double(toSigned(a, from)), to); };
  case Op::FPToUI:
  case Op::FPToSI:
    return getToInteger(from, to, opcode == Op::FPToSI);
  default:
    return [](U a, U, U) { return a; };
  }
}

ScalarOperation getScalarOperation(Instruction &inst) {
  if (!inst.getNumOperands())
    return nullptr;
  Type *to = inst.getType()->getScalarType(),
       *from = inst.getOperand(0)->getType()->getScalarType();
  if (to->getScalarSizeInBits() > 64 || from->getScalarSizeInBits() > 64 ||
      to->isAggregateType())
    return nullptr;
  auto *call = dyn_cast<IntrinsicInst>(&inst);
  Intrinsic::ID id = call ? call->getIntrinsicID() : Intrinsic::not_intrinsic;

  if (FloatOperation operation =
          call ? getFloatIntrinsic(id) : getFloatOperation(inst.getOpcode()))
    return [=](uint64_t a, uint64_t b, uint64_t c) {
      return fromDouble(
          operation(toDouble(a, from), toDouble(b, from), toDouble(c, from)),
          to);
    };
  if (auto *comparison = dyn_cast<CmpInst>(&inst))
    return getComparison(comparison->getPredicate(), from);
  if (llvm::isa<CastInst, FreezeInst>(inst))
    return getCast(inst.getOpcode(), from, to);
  if (id == Intrinsic::fptoui_sat || id == Intrinsic::fptosi_sat)
    return getToInteger(from, to, id == Intrinsic::fptosi_sat);
  return call ? getIntegerIntrinsic(id, getBits(to))
              : getIntegerOperation(inst.getOpcode(), getBits(to));
}

} // namespace coral::explain
