//===- Source.h - The data that a binding starts with ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_TOOLS_COMMON_SOURCE_H
#define CORAL_TOOLS_COMMON_SOURCE_H

#include "Scalar.h"

#include "coral/Support/Bytes.h"

namespace coral::tools {

struct Source {
  /// Owns what the spans point to.
  OwnedBytes storage;
  std::span<const uint8_t> data;
  /// Of a .npy file, so that its result is saved with the same type and shape.
  std::span<const uint8_t> npyHeader;
  /// Set if the source gives all its elements one type.
  std::optional<ScalarType> type;
};

/// Reads "zeros:BYTES", typed values such as "u32:8,f64:1,2.5", a .npy file, or
/// any other file as raw bytes.
Result<Source> readSource(const std::string &text);

} // namespace coral::tools

#endif // CORAL_TOOLS_COMMON_SOURCE_H
