//===- Parser.cpp - Declarations and statements ---------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Parser.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;

namespace coral::ptx {
namespace {

constexpr unsigned newestMajorVersion = 9;
/// No device has more memory, and sizes below it do not overflow.
constexpr uint64_t largestVariable = uint64_t(1) << 40;

class Parser : public OperandParser {
public:
  using OperandParser::OperandParser;

  Program parseProgram();
  /// Up to a brace that they did not open, or to the end.
  std::vector<Statement> parseStatements();
  void expectEnd() {
    if (token.kind != Token::End)
      failExpecting("a statement");
  }

private:
  void parseHeader(Program &program);
  void parseDeclaration(Program &program);
  void parseFile(Program &program);
  void skipSection();
  void parseOrigin();
  void parsePragmas(std::vector<Statement> &statements);
  Routine parseRoutine(bool isEntry);
  void parseDirectives(Routine &routine);
  StringRef parseSignature(Signature &signature);
  std::vector<Variable> parseParameters();
  Variable parseVariableType();
  void parseDeclarator(Variable &variable);
  std::vector<Variable> parseVariables();
  Label parseLabel();
  Instr parseInstr();

  bool isAtSpace() const {
    return token.kind == Token::Dotted && findSpace(token.text);
  }

  std::optional<Origin> origin;
};

} // namespace

//===----------------------------------------------------------------------===//
// Variables
//===----------------------------------------------------------------------===//

/// All that comes before the name.
Variable Parser::parseVariableType() {
  Variable variable;
  if (!isAtSpace()) {
    failExpecting("a state space such as '.param'");
    return variable;
  }
  variable.space = *findSpace(advance().text);
  // What follows `.ptr` describes the memory that a parameter points to.
  bool isPointer = false;
  while (token.kind == Token::Dotted) {
    Token word = advance();
    if (std::optional<DataType> type = DataType::find(word.text);
        type && !variable.type.bits) {
      variable.type = *type;
    } else if (word.text == "align") {
      uint64_t alignment = parseCount(1 << 20);
      if (!isPowerOf2_64(alignment))
        fail(word.location, "an alignment must be a power of two");
      if (!isPointer)
        variable.alignment = alignment;
    } else if (is_contained({"v2", "v4", "v8"}, word.text)) {
      variable.lanes = word.text[1] - '0';
    } else if (word.text == "ptr" || (isPointer && findSpace(word.text))) {
      isPointer = true;
    } else if (word.text == "attribute") {
      accept("(");
      fail(word.location, "'." + token.text + "' variables are not supported");
    } else if (word.text.ends_with("ref")) {
      fail(word.location,
           "'." + word.text +
               "' is not supported: Coral has no textures or surfaces");
    } else {
      fail(word.location,
           "'." + word.text + "' cannot be part of this declaration");
    }
  }
  if (!variable.type.bits)
    failExpecting("a type such as '.b32'");
  else if (variable.type.bits < 8 &&
           (variable.type.kind != DataType::Pred ||
            variable.space != Space::Reg || variable.lanes > 1))
    fail(token.location,
         "this variable cannot have type '." + variable.type.name + "'");
  return variable;
}

void Parser::parseDeclarator(Variable &variable) {
  variable.location = token.location;
  variable.name = expect(Token::Name, "a name");
  if (accept("<")) {
    variable.count = parseCount();
    expect(">");
    return;
  }
  while (accept("[")) {
    Operand size =
        token.isSymbol("]") && !variable.isArray() ? Operand() : parseOperand();
    if (size.kind != Operand::Integer || variable.dimensions.size() == deepest)
      fail(size.location, "expected the size of an array");
    variable.dimensions.push_back(size.value);
    expect("]");
  }
  if (accept("=")) {
    variable.initializer = parseOperand();
    if (variable.isArray() && variable.dimensions[0] == 0)
      variable.dimensions[0] = variable.initializer->elements.size();
  }
  if (variable.isArray() && variable.space == Space::Reg)
    fail(variable.location, "registers cannot form an array");
  if (variable.getBytes() > largestVariable)
    fail(variable.location, "'" + variable.name + "' is too large");
}

std::vector<Variable> Parser::parseVariables() {
  Variable type = parseVariableType();
  std::vector<Variable> variables;
  do
    parseDeclarator(variables.emplace_back(type));
  while (accept(","));
  expect(";");
  return variables;
}

std::vector<Variable> Parser::parseParameters() {
  std::vector<Variable> parameters;
  if (!accept("(") || accept(")"))
    return parameters;
  do {
    Variable &parameter = parameters.emplace_back(parseVariableType());
    parseDeclarator(parameter);
    if ((parameter.space != Space::Reg && parameter.space != Space::Param) ||
        parameter.count || parameter.initializer)
      fail(parameter.location, "a parameter is one '.reg' or '.param' "
                               "variable, without an initialiser");
  } while (accept(","));
  expect(")");
  return parameters;
}

/// Returns the name in its middle.
StringRef Parser::parseSignature(Signature &signature) {
  signature.results = parseParameters();
  StringRef name = expect(Token::Name, "a name");
  signature.parameters = parseParameters();
  return name;
}

//===----------------------------------------------------------------------===//
// Statements
//===----------------------------------------------------------------------===//

Instr Parser::parseInstr() {
  Instr instr{.origin = origin};
  if (accept("@")) {
    bool isNegated = accept("!");
    instr.guard = Operand{.kind = Operand::Name,
                          .location = token.location,
                          .name = expect(Token::Name, "a predicate"),
                          .isNegated = isNegated};
  }
  instr.location = token.location;
  instr.opcode = expect(Token::Name, "an instruction");
  while (token.kind == Token::Dotted)
    instr.modifiers.push_back(advance().text);
  if (instr.opcode != "call") {
    instr.operands = parseOperands(";");
    return instr;
  }
  do {
    Location location = token.location;
    instr.operands.push_back(accept("(")
                                 ? Operand{.kind = Operand::List,
                                           .location = location,
                                           .elements = parseOperands(")")}
                                 : parseOperand());
  } while (accept(","));
  expect(";");
  return instr;
}

Label Parser::parseLabel() {
  Label label{token.location, advance().text};
  expect(":");
  if (acceptDotted("callprototype")) {
    parseSignature(label.prototype.emplace());
    Routine ignored;
    parseDirectives(ignored);
    expect(";");
  } else if (acceptDotted("branchtargets") || acceptDotted("calltargets")) {
    label.targets = parseOperands(";");
    if (label.targets.empty())
      fail(label.location, "this list of targets is empty");
  }
  return label;
}

void Parser::parseOrigin() {
  unsigned file = parseCount(), line = parseCount(), column = parseCount();
  origin = {file, {line, column}};
  // The rest of the line says where this code was inlined.
  if (unsigned here = token.location.line; accept(","))
    while (token.kind != Token::End && token.location.line == here)
      advance();
}

void Parser::parsePragmas(std::vector<Statement> &statements) {
  do
    statements.emplace_back(Pragma{expect(Token::String, "a string")});
  while (accept(","));
  expect(";");
}

std::vector<Statement> Parser::parseStatements() {
  std::vector<Statement> statements;
  unsigned depth = 0;
  while (token.kind != Token::End && (depth || !token.isSymbol("}"))) {
    if (token.isSymbol("{") || token.isSymbol("}")) {
      Token brace = advance();
      bool opens = brace.text == "{";
      depth += opens ? 1 : -1;
      if (depth > 16 * deepest)
        fail(brace.location, "this is nested too deeply");
      statements.emplace_back(Brace{opens});
    } else if (acceptDotted("loc")) {
      parseOrigin();
    } else if (acceptDotted("pragma")) {
      parsePragmas(statements);
    } else if (isAtSpace()) {
      for (Variable &variable : parseVariables())
        statements.emplace_back(std::move(variable));
    } else if (token.kind == Token::Name && peek().isSymbol(":")) {
      statements.emplace_back(parseLabel());
    } else if (!accept(";")) {
      statements.emplace_back(parseInstr());
    }
  }
  if (depth)
    failExpecting("'}'");
  return statements;
}

//===----------------------------------------------------------------------===//
// The module
//===----------------------------------------------------------------------===//

void Parser::parseDirectives(Routine &routine) {
  auto isDirective = [](StringRef word) {
    return word.contains("cluster") ||
           is_contained({"maxntid", "reqntid", "minnctapersm", "maxnctapersm",
                         "maxnreg", "noreturn", "abi_preserve",
                         "abi_preserve_control", "pragma"},
                        word);
  };
  while (token.kind == Token::Dotted && isDirective(token.text)) {
    if (std::vector<Statement> ignored; acceptDotted("pragma")) {
      parsePragmas(ignored);
      continue;
    }
    auto &numbers = routine.directives[advance().text];
    numbers.clear();
    if (token.kind == Token::Number)
      do
        numbers.push_back(parseCount());
      while (numbers.size() < 3 && accept(","));
  }
}

Routine Parser::parseRoutine(bool isEntry) {
  Routine routine{.location = token.location, .isEntry = isEntry};
  routine.name = parseSignature(routine.signature);
  if (isEntry && !routine.signature.results.empty())
    fail(routine.location, "a kernel cannot have results");
  parseDirectives(routine);
  if (accept("{")) {
    origin.reset();
    routine.body = parseStatements();
    expect("}");
  } else if (!accept(";") && token.kind != Token::Dotted) {
    failExpecting("'{' or ';'");
  }
  return routine;
}

void Parser::parseHeader(Program &program) {
  if (!acceptDotted("version"))
    failExpecting("'.version'");
  Location location = token.location;
  program.version = expect(Token::Number, "a version such as 8.0");
  if (unsigned major;
      program.version.split('.').first.getAsInteger(10, major) ||
      major > newestMajorVersion)
    fail(location, "PTX " + program.version +
                       " is not supported; Coral reads up to PTX " +
                       Twine(newestMajorVersion));
  if (!acceptDotted("target"))
    failExpecting("'.target'");
  do {
    location = token.location;
    StringRef word = expect(Token::Name, "a target such as sm_90");
    if (word.starts_with("sm_") || word.starts_with("compute_"))
      program.target = word;
    else if (word != "debug" && !word.starts_with("texmode_"))
      fail(location, "the target option '" + word + "' is not supported");
  } while (accept(","));
  location = token.location;
  if (acceptDotted("address_size") && parseCount() != 64)
    fail(location, "only '.address_size 64' is supported");
}

void Parser::parseFile(Program &program) {
  std::string &name = program.files[parseCount()];
  name = expect(Token::String, "a file's name");
  if (token.kind == Token::String)
    name += "/" + advance().text.str();
  while (accept(","))
    parseCount(UINT64_MAX);
}

/// Sections hold DWARF.
void Parser::skipSection() {
  while (token.kind != Token::End && !token.isSymbol("}"))
    advance();
  expect("}");
}

void Parser::parseDeclaration(Program &program) {
  bool isExtern = acceptDotted("extern");
  while (acceptDotted("visible") || acceptDotted("weak") ||
         acceptDotted("common"))
    ;
  if (bool isEntry = acceptDotted("entry"); isEntry || acceptDotted("func")) {
    program.routines.push_back(parseRoutine(isEntry));
  } else if (isAtSpace()) {
    for (Variable &variable : parseVariables()) {
      variable.isExtern = isExtern;
      program.variables.push_back(std::move(variable));
    }
  } else if (acceptDotted("alias")) {
    Alias alias{token.location, expect(Token::Name, "a name")};
    expect(",");
    alias.target = expect(Token::Name, "a function");
    expect(";");
    program.aliases.push_back(alias);
  } else {
    failExpecting("a kernel, a function or a variable");
  }
}

Program Parser::parseProgram() {
  Program program;
  parseHeader(program);
  while (token.kind != Token::End) {
    if (acceptDotted("file"))
      parseFile(program);
    else if (acceptDotted("section"))
      skipSection();
    else if (std::vector<Statement> ignored; acceptDotted("pragma"))
      parsePragmas(ignored);
    else if (!accept(";"))
      parseDeclaration(program);
  }
  return program;
}

std::optional<Program> parseProgram(StringRef text, Diagnostic &error) {
  Parser parser(text, error);
  Program program = parser.parseProgram();
  return parser.hasFailed() ? std::nullopt : std::optional(std::move(program));
}

std::optional<std::vector<Statement>> parseStatements(StringRef text,
                                                      Diagnostic &error) {
  Parser parser(text, error);
  std::vector<Statement> statements = parser.parseStatements();
  parser.expectEnd();
  return parser.hasFailed() ? std::nullopt
                            : std::optional(std::move(statements));
}

} // namespace coral::ptx
