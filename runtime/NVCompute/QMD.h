//===- QMD.h - Where a launch descriptor keeps its fields -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Bit positions are from NVIDIA/open-gpu-doc, classes/compute/cl*qmd.h.

#ifndef CORAL_RUNTIME_NVCOMPUTE_QMD_H
#define CORAL_RUNTIME_NVCOMPUTE_QMD_H

#include <array>
#include <cstdint>

namespace coral::runtime::nvidia {

/// The first and last bit of a field, which holds its value shifted right by
/// `shift`. A field that a version lacks, or that Coral leaves alone there,
/// keeps the defaults.
struct Field {
  unsigned high = 0, low = 1, shift = 0;
  /// The distance between the fields of neighbouring constant banks.
  unsigned stride = 0;

  constexpr explicit operator bool() const { return high >= low; }
  constexpr Field operator[](unsigned index) const {
    return {high + index * stride, low + index * stride, shift};
  }
  constexpr uint64_t mask() const {
    return (uint64_t(1) << (high + 1 - low)) - 1;
  }
};

struct QMDLayout {
  /// The major version, and the minor one below it.
  Field version;
  uint32_t versionValue;
  Field groupId, type, globalCaching, sassVersion, noCallLimit,
      samplerViaHeader;
  /// Texture headers, samplers, texture data and shader data.
  Field invalidateDataCaches;
  Field membarType;
  /// Lets the successor follow on the heels of the membar.
  Field membarChasing;
  std::array<Field, 3> grid, block;
  Field registers, barriers, localHighBytes;
  Field sharedBytes, leastSharedConfig, greatestSharedConfig,
      targetSharedConfig;
  Field programAddress, prefetchAddressLow, prefetchAddressHigh, prefetchBytes;
  Field bankValid, bankInvalidate, bankAddress, bankBytes;
  /// Whether a bank is fetched before the launch starts, and how much of it.
  Field bankPrefetch, bankPrefetchBytes;
  /// Its enable, action and prefetch, and its address.
  Field successorControl, successorAddress;
  /// Of the first semaphore that the launch releases when it has ended.
  Field signalEnable, signalSize, signalIsWide, signalAddress, signalLow,
      signalHigh;
};

/// Volta and Turing.
inline constexpr QMDLayout qmd22{
    .version{583, 576},
    .versionValue = 0x22,
    .groupId{133, 128},
    .globalCaching{134, 134},
    .sassVersion{1023, 1016},
    .noCallLimit{378, 378},
    .samplerViaHeader{382, 382},
    .invalidateDataCaches{189, 186},
    .membarType{369, 368},
    .grid{{{415, 384}, {431, 416}, {463, 448}}},
    .block{{{607, 592}, {623, 608}, {639, 624}}},
    .registers{656, 648},
    .barriers{959, 955},
    .localHighBytes{983, 960},
    .sharedBytes{561, 544},
    .leastSharedConfig{568, 562},
    .greatestSharedConfig{575, 569},
    .targetSharedConfig{663, 657},
    .programAddress{1584, 1536},
    .bankValid{640, 640, 0, 1},
    .bankInvalidate{1074, 1074, 0, 64},
    .bankAddress{1072, 1024, 0, 64},
    .bankBytes{1087, 1075, 4, 64},
};

/// Ampere and Ada.
inline constexpr QMDLayout qmd30{
    .version{583, 576},
    .versionValue = 0x30,
    .groupId{133, 128},
    .globalCaching{134, 134},
    .sassVersion{1663, 1656},
    .noCallLimit{378, 378},
    .samplerViaHeader{382, 382},
    .invalidateDataCaches{189, 186},
    .membarType{369, 368},
    .grid{{{415, 384}, {431, 416}, {463, 448}}},
    .block{{{607, 592}, {623, 608}, {639, 624}}},
    .registers{656, 648},
    .barriers{767, 763},
    .localHighBytes{1623, 1600},
    .sharedBytes{561, 544},
    .leastSharedConfig{567, 562},
    .greatestSharedConfig{574, 569},
    .targetSharedConfig{662, 657},
    .programAddress{1584, 1536},
    .prefetchAddressLow{287, 256, 8},
    .prefetchAddressHigh{1640, 1632, 40},
    .prefetchBytes{1649, 1641, 8},
    .bankValid{640, 640, 0, 1},
    .bankInvalidate{1074, 1074, 0, 64},
    .bankAddress{1072, 1024, 0, 64},
    .bankBytes{1087, 1075, 4, 64},
    .successorControl{516, 512},
    .successorAddress{511, 480, 8},
    .signalEnable{823, 823},
    .signalSize{831, 830},
    .signalIsWide{829, 829},
    .signalAddress{807, 768},
    .signalLow{863, 832},
    .signalHigh{895, 864, 32},
};

/// Hopper.
inline constexpr QMDLayout qmd40{
    .version{583, 576},
    .versionValue = 0x40,
    .groupId{21, 16},
    .type{25, 23},
    .sassVersion{543, 536},
    .noCallLimit{568, 568},
    .samplerViaHeader{569, 569},
    .invalidateDataCaches{605, 602},
    .membarType{1137, 1136},
    .membarChasing{382, 382},
    .grid{{{1055, 1024}, {1071, 1056}, {1103, 1088}}},
    .block{{{1167, 1152}, {1183, 1168}, {1199, 1184}}},
    .registers{1208, 1200},
    .barriers{1215, 1211},
    .localHighBytes{567, 544},
    .sharedBytes{601, 584},
    .leastSharedConfig{613, 608},
    .greatestSharedConfig{619, 614},
    .targetSharedConfig{625, 620},
    .programAddress{1272, 1216},
    .prefetchAddressLow{1375, 1344, 8},
    .prefetchAddressHigh{1392, 1376, 40},
    .prefetchBytes{1401, 1393, 8},
    .bankValid{416, 416, 0, 4},
    .bankInvalidate{419, 419, 0, 4},
    .bankAddress{1586, 1536, 6, 64},
    .bankBytes{1599, 1587, 4, 64},
    .bankPrefetch{418, 417, 0, 4},
    .bankPrefetchBytes{575, 570, 8},
    .successorControl{372, 368},
    .successorAddress{479, 448, 8},
    .signalEnable{320, 320},
    .signalSize{322, 321},
    .signalIsWide{332, 332},
    .signalAddress{696, 640},
    .signalLow{735, 704},
    .signalHigh{767, 736, 32},
};

/// Blackwell.
inline constexpr QMDLayout qmd50{
    .version{471, 464},
    .versionValue = 0x50,
    .groupId{149, 144},
    .type{153, 151},
    .sassVersion{455, 448},
    .noCallLimit{456, 456},
    .samplerViaHeader{457, 457},
    .invalidateDataCaches{475, 472},
    .membarType{625, 624},
    .grid{{{1279, 1248}, {1295, 1280}, {1327, 1312}}},
    .block{{{1103, 1088}, {1119, 1104}, {1127, 1120}}},
    .registers{1136, 1128},
    .barriers{1141, 1137},
    .localHighBytes{1215, 1200, 4},
    .sharedBytes{1162, 1152, 7},
    .leastSharedConfig{1168, 1163},
    .greatestSharedConfig{1174, 1169},
    .targetSharedConfig{1180, 1175},
    .programAddress{1076, 1024, 4},
    .prefetchAddressLow{1919, 1888, 8},
    .prefetchAddressHigh{1936, 1920, 40},
    .prefetchBytes{1085, 1077, 8},
    .bankValid{1856, 1856, 0, 4},
    .bankInvalidate{1859, 1859, 0, 4},
    .bankAddress{1394, 1344, 6, 64},
    .bankBytes{1407, 1395, 4, 64},
    .successorControl{340, 336},
    .successorAddress{415, 384, 8},
    .signalEnable{288, 288},
    .signalSize{290, 289},
    .signalIsWide{300, 300},
    .signalAddress{536, 480},
    .signalLow{575, 544},
    .signalHigh{607, 576, 32},
};

} // namespace coral::runtime::nvidia

#endif // CORAL_RUNTIME_NVCOMPUTE_QMD_H
