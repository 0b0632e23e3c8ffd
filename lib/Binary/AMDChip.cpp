//===- AMDChip.cpp - The AMD targets --------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The numbers and families are those of LLVM's AMDGPUUsage document.

#include "coral/Binary/AMDChip.h"

#include <algorithm>

namespace coral::binary {

static constexpr std::string_view gfx9 = "gfx9-generic";
static constexpr std::string_view gfx94 = "gfx9-4-generic";
static constexpr std::string_view gfx101 = "gfx10-1-generic";
static constexpr std::string_view gfx103 = "gfx10-3-generic";
static constexpr std::string_view gfx11 = "gfx11-generic";
static constexpr std::string_view gfx12 = "gfx12-generic";

static constexpr AMDChip chips[] = {
    {"gfx900", 0x2c, 9, gfx9},        {"gfx902", 0x2d, 9, gfx9},
    {"gfx904", 0x2e, 9, gfx9},        {"gfx906", 0x2f, 9, gfx9, true},
    {"gfx908", 0x30, 9, "", true},    {"gfx909", 0x31, 9, gfx9},
    {"gfx90a", 0x3f, 9, "", true},    {"gfx90c", 0x32, 9, gfx9},
    {"gfx942", 0x4c, 9, gfx94, true}, {"gfx950", 0x4f, 9, gfx94, true},
    {"gfx1010", 0x33, 10, gfx101},    {"gfx1011", 0x34, 10, gfx101},
    {"gfx1012", 0x35, 10, gfx101},    {"gfx1013", 0x42, 10, gfx101},
    {"gfx1030", 0x36, 10, gfx103},    {"gfx1031", 0x37, 10, gfx103},
    {"gfx1032", 0x38, 10, gfx103},    {"gfx1033", 0x39, 10, gfx103},
    {"gfx1034", 0x3e, 10, gfx103},    {"gfx1035", 0x3d, 10, gfx103},
    {"gfx1036", 0x45, 10, gfx103},    {"gfx1100", 0x41, 11, gfx11},
    {"gfx1101", 0x46, 11, gfx11},     {"gfx1102", 0x47, 11, gfx11},
    {"gfx1103", 0x44, 11, gfx11},     {"gfx1150", 0x43, 11, gfx11},
    {"gfx1151", 0x4a, 11, gfx11},     {"gfx1152", 0x55, 11, gfx11},
    {"gfx1153", 0x58, 11, gfx11},     {"gfx1200", 0x48, 12, gfx12},
    {"gfx1201", 0x4e, 12, gfx12},     {gfx9, 0x51, 9, gfx9},
    {gfx94, 0x5f, 9, gfx94, true},    {gfx101, 0x52, 10, gfx101},
    {gfx103, 0x53, 10, gfx103},       {gfx11, 0x54, 11, gfx11},
    {gfx12, 0x59, 12, gfx12},
};

std::span<const AMDChip> AMDChip::all() { return chips; }

const AMDChip *AMDChip::find(std::string_view name) {
  const AMDChip *found = std::ranges::find(chips, name, &AMDChip::name);
  return found == std::end(chips) ? nullptr : found;
}

} // namespace coral::binary
