//===- Key.cpp - What a compilation depends on ----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Key.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Support/BLAKE3.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/TargetParser/Host.h"

#include <link.h>

using namespace llvm;

namespace coral::cache {
namespace {

class Hasher {
public:
  template <typename... T>
  void addAll(const T &...values) {
    (add(values), ...);
  }
  Digest finish() { return toHex(state.final(), /*LowerCase=*/true); }

private:
  template <typename T>
    requires std::is_integral_v<T> || std::is_enum_v<T>
  void add(T value) {
    state.update(ArrayRef(reinterpret_cast<uint8_t *>(&value), sizeof value));
  }
  void add(StringRef text) {
    add(text.size());
    state.update(text);
  }
  template <typename T, typename U>
  void add(const std::pair<T, U> &pair) {
    addAll(pair.first, pair.second);
  }
  template <typename T>
  void add(const std::optional<T> &value) {
    addAll(value.has_value(), value.value_or(T()));
  }
  template <typename T>
  void add(const std::vector<T> &items) {
    add(items.size());
    for (const T &item : items)
      add(item);
  }

  BLAKE3 state;
};

StringRef findBuildId(StringRef notes) {
  while (notes.size() >= sizeof(Elf64_Nhdr)) {
    const auto &header = *reinterpret_cast<const Elf64_Nhdr *>(notes.data());
    StringRef name = notes.substr(sizeof header, header.n_namesz);
    notes = notes.substr(sizeof header + alignTo(header.n_namesz, 4));
    if (header.n_type == NT_GNU_BUILD_ID && name.rtrim('\0') == "GNU")
      return notes.take_front(header.n_descsz);
    notes = notes.substr(alignTo(header.n_descsz, 4));
  }
  return {};
}

/// The linker's hash of the loaded file that holds `function`. Unlike a version
/// number, it changes with every change of the code.
template <typename Function>
StringRef getBuildId(Function *function) {
  struct Search {
    uintptr_t address;
    StringRef id;
  } search{reinterpret_cast<uintptr_t>(function)};
  auto visit = [](dl_phdr_info *file, size_t, void *context) -> int {
    auto &search = *static_cast<Search *>(context);
    bool isIt = false;
    StringRef id;
    for (const auto &segment : ArrayRef(file->dlpi_phdr, file->dlpi_phnum)) {
      uintptr_t start = file->dlpi_addr + segment.p_vaddr;
      if (segment.p_type == PT_LOAD)
        isIt |= search.address - start < segment.p_memsz;
      else if (segment.p_type == PT_NOTE && id.empty())
        id = findBuildId({reinterpret_cast<char *>(start), segment.p_memsz});
    }
    if (isIt)
      search.id = id;
    return isIt;
  };
  dl_iterate_phdr(visit, &search);
  return search.id;
}

/// Code for `cpu` uses what this processor has, and a home folder may be shared
/// between machines.
void addProcessor(Hasher &hasher) {
  std::vector<std::string> features;
  for (const auto &feature : sys::getHostCPUFeatures())
    if (feature.second)
      features.push_back(feature.first().str());
  llvm::sort(features);
  hasher.addAll(sys::getHostCPUName(), features);
}

void addOptions(Hasher &hasher, const CompileOptions &options) {
  // These bindings stop compiling when an option is added. Name it here too.
  const auto &[target, emit, language, import, fma, f64, f32, boundsChecks,
               optLevel, switches] = options;
  const auto &[entry, overrides, strict, defines, includeDirs, requireOverrides,
               onInclude] = import;
  hasher.addAll(target, emit, language, fma, f64, f32, boundsChecks, optLevel,
                switches);
  hasher.addAll(entry, overrides, strict, defines, includeDirs,
                requireOverrides);
}

} // namespace

Digest getDigest(ArrayRef<StringRef> pieces) {
  Hasher hasher;
  for (StringRef piece : pieces)
    hasher.addAll(piece);
  return hasher.finish();
}

std::optional<Digest> getKey(std::string_view name, std::string_view source,
                             const CompileOptions &options) {
  // LLVM may be a library of its own.
  static const std::pair builds{getBuildId(&coral::compile),
                                getBuildId(&verifyModule)};
  // A switch may be there for what it prints.
  if (builds.first.empty() || builds.second.empty() ||
      !options.switches.empty())
    return std::nullopt;
  Hasher hasher;
  // The name is in warnings and line tables, and says where includes lie.
  hasher.addAll(builds, name, source);
  addOptions(hasher, options);
  if (StringRef(options.target).contains("cpu"))
    addProcessor(hasher);
  return hasher.finish();
}

Digest getFileDigest(const std::string &path) {
  if (!sys::fs::is_regular_file(path))
    return {};
  auto file = MemoryBuffer::getFile(path, /*IsText=*/false,
                                    /*RequiresNullTerminator=*/false,
                                    /*IsVolatile=*/true);
  return file ? getDigest((*file)->getBuffer()) : Digest();
}

} // namespace coral::cache
