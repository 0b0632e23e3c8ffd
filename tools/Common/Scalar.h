//===- Scalar.h - The element types of data on the command line -----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_TOOLS_COMMON_SCALAR_H
#define CORAL_TOOLS_COMMON_SCALAR_H

#include <cstdint>
#include <optional>
#include <span>
#include <string>

namespace coral::tools {

/// Values travel as their bits, in the low end of 64.
struct ScalarType {
  /// The letters are those of WGSL and NumPy alike.
  enum Kind : char { Float = 'f', Signed = 'i', Unsigned = 'u' };
  Kind kind;
  unsigned bytes;

  bool operator==(const ScalarType &) const = default;

  static std::optional<ScalarType> of(char letter, uint64_t bytes);
  /// From "f64", "u32" and so on.
  static std::optional<ScalarType> named(std::string_view name);
  std::string name() const;

  /// Fails on anything but a number that the type can hold. Floats are rounded
  /// to nearest.
  std::optional<uint64_t> parse(std::string_view text) const;
  /// Decimal text that parses back to the same value.
  std::string print(uint64_t bits) const;

  /// Element `index` of an array.
  uint64_t load(std::span<const uint8_t> array, size_t index) const;
  /// The value of a float.
  double toDouble(uint64_t bits) const;
  uint64_t signBit() const { return uint64_t(1) << (8 * bytes - 1); }
};

} // namespace coral::tools

#endif // CORAL_TOOLS_COMMON_SCALAR_H
