//===- Worker.cpp - A process that compiles for the server ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "CompileMethods.h"
#include "Sandbox.h"
#include "WorkerChannel.h"
#include "coral/Import/GLSL/Stack.h"

#include "llvm/Support/Errno.h"

#include <csignal>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

using namespace llvm;

namespace coral::service {

/// The compiler's libraries keep some memory from each compilation.
static constexpr unsigned mostJobs = 500;

/// Made beforehand, as it is sent when nothing can be allocated.
static Reply outOfMemory;

static void writeAll(StringRef bytes) {
  while (!bytes.empty()) {
    ssize_t written = sys::RetryAfterSignal(-1, write, channel::descriptor,
                                            bytes.data(), bytes.size());
    if (written <= 0)
      std::_Exit(1);
    bytes = bytes.drop_front(written);
  }
}

static void send(const Reply &reply, channel::Fate fate) {
  char prefix[] = {fate, reply.isError ? channel::Failed : channel::Succeeded};
  writeAll({prefix, sizeof prefix});
  writeAll(*reply.text);
  writeAll("\n");
}

/// Exits once the server is gone.
static StringRef readSome(MutableArrayRef<char> buffer) {
  ssize_t size = sys::RetryAfterSignal(-1, read, channel::descriptor,
                                       buffer.data(), buffer.size());
  if (size <= 0)
    std::_Exit(0);
  return {buffer.data(), size_t(size)};
}

[[noreturn]] static void sendLast(const Reply &reply) {
  send(reply, channel::Replace);
  for (char buffer[4096];;)
    readSome(buffer);
}

static std::string readJob() {
  static char buffer[64 << 10];
  std::string line;
  while (!line.ends_with('\n'))
    line += readSome(buffer);
  return line;
}

static void limitMemory(uint64_t bytes) {
  rlimit limit{};
  getrlimit(RLIMIT_DATA, &limit);
  limit.rlim_cur = std::min<uint64_t>(bytes, limit.rlim_max);
  setrlimit(RLIMIT_DATA, &limit);
}

static uint64_t getPeakBytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return uint64_t(usage.ru_maxrss) << 10;
}

static void answerFatalErrors(uint64_t compileBytes) {
  outOfMemory =
      Reply::error(ErrorKind::Handler,
                   "resource limit: compiling needs more than " +
                       Twine(compileBytes >> 20) + " MiB, which is the limit");
  std::set_new_handler([] { sendLast(outOfMemory); });
  install_bad_alloc_error_handler(
      [](void *, const char *, bool) { sendLast(outOfMemory); });
  install_fatal_error_handler([](void *, const char *reason, bool) {
    sendLast(Reply::error(ErrorKind::Handler,
                          Twine("internal compiler error: ") + reason));
  });
}

Status runWorker(uint64_t compileBytes) {
  struct stat status{};
  const char *folder = std::getenv("TMPDIR");
  if (!folder || fstat(channel::descriptor, &status) ||
      !S_ISSOCK(status.st_mode))
    return usageFailure("only a server can start a worker");
  prctl(PR_SET_NAME, "coral-worker");
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  // A client that can crash workers must not fill the disk with their cores.
  rlimit none{};
  setrlimit(RLIMIT_CORE, &none);
  answerFatalErrors(compileBytes);
  confineTo(folder);

  // A worker that has grown would leave its next job less than the limit.
  uint64_t mostPeakBytes =
      getPeakBytes() + std::min<uint64_t>(compileBytes / 4, 128 << 20);
  for (unsigned jobs = 1;; ++jobs) {
    std::string job = readJob();
    auto [method, params] = StringRef(job).split(' ');
    // The limit counts a thread's whole stack, though little of it is used.
    limitMemory(compileBytes + (method.ends_with("glsl") ? glslStackBytes : 0));
    Reply reply = performCompileMethod(method, params);
    if (reply.text->size() >= channel::mostReplyBytes)
      reply = Reply::error(ErrorKind::Handler,
                           "resource limit: the answer has more than " +
                               Twine(channel::mostReplyBytes) +
                               " bytes, which is the limit");
    if (jobs == mostJobs || getPeakBytes() > mostPeakBytes)
      sendLast(reply);
    send(reply, channel::Keep);
  }
}

} // namespace coral::service
