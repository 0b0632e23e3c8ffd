//===- Stack.h - The stack that glslang runs on ---------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_IMPORT_GLSL_STACK_H
#define CORAL_IMPORT_GLSL_STACK_H

namespace coral {

/// glslang recurses once for each level of the tree, so it has a thread of its
/// own.
constexpr unsigned glslStackBytes = 512 << 20;

} // namespace coral

#endif // CORAL_IMPORT_GLSL_STACK_H
