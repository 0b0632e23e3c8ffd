//===- DataTest.cpp - Values, .npy headers and comparisons ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Compare.h"
#include "Npy.h"
#include "Source.h"

#include "coral/Support/JSON.h"

#include <gtest/gtest.h>

using namespace coral;
using namespace coral::tools;

static std::optional<uint64_t> parse(std::string_view type,
                                     std::string_view text) {
  return ScalarType::named(type)->parse(text);
}

TEST(Scalar, ParsesToTheLimitsOfItsType) {
  EXPECT_EQ(parse("i8", "-128"), 0x80U);
  EXPECT_EQ(parse("i64", "-9223372036854775808"), uint64_t(1) << 63);
  EXPECT_EQ(parse("u64", "0xffffffffffffffff"), ~uint64_t(0));
  EXPECT_EQ(parse("f16", "65504"), 0x7bffU);
  EXPECT_EQ(parse("f32", "-inf"), 0xff800000U);
  EXPECT_EQ(parse("f64", "0x1p-1074"), 1U);
  // Just above a tie, which rounding through a double would lose.
  EXPECT_EQ(parse("f32", "1.00000005960464477539062500001"), 0x3f800001U);
  for (auto [type, text] : {std::pair{"i8", "128"},
                            {"u8", "-1"},
                            {"i32", "1.5"},
                            {"f16", "1e5"},
                            {"f32", "1e39"},
                            {"f64", "1e309"},
                            {"f64", ""},
                            {"f64", "1x"}})
    EXPECT_FALSE(parse(type, text)) << type << ':' << text;
  for (const char *name : {"f8", "u33", "i128", "u0x20", "", "b8"})
    EXPECT_FALSE(ScalarType::named(name)) << name;
}

TEST(Scalar, PrintsWhatItParsed) {
  for (auto [type, text] : {std::pair{"i16", "-32768"},
                            {"u32", "4294967295"},
                            {"f32", "0.1"},
                            {"f64", "0.30000000000000004"},
                            {"f64", "-0"},
                            {"f64", "nan"},
                            {"f16", "1.5"}})
    EXPECT_EQ(ScalarType::named(type)->print(*parse(type, text)), text);
}

TEST(Source, LaysOutMixedValuesAsAStruct) {
  Result<Source> source = readSource("u8:1,u32:2,3,u16:4");
  ASSERT_TRUE(source);
  EXPECT_EQ(
      std::vector(source->data.begin(), source->data.end()),
      (std::vector<uint8_t>{1, 0, 0, 0, 2, 0, 0, 0, 3, 0, 0, 0, 4, 0, 0, 0}));
  EXPECT_FALSE(source->type);
}

TEST(Npy, RefusesEveryTruncation) {
  ScalarType type = *ScalarType::named("i16");
  std::string file = makeNpyHeader(type, 2) + "abcd";
  Result<NpyFile> whole = parseNpy(bytesOf(file));
  ASSERT_TRUE(whole);
  EXPECT_EQ(textOf(whole->data), "abcd");
  EXPECT_EQ(whole->type, type);
  for (size_t size = 0; size < file.size(); ++size)
    EXPECT_FALSE(parseNpy(bytesOf(file).first(size))) << size;
  // The size in bytes wraps around to the true one.
  EXPECT_FALSE(
      parseNpy(bytesOf(makeNpyHeader(type, (uint64_t(1) << 63) + 2) + "abcd")));
}

static Comparison compareValues(const std::string &values,
                                const std::string &references,
                                std::string_view tolerance = "0") {
  Result<Source> got = readSource(values), wanted = readSource(references);
  return compare(*got->type, got->data, wanted->data,
                 *Tolerance::parse(tolerance));
}

TEST(Compare, CountsULP) {
  Comparison result = compareValues("f64:1,2,0x1.0000000000003p0",
                                    "f64:1,0x1.fffffffffffffp0,1", "1");
  EXPECT_EQ(result.different, 2U);
  EXPECT_EQ(result.beyondTolerance, 1U);
  EXPECT_EQ(result.worstUlp, 3U);
  EXPECT_EQ(result.worstIndex, 2U);
  EXPECT_EQ(compareValues("f32:-0x1p-149", "f32:0x1p-149").worstUlp, 2U);
  EXPECT_EQ(compareValues("f32:-0", "f32:0").worstUlp, 1U);
}

TEST(Compare, EquatesOnlyNaNWithNaN) {
  EXPECT_EQ(compareValues("f64:-nan,inf", "f64:nan,inf").different, 0U);
  EXPECT_EQ(compareValues("f64:nan,1,1", "f64:1,nan,inf", "EQUILIBRIUM")
                .beyondTolerance,
            3U);
}

TEST(Compare, JudgesTiersRelativelyButNearZero) {
  EXPECT_EQ(compareValues("f64:1009,0.009", "f64:1000,1e-11", "STOCHASTIC")
                .beyondTolerance,
            0U);
  // Reaching the bound is not enough.
  EXPECT_EQ(compareValues("f64:1010,2e-9", "f64:1000,1e-9", "STOCHASTIC")
                .beyondTolerance,
            2U);
}

TEST(Compare, DemandsEqualIntegers) {
  Comparison result = compareValues("i32:-1", "i32:1", "5");
  EXPECT_EQ(result.worstUlp, 2U);
  EXPECT_EQ(result.beyondTolerance, 1U);
}

TEST(JSON, EscapesStringsAndSpellsOutNonNumbers) {
  EXPECT_EQ(JSON::object(
                {{"a\"\\\n", JSON::array({1, 0.5, true, -double(INFINITY)})}})
                .text(),
            R"({"a\"\\\u000a": [1, 0.5, true, "-inf"]})");
}
