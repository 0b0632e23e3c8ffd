//===- Limits.h - Bounds on what a shader may ask for ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Each limit lies far above real shaders and keeps a hostile one from taking
// the stack, the memory or the afternoon. docs/wgsl.md lists them.

#ifndef CORAL_LIB_IMPORT_WGSL_LIMITS_H
#define CORAL_LIB_IMPORT_WGSL_LIMITS_H

#include <cstdint>

namespace coral::wgsl::limits {

constexpr uint64_t sourceBytes = 64 << 20;
/// Blocks, brackets and unary operators inside one another. Chains of binary
/// operators and of `else if` are flat and do not count.
constexpr unsigned nesting = 512;
constexpr unsigned typeNesting = 255;
constexpr uint64_t typeBytes = uint64_t{1} << 40;
/// A value, or a function or private variable.
constexpr uint64_t valueBytes = 512 << 10;
constexpr uint64_t workgroupBytes = 16 << 20;
constexpr uint64_t workgroupInvocations = 1024;
/// Scalar operations in an entry point once every call is inlined.
constexpr uint64_t inlinedOperations = 4 << 20;
/// Messages of one severity that are shown.
constexpr unsigned messages = 50;

} // namespace coral::wgsl::limits

#endif // CORAL_LIB_IMPORT_WGSL_LIMITS_H
