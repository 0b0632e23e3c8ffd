//===- QueueTest.cpp - Fences, and the time limit of many steps -----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "FakeNouveau.h"

#include "NVCompute/Queue.h"

#include <gtest/gtest.h>

using namespace coral;
using namespace coral::runtime;
using namespace coral::runtime::nvidia;
using namespace std::chrono_literals;

namespace {

/// A GPU that takes 900 ms for each of 20 steps, under a limit of a second.
struct SlowGPU final : Connection {
  explicit SlowGPU(uint64_t stepsThatEnd) : stepsThatEnd(stepsThatEnd) {}

  System &system() const override { return clock; }
  Result<Memory> allocate(uint64_t, Place) override { return Memory(); }
  void stop() override { wasStopped = true; }
  Status push(uint64_t, uint32_t) override {
    fence = queue.nextFence();
    return {};
  }
  Status checkAlive(System::Duration) override {
    uint64_t step = std::min<uint64_t>(clock.now() / 900ms, stepsThatEnd);
    auto [address, value] = step >= 20 ? fence : queue.progress(step);
    semaphores[address / 8] = value;
    return {};
  }

  static Memory view(std::span<uint64_t> words) {
    return {.bytes = words.size_bytes(),
            .host = reinterpret_cast<uint8_t *>(words.data())};
  }

  mutable test::FakeNouveau clock;
  uint64_t stepsThatEnd, pushbuffer[16] = {}, semaphores[16] = {};
  Queue queue{*this, view(pushbuffer), view(semaphores), 1s};
  Signal fence;
  bool wasStopped = false;
};

TEST(QueueTest, WaitsWhileStepsKeepEnding) {
  SlowGPU gpu(20);
  EXPECT_TRUE(gpu.queue.submitAndWait({}));
  EXPECT_GE(gpu.clock.now(), 18s);
  EXPECT_FALSE(gpu.wasStopped);
}

TEST(QueueTest, GivesUpSoonAfterTheStepThatHangs) {
  SlowGPU gpu(5);
  EXPECT_FALSE(gpu.queue.submitAndWait({}));
  EXPECT_GT(gpu.clock.now(), 5500ms);
  EXPECT_LT(gpu.clock.now(), 7s);
  EXPECT_TRUE(gpu.wasStopped);
}

TEST(QueueTest, LeavesACarryInTheFenceToTheHostEngine) {
  Signal fence{0x1000, uint64_t(1) << 32};
  Commands got, wanted;
  got.copyAndCount(0x2000, 0x3000, 4, fence);
  wanted.copy(0x2000, 0x3000, 4);
  wanted.signal(fence);
  EXPECT_TRUE(std::ranges::equal(got.words(), wanted.words()));
}

} // namespace
