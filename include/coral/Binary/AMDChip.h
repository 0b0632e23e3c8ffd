//===- AMDChip.h - The AMD targets ----------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_BINARY_AMDCHIP_H
#define CORAL_BINARY_AMDCHIP_H

#include <cstdint>
#include <span>
#include <string_view>

namespace coral::binary {

/// A chip, or a family of them, by the name that LLVM gives it.
struct AMDChip {
  std::string_view name;
  /// The low byte of a code object's ELF flags.
  uint8_t machine;
  /// 9 to 12.
  uint8_t generation;
  /// The target whose code also runs on this chip, if there is one.
  std::string_view family;
  /// Whether f64 runs at half the rate of f32, or better.
  bool hasFastF64 = false;

  bool isFamily() const { return name == family; }
  /// Whether code for `target` runs on this chip.
  bool runs(std::string_view target) const {
    return !target.empty() && (target == name || target == family);
  }

  static std::span<const AMDChip> all();
  /// Null for an unknown name.
  static const AMDChip *find(std::string_view name);
};

} // namespace coral::binary

#endif // CORAL_BINARY_AMDCHIP_H
