//===- OutlineTest.cpp - Finding the kernels of a PTX text ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Shim/Driver/Outline.h"

#include <gtest/gtest.h>

using namespace coral::shim;

constexpr std::string_view text = R"(.target sm_90a, debug
.file 1 "a .entry b() {"
/* .entry c() { */
.extern .entry declared(.param .u32 n);
.weak .entry first(.param .u32 n) .pragma "nounroll"; .maxntid 0x10,4 .minnctapersm 2
{ { ret; } // }
}
.entry second{}
)";

TEST(Outline, FindsDefinitionsAndBounds) {
  auto [sm, kernels, holdsAddresses, managed] = outlinePTX(text);
  EXPECT_TRUE(managed.empty());
  EXPECT_FALSE(holdsAddresses);
  EXPECT_EQ(sm, 90U);
  ASSERT_EQ(kernels.size(), 2U);
  EXPECT_EQ(kernels[0].name, "first");
  EXPECT_EQ(kernels[0].maxThreads, 64U);
  EXPECT_EQ(kernels[0].begin, text.find(".weak"));
  EXPECT_EQ(kernels[0].end, text.find("\n.entry second"));
  EXPECT_EQ(kernels[1].name, "second");
  EXPECT_EQ(kernels[1].maxThreads, 0U);
}

TEST(Outline, FindsAddressesInInitializers) {
  auto holds = [](const char *ptx) { return outlinePTX(ptx).holdsAddresses; };
  EXPECT_TRUE(holds(".global .u64 a = f; .global .u64 b = 1;"));
  EXPECT_TRUE(holds(".global .u64 a[2] = {0, generic($str)};"));
  EXPECT_FALSE(holds(".const .f32 a[] = {0f3F800000, -1.5}; .global .u8 b;"));
}

TEST(Outline, FindsManagedVariables) {
  std::string_view ptx = ".global .attribute(.unified(1, 2)) .u8 a;"
                         ".global .attribute( .managed ) .align 8 .u64 b = a;";
  Outline outline = outlinePTX(ptx);
  EXPECT_TRUE(outline.holdsAddresses);
  ASSERT_EQ(outline.managed.size(), 1U);
  auto [name, begin, end] = outline.managed[0];
  EXPECT_EQ(name, "b");
  EXPECT_EQ(ptx.substr(begin, end - begin), ".attribute( .managed )");
}

TEST(Outline, StaysInsideTextThatIsCutOff) {
  for (size_t size = 0; size < text.size(); ++size)
    for (const KernelText &kernel : outlinePTX(text.substr(0, size)).kernels)
      EXPECT_TRUE(kernel.begin < kernel.end && kernel.end <= size);
}
