//===- KernelABI.h - The calls of NVIDIA's kernel driver ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The driver has two parts: the resource manager (RM), a tree of objects behind
// /dev/nvidiactl, and unified memory (UVM), which owns the page tables. Layouts
// and numbers are those of NVIDIA/open-gpu-kernel-modules 580.142; each struct
// names its original. Fields that Coral leaves zero are lumped as `unused`.

#ifndef CORAL_RUNTIME_NVIDIA_KERNELABI_H
#define CORAL_RUNTIME_NVIDIA_KERNELABI_H

#include "coral/Support/Result.h"

#include <array>
#include <cstddef>
#include <cstdint>

namespace coral::runtime::nvidia {

using Handle = uint32_t;
using UUID = std::array<uint8_t, 16>;

/// What differs between the driver's release branches.
struct Branch {
  unsigned major;
  /// How much of the parameter struct the branch takes.
  uint32_t scheduleBytes, nameBytes, memoryInfoBytes;
  /// UVM's calls that release something have no redundant fields.
  bool shortReleases;
};

/// `version` is "580.178.04". The failure names it and points to libcuda.
Result<const Branch *> findBranch(std::string_view version);

/// "status 0x51 (out of memory)".
std::string describeStatus(uint32_t status);

/// "Xid 31 (...)", for the code in an error notifier.
std::string describeChannelError(uint32_t xid);

//===----------------------------------------------------------------------===//
// ioctls of /dev/nvidiactl and /dev/nvidiaN
//===----------------------------------------------------------------------===//

/// nv_ioctl_rm_api_version_t.
struct VersionCall {
  static constexpr unsigned escape = 210;
  uint32_t command = '2'; ///< Query, and do not compare.
  uint32_t reply;
  char version[64];
};
static_assert(sizeof(VersionCall) == 72);

/// nv_ioctl_card_info_t.
struct CardInfo {
  uint8_t valid;
  uint32_t pciDomain;
  uint8_t pciBus, pciSlot, pciFunction;
  uint16_t vendorId, deviceId;
  uint32_t gpuId;
  uint32_t unused[9];
  uint32_t minor;
  char nodeName[12];
};
static_assert(sizeof(CardInfo) == 72 && offsetof(CardInfo, gpuId) == 16 &&
              offsetof(CardInfo, minor) == 56);

struct alignas(8) CardListCall {
  static constexpr unsigned escape = 200;
  CardInfo cards[32];
};

/// nv_ioctl_register_fd_t: ties a card's descriptor to the control one.
struct RegisterDescriptorCall {
  static constexpr unsigned escape = 201;
  int32_t control;
};

/// NVOS21_PARAMETERS. The class implies the size of `params`.
struct AllocateCall {
  static constexpr unsigned escape = 0x2b;
  Handle client, parent, object;
  uint32_t classId;
  void *params;
  uint32_t paramBytes, status;
};
static_assert(sizeof(AllocateCall) == 32 &&
              offsetof(AllocateCall, status) == 28);

/// NVOS00_PARAMETERS. It frees the object's children too.
struct FreeCall {
  static constexpr unsigned escape = 0x29;
  Handle client, parent, object;
  uint32_t status;
};
static_assert(sizeof(FreeCall) == 16);

/// NVOS54_PARAMETERS.
struct ControlCall {
  static constexpr unsigned escape = 0x2a;
  Handle client, object;
  uint32_t command, flags;
  void *params;
  uint32_t paramBytes, status;
};
static_assert(sizeof(ControlCall) == 32 && offsetof(ControlCall, status) == 28);

/// nv_ioctl_nvos33_parameters_with_fd: makes `fd` the way to mmap an object.
struct MapCall {
  static constexpr unsigned escape = 0x4e;
  static constexpr uint32_t writeCombined = 2 << 23;
  Handle client, device, object;
  uint32_t padding;
  uint64_t offset, bytes, cookie;
  uint32_t status, flags;
  int32_t fd;
  uint32_t unused;
};
static_assert(sizeof(MapCall) == 56 && offsetof(MapCall, bytes) == 24 &&
              offsetof(MapCall, status) == 40 && offsetof(MapCall, fd) == 48);

//===----------------------------------------------------------------------===//
// Classes of objects, and their parameters
//===----------------------------------------------------------------------===//

struct ObjectClass {
  uint32_t id;
  const char *name;
};

constexpr ObjectClass clientClass{0x41, "NV01_ROOT_CLIENT"};
constexpr ObjectClass deviceClass{0x80, "NV01_DEVICE_0"};
constexpr ObjectClass subdeviceClass{0x2080, "NV20_SUBDEVICE_0"};
constexpr ObjectClass addressSpaceClass{0x90f1, "FERMI_VASPACE_A"};
constexpr ObjectClass systemMemoryClass{0x3e, "NV01_MEMORY_SYSTEM"};
constexpr ObjectClass videoMemoryClass{0x40, "NV01_MEMORY_LOCAL_USER"};
constexpr ObjectClass channelGroupClass{0xa06c, "KEPLER_CHANNEL_GROUP_A"};
constexpr ObjectClass contextShareClass{0x9067, "FERMI_CONTEXT_SHARE_A"};

/// NV0080_ALLOC_PARAMETERS.
struct DeviceParams {
  uint32_t instance;
  Handle sharingClient;
  uint64_t unused[6];
};
static_assert(sizeof(DeviceParams) == 56);

/// NV2080_ALLOC_PARAMETERS.
struct SubdeviceParams {
  uint32_t index;
};

/// NV_VASPACE_ALLOCATION_PARAMETERS. Branches before 580 lack the last field.
struct AddressSpaceParams {
  static constexpr uint32_t externallyOwned = 0x08, faulting = 0x40;
  uint32_t index, flags;
  uint64_t bytes;
  uint64_t unused[3];
  uint64_t base;
  uint64_t pasid;
};
static_assert(sizeof(AddressSpaceParams) == 56 &&
              offsetof(AddressSpaceParams, base) == 40);

/// NV_MEMORY_ALLOCATION_PARAMS.
struct MemoryParams {
  // flags
  static constexpr uint32_t anyBank = 0x1, forceAlignment = 0x100,
                            handleProvided = 0x4000, mapNotRequired = 0x8000;
  // attributes
  static constexpr uint32_t hugePages = 3 << 23, onHost = 1 << 25,
                            contiguous = 2 << 27, mayScatter = 3 << 27,
                            cpuCached = 1 << 29;
  // moreAttributes
  static constexpr uint32_t noClearValues = 1, gpuCached = 1 << 2,
                            gpuUncached = 2 << 2, hugeIs2MiB = 1 << 20;
  // format: the kind of the page table entries
  static constexpr uint32_t genericMemory = 6;

  Handle owner;
  uint32_t type, flags;
  uint32_t unused[3];
  uint32_t attributes, moreAttributes, format;
  uint32_t unused2[7];
  uint64_t bytes, alignment, offset, limit;
  uint64_t unused3[4];
};
static_assert(sizeof(MemoryParams) == 128 &&
              offsetof(MemoryParams, attributes) == 24 &&
              offsetof(MemoryParams, bytes) == 64 &&
              offsetof(MemoryParams, limit) == 88);

/// NV_CHANNEL_GROUP_ALLOCATION_PARAMETERS.
struct ChannelGroupParams {
  static constexpr uint32_t graphicsEngine = 1;
  uint32_t unused[3];
  uint32_t engine;
  uint32_t unused2;
};
static_assert(sizeof(ChannelGroupParams) == 20);

/// NV_CTXSHARE_ALLOCATION_PARAMETERS.
struct ContextShareParams {
  static constexpr uint32_t asynchronous = 1;
  Handle addressSpace;
  uint32_t flags, subcontext;
};
static_assert(sizeof(ContextShareParams) == 12);

/// NV_CHANNEL_ALLOC_PARAMS. USERD is the page that holds the ring's pointers.
struct ChannelParams {
  Handle errorNotifier, unused;
  uint64_t ringAddress;
  uint32_t ringEntries, flags;
  Handle contextShare, addressSpace;
  Handle userdMemory[8];
  uint64_t userdOffset[8];
  uint64_t unused2[30];
};
static_assert(sizeof(ChannelParams) == 368 &&
              offsetof(ChannelParams, contextShare) == 24 &&
              offsetof(ChannelParams, userdOffset) == 64);

/// NvNotification. The first in a channel's notifier says why it died.
struct Notification {
  uint64_t time;
  uint32_t xid;
  uint16_t engine, status;
};
static_assert(sizeof(Notification) == 16);

//===----------------------------------------------------------------------===//
// Controls
//===----------------------------------------------------------------------===//

struct Command {
  uint32_t id;
  const char *name;
};

struct IdInfoControl {
  static constexpr Command command{0x205, "GPU_GET_ID_INFO_V2"};
  uint32_t gpuId, flags, deviceInstance;
  uint32_t unused[5];
};
static_assert(sizeof(IdInfoControl) == 32);

struct UUIDControl {
  static constexpr Command command{0x2080014a, "GPU_GET_GID_INFO"};
  uint32_t index;
  uint32_t format = 2; ///< Binary.
  uint32_t length = sizeof(UUID);
  UUID uuid;
  uint8_t unused[240];
};
static_assert(sizeof(UUIDControl) == 268);

struct NameControl {
  static constexpr Command command{0x20800110, "GPU_GET_NAME_STRING"};
  uint32_t encoding; ///< Zero is ASCII.
  char name[128];
};
static_assert(sizeof(NameControl) == 132);

struct InfoItem {
  uint32_t index, value;
};

struct MemoryInfoControl {
  static constexpr Command command{0x20801303, "FB_GET_INFO_V2"};
  static constexpr uint32_t ramKiB = 7;
  uint32_t count;
  InfoItem items[128];
};
static_assert(sizeof(MemoryInfoControl) == 1028);

struct GraphicsInfoControl {
  static constexpr Command command{0x20801201, "GR_GET_INFO"};
  static constexpr uint32_t enabledTPCs = 0x9, smVersion = 0xc,
                            warpsPerSM = 0xd, gpcs = 0x14, tpcsPerGPC = 0x17,
                            smsPerTPC = 0x20;
  uint32_t count, padding;
  InfoItem *items;
  uint64_t route[2];
};
static_assert(sizeof(GraphicsInfoControl) == 32);

struct SubmitTokenControl {
  static constexpr Command command{0xc36f0108, "GPFIFO_GET_WORK_SUBMIT_TOKEN"};
  uint32_t token = ~0U;
};

struct ScheduleControl {
  static constexpr Command command{0xa06c0101, "GPFIFO_SCHEDULE"};
  uint8_t enable, unused[2];
};

//===----------------------------------------------------------------------===//
// ioctls of /dev/nvidia-uvm
//===----------------------------------------------------------------------===//

struct UVMInitialize {
  static constexpr Command command{0x30000001, "UVM_INITIALIZE"};
  uint64_t flags;
  uint32_t status;
};
static_assert(sizeof(UVMInitialize) == 16);

/// Made on a second descriptor, which then keeps the process's memory map.
struct UVMInitializeMM {
  static constexpr Command command{75, "UVM_MM_INITIALIZE"};
  int32_t first;
  uint32_t status;
};

struct UVMRegisterGPU {
  static constexpr Command command{37, "UVM_REGISTER_GPU"};
  UUID gpu;
  uint32_t numa[2];
  int32_t control = -1; ///< This and the next two are for MIG partitions.
  Handle client, partition;
  uint32_t status;
};
static_assert(sizeof(UVMRegisterGPU) == 40 &&
              offsetof(UVMRegisterGPU, control) == 24);

struct UVMRegisterAddressSpace {
  static constexpr Command command{25, "UVM_REGISTER_GPU_VASPACE"};
  UUID gpu;
  int32_t control;
  Handle client, addressSpace;
  uint32_t status;
};
static_assert(sizeof(UVMRegisterAddressSpace) == 32);

/// UVM maps the channel's context buffers in the range.
struct UVMRegisterChannel {
  static constexpr Command command{27, "UVM_REGISTER_CHANNEL"};
  UUID gpu;
  int32_t control;
  Handle client, channel;
  uint32_t padding;
  uint64_t base, bytes;
  uint32_t status;
};
static_assert(sizeof(UVMRegisterChannel) == 56 &&
              offsetof(UVMRegisterChannel, status) == 48);

struct UVMUnregisterChannel {
  static constexpr Command command{28, "UVM_UNREGISTER_CHANNEL"};
  UUID gpu;
  Handle client, channel;
  uint32_t status;
};
static_assert(sizeof(UVMUnregisterChannel) == 28);

struct UVMUnregisterChannelShort {
  static constexpr Command command = UVMUnregisterChannel::command;
  Handle client, channel;
  uint32_t status;
};

struct UVMCreateRange {
  static constexpr Command command{73, "UVM_CREATE_EXTERNAL_RANGE"};
  uint64_t base, bytes;
  uint32_t status;
};
static_assert(sizeof(UVMCreateRange) == 24);

struct UVMMapMemory {
  static constexpr Command command{33, "UVM_MAP_EXTERNAL_ALLOCATION"};
  static constexpr uint32_t readWriteAtomic = 1;
  uint64_t base, bytes, offset;
  struct {
    UUID gpu;
    uint32_t access, unused[4];
  } mappings[256];
  uint64_t mappingCount;
  int32_t control;
  Handle client, memory;
  uint32_t status;
};
static_assert(sizeof(UVMMapMemory) == 9264 &&
              offsetof(UVMMapMemory, mappingCount) == 9240 &&
              offsetof(UVMMapMemory, status) == 9260);

struct UVMFreeRange {
  static constexpr Command command{34, "UVM_FREE"};
  uint64_t base, bytes;
  uint32_t status;
};
static_assert(sizeof(UVMFreeRange) == 24);

struct UVMFreeRangeShort {
  static constexpr Command command = UVMFreeRange::command;
  uint64_t base;
  uint32_t status;
};

} // namespace coral::runtime::nvidia

#endif // CORAL_RUNTIME_NVIDIA_KERNELABI_H
