//===- Listing.cpp - Lines, register pressure and cost of code ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Listing.h"
#include "coral/Support/Bytes.h"

#include "llvm/DebugInfo/DWARF/DWARFContext.h"
#include "llvm/DebugInfo/DWARF/DWARFDebugLine.h"

#include <bitset>

using namespace llvm;

namespace coral::explain {

std::vector<LineMap> readLineTable(const binary::ElfFile &file,
                                   Sources &sources) {
  constexpr uint8_t addressBytes = 8;
  const binary::ElfSection *section = file.findSection(".debug_line");
  if (!section)
    return {};
  auto context =
      DWARFContext::create(StringMap<std::unique_ptr<MemoryBuffer>>(),
                           addressBytes, true, consumeError, consumeError);
  DWARFDataExtractor data(textOf(section->data), true, addressBytes);
  std::vector<LineMap> sequences(1);
  for (uint64_t offset = 0, last = 1; offset != last && offset < data.size();) {
    last = offset;
    DWARFDebugLine::LineTable table;
    if (errorToBool(
            table.parse(data, &offset, *context, nullptr, consumeError)))
      return {};
    for (const DWARFDebugLine::Row &row : table.Rows) {
      std::string name;
      bool hasPlace =
          !row.EndSequence &&
          table.getFileNameByIndex(
              row.File, "",
              DILineInfoSpecifier::FileLineInfoKind::RelativeFilePath, name);
      sequences.back()[row.Address.Address] =
          hasPlace ? sources.locate(name, row.Line) : Place();
      if (row.EndSequence)
        sequences.emplace_back();
    }
  }
  sequences.pop_back();
  return sequences;
}

Place findPlace(const LineMap &lines, uint64_t address) {
  auto after = lines.upper_bound(address);
  return after == lines.begin() ? Place() : std::prev(after)->second;
}

using RegisterSet = std::bitset<Register::mostClasses * Register::perClass>;

/// What each operation overwrites for good. A guarded write keeps the old value
/// alive only if that was written and has not been read since; otherwise it
/// starts a value that is used under the same guard.
static std::vector<RegisterSet> findKills(ArrayRef<Operation> code) {
  std::vector<RegisterSet> kills(code.size());
  RegisterSet unread;
  for (auto [operation, killed] : zip(code, kills)) {
    for (Register reg : operation.reads)
      unread.reset(reg.index());
    for (Register reg : operation.writes) {
      killed[reg.index()] = !operation.isGuarded || !unread[reg.index()];
      unread.set(reg.index());
    }
  }
  return kills;
}

static std::vector<RegisterSet> findLiveBefore(ArrayRef<Operation> code) {
  std::vector<RegisterSet> kills = findKills(code), before(code.size() + 1);
  for (bool changed = true; std::exchange(changed, false);)
    for (size_t i = code.size(); i--;) {
      RegisterSet live;
      if (code[i].fallsThrough)
        live = before[i + 1];
      if (code[i].target)
        live |= before[*code[i].target];
      live &= ~kills[i];
      for (Register reg : code[i].reads)
        live.set(reg.index());
      changed |= std::exchange(before[i], live) != live;
    }
  return before;
}

std::vector<RegisterClass> measurePressure(Listing &listing) {
  std::vector<RegisterClass> classes;
  for (const std::string &name : listing.classes)
    classes.push_back({name});
  std::vector<RegisterSet> before = findLiveBefore(listing.code);
  RegisterSet first =
      ~RegisterSet() >> (Register::mostClasses - 1) * Register::perClass;
  for (auto [operation, live] : zip(listing.code, before)) {
    for (Register reg :
         llvm::concat<Register>(operation.reads, operation.writes))
      classes[reg.regClass].used =
          std::max(classes[reg.regClass].used, reg.number + 1U);
    operation.live = (live & first).count();
    for (auto [index, regClass] : enumerate(classes)) {
      unsigned count = (live >> index * Register::perClass & first).count();
      if (count > regClass.peak ||
          (count == regClass.peak && !regClass.peakPlace.line)) {
        regClass.peak = count;
        if (operation.place.line)
          regClass.peakPlace = operation.place;
      }
    }
  }
  std::erase_if(classes, [](const RegisterClass &one) { return !one.used; });
  return classes;
}

/// Calls and subroutines that the source lacks are the math library's, for
/// unusual operands.
static bool isRare(ArrayRef<Operation> block, bool isConditional,
                   const Behaviour &behaviour) {
  if (block.front().isInSubroutine)
    return behaviour.callers.empty() ||
           none_of(block, [](const Operation &one) { return one.place.line; });
  return isConditional && any_of(block, [&](const Operation &one) {
           return one.isCall && !behaviour.callers.contains(one.place);
         });
}

void spreadFrequencies(Listing &listing, const Behaviour &behaviour) {
  const std::map<Place, double> &frequencies = behaviour.frequencies;
  MutableArrayRef<Operation> code = listing.code;
  std::vector<bool> starts(code.size() + 1);
  starts.back() = true;
  for (auto [index, operation] : enumerate(code)) {
    if (operation.target)
      starts[*operation.target] = true;
    if (operation.target || !operation.fallsThrough)
      starts[index + 1] = true;
  }
  // A block also has instructions that were hoisted from other lines, so it
  // takes the median.
  std::vector<double> known;
  double frequency = 1;
  for (size_t first = 0, end = 1; end <= code.size(); ++end) {
    if (auto found = frequencies.find(code[end - 1].place);
        found != frequencies.end())
      known.push_back(found->second);
    if (!starts[end])
      continue;
    sort(known);
    if (!known.empty())
      frequency = known[known.size() / 2];
    bool isConditional =
        first && (code[first - 1].target || !code[first - 1].fallsThrough);
    bool runs =
        !isRare(code.slice(first, end - first), isConditional, behaviour);
    for (; first < end; ++first)
      code[first].executions = runs ? frequency : 0;
    known.clear();
  }
}

void assignCycles(Listing &listing, ArrayRef<Access> accesses) {
  // The first cache handles a wavefront or four sectors in a cycle, and serves
  // four schedulers.
  constexpr double wavefrontCycles = 4, sectorCycles = 1;
  std::map<std::tuple<Place, Kind, AccessKind>, KernelReport::Traffic> lines;
  for (const Access &access : accesses)
    if (access.hasCost()) {
      KernelReport::Traffic &line =
          lines[{access.place, access.space, access.kind}];
      line.requests += access.requests;
      line.actual += access.requests * access.actual;
    }
  for (Operation &operation : listing.code) {
    double cycles = operation.interval;
    if (operation.access)
      if (auto line =
              lines[{operation.place, operation.kind, *operation.access}];
          line.requests > 0)
        cycles = std::max(cycles,
                          line.actual / line.requests *
                              (operation.kind == Kind::Shared ? wavefrontCycles
                                                              : sectorCycles));
    operation.cycles = operation.executions * cycles;
  }
}

} // namespace coral::explain
