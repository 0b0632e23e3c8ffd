//===- Image.h - From PTX, a cubin or a fat binary to a module ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_RUNTIME_SHIM_DRIVER_IMAGE_H
#define CORAL_RUNTIME_SHIM_DRIVER_IMAGE_H

#include "Shim/Errors.h"
#include "coral/Binary/ELF.h"
#include "coral/Runtime/Device.h"

#include <set>

namespace coral::shim {

/// The bytes of an image in memory, for which CUDA's calls give no length. It
/// follows the wrapper that nvcc puts before a fat binary.
Result<binary::Bytes> measureImage(const void *image);

struct LoadedImage {
  std::unique_ptr<runtime::Module> module;
  /// The chip that the source was compiled for. Libraries such as CUB choose
  /// their launches by it.
  unsigned sourceSM = 0;
  /// The kernels that have a launch bound.
  std::map<std::string, uint64_t> maxThreads;
  /// The kernels that cannot run, each with the reason.
  std::map<std::string, std::string> refused;
  /// The variables that the host reads and writes in place.
  std::set<std::string> managed;
  /// The compiler's warnings, or why nothing was loaded.
  std::string log;
};

/// `sm` is the compute capability that the device reports, and `name` is for
/// messages.
Code loadImage(runtime::Device &device, unsigned sm, const std::string &name,
               binary::Bytes image, LoadedImage &result);

} // namespace coral::shim

#endif // CORAL_RUNTIME_SHIM_DRIVER_IMAGE_H
