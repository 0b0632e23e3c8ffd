//===- Reflection.cpp - Kernel descriptions as JSON -----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Reflection.h"

#include "coral/Binary/Reflection.h"
#include "coral/Support/File.h"

namespace coral::tools {

using namespace binary;

std::string getReflection(std::span<const KernelInfo> kernels) {
  JSON all = JSON::object({{"kernels", JSON::array(kernels, describeKernel)}});
  return all.text() + "\n";
}

Status writeReflection(const std::string &path,
                       std::span<const KernelInfo> kernels) {
  return writeWholeFile(path, {bytesOf(getReflection(kernels))});
}

} // namespace coral::tools
