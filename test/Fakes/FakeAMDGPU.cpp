//===- FakeAMDGPU.cpp - A strict stand-in for the amdgpu driver -----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "FakeAMDGPU.h"

#include "coral/Support/Text.h"

#include <cerrno>
#include <linux/ioctl.h>

namespace coral::test {

// An outside emulator maps these addresses in its own process, whose heap may
// start anywhere in the first GiB.
constexpr uint64_t firstAddress = 0x80000000, endAddress = uint64_t(1) << 47;
constexpr uint32_t onHost = 2, onCard = 4, computeEngine = 1, copyEngine = 2;

uint32_t FakeAMDGPU::coreOf(std::string_view target) {
  const std::map<std::string_view, uint32_t> cores{
      {"gfx906", 0x090400}, {"gfx90a", 0x090402},  {"gfx942", 0x090403},
      {"gfx950", 0x090500}, {"gfx1030", 0x0a0300}, {"gfx1100", 0x0b0000},
      {"gfx1200", 0x0c0000}};
  require(cores.contains(target), "the fake has a card of this target");
  return cores.at(target);
}

void FakeAMDGPU::addCard(uint32_t core, int minor) {
  addNode("amdgpu", {3, minor, 0});
  cards.push_back({core, minor});
  files[concat("/sys/bus/pci/devices/0000:0", cards.size(),
               ":00.0/current_compute_partition")] = "CPX\n";
}

size_t FakeAMDGPU::countResources() const {
  size_t count = FakeDRM::countResources();
  for (const auto &[fd, each] : clients)
    count += each.hasContext + each.pages.ranges.size();
  return count;
}

FakeAMDGPU::Client &FakeAMDGPU::client(int fd) {
  // Closing a buffer object takes its mappings along.
  std::erase_if(clients[fd].pages.ranges, [&](const auto &range) {
    return !buffers.contains(range.second.handle);
  });
  return clients[fd];
}

void FakeAMDGPU::answer(int fd, Block &call) {
  const Card &card = cards.at(nodeOf(fd));
  Block reply(call.pointer(0), call.get32(8), "room for an answer");
  auto put64 = [&](size_t at, uint64_t value) { reply.put(at, &value, 8); };
  switch (call.get32(12)) {
  case 0x02:
    require(call.get32(16) == computeEngine || call.get32(16) == copyEngine,
            "the engine is one that the driver uses");
    reply.put32(0, card.core >> 16);
    reply.put32(24, 3);
    reply.put32(28, card.core >= 0x090000 ? card.core : 0);
    return;
  case 0x14:
    put64(0, videoBytes);
    return;
  case 0x16:
    reply.put32(0, 0x744c);
    reply.put32(20, engines);
    reply.put32(28, 100'000);
    reply.put32(48, 96);
    put64(144, firstAddress);
    put64(152, endAddress);
    return;
  default:
    require(call.get32(12) == 0x23 && card.minor >= 55,
            "the query is one that this kernel knows");
    if (std::optional<uint64_t> fault = client(fd).pages.fault) {
      put64(0, *fault & ~uint64_t(4095));
      reply.put32(8, 0x801031);
    }
  }
}

int FakeAMDGPU::create(int fd, Block &call) {
  uint64_t bytes = call.get64(0), domain = call.get64(16);
  require(bytes && bytes % 4096 == 0 && std::has_single_bit(call.get64(8)) &&
              (domain == onHost || domain == onCard),
          "a buffer object is whole pages in one domain");
  // Submissions name no buffers, so each must always be resident.
  call.expect64(24, domain == onCard ? 0x42 : 0x40);
  uint64_t used = 0;
  for (const auto &[handle, object] : buffers)
    if (object.domain == domain && nodeOf(object.fd) == nodeOf(fd))
      used += object.bytes;
  if (used + bytes > videoBytes)
    return -ENOMEM;
  call.put32(0, createBuffer(fd, bytes, domain == onHost, domain));
  return 0;
}

void FakeAMDGPU::bind(int fd, Block &call) {
  uint32_t handle = call.get32(0), flags = call.get32(12);
  const BufferObject &object = buffer(fd, handle);
  uint64_t address = call.get64(16);
  call.expect64(32, object.bytes);
  require((flags | 8) == 14, "pages are readable and writable");
  Client &own = client(fd);
  auto &ranges = own.pages.ranges;
  if (call.get32(8) == 2) {
    require(ranges.contains(address) && ranges[address].handle == handle,
            "an unmap matches a mapping");
    // A wait that was made to fail leaves the driver no way to know.
    require(!own.job || own.hasHung || failingCall,
            "memory is freed after its job has ended");
    ranges.erase(address);
    return;
  }
  call.expect32(8, 1);
  auto next = ranges.lower_bound(address);
  require(address % 4096 == 0 && address >= firstAddress &&
              address + object.bytes <=
                  (next == ranges.end() ? endAddress : next->first) &&
              own.pages.find(address, 1) == ranges.end(),
          "a mapping takes free addresses of the process's range");
  ranges[address] = {handle, object.bytes, bool(flags & 8), object.storage};
}

void FakeAMDGPU::callContext(int fd, Block &call) {
  bool &hasContext = client(fd).hasContext;
  call.expect32(0, hasContext ? 2 : 1);
  if (hasContext)
    call.expect32(8, contextId);
  else
    call.put32(0, contextId);
  hasContext = !hasContext;
}

int FakeAMDGPU::submit(int fd, Block &call) {
  Client &own = client(fd);
  call.expect32(0, contextId);
  call.expect32(8, 1);
  Block pointers(call.pointer(16), 8, "pointers to chunks");
  Block chunk(pointers.pointer(0), 16, "drm_amdgpu_cs_chunk");
  chunk.expect32(0, 1);
  chunk.expect32(4, 8);
  Block commands(chunk.pointer(8), 32, "drm_amdgpu_cs_chunk_ib");
  Job job{commands.get32(20), commands.get64(8), commands.get32(16)};
  if (own.isLost)
    return -ECANCELED;
  require(own.hasContext && !own.job, "a context has one job at a time");
  auto range = own.pages.find(job.address, job.bytes);
  require(range != own.pages.ranges.end() && range->second.isExecutable &&
              job.address % 256 == 0 && job.bytes && job.bytes / 4 < 1 << 20 &&
              (job.engine == computeEngine || job.engine == copyEngine),
          "commands are aligned, executable, and not too long");
  own.job = job;
  ++own.fence;
  ++submissions;
  call.put(0, &own.fence, 8);
  return 0;
}

int FakeAMDGPU::wait(int fd, Block &call) {
  Client &own = client(fd);
  require(own.job.has_value(), "there is a job to wait for");
  Job job = *own.job;
  call.expect64(0, own.fence);
  call.expect32(16, job.engine);
  call.expect32(28, contextId);
  Duration deadline(call.get64(8)), reset = clock + std::chrono::seconds(10);
  require(deadline > clock, "the time limit is an absolute time");
  uint64_t isBusy = own.hasHung = hangs && job.engine == computeEngine;
  call.put(0, &isBusy, 8);
  if (isBusy) {
    clock = std::min(deadline, reset);
    own.isLost = clock == reset;
    return own.isLost ? -ETIME : 0;
  }
  FakeRadeon card(cards.at(nodeOf(fd)).core, engines, own.pages, execute);
  card.ticks = clock.count() / 10;
  std::span words(
      reinterpret_cast<uint32_t *>(own.pages.reach(job.address, job.bytes)),
      job.bytes / 4);
  require(words.data(), "the commands are still mapped");
  job.engine == computeEngine ? card.runCompute(words) : card.runCopy(words);
  clock = Duration(card.ticks * 10);
  own.job.reset();
  return 0;
}

int FakeAMDGPU::callDriver(int fd, unsigned long request, void *argument) {
  auto is = [&](unsigned number, unsigned bytes, unsigned direction) {
    return request == _IOC(direction, 'd', 0x40 + number, bytes);
  };
  constexpr unsigned in = _IOC_WRITE, inOut = _IOC_WRITE | _IOC_READ;
  Block call(argument, _IOC_SIZE(request), "an ioctl of amdgpu");
  if (is(0x00, 32, inOut))
    return create(fd, call);
  if (is(0x04, 24, inOut))
    return submit(fd, call);
  if (is(0x09, 32, inOut))
    return wait(fd, call);
  if (is(0x01, 8, inOut)) {
    require(buffer(fd, call.get32(0)).isMappable, "the host may reach it");
    uint64_t offset = mapOffsetOf(call.get32(0));
    call.put(0, &offset, 8);
  } else if (is(0x02, 16, inOut)) {
    callContext(fd, call);
  } else if (is(0x05, 32, in)) {
    answer(fd, call);
  } else {
    // Later headers have lengthened this one.
    require(is(0x08, 40, in) || is(0x08, 64, in), "the ioctl is a known one");
    bind(fd, call);
  }
  return 0;
}

} // namespace coral::test
