//===- TableMemory.cpp - The rows for loads, stores and atomics -----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "TableOperands.h"

namespace coral::isa::table {
namespace {

// The parts of an address.
constexpr Spec base = reg(24).as(Style::Base);
constexpr Spec wideBase = base.sized(Width::ByAddressMode);
constexpr Spec noUniformBase(OperandKind::UReg, 0, 0, Place::Absent);
constexpr Spec offset24 = offset(40, 24);
constexpr Spec loaded = d.sized(Width::ByType);
constexpr Spec data = reg(32).sized(Width::ByType);

Field wideAddress() { return text("E", bitsAt(72)); }
Field accessSize() {
  return atMostOne(73, 4, {U8, S8, U16, S16, B32, B64, B128});
}
Field eviction() { return atMostOne(84, 1, {EF, {EL, 2}, LU, EU, NA}); }

/// Before sm_80 the scope and the strength are two fields, and always print.
Field order(const Builder &table, bool allowsConstant = false) {
  Field field =
      table.sm >= 80
          ? atMostOne(
                77, 0,
                {{CONSTANT, 4}, STRONG_SM, {STRONG_GPU, 7}, {STRONG_SYS, 10}})
          : withDefault(atMostOne(77, 7,
                                  {{CONSTANT, 3, "CONSTANT.SYS"},
                                   {STRONG_SM, 8, "STRONG.CTA"},
                                   {STRONG_GPU, 10},
                                   STRONG_SYS}),
                        "SYS");
  if (!allowsConstant) {
    field.choices.erase(field.choices.begin());
    field.mods.remove(CONSTANT);
  }
  return field;
}

/// How an access with a 64-bit address encodes its uniform register.
struct WideAddressing {
  unsigned plainCode;
  unsigned uniformPosition;
  unsigned wideBaseBit;
  unsigned descriptorBit;
  Spec plainOffset = offset24;
  Spec uniformOffset = offset24;
  /// What the place of the uniform register holds if there is none.
  Bits plainBits = 0;
};

template <unsigned Base>
bool hasBase(Modifiers, Operands operands) {
  return !operands[Base].isZero();
}

bool comparesWithRegister(Modifiers, Operands operands) {
  return !operands[4].isZero();
}

/// Adds a row for each of the four kinds of 64-bit address. `begin` starts the
/// row with a code, and gives it its suffixes and its `NumResults` results.
template <unsigned NumResults>
void addWideAccess(unsigned sm, WideAddressing layout, auto begin,
                   Specs plainData = {}, Specs uniformData = {}) {
  begin(layout.plainCode)
      .sources({wideBase, noUniformBase.pair(), layout.plainOffset})
      .sources(plainData)
      .fixed(layout.plainBits);
  auto withUniform = [&](Bits mode) {
    return begin(0x800 | (layout.plainCode & lowMask(keyBits)))
        .sources({wideBase, ureg(layout.uniformPosition).pair(),
                  layout.uniformOffset})
        .sources(uniformData)
        .fixed(bitsAt(uniformBit) | mode);
  };
  Bits wide = bitsAt(layout.wideBaseBit);
  withUniform(wide).when(sm >= 80 ? hasBase<NumResults> : nullptr);
  withUniform(0)
      .suffixes({required(Base32)})
      .when(sm < 90 ? hasBase<NumResults> : nullptr);
  withUniform(wide | bitsAt(layout.descriptorBit))
      .only(sm >= 80)
      .hidingDescriptor(sm < 90)
      .when(sm < 90 && NumResults == 2 ? hasBase<NumResults> : nullptr)
      .suffixes({required(Descriptor)});
}

void addWideLoadsAndStores(Builder &table) {
  const Field prefetch =
      table.sm >= 80   ? atMostOne(68, 0, {{LTC64B, 1}, LTC128B, LTC256B})
      : table.sm >= 75 ? atMostOne(68, 0, {{LTC64B, 1}, LTC128B})
                       : text("");
  const Field loadOrder = order(table, /*allowsConstant=*/true);
  auto load = [&](RowRef row, MemorySpace space) {
    return row
        .suffixes(
            {wideAddress(), eviction(), prefetch, accessSize(), loadOrder})
        .results({loaded})
        .reads(space);
  };
  auto store = [&](RowRef row, MemorySpace space) {
    return row.suffixes({wideAddress(), eviction(), accessSize(), order(table)})
        .writes(space);
  };
  addWideAccess<1>(table.sm, {0x381, 32, 90, 76}, [&](unsigned code) {
    return load(ROW(LDG, Memory, code), MemorySpace::Global).fixed(noU);
  });
  // With PT it is the plain LDG.
  load(ROW(LDG_OR_ZERO, Memory, 0x981), MemorySpace::Global)
      .sources({wideBase, ureg(32).pair(), offset24,
                Spec(OperandKind::Pred, 64, 3, Place::Reversed).neg(67)})
      .fixed(noU | bitsAt(uniformBit) | bitsAt(90))
      .when([](Modifiers modifiers, Operands operands) {
        return hasBase<1>(modifiers, operands) && !operands[4].isTrue();
      });
  addWideAccess<1>(table.sm, {0x980, 32, 90, 76, offset(32, 32)},
                   [&](unsigned code) {
                     return load(ROW(LD, Memory, code), MemorySpace::Generic);
                   });
  addWideAccess<0>(table.sm, {0x386, 64, 90, 76},
                   [&](unsigned code) {
                     return store(ROW(STG, Memory, code), MemorySpace::Global);
                   },
                   {data}, {data});
  addWideAccess<0>(table.sm, {0x385, 64, 90, 76, offset(32, 32)},
                   [&](unsigned code) {
                     return store(ROW(ST, Memory, code), MemorySpace::Generic);
                   },
                   {data.at(64)}, {data});
}

/// Adds a row without a uniform register and a row with one.
void addNarrowAccess(unsigned plainCode, Spec base, unsigned uniformPosition,
                     auto begin, Specs stored = {}, Bits plainBits = 0) {
  begin(plainCode)
      .sources({base, noUniformBase, offset24})
      .sources(stored)
      .fixed(plainBits);
  begin(0x800 | (plainCode & lowMask(keyBits)))
      .sources({base, ureg(uniformPosition), offset24})
      .sources(stored)
      .fixed(bitsAt(uniformBit));
}

Spec sharedBase(const Builder &table) {
  return table.sm >= 75 && table.sm < 90 ? base.swizzled(Swizzles::Scale, 78)
                                         : base;
}

void addNarrowLoadsAndStores(Builder &table) {
  unsigned sm = table.sm;
  addNarrowAccess(0x984, sharedBase(table), 32, [&](unsigned code) {
    return ROW(LDS, Memory, code)
        .suffixes({sm < 80 ? flag(Uniform, 76) : text(""), accessSize()})
        .results({loaded})
        .reads(MemorySpace::Shared);
  });
  addNarrowAccess(0x388, sharedBase(table), 64,
                  [&](unsigned code) {
                    return ROW(STS, Memory, code)
                        .suffixes({accessSize()})
                        .writes(MemorySpace::Shared);
                  },
                  {data});
  addNarrowAccess(0x983, base, 32, [&](unsigned code) {
    return ROW(LDL, Memory, code)
        .suffixes({eviction(), accessSize()})
        .results({loaded})
        .reads(MemorySpace::Local);
  });
  addNarrowAccess(0x387, base, 64,
                  [&](unsigned code) {
                    return ROW(STL, Memory, code)
                        .suffixes({eviction(), accessSize()})
                        .writes(MemorySpace::Local);
                  },
                  {data});

  const Field upToPair = atMostOne(73, 4, {U8, S8, U16, S16, B32, B64});
  auto constant = [](RowRef row, const Field &size, Spec result, Spec index,
                     unsigned position = constantOffsetPosition) {
    Spec bank = Spec(OperandKind::CBank, position, 0).as(Style::Indexed);
    return row.suffixes({size})
        .results({result.sized(Width::ByType)})
        .sources({bank.sized(Width::ByType), index})
        .reads(MemorySpace::Constant);
  };
  constant(ROW(LDC, Constant, 0xb82), upToPair, d, reg(24));
  table.setTwin(Opcode::ULDC);
  constant(ROW(ULDC, UniformMove, 0xab9), upToPair, ud, noUniformBase)
      .only(sm < 100)
      .is(&Properties::isUniform);
  constant(ROW(ULDC, UniformMove, 0xabb), upToPair, ud, ureg(24))
      .only(sm < 100)
      .fixed(bitsAt(uniformBit))
      .is(&Properties::isUniform);
  constant(ROW(ULDC, UniformMove, 0x7ac), accessSize(), ud, ureg(24),
           constantOffsetPosition - 1)
      .named("LDCU")
      .only(sm >= 100)
      .fixed(bitsAt(uniformBit))
      .when([](Modifiers, Operands operands) {
        return operands[2].isZero() || operands[1].value <= INT16_MAX;
      })
      .is(&Properties::isUniform);
}

/// From sm_90 on, sums of floats have opcodes of their own.
Field floatTypes(unsigned sm) {
  auto numbered = [](unsigned pair, unsigned single, unsigned wide) {
    return oneOf(73, {{F16x2, pair, "F16x2.RN"},
                      {F32, single, "F32.FTZ.RN"},
                      {F64, wide, "F64.RN"}});
  };
  return sm < 90 ? numbered(4, 3, 6) : numbered(0, 9, 15);
}

void addAtomics(Builder &table) {
  unsigned sm = table.sm;
  const Field reduction = oneOf(87, {ADD, MIN, MAX, INC, DEC, AND, OR, XOR});
  const Field operation =
      oneOf(87, {ADD, MIN, MAX, INC, DEC, AND, OR, XOR, EXCH});
  const Field integer =
      atMostOne(73, 0, {U32, S32, B64, {S64, sm < 90 ? 5U : 3U}});
  const Field floating = floatTypes(sm);
  const Bits unusedC = sm < 80 ? noC : 0;
  const Field compared = atMostOne(73, 0, {U32, {B64, 2}});

  auto atomic = [&](Opcode opcode, std::string_view name, MemorySpace space,
                    unsigned plainCode, const Field &how, const Field &type) {
    // A wider uniform register displaces the two bits above it.
    WideAddressing layout{plainCode, 64, 70, 71, offset24, offset24, unusedC};
    if (sm >= 100)
      layout = {plainCode,     64, 63, type.mods.has(F32) ? 90U : 76U, offset24,
                offset(40, 23)};
    addWideAccess<2>(
        sm, layout,
        [&](unsigned code) {
          return table.add(opcode, name, Pipe::Memory, code)
              .suffixes({wideAddress(), how, eviction(), type, order(table)})
              .results({loaded, u})
              .predicateFirst()
              .updates(space);
        },
        {data}, {data});
  };
  using enum MemorySpace;
  atomic(Opcode::ATOMG, "ATOMG", Global, 0x3a8, operation, integer);
  atomic(Opcode::ATOMG, "ATOMG", Global, sm < 90 ? 0x3a8 : 0x3a3, required(ADD),
         floating);
  atomic(Opcode::ATOM, "ATOM", Generic, 0x38a, operation, integer);
  atomic(Opcode::ATOM, "ATOM", Generic, sm < 90 ? 0x38a : 0x3a2, required(ADD),
         floating);

  auto reduce = [&](unsigned plainCode, const Field &how, const Field &type) {
    addWideAccess<0>(
        sm, {plainCode, 64, 90, sm < 100 ? 71U : 81U},
        [&](unsigned code) {
          return ROW(REDG, Memory, code)
              .named(sm < 90 ? "RED" : "REDG")
              .suffixes({wideAddress(), how, eviction(), type, order(table)})
              .updates(Global);
        },
        {data}, {data});
  };
  reduce(0x98e, reduction, integer);
  reduce(sm < 90 ? 0x98e : 0x9a6, required(ADD), floating);

  const Field cas = text("CAS"), cast = text("CAST", bitsAt(87));
  auto wideSwap = [&](RowRef row, MemorySpace space) {
    return row.suffixes({eviction(), compared, order(table)})
        .results({loaded, u})
        .sources({wideBase, offset24, data, data.at(64)})
        .predicateFirst()
        .updates(space);
  };
  wideSwap(ROW(ATOMG_CAS, Memory, 0x3a9).suffixes({wideAddress(), cas}), Global)
      .when(sm < 80 ? comparesWithRegister : nullptr);
  wideSwap(ROW(ATOM_CAS, Memory, 0x38b).suffixes({wideAddress(), cas}),
           Generic);
  wideSwap(ROW(ATOM_CAST, Memory, 0x38b)
               .suffixes({wideAddress(), cast, flag(SPIN, 88)}),
           Generic);

  auto shared = [&](const Field &how, const Field &type) {
    addNarrowAccess(
        0x38c, sharedBase(table), 64,
        [&](unsigned code) {
          return ROW(ATOMS, Memory, code)
              .suffixes({how, type})
              .results({loaded})
              .updates(Shared);
        },
        {data}, unusedC);
  };
  shared(operation, atMostOne(73, 0, {U32, S32}));
  shared(oneOf(87, {{EXCH, 8}}), oneOf(73, {{B64, 2}}));
  auto sharedSwap = [&](RowRef row, Spec result) {
    return row.suffixes({compared})
        .results({result})
        .sources({sharedBase(table), offset24, data, data.at(64)})
        .updates(Shared);
  };
  sharedSwap(ROW(ATOMS_CAS, Memory, 0x38d).suffixes({cas}), loaded);
  sharedSwap(ROW(ATOMS_CAST, Memory, 0x38d).suffixes({cast, flag(SPIN, 88)}),
             loaded);
  sharedSwap(ROW(ATOMS_CAST_P, Memory, 0x58d).suffixes({cast, flag(SPIN, 88)}),
             u)
      .only(sm >= 100);
  ROW(ATOMS_POPC_INC, Memory, 0xf8c)
      .only(sm >= 80)
      .suffixes({text("POPC.INC.32", bitsAt(87, sm < 90 ? 10 : 11))})
      .results({d})
      .sources({sharedBase(table), ureg(64), offset24})
      .fixed(bitsAt(uniformBit))
      .updates(Shared);

  ROW(QSPC, Memory, 0x3aa)
      .suffixes({wideAddress(),
                 sm < 90 ? oneOf(73, {G, L, S}) : oneOf(73, {G, L, S, D})})
      .results({d, u})
      .sources({wideBase, offset24})
      .predicateFirst();
}

} // namespace

void addMemoryRows(Builder &table) {
  addWideLoadsAndStores(table);
  addNarrowLoadsAndStores(table);
  addAtomics(table);
}

} // namespace coral::isa::table
