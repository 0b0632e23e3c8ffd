//===- Resolver.cpp - Directives, attributes and entry points -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Sema/Resolver.h"

#include "Sema/Linker.h"

#include "llvm/ADT/StringExtras.h"

namespace coral::wgsl {

Stage latestStage(ArrayRef<Expr *> operands) {
  Stage stage = Stage::Const;
  for (const Expr *operand : operands)
    stage = std::max(stage, operand->stage);
  return stage;
}

std::string countOf(uint64_t count, StringRef noun) {
  return (Twine(count) + " " + noun + (count == 1 ? "" : "s")).str();
}

Resolver::Resolver(Module &module, Arena &arena, Diagnostics &diags,
                   const ImportOptions &options, BuiltinFolder foldBuiltin)
    : module(module), arena(arena), diags(diags), options(options),
      foldBuiltin(foldBuiltin), types(arena), constants(arena),
      constantDiags(&diags) {}

std::nullptr_t Resolver::fail(SMLoc loc, const Twine &message) {
  diags.error(loc, message);
  return nullptr;
}

std::vector<FunctionDecl *> Resolver::run() {
  for (const Attribute &directive : module.directives)
    checkDirective(directive);

  std::vector<FunctionDecl *> entries = selectEntryPoints();
  for (Decl *decl :
       collectUses(SmallVector<Decl *>(entries.begin(), entries.end())))
    decl->isUsed = true;
  for (Decl *decl : module.decls)
    if (!diags.isFull())
      resolveDecl(*decl);
  if (diags.hasErrors())
    return {};

  checkOverrideNames();
  for (FunctionDecl *entry : entries)
    checkBindingsAreDistinct(*entry);
  return entries;
}

std::vector<FunctionDecl *> Resolver::selectEntryPoints() {
  std::vector<FunctionDecl *> entries;
  for (Decl *decl : module.decls)
    if (auto *candidate = dyn_cast<FunctionDecl>(decl);
        candidate && candidate->isCompute())
      entries.push_back(candidate);
  llvm::sort(entries, [](const Decl *a, const Decl *b) {
    return a->loc.getPointer() < b->loc.getPointer();
  });
  if (options.entry.empty() || entries.empty() || module.hasHoles)
    return entries;

  SmallVector<std::string> names;
  for (FunctionDecl *entry : entries) {
    if (entry->name == options.entry)
      return {entry};
    names.push_back(quote(entry->name));
  }
  fail({}, "no compute entry point is named " + quote(options.entry) +
               "; the shader has " + llvm::join(names, ", "));
  return {};
}

void Resolver::checkDirective(const Attribute &directive) {
  static constexpr StringRef extensions[] = {"atomic_vec2u_min_max",
                                             "f16",
                                             "f64",
                                             "subgroups",
                                             "subgroup_size_control",
                                             "clip_distances",
                                             "dual_source_blending",
                                             "primitive_index"};
  static constexpr StringRef features[] = {
      "buffer_view",
      "linear_indexing",
      "packed_4x8_integer_dot_product",
      "pointer_composite_access",
      "readonly_and_readwrite_storage_textures",
      "subgroup_id",
      "subgroup_uniformity",
      "swizzle_assignment",
      "texture_and_sampler_let",
      "texture_formats_tier1",
      "uniform_buffer_standard_layout",
      "unrestricted_pointer_parameters",
      "immediate_address_space"};
  if (directive.name == "diagnostic")
    return checkDiagnosticFilter(directive);
  if (directive.args.empty())
    fail(directive.loc,
         quote(directive.name) + " needs the name of an extension");
  ArrayRef<StringRef> known =
      directive.name == "enable" ? ArrayRef(extensions) : ArrayRef(features);
  for (const Expr *word : directive.args) {
    StringRef name = cast<NameExpr>(word)->name;
    extensionsSeen.insert(name);
    if (name == "subgroup_size_control")
      extensionsSeen.insert("subgroups");
    if (name.contains("ray_query"))
      refuseFeature(word->loc, "ray queries", name);
    else if (!llvm::is_contained(known, name))
      fail(word->loc, "unknown extension " + quote(name) +
                          Speller(name).considerAll(known).hint());
  }
}

void Resolver::checkDiagnosticFilter(const Attribute &filter) {
  static constexpr StringRef severities[] = {"error", "warning", "info", "off"};
  static constexpr StringRef rules[] = {"derivative_uniformity",
                                        "subgroup_uniformity"};
  if (filter.args.size() != 2) {
    fail(filter.loc, "'diagnostic' takes a severity and a rule");
    return;
  }
  const auto *severity = cast<NameExpr>(filter.args[0]);
  const auto *rule = cast<NameExpr>(filter.args[1]);
  if (!llvm::is_contained(severities, severity->name))
    fail(severity->loc,
         "a severity is 'error', 'warning', 'info' or 'off', not " +
             quote(severity->name));
  // A name with a period belongs to some other compiler.
  if (!llvm::is_contained(rules, rule->name) && !rule->name.contains('.'))
    diags.warning(rule->loc, "unknown diagnostic rule " + quote(rule->name) +
                                 Speller(rule->name).considerAll(rules).hint());
}

void Resolver::checkAttributes(ArrayRef<Attribute> attributes,
                               ArrayRef<StringRef> allowed, const Twine &what) {
  static constexpr StringRef flags[] = {"compute", "must_use", "native_f64",
                                        "invariant"};
  static constexpr StringRef stageInterface[] = {"builtin", "interpolate",
                                                 "invariant", "location"};
  for (const Attribute &attribute : attributes) {
    std::string name = quote("@" + attribute.name.str());
    if (diags.isFull())
      return;
    bool isAllowed = llvm::is_contained(allowed, attribute.name);
    if (!isAllowed && llvm::is_contained(stageInterface, attribute.name))
      diags.lenient(attribute.loc, name + " has no effect on " + what);
    else if (!isAllowed)
      fail(attribute.loc,
           name + " is no attribute of " + what +
               Speller(attribute.name).considerAll(allowed).hint());
    else if (attribute.name == "diagnostic")
      checkDiagnosticFilter(attribute);
    else if (findAttribute(attributes, attribute.name) != &attribute)
      fail(attribute.loc, name + " is given twice");
    else if (llvm::is_contained(flags, attribute.name) &&
             !attribute.args.empty())
      fail(attribute.loc, name + " takes no arguments");
  }
}

std::optional<uint32_t>
Resolver::resolveAttributeValue(const Attribute &attribute, int64_t least,
                                int64_t most) {
  std::string name = quote("@" + attribute.name.str());
  if (attribute.args.size() != 1) {
    fail(attribute.loc, name + " takes one argument");
    return std::nullopt;
  }
  Expr &arg = *attribute.args.front();
  if (!resolveValue(arg) ||
      !requireStage(arg, Stage::Const, "the argument of " + name))
    return std::nullopt;
  if (arg.type->isInteger() && arg.constant->asIndex() >= least &&
      arg.constant->asIndex() <= most)
    return arg.constant->asIndex();
  fail(arg.begin(),
       name + " takes an integer from " + Twine(least) + " to " + Twine(most));
  return std::nullopt;
}

void Resolver::requireExtension(StringRef extension, SMLoc loc) {
  if (extensionsSeen.insert(extension).second)
    diags.lenient(loc, "this needs 'enable " + extension +
                           ";' at the top of the file");
}

std::nullptr_t Resolver::refuseFeature(SMLoc loc, StringRef feature,
                                       StringRef name) {
  // Its first use says it all.
  if (extensionsSeen.insert(feature).second)
    fail(loc, feature + " are not supported (" + quote(name) +
                  "); Coral compiles compute shaders that work on buffers");
  return nullptr;
}

std::nullptr_t Resolver::reportUnknown(const NameExpr &name) {
  if (diags.isFull() || module.skippedNames.contains(name.name))
    return nullptr;
  if (StringRef feature = findUnsupportedFeature(name.name); !feature.empty())
    return refuseFeature(name.loc, feature, name.name);
  std::string hint = hintAtForeignName(name.name);
  if (hint.empty()) {
    Speller speller(name.name);
    for (const Decl *decl : llvm::reverse(locals))
      speller.consider(decl->name);
    for (const Decl *decl : module.decls)
      speller.consider(decl->name);
    speller.considerAll(builtinNames()).consider("bitcast");
    considerTypeNames(speller);
    hint = speller.hint();
  }
  return fail(name.loc, "unknown name " + quote(name.name) + hint);
}

} // namespace coral::wgsl
