//===- ArithmeticTest.cpp - The same bits as the GPU ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Harness.h"

#include <gtest/gtest.h>
#include <xmmintrin.h>

using namespace coral::test;

namespace {

/// Each test runs for this processor and for one with no extension.
struct Arithmetic : testing::TestWithParam<bool> {
  /// Evaluates `expression` on %a, %b and %c of `type`, which start at the
  /// words 0, 2 and 4, and gives the first word of its result of `resultType`.
  static uint32_t evaluate(const std::string &type,
                           const std::string &resultType,
                           const std::string &expression, Words words) {
    std::string body;
    for (int i = 0; i < 3; ++i)
      body += llvm::formatv(
          "%p{0} = getelementptr i64, ptr addrspace(1) %data, i32 {0}\n"
          "%{1} = load {2}, ptr addrspace(1) %p{0}\n",
          i, char('a' + i), type);
    TestKernel kernel{body + "%r = " + expression +
                      "\nstore i32 0, ptr addrspace(1) %data\nstore " +
                      resultType + " %r, ptr addrspace(1) %data\nret void"};
    if (GetParam())
      kernel.target.switches = {"processor=x86-64"};
    words.resize(6);
    words = kernel.run(words);
    return words.empty() ? 0 : words[0];
  }

  static uint32_t f32(const std::string &function, Words arguments) {
    std::string list;
    Words words;
    for (auto [name, bits] : llvm::zip(std::string("abc"), arguments)) {
      list += (list.empty() ? "float %" : ", float %") + std::string(1, name);
      words.insert(words.end(), {bits, 0});
    }
    return evaluate("float", "float",
                    "call float @llvm." + function + "(" + list + ")", words);
  }
};

constexpr uint32_t one = 0x3f800000;
constexpr uint32_t minusZero = 0x80000000;
constexpr uint32_t quietNaN = 0x7fc00000;

} // namespace

TEST_P(Arithmetic, FmaRoundsOnce) {
  // (1 + 2^-23)^2 - (1 + 2^-22) = 2^-46.
  EXPECT_EQ(f32("fma", {one + 1, one + 1, minusZero | (one + 2)}), 0x28800000U);
  // 683 * 3 = 2049 is a tie in f16, which the least subnormal breaks. In f32
  // that addend would be lost first.
  EXPECT_EQ(evaluate("half", "half",
                     "call half @llvm.fma(half %a, half %b, half %c)",
                     {0x6156, 0, 0x4200, 0, 0x0001}),
            0x6801U);
}

TEST_P(Arithmetic, DoubleToHalfRoundsOnce) {
  // 1 + 2^-11 + 2^-52.
  EXPECT_EQ(
      evaluate("double", "half", "fptrunc double %a to half", {1, 0x3ff00200}),
      0x3c01U);
}

TEST_P(Arithmetic, MinAndMaxOrderZerosAndSkipNaN) {
  for (auto [min, max] :
       {std::pair{"minnum", "maxnum"}, {"minimumnum", "maximumnum"}}) {
    for (const Words &zeros : {Words{0, minusZero}, Words{minusZero, 0}}) {
      EXPECT_EQ(f32(min, zeros), minusZero);
      EXPECT_EQ(f32(max, zeros), 0U);
    }
    for (uint32_t nan : {quietNaN, quietNaN | minusZero, 0x7f800001U}) {
      EXPECT_EQ(f32(min, {nan, one}), one);
      EXPECT_EQ(f32(max, {one, nan}), one);
    }
  }
}

TEST_P(Arithmetic, MaxSkipsASignallingNaNBesideACertainNumber) {
  TestKernel kernel{R"(
    %nan = load float, ptr addrspace(1) %mine
    %number = uitofp i32 %tid to float
    %max = call float @llvm.maximumnum(float %nan, float %number)
    store float %max, ptr addrspace(1) %mine
    ret void)"};
  kernel.block = {2, 1, 1};
  EXPECT_EQ(kernel.run({0x7f800001, 0xff800001}), (Words{0, one}));
}

TEST_P(Arithmetic, ConversionsSaturate) {
  auto convert = [](uint32_t bits) {
    return evaluate("float", "i32", "call i32 @llvm.fptosi.sat(float %a)",
                    {bits});
  };
  EXPECT_EQ(convert(0x7f000000), 0x7fffffffU);
  EXPECT_EQ(convert(0xff000000), 0x80000000U);
  EXPECT_EQ(convert(quietNaN), 0U);
}

TEST_P(Arithmetic, KeepsSubnormalsWhateverTheApplicationSets) {
  unsigned saved = _mm_getcsr();
  _mm_setcsr(saved | 0x8040);
  uint32_t sum = evaluate("float", "float", "fadd float %a, %b", {1, 0, 2});
  _mm_setcsr(saved);
  EXPECT_EQ(sum, 3U);
}

TEST_P(Arithmetic, ApproximationsAreAccurate) {
  EXPECT_EQ(f32("nvvm.sin.approx.f", {one}), 0x3f576aa4U);
  EXPECT_EQ(f32("nvvm.rsqrt.approx.f", {0x40000000}), 0x3f3504f3U);
  // 2^-140 is subnormal.
  EXPECT_EQ(f32("nvvm.ex2.approx", {0xc30c0000}), 0x200U);
  EXPECT_EQ(f32("nvvm.ex2.approx.ftz", {0xc30c0000}), 0U);
}

TEST_P(Arithmetic, ApproximationsAreWithinAnUlpEverywhere) {
  Words input = tabulate(1 << 16, [](uint32_t i) { return i * 65537; });
  llvm::append_range(input, Words{minusZero, 0x7f800000, 0xff800000, one,
                                  one - 1, 0x40490fdb, 0x3fc90fdb});
  input.resize(llvm::alignTo(input.size(), 64));
  for (const auto &[name, exact] :
       std::initializer_list<std::pair<std::string, double (*)(double)>>{
           {"sin.approx.f", std::sin},
           {"cos.approx.f", std::cos},
           {"ex2.approx", std::exp2},
           {"lg2.approx.f", std::log2}}) {
    TestKernel kernel{R"(
      %own = getelementptr [64 x i32], ptr addrspace(1) %mine, i32 %group
      %x = load float, ptr addrspace(1) %own
      %y = call float @llvm.nvvm.)" +
                      name + R"((float %x)
      store float %y, ptr addrspace(1) %own
      ret void)"};
    kernel.block = {64, 1, 1};
    kernel.groups = {uint32_t(input.size() / 64), 1, 1};
    if (GetParam())
      kernel.target.switches = {"processor=x86-64"};
    for (auto [x, y] : llvm::zip(input, kernel.run(input))) {
      auto wanted = float(exact(std::bit_cast<float>(x)));
      if (std::isnan(wanted))
        ASSERT_TRUE(std::isnan(std::bit_cast<float>(y))) << name << " " << x;
      else
        ASSERT_NEAR(y, std::bit_cast<uint32_t>(wanted), 1) << name << " " << x;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(CPU, Arithmetic, testing::Bool());
