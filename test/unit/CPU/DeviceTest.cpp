//===- DeviceTest.cpp - Launches, memory and failures ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Harness.h"

#include <gtest/gtest.h>

using namespace coral;
using namespace coral::test;

TEST(CPUDevice, RunsEveryInvocationOnce) {
  for (std::string barrier :
       {"", "call void @llvm.nvvm.barrier.cta.sync.all(i32 0)"}) {
    TestKernel kernel{barrier + R"(
      %ty = call i32 @llvm.nvvm.read.ptx.sreg.tid.y()
      %tz = call i32 @llvm.nvvm.read.ptx.sreg.tid.z()
      %gy = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.y()
      %gz = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.z()
      %rows = call i32 @llvm.nvvm.read.ptx.sreg.nctaid.y()
      %lane = call i32 @llvm.nvvm.read.ptx.sreg.laneid()
      %word = getelementptr [11 x [13 x [3 x [4 x [5 x i32]]]]],
          ptr addrspace(1) %data, i32 %gz, i32 %gy, i32 %group, i32 %tz,
          i32 %ty, i32 %tid
      %value = add i32 %lane, %rows
      atomicrmw add ptr addrspace(1) %word, i32 %value
          syncscope("device") monotonic
      ret void)"};
    kernel.block = {5, 4, 3};
    kernel.groups = {13, 11, 2};
    constexpr uint32_t count = 60 * 286;
    EXPECT_EQ(kernel.run(Words(count)),
              tabulate(count, [](uint32_t i) { return i % 60 % 32 + 11; }));
  }
}

TEST(CPUDevice, ReversesTheOrderOnRequest) {
  for (std::string barrier :
       {"", "call void @llvm.nvvm.barrier.cta.sync.all(i32 0)"}) {
    TestKernel kernel{barrier + R"(
      store i32 %tid, ptr addrspace(1) %data
      ret void)"};
    kernel.block = {20, 1, 1};
    EXPECT_EQ(kernel.run({7}), Words{19});
    kernel.target.switches = {"reverse-invocations"};
    EXPECT_EQ(kernel.run({7}), Words{0});
  }
}

TEST(CPUDevice, AtomicsHoldAcrossCores) {
  TestKernel kernel{R"(
    atomicrmw add ptr addrspace(1) %data, i32 1 syncscope("device") monotonic
    fence syncscope("block") acq_rel
    %sum = getelementptr i32, ptr addrspace(1) %data, i32 1
    atomicrmw fadd ptr addrspace(1) %sum, float 1.0
        syncscope("device") monotonic
    ret void)"};
  kernel.block = {64, 1, 1};
  kernel.groups = {10000, 1, 1};
  EXPECT_EQ(kernel.run({0, 0}),
            (Words{640000, std::bit_cast<uint32_t>(640000.0F)}));
}

TEST(CPUDevice, MaskedAccessesTouchNothingWhenOff) {
  TestKernel kernel{R"(
    %inside = icmp eq i32 %tid, 0
    %mask = insertelement <1 x i1> poison, i1 %inside, i64 0
    %far = getelementptr [1099511627776 x i8], ptr addrspace(1) %data, i32 %tid
    %a = call <1 x i32> @llvm.masked.load(ptr addrspace(1) align 4 %far,
        <1 x i1> %mask, <1 x i32> zeroinitializer)
    %a0 = extractelement <1 x i32> %a, i64 0
    %next = getelementptr i32, ptr addrspace(1) %far, i32 1
    %b = call <1 x i32> @llvm.masked.load(ptr addrspace(1) align 4 %next,
        <1 x i1> %mask, <1 x i32> zeroinitializer)
    %b0 = extractelement <1 x i32> %b, i64 0
    call void @llvm.masked.store(<1 x i32> %a, ptr addrspace(1) align 4 %next,
        <1 x i1> %mask)
    %sum = add i32 %a0, %b0
    %out = getelementptr i32, ptr addrspace(1) %mine, i32 2
    store i32 %sum, ptr addrspace(1) %out
    ret void)"};
  kernel.block = {2, 1, 1};
  EXPECT_EQ(kernel.run({3, 4, 9, 9}), (Words{3, 3, 7, 0}));
}

TEST(CPUDevice, PrivateArrayMayExceedTheStack) {
  TestKernel kernel{R"(
    %index = load i32, ptr addrspace(1) %mine
    %value = call i32 @viaArray(i32 %index)
    store i32 %value, ptr addrspace(1) %mine
    ret void)",
                    R"(
    define i32 @viaArray(i32 %index) noinline {
      %array = alloca [16000000 x i32]
      %element = getelementptr i32, ptr %array, i32 %index
      store volatile i32 %index, ptr %element
      %value = load volatile i32, ptr %element
      %next = add i32 %value, 1
      ret i32 %next
    })"};
  kernel.block = {2, 1, 1};
  EXPECT_EQ(kernel.run({0, 15999999}), (Words{1, 16000000}));
}

TEST(CPUDevice, StopsAnEndlessLoop) {
  TestKernel kernel{R"(
      br label %again
    again:
      call void @spin()
      store i32 1, ptr addrspace(1) null
      br label %again)",
                    R"(
    define void @spin() noinline {
      br label %loop
    loop:
      br label %loop
    })"};
  kernel.groups = {1000000, 1000, 1};
  kernel.device.timeout = std::chrono::milliseconds(20);
  EXPECT_EQ(kernel.failure(),
            "kernel 'main' did not finish in 20 ms, and was stopped");
}

TEST(CPUDevice, ReportsATrap) {
  TestKernel kernel{"call void @llvm.trap()\nunreachable"};
  EXPECT_EQ(kernel.failure(), "kernel 'main' trapped");
}

TEST(CPUDevice, RefusesFeaturesByName) {
  if (__builtin_cpu_supports("fma4"))
    GTEST_SKIP() << "this processor has FMA4";
  TestKernel kernel{"ret void"};
  kernel.target.switches = {"processor=bdver1"};
  std::string message = kernel.failure();
  EXPECT_NE(message.find("that this machine lacks: "), message.npos) << message;
  EXPECT_NE(message.find("fma4"), message.npos) << message;
}

TEST(CPUDevice, RefusesATruncatedBinary) {
  auto output = TestKernel{"ret void"}.compile();
  auto device = runtime::cpuDriver.open("", {});
  ASSERT_TRUE(output && device);
  EXPECT_TRUE((*device)->load(output->bytes));
  for (size_t size = 0; size < output->bytes.size(); size += 97)
    EXPECT_FALSE((*device)->load(std::span(output->bytes).first(size)));
}

TEST(CPUTarget, NamesWhatItLacks) {
  EXPECT_EQ(
      TestKernel{"call i32 @llvm.nvvm.read.ptx.sreg.pm0()\nret void"}.failure(),
      "in 'main': the cpu target does not support a call to "
      "'llvm.nvvm.read.ptx.sreg.pm0'");
  TestKernel recursive{"call void @f()\nret void", R"(
    define void @f() {
      call void @llvm.nvvm.barrier.cta.sync.all(i32 0)
      call void @f()
      ret void
    })"};
  EXPECT_NE(recursive.failure().find("a recursive or indirect call to 'f'"),
            std::string::npos);
}
