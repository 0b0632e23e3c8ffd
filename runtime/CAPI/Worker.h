//===- Worker.h - Work that the caller does not wait for ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_RUNTIME_CAPI_WORKER_H
#define CORAL_RUNTIME_CAPI_WORKER_H

#include "coral/Runtime/Batch.h"

#include <condition_variable>
#include <mutex>
#include <thread>

namespace coral::runtime {

/// Keeps what an argument or a step points to.
using Hold = std::shared_ptr<const void>;

/// A thread that runs launches and batches in order, so that a driver need only
/// offer calls that wait. Launches that pile up go to the device together.
class Worker {
public:
  struct Job {
    std::variant<Launch, Batch *> work;
    Hold hold;
  };

  /// `turn` guards the device.
  Worker(Device &device, std::mutex &turn) : device(device), turn(turn) {}

  /// Blocks only while thousands of jobs are waiting.
  void enqueue(Job job);

  /// Waits for the jobs so far, and gives the first failure since the last
  /// call. The jobs after a failure are dropped.
  Status wait();

  /// Waits, and ends the thread. No job may follow. This cannot be left to the
  /// destructor, since the jobs keep the worker's owner alive.
  void finish();

private:
  void serve();
  Status perform(std::vector<Job> &jobs);

  Device &device;
  std::mutex &turn;
  std::mutex mutex;
  std::condition_variable changed;
  std::vector<Job> pending;
  uint64_t enqueued = 0, finished = 0;
  Status outcome;
  bool isFinishing = false;
  std::thread thread;
};

} // namespace coral::runtime

#endif // CORAL_RUNTIME_CAPI_WORKER_H
