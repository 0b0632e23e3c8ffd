//===- IntegerOps.cpp - Integer and predicate instructions ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Step.h"

#include <algorithm>

namespace coral::emu {
namespace {

int64_t extend(uint32_t value, unsigned bits, bool isSigned) {
  uint64_t top = uint64_t(value) << (64 - bits);
  return isSigned ? int64_t(top) >> (64 - bits) : int64_t(top >> (64 - bits));
}

/// A source with its bitwise complement applied.
Lanes readInverted(Step &step, unsigned index) {
  Lanes values = step.read(index);
  if (step.operand(index).neg)
    for (uint32_t &value : values)
      value = ~value;
  return values;
}

/// The adder complements a negated source. Without X it then adds one for each,
/// so that the carry of a - b is that of a + ~b + 1.
unsigned countNegations(const Step &step,
                        std::initializer_list<unsigned> indices) {
  return std::ranges::count_if(
      indices, [&](unsigned index) { return step.operand(index).neg; });
}

/// Writes d and the carries, which are operand 1 and, if asked for, operand 2.
void writeSum(Step &step, const PerLane<uint64_t> &sums, unsigned numCarries) {
  step.writeWide(0, sums);
  for (unsigned i = 1; i <= numCarries; ++i)
    if (step.operand(i).isAllocated())
      step.writePredicate(
          i, step.where([&](unsigned lane) { return sums[lane] >> 32 >= i; }));
}

template <bool Extended>
void addThree(Step &step) {
  Lanes a = readInverted(step, 3), b = readInverted(step, 4),
        c = readInverted(step, 5);
  unsigned ones = Extended ? 0 : countNegations(step, {3, 4, 5});
  Mask p = Extended ? step.test(6) : 0, q = Extended ? step.test(7) : 0;
  writeSum(step, step.collect<uint64_t>([&](unsigned i) {
    return uint64_t(a[i]) + b[i] + c[i] + ones + contains(p, i) +
           contains(q, i);
  }),
           2);
}

void addTwo(Step &step) {
  Lanes a = step.read(1), b = readInverted(step, 2);
  unsigned one = step.operand(2).neg;
  step.compute([&](unsigned i) { return a[i] + b[i] + one; });
}

template <bool Extended>
void addWithCarry(Step &step) {
  Lanes a = readInverted(step, 2), b = readInverted(step, 3);
  unsigned ones = Extended ? 0 : countNegations(step, {2, 3});
  Mask p = Extended ? step.test(4) : 0;
  writeSum(step, step.collect<uint64_t>([&](unsigned i) {
    return uint64_t(a[i]) + b[i] + ones + contains(p, i);
  }),
           1);
}

enum class High : uint8_t { None, Operand, Sign };

template <High Source, bool Extended>
void shiftAndAdd(Step &step) {
  constexpr unsigned shiftIndex = Source == High::Operand ? 5 : 4;
  Lanes a = step.read(2), b = readInverted(step, 3);
  Lanes c = Source == High::Operand ? step.read(4) : Lanes();
  unsigned shift = step.operand(shiftIndex).value;
  uint32_t flip = step.operand(2).neg ? ~0U : 0;
  unsigned ones = Extended ? 0 : countNegations(step, {2, 3});
  Mask p = Extended ? step.test(shiftIndex + 1) : 0;
  writeSum(step, step.collect<uint64_t>([&](unsigned i) {
    uint64_t wide = Source == High::Sign ? uint64_t(extend(a[i], 32, true))
                                         : uint64_t(c[i]) << 32 | a[i];
    uint32_t shifted = wide << shift >> (Source == High::None ? 0 : 32);
    return uint64_t(shifted ^ flip) + b[i] + ones + contains(p, i);
  }),
           1);
}

template <bool Extended>
void multiplyAdd(Step &step) {
  Lanes a = step.read(1), b = step.read(2), c = readInverted(step, 3);
  unsigned one = !Extended && step.operand(3).neg;
  Mask p = Extended ? step.test(4) : 0;
  step.compute(
      [&](unsigned i) { return a[i] * b[i] + c[i] + one + contains(p, i); });
}

template <bool OnlyHigh, bool Extended>
void multiplyWide(Step &step) {
  Lanes a = step.read(2), b = step.read(3);
  PerLane<uint64_t> c = step.readWide(4);
  bool isSigned = !step.has(Mod::U32), negates = step.operand(4).neg;
  Mask p = Extended ? step.test(5) : negates ? allLanes : 0, carries = 0;
  step.computeWide([&](unsigned i) {
    uint64_t product = uint64_t(extend(a[i], 32, isSigned)) *
                       uint64_t(extend(b[i], 32, isSigned));
    auto sum = static_cast<unsigned __int128>(product) +
               (negates ? ~c[i] : c[i]) + contains(p, i);
    carries |= Mask(sum >> 64) << i;
    return uint64_t(sum) >> (OnlyHigh ? 32 : 0);
  });
  step.writePredicate(1, carries);
}

template <unsigned Terms>
void dotProduct(Step &step) {
  constexpr unsigned bits = 32 / Terms;
  Lanes a = step.read(1), b = step.read(2), c = step.read(3);
  bool signedA = step.hasAny({Mod::S8, Mod::S16}),
       signedB = step.has(Mod::SrcS8);
  unsigned start = step.has(Mod::HI) ? 16 : 0;
  step.compute([&](unsigned i) {
    uint32_t sum = c[i];
    for (unsigned k = 0; k < Terms; ++k)
      sum += extend(a[i] >> bits * k, bits, signedA) *
             extend(b[i] >> (start + 8 * k), 8, signedB);
    return sum;
  });
}

template <bool Extended>
void compare(Step &step) {
  Lanes a = step.read(2), b = step.read(3);
  Comparison accepts(step);
  uint32_t bias = step.has(Mod::U32) ? 0 : 0x80000000;
  Mask less = step.where([&](unsigned i) { return a[i] + bias < b[i] + bias; });
  Mask equal = step.where([&](unsigned i) { return a[i] == b[i]; });
  Mask ifEqual = Extended ? step.test(5) : accepts.equal ? allLanes : 0;
  step.writeComparison((accepts.less ? less : 0) | (equal & ifEqual) |
                       (accepts.greater ? ~(less | equal) : 0));
}

/// The least or the greatest of the sources, as the last operand says.
void writeExtreme(Step &step, std::initializer_list<Lanes> sources) {
  unsigned bits = step.hasAny({Mod::U16x2, Mod::S16x2}) ? 16 : 32;
  bool isSigned = !step.hasAny({Mod::U32, Mod::U16x2});
  bool clamps = step.has(Mod::RELU);
  Mask least = step.test(step.numOperands() - 1);
  step.compute([&](unsigned i) {
    uint32_t result = 0;
    for (unsigned start = 0; start < 32; start += bits) {
      int64_t best = contains(least, i) ? INT64_MAX : INT64_MIN;
      for (const Lanes &source : sources) {
        int64_t value = extend(source[i] >> start, bits, isSigned);
        best =
            contains(least, i) ? std::min(best, value) : std::max(best, value);
      }
      result |= extend(clamps && best < 0 ? 0 : best, bits, false) << start;
    }
    return result;
  });
}

void extremeOfTwo(Step &step) {
  writeExtreme(step, {step.read(1), step.read(2)});
}

void addAndBound(Step &step) {
  Lanes a = step.read(1), b = step.read(2);
  bool isPacked = step.hasAny({Mod::U16x2, Mod::S16x2});
  uint32_t factor = step.operand(2).neg ? -1 : 1;
  Lanes sum = step.collect([&](unsigned i) {
    uint32_t whole = a[i] + factor * b[i];
    uint32_t high = (a[i] >> 16) + factor * (b[i] >> 16);
    return isPacked ? high << 16 | (whole & 0xffff) : whole;
  });
  writeExtreme(step, {sum, step.read(3)});
}

void absoluteDifference(Step &step) {
  Lanes a = step.read(2), b = step.read(3), c = step.read(4);
  bool isSigned = !step.has(Mod::U32);
  writeSum(step, step.collect<uint64_t>([&](unsigned i) {
    return std::abs(extend(a[i], 32, isSigned) - extend(b[i], 32, isSigned)) +
           c[i];
  }),
           1);
}

uint32_t applyTable(unsigned table, uint32_t a, uint32_t b, uint32_t c) {
  auto entry = [&](unsigned index) { return -uint32_t(table >> index & 1); };
  auto pick = [](uint32_t by, uint32_t set, uint32_t clear) {
    return (by & set) | (~by & clear);
  };
  return pick(
      a, pick(b, pick(c, entry(7), entry(6)), pick(c, entry(5), entry(4))),
      pick(b, pick(c, entry(3), entry(2)), pick(c, entry(1), entry(0))));
}

void logic(Step &step) {
  Lanes a = step.read(2), b = step.read(3), c = step.read(4);
  unsigned table = step.operand(5).value;
  Lanes result = step.collect(
      [&](unsigned i) { return applyTable(table, a[i], b[i], c[i]); });
  step.write(0, result);
  if (!step.operand(1).isAllocated())
    return;
  Mask nonzero = step.where([&](unsigned i) { return result[i]; });
  step.writePredicate(1, step.has(Mod::PAND) ? nonzero & step.test(6)
                                             : nonzero | step.test(6));
}

void predicateLogic(Step &step) {
  Mask p = step.test(2), q = step.test(3), r = step.test(4);
  step.writePredicate(0, applyTable(step.operand(5).value, p, q, r));
  step.writePredicate(1, applyTable(step.operand(6).value, p, q, r));
}

void funnelShift(Step &step) {
  Lanes low = step.read(1), count = step.read(2), high = step.read(3);
  unsigned limit = step.hasAny({Mod::S64, Mod::U64}) ? 64 : 32;
  bool isSigned = step.hasAny({Mod::S64, Mod::S32});
  bool wraps = step.has(Mod::W), isLeft = step.has(Mod::L);
  unsigned start = step.has(Mod::HI) ? 32 : 0;
  step.compute([&](unsigned i) -> uint32_t {
    unsigned by = wraps ? count[i] & (limit - 1) : std::min(count[i], limit);
    uint64_t value = uint64_t(high[i]) << 32 | low[i];
    if (isSigned && !isLeft)
      return int64_t(value) >> std::min(by, 63U) >> start;
    return by == 64 ? 0 : (isLeft ? value << by : value >> by) >> start;
  });
}

void permute(Step &step) {
  Lanes low = step.read(1), selector = step.read(2), high = step.read(3);
  step.compute([&](unsigned i) {
    uint64_t bytes = uint64_t(high[i]) << 32 | low[i];
    uint32_t result = 0;
    for (unsigned k = 0; k < 4; ++k) {
      unsigned choice = selector[i] >> 4 * k;
      auto byte = int8_t(bytes >> 8 * (choice & 7));
      result |= uint32_t(uint8_t(choice & 8 ? byte >> 7 : byte)) << 8 * k;
    }
    return result;
  });
}

/// A source that counts bits, wrapped or clamped.
Lanes readCount(Step &step, unsigned index) {
  Lanes counts = step.read(index);
  for (uint32_t &count : counts)
    count = step.has(Mod::W) ? count % 32 : std::min(count, 32U);
  return counts;
}

void extendField(Step &step) {
  Lanes a = step.read(1), bits = readCount(step, 2);
  bool isSigned = !step.has(Mod::U32);
  step.compute([&](unsigned i) {
    return bits[i] ? extend(a[i], bits[i], isSigned) : 0;
  });
}

void makeMask(Step &step) {
  Lanes start = readCount(step, 1), bits = readCount(step, 2);
  step.compute(
      [&](unsigned i) { return ((uint64_t(1) << bits[i]) - 1) << start[i]; });
}

void findLeadingOne(Step &step) {
  Lanes b = readInverted(step, 2);
  bool isSigned = !step.has(Mod::U32), asShift = step.has(Mod::SH);
  Lanes result = step.collect([&](unsigned i) {
    uint32_t value = isSigned && int32_t(b[i]) < 0 ? ~b[i] : b[i];
    int zeros = std::countl_zero(value);
    return !value ? -1 : asShift ? zeros : 31 - zeros;
  });
  step.write(0, result);
  step.writePredicate(1, step.where([&](unsigned i) { return ~result[i]; }));
}

template <uint32_t (*Function)(uint32_t)>
void unary(Step &step) {
  Lanes b = readInverted(step, 1);
  step.compute([&](unsigned i) { return Function(b[i]); });
}

uint32_t absolute(uint32_t value) {
  return int32_t(value) < 0 ? -value : value;
}
uint32_t countOnes(uint32_t value) { return std::popcount(value); }
uint32_t reverse(uint32_t value) { return __builtin_bitreverse32(value); }

void select(Step &step) {
  Lanes a = step.read(1), b = step.read(2);
  Mask p = step.test(3);
  step.compute([&](unsigned i) { return contains(p, i) ? a[i] : b[i]; });
}

void packPredicates(Step &step) {
  Lanes a = step.read(1), mask = step.read(2);
  const auto &predicates = step.op.properties->isUniform
                               ? step.warp.uniformPredicates
                               : step.warp.predicates;
  unsigned start = step.has(Mod::B1)   ? 8
                   : step.has(Mod::B2) ? 16
                   : step.has(Mod::B3) ? 24
                                       : 0;
  step.compute([&](unsigned i) {
    uint32_t bits = 0, replaced = (mask[i] & 0xff) << start;
    for (unsigned k = 0; k < isa::truePredicate; ++k)
      bits |= uint32_t(contains(predicates[k], i)) << (start + k);
    return (a[i] & ~replaced) | (bits & replaced);
  });
}

void unpackPredicates(Step &step) {
  Lanes a = step.read(0), mask = step.read(1);
  unsigned start = getBitOffset(step.operand(0).swizzle);
  for (unsigned k = 0; k < isa::truePredicate; ++k) {
    Mask written = step.where([&](unsigned i) { return mask[i] >> k & 1; });
    Mask bits = step.where([&](unsigned i) { return a[i] >> (start + k) & 1; });
    Mask &predicate = step.warp.predicates[k];
    predicate = (predicate & ~written) | (bits & written);
  }
}

} // namespace

Handler findIntegerHandler(Opcode opcode) {
  using enum Opcode;
  static constexpr HandlerRow rows[] = {
      {MOV, [](Step &step) { step.write(0, step.read(1)); }},
      {SEL, select},
      {IADD3, addThree<false>},
      {IADD3_X, addThree<true>},
      {VIADD, addTwo},
      {IADD, addWithCarry<false>},
      {IADD_X, addWithCarry<true>},
      {IMAD, multiplyAdd<false>},
      {IMAD_X, multiplyAdd<true>},
      {IMAD_WIDE, multiplyWide<false, false>},
      {IMAD_WIDE_X, multiplyWide<false, true>},
      {IMAD_HI, multiplyWide<true, false>},
      {IMAD_HI_X, multiplyWide<true, true>},
      {LEA, shiftAndAdd<High::None, false>},
      {LEA_X, shiftAndAdd<High::None, true>},
      {LEA_HI, shiftAndAdd<High::Operand, false>},
      {LEA_HI_X, shiftAndAdd<High::Operand, true>},
      {LEA_HI_SX32, shiftAndAdd<High::Sign, false>},
      {LEA_HI_X_SX32, shiftAndAdd<High::Sign, true>},
      {LOP3, logic},
      {SHF, funnelShift},
      {PRMT, permute},
      {IABS, unary<absolute>},
      {UIABS, unary<absolute>},
      {VIMNMX, extremeOfTwo},
      {UVIMNMX, extremeOfTwo},
      {VIMNMX3,
       [](Step &step) {
         writeExtreme(step, {step.read(1), step.read(2), step.read(3)});
       }},
      {VIADDMNMX, addAndBound},
      {VABSDIFF, absoluteDifference},
      {ISETP, compare<false>},
      {ISETP_EX, compare<true>},
      {SGXT, extendField},
      {BMSK, makeMask},
      {IDP_4A, dotProduct<4>},
      {IDP_2A, dotProduct<2>},
      {FLO, findLeadingOne},
      {POPC, unary<countOnes>},
      {BREV, unary<reverse>},
      {PLOP3, predicateLogic},
      {P2R, packPredicates},
      {R2P, unpackPredicates},
  };
  return findHandler(rows, opcode);
}

} // namespace coral::emu
