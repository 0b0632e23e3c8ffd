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

#include "Parser.h"
#include "coral/Import/GLSL/Stack.h"

#include "coral/Debug/Format.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/thread.h"

#include <glslang/MachineIndependent/Initialize.h>
#include <glslang/Public/ResourceLimits.h>
#include <glslang/SPIRV/GlslangToSpv.h>

#include <unordered_set>

using namespace coral::glsl;
using namespace glslang;
using llvm::StringRef;

namespace {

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

/// glslang gives `&&` and `||` a branch even in a specialisation constant,
/// where there can be none. Their operands have no effects there, so `&` and
/// `|` do.
class ShortCircuitRemover : public TIntermTraverser {
public:
  bool visitBinary(TVisit, TIntermBinary *node) override {
    if (node->getQualifier().isSpecConstant() && node->getOp() == EOpLogicalAnd)
      node->setOp(EOpAnd);
    if (node->getQualifier().isSpecConstant() && node->getOp() == EOpLogicalOr)
      node->setOp(EOpInclusiveOr);
    return true;
  }
  void visitSymbol(TIntermSymbol *node) override {
    if (TIntermTyped *value = node->getConstSubtree();
        value && visited.insert(value).second)
      value->traverse(this);
  }

private:
  std::unordered_set<TIntermTyped *> visited;
};

/// glslang notes the line at operators only, so `if (x)` would count as part of
/// the statement before it. A copy of `x` is such an operator.
class ConditionLocator : public TIntermTraverser {
public:
  bool visitSelection(TVisit, TIntermSelection *node) override {
    if (TIntermTyped *copy = copyVariable(*node->getCondition()))
      node->setCondition(copy);
    return true;
  }
  /// A `switch` cannot be changed, so its parent gets a new one.
  bool visitAggregate(TVisit, TIntermAggregate *parent) override {
    for (TIntermNode *&child : parent->getSequence()) {
      TIntermSwitch *node = child ? child->getAsSwitchNode() : nullptr;
      if (auto *copy = node ? copyVariable(*node->getCondition()) : nullptr) {
        child = new TIntermSwitch(copy, node->getBody());
        child->setLoc(node->getLoc());
      }
    }
    return true;
  }

private:
  /// Null for anything else.
  static TIntermTyped *copyVariable(TIntermNode &node) {
    TIntermSymbol *variable = node.getAsSymbolNode();
    if (!variable || variable->getQualifier().isConstant())
      return nullptr;
    auto *copy = new TIntermUnary(EOpCopyObject);
    copy->setType(TType(variable->getBasicType(), EvqTemporary,
                        variable->getVectorSize()));
    copy->setOperand(variable);
    copy->setLoc(variable->getLoc());
    return copy;
  }
};

} // namespace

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
  tree.setEnhancedMsgs();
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

/// Defines `debugPrintf` and `assert` for a shader that calls them and has no
/// function or macro of that name.
static void defineDebugging(Job &job) {
  Vocabulary &vocabulary = job.vocabulary;
  auto define = [&](StringRef name, const llvm::Twine &rest) {
    if (!vocabulary.called.contains(name) || vocabulary.declared.contains(name))
      return;
    job.preamble += ("#extension GL_EXT_debug_printf : enable\n#define " +
                     name + rest + "\n")
                        .str();
    vocabulary.names.insert("debugPrintfEXT");
  };
  define("debugPrintf", " debugPrintfEXT");
  define("assert", llvm::Twine("(c) debugPrintfEXT(\"") +
                       coral::debug::assertionFormat + "\", !!(c))");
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
  if (!parse(prune(general.getCommonString()) + extensions))
    return false;
  // These stages also give some of the common functions their meanings.
  for (EShLanguage stage : {EShLangVertex, EShLangFragment})
    general.identifyBuiltIns(version, profile, target, stage, symbols);
  if (!parse(prune(general.getStageString(EShLangCompute))))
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
  ShortCircuitRemover remover;
  tree.getTreeRoot()->traverse(&remover);
  ConditionLocator locator;
  tree.getTreeRoot()->traverse(&locator);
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
  defineDebugging(job);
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
  llvm::thread(std::optional(coral::glslStackBytes), [&] {
    TPoolAllocator pool;
    SetThreadPoolAllocator(&pool);
    run(job);
  }).join();
  if (job.errors)
    job.result.words.clear();
  return std::move(job.result);
}
