//===- PTXPatterns.cpp - Slips in PTX that is written or generated --------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// These look at the text as it is. Once imported, a loop that never repeats is
// just straight code, and a needless move is gone.

#include "Analyses.h"
#include "coral/Import/PTX/Syntax.h"
#include "coral/Support/Text.h"

#include "llvm/ADT/StringSet.h"

using namespace llvm;

namespace coral::explain {
namespace {

using ptx::Instr;
using ptx::Operand;

void forEachName(const Operand &operand, function_ref<void(StringRef)> action) {
  if (operand.kind == Operand::Name)
    action(operand.name);
  for (const Operand &element : operand.elements)
    forEachName(element, action);
}

bool hasResult(const Instr &instr) {
  return !instr.operands.empty() &&
         instr.operands[0].kind != Operand::Address &&
         !is_contained<StringRef>({"bra", "brx", "bar", "barrier", "nanosleep"},
                                  instr.opcode);
}

bool isOneOf(const Instr &instr, std::initializer_list<StringRef> opcodes) {
  return is_contained(opcodes, instr.opcode) && instr.operands.size() >= 2 &&
         instr.operands[0].kind == Operand::Name;
}

class Checker {
public:
  explicit Checker(const ptx::Routine &routine);

  std::vector<Finding> run() {
    checkSharedAddresses();
    checkMoves();
    for (size_t i = 0; i < code.size(); ++i)
      if (std::optional<size_t> target = getTarget(i); target && *target > i)
        checkForwardBranch(i, *target);
      else if (target)
        checkAccumulators(*target, i);
    return std::move(findings);
  }

  /// The routines that it names.
  StringSet<> callees;

private:
  /// Indices into `code`, in ascending order.
  using Positions = SmallVector<size_t, 2>;

  static bool within(const Positions &positions, size_t first, size_t last) {
    auto *next = lower_bound(positions, first);
    return next != positions.end() && *next <= last;
  }
  bool isWritten(StringRef name, size_t first, size_t last) {
    return within(writes[name], first, last);
  }
  bool isRead(StringRef name, size_t first, size_t last) {
    return within(reads[name], first, last);
  }
  /// The last instruction before `position` that writes a register.
  const size_t *findDefinition(StringRef name, size_t position) {
    Positions &all = writes[name];
    auto *next = lower_bound(all, position);
    return next == all.begin() ? nullptr : next - 1;
  }
  std::optional<size_t> getTarget(size_t position) const;
  bool isWide(StringRef name) const;
  void add(const char *id, Severity severity, Category category,
           size_t position, std::string message, std::string fix);

  void checkSharedAddresses();
  void checkMoves();
  void checkForwardBranch(size_t branch, size_t target);
  void checkAccumulators(size_t first, size_t last);
  bool leavesLoopUnfed(size_t position, size_t first, size_t last);

  std::vector<const Instr *> code;
  std::vector<const ptx::Variable *> wideRegisters;
  /// Scopes may repeat a name, and those are left alone.
  StringMap<Positions> labels;
  StringMap<Positions> reads, writes;
  std::vector<Finding> findings;
};

Checker::Checker(const ptx::Routine &routine) {
  for (const ptx::Statement &statement : *routine.body) {
    if (auto *label = std::get_if<ptx::Label>(&statement))
      labels[label->name].push_back(code.size());
    if (auto *variable = std::get_if<ptx::Variable>(&statement);
        variable && variable->space == ptx::Space::Reg &&
        variable->type.bits == 64)
      wideRegisters.push_back(variable);
    auto *instr = std::get_if<Instr>(&statement);
    if (!instr)
      continue;
    if (instr->guard)
      reads[instr->guard->name].push_back(code.size());
    for (auto [index, operand] : enumerate(instr->operands))
      forEachName(operand, [&](StringRef name) {
        (index == 0 && hasResult(*instr) ? writes : reads)[name].push_back(
            code.size());
        if (instr->opcode == "call")
          callees.insert(name);
      });
    code.push_back(instr);
  }
}

std::optional<size_t> Checker::getTarget(size_t position) const {
  const Instr &instr = *code[position];
  if (instr.opcode != "bra" || instr.operands.size() != 1)
    return std::nullopt;
  auto label = labels.find(instr.operands[0].name);
  if (label == labels.end() || label->second.size() != 1)
    return std::nullopt;
  return label->second[0];
}

bool Checker::isWide(StringRef name) const {
  return any_of(wideRegisters, [&](const ptx::Variable *variable) {
    StringRef number = name;
    uint64_t index = 0;
    return variable->count
               ? number.consume_front(variable->name) &&
                     to_integer(number, index, 10) && index < *variable->count
               : name == variable->name;
  });
}

void Checker::add(const char *id, Severity severity, Category category,
                  size_t position, std::string message, std::string fix) {
  Place place{0, code[position]->location.line};
  if (none_of(findings, [&](const Finding &other) {
        return other.id == id && other.place == place;
      }))
    findings.push_back(
        {id, severity, category, place, std::move(message), std::move(fix)});
}

std::string sayMore(size_t count) {
  return count > 1 ? concat("; ", count - 1, " more like it") : "";
}

void Checker::checkSharedAddresses() {
  SmallVector<std::pair<size_t, StringRef>> found;
  for (auto [position, instr] : enumerate(code))
    if (any_of(instr->modifiers,
               [](StringRef word) { return word.starts_with("shared"); }))
      for (const Operand &operand : instr->operands)
        if (operand.kind == Operand::Address && !operand.elements.empty() &&
            isWide(operand.elements[0].name))
          found.push_back({position, operand.elements[0].name});
  if (!found.empty())
    add("ptx-wide-shared-address", Severity::Note, Category::Performance,
        found[0].first,
        concat("the shared address ", found[0].second.str(),
               " has 64 bits, which is legal but needless",
               sayMore(found.size())),
        "compute shared addresses in .u32 registers");
}

void Checker::checkMoves() {
  SmallVector<std::pair<size_t, std::string>> found;
  auto isCopy = [&](const Instr &instr) {
    return isOneOf(instr, {"mov"}) && !instr.guard &&
           instr.operands[1].kind == Operand::Name &&
           instr.operands[1].component.empty() &&
           instr.operands[0].component.empty() &&
           !writes[instr.operands[1].name].empty();
  };
  for (auto [position, instr] : enumerate(code)) {
    if (!isCopy(*instr))
      continue;
    StringRef to = instr->operands[0].name, from = instr->operands[1].name;
    if (to == from) {
      found.push_back({position, concat(to.str(), " is moved to itself")});
    } else if (writes[from].size() == 1 && reads[from].size() == 1 &&
               writes[from][0] + 1 == position && isCopy(*code[position - 1])) {
      found.push_back(
          {position, concat(from.str(), " only passes ",
                            code[position - 1]->operands[1].name.str(),
                            " on to ", to.str())});
    }
  }
  if (!found.empty())
    add("ptx-redundant-move", Severity::Note, Category::Performance,
        found[0].first, found[0].second + sayMore(found.size()),
        "use the first register directly; the move costs nothing once "
        "compiled");
}

/// A loop whose last branch names its end has a label at the top that nothing
/// uses, and a counter that is tested and advanced in place.
void Checker::checkForwardBranch(size_t branch, size_t target) {
  size_t test = branch;
  if (!code[branch]->guard) {
    const Positions &users = reads[code[branch]->operands[0].name];
    auto *exit = find_if(
        users, [&](size_t user) { return user < branch && code[user]->guard; });
    if (exit == users.end())
      return;
    test = *exit;
  }
  if (target != branch + 1)
    return;
  const size_t *definition = findDefinition(code[test]->guard->name, test);
  if (!definition || code[*definition]->opcode != "setp")
    return;
  size_t comparison = *definition;

  const StringMapEntry<Positions> *top = nullptr;
  for (const auto &label : labels)
    if (label.second[0] <= comparison && reads[label.first()].empty() &&
        !label.first().starts_with("$L__") &&
        (!top || std::pair(label.second[0], label.first()) >
                     std::pair(top->second[0], top->first())))
      top = &label;
  if (!top)
    return;
  for (const Operand &counter : drop_begin(code[comparison]->operands))
    for (size_t step : Positions(writes[counter.name]))
      if (step >= top->second[0] && step < branch &&
          isOneOf(*code[step], {"add", "sub", "shl", "shr", "mul", "div"}) &&
          isRead(counter.name, step, step))
        return add(
            "ptx-loop-to-end", Severity::Error, Category::Correctness, branch,
            concat("this branch goes to ", code[branch]->operands[0].name.str(),
                   ", the end of its loop, so the loop over ",
                   counter.name.str(), " runs at most once"),
            concat("branch to ", top->first().str()));
}

/// Whether a sum only goes on through other sums to the code after its loop,
/// without reaching the next round.
bool Checker::leavesLoopUnfed(size_t position, size_t first, size_t last) {
  SmallVector<StringRef> chain = {code[position]->operands[0].name};
  if (isRead(chain[0], first, position))
    return false;
  for (size_t next = position + 1; next <= last; ++next) {
    if (none_of(chain,
                [&](StringRef name) { return isRead(name, next, next); }))
      continue;
    if (!isOneOf(*code[next], {"add", "fma", "mad", "mov"}))
      return false;
    StringRef result = code[next]->operands[0].name;
    if (!is_contained(chain, result) && isRead(result, first, next))
      return false;
    chain.push_back(result);
  }
  return any_of(chain, [&](StringRef name) {
    return isRead(name, last + 1, code.size());
  });
}

void Checker::checkAccumulators(size_t first, size_t last) {
  for (size_t position = first; position < last; ++position) {
    const Instr &instr = *code[position];
    if (!isOneOf(instr, {"add", "fma", "mad"}) || instr.guard)
      continue;
    ArrayRef<Operand> addends =
        ArrayRef(instr.operands).take_back(instr.opcode == "add" ? 2 : 1);
    for (const Operand &addend : addends) {
      const size_t *start = addend.kind == Operand::Name
                                ? findDefinition(addend.name, first)
                                : nullptr;
      if (!start || !isOneOf(*code[*start], {"mov"}) ||
          code[*start]->operands[1].kind == Operand::Name ||
          isWritten(addend.name, first, last) ||
          !leavesLoopUnfed(position, first, last))
        continue;
      add("ptx-accumulator-not-updated", Severity::Error, Category::Correctness,
          position,
          concat("the loop adds to ", addend.name.str(),
                 " but leaves the sum in ", instr.operands[0].name.str(),
                 ", so only its last term counts"),
          concat("write the result back to ", addend.name.str()));
    }
  }
}

} // namespace

std::map<std::string, std::vector<Finding>>
checkPTX(const ptx::Program &program) {
  struct Checked {
    std::vector<Finding> findings;
    StringSet<> callees;
  };
  std::map<StringRef, Checked> routines;
  for (const ptx::Routine &routine : program.routines)
    if (routine.body) {
      Checker checker(routine);
      routines[routine.name] = {checker.run(), std::move(checker.callees)};
    }

  std::map<std::string, std::vector<Finding>> result;
  for (const ptx::Routine &routine : program.routines) {
    if (!routine.isEntry || !routine.body)
      continue;
    SetVector<StringRef> reached;
    reached.insert(routine.name);
    for (size_t i = 0; i < reached.size(); ++i)
      if (auto found = routines.find(reached[i]); found != routines.end()) {
        append_range(result[routine.name.str()], found->second.findings);
        reached.insert_range(found->second.callees.keys());
      }
  }
  if (!result.empty())
    return result;

  std::vector<Finding> &findings = result[""];
  findings.push_back(
      {"ptx-missing-entry",
       Severity::Error,
       Category::Correctness,
       {0, program.routines.empty() ? 1 : program.routines[0].location.line},
       "the module has no entry point, so nothing in it can be launched",
       "declare the kernel with '.visible .entry' in place of '.func'"});
  for (const Checked &checked : make_second_range(routines))
    append_range(findings, checked.findings);
  return result;
}

} // namespace coral::explain
