//===- F64Ratio.h - How fast NVIDIA's chips are in f64 --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_RUNTIME_CORE_F64RATIO_H
#define CORAL_RUNTIME_CORE_F64RATIO_H

#include <cstdint>

namespace coral::runtime {

/// For DeviceInfo::f64Ratio, or zero.
constexpr uint32_t f64RatioOfSM(unsigned sm) {
  switch (sm) {
  case 60:
  case 70:
  case 80:
  case 90:
  case 100:
    return 2;
  case 50:
  case 52:
  case 61:
  case 75:
    return 32;
  case 86:
  case 89:
  case 120:
    return 64;
  default:
    return 0;
  }
}

} // namespace coral::runtime

#endif // CORAL_RUNTIME_CORE_F64RATIO_H
