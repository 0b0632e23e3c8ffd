//===- Cleanup.h - Undoing what was acquired, in reverse ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_RUNTIME_CORE_CLEANUP_H
#define CORAL_RUNTIME_CORE_CLEANUP_H

#include <functional>
#include <utility>
#include <vector>

namespace coral::runtime {

/// Owns resources that have no type of their own. Each acquisition adds its
/// inverse, so a set-up that fails halfway and a finished object are taken down
/// by the same code.
class Cleanup {
public:
  Cleanup() = default;
  Cleanup(Cleanup &&other) : steps(std::exchange(other.steps, {})) {}
  Cleanup &operator=(Cleanup &&other) {
    run();
    steps = std::exchange(other.steps, {});
    return *this;
  }
  ~Cleanup() { run(); }

  void add(std::function<void()> step) { steps.push_back(std::move(step)); }

  void run() {
    for (; !steps.empty(); steps.pop_back())
      steps.back()();
  }

private:
  std::vector<std::function<void()>> steps;
};

} // namespace coral::runtime

#endif // CORAL_RUNTIME_CORE_CLEANUP_H
