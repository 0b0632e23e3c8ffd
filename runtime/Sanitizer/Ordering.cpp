//===- Ordering.cpp - Which accesses happen before which ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Sanitizer/Ordering.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace coral::runtime::sanitizer {

using SharedClocks = std::shared_ptr<const WorkgroupClocks>;
template <typename T>
using SortedPairs = std::vector<std::pair<uint32_t, T>>;

template <typename T>
static const T *find(const SortedPairs<T> &pairs, uint32_t key) {
  auto found =
      std::ranges::lower_bound(pairs, key, {}, &std::pair<uint32_t, T>::first);
  return found != pairs.end() && found->first == key ? &found->second : nullptr;
}

template <typename T>
static SortedPairs<T> merge(const SortedPairs<T> &a, const SortedPairs<T> &b,
                            auto combine) {
  SortedPairs<T> merged;
  merged.reserve(a.size() + b.size());
  auto next = b.begin();
  for (const auto &[key, value] : a) {
    while (next != b.end() && next->first < key)
      merged.push_back(*next++);
    if (next != b.end() && next->first == key)
      merged.emplace_back(key, combine(value, next++->second));
    else
      merged.emplace_back(key, value);
  }
  merged.insert(merged.end(), next, b.end());
  return merged;
}

static SharedClocks joinClocks(const SharedClocks &a, const SharedClocks &b) {
  if (a == b)
    return a;
  WorkgroupClocks both{std::max(a->floor, b->floor),
                       merge(a->clocks, b->clocks, std::ranges::max)};
  std::erase_if(both.clocks,
                [&](const auto &entry) { return entry.second < both.floor; });
  return std::make_shared<WorkgroupClocks>(std::move(both));
}

static Knowledge join(const Knowledge &a, const Knowledge &b) {
  if (!a || !b || a == b)
    return a ? a : b;
  return std::make_shared<SortedPairs<SharedClocks>>(merge(*a, *b, joinClocks));
}

void Ordering::startWorkgroup(uint32_t index) {
  std::ranges::fill(invocations, Invocation());
  first = index * invocations.size();
  floor = 1;
  leftForWorkgroup.clear();
}

bool Ordering::isKnown(Stamp earlier, uint32_t local) const {
  const SharedClocks *workgroup =
      find(*invocations[local].known, earlier.invocation / invocations.size());
  if (!workgroup)
    return false;
  const uint32_t *clock = find((*workgroup)->clocks, earlier.invocation);
  return earlier.clock < (*workgroup)->floor ||
         (clock && earlier.clock <= *clock);
}

Knowledge Ordering::describe(SortedPairs<uint32_t> clocks) const {
  auto own = std::make_shared<WorkgroupClocks>(
      WorkgroupClocks{floor, std::move(clocks)});
  return std::make_shared<SortedPairs<SharedClocks>>(
      1, std::pair(uint32_t(first / invocations.size()), SharedClocks(own)));
}

void Ordering::gather(const std::vector<uint32_t> &locals, Knowledge more) {
  // CUDA's idiom has each invocation fence, and one signal after a barrier.
  for (Knowledge Invocation::*part :
       {&Invocation::known, &Invocation::forWorkgroup,
        &Invocation::forDevice}) {
    Knowledge all = std::exchange(more, nullptr), last;
    for (uint32_t local : locals)
      if (const Knowledge &own = invocations[local].*part; own != last)
        all = join(all, last = own);
    for (uint32_t local : locals)
      invocations[local].*part = all;
  }
}

void Ordering::leaveBarrier(uint32_t local) {
  if (std::exchange(invocations[local].isReleased, false))
    return;
  floor =
      std::ranges::max_element(invocations, {}, &Invocation::clock)->clock + 1;
  std::vector<uint32_t> all(invocations.size());
  std::iota(all.begin(), all.end(), 0);
  gather(all, nullptr);
  for (uint32_t other : all) {
    invocations[other].clock = floor;
    invocations[other].isReleased = other != local;
  }
}

void Ordering::leaveSubgroupBarrier(uint32_t local, uint32_t lanes) {
  constexpr uint32_t subgroupSize = 32;
  if (std::exchange(invocations[local].isReleased, false))
    return;
  std::vector<uint32_t> members;
  SortedPairs<uint32_t> clocks;
  for (uint32_t lane = 0; lane < subgroupSize; ++lane) {
    uint32_t other = local - local % subgroupSize + lane;
    if (!(lanes >> lane & 1) || other >= invocations.size())
      continue;
    members.push_back(other);
    clocks.emplace_back(first + other, invocations[other].clock++);
    invocations[other].isReleased = other != local;
  }
  gather(members, describe(std::move(clocks)));
}

void Ordering::fence(uint32_t local, bool isForDevice) {
  Invocation &self = invocations[local];
  Knowledge past = join(self.known, describe({{first + local, self.clock++}}));
  self.forWorkgroup = past;
  if (isForDevice)
    self.forDevice = past;
}

void Ordering::readAtomically(uint32_t local, uint64_t address) {
  Knowledge &known = invocations[local].known;
  for (const auto *left : {&leftForDevice, &leftForWorkgroup})
    if (auto found = left->find(address); found != left->end())
      known = join(known, found->second);
}

void Ordering::writeAtomically(uint32_t local, uint64_t address,
                               bool isStorage) {
  const Invocation &self = invocations[local];
  if (!self.forWorkgroup)
    return;
  bool leavesAll = isStorage && self.forDevice == self.forWorkgroup;
  if (!leavesAll)
    leftForWorkgroup[address] =
        join(leftForWorkgroup[address], self.forWorkgroup);
  if (isStorage && self.forDevice)
    leftForDevice[address] = join(leftForDevice[address], self.forDevice);
}

} // namespace coral::runtime::sanitizer
