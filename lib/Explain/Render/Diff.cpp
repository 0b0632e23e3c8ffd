//===- Diff.cpp - Comparing two reports -----------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A source is compared by way of its JSON report too, so saving a report never
// changes the outcome.

#include "coral/Explain/Diff.h"
#include "Terminal.h"
#include "coral/Explain/Render.h"
#include "coral/Support/JSON.h"
#include "coral/Support/Text.h"

#include "llvm/Support/JSON.h"

using namespace llvm;

namespace coral::explain {

using Verdict = Difference::Verdict;

namespace {
struct MetricRule {
  /// Its key in a kernel of the report, or in the object `parent` there.
  std::string_view name;
  /// -1 if less is better, 1 if more is, 0 if neither.
  int sense;
  /// It comes from how often code runs.
  bool isCount = false;
  std::string_view parent;
};
} // namespace

constexpr MetricRule metricRules[] = {
    {"registers", -1},
    {"occupancy", 1},
    {"spill_bytes", -1},
    {"stack_bytes", -1},
    {"shared_bytes", 0},
    {"width", 1, false, "vectorisation"},
    {"instructions", 0},
    {"executions", 0, true},
    {"cycles", -1, true},
    {"coalescing", 1, true},
    {"bank_conflicts", -1, true},
    {"attainable_gflops", 0, true, "roofline"},
};

bool isSavedReport(std::string_view text) {
  StringRef rest = StringRef(text).ltrim();
  return rest.consume_front("{") &&
         (rest.ltrim().starts_with("\"") || rest.ltrim().starts_with("}"));
}

static bool fromJSON(const json::Value &value, Finding &finding,
                     json::Path path) {
  json::ObjectMapper object(value, path);
  std::string severity;
  if (!object || !object.map("id", finding.id) ||
      !object.map("severity", severity) ||
      !object.map("message", finding.message) ||
      !object.map("line", finding.place.line))
    return false;
  finding.id = makePrintable(finding.id);
  finding.message = makePrintable(finding.message);
  for (Severity known : {Severity::Note, Severity::Warning, Severity::Error})
    if (severity == getName(known)) {
      finding.severity = known;
      return true;
    }
  path.field("severity").report("unknown severity");
  return false;
}

static bool fromJSON(const json::Value &value, Summary::Kernel &kernel,
                     json::Path path) {
  json::ObjectMapper object(value, path);
  uint64_t warps = 0;
  if (!object || !object.map("name", kernel.name) ||
      !object.map("findings", kernel.findings) ||
      !object.mapOptional("measured_warps", warps))
    return false;
  kernel.name = makePrintable(kernel.name);
  kernel.isMeasured = warps;
  for (const MetricRule &rule : metricRules) {
    const json::Object *holder = value.getAsObject();
    if (!rule.parent.empty())
      holder = holder->getObject(rule.parent);
    const json::Value *field = holder ? holder->get(rule.name) : nullptr;
    if (!field || field->getAsNull())
      continue;
    if (!fromJSON(*field, kernel.metrics[rule.name], path.field(rule.name)))
      return false;
  }
  // Code always has some of each, so zero means that the target does not say.
  for (std::string_view name :
       {"registers", "instructions", "executions", "cycles"})
    if (auto found = kernel.metrics.find(name);
        found != kernel.metrics.end() && found->second == 0)
      kernel.metrics.erase(found);
  return true;
}

/// LLVM's parser recurses without a bound.
static bool isShallow(StringRef text) {
  constexpr int deepest = 64;
  int depth = 0;
  bool isQuoted = false;
  for (size_t i = 0; i < text.size() && depth <= deepest; ++i)
    if (char c = text[i]; c == '"')
      isQuoted = !isQuoted;
    else if (isQuoted)
      i += c == '\\';
    else
      depth += (c == '[' || c == '{') - (c == ']' || c == '}');
  return depth <= deepest;
}

Result<Summary> readSummary(std::string label, std::string_view text) {
  auto refuse = [&](const std::string &cause) {
    return inputFailure(concat("'", label,
                               "' is not a report from 'coral explain "
                               "--json': ",
                               cause));
  };
  if (!isShallow(text))
    return refuse("it is nested too deeply");
  Expected<json::Value> value = json::parse(text);
  if (!value)
    return refuse(toString(value.takeError()));
  const json::Object *root = value->getAsObject();
  if (!root || root->getString("format") != StringRef(reportFormat))
    return refuse(concat("its \"format\" is not \"", reportFormat, "\""));
  if (std::optional<int64_t> version = root->getInteger("version");
      version != reportVersion)
    return inputFailure(concat(
        "'", label, "' is a report of ",
        version ? concat("version ", *version) : "no version",
        ", but this Coral reads version ", reportVersion, "; save it again"));

  Summary summary{makePrintable(label)};
  json::Path::Root path("report");
  json::ObjectMapper object(*value, path);
  if (!object.map("target", summary.target) ||
      !object.map("kernels", summary.kernels) ||
      !object.mapOptional("findings", summary.findings))
    return refuse(toString(path.getError()));
  summary.target = makePrintable(summary.target);
  return summary;
}

/// Those of `ours` that `theirs` lacks. Lines move with every edit, so a
/// finding matches the one most like it that has its id and severity.
static std::vector<Finding> subtract(std::vector<Finding> ours,
                                     std::vector<Finding> theirs) {
  for (int likeness = 2; likeness >= 0; --likeness)
    std::erase_if(ours, [&](const Finding &finding) {
      auto twin = find_if(theirs, [&](const Finding &other) {
        return other.id == finding.id && other.severity == finding.severity &&
               (other.message == finding.message) +
                       (other.place == finding.place) >=
                   likeness;
      });
      if (twin == theirs.end())
        return false;
      theirs.erase(twin);
      return true;
    });
  return ours;
}

static Difference::Kernel compare(const Summary::Kernel &before,
                                  const Summary::Kernel &after,
                                  double threshold) {
  Difference::Kernel result{before.name, after.name};
  result.added = subtract(after.findings, before.findings);
  result.removed = subtract(before.findings, after.findings);
  result.mixesCounts = !before.name.empty() && !after.name.empty() &&
                       before.isMeasured != after.isMeasured;
  for (const MetricRule &rule : metricRules) {
    if (!before.metrics.contains(rule.name) ||
        !after.metrics.contains(rule.name) ||
        (rule.isCount && result.mixesCounts))
      continue;
    double was = before.metrics.at(rule.name), is = after.metrics.at(rule.name);
    result.metrics.push_back(
        {rule.name, was, is,
         is == was ? Verdict::Same
         : !rule.sense || std::isinf(threshold) ||
                 std::abs(is - was) <= threshold * std::abs(was)
             ? Verdict::Changed
         : (is - was) * rule.sense > 0 ? Verdict::Better
                                       : Verdict::Worse});
  }
  return result;
}

Difference compare(const Summary &before, const Summary &after,
                   double threshold) {
  Difference difference;
  // One vendor's registers or cycles are neither better nor worse than
  // another's.
  if (before.target.substr(0, 3) != after.target.substr(0, 3))
    threshold = std::numeric_limits<double>::infinity();
  auto findPartner = [](const Summary::Kernel &kernel, const Summary &own,
                        const Summary &other) -> const Summary::Kernel * {
    for (const Summary::Kernel &candidate : other.kernels)
      if (candidate.name == kernel.name ||
          (own.kernels.size() == 1 && other.kernels.size() == 1))
        return &candidate;
    return nullptr;
  };
  if (!before.findings.empty() || !after.findings.empty())
    difference.kernels.push_back(
        compare(Summary::Kernel{.findings = before.findings},
                Summary::Kernel{.findings = after.findings}, threshold));
  const Summary::Kernel absent;
  for (const Summary::Kernel &kernel : before.kernels) {
    const Summary::Kernel *partner = findPartner(kernel, before, after);
    difference.kernels.push_back(
        compare(kernel, partner ? *partner : absent, threshold));
  }
  for (const Summary::Kernel &kernel : after.kernels)
    if (!findPartner(kernel, after, before))
      difference.kernels.push_back(compare(absent, kernel, threshold));

  for (const Difference::Kernel &kernel : difference.kernels) {
    for (const Difference::Metric &metric : kernel.metrics)
      difference.regressions += metric.verdict == Verdict::Worse;
    for (const Finding &finding : kernel.added)
      difference.regressions += finding.severity != Severity::Note;
  }
  return difference;
}

static std::string_view getName(Verdict verdict) {
  return std::array{"same", "changed", "better", "worse"}[unsigned(verdict)];
}

static std::string getTitle(const Difference::Kernel &kernel) {
  if (kernel.before == kernel.after)
    return kernel.before.empty() ? "The file" : "Kernel " + kernel.before;
  return kernel.before.empty() ? "Kernel " + kernel.after + ", only in B"
         : kernel.after.empty()
             ? "Kernel " + kernel.before + ", only in A"
             : "Kernels " + kernel.before + " and " + kernel.after;
}

static Terminal::Row describe(const Terminal &out,
                              const Difference::Metric &metric) {
  Terminal::Row row = {std::string(metric.name), formatNumber(metric.before),
                       formatNumber(metric.after)};
  if (metric.verdict == Verdict::Same)
    return row;
  row.push_back(
      metric.before > 0
          ? concat(metric.after > metric.before ? "+" : "",
                   formatNumber(100 * (metric.after / metric.before - 1)), "%")
          : "");
  if (metric.verdict != Verdict::Changed)
    row.push_back(
        out.paint(metric.verdict == Verdict::Worse ? Style::Red : Style::Green,
                  getName(metric.verdict)));
  return row;
}

std::string renderText(const Summary &before, const Summary &after,
                       const Difference &difference, bool colour) {
  Terminal out(colour);
  out.text = concat("A: ", before.label, " on ", before.target,
                    "\nB: ", after.label, " on ", after.target, "\n");
  for (const Difference::Kernel &kernel : difference.kernels) {
    out.text += concat("\n", out.paint(Style::Bold, getTitle(kernel)), "\n");
    std::vector<Terminal::Row> rows = {{"", "A", "B", "Change", ""}};
    for (const Difference::Metric &metric : kernel.metrics)
      rows.push_back(describe(out, metric));
    out.addTable("lrrrl", rows);
    if (kernel.mixesCounts)
      out.text += "  Counts are left out: only one side was measured.\n";
    if (!kernel.added.empty() || !kernel.removed.empty())
      out.text += '\n';
    auto list = [&](const std::vector<Finding> &findings, const char *change) {
      for (const Finding &finding : findings)
        out.text += concat("  ", change, " ", out.paint(finding.severity),
                           ", line ", finding.place.line, ": ", finding.message,
                           " [", finding.id, "]\n");
    };
    list(kernel.added, "new");
    list(kernel.removed, "fixed");
  }
  unsigned count = difference.regressions;
  return concat(out.text, "\n", count ? concat(count) : "No", " regression",
                count == 1 ? "" : "s", ".\n");
}

std::string renderJSON(const Summary &before, const Summary &after,
                       const Difference &difference) {
  auto side = [](const Summary &summary) {
    return JSON::object({{"name", summary.label}, {"target", summary.target}});
  };
  auto metric = [](const Difference::Metric &one) {
    return JSON::object({{"name", one.name},
                         {"before", one.before},
                         {"after", one.after},
                         {"verdict", getName(one.verdict)}});
  };
  auto finding = [](const Finding &one) {
    return JSON::object({{"id", one.id},
                         {"severity", getName(one.severity)},
                         {"line", one.place.line},
                         {"message", one.message}});
  };
  auto kernel = [&](const Difference::Kernel &one) {
    return JSON::object({{"before", one.before},
                         {"after", one.after},
                         {"metrics", JSON::array(one.metrics, metric)},
                         {"added", JSON::array(one.added, finding)},
                         {"removed", JSON::array(one.removed, finding)}});
  };
  return JSON::object({{"format", "coral-diff"},
                       {"version", 1},
                       {"before", side(before)},
                       {"after", side(after)},
                       {"kernels", JSON::array(difference.kernels, kernel)},
                       {"regressions", difference.regressions}})
             .text() +
         '\n';
}

} // namespace coral::explain
