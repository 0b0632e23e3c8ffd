//===- Linker.cpp - lld inside the process --------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "coral/Target/CodeGen/CodeGen.h"

#include "lld/Common/Driver.h"

#include <sys/mman.h>
#include <unistd.h>

LLD_HAS_DRIVER(elf)

using namespace llvm;

namespace coral::codegen {

Result<std::vector<uint8_t>> linkSharedObject(ArrayRef<uint8_t> object) {
  // lld reads only files, but this one need not touch a disk.
  int descriptor = memfd_create("coral-object", MFD_CLOEXEC);
  if (descriptor < 0)
    return inputFailure("cannot create the linker's input: " +
                        errnoAsErrorCode().message());
  raw_fd_ostream input(descriptor, /*shouldClose=*/true, /*unbuffered=*/true);
  input << toStringRef(object);
  if (std::error_code error = input.error()) {
    input.clear_error();
    return inputFailure("cannot write the linker's input: " + error.message());
  }

  std::string path = "/proc/self/fd/" + std::to_string(descriptor);
  std::string output, errors;
  raw_string_ostream outputStream(output), errorStream(errors);
  // lld keeps its state in globals.
  static std::mutex oneAtATime;
  std::lock_guard lock(oneAtATime);
  lld::Result result =
      lld::lldMain({"ld.lld", "-shared", "-Bsymbolic", "--threads=1",
                    path.c_str(), "-o", "-"},
                   outputStream, errorStream, {{lld::Gnu, &lld::elf::link}});
  if (result.retCode != 0)
    return inputFailure("linking failed: " + StringRef(errors).rtrim().str());
  return std::vector<uint8_t>(output.begin(), output.end());
}

} // namespace coral::codegen
