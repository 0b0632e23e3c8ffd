//===- Streams.cpp - The runtime's calls on streams and events ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Shim/Runtime/Calls.h"

namespace coral::shim {
extern "C" {

Code cudaStreamCreateWithFlags(StreamHandle *stream, unsigned flags) {
  return call(cuStreamCreate, stream, flags);
}

Code cudaStreamCreate(StreamHandle *stream) {
  return call(cuStreamCreate, stream, 0);
}

Code cudaStreamDestroy(StreamHandle stream) {
  return call(cuStreamDestroy_v2, stream);
}

Code cudaStreamGetFlags(StreamHandle stream, unsigned *flags) {
  return call(cuStreamGetFlags, stream, flags);
}

Code cudaStreamGetPriority(StreamHandle stream, int *priority) {
  return call(cuStreamGetPriority, stream, priority);
}

Code cudaStreamIsCapturing(StreamHandle stream, int *status) {
  return call(cuStreamIsCapturing, stream, status);
}

Code cudaStreamSynchronize(StreamHandle stream) {
  return call(cuStreamSynchronize, stream);
}

Code cudaStreamWaitEvent(StreamHandle stream, EventHandle event,
                         unsigned flags) {
  return call(cuStreamWaitEvent, stream, event, flags);
}

Code cudaStreamAddCallback(StreamHandle stream, StreamCallback *callback,
                           void *data, unsigned flags) {
  return call(cuStreamAddCallback, stream, callback, data, flags);
}

Code cudaLaunchHostFunc(StreamHandle stream, HostFunction *function,
                        void *data) {
  return call(cuLaunchHostFunc, stream, function, data);
}

Code cudaStreamAttachMemAsync(StreamHandle stream, void *pointer,
                              size_t bytes) {
  return call(prefetch, pointer, bytes, stream);
}

Code cudaEventCreateWithFlags(EventHandle *event, unsigned flags) {
  return call(cuEventCreate, event, flags);
}

Code cudaEventCreate(EventHandle *event) {
  return call(cuEventCreate, event, 0);
}

Code cudaEventDestroy(EventHandle event) {
  return call(cuEventDestroy_v2, event);
}

Code cudaEventRecordWithFlags(EventHandle event, StreamHandle stream,
                              unsigned flags) {
  return call(cuEventRecordWithFlags, event, stream, flags);
}

Code cudaEventRecord(EventHandle event, StreamHandle stream) {
  return call(cuEventRecordWithFlags, event, stream, 0);
}

Code cudaEventSynchronize(EventHandle event) {
  return call(cuEventSynchronize, event);
}

Code cudaEventElapsedTime(float *milliseconds, EventHandle start,
                          EventHandle end) {
  return call(cuEventElapsedTime, milliseconds, start, end);
}

} // extern "C"
} // namespace coral::shim
