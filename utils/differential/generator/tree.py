"""A program as a tree of text templates.

Whatever keeps a program race-free and finite, such as a loop's counter or the barriers around a
read, is in the text of one node. So removing a statement, or replacing an expression by any other
of its type, leaves a program with one right result.
"""

import re
from dataclasses import dataclass, field

from .types import Type

PLACEHOLDER = re.compile(r"\$(\d+)")


@dataclass(eq=False)
class Node:
    """Text in which $0, $1 and so on stand for the children."""

    template: str
    children: list["Node"] = field(default_factory=list)
    # Set for an expression whose value may be replaced.
    type: Type | None = None
    # Set for a declaration.
    declares: str | None = None

    def __str__(self) -> str:
        if not self.children:
            return self.template
        return PLACEHOLDER.sub(lambda match: str(self.children[int(match[1])]), self.template)


class Block(Node):
    """A list of statements or declarations, any of which may be removed."""

    def __init__(self, statements: list[Node]) -> None:
        super().__init__("", statements)

    def __str__(self) -> str:
        return "\n".join(map(str, self.children))


def placeholders(count: int) -> str:
    return ", ".join(f"${i}" for i in range(count))


def indent(text: str) -> str:
    lines, depth = [], 0
    for line in filter(None, text.split("\n")):
        depth -= line.startswith("}")
        lines.append("  " * depth + line + "\n")
        depth += line.endswith("{")
    return "".join(lines)
