//===- Settings.cpp - The service's environment variables -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "coral/Service/Service.h"
#include "coral/Support/Text.h"

using namespace llvm;

namespace coral::service {

static std::string getVariable(const char *name, StringRef fallback = "") {
  StringRef value = StringRef(std::getenv(name)).trim();
  return (value.empty() ? fallback : value).str();
}

/// A variable that becomes part of a file's name.
static Status readName(const char *variable, std::string &name) {
  name = getVariable(variable, name);
  if (StringRef(name).contains('/') || name == ".." || name == ".")
    return usageFailure(
        concat(variable, " is '", name, "'; give a name, not a path"));
  return {};
}

std::optional<LogLevel> parseLogLevel(std::string_view name) {
  return StringSwitch<std::optional<LogLevel>>(StringRef(name).lower())
      .Case("trace", LogLevel::Trace)
      .Case("debug", LogLevel::Debug)
      .Case("info", LogLevel::Info)
      .Case("warn", LogLevel::Warn)
      .Case("error", LogLevel::Error)
      .Default(std::nullopt);
}

Status Settings::readEnvironment() {
  std::string space = "biomeos";
  CORAL_TRY(readName("BIOMEOS_ECOSYSTEM_NAMESPACE", space));
  CORAL_TRY(readName("BIOMEOS_FAMILY_ID", family));
  CORAL_TRY(readName("CORALREEF_CAPABILITY_DOMAIN", domain));
  folder = concat(getVariable("XDG_RUNTIME_DIR", getVariable("TMPDIR", "/tmp")),
                  "/", space);
  tcp = getVariable("CORALREEF_TCP_BIND", tcp);
  registry = getVariable("BIOMEOS_ECOSYSTEM_REGISTRY");

  if (std::string insecure = getVariable("BIOMEOS_INSECURE");
      family != "default" &&
      (insecure == "1" || StringRef(insecure).equals_insensitive("true")))
    return usageFailure(
        "BIOMEOS_INSECURE cannot be combined with the family '" + family +
        "'; unset it or BIOMEOS_FAMILY_ID");

  if (std::string text = getVariable("CORALREEF_HEARTBEAT_SECS");
      !text.empty()) {
    double seconds = parseDouble(text).value_or(0);
    if (!(seconds >= 0.01 && seconds <= 1e6))
      return usageFailure("CORALREEF_HEARTBEAT_SECS is '" + text +
                          "'; give seconds from 0.01 to 1000000");
    heartbeat = Duration(seconds);
  }

  // A list of "level" and "module=level", which other programs read too.
  std::string filter = getVariable("RUST_LOG");
  for (StringRef directive : split(filter, ',')) {
    if (directive.starts_with("coral"))
      directive = directive.split('=').second;
    logLevel = parseLogLevel(directive).value_or(logLevel);
  }
  return {};
}

std::string getTargetOfArchitecture(std::string_view name) {
  std::string lower = StringRef(name).trim().lower();
  if (StringRef rest = lower;
      rest.consume_front("sm") && !rest.empty() && isDigit(rest.front()))
    return "sm_" + rest.str();
  // A generation's name gets the code that all of its chips run.
  return StringSwitch<StringRef>(lower)
      .Cases({"gcn5", "vega"}, "gfx9-generic")
      .Case("vega20", "gfx906")
      .Case("rdna2", "gfx10-3-generic")
      .Case("rdna3", "gfx11-generic")
      .Case("rdna4", "gfx12-generic")
      .Default(lower)
      .str();
}

} // namespace coral::service
