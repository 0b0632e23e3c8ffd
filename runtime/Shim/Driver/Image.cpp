//===- Image.cpp - From PTX, a cubin or a fat binary to a module ----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Shim/Driver/Image.h"

#include "Shim/Driver/Compiler.h"
#include "Shim/Driver/Outline.h"
#include "coral/Binary/Cubin.h"
#include "coral/Binary/FatBinary.h"
#include "coral/Binary/LaunchRules.h"
#include "coral/Runtime/Binaries.h"
#include "coral/Support/Text.h"

#include <algorithm>
#include <cstring>

#include <elf.h>

namespace coral::shim {

using binary::Bytes;
using binary::FatEntry;

template <typename T>
static T readAt(const uint8_t *start, uint64_t offset = 0) {
  T value;
  std::memcpy(&value, start + offset, sizeof value);
  return value;
}

/// An ELF file ends with its last table or section.
static Result<Bytes> measureELF(const uint8_t *start) {
  constexpr uint64_t mostBytes = uint64_t(1) << 32;
  auto header = readAt<Elf64_Ehdr>(start);
  if (header.e_ident[EI_CLASS] != ELFCLASS64 ||
      header.e_shentsize != sizeof(Elf64_Shdr) ||
      std::max(header.e_shoff, header.e_phoff) > mostBytes)
    return inputFailure("malformed ELF file: the header is damaged");
  uint64_t size = std::max(
      {sizeof header, header.e_shoff + header.e_shnum * sizeof(Elf64_Shdr),
       header.e_phoff + header.e_phnum * sizeof(Elf64_Phdr)});
  for (unsigned i = 0; i < header.e_shnum; ++i) {
    auto section =
        readAt<Elf64_Shdr>(start, header.e_shoff + i * sizeof(Elf64_Shdr));
    if (section.sh_type == SHT_NOBITS)
      continue;
    if (std::max(section.sh_offset, section.sh_size) > mostBytes)
      return inputFailure(
          concat("malformed ELF file: section ", i, " is damaged"));
    size = std::max(size, section.sh_offset + section.sh_size);
  }
  return Bytes(start, size);
}

Result<Bytes> measureImage(const void *image) {
  struct Wrapper {
    uint32_t magic, version;
    const uint8_t *fatBinary;
  };
  constexpr uint32_t wrapperMagic = 0x466243b1;
  // No magic number has a zero byte, and text may be shorter than one.
  const auto *text = static_cast<const char *>(image);
  const auto *start = static_cast<const uint8_t *>(image);
  Bytes magic(start, strnlen(text, sizeof wrapperMagic));
  if (binary::ElfFile::hasMagic(magic))
    return measureELF(start);
  if (magic.size() == sizeof wrapperMagic &&
      readAt<uint32_t>(start) == wrapperMagic)
    start = readAt<Wrapper>(start).fatBinary;
  else if (!binary::isFatBinary(magic))
    return bytesOf(text);
  if (!start)
    return inputFailure("the wrapper of a fat binary points to nothing");
  Result<uint64_t> size =
      binary::getFatBinarySize({start, binary::fatHeaderBytes});
  CORAL_TRY(size);
  return Bytes(start, *size);
}

/// What follows keeps its line and column.
static void blankOut(std::string &text, size_t begin, size_t end) {
  std::ranges::replace_if(
      std::span(text).subspan(begin, end - begin),
      [](char c) { return c != '\n'; }, ' ');
}

namespace {

class Loader {
public:
  Loader(runtime::Device &device, const std::string &name, LoadedImage &result)
      : device(device), name(name), result(result) {}

  Code loadBinary(Bytes bytes);
  Code loadPTX(std::string_view source);
  Code loadFatBinary(Bytes bytes, unsigned sm);

private:
  Code fail(Code code, const Failure &failure) {
    result.log += concat(name, ": error: ", failure.message, "\n");
    return failure.kind == FailureKind::Device ? OutOfMemory : code;
  }
  Code loadEntry(const FatEntry &entry);
  Status launchOnce(std::string_view kernel);
  void salvage(std::string_view text, std::span<const KernelText> kernels,
               Compiled &compiled);

  runtime::Device &device;
  const std::string &name;
  LoadedImage &result;
};

Code Loader::loadBinary(Bytes bytes) {
  Result<binary::Note> note = runtime::describeBinary(bytes);
  if (!note)
    return fail(InvalidImage, note.failure());
  if (Status runs = runtime::checkTarget(device.info(), note->target); !runs)
    return fail(NoBinaryForDevice, runs.failure());
  auto rules = binary::isCubin(bytes) ? binary::readLaunchRules(bytes)
                                      : binary::LaunchRules();
  if (!rules)
    return fail(InvalidImage, rules.failure());
  Result<std::unique_ptr<runtime::Module>> module = device.load(bytes);
  if (!module)
    return fail(InvalidImage, module.failure());
  result.module = std::move(*module);
  result.sourceSM = rules->sourceSM;
  for (const auto &[kernel, rule] : rules->kernels) {
    if (rule.maxThreads)
      result.maxThreads[kernel] = rule.maxThreads;
    if (rule.needsCluster)
      result.refused[kernel] =
          concat("'", kernel, "' is not supported: Coral has no clusters");
  }
  return Success;
}

/// A program often holds kernels, such as those for tensor cores, that it never
/// launches. This finds the ones that fail, and compiles the text without them:
/// the others must stay in one module, because they share its variables.
void Loader::salvage(std::string_view text, std::span<const KernelText> kernels,
                     Compiled &compiled) {
  const std::string &target = device.info().target;
  std::map<std::string, std::string> refused;
  std::string rest(text);
  for (const KernelText &kernel : kernels) {
    Compiled alone = compilePTX(name, text, target, kernel.name);
    if (alone.code == Success)
      continue;
    refused[kernel.name] = alone.diagnostics;
    blankOut(rest, kernel.begin, kernel.end);
  }
  if (refused.empty() || refused.size() == kernels.size())
    return;
  if (Compiled again = compilePTX(name, rest, target); again.code == Success) {
    compiled = std::move(again);
    result.refused = std::move(refused);
  }
}

Status Loader::launchOnce(std::string_view kernel) {
  Result<const runtime::Kernel *> found = result.module->findKernel(kernel);
  CORAL_TRY(found);
  runtime::Launch launch{.kernel = *found};
  launch.params.resize((*found)->info().paramBytes);
  return device.run({&launch, 1});
}

Code Loader::loadPTX(std::string_view source) {
  std::string text(source.substr(0, source.find('\0')));
  auto [sourceSM, kernels, holdsAddresses, managed] = outlinePTX(text);
  // On cpu the host reaches every variable. Elsewhere the compiler refuses it.
  if (device.info().target == "cpu")
    for (const ManagedVariable &variable : managed) {
      blankOut(text, variable.begin, variable.end);
      result.managed.insert(variable.name);
    }
  // Coral's kernels fill in such initialisers when the first one starts. The
  // host may read them earlier, so a kernel that does nothing else goes first.
  constexpr std::string_view starter = "__coral_start";
  if (holdsAddresses)
    text += concat("\n.visible .entry ", starter, "() {}\n");
  Compiled compiled = compilePTX(name, text, device.info().target);
  if (compiled.code == InvalidPTX && kernels.size() > 1)
    salvage(text, kernels, compiled);
  result.log += compiled.diagnostics;
  CORAL_CHECK(compiled.code);
  CORAL_CHECK(loadBinary(compiled.binary.span()));
  result.sourceSM = sourceSM;
  for (const KernelText &kernel : kernels)
    if (kernel.maxThreads)
      result.maxThreads[kernel.name] = kernel.maxThreads;
  Status started = holdsAddresses ? launchOnce(starter) : Status();
  return started ? Success : fail(InvalidImage, started.failure());
}

Code Loader::loadEntry(const FatEntry &entry) {
  Result<OwnedBytes> contents = entry.extract();
  if (!contents)
    return fail(InvalidImage, contents.failure());
  return entry.kind == FatEntry::Kind::PTX ? loadPTX(textOf(contents->span()))
                                           : loadBinary(contents->span());
}

Code Loader::loadFatBinary(Bytes bytes, unsigned sm) {
  Result<std::vector<FatEntry>> entries = binary::readFatBinary(bytes);
  if (!entries)
    return fail(InvalidImage, entries.failure());

  // The newest code that the host's part of the program expects to run comes
  // first. Coral also compiles PTX that was meant for a later chip.
  std::ranges::sort(*entries, {}, [&](const FatEntry &entry) {
    return std::tuple(entry.sm > sm, std::abs(int64_t(entry.sm) - sm),
                      entry.isChipSpecific, entry.offset);
  });
  const char *forcesPTX = std::getenv("CUDA_FORCE_PTX_JIT");
  auto cubin = std::ranges::find_if(*entries, [&](const FatEntry &entry) {
    return entry.kind == FatEntry::Kind::Cubin &&
           !(forcesPTX && std::string_view(forcesPTX) == "1") &&
           (!entry.isChipSpecific || entry.sm == sm) &&
           runtime::canRun(device.info(), concat("sm_", entry.sm));
  });
  auto ptx = std::ranges::find(*entries, FatEntry::Kind::PTX, &FatEntry::kind);

  if (cubin != entries->end()) {
    // One that calls into NVIDIA's driver, as for printf, does not load.
    Code code = loadEntry(*cubin);
    if (code == Success || ptx == entries->end())
      return code;
    result.log.clear();
  }
  if (ptx != entries->end())
    return loadEntry(*ptx);
  return fail(NoBinaryForDevice,
              inputFailure(concat(
                  "there is no PTX, nor a cubin to run on ", device.info().id,
                  "; build with -arch=compute_", sm, " and without -rdc")));
}

} // namespace

Code loadImage(runtime::Device &device, unsigned sm, const std::string &name,
               Bytes image, LoadedImage &result) {
  Loader loader(device, name, result);
  if (binary::isFatBinary(image))
    return loader.loadFatBinary(image, sm);
  return binary::ElfFile::hasMagic(image) ? loader.loadBinary(image)
                                          : loader.loadPTX(textOf(image));
}

} // namespace coral::shim
