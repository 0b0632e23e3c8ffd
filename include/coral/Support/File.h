//===- File.h - Reading and writing whole files ---------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_SUPPORT_FILE_H
#define CORAL_SUPPORT_FILE_H

#include "coral/Support/Bytes.h"

#include <initializer_list>

namespace coral {

/// Reads a file, or standard input if `path` is "-".
Result<OwnedBytes> readWholeFile(const std::string &path);

/// Writes the pieces one after another, to standard output if `path` is "-".
/// A regular file is replaced in one step or not at all.
Status writeWholeFile(const std::string &path,
                      std::initializer_list<std::span<const uint8_t>> pieces);

} // namespace coral

#endif // CORAL_SUPPORT_FILE_H
