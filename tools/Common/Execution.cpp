//===- Execution.cpp - A program and its data on one device ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Execution.h"

#include "coral/Runtime/System.h"

namespace coral::tools {

using namespace runtime;

Result<Sources> readSources(const RunOptions &options) {
  Sources sources;
  for (const auto &[slot, input] : options.inputs) {
    Result<Source> source = readSource(input.text);
    if (!source)
      return Failure{
          source.failure().kind,
          concat("the source of ", slot.str(), ": ", source.failure().message)};
    sources.emplace(slot, std::move(*source));
  }
  return sources;
}

Result<Arguments> Execution::upload(const binary::KernelInfo &kernel,
                                    const RunOptions &options) {
  Arguments arguments;
  for (const auto &[slot, source] : sources) {
    bool isValue = options.inputs.at(slot).isValue;
    if (isValue && !isPositional(kernel))
      return usageFailure(concat("'", kernel.name,
                                 "' has no positional parameters; use --bind ",
                                 slot.str(), "=SOURCE in place of --value"));
    if (isValue || !takesBuffer(kernel, slot)) {
      arguments.emplace(slot, source.data);
      continue;
    }
    std::unique_ptr<Buffer> &buffer = buffers[slot];
    const binary::Binding *binding = findBinding(kernel, slot);
    bool isIntact = buffer && binding && !binding->writable;
    if (!buffer) {
      Result<std::unique_ptr<Buffer>> fresh = gpu->allocate(source.data.size());
      CORAL_TRY(fresh);
      buffer = std::move(*fresh);
    }
    if (!isIntact)
      CORAL_TRY(buffer->write(0, source.data));
    arguments.emplace(slot, BufferRange::whole(*buffer));
  }
  return arguments;
}

Result<std::unique_ptr<Execution>>
Execution::prepare(std::unique_ptr<Device> device, const Program &program,
                   const Sources &sources, const RunOptions &options) {
  std::unique_ptr<Execution> self(new Execution(sources));
  self->gpu = std::move(device);
  self->setPrinter(nullptr);
  Result<std::vector<uint8_t>> binary = program.binaryFor(self->gpu->info());
  CORAL_TRY(binary);
  CORAL_TRY(self->restart(*binary, options));
  return self;
}

Status Execution::restart(std::span<const uint8_t> binary,
                          const RunOptions &options) {
  Result<std::unique_ptr<Module>> module = gpu->load(binary);
  CORAL_TRY(module);
  loaded = std::move(*module);
  Result<const Kernel *> kernel = loaded->findKernel(options.entry);
  CORAL_TRY(kernel);

  Result<Arguments> arguments = upload((*kernel)->info(), options);
  CORAL_TRY(arguments);
  Result<Launch> made =
      makeLaunch(**kernel, *options.groups, options.block, *arguments);
  CORAL_TRY(made);
  launch = std::move(*made);
  launch.dynamicSharedBytes = options.dynamicSharedBytes;
  return {};
}

Result<std::unique_ptr<Sanitizer>> Execution::attachSanitizer() const {
  std::vector<Sanitizer::NamedBuffer> named;
  for (const auto &[slot, buffer] : buffers) {
    const binary::Binding *binding = findBinding(kernel(), slot);
    named.push_back({!binding ? concat("parameter ", slot.binding)
                     : binding->name.empty() ? concat("binding ", slot.str())
                                             : concat("'", binding->name, "'"),
                     buffer.get()});
  }
  return Sanitizer::attach(*loaded, launch, named);
}

DeviceKind Execution::deviceKind() const {
  return (*findDriver(gpu->info().id))->kind;
}

Result<std::vector<double>>
Execution::benchmark(unsigned count, std::chrono::milliseconds warmUp) {
  if (deviceKind() != DeviceKind::GPU)
    return gpu->time(launch, count);

  using namespace std::chrono_literals;
  System &system = System::host();
  System::Duration end = system.now() + warmUp;
  for (unsigned batch = 1; system.now() < end;) {
    System::Duration start = system.now();
    CORAL_TRY(gpu->time(launch, batch));
    if (system.now() - start < 20ms)
      batch *= 2;
  }
  // The first launch finds the queue empty, and would count the host's delay.
  Result<std::vector<double>> times = gpu->time(launch, count + 1);
  if (times)
    times->erase(times->begin());
  return times;
}

std::vector<Slot> Execution::writtenSlots() const {
  std::vector<Slot> slots;
  for (const auto &[slot, buffer] : buffers)
    if (const binary::Binding *binding = findBinding(kernel(), slot);
        !binding || binding->writable)
      slots.push_back(slot);
  return slots;
}

Result<OwnedBytes> Execution::read(Slot slot) const {
  auto buffer = buffers.find(slot);
  if (buffer == buffers.end())
    return OwnedBytes::copyOf(sources.at(slot).data);
  Result<OwnedBytes> bytes = OwnedBytes::zeros(buffer->second->size());
  CORAL_TRY(bytes);
  CORAL_TRY(buffer->second->read(0, bytes->span()));
  return bytes;
}

std::optional<ScalarType> Execution::elementType(Slot slot) const {
  if (const binary::Binding *binding = findBinding(kernel(), slot))
    if (std::optional<ScalarType> type =
            ScalarType::named(binding->elementType))
      return type;
  return sources.at(slot).type;
}

ScalarType Execution::viewOf(Slot slot) const {
  constexpr ScalarType word{ScalarType::Unsigned, 4},
      byte{ScalarType::Unsigned, 1};
  ScalarType type = elementType(slot).value_or(word);
  return sources.at(slot).data.size() % type.bytes ? byte : type;
}

} // namespace coral::tools
