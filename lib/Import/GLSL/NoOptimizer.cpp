//===- NoOptimizer.cpp - Keeps spirv-opt out of the program ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// GlslangToSpv calls these under options that Coral never sets. glslang's own
// definitions would link all of spirv-opt: 3.7 MB, and a hundred static
// initialisers that run whatever the language.
//
//===----------------------------------------------------------------------===//

#define ENABLE_OPT 1

#include "llvm/Support/ErrorHandling.h"

#include <glslang/SPIRV/SpvTools.h>

using Words = std::vector<unsigned>;

[[noreturn]] static void refuse() {
  llvm::report_fatal_error("glslang is linked without SPIRV-Tools");
}

void glslang::SpirvToolsDisassemble(std::ostream &, const Words &) { refuse(); }

void glslang::SpirvToolsValidate(const TIntermediate &, Words &,
                                 spv::SpvBuildLogger *, bool) {
  refuse();
}

void glslang::SpirvToolsTransform(const TIntermediate &, Words &,
                                  spv::SpvBuildLogger *, const SpvOptions *) {
  refuse();
}

void glslang::SpirvToolsStripDebugInfo(const TIntermediate &, Words &,
                                       spv::SpvBuildLogger *) {
  refuse();
}
