//===- ReadPTX.cpp - PTX from other compilers -----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Stages.h"

#include "coral/Import/PTX/Import.h"

#include "llvm/IR/Module.h"

using namespace coral;
using namespace llvm;

Result<std::unique_ptr<Module>> coral::readPTX(Job &job, LLVMContext &context) {
  const MemoryBuffer &source = *job.sources.getMemoryBuffer(1);
  ptx::Diagnostic error;
  if (std::optional<ptx::Program> program =
          ptx::parseProgram(source.getBuffer(), error))
    if (std::unique_ptr<Module> module =
            ptx::importProgram(*program, source.getBufferIdentifier(),
                               job.options.import.entry, context, error))
      return module;
  job.log.add("error", error.message, {}, error.location.line,
              error.location.column);
  return job.log.fail();
}
