//===- WrapperTest.cpp - The C++ wrapper, and enqueued work ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "coral-c/Coral.hpp"

#include <gtest/gtest.h>

using namespace coral::api;

namespace {

constexpr std::string_view shader = R"(
@group(0) @binding(0) var<storage, read_write> word: u32;
@group(0) @binding(1) var<uniform> addend: u32;
@compute @workgroup_size(1) fn step() { word = 3u * word + addend; }
@compute @workgroup_size(2, 3) fn idle() {}
)";

using Words = std::array<uint32_t, 2>;

Words read(const Buffer &buffer) {
  Words words{};
  buffer.read(words).check();
  return words;
}

struct Machine {
  explicit Machine(const char *id) : device(Device::open(id).value()) {
    step.bind(0, 0, buffer).check();
  }

  Launch &stepWith(uint32_t addend) {
    step.bindValue(0, 1, addend).check();
    return step;
  }

  Device device;
  Module module = device.compile("step.wgsl", shader, {"--no-cache"}).value();
  Buffer buffer = device.upload(Words{}).value();
  Launch step = module.createLaunch("step").value();
};

TEST(WrapperTest, DescribesKernels) {
  Machine emu("emu");
  const CoralKernelInfo *idle = emu.module.kernel(1);
  ASSERT_TRUE(idle && !emu.module.kernel(2));
  EXPECT_STREQ(idle->name, "idle");
  EXPECT_EQ(idle->workgroupSize[1], 3U);
  EXPECT_GT(idle->registers, 0U);
  EXPECT_EQ(emu.buffer.size(), 8U);
  EXPECT_NE(emu.buffer.address(), 0U);
}

TEST(WrapperTest, KeepsEnqueuedWorkInOrder) {
  Machine machine("emu");
  Batch batch = machine.device.createBatch().value();
  batch.add(machine.stepWith(0)).check();
  uint32_t wanted = 0;
  // More than the queue holds.
  for (uint32_t i = 0; i < 5000; ++i) {
    wanted = 3 * wanted + i;
    if (i % 1000 == 1) {
      batch.set(0, machine.stepWith(i)).check();
      machine.device.enqueue(batch).check();
    } else if (i % 1000 == 2) {
      machine.stepWith(i).run().check();
    } else {
      machine.device.enqueue(machine.stepWith(i)).check();
    }
  }
  EXPECT_EQ(read(machine.buffer)[0], wanted);
}

TEST(WrapperTest, FinishesEnqueuedWorkWhoseObjectsAreGone) {
  Buffer kept;
  {
    Machine machine("cpu");
    Batch batch = machine.device.createBatch().value();
    Buffer spare = machine.device.allocate(4).value();
    batch.add(machine.stepWith(1)).check();
    batch.addCopy(spare, 0, machine.buffer, 0, 4).check();
    batch.addCopy(machine.buffer, 4, spare, 0, 4).check();
    for (unsigned i = 0; i < 3; ++i)
      machine.device.enqueue(batch).check();
    kept = std::move(machine.buffer);
  }
  EXPECT_EQ(read(kept), (Words{13, 13}));
}

TEST(WrapperTest, ReportsAnEnqueuedFailureOnceAndDropsTheRest) {
  Machine emu("emu");
  emu.step.setSharedBytes(1 << 30);
  emu.device.enqueue(emu.stepWith(1)).check();
  emu.step.setSharedBytes(0);
  emu.device.enqueue(emu.stepWith(2)).check();
  EXPECT_FALSE(emu.device.wait());
  EXPECT_TRUE(emu.device.wait());
  EXPECT_EQ(read(emu.buffer)[0], 0U);
}

TEST(WrapperTest, CopiesWithinAndBetweenDevices) {
  Device cpu = Device::open("cpu").value(), emu = Device::open("emu").value();
  auto host = cpu.allocateHost<uint32_t>(2).value();
  host[0] = 5, host[1] = 6;
  Buffer here = cpu.upload(host).value(), there = emu.upload(Words{}).value();
  there.copy(0, here, 4, 4).check();
  EXPECT_EQ(read(there), (Words{6, 0}));
  there.copy(4, there, 0, 4).check();
  EXPECT_EQ(read(there), (Words{6, 6}));
  EXPECT_STREQ(there.copy(1, here, 0, 8).message(),
               "a copy of 8 bytes does not fit its buffers");
  EXPECT_FALSE(cpu.allocateHost<double>(SIZE_MAX / 4));
}

TEST(WrapperTest, RefusesAnObjectThatWasNeverMade) {
  Expected<Device> none = Device::open("abacus");
  EXPECT_EQ(none.kind(), CoralErrorUsage);
  EXPECT_EXIT(none.check(), testing::ExitedWithCode(2), "unknown device");
  EXPECT_STREQ(Device().allocate(4).message(),
               "coralBufferCreate was given a null pointer");
  EXPECT_FALSE(Device().compile("a.wgsl", ""));
  EXPECT_FALSE(Launch().bind(0, 0, Buffer()));
  EXPECT_FALSE(Batch().replay());
}

} // namespace
