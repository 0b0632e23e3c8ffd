//===- SourceText.cpp - Source text as people save it ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "coral/Import/Common/SourceText.h"

#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/FormatVariadic.h"

using namespace coral;
using llvm::StringRef;

namespace {

constexpr char32_t byteOrderMark = 0xfeff;
constexpr char32_t replacement = 0xfffd;
constexpr char32_t lastCharacter = 0x10ffff;
/// DOS editors end a file with this.
constexpr char32_t endOfFileMark = 0x1a;

struct Encoding {
  unsigned unitBytes;
  bool bigEndian;
};

/// Collects characters as clean UTF-8, and knows when they are in a comment.
class Writer {
public:
  explicit Writer(CommentStyle style) : style(style) {}

  void write(char32_t c);
  /// Stands in for something that is not a character.
  void writeInvalid(const llvm::Twine &message);
  SourceText finish();

private:
  void trackComments(char32_t c);
  void recordFault(const llvm::Twine &message);

  CommentStyle style;
  SourceText result;
  /// The previous character, unless it completed a comment's delimiter.
  char32_t pending = 0;
  bool afterReturn = false;
  bool inLineComment = false;
  unsigned blockDepth = 0;
};

} // namespace

void Writer::trackComments(char32_t c) {
  char32_t previous = std::exchange(pending, 0);
  if (inLineComment)
    inLineComment = c != '\n';
  else if (previous == '/' && c == '/' && !blockDepth)
    inLineComment = true;
  else if (previous == '/' && c == '*' &&
           (!blockDepth || style == CommentStyle::Nested))
    ++blockDepth;
  else if (previous == '*' && c == '/' && blockDepth)
    --blockDepth;
  else
    pending = c;
}

void Writer::recordFault(const llvm::Twine &message) {
  if (result.fault)
    return;
  StringRef text = result.text;
  size_t lineStart = text.rfind('\n') + 1;
  result.fault = {unsigned(text.count('\n') + 1),
                  unsigned(text.size() - lineStart + 1), message.str()};
}

void Writer::write(char32_t c) {
  if (std::exchange(afterReturn, c == '\r') && c == '\n')
    return;
  // Files that were joined keep their marks.
  if (c == byteOrderMark && (result.text.empty() || result.text.back() == '\n'))
    return;
  if (c == 0) {
    recordFault("the file holds a NUL character, so it is not a text file");
    c = replacement;
  }
  if (c == '\r')
    c = '\n';
  trackComments(c);
  if (c < 0x80)
    return result.text.push_back(char(c));
  char bytes[UNI_MAX_UTF8_BYTES_PER_CODE_POINT], *end = bytes;
  llvm::ConvertCodePointToUTF8(c, end);
  result.text.append(bytes, end);
}

void Writer::writeInvalid(const llvm::Twine &message) {
  if (!inLineComment && !blockDepth)
    recordFault(message + "; save the file as UTF-8");
  write(replacement);
}

SourceText Writer::finish() {
  std::string &text = result.text;
  if (!text.empty() && text.back() == char(endOfFileMark))
    text.pop_back();
  if (text.empty() || text.back() != '\n')
    text.push_back('\n');
  return std::move(result);
}

static char32_t readUnit(StringRef bytes, Encoding encoding) {
  char32_t unit = 0;
  for (unsigned i = 0; i < encoding.unitBytes; ++i)
    unit = unit << 8 |
           uint8_t(bytes[encoding.bigEndian ? i : encoding.unitBytes - 1 - i]);
  return unit;
}

/// A shader starts with a byte order mark or with an ASCII character, and only
/// one wide encoding reads either there.
static Encoding detectEncoding(StringRef bytes) {
  for (Encoding encoding : {Encoding{4, false}, Encoding{4, true},
                            Encoding{2, false}, Encoding{2, true}}) {
    if (bytes.size() < encoding.unitBytes)
      continue;
    char32_t first = readUnit(bytes, encoding);
    if (first == byteOrderMark || (first > 0 && first < 0x80))
      return encoding;
  }
  return {1, false};
}

static void decodeNarrow(StringRef bytes, Writer &writer) {
  const llvm::UTF8 *next = bytes.bytes_begin(), *end = bytes.bytes_end();
  while (next != end) {
    llvm::UTF32 c = *next;
    const llvm::UTF8 *after = next;
    if (c < 0x80) {
      writer.write(*next++);
    } else if (llvm::convertUTF8Sequence(&after, end, &c,
                                         llvm::strictConversion) ==
               llvm::conversionOK) {
      writer.write(c);
      next = after;
    } else {
      writer.writeInvalid(
          llvm::formatv("byte {0:x2} is not valid UTF-8", unsigned(*next++)));
    }
  }
}

static void decodeWide(StringRef bytes, Encoding encoding, Writer &writer) {
  auto isSurrogate = [](char32_t c) { return c >= 0xd800 && c < 0xe000; };
  unsigned width = encoding.unitBytes;
  while (bytes.size() >= width) {
    char32_t c = readUnit(bytes, encoding);
    bytes = bytes.drop_front(width);
    if (width == 2 && c >> 10 == 0xd800 >> 10 && bytes.size() >= width) {
      if (char32_t low = readUnit(bytes, encoding); low >> 10 == 0xdc00 >> 10) {
        c = 0x10000 + ((c & 0x3ff) << 10 | (low & 0x3ff));
        bytes = bytes.drop_front(width);
      }
    }
    if (isSurrogate(c) || c > lastCharacter)
      writer.writeInvalid(llvm::formatv("unit {0:x4} is not valid UTF-{1}",
                                        uint32_t(c), 8 * width));
    else
      writer.write(c);
  }
  if (!bytes.empty())
    writer.writeInvalid("the file ends inside a UTF-" + llvm::Twine(8 * width) +
                        " character");
}

SourceText coral::decodeSourceText(StringRef bytes, CommentStyle comments) {
  Writer writer(comments);
  if (Encoding encoding = detectEncoding(bytes); encoding.unitBytes == 1)
    decodeNarrow(bytes, writer);
  else
    decodeWide(bytes, encoding, writer);
  return writer.finish();
}
