//===- ResidentKernel.h - A kernel on an AMD card -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_RUNTIME_AMDGPU_RESIDENTKERNEL_H
#define CORAL_RUNTIME_AMDGPU_RESIDENTKERNEL_H

#include "AMDGPU/AddressSpace.h"
#include "AMDGPU/Packets.h"
#include "coral/Binary/CodeObject.h"

namespace coral::runtime::amdgpu {

/// How a kernel's waves share scratch memory. The card starts no more of them
/// at once than have room there.
struct ScratchLayout {
  uint64_t bytes = 0;
  /// The value of COMPUTE_TMPRING_SIZE.
  uint32_t ring = 0;
};

Result<ScratchLayout> layOutScratch(const Card &card,
                                    const binary::CodeObjectKernel &kernel);

class ResidentKernel final : public Kernel {
public:
  ResidentKernel(const Card &card, const binary::CodeObjectKernel &kernel,
                 uint64_t imageAddress, uint64_t scratchAddress,
                 uint32_t scratchRing)
      : Kernel(kernel.info), card(card), kernel(kernel),
        imageAddress(imageAddress), scratchAddress(scratchAddress),
        scratchRing(scratchRing) {}

  static const ResidentKernel &of(const Launch &launch) {
    return static_cast<const ResidentKernel &>(*launch.kernel);
  }

  /// Refuses a launch that the code or the chip has no room for.
  Status check(const Launch &launch) const;

  /// What the launch reads from memory. It starts with the parameters.
  std::vector<uint8_t> getArguments(const Launch &launch) const;
  /// For those bytes at `arguments`.
  Dispatch getDispatch(const Launch &launch, uint64_t arguments) const;

private:
  const Card &card;
  binary::CodeObjectKernel kernel;
  uint64_t imageAddress, scratchAddress;
  uint32_t scratchRing;
};

} // namespace coral::runtime::amdgpu

#endif // CORAL_RUNTIME_AMDGPU_RESIDENTKERNEL_H
