//===- Compiler.cpp - The C interface of the compiler ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "coral-c/Compiler.h"
#include "CAPI/Error.h"
#include "CompileOptions.h"

#include <mutex>

using namespace coral;

static Result<CompileOptions> parseOptions(const char *const *list) {
  std::vector<std::string_view> words;
  for (; list && *list; ++list)
    words.emplace_back(*list);
  CompileOptions options;
  tools::CommandLine line("coral compile", "", "");
  tools::addCompileOptions(line, options);
  for (tools::Words rest = words; !rest.empty();)
    CORAL_TRY(line.parseOption(rest));
  return options;
}

CoralError *coralModuleCompile(CoralDevice *device, const char *name,
                               const void *source, size_t bytes,
                               const char *const *options,
                               CoralModule **module) {
  std::vector<uint8_t> binary;
  CoralError *error = runtime::reportErrors([&]() -> Status {
    Result<CompileOptions> parsed = parseOptions(options);
    CORAL_TRY(parsed);
    parsed->target = coralDeviceInfo(device)->target;
    // LLVM's options, lld and glslang keep state in globals.
    static std::mutex oneAtATime;
    std::lock_guard lock(oneAtATime);
    Result<Compilation> compiled =
        compile(name, {static_cast<const char *>(source), bytes}, *parsed);
    CORAL_TRY(compiled);
    binary = std::move(compiled->bytes);
    return {};
  });
  return error ? error
               : coralModuleLoad(device, binary.data(), binary.size(), module);
}
