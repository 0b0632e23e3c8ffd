//===- FakeQMD.cpp - Reading a launch descriptor --------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "FakeQMD.h"

namespace coral::test {

/// Three extents, of which the first has `first` bits and the others 16 each,
/// `stride` bits apart.
static std::array<uint32_t, 3> readExtents(Block &bits, unsigned at,
                                           unsigned first, unsigned stride) {
  return {uint32_t(bits.bits(at + first - 1, at)),
          uint32_t(bits.bits(at + stride + 15, at + stride)),
          uint32_t(bits.bits(at + 2 * stride + 15, at + 2 * stride))};
}

/// Its control bits must say: enabled, schedule, prefetch.
static uint64_t readSuccessor(Block &bits, unsigned control, unsigned pointer) {
  uint64_t address = bits.bits(pointer + 31, pointer) << 8;
  bits.expectBits(control + 4, control, address ? 0b10011 : 0);
  return address;
}

/// If its control bits are not clear, they must be `enabled`: a plain release
/// of 64 bits.
static FakeQMD::Release readRelease(Block &bits, unsigned control,
                                    uint32_t enabled, unsigned pointer,
                                    unsigned payload) {
  uint64_t address = bits.bits(pointer + 39, pointer);
  bits.expectBits(control + 12, control, address ? enabled : 0);
  return {address, bits.bits(payload + 63, payload)};
}

/// What versions 2.2 and 3.0 have in common.
static void readBeforeHopper(Block &bits, const FakeChip &chip, FakeQMD &qmd) {
  bits.expectBits(583, 576, chip.qmdVersion);
  bits.expectBits(134, 128, 0x7f);
  bits.expectBits(189, 186, 0xf);
  bits.expectBits(378, 378, 1);
  bits.expectBits(382, 382, 1);
  qmd.membar = bits.bits(369, 368);
  qmd.grid = readExtents(bits, 384, 32, 32);
  qmd.block = readExtents(bits, 592, 16, 16);
  qmd.registers = bits.bits(656, 648);
  qmd.sharedBytes = bits.bits(561, 544);
  qmd.leastConfig = bits.bits(567, 562);
  qmd.greatestConfig = bits.bits(574, 569);
  qmd.targetConfig = bits.bits(662, 657);
  qmd.program = bits.bits(1584, 1536);
  for (unsigned i = 0, at = 1024; i < 8; ++i, at += 64)
    qmd.banks[i] = {bits.bits(at + 48, at), bits.bits(at + 63, at + 51) << 4,
                    bits.bits(640 + i, 640 + i) != 0,
                    bits.bits(at + 50, at + 50) != 0};
}

static void readVolta(Block &bits, const FakeChip &chip, FakeQMD &qmd) {
  readBeforeHopper(bits, chip, qmd);
  bits.expectBits(1023, 1016, chip.sassVersion);
  qmd.barriers = bits.bits(959, 955);
  qmd.localBytes = bits.bits(983, 960);
}

static void readAmpere(Block &bits, const FakeChip &chip, FakeQMD &qmd) {
  readBeforeHopper(bits, chip, qmd);
  bits.expectBits(1663, 1656, chip.sassVersion);
  qmd.barriers = bits.bits(767, 763);
  qmd.localBytes = bits.bits(1623, 1600);
  bits.expectBits(287, 256, uint32_t(qmd.program >> 8));
  bits.expectBits(1640, 1632, qmd.program >> 40);
  qmd.prefetchBytes = bits.bits(1649, 1641) << 8;
  qmd.successor = readSuccessor(bits, 512, 480);
  qmd.release = readRelease(bits, 819, 0x1410, 768, 832);
}

static void readBanksFromHopper(Block &bits, unsigned flags, unsigned at,
                                FakeQMD &qmd) {
  for (unsigned i = 0; i < 8; ++i, flags += 4, at += 64)
    qmd.banks[i] = {
        bits.bits(at + 50, at) << 6, bits.bits(at + 63, at + 51) << 4,
        bits.bits(flags, flags) != 0, bits.bits(flags + 3, flags + 3) != 0};
}

static void readHopper(Block &bits, const FakeChip &chip, FakeQMD &qmd) {
  bits.expectBits(583, 576, 0x40);
  bits.expectBits(21, 16, 0x3f);
  bits.expectBits(25, 23, 2);
  bits.expectBits(543, 536, chip.sassVersion);
  bits.expectBits(569, 568, 3);
  bits.expectBits(605, 602, 0xf);
  qmd.membar = bits.bits(1137, 1136);
  bits.expectBits(382, 382, qmd.membar == 3);
  qmd.grid = readExtents(bits, 1024, 32, 32);
  qmd.block = readExtents(bits, 1152, 16, 16);
  qmd.registers = bits.bits(1208, 1200);
  qmd.barriers = bits.bits(1215, 1211);
  qmd.localBytes = bits.bits(567, 544);
  qmd.sharedBytes = bits.bits(601, 584);
  qmd.leastConfig = bits.bits(613, 608);
  qmd.greatestConfig = bits.bits(619, 614);
  qmd.targetConfig = bits.bits(625, 620);
  qmd.program = bits.bits(1272, 1216);
  bits.expectBits(1392, 1344, qmd.program >> 8);
  qmd.prefetchBytes = bits.bits(1401, 1393) << 8;
  readBanksFromHopper(bits, 416, 1536, qmd);
  bits.expectBits(418, 417, 1);
  require(bits.bits(575, 570) << 8 <= qmd.banks[0].bytes,
          "the prefetch stays inside bank 0");
  qmd.successor = readSuccessor(bits, 368, 448);
  qmd.release = readRelease(bits, 320, 0x1005, 640, 704);
}

static void readBlackwell(Block &bits, const FakeChip &chip, FakeQMD &qmd) {
  bits.expectBits(471, 464, 0x50);
  bits.expectBits(149, 144, 0x3f);
  bits.expectBits(153, 151, 2);
  bits.expectBits(455, 448, chip.sassVersion);
  bits.expectBits(457, 456, 3);
  bits.expectBits(475, 472, 0xf);
  qmd.membar = bits.bits(625, 624);
  qmd.grid = readExtents(bits, 1248, 32, 32);
  qmd.block = {uint32_t(bits.bits(1103, 1088)), uint32_t(bits.bits(1119, 1104)),
               uint32_t(bits.bits(1127, 1120))};
  qmd.registers = bits.bits(1136, 1128);
  qmd.barriers = bits.bits(1141, 1137);
  qmd.localBytes = bits.bits(1215, 1200) << 4;
  qmd.sharedBytes = bits.bits(1162, 1152) << 7;
  qmd.leastConfig = bits.bits(1168, 1163);
  qmd.greatestConfig = bits.bits(1174, 1169);
  qmd.targetConfig = bits.bits(1180, 1175);
  qmd.program = bits.bits(1076, 1024) << 4;
  bits.expectBits(1936, 1888, qmd.program >> 8);
  qmd.prefetchBytes = bits.bits(1085, 1077) << 8;
  readBanksFromHopper(bits, 1856, 1344, qmd);
  qmd.successor = readSuccessor(bits, 336, 384);
  qmd.release = readRelease(bits, 288, 0x1005, 480, 544);
}

FakeQMD FakeQMD::read(const FakeChip &chip, uint8_t *bytes) {
  Block bits(bytes, bytesOn(chip), "QMD");
  FakeQMD qmd;
  (chip.qmdVersion == 0x22   ? readVolta
   : chip.qmdVersion == 0x30 ? readAmpere
   : chip.qmdVersion == 0x40 ? readHopper
                             : readBlackwell)(bits, chip, qmd);
  return qmd;
}

} // namespace coral::test
