//===- Compiler.cpp - Compiling PTX in another process --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// So an installation holds the compiler once, and a program that has an LLVM of
// its own never meets Coral's. The streams are files in memory: unlike pipes
// they neither fill up nor raise a signal in a program that is not ours.

#include "Shim/Driver/Compiler.h"

#include "Core/Cleanup.h"
#include "coral/Binary/ELF.h"
#include "coral/Support/Text.h"

#include <cerrno>
#include <cstring>
#include <filesystem>

#include <dlfcn.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

namespace coral::shim {

/// The `coral` of this library's installation, or else the one on PATH.
static std::string findCompiler() {
  Dl_info self{};
  if (!dladdr(reinterpret_cast<void *>(&findCompiler), &self))
    return "coral";
  std::error_code error;
  std::filesystem::path path = std::filesystem::canonical(
      std::filesystem::canonical(self.dli_fname, error).parent_path() /
          "../../../bin/coral",
      error);
  return error ? "coral" : path.string();
}

/// Found while loading, since the program may change its directory later.
static const std::string compiler = findCompiler();

static Failure systemFailure(int error = errno) {
  return deviceFailure(concat("cannot run '", compiler,
                              "' to compile PTX: ", std::strerror(error)));
}

static Result<int> createStream(runtime::Cleanup &cleanup) {
  int created = memfd_create("coral-compile", MFD_CLOEXEC);
  if (created < 0)
    return systemFailure();
  cleanup.add([created] { close(created); });
  // If the program has closed a standard stream, that number is in the way.
  int moved = fcntl(created, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  if (moved < 0)
    return systemFailure();
  cleanup.add([moved] { close(moved); });
  return moved;
}

static Result<OwnedBytes> readBack(int stream) {
  Result<OwnedBytes> bytes = OwnedBytes::zeros(lseek(stream, 0, SEEK_END));
  CORAL_TRY(bytes);
  if (pread(stream, bytes->data(), bytes->size(), 0) != ssize_t(bytes->size()))
    return systemFailure();
  return bytes;
}

/// Gives the status of waitpid(), or zero if the program took it or ignores its
/// children.
static Result<int> runAndWait(std::vector<std::string> words,
                              const std::array<int, 3> &streams) {
  std::vector<char *> arguments;
  for (std::string &word : words)
    arguments.push_back(word.data());
  arguments.push_back(nullptr);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int number = 0; number < 3; ++number)
    posix_spawn_file_actions_adddup2(&actions, streams[number], number);
  pid_t child = 0;
  int error = posix_spawnp(&child, arguments[0], &actions, nullptr,
                           arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error)
    return systemFailure(error);
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR)
    continue;
  return status;
}

static Result<Compiled> runCompiler(std::vector<std::string> words,
                                    std::string_view input) {
  runtime::Cleanup cleanup;
  std::array<int, 3> streams{};
  for (int &stream : streams) {
    Result<int> created = createStream(cleanup);
    CORAL_TRY(created);
    stream = *created;
  }
  if (pwrite(streams[0], input.data(), input.size(), 0) !=
      ssize_t(input.size()))
    return systemFailure();
  Result<int> status = runAndWait(std::move(words), streams);
  CORAL_TRY(status);
  if (WIFSIGNALED(*status))
    return deviceFailure(concat("'", compiler, "' ended with signal ",
                                WTERMSIG(*status), " while compiling PTX"));
  Result<OwnedBytes> output = readBack(streams[1]);
  CORAL_TRY(output);
  Result<OwnedBytes> errors = readBack(streams[2]);
  CORAL_TRY(errors);
  bool hasCompiled = *status == 0 && binary::ElfFile::hasMagic(output->span());
  return Compiled{hasCompiled ? Success : InvalidPTX, std::move(*output),
                  std::string(textOf(errors->span()))};
}

Compiled compilePTX(std::string_view name, std::string_view text,
                    const std::string &target, const std::string &entry) {
  std::vector<std::string> words = {
      compiler, "compile",           "-", "--language=ptx", "--cache",
      "-o-",    "--target=" + target};
  if (!entry.empty())
    words.push_back("--entry=" + entry);
  Result<Compiled> compiled = runCompiler(std::move(words), text);
  if (!compiled)
    return {NoCompiler, {}, compiled.failure().message};
  constexpr std::string_view input = "<stdin>";
  std::string &lines = compiled->diagnostics;
  for (size_t at = 0; (at = lines.find(input, at)) != lines.npos;
       at += name.size())
    lines.replace(at, input.size(), name);
  return std::move(*compiled);
}

} // namespace coral::shim
