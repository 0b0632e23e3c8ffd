// Threads each feed a stream, and one more stream joins them by their events.
#include "expect.h"

#include <pthread.h>

const int lanes = 3, n = 512, steps = 40;

__global__ void advance(unsigned *values, unsigned step) {
  unsigned &value = values[blockIdx.x * blockDim.x + threadIdx.x];
  value = value * 3 + step;
}

__global__ void join(unsigned *values) {
  for (int lane = 1; lane < lanes; ++lane)
    values[threadIdx.x] ^= values[lane * n + threadIdx.x];
}

static unsigned *onHost, *onDevice, seenByCallback;
static cudaEvent_t done[lanes];

static void *feed(void *argument) {
  size_t lane = size_t(argument);
  cudaStream_t stream;
  OK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  OK(cudaMemcpyAsync(onDevice + lane * n, onHost + lane * n, n * sizeof(unsigned),
                     cudaMemcpyHostToDevice, stream));
  for (unsigned step = 0; step < steps; ++step)
    advance<<<n / 128, 128, 0, stream>>>(onDevice + lane * n, step);
  OK(cudaGetLastError());
  OK(cudaEventCreateWithFlags(&done[lane], cudaEventDisableTiming));
  OK(cudaEventRecord(done[lane], stream));
  OK(cudaStreamDestroy(stream));
  return nullptr;
}

int main() {
  OK(cudaMallocHost(&onHost, lanes * n * sizeof(unsigned)));
  OK(cudaMalloc(&onDevice, lanes * n * sizeof(unsigned)));
  unsigned wanted[n] = {};
  for (unsigned i = 0; i < lanes * n; ++i) {
    unsigned value = onHost[i] = i * i;
    for (unsigned step = 0; step < steps; ++step)
      value = value * 3 + step;
    wanted[i % n] ^= value;
  }

  cudaStream_t last;
  cudaEvent_t start, end;
  OK(cudaStreamCreate(&last));
  OK(cudaEventCreate(&start));
  OK(cudaEventCreate(&end));
  OK(cudaEventRecord(start, last));
  pthread_t threads[lanes];
  for (size_t lane = 0; lane < lanes; ++lane)
    OK(pthread_create(&threads[lane], nullptr, feed, (void *)lane));
  for (int lane = 0; lane < lanes; ++lane) {
    OK(pthread_join(threads[lane], nullptr));
    OK(cudaStreamWaitEvent(last, done[lane]));
  }
  join<<<1, n, 0, last>>>(onDevice);
  OK(cudaMemcpyAsync(onHost, onDevice, sizeof wanted, cudaMemcpyDeviceToHost, last));
  OK(cudaLaunchHostFunc(last, [](void *) { seenByCallback = onHost[7]; }, nullptr));
  OK(cudaEventRecord(end, last));
  OK(cudaEventSynchronize(end));
  OK(cudaStreamQuery(last));

  for (int i = 0; i < n; ++i)
    EXPECT(onHost[i], wanted[i]);
  EXPECT(seenByCallback, wanted[7]);
  float milliseconds = 0;
  OK(cudaEventElapsedTime(&milliseconds, start, end));
  EXPECT(milliseconds > 0, true);
  EXPECT(cudaEventElapsedTime(&milliseconds, start, done[0]), cudaErrorInvalidResourceHandle);
  std::puts("passed");
}
