//===- Sources.cpp - The files that a report refers to --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Sources.h"

#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Function.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace llvm;

namespace coral::explain {

static SourceFile readLines(StringRef name, StringRef bytes) {
  SourceFile file{makePrintable(name)};
  std::string converted;
  if (ArrayRef<char> raw(bytes.data(), bytes.size());
      hasUTF16ByteOrderMark(raw) && convertUTF16ToUTF8String(raw, converted))
    bytes = converted;
  if (bytes.contains('\0'))
    return file;
  bytes.consume_front("\xef\xbb\xbf");
  while (!bytes.empty()) {
    size_t end = std::min(bytes.find_first_of("\r\n"), bytes.size());
    file.lines.push_back(makePrintable(bytes.take_front(end)));
    bytes = bytes.substr(end + (bytes.substr(end).starts_with("\r\n") ? 2 : 1));
  }
  return file;
}

Sources::Sources(std::vector<SourceFile> &files, StringRef name,
                 StringRef bytes)
    : files(files) {
  files = {readLines(name, bytes)};
  indices[name] = 0;
}

Place Sources::locate(StringRef file, unsigned line) {
  if (!line)
    return {};
  auto [entry, isNew] = indices.try_emplace(file, files.size());
  if (isNew) {
    constexpr uint64_t mostBytes = 4 << 20;
    std::unique_ptr<MemoryBuffer> buffer;
    if (sys::fs::file_status status; !sys::fs::status(file, status) &&
                                     sys::fs::is_regular_file(status) &&
                                     status.getSize() <= mostBytes)
      if (auto read = MemoryBuffer::getFile(file))
        buffer = std::move(*read);
    files.push_back(readLines(file, buffer ? buffer->getBuffer() : ""));
  }
  return {entry->second, line};
}

Place Sources::locate(const Instruction &inst) {
  constexpr unsigned reach = 8;
  const Instruction *near = &inst;
  for (unsigned steps = 0; near && steps < reach; ++steps) {
    if (const DILocation *location = near->getDebugLoc();
        location && location->getLine())
      return locate(location->getFilename(), location->getLine());
    near = near->getPrevNode();
  }
  return {};
}

Place Sources::locate(const Function &function) {
  if (const DISubprogram *subprogram = function.getSubprogram();
      subprogram && subprogram->getLine())
    return locate(subprogram->getFilename(), subprogram->getLine());
  for (const BasicBlock &block : function)
    for (const Instruction &inst : block)
      if (Place place = locate(inst); place.line)
        return place;
  return {};
}

} // namespace coral::explain
