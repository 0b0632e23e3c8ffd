//===- Npy.cpp - NumPy's file format --------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A file is a magic string, a version, the length of a Python dictionary
// literal, that literal, and the array's bytes (numpy.lib.format).

#include "Npy.h"

#include "coral/Support/Bytes.h"
#include "coral/Support/Text.h"

namespace coral::tools {

constexpr std::string_view magic = "\x93NUMPY";

namespace {

/// Reads the literals that NumPy writes in a header.
class Reader {
public:
  explicit Reader(std::string_view text) : rest(text) {}

  bool take(std::string_view token) {
    rest.remove_prefix(std::min(rest.find_first_not_of(' '), rest.size()));
    if (!rest.starts_with(token))
      return false;
    rest.remove_prefix(token.size());
    return true;
  }

  std::optional<std::string_view> string() {
    for (std::string_view quote : {"'", "\""})
      if (take(quote))
        return upTo(quote.front());
    return std::nullopt;
  }

  /// The extents of a tuple, after its "(".
  std::optional<std::vector<uint64_t>> shape() {
    std::optional<std::string_view> inside = upTo(')');
    if (!inside)
      return std::nullopt;
    std::string digits(*inside);
    std::erase(digits, ' ');
    std::vector<uint64_t> extents;
    for (std::string_view piece : splitAt(digits, ',')) {
      if (std::optional<uint64_t> extent = parseUnsigned(piece))
        extents.push_back(*extent);
      else if (!piece.empty())
        return std::nullopt;
    }
    return extents;
  }

private:
  std::optional<std::string_view> upTo(char end) {
    size_t at = rest.find(end);
    if (at == rest.npos)
      return std::nullopt;
    std::string_view taken = rest.substr(0, at);
    rest.remove_prefix(at + 1);
    return taken;
  }

  std::string_view rest;
};

struct Layout {
  uint64_t bytes = 0;
  std::optional<ScalarType> type;
};

} // namespace

static Failure malformed() { return inputFailure("its header is malformed"); }

static Status scale(uint64_t &bytes, std::span<const uint64_t> extents) {
  for (uint64_t extent : extents)
    if (__builtin_mul_overflow(bytes, extent, &bytes))
      return malformed();
  return {};
}

/// Of a type string such as "<f8".
static Result<Layout> simpleLayout(std::string_view code) {
  if (code.starts_with('>'))
    return inputFailure("it is big-endian; convert it with "
                        "astype(dtype.newbyteorder('<'))");
  std::optional<uint64_t> bytes;
  if (code.size() > 2 && std::string_view("fiubcV").find(code[1]) != code.npos)
    bytes = parseUnsigned(code.substr(2));
  if (!bytes)
    return inputFailure(concat("its type '", code, "' is not numeric"));
  return Layout{*bytes, ScalarType::of(code[1], *bytes)};
}

/// Of a type string, or of a list of (name, type[, shape]) fields, among which
/// NumPy spells out the padding.
static Result<Layout> readLayout(Reader &reader, unsigned depth = 0) {
  if (std::optional<std::string_view> code = reader.string())
    return simpleLayout(*code);
  constexpr unsigned deepest = 32;
  if (depth > deepest || !reader.take("["))
    return malformed();
  Layout whole;
  while (!reader.take("]")) {
    if (!reader.take("(") || !reader.string() || !reader.take(","))
      return malformed();
    Result<Layout> field = readLayout(reader, depth + 1);
    CORAL_TRY(field);
    if (reader.take(",") && reader.take("(")) {
      std::optional<std::vector<uint64_t>> extents = reader.shape();
      if (!extents)
        return malformed();
      CORAL_TRY(scale(field->bytes, *extents));
    }
    if (!reader.take(")") ||
        __builtin_add_overflow(whole.bytes, field->bytes, &whole.bytes))
      return malformed();
    reader.take(",");
  }
  return whole;
}

/// Of the whole array.
static Result<Layout> readDictionary(std::string_view text) {
  Reader reader(text);
  std::optional<Layout> layout;
  std::optional<std::vector<uint64_t>> shape;
  bool fortranOrder = false;
  if (!reader.take("{"))
    return malformed();
  for (; !reader.take("}"); reader.take(",")) {
    std::optional<std::string_view> key = reader.string();
    if (!reader.take(":"))
      return malformed();
    if (key == "descr") {
      Result<Layout> element = readLayout(reader);
      CORAL_TRY(element);
      layout = *element;
    } else if (key == "shape" && reader.take("(")) {
      shape = reader.shape();
    } else if (key == "fortran_order" && reader.take("True")) {
      fortranOrder = true;
    } else if (key != "fortran_order" || !reader.take("False")) {
      return malformed();
    }
  }
  if (!layout || !shape)
    return malformed();
  if (fortranOrder && shape->size() > 1)
    return inputFailure(
        "it is in Fortran order; save numpy.ascontiguousarray of it");
  CORAL_TRY(scale(layout->bytes, *shape));
  return *layout;
}

Result<NpyFile> parseNpy(std::span<const uint8_t> file) {
  if (!textOf(file).starts_with(magic) || file.size() < magic.size() + 6)
    return inputFailure("it is not a NumPy file");
  unsigned major = file[magic.size()];
  if (major < 1 || major > 3)
    return inputFailure(concat("its format version ", major, " is unknown"));
  ScalarType lengthType{ScalarType::Unsigned, major == 1 ? 2U : 4U};
  size_t start = magic.size() + 2 + lengthType.bytes;
  uint64_t length = lengthType.load(file.subspan(magic.size() + 2), 0);
  if (length > file.size() - start)
    return malformed();

  Result<Layout> layout = readDictionary(textOf(file.subspan(start, length)));
  CORAL_TRY(layout);
  std::span<const uint8_t> data = file.subspan(start + length);
  if (data.size() != layout->bytes)
    return inputFailure(concat("it holds ", data.size(),
                               " bytes of data, but its header promises ",
                               layout->bytes));
  return NpyFile{file.first(start + length), data, layout->type};
}

std::string makeNpyHeader(ScalarType type, uint64_t count) {
  std::string dictionary = concat(
      "{'descr': '", type.bytes == 1 ? '|' : '<', char(type.kind), type.bytes,
      "', 'fortran_order': False, 'shape': (", count, ",), }");
  // The data starts at a multiple of 64, after a newline.
  size_t start = magic.size() + 4;
  size_t length = roundUpTo(start + dictionary.size() + 1, 64) - start;
  dictionary.resize(length - 1, ' ');
  return concat(magic, '\1', '\0', char(length), char(length >> 8), dictionary,
                '\n');
}

} // namespace coral::tools
