//===- CompileOptions.cpp - The options that say how to compile -----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "CompileOptions.h"

namespace coral::tools {

using Definition = ImportOptions::Definition;

static Status takeDefinition(std::string_view text,
                             std::optional<std::string_view> fallback,
                             std::vector<Definition> &definitions) {
  size_t equals = text.find('=');
  if (text.empty() || equals == 0 || (equals == text.npos && !fallback))
    return usageFailure("expected NAME=VALUE");
  definitions.emplace_back(text.substr(0, equals),
                           equals == text.npos ? *fallback
                                               : text.substr(equals + 1));
  return {};
}

static CommandLine::Handler appendTo(std::vector<std::string> &list) {
  return [&list](std::string_view text) {
    list.emplace_back(text);
    return Status();
  };
}

void addOutputOptions(CommandLine &line, CompileOptions &options) {
  line.addChoice("--emit", "what to write; default: binary", options.emit,
                 {{"binary", EmitKind::Binary},
                  {"asm", EmitKind::Assembly},
                  {"llvm", EmitKind::LLVM},
                  {"mlir", EmitKind::MLIR},
                  {"ptx", EmitKind::PTX}});
  line.addString("--entry", "NAME", "keep only this entry point",
                 options.import.entry);
}

void addCompileOptions(CommandLine &line, CompileOptions &options) {
  line.addHeading("Source (FILE may be '-', for standard input)");
  line.addChoice("--language",
                 "default: by the extension, or else by the contents",
                 options.language,
                 {{"wgsl", Language::WGSL},
                  {"glsl", Language::GLSL},
                  {"spirv", Language::SPIRV},
                  {"llvm", Language::LLVM},
                  {"mlir", Language::MLIR},
                  {"ptx", Language::PTX}});
  line.add(
      "--override", "NAME=VALUE", "set an override or specialisation constant",
      [&](std::string_view text) {
        return takeDefinition(text, std::nullopt, options.import.overrides);
      });
  line.add("-D", "NAME[=VALUE]", "define a GLSL macro",
           [&](std::string_view text) {
             return takeDefinition(text, "1", options.import.defines);
           });
  line.add("-I", "FOLDER", "search there for #include",
           appendTo(options.import.includeDirs));
  line.addFlag("--strict",
               "refuse all that the language's specification forbids",
               options.import.strict);

  line.addHeading("Code");
  line.addChoice("--fma", "where a*b+c is rounded once; default: auto",
                 options.fma,
                 {{"auto", FmaMode::Auto},
                  {"fused", FmaMode::Fused},
                  {"separate", FmaMode::Separate}});
  line.addChoice("--f64", "df64 computes on pairs of f32; default: native",
                 options.f64,
                 {{"native", F64Mode::Native},
                  {"df64", F64Mode::DF64},
                  {"auto", F64Mode::Auto}});
  line.addChoice(
      "--f32", "precise gives the same bits everywhere; default: fast",
      options.f32, {{"fast", F32Mode::Fast}, {"precise", F32Mode::Precise}});
  line.addChoice("--bounds", "none trusts every index; default: check",
                 options.boundsChecks, {{"check", true}, {"none", false}});
  line.addChoice("-O", "the optimisation level; default: 3", options.optLevel,
                 {{"0", 0}, {"1", 1}, {"2", 2}, {"3", 3}});
  line.add("--switch", "NAME[=VALUE]", "a switch for debugging the compiler",
           appendTo(options.switches));
}

} // namespace coral::tools
