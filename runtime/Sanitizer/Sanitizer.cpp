//===- Sanitizer.cpp - Judges the events of a kernel ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A race is two accesses that nothing orders, whichever ran first. So one run
// in one order finds those of all orders that reach the same addresses. The
// history of a word is bounded, as in FastTrack (Flanagan and Freund, PLDI
// 2009).

#include "coral/Runtime/Sanitizer.h"

#include "Sanitizer/Findings.h"
#include "Sanitizer/Ordering.h"
#include "Sanitizer/Shadow.h"
#include "coral/Debug/Events.h"
#include "coral/Support/Bytes.h"
#include "coral/Support/Text.h"

#include <unistd.h>

namespace coral::runtime {
namespace sanitizer {
namespace {

using debug::Effect;
using debug::Event;
using debug::Memory;
using debug::Origin;

bool isAtomic(Event event) { return event >= Event::AtomicRead; }
bool reads(Event event) {
  return event != Event::Write && event != Event::AtomicWrite;
}
bool writes(Event event) {
  return event != Event::Read && event != Event::AtomicRead;
}

std::string describe(Event event) {
  return concat(isAtomic(event) ? "atomically " : "", !writes(event) ? "reads"
                                                      : reads(event)
                                                          ? "updates"
                                                          : "writes");
}

struct Access {
  /// With a clock of zero, there has been none.
  Stamp stamp;
  uint32_t site : 24 = 0;
  Event event : 8 = Event::Read;

  Actor actor() const { return {site, stamp.invocation}; }
};

/// The accesses that a later one may race with. Of those that may run at once,
/// the oldest and the newest are kept: whoever comes next differs from one.
struct History {
  Access write;
  std::array<Access, 2> atomicWrites, reads;
};

/// In a cell that nothing has written.
constexpr Origin neverWritten = debug::refused;

struct Contents {
  Origin origin = neverWritten;
};

/// A buffer or a variable.
struct Region {
  std::string_view name;
  uint64_t address, bytes;
  Memory memory;
  Shadow<History> history{bytes};
  Shadow<Contents> contents{bytes};
};

/// What an Origin stands for.
struct UnwrittenRead {
  Actor reader;
  std::string_view region;
  uint64_t offset;
};

class Watcher final : public Sanitizer {
public:
  Watcher(std::string_view sites, const Launch &launch, uint32_t size,
          std::vector<NamedBuffer> named)
      : found(sites, launch), ordering(size), buffers(std::move(named)),
        privateRegions(size) {
    for (const auto &[name, buffer] : buffers)
      lastingRegions.push_back(
          {name, buffer->address(), buffer->size(), Memory::Storage});
  }

  const std::vector<Finding> &findings() const override { return found.all(); }
  Status checkComplete() const override;

  static debug::Hook hook;

private:
  void start(uint64_t index);
  void declare(uint64_t address, uint64_t bytes, Memory memory);
  Region *findRegion(uint64_t address, bool mayBeEnd);
  Origin access(Event event, uint64_t address, uint64_t bytes, uint64_t object,
                Origin stored);
  void reportOutside(Event event, uint64_t address, uint64_t bytes,
                     const Region *region);
  void checkRaces(Event event, Region &region, uint64_t offset, uint64_t bytes);
  bool isRace(const Access &earlier, const Access &current) const;
  void remember(std::array<Access, 2> &kept, const Access &current) const;
  Origin transfer(Event event, Region &region, uint64_t offset, uint64_t bytes,
                  Origin stored);
  Origin noteUnwrittenRead(const Region &region, uint64_t offset);
  void reportIndex(uint64_t index, uint64_t count);
  void reportUse(Origin origin, Effect effect);

  Findings found;
  Ordering ordering;
  std::vector<NamedBuffer> buffers;
  std::vector<Region> lastingRegions, workgroupRegions;
  std::vector<std::vector<Region>> privateRegions;
  std::vector<UnwrittenRead> unwrittenReads;
  std::map<uint32_t, Origin> firstOriginOfSite;
  /// What the histories may still take.
  int64_t room = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) / 2;

  // Where the event comes from.
  std::optional<uint64_t> workgroup;
  uint32_t local = 0;
  Actor self;
};

void Watcher::start(uint64_t index) {
  if (std::exchange(workgroup, index) != index) {
    ordering.startWorkgroup(index);
    workgroupRegions.clear();
  }
  privateRegions[local].clear();
}

void Watcher::declare(uint64_t address, uint64_t bytes, Memory memory) {
  std::vector<Region> &regions =
      memory == Memory::Private     ? privateRegions[local]
      : memory == Memory::Workgroup ? workgroupRegions
                                    : lastingRegions;
  // Each invocation declares all that it shares, too.
  if (std::ranges::none_of(regions, [&](const Region &known) {
        return known.address == address && known.bytes == bytes;
      }))
    regions.push_back({found.textOf(self.site), address, bytes, memory});
}

Region *Watcher::findRegion(uint64_t address, bool mayBeEnd) {
  for (std::vector<Region> *regions :
       {&privateRegions[local], &workgroupRegions, &lastingRegions})
    for (Region &region : *regions)
      if (address - region.address < region.bytes + mayBeEnd)
        return &region;
  return nullptr;
}

Origin Watcher::access(Event event, uint64_t address, uint64_t bytes,
                       uint64_t object, Origin stored) {
  if (bytes == 0)
    return 0;
  Region *region = findRegion(object ? object : address, false);
  if (!region)
    region = findRegion(object ? object : address, true);
  if (!region)
    region = findRegion(address, false);
  uint64_t offset = region ? address - region->address : 0;
  if (!region || offset > region->bytes || bytes > region->bytes - offset ||
      (region->memory == Memory::Constant && writes(event))) {
    reportOutside(event, address, bytes, region);
    return debug::refused;
  }
  if (region->memory == Memory::Constant)
    return 0;

  bool isStorage = region->memory == Memory::Storage;
  if (isAtomic(event) && reads(event))
    ordering.readAtomically(local, address);
  if (isAtomic(event) && writes(event))
    ordering.writeAtomically(local, address, isStorage);
  if (region->memory != Memory::Private)
    checkRaces(event, *region, offset, bytes);
  if (!isStorage)
    return transfer(event, *region, offset, bytes, stored);
  if (stored)
    reportUse(stored, Effect::Store);
  return 0;
}

//===----------------------------------------------------------------------===//
// Ranges
//===----------------------------------------------------------------------===//

void Watcher::reportOutside(Event event, uint64_t address, uint64_t bytes,
                            const Region *region) {
  Finding *finding = found.count(Fault::OutOfRange, self.site);
  if (!finding)
    return;
  // An address would differ from run to run.
  std::string where =
      !region ? "outside every buffer and variable"
              : concat("at offset ", int64_t(address - region->address), " of ",
                       region->name, ", which has ", region->bytes,
                       region->memory == Memory::Constant ? " read-only" : "",
                       " bytes");
  finding->fault =
      found.place(self, concat("out-of-range access: ", found.describe(self),
                               " ", describe(event), " ", bytes,
                               bytes == 1 ? " byte " : " bytes ", where));
}

void Watcher::reportIndex(uint64_t index, uint64_t count) {
  Finding *finding = found.count(Fault::OutOfRange, self.site);
  if (!finding)
    return;
  bool looksNegative = index <= UINT32_MAX && int32_t(index) < 0;
  std::string what =
      index < count
          ? " follows a pointer that is out of range"
          : concat(" has the index ", index,
                   looksNegative ? concat(" (", int32_t(index), ")") : "",
                   ", but the length is ", count);
  finding->fault =
      found.place(self, concat("out-of-range ", found.textOf(self.site), ": ",
                               found.describe(self), what));
}

//===----------------------------------------------------------------------===//
// Races
//===----------------------------------------------------------------------===//

bool Watcher::isRace(const Access &earlier, const Access &current) const {
  return earlier.stamp.clock &&
         (writes(earlier.event) || writes(current.event)) &&
         !(isAtomic(earlier.event) && isAtomic(current.event)) &&
         !ordering.precedes(earlier.stamp, local);
}

void Watcher::remember(std::array<Access, 2> &kept,
                       const Access &current) const {
  auto isSuperseded = [&](const Access &old) {
    return !old.stamp.clock ||
           (ordering.precedes(old.stamp, local) &&
            (isAtomic(old.event) || !isAtomic(current.event)));
  };
  kept[isSuperseded(kept[0]) ? 0 : 1] = current;
}

void Watcher::checkRaces(Event event, Region &region, uint64_t offset,
                         uint64_t bytes) {
  if (room < 0)
    return;
  Access current{ordering.now(local), self.site, event};
  std::optional<std::pair<Access, uint64_t>> race;
  uint64_t footprint = region.history.footprint();
  region.history.forEach(offset, bytes, [&](History &past, uint64_t at) {
    for (const Access *earlier :
         {&past.write, &past.atomicWrites[0], &past.atomicWrites[1],
          &past.reads[0], &past.reads[1]})
      if (!race && isRace(*earlier, current))
        race = {*earlier, at};
    if (event == Event::Write)
      past = {current};
    else
      remember(writes(event) ? past.atomicWrites : past.reads, current);
  });
  if (region.memory == Memory::Storage)
    room -= int64_t(region.history.footprint() - footprint);
  if (!race)
    return;

  auto [other, at] = *race;
  Finding *finding = found.count(Fault::DataRace, self.site, other.site);
  if (!finding)
    return;
  bool isNeighbour = other.stamp.invocation >= self.invocation - local;
  finding->fault = found.place(self, concat("data race: ", found.describe(self),
                                            " ", describe(event), " byte ", at,
                                            " of ", region.name));
  finding->related = found.place(
      other.actor(),
      concat(found.describe(other.actor()), " ", describe(other.event), " it, ",
             isNeighbour ? "with no barrier between"
                         : "and no barrier orders two workgroups"));
}

//===----------------------------------------------------------------------===//
// Unwritten memory
//===----------------------------------------------------------------------===//

Origin Watcher::noteUnwrittenRead(const Region &region, uint64_t offset) {
  // Beyond this, the first read at a site stands for the later ones.
  constexpr size_t mostReads = 1 << 20;
  auto [first, isNew] =
      firstOriginOfSite.try_emplace(self.site, unwrittenReads.size() + 1);
  if (!isNew && unwrittenReads.size() >= mostReads)
    return first->second;
  unwrittenReads.push_back({self, region.name, offset});
  return unwrittenReads.size();
}

Origin Watcher::transfer(Event event, Region &region, uint64_t offset,
                         uint64_t bytes, Origin stored) {
  Origin loaded = 0;
  if (reads(event)) {
    // A value with any good byte counts as good: the others may be padding.
    bool isAnyGood = false;
    region.contents.forEach(offset, bytes, [&](Contents &cell, uint64_t) {
      isAnyGood |= cell.origin == 0;
      loaded = loaded ? loaded : cell.origin;
    });
    if (isAnyGood)
      loaded = 0;
    else if (loaded == neverWritten)
      loaded = noteUnwrittenRead(region, offset);
  }
  if (event == Event::AtomicUpdate && loaded)
    stored = loaded;
  if (writes(event))
    region.contents.forEach(
        offset, bytes, [&](Contents &cell, uint64_t) { cell.origin = stored; });
  return loaded;
}

void Watcher::reportUse(Origin origin, Effect effect) {
  static constexpr std::string_view effects[] = {
      "branches on it", "uses it in an address", "stores it in a buffer",
      "passes it to its subgroup", "prints it"};
  bool isInMemory = origin < debug::variableOrigin;
  UnwrittenRead read =
      isInMemory
          ? unwrittenReads[origin - 1]
          : UnwrittenRead{{origin - debug::variableOrigin, self.invocation}};
  Finding *finding = found.count(Fault::UnwrittenRead, read.reader.site);
  if (!finding)
    return;
  finding->fault = found.place(
      read.reader,
      concat("read of unwritten memory: ", found.describe(read.reader),
             " reads ",
             isInMemory ? concat("byte ", read.offset, " of ", read.region)
                        : "a variable",
             ", which nothing has written"));
  finding->related = found.place(self, concat("a value comes from that, and ",
                                              found.describe(self), " ",
                                              effects[size_t(effect)]));
}

//===----------------------------------------------------------------------===//
// The interface
//===----------------------------------------------------------------------===//

Origin Watcher::hook(void *context, Event event, uint32_t site, uint32_t local,
                     uint64_t a, uint64_t b, uint64_t c, Origin origin) {
  auto &watcher = *static_cast<Watcher *>(context);
  watcher.local = local;
  watcher.self = {site, watcher.ordering.now(local).invocation};
  switch (event) {
  case Event::Start:
    watcher.start(a);
    return 0;
  case Event::Declare:
    watcher.declare(a, b, Memory(c));
    return 0;
  case Event::Barrier:
    watcher.ordering.leaveBarrier(local);
    return 0;
  case Event::SubgroupBarrier:
    watcher.ordering.leaveSubgroupBarrier(local, a);
    return 0;
  case Event::Fence:
    watcher.ordering.fence(local, a != 0);
    return 0;
  case Event::BadIndex:
    watcher.reportIndex(a, b);
    return 0;
  case Event::Use:
    watcher.reportUse(origin, Effect(a));
    return 0;
  default:
    // A copy passes on whatever its read gave.
    return watcher.access(event, a, b, c,
                          origin == debug::refused ? 0 : origin);
  }
}

Status Watcher::checkComplete() const {
  if (room >= 0)
    return {};
  return deviceFailure("the sanitizer has filled half of the memory, and has "
                       "stopped looking for races; use a smaller launch");
}

} // namespace
} // namespace sanitizer

Result<std::unique_ptr<Sanitizer>>
Sanitizer::attach(const Module &module, const Launch &launch,
                  const std::vector<NamedBuffer> &buffers) {
  Result<Buffer *> hook = module.findVariable(debug::hookVariable);
  Result<Buffer *> sites = module.findVariable(debug::sitesVariable);
  if (!hook || !sites)
    return usageFailure("this binary cannot be sanitized; run its source");
  auto volume = [](Dim3 extents) {
    return uint64_t(extents[0]) * extents[1] * extents[2];
  };
  uint64_t size = volume(launch.block);
  if (volume(launch.groups) > UINT32_MAX / size)
    return usageFailure("the sanitizer takes fewer than 2^32 invocations");
  std::vector<uint8_t> table((*sites)->size());
  CORAL_TRY((*sites)->read(0, table));

  auto watcher = std::make_unique<sanitizer::Watcher>(textOf(table), launch,
                                                      size, buffers);
  std::array addresses{reinterpret_cast<uintptr_t>(&sanitizer::Watcher::hook),
                       reinterpret_cast<uintptr_t>(watcher.get())};
  CORAL_TRY((*hook)->write(
      0, {reinterpret_cast<uint8_t *>(addresses.data()), sizeof addresses}));
  return watcher;
}

} // namespace coral::runtime
