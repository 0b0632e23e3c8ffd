//===- CompileMethods.cpp - The methods that a worker performs ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "CompileMethods.h"

#include "KernelCode.h"
#include "coral/Binary/Reflection.h"
#include "coral/Compiler/Compiler.h"
#include "coral/Support/Text.h"

#include "llvm/Support/Endian.h"

using namespace llvm;

namespace coral::service {
namespace {

struct Method {
  StringLiteral name, sourceField, fileName;
  Language language;
  bool isMulti = false;
};

constexpr Method methods[] = {
    {"shader.compile.wgsl", "wgsl_source", "shader.wgsl", Language::WGSL},
    {"shader.compile.wgsl.multi", "wgsl_source", "shader.wgsl", Language::WGSL,
     /*isMulti=*/true},
    {"shader.compile.spirv", "spirv_words", "shader.spv", Language::SPIRV},
    {"shader.compile.glsl", "glsl_source", "shader.comp", Language::GLSL},
    {"shader.compile.ptx", "ptx_source", "shader.ptx", Language::PTX},
};

constexpr size_t mostTargets = 64;

/// The fields of an object. As in Rust, null stands for one that is absent.
class Fields {
public:
  explicit Fields(const json::Object &object) : object(object) {}

  const json::Value *find(StringRef name) const {
    const json::Value *value = object.get(name);
    return value && !value->getAsNull() ? value : nullptr;
  }

  static Failure expect(StringRef name, const Twine &what) {
    return usageFailure(("'" + name + "' must be " + what).str());
  }

  // Each of these leaves `result` alone if the field is absent.
  Status read(StringRef name, std::string &result) const {
    return read(name, &json::Value::getAsString, "a string", result);
  }
  Status read(StringRef name, bool &result) const {
    return read(name, &json::Value::getAsBoolean, "true or false", result);
  }
  Status read(StringRef name, uint64_t &result) const {
    return read(name, &json::Value::getAsUINT64, "a whole number", result);
  }

  template <typename T>
  Status choose(StringRef name, T &result,
                std::array<std::pair<StringRef, T>, 2> choices) const {
    const json::Value *value = find(name);
    if (!value)
      return {};
    for (auto [spelling, meaning] : choices)
      if (value->getAsString() == spelling) {
        result = meaning;
        return {};
      }
    return expect(name, "\"" + choices[0].first + "\" or \"" +
                            choices[1].first + "\"");
  }

  Status read(StringRef name,
              std::vector<ImportOptions::Definition> &result) const {
    const json::Value *value = find(name);
    if (!value)
      return {};
    if (!value->getAsObject())
      return expect(name, "an object");
    for (const auto &[key, item] : *value->getAsObject()) {
      if (!item.getAsString() && !item.getAsNumber() && !item.getAsBoolean())
        return expect(name, "an object of strings, numbers and booleans");
      result.emplace_back(key.str(), item.getAsString()
                                         ? item.getAsString()->str()
                                         : toText(item));
    }
    llvm::sort(result);
    return {};
  }

private:
  template <typename Getter, typename T>
  Status read(StringRef name, Getter get, StringRef what, T &result) const {
    if (const json::Value *value = find(name)) {
      auto content = (value->*get)();
      if (!content)
        return expect(name, what);
      result = *content;
    }
    return {};
  }

  const json::Object &object;
};

struct Target {
  std::string arch = "sm_70";
  uint64_t cardIndex = 0;
};

/// What the parameters ask for.
struct Order {
  const Method &method;
  std::string source;
  std::vector<Target> targets;
  CompileOptions options;
  bool isRaw = false;
  std::string warnings;
};

Status readSource(const Fields &fields, Order &order) {
  StringRef name = order.method.sourceField;
  const json::Value *source = fields.find(name);
  if (!source)
    return usageFailure(concat("'", name, "' is missing"));
  if (order.method.language != Language::SPIRV)
    return fields.read(name, order.source);
  Failure wrong = Fields::expect(name, "an array of unsigned 32-bit numbers");
  if (!source->getAsArray())
    return wrong;
  for (const json::Value &item : *source->getAsArray()) {
    uint64_t word = item.getAsUINT64().value_or(UINT64_MAX);
    if (!isUInt<32>(word))
      return wrong;
    char bytes[4];
    support::endian::write32le(bytes, word);
    order.source.append(bytes, sizeof bytes);
  }
  return {};
}

Status readTargets(const Fields &fields, Order &order) {
  if (!order.method.isMulti)
    return fields.read("arch", order.targets.emplace_back().arch);
  Failure wrong =
      Fields::expect("targets", "an array of 1 to " + Twine(mostTargets) +
                                    " objects that have an 'arch'");
  const json::Value *value = fields.find("targets");
  const json::Array *list = value ? value->getAsArray() : nullptr;
  if (!list || list->empty() || list->size() > mostTargets)
    return wrong;
  for (const json::Value &item : *list) {
    if (!item.getAsObject() || !item.getAsObject()->getString("arch"))
      return wrong;
    Fields ofTarget(*item.getAsObject());
    Target &target = order.targets.emplace_back();
    CORAL_TRY(ofTarget.read("arch", target.arch));
    CORAL_TRY(ofTarget.read("card_index", target.cardIndex));
  }
  return {};
}

/// coralReef takes any text for these two, so an unknown one is no error.
Status readPolicies(const Fields &fields, Order &order) {
  std::string fma = "auto", f64 = "native";
  CORAL_TRY(fields.read("fma_policy", fma));
  CORAL_TRY(fields.read("fp64_strategy", f64));
  if (fma == "fused")
    order.options.fma = FmaMode::Fused;
  else if (fma == "separate")
    order.options.fma = FmaMode::Separate;
  else if (fma != "auto")
    order.warnings +=
        "warning: unknown fma_policy " + quote(fma) + "; using 'auto'\n";

  // barraCuda sends "f32_only" for shaders that use f64 too. Taking that at its
  // word would lose digits that coralReef keeps.
  if (f64 == "double_float" || f64 == "df64")
    order.options.f64 = F64Mode::DF64;
  else if (!is_contained({"native", "software", "f32_only", "f16_fast"}, f64))
    order.warnings +=
        "warning: unknown fp64_strategy " + quote(f64) + "; using 'native'\n";
  return {};
}

Status readOrder(const json::Value &params, Order &order) {
  const json::Array *wrapper = params.getAsArray();
  const json::Object *object =
      (wrapper && !wrapper->empty() ? wrapper->front() : params).getAsObject();
  if (!object)
    return Fields::expect("params", "an object, or an array that holds one");
  Fields fields(*object);
  CORAL_TRY(readSource(fields, order));
  CORAL_TRY(readTargets(fields, order));
  CORAL_TRY(readPolicies(fields, order));

  CompileOptions &options = order.options;
  options.language = order.method.language;
  options.switches = {"self-contained"};
  uint64_t level = options.optLevel;
  CORAL_TRY(fields.read("opt_level", level));
  options.optLevel = std::min<uint64_t>(level, 3);
  CORAL_TRY(fields.read("entry_point", options.import.entry));
  CORAL_TRY(fields.read("overrides", options.import.overrides));
  CORAL_TRY(fields.read("defines", options.import.defines));
  CORAL_TRY(fields.read("strict", options.import.strict));
  CORAL_TRY(fields.choose(
      "f32", options.f32,
      {{{"fast", F32Mode::Fast}, {"precise", F32Mode::Precise}}}));
  CORAL_TRY(fields.choose("bounds", options.boundsChecks,
                          {{{"check", true}, {"none", false}}}));
  return fields.choose("format", order.isRaw,
                       {{{"elf", false}, {"raw", true}}});
}

/// What `--reflect` says, and coralReef's names.
json::Object describe(const binary::KernelInfo &kernel,
                      const KernelCode &code) {
  json::Value reflection =
      cantFail(json::parse(json::fixUTF8(describeKernel(kernel).text())));
  json::Object info = std::move(*reflection.getAsObject());
  info["gpr_count"] = kernel.registers;
  info["instr_count"] = code.instructions;
  info["shared_mem_bytes"] = kernel.sharedBytes;
  info["barrier_count"] = code.barriers;
  return info;
}

/// A failure's message begins with one of coralReef's classes of errors.
Result<json::Object> compileFor(const Order &order, const std::string &arch) {
  CompileOptions options = order.options;
  options.target = getTargetOfArchitecture(arch);
  if (!getBinaryTarget(options.target))
    return usageFailure("unsupported architecture: " + quote(arch) +
                        "; the architectures are " +
                        join(getTargetNames(), ", ") +
                        ", and as PTX sm_35 to sm_62 and compute_NN");
  Result<Compilation> compiled =
      compile(order.method.fileName, order.source, options);
  if (!compiled)
    return inputFailure("invalid input: " + compiled.failure().message);
  Result<std::vector<KernelCode>> codes = readKernelCode(*compiled);
  if (!codes)
    return inputFailure("internal compiler error: " + codes.failure().message);

  std::string warnings = order.warnings + compiled->warnings;
  StringRef format = binary::ElfFile::hasMagic(compiled->bytes) ? "elf" : "ptx";
  if (order.isRaw) {
    if (codes->front().bytes.empty())
      return inputFailure("not implemented: there is no bare code for " +
                          options.target + "; leave 'format' out");
    if (codes->front().needsData)
      warnings += "warning: the code uses tables or functions that only the "
                  "format 'elf' holds\n";
    format = "raw";
  }
  const std::vector<uint8_t> &bytes =
      order.isRaw ? codes->front().bytes : compiled->bytes;
  json::Array kernels;
  for (auto [kernel, code] : zip_equal(compiled->kernels, *codes))
    kernels.push_back(describe(kernel, code));
  json::Object result{
      {"size", bytes.size()},     {"arch", arch},
      {"target", options.target}, {"format", format},
      {"info", kernels.front()},  {"warnings", toValue(warnings)}};
  result["binary"] = json::Array(bytes);
  if (!order.isRaw)
    result["kernels"] = std::move(kernels);
  return result;
}

Reply compileOne(const Order &order) {
  Result<json::Object> result = compileFor(order, order.targets.front().arch);
  if (!result)
    return Reply::error(ErrorKind::Handler, result.failure().message);
  (*result)["status"] = "success";
  return Reply::result(std::move(*result));
}

Reply compileEach(const Order &order) {
  json::Array results;
  size_t successes = 0;
  for (const Target &target : order.targets) {
    Result<json::Object> compiled = compileFor(order, target.arch);
    successes += bool(compiled);
    json::Object result =
        compiled ? std::move(*compiled)
                 : json::Object{{"arch", target.arch},
                                {"size", 0},
                                {"error", toValue(compiled.failure().message)}};
    result["card_index"] = target.cardIndex;
    results.push_back(std::move(result));
  }
  json::Object all{{"success_count", successes},
                   {"total_count", results.size()}};
  all["results"] = std::move(results);
  return Reply::result(std::move(all));
}

} // namespace

std::vector<StringRef> getCompileMethods() {
  std::vector<StringRef> names;
  for (const Method &method : methods)
    names.push_back(method.name);
  return names;
}

Reply performCompileMethod(StringRef method, StringRef params) {
  Order order{*std::ranges::find(methods, method, &Method::name)};
  Expected<json::Value> parsed = json::parse(params);
  if (!parsed)
    return Reply::error(ErrorKind::Transport, "invalid JSON in 'params': " +
                                                  toString(parsed.takeError()));
  if (Status read = readOrder(*parsed, order); !read)
    return Reply::error(ErrorKind::Dispatch,
                        "invalid params: " + read.failure().message);
  *parsed = nullptr;
  return order.method.isMulti ? compileEach(order) : compileOne(order);
}

} // namespace coral::service
