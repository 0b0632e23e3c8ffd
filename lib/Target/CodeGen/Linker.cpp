//===- Linker.cpp - lld inside the process --------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "coral/Target/CodeGen/CodeGen.h"

#include "lld/Common/Driver.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/FileSystem.h"

LLD_HAS_DRIVER(elf)

using namespace llvm;

namespace coral::codegen {

static Failure linkFailure(const Twine &reason) {
  return inputFailure("linking failed: " + reason.str());
}

static Status runLinker(const std::string &input, const std::string &output) {
  std::string messages;
  raw_string_ostream stream(messages);
  // lld keeps its state in globals.
  static std::mutex oneAtATime;
  std::lock_guard lock(oneAtATime);
  lld::Result result =
      lld::lldMain({"ld.lld", "-shared", "-Bsymbolic", "--threads=1",
                    input.c_str(), "-o", output.c_str()},
                   stream, stream, {{lld::Gnu, &lld::elf::link}});
  if (result.retCode != 0)
    return linkFailure(StringRef(messages).rtrim());
  return {};
}

Result<std::vector<uint8_t>> linkSharedObject(ArrayRef<uint8_t> object) {
  // lld writes its output by renaming, so it needs a real folder.
  SmallString<64> folder;
  if (std::error_code error = sys::fs::createUniqueDirectory("coral", folder))
    return linkFailure("cannot create a temporary folder (" + error.message() +
                       "); set TMPDIR to a writable one");
  scope_exit cleanUp([&] { (void)sys::fs::remove_directories(folder); });
  std::string input = (folder + "/kernels.o").str();
  std::string output = (folder + "/kernels.so").str();

  if (Error error = writeToOutput(input, [&](raw_ostream &stream) {
        stream << toStringRef(object);
        return Error::success();
      }))
    return linkFailure(toString(std::move(error)));
  CORAL_TRY(runLinker(input, output));
  auto linked = MemoryBuffer::getFile(output);
  if (!linked)
    return linkFailure(linked.getError().message());
  return arrayRefFromStringRef((*linked)->getBuffer()).vec();
}

} // namespace coral::codegen
