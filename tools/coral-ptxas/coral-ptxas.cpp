//===- coral-ptxas.cpp - A program to put in place of ptxas ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Builds want the path of a program, and not a command with words. This one
// becomes `coral ptxas`, so that an installation holds the compiler only once.

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <string>
#include <vector>

#include <unistd.h>

int main(int argc, char **argv) {
  std::string program = "coral", command = "ptxas";
  std::vector<char *> words = {program.data(), command.data()};
  words.insert(words.end(), argv + 1, argv + argc);
  words.push_back(nullptr);

  std::error_code error;
  std::filesystem::path self =
      std::filesystem::read_symlink("/proc/self/exe", error);
  if (!error)
    execv(self.replace_filename(program).c_str(), words.data());
  execvp(program.c_str(), words.data());
  std::fprintf(stderr,
               "coral-ptxas: error: cannot run 'coral', which must be beside "
               "this program or on PATH: %s\n",
               std::strerror(errno));
  return 1;
}
