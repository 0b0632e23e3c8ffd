//===- Worker.cpp - Work that the caller does not wait for ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "CAPI/Worker.h"

namespace coral::runtime {

void Worker::enqueue(Job job) {
  constexpr size_t mostPending = 4096;
  std::unique_lock lock(mutex);
  changed.wait(lock, [&] { return pending.size() < mostPending; });
  pending.push_back(std::move(job));
  ++enqueued;
  if (!thread.joinable())
    thread = std::thread([this] { serve(); });
  changed.notify_all();
}

Status Worker::wait() {
  std::unique_lock lock(mutex);
  changed.wait(lock, [&, wanted = enqueued] { return finished >= wanted; });
  return std::exchange(outcome, {});
}

void Worker::finish() {
  {
    std::lock_guard lock(mutex);
    isFinishing = true;
  }
  changed.notify_all();
  if (thread.joinable())
    thread.join();
}

Status Worker::perform(std::vector<Job> &jobs) {
  std::lock_guard lock(turn);
  std::vector<Launch> launches;
  for (Job &job : jobs) {
    if (Launch *launch = std::get_if<Launch>(&job.work)) {
      launches.push_back(std::move(*launch));
      continue;
    }
    CORAL_TRY(device.run(std::exchange(launches, {})));
    CORAL_TRY(std::get<Batch *>(job.work)->replay());
  }
  return device.run(launches);
}

void Worker::serve() {
  std::unique_lock lock(mutex);
  for (;;) {
    changed.wait(lock, [&] { return isFinishing || !pending.empty(); });
    if (pending.empty())
      return;
    std::vector<Job> jobs = std::exchange(pending, {});
    size_t count = jobs.size();
    bool hasFailed = !outcome;
    lock.unlock();
    Status status = hasFailed ? Status() : perform(jobs);
    // Dropping a hold may free a buffer, which takes the device's turn.
    jobs.clear();
    lock.lock();
    if (!status)
      outcome = status;
    finished += count;
    changed.notify_all();
  }
}

} // namespace coral::runtime
