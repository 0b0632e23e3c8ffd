//===- FakeQMD.h - Reading a launch descriptor ----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_TEST_FAKES_FAKEQMD_H
#define CORAL_TEST_FAKES_FAKEQMD_H

#include "FakeChip.h"

#include <array>

namespace coral::test {

/// What every version says, in bytes and plain addresses.
struct FakeQMD {
  struct Bank {
    uint64_t address = 0, bytes = 0;
    bool isValid = false, isInvalidated = false;
  };
  struct Release {
    uint64_t address = 0, value = 0;
  };

  std::array<uint32_t, 3> grid, block;
  uint32_t registers, barriers, localBytes, sharedBytes;
  /// As the hardware codes them.
  uint32_t leastConfig, greatestConfig, targetConfig, membar;
  uint64_t program, prefetchBytes = 0;
  std::array<Bank, 8> banks;
  /// Zero if there is none.
  uint64_t successor = 0;
  /// Its address is zero if there is none.
  Release release;

  static size_t bytesOn(const FakeChip &chip) {
    return chip.qmdVersion < 0x40 ? 256 : 384;
  }
  /// Ends the process if a bit is set that a launch has no use for.
  static FakeQMD read(const FakeChip &chip, uint8_t *bytes);
};

} // namespace coral::test

#endif // CORAL_TEST_FAKES_FAKEQMD_H
