//===- HostFaults.cpp - Reports a bad address on the cpu device -----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "HostFaults.h"

#include "coral/Support/Result.h"
#include "coral/Support/Text.h"

#include <atomic>
#include <unistd.h>

namespace coral::tools {

/// Made in advance, since a signal handler must not allocate.
static std::string message;
static pid_t ownThread;

static void onFault(int number) {
  if (gettid() == ownThread) {
    std::signal(number, SIG_DFL);
    return;
  }
  // Several threads may fault at once.
  static std::atomic_flag isReported;
  while (isReported.test_and_set())
    pause();
  [[maybe_unused]] ssize_t written =
      write(STDERR_FILENO, message.data(), message.size());
  _exit(int(FailureKind::Device));
}

HostFaultReporter::HostFaultReporter(std::string_view tool,
                                     std::string_view kernel) {
  message =
      concat(tool, ": error: kernel '", kernel,
             "' used a bad address on cpu\n"
             "note: --device emu names the address and the instruction\n");
  ownThread = gettid();
  struct sigaction action = {};
  action.sa_handler = onFault;
  sigaction(SIGSEGV, &action, &previous);
}

HostFaultReporter::~HostFaultReporter() {
  sigaction(SIGSEGV, &previous, nullptr);
}

} // namespace coral::tools
