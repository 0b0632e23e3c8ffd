//===- ParseOperands.cpp - Operands and constant expressions --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Parser.h"

#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"

#include <bit>

using namespace llvm;

namespace coral::ptx {

Token OperandParser::advance() {
  Token taken = token;
  if (!failed)
    token = lexer.next();
  if (token.kind == Token::Invalid)
    fail(token.location, token.text);
  return taken;
}

void OperandParser::fail(Location location, const Twine &message) {
  if (!std::exchange(failed, true))
    error = {location, message.str()};
  token.kind = Token::End;
}

void OperandParser::failExpecting(const Twine &what) {
  std::string found = token.kind == Token::End ? "the end of the text"
                      : token.kind == Token::String
                          ? "a string"
                          : (token.kind == Token::Dotted ? "'." : "'") +
                                token.text.take_front(60).str() + "'";
  fail(token.location, "expected " + what + ", but found " + found);
}

bool OperandParser::accept(StringRef symbol) {
  return token.isSymbol(symbol) && (advance(), true);
}

bool OperandParser::acceptDotted(StringRef word) {
  return token.kind == Token::Dotted && token.text == word && (advance(), true);
}

void OperandParser::expect(StringRef symbol) {
  if (!accept(symbol))
    failExpecting("'" + symbol + "'");
}

StringRef OperandParser::expect(Token::Kind kind, StringRef what) {
  if (token.kind != kind)
    failExpecting(what);
  return advance().text;
}

uint64_t OperandParser::parseCount(uint64_t most) {
  Term number = parseNumber();
  if (number.kind != Operand::Integer || number.value > most)
    fail(number.location, "expected an integer of at most " + Twine(most));
  return failed ? 0 : number.value;
}

OperandParser::Term OperandParser::parseNumber() {
  Term term{{.location = token.location}};
  StringRef text = expect(Token::Number, "a number"), digits = text;
  bool isValid;
  if (digits.consume_front_insensitive("0f")) {
    term.kind = Operand::Single;
    isValid = digits.size() == 8 && !digits.getAsInteger(16, term.value);
  } else if (digits.consume_front_insensitive("0d")) {
    term.kind = Operand::Double;
    isValid = digits.size() == 16 && !digits.getAsInteger(16, term.value);
  } else if (!text.starts_with_insensitive("0x") &&
             text.find_first_of(".eE") != StringRef::npos) {
    double number = 0;
    term.kind = Operand::Double;
    isValid = to_float(text, number);
    term.value = std::bit_cast<uint64_t>(number);
  } else {
    term.isUnsigned = digits.consume_back("U");
    isValid = !digits.getAsInteger(0, term.value);
    term.isUnsigned |= term.value > INT64_MAX;
  }
  if (!isValid)
    fail(term.location,
         "'" + text.take_front(60) + "' is not a number that PTX can hold");
  return term;
}

OperandParser::Term OperandParser::parseName(unsigned depth) {
  Token name = advance();
  Term term{
      {.kind = Operand::Name, .location = name.location, .name = name.text}};
  if (name.text == "WARP_SZ")
    return {{.location = name.location, .value = 32}};
  if (name.text == "_") {
    term.kind = Operand::Sink;
  } else if (name.text == "generic" && accept("(")) {
    term = parseExpression(depth + 1);
    term.isGeneric = true;
    expect(")");
  } else if (token.kind == Token::Dotted) {
    term.component = advance().text;
  }
  return term;
}

static double getDouble(const Operand &constant) {
  return constant.kind == Operand::Single
             ? std::bit_cast<float>(uint32_t(constant.value))
             : std::bit_cast<double>(constant.value);
}

static bool isFloat(const Operand &operand) {
  return operand.kind == Operand::Single || operand.kind == Operand::Double;
}

OperandParser::Term OperandParser::parseUnary(unsigned depth) {
  Token first = token;
  if (depth > deepest)
    fail(first.location, "this is nested too deeply");
  if (token.kind == Token::Name)
    return parseName(depth);
  if (token.kind == Token::Number) {
    Term number = parseNumber();
    if (!accept("("))
      return number;
    Term whole = parseExpression(depth + 1);
    expect(")");
    unsigned shift = std::countr_zero(number.value) & 56;
    if (number.value != uint64_t(0xff) << shift)
      fail(first.location, "a mask must pick one byte");
    if (whole.kind == Operand::Name)
      whole.byte = shift / 8;
    else
      whole.value = whole.value >> shift & 0xff;
    return whole;
  }
  if (accept("(")) {
    bool toUnsigned = acceptDotted("u64"),
         isCast = toUnsigned || acceptDotted("s64");
    if (isCast)
      expect(")");
    Term term = isCast ? parseUnary(depth + 1) : parseExpression(depth + 1);
    if (isCast)
      term.isUnsigned = toUnsigned;
    else
      expect(")");
    return term;
  }
  if (!accept("-") && !accept("+") && !accept("!") && !accept("~")) {
    failExpecting("an operand");
    return {};
  }

  Term term = parseUnary(depth + 1);
  term.location = first.location;
  char op = first.text[0];
  if (term.kind == Operand::Name && op == '!')
    term.isNegated = !term.isNegated;
  else if (isFloat(term) && (op == '-' || op == '+'))
    term.value ^= uint64_t(op == '-')
                  << (term.kind == Operand::Single ? 31 : 63);
  else if (term.kind != Operand::Integer)
    fail(first.location, "'" + first.text + "' needs a constant");
  else if (op != '+')
    term.value = op == '-'   ? -term.value
                 : op == '~' ? ~term.value
                             : !term.value;
  term.isUnsigned = op == '~' || (term.isUnsigned && op != '!');
  return term;
}

/// Zero for what is no binary operator.
static unsigned getPrecedence(const Token &token) {
  if (token.kind != Token::Symbol)
    return 0;
  return StringSwitch<unsigned>(token.text)
      .Cases({"*", "/", "%"}, 10)
      .Cases({"+", "-"}, 9)
      .Cases({"<<", ">>"}, 8)
      .Cases({"<", ">", "<=", ">="}, 7)
      .Cases({"==", "!="}, 6)
      .Case("&", 5)
      .Case("^", 4)
      .Case("|", 3)
      .Case("&&", 2)
      .Case("||", 1)
      .Default(0);
}

template <typename T>
static std::optional<bool> foldRelation(StringRef op, T a, T b) {
  return StringSwitch<std::optional<bool>>(op)
      .Case("<", a < b)
      .Case(">", a > b)
      .Case("<=", a <= b)
      .Case(">=", a >= b)
      .Case("==", a == b)
      .Case("!=", a != b)
      .Default(std::nullopt);
}

OperandParser::Term OperandParser::fold(Token op, Term left,
                                        const Term &right) {
  StringRef name = op.text;
  uint64_t a = left.value, b = right.value;
  auto truth = [&](bool value) {
    return Term{{.location = left.location, .value = value}};
  };
  if (left.kind == Operand::Name && right.kind == Operand::Integer &&
      (name == "+" || name == "-")) {
    left.value = name == "+" ? a + b : a - b;
    return left;
  }
  if (isFloat(left) && isFloat(right)) {
    double x = getDouble(left), y = getDouble(right);
    if (std::optional<bool> holds = foldRelation(name, x, y))
      return truth(*holds);
    if (getPrecedence(op) >= 9 && name != "%") {
      left.kind = Operand::Double;
      left.value = std::bit_cast<uint64_t>(name == "+"   ? x + y
                                           : name == "-" ? x - y
                                           : name == "*" ? x * y
                                                         : x / y);
      return left;
    }
  }
  if (left.kind != Operand::Integer || right.kind != Operand::Integer) {
    fail(op.location, "'" + name + "' cannot combine these operands");
    return left;
  }
  if ((name == "/" || name == "%") && b == 0) {
    fail(op.location, "division by zero");
    return left;
  }

  bool isShift = name == "<<" || name == ">>";
  left.isUnsigned |= right.isUnsigned && !isShift;
  if (auto holds = left.isUnsigned ? foldRelation(name, a, b)
                                   : foldRelation<int64_t>(name, a, b))
    return truth(*holds);
  if (name == "&&" || name == "||")
    return truth(name == "&&" ? a && b : a || b);
  APInt wide(64, a);
  unsigned count = std::min<uint64_t>(b, 64);
  if (isShift)
    left.value = (name == "<<"      ? wide.shl(count)
                  : left.isUnsigned ? wide.lshr(count)
                                    : wide.ashr(count))
                     .getZExtValue();
  else if (name == "/")
    left.value =
        left.isUnsigned ? a / b : wide.sdiv(APInt(64, b)).getZExtValue();
  else
    left.value = name == "%" ? a % b
                             : StringSwitch<uint64_t>(name)
                                   .Case("+", a + b)
                                   .Case("-", a - b)
                                   .Case("*", a * b)
                                   .Case("&", a & b)
                                   .Case("|", a | b)
                                   .Default(a ^ b);
  return left;
}

OperandParser::Term OperandParser::parseBinary(unsigned precedence,
                                               unsigned depth) {
  Term left = parseUnary(depth);
  // After a name, '|' joins two destinations.
  while (getPrecedence(token) >= precedence &&
         !(token.isSymbol("|") && left.kind != Operand::Integer)) {
    Token op = advance();
    left = fold(op, std::move(left),
                parseBinary(getPrecedence(op) + 1, depth + 1));
  }
  return left;
}

OperandParser::Term OperandParser::parseExpression(unsigned depth) {
  Term condition = parseBinary(1, depth);
  if (condition.kind != Operand::Integer || !accept("?"))
    return condition;
  Term whenTrue = parseExpression(depth + 1);
  expect(":");
  Term whenFalse = parseExpression(depth + 1);
  return condition.value ? whenTrue : whenFalse;
}

Operand OperandParser::parseOperand(unsigned depth) {
  Location location = token.location;
  if (depth > deepest)
    fail(location, "this is nested too deeply");
  if (accept("["))
    return {.kind = Operand::Address,
            .location = location,
            .elements = parseOperands("]", depth + 1)};
  Operand operand = accept("{")
                        ? Operand{.kind = Operand::Vector,
                                  .location = location,
                                  .elements = parseOperands("}", depth + 1)}
                        : Operand(parseExpression(depth));
  if (!accept("|"))
    return operand;
  return {.kind = Operand::Pair,
          .location = location,
          .elements = {std::move(operand), parseUnary(depth + 1)}};
}

std::vector<Operand> OperandParser::parseOperands(StringRef closer,
                                                  unsigned depth) {
  std::vector<Operand> operands;
  if (accept(closer))
    return operands;
  do
    operands.push_back(parseOperand(depth));
  while (accept(","));
  if (!accept(closer))
    failExpecting("',' or '" + closer + "'");
  return operands;
}

} // namespace coral::ptx
