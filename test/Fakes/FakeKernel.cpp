//===- FakeKernel.cpp - Descriptors, mappings and the resource manager ----===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "FakeKernel.h"

#include "coral/Support/Text.h"

#include <cerrno>
#include <linux/ioctl.h>

namespace coral::test {

constexpr uint32_t gpuIdBase = 0x4100, instanceBase = 5;

size_t FakeKernel::countResources() const {
  return descriptors.size() + objects.size() + ranges.size() +
         reservations.size() + hostMappings.size();
}

FakeKernel::Descriptor &FakeKernel::descriptor(int fd, Node node) {
  auto found = descriptors.find(fd);
  require(found != descriptors.end() && found->second.node == node,
          "the descriptor is open on the right node");
  return found->second;
}

FakeKernel::Object &FakeKernel::object(uint32_t handle, uint32_t kind) {
  auto found = objects.find(handle);
  require(found != objects.end() && found->second.kind == kind,
          concat("the handle is of a live object of class ", toHex(kind)));
  return found->second;
}

bool FakeKernel::hasChild(uint32_t parent, uint32_t kind) const {
  return std::ranges::any_of(objects, [&](auto &entry) {
    return entry.second.parent == parent && entry.second.kind == kind;
  });
}

void FakeKernel::destroy(uint32_t handle) {
  require(objects.erase(handle), "an object is freed once");
  std::vector<uint32_t> children;
  for (const auto &[child, object] : objects)
    if (object.parent == handle)
      children.push_back(child);
  for (uint32_t child : children)
    destroy(child);
}

int FakeKernel::open(const std::string &path) {
  if (path.starts_with("/dev/dri/"))
    return -ENOENT;
  if (failsNow())
    return -EMFILE;
  Descriptor opened{Node::Control};
  if (path == "/dev/nvidia-uvm") {
    opened.node = Node::UVM;
  } else if (path != "/dev/nvidiactl") {
    require(path.starts_with("/dev/nvidia"), "only NVIDIA's nodes are opened");
    opened = {Node::Card, uint32_t(std::stoi(path.substr(11)))};
    if (!machine.cards.at(opened.minor).accessible)
      return opened.minor % 2 ? -EPERM : -ENOENT;
  }
  descriptors.emplace(nextDescriptor, opened);
  return nextDescriptor++;
}

void FakeKernel::close(int fd) {
  require(descriptors.erase(fd), "a descriptor is closed once");
  std::erase_if(ranges, [&](auto &entry) { return entry.second.uvm == fd; });
  for (const auto &[handle, object] : objects)
    if (object.kind == 0x41 && object.fd == fd)
      return destroy(handle);
}

bool FakeKernel::isReserved(uint64_t address, uint64_t bytes) const {
  return std::ranges::any_of(reservations, [&](auto &entry) {
    return entry.first <= address &&
           address + bytes <= entry.first + entry.second;
  });
}

int FakeKernel::reserve(uint64_t address, uint64_t bytes) {
  if (failsNow())
    return -ENOMEM;
  for (auto [start, size] : reservations)
    if (address < start + size && start < address + bytes)
      return -EEXIST;
  reservations.emplace(address, bytes);
  return 0;
}

void FakeKernel::release(uint64_t address, uint64_t bytes) {
  require(reservations[address] == bytes, "a release matches a reservation");
  reservations.erase(address);
}

int FakeKernel::map(int fd, uint64_t address, uint64_t bytes,
                    uint8_t *&mapped) {
  if (failsNow())
    return -ENOMEM;
  const Object &object = objects.at(descriptors.at(fd).mappable);
  require(isReserved(address, bytes) && bytes == object.bytes &&
              hostMappings.emplace(address, bytes).second,
          "an mmap covers its object, over reserved and unused addresses");
  mapped = object.storage.get();
  return 0;
}

void FakeKernel::unmap(uint64_t address, uint64_t bytes) {
  require(hostMappings[address] == bytes && isReserved(address, bytes),
          "an unmap matches a mapping");
  hostMappings.erase(address);
}

void FakeKernel::pause(Duration waited) {
  FakeSystem::pause(waited);
  for (const auto &[handle, registers] : objects) {
    if (registers.kind != UserMode)
      continue;
    // A channel's token is its handle.
    auto *doorbell =
        reinterpret_cast<uint32_t *>(registers.storage.get() + 0x90);
    if (uint32_t token = std::exchange(*doorbell, 0); objects.contains(token)) {
      Object &rung = object(token, Channel);
      require(rung.client == registers.client && rung.fd >= 0 &&
                  objects.at(rung.parent).isScheduled,
              "the channel is registered and scheduled");
      rung.channel->ringDoorbell();
    }
  }
  for (const auto &[handle, object] : objects)
    if (object.channel && object.fd >= 0)
      object.channel->step(
          {descriptors.at(object.fd).pages, clock, launches, machine.hangs});
}

void FakeKernel::listCards(Block &call) const {
  for (uint32_t minor = 0; minor < machine.cards.size(); ++minor) {
    size_t at = 72 * minor;
    call.put32(at, 1);
    call.put32(at + 8, 0x3b + minor);
    call.put32(at + 16, gpuIdBase + minor);
    call.put32(at + 56, minor);
  }
}

uint32_t FakeKernel::allocateMemory(Object &memory, void *params) {
  Block block(params, 128, "NV_MEMORY_ALLOCATION_PARAMS");
  bool onHost = memory.kind == 0x3e;
  memory.bytes = block.get64(64);
  uint32_t attributes = block.get32(24);
  require(memory.bytes > 0 && memory.bytes % (2 << 20) == 0 &&
              (onHost ? attributes == 0x3a000000
                      : attributes == 0x11800000 || attributes == 0x19800000),
          "memory has whole huge pages and known attributes");
  block.expect32(0, memory.client);
  block.expect32(8, 0xc101);
  block.expect32(28, onHost ? 9 : 0x100005);
  block.expect32(32, 6);
  block.expect64(72, onHost ? 4096 : 2 << 20);
  block.expect64(88, memory.bytes - 1);

  uint64_t used = memory.bytes;
  for (const auto &[handle, other] : objects)
    used += other.kind == 0x40 && other.minor == memory.minor ? other.bytes : 0;
  if (!onHost && used > machine.videoBytes)
    return 0x51;
  memory.storage = allocateZeros(memory.bytes);
  return 0;
}

void FakeKernel::allocateChannel(Object &channel, void *params) {
  Block block(params, 368, "NV_CHANNEL_ALLOC_PARAMS");
  require(object(block.get32(24), 0x9067).parent == channel.parent,
          "the context share is the group's");
  uint32_t entries = block.get32(16);
  require(std::has_single_bit(entries) && block.get64(8) >> 40 == 0 &&
              block.get64(64) == 8 * entries,
          "USERD follows a ring below 2^40");
  channel.channel = std::make_unique<FakeChannel>(
      chipOf(channel.minor), block.get64(8), entries,
      object(block.get32(32), 0x40).storage.get() + block.get64(64),
      object(block.get32(0), 0x3e).storage.get());
}

uint32_t FakeKernel::allocate(int fd, Block &call) {
  static const std::map<uint32_t, uint32_t> parentKinds = {
      {0x80, 0x41},         {0x2080, 0x80},
      {0x90f1, 0x80},       {0x3e, 0x80},
      {0x40, 0x80},         {0xa06c, 0x80},
      {UserMode, 0x2080},   {0x9067, 0xa06c},
      {Channel, 0xa06c},    {ComputeEngine, Channel},
      {CopyEngine, Channel}};
  uint32_t handle = ++nextHandle;
  Object made{call.get32(12), call.get32(4), call.get32(0)};
  void *params = call.pointer(16);
  if (made.kind == 0x41) {
    require(!made.parent && !made.client, "a client has no parent");
    made.client = handle;
    made.fd = fd;
  } else {
    const FakeChip &chip = chipOf(objects.at(made.parent).minor);
    const std::map<uint32_t, Kind> kinds = {{chip.userModeClass, UserMode},
                                            {chip.channelClass, Channel},
                                            {chip.computeClass, ComputeEngine},
                                            {chip.copyClass, CopyEngine}};
    if (kinds.contains(made.kind))
      made.kind = kinds.at(made.kind);
    require(parentKinds.contains(made.kind), "the chip has the class");
    const Object &parent = object(made.parent, parentKinds.at(made.kind));
    require(parent.client == made.client && object(made.client, 0x41).fd == fd,
            "the parent is the client's");
    made.minor = parent.minor;
  }

  switch (made.kind) {
  case 0x80: {
    Block block(params, 56, "NV0080_ALLOC_PARAMETERS");
    block.expect32(4, made.client);
    made.minor = block.get32(0) - instanceBase;
    require(std::ranges::any_of(descriptors,
                                [&](auto &entry) {
                                  const Descriptor &open = entry.second;
                                  return open.node == Node::Card &&
                                         open.isSetUp &&
                                         open.minor == made.minor;
                                }),
            "the card's node is open and registered");
    break;
  }
  case 0x2080:
    Block(params, 4, "NV2080_ALLOC_PARAMETERS").expect32(0, 0);
    break;
  case 0x90f1: {
    Block block(params, 56, "NV_VASPACE_ALLOCATION_PARAMETERS");
    block.expect32(4, 0x48);
    block.expect64(8, 0x1fffffb000000);
    block.expect64(40, 0x1000);
    break;
  }
  case 0x3e:
  case 0x40:
    if (uint32_t status = allocateMemory(made, params))
      return status;
    break;
  case 0xa06c:
    Block(params, 20, "NV_CHANNEL_GROUP_ALLOCATION_PARAMETERS").expect32(12, 1);
    break;
  case 0x9067: {
    Block block(params, 12, "NV_CTXSHARE_ALLOCATION_PARAMETERS");
    object(block.get32(0), 0x90f1);
    block.expect32(4, 1);
    break;
  }
  case Channel:
    allocateChannel(made, params);
    break;
  case UserMode:
    made.storage = allocateZeros(made.bytes = 0x10000);
    [[fallthrough]];
  default:
    require(!params, "the class takes no parameters");
  }
  objects.emplace(handle, std::move(made));
  call.put32(8, handle);
  return 0;
}

void FakeKernel::control(Block &call) {
  uint32_t handle = call.get32(4), command = call.get32(8),
           size = call.get32(24);
  Block params(call.pointer(16), size, "a control's parameters");
  auto target = [&](uint32_t kind, uint32_t wantedSize) -> Object & {
    require(size == wantedSize,
            concat("control ", toHex(command), " has the branch's size"));
    call.expect32(0, object(handle, kind).client);
    return object(handle, kind);
  };
  switch (command) {
  case 0x205:
    target(0x41, 32);
    return params.put32(8, params.get32(0) - gpuIdBase + instanceBase);
  case 0x2080014a:
    params.expect32(4, 2);
    params.expect32(8, 16);
    // A card's UUID is its minor number, a mark and zeros.
    params.put32(12, target(0x2080, 268).minor);
    return params.put32(24, 0x1d);
  case 0x20800110: {
    std::string name = concat(
        "Fake ", chipOf(target(0x2080, branch() >= 595 ? 68 : 132).minor).name);
    return params.put(4, name.c_str(), name.size() + 1);
  }
  case 0x20801303:
    target(0x2080, branch() >= 580 ? 1028 : 460);
    params.expect32(0, 1);
    params.expect32(4, 7);
    return params.put32(8, machine.videoBytes / 1024);
  case 0x20801201: {
    const FakeChip &chip = chipOf(target(0x2080, 32).minor);
    const std::map<uint32_t, uint32_t> answers = {
        {0x9, FakeChip::enabledTPCs}, {0xc, chip.smVersion},
        {0xd, chip.warpsPerSM},       {0x14, FakeChip::gpcs},
        {0x17, FakeChip::tpcsPerGPC}, {0x20, 2}};
    Block items(params.pointer(8), 8 * params.get32(0), "NV2080_CTRL_GR_INFO");
    for (uint32_t i = 0; i < params.get32(0); ++i)
      items.put32(8 * i + 4, answers.at(items.get32(8 * i)));
    return;
  }
  case 0xc36f0108:
    target(Channel, 4);
    params.expect32(0, ~0U);
    return params.put32(0, handle);
  case 0xa06c0101:
    target(0xa06c, branch() >= 575 ? 3 : 2).isScheduled = params.bits(0, 0);
    return;
  }
  require(false, concat("control ", toHex(command), " is known"));
}

void FakeKernel::prepareMapping(Block &call) {
  uint32_t handle = call.get32(8);
  const Object &mapped = objects.at(handle);
  call.expect32(0, object(call.get32(4), 0x80).client);
  call.expect64(24, mapped.bytes);
  call.expect32(44, mapped.kind == 0x40 ? 2 << 23 : 0);
  bool onHost = mapped.kind == 0x3e;
  Descriptor &fresh =
      descriptor(call.get32(48), onHost ? Node::Control : Node::Card);
  require(!fresh.mappable &&
              (onHost || (fresh.isSetUp && fresh.minor == mapped.minor)),
          "each mapping has a fresh descriptor");
  fresh.mappable = handle;
}

int FakeKernel::ioctl(int fd, unsigned long request, void *argument) {
  if (descriptors.at(fd).node == Node::UVM)
    return callUVM(fd, request, argument);

  struct Shape {
    uint32_t bytes, statusAt;
  };
  static const std::map<uint32_t, Shape> shapes = {
      {200, {72 * 32, 0}}, {201, {4, 0}},    {210, {72, 0}},  {0x29, {16, 12}},
      {0x2a, {32, 28}},    {0x2b, {32, 28}}, {0x4e, {56, 40}}};
  uint32_t number = _IOC_NR(request);
  auto [bytes, statusAt] = shapes.at(number);
  require(request == _IOC(_IOC_READ | _IOC_WRITE, 'F', number, bytes),
          "the ioctl has its size");
  Descriptor &self = descriptor(fd, number == 201 ? Node::Card : Node::Control);
  Block call(argument, bytes, "an ioctl's argument");
  if (failsNow()) {
    call.ignore(0, bytes);
    if (!machine.failsWithStatus || !statusAt)
      return -EIO;
    call.put32(statusAt, 0x40);
    return 0;
  }

  switch (number) {
  case 200:
    listCards(call);
    break;
  case 201:
    descriptor(call.get32(0), Node::Control);
    self.isSetUp = true;
    break;
  case 210:
    call.expect32(0, '2');
    call.put(8, machine.version.c_str(), machine.version.size() + 1);
    break;
  case 0x29:
    call.expect32(0, objects.at(call.get32(8)).client);
    call.expect32(4, objects.at(call.get32(8)).parent);
    destroy(call.get32(8));
    break;
  case 0x2a:
    control(call);
    break;
  case 0x2b:
    call.put32(statusAt, allocate(fd, call));
    break;
  case 0x4e:
    prepareMapping(call);
  }
  return 0;
}

} // namespace coral::test
