//===- Commands.h - The methods that a channel executes -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Numbers are from NVIDIA/open-gpu-doc: classes/host/clc56f.h,
// classes/compute/clcbc0.h and classes/dma-copy/clc7b5.h. All but one are the
// same from Volta to Blackwell.

#ifndef CORAL_RUNTIME_NVCOMPUTE_COMMANDS_H
#define CORAL_RUNTIME_NVCOMPUTE_COMMANDS_H

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

namespace coral::runtime::nvidia {

/// A value for the GPU to write, and where.
struct Signal {
  uint64_t address = 0, value = 0;
};

/// Builds the words of a pushbuffer.
class Commands {
public:
  std::span<const uint32_t> words() const { return stream; }

  void append(const Commands &other) {
    stream.insert(stream.end(), other.stream.begin(), other.stream.end());
  }

  void bindEngines(uint32_t computeClass, uint32_t copyClass) {
    send(Compute, SetObject, {computeClass});
    send(Copy, SetObject, {copyClass});
  }

  /// Sets where generic addresses reach shared and local memory.
  void setWindows(uint64_t shared, uint64_t local) {
    send(Compute, SharedWindow, {high(shared), low(shared)});
    send(Compute, LocalWindow, {high(local), low(local)});
  }

  void setLocalMemory(uint64_t address, uint64_t bytesPerTPC) {
    constexpr uint32_t everySM = 0xff;
    send(Compute, LocalMemory, {high(address), low(address)});
    send(Compute, LocalMemorySize,
         {high(bytesPerTPC), low(bytesPerTPC), everySM});
  }

  void invalidateShaderCaches() {
    send(Compute, InvalidateCaches,
         {InstructionCache | DataCache | ConstantCache});
  }

  void invalidateConstants() {
    send(Compute, InvalidateCaches, {ConstantCache});
  }

  /// Starts the launch descriptor at `address`, and does not wait for it.
  void launch(uint32_t computeClass, uint64_t address) {
    constexpr uint32_t ampere = 0xc6c0, invalidateAndSchedule = 3,
                       prefetchAndSchedule = 9;
    send(Compute, DescriptorAddress, {low(address >> 8)});
    if (computeClass < ampere)
      send(Compute, OldDescriptorAction, {invalidateAndSchedule});
    else
      send(Compute, DescriptorAction, {prefetchAndSchedule});
  }

  void copy(uint64_t to, uint64_t from, uint64_t bytes) {
    sendCopy(to, from, bytes, 0);
  }

  /// A copy that is not empty, after which the count at `done` is `done.value`,
  /// one more than before. The copy engine tells that sooner than signal()
  /// does, but writes only the low half.
  void copyAndCount(uint64_t to, uint64_t from, uint64_t bytes, Signal done) {
    constexpr uint32_t releaseOneWord = 1 << 3;
    if (low(done.value) == 0) {
      copy(to, from, bytes);
      return signal(done);
    }
    send(Copy, CopySemaphore,
         {high(done.address), low(done.address), low(done.value)});
    sendCopy(to, from, bytes, releaseOneWord);
  }

  /// Waits for all earlier work, then writes the value, and if `stamped` the
  /// GPU's time in nanoseconds to the 8 bytes after it.
  void signal(Signal what, bool stamped = false) {
    auto [address, value] = what;
    constexpr uint32_t release = 1, whenIdle = 1 << 20, wide = 1 << 24,
                       timestamp = 1 << 25;
    send(Host, Semaphore,
         {low(address), high(address), low(value), high(value),
          release | whenIdle | wide | (stamped ? timestamp : 0)});
  }

private:
  enum Subchannel : uint32_t { Host = 0, Compute = 1, Copy = 4 };

  enum Cache : uint32_t {
    InstructionCache = 1,
    DataCache = 1 << 4,
    ConstantCache = 1 << 12
  };

  /// Of a run of methods, the first.
  enum Method : uint32_t {
    SetObject = 0x0,
    Semaphore = 0x5c,            // SEM_ADDR_LO
    SharedWindow = 0x2a0,        // SET_SHADER_SHARED_MEMORY_WINDOW_A
    DescriptorAddress = 0x2b4,   // SEND_PCAS_A
    OldDescriptorAction = 0x2bc, // SEND_SIGNALING_PCAS_B
    DescriptorAction = 0x2c0,    // SEND_SIGNALING_PCAS2_B
    LocalMemorySize = 0x2e4,     // SET_SHADER_LOCAL_MEMORY_NON_THROTTLED_A
    LocalMemory = 0x790,         // SET_SHADER_LOCAL_MEMORY_A
    LocalWindow = 0x7b0,         // SET_SHADER_LOCAL_MEMORY_WINDOW_A
    InvalidateCaches = 0x1698,   // INVALIDATE_SHADER_CACHES_NO_WFI
    CopySemaphore = 0x240,       // SET_SEMAPHORE_A
    CopyStart = 0x300,           // LAUNCH_DMA
    CopyAddresses = 0x400,       // OFFSET_IN_UPPER
    CopyLength = 0x418,          // LINE_LENGTH_IN
  };

  static uint32_t low(uint64_t value) { return uint32_t(value); }
  static uint32_t high(uint64_t value) { return uint32_t(value >> 32); }

  void send(Subchannel subchannel, Method method,
            std::initializer_list<uint32_t> data) {
    constexpr uint32_t incrementing = 1 << 29;
    stream.push_back(incrementing | uint32_t(data.size()) << 16 |
                     subchannel << 13 | method >> 2);
    stream.insert(stream.end(), data);
  }

  void sendCopy(uint64_t to, uint64_t from, uint64_t bytes,
                uint32_t flagsOfLastPiece) {
    constexpr uint32_t notPipelined = 2, flush = 1 << 2, linearSource = 1 << 7,
                       linearTarget = 1 << 8;
    constexpr uint64_t longest = 1 << 30;
    for (; bytes > 0; to += longest, from += longest) {
      uint64_t length = std::min(bytes, longest);
      bytes -= length;
      send(Copy, CopyAddresses, {high(from), low(from), high(to), low(to)});
      send(Copy, CopyLength, {low(length)});
      send(Copy, CopyStart,
           {notPipelined | flush | linearSource | linearTarget |
            (bytes ? 0 : flagsOfLastPiece)});
    }
  }

  std::vector<uint32_t> stream;
};

} // namespace coral::runtime::nvidia

#endif // CORAL_RUNTIME_NVCOMPUTE_COMMANDS_H
