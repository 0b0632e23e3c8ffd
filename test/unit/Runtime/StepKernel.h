//===- StepKernel.h - A kernel for the drivers' tests ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_TEST_UNIT_RUNTIME_STEPKERNEL_H
#define CORAL_TEST_UNIT_RUNTIME_STEPKERNEL_H

#include "Block.h"

#include "coral/Binary/Assembly.h"
#include "coral/ISA/Chip.h"
#include "coral/Runtime/Arguments.h"
#include "coral/Runtime/Batch.h"
#include "coral/Support/Text.h"

#include <gtest/gtest.h>

#define EXPECT_FAILURE(outcome, text)                                          \
  do {                                                                         \
    auto &&result = (outcome);                                                 \
    ASSERT_FALSE(result);                                                      \
    EXPECT_NE(result.failure().message.find(text), std::string::npos)          \
        << result.failure().message;                                           \
  } while (false)

namespace coral::runtime {

/// *p = 3 * *p + 1, by way of the stack and shared memory. The 3 is in bank 3,
/// and the 1 is global data, whose address is in bank 4.
inline std::string getBody(const isa::Chip &chip) {
  std::string stack = toHex(chip.constants.stackTop),
              params = toHex(chip.constants.params),
              shared = toHex(chip.reservedSharedBytes);
  std::string_view weak = chip.sm < 80 ? ".SYS" : "";
  // clang-format off
  return concat(
      ".param 0 8\n"
      "LDC R1, c[0x0][", stack, "] ; {stall=2 write=0}\n"
      "LDC.64 R2, c[0x0][", params, "] ; {stall=2 write=0}\n"
      "LDC R5, c[0x3][0x4] ; {stall=2 write=0}\n"
      "LDC.64 R6, c[0x4][0x0] ; {stall=2 write=0}\n"
      "LDG.E", weak, " R4, [R2] ; {stall=2 write=0 wait=0}\n"
      "LDG.E", weak, " R8, [R6] ; {stall=2 write=0}\n"
      "STL [R1+-0x10], R4 ; {stall=2 wait=0}\n"
      "STS [RZ+", shared, "], R8 ; {stall=2}\n"
      "LDL R9, [R1+-0x10] ; {stall=2 write=0}\n"
      "LDS R10, [RZ+", shared, "] ; {stall=2 write=0}\n"
      "IMAD R11, R9, R5, R10 ; {stall=11 wait=0}\n"
      "STG.E", weak, " [R2], R11 ; {stall=2}\n"
      "EXIT ; {stall=5}\n");
  // clang-format on
}

struct Resources {
  unsigned registers = 16, shared = 4, stack = 16;
};

template <typename T>
T take(Result<T> result) {
  test::require(bool(result), result ? "" : result.failure().message);
  return std::move(*result);
}

inline std::vector<uint8_t> makeCubin(Resources needs = {},
                                      std::string_view target = "sm_90") {
  std::string text =
      concat(".target ", target,
             "\n.constant 0000000003000000\n.global 0900000001000000\n"
             ".address 4\n.kernel step\n.registers ",
             needs.registers, "\n.shared ", needs.shared, "\n.stack ",
             needs.stack, "\n", getBody(*isa::findChip(target)));
  return take(binary::writeCubin(take(binary::assemble(text, "step.sass"))));
}

inline std::span<uint8_t> rawBytes(uint32_t &word) {
  return {reinterpret_cast<uint8_t *>(&word), sizeof word};
}

inline Launch launchOn(const Module &module, const Buffer &buffer,
                       uint64_t offset = 0, uint32_t threads = 1) {
  return take(makeLaunch(*module.kernels().front(), {1, 1, 1},
                         Dim3{threads, 1, 1},
                         {{Slot(), BufferRange{&buffer, offset, 4}}}));
}

/// Applies the kernel to the number 1 so many times.
inline Result<uint32_t> iterate(Device &device, size_t steps,
                                Resources needs = {}) {
  auto module = device.load(makeCubin(needs, device.info().target));
  CORAL_TRY(module);
  auto buffer = device.allocate(4);
  CORAL_TRY(buffer);
  uint32_t word = 1;
  CORAL_TRY((*buffer)->write(0, rawBytes(word)));
  CORAL_TRY(device.run(std::vector(steps, launchOn(**module, **buffer))));
  CORAL_TRY((*buffer)->read(0, rawBytes(word)));
  return word;
}

/// Makes every kind of call that a device takes, and gives 13.
inline Result<uint32_t> useEverything(Device &device) {
  auto pinned = device.allocateHost(4);
  CORAL_TRY(pinned);
  auto large = device.allocate(3 << 20);
  CORAL_TRY(large);
  CORAL_TRY((*large)->write(0, (*pinned)->bytes()));
  auto module = device.load(makeCubin({}, device.info().target));
  CORAL_TRY(module);
  Launch launch = launchOn(**module, **large);
  CORAL_TRY(device.time(launch, 1));
  auto batch =
      device.record({launch, Copy{large->get(), 4, large->get(), 0, 4}});
  CORAL_TRY(batch);
  CORAL_TRY((*batch)->replay());
  return iterate(device, 2, {.stack = 64});
}

} // namespace coral::runtime

#endif // CORAL_TEST_UNIT_RUNTIME_STEPKERNEL_H
