//===- Format.h - Formats that take vectors -------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_DEBUG_FORMAT_H
#define CORAL_DEBUG_FORMAT_H

#include "coral/Support/Result.h"

#include <span>

namespace coral::debug {

/// SPIR-V has no assertion. A DebugPrintf with this format and one condition
/// stands for it.
constexpr std::string_view assertionFormat = "%coral.assert";

struct PrintArgument {
  enum Kind { Integer, Float, Pointer } kind;
  /// Of one component.
  unsigned bits;
  unsigned components = 1;
};

/// Checks a format of a shader or of OpenCL against its arguments, and gives
/// C's format for their components, with `separator` between those of one.
Result<std::string> expandFormat(const std::string &format,
                                 std::span<const PrintArgument> arguments,
                                 std::string_view separator);

/// The same for `debugPrintf`, which ends its line.
Result<std::string>
expandShaderFormat(const std::string &format,
                   std::span<const PrintArgument> arguments);

} // namespace coral::debug

#endif // CORAL_DEBUG_FORMAT_H
