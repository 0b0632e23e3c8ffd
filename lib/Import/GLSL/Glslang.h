//===- Glslang.h - GLSL to SPIR-V, with glslang ---------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_LIB_IMPORT_GLSL_GLSLANG_H
#define CORAL_LIB_IMPORT_GLSL_GLSLANG_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/StringRef.h"

#include <string>
#include <vector>

namespace coral::glsl {

/// docs/spirv-glsl.md lists these.
namespace limits {
constexpr size_t fileBytes = 16 << 20;
/// After macros are expanded.
constexpr size_t tokens = 1 << 21;
/// Of the syntax tree, where each operator of a chain is a level.
constexpr int depth = 20000;
constexpr size_t includeDepth = 64;
constexpr size_t includes = 10000;
constexpr size_t errors = 20;
} // namespace limits

struct File {
  llvm::StringRef name;
  /// Clean UTF-8.
  llvm::StringRef text;
};

struct Message {
  bool isError;
  std::string text;
  /// Empty if the message is about the whole shader.
  std::string file;
  unsigned line = 0;
  /// Within or just after the text that it is about.
  unsigned column = 0;
  /// That text, if glslang names it.
  std::string token;
};

struct Translation {
  /// Empty after an error.
  std::vector<uint32_t> words;
  std::vector<Message> messages;
  /// Whether the shader may spell out SPIR-V of its own.
  bool hasIntrinsics = false;
};

/// Finds what `#include "name"` (if `isLocal`) or `#include <name>` in the file
/// `includer` means. The result has no name if there is no such file, and
/// then its text may say why.
using IncludeFinder = llvm::function_ref<File(
    llvm::StringRef name, llvm::StringRef includer, bool isLocal)>;

/// `preamble` holds directives that come before the file.
Translation translate(File file, llvm::StringRef preamble, IncludeFinder find);

} // namespace coral::glsl

#endif // CORAL_LIB_IMPORT_GLSL_GLSLANG_H
