//===- WorkerPool.h - The processes that compile --------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_LIB_SERVICE_WORKERPOOL_H
#define CORAL_LIB_SERVICE_WORKERPOOL_H

#include "Connection.h"
#include "Log.h"

#include <deque>
#include <list>

namespace coral::service {

/// Starts workers as jobs need them. One that crashes, or is stopped at a
/// limit, costs only the job that it had.
class WorkerPool {
public:
  /// Each worker gets a folder within `scratch`.
  WorkerPool(EventLoop &loop, const Settings &settings, std::string scratch);
  ~WorkerPool();

  /// A job's line; see WorkerChannel.h.
  static SharedText makeJob(const Request &request);
  /// Calls `done` once, now or later.
  void submit(SharedText job, ReplyHandler done);
  /// Answers every job with `reply`.
  void abandon(const Reply &reply);

  size_t countWorkers() const { return workers.size(); }
  size_t countQueued() const { return queue.size(); }

private:
  struct Job {
    SharedText line;
    ReplyHandler done;
  };
  struct Worker {
    explicit Worker(EventLoop &loop) : timer(loop) {}

    int pid = 0;
    std::string folder;
    /// Null once the worker is being killed.
    std::unique_ptr<Stream> stream;
    Timer timer;
    /// Of the job that it has.
    ReplyHandler done;
    std::string answer;
  };

  void dispatch();
  Result<Worker *> startWorker();
  void assign(Worker &worker, Job job);
  void listen(Worker &worker);
  void takeAnswer(Worker &worker);
  void stop(Worker &worker);
  void reap();

  EventLoop &loop;
  const Settings &settings;
  Log log;
  std::string scratch;
  std::list<Worker> workers;
  std::deque<Job> queue;
  uint64_t started = 0;
};

} // namespace coral::service

#endif // CORAL_LIB_SERVICE_WORKERPOOL_H
