//===- Source.cpp - The data that a binding starts with -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Source.h"
#include "Npy.h"

#include "coral/Support/File.h"
#include "coral/Support/Text.h"

#include <unistd.h>

namespace coral::tools {

static Result<Source> own(Result<OwnedBytes> bytes,
                          std::optional<ScalarType> type = std::nullopt) {
  CORAL_TRY(bytes);
  std::span<const uint8_t> data = bytes->span();
  return Source{std::move(*bytes), data, {}, type};
}

/// A type holds until the next one. Mixed values are laid out as a C struct.
static Result<Source> parseValues(std::string_view text, ScalarType type) {
  std::vector<uint8_t> bytes;
  std::optional<ScalarType> common = type;
  unsigned alignment = 1;
  for (std::string_view item : splitAt(text, ',')) {
    if (size_t colon = item.find(':'); colon != item.npos) {
      std::optional<ScalarType> next = ScalarType::named(item.substr(0, colon));
      if (!next)
        return usageFailure(
            concat("unknown type '", item.substr(0, colon), "'"));
      type = *next;
      item.remove_prefix(colon + 1);
    }
    std::optional<uint64_t> bits = type.parse(item);
    if (!bits)
      return usageFailure(
          concat("'", item, "' is not a value of type ", type.name()));
    if (common != type)
      common.reset();
    alignment = std::max(alignment, type.bytes);
    bytes.resize(roundUpTo(bytes.size(), type.bytes));
    for (unsigned i = 0; i < type.bytes; ++i)
      bytes.push_back(*bits >> 8 * i);
  }
  bytes.resize(roundUpTo(bytes.size(), alignment));
  return own(OwnedBytes::copyOf(bytes), common);
}

static Result<Source> readFileSource(const std::string &path) {
  Result<Source> source = own(readWholeFile(path));
  if (!source || !path.ends_with(".npy"))
    return source;
  Result<NpyFile> npy = parseNpy(source->data);
  if (!npy)
    return inputFailure(
        concat("cannot use '", path, "': ", npy.failure().message));
  return Source{std::move(source->storage), npy->data, npy->header, npy->type};
}

Result<Source> readSource(const std::string &text) {
  size_t colon = text.find(':');
  if (colon == text.npos)
    return readFileSource(text);
  std::string prefix = text.substr(0, colon);
  if (prefix == "zeros") {
    std::optional<uint64_t> size = parseUnsigned(text.substr(colon + 1));
    if (!size)
      return usageFailure("expected a number of bytes after 'zeros:'");
    return own(OwnedBytes::zeros(*size));
  }
  if (std::optional<ScalarType> type = ScalarType::named(prefix))
    return parseValues(text, *type);
  if (prefix.find('/') == prefix.npos && access(text.c_str(), F_OK))
    return usageFailure(concat(
        "there is no file '", text, "', and '", prefix,
        "' is not one of zeros, f16, f32, f64, i8 to i64 and u8 to u64"));
  return readFileSource(text);
}

} // namespace coral::tools
