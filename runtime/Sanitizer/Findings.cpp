//===- Findings.cpp - Collects and words what was found -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Sanitizer/Findings.h"

#include "Core/Log.h"
#include "coral/Support/Text.h"

namespace coral::runtime {

static std::string render(const Occurrence &at, std::string_view severity) {
  return concat(at.file, at.line ? concat(":", at.line) : "",
                at.line && at.column ? concat(":", at.column) : "", ": ",
                severity, ": ", at.message, "\n", at.excerpt);
}

std::string Finding::str() const {
  return concat(render(fault, "error"), related ? render(*related, "note") : "",
                count > 1 ? concat("note: this happens ", count, " times\n")
                          : "");
}

namespace sanitizer {

Findings::Findings(std::string_view table, const Launch &launch)
    : groups(launch.groups), block(launch.block) {
  constexpr size_t fieldsOfSite = 5;
  std::vector<std::string_view> fields = splitAt(table, '\0');
  for (size_t i = 0; i + fieldsOfSite <= fields.size(); i += fieldsOfSite)
    sites.push_back(
        {.file = std::string(fields[i]),
         .line = uint32_t(parseUnsigned(fields[i + 1]).value_or(0)),
         .column = uint32_t(parseUnsigned(fields[i + 2]).value_or(0)),
         .excerpt = std::string(fields[i + 3]),
         .message = std::string(fields[i + 4])});
}

Occurrence Findings::place(Actor actor, std::string message) const {
  uint32_t size = block[0] * block[1] * block[2];
  Occurrence at = sites[actor.site];
  at.workgroup = unravel(actor.invocation / size, groups);
  at.invocation = unravel(actor.invocation % size, block);
  at.message = std::move(message);
  return at;
}

std::string Findings::describe(Actor actor) const {
  Occurrence at = place(actor, "");
  return describeInvocation(at.invocation, at.workgroup);
}

Finding *Findings::count(Fault fault, uint32_t site, uint32_t otherSite) {
  static constexpr std::string_view names[] = {"data-race", "out-of-range",
                                               "unwritten-read"};
  auto [entry, isNew] = indices.try_emplace(
      {fault, std::min(site, otherSite), std::max(site, otherSite)},
      findings.size());
  if (isNew)
    findings.push_back({names[size_t(fault)]});
  ++findings[entry->second].count;
  return isNew ? &findings.back() : nullptr;
}

} // namespace sanitizer
} // namespace coral::runtime
