//===- ThreadPool.cpp - The threads that run workgroups -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Core/ThreadPool.h"

#include <cfenv>
#include <sched.h>

namespace coral::runtime {

static unsigned countCores() {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
    return CPU_COUNT(&allowed);
  return std::max(1U, std::thread::hardware_concurrency());
}

ThreadPool::ThreadPool() : cores(countCores()) {}

ThreadPool::~ThreadPool() {
  {
    std::lock_guard lock(mutex);
    closing = true;
  }
  started.notify_all();
  for (std::thread &thread : threads)
    thread.join();
}

void ThreadPool::start(unsigned count, std::function<void(unsigned)> job) {
  {
    std::lock_guard lock(mutex);
    currentJob = std::move(job);
    unclaimed = unfinished = count;
  }
  for (unsigned i = 0; i < count; ++i) {
    if (i == threads.size())
      threads.emplace_back([this] { serve(); });
    started.notify_one();
  }
}

bool ThreadPool::wait(std::chrono::milliseconds limit) {
  std::unique_lock lock(mutex);
  return finished.wait_for(lock, limit, [&] { return unfinished == 0; });
}

void ThreadPool::serve() {
  // A thread inherits its creator's rounding mode and flushing of subnormals.
  std::fesetenv(FE_DFL_ENV);
  std::unique_lock lock(mutex);
  while (true) {
    started.wait(lock, [&] { return closing || unclaimed > 0; });
    if (closing)
      return;
    unsigned number = --unclaimed;
    lock.unlock();
    currentJob(number);
    lock.lock();
    if (--unfinished == 0)
      finished.notify_one();
  }
}

} // namespace coral::runtime
