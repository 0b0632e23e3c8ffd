//===- Limits.h - The largest modules that are imported -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// docs/spirv-glsl.md lists these. They bound the importer's time and memory,
// and lie far above what real shaders need.
//
//===----------------------------------------------------------------------===//

#ifndef CORAL_LIB_IMPORT_SPIRV_LIMITS_H
#define CORAL_LIB_IMPORT_SPIRV_LIMITS_H

#include <cstdint>

namespace coral::spirv::limits {

constexpr uint64_t moduleBytes = 64 << 20;
/// The specification's own limit.
constexpr uint32_t idBound = 0x3fffff;
constexpr unsigned typeDepth = 64;
/// Members of a structure, with those of the structures in it.
constexpr uint64_t typeMembers = 1 << 16;
constexpr uint64_t typeBytes = uint64_t(1) << 40;
/// A function, private or workgroup variable, or a value.
constexpr uint64_t variableBytes = 16 << 20;
/// Scalars in all constants.
constexpr uint64_t constantScalars = 1 << 21;
/// Scalar operations in a module, and in an entry point with its calls inlined.
constexpr uint64_t operations = 1 << 21;

} // namespace coral::spirv::limits

#endif // CORAL_LIB_IMPORT_SPIRV_LIMITS_H
