//===- Queue.cpp - Submissions to an AMD card -----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "AMDGPU/Queue.h"

#include <amdgpu_drm.h>
#include <cerrno>

namespace coral::runtime::amdgpu {

static uint32_t engineOf(const Job &job) {
  return job.ring == Ring::Compute ? AMDGPU_HW_IP_COMPUTE : AMDGPU_HW_IP_DMA;
}

static Failure explain(std::string_view call, int result) {
  Failure failure = systemFailure(call, result);
  if (result == -ECANCELED || result == -ENODATA || result == -ETIME)
    failure.message += "; amdgpu reset the card after a job, this process's or "
                       "another's, hung or outlasted its 'lockup_timeout'; "
                       "see 'dmesg'";
  if (result == -ENODEV)
    failure.message += "; the card is gone";
  if (result == -ENOMEM)
    failure.message += "; the buffers do not all fit in memory at once";
  return failure;
}

Status Queue::open() {
  drm_amdgpu_ctx call{.in = {.op = AMDGPU_CTX_OP_ALLOC_CTX}};
  CORAL_TRY(node.call("DRM_AMDGPU_CTX", DRM_IOCTL_AMDGPU_CTX, call));
  context = call.out.alloc.ctx_id;
  // If this fails, the context goes with the node.
  cleanup.add([this] {
    drm_amdgpu_ctx free{
        .in = {.op = AMDGPU_CTX_OP_FREE_CTX, .ctx_id = context}};
    node.tryCall(DRM_IOCTL_AMDGPU_CTX, &free);
  });
  return {};
}

Status Queue::start(const Job &job) {
  CORAL_TRY(finish());
  drm_amdgpu_cs_chunk_ib commands{
      .va_start = job.address, .ib_bytes = job.bytes, .ip_type = engineOf(job)};
  drm_amdgpu_cs_chunk chunk{AMDGPU_CHUNK_ID_IB, sizeof commands / 4,
                            reinterpret_cast<uintptr_t>(&commands)};
  uint64_t chunks[] = {reinterpret_cast<uintptr_t>(&chunk)};
  drm_amdgpu_cs call{.in = {.ctx_id = context,
                            .num_chunks = std::size(chunks),
                            .chunks = reinterpret_cast<uintptr_t>(chunks)}};
  // Nothing has run if this fails, and a lost context fails again by itself.
  if (int result = node.tryCall(DRM_IOCTL_AMDGPU_CS, &call); result < 0)
    return explain("DRM_AMDGPU_CS", result);
  running = job;
  fence = call.out.handle;
  return {};
}

Status Queue::wait(const Job &job) const {
  // The call takes a time of the monotonic clock, which must not overflow.
  using namespace std::chrono_literals;
  constexpr std::chrono::milliseconds longest = 24h * 30;
  auto deadline = node.system().now() + std::min(timeout, longest) * job.steps;
  drm_amdgpu_wait_cs call{.in = {.handle = fence,
                                 .timeout = uint64_t(deadline.count()),
                                 .ip_type = engineOf(job),
                                 .ctx_id = context}};
  int result = node.tryCall(DRM_IOCTL_AMDGPU_WAIT_CS, &call);
  // A job that faults may end as usual, hang or be cancelled.
  CORAL_TRY(checkFaults());
  if (result < 0)
    return explain("DRM_AMDGPU_WAIT_CS", result);
  if (call.out.status)
    return deviceFailure(concat(card.info.id, " did not finish within ",
                                timeout.count(), " ms",
                                job.steps > 1 ? " for each step" : ""));
  return {};
}

Status Queue::checkFaults() const {
  if (!card.reportsFaults)
    return {};
  // AMDGPU_INFO_GPUVM_FAULT and its answer, which older headers lack.
  constexpr uint32_t lastFault = 0x23;
  struct {
    uint64_t address;
    uint32_t status, hub;
  } fault{};
  CORAL_TRY(query(node, lastFault, &fault, sizeof fault));
  if (!fault.status)
    return {};
  return deviceFailure(concat(
      card.info.id,
      " faulted on an access to an unmapped address, in "
      "the page at ",
      toHex(fault.address), fault.address ? "" : ": a null pointer, or a trap",
      "; --device emu finds the instruction at fault"));
}

Status Queue::finish() {
  if (std::optional<Job> job = std::exchange(running, std::nullopt))
    health = wait(*job);
  return health;
}

Status Queue::run(std::span<const Job> jobs) {
  for (const Job &job : jobs)
    CORAL_TRY(start(job));
  return finish();
}

} // namespace coral::runtime::amdgpu
