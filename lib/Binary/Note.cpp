//===- Note.cpp - The note that describes a binary's kernels --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// One `describe` function lists the fields of each struct, and drives both the
// writer and the reader. A tag keeps its meaning forever; a new field takes a
// new tag, which older readers skip.

#include "coral/Binary/Note.h"
#include "ELFWriter.h"

namespace coral::binary {
namespace {

constexpr std::string_view owner = "Coral";
constexpr uint32_t noteType = 1;
/// Changes only if an older reader would launch a kernel wrongly.
constexpr uint32_t formatVersion = 1;

template <typename T, typename U>
concept Is = std::same_as<std::remove_const_t<T>, U>;

void describe(Is<Param> auto &param, auto &&field) {
  field(1, param.kind);
  field(2, param.group);
  field(3, param.binding);
  field(4, param.offset);
  field(5, param.bytes);
}

void describe(Is<Binding> auto &binding, auto &&field) {
  field(1, binding.group);
  field(2, binding.binding);
  field(3, binding.name);
  field(4, binding.space);
  field(5, binding.writable);
  field(6, binding.used);
  field(7, binding.leastBytes);
  field(8, binding.elementType);
}

void describe(Is<Override> auto &constant, auto &&field) {
  field(1, constant.name);
  field(2, constant.value);
}

void describe(Is<KernelInfo> auto &kernel, auto &&field) {
  field(1, kernel.name);
  field(2, kernel.symbol);
  field(3, kernel.workgroupSize);
  field(4, kernel.subgroupSize);
  field(5, kernel.paramBytes);
  field(6, kernel.params);
  field(7, kernel.bindings);
  field(8, kernel.overrides);
  field(9, kernel.registers);
  field(10, kernel.sharedBytes);
  field(11, kernel.stackBytes);
  field(12, kernel.spillBytes);
}

void describe(Is<Note> auto &note, auto &&field) {
  field(1, note.target);
  field(2, note.kernels);
  field(3, note.variables);
}

template <typename T>
concept Plain = std::is_scalar_v<T> || Is<T, std::array<uint32_t, 3>>;

template <typename T>
void writeField(ByteWriter &out, uint32_t tag, const std::vector<T> &values);

void writeFields(ByteWriter &out, const auto &record);

template <typename T>
void writeField(ByteWriter &out, uint32_t tag, const T &value) {
  out.write(tag, uint32_t(0));
  size_t start = out.size();
  if constexpr (Plain<T>)
    out.write(value);
  else if constexpr (Is<T, std::string>)
    out.bytes.insert(out.bytes.end(), value.begin(), value.end());
  else
    writeFields(out, value);
  out.patch(start - sizeof(uint32_t), uint32_t(out.size() - start));
  out.align(4);
}

template <typename T>
void writeField(ByteWriter &out, uint32_t tag, const std::vector<T> &values) {
  for (const T &value : values)
    writeField(out, tag, value);
}

void writeFields(ByteWriter &out, const auto &record) {
  describe(record, [&](uint32_t tag, const auto &field) {
    writeField(out, tag, field);
  });
}

bool readFields(ByteReader &reader, auto &record);

template <typename T>
bool readField(Bytes bytes, T &value) {
  ByteReader reader(bytes);
  if constexpr (Is<T, bool>)
    value = reader.read<uint8_t>();
  else if constexpr (Plain<T>)
    value = reader.read<T>();
  else if constexpr (Is<T, std::string>)
    value.assign(bytes.begin(), bytes.end());
  else
    return readFields(reader, value);
  return !Plain<T> || bytes.size() == sizeof value;
}

template <typename T>
bool readField(Bytes bytes, std::vector<T> &values) {
  return readField(bytes, values.emplace_back());
}

bool readFields(ByteReader &reader, auto &record) {
  bool isValid = true;
  while (isValid && !reader.atEnd()) {
    auto tag = reader.read<uint32_t>(), size = reader.read<uint32_t>();
    Bytes bytes = reader.take(size);
    reader.take(-size % 4);
    describe(record, [&](uint32_t fieldTag, auto &field) {
      if (fieldTag == tag)
        isValid = readField(bytes, field);
    });
  }
  return isValid && !reader.failed();
}

Failure malformed(const std::string &cause) {
  return inputFailure("malformed Coral note: " + cause);
}

Status validate(const KernelInfo &kernel) {
  for (const Param &param : kernel.params)
    if (param.kind > ParamKind::Value ||
        (param.kind != ParamKind::Value && param.bytes != sizeof(uint64_t)) ||
        uint64_t(param.offset) + param.bytes > kernel.paramBytes)
      return malformed("kernel '" + kernel.name + "' has a bad parameter");
  for (const Binding &binding : kernel.bindings)
    if (binding.space > BindingSpace::PushConstant)
      return malformed("kernel '" + kernel.name + "' has a bad binding");
  return {};
}

} // namespace

std::vector<uint8_t> encodeNote(const Note &note) {
  ByteWriter out;
  out.write(formatVersion);
  writeFields(out, note);
  return makeNoteRecord(owner, noteType, out.bytes);
}

Result<Note> decodeNote(Bytes section) {
  ByteReader outer(section);
  auto header = outer.read<Elf64_Nhdr>();
  Bytes name = outer.take(alignTo(header.n_namesz, 4));
  ByteReader reader(outer.take(header.n_descsz));
  auto version = reader.read<uint32_t>();
  if (reader.failed() || header.n_type != noteType ||
      header.n_namesz != owner.size() + 1 ||
      std::memcmp(name.data(), owner.data(), owner.size()))
    return malformed("bad header");
  if (version != formatVersion)
    return inputFailure("the Coral note has format version " +
                        std::to_string(version) + ", but this release reads " +
                        std::to_string(formatVersion) +
                        "; compile the source again");
  Note note;
  if (!readFields(reader, note))
    return malformed("a field is cut off or has a wrong size");
  for (const KernelInfo &kernel : note.kernels)
    CORAL_TRY(validate(kernel));
  return note;
}

Result<std::optional<Note>> readNote(const ElfFile &file) {
  const ElfSection *section = file.findSection(noteSectionName);
  if (!section)
    return std::optional<Note>();
  Result<Note> note = decodeNote(section->data);
  CORAL_TRY(note);
  return std::optional(std::move(*note));
}

} // namespace coral::binary
