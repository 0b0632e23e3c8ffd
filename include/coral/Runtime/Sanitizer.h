//===- Sanitizer.h - Finds faults in a kernel's use of memory -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// See docs/sanitize.md.

#ifndef CORAL_RUNTIME_SANITIZER_H
#define CORAL_RUNTIME_SANITIZER_H

#include "coral/Runtime/Device.h"

#include <optional>

namespace coral::runtime {

/// Something that an invocation did at a place in the source.
struct Occurrence {
  std::string file;
  /// Zero if unknown.
  uint32_t line = 0, column = 0;
  /// The line with a caret under it, or nothing.
  std::string excerpt;
  Dim3 workgroup{}, invocation{};
  std::string message;
};

/// The first of the faults of one kind at the same places.
struct Finding {
  /// "data-race", "out-of-range" or "unwritten-read".
  std::string_view kind;
  Occurrence fault;
  /// The other access of a race, or what an unwritten value affects.
  std::optional<Occurrence> related;
  uint64_t count = 0;

  /// As a compiler's diagnostic, with a final newline.
  std::string str() const;
};

/// Watches one launch of a binary that was compiled with the switch `sanitize`.
class Sanitizer {
public:
  struct NamedBuffer {
    std::string name;
    const Buffer *buffer;
  };

  /// The module must be loaded on `cpu`, opened with DeviceOptions::isSerial.
  /// `buffers` are all that the kernel may reach.
  static Result<std::unique_ptr<Sanitizer>>
  attach(const Module &module, const Launch &launch,
         const std::vector<NamedBuffer> &buffers);

  virtual ~Sanitizer() = default;

  /// In the order in which they happened.
  virtual const std::vector<Finding> &findings() const = 0;
  /// Fails if some accesses could not be checked.
  virtual Status checkComplete() const = 0;
};

} // namespace coral::runtime

#endif // CORAL_RUNTIME_SANITIZER_H
