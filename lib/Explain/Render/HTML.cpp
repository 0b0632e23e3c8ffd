//===- HTML.cpp - A report as one web page --------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// All that comes from the input goes through `escape`, and the page's policy
// lets only its own script run.

#include "coral/Explain/Render.h"
#include "coral/Support/Text.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Base64.h"
#include "llvm/Support/SHA256.h"

#include <cmath>

namespace coral::explain {
namespace {

constexpr std::string_view style = R"(
:root { color-scheme: light dark; --line: #8884; --faint: #888; --pick: #3b82f644; }
body { font: 14px/1.45 system-ui, sans-serif; margin: 1.5em auto; max-width: 1500px; padding: 0 1.5em; }
h1 { font-size: 1.4em; } h2 { font-size: 1.2em; border-bottom: 1px solid var(--line); }
h3 { font-size: 1em; margin: 1.2em 0 .4em; }
table { border-collapse: collapse; } th { text-align: left; color: var(--faint); font-weight: normal; }
td, th { padding: 0 .6em; vertical-align: top; }
.row { display: flex; flex-wrap: wrap; gap: 0 3em; } .row > div { min-width: 0; }
.number { text-align: right; font-variant-numeric: tabular-nums; }
.panes { display: grid; grid-template-columns: 1fr 1fr; gap: 1em; }
.pane { height: 32em; overflow: auto; border: 1px solid var(--line); position: relative; }
.pane table { width: 100%; font: 12px/1.5 ui-monospace, monospace; white-space: pre; }
.pane th { position: sticky; top: 0; background: Canvas; }
.pane td:last-child { width: 100%; } .pane td:first-child, .fix { color: var(--faint); }
[data-line] { cursor: pointer; } .picked { background: var(--pick); }
.heat { background: rgb(249 115 22 / var(--heat)); }
.error { color: #dc2626; } .warning { color: #d97706; } .note { color: #0891b2; }
.finding { margin: .3em 0; }
svg { width: 460px; max-width: 100%; font-size: 11px; fill: currentColor; }
svg .grid { stroke: var(--line); } svg .roof { fill: none; stroke: #3b82f6; stroke-width: 2; }
svg .f64 { stroke-dasharray: 5 3; } svg circle { fill: #f97316; }
)";

constexpr std::string_view script = R"(
function pick(picked) {
  if (!picked) return;
  const kernel = picked.closest("section");
  for (const row of kernel.querySelectorAll("[data-line]"))
    row.classList.toggle("picked", row.dataset.line === picked.dataset.line);
  for (const pane of kernel.querySelectorAll(".pane")) {
    const row = pane.querySelector(".picked");
    if (row && !pane.contains(picked)) pane.scrollTop = row.offsetTop - pane.clientHeight / 3;
  }
}
document.addEventListener("click", event => pick(event.target.closest("[data-line]")));
for (const kernel of document.querySelectorAll("section"))
  pick(kernel.querySelector(".finding[data-line]"));
)";

std::string escape(std::string_view text) {
  std::string escaped;
  llvm::raw_string_ostream stream(escaped);
  llvm::printHTMLEscaped(text, stream);
  return escaped;
}

std::string cell(std::string_view text) {
  return concat("<td>", escape(text), "</td>");
}

std::string figure(std::string_view text) {
  return concat("<td class=\"number\">", escape(text), "</td>");
}

std::string heatCell(double cost, double most, double total) {
  if (!(cost > 0))
    return "<td></td>";
  double percent = 100 * cost / total;
  return concat(
      "<td class=\"number heat\" style=\"--heat:",
      formatNumber(0.75 * cost / most), "\">",
      percent < 0.1 ? "" : formatNumber(std::round(10 * percent) / 10) + "%",
      "</td>");
}

/// The attribute by which all that belongs to a line is picked together.
std::string link(Place place) {
  return place.line ? concat(" data-line=\"", place.file, ":", place.line, "\"")
                    : "";
}

std::string row(Place place, std::string_view cells) {
  return concat("<tr", link(place), ">", cells, "</tr>\n");
}

std::string lineCell(Place place) {
  return figure(place.line ? concat(place.line) : "");
}

/// Nothing if there is no row.
std::string table(std::string_view title,
                  std::initializer_list<std::string_view> headings,
                  std::string_view rows) {
  if (rows.empty())
    return "";
  return concat("<div><h3>", title, "</h3><table><tr><th>",
                joinWith(headings, "</th><th>", [](auto name) { return name; }),
                "</th></tr>\n", rows, "</table></div>\n");
}

/// A log-log plot with the kernel's best case under the roofs.
class RooflinePlot {
public:
  explicit RooflinePlot(const Roofline &roofline) : roofline(roofline) {}

  std::string draw() const {
    std::string svg =
        "<svg viewBox=\"0 0 460 250\" role=\"img\" aria-label=\"Roofline\">";
    for (int power = leastX; power <= mostX; ++power)
      svg += gridLine(x(power), top, x(power), bottom) +
             label(x(power), bottom + 13, "middle", tick(power));
    for (int power = leastY; power <= mostY; ++power)
      svg += gridLine(left, y(power), right, y(power)) +
             label(left - 4, y(power) + 4, "end", tick(power));
    svg += label((left + right) / 2, bottom + 28, "middle", "FLOP per byte") +
           label(left, top - 8, "middle", "GFLOP/s") +
           roof("f32", roofline.peakF32, -5) +
           roof("f64", roofline.peakF64, 13);
    if (roofline.attainable() > 0) {
      double across = x(roofline.bytes > 0 ? std::log10(roofline.intensity())
                                           : mostX),
             down = y(std::log10(roofline.attainable()));
      // The roofs lie above the point and to its left.
      constexpr double labelWidth = 200;
      svg += concat("<circle r=\"5\" cx=\"", formatNumber(across), "\" cy=\"",
                    formatNumber(down), "\"/>",
                    label(std::min(across + 8, right + 20 - labelWidth),
                          std::min(down + 28, bottom - 4), "start",
                          concat(formatNumber(roofline.attainable()),
                                 " GFLOP/s, bound by ", roofline.bound)));
    }
    return svg + "</svg>";
  }

private:
  static constexpr double left = 56, right = 440, top = 22, bottom = 215;
  static constexpr int leastX = -2, mostX = 4;

  // Both take a power of ten.
  static double x(double power) {
    return std::lerp(left, right,
                     std::clamp((power - leastX) / (mostX - leastX), 0.0, 1.0));
  }
  double y(double power) const {
    return std::lerp(bottom, top,
                     std::clamp((power - leastY) / (mostY - leastY), 0.0, 1.0));
  }
  static std::string tick(int power) {
    return formatNumber(std::pow(10, power));
  }
  static std::string gridLine(double x1, double y1, double x2, double y2) {
    return concat("<path class=\"grid\" d=\"M", formatNumber(x1), " ",
                  formatNumber(y1), " ", formatNumber(x2), " ",
                  formatNumber(y2), "\"/>");
  }
  static std::string label(double across, double down, const char *anchor,
                           std::string_view text) {
    return concat("<text x=\"", formatNumber(across), "\" y=\"",
                  formatNumber(down), "\" text-anchor=\"", anchor, "\">",
                  escape(text), "</text>");
  }
  std::string roof(const char *name, double peak, double offset) const {
    double height = std::log10(peak), slope = std::log10(roofline.bandwidth);
    auto point = [&](double across, double up) {
      return concat(formatNumber(x(across)), " ", formatNumber(y(up)), " ");
    };
    return concat("<path class=\"roof ", name, "\" d=\"M",
                  point(leastX, std::min(leastX + slope, height)),
                  point(height - slope, height), point(mostX, height), "\"/>",
                  label(right - 2, y(height) + offset, "end",
                        concat(name, " ", formatNumber(peak))));
  }

  const Roofline &roofline;
  int leastY = int(std::floor(std::log10(roofline.bandwidth))) + leastX,
      mostY =
          std::max(int(std::ceil(std::log10(roofline.peakF32))), leastY + 1);
};

std::string renderFindings(const Report &report,
                           const std::vector<Finding> &findings) {
  std::string html;
  for (const Finding &finding : findings)
    html += concat("<p class=\"finding\"", link(finding.place), "><b class=\"",
                   getName(finding.severity), "\">", getName(finding.severity),
                   "</b> ", escape(report.describe(finding.place)), ": ",
                   escape(finding.message), " <code>[", escape(finding.id),
                   "]</code><br><span class=\"fix\">Fix: ", escape(finding.fix),
                   "</span></p>\n");
  return html;
}

/// Of several kernels, each shows only the stretch of a file that it uses.
std::string renderSource(const Report &report, const KernelReport &kernel,
                         unsigned file) {
  const SourceFile &source = report.files[file];
  unsigned first = source.lines.size() + 1, last = 0;
  auto include = [&](Place place) {
    if (place.file == file && place.line && place.line <= source.lines.size()) {
      first = std::min(first, place.line);
      last = std::max(last, place.line);
    }
  };
  include(kernel.place);
  for (const ListedInstruction &instruction : kernel.instructions)
    include(instruction.place);
  std::map<Place, Severity> marks;
  for (const Finding &finding : kernel.findings) {
    include(finding.place);
    marks.emplace(finding.place, finding.severity);
  }
  if (report.kernels.size() == 1 && (last || !file)) {
    first = 1;
    last = source.lines.size();
  }
  if (first > last)
    return "";

  std::vector<double> costs = getLineCosts(report, kernel, file);
  double most = std::ranges::max(costs), total = kernel.mix().cycles;
  std::string html =
      concat("<tr><th colspan=\"4\">", escape(source.name), "</th></tr>\n");
  for (Place place{file, first}; place.line <= last; ++place.line)
    html +=
        row(place, lineCell(place) + heatCell(costs[place.line], most, total) +
                       (marks.contains(place)
                            ? concat("<td class=\"", getName(marks[place]),
                                     "\">&#9679;</td>")
                            : "<td></td>") +
                       cell(report.textAt(place)));
  return html;
}

std::string renderAssembly(const KernelReport &kernel) {
  double most = 0, total = kernel.mix().cycles;
  for (const ListedInstruction &instruction : kernel.instructions)
    most = std::max(most, instruction.cycles);
  std::string html = "<tr><th>Address</th><th>Line</th><th>Cost</th>"
                     "<th>Live</th><th>Instruction</th></tr>\n";
  for (const ListedInstruction &instruction : kernel.instructions)
    html += row(instruction.place,
                cell(toHex(instruction.address)) + lineCell(instruction.place) +
                    heatCell(instruction.cycles, most, total) +
                    figure(kernel.registers ? concat(instruction.live) : "") +
                    cell(instruction.text));
  return html;
}

std::string renderTables(const KernelReport &kernel) {
  std::string accesses, branches, remarks, mix;
  for (const Access &access : kernel.accesses)
    accesses +=
        row(access.place, lineCell(access.place) + cell(describe(access)) +
                              figure(formatNumber(access.requests)) +
                              cell(describeCost(access)));
  for (const Branch &branch : kernel.branches)
    branches += row(branch.place, lineCell(branch.place) +
                                      figure(formatNumber(branch.executions)) +
                                      cell(describe(branch)));
  if (kernel.vectorisation)
    for (const Vectorisation::Remark &remark : kernel.vectorisation->remarks)
      remarks += row(remark.place, lineCell(remark.place) +
                                       figure(concat(remark.count)) +
                                       cell(remark.kind));
  auto mixes = kernel.mixByKind();
  double total = kernel.mix().cycles;
  for (unsigned kind = 0; kind < numKinds; ++kind)
    if (const KernelReport::Mix &part = mixes[kind]; part.instructions)
      mix += row({}, cell(getName(Kind(kind))) +
                         figure(concat(part.instructions)) +
                         figure(formatNumber(part.executions)) +
                         heatCell(part.cycles, total, total));
  return table("Accesses", {"Line", "Access", "Per warp", "Each request"},
               accesses) +
         table("Divergent branches", {"Line", "Per warp", ""}, branches) +
         table("Vectorisation", {"Line", "Count", "Form"}, remarks) +
         table("Instruction mix", {"Kind", "In code", "Per warp", "Cycles"},
               mix);
}

std::string renderKernel(const Report &report, const KernelReport &kernel) {
  std::string html = concat("<section><h2>Kernel ", escape(kernel.name),
                            "</h2>\n<div class=\"row\"><div><table>\n");
  for (const Fact &fact : summarise(kernel))
    html += row({}, concat("<th>", fact.name, "</th>", cell(fact.value)));
  html += "</table></div>\n";
  if (kernel.roofline)
    html += concat("<div>", RooflinePlot(*kernel.roofline).draw(), "</div>\n");
  html +=
      concat("</div>\n<h3>Findings</h3>\n",
             kernel.findings.empty() ? "<p>None.</p>\n"
                                     : renderFindings(report, kernel.findings),
             "<h3>Source and assembly</h3>\n<div class=\"panes\">"
             "<div class=\"pane source\"><table>\n");
  for (unsigned file = 0; file < report.files.size(); ++file)
    html += renderSource(report, kernel, file);
  return concat(html, "</table></div>\n<div class=\"pane assembly\"><table>\n",
                renderAssembly(kernel),
                "</table></div></div>\n<div class=\"row\">",
                renderTables(kernel), "</div></section>\n");
}

} // namespace

std::string renderHTML(const Report &report) {
  std::string title =
      escape(concat(report.files[0].name, " on ", report.target));
  std::string html = concat(
      "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
      "<meta name=\"viewport\" content=\"width=device-width\">\n"
      "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src "
      "'none'; style-src 'unsafe-inline'; script-src 'sha256-",
      llvm::encodeBase64(
          llvm::SHA256::hash(llvm::arrayRefFromStringRef(script))),
      "'\">\n<title>", title, "</title>\n<style>", style,
      "</style></head>\n<body><h1>", title, "</h1>\n<section>",
      renderFindings(report, report.findings), "</section>\n");
  for (const KernelReport &kernel : report.kernels)
    html += renderKernel(report, kernel);
  return concat(html, "<script>", script, "</script></body></html>\n");
}

} // namespace coral::explain
