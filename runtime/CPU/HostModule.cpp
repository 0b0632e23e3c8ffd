//===- HostModule.cpp - A cpu binary, loaded ------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "HostModule.h"
#include "Core/HostRange.h"
#include "Features.h"
#include "coral/Binary/Note.h"

#include <dlfcn.h>
#include <elf.h>
#include <sys/mman.h>
#include <unistd.h>

namespace coral::runtime::cpu {
namespace {

Failure systemFailure(const std::string &call) {
  return deviceFailure("cannot load the binary: " + call + ": " +
                       std::strerror(errno));
}

/// Code calls these for what the processor may lack, such as fma and the
/// conversions of f16. If one is absent, loading names the missing function.
void loadSupportLibraries() {
  static std::once_flag once;
  std::call_once(once, [] {
    for (const char *name : {"libm.so.6", "libgcc_s.so.1"})
      dlopen(name, RTLD_LAZY | RTLD_GLOBAL);
  });
}

class HostModule : public Module {
public:
  ~HostModule() override {
    if (library)
      dlclose(library);
    if (descriptor >= 0)
      close(descriptor);
  }

  Status map(std::span<const uint8_t> binary) {
    descriptor = memfd_create("coral-kernels", MFD_CLOEXEC);
    if (descriptor < 0)
      return systemFailure("memfd_create");
    while (!binary.empty()) {
      ssize_t written = write(descriptor, binary.data(), binary.size());
      if (written < 0)
        return systemFailure("write");
      binary = binary.subspan(written);
    }
    loadSupportLibraries();
    std::string path = "/proc/self/fd/" + std::to_string(descriptor);
    library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
    if (!library)
      return inputFailure(std::string("cannot load the binary: ") + dlerror());
    return {};
  }

  Status checkCompatible() const {
    auto version = find<const uint32_t>(host::versionSymbol);
    CORAL_TRY(version);
    if (**version != host::abiVersion)
      return inputFailure(
          "the binary follows version " + std::to_string(**version) +
          " of the cpu interface, and this runtime version " +
          std::to_string(host::abiVersion) + "; compile it again");
    auto features = find<const char>(host::featuresSymbol);
    CORAL_TRY(features);
    if (std::string missing = missingFeatures(*features); !missing.empty())
      return inputFailure(
          "the binary needs processor features that this machine lacks: " +
          missing +
          "; compile it here, or with '--switch processor=x86-64' for any "
          "machine");
    return {};
  }

  Status add(const binary::KernelInfo &info) {
    auto stop = find<std::atomic<host::Stop>>(host::stopSymbol);
    CORAL_TRY(stop);
    auto entry = find<void>(info.symbol);
    CORAL_TRY(entry);
    auto kernel = std::make_unique<HostKernel>(info);
    kernel->stop = *stop;
    kernel->hasPhases = info.symbol.starts_with(host::phasesPrefix);
    if (kernel->hasPhases || info.symbol.starts_with(host::runPrefix))
      kernel->run = reinterpret_cast<host::RunFunction *>(*entry);
    else if (info.symbol.starts_with(host::resumePrefix))
      kernel->resume = reinterpret_cast<host::ResumeFunction *>(*entry);
    else
      return inputFailure("the binary is damaged: '" + info.symbol +
                          "' is not a kernel");
    addKernel(std::move(kernel));
    return {};
  }

  Status add(const binary::ElfSymbol &symbol) {
    auto start = find<uint8_t>(std::string(symbol.name));
    CORAL_TRY(start);
    addVariable(symbol.name.substr(host::variablePrefix.size()),
                std::make_unique<HostRange>(reinterpret_cast<uintptr_t>(*start),
                                            std::span(*start, symbol.size)));
    return {};
  }

private:
  template <typename T>
  Result<T *> find(const std::string &symbol) const {
    if (void *address = dlsym(library, symbol.c_str()))
      return static_cast<T *>(address);
    return inputFailure("the binary is damaged: it lacks '" + symbol + "'");
  }

  /// Stays open, because the dynamic loader knows a library by its path and
  /// would take the next file with this number for the same one.
  int descriptor = -1;
  void *library = nullptr;
};

Result<binary::Note> readHostNote(const binary::ElfFile &file) {
  auto note = binary::readNote(file);
  CORAL_TRY(note);
  if (!*note)
    return inputFailure("Coral did not make this binary; the cpu device runs "
                        "what 'coral compile --target cpu' writes");
  if ((*note)->target != "cpu" || file.machine != EM_X86_64)
    return inputFailure("the binary is for " + (*note)->target +
                        "; compile it with '--target cpu' for this device");
  return std::move(**note);
}

} // namespace

Result<std::unique_ptr<Module>> loadModule(std::span<const uint8_t> binary) {
  auto file = binary::ElfFile::parse(binary);
  CORAL_TRY(file);
  auto note = readHostNote(*file);
  CORAL_TRY(note);
  auto module = std::make_unique<HostModule>();
  CORAL_TRY(module->map(binary));
  CORAL_TRY(module->checkCompatible());
  for (const binary::KernelInfo &info : note->kernels)
    CORAL_TRY(module->add(info));
  for (const binary::ElfSymbol &symbol : file->symbols)
    if (symbol.name.starts_with(host::variablePrefix))
      CORAL_TRY(module->add(symbol));
  return module;
}

} // namespace coral::runtime::cpu
