//===- Disassemble.cpp - The command that prints a binary -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Commands.h"
#include "Outputs.h"

#include "coral/Binary/Assembly.h"
#include "coral/Binary/Bundle.h"
#include "coral/Binary/CodeObject.h"
#include "coral/Support/File.h"
#include "coral/Target/AMDGPU/AMDGPUTarget.h"

namespace coral::tools {

static bool hasGPUCode(binary::Bytes bytes) {
  return binary::isCubin(bytes) || binary::isCodeObject(bytes);
}

static Result<std::string> disassemble(binary::Bytes bytes, bool control) {
  if (binary::isBundle(bytes)) {
    auto members = binary::readBundle(bytes);
    CORAL_TRY(members);
    std::string text;
    for (const binary::BundleMember &member : *members) {
      Result<std::string> code =
          hasGPUCode(member.bytes)
              ? disassemble(member.bytes, control)
              : std::string("// No machine code for a GPU.\n");
      CORAL_TRY(code);
      text += concat(text.empty() ? "" : "\n", "// ", member.name, "\n", *code);
    }
    return text;
  }
  if (binary::isCodeObject(bytes))
    return disassembleCodeObject(bytes);
  Result<binary::Cubin> cubin = binary::readCubin(bytes);
  CORAL_TRY(cubin);
  return binary::disassemble(*cubin, {.control = control});
}

static Result<std::string> disassembleFile(const std::string &path,
                                           bool control) {
  Result<OwnedBytes> file = readWholeFile(path);
  CORAL_TRY(file);
  if (!hasGPUCode(file->span()) && !binary::isBundle(file->span()))
    return inputFailure(concat(
        "'", path,
        "' is not a cubin or an AMD code object; 'coral compile --emit asm' "
        "prints the code of a shader for any target"));
  Result<std::string> text = disassemble(file->span(), control);
  if (!text)
    return inputFailure(
        concat("cannot read '", path, "': ", text.failure().message));
  return text;
}

Status disassembleCommand(Words words) {
  CommandLine line(
      "coral disasm", "FILE",
      "Prints a cubin as SASS, in the form that 'coral compile' reads "
      "from a .sass file,\nor the instructions of an AMD code object.\n");
  std::string output = "-";
  bool noControl = false;
  line.addString("-o", "OUT", "default: standard output", output);
  line.addFlag("--no-control", "leave out stall counts and scoreboards",
               noControl);
  line.addEpilogue("\nExample:\n  coral disasm scale.cubin\n");
  return line.run(words, [&](const std::string &path) -> Status {
    CORAL_TRY(checkOutputs(path, {output}));
    Result<std::string> text = disassembleFile(path, !noControl);
    CORAL_TRY(text);
    return writeWholeFile(output, {bytesOf(*text)});
  });
}

} // namespace coral::tools
