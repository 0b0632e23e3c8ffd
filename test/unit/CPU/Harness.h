//===- Harness.h - Compile waist IR and run it on the cpu device ----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_TEST_UNIT_CPU_HARNESS_H
#define CORAL_TEST_UNIT_CPU_HARNESS_H

#include "coral/Runtime/Driver.h"
#include "coral/Target/Target.h"

namespace coral::test {

using Words = std::vector<uint32_t>;

/// A kernel whose only parameter is `ptr addrspace(1) %data`.
struct TestKernel {
  /// Its body, which may use `i32 %tid`, `i32 %group` (their x extents) and
  /// `%mine`, the address of the word `%tid` of `%data`. It starts inside the
  /// block `%entry`.
  std::string body;
  /// What else the module holds.
  std::string globals;
  runtime::Dim3 block{1, 1, 1};
  runtime::Dim3 groups{1, 1, 1};
  TargetOptions target{"cpu"};
  runtime::DeviceOptions device;

  Result<TargetOutput> compile() const;
  /// Gives what the kernel makes of `data`.
  Result<Words> tryRun(Words data) const;
  /// The same, where a failure fails the test.
  Words run(Words data) const;
  /// The message with which it fails.
  std::string failure(Words data = Words(1024)) const;
};

/// `count` words, each computed from its index.
Words tabulate(uint32_t count, const std::function<uint32_t(uint32_t)> &word);

} // namespace coral::test

#endif // CORAL_TEST_UNIT_CPU_HARNESS_H
