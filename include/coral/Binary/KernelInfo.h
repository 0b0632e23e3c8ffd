//===- KernelInfo.h - What a launch must know about a kernel --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_BINARY_KERNELINFO_H
#define CORAL_BINARY_KERNELINFO_H

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace coral::binary {

enum class ParamKind : uint8_t {
  Address, ///< The 64-bit device address of a binding.
  Size,    ///< The size of a binding in bytes, as 64 bits.
  Value,   ///< The bytes of a binding, or of a positional parameter.
};

/// One parameter of a kernel. A kernel without bindings has positional
/// parameters: each is a Value whose `binding` is its position.
struct Param {
  ParamKind kind = ParamKind::Value;
  uint32_t group = 0;
  uint32_t binding = 0;
  /// Where it lies in the parameter block, which has C's layout.
  uint32_t offset = 0;
  uint32_t bytes = 0;

  bool operator==(const Param &) const = default;
};

enum class BindingSpace : uint8_t { Storage, Uniform, PushConstant };

/// Push constants are bound as binding 0 of this group.
constexpr uint32_t pushConstantGroup = 0xffffffff;

/// Every binding's address is a multiple of this, and the compiler relies on
/// it.
constexpr uint32_t bindingAlignment = 16;

struct Binding {
  uint32_t group = 0;
  uint32_t binding = 0;
  /// The variable's name in the source, for messages.
  std::string name;
  BindingSpace space = BindingSpace::Storage;
  bool writable = false;
  /// False if the source declares the binding but this kernel never touches
  /// it. A launch may then leave it out.
  bool used = true;
  /// A launch with a smaller buffer is refused.
  uint64_t leastBytes = 0;
  /// "f64", "u32" and so on if all scalars in it have that type, else empty.
  std::string elementType;

  bool operator==(const Binding &) const = default;
};

/// An override or specialisation constant, with the value that was compiled in.
struct Override {
  std::string name;
  std::string value;

  bool operator==(const Override &) const = default;
};

struct KernelInfo {
  /// The entry point's name in the source.
  std::string name;
  /// Its name in the ELF symbol table, which allows fewer characters.
  std::string symbol;
  /// All zero if the launch chooses it.
  std::array<uint32_t, 3> workgroupSize{};
  uint32_t subgroupSize = 32;
  uint32_t paramBytes = 0;
  std::vector<Param> params;
  std::vector<Binding> bindings;
  std::vector<Override> overrides;

  // The back end fills in the rest.
  uint32_t registers = 0;
  /// Workgroup memory that the kernel's variables take.
  uint32_t sharedBytes = 0;
  /// Stack of one invocation, and the part of it that holds spilled registers.
  uint32_t stackBytes = 0;
  uint32_t spillBytes = 0;

  bool operator==(const KernelInfo &) const = default;
};

} // namespace coral::binary

#endif // CORAL_BINARY_KERNELINFO_H
