//===- Shadow.h - A record for each part of some memory -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_RUNTIME_SANITIZER_SHADOW_H
#define CORAL_RUNTIME_SANITIZER_SHADOW_H

#include <algorithm>
#include <cstdint>
#include <vector>

namespace coral::runtime::sanitizer {

/// Has a `Cell` for each word that has been touched, or for each byte in a page
/// that has seen a narrower access.
template <typename Cell>
class Shadow {
public:
  explicit Shadow(uint64_t bytes) : size(bytes) {}

  /// Calls `action` with each cell of a range inside the memory, and its
  /// offset.
  void forEach(uint64_t offset, uint64_t bytes, auto action) {
    if (pages.empty())
      pages.resize(size / pageBytes + 1);
    bool isNarrow = (offset | bytes) % 4;
    for (uint64_t end = offset + bytes; offset < end;) {
      Page &page = pages[offset / pageBytes];
      if (page.cells.empty()) {
        uint64_t rest = size - offset / pageBytes * pageBytes;
        page.cells.resize((std::min(pageBytes, rest) + 3) / 4);
        cellsMade += page.cells.size();
      }
      if (page.step == 4 && isNarrow)
        split(page);
      action(page.cells[offset % pageBytes / page.step], offset);
      offset += page.step;
    }
  }

  /// What the cells take.
  uint64_t footprint() const { return cellsMade * sizeof(Cell); }

private:
  static constexpr uint64_t pageBytes = 1024;

  struct Page {
    std::vector<Cell> cells;
    uint32_t step = 4;
  };

  void split(Page &page) {
    std::vector<Cell> narrow;
    for (const Cell &cell : page.cells)
      narrow.insert(narrow.end(), 4, cell);
    cellsMade += narrow.size() - page.cells.size();
    page = {std::move(narrow), 1};
  }

  uint64_t size;
  std::vector<Page> pages;
  uint64_t cellsMade = 0;
};

} // namespace coral::runtime::sanitizer

#endif // CORAL_RUNTIME_SANITIZER_SHADOW_H
