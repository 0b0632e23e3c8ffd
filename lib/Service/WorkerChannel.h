//===- WorkerChannel.h - What a server and its workers say ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A job is one line: the method, a space and the parameters. Its answer is one
// line too: a Fate, an Outcome and the text of the Reply.

#ifndef CORAL_LIB_SERVICE_WORKERCHANNEL_H
#define CORAL_LIB_SERVICE_WORKERCHANNEL_H

#include <cstddef>

namespace coral::service::channel {

/// A worker's end of the socket pair.
constexpr int descriptor = 3;

constexpr size_t mostReplyBytes = 64 << 20;

/// A worker never ends by itself after an answer, which the server might then
/// miss. It asks to be replaced.
enum Fate : char { Keep = '+', Replace = '-' };
enum Outcome : char { Succeeded = 'r', Failed = 'e' };
constexpr size_t prefixBytes = 2;

} // namespace coral::service::channel

#endif // CORAL_LIB_SERVICE_WORKERCHANNEL_H
