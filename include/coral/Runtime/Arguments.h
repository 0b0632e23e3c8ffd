//===- Arguments.h - From bindings to a checked launch --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_RUNTIME_ARGUMENTS_H
#define CORAL_RUNTIME_ARGUMENTS_H

#include "coral/Runtime/Device.h"

namespace coral::runtime {

/// Names a binding. Positional parameter N is {0, N}.
struct Slot {
  uint32_t group = 0;
  uint32_t binding = 0;

  auto operator<=>(const Slot &) const = default;
  /// "0:1" or "push".
  std::string str() const;
};

constexpr Slot pushConstantSlot{binary::pushConstantGroup, 0};

/// A range of device memory.
struct BufferRange {
  const Buffer *buffer = nullptr;
  uint64_t offset = 0;
  uint64_t bytes = 0;

  static BufferRange whole(const Buffer &buffer) {
    return {&buffer, 0, buffer.size()};
  }
};

/// What a slot is bound to: device memory, or bytes that are copied into the
/// launch.
using Argument = std::variant<BufferRange, std::span<const uint8_t>>;
using Arguments = std::map<Slot, Argument>;

/// True if the kernel has plain parameters in place of bindings.
bool isPositional(const binary::KernelInfo &kernel);

/// The kernel's description of the binding, or null.
const binary::Binding *findBinding(const binary::KernelInfo &kernel, Slot slot);

/// True if only device memory can be bound to the slot, or, for a positional
/// parameter, if it has the size of an address.
bool takesBuffer(const binary::KernelInfo &kernel, Slot slot);

/// Builds a launch, and refuses one that the compiler assumed would not happen:
/// a missing, small or misaligned binding, one that overlaps a written one, or
/// a shape beyond the limits. `block` is needed if the kernel has no workgroup
/// size. Arguments for bindings that the kernel does not use are ignored.
Result<Launch> makeLaunch(const Kernel &kernel, Dim3 groups,
                          std::optional<Dim3> block,
                          const Arguments &arguments);

} // namespace coral::runtime

#endif // CORAL_RUNTIME_ARGUMENTS_H
