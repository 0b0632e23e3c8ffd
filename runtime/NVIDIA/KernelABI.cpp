//===- KernelABI.cpp - The calls of NVIDIA's kernel driver ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "NVIDIA/KernelABI.h"

#include "coral/Support/Text.h"

#include <span>

namespace coral::runtime::nvidia {

/// From the headers of each branch's first and last published release.
constexpr Branch branches[] = {
    {570, 2, 132, 460, false},  {575, 3, 132, 460, false},
    {580, 3, 132, 1028, false}, {590, 3, 132, 1028, true},
    {595, 3, 68, 1028, true},
};

Result<const Branch *> findBranch(std::string_view version) {
  std::optional<uint64_t> major = parseUnsigned(splitAt(version, '.').front());
  for (const Branch &branch : branches)
    if (major == branch.major)
      return &branch;
  return deviceFailure(concat(
      "NVIDIA's driver ", version,
      " is not of a branch whose calls Coral knows (",
      joinWith(branches, ", ", [](auto &branch) { return branch.major; }),
      "); use --device cuda"));
}

using Meaning = std::pair<uint32_t, std::string_view>;

static std::string explain(uint32_t code, std::span<const Meaning> meanings) {
  for (auto [known, meaning] : meanings)
    if (known == code)
      return concat(" (", meaning, ")");
  return "";
}

std::string describeStatus(uint32_t status) {
  constexpr Meaning meanings[] = {{0x0f, "the GPU is lost"},
                                  {0x1a, "out of resources"},
                                  {0x1b, "permission denied"},
                                  {0x1e, "invalid address"},
                                  {0x1f, "invalid argument"},
                                  {0x22, "the GPU lacks this class"},
                                  {0x26, "invalid device"},
                                  {0x33, "invalid handle"},
                                  {0x3a, "wrong size of parameters"},
                                  {0x40, "invalid state"},
                                  {0x51, "out of memory"},
                                  {0x56, "not supported"},
                                  {0x60, "the channel has died"},
                                  {0x62, "the GPU needs a reset"},
                                  {0x63, "in use by another process"},
                                  {0x65, "timed out"},
                                  {0x68, "the address is in use"}};
  return concat("status ", toHex(status), explain(status, meanings));
}

std::string describeChannelError(uint32_t xid) {
  constexpr Meaning meanings[] = {
      {13, "the kernel raised an exception, such as a misaligned access or an "
           "illegal instruction"},
      {31, "an access to an unmapped address"},
      {32, "a malformed command stream"},
      {43, "the kernel faulted"},
      {45, "the driver took the channel down"},
      {48, "an uncorrectable memory error"},
      {69, "the engine refused a command"},
      {79, "the GPU has fallen off the bus"},
      {94, "a contained memory error"},
      {95, "an uncontained memory error"}};
  return concat("Xid ", xid, explain(xid, meanings));
}

} // namespace coral::runtime::nvidia
