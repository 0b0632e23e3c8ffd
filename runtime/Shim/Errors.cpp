//===- Errors.cpp - Error codes, and messages on standard error -----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Shim/Errors.h"

#include "coral/Support/Text.h"

#include <cstdio>
#include <mutex>
#include <set>

namespace coral::shim {

ErrorText describe(Code code) {
  switch (code) {
#define CORAL_CUDA_ERROR(name, number, ...)                                    \
  case name:                                                                   \
    return {__VA_ARGS__};
#include "Shim/Errors.def"
  }
  return {};
}

Code report(Code code, std::string_view message) {
  // The compiler's diagnostics already say where and how bad.
  bool isDiagnostic = message.find("error: ") != message.npos;
  std::fputs(concat(isDiagnostic ? "" : "coral: error: ", message,
                    message.ends_with('\n') ? "" : "\n")
                 .c_str(),
             stderr);
  return code;
}

Code refuse(const std::string &what, std::string_view advice) {
  static std::mutex mutex;
  static std::set<std::string> refused;
  std::lock_guard lock(mutex);
  if (refused.insert(what).second)
    report(NotSupported, concat(what, " is not supported",
                                advice.empty() ? "" : "; ", advice));
  return NotSupported;
}

} // namespace coral::shim
