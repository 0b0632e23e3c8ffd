//===- Modifiers.h - Sets of mnemonic suffixes ----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_ISA_MODIFIERS_H
#define CORAL_ISA_MODIFIERS_H

#include <array>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string_view>

namespace coral::isa {

enum class Mod : uint8_t {
#define CORAL_MOD_AS(name, text) name,
#include "coral/ISA/Modifiers.def"
};

constexpr unsigned numMods = static_cast<unsigned>(Mod::Base32) + 1;

/// The enumerator's name, which is unique, and the way back.
std::string_view getName(Mod mod);
std::optional<Mod> findMod(std::string_view name);

/// What nvdisasm prints, without the dot.
std::string_view getSpelling(Mod mod);

class Modifiers {
public:
  constexpr Modifiers() = default;
  constexpr Modifiers(std::initializer_list<Mod> mods) {
    for (Mod mod : mods)
      add(mod);
  }

  constexpr bool has(Mod mod) const { return words[word(mod)] & bit(mod); }
  constexpr bool hasAny(Modifiers other) const {
    return !(*this & other).empty();
  }
  constexpr bool empty() const { return *this == Modifiers(); }

  constexpr Modifiers &add(Mod mod) {
    words[word(mod)] |= bit(mod);
    return *this;
  }
  constexpr Modifiers &remove(Mod mod) {
    words[word(mod)] &= ~bit(mod);
    return *this;
  }

  constexpr Modifiers operator|(Modifiers other) const {
    for (unsigned i = 0; i < words.size(); ++i)
      other.words[i] |= words[i];
    return other;
  }
  constexpr Modifiers operator&(Modifiers other) const {
    for (unsigned i = 0; i < words.size(); ++i)
      other.words[i] &= words[i];
    return other;
  }
  constexpr Modifiers operator|(Mod mod) const {
    return Modifiers(*this).add(mod);
  }
  constexpr bool operator==(const Modifiers &) const = default;

  uint64_t hash() const {
    uint64_t result = 0;
    for (uint64_t part : words)
      result = result * 0x9e3779b97f4a7c15 + part;
    return result;
  }

private:
  static constexpr unsigned word(Mod mod) { return unsigned(mod) / 64; }
  static constexpr uint64_t bit(Mod mod) {
    return uint64_t(1) << unsigned(mod) % 64;
  }

  std::array<uint64_t, (numMods + 63) / 64> words{};
};

} // namespace coral::isa

#endif // CORAL_ISA_MODIFIERS_H
