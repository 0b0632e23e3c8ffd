//===- Import.h - PTX to LLVM IR ------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// See docs/ptx.md.

#ifndef CORAL_IMPORT_PTX_IMPORT_H
#define CORAL_IMPORT_PTX_IMPORT_H

#include "coral/Import/PTX/Syntax.h"
#include "coral/Support/Result.h"

#include <memory>

namespace llvm {
class LLVMContext;
class Module;
} // namespace llvm

namespace coral::ptx {

/// Gives NVVM IR whose line information names `fileName`, or what `.loc` says.
/// Sums and products that PTX lets an assembler fuse have the `contract` flag.
/// If `entry` names a kernel, what that kernel does not reach is left out, and
/// cannot fail. On failure the result is null and `error` is the first fault.
std::unique_ptr<llvm::Module> importProgram(const Program &program,
                                            llvm::StringRef fileName,
                                            llvm::StringRef entry,
                                            llvm::LLVMContext &context,
                                            Diagnostic &error);

/// Lowers the inline assembly of a valid module, and the `llvm.nvvm` intrinsics
/// that only stand for an instruction, as importProgram lowers those
/// instructions.
Status expandInlinePTX(llvm::Module &module);

/// Both of the above leave a few intrinsics that are one instruction on
/// NVIDIA's chips: `add`, `mul` and `fma` that flush or round other than to
/// nearest, `prmt` and `match.any`. This expands them for any other target, to
/// IR that may call the math library, and keeps integer division from trapping.
void expandNVIDIAOperations(llvm::Module &module);

/// The variable that `%reserved_smem_offset_1` points to.
constexpr llvm::StringRef reservedMemoryName = "reserved.shared";

} // namespace coral::ptx

#endif // CORAL_IMPORT_PTX_IMPORT_H
