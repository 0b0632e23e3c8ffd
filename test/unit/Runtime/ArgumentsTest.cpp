//===- ArgumentsTest.cpp - Bindings that are parts of a buffer ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "coral/Runtime/Arguments.h"
#include "coral/Runtime/Driver.h"

#include <gtest/gtest.h>

using namespace coral;
using namespace coral::binary;
using namespace coral::runtime;

namespace {

class ArgumentsTest : public testing::Test {
protected:
  /// Reads bindings 0 and 1, and writes binding 2.
  static KernelInfo describeKernel() {
    KernelInfo info{.name = "k", .workgroupSize = {1, 1, 1}, .paramBytes = 32};
    for (uint32_t i = 0; i < 3; ++i) {
      info.bindings.push_back(
          {.binding = i, .writable = i == 2, .leastBytes = 4});
      info.params.push_back({ParamKind::Address, 0, i, 8 * i, 8});
    }
    info.params.push_back({ParamKind::Size, 0, 2, 24, 8});
    info.bindings.push_back({.binding = 3, .used = false, .leastBytes = 4});
    return info;
  }

  Result<Launch> bindOutput(uint64_t offset, uint64_t bytes) {
    BufferRange input{buffer.get(), 16, 16};
    return makeLaunch(kernel, {1, 1, 1}, std::nullopt,
                      {{{0, 0}, input},
                       {{0, 1}, input},
                       {{0, 2}, BufferRange{buffer.get(), offset, bytes}}});
  }

  std::string refusal(uint64_t offset, uint64_t bytes) {
    Result<Launch> launch = bindOutput(offset, bytes);
    return launch ? "" : launch.failure().message;
  }

  Kernel kernel{describeKernel()};
  std::unique_ptr<Device> device = std::move(*openDevice("emu"));
  std::unique_ptr<Buffer> buffer = std::move(*device->allocate(64));
};

TEST_F(ArgumentsTest, PassesAddressesAndSizes) {
  Result<Launch> launch = bindOutput(32, 20);
  ASSERT_TRUE(launch);
  std::array<uint64_t, 4> params;
  std::memcpy(&params, launch->params.data(), sizeof params);
  uint64_t base = buffer->address();
  EXPECT_EQ(params,
            (std::array<uint64_t, 4>{base + 16, base + 16, base + 32, 20}));
}

TEST_F(ArgumentsTest, RefusesOverlapWithAWrittenBinding) {
  EXPECT_EQ(refusal(0, 16), "");
  EXPECT_EQ(refusal(0, 17),
            "binding 0:0 and binding 0:2 overlap, and one of them is "
            "written; give it memory of its own");
}

TEST_F(ArgumentsTest, RefusesBadRanges) {
  EXPECT_EQ(refusal(40, 8),
            "binding 0:2 starts at offset 40; use a multiple of 16");
  EXPECT_EQ(refusal(48, ~uint64_t(0)),
            "binding 0:2 reaches past the end of its buffer of 64 bytes");
}

TEST_F(ArgumentsTest, RefusesCopiesPastTheEnd) {
  uint8_t bytes[8] = {};
  EXPECT_TRUE(buffer->write(56, bytes));
  EXPECT_FALSE(buffer->write(57, bytes));
  EXPECT_FALSE(buffer->read(~uint64_t(0), bytes));
}

} // namespace
