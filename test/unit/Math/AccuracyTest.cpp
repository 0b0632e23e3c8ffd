//===- AccuracyTest.cpp - The host build against MPFR ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Judge.h"
#include "Samples.h"

#include <gtest/gtest.h>

using namespace coral;
using namespace coral::test;

namespace {

class Accuracy : public testing::TestWithParam<MathFunction> {};

TEST_P(Accuracy, StaysWithinItsBound) {
  for (unsigned width : {64, 32}) {
    Judge judge(GetParam(), width);
    auto evaluate = [&](double x, double y) { judge.evaluate(x, y); };
    forEachHardCase(GetParam(), evaluate);
    forEachSample(GetParam(), width == 64 ? 3000 : 300, evaluate);
    EXPECT_TRUE(judge.passes()) << judge.report();
  }
}

INSTANTIATE_TEST_SUITE_P(Math, Accuracy, testing::ValuesIn(allMathFunctions),
                         [](const auto &info) {
                           return std::string(getMathName(info.param));
                         });

bool accepts(MathFunction function, double x, double result) {
  Judge judge(function, 64);
  judge.record(x, 0, result);
  return judge.passes();
}

TEST(Judge, RejectsWrongResults) {
  EXPECT_TRUE(accepts(MathFunction::Log, 2, 0x1.62e42fefa39efp-1));
  EXPECT_FALSE(accepts(MathFunction::Log, 2, 0x1.62e42fefa39f0p-1));
  EXPECT_FALSE(accepts(MathFunction::Log, -1, 0));
  EXPECT_FALSE(accepts(MathFunction::Sin, -0.0, 0.0));
  EXPECT_FALSE(accepts(MathFunction::Exp, 0, 1 - 0x1p-53));
  EXPECT_FALSE(accepts(MathFunction::Exp, 709, INFINITY));
}

} // namespace
