//===- Diagnostics.cpp - Messages about a shader --------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Diagnostics.h"

#include "Limits.h"

namespace coral::wgsl {

static constexpr size_t longestQuote = 120;

Diagnostic &Diagnostic::note(SMLoc at, const Twine &text) {
  notes.push_back({at, text.str()});
  return *this;
}

Diagnostic &Diagnostics::report(Severity severity, SMLoc loc,
                                const Twine &message) {
  unsigned &count = severity == Severity::Error ? errors : warnings;
  if (severity == Severity::Off || ++count > limits::messages)
    return dropped = {};
  Diagnostic diagnostic{severity, loc, message.str(), {}};
  return kept.emplace(loc.getPointer(), std::move(diagnostic))->second;
}

bool Diagnostics::isFull() const { return errors > limits::messages; }

std::vector<Diagnostic> Diagnostics::takeInSourceOrder() {
  std::vector<Diagnostic> all;
  for (auto &[position, diagnostic] : std::exchange(kept, {}))
    all.push_back(std::move(diagnostic));
  if (warnings > limits::messages)
    all.push_back({Severity::Warning, {}, "further warnings are not shown"});
  if (isFull())
    all.push_back({Severity::Error, {}, "too many errors; stopping"});
  return all;
}

std::string quote(StringRef text) {
  if (text.size() <= longestQuote)
    return ("'" + text + "'").str();
  // Cut between characters, not inside one.
  size_t end = longestQuote;
  while (end && (text[end] & 0xc0) == 0x80)
    --end;
  return ("'" + text.take_front(end) + "...'").str();
}

Speller::Speller(StringRef typed)
    : typed(typed), distance((typed.size() + 1) / 3 + 1) {}

/// Whether `a` is `b` with two neighbouring letters swapped.
static bool isTransposition(StringRef a, StringRef b) {
  if (a.size() != b.size())
    return false;
  size_t i = std::mismatch(a.begin(), a.end(), b.begin()).first - a.begin();
  return i + 1 < a.size() && a[i] == b[i + 1] && a[i + 1] == b[i] &&
         a.substr(i + 2) == b.substr(i + 2);
}

void Speller::consider(StringRef candidate) {
  if (distance == 0 || typed.size() > longestQuote || candidate == typed)
    return;
  unsigned found = isTransposition(typed, candidate)
                       ? 1
                       : typed.edit_distance_insensitive(
                             candidate, /*AllowReplacements=*/true, distance);
  if (found < distance) {
    distance = found;
    best = candidate.str();
  }
}

std::string Speller::hint() const {
  return best.empty() ? "" : "; did you mean " + quote(best) + "?";
}

} // namespace coral::wgsl
