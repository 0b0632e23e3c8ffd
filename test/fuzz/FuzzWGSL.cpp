//===- FuzzWGSL.cpp - Fuzzes the WGSL importer ----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A change of bytes seldom gets past the parser, so most mutations here put a
// like token or a bracketed run of tokens in the place of another.

#include "FuzzSupport.h"

#include "Sema/Builtins.h"
#include "Syntax/Lexer.h"

#include "coral/Import/WGSL/Import.h"

#include <random>

extern "C" size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t maxSize);

using namespace coral::wgsl;

static constexpr StringRef types[] = {"bool",          "i32",
                                      "u32",           "i64",
                                      "u64",           "f16",
                                      "f32",           "f64",
                                      "vec2",          "vec3u",
                                      "vec4<f64>",     "mat2x2",
                                      "mat3x2f",       "array",
                                      "array<u32>",    "array<vec3f, 70>",
                                      "atomic<u32>",   "ptr<function, u32>",
                                      "bitcast<u32>",  "sampler",
                                      "buffer",        "buffer<64>",
                                      "atomic<vec2u>", "Complex64",
                                      "Su3Matrix"};
static constexpr StringRef values[] = {"0",
                                       "1",
                                       "-1",
                                       "33u",
                                       "0.1",
                                       "1e38",
                                       "2.5lf",
                                       "1h",
                                       "true",
                                       "2147483647i",
                                       "0xffffffff",
                                       "65",
                                       "0x7fffffffffffffff",
                                       "3lu",
                                       "vec2(1, 2)",
                                       "vec3(0.5)",
                                       "array(1, 2)",
                                       "mat2x2(1, 2, 3, 4)"};
static constexpr StringRef operators[] = {
    "+", "-", "*",  "/",  "%",  "<<", ">>", "&",
    "|", "^", "==", "<=", "&&", "||", "=",  "+="};
static constexpr StringRef keywords[] = {"let",      "var",   "const",
                                         "override", "break", "continue",
                                         "return",   "if",    "while"};

/// The text from `tokens[first]` to the end of its operand or its statement.
static StringRef takeRun(ArrayRef<Token> tokens, size_t first,
                         bool isStatement) {
  size_t last = first;
  for (int depth = 0; last + 1 < tokens.size(); ++last) {
    Tok kind = tokens[last].kind, next = tokens[last + 1].kind;
    depth += llvm::is_contained(
        {Tok::LeftParen, Tok::LeftBracket, Tok::LeftBrace, Tok::TemplateStart},
        kind);
    depth -= llvm::is_contained(
        {Tok::RightParen, Tok::RightBracket, Tok::RightBrace, Tok::TemplateEnd},
        kind);
    bool goesOn =
        isStatement ? kind != Tok::Semicolon && kind != Tok::RightBrace
                    : kind == Tok::Period ||
                          llvm::is_contained({Tok::LeftParen, Tok::LeftBracket,
                                              Tok::Period, Tok::TemplateStart},
                                             next);
    if (depth <= 0 && !goesOn)
      break;
  }
  const char *begin = tokens[first].text.begin();
  return {begin, size_t(tokens[last].text.end() - begin)};
}

/// Returns a part of the text, and what is to replace it.
static std::pair<StringRef, std::string> chooseEdit(ArrayRef<Token> tokens,
                                                    std::minstd_rand &random) {
  auto pick = [&](ArrayRef<StringRef> list) {
    return list[random() % list.size()].str();
  };
  auto find = [&](std::initializer_list<Tok> kinds) {
    size_t i = random() % (tokens.size() - 1);
    while (i + 2 < tokens.size() && !llvm::is_contained(kinds, tokens[i].kind))
      ++i;
    return i;
  };
  auto name = [&] { return tokens[find({Tok::Identifier})].text; };
  auto operand = [&] {
    return takeRun(tokens, find({Tok::Identifier, Tok::Number}), false);
  };
  auto statement = [&] {
    return takeRun(tokens, find({Tok::Semicolon, Tok::LeftBrace}) + 1, true);
  };
  switch (random() % 11) {
  case 0:
    return {name(), name().str()};
  case 1:
    return {name(), pick(types)};
  case 2:
    return {tokens[std::max<size_t>(find({Tok::LeftParen}), 1) - 1].text,
            pick(builtinNames())};
  case 3:
    return {operand(), pick(values)};
  case 4:
    return {operand(), operand().str()};
  case 5:
    return {operand(),
            "(" + operand().str() + pick(operators) + operand().str() + ")"};
  case 6: {
    StringRef inner = operand();
    return {inner, pick(random() % 2 ? builtinNames() : ArrayRef(types)) + "(" +
                       inner.str() + ")"};
  }
  case 7:
    return {tokens[find({Tok::Plus, Tok::Star, Tok::Less, Tok::Equal})].text,
            pick(operators)};
  case 8:
    return {tokens[find({Tok::KwLet, Tok::KwVar, Tok::KwConst, Tok::KwIf,
                         Tok::KwBreak, Tok::KwReturn})]
                .text,
            pick(keywords)};
  case 9:
    return {statement().take_front(0), statement().str()};
  default:
    return {statement(), ""};
  }
}

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size,
                                          size_t maxSize, unsigned seed) {
  std::minstd_rand random(seed);
  std::string text(data, data + size);
  Diagnostics ignored(/*strict=*/false);
  std::vector<Token> tokens = tokenize(text, ignored);
  if (tokens.size() < 2 || random() % 8 == 0)
    return LLVMFuzzerMutate(data, size, maxSize);
  auto [part, replacement] = chooseEdit(tokens, random);
  text.replace(part.data() - text.data(), part.size(), replacement);
  size = std::min(text.size(), maxSize);
  std::copy_n(text.begin(), size, data);
  return size;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  coral::fuzzImporter(coral::importWGSL, {data, size});
  return 0;
}
