//===- FakeHost.cpp - Puts the fake kernel under a whole program ----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "FakeKernel.h"

#include <cstdlib>

/// The linker takes this in place of the runtime's own definition.
coral::runtime::System &coral::runtime::System::host() {
  static test::FakeKernel kernel = [] {
    test::FakeKernel::Machine machine;
    if (const char *version = std::getenv("FAKE_DRIVER_VERSION"))
      machine.version = version;
    machine.hangs = std::getenv("FAKE_HANG");
    return test::FakeKernel(machine);
  }();
  return kernel;
}
