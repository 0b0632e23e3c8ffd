"""Turns a histogram of distances into a chip's two latency tables."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

# The enumerators of Distance and of Pipe, in order.
TABLES = (
    "Value ValueFromCS2R ValueFromVote Predicate PredicateFromR2P Guard WriteAfterWrite "
    "WriteAfterRead PredicateAfterWrite PredicateAfterRead"
).split()
PIPES = (
    "ALU FMA IMAD Wide F16 F64 Slow Memory Constant Uniform UniformMove ToUniform SlowUniform "
    "Branch None ALU64"
).split()

VECTOR = ["ALU", "FMA", "IMAD", "Wide", "F16", "F64", "ALU64"]
UNIFORM = ["Uniform", "UniformMove", "ToUniform"]
VARIABLE = ["Slow", "Memory", "Constant", "SlowUniform"]
ROWS = {
    "Value": VECTOR + UNIFORM,
    "Predicate": VECTOR + UNIFORM,
    "WriteAfterWrite": VECTOR + UNIFORM,
    "WriteAfterRead": VECTOR + UNIFORM + VARIABLE + ["Branch"],
    "PredicateAfterWrite": VECTOR + ["ToUniform"],
}

# So many pairs must have a distance before the compiler relies on it.
ENOUGH_PAIRS = 16

Cell = tuple[str, str, str]


def cautious(sm: int, table: str, row: str, column: str) -> int:
    """A distance that is no shorter than any chip of this generation is known to need."""
    writer = column if table == "Guard" else row
    is_long = writer == "F64" or (writer == "F16" and sm < 80)
    extra = int(writer == "ALU64")
    at_issue = 15 if is_long else 13 + extra
    if table == "Guard":
        return at_issue
    if table.startswith("Value"):
        if row in UNIFORM:
            return {"Uniform": 13, "UniformMove": 5, "ToUniform": 15}[row]
        return 10 if is_long else 8 if column == "Memory" or row == "None" else 6 + extra
    if table in ("Predicate", "PredicateFromR2P"):
        if column in ("ALU", "IMAD", "Wide", "ALU64") and row != "ToUniform":
            return 10 if is_long else 6 + extra
        return at_issue
    if table.endswith("AfterRead"):
        return 3 if column in UNIFORM else 2
    if row in UNIFORM:
        return 10 if row == "ToUniform" else 7
    if column in VARIABLE or column == "F64":
        return 10 if is_long else 6
    return 6 if is_long else 4


class Histogram:
    def __init__(self, sm: int, text: str) -> None:
        """`text` is the output of coral-count-distances."""
        self.sm = sm
        self.cells: defaultdict[Cell, Counter[int]] = defaultdict(Counter)
        self.by_opcode: defaultdict[Cell, defaultdict[str, Counter[int]]] = defaultdict(
            lambda: defaultdict(Counter)
        )
        self.stalls: defaultdict[str, Counter[int]] = defaultdict(Counter)
        self.scoreboards: Counter[str] = Counter()
        self.unknown: Counter[str] = Counter()
        for line in text.splitlines():
            kind, *words, count = line.split()
            if kind == "pair":
                table, row, column, first, second, cycles = words
                cell = TABLES[int(table)], PIPES[int(row)], PIPES[int(column)]
                self.cells[cell][int(cycles)] += int(count)
                for opcode in (f"from {first}", f"to {second}"):
                    self.by_opcode[cell][opcode][int(cycles)] += int(count)
            elif kind == "stall":
                self.stalls[words[0]][int(words[1])] += int(count)
            elif kind == "scoreboard":
                self.scoreboards[words[0]] += int(count)
            else:
                self.unknown[words[0]] += int(count)

    def find_peaks(self, cell: Cell) -> Iterator[tuple[str, int]]:
        """An opcode's own latency shows as a peak at its least distance."""
        for opcode, counts in sorted(self.by_opcode[cell].items()):
            if counts[least := min(counts)] >= max(2 * ENOUGH_PAIRS, counts.total() / 8):
                yield opcode, least

    def safe(self, cell: Cell) -> int:
        limit = cautious(self.sm, *cell)
        backed = [d for d, pairs in self.cells[cell].items() if pairs >= ENOUGH_PAIRS]
        # Some opcodes of a pipe may be slower than others. A peak beyond the cautious
        # distance is a sequence that the libraries repeat, and no latency.
        slower = [peak for _, peak in self.find_peaks(cell) if peak <= limit]
        return max([min([limit, *backed]), *slower])

    def least(self, cell: Cell) -> int:
        return min([self.safe(cell), *self.cells[cell]])

    def format_rows(self) -> str:
        total = sum(counts.total() for counts in self.stalls.values())
        lines = [
            f"// Written by utils/mine_latencies.py from {total:,} instructions.",
            "// Each row has what a compiler must leave, and under it the least that ptxas does.",
        ]
        for table in TABLES:
            for row in ROWS.get(table, ["None"]):
                safe, least = (
                    ",".join(f"{pick((table, row, column)):3}" for column in PIPES)
                    for pick in (self.safe, self.least)
                )
                lines += [f"{f'{{{table}, {row},':33}{{{safe}}},", f"{'':33}{{{least}}}}},"]
        return "\n".join(lines) + "\n"

    def lower_rows(self, text: str) -> str:
        """Lowers the least distances in `text`, an earlier result of format_rows."""

        def lower(match: re.Match[str]) -> str:
            start, table, row, cycles = match.groups()
            least = (
                min([int(old), *self.cells[table, row, column]])
                for old, column in zip(cycles.split(","), PIPES, strict=True)
            )
            return start + ",".join(f"{each:3}" for each in least)

        return re.sub(r"(\{(\w+), (\w+),.*\n *\{)([^}]*)", lower, text)

    def review(self) -> Iterator[str]:
        """What the tables may not do justice to."""
        for cell in sorted(self.by_opcode):
            for opcode, peak in self.find_peaks(cell):
                if peak > self.safe(cell) and "After" not in cell[0]:
                    yield f"{' '.join(cell)} is {self.safe(cell)}, but {opcode} at least {peak}"
        slow = {
            opcode: least
            for opcode, counts in self.stalls.items()
            if (least := min(filter(None, counts), default=0)) != 1
        }
        yield f"least stalls other than 1: {slow}"
        yield f"scoreboards on fixed latencies: {dict(self.scoreboards)}"
        yield f"commonest codes that the table lacks: {self.unknown.most_common(12)}"
