//===- WorkerPool.cpp - The processes that compile ------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "WorkerPool.h"

#include "WorkerChannel.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/FileSystem.h"

#include <csignal>
#include <fcntl.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace llvm;

namespace coral::service {

/// An idle server should hold little memory.
static constexpr Duration workerIdleTime{60};

/// Runs this program again. It inherits only `socket` and standard error.
static Result<int> spawn(std::vector<std::string> arguments,
                         std::string variable, int socket) {
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  scope_exit dropFiles([&] { posix_spawn_file_actions_destroy(&files); });
  posix_spawn_file_actions_adddup2(&files, socket, channel::descriptor);
  posix_spawn_file_actions_addclosefrom_np(&files, channel::descriptor + 1);
  for (int standard : {STDIN_FILENO, STDOUT_FILENO})
    posix_spawn_file_actions_addopen(&files, standard, "/dev/null", O_RDWR, 0);

  // A terminal or a service manager signals all of the server's processes, but
  // the workers have jobs to finish.
  sigset_t blocked;
  sigemptyset(&blocked);
  for (int number : {SIGHUP, SIGINT, SIGTERM})
    sigaddset(&blocked, number);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  scope_exit dropAttributes([&] { posix_spawnattr_destroy(&attributes); });
  posix_spawnattr_setsigmask(&attributes, &blocked);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);

  std::vector<char *> argv;
  for (std::string &argument : arguments)
    argv.push_back(argument.data());
  argv.push_back(nullptr);
  char *environment[] = {variable.data(), nullptr};
  pid_t pid = 0;
  // This path stays the same program when an upgrade replaces the file.
  if (int error = posix_spawn(&pid, "/proc/self/exe", &files, &attributes,
                              argv.data(), environment))
    return inputFailure(std::strerror(error));
  return pid;
}

static std::string describeEnd(int status) {
  if (WIFSIGNALED(status))
    return concat("was ended by signal ", WTERMSIG(status), " (",
                  strsignal(WTERMSIG(status)), ")");
  return concat("exited with status ", WEXITSTATUS(status));
}

WorkerPool::WorkerPool(EventLoop &loop, const Settings &settings,
                       std::string scratch)
    : loop(loop), settings(settings), log(settings.logLevel),
      scratch(std::move(scratch)) {
  loop.onSignal(SIGCHLD, [this] { reap(); });
}

WorkerPool::~WorkerPool() {
  for (Worker &worker : workers)
    stop(worker);
  for (Worker &worker : workers)
    sys::RetryAfterSignal(-1, waitpid, worker.pid, nullptr, 0);
}

SharedText WorkerPool::makeJob(const Request &request) {
  std::string line;
  line.reserve(request.method.size() + request.params.size() + 2);
  line.append(request.method).append(" ").append(request.params);
  // An HTTP body may have newlines. JSON treats both characters alike.
  std::ranges::replace(line, '\n', '\r');
  line += '\n';
  return share(std::move(line));
}

void WorkerPool::submit(SharedText job, ReplyHandler done) {
  queue.push_back({std::move(job), std::move(done)});
  dispatch();
  if (queue.size() <= settings.limits.queue)
    return;
  done = std::move(queue.back().done);
  queue.pop_back();
  done(Reply::error(ErrorKind::Internal,
                    concat("busy: ", settings.limits.queue,
                           " compilations are waiting, which is the limit; "
                           "try again later")));
}

void WorkerPool::abandon(const Reply &reply) {
  for (Job &job : std::exchange(queue, {}))
    job.done(reply);
  for (Worker &worker : workers) {
    stop(worker);
    if (worker.done)
      std::exchange(worker.done, nullptr)(reply);
  }
}

void WorkerPool::dispatch() {
  while (!queue.empty()) {
    auto idle = find_if(
        workers, [](Worker &worker) { return worker.stream && !worker.done; });
    if (idle == workers.end() && workers.size() >= settings.limits.workers)
      return;
    Job job = std::move(queue.front());
    queue.pop_front();
    Result<Worker *> worker = idle == workers.end() ? startWorker() : &*idle;
    if (worker) {
      assign(**worker, std::move(job));
      continue;
    }
    std::string problem = "cannot start a worker: " + worker.failure().message;
    log(LogLevel::Warn, problem);
    job.done(Reply::error(ErrorKind::Internal, problem));
  }
}

Result<WorkerPool::Worker *> WorkerPool::startWorker() {
  std::string folder = concat(scratch, "/", ++started);
  // A cleaner of temporary files may have removed the parent.
  if (std::error_code error = sys::fs::create_directories(
          folder, /*IgnoreExisting=*/true, sys::fs::owner_all))
    return inputFailure("cannot create '" + folder + "': " + error.message());
  scope_exit dropFolder([&] { rmdir(folder.c_str()); });
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends))
    return inputFailure(std::strerror(errno));
  std::unique_ptr<Stream> stream = Stream::adopt(loop, ends[0]);
  std::vector<std::string> arguments = settings.workerArguments;
  arguments.push_back(std::to_string(settings.limits.compileBytes));
  Result<int> pid = spawn(std::move(arguments), "TMPDIR=" + folder, ends[1]);
  close(ends[1]);
  CORAL_TRY(pid);
  dropFolder.release();

  Worker &worker = workers.emplace_back(loop);
  worker.pid = *pid;
  worker.folder = folder;
  worker.stream = std::move(stream);
  listen(worker);
  log(LogLevel::Debug, "started worker ", worker.pid);
  return &worker;
}

void WorkerPool::assign(Worker &worker, Job job) {
  worker.done = std::move(job.done);
  // If this fails, so does the read.
  worker.stream->write({std::move(job.line)}, [](bool) {});
  worker.timer.start(settings.limits.compileTime, [this, &worker] {
    std::string problem = "compiling took more than " +
                          toText(settings.limits.compileTime) +
                          ", which is the limit";
    log(LogLevel::Warn, problem);
    stop(worker);
    std::exchange(worker.done, nullptr)(
        Reply::error(ErrorKind::Handler, "resource limit: " + problem));
  });
}

void WorkerPool::listen(Worker &worker) {
  worker.stream->read([this, &worker](StringRef bytes) {
    worker.answer += bytes;
    // Its job is answered in `reap`, which learns the cause.
    if (bytes.empty() || !worker.done ||
        worker.answer.size() > channel::mostReplyBytes + channel::prefixBytes)
      return stop(worker);
    bool isComplete = bytes.ends_with("\n");
    listen(worker);
    if (isComplete)
      takeAnswer(worker);
  });
}

void WorkerPool::takeAnswer(Worker &worker) {
  std::string answer = std::exchange(worker.answer, {});
  StringRef text = StringRef(answer).drop_back().substr(channel::prefixBytes);
  if (!text.starts_with("{"))
    return stop(worker);
  if (answer[0] == channel::Keep)
    worker.timer.start(workerIdleTime, [this, &worker] { stop(worker); });
  else
    stop(worker);
  std::exchange(worker.done,
                nullptr)({answer[1] != channel::Succeeded, share(text.str())});
  dispatch();
}

void WorkerPool::stop(Worker &worker) {
  kill(worker.pid, SIGKILL);
  worker.stream.reset();
  worker.timer.cancel();
}

void WorkerPool::reap() {
  workers.remove_if([&](Worker &worker) {
    int status = 0;
    if (waitpid(worker.pid, &status, WNOHANG) != worker.pid)
      return false;
    (void)sys::fs::remove_directories(worker.folder);
    std::string end = describeEnd(status);
    log(worker.done ? LogLevel::Warn : LogLevel::Debug, "worker ", worker.pid,
        " ", end);
    if (worker.done)
      worker.done(
          Reply::error(ErrorKind::Handler,
                       "internal compiler error: the worker process " + end));
    return true;
  });
  dispatch();
}

} // namespace coral::service
