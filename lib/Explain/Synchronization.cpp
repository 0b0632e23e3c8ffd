//===- Synchronization.cpp - Races and divergent barriers -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Each finding has a witness from a trial. It is an error if no invented data
// led there, and else a warning: real inputs may rule it out.

#include "Analyses.h"
#include "Trial/Trial.h"
#include "coral/ISA/Instruction.h"
#include "coral/Optimizer/MemoryAccess.h"
#include "coral/Support/Text.h"

#include "llvm/IR/Module.h"
#include "llvm/IR/Operator.h"

using namespace llvm;
using coral::isa::warpSize;

namespace coral::explain {
namespace {

std::string_view nameBarrier(Language language) {
  switch (language) {
  case Language::WGSL:
    return "workgroupBarrier()";
  case Language::GLSL:
  case Language::SPIRV:
    return "barrier()";
  case Language::PTX:
    return "bar.sync";
  default:
    return "a workgroup barrier";
  }
}

/// Keeps the most severe finding of each kind and line.
class Witnesses {
public:
  Witnesses(const Subject &subject, const KernelReport &kernel)
      : subject(subject), kernel(kernel) {}

  bool wants(const char *id, Place place, Severity severity) const {
    auto known = found.find({id, place});
    return known == found.end() || known->second.severity < severity;
  }
  void add(Finding finding) {
    if (kernel.isSizeAssumed)
      finding.message += concat(
          ", if the workgroup is ",
          joinWith(kernel.workgroupSize, "x", [](auto size) { return size; }));
    found[{finding.id, finding.place}] = std::move(finding);
  }
  Severity judge(bool isCertain) const {
    return isCertain && !kernel.isSizeAssumed ? Severity::Error
                                              : Severity::Warning;
  }

  const Subject &subject;
  const KernelReport &kernel;
  std::map<std::pair<std::string, Place>, Finding> found;
};

class RaceDetector {
public:
  /// Addresses with a taint outside `trusted` are left to the sanitiser.
  RaceDetector(Trial &trial, Witnesses &witnesses, uint8_t trusted)
      : trial(trial), witnesses(witnesses), trusted(trusted),
        clocks(trial.getNumLanes()) {}

  void access(const TrialAccess &access);
  void barrier() {
    lastBarrier = ++now;
    echoes.clear();
  }
  void warpBarrier(Lanes lanes) { stamp(lanes, &Clocks::warpBarrier); }
  void fence(Lanes lanes) { stamp(lanes, &Clocks::fence); }

private:
  struct Event {
    Instruction *inst = nullptr;
    uint32_t time = 0;
    uint16_t lane = 0;
    bool isOrdered = false;
    uint8_t taint = Exact;
  };
  /// Of two readers, one differs from any writer.
  struct Byte {
    /// The last plain one and the last ordered one, which races with less.
    std::array<Event, 2> writes;
    std::array<Event, 2> reads;
  };
  struct Clocks {
    uint32_t warpBarrier = 0, fence = 0;
    /// The last fence that an atomic write followed, and the last atomic read.
    uint32_t released = 0, acquired = 0;
  };

  void stamp(Lanes lanes, uint32_t Clocks::*clock) {
    ++now;
    for (unsigned lane : lanes)
      clocks[lane].*clock = now;
  }
  void handOver(const TrialAccess &access);
  bool races(const Event &earlier, const Event &event) const;
  void read(const Object &object, uint64_t offset, Byte &byte, Event event);
  void write(const Object &object, uint64_t offset, Byte &byte, Event event,
             bool changes);
  void report(bool firstWrites, bool secondWrites, const Object &object,
              uint64_t offset, const Event &first, const Event &second);

  Trial &trial;
  Witnesses &witnesses;
  uint8_t trusted;
  std::vector<Clocks> clocks;
  uint32_t now = 0, lastBarrier = 0;
  DenseMap<const Object *, std::vector<Byte>> shadows;
  /// The lanes that have written to a byte what it held already.
  DenseSet<std::pair<const Byte *, unsigned>> echoes;
  DenseSet<std::tuple<Instruction *, Instruction *>> reported;
};

/// A flag or a lock orders what came before its fence.
void RaceDetector::handOver(const TrialAccess &access) {
  auto *store = dyn_cast<StoreInst>(&access.inst);
  auto *update = dyn_cast<AtomicRMWInst>(&access.inst);
  bool releases = isReleaseOrStronger(store    ? store->getOrdering()
                                      : update ? update->getOrdering()
                                               : AtomicOrdering::NotAtomic);
  for (unsigned lane : access.lanes) {
    if (access.kind != AccessKind::Load)
      clocks[lane].released = releases ? now : clocks[lane].fence;
    if (access.kind != AccessKind::Store)
      clocks[lane].acquired = now;
  }
}

bool RaceDetector::races(const Event &earlier, const Event &event) const {
  if (earlier.time <= lastBarrier || earlier.lane == event.lane ||
      (earlier.isOrdered && event.isOrdered))
    return false;
  const Clocks &theirs = clocks[earlier.lane], &ours = clocks[event.lane];
  if (earlier.lane / warpSize == event.lane / warpSize &&
      earlier.time < std::min(theirs.warpBarrier, ours.warpBarrier))
    return false;
  return earlier.time >= std::min(theirs.released, ours.acquired);
}

void RaceDetector::report(bool firstWrites, bool secondWrites,
                          const Object &object, uint64_t offset,
                          const Event &first, const Event &second) {
  if (!trial.isFaithful() || !reported.insert({first.inst, second.inst}).second)
    return;
  bool bothWrite = firstWrites && secondWrites;
  const char *id = bothWrite     ? "race-write-write"
                   : firstWrites ? "race-read-after-write"
                                 : "race-write-after-read";
  uint8_t path = trial.getPathTaint(*first.inst, first.lane) |
                 trial.getPathTaint(*second.inst, second.lane);
  // Some kernels do not mind which of several writers wins.
  Severity severity = witnesses.judge(!bothWrite && !first.taint &&
                                      !second.taint && !(path & FromData));
  const Subject &subject = witnesses.subject;
  Place place = subject.sources.locate(*second.inst),
        other = subject.sources.locate(*first.inst);
  if (!witnesses.wants(id, place, severity))
    return;
  std::string_view barrier = nameBarrier(subject.language);
  witnesses.add(
      {id, severity, Category::Correctness, place,
       concat("invocation ", second.lane, secondWrites ? " writes" : " reads",
              " byte ", offset, " of '", object.name, "', which invocation ",
              first.lane, firstWrites ? " wrote" : " read",
              other.line ? concat(" on line ", other.line) : "",
              " with no barrier between"),
       bothWrite
           ? concat("give each invocation its own element, use an atomic, "
                    "or separate the writes with ",
                    barrier)
       : firstWrites
           ? concat("put ", barrier, " between the write and the read")
           : concat("put ", barrier,
                    " after the read; in a loop, at the end of its body"),
       other});
}

void RaceDetector::read(const Object &object, uint64_t offset, Byte &byte,
                        Event event) {
  for (const Event &earlier : byte.writes)
    if (races(earlier, event) && !echoes.contains({&byte, event.lane}))
      report(true, false, object, offset, earlier, event);
  // A reader in another warp is the harder one to excuse.
  auto &[first, second] = byte.reads;
  if (first.time <= lastBarrier || first.lane == event.lane)
    first = event;
  else if (second.time <= lastBarrier ||
           first.lane / warpSize != event.lane / warpSize)
    second = event;
}

void RaceDetector::write(const Object &object, uint64_t offset, Byte &byte,
                         Event event, bool changes) {
  // Writing what is there already harms nobody, but invented values may be
  // equal by chance.
  bool isEcho = !changes && std::max(byte.writes[0].time, byte.writes[1].time) >
                                lastBarrier;
  if (isEcho)
    echoes.insert({&byte, event.lane});
  if (isEcho || (!changes && !object.taints[offset]))
    return;
  for (const Event &earlier : byte.writes)
    if (races(earlier, event))
      report(true, true, object, offset, earlier, event);
  for (const Event &earlier : byte.reads)
    if (races(earlier, event))
      report(false, true, object, offset, earlier, event);
  byte.writes[event.isOrdered] = event;
}

void RaceDetector::access(const TrialAccess &access) {
  ++now;
  if (access.isOrdered)
    handOver(access);
  const Object &object = access.object;
  if (object.space != Kind::Shared)
    return;
  std::vector<Byte> &shadow = shadows[&object];
  shadow.resize(object.size);
  for (uint16_t lane : access.lanes) {
    auto [address, taint] = access.addresses[lane];
    uint64_t start = address - object.address;
    if (taint & ~trusted || start >= object.size ||
        access.bytes > object.size - start)
      continue;
    Event event{&access.inst, now, lane, access.isOrdered, taint};
    for (uint64_t offset = start; offset < start + access.bytes; ++offset)
      if (access.kind == AccessKind::Load)
        read(object, offset, shadow[offset], event);
      else
        write(object, offset, shadow[offset], event, access.changes[lane]);
  }
}

class Watcher final : public TrialObserver {
public:
  Watcher(Trial &trial, Witnesses &witnesses, uint8_t trusted)
      : trial(trial), witnesses(witnesses), races(trial, witnesses, trusted),
        missed(trial.getNumLanes()), trapped(trial.getNumLanes()) {}

  void onAccess(const TrialAccess &access) override {
    races.access(access);
    if (access.kind != AccessKind::Load && access.object.space != Kind::Local)
      goOn(access.lanes);
  }
  void onBarrier(Instruction &barrier, Lanes lanes) override;
  void onWarpBarrier(Lanes lanes) override { races.warpBarrier(lanes); }
  void onFence(Lanes lanes) override { races.fence(lanes); }
  void onExit(Lanes lanes, bool isTrap) override {
    for (unsigned lane : lanes)
      trapped[lane] = isTrap;
  }
  void finish();

private:
  /// The first time that a barrier was short of lanes.
  struct Shortfall {
    BitVector absent;
    uint8_t taint;
    /// Absent lanes went on with their work, instead of ending.
    bool isBypassed = false;
  };

  void goOn(Lanes lanes) {
    for (unsigned lane : lanes)
      if (Instruction *barrier = std::exchange(missed[lane], nullptr))
        shortfalls[barrier].isBypassed = true;
  }

  Trial &trial;
  Witnesses &witnesses;
  RaceDetector races;
  MapVector<Instruction *, Shortfall> shortfalls;
  std::vector<Instruction *> missed;
  BitVector trapped;
};

void Watcher::onBarrier(Instruction &barrier, Lanes lanes) {
  races.barrier();
  goOn(lanes);
  if (lanes.size() == trial.getNumLanes() || !trial.isFaithful())
    return;
  BitVector absent(trial.getNumLanes(), true);
  for (unsigned lane : lanes)
    absent.reset(lane);
  for (unsigned lane : absent.set_bits())
    if (!missed[lane])
      missed[lane] = &barrier;
  shortfalls.insert(
      {&barrier, {absent, trial.getPathTaint(barrier, lanes.front())}});
}

void Watcher::finish() {
  const Subject &subject = witnesses.subject;
  bool isShader =
      subject.language != Language::PTX && subject.language != Language::LLVM;
  bool hasEarlyExit = false;
  for (auto &[barrier, shortfall] : shortfalls) {
    unsigned arrived = shortfall.absent.size() - shortfall.absent.count();
    // One early exit leaves every later barrier short.
    if (shortfall.absent.reset(trapped).none() ||
        (!shortfall.isBypassed && std::exchange(hasEarlyExit, true)))
      continue;
    // CUDA lets a thread end while others wait, but no shading language does.
    Severity severity = shortfall.isBypassed
                            ? witnesses.judge(!(shortfall.taint & FromData))
                        : isShader ? Severity::Warning
                                   : Severity::Note;
    Place place = subject.sources.locate(*barrier);
    if (!witnesses.wants("divergent-barrier", place, severity))
      continue;
    witnesses.add(
        {"divergent-barrier", severity, Category::Correctness, place,
         concat(shortfall.taint ? "for some inputs, " : "", "only ", arrived,
                " of ", shortfall.absent.size(),
                arrived == 1 ? " invocations reaches" : " invocations reach",
                " this barrier; invocation ", shortfall.absent.find_first(),
                shortfall.isBypassed ? " goes past it" : " ends without it"),
         shortfall.isBypassed
             ? "move the barrier out of the branch or loop whose condition "
               "differs between invocations"
             : "Coral counts an invocation that has ended as arrived, but "
               "other "
               "compilers may hang; guard the work with an 'if' instead of "
               "returning early"});
  }
}

/// Notices an access that lies outside its workgroup variable for certain.
struct OverrunWatcher final : TrialObserver {
  void onAccess(const TrialAccess &access) override {
    if (access.object.space == Kind::Shared)
      for (unsigned lane : access.lanes)
        overruns |= !access.addresses[lane].taint &&
                    access.addresses[lane].bits - access.object.address >=
                        access.object.size;
  }

  bool overruns = false;
};

bool hasWorkgroupVariables(const Module &module) {
  return any_of(module.globals(), [](const GlobalVariable &variable) {
    return variable.getAddressSpace() == SharedSpace;
  });
}

bool hasBarriers(const Module &module) {
  return any_of(module, [](const Function &function) {
    return function.getName().starts_with("llvm.nvvm.barrier.cta");
  });
}

/// Whether a y or z id only goes into a rank, `(z * ny + y) * nx + x`.
/// Cooperative groups compute that in kernels of one dimension too.
bool isOnlyFlattened(const Value &id, unsigned depth = 0) {
  constexpr unsigned deepest = 3;
  auto isExtent = [](const Value *value) {
    auto *call = dyn_cast<CallBase>(value);
    return call && call->getCalledOperand()->getName().starts_with(
                       "llvm.nvvm.read.ptx.sreg.ntid.");
  };
  return depth < deepest &&
         all_of(
             id.users(),
             [&](const User *user) {
               unsigned opcode = Operator::getOpcode(user);
               return opcode == Instruction::Mul
                          ? any_of(user->operand_values(), isExtent)
                          : opcode == Instruction::Add &&
                                isOnlyFlattened(*user, depth + 1);
             });
}

} // namespace

std::array<uint32_t, 3> guessWorkgroupSize(const Subject &subject) {
  Function &kernel = subject.function;
  auto reads = [&](StringRef axis) {
    Function *id = kernel.getParent()->getFunction(
        ("llvm.nvvm.read.ptx.sreg.tid." + axis).str());
    return id && any_of(id->users(), [&](User *user) {
             auto *call = dyn_cast<CallBase>(user);
             return call && call->getFunction() == &kernel &&
                    !isOnlyFlattened(*call);
           });
  };
  using Size = std::array<uint32_t, 3>;
  Size size = reads("z")   ? Size{8, 8, 4}
              : reads("y") ? Size{16, 16, 1}
                           : Size{256, 1, 1};
  uint64_t most = 1;
  if (Attribute bound = kernel.getFnAttribute("nvvm.maxntid");
      bound.isValid()) {
    for (StringRef text : split(bound.getValueAsString(), ','))
      if (uint16_t factor; to_integer(text, factor) && factor)
        most *= factor;
    if (size[1] == 1)
      size[0] = std::min<uint64_t>(most, 1024);
  } else {
    most = 1024;
  }

  auto overruns = [&](Size block) {
    OverrunWatcher watcher;
    if (hasWorkgroupVariables(*kernel.getParent()))
      Trial(kernel, subject.info, {.block = block, .inventedRounds = 2})
          .run(watcher);
    return watcher.overruns;
  };
  auto count = [](Size block) { return block[0] * block[1] * block[2]; };
  auto halve = [](Size block) {
    for (uint32_t &extent : block)
      extent = divideCeil(extent, 2);
    return block;
  };
  while (count(size) > most)
    size = halve(size);
  for (Size smaller = size; count(smaller) >= warpSize / 2;
       smaller = halve(smaller))
    if (!overruns(smaller))
      return smaller;
  return size;
}

void checkSynchronization(const Subject &subject, KernelReport &kernel) {
  const Module &module = *subject.function.getParent();
  // Counted barriers let warps go their own ways, which a trial cannot follow.
  if (!(hasWorkgroupVariables(module) || hasBarriers(module)) ||
      subject.function.hasFnAttribute("coral-independent-warps"))
    return;
  Witnesses witnesses(subject, kernel);
  // Small values end the data within the workgroup, and choose other branches.
  // As strides they would break what a kernel may assume.
  constexpr uint64_t large = 1024, elementBytes = 16;
  for (uint64_t integers : {large, uint64_t(4), uint64_t(1)}) {
    TrialOptions options{.block = kernel.workgroupSize,
                         .integers = integers,
                         .inventedRounds = 4};
    if (integers == 4)
      options.bufferBytes = integers * elementBytes;
    Trial trial(subject.function, subject.info, options);
    Watcher watcher(trial, witnesses, integers == large ? FromLaunch : Exact);
    trial.run(watcher);
    watcher.finish();
  }
  append_range(kernel.findings, make_second_range(witnesses.found));
}

} // namespace coral::explain
