//===- Error.h - Failures as the C interface returns them -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_RUNTIME_CAPI_ERROR_H
#define CORAL_RUNTIME_CAPI_ERROR_H

#include "coral-c/Runtime.h"
#include "coral/Support/Result.h"

struct CoralError {
  coral::Failure failure;
};

namespace coral::runtime {

/// Performs an action that gives a Status.
template <typename Action>
CoralError *reportErrors(Action action) {
  Status status = action();
  return status ? nullptr : new CoralError{status.failure()};
}

} // namespace coral::runtime

#endif // CORAL_RUNTIME_CAPI_ERROR_H
