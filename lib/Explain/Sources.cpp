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

static bool hasLine(const Instruction &inst) {
  return inst.getDebugLoc() && inst.getDebugLoc().getLine();
}

/// The nearest instruction with a line, among those that `next` leads to.
template <typename Next>
static const Instruction *findLine(const Instruction &start, Next next) {
  constexpr unsigned reach = 16;
  SmallVector<const Value *, reach> queue = {&start};
  for (size_t i = 0; i < queue.size() && i < reach; ++i)
    if (auto *inst = dyn_cast_or_null<Instruction>(queue[i])) {
      if (hasLine(*inst))
        return inst;
      for (const Value *value : next(*inst))
        if (queue.size() < reach)
          queue.push_back(value);
    }
  return nullptr;
}

Place Sources::locate(const Instruction &inst) {
  // Hoisting and merging drop lines, but seldom those of the operands too.
  const Instruction *near = findLine(
      inst, [](const Instruction &one) { return one.operand_values(); });
  if (!near)
    near = findLine(inst, [](const Instruction &one) { return one.users(); });
  if (!near)
    near = findLine(inst, [](const Instruction &one) {
      return std::array{one.getPrevNode()};
    });
  if (!near)
    return {};
  const DILocation *location = near->getDebugLoc();
  return locate(location->getFilename(), location->getLine());
}

Place Sources::locate(const Function &function) {
  if (const DISubprogram *subprogram = function.getSubprogram();
      subprogram && subprogram->getLine())
    return locate(subprogram->getFilename(), subprogram->getLine());
  for (const BasicBlock &block : function)
    for (const Instruction &inst : block)
      if (hasLine(inst))
        return locate(inst);
  return {};
}

} // namespace coral::explain
