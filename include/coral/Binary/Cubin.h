//===- Cubin.h - NVIDIA's container for GPU code --------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_BINARY_CUBIN_H
#define CORAL_BINARY_CUBIN_H

#include "coral/Binary/ELF.h"
#include "coral/Binary/KernelInfo.h"

namespace coral::binary {

/// The source position of the code from `address` up to the next row.
struct LineRow {
  uint32_t address = 0;
  /// An index into Cubin::sourceFiles.
  uint32_t file = 0;
  uint32_t line = 0;

  bool operator==(const LineRow &) const = default;
};

/// A named entry point within a kernel's code, for disassemblers and profilers.
struct Subroutine {
  std::string name;
  uint32_t address = 0;

  bool operator==(const Subroutine &) const = default;
};

struct CubinKernel {
  /// `registers` is the declared count. `sharedBytes` leaves out the part that
  /// the chip reserves. A nonzero `workgroupSize` is also the launch bound.
  KernelInfo info;
  /// The writer adds the final branch to itself and the padding, if missing.
  std::vector<uint8_t> code;
  /// The number of block barriers. The writer raises it to what the code uses.
  uint32_t barriers = 0;
  /// Constant bank 2, where ptxas puts jump tables.
  std::vector<uint8_t> privateConstants;
  /// Sorted by address. It is written, but not read back.
  std::vector<LineRow> lines;
  /// Optional, and sorted by address.
  std::vector<Subroutine> subroutines;
};

/// A variable that the host can look up by name.
struct CubinVariable {
  std::string name;
  /// Whether it lies in Cubin::constantData, or else in Cubin::globalData.
  bool isConstant = false;
  uint64_t offset = 0, bytes = 0;

  bool operator==(const CubinVariable &) const = default;
};

struct Cubin {
  /// A loader puts `globalData` at a multiple of this.
  static constexpr uint32_t globalAlignment = 256;

  unsigned sm = 90;
  std::vector<CubinKernel> kernels;
  /// Constant bank 3.
  std::vector<uint8_t> constantData;
  /// The initial image of the module's data in global memory.
  std::vector<uint8_t> globalData;
  /// Constant bank 4 holds, at byte 8 * i, the address of
  /// globalData[addressSlots[i]].
  std::vector<uint64_t> addressSlots;
  std::vector<std::string> sourceFiles;
  /// They do not overlap.
  std::vector<CubinVariable> variables;

  /// The content of bank 4, once `globalData` has an address.
  std::vector<uint8_t> getAddressBank(uint64_t globalDataAddress) const;
};

/// Whether the bytes start as a cubin does.
bool isCubin(Bytes bytes);

/// The kernels of a file without a Coral note have positional parameters.
Result<Cubin> readCubin(Bytes bytes);

/// Writes a file with a Coral note.
Result<std::vector<uint8_t>> writeCubin(const Cubin &cubin);

} // namespace coral::binary

#endif // CORAL_BINARY_CUBIN_H
