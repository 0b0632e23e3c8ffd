//===- Calls.h - How a call of the runtime reaches the driver -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// libcudart is a layer over the public interface of the shim's libcuda, so a
// program may mix the two as it may with NVIDIA's.

#ifndef CORAL_RUNTIME_SHIM_RUNTIME_CALLS_H
#define CORAL_RUNTIME_SHIM_RUNTIME_CALLS_H

#include "Shim/DriverAPI.h"

namespace coral::shim {

/// Keeps a failure for cudaGetLastError, and gives it back.
Code remember(Code code);

/// Starts the driver, and makes the primary context current if none is.
Code enter();

/// The body of most entry points.
template <typename Action, typename... Arguments>
Code call(Action action, Arguments... arguments) {
  Code code = enter();
  return remember(code ? code : action(arguments...));
}

/// The kernel that a function of the host stands for. It is loaded at its first
/// use. Anything else is taken for a handle of the driver.
Code findKernel(const void *function, FunctionHandle &kernel);

/// The device variable that a variable of the host stands for.
Code findVariable(const void *symbol, Address &address, size_t &bytes);

/// After a reset, points the host to its `__managed__` variables' new places.
Code renewManagedVariables();

/// Only checks its arguments: managed memory is where every stream needs it.
inline Code prefetch(const void *pointer, size_t bytes, StreamHandle stream) {
  CORAL_CHECK(checkStream(stream));
  return cuMemAdvise(addressOf(pointer), bytes);
}

/// Fills in a cudaDeviceProp, whose layout depends on the major version.
Code getProperties(void *properties, int device, unsigned major);

} // namespace coral::shim

#endif // CORAL_RUNTIME_SHIM_RUNTIME_CALLS_H
