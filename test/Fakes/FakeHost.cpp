//===- FakeHost.cpp - Puts the fake kernel under a whole program ----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "FakeAMDGPU.h"
#include "FakeKernel.h"
#include "FakeNouveau.h"

#include <cstdlib>

using namespace coral;

/// Launches do nothing unless FAKE_AMD_EMULATOR names an emulator's socket.
static std::unique_ptr<test::FakeAMDGPU> makeAMDKernel(const char *target) {
  auto kernel = std::make_unique<test::FakeAMDGPU>();
  kernel->addCard(test::FakeAMDGPU::coreOf(target));
  kernel->hangs = std::getenv("FAKE_HANG");
  if (const char *socket = std::getenv("FAKE_AMD_EMULATOR"))
    kernel->execute = [socket,
                       isFirst = true](const test::RadeonDispatch &launch,
                                       test::RadeonPages &pages) mutable {
      // The emulator is slow, and results come from before the repeats.
      if (std::exchange(isFirst, false) || !launch.isTimed)
        test::emulateOutside(socket, launch, pages);
    };
  return kernel;
}

/// FAKE_AMDGPU=gfx1100 or FAKE_NOUVEAU chooses the kernel driver, FAKE_SM the
/// chip and FAKE_DRIVER_VERSION NVIDIA's release. With FAKE_HANG no launch
/// ends.
static std::unique_ptr<runtime::System> makeKernel() {
  if (const char *target = std::getenv("FAKE_AMDGPU"))
    return makeAMDKernel(target);
  const char *chip = std::getenv("FAKE_SM");
  unsigned sm = chip ? std::stoi(chip) : 90;
  bool hangs = std::getenv("FAKE_HANG");
  if (std::getenv("FAKE_NOUVEAU")) {
    auto kernel = std::make_unique<test::FakeNouveau>();
    kernel->addStranger();
    kernel->addCard(sm);
    kernel->hangs = hangs;
    return kernel;
  }
  test::FakeKernel::Machine machine{.hangs = hangs};
  machine.cards.back().sm = sm;
  if (const char *version = std::getenv("FAKE_DRIVER_VERSION"))
    machine.version = version;
  return std::make_unique<test::FakeKernel>(machine);
}

/// The linker takes this in place of the runtime's own definition.
runtime::System &runtime::System::host() {
  static std::unique_ptr<System> kernel = makeKernel();
  return *kernel;
}
