//===- coral-run.cpp - Runs binaries, without the compiler ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Devices.h"
#include "Outputs.h"
#include "Run.h"

#include "coral/Binary/PTXNote.h"
#include "coral/Runtime/Binaries.h"
#include "coral/Support/File.h"

using namespace coral;
using namespace coral::tools;

static Status runBinary(const std::string &path, const RunOptions &options) {
  CORAL_TRY(checkRunOutputs(path, options));
  Result<OwnedBytes> file = readWholeFile(path);
  CORAL_TRY(file);
  if (!runtime::isBinary(file->span()) && !binary::hasPTXNote(file->span()))
    return inputFailure(concat("'", path,
                               "' is not a binary; compile it with 'coral "
                               "compile', or run it with 'coral run'"));
  Result<Program> program = Program::ofBinary(path, file->span());
  CORAL_TRY(program);
  return runProgram("coral-run", *program, options);
}

static Status dispatch(Words words) {
  if (words.size() == 1 && words[0] == "--version")
    return printOut(concat("coral-run ", version(), "\n"));
  if (words.size() == 1 && words[0] == "--list-devices")
    return listDevices(/*asJSON=*/false);

  CommandLine line(
      "coral-run", "FILE",
      "Runs a kernel of a binary from 'coral compile', or of any cubin.\n"
      "'coral-run --list-devices' lists the devices.");
  RunOptions options;
  options.addTo(line);
  line.addEpilogue(R"(
Examples:
  coral-run scale.cubin --groups 4 --bind 0:0=in.npy --save 0:0=out.npy
  coral-run nvcc.cubin --groups 1 --block 32 --bind 0=f32:1,2 --value 1=i32:2 --print 0
)");
  return line.run(
      words, [&](const std::string &path) { return runBinary(path, options); });
}

int main(int argc, char **argv) {
  std::vector<std::string_view> words(argv + 1, argv + argc);
  exitWith("coral-run", dispatch(words));
}
