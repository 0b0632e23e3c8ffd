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

/// A caller's data, which may be null if it is empty.
inline const void *dataOf(const void *start, size_t bytes) {
  return bytes ? start : "";
}

/// Performs an action, after refusing a null among the caller's `pointers`.
template <typename Action>
CoralError *reportErrors(const char *function,
                         std::initializer_list<const void *> pointers,
                         Action action) {
  for (const void *pointer : pointers)
    if (!pointer)
      return new CoralError{
          usageFailure(std::string(function) + " was given a null pointer")};
  return reportErrors(action);
}

} // namespace coral::runtime

#endif // CORAL_RUNTIME_CAPI_ERROR_H
