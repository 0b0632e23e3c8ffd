//===- Parser.cpp - glslang's parser, with our messages -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Parser.h"

#include "llvm/ADT/StringExtras.h"

#include <glslang/MachineIndependent/preprocessor/PpTokens.h>
#include <glslang/Public/ResourceLimits.h>

using namespace coral::glsl;
using namespace glslang;
using llvm::StringRef;

Message coral::glsl::locate(Message message, const TSourceLoc &loc) {
  if (loc.getFilename() && loc.line > 0) {
    message.file = loc.getFilename();
    message.line = loc.line;
    message.column = std::max(loc.column, 0);
  }
  return message;
}

std::string coral::glsl::exceeds(const llvm::Twine &what, size_t limit,
                                 StringRef unit) {
  return (what + " more than " + llvm::Twine(limit) + " " + unit +
          ", which is the limit")
      .str();
}

void Job::drain(TInfoSink &sink) {
  for (StringRef line : llvm::split(sink.info.c_str(), '\n')) {
    if (line.consume_front("ERROR: ") ||
        line.consume_front("INTERNAL ERROR: ")) {
      line.consume_front("Linking compute stage: ");
      report({true, line.str()});
    } else if (!line.trim().empty() && !line.starts_with("WARNING: ") &&
               !result.messages.empty()) {
      // The rest of a message, such as a list of extensions.
      result.messages.back().text += " " + line.trim().str();
    }
  }
  sink.info.erase();
}

//===----------------------------------------------------------------------===//
// Includes
//===----------------------------------------------------------------------===//

static bool hasPragmaOnce(StringRef text) {
  return llvm::any_of(llvm::split(text, '\n'), [](StringRef line) {
    for (StringRef token : {"#", "pragma", "once"}) {
      line = line.ltrim();
      if (!line.consume_front(token))
        return false;
    }
    return true;
  });
}

Includer::IncludeResult *Includer::include(File file, size_t depth) {
  auto refuse = [](StringRef why) {
    return new IncludeResult("", why.data(), why.size(), nullptr);
  };
  static const std::string tooDeep =
      exceeds("includes nest", limits::includeDepth, "deep");
  static const std::string tooMany =
      exceeds("the shader has", limits::includes, "includes");
  if (depth > limits::includeDepth)
    return refuse(tooDeep);
  if (count >= limits::includes)
    return refuse(tooMany);
  if (file.name.empty())
    return refuse(file.text.empty() ? "no such file; name its folder with -I"
                                    : file.text);
  ++count;
  if (includedOnce.contains(file.name))
    file.text = "";
  else if (hasPragmaOnce(file.text))
    includedOnce.insert(file.name);
  return new IncludeResult(file.name.str(), file.text.data(), file.text.size(),
                           nullptr);
}

//===----------------------------------------------------------------------===//
// Parsing
//===----------------------------------------------------------------------===//

Parser::Parser(Job &job, Purpose purpose, TSymbolTable &symbols,
               TIntermediate &tree, TInfoSink &sink)
    : TParseContext(symbols, tree, purpose == Builtins, job.language.version,
                    job.language.profile, job.language.target, EShLangCompute,
                    sink, /*forwardCompatible=*/false,
                    EShMessages(EShMsgSpvRules | EShMsgVulkanRules |
                                EShMsgCascadingErrors | EShMsgEnhanced)),
      job(job), purpose(purpose), includer(job.find),
      preprocessor(*this, job.file.name.str(), includer), scanner(*this) {
  setScanContext(&scanner);
  setPpContext(&preprocessor);
  initializeExtensionBehavior();
}

/// "; did you mean ...?" for a name that is not declared, or nothing.
std::string Parser::suggest(StringRef reason, StringRef name) {
  auto isVariable = [&](StringRef other) {
    return symbolTable.find(TString(other.data(), other.size())) != nullptr;
  };
  auto isFunction = [&](StringRef other) {
    return job.builtinNames.contains(other) ||
           job.vocabulary.declared.contains(other);
  };
  bool wantsFunction = reason.starts_with("no matching overloaded");
  if (wantsFunction ? isFunction(name) : reason != "undeclared identifier")
    return "";

  std::pair<unsigned, StringRef> best{(name.size() + 4) / 3, ""};
  for (const auto *names : {&job.vocabulary.names, &job.builtinNames})
    for (StringRef other : names->keys())
      if (std::pair found{name.edit_distance(other, true, best.first), other};
          found < best &&
          (wantsFunction ? isFunction(other) : isVariable(other)))
        best = found;
  return best.second.empty() ? ""
                             : ("; did you mean '" + best.second + "'?").str();
}

/// Drops from the names of types the qualifiers that nobody wrote.
static std::string tidyTypeNames(std::string text) {
  for (auto [noise, rest] : {std::pair<StringRef, StringRef>{" temp ", " "},
                             {" global ", " "},
                             {" highp ", " "},
                             {"  ", " "},
                             {" ' ", " '"}})
    for (size_t at; (at = text.find(noise)) != std::string::npos;)
      text.replace(at, noise.size(), rest);
  return text;
}

void Parser::report(bool isError, const TSourceLoc &loc, StringRef reason,
                    StringRef token, const char *format, va_list arguments) {
  numErrors += isError;
  if (purpose == Survey || (!isError && purpose == Builtins))
    return;
  job.drain(infoSink);
  // Later errors in a line mostly follow from the first.
  const std::vector<Message> &earlier = job.result.messages;
  bool isEcho = !earlier.empty() && earlier.back().isError &&
                earlier.back().line == unsigned(loc.line);
  if (isEcho || reason == "compilation terminated" || token == "#pragma once" ||
      job.errors >= limits::errors)
    return infoSink.info.erase();

  if (token == std::string{char(PpAtomBadToken)}) {
    reason = "GLSL allows only ASCII outside comments";
    token = "";
  }

  char details[1024];
  std::vsnprintf(details, sizeof details, format, arguments);
  // Reads better than "'#include': why for header name: name".
  if (StringRef name = details; name.consume_front("for header name: "))
    return job.report(
        locate({.isError = true,
                .text = ("cannot include '" + name + "': " + reason).str(),
                .token = token.str()},
               loc));
  std::string text = token.empty() ? "" : ("'" + token + "':").str();
  for (StringRef part : {reason.trim(), StringRef(details).trim()})
    if (!part.empty())
      text += (text.empty() ? "" : " ") + part.str();
  job.report(locate({.isError = isError,
                     .text = tidyTypeNames(text) + suggest(reason, token),
                     .token = token.str()},
                    loc));
  if (job.errors == limits::errors)
    currentScanner->setEndOfInput();
}

bool Parser::parseBuiltins(StringRef text) {
  symbolTable.push();
  // The grammar wants at least one declaration.
  const char *strings[] = {text.data(), "\nint;"};
  size_t lengths[] = {text.size(), std::strlen(strings[1])};
  TInputScanner input(2, strings, lengths);
  return parseShaderStrings(preprocessor, input);
}

void Parser::withShader(llvm::function_ref<void(TInputScanner &)> read) {
  setLimits(*GetDefaultResources());
  std::string predefined, name = job.file.name.str();
  getPreamble(predefined);
  const char *strings[] = {predefined.data(), job.preamble.data(),
                           job.file.text.data(), "\nint;"};
  size_t lengths[] = {predefined.size(), job.preamble.size(),
                      job.file.text.size(), std::strlen(strings[3])};
  const char *names[] = {nullptr, nullptr, name.c_str(), nullptr};
  TInputScanner input(4, strings, lengths, names, /*b=*/2, /*f=*/1);
  symbolTable.push();
  read(input);
}

void Parser::survey() {
  withShader([&](TInputScanner &input) {
    setScanner(&input);
    preprocessor.setInput(input, /*versionWillBeError=*/false);
    Vocabulary &vocabulary = job.vocabulary;
    TPpToken token;
    // The last two tokens, if they are identifiers.
    StringRef last, beforeLast;
    int braces = 0;
    size_t count = 0;
    for (int kind; (kind = preprocessor.tokenize(token)) != EndOfInput;) {
      if (++count > limits::tokens)
        return job.report(locate(
            {true, exceeds("the shader expands to", limits::tokens, "tokens")},
            token.loc));
      braces += (kind == '{') - (kind == '}');
      if (kind == '(' && !last.empty())
        (braces || beforeLast.empty() ? vocabulary.called : vocabulary.declared)
            .insert(last);
      beforeLast = std::exchange(
          last, kind == PpAtomIdentifier
                    ? vocabulary.names.insert(token.name).first->getKey()
                    : "");
    }
  });
}

bool Parser::parseShader() {
  withShader([&](TInputScanner &input) {
    parseShaderStrings(preprocessor, input, job.language.isVersionMisplaced);
  });
  job.result.hasIntrinsics = extensionTurnedOn(E_GL_EXT_spirv_intrinsics);
  job.drain(infoSink);
  return numErrors == 0;
}
