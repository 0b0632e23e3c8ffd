//===- Note.h - The note that describes a binary's kernels ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_BINARY_NOTE_H
#define CORAL_BINARY_NOTE_H

#include "coral/Binary/ELF.h"
#include "coral/Binary/KernelInfo.h"

namespace coral::binary {

/// The section, of type SHT_NOTE and aligned to 4, that holds the note.
constexpr std::string_view noteSectionName = ".note.coral";

/// docs/binary-format.md gives the format.
struct Note {
  /// "sm_90", "cpu" and so on.
  std::string target;
  std::vector<KernelInfo> kernels;
  /// Those that the host can look up. Only PTX stores them here, since an ELF
  /// file has symbols.
  std::vector<std::string> variables;

  bool operator==(const Note &) const = default;
};

/// The whole content of the section, with the ELF note header.
std::vector<uint8_t> encodeNote(const Note &note);
/// Also checks that each parameter lies within its kernel's block.
Result<Note> decodeNote(Bytes section);

/// The file's note, or nothing if another tool made the file.
Result<std::optional<Note>> readNote(const ElfFile &file);

} // namespace coral::binary

#endif // CORAL_BINARY_NOTE_H
