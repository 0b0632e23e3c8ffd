//===- Bundle.h - Binaries for several targets in one file ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A bundle is an `ar` archive. The names of its members are only for people:
// each member states its own target.

#ifndef CORAL_BINARY_BUNDLE_H
#define CORAL_BINARY_BUNDLE_H

#include "coral/Binary/ELF.h"

namespace coral::binary {

struct BundleMember {
  std::string name;
  Bytes bytes;
};

bool isBundle(Bytes bytes);

/// Names are cut to 15 characters.
std::vector<uint8_t> writeBundle(std::span<const BundleMember> members);

/// Also reads what GNU's, BSD's and LLVM's `ar` write, and passes over their
/// tables. The members point into `bytes`.
Result<std::vector<BundleMember>> readBundle(Bytes bytes);

} // namespace coral::binary

#endif // CORAL_BINARY_BUNDLE_H
