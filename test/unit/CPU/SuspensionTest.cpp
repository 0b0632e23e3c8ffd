//===- SuspensionTest.cpp - Barriers and subgroup operations --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Harness.h"

#include <gtest/gtest.h>

using namespace coral::test;

TEST(Suspension, ValuesAndVariablesSurviveBarriersInALoop) {
  // Three times, each takes its right neighbour's value. The phis swap.
  TestKernel kernel{R"(
      %kept = alloca i32
      store volatile i32 %tid, ptr %kept
      %first = load i32, ptr addrspace(1) %mine
      br label %loop
    loop:
      %round = phi i32 [0, %entry], [%next, %loop]
      %value = phi i32 [%first, %entry], [%taken, %loop]
      %a = phi i32 [1000, %entry], [%b, %loop]
      %b = phi i32 [2000, %entry], [%a, %loop]
      %taken = call i32 @rotate(i32 %value)
      %next = add i32 %round, 1
      %more = icmp ult i32 %next, 3
      br i1 %more, label %loop, label %done
    done:
      %old = load volatile i32, ptr %kept
      %high = shl i32 %old, 16
      %low = add i32 %taken, %b
      %result = add i32 %high, %low
      store i32 %result, ptr addrspace(1) %mine
      ret void)",
                    R"(
    @ring = internal addrspace(3) global [70 x i32] undef
    define i32 @rotate(i32 %value) noinline {
      %tid = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
      %own = getelementptr i32, ptr addrspace(3) @ring, i32 %tid
      store i32 %value, ptr addrspace(3) %own
      call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
      %after = add i32 %tid, 1
      %right = urem i32 %after, 70
      %other = getelementptr i32, ptr addrspace(3) @ring, i32 %right
      %taken = load i32, ptr addrspace(3) %other
      call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
      ret i32 %taken
    })"};
  kernel.block = {70, 1, 1};
  for (unsigned level : {0, 3}) {
    kernel.target.optLevel = level;
    EXPECT_EQ(kernel.run(tabulate(70, [](uint32_t i) { return 7 * i; })),
              tabulate(70, [](uint32_t i) {
                return (i << 16) + 2000 + 7 * ((i + 3) % 70);
              }));
  }
}

TEST(Suspension, ExitedInvocationsCountAsArrived) {
  TestKernel kernel{R"(
      %third = urem i32 %tid, 3
      %leaves = icmp eq i32 %third, 0
      br i1 %leaves, label %done, label %stay
    stay:
      call void @llvm.nvvm.barrier.cta.sync.all(i32 0)
      %lanes = call i32 @llvm.nvvm.vote.ballot.sync(i32 -1, i1 true)
      store i32 %lanes, ptr addrspace(1) %mine
      br label %done
    done:
      ret void)"};
  kernel.block = {38, 1, 1};
  EXPECT_EQ(kernel.run(Words(38)), tabulate(38, [](uint32_t i) {
              return i % 3 == 0 ? 0 : i < 32 ? 0xb6db6db6 : 0b101101;
            }));
}

TEST(Suspension, DivergentLanesKeepToTheirMasks) {
  TestKernel kernel{R"(
      %odd = trunc i32 %tid to i1
      br i1 %odd, label %add, label %min
    add:
      %sum = call i32 @llvm.nvvm.redux.sync.add(i32 %tid, i32 u0xaaaaaaaa)
      br label %join
    min:
      %negated = sub i32 4, %tid
      %least = call i32 @llvm.nvvm.redux.sync.min(i32 %negated, i32 u0x55555555)
      br label %join
    join:
      %own = phi i32 [%sum, %add], [%least, %min]
      %other = call i32 @llvm.nvvm.shfl.sync.bfly.i32(i32 -1, i32 %own, i32 1,
                                                      i32 31)
      store i32 %other, ptr addrspace(1) %mine
      ret void)"};
  kernel.block = {32, 1, 1};
  EXPECT_EQ(kernel.run(Words(32)),
            tabulate(32, [](uint32_t i) { return i % 2 ? -26 : 256; }));
}

static Words shuffle(const std::string &mode, int operand, int control) {
  TestKernel kernel{"%got = call i32 @llvm.nvvm.shfl.sync." + mode +
                    ".i32(i32 -1, i32 %tid, i32 " + std::to_string(operand) +
                    ", i32 " + std::to_string(control) + R"()
    store i32 %got, ptr addrspace(1) %mine
    ret void)"};
  kernel.block = {32, 1, 1};
  return kernel.run(Words(32));
}

TEST(Suspension, ShufflesStayInTheirSegment) {
  EXPECT_EQ(shuffle("idx", 37, 31), Words(32, 5));
  EXPECT_EQ(shuffle("up", 3, 0),
            tabulate(32, [](uint32_t i) { return i < 3 ? i : i - 3; }));
  EXPECT_EQ(shuffle("down", 3, 31),
            tabulate(32, [](uint32_t i) { return i > 28 ? i : i + 3; }));
  // Segments of eight lanes.
  EXPECT_EQ(shuffle("idx", 10, 0x181f),
            tabulate(32, [](uint32_t i) { return i / 8 * 8 + 2; }));
  EXPECT_EQ(shuffle("down", 2, 0x181f),
            tabulate(32, [](uint32_t i) { return i % 8 > 5 ? i : i + 2; }));
}

TEST(Suspension, ReportsADeadlock) {
  TestKernel kernel{R"(
      %last = icmp eq i32 %tid, 40
      br i1 %last, label %barrier, label %vote
    barrier:
      call void @llvm.nvvm.barrier.cta.sync.all(i32 0)
      ret void
    vote:
      call i1 @llvm.nvvm.vote.all.sync(i32 -1, i1 true)
      ret void)"};
  kernel.block = {64, 1, 1};
  EXPECT_EQ(kernel.failure(),
            "kernel 'main' deadlocked in workgroup (0, 0, 0): invocation 32 "
            "waits at a subgroup operation for lanes 0xffffffff, but some of "
            "them wait elsewhere");
}
