//===- Client.cpp - A connection to NVIDIA's resource manager -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "NVIDIA/Client.h"

#include "coral/Support/Text.h"

#include <cerrno>
#include <cstring>
#include <linux/ioctl.h>

namespace coral::runtime::nvidia {

Result<int> openNode(System &system, const std::string &path, Cleanup &owner) {
  int fd = system.open(path);
  if (fd == -ENOENT)
    return deviceFailure(
        concat("there is no ", path, "; is NVIDIA's driver loaded?"));
  if (fd < 0)
    return systemFailure("opening " + path, fd);
  owner.add([&system, fd] { system.close(fd); });
  return fd;
}

template <typename Call>
Status Client::issue(int node, Call &call, std::string_view what) const {
  if (int result = os.ioctl(node, _IOWR('F', Call::escape, Call), &call);
      result < 0)
    return systemFailure(what, result);
  if constexpr (requires { call.status; })
    if (call.status)
      return deviceFailure(
          concat(what, " failed with ", describeStatus(call.status)));
  return {};
}

Result<std::unique_ptr<Client>> Client::open(System &system) {
  std::unique_ptr<Client> client(new Client(system));
  Result<int> fd = openNode(system, "/dev/nvidiactl", client->cleanup);
  CORAL_TRY(fd);
  client->fd = *fd;

  VersionCall call{};
  CORAL_TRY(client->issue(*fd, call, "NV_ESC_CHECK_VERSION_STR"));
  Result<const Branch *> branch =
      findBranch({call.version, strnlen(call.version, sizeof call.version)});
  CORAL_TRY(branch);
  client->release = *branch;

  Result<Handle> root = client->allocate(0, clientClass);
  CORAL_TRY(root);
  client->root = *root;
  return client;
}

static std::string nodeOf(const CardInfo &card) {
  return concat("/dev/nvidia", card.minor);
}

Result<std::vector<CardInfo>> Client::listCards(Cleanup &owner) const {
  CardListCall call{};
  CORAL_TRY(issue(fd, call, "NV_ESC_CARD_INFO"));
  std::vector<CardInfo> cards;
  Failure whyNone = deviceFailure("NVIDIA's driver finds no card");
  for (const CardInfo &card : call.cards) {
    if (!card.valid)
      continue;
    if (Result<int> node = openNode(os, nodeOf(card), owner))
      cards.push_back(card);
    else
      whyNone = node.failure();
  }
  if (cards.empty())
    return whyNone;
  return cards;
}

Result<int> Client::openCard(const CardInfo &card, Cleanup &owner) const {
  Result<int> node = openNode(os, nodeOf(card), owner);
  CORAL_TRY(node);
  RegisterDescriptorCall call{fd};
  CORAL_TRY(issue(*node, call, "NV_ESC_REGISTER_FD"));
  return node;
}

Result<Handle> Client::allocate(Handle parent, ObjectClass kind,
                                void *params) const {
  // The driver picks the handle.
  AllocateCall call{
      .client = root, .parent = parent, .classId = kind.id, .params = params};
  CORAL_TRY(issue(fd, call, concat("allocating ", kind.name)));
  return call.object;
}

Result<Handle> Client::allocate(Handle parent, ObjectClass kind, void *params,
                                Cleanup &owner) const {
  Result<Handle> object = allocate(parent, kind, params);
  if (object)
    owner.add([this, call = FreeCall{root, parent, *object}]() mutable {
      // If this fails, the object goes with the client.
      (void)issue(fd, call, "NV_ESC_RM_FREE");
    });
  return object;
}

Status Client::control(Handle object, Command command, void *params,
                       uint32_t bytes) const {
  ControlCall call{.client = root,
                   .object = object,
                   .command = command.id,
                   .params = params,
                   .paramBytes = bytes};
  return issue(fd, call, command.name);
}

Status Client::prepareMapping(Handle device, Handle object, uint64_t bytes,
                              uint32_t flags, int mappable) const {
  MapCall call{.client = root,
               .device = device,
               .object = object,
               .bytes = bytes,
               .flags = flags,
               .fd = mappable};
  return issue(fd, call, "NV_ESC_RM_MAP_MEMORY");
}

} // namespace coral::runtime::nvidia
