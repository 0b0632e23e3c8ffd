//===- Batch.h - Work that is recorded once and replayed ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_RUNTIME_BATCH_H
#define CORAL_RUNTIME_BATCH_H

#include "coral/Runtime/Device.h"

namespace coral::runtime {

/// Refuses ranges that overlap, or that do not fit their buffers.
Status checkCopy(const Copy &copy);

/// Launches and copies that run in order, each seeing the writes of those
/// before it. The buffers and modules that they name must outlive the batch.
class Batch {
public:
  Batch(const Batch &) = delete;
  Batch &operator=(const Batch &) = delete;
  virtual ~Batch() = default;

  std::span<const Step> steps() const { return recorded; }

  /// Runs all the steps, and waits for the last.
  virtual Status replay() = 0;

  /// Replaces the parameter block of a launch, for the replays to come.
  Status setParams(size_t step, std::span<const uint8_t> params);

protected:
  explicit Batch(std::vector<Step> steps) : recorded(std::move(steps)) {}

  virtual void paramsChanged(size_t step) {}

private:
  std::vector<Step> recorded;
};

} // namespace coral::runtime

#endif // CORAL_RUNTIME_BATCH_H
