//===- VariableTest.cpp - A module's variables, from the host -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "coral/Compiler/Compiler.h"
#include "coral/Runtime/Arguments.h"
#include "coral/Runtime/Driver.h"

#include <gtest/gtest.h>

using namespace coral;
using namespace coral::runtime;

namespace {

/// Adds `step` to `total`, and to the word at the address that it is given.
constexpr std::string_view program = R"(.version 8.0
.target sm_90
.global .u32 total = 1;
.const .u32 step = 10;
.entry add(.param .u64 other) {
  .reg .b64 address;
  .reg .b32 x;
  ld.const.u32 x, [step];
  red.global.add.u32 [total], x;
  ld.param.u64 address, [other];
  red.global.add.u32 [address], x;
})";

template <typename T>
std::span<uint8_t> getBytes(T &object) {
  return {reinterpret_cast<uint8_t *>(&object), sizeof object};
}

class Variables : public testing::TestWithParam<const char *> {};

TEST_P(Variables, LiveAsLongAsTheirModule) {
  auto device = openDevice(GetParam());
  ASSERT_TRUE(device) << device.failure().message;
  auto binary = compile("add.ptx", program, {(*device)->info().target});
  ASSERT_TRUE(binary) << binary.failure().message;
  auto module = (*device)->load(binary->bytes);
  auto twin = (*device)->load(binary->bytes);
  ASSERT_TRUE(module && twin);
  ASSERT_EQ((*module)->variables().size(), 2u);
  Buffer &total = **(*module)->findVariable("total"),
         &step = **(*module)->findVariable("step"),
         &twinTotal = **(*twin)->findVariable("total");

  uint64_t address = twinTotal.address();
  auto launch = makeLaunch(*(*module)->kernels()[0], {1, 1, 1}, Dim3{1, 1, 1},
                           {{Slot(), getBytes(address)}});
  ASSERT_TRUE(launch) << launch.failure().message;
  uint32_t word = 5000;
  ASSERT_TRUE(twinTotal.write(0, getBytes(word)));
  for (uint32_t next : {200, 0}) {
    ASSERT_TRUE((*device)->run({&*launch, 1}));
    ASSERT_TRUE(step.write(0, getBytes(next)));
  }
  ASSERT_TRUE(total.read(0, getBytes(word)));
  EXPECT_EQ(word, 211u);
  ASSERT_TRUE(twinTotal.read(0, getBytes(word)));
  EXPECT_EQ(word, 5210u);
}

INSTANTIATE_TEST_SUITE_P(Devices, Variables, testing::Values("cpu", "emu"));

} // namespace
