//===- Batch.cpp - Work that is recorded once and replayed ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "coral/Runtime/Batch.h"
#include "coral/Support/Text.h"

namespace coral::runtime {

Status Batch::setParams(size_t step, std::span<const uint8_t> params) {
  Launch *launch =
      step < recorded.size() ? std::get_if<Launch>(&recorded[step]) : nullptr;
  if (!launch)
    return usageFailure(concat("step ", step, " of the batch is not a launch"));
  if (params.size() != launch->params.size())
    return usageFailure(concat("step ", step, " of the batch takes ",
                               launch->params.size(),
                               " bytes of parameters, not ", params.size()));
  launch->params.assign(params.begin(), params.end());
  paramsChanged(step);
  return {};
}

Status checkCopy(const Copy &copy) {
  auto fits = [&](const Buffer *buffer, uint64_t offset) {
    return offset <= buffer->size() && copy.bytes <= buffer->size() - offset;
  };
  if (!fits(copy.to, copy.toOffset) || !fits(copy.from, copy.fromOffset))
    return usageFailure(
        concat("a copy of ", copy.bytes, " bytes does not fit its buffers"));
  auto [lower, higher] = std::minmax(copy.toOffset, copy.fromOffset);
  if (copy.to == copy.from && higher - lower < copy.bytes)
    return usageFailure("the two ranges of a copy overlap");
  return {};
}

Result<std::unique_ptr<Batch>> Device::record(std::vector<Step> steps) {
  bool hasLog = false;
  for (const Step &step : steps)
    if (const Copy *copy = std::get_if<Copy>(&step))
      CORAL_TRY(checkCopy(*copy));
    else
      hasLog |= std::get<Launch>(step).kernel->hasLog();
  // A driver's own batch would not stop for the log.
  return hasLog ? Device::makeBatch(std::move(steps))
                : makeBatch(std::move(steps));
}

namespace {

/// For a device that gains nothing from preparing.
class PlainBatch final : public Batch {
public:
  PlainBatch(Device &device, std::vector<Step> steps)
      : Batch(std::move(steps)), device(device) {}

  Status replay() override {
    std::vector<Launch> pending;
    for (const Step &step : steps()) {
      if (const Launch *launch = std::get_if<Launch>(&step)) {
        pending.push_back(*launch);
        continue;
      }
      CORAL_TRY(device.run(std::exchange(pending, {})));
      CORAL_TRY(copyThroughHost(std::get<Copy>(step)));
    }
    return device.run(pending);
  }

private:
  static Status copyThroughHost(const Copy &copy) {
    constexpr uint64_t chunkBytes = 4 << 20;
    std::vector<uint8_t> chunk;
    for (uint64_t done = 0; done < copy.bytes; done += chunk.size()) {
      chunk.resize(std::min(copy.bytes - done, chunkBytes));
      CORAL_TRY(copy.from->read(copy.fromOffset + done, chunk));
      CORAL_TRY(copy.to->write(copy.toOffset + done, chunk));
    }
    return {};
  }

  Device &device;
};

} // namespace

Result<std::unique_ptr<Batch>> Device::makeBatch(std::vector<Step> steps) {
  return std::make_unique<PlainBatch>(*this, std::move(steps));
}

} // namespace coral::runtime
