//===- CycleModel.cpp - How long instructions keep a scheduler busy -------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "coral/ISA/CycleModel.h"

#include <algorithm>

namespace coral::isa {

std::string_view getName(Unit unit) {
  constexpr std::array<std::string_view, numUnits> names = {
      "issue", "alu", "fma", "multiplier", "f64", "slow", "memory", "uniform"};
  return names[unsigned(unit)];
}

static std::optional<Unit> getUnit(Pipe pipe) {
  switch (pipe) {
  case Pipe::ALU:
    return Unit::ALU;
  case Pipe::FMA:
    return Unit::FMA;
  case Pipe::IMAD:
  case Pipe::Wide:
  case Pipe::F16:
    return Unit::Multiplier;
  case Pipe::F64:
    return Unit::F64;
  case Pipe::Slow:
    return Unit::Slow;
  case Pipe::Memory:
    return Unit::Memory;
  case Pipe::Uniform:
  case Pipe::UniformMove:
    return Unit::Uniform;
  default:
    return std::nullopt;
  }
}

void CycleModel::add(Opcode opcode, uint64_t times) {
  busy[unsigned(Unit::Issue)] += times;
  if (std::optional<Unit> unit = getUnit(getProperties(opcode).pipe))
    busy[unsigned(*unit)] += times * timing.issueInterval(opcode);
}

Unit CycleModel::getBusiest() const {
  return Unit(std::ranges::max_element(busy) - busy.begin());
}

} // namespace coral::isa
