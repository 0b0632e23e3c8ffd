//===- Module.cpp - A parsed SPIR-V module --------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Module.h"

#include "Debugging.h"
#include "Limits.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/JSON.h"

#include <spirv-tools/libspirv.hpp>

using namespace coral::spirv;

constexpr unsigned versionWord = 1, boundWord = 3;
constexpr uint32_t firstVersion = 0x10000, lastVersion = 0x10600;

std::string Instruction::getOpcodeName() const {
  return std::string("Op") + spvOpcodeString(opcode);
}

StringRef Instruction::getString(unsigned operand) const {
  ArrayRef<uint32_t> rest = operands.drop_front(operand);
  StringRef bytes(reinterpret_cast<const char *>(rest.data()), 4 * rest.size());
  return bytes.take_until([](char c) { return c == 0; });
}

//===----------------------------------------------------------------------===//
// Parsing
//===----------------------------------------------------------------------===//

LogicalResult Module::checkHeader() const {
  if (words.size() < headerWords)
    return mlir::emitError(origin, "the file ends inside SPIR-V's header");
  uint32_t version = words[versionWord];
  if (version < firstVersion || version > lastVersion)
    return mlir::emitError(origin, "SPIR-V ")
           << (version >> 16) << "." << (version >> 8 & 0xff)
           << " is not supported; Coral takes 1.0 to 1.6";
  if (words[boundWord] > limits::idBound)
    return mlir::emitError(origin, "the module has ids up to ")
           << words[boundWord] << ", but the limit is " << limits::idBound;
  return success();
}

/// Rewrites the last instruction of `words`, which starts at `start`, if
/// SPIRV-Tools would refuse it for no good reason.
static void normaliseInstruction(std::vector<uint32_t> &words, size_t start) {
  // Asks for the reconvergence that Coral always gives.
  constexpr uint32_t maximallyReconverges = 6023;
  auto inst = llvm::MutableArrayRef(words).drop_front(start);
  uint32_t opcode = inst[0] & spv::OpCodeMask;
  if (opcode == spv::OpSource && inst.size() > 1) {
    // The language may be newer than SPIRV-Tools is.
    inst[1] = spv::SourceLanguageUnknown;
  } else if (opcode == spv::OpExecutionMode && inst.size() == 3 &&
             inst[2] == maximallyReconverges) {
    words.resize(start);
  } else if (opcode == spv::OpSpecConstantOp && inst.size() == 5 &&
             (inst[3] == spv::OpAll || inst[3] == spv::OpAny)) {
    // glslang compares vectors so, though SPIR-V has no such constants.
    inst[0] = 4 << spv::WordCountShift | inst[3];
    words.erase(words.begin() + start + 3);
  }
}

void Module::normalise() {
  std::vector<uint32_t> original = std::exchange(words, {});
  ArrayRef<uint32_t> rest = ArrayRef(original).drop_front(headerWords);
  words.assign(original.begin(), original.begin() + headerWords);
  while (!rest.empty()) {
    size_t start = words.size(), size = rest[0] >> spv::WordCountShift;
    if (size == 0 || size > rest.size())
      break;
    llvm::append_range(words, rest.take_front(size));
    normaliseInstruction(words, start);
    rest = rest.drop_front(size);
  }
  llvm::append_range(words, rest);
}

LogicalResult Module::parse() {
  if (failed(checkHeader()))
    return failure();
  normalise();

  spvtools::Context tools(SPV_ENV_UNIVERSAL_1_6);
  spv_diagnostic diagnostic = nullptr;
  llvm::scope_exit release([&] { spvDiagnosticDestroy(diagnostic); });
  auto onInstruction = [](void *self, const spv_parsed_instruction_t *parsed) {
    return succeeded(static_cast<Module *>(self)->add(*parsed))
               ? SPV_SUCCESS
               : SPV_REQUESTED_TERMINATION;
  };
  spv_result_t status =
      spvBinaryParse(tools.CContext(), this, words.data(), words.size(),
                     nullptr, onInstruction, &diagnostic);
  if (status == SPV_SUCCESS)
    return success();
  if (status == SPV_REQUESTED_TERMINATION)
    return failure();
  return mlir::emitError(origin, "cannot read the instruction at byte ")
         << 4 * nextOffset << ": "
         << (diagnostic ? diagnostic->error : "it is malformed");
}

LogicalResult Module::add(const spv_parsed_instruction_t &parsed) {
  ArrayRef<uint32_t> own = getWords().slice(nextOffset, parsed.num_words);
  unsigned leading = 1 + (parsed.type_id != 0) + (parsed.result_id != 0);
  Instruction &inst =
      instructions.emplace_back(Instruction{spv::Op(parsed.opcode),
                                            parsed.type_id,
                                            parsed.result_id,
                                            own.drop_front(leading),
                                            {},
                                            nextOffset,
                                            line});
  nextOffset += parsed.num_words;

  Id largest = std::max(inst.type, inst.result);
  for (const auto &operand : ArrayRef(parsed.operands, parsed.num_operands)) {
    if (operand.type == SPV_OPERAND_TYPE_ID ||
        operand.type == SPV_OPERAND_TYPE_SCOPE_ID ||
        operand.type == SPV_OPERAND_TYPE_MEMORY_SEMANTICS_ID)
      largest = std::max(largest, inst.ids.emplace_back(own[operand.offset]));
  }
  if (largest >= words[boundWord])
    return emitError(inst) << "the id " << largest
                           << " is not below the header's bound of "
                           << words[boundWord];
  if (inst.result)
    definitions.try_emplace(inst.result, &inst);
  annotate(inst);
  place(inst);
  return success();
}

void Module::place(const Instruction &inst) {
  switch (inst.opcode) {
  case spv::OpLine:
    line = &inst;
    return;
  case spv::OpNoLine:
  case spv::OpFunctionEnd:
    line = nullptr;
    return;
  case spv::OpFunction:
    functionsById[inst.result] = &functions.emplace_back(Function{&inst});
    return;
  default:
    break;
  }
  if (inst.opcode == spv::OpNop || isNonSemantic(inst))
    return;
  if (functions.empty())
    return preamble.push_back(&inst);
  Function &function = functions.back();
  if (inst.opcode == spv::OpFunctionParameter)
    function.parameters.push_back(&inst);
  else if (inst.opcode == spv::OpLabel)
    function.blocks.push_back({inst.result});
  else if (!function.blocks.empty())
    function.blocks.back().instructions.push_back(&inst);
}

//===----------------------------------------------------------------------===//
// Names and decorations
//===----------------------------------------------------------------------===//

void Module::annotate(const Instruction &inst) {
  ArrayRef<uint32_t> operands = inst.operands;
  switch (inst.opcode) {
  case spv::OpCapability:
    capabilities.insert(operands[0]);
    return;
  case spv::OpName:
    // Names reach JSON and terminals.
    if (llvm::json::isUTF8(inst.getString(1)))
      names[operands[0]] = inst.getString(1);
    return;
  case spv::OpDecorate:
    return decorate(operands[0], noMember, operands.drop_front());
  case spv::OpMemberDecorate:
    return decorate(operands[0], operands[1], operands.drop_front(2));
  case spv::OpGroupDecorate:
    for (Id target : operands.drop_front())
      applyGroup(operands[0], target, noMember);
    return;
  case spv::OpGroupMemberDecorate:
    for (size_t i = 1; i + 1 < operands.size(); i += 2)
      applyGroup(operands[0], operands[i], operands[i + 1]);
    return;
  default:
    return;
  }
}

void Module::decorate(Id id, uint32_t member, ArrayRef<uint32_t> decoration) {
  usedDecorations.insert(decoration[0]);
  if (!getDecoration(id, spv::Decoration(decoration[0]), member))
    decorations[{id, member}].push_back(
        {decoration[0], decoration.size() > 1 ? decoration[1] : 0});
}

void Module::applyGroup(Id group, Id id, uint32_t member) {
  for (auto [kind, operand] : decorations.lookup({group, noMember}))
    decorate(id, member, {kind, operand});
}

std::optional<uint32_t> Module::getDecoration(Id id, spv::Decoration decoration,
                                              uint32_t member) const {
  if (auto found = decorations.find({id, member}); found != decorations.end())
    for (auto [kind, operand] : found->second)
      if (kind == uint32_t(decoration))
        return operand;
  return std::nullopt;
}

bool Module::hasCapability(spv::Capability capability) const {
  return capabilities.contains(capability);
}

StringRef Module::getExtendedSet(const Instruction &inst) const {
  const Instruction *set = getDefinition(inst.operands[0]);
  return set && set->opcode == spv::OpExtInstImport ? set->getString(0) : "";
}

bool Module::isNonSemantic(const Instruction &inst) const {
  if (inst.opcode != spv::OpExtInst || isDebugPrintf(*this, inst))
    return false;
  StringRef set = getExtendedSet(inst);
  return set.starts_with("NonSemantic.") || set == "DebugInfo" ||
         set == "OpenCL.DebugInfo.100";
}

//===----------------------------------------------------------------------===//
// Messages
//===----------------------------------------------------------------------===//

std::string Module::describe(Id id) const {
  if (StringRef name = getName(id); !name.empty())
    return ("'" + name + "'").str();
  return "%" + std::to_string(id);
}

std::string Module::spell(spv::Op opcode, ArrayRef<uint32_t> prefix,
                          ArrayRef<uint32_t> value) {
  uint32_t size = 1 + prefix.size() + value.size();
  std::vector<uint32_t> binary = {spv::MagicNumber, lastVersion,
                                  /*generator=*/0,  limits::idBound,
                                  /*schema=*/0,     size << 16 | opcode};
  llvm::append_range(binary, prefix);
  llvm::append_range(binary, value);
  std::string text;
  if (!spvtools::SpirvTools(SPV_ENV_UNIVERSAL_1_6).Disassemble(binary, &text))
    return std::to_string(value[0]);
  SmallVector<StringRef> tokens;
  StringRef(text).trim().split(tokens, ' ');
  return tokens[1 + prefix.size()].str();
}

mlir::Location Module::getLocation(const Instruction &inst) const {
  if (!inst.line)
    return origin;
  mlir::LocationAttr &location = locations[inst.line];
  if (location)
    return location;
  ArrayRef<uint32_t> operands = inst.line->operands;
  const Instruction *file = getDefinition(operands[0]);
  if (!file || file->opcode != spv::OpString)
    location = origin;
  else if (locate)
    location = locate(file->getString(0), operands[1]);
  else
    location = mlir::FileLineColLoc::get(
        origin.getContext(), file->getString(0), operands[1], operands[2]);
  return location;
}

mlir::InFlightDiagnostic Module::emitError(const Instruction &inst) const {
  if (locate)
    return mlir::emitError(getLocation(inst));
  mlir::InFlightDiagnostic error = mlir::emitError(getLocation(inst));
  error.attachNote(origin) << "in the " << inst.getOpcodeName() << " at byte "
                           << 4 * inst.offset;
  return error;
}
