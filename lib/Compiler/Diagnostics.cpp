//===- Diagnostics.cpp - Messages with their source lines -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Diagnostics.h"

#include "llvm/Support/Unicode.h"
#include "llvm/Support/raw_ostream.h"

using namespace llvm;

namespace coral {

/// Of a longer line, only the part around the caret is shown.
static constexpr size_t maxLineBytes = 240;

static bool continuesCharacter(char byte) { return (byte & 0xc0) == 0x80; }

static void printExcerpt(raw_ostream &os, StringRef line, unsigned column) {
  size_t caret = std::min<size_t>(column ? column - 1 : 0, line.size());
  auto alignToCharacter = [&](size_t at) {
    while (at < line.size() && continuesCharacter(line[at]))
      ++at;
    return at;
  };
  size_t begin = 0;
  if (line.size() > maxLineBytes && caret > maxLineBytes / 2)
    begin = alignToCharacter(caret - maxLineBytes / 2);
  for (char byte : line.slice(begin, alignToCharacter(begin + maxLineBytes)))
    os << (static_cast<uint8_t>(byte) < ' ' && byte != '\t' ? ' ' : byte);
  os << '\n';
  if (column == 0)
    return;

  // Tabs are repeated, so that the caret lines up at any tab width.
  for (size_t at = begin, next; at < caret; at = next) {
    next = alignToCharacter(at + 1);
    int width = sys::unicode::columnWidthUTF8(line.slice(at, next));
    if (line[at] == '\t')
      os << '\t';
    else
      os.indent(width < 0 ? 1 : width);
  }
  os << "^\n";
}

std::optional<StringRef> DiagnosticLog::findLine(StringRef file,
                                                 unsigned line) const {
  for (unsigned id = sources.getNumBuffers(); id > 0; --id) {
    const MemoryBuffer *buffer = sources.getMemoryBuffer(id);
    if (buffer->getBufferIdentifier() != file)
      continue;
    const char *start = sources.getBufferInfo(id).getPointerForLineNumber(line);
    if (!start)
      return std::nullopt;
    return StringRef(start, buffer->getBufferEnd() - start)
        .take_until([](char byte) { return byte == '\n'; })
        .rtrim('\r');
  }
  return std::nullopt;
}

void DiagnosticLog::add(StringRef severity, const Twine &message,
                        StringRef file, unsigned line, unsigned column) {
  if (file.empty())
    file =
        sources.getMemoryBuffer(sources.getMainFileID())->getBufferIdentifier();
  raw_string_ostream os(text);
  os << file;
  if (line)
    os << ':' << line;
  if (line && column)
    os << ':' << column;
  os << ": " << severity << ": " << message << '\n';
  if (std::optional<StringRef> source =
          line ? findLine(file, line) : std::nullopt)
    printExcerpt(os, *source, column);
}

Failure DiagnosticLog::fail() const {
  return inputFailure(StringRef(text).rtrim('\n').str());
}

Failure DiagnosticLog::fail(const Twine &message) {
  // A stage that has only LLVM's line information puts the place first.
  std::string whole = message.str();
  StringRef rest = whole;
  unsigned line = 0, column = 0;
  if (rest.consume_front(sources.getMemoryBuffer(sources.getMainFileID())
                             ->getBufferIdentifier()) &&
      rest.consume_front(":") && !rest.consumeInteger(10, line) &&
      rest.consume_front(":") && !rest.consumeInteger(10, column) &&
      rest.consume_front(": "))
    add("error", rest, {}, line, column);
  else
    add("error", whole);
  return fail();
}

} // namespace coral
