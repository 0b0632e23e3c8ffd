//===- ThreadPool.h - The threads that run workgroups ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_RUNTIME_CORE_THREADPOOL_H
#define CORAL_RUNTIME_CORE_THREADPOOL_H

#include <chrono>
#include <condition_variable>
#include <functional>
#include <thread>
#include <vector>

namespace coral::runtime {

/// Threads that start on first use and sleep between jobs. They have the
/// default floating-point environment, whatever the application has set.
class ThreadPool {
public:
  ThreadPool();
  ~ThreadPool();

  /// The number of cores that this process may use.
  unsigned capacity() const { return cores; }

  /// Has `job` called with each number below `count`, all at once. `count` is
  /// at most the capacity, and the previous job must be done.
  void start(unsigned count, std::function<void(unsigned)> job);

  /// Whether the job got done within `limit`.
  bool wait(std::chrono::milliseconds limit);

private:
  void serve();

  unsigned cores;
  std::vector<std::thread> threads;
  std::mutex mutex;
  std::condition_variable started;
  std::condition_variable finished;
  std::function<void(unsigned)> currentJob;
  unsigned unclaimed = 0;
  unsigned unfinished = 0;
  bool closing = false;
};

} // namespace coral::runtime

#endif // CORAL_RUNTIME_CORE_THREADPOOL_H
