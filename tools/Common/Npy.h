//===- Npy.h - NumPy's file format ----------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_TOOLS_COMMON_NPY_H
#define CORAL_TOOLS_COMMON_NPY_H

#include "Scalar.h"

#include "coral/Support/Result.h"

namespace coral::tools {

struct NpyFile {
  /// Everything before the data: it gives the type and the shape.
  std::span<const uint8_t> header;
  std::span<const uint8_t> data;
  /// Set if the elements are real numbers of one type.
  std::optional<ScalarType> type;
};

/// Splits a file, and refuses data that a kernel would misread: big-endian, in
/// Fortran order, pickled or cut short.
Result<NpyFile> parseNpy(std::span<const uint8_t> file);

/// The header of a one-dimensional array.
std::string makeNpyHeader(ScalarType type, uint64_t count);

} // namespace coral::tools

#endif // CORAL_TOOLS_COMMON_NPY_H
