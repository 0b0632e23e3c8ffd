//===- Glslang.cpp - GLSL to SPIR-V, with glslang -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// This drives glslang's parser itself, below TShader, for three things that
// TShader cannot do. Its messages have columns. It can add built-in overloads.
// And it parses only the built-ins that the shader names, found by a first run
// of the preprocessor, where TShader spends a quarter of a second on those of
// every stage.
//
//===----------------------------------------------------------------------===//

#include "Glslang.h"

#include "Declarations.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/thread.h"

#include <glslang/MachineIndependent/Initialize.h>
#include <glslang/MachineIndependent/ParseHelper.h>
#include <glslang/MachineIndependent/ScanContext.h>
#include <glslang/MachineIndependent/preprocessor/PpContext.h>
#include <glslang/MachineIndependent/preprocessor/PpTokens.h>
#include <glslang/Public/ResourceLimits.h>
#include <glslang/SPIRV/GlslangToSpv.h>

#include <cstdarg>

using namespace coral::glsl;
using namespace glslang;
using llvm::StringRef;

namespace {

struct Language {
  int version = 0;
  EProfile profile = ENoProfile;
  SpvVersion target;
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

class Includer : public TShader::Includer {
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
class Parser : public TParseContext {
public:
  enum Purpose { Survey, Builtins, Shader };

  Parser(Job &job, Purpose purpose, TSymbolTable &symbols, TIntermediate &tree,
         TInfoSink &sink);

  /// Parses `text` into a new level of the symbol table.
  bool parseBuiltins(StringRef text);
  /// Fills in the job's vocabulary.
  void survey();
  bool parseShader();

#define CORAL_GLSL_REPORTER(name, isError)                                     \
  void name(const TSourceLoc &loc, const char *reason, const char *token,      \
            const char *format, ...) override {                                \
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
  void withShader(llvm::function_ref<void(TInputScanner &)> read);
  void report(bool isError, const TSourceLoc &loc, StringRef reason,
              StringRef token, const char *format, va_list arguments);
  std::string suggest(StringRef reason, StringRef name);

  Job &job;
  Purpose purpose;
  Includer includer;
  TPpContext preprocessor;
  TScanContext scanner;
};

/// Finds a node that lies too deep, without going any deeper itself.
class DepthChecker : public TIntermTraverser {
public:
  bool visitBinary(TVisit, TIntermBinary *node) override { return check(node); }
  bool visitUnary(TVisit, TIntermUnary *node) override { return check(node); }
  bool visitSelection(TVisit, TIntermSelection *node) override {
    return check(node);
  }
  bool visitAggregate(TVisit, TIntermAggregate *node) override {
    return check(node);
  }

  TIntermNode *tooDeep = nullptr;

private:
  bool check(TIntermNode *node) {
    if (depth > limits::depth && !tooDeep)
      tooDeep = node;
    return !tooDeep;
  }
};

} // namespace

static Message locate(Message message, const TSourceLoc &loc) {
  if (loc.getFilename() && loc.line > 0) {
    message.file = loc.getFilename();
    message.line = loc.line;
    message.column = std::max(loc.column, 0);
  }
  return message;
}

static std::string exceeds(const llvm::Twine &what, size_t limit,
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
  if (file.name.empty())
    return refuse("cannot find the file; name its folder with -I");
  if (depth > limits::includeDepth)
    return refuse(tooDeep);
  if (++count > limits::includes)
    return refuse(tooMany);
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

  char details[1024];
  std::vsnprintf(details, sizeof details, format, arguments);
  std::string text = token.empty() ? "" : ("'" + token + "':").str();
  for (StringRef part : {reason.trim(), StringRef(details).trim()})
    if (!part.empty())
      text += (text.empty() ? "" : " ") + part.str();
  job.report(locate({.isError = isError,
                     .text = text + suggest(reason, token),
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

//===----------------------------------------------------------------------===//
// The steps of a job
//===----------------------------------------------------------------------===//

static bool chooseLanguage(Job &job) {
  Language &language = job.language;
  const char *text = job.file.text.data();
  size_t length = job.file.text.size();
  TInputScanner(1, &text, &length)
      .scanVersion(language.version, language.profile,
                   language.isVersionMisplaced);
  if (language.version == 0)
    language.version = 450;
  bool isEmbedded = language.profile == EEsProfile;
  if (!isEmbedded)
    language.profile = ECoreProfile;
  language.target.spv = EShTargetSpv_1_5;
  language.target.vulkan = EShTargetVulkan_1_2;
  language.target.vulkanGlsl = 100;

  if (isEmbedded
          ? llvm::is_contained({310, 320}, language.version)
          : llvm::is_contained({420, 430, 440, 450, 460}, language.version))
    return true;
  StringRef before = job.file.text.split("#version").first;
  job.report(
      {true,
       "a compute shader needs '#version' 420 to 460, or 310 es or 320 es",
       job.file.name.str(), unsigned(before.count('\n') + 1), 1});
  return false;
}

static void initialise(TIntermediate &tree, const Job &job) {
  tree.setSource(EShSourceGlsl);
  tree.setSpv(job.language.target);
  tree.setEntryPointName("main");
  tree.setSourceFile(job.file.name.str().c_str());
}

static bool survey(Job &job) {
  TSymbolTable symbols;
  TIntermediate tree(EShLangCompute, job.language.version,
                     job.language.profile);
  initialise(tree, job);
  TInfoSink ignored;
  Parser(job, Parser::Survey, symbols, tree, ignored).survey();
  return job.errors == 0;
}

/// Fills the three levels that glslang expects below a shader's: what all
/// stages have, what this stage has, and what depends on the implementation's
/// limits.
static bool declareBuiltins(Job &job, TSymbolTable &symbols) {
  auto [version, profile, target, misplaced] = job.language;
  auto parse = [&](const std::string &text) {
    TIntermediate tree(EShLangCompute, version, profile);
    tree.setSource(EShSourceGlsl);
    TInfoSink sink;
    return Parser(job, Parser::Builtins, symbols, tree, sink)
        .parseBuiltins(text);
  };
  auto prune = [&](const TString &text) {
    return pruneDeclarations({text.data(), text.size()}, job.vocabulary,
                             job.builtinNames);
  };

  TBuiltIns general, limited;
  general.initialize(version, profile, target);
  std::string extensions =
      profile == EEsProfile ? "" : declareExtensions(job.vocabulary);
  if (!parse(prune(general.getCommonString()) + extensions) ||
      !parse(prune(general.getStageString(EShLangCompute))))
    return false;
  general.identifyBuiltIns(version, profile, target, EShLangCompute, symbols);
  if (profile == EEsProfile)
    symbols.setNoBuiltInRedeclarations();

  const TBuiltInResource &resources = *GetDefaultResources();
  limited.initialize(resources, version, profile, target, EShLangCompute);
  if (!parse(limited.getCommonString().c_str()))
    return false;
  limited.identifyBuiltIns(version, profile, target, EShLangCompute, symbols,
                           resources);
  return true;
}

static bool check(Job &job, TIntermediate &tree) {
  DepthChecker checker;
  tree.getTreeRoot()->traverse(&checker);
  if (checker.tooDeep) {
    job.report(
        locate({true, exceeds("this nests", limits::depth, "levels deep")},
               checker.tooDeep->getLoc()));
    return false;
  }
  TInfoSink sink;
  tree.postProcess(tree.getTreeRoot(), EShLangCompute);
  tree.finalCheck(sink, /*keepUncalled=*/false);
  job.drain(sink);
  return job.errors == 0;
}

static void generate(Job &job, const TIntermediate &tree) {
  SpvOptions options;
  options.generateDebugInfo = true;
  spv::SpvBuildLogger logger;
  GlslangToSpv(tree, job.result.words, &logger, &options);
  std::string log = logger.getAllMessages();
  for (StringRef line : llvm::split(log, '\n'))
    if (line.consume_front("error: ") || line.starts_with("Missing"))
      job.report({true, line.str()});
}

static void run(Job &job) {
  if (!chooseLanguage(job) || !survey(job))
    return;
  TSymbolTable symbols;
  TIntermediate tree(EShLangCompute, job.language.version,
                     job.language.profile);
  initialise(tree, job);
  TInfoSink sink;
  if (declareBuiltins(job, symbols) &&
      Parser(job, Parser::Shader, symbols, tree, sink).parseShader() &&
      check(job, tree))
    generate(job, tree);
}

Translation coral::glsl::translate(File file, StringRef preamble,
                                   IncludeFinder find) {
  [[maybe_unused]] static const bool isReady = InitializeProcess();
  Job job{file,
          "#extension GL_GOOGLE_include_directive : enable\n" + preamble.str(),
          find};
  // glslang recurses once for each level of the tree.
  constexpr std::optional<unsigned> stackBytes = 512 << 20;
  llvm::thread(stackBytes, [&] {
    TPoolAllocator pool;
    SetThreadPoolAllocator(&pool);
    run(job);
  }).join();
  if (job.errors)
    job.result.words.clear();
  return std::move(job.result);
}
