//===- Launches.cpp - Launches and batches in C ---------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "CAPI/Handles.h"
#include "coral/Runtime/Arguments.h"
#include "coral/Runtime/Batch.h"
#include "coral/Support/Text.h"

#include <algorithm>

using namespace coral;
using namespace coral::runtime;

static_assert(CORAL_PUSH_CONSTANT_GROUP == binary::pushConstantGroup);

struct CoralLaunch {
  Owned<Module> module;
  const Kernel *kernel;
  Dim3 groups{1, 1, 1};
  std::optional<Dim3> block;
  uint32_t sharedBytes = 0;
  Arguments arguments;
  std::map<Slot, Hold> holds;

  Result<Launch> build() const {
    Result<Launch> launch = makeLaunch(*kernel, groups, block, arguments);
    if (launch)
      launch->dynamicSharedBytes = sharedBytes;
    return launch;
  }

  void bind(Slot slot, Argument argument, Hold hold) {
    arguments[slot] = argument;
    holds[slot] = std::move(hold);
  }
};

struct CoralBatch {
  std::shared_ptr<SharedDevice> owner;
  std::vector<Step> steps;
  /// For each step.
  std::vector<Hold> holds;
  /// Made by the first replay after a change of shape.
  std::optional<Owned<Batch>> recorded;

  void add(Step step, Hold hold) {
    recorded.reset();
    steps.push_back(std::move(step));
    holds.push_back(std::move(hold));
  }

  Status prepare() {
    if (recorded)
      return {};
    auto made = Owned<Batch>::create(
        owner, [&](Device &on) { return on.record(steps); });
    CORAL_TRY(made);
    recorded = *made;
    return {};
  }
};

template <typename T>
static Status checkSameDevice(const std::shared_ptr<SharedDevice> &owner,
                              const T &object) {
  if (object.owner != owner)
    return usageFailure("the objects belong to different devices");
  return {};
}

CoralError *coralLaunchCreate(CoralModule *module, const char *entry,
                              CoralLaunch **launch) {
  return reportErrors(__func__, {module, launch}, [&]() -> Status {
    Result<const Kernel *> kernel =
        module->object->findKernel(entry ? entry : "");
    CORAL_TRY(kernel);
    *launch = new CoralLaunch{*module, *kernel};
    return {};
  });
}

void coralLaunchSetGroups(CoralLaunch *launch, uint32_t x, uint32_t y,
                          uint32_t z) {
  launch->groups = {x, y, z};
}

void coralLaunchSetBlock(CoralLaunch *launch, uint32_t x, uint32_t y,
                         uint32_t z) {
  launch->block = {x, y, z};
}

void coralLaunchSetSharedBytes(CoralLaunch *launch, uint32_t bytes) {
  launch->sharedBytes = bytes;
}

CoralError *coralLaunchBindBuffer(CoralLaunch *launch, uint32_t group,
                                  uint32_t binding, CoralBuffer *buffer,
                                  uint64_t offset, uint64_t bytes) {
  return reportErrors(__func__, {launch, buffer}, [&]() -> Status {
    CORAL_TRY(checkSameDevice(launch->module.owner, *buffer));
    launch->bind({group, binding},
                 BufferRange{buffer->object.get(), offset, bytes},
                 buffer->object);
    return {};
  });
}

CoralError *coralLaunchBindBytes(CoralLaunch *launch, uint32_t group,
                                 uint32_t binding, const void *from,
                                 size_t bytes) {
  return reportErrors(__func__, {launch, dataOf(from, bytes)}, [&]() -> Status {
    Slot slot{group, binding};
    std::span data(static_cast<const uint8_t *>(from), bytes);
    const binary::KernelInfo &kernel = launch->kernel->info();
    const binary::Binding *described = findBinding(kernel, slot);
    if (!described || described->writable || !takesBuffer(kernel, slot)) {
      auto copy = std::make_shared<const std::vector<uint8_t>>(data.begin(),
                                                               data.end());
      launch->bind(slot, std::span(*copy), copy);
      return {};
    }
    // A block that is too large for the parameters travels in a buffer.
    auto buffer = Owned<Buffer>::create(
        launch->module.owner, [&](Device &on) { return on.allocate(bytes); });
    CORAL_TRY(buffer);
    CORAL_TRY(buffer->use([&](Buffer &to) { return to.write(0, data); }));
    launch->bind(slot, BufferRange::whole(*buffer->object), buffer->object);
    return {};
  });
}

/// Performs `action` with the device and the checked launch.
template <typename Action>
static Status perform(const CoralLaunch &launch, Action action) {
  Result<Launch> built = launch.build();
  CORAL_TRY(built);
  SharedDevice &owner = *launch.module.owner;
  return owner.perform([&] { return action(*owner.device, *built); });
}

CoralError *coralLaunchRun(CoralLaunch *launch) {
  return reportErrors(__func__, {launch}, [&] {
    return perform(*launch, [](Device &device, const Launch &built) {
      return device.run({&built, 1});
    });
  });
}

CoralError *coralDeviceEnqueueLaunch(CoralDevice *device,
                                     const CoralLaunch *launch) {
  return reportErrors(__func__, {device, launch}, [&]() -> Status {
    CORAL_TRY(checkSameDevice(device->shared, launch->module));
    Result<Launch> built = launch->build();
    CORAL_TRY(built);
    device->shared->worker.enqueue(
        {std::move(*built), std::make_shared<CoralLaunch>(*launch)});
    return {};
  });
}

CoralError *coralLaunchTime(CoralLaunch *launch, uint32_t count,
                            double *milliseconds) {
  return reportErrors(__func__, {launch, dataOf(milliseconds, count)}, [&] {
    return perform(*launch, [&](Device &device, const Launch &built) -> Status {
      Result<std::vector<double>> times = device.time(built, count);
      CORAL_TRY(times);
      std::ranges::copy(*times, milliseconds);
      return {};
    });
  });
}

void coralLaunchRelease(CoralLaunch *launch) { delete launch; }

CoralError *coralBatchCreate(CoralDevice *device, CoralBatch **batch) {
  return reportErrors(__func__, {device, batch}, [&]() -> Status {
    *batch = new CoralBatch{device->shared};
    return {};
  });
}

CoralError *coralBatchAddLaunch(CoralBatch *batch, const CoralLaunch *launch) {
  return reportErrors(__func__, {batch, launch}, [&]() -> Status {
    CORAL_TRY(checkSameDevice(batch->owner, launch->module));
    Result<Launch> built = launch->build();
    CORAL_TRY(built);
    batch->add(*built, std::make_shared<CoralLaunch>(*launch));
    return {};
  });
}

CoralError *coralBatchAddCopy(CoralBatch *batch, CoralBuffer *to,
                              uint64_t toOffset, CoralBuffer *from,
                              uint64_t fromOffset, uint64_t bytes) {
  return reportErrors(__func__, {batch, to, from}, [&]() -> Status {
    CORAL_TRY(checkSameDevice(batch->owner, *to));
    CORAL_TRY(checkSameDevice(batch->owner, *from));
    Copy copy{to->object.get(), toOffset, from->object.get(), fromOffset,
              bytes};
    CORAL_TRY(checkCopy(copy));
    batch->add(copy, std::make_shared<std::array<Hold, 2>>(
                         std::array<Hold, 2>{to->object, from->object}));
    return {};
  });
}

static bool differsOnlyInParams(const Step &step, const Launch &launch) {
  const Launch *old = std::get_if<Launch>(&step);
  return old && old->kernel == launch.kernel && old->groups == launch.groups &&
         old->block == launch.block &&
         old->dynamicSharedBytes == launch.dynamicSharedBytes;
}

CoralError *coralBatchSetLaunch(CoralBatch *batch, size_t step,
                                const CoralLaunch *launch) {
  return reportErrors(__func__, {batch, launch}, [&]() -> Status {
    if (step >= batch->steps.size())
      return usageFailure(concat("the batch has no step ", step));
    CORAL_TRY(checkSameDevice(batch->owner, launch->module));
    Result<Launch> built = launch->build();
    CORAL_TRY(built);
    if (batch->recorded && differsOnlyInParams(batch->steps[step], *built))
      CORAL_TRY(batch->recorded->use([&](Batch &recorded) {
        return recorded.setParams(step, built->params);
      }));
    else
      batch->recorded.reset();
    batch->steps[step] = *built;
    batch->holds[step] = std::make_shared<CoralLaunch>(*launch);
    return {};
  });
}

CoralError *coralBatchReplay(CoralBatch *batch) {
  return reportErrors(__func__, {batch}, [&]() -> Status {
    CORAL_TRY(batch->prepare());
    return batch->recorded->use(
        [](Batch &recorded) { return recorded.replay(); });
  });
}

CoralError *coralDeviceEnqueueBatch(CoralDevice *device, CoralBatch *batch) {
  return reportErrors(__func__, {device, batch}, [&]() -> Status {
    CORAL_TRY(checkSameDevice(device->shared, *batch));
    CORAL_TRY(batch->prepare());
    // The recording goes before what it points to.
    auto hold = std::make_shared<std::pair<std::vector<Hold>, Hold>>(
        batch->holds, batch->recorded->object);
    device->shared->worker.enqueue({batch->recorded->object.get(), hold});
    return {};
  });
}

void coralBatchRelease(CoralBatch *batch) { delete batch; }
