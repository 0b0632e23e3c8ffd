//===- Text.cpp - A report as text ----------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "coral/Support/Text.h"
#include "Terminal.h"
#include "coral/Explain/Render.h"

#include <algorithm>

namespace coral::explain {

std::string Terminal::paint(Style style, std::string_view words) const {
  return colour ? concat("\x1b[", int(style), "m", words, "\x1b[0m")
                : std::string(words);
}

std::string Terminal::paint(Severity severity) const {
  return paint(severity == Severity::Error     ? Style::Red
               : severity == Severity::Warning ? Style::Yellow
                                               : Style::Cyan,
               getName(severity));
}

void Terminal::addTable(std::string_view alignment,
                        const std::vector<Row> &rows) {
  if (rows.size() < 2)
    return;
  std::vector<size_t> widths(alignment.size());
  for (const Row &row : rows)
    for (size_t i = 0; i < row.size(); ++i)
      widths[i] = std::max(widths[i], row[i].size());
  text += '\n';
  for (const Row &row : rows) {
    std::string line;
    for (size_t i = 0; i < row.size(); ++i) {
      std::string padding(widths[i] - row[i].size(), ' ');
      line += alignment[i] == 'r' ? concat("  ", padding, row[i])
                                  : concat("  ", row[i], padding);
    }
    line.erase(line.find_last_not_of(' ') + 1);
    text += (&row == rows.data() ? paint(Style::Faint, line) : line) + '\n';
  }
}

namespace {

class Printer : public Terminal {
public:
  Printer(const Report &report, bool colour)
      : Terminal(colour), report(report) {}

  void addKernel(const KernelReport &kernel);
  void addFinding(const Finding &finding);

private:
  /// The file is named only if it is not the input.
  std::string nameLine(Place place) const {
    return !place.line  ? "?"
           : place.file ? report.describe(place)
                        : concat(place.line);
  }
  void addMix(const KernelReport &kernel);
  void addHotLines(const KernelReport &kernel);

  const Report &report;
};

std::string_view excerpt(std::string_view line, size_t most) {
  line.remove_prefix(std::min(line.find_first_not_of(' '), line.size()));
  // A character of several bytes stays whole.
  while (most < line.size() && (line[most] & 0xc0) == 0x80)
    --most;
  return line.substr(0, most);
}

void Printer::addMix(const KernelReport &kernel) {
  std::vector<Row> rows = {{"Kind", "In code", "Per warp", "Cycles"}};
  double total = kernel.mix().cycles;
  auto mixes = kernel.mixByKind();
  for (unsigned kind = 0; kind < numKinds; ++kind)
    if (const KernelReport::Mix &mix = mixes[kind]; mix.instructions)
      rows.push_back({std::string(getName(Kind(kind))),
                      concat(mix.instructions), formatNumber(mix.executions),
                      formatPercent(total > 0 ? mix.cycles / total : 0)});
  addTable("lrrr", rows);
}

void Printer::addHotLines(const KernelReport &kernel) {
  constexpr size_t mostLines = 3, width = 72;
  std::map<Place, double> costs;
  for (const ListedInstruction &instruction : kernel.instructions)
    if (instruction.place.line && instruction.cycles > 0)
      costs[instruction.place] += instruction.cycles;
  std::vector<std::pair<double, Place>> lines;
  for (auto [place, cost] : costs)
    lines.emplace_back(-cost, place);
  std::sort(lines.begin(), lines.end());
  lines.resize(std::min(lines.size(), mostLines));
  std::vector<Row> rows = {{"Line", "Cycles", "Costliest lines"}};
  for (auto [cost, place] : lines)
    rows.push_back({nameLine(place), formatPercent(-cost / kernel.mix().cycles),
                    std::string(excerpt(report.textAt(place), width))});
  addTable("rrl", rows);
}

void Printer::addFinding(const Finding &finding) {
  constexpr size_t width = 160;
  text += concat(paint(Style::Bold, report.describe(finding.place) + ":"), " ",
                 paint(finding.severity), ": ", finding.message, " [",
                 finding.id, "]\n");
  if (std::string_view line = excerpt(report.textAt(finding.place), width);
      !line.empty())
    text += concat("    ", line, "\n");
  text += concat("  ", paint(Style::Green, "fix"), ": ", finding.fix, "\n");
}

void Printer::addKernel(const KernelReport &kernel) {
  constexpr size_t nameWidth = 11;
  text +=
      paint(Style::Bold, concat("Kernel ", kernel.name, " on ", report.target));
  text += "\n\n";
  for (auto [name, value] : summarise(kernel)) {
    name.resize(nameWidth, ' ');
    text += concat("  ", name, value, "\n");
  }
  addMix(kernel);
  addHotLines(kernel);

  std::vector<Row> rows = {{"Line", "Access", "Per warp", "Each request"}};
  for (const Access &access : kernel.accesses)
    rows.push_back({nameLine(access.place), describe(access),
                    formatNumber(access.requests), describeCost(access)});
  addTable("rlrl", rows);

  rows = {{"Line", "Per warp", "Divergent branch"}};
  for (const Branch &branch : kernel.branches)
    rows.push_back({nameLine(branch.place), formatNumber(branch.executions),
                    describe(branch)});
  addTable("rrl", rows);

  rows = {{"Line", "Count", "Vectorised as"}};
  if (kernel.vectorisation)
    for (const Vectorisation::Remark &remark : kernel.vectorisation->remarks)
      rows.push_back(
          {nameLine(remark.place), concat(remark.count), remark.kind});
  addTable("rrl", rows);

  text += kernel.findings.empty() ? "\nNo findings.\n" : "\n";
  for (const Finding &finding : kernel.findings)
    addFinding(finding);
}

} // namespace

std::string renderText(const Report &report, bool colour) {
  Printer printer(report, colour);
  for (const Finding &finding : report.findings)
    printer.addFinding(finding);
  for (const KernelReport &kernel : report.kernels) {
    if (!printer.text.empty())
      printer.text += '\n';
    printer.addKernel(kernel);
  }
  return std::move(printer.text);
}

} // namespace coral::explain
