//===- ReadOpenCL.cpp - SPIR-V for OpenCL ---------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// SPIRV-LLVM-Translator is tied to one version of LLVM, and aborts on input
// that it dislikes. So it runs as a program, and hands over bitcode.

#include "Stages.h"

#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"

using namespace llvm;

namespace coral {

bool isOpenCLModule(StringRef source) {
  constexpr uint32_t magic = 0x07230203, opCapability = 2 << 16 | 17,
                     shader = 1, kernel = 6;
  constexpr size_t headerBytes = 20;
  auto read = [&](size_t offset) {
    return support::endian::read32le(source.data() + offset);
  };
  // The capabilities come first. The importer of shaders refuses a mixture.
  bool hasKernels = false;
  for (size_t at = headerBytes;
       at + 8 <= source.size() && read(0) == magic && read(at) == opCapability;
       at += 8) {
    if (read(at + 4) == shader)
      return false;
    hasKernels |= read(at + 4) == kernel;
  }
  return hasKernels;
}

/// The newest one whose bitcode this LLVM reads.
static ErrorOr<std::string> findTranslator() {
  constexpr unsigned oldest = 15;
  if (std::string chosen =
          sys::Process::GetEnv("CORAL_LLVM_SPIRV").value_or("");
      !chosen.empty())
    return sys::findProgramByName(chosen);
  for (unsigned version = LLVM_VERSION_MAJOR; version >= oldest; --version)
    if (auto path =
            sys::findProgramByName("llvm-spirv-" + std::to_string(version)))
      return path;
  return sys::findProgramByName("llvm-spirv");
}

Result<std::unique_ptr<Module>> readOpenCL(Job &job, LLVMContext &context) {
  constexpr unsigned mostSeconds = 60;
  if (job.hasSwitch("self-contained"))
    return job.log.fail("SPIR-V for OpenCL needs the program llvm-spirv, which "
                        "a self-contained compilation may not run");
  ErrorOr<std::string> translator = findTranslator();
  if (!translator)
    return job.log.fail("SPIR-V for OpenCL needs the program llvm-spirv, from "
                        "SPIRV-LLVM-Translator; put it on PATH, or name it in "
                        "CORAL_LLVM_SPIRV");
  SmallString<128> input, output, messages;
  FileRemover removers[3];
  for (auto [path, remover] :
       zip(std::array{&input, &output, &messages}, removers)) {
    if (std::error_code error =
            sys::fs::createTemporaryFile("coral", "", *path))
      return job.log.fail("cannot create a temporary file: " + error.message());
    remover.setFile(*path);
  }
  if (Error error = writeToOutput(input, [&](raw_ostream &os) {
        os << job.sources.getMemoryBuffer(1)->getBuffer();
        return Error::success();
      }))
    return job.log.fail(toString(std::move(error)));

  std::string reason;
  if (sys::ExecuteAndWait(*translator, {*translator, "-r", input, "-o", output},
                          std::nullopt,
                          {StringRef(), messages.str(), messages.str()},
                          mostSeconds, 0, &reason)) {
    if (auto text = MemoryBuffer::getFile(messages);
        text && (*text)->getBufferSize())
      reason = (*text)->getBuffer().split('\n').first;
    return job.log.fail(*translator +
                        " cannot translate this module: " + reason);
  }
  auto bitcode = errorOrToExpected(MemoryBuffer::getFile(output));
  auto module =
      bitcode ? parseBitcodeFile(**bitcode, context) : bitcode.takeError();
  if (!module)
    return job.log.fail("cannot read what " + *translator +
                        " wrote: " + toString(module.takeError()));
  (*module)->setModuleIdentifier(
      job.sources.getMemoryBuffer(1)->getBufferIdentifier());
  (*module)->setSourceFileName((*module)->getModuleIdentifier());
  return std::move(*module);
}

} // namespace coral
