//===- Runtime.h - The C interface of the runtime -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Link libcoral-runtime.so, or libcoral.so to have the compiler too.
//
// A function that can fail returns null, or an error that the caller releases.
// Objects keep alive what they depend on, so they may be released in any order,
// and releasing null does nothing. Any thread may use a device, a buffer or a
// module; one thread at a time may use a launch or a batch.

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
} CoralDeviceInfo;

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
void coralDeviceRelease(CoralDevice *device);

/// The contents start undefined. Copies return when they are complete.
CoralError *coralBufferCreate(CoralDevice *device, uint64_t bytes,
                              CoralBuffer **buffer);
CoralError *coralBufferWrite(CoralBuffer *buffer, uint64_t offset,
                             const void *from, size_t bytes);
CoralError *coralBufferRead(CoralBuffer *buffer, uint64_t offset, void *to,
                            size_t bytes);
void coralBufferRelease(CoralBuffer *buffer);

/// Loads a binary from `coral compile`, or any cubin.
CoralError *coralModuleLoad(CoralDevice *device, const void *binary,
                            size_t bytes, CoralModule **module);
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
