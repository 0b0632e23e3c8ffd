//===- Viewer.cpp - A report in the terminal, to browse -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Three panes each have a cursor. Moving one takes the other two to the same
// source line.

#include "Viewer.h"

#include "coral/Explain/Render.h"
#include "coral/Support/Text.h"

#include <algorithm>
#include <clocale>
#include <cwchar>
#include <unistd.h>

#define NCURSES_NOMACROS
#define NCURSES_WIDECHAR 1
#include <curses.h>

namespace coral::tools {
namespace {

using namespace explain;

enum Colour : short { Plain, Red, Yellow, Cyan, Green };

struct Box {
  int top = 0, left = 0, height = 0, width = 0;
};

/// Writes into one row of the screen, from left to right, up to a limit.
class Pen {
public:
  Pen(int row, int left, int width)
      : row(row), column(left), end(left + width) {}

  /// The first `skipped` columns of the text are left out.
  Pen &write(std::string_view text, attr_t attributes = A_NORMAL,
             int skipped = 0) {
    wattrset(stdscr, attributes);
    for (size_t i = 0; i < text.size();) {
      wchar_t character = L'?';
      std::mbstate_t state{};
      size_t size = std::mbrtowc(&character, &text[i], text.size() - i, &state);
      int width = wcwidth(character);
      if (size - 1 >= text.size() || width < 0) {
        // The locale lacks it.
        for (size = 1;
             i + size < text.size() && (text[i + size] & 0xc0) == 0x80;)
          ++size;
        character = L'?';
        width = 1;
      }
      i += size;
      if (skipped > 0 || !width) {
        skipped -= width;
        continue;
      }
      if (column + width > end)
        break;
      mvwaddnwstr(stdscr, row, column, &character, 1);
      column += width;
    }
    return *this;
  }
  void fill(attr_t attributes) {
    write(std::string(std::max(end - column, 0), ' '), attributes);
  }

private:
  int row, column, end;
};

std::string alignRight(std::string text, size_t width) {
  return text.insert(0, width - std::min(width, text.size()), ' ');
}

std::vector<std::string> wrap(std::string_view text, size_t width) {
  std::vector<std::string> lines(1);
  for (std::string_view word : splitAt(text, ' ')) {
    if (!lines.back().empty() && lines.back().size() + 1 + word.size() > width)
      lines.emplace_back();
    lines.back() += concat(lines.back().empty() ? "" : " ", word);
  }
  return lines;
}

Colour getColour(Severity severity) {
  return severity == Severity::Error     ? Red
         : severity == Severity::Warning ? Yellow
                                         : Cyan;
}

struct Row {
  Place place;
  std::string text;
  double cost = 0;
  const Finding *finding = nullptr;
};

struct Pane {
  std::string title;
  std::vector<Row> rows;
  Box box;
  int cursor = 0, first = 0, shift = 0;
  double greatestCost = 0;

  const Row *current() const { return rows.empty() ? nullptr : &rows[cursor]; }
  int visible() const { return std::max(box.height - 1, 1); }
  void moveTo(int row) {
    cursor = std::clamp(row, 0, std::max(int(rows.size()) - 1, 0));
  }
  void reveal() {
    first = std::min(first, std::max(int(rows.size()) - visible(), 0));
    first = std::clamp(first, cursor - visible() + 1, cursor);
  }
  /// Goes to the costliest row of a source line, unless it is on that line.
  void follow(Place place) {
    if (!current() || current()->place == place)
      return;
    const Row *best = nullptr;
    for (const Row &row : rows)
      if (row.place == place && (!best || row.cost > best->cost))
        best = &row;
    if (!best)
      return;
    cursor = int(best - rows.data());
    if (cursor < first || cursor >= first + visible())
      first = std::max(cursor - visible() / 3, 0);
  }
};

class Viewer {
public:
  Viewer(const Report &report, bool colour)
      : report(report), colour(colour), hasSidebar(COLS >= roomyWidth) {
    loadKernel();
  }

  void run() {
    do
      draw();
    while (handle(wgetch(stdscr)));
  }

private:
  static constexpr int roomyWidth = 120, sidebarWidth = 34, leastWidth = 40,
                       leastHeight = 12;
  enum Which { Source, Assembly, Findings, NumPanes };

  const KernelReport &kernel() const {
    return report.kernels.empty() ? noKernel : report.kernels[kernelIndex];
  }
  attr_t paint(Colour which) const { return colour ? COLOR_PAIR(which) : 0; }

  void loadKernel();
  void loadSource(unsigned file);
  void loadAssembly();
  void synchronize();
  void stepFilter(int step);
  bool handle(int key);

  void layOut();
  void draw();
  void drawPane(Which which);
  void drawHeat(Pen &pen, const Pane &pane, double cost) const;
  void drawDetails();
  void drawSidebar();

  const Report &report;
  const KernelReport noKernel;
  bool colour, hasSidebar, hasHeat = true;
  size_t kernelIndex = 0;
  unsigned shownFile = 0;
  std::optional<Kind> filter;
  std::array<Pane, NumPanes> panes;
  Which focus = Source;
  Box details, sidebar;
  Place place;
  double totalCost = 0;
};

void Viewer::loadSource(unsigned file) {
  shownFile = file;
  Pane &pane = panes[Source] = {report.files[file].name, {}, panes[Source].box};
  std::vector<double> costs = getLineCosts(report, kernel(), file);
  pane.greatestCost = std::ranges::max(costs);
  for (Place at{file, 1}; at.line < costs.size(); ++at.line)
    pane.rows.push_back({at, std::string(report.textAt(at)), costs[at.line]});
  for (const Row &row : panes[Findings].rows)
    if (row.place.file == file && row.place.line - 1 < pane.rows.size() &&
        !pane.rows[row.place.line - 1].finding)
      pane.rows[row.place.line - 1].finding = row.finding;
}

void Viewer::loadAssembly() {
  Pane &pane = panes[Assembly] = {{}, {}, panes[Assembly].box};
  for (const ListedInstruction &instruction : kernel().instructions) {
    pane.greatestCost = std::max(pane.greatestCost, instruction.cycles);
    if (!filter || instruction.kind == *filter)
      pane.rows.push_back(
          {instruction.place, instruction.text, instruction.cycles});
  }
  pane.title = concat("Assembly: ", filter ? getName(*filter) : "all", " (",
                      pane.rows.size(), ")");
  pane.follow(place);
}

void Viewer::loadKernel() {
  totalCost = kernel().mix().cycles;
  filter.reset();
  Pane &findings = panes[Findings] = {};
  for (const auto *list : {&report.findings, &kernel().findings})
    for (const Finding &finding : *list)
      findings.rows.push_back({finding.place, finding.message, 0, &finding});
  findings.title = concat("Findings (", findings.rows.size(), ")");
  place = findings.current() ? findings.current()->place : kernel().place;
  layOut();
  loadSource(place.file);
  loadAssembly();
  panes[Source].follow(place);
}

void Viewer::synchronize() {
  const Row *row = panes[focus].current();
  if (!row || !row->place.line)
    return;
  place = row->place;
  if (place.file != shownFile)
    loadSource(place.file);
  for (Pane &pane : panes)
    pane.follow(place);
}

/// Goes through the kinds that the kernel has, and then all of them.
void Viewer::stepFilter(int step) {
  constexpr int all = numKinds;
  auto mixes = kernel().mixByKind();
  int kind = filter ? int(*filter) : all;
  do
    kind = (kind + step + all + 1) % (all + 1);
  while (kind != all && !mixes[kind].instructions);
  filter = kind == all ? std::nullopt : std::optional(Kind(kind));
  loadAssembly();
}

bool Viewer::handle(int key) {
  constexpr int sideStep = 8;
  Pane &pane = panes[focus];
  auto go = [&](int row) {
    pane.moveTo(row);
    synchronize();
  };
  auto is = [&](auto... keys) { return ((key == keys) || ...); };
  size_t kernels = std::max<size_t>(report.kernels.size(), 1);
  // ERR means that the terminal has gone.
  if (is('q', 'Q', ERR))
    return false;
  if (is(KEY_DOWN, 'j', KEY_UP, 'k')) {
    go(pane.cursor + (is(KEY_DOWN, 'j') ? 1 : -1));
  } else if (is(KEY_NPAGE, ' ', KEY_PPAGE)) {
    go(pane.cursor + (is(KEY_PPAGE) ? -pane.visible() : pane.visible()));
  } else if (is(KEY_HOME, 'g', KEY_END, 'G')) {
    go(is(KEY_HOME, 'g') ? 0 : int(pane.rows.size()));
  } else if (is(KEY_LEFT, KEY_RIGHT)) {
    pane.shift =
        std::max(pane.shift + (is(KEY_LEFT) ? -sideStep : sideStep), 0);
  } else if (is('\t', KEY_BTAB)) {
    focus = Which((focus + (is('\t') ? 1 : NumPanes - 1)) % NumPanes);
  } else if (is('f', 'F')) {
    stepFilter(is('f') ? 1 : -1);
  } else if (is('n', 'p')) {
    kernelIndex = (kernelIndex + (is('n') ? 1 : kernels - 1)) % kernels;
    loadKernel();
  }
  hasSidebar ^= is('s');
  hasHeat ^= is('h');
  return true;
}

void Viewer::layOut() {
  int detailRows = LINES < 20 ? 3 : 6;
  int side = hasSidebar ? std::min(sidebarWidth, COLS / 2) : 0,
      width = COLS - side, half = width / 2,
      listRows = std::clamp(int(panes[Findings].rows.size()), 1,
                            std::max(LINES / 8, 1)),
      codeRows = LINES - 3 - listRows - detailRows;
  panes[Source].box = {1, 0, codeRows, half};
  panes[Assembly].box = {1, half + 1, codeRows, width - half - 1};
  panes[Findings].box = {1 + codeRows, 0, 1 + listRows, width};
  details = {2 + codeRows + listRows, 0, detailRows, width};
  sidebar = {1, width + 1, LINES - 2, side - 1};
}

void Viewer::drawHeat(Pen &pen, const Pane &pane, double cost) const {
  if (!hasHeat)
    return;
  double heat = cost > 0 ? cost / pane.greatestCost : 0,
         share = cost > 0 ? cost / totalCost : 0;
  // Without colours, the figure and its weight still tell.
  attr_t look = heat > 0.66   ? paint(Red) | A_REVERSE | A_BOLD
                : heat > 0.33 ? paint(Yellow) | A_REVERSE
                : heat > 0.1  ? paint(Green)
                              : A_DIM;
  pen.write(alignRight(share >= 0.005 ? formatPercent(share)
                       : cost > 0     ? "."
                                      : "",
                       4),
            look);
}

void Viewer::drawPane(Which which) {
  Pane &pane = panes[which];
  auto [top, left, height, width] = pane.box;
  attr_t frame = which == focus ? A_REVERSE | A_BOLD : A_UNDERLINE;
  // Of a long path, the end says most.
  int excess = which == Source ? int(pane.title.size()) + 1 - width : 0;
  Pen(top, left, width)
      .write(" ", frame)
      .write(pane.title, frame, excess)
      .fill(frame);
  pane.reveal();
  for (int i = 0; i < height - 1 && pane.first + i < int(pane.rows.size());
       ++i) {
    const Row &row = pane.rows[pane.first + i];
    bool isCursor = pane.first + i == pane.cursor;
    attr_t look = isCursor && which == focus         ? A_REVERSE
                  : row.place == place && place.line ? A_BOLD | paint(Cyan)
                                                     : A_NORMAL;
    Pen pen(top + 1 + i, left, width);
    pen.write(isCursor ? ">" : " ", A_BOLD);
    pen.write(alignRight(row.place.line ? concat(row.place.line) : "", 3) + " ",
              A_DIM);
    attr_t alarm = row.finding ? paint(getColour(row.finding->severity)) : 0;
    if (which == Findings) {
      pen.write(concat(getName(row.finding->severity), " "), alarm | A_BOLD);
    } else {
      drawHeat(pen, pane, row.cost);
      pen.write(row.finding ? "!" : " ", alarm | A_BOLD);
    }
    pen.write(row.text, look, pane.shift).fill(look);
  }
}

/// The finding, or else the accesses and branches, of the present line.
void Viewer::drawDetails() {
  std::vector<std::string> items;
  if (const Row *row = panes[Findings].current(); row && row->place == place) {
    // The list cuts a long message short.
    constexpr int listMargin = 13;
    if (int(row->text.size()) + listMargin > details.width)
      items.push_back(row->text);
    items.push_back(
        concat("[", row->finding->id, "] fix: ", row->finding->fix));
  }
  std::vector<Access> accesses = kernel().accesses;
  std::ranges::sort(accesses, {}, [](const Access &access) {
    return access.hasCost() ? access.efficiency() : 1;
  });
  for (const Access &access : accesses)
    if (access.place == place)
      items.push_back(concat(describe(access), ": ", describeCost(access)));
  for (const Branch &branch : kernel().branches)
    if (branch.place == place)
      items.push_back("branch " + describe(branch));
  mvwhline(stdscr, details.top, 0, ACS_HLINE, details.width);
  int row = 1;
  for (const std::string &item : items)
    for (const std::string &line : wrap(item, details.width - 1))
      if (row < details.height)
        Pen(details.top + row++, 1, details.width - 1).write(line);
}

void Viewer::drawSidebar() {
  mvwvline(stdscr, sidebar.top, sidebar.left - 1, ACS_VLINE, sidebar.height);
  int row = 0;
  auto print = [&](std::string_view text, attr_t look) {
    if (row < sidebar.height)
      Pen(sidebar.top + row++, sidebar.left, sidebar.width).write(text, look);
  };
  for (const Fact &fact : summarise(kernel())) {
    if (!fact.name.empty())
      print(fact.name, A_BOLD);
    for (const std::string &line : wrap(fact.value, sidebar.width - 1))
      print(" " + line, A_NORMAL);
  }
  print("Cycles by kind", A_BOLD);
  auto mixes = kernel().mixByKind();
  for (unsigned kind = 0; kind < numKinds; ++kind)
    if (mixes[kind].cycles > 0)
      print(concat(alignRight(formatPercent(mixes[kind].cycles / totalCost), 5),
                   " ", getName(Kind(kind))),
            filter == Kind(kind) ? A_REVERSE : A_NORMAL);
}

void Viewer::draw() {
  werase(stdscr);
  if (COLS < leastWidth || LINES < leastHeight) {
    Pen(0, 0, COLS).write("Too small; q quits");
    return;
  }
  layOut();
  Pen(0, 0, COLS)
      .write(concat(" ", kernel().name, " on ", report.target),
             A_REVERSE | A_BOLD)
      .write(report.kernels.size() > 1 ? concat("  kernel ", kernelIndex + 1,
                                                " of ", report.kernels.size())
                                       : "",
             A_REVERSE)
      .write(kernel().occupancy
                 ? concat("  ", kernel().registers, " registers, ",
                          formatPercent(kernel().occupancy->fraction()),
                          " occupancy")
                 : "",
             A_REVERSE)
      .fill(A_REVERSE);
  for (Which which : {Source, Assembly, Findings})
    drawPane(which);
  const Box &source = panes[Source].box;
  wattrset(stdscr, A_NORMAL);
  mvwvline(stdscr, source.top, source.width, ACS_VLINE, source.height);
  drawDetails();
  if (hasSidebar)
    drawSidebar();
  Pen(LINES - 1, 0, COLS)
      .write(" q quit  Tab pane  arrows move  f filter  h heat  s sidebar  n "
             "next kernel",
             A_REVERSE)
      .fill(A_REVERSE);
}

} // namespace

Status browse(const Report &report, bool colour) {
  std::setlocale(LC_CTYPE, "");
  SCREEN *screen = newterm(nullptr, stdout, stdin);
  if (!screen)
    return usageFailure("--tui does not know this terminal; check TERM");
  cbreak();
  noecho();
  keypad(stdscr, true);
  curs_set(0);
  colour = colour && has_colors();
  if (colour) {
    start_color();
    short background = use_default_colors() == OK ? -1 : COLOR_BLACK;
    constexpr short inks[] = {COLOR_RED, COLOR_YELLOW, COLOR_CYAN, COLOR_GREEN};
    for (short pair = Red; pair <= Green; ++pair)
      init_pair(pair, inks[pair - Red], background);
  }
  Viewer(report, colour).run();
  endwin();
  delscreen(screen);
  return {};
}

} // namespace coral::tools
