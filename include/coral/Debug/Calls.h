//===- Calls.h - The calls that stand for debugging -----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// In the dialect such a call has the attribute `text`. In the waist the text is
// its first operand. The types of the other operands end the function's name.

#ifndef CORAL_DEBUG_CALLS_H
#define CORAL_DEBUG_CALLS_H

#include <string_view>

namespace coral::debug {

constexpr std::string_view callPrefix = "coral.debug.";

/// Prints its operands; the text is a format of C's.
constexpr std::string_view printCall = "coral.debug.print";
/// Says that the assertion in the text has failed. The invocation then ends.
constexpr std::string_view failCall = "coral.debug.fail";

// The rest is only there for the sanitizer.

/// Takes whether an index is in range, the index and the count, all for an
/// access that follows. The text says what that does.
constexpr std::string_view indexCall = "coral.debug.index";
/// Gives what a variable holds before it is written.
constexpr std::string_view unwrittenCall = "coral.debug.unwritten";
/// Gives its operand, which a variable holds and the source reads here.
constexpr std::string_view readCall = "coral.debug.read";

/// Whether a function of this name is the one `call` names, for some types.
constexpr bool isCall(std::string_view function, std::string_view call) {
  return function.starts_with(call) &&
         (function.size() == call.size() || function[call.size()] == '.');
}

/// CUDA's and C's functions for a failed `assert`.
constexpr bool isAssertionFailure(std::string_view function) {
  return function == "__assertfail" || function == "__assert_fail";
}

/// C's and OpenCL's `printf`.
constexpr bool isVariadicPrint(std::string_view function) {
  return function == "printf" || function.starts_with("_Z18__spirv_ocl_printf");
}

/// Whether lib/Debug gives a declared function its meaning.
constexpr bool isDebugFunction(std::string_view function) {
  return function.starts_with(callPrefix) || function == "vprintf" ||
         isVariadicPrint(function) || isAssertionFailure(function);
}

} // namespace coral::debug

#endif // CORAL_DEBUG_CALLS_H
