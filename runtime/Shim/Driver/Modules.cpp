//===- Modules.cpp - Calls on modules and libraries -----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Shim/Driver/JITOptions.h"

#include "coral/Support/File.h"

namespace coral::shim {

Code loadAndLog(Session &session, const std::string &name, binary::Bytes bytes,
                const JITOptions &options, LoadedImage &image) {
  using Clock = std::chrono::steady_clock;
  CORAL_CHECK(session.settle());
  Clock::time_point start = Clock::now();
  Code code = loadImage(*session.device, session.limits.sm, name, bytes, image);
  options.finish(
      code, image.log,
      std::chrono::duration<float, std::milli>(Clock::now() - start).count());
  if (code)
    return report(code, image.log);
  std::fputs(image.log.c_str(), stderr);
  return Success;
}

namespace {

Code loadModule(Session &session, ContextHandle context,
                const std::string &name, binary::Bytes bytes,
                const JITOptions &options, ModuleHandle &handle) {
  LoadedImage image;
  CORAL_CHECK(loadAndLog(session, name, bytes, options, image));
  handle = session.add(session.modules, Module{context, std::move(image)});
  const LoadedImage &loaded = session.modules[handle].image;
  for (const auto &[symbol, buffer] : loaded.module->variables())
    if (buffer->size())
      session.allocations[buffer->address()] = {
          .owner = context,
          .kind = loaded.managed.contains(symbol) ? Allocation::Managed
                                                  : Allocation::Variable,
          .bytes = buffer->size(),
          .buffer = buffer.get(),
          .module = handle};
  return Success;
}

Code getFunction(Session &session, ModuleHandle handle, const std::string &name,
                 FunctionHandle &result) {
  Module *module = lookUp(session.modules, handle);
  if (!module)
    return InvalidHandle;
  if (FunctionHandle *known = lookUp(module->functions, name))
    return give(&result, *known);
  LoadedImage &image = module->image;
  if (std::string *reason = lookUp(image.refused, name)) {
    if (!reason->empty())
      report(NotSupported, std::exchange(*reason, ""));
    return NotSupported;
  }
  auto kernels = image.module->kernels();
  auto found = std::ranges::find_if(kernels, [&](const auto &kernel) {
    return kernel->info().name == name || kernel->info().symbol == name;
  });
  if (found == kernels.end())
    return NotFound;

  const binary::KernelInfo &info = (*found)->info();
  Function function{module->owner, handle, found->get(), mostThreads};
  if (uint64_t *bound = lookUp(image.maxThreads, name))
    function.boundThreads = std::min<uint64_t>(*bound, mostThreads);
  if (auto [x, y, z] = info.workgroupSize; x)
    function.boundThreads = x * y * z;
  function.maxThreads = function.boundThreads;
  while (function.maxThreads &&
         !session.limits.getResidentBlocks(info, function.maxThreads, 0))
    function.maxThreads = (function.maxThreads - 1) / 32 * 32;
  function.maxDynamicShared =
      usualSharedBytes - std::min(info.sharedBytes, usualSharedBytes);
  result = module->functions[name] = session.add(session.functions, function);
  return Success;
}

Code getModule(Session &session, ContextHandle context, LibraryHandle handle,
               ModuleHandle &module) {
  Library *library = lookUp(session.libraries, handle);
  if (!library)
    return InvalidHandle;
  if (ModuleHandle *loaded = lookUp(library->modules, context))
    return give(&module, *loaded);
  CORAL_CHECK(library->failure);
  Code code = loadModule(session, context, library->name, library->image.span(),
                         {}, module);
  if (code == Success)
    library->modules[context] = module;
  else if (code != OutOfMemory && !session.fault)
    library->failure = code;
  return code;
}

Code addLibrary(LibraryHandle *library, const std::string &name,
                Result<OwnedBytes> image, const JITOptions &options) {
  CORAL_CHECK(options.check());
  if (!image)
    return report(OutOfMemory, image.failure().message);
  options.finish(Success, "", 0);
  return withSession([&](Session &session) {
    *library = session.add(session.libraries, Library{std::move(*image), name});
    return Success;
  });
}

} // namespace

Code Session::findFunction(ContextHandle context, FunctionHandle handle,
                           FunctionHandle &function) {
  if (Function *known = lookUp(functions, handle))
    return known->owner == context ? give(&function, handle) : InvalidHandle;
  LibraryKernel *kernel = lookUp(libraryKernels, handle);
  if (!kernel)
    return InvalidHandle;
  ModuleHandle module = nullptr;
  CORAL_CHECK(getModule(*this, context, kernel->library, module));
  return getFunction(*this, module, kernel->name, function);
}

extern "C" {

Code cuModuleLoadDataEx(ModuleHandle *module, const void *image, unsigned count,
                        const int *keys, void **values) {
  return withContext([&](Session &session, ContextHandle context) {
    if (!module || !image)
      return InvalidValue;
    JITOptions options{keys, values, count};
    CORAL_CHECK(options.check());
    Result<binary::Bytes> bytes = measureImage(image);
    if (bytes)
      return loadModule(session, context, inMemory, *bytes, options, *module);
    options.finish(InvalidImage, bytes.failure().message, 0);
    return report(InvalidImage, bytes.failure().message);
  });
}

Code cuModuleLoadData(ModuleHandle *module, const void *image) {
  return cuModuleLoadDataEx(module, image, 0, nullptr, nullptr);
}

Code cuModuleLoad(ModuleHandle *module, const char *path) {
  return withContext([&](Session &session, ContextHandle context) {
    if (!module || !path)
      return InvalidValue;
    Result<OwnedBytes> file = readWholeFile(path);
    return file ? loadModule(session, context, path, file->span(), {}, *module)
                : FileNotFound;
  });
}

Code cuModuleUnload(ModuleHandle module) {
  return withSession([&](Session &session) {
    if (!session.modules.contains(module))
      return InvalidHandle;
    Code code = session.settle();
    session.unloadModule(module);
    return code;
  });
}

Code cuModuleGetFunction(FunctionHandle *function, ModuleHandle module,
                         const char *name) {
  return withSession([&](Session &session) {
    return function && name ? getFunction(session, module, name, *function)
                            : InvalidValue;
  });
}

Code cuModuleGetGlobal_v2(Address *address, size_t *bytes, ModuleHandle handle,
                          const char *name) {
  return withSession([&](Session &session) {
    if (!name)
      return InvalidValue;
    Module *module = lookUp(session.modules, handle);
    if (!module)
      return InvalidHandle;
    Result<runtime::Buffer *> variable =
        module->image.module->findVariable(name);
    if (!variable)
      return NotFound;
    give(address, (*variable)->address());
    give(bytes, (*variable)->size());
    return Success;
  });
}

Code cuModuleGetLoadingMode(int *mode) {
  constexpr int eager = 1;
  return give(mode, eager);
}

// A library's own options only offer what the shim does not need.

Code cuLibraryLoadData(LibraryHandle *library, const void *image,
                       const int *options, void **values, unsigned count,
                       const int *, void **, unsigned) {
  if (!library || !image)
    return InvalidValue;
  Result<binary::Bytes> bytes = measureImage(image);
  if (!bytes)
    return report(InvalidImage, bytes.failure().message);
  return addLibrary(library, inMemory, OwnedBytes::copyOf(*bytes),
                    {options, values, count});
}

Code cuLibraryLoadFromFile(LibraryHandle *library, const char *path,
                           const int *options, void **values, unsigned count,
                           const int *, void **, unsigned) {
  if (!library || !path)
    return InvalidValue;
  Result<OwnedBytes> file = readWholeFile(path);
  return file ? addLibrary(library, path, std::move(file),
                           {options, values, count})
              : FileNotFound;
}

Code cuLibraryUnload(LibraryHandle handle) {
  return withSession([&](Session &session) {
    Library *library = lookUp(session.libraries, handle);
    if (!library)
      return InvalidHandle;
    Code code = session.settle();
    for (auto [context, module] : library->modules)
      session.unloadModule(module);
    for (const auto &[name, kernel] : library->kernels)
      session.libraryKernels.erase(kernel);
    session.libraries.erase(handle);
    return code;
  });
}

Code cuLibraryGetModule(ModuleHandle *module, LibraryHandle library) {
  return withContext([&](Session &session, ContextHandle context) {
    return module ? getModule(session, context, library, *module)
                  : InvalidValue;
  });
}

Code cuLibraryGetGlobal(Address *address, size_t *bytes, LibraryHandle library,
                        const char *name) {
  ModuleHandle module = nullptr;
  CORAL_CHECK(cuLibraryGetModule(&module, library));
  return cuModuleGetGlobal_v2(address, bytes, module, name);
}

/// Without a context, a wrong name shows only when the kernel is used.
Code cuLibraryGetKernel(FunctionHandle *kernel, LibraryHandle handle,
                        const char *name) {
  return withSession([&](Session &session) {
    if (!kernel || !name)
      return InvalidValue;
    Library *library = lookUp(session.libraries, handle);
    if (!library)
      return InvalidHandle;
    FunctionHandle &known = library->kernels[name], function = nullptr;
    if (!known)
      known = session.add(session.libraryKernels, LibraryKernel{handle, name});
    if (getCurrentContext())
      CORAL_CHECK(cuKernelGetFunction(&function, known));
    return give(kernel, known);
  });
}

Code cuKernelGetFunction(FunctionHandle *function, FunctionHandle kernel) {
  return withContext([&](Session &session, ContextHandle context) {
    return function ? session.findFunction(context, kernel, *function)
                    : InvalidValue;
  });
}

} // extern "C"
} // namespace coral::shim
