//===- Exec.cpp - The command that runs a CUDA program --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Commands.h"

#include "coral/Runtime/Driver.h"

#include <cerrno>
#include <cstring>
#include <filesystem>

#include <unistd.h>

namespace coral::tools {

/// The folder of libcuda and libcudart, in this program's installation.
static Result<std::string> findShim() {
  std::error_code error;
  std::filesystem::path self =
      std::filesystem::read_symlink("/proc/self/exe", error);
  std::filesystem::path folder =
      self.parent_path().parent_path() / "lib/coral/cuda";
  if (!std::filesystem::exists(folder / "libcuda.so.1", error))
    return inputFailure(concat("the CUDA shim is missing: '", folder.string(),
                               "' has no libcuda.so.1"));
  if (folder.string().find_first_of(":;") != std::string::npos)
    return inputFailure(
        concat("LD_LIBRARY_PATH cannot hold '", folder.string(),
               "'; install Coral under a name without ':' or ';'"));
  return folder.string();
}

/// Returns only if it fails.
static Status becomeProgram(Words command) {
  Result<std::string> path = findShim();
  CORAL_TRY(path);
  if (const char *old = std::getenv("LD_LIBRARY_PATH"); old && *old)
    *path += concat(":", old);
  setenv("LD_LIBRARY_PATH", path->c_str(), true);

  std::vector<std::string> words(command.begin(), command.end());
  std::vector<char *> arguments;
  for (std::string &word : words)
    arguments.push_back(word.data());
  arguments.push_back(nullptr);
  execvp(arguments[0], arguments.data());
  return inputFailure(
      concat("cannot run '", words[0], "': ", std::strerror(errno)));
}

Status execCommand(Words words) {
  CommandLine line(
      "coral exec", "[options] -- PROGRAM [ARGUMENT...]",
      "Runs a CUDA program on a device of Coral's. It must call "
      "libcuda itself,\nor be linked with 'nvcc -cudart shared'.\n");
  line.add("--device", "ID", "one of 'coral devices'; default: the best",
           [](std::string_view id) -> Status {
             Result<const runtime::Driver *> driver = runtime::findDriver(id);
             CORAL_TRY(driver);
             if (*driver == &runtime::cudaDriver)
               return usageFailure("it needs NVIDIA's libcuda, whose place the "
                                   "shim takes; choose 'nvidia'");
             setenv("CORAL_DEVICE", std::string(id).c_str(), true);
             return {};
           });
  line.add("--timeout", "SECONDS",
           "give up on a launch after this long; default: 60",
           [](std::string_view text) -> Status {
             std::optional<double> seconds = parseDouble(text);
             if (!seconds || !(*seconds > 0 && *seconds <= 1e6))
               return usageFailure(
                   "expected seconds, above 0 and up to 1000000");
             setenv("CORAL_TIMEOUT", std::string(text).c_str(), true);
             return {};
           });
  line.addEpilogue(R"(
Examples:
  nvcc -cudart shared add.cu -o add
  coral exec --device cpu -- ./add 1000
)");

  // The words from the program's name on are the program's.
  while (!words.empty() && words[0].starts_with('-') && words[0] != "--") {
    if (words[0] == "--help" || words[0] == "-h")
      return line.run(words, nullptr);
    CORAL_TRY(line.parseOption(words));
  }
  words = words.subspan(!words.empty() && words[0] == "--");
  if (words.empty())
    return usageFailure("no program; see 'coral exec --help'");
  return becomeProgram(words);
}

} // namespace coral::tools
