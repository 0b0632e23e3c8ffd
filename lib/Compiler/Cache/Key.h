//===- Key.h - What a compilation depends on ------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_LIB_COMPILER_CACHE_KEY_H
#define CORAL_LIB_COMPILER_CACHE_KEY_H

#include "coral/Compiler/Compiler.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

namespace coral::cache {

/// A 256-bit hash in hexadecimal.
using Digest = std::string;
constexpr size_t digestLength = 64;

/// Lists whose pieces differ have different digests, however they are cut.
Digest getDigest(llvm::ArrayRef<llvm::StringRef> pieces);

/// Covers all but the files that the source includes. Nothing if the
/// compilation must really run, or the compiler's build cannot be identified.
std::optional<Digest> getKey(std::string_view name, std::string_view source,
                             const CompileOptions &options);

/// Of the contents, or empty if there is no regular file to read.
Digest getFileDigest(const std::string &path);

} // namespace coral::cache

#endif // CORAL_LIB_COMPILER_CACHE_KEY_H
