//===- Links.cpp - The driver's linker, for one input ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Hosts such as Numba compile even a single module through the linker. What
// they get back is that input, once it has been seen to load.

#include "Shim/Driver/JITOptions.h"

#include "coral/Support/File.h"

namespace coral::shim {

static Code addInput(LinkHandle handle, unsigned type, binary::Bytes bytes,
                     const std::string &name, const JITOptions &own) {
  enum { Cubin, PTX, FatBinary, Object, Archive, Bitcode };
  return withContext([&](Session &session, ContextHandle) {
    Link *link = lookUp(session.links, handle);
    if (!link)
      return InvalidHandle;
    if (type > Bitcode || bytes.empty())
      return InvalidValue;
    CORAL_CHECK(own.check());
    if (type > FatBinary || !link->image.empty())
      return refuse("linking anything but one PTX text, cubin or fat binary");
    LoadedImage image;
    CORAL_CHECK(loadAndLog(
        session, name, bytes,
        {link->keys.data(), link->values, unsigned(link->keys.size())}, image));
    link->image.assign(bytes.begin(), bytes.end());
    link->image.push_back(0);
    return Success;
  });
}

extern "C" {

Code cuLinkCreate_v2(unsigned count, const int *keys, void **values,
                     LinkHandle *link) {
  return withContext([&](Session &session, ContextHandle) {
    if (!link)
      return InvalidValue;
    CORAL_CHECK((JITOptions{keys, values, count}.check()));
    return give(link,
                session.add(session.links, Link{{keys, keys + count}, values}));
  });
}

Code cuLinkAddData_v2(LinkHandle link, unsigned type, const uint8_t *data,
                      size_t bytes, const char *name, unsigned count,
                      const int *keys, void **values) {
  return data ? addInput(link, type, {data, bytes},
                         name && *name ? name : inMemory, {keys, values, count})
              : InvalidValue;
}

Code cuLinkAddFile_v2(LinkHandle link, unsigned type, const char *path,
                      unsigned count, const int *keys, void **values) {
  if (!path)
    return InvalidValue;
  Result<OwnedBytes> file = readWholeFile(path);
  return file ? addInput(link, type, file->span(), path, {keys, values, count})
              : FileNotFound;
}

Code cuLinkComplete(LinkHandle handle, void **image, size_t *bytes) {
  return withSession([&](Session &session) {
    Link *link = lookUp(session.links, handle);
    if (!link)
      return InvalidHandle;
    if (link->image.empty())
      return InvalidValue;
    give(bytes, link->image.size());
    return give(image, link->image.data());
  });
}

Code cuLinkDestroy(LinkHandle link) {
  return withSession([&](Session &session) {
    return session.links.erase(link) ? Success : InvalidHandle;
  });
}

} // extern "C"
} // namespace coral::shim
