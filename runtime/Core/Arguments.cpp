//===- Arguments.cpp - From bindings to a checked launch ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "coral/Runtime/Arguments.h"
#include "coral/Support/Bytes.h"
#include "coral/Support/Text.h"

#include <algorithm>
#include <cstring>

namespace coral::runtime {

using binary::Binding;
using binary::KernelInfo;
using binary::Param;
using binary::ParamKind;
using HostBytes = std::span<const uint8_t>;

/// The same on every device, so that what runs on one runs on all.
constexpr Dim3 mostGroups{0x7fffffff, 65535, 65535};
constexpr Dim3 largestBlock{1024, 1024, 64};
constexpr uint32_t mostInvocations = 1024;

std::string Slot::str() const {
  return *this == pushConstantSlot ? "push" : concat(group, ":", binding);
}

template <typename T>
static Slot slotOf(const T &described) {
  return {described.group, described.binding};
}

bool isPositional(const KernelInfo &kernel) {
  return kernel.bindings.empty() && !kernel.params.empty();
}

const Binding *findBinding(const KernelInfo &kernel, Slot slot) {
  auto found = std::ranges::find(kernel.bindings, slot, slotOf<Binding>);
  return found == kernel.bindings.end() ? nullptr : &*found;
}

bool takesBuffer(const KernelInfo &kernel, Slot slot) {
  return std::ranges::any_of(kernel.params, [&](const Param &param) {
    return slotOf(param) == slot &&
           (isPositional(kernel) ? param.bytes == sizeof(uint64_t)
                                 : param.kind == ParamKind::Address);
  });
}

static std::string show(Dim3 extents) {
  return concat(extents[0], ",", extents[1], ",", extents[2]);
}

static bool isWithin(Dim3 extents, Dim3 limits) {
  return std::ranges::equal(extents, limits,
                            [](uint32_t extent, uint32_t limit) {
                              return extent >= 1 && extent <= limit;
                            });
}

static Result<Dim3> chooseBlock(const KernelInfo &kernel,
                                std::optional<Dim3> block) {
  if (kernel.workgroupSize != Dim3{}) {
    if (block && *block != kernel.workgroupSize)
      return usageFailure(concat("'", kernel.name,
                                 "' was compiled for workgroups of ",
                                 show(kernel.workgroupSize), ", not ",
                                 show(*block), "; leave --block out"));
    return kernel.workgroupSize;
  }
  if (!block)
    return usageFailure(concat("'", kernel.name,
                               "' does not state its workgroup size; give it "
                               "with --block X[,Y,Z]"));
  auto [x, y, z] = *block;
  if (!isWithin(*block, largestBlock) || x * y * z > mostInvocations)
    return usageFailure(concat("a workgroup of ", show(*block),
                               " is beyond the limits: ", show(largestBlock),
                               ", and ", mostInvocations, " in all"));
  return *block;
}

static std::string describe(const Binding &binding) {
  std::string text = "binding " + slotOf(binding).str();
  return binding.name.empty() ? text : concat(text, " ('", binding.name, "')");
}

static uint64_t sizeOf(const Argument &argument) {
  if (const auto *range = std::get_if<BufferRange>(&argument))
    return range->bytes;
  return std::get<HostBytes>(argument).size();
}

static uint64_t addressOf(const BufferRange &range) {
  return range.buffer->address() + range.offset;
}

/// `what` is called only for an error: text would cost more than the checks.
template <typename Describe>
static Status checkRange(const BufferRange &range, Describe what) {
  uint64_t size = range.buffer->size();
  if (range.offset > size || range.bytes > size - range.offset)
    return inputFailure(concat(
        what(), " reaches past the end of its buffer of ", size, " bytes"));
  return {};
}

static Status checkBinding(const KernelInfo &kernel, const Binding &binding,
                           const Arguments &arguments) {
  Slot slot = slotOf(binding);
  auto found = arguments.find(slot);
  if (found == arguments.end())
    return inputFailure(concat("'", kernel.name, "' uses ", describe(binding),
                               ", which is missing; add --bind ", slot.str(),
                               "=SOURCE with at least ", binding.leastBytes,
                               " bytes"));
  if (uint64_t size = sizeOf(found->second); size < binding.leastBytes)
    return inputFailure(concat(describe(binding), " is too small: it has ",
                               size, " bytes; bind at least ",
                               binding.leastBytes));
  const auto *range = std::get_if<BufferRange>(&found->second);
  if (!range)
    return {};
  CORAL_TRY(checkRange(*range, [&] { return describe(binding); }));
  if (range->offset % binary::bindingAlignment)
    return inputFailure(concat(describe(binding), " starts at offset ",
                               range->offset, "; use a multiple of ",
                               binary::bindingAlignment));
  return {};
}

static Status checkNoOverlap(const KernelInfo &kernel,
                             const Arguments &arguments) {
  std::vector<std::pair<const Binding *, BufferRange>> earlier;
  for (const Binding &binding : kernel.bindings) {
    if (!binding.used)
      continue;
    const auto *range =
        std::get_if<BufferRange>(&arguments.at(slotOf(binding)));
    if (!range)
      continue;
    for (const auto &[other, taken] : earlier) {
      bool overlaps = range->buffer == taken.buffer &&
                      std::max(range->offset, taken.offset) <
                          std::min(range->offset + range->bytes,
                                   taken.offset + taken.bytes);
      if (overlaps && slotOf(*other) != slotOf(binding) &&
          (binding.writable || other->writable))
        return inputFailure(concat(
            describe(*other), " and ", describe(binding),
            " overlap, and one of them is written; give it memory of its own"));
    }
    earlier.emplace_back(&binding, *range);
  }
  return {};
}

/// A struct that the host padded to 16 bytes is accepted; any other difference
/// in size is likely a wrong type.
static bool fitsExactly(HostBytes value, uint32_t bytes) {
  return value.size() >= bytes && value.size() <= roundUpTo(bytes, 16) &&
         std::ranges::all_of(value.subspan(bytes),
                             [](uint8_t byte) { return byte == 0; });
}

static Status checkPositional(const KernelInfo &kernel,
                              const Arguments &arguments) {
  for (const auto &[slot, argument] : arguments)
    if (slot.group != 0 || slot.binding >= kernel.params.size())
      return inputFailure(concat("'", kernel.name, "' has no parameter ",
                                 slot.group ? slot.str() : concat(slot.binding),
                                 "; its parameters are numbered 0 to ",
                                 kernel.params.size() - 1));
  for (const Param &param : kernel.params) {
    auto what = [&] {
      return concat("parameter ", param.binding, " of '", kernel.name, "'");
    };
    auto found = arguments.find(slotOf(param));
    if (found == arguments.end())
      return inputFailure(
          concat(what(), " is missing; add --bind ", param.binding,
                 "=SOURCE for a pointer, or --value ", param.binding,
                 "=SOURCE with ", param.bytes, " bytes"));
    if (const auto *range = std::get_if<BufferRange>(&found->second)) {
      CORAL_TRY(checkRange(*range, what));
      if (param.bytes != sizeof(uint64_t))
        return inputFailure(concat(what(), " has ", param.bytes,
                                   " bytes, so it is not a pointer"));
    } else if (!fitsExactly(std::get<HostBytes>(found->second), param.bytes)) {
      return inputFailure(concat(what(), " takes a value of ", param.bytes,
                                 " bytes, not ", sizeOf(found->second)));
    }
  }
  return {};
}

static Status storeParam(const KernelInfo &kernel, const Param &param,
                         const Arguments &arguments, std::span<uint8_t> block) {
  auto found = arguments.find(slotOf(param));
  if (found == arguments.end() || param.offset > block.size() ||
      param.bytes > block.size() - param.offset)
    return inputFailure(concat("the description of '", kernel.name,
                               "' is inconsistent at parameter ",
                               slotOf(param).str()));
  auto store = [&](const void *from, size_t bytes) {
    if (bytes)
      std::memcpy(block.data() + param.offset, from,
                  std::min<size_t>(bytes, param.bytes));
  };
  const Argument &argument = found->second;
  const auto *range = std::get_if<BufferRange>(&argument);
  if (param.kind == ParamKind::Size) {
    uint64_t size = sizeOf(argument);
    store(&size, sizeof size);
    return {};
  }
  bool byAddress = param.kind == ParamKind::Address;
  if (!isPositional(kernel) && byAddress != bool(range))
    return usageFailure(
        concat("binding ", slotOf(param).str(), " takes ",
               byAddress ? "a buffer" : "host bytes, not a buffer"));
  if (range) {
    uint64_t address = addressOf(*range);
    store(&address, sizeof address);
  } else {
    store(std::get<HostBytes>(argument).data(), sizeOf(argument));
  }
  return {};
}

Result<Launch> makeLaunch(const Kernel &kernel, Dim3 groups,
                          std::optional<Dim3> block,
                          const Arguments &arguments) {
  const KernelInfo &info = kernel.info();
  if (!isWithin(groups, mostGroups))
    return usageFailure(concat("cannot launch ", show(groups),
                               " workgroups; the counts go from 1 to ",
                               show(mostGroups)));
  Result<Dim3> shape = chooseBlock(info, block);
  CORAL_TRY(shape);

  if (isPositional(info))
    CORAL_TRY(checkPositional(info, arguments));
  for (const Binding &binding : info.bindings)
    if (binding.used)
      CORAL_TRY(checkBinding(info, binding, arguments));
  CORAL_TRY(checkNoOverlap(info, arguments));

  Launch launch{&kernel, groups, *shape, std::vector<uint8_t>(info.paramBytes)};
  for (const Param &param : info.params)
    CORAL_TRY(storeParam(info, param, arguments, launch.params));
  return launch;
}

} // namespace coral::runtime
