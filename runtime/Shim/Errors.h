//===- Errors.h - Error codes, and messages on standard error -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_RUNTIME_SHIM_ERRORS_H
#define CORAL_RUNTIME_SHIM_ERRORS_H

#include <string>
#include <string_view>

namespace coral::shim {

/// CUresult and cudaError_t.
enum Code : int {
#define CORAL_CUDA_ERROR(name, number, ...) name = (number),
#include "Shim/Errors.def"
};

struct ErrorText {
  /// Each is null if its interface lacks the code.
  const char *driverName = nullptr, *runtimeName = nullptr;
  const char *meaning = nullptr;
};
ErrorText describe(Code code);

/// Prints the cause, which a code cannot carry, and gives `code`.
Code report(Code code, std::string_view message);

/// Gives NotSupported, and says so the first time that it sees `what`.
Code refuse(const std::string &what, std::string_view advice = "");

/// What an entry point does that the library only exports. Each library defines
/// it.
Code refuseEntryPoint(const char *name);

} // namespace coral::shim

/// Returns a code other than Success from the enclosing function.
#define CORAL_CHECK(expression)                                                \
  do {                                                                         \
    if (::coral::shim::Code coralCode = (expression))                          \
      return coralCode;                                                        \
  } while (false)

#endif // CORAL_RUNTIME_SHIM_ERRORS_H
