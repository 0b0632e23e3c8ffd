//===- PTXNote.h - The Coral note in PTX text -----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// With the note, PTX is a binary for a driver that compiles it. The note's
// target is then "compute_NN".

#ifndef CORAL_BINARY_PTXNOTE_H
#define CORAL_BINARY_PTXNOTE_H

#include "coral/Binary/Note.h"

namespace coral::binary {

/// Comment lines, to append to the PTX.
std::string formatPTXNote(const Note &note);

bool hasPTXNote(Bytes file);
Result<Note> readPTXNote(Bytes file);

/// Refuses a kernel that NVIDIA's compiler would, as its driver gives no cause.
Status checkPTXResources(const KernelInfo &kernel);

} // namespace coral::binary

#endif // CORAL_BINARY_PTXNOTE_H
