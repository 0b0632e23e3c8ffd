//===- BinaryTest.cpp - Notes, cubins and their text ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "coral/Binary/Assembly.h"
#include "coral/Binary/Note.h"

#include <gtest/gtest.h>

using namespace coral;
using namespace coral::binary;

namespace {

KernelInfo getInfo() {
  return {.name = "größe",
          .symbol = "k",
          .workgroupSize = {8, 4, 2},
          .paramBytes = 20,
          .params = {{ParamKind::Address, 1, 2, 0, 8},
                     {ParamKind::Size, 1, 2, 8, 8},
                     {ParamKind::Value, pushConstantGroup, 0, 16, 4}},
          .bindings = {{1, 2, "x", BindingSpace::Uniform, true, false,
                        uint64_t(1) << 40, "f64"}},
          .overrides = {{"n", "3"}},
          .registers = 24,
          .sharedBytes = 512,
          .stackBytes = 32,
          .spillBytes = 8};
}

Cubin getCubin() {
  Cubin cubin = *assemble(R"(
    .constant 01020304
    .global 05060708 090a0b0c
    .address 4
    .address 0
    .kernel k
    .private 0d0e0f10
      BAR.SYNC.DEFER_BLOCKING 0x2
    helper:
      EXIT)",
                          "k.sass");
  cubin.kernels[0].info = getInfo();
  cubin.kernels[0].lines = {{0, 0, 300}, {16, 1, 2}};
  cubin.sourceFiles = {"a.wgsl", "b.wgsl"};
  return cubin;
}

template <typename T>
std::string getError(const Result<T> &result) {
  return result ? "" : result.failure().message;
}

TEST(Note, KeepsEveryField) {
  Note note{"cpu", {getInfo(), {}}};
  EXPECT_TRUE(*decodeNote(encodeNote(note)) == note);
}

/// Released binaries hold these bytes, so they must never stop being read.
TEST(Note, ReadsVersion1AndSkipsUnknownFields) {
  std::vector<uint32_t> words = {6,          60,  1,
                                 0x61726f43, 'l',           // The header.
                                 1,                         // The version.
                                 1,          3,   0x757063, // target = "cpu"
                                 9,          1,   7,        // Unknown.
                                 2,          24,            // A kernel:
                                 1,          1,   'k',      // name = "k"
                                 9,          4,   16};      // registers = 16
  auto decode = [&] {
    return decodeNote(
        {reinterpret_cast<const uint8_t *>(words.data()), 4 * words.size()});
  };
  EXPECT_TRUE(*decode() == (Note{"cpu", {{.name = "k", .registers = 16}}}));
  words[5] = 2;
  EXPECT_EQ(getError(decode()), "the Coral note has format version 2, but this "
                                "release reads 1; compile the source again");
}

TEST(Note, RefusesParameterOutsideBlock) {
  Note note{"cpu", {getInfo()}};
  note.kernels[0].paramBytes = 19;
  EXPECT_EQ(getError(decodeNote(encodeNote(note))),
            "malformed Coral note: kernel 'größe' has a bad parameter");
}

TEST(Cubin, ReadsWhatItWrites) {
  Cubin written = getCubin(), read = *readCubin(*writeCubin(written));
  const CubinKernel &kernel = read.kernels.at(0);
  EXPECT_TRUE(kernel.info == getInfo());
  EXPECT_EQ(kernel.barriers, 3U);
  EXPECT_EQ(kernel.code.size(), 256U);
  EXPECT_TRUE(kernel.subroutines == written.kernels[0].subroutines);
  EXPECT_EQ(kernel.privateConstants, written.kernels[0].privateConstants);
  EXPECT_EQ(read.constantData, written.constantData);
  EXPECT_EQ(read.globalData, written.globalData);
  EXPECT_EQ(read.addressSlots, written.addressSlots);
}

TEST(Cubin, RefusesWhatTheChipLacks) {
  Cubin cubin = getCubin();
  cubin.kernels[0].info.registers = 256;
  EXPECT_EQ(getError(writeCubin(cubin)),
            "kernel 'größe' needs 256 registers, but sm_90 has 255");
  cubin.sm = 12;
  EXPECT_EQ(getError(writeCubin(cubin)), "cubins for sm_12 are not supported");
}

TEST(Cubin, DamageGivesAnErrorOrASoundKernel) {
  const std::vector<uint8_t> good = *writeCubin(getCubin());
  // Nothing that a reader needs follows the section table.
  for (size_t size = 0; size < good.size() - 512; ++size)
    ASSERT_FALSE(readCubin(std::vector(good.begin(), good.begin() + size)));
  for (size_t at = 0; at < good.size(); ++at) {
    for (uint8_t flip : {0x01, 0xff}) {
      std::vector<uint8_t> bytes = good;
      bytes[at] ^= flip;
      Result<Cubin> cubin = readCubin(bytes);
      if (!cubin)
        continue;
      ASSERT_NE(disassemble(*cubin), "");
      for (const CubinKernel &kernel : cubin->kernels)
        for (const Param &param : kernel.info.params)
          ASSERT_LE(uint64_t(param.offset) + param.bytes,
                    kernel.info.paramBytes);
    }
  }
}

TEST(Assembler, NamesThePlaceAndTheFault) {
  auto check = [](std::string_view text, const std::string &message) {
    EXPECT_EQ(getError(assemble(text, "f")), "f:2:1: error: " + message);
  };
  check("\nNOP", "expected '.kernel NAME' first");
  check("\n.target sm_1", "unknown target 'sm_1'");
  check("\n.global 123", "expected pairs of hexadecimal digits");
  check(".kernel k\n.block 1 2", "expected 3 numbers");
  check(".kernel k\n.what", "unknown directive '.what'");
  check(".kernel k\nk:", "label 'k' is defined twice");
  check(".kernel k\nBRA `(away)", "label 'away' is not defined");
  check(".kernel k\nFOO\n.kernel l", "unknown instruction 'FOO'");
}

} // namespace
