//===- Import.cpp - GLSL to the coral dialect -----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "coral/Import/GLSL/Import.h"

#include "Glslang.h"

#include "coral/Import/Common/SourceText.h"
#include "coral/Import/SPIRV/Import.h"

#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/SourceMgr.h"

using namespace coral;
using namespace coral::glsl;
using llvm::MemoryBuffer;
using llvm::StringRef;

namespace {

/// The shader's files, decoded, in a source manager where diagnostics find
/// their lines.
class Files {
public:
  Files(llvm::SourceMgr &sources, mlir::MLIRContext &context,
        const ImportOptions &options)
      : sources(sources), context(context), options(options) {}

  File openMain();
  File find(StringRef name, StringRef includer, bool isLocal);
  /// The place of `token`, or of the token at `column`; if that is 0, the start
  /// of the line's text.
  mlir::FileLineColLoc locate(StringRef file, unsigned line,
                              unsigned column = 0, StringRef token = "");
  void report(const Message &message);
  /// Null if there is no such line.
  StringRef getLine(StringRef file, unsigned line);

  /// What kept files from being read as text.
  std::vector<Message> faults;

private:
  std::string decode(StringRef name, StringRef bytes);
  unsigned add(StringRef name, StringRef bytes);
  File get(unsigned id);
  File open(StringRef folder, StringRef name);

  llvm::SourceMgr &sources;
  mlir::MLIRContext &context;
  const ImportOptions &options;
  llvm::StringMap<unsigned> idsByName;
  std::map<llvm::sys::fs::UniqueID, unsigned> idsByFile;
};

} // namespace

std::string Files::decode(StringRef name, StringRef bytes) {
  if (bytes.size() > limits::fileBytes) {
    faults.push_back(
        {true,
         llvm::formatv("the file has more than {0} bytes, which is "
                       "the limit",
                       limits::fileBytes),
         name.str()});
    return "";
  }
  SourceText source = decodeSourceText(bytes, CommentStyle::Flat);
  if (auto &fault = source.fault)
    faults.push_back(
        {true, fault->message, name.str(), fault->line, fault->column});
  return std::move(source.text);
}

unsigned Files::add(StringRef name, StringRef bytes) {
  return idsByName[name] = sources.AddNewSourceBuffer(
             MemoryBuffer::getMemBufferCopy(decode(name, bytes), name), {});
}

File Files::get(unsigned id) {
  const MemoryBuffer &buffer = *sources.getMemoryBuffer(id);
  return {buffer.getBufferIdentifier(), buffer.getBuffer()};
}

File Files::openMain() {
  const MemoryBuffer &raw = *sources.getMemoryBuffer(sources.getMainFileID());
  return get(add(raw.getBufferIdentifier(), raw.getBuffer()));
}

File Files::open(StringRef folder, StringRef name) {
  llvm::SmallString<128> path(llvm::sys::path::is_absolute(name) ? "" : folder);
  llvm::sys::path::append(path, name);
  llvm::sys::path::remove_dots(path);
  if (options.onInclude)
    options.onInclude(path.str().str());
  llvm::sys::fs::file_status status;
  if (llvm::sys::fs::status(path, status) || !is_regular_file(status))
    return {};
  unsigned &id = idsByFile[status.getUniqueID()];
  if (!id) {
    auto bytes = MemoryBuffer::getFileSlice(
        path, std::min<uint64_t>(status.getSize(), limits::fileBytes + 1), 0);
    if (!bytes) {
      faults.push_back({true,
                        "cannot read the file: " + bytes.getError().message(),
                        path.str().str()});
      return {};
    }
    id = add(path, (*bytes)->getBuffer());
  }
  return get(id);
}

File Files::find(StringRef name, StringRef includer, bool isLocal) {
  // Shaders written on Windows say "lib\common.glsl".
  std::string path =
      llvm::sys::path::convert_to_slash(name, llvm::sys::path::Style::windows);
  if (isLocal)
    return open(llvm::sys::path::parent_path(includer), path);
  for (StringRef folder : options.includeDirs)
    if (File file = open(folder, path); !file.name.empty())
      return file;
  return {};
}

/// glslang reports where it stands once it knows of a fault, which may be some
/// way past the token that it names.
static unsigned findColumn(StringRef line, unsigned column, StringRef token) {
  if (column == 0)
    return std::min(line.find_first_not_of(" \t"), line.size()) + 1;
  auto isWord = [&](size_t i) {
    return i < line.size() && (llvm::isAlnum(line[i]) || line[i] == '_');
  };
  size_t index = std::min<size_t>(column - 1, line.size());
  for (size_t start = index + 1; !token.empty() && start--;)
    if (line.drop_front(start).starts_with(token) &&
        !(isWord(start) && (isWord(start - 1) || isWord(start + token.size()))))
      return start + 1;
  while (isWord(index) && isWord(index - 1))
    --index;
  return index + 1;
}

StringRef Files::getLine(StringRef file, unsigned line) {
  unsigned id = idsByName.lookup(file);
  if (!id || !line)
    return {};
  llvm::SMLoc start = sources.FindLocForLineAndColumn(id, line, 1);
  if (!start.isValid())
    return {};
  StringRef text = get(id).text;
  return text.drop_front(start.getPointer() - text.data()).split('\n').first;
}

mlir::FileLineColLoc Files::locate(StringRef file, unsigned line,
                                   unsigned column, StringRef token) {
  if (StringRef text = getLine(file, line); text.data())
    column = findColumn(text, column, token);
  return mlir::FileLineColLoc::get(&context, file, line, column);
}

void Files::report(const Message &message) {
  mlir::FileLineColLoc loc =
      locate(message.file, message.line, message.column, message.token);
  if (!message.isError) {
    mlir::emitWarning(loc, message.text);
    return;
  }
  // The line that is shown with the error would look right.
  StringRef rest =
      getLine(message.file, message.line).substr(loc.getColumn() - 1);
  if (rest.starts_with("\u00a0"))
    mlir::emitError(loc, "unexpected no-break space (U+00A0)");
  else if (!rest.empty() && message.token == rest.take_front() &&
           !llvm::isPrint(rest[0]))
    mlir::emitError(loc,
                    "unexpected character U+00" + llvm::toHex(message.token));
  else
    mlir::emitError(loc, message.text);
}

/// The condition of the one `assert` in a line, or else the whole line.
static StringRef findCondition(StringRef line) {
  StringRef rest = line.split("assert").second.ltrim();
  if (line.count("assert") == 1 && rest.consume_front("("))
    for (size_t end = 0, open = 1; end < rest.size(); ++end)
      if ((open += (rest[end] == '(') - (rest[end] == ')')) == 0)
        return rest.take_front(end).trim();
  return line.trim();
}

static bool isMacroName(StringRef name) {
  // A macro may take parameters, as in -D 'SQUARE(x)=((x) * (x))'.
  name = name.split('(').first;
  return !name.empty() && !llvm::isDigit(name[0]) &&
         llvm::all_of(name,
                      [](char c) { return llvm::isAlnum(c) || c == '_'; });
}

static mlir::FailureOr<std::string> defineMacros(const ImportOptions &options,
                                                 mlir::Location origin) {
  std::string directives;
  llvm::StringSet<> defined;
  for (const auto &[name, value] : options.defines) {
    if (!isMacroName(name) || StringRef(name + value).contains('\n'))
      return mlir::emitError(origin)
             << "cannot define the macro '" << name << "' as '" << value << "'";
    // The last definition of a name counts.
    if (StringRef bare = StringRef(name).split('(').first;
        !defined.insert(bare).second)
      directives += "#undef " + bare.str() + "\n";
    directives += "#define " + name + " " + value + "\n";
  }
  return directives;
}

mlir::OwningOpRef<mlir::ModuleOp>
coral::importGLSL(llvm::SourceMgr &sources, mlir::MLIRContext &context,
                  const ImportOptions &options, bool mayInclude) {
  Files files(sources, context, options);
  File main = files.openMain();
  mlir::Location origin = files.locate(main.name, 0);
  mlir::FailureOr<std::string> macros = defineMacros(options, origin);
  if (failed(macros))
    return nullptr;

  Translation translation;
  if (files.faults.empty())
    translation = translate(
        main, *macros, [&](StringRef name, StringRef includer, bool isLocal) {
          return mayInclude ? files.find(name, includer, isLocal)
                            : File{"", "the source must be self-contained"};
        });
  for (Message &message :
       files.faults.empty() ? translation.messages : files.faults) {
    if (message.file.empty())
      message = {message.isError, message.text, main.name.str()};
    files.report(message);
  }
  if (!files.faults.empty() || translation.words.empty())
    return nullptr;

  auto locate = [&](StringRef file, unsigned line) -> mlir::Location {
    return files.locate(file, line);
  };
  mlir::OwningOpRef<mlir::ModuleOp> module =
      importSPIRV({std::move(translation.words), origin, locate,
                   /*trusted=*/!translation.hasIntrinsics},
                  options);
  if (module)
    module->walk([&](mlir::cf::AssertOp assertion) {
      if (auto place = dyn_cast<mlir::FileLineColLoc>(assertion.getLoc()))
        assertion.setMsg(
            findCondition(files.getLine(place.getFilename(), place.getLine())));
    });
  return module;
}
