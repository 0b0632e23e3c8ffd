//===- Runtime.h - The C interface of the runtime -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Link libcoral-runtime.so, or libcoral.so to have the compiler too.
//
// A function that can fail returns null, or an error that the caller releases.
// Objects keep alive what they depend on, so they may be released in any order,
// and releasing null does nothing. Any thread may use a device, a buffer or a
// module; one thread at a time may use a launch or a batch. Calls on one device
// take effect in the order in which they are made, and all but the two that
// enqueue return when their work is done.

#ifndef CORAL_C_RUNTIME_H
#define CORAL_C_RUNTIME_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// NOLINTBEGIN(modernize-use-using): this is C.

typedef struct CoralError CoralError;
typedef struct CoralDevice CoralDevice;
typedef struct CoralBuffer CoralBuffer;
typedef struct CoralHostMemory CoralHostMemory;
typedef struct CoralModule CoralModule;
typedef struct CoralLaunch CoralLaunch;
typedef struct CoralBatch CoralBatch;

/// The values are the tools' exit statuses.
typedef enum CoralErrorKind {
  CoralErrorInput = 1,
  CoralErrorUsage = 2,
  CoralErrorDevice = 3,
} CoralErrorKind;

/// The library owns these, and later releases may append fields.
typedef struct CoralDeviceInfo {
  /// What opens it: "nvidia:0", "cpu".
  const char *id;
  const char *name;
  /// What to compile for: "sm_90", "cpu".
  const char *target;
  /// "0000:3b:00.0", or empty.
  const char *pciAddress;
  /// Zero if it uses the host's memory.
  uint64_t memoryBytes;
  /// Multiprocessors, compute units or cores. Zero if unknown.
  uint32_t computeUnits;
  /// How many f32 operations take the time of one in f64. Zero if unknown.
  uint32_t f64Ratio;
  /// The host's memory node that is nearest, or -1.
  int32_t numaNode;
  /// The root complex and the bridges above it, each followed by '/'. The more
  /// of it two devices share, the nearer they are. May be empty.
  const char *pciPath;
  /// What its PCI link carries at best, each way. Zero if unknown.
  uint64_t linkBytesPerSecond;
} CoralDeviceInfo;

/// The library owns these, and later releases may append fields.
typedef struct CoralKernelInfo {
  const char *name;
  /// All zero if each launch chooses.
  uint32_t workgroupSize[3];
  /// Of one invocation, or zero if the target has no such count.
  uint32_t registers;
  /// Of workgroup memory.
  uint32_t sharedBytes;
} CoralKernelInfo;

// NOLINTEND(modernize-use-using)

CoralErrorKind coralErrorKind(const CoralError *error);
const char *coralErrorMessage(const CoralError *error);
void coralErrorRelease(CoralError *error);

/// Calls `visit` for each device, best first. `info` lasts for that call.
CoralError *coralListDevices(void (*visit)(const CoralDeviceInfo *info,
                                           void *context),
                             void *context);

/// Opens the device `id`, or the best one if `id` is null. A launch or a copy
/// that takes longer than `timeoutMs` fails; zero stands for a minute.
CoralError *coralDeviceOpen(const char *id, uint32_t timeoutMs,
                            CoralDevice **device);
const CoralDeviceInfo *coralDeviceInfo(const CoralDevice *device);
/// These return at once, so that the host, or another device, can work
/// meanwhile. They take the launch or the batch as it is now.
CoralError *coralDeviceEnqueueLaunch(CoralDevice *device,
                                     const CoralLaunch *launch);
CoralError *coralDeviceEnqueueBatch(CoralDevice *device, CoralBatch *batch);
/// Waits for what was enqueued, as every copy, launch and replay does first.
/// If some of it failed, the rest was dropped, and the first call to wait
/// returns that error.
CoralError *coralDeviceWait(CoralDevice *device);
/// Waits for what was enqueued.
void coralDeviceRelease(CoralDevice *device);

/// The contents start undefined. Copies return when they are complete.
CoralError *coralBufferCreate(CoralDevice *device, uint64_t bytes,
                              CoralBuffer **buffer);
CoralError *coralBufferWrite(CoralBuffer *buffer, uint64_t offset,
                             const void *from, size_t bytes);
CoralError *coralBufferRead(CoralBuffer *buffer, uint64_t offset, void *to,
                            size_t bytes);
/// The buffers may be on different devices. The ranges must not overlap.
CoralError *coralBufferCopy(CoralBuffer *to, uint64_t toOffset,
                            CoralBuffer *from, uint64_t fromOffset,
                            uint64_t bytes);
uint64_t coralBufferSize(const CoralBuffer *buffer);
/// What a kernel's pointer to the first byte holds.
uint64_t coralBufferAddress(const CoralBuffer *buffer);
void coralBufferRelease(CoralBuffer *buffer);

/// Memory that coralBufferWrite and coralBufferRead move at the full speed of
/// the device's link. The contents start undefined.
CoralError *coralHostMemoryCreate(CoralDevice *device, size_t bytes,
                                  CoralHostMemory **memory);
void *coralHostMemoryData(const CoralHostMemory *memory);
void coralHostMemoryRelease(CoralHostMemory *memory);

/// Loads a binary from `coral compile`, or any cubin.
CoralError *coralModuleLoad(CoralDevice *device, const void *binary,
                            size_t bytes, CoralModule **module);
/// Its kernel number `index`, or null past the last. It lasts as long as
/// `module`.
const CoralKernelInfo *coralModuleKernel(const CoralModule *module,
                                         size_t index);
void coralModuleRelease(CoralModule *module);

/// Push constants are binding 0 of this group. Positional parameter N is
/// binding N of group 0.
#define CORAL_PUSH_CONSTANT_GROUP 0xffffffffu

/// A kernel with its arguments, of one workgroup until told otherwise. `entry`
/// may be null if the module has one entry point.
CoralError *coralLaunchCreate(CoralModule *module, const char *entry,
                              CoralLaunch **launch);
void coralLaunchSetGroups(CoralLaunch *launch, uint32_t x, uint32_t y,
                          uint32_t z);
/// For a kernel that does not state its workgroup size.
void coralLaunchSetBlock(CoralLaunch *launch, uint32_t x, uint32_t y,
                         uint32_t z);
/// Workgroup memory beyond the kernel's own variables, as CUDA's
/// `extern __shared__` takes it.
void coralLaunchSetSharedBytes(CoralLaunch *launch, uint32_t bytes);
/// For storage and for pointers. A storage binding's offset is a multiple
/// of 16.
CoralError *coralLaunchBindBuffer(CoralLaunch *launch, uint32_t group,
                                  uint32_t binding, CoralBuffer *buffer,
                                  uint64_t offset, uint64_t bytes);
/// For uniforms, push constants and values. It keeps a copy of the bytes.
CoralError *coralLaunchBindBytes(CoralLaunch *launch, uint32_t group,
                                 uint32_t binding, const void *from,
                                 size_t bytes);
/// Checks the arguments, launches and waits.
CoralError *coralLaunchRun(CoralLaunch *launch);
/// Launches `count` times back to back, and gives the device's time for each.
CoralError *coralLaunchTime(CoralLaunch *launch, uint32_t count,
                            double *milliseconds);
void coralLaunchRelease(CoralLaunch *launch);

/// Launches and copies that run in order, each seeing the writes of those
/// before it. Steps are numbered from zero as they are added.
CoralError *coralBatchCreate(CoralDevice *device, CoralBatch **batch);
/// Adds the launch as it is now.
CoralError *coralBatchAddLaunch(CoralBatch *batch, const CoralLaunch *launch);
CoralError *coralBatchAddCopy(CoralBatch *batch, CoralBuffer *to,
                              uint64_t toOffset, CoralBuffer *from,
                              uint64_t fromOffset, uint64_t bytes);
/// Replaces a step. That is cheap if only the launch's arguments differ.
CoralError *coralBatchSetLaunch(CoralBatch *batch, size_t step,
                                const CoralLaunch *launch);
/// Runs all the steps and waits. The first replay prepares them on the device.
CoralError *coralBatchReplay(CoralBatch *batch);
void coralBatchRelease(CoralBatch *batch);

#ifdef __cplusplus
}
#endif

#endif // CORAL_C_RUNTIME_H
