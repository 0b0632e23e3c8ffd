//===- KernelABI.h - The ioctls of the nouveau kernel driver --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Layouts and numbers are those of Linux 6.6: include/uapi/drm/nouveau_drm.h,
// and nvif/ioctl.h in the driver. Debian 12's copy of the former is too old,
// and is not C++. Each struct names its original.

#ifndef CORAL_RUNTIME_NOUVEAU_KERNELABI_H
#define CORAL_RUNTIME_NOUVEAU_KERNELABI_H

#include <cstddef>
#include <cstdint>

namespace coral::runtime::nouveau {

/// drm_nouveau_getparam.
struct GetParam {
  static constexpr unsigned number = 0x00;
  static constexpr const char *name = "DRM_NOUVEAU_GETPARAM";
  static constexpr uint64_t videoBytes = 8, chipset = 11, graphicsUnits = 13;
  uint64_t param, value;
};

/// drm_nouveau_channel_alloc. The first two fields, a relic, ask for the
/// graphics engine.
struct AllocateChannel {
  static constexpr unsigned number = 0x02;
  static constexpr const char *name = "DRM_NOUVEAU_CHANNEL_ALLOC";
  uint32_t byEngine = ~0U, engine = 1;
  uint32_t channel;
  uint32_t unused[19];
};
static_assert(sizeof(AllocateChannel) == 88);

/// drm_nouveau_channel_free. The channel's objects go with it.
struct FreeChannel {
  static constexpr unsigned number = 0x03;
  static constexpr const char *name = "DRM_NOUVEAU_CHANNEL_FREE";
  uint32_t channel;
};

/// nvif_ioctl_v0, addressed to a channel.
struct ObjectCall {
  static constexpr uint8_t listClasses = 1, makeObject = 2;
  uint8_t version, type;
  uint8_t unused[5];
  uint8_t route = 0xff;
  uint64_t channel, object;
};
static_assert(sizeof(ObjectCall) == 24 && offsetof(ObjectCall, route) == 7);

/// Followed by nvif_ioctl_sclass_v0.
struct ListClasses {
  static constexpr unsigned number = 0x07;
  static constexpr const char *name = "NVIF_IOCTL_V0_SCLASS";
  static constexpr uint8_t capacity = 16;
  ObjectCall call;
  uint8_t version, count = capacity;
  uint8_t unused[6];
  struct {
    uint32_t id, versions;
  } classes[capacity];
};
static_assert(sizeof(ListClasses) == 160);

/// Followed by nvif_ioctl_new_v0. `token` and `object` are names of the
/// caller's choice.
struct MakeObject {
  static constexpr unsigned number = 0x07;
  static constexpr const char *name = "NVIF_IOCTL_V0_NEW";
  ObjectCall call;
  uint64_t unused, token, object;
  uint32_t handle, classId;
};
static_assert(sizeof(MakeObject) == 56);

/// drm_nouveau_vm_init: the addresses that the kernel keeps for itself.
struct InitAddresses {
  static constexpr unsigned number = 0x10;
  static constexpr const char *name = "DRM_NOUVEAU_VM_INIT";
  uint64_t kernelStart, kernelBytes;
};

/// drm_nouveau_vm_bind_op.
struct BindOperation {
  static constexpr uint32_t map = 0, unmap = 1;
  uint32_t operation, flags, handle, padding;
  uint64_t address, offset, bytes;
};
static_assert(sizeof(BindOperation) == 40);

/// drm_nouveau_vm_bind. Without flags it is done on return.
struct Bind {
  static constexpr unsigned number = 0x11;
  static constexpr const char *name = "DRM_NOUVEAU_VM_BIND";
  uint32_t count, flags;
  uint64_t unused[3];
  const BindOperation *operations;
};
static_assert(sizeof(Bind) == 40);

/// drm_nouveau_exec_push.
struct Push {
  uint64_t address;
  uint32_t bytes, flags;
};

/// drm_nouveau_sync.
struct Sync {
  uint32_t flags, handle;
  uint64_t timelineValue;
};

/// drm_nouveau_exec.
struct Execute {
  static constexpr unsigned number = 0x12;
  static constexpr const char *name = "DRM_NOUVEAU_EXEC";
  uint32_t channel, pushCount, waitCount, signalCount;
  const Sync *waits, *signals;
  const Push *pushes;
};
static_assert(sizeof(Execute) == 40);

/// drm_nouveau_gem_new.
struct NewBuffer {
  static constexpr unsigned number = 0x40;
  static constexpr const char *name = "DRM_NOUVEAU_GEM_NEW";
  static constexpr uint32_t onCard = 1 << 1, onHost = 1 << 2, mappable = 1 << 3,
                            notShared = 1 << 5;
  uint32_t handle, domain;
  uint64_t bytes, unused, mapOffset;
  uint32_t unused2[3], alignment;
};
static_assert(sizeof(NewBuffer) == 48 && offsetof(NewBuffer, mapOffset) == 24);

} // namespace coral::runtime::nouveau

#endif // CORAL_RUNTIME_NOUVEAU_KERNELABI_H
