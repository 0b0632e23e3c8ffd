//===- PTXNote.cpp - The Coral note in PTX text ---------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "coral/Binary/PTXNote.h"
#include "coral/Binary/Bundle.h"
#include "coral/Support/Bytes.h"
#include "coral/Support/Text.h"

namespace coral::binary {

/// Each line of the note is this, and then bytes in hexadecimal.
static constexpr std::string_view lineStart = "\n// .note.coral ";

std::string formatPTXNote(const Note &note) {
  constexpr size_t bytesPerLine = 48;
  constexpr std::string_view digits = "0123456789abcdef";
  std::string text;
  for (size_t count = 0; uint8_t byte : encodeNote(note))
    text += concat(count++ % bytesPerLine ? "" : lineStart, digits[byte >> 4],
                   digits[byte & 15]);
  return text + '\n';
}

bool hasPTXNote(Bytes file) {
  return !ElfFile::hasMagic(file) && !isBundle(file) &&
         textOf(file).find(lineStart) != std::string_view::npos;
}

Result<Note> readPTXNote(Bytes file) {
  std::vector<uint8_t> bytes;
  std::string_view rest = textOf(file);
  for (size_t at; (at = rest.find(lineStart)) != rest.npos;) {
    rest.remove_prefix(at + lineStart.size());
    std::string_view line = rest.substr(0, rest.find_first_of("\r\n"));
    for (; !line.empty(); line.remove_prefix(2)) {
      std::optional<uint64_t> byte =
          parseUnsigned(concat("0x", line.substr(0, 2)));
      if (!byte || line.size() < 2)
        return inputFailure("malformed Coral note: a line is not hexadecimal");
      bytes.push_back(*byte);
    }
  }
  return decodeNote(bytes);
}

Status checkPTXResources(const KernelInfo &kernel) {
  constexpr uint32_t mostSharedBytes = 48 * 1024;
  if (kernel.sharedBytes <= mostSharedBytes)
    return {};
  return inputFailure(concat(
      "'", kernel.name, "' needs ", kernel.sharedBytes,
      " bytes of workgroup memory, but NVIDIA's compiler for PTX allows ",
      mostSharedBytes));
}

} // namespace coral::binary
