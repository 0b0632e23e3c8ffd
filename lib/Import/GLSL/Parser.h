//===- Parser.h - glslang's parser, with our messages ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_LIB_IMPORT_GLSL_PARSER_H
#define CORAL_LIB_IMPORT_GLSL_PARSER_H

#include "Declarations.h"
#include "Glslang.h"

#include <glslang/MachineIndependent/ParseHelper.h>
#include <glslang/MachineIndependent/ScanContext.h>
#include <glslang/MachineIndependent/preprocessor/PpContext.h>

#include <cstdarg>

namespace coral::glsl {

struct Language {
  int version = 0;
  EProfile profile = ENoProfile;
  glslang::SpvVersion target;
  bool isVersionMisplaced = false;
};

/// What the runs of the parser over one shader share.
struct Job {
  File file;
  std::string preamble;
  IncludeFinder find;
  Language language;
  Vocabulary vocabulary;
  llvm::StringSet<> builtinNames;
  Translation result;
  size_t errors = 0;

  void report(Message message) {
    errors += message.isError;
    result.messages.push_back(std::move(message));
  }
  /// Takes the messages that glslang wrote without going through the parser.
  void drain(TInfoSink &sink);
};

class Includer : public glslang::TShader::Includer {
public:
  explicit Includer(IncludeFinder find) : find(find) {}

  IncludeResult *includeLocal(const char *name, const char *includer,
                              size_t depth) override {
    return include(find(name, includer, /*isLocal=*/true), depth);
  }
  IncludeResult *includeSystem(const char *name, const char *includer,
                               size_t depth) override {
    return include(find(name, includer, /*isLocal=*/false), depth);
  }
  void releaseInclude(IncludeResult *result) override { delete result; }

private:
  IncludeResult *include(File file, size_t depth);

  IncludeFinder find;
  llvm::StringSet<> includedOnce;
  size_t count = 0;
};

/// A parser with its preprocessor, which reports to a job.
class Parser : public glslang::TParseContext {
public:
  enum Purpose { Survey, Builtins, Shader };

  Parser(Job &job, Purpose purpose, glslang::TSymbolTable &symbols,
         glslang::TIntermediate &tree, TInfoSink &sink);

  /// Parses `text` into a new level of the symbol table.
  bool parseBuiltins(llvm::StringRef text);
  /// Fills in the job's vocabulary.
  void survey();
  bool parseShader();

#define CORAL_GLSL_REPORTER(name, isError)                                     \
  void name(const glslang::TSourceLoc &loc, const char *reason,                \
            const char *token, const char *format, ...) override {             \
    va_list arguments;                                                         \
    va_start(arguments, format);                                               \
    report(isError, loc, reason, token, format, arguments);                    \
    va_end(arguments);                                                         \
  }
  CORAL_GLSL_REPORTER(error, true)
  CORAL_GLSL_REPORTER(ppError, true)
  CORAL_GLSL_REPORTER(warn, false)
  CORAL_GLSL_REPORTER(ppWarn, false)
#undef CORAL_GLSL_REPORTER

private:
  void withShader(llvm::function_ref<void(glslang::TInputScanner &)> read);
  void report(bool isError, const glslang::TSourceLoc &loc,
              llvm::StringRef reason, llvm::StringRef token, const char *format,
              va_list arguments);
  std::string suggest(llvm::StringRef reason, llvm::StringRef name);

  Job &job;
  Purpose purpose;
  Includer includer;
  glslang::TPpContext preprocessor;
  glslang::TScanContext scanner;
};

/// `message`, at a place in the shader.
Message locate(Message message, const glslang::TSourceLoc &loc);
/// "`what` more than `limit` `unit`, which is the limit"
std::string exceeds(const llvm::Twine &what, size_t limit,
                    llvm::StringRef unit);

} // namespace coral::glsl

#endif // CORAL_LIB_IMPORT_GLSL_PARSER_H
