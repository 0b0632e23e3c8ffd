//===- Forms.cpp - Finds an instruction's row -----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Forms.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"

using namespace llvm;

namespace coral::ptx {
namespace {

constexpr std::pair<StringLiteral, StringLiteral> lists[] = {
    {"Bits", "b16|b32|b64"},
    {"Signed", "s16|s32|s64"},
    {"Int", "u16|u32|u64|Signed"},
    {"Word", "u32|s32"},
    {"Long", "Word|u64|s64"},
    {"AnyInt", "u8|s8|Int"},
    {"Real", "f32|f64"},
    {"Half", "f16|f16x2|bf16|bf16x2"},
    {"Scalar", "f16|bf16|Real"},
    {"Tiny", "e4m3x2|e5m2x2|e2m3x2|e3m2x2|e2m1x2"},
    {"Data", "b8|b128|Bits|AnyInt|Real"},
    {"Round", "rn|rz|rm|rp"},
    {"RoundInt", "rni|rzi|rmi|rpi"},
    {"Order", "eq|ne|lt|le|gt|ge"},
    {"IntOrder", "Order|lo|ls|hi|hs"},
    {"FloatOrder", "Order|equ|neu|ltu|leu|gtu|geu|num|nan"},
    {"Logic", "and|or|xor"},
    {"Vector", "v2|v4|v8"},
    {"Shared", "shared|shared::cta"},
    {"Space", "global|Shared|local|const|param|param::entry|param::func"},
    {"Scope", "cta|cluster|gpu|sys"},
    {"EvictL1",
     "L1::evict_normal|L1::evict_unchanged|L1::evict_first|L1::evict_"
     "last|L1::no_allocate"},
    {"EvictL2",
     "L2::evict_normal|L2::evict_unchanged|L2::evict_first|L2::evict_last"},
    {"Prefetch", "L2::64B|L2::128B|L2::256B"},
};

/// The families that Coral leaves out, by how their names start.
constexpr std::pair<StringLiteral, StringLiteral> refusals[] = {
    {"mma|wmma|wgmma|tcgen05|ldmatrix|stmatrix|movmatrix|setmaxnreg",
     "tensor-core instructions"},
    {"tex|tld4|txq|istypep|suld|sust|sured|suq", "textures or surfaces"},
    {"mapa|getctarank|clusterlaunchcontrol|multimem|barrier.cluster|st.async|"
     "red.async",
     "clusters"},
    {"mbarrier|tensormap|cp.async.bulk|cp.async.mbarrier|cp.reduce|st.bulk|"
     "fence.proxy",
     "asynchronous barriers or bulk copies"},
    {"alloca|stacksave|stackrestore", "variables of unknown size"},
};

struct Slot {
  SmallVector<StringRef, 4> choices;
  bool isOptional;
};

struct Row {
  const Form *form;
  SmallVector<Slot, 4> slots;
};

/// How well an instruction fits a row.
struct Fit {
  unsigned matched = 0;
  /// The first modifier that has no place, and the first place left empty.
  StringRef stray;
  const Slot *missing = nullptr;
};

} // namespace

static void addChoices(StringRef text, Slot &slot) {
  for (StringRef choice : split(text, '|')) {
    const auto *list =
        find_if(lists, [&](auto &named) { return named.first == choice; });
    if (list != std::end(lists))
      addChoices(list->second, slot);
    else
      slot.choices.push_back(choice);
  }
}

static StringMap<std::vector<Row>> buildRows() {
  StringMap<std::vector<Row>> rows;
  for (ArrayRef<Form> family :
       {getIntegerForms(), getFloatForms(), getConversionForms(),
        getMemoryForms(), getWarpForms(), getControlForms()})
    for (const Form &form : family) {
      auto [opcodes, words] = StringRef(form.syntax).split(' ');
      Row row{&form};
      for (StringRef word : split(words, ' '))
        if (bool isOptional = word.consume_front("?"); !word.empty())
          addChoices(word, row.slots.emplace_back(Slot{{}, isOptional}));
      for (StringRef opcode : split(opcodes, '|'))
        rows[opcode].push_back(row);
    }
  return rows;
}

static Fit measureFit(const Instr &instr, const Row &row) {
  Fit fit;
  uint32_t filled = 0;
  unsigned afterType = 0;
  for (StringRef modifier : instr.modifiers) {
    bool isType = DataType::find(modifier).has_value();
    unsigned index = isType ? afterType : 0;
    while (index < row.slots.size() &&
           (filled >> index & 1 ||
            !is_contained(row.slots[index].choices, modifier)))
      ++index;
    if (index == row.slots.size()) {
      fit.stray = fit.stray.empty() ? modifier : fit.stray;
      continue;
    }
    filled |= 1U << index;
    fit.matched += isType ? 3 : 2;
    afterType = isType ? index + 1 : afterType;
  }
  for (auto [index, slot] : enumerate(row.slots))
    if (!fit.missing && !slot.isOptional && !(filled >> index & 1))
      fit.missing = &slot;
  return fit;
}

static std::string explain(const Instr &instr,
                           const std::optional<Fit> &closest) {
  std::string name = instr.getName(),
              start = "'" + name + "' is not supported: ";
  for (auto [prefixes, family] : refusals)
    for (StringRef prefix : split(prefixes, '|'))
      if (StringRef(name + ".").starts_with(prefix.str() + "."))
        return start + "Coral has no " + family.str();
  if (!closest)
    return start + "Coral knows no instruction '" + instr.opcode.str() + "'";
  if (closest->stray.contains("cluster"))
    return start + "Coral has no clusters";
  if (!closest->stray.empty())
    return start + "'." + closest->stray.str() + "' does not fit";
  return "'" + name + "' lacks " +
         (closest->missing->choices.size() > 1 ? "one of ." : ".") +
         join(closest->missing->choices, " .");
}

const Form *findForm(const Instr &instr, std::string &problem) {
  static const StringMap<std::vector<Row>> rows = buildRows();
  std::optional<Fit> closest;
  if (auto found = rows.find(instr.opcode); found != rows.end())
    for (const Row &row : found->second) {
      Fit fit = measureFit(instr, row);
      if (fit.stray.empty() && !fit.missing)
        return row.form;
      if (!closest || fit.matched > closest->matched)
        closest = fit;
    }
  problem = explain(instr, closest);
  return nullptr;
}

} // namespace coral::ptx
