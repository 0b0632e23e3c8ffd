//===- Bundle.cpp - Binaries for several targets in one file --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "coral/Binary/Bundle.h"
#include "ByteStream.h"
#include "coral/Support/Bytes.h"
#include "coral/Support/Text.h"

#include <ar.h>

namespace coral::binary {

template <size_t Size>
static void setField(char (&field)[Size], std::string_view text) {
  std::memset(field, ' ', Size);
  text.copy(field, Size);
}

template <size_t Size>
static std::string_view getField(const char (&field)[Size]) {
  std::string_view text(field, Size);
  return text.substr(0, text.find_last_not_of(' ') + 1);
}

bool isBundle(Bytes bytes) { return textOf(bytes).starts_with(ARMAG); }

std::vector<uint8_t> writeBundle(std::span<const BundleMember> members) {
  ByteWriter out;
  out.append(bytesOf(ARMAG));
  for (const BundleMember &member : members) {
    ar_hdr header;
    setField(header.ar_name,
             member.name.substr(0, sizeof header.ar_name - 1) + "/");
    setField(header.ar_date, "0");
    setField(header.ar_uid, "0");
    setField(header.ar_gid, "0");
    setField(header.ar_mode, "644");
    setField(header.ar_size, concat(member.bytes.size()));
    setField(header.ar_fmag, ARFMAG);
    out.write(header);
    out.append(member.bytes);
    if (out.size() % 2)
      out.write('\n');
  }
  return std::move(out.bytes);
}

/// GNU's long names lie in a table, and BSD's before the member's bytes.
static std::optional<BundleMember>
nameMember(std::string_view name, Bytes bytes, std::string_view longNames) {
  bool isBSD = name.starts_with("#1/");
  if (isBSD || name.starts_with('/')) {
    std::string_view within = isBSD ? textOf(bytes) : longNames;
    std::optional<uint64_t> number = parseUnsigned(name.substr(isBSD ? 3 : 1));
    if (!number || *number > within.size())
      return std::nullopt;
    name = isBSD ? within.substr(0, *number) : within.substr(*number);
    bytes = bytes.subspan(isBSD ? *number : 0);
  }
  name = name.substr(0, std::min(name.find('/'), name.find('\0')));
  return BundleMember{std::string(name), bytes};
}

Result<std::vector<BundleMember>> readBundle(Bytes bytes) {
  if (!isBundle(bytes))
    return inputFailure("not a bundle");
  ByteReader reader(bytes.subspan(SARMAG));
  std::vector<BundleMember> members;
  std::string_view longNames;
  while (!reader.atEnd()) {
    auto damaged = [&] {
      return inputFailure(concat(
          "the bundle is damaged or cut short at member ", members.size() + 1));
    };
    auto header = reader.read<ar_hdr>();
    std::optional<uint64_t> size = parseUnsigned(getField(header.ar_size));
    Bytes content = reader.take(size.value_or(0));
    if (reader.failed() || !size || getField(header.ar_fmag) != ARFMAG)
      return damaged();
    if (!reader.atEnd())
      reader.take(*size % 2);

    std::string_view name = getField(header.ar_name);
    if (name == "//")
      longNames = textOf(content);
    if (name == "//" || name == "/" || name == "/SYM64/")
      continue;
    std::optional<BundleMember> member = nameMember(name, content, longNames);
    if (!member)
      return damaged();
    if (!member->name.starts_with("__.SYMDEF"))
      members.push_back(std::move(*member));
  }
  if (members.empty())
    return inputFailure("the bundle is empty");
  return members;
}

} // namespace coral::binary
