//===- Diagnostics.h - Messages about a shader ----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_LIB_IMPORT_WGSL_DIAGNOSTICS_H
#define CORAL_LIB_IMPORT_WGSL_DIAGNOSTICS_H

#include "llvm/ADT/Twine.h"
#include "llvm/Support/SMLoc.h"

#include <map>
#include <string>
#include <vector>

namespace coral::wgsl {

using llvm::SMLoc;
using llvm::StringRef;
using llvm::Twine;

enum class Severity : uint8_t { Off, Info, Warning, Error };

struct Diagnostic {
  struct Note {
    SMLoc loc;
    std::string message;
  };

  Diagnostic &note(SMLoc at, const Twine &text);

  Severity severity = Severity::Off;
  /// Invalid if the message is about the whole file.
  SMLoc loc;
  std::string message;
  std::vector<Note> notes;
};

/// Collects messages, so that they can be shown in source order although
/// declarations are checked in dependency order.
class Diagnostics {
public:
  explicit Diagnostics(bool strict) : strict(strict) {}

  Diagnostic &report(Severity severity, SMLoc loc, const Twine &message);
  Diagnostic &error(SMLoc loc, const Twine &message) {
    return report(Severity::Error, loc, message);
  }
  Diagnostic &warning(SMLoc loc, const Twine &message) {
    return report(Severity::Warning, loc, message);
  }
  /// Reports what the specification forbids but has one clear meaning.
  Diagnostic &lenient(SMLoc loc, const Twine &message) {
    return report(lenientSeverity(), loc, message);
  }
  Severity lenientSeverity() const {
    return strict ? Severity::Error : Severity::Warning;
  }

  bool hasErrors() const { return errors != 0; }
  /// Whether further errors are dropped, so that checking may as well stop.
  bool isFull() const;
  std::vector<Diagnostic> takeInSourceOrder();

private:
  bool strict;
  unsigned errors = 0;
  unsigned warnings = 0;
  std::multimap<const char *, Diagnostic> kept;
  Diagnostic dropped;
};

/// Puts `text` in single quotes, and shortens it if it is absurdly long.
std::string quote(StringRef text);

/// Finds the candidate that a misspelt name most likely stands for.
class Speller {
public:
  explicit Speller(StringRef typed);

  void consider(StringRef candidate);
  template <typename Range>
  Speller &considerAll(const Range &candidates) {
    for (StringRef candidate : candidates)
      consider(candidate);
    return *this;
  }
  /// "; did you mean 'x'?", or nothing.
  std::string hint() const;

private:
  StringRef typed;
  std::string best;
  /// A candidate must be nearer than this.
  unsigned distance;
};

} // namespace coral::wgsl

#endif // CORAL_LIB_IMPORT_WGSL_DIAGNOSTICS_H
