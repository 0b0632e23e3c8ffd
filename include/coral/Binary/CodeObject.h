//===- CodeObject.h - AMD's container for GPU code ------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// docs/amd.md says what a launch must provide.

#ifndef CORAL_BINARY_CODEOBJECT_H
#define CORAL_BINARY_CODEOBJECT_H

#include "coral/Binary/AMDChip.h"
#include "coral/Binary/ELF.h"
#include "coral/Binary/KernelInfo.h"

namespace coral::binary {

/// The 64 bytes at a kernel's `.kd` symbol.
struct KernelDescriptor {
  /// The bits of `properties`. The first seven ask for user SGPRs, which are
  /// packed in this order.
  enum Property : uint16_t {
    PrivateSegmentBuffer = 1 << 0, ///< Four SGPRs.
    DispatchPointer = 1 << 1,      ///< Two SGPRs.
    QueuePointer = 1 << 2,
    KernargPointer = 1 << 3, ///< Two SGPRs.
    DispatchId = 1 << 4,
    FlatScratchInit = 1 << 5,    ///< Two SGPRs.
    PrivateSegmentSize = 1 << 6, ///< One SGPR.
    Wave32 = 1 << 10,
  };

  uint32_t ldsBytes;
  /// For one lane.
  uint32_t scratchBytes;
  uint32_t kernargBytes;
  std::array<uint8_t, 4> reserved0;
  /// Relative to the descriptor.
  int64_t entryOffset;
  std::array<uint8_t, 20> reserved1;
  uint32_t rsrc3;
  uint32_t rsrc1;
  /// Its LDS field is zero.
  uint32_t rsrc2;
  uint16_t properties;
  uint16_t kernargPreload;
  std::array<uint8_t, 4> reserved2;

  bool has(Property property) const { return properties & property; }
  uint32_t waveSize() const { return has(Wave32) ? 32 : 64; }
};
static_assert(sizeof(KernelDescriptor) == 64);

/// What follows a kernel's parameters, as far as Coral's code reads it. Every
/// AMD runtime provides these.
struct HiddenArguments {
  static constexpr uint32_t alignment = 8, mostBytes = 256;

  std::array<uint32_t, 3> groups;
  std::array<uint16_t, 3> block;
  std::array<uint8_t, 102> unused;
  uint32_t dynamicSharedBytes;
};
static_assert(offsetof(HiddenArguments, dynamicSharedBytes) == 120);

struct CodeObjectKernel {
  /// The kernel arguments lie at a multiple of this.
  static constexpr uint32_t kernargAlignment = 256;
  /// After the kernel's symbol, it names the word that is `mostInvocations`.
  static constexpr std::string_view limitSuffix = ".limit";

  KernelInfo info;
  /// It asks for no queue pointer, dispatch id, preloaded argument or dynamic
  /// stack.
  KernelDescriptor descriptor;
  /// The offset of the first instruction in the image; a multiple of 256.
  uint64_t entry = 0;
  /// The largest workgroup that the code is right for; at most 1,024.
  uint32_t mostInvocations = 0;

  /// The kernel arguments of one launch: `params`, which has `info.paramBytes`
  /// bytes, and then the hidden arguments if the kernel reads any.
  std::vector<uint8_t> getKernargs(Bytes params, std::array<uint32_t, 3> groups,
                                   std::array<uint32_t, 3> block,
                                   uint32_t dynamicSharedBytes) const;
};

/// A range of the image that the host may read and write.
struct CodeObjectVariable {
  std::string name;
  uint64_t offset = 0;
  uint64_t bytes = 0;
};

struct CodeObject {
  /// A loader puts the image at a multiple of this.
  static constexpr uint32_t imageAlignment = 4096;

  const AMDChip *chip = nullptr;
  std::vector<CodeObjectKernel> kernels;
  std::vector<CodeObjectVariable> variables;
  /// All segments at their addresses, and room for instruction prefetch. It
  /// must be mapped readable, writable and executable.
  std::vector<uint8_t> image;
  /// The offsets of the 64-bit words in `image` that hold an offset in it.
  std::vector<uint64_t> addressSlots;

  /// `image`, with addresses in its slots.
  std::vector<uint8_t> getImageAt(uint64_t address) const;
};

/// Whether the bytes start as a code object does.
bool isCodeObject(Bytes bytes);

/// Reads a linked code object of version 5 or 6 that has a Coral note.
Result<CodeObject> readCodeObject(Bytes bytes);

} // namespace coral::binary

#endif // CORAL_BINARY_CODEOBJECT_H
