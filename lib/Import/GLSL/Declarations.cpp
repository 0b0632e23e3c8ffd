//===- Declarations.cpp - The built-in functions that a shader gets -------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Declarations.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <spirv/unified1/OpenCL.std.h>

using namespace coral::glsl;
using llvm::StringRef;

static StringRef getLastIdentifier(StringRef text) {
  text = text.rtrim();
  size_t start = text.size();
  while (start && (llvm::isAlnum(text[start - 1]) || text[start - 1] == '_'))
    --start;
  return text.drop_front(start);
}

std::string coral::glsl::pruneDeclarations(StringRef declarations,
                                           const Vocabulary &vocabulary,
                                           llvm::StringSet<> &allNames) {
  std::string kept;
  for (StringRef statement : llvm::split(declarations, ';')) {
    statement = statement.trim();
    bool isPrototype = statement.ends_with(")") && !statement.contains('=');
    StringRef name =
        getLastIdentifier(statement.split(isPrototype ? '(' : '=').first);
    allNames.insert(name);
    if (!statement.empty() && (!isPrototype || vocabulary.names.contains(name)))
      kept.append(statement).append(";\n");
  }
  return kept;
}

/// glslang ties a name to its operation, so new overloads need no more than
/// prototypes.
static constexpr struct {
  const char *name;
  unsigned arity = 1;
} floatOnly[] = {{"radians"}, {"degrees"}, {"sin"},   {"cos"},     {"tan"},
                 {"asin"},    {"acos"},    {"atan"},  {"atan", 2}, {"sinh"},
                 {"cosh"},    {"tanh"},    {"asinh"}, {"acosh"},   {"atanh"},
                 {"pow", 2},  {"exp"},     {"log"},   {"exp2"},    {"log2"}};

static constexpr struct {
  const char *name;
  OpenCLLIB::Entrypoints instruction;
  unsigned arity = 1;
} additions[] = {{"expm1", OpenCLLIB::Expm1},   {"log1p", OpenCLLIB::Log1p},
                 {"log10", OpenCLLIB::Log10},   {"cbrt", OpenCLLIB::Cbrt},
                 {"erf", OpenCLLIB::Erf},       {"erfc", OpenCLLIB::Erfc},
                 {"lgamma", OpenCLLIB::Lgamma}, {"hypot", OpenCLLIB::Hypot, 2},
                 {"fmod", OpenCLLIB::Fmod, 2}};

static std::string getPrototype(StringRef type, StringRef name,
                                unsigned arity) {
  return llvm::formatv("{0} {1}({2});\n", type, name,
                       llvm::join(std::vector(arity, type), ", "));
}

std::string coral::glsl::declareExtensions(const Vocabulary &vocabulary) {
  std::string text = "#extension GL_EXT_spirv_intrinsics : enable\n";
  for (auto [name, arity] : floatOnly)
    if (vocabulary.names.contains(name))
      for (StringRef type : {"double", "dvec2", "dvec3", "dvec4"})
        text += getPrototype(type, name, arity);

  for (auto [name, instruction, arity] : additions) {
    if (!vocabulary.called.contains(name) || vocabulary.declared.contains(name))
      continue;
    for (StringRef type :
         {"float", "vec2", "vec3", "vec4", "double", "dvec2", "dvec3", "dvec4"})
      text +=
          llvm::formatv("spirv_instruction(set = \"OpenCL.std\", id = {0}) {1}",
                        int(instruction), getPrototype(type, name, arity));
  }
  return text;
}
