//===- CubinFormat.h - The numbers and names in a cubin -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_LIB_BINARY_CUBINFORMAT_H
#define CORAL_LIB_BINARY_CUBINFORMAT_H

#include <cstdint>
#include <string>

namespace coral::binary::cubin {

constexpr uint16_t machine = 190;
/// CUDA 13's ABI. Older files have the chip in the low byte of their flags.
constexpr uint8_t osABI = 0x41;
constexpr uint8_t abiVersion = 8;
/// That of CUDA 12, the last to know sm_70.
constexpr uint8_t oldOSABI = 0x33;
constexpr uint8_t oldABIVersion = 7;

constexpr uint32_t infoSectionType = 0x70000000;
constexpr uint32_t compatSectionType = 0x70000086;

/// In a symbol's `other` byte.
constexpr uint8_t entryPointFlag = 0x10;
/// The relocation that stores a 64-bit address.
constexpr uint32_t addressRelocation = 2;

// A kernel's sections have its symbol after these prefixes.
inline const std::string textPrefix = ".text.";
inline const std::string infoPrefix = ".nv.info.";
inline const std::string sharedPrefix = ".nv.shared.";
inline const std::string paramBankPrefix = ".nv.constant0.";
inline const std::string privateBankPrefix = ".nv.constant2.";

inline const std::string moduleInfoName = ".nv.info";
inline const std::string dataBankName = ".nv.constant3";
inline const std::string addressBankName = ".nv.constant4";
/// How Coral's names for the data between variables start.
constexpr std::string_view unnamedObjectPrefix = "__coral_";
inline const std::string globalDataName = ".nv.global.init";
inline const std::string globalZerosName = ".nv.global";

/// An attribute is a format, a tag, and 16 bits that are its value or the size
/// of the words that follow.
enum class Format : uint8_t { Flag = 1, Byte, Half, Words };

enum class Tag : uint8_t {
  MaxThreads = 0x05,
  ParamBank = 0x0a,
  RequiredThreads = 0x10,
  FrameSize = 0x11,
  LeastStackSize = 0x12,
  Param = 0x17,
  ParamBytes = 0x19,
  RegisterLimit = 0x1b,
  ExitOffsets = 0x1c,
  RegisterCount = 0x2f,
  WarpWideOffsets = 0x31,
  AmpereWorkaround = 0x35,
  Workarounds = 0x36,
  ApiVersion = 0x37,
  ClusterSize = 0x3d,
  ExplicitCluster = 0x3e,
  LargeParam = 0x45,
  Barriers = 0x4c,
  SparseMatrixMask = 0x50,
};

/// Before sm_90 a code section's `info` has the register count from this bit
/// up.
constexpr unsigned registerCountShift = 24;
/// In the old ABI its flags have the barrier count from this bit up.
constexpr unsigned barrierCountShift = 20;

/// The last word of Tag::Param holds the size from this bit up.
constexpr unsigned paramSizeShift = 18;

} // namespace coral::binary::cubin

#endif // CORAL_LIB_BINARY_CUBINFORMAT_H
