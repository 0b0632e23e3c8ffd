//===- Compiler.cpp - The C interface of the compiler ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "coral-c/Compiler.h"
#include "CAPI/Error.h"
#include "CompileOptions.h"
#include "Reflection.h"

#include "coral/Compiler/Cache.h"
#include "coral/Runtime/Binaries.h"

using namespace coral;

struct CoralCompilation : CompileCache::Outcome {
  std::string reflection;
};

static Result<CompileCache::Outcome> compileWithWords(const char *target,
                                                      const char *name,
                                                      std::string_view source,
                                                      const char *const *list) {
  std::vector<std::string_view> words;
  for (; list && *list; ++list)
    words.emplace_back(*list);
  CompileOptions options{.target = target ? target : ""};
  bool noCache = false;
  tools::CommandLine line("coral compile", "", "");
  tools::addOutputOptions(line, options);
  tools::addCompileOptions(line, options);
  line.addFlag("--no-cache", "", noCache);
  for (tools::Words rest = words; !rest.empty();)
    CORAL_TRY(line.parseOption(rest));

  Result<CompileCache> cache =
      noCache ? CompileCache() : CompileCache::fromEnvironment();
  CORAL_TRY(cache);
  return cache->compile(name ? name : "<source>", source, options);
}

const char *coralCompilerVersion() {
  static const std::string text(tools::version());
  return text.c_str();
}

CoralError *coralCompile(const char *target, const char *name,
                         const void *source, size_t bytes,
                         const char *const *options,
                         CoralCompilation **compilation) {
  return runtime::reportErrors(
      __func__, {runtime::dataOf(source, bytes), compilation}, [&]() -> Status {
        auto outcome = compileWithWords(
            target, name, {static_cast<const char *>(source), bytes}, options);
        CORAL_TRY(outcome);
        std::string reflection = tools::getReflection(outcome->kernels);
        *compilation =
            new CoralCompilation{std::move(*outcome), std::move(reflection)};
        return {};
      });
}

CoralError *coralCompilationFromBinary(const void *binary, size_t bytes,
                                       CoralCompilation **compilation) {
  return runtime::reportErrors(
      __func__, {runtime::dataOf(binary, bytes), compilation}, [&]() -> Status {
        std::span data(static_cast<const uint8_t *>(binary), bytes);
        Result<binary::Note> note = runtime::describeBinary(data);
        CORAL_TRY(note);
        *compilation =
            new CoralCompilation{{{{data.begin(), data.end()}}},
                                 tools::getReflection(note->kernels)};
        return {};
      });
}

const void *coralCompilationData(const CoralCompilation *compilation) {
  return compilation->bytes.data();
}

size_t coralCompilationSize(const CoralCompilation *compilation) {
  return compilation->bytes.size();
}

const char *coralCompilationWarnings(const CoralCompilation *compilation) {
  return compilation->warnings.c_str();
}

const char *coralCompilationReflection(const CoralCompilation *compilation) {
  return compilation->reflection.c_str();
}

int coralCompilationWasCached(const CoralCompilation *compilation) {
  return compilation->wasCached;
}

void coralCompilationRelease(CoralCompilation *compilation) {
  delete compilation;
}

CoralError *coralModuleCompile(CoralDevice *device, const char *name,
                               const void *source, size_t bytes,
                               const char *const *options,
                               CoralModule **module) {
  if (CoralError *error = runtime::reportErrors(__func__, {device, module},
                                                [] { return Status(); }))
    return error;
  CoralCompilation *compilation = nullptr;
  std::string target = getTargetForChip(coralDeviceInfo(device)->target);
  CoralError *error =
      coralCompile(target.c_str(), name, source, bytes, options, &compilation);
  if (!error)
    error = coralModuleLoad(device, compilation->bytes.data(),
                            compilation->bytes.size(), module);
  coralCompilationRelease(compilation);
  return error;
}
