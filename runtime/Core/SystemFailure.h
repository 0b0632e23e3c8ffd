//===- SystemFailure.h - Naming a system call that failed -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_RUNTIME_CORE_SYSTEMFAILURE_H
#define CORAL_RUNTIME_CORE_SYSTEMFAILURE_H

#include "coral/Support/Result.h"
#include "coral/Support/Text.h"

#include <cstring>

namespace coral::runtime {

/// Describes a call of the seam that returned `result`, a negated errno.
inline Failure systemFailure(std::string_view call, int result) {
  return deviceFailure(concat(call, " failed with errno ", -result, " (",
                              std::strerror(-result), ")"));
}

} // namespace coral::runtime

#endif // CORAL_RUNTIME_CORE_SYSTEMFAILURE_H
