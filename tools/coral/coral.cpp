//===- coral.cpp - The compiler and runner --------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Commands.h"
#include "Devices.h"

#include "llvm/Config/llvm-config.h"

using namespace coral;
using namespace coral::tools;

static Status devicesCommand(Words words) {
  CommandLine line(
      "coral devices", "",
      "Lists the devices, best first, each with the target that it runs.\n"
      "'coral doctor' says why one is missing.\n");
  bool json = false;
  line.addFlag("--json", "print one JSON object", json);
  return line.run(words,
                  [&](const std::string &) { return listDevices(json); });
}

namespace {
struct Command {
  std::string_view name, summary;
  Status (*perform)(Words);
};
} // namespace

constexpr Command commands[] = {
    {"compile", "compile a shader for a target", compileCommand},
    {"run", "run a shader or a binary on a device", runCommand},
    {"exec", "run a CUDA program on a device", execCommand},
    {"tune", "find the fastest code for a kernel on this card", tuneCommand},
    {"explain", "show why a kernel is slow or wrong", explainCommand},
    {"diff", "compare two kernels, targets or reports", diffCommand},
    {"devices", "list the devices", devicesCommand},
    {"doctor", "try each device, and say how to fix what is missing",
     doctorCommand},
    {"disasm", "print a cubin or an AMD code object", disassembleCommand},
    {"ptxas", "compile PTX, with the options of ptxas", ptxasCommand},
    {"serve", "compile for clients of a JSON-RPC socket", serveCommand},
    {"cache", "show or clear the compile cache", cacheCommand},
};

static std::string help() {
  std::string text =
      "usage: coral COMMAND [options]\n\n"
      "Compiles compute shaders to native GPU code, and runs them.\n\n"
      "Commands:\n";
  for (const Command &command : commands)
    text +=
        concat("  ", command.name, std::string(10 - command.name.size(), ' '),
               command.summary, "\n");
  return text + R"(
Examples:
  coral run scale.wgsl --groups 1 --bind 0:0=f64:1,2.5,4 --print 0:0
  coral compile scale.wgsl --target sm_90 -o scale.cubin

'coral COMMAND --help' lists a command's options, and 'coral --version' the version.
Exit status: 0 done, 1 input rejected or check failed, 2 wrong usage, 3 device failure.
)";
}

static Status dispatch(Words words) {
  if (words.empty()) {
    printError(help() + "\n");
    return usageFailure("no command");
  }
  std::string_view name = words.front();
  if (name == "--version")
    return printOut(
        concat("coral ", version(), " (LLVM " LLVM_VERSION_STRING ")\n"));
  if (name == "help" && words.size() > 1)
    return dispatch(std::array<std::string_view, 2>{words[1], "--help"});
  if (name == "help" || name == "--help" || name == "-h")
    return printOut(help());
  // coralReef's spellings. Only the service has a log.
  if (name == "server")
    name = "serve";
  if (size_t length = name == "--log-level"              ? 2
                      : name.starts_with("--log-level=") ? 1
                                                         : 0;
      length && words.size() > length) {
    std::vector<std::string_view> rest(words.begin() + length, words.end());
    if (rest.front().starts_with("serve"))
      rest.insert(rest.begin() + 1, words.begin(), words.begin() + length);
    return dispatch(rest);
  }
  for (const Command &command : commands)
    if (name == command.name)
      return command.perform(words.subspan(1));
  return usageFailure(
      concat("unknown command '", name, "'; the commands are ",
             joinWith(commands, ", ",
                      [](const Command &command) { return command.name; })));
}

int main(int argc, char **argv) {
  std::vector<std::string_view> words(argv + 1, argv + argc);
  exitWith("coral", dispatch(words));
}
