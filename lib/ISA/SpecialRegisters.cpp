//===- SpecialRegisters.cpp - The names of special registers --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "coral/ISA/Syntax.h"

namespace coral::isa {

static constexpr std::pair<SpecialReg, std::string_view> names[] = {
    {SpecialReg::LaneId, "SR_LANEID"},
    {SpecialReg::VirtId, "SR_VIRTID"},
    {SpecialReg::TidX, "SR_TID.X"},
    {SpecialReg::TidY, "SR_TID.Y"},
    {SpecialReg::TidZ, "SR_TID.Z"},
    {SpecialReg::CtaIdX, "SR_CTAID.X"},
    {SpecialReg::CtaIdY, "SR_CTAID.Y"},
    {SpecialReg::CtaIdZ, "SR_CTAID.Z"},
    {SpecialReg::SharedWindowHi, "SR_SWINHI"},
    {SpecialReg::EqMask, "SR_EQMASK"},
    {SpecialReg::LtMask, "SR_LTMASK"},
    {SpecialReg::LeMask, "SR_LEMASK"},
    {SpecialReg::GtMask, "SR_GTMASK"},
    {SpecialReg::GeMask, "SR_GEMASK"},
    {SpecialReg::VirtualSmId, "SR_VIRTUALSMID"},
    {SpecialReg::ClockLo, "SR_CLOCKLO"},
    {SpecialReg::ClockHi, "SR_CLOCKHI"},
    {SpecialReg::GlobalTimerLo, "SR_GLOBALTIMERLO"},
    {SpecialReg::GlobalTimerHi, "SR_GLOBALTIMERHI"},
    {SpecialReg::CgaCtaId, "SR_CgaCtaId"},
    {SpecialReg::Zero, "SRZ"},
};

std::string_view getName(SpecialReg reg) {
  for (auto [candidate, name] : names)
    if (candidate == reg)
      return name;
  return {};
}

std::optional<SpecialReg> findSpecialReg(std::string_view name) {
  for (auto [reg, candidate] : names)
    if (candidate == name)
      return reg;
  return std::nullopt;
}

} // namespace coral::isa
