//===- Disassemble.cpp - The command that prints a cubin ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Commands.h"

#include "coral/Binary/Assembly.h"
#include "coral/Support/File.h"

namespace coral::tools {

static Result<binary::Cubin> readCubinFile(const std::string &path) {
  Result<OwnedBytes> file = readWholeFile(path);
  CORAL_TRY(file);
  if (!binary::isCubin(file->span()))
    return inputFailure(concat("'", path,
                               "' is not a cubin; 'coral compile --emit asm' "
                               "prints the code of a shader for any target"));
  Result<binary::Cubin> cubin = binary::readCubin(file->span());
  if (!cubin)
    return inputFailure(
        concat("cannot read '", path, "': ", cubin.failure().message));
  return cubin;
}

Status disassembleCommand(Words words) {
  CommandLine line(
      "coral disasm", "FILE",
      "Prints a cubin as SASS, in the form that 'coral compile' reads "
      "from a .sass file.\n");
  std::string output = "-";
  bool noControl = false;
  line.addString("-o", "OUT", "default: standard output", output);
  line.addFlag("--no-control", "leave out stall counts and scoreboards",
               noControl);
  line.addEpilogue("\nExample:\n  coral disasm scale.cubin\n");
  return line.run(words, [&](const std::string &path) -> Status {
    Result<binary::Cubin> cubin = readCubinFile(path);
    CORAL_TRY(cubin);
    std::string text = binary::disassemble(*cubin, {.control = !noControl});
    return writeWholeFile(output, {bytesOf(text)});
  });
}

} // namespace coral::tools
