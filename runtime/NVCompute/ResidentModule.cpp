//===- ResidentModule.cpp - A cubin in device memory ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "NVCompute/ResidentModule.h"

#include "coral/Support/Bytes.h"
#include "coral/Support/Text.h"

#include <algorithm>

namespace coral::runtime::nvidia {

constexpr unsigned privateBank = 2;

static uint64_t padded(uint64_t bytes) {
  return roundUpTo(bytes, descriptorAlignment);
}

Status ResidentModule::checkLimits(const binary::Cubin &cubin) {
  constexpr uint32_t mostStackBytes = 512 * 1024, mostBarriers = 16;
  for (const binary::CubinKernel &kernel : cubin.kernels) {
    size_t largestBank = std::max({cubin.constantData.size(),
                                   cubin.addressSlots.size() * sizeof(uint64_t),
                                   kernel.privateConstants.size()});
    std::string_view problem = kernel.code.empty() ? "has no code"
                               : kernel.info.stackBytes > mostStackBytes
                                   ? "needs over 512 KiB of stack"
                               : kernel.barriers > mostBarriers
                                   ? "uses over 16 barriers"
                               : largestBank > isa::constantBankBytes
                                   ? "has a constant bank of over 64 KiB"
                                   : "";
    if (!problem.empty())
      return inputFailure(concat("'", kernel.info.name, "' ", problem));
  }
  return {};
}

uint64_t ResidentModule::imageBytes(const binary::Cubin &cubin) {
  // Instruction fetch reads past the end of the code.
  constexpr uint64_t overrun = 4096;
  uint64_t bytes = overrun + padded(cubin.globalData.size()) +
                   padded(cubin.constantData.size()) +
                   padded(cubin.addressSlots.size() * sizeof(uint64_t));
  for (const binary::CubinKernel &kernel : cubin.kernels)
    bytes +=
        padded(kernel.privateConstants.size()) + padded(kernel.code.size());
  return bytes;
}

ResidentModule::ResidentModule(const binary::Cubin &cubin, Memory image,
                               const Borrower &borrow)
    : memory(std::move(image)) {
  static_assert(descriptorAlignment % binary::Cubin::globalAlignment == 0);
  DeviceRange globals = append(cubin.globalData);
  DeviceRange constants = append(cubin.constantData);
  DeviceRange addresses = append(cubin.getAddressBank(globals.address));
  for (const binary::CubinKernel &source : cubin.kernels) {
    auto kernel = std::make_unique<ResidentKernel>(source.info);
    kernel->banks[privateBank] = append(source.privateConstants);
    kernel->banks[isa::dataBank] = constants;
    kernel->banks[isa::addressBank] = addresses;
    kernel->code = append(source.code);
    kernel->barriers = source.barriers;
    addKernel(std::move(kernel));
  }
  for (const binary::CubinVariable &variable : cubin.variables) {
    uint64_t start = (variable.isConstant ? constants : globals).address;
    addVariable(variable.name, borrow(start + variable.offset, variable.bytes));
  }
}

DeviceRange ResidentModule::append(std::span<const uint8_t> bytes) {
  DeviceRange range{memory.address + used, uint32_t(bytes.size())};
  std::ranges::copy(bytes, memory.host + used);
  used += padded(bytes.size());
  return range;
}

} // namespace coral::runtime::nvidia
