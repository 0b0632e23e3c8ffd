//===- FuzzPTX.cpp - Fuzzes the PTX importer ------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Most mutations put a word, an operand or a line of the text in the place of
// another, so that they get past the parser.

#include "coral/Import/PTX/Import.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Verifier.h"

#include <random>

extern "C" size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t maxSize);

using namespace coral::ptx;
using namespace llvm;

/// The longest run around a random place that has none of the `ends`.
static StringRef pickRun(StringRef text, StringRef ends,
                         std::minstd_rand &random) {
  size_t at = random() % text.size();
  return text.slice(text.find_last_of(ends, at) + 1,
                    text.find_first_of(ends, at));
}

static constexpr StringRef modifiers[] = {
    ".b8",     ".s16",    ".u32",   ".s64",   ".b128", ".f16",
    ".f16x2",  ".bf16",   ".f32",   ".f64",   ".pred", ".v2",
    ".v4",     ".v8",     ".sat",   ".ftz",   ".rz",   ".param",
    ".shared", ".global", ".local", ".const", ".reg",  ".acquire.gpu"};

/// Returns a part of the text, and what is to replace it.
static std::pair<StringRef, std::string> chooseEdit(StringRef text,
                                                    std::minstd_rand &random) {
  static constexpr StringRef ends[] = {" \t\n.,;()[]{}", " \t\n,;", ",;\n",
                                       "\n"};
  StringRef kind = ends[random() % std::size(ends)];
  StringRef line = pickRun(text, "\n", random);
  switch (random() % 6) {
  case 0:
    return {line, ""};
  case 1:
    return {line.take_front(0), pickRun(text, "\n", random).str() + "\n"};
  case 2: {
    StringRef word = pickRun(text, ends[0], random);
    StringRef modifier = modifiers[random() % std::size(modifiers)];
    return {word, random() % 2 ? (word + modifier).str()
                               : modifier.drop_front().str()};
  }
  default:
    return {pickRun(text, kind, random), pickRun(text, kind, random).str()};
  }
}

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size,
                                          size_t maxSize, unsigned seed) {
  std::minstd_rand random(seed);
  if (size == 0 || random() % 4 == 0)
    return LLVMFuzzerMutate(data, size, maxSize);
  std::string text(data, data + size);
  auto [part, replacement] = chooseEdit(text, random);
  text.replace(part.data() - text.data(), part.size(), replacement);
  size = std::min(text.size(), maxSize);
  std::copy_n(text.begin(), size, data);
  return size;
}

/// Aborts unless the importer gives valid IR, or an error that has a place.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  StringRef text = toStringRef(ArrayRef(data, size));
  LLVMContext context;
  Diagnostic error;
  std::optional<Program> program = parseProgram(text, error);
  std::unique_ptr<Module> module =
      program ? importProgram(*program, "input", "", context, error) : nullptr;
  if (module) {
    expandNVIDIAOperations(*module);
    if (verifyModule(*module, &errs()))
      report_fatal_error("the input was accepted, but its IR is invalid");
  } else if (error.message.empty() || !error.location.line ||
             !error.location.column ||
             error.location.line > text.count('\n') + 1) {
    report_fatal_error("the error has no place: " + Twine(error.message));
  }
  return 0;
}
