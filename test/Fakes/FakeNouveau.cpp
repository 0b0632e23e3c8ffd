//===- FakeNouveau.cpp - A strict stand-in for the nouveau driver ---------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "FakeNouveau.h"

#include "coral/Support/Text.h"

#include <cerrno>
#include <linux/ioctl.h>

namespace coral::test {

constexpr uint32_t vram = 2, gart = 4, mappable = 8, noShare = 32;
constexpr std::chrono::seconds jobTimeLimit{10};

void FakeNouveau::addCard(unsigned sm, std::array<int, 3> version) {
  chips.push_back(&findFakeChip(sm));
  addNode("nouveau", version);
}

void FakeNouveau::addStranger() {
  chips.push_back(nullptr);
  addNode("i915", {1, 6, 0});
}

size_t FakeNouveau::countResources() const {
  size_t count = FakeDRM::countResources();
  for (const auto &[fd, client] : clients)
    count += client.bound.size() + client.channel.has_value();
  return count;
}

FakeNouveau::Client &FakeNouveau::client(int fd) {
  require(clients.contains(fd), "VM_INIT comes before buffers and channels");
  return clients.at(fd);
}

FakeNouveau::Channel &FakeNouveau::channel(int fd, uint64_t id) {
  require(id == channelId && client(fd).channel, "the channel is allocated");
  return *client(fd).channel;
}

void FakeNouveau::pause(Duration waited) {
  FakeSystem::pause(waited);
  for (auto &[fd, client] : clients) {
    if (!client.channel || client.channel->jobs.empty())
      continue;
    auto &[engine, classes, jobs, start] = *client.channel;
    if (!engine.hung) {
      start = clock;
      engine.run({client.pages, clock, launches, hangs}, jobs.front().address,
                 jobs.front().bytes);
    }
    if (engine.hung && clock - start < jobTimeLimit)
      continue;
    engine.dead |= engine.hung;
    do {
      *jobs.front().hasEnded = true;
      jobs.pop_front();
    } while (engine.dead && !jobs.empty());
  }
}

void FakeNouveau::getParam(int fd, Block &call) const {
  const std::map<uint64_t, uint64_t> answers = {
      {8, videoBytes},
      {11, chipOf(fd).chipset},
      {13, uint64_t(96) << 32 | FakeChip::enabledTPCs << 8 | FakeChip::gpcs}};
  call.put(8, &answers.at(call.get64(0)), 8);
}

void FakeNouveau::callObject(int fd, Block &call, size_t bytes) {
  const FakeChip &chip = chipOf(fd);
  call.expectBits(63, 56, 0xff);
  Channel &parent = channel(fd, call.get64(8));
  std::vector<uint32_t> offered = {0x902d, 0xa140, 0xc1b5, chip.copyClass};
  if (hasFirmware)
    offered.push_back(chip.computeClass);

  if (call.bits(15, 8) == 1) {
    size_t capacity = call.bits(207, 200);
    require(bytes == 32 + 8 * capacity && capacity >= offered.size(),
            "SCLASS has room for the classes");
    call.put32(24, offered.size() << 8);
    for (size_t i = 0; i < offered.size(); ++i)
      call.put32(32 + 8 * i, offered[i]);
    return;
  }
  call.expectBits(15, 8, 2);
  uint32_t id = call.get32(52);
  call.expect64(32, call.get64(40));
  require(bytes == 56 && call.get64(40) != 0 && call.get32(48) != 0 &&
              std::ranges::count(offered, id) &&
              parent.classes.insert(id).second,
          "NEW names an offered class, once");
}

int FakeNouveau::newBuffer(int fd, Block &call) {
  client(fd);
  uint32_t domain = call.get32(4);
  uint64_t bytes = call.get64(8);
  require(domain & (vram | gart) &&
              !(domain & ~(vram | gart | mappable | noShare)) && bytes > 0 &&
              bytes % 4096 == 0 && call.get32(44) % 4096 == 0,
          "a buffer has a domain and whole pages");
  uint64_t used = bytes;
  for (const auto &[handle, other] : buffers)
    if (other.domain & vram && nodeOf(other.fd) == nodeOf(fd))
      used += other.bytes;
  if (domain & vram && used > videoBytes)
    return -ENOMEM;
  uint32_t handle = createBuffer(fd, bytes, domain & mappable, domain);
  uint64_t offset = mapOffsetOf(handle);
  call.put32(0, handle);
  call.put(24, &offset, sizeof offset);
  return 0;
}

void FakeNouveau::bind(int fd, Block &call) {
  Client &self = client(fd);
  call.expect32(0, 1);
  Block operation(call.pointer(32), 40, "drm_nouveau_vm_bind_op");
  uint64_t address = operation.get64(16), bytes = operation.get64(32);
  if (operation.get32(0) == 1) {
    require(self.bound[address].bytes == bytes, "an unmap matches a mapping");
    // A failed CHANNEL_FREE leaves the channel to the close that follows.
    require(!self.channel || self.channel->jobs.empty() || failingCall,
            "memory is not unmapped while the GPU may use it");
    self.bound.erase(address);
    self.pages.remove(address);
    return;
  }
  operation.expect32(0, 0);
  const BufferObject &object = buffer(fd, operation.get32(8));
  require(address % 0x10000 == 0 && bytes == object.bytes &&
              (address + bytes <= self.kernelStart ||
               address >= self.kernelStart + self.kernelBytes),
          "a mapping covers its object, outside the kernel's addresses");
  // Only after a failed unmap is there a mapping to replace.
  std::erase_if(self.bound, [&](const auto &entry) {
    if (address >= entry.first + entry.second.bytes ||
        entry.first >= address + bytes)
      return false;
    require(failingCall, "mappings do not overlap");
    self.pages.remove(entry.first);
    return true;
  });
  self.bound.emplace(address, object);
  self.pages.add({address, bytes, object.storage.get()});
}

int FakeNouveau::execute(int fd, Block &call) {
  Channel &target = channel(fd, call.get32(0));
  if (call.get32(4) == 0)
    return target.engine.dead ? -ENODEV : 0;
  call.expect32(4, 1);
  call.expect32(12, 1);
  Block push(call.pointer(32), 16, "drm_nouveau_exec_push");
  Block signal(call.pointer(24), 16, "drm_nouveau_sync");
  Job job{push.get64(0), push.get32(8), std::make_shared<bool>(false)};
  SyncObject &sync = syncObject(fd, signal.get32(4));
  require(job.address % 4 == 0 && job.bytes % 4 == 0 && job.bytes < 1 << 23,
          "a push is whole words, and fits a ring entry");
  require(target.classes ==
              std::set{chipOf(fd).computeClass, chipOf(fd).copyClass},
          "the channel has the chip's own engines");
  if (target.engine.dead)
    return -ENODEV;
  sync.isSignalled = [hasEnded = job.hasEnded] { return *hasEnded; };
  target.jobs.push_back(job);
  return 0;
}

int FakeNouveau::callDriver(int fd, unsigned long request, void *argument) {
  require(chips.at(nodeOf(fd)), "the node is nouveau's");
  // NVIF has many sizes.
  static const std::map<uint32_t, size_t> sizes = {
      {0x40, 16}, {0x42, 88}, {0x43, 4},  {0x47, 0},
      {0x50, 16}, {0x51, 40}, {0x52, 40}, {0x80, 48}};
  uint32_t number = _IOC_NR(request);
  require(sizes.contains(number), concat("ioctl ", toHex(number), " is known"));
  size_t bytes = number == 0x47 ? _IOC_SIZE(request) : sizes.at(number);
  require(request == _IOC(_IOC_READ | _IOC_WRITE, 'd', number, bytes),
          "the ioctl has its size");
  Block call(argument, bytes, "an ioctl's argument");
  switch (number) {
  case 0x40:
    getParam(fd, call);
    break;
  case 0x42:
    call.expect32(0, ~0U);
    call.expect32(4, 1);
    require(!client(fd).channel, "one channel is enough");
    client(fd).channel.emplace(Channel{FakeEngine(chipOf(fd))});
    call.put32(8, channelId);
    break;
  case 0x43:
    channel(fd, call.get32(0));
    client(fd).channel.reset();
    break;
  case 0x47:
    callObject(fd, call, bytes);
    break;
  case 0x50:
    require(clients.emplace(fd, Client{call.get64(0), call.get64(8)}).second &&
                call.get64(8) > 0 &&
                (call.get64(0) + call.get64(8) - 1) >> 40 == 0,
            "VM_INIT comes once, and leaves the kernel room below 2^40");
    break;
  case 0x51:
    bind(fd, call);
    break;
  case 0x52:
    return execute(fd, call);
  case 0x80:
    return newBuffer(fd, call);
  }
  return 0;
}

} // namespace coral::test
