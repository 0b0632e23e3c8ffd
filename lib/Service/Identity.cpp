//===- Identity.cpp - What the service says about itself ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Identity.h"

#include "CompileMethods.h"
#include "coral/Compiler/Compiler.h"

#include <unistd.h>

using namespace llvm;

namespace coral::service {

static json::Array getProvidedIds() {
  return json::Array{"shader.compile", "shader.compile.multi", "shader.health"};
}
static constexpr StringLiteral requiredId = "gpu.dispatch";

static json::Array getArchitectures() {
  json::Array names(getTargetNames());
  // The rest of coralReef's list.
  for (const char *name : {"sm_35", "gcn5", "rdna2", "rdna3", "rdna4"})
    names.push_back(name);
  return names;
}

static json::Object getName(const Identity &identity) {
  return json::Object{{"name", serviceName}, {"version", identity.version}};
}

static json::Object getStatus(const Identity &identity) {
  json::Object status = getName(identity);
  status["implementation"] = "coral";
  status["status"] = "operational";
  status["supported_archs"] = getArchitectures();
  return status;
}

static json::Object getHealth(const Identity &identity) {
  json::Object health = getStatus(identity);
  health["healthy"] = true;
  health["family_id"] = toValue(identity.family);
  return health;
}

static json::Object getCapabilities(const Identity &) {
  json::Object functions;
  for (const char *name : {"sin", "cos", "sqrt", "exp2", "log2", "rcp", "exp",
                           "log", "composite_lowering"})
    functions[name] = true;
  // coralReef sends the first spelling, and barraCuda reads the second.
  return json::Object{
      {"supported_archs", getArchitectures()},
      {"f64_transcendentals", json::Object(functions)},
      {"f64_transcendental_capabilities", json::Object(functions)}};
}

static json::Object getLiveness(const Identity &) {
  return json::Object{{"alive", true}};
}

static json::Object getReadiness(const Identity &) {
  return json::Object{{"ready", true}, {"name", serviceName}};
}

static json::Object listCapabilities(const Identity &identity);

static constexpr struct {
  StringLiteral name;
  json::Object (*answer)(const Identity &);
} methods[] = {
    {"shader.compile.status", getStatus},
    {"shader.compile.capabilities", getCapabilities},
    {"health.check", getHealth},
    {"health.liveness", getLiveness},
    {"health.readiness", getReadiness},
    {"identity.get", [](const Identity &self) { return self.describe(); }},
    {"capability.list", listCapabilities},
    // barraCuda's second probe.
    {"compiler.health", getStatus},
};

static json::Object listCapabilities(const Identity &identity) {
  json::Array names(getCompileMethods()), ids = getProvidedIds();
  for (const auto &method : methods)
    names.push_back(method.name);
  ids.push_back("health");
  ids.push_back("identity");
  return json::Object{{"primal", serviceName},
                      {"version", identity.version},
                      {"methods", std::move(names)},
                      {"capabilities", std::move(ids)}};
}

std::optional<json::Object> Identity::answer(StringRef name) const {
  for (const auto &method : methods)
    if (method.name == name)
      return method.answer(*this);
  return std::nullopt;
}

json::Object Identity::describe() const {
  auto capability = [&](json::Value id) {
    json::Object metadata;
    if (id.getAsString()->starts_with("shader.compile"))
      metadata =
          json::Object{{"input_formats", {"wgsl", "spirv", "glsl", "ptx"}},
                       {"architectures", getArchitectures()},
                       {"fma_policies", {"auto", "fused", "separate"}}};
    return json::Object{
        {"id", id}, {"version", version}, {"metadata", std::move(metadata)}};
  };
  json::Array provided, required, transports;
  for (const json::Value &id : getProvidedIds())
    provided.push_back(capability(id));
  required.push_back(capability(requiredId));
  for (const std::string &address : {tcp, "unix://" + socket})
    if (!address.empty())
      transports.push_back(
          json::Object{{"protocol", "jsonrpc"}, {"address", toValue(address)}});

  json::Object identity = getName(*this);
  identity["provides"] = std::move(provided);
  identity["requires"] = std::move(required);
  identity["transports"] = std::move(transports);
  return identity;
}

json::Object Identity::getHeartbeat() const {
  json::Object heartbeat = getName(*this);
  heartbeat["pid"] = getpid();
  return heartbeat;
}

json::Object Identity::getDiscoveryFile() const {
  // coralReef writes `bind`, and barraCuda reads `unix` and `tcp`.
  json::Object addresses{
      {"unix", toValue(socket)},
      {"bind", toValue(tcp.empty() ? "unix://" + socket : tcp)}};
  if (!tcp.empty())
    addresses["tcp"] = tcp;
  return json::Object{
      {"primal", serviceName},
      {"version", version},
      {"pid", getpid()},
      {"provides", getProvidedIds()},
      {"requires", json::Array{requiredId}},
      {"transports", json::Object{{"jsonrpc", std::move(addresses)}}}};
}

} // namespace coral::service
