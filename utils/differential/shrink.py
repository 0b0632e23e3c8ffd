"""Makes a failing program small, by edits that keep it free of races and endless loops."""

import re
from collections.abc import Callable

from .generator.tree import Block, Node
from .generator.types import Scalar, Vector


class Shrinker:
    def __init__(self, tree: Node, still_fails: Callable[[], bool]) -> None:
        """`still_fails` judges the tree as it is when called."""
        self.tree, self.still_fails = tree, still_fails
        self.text = str(tree)
        self.declared = self.names(tree)

    def run(self) -> None:
        """Statements go first, since each takes all of its expressions along."""
        for step in (self.shrink_block, self.shrink_expressions, self.shrink_block):
            before = ""
            while before != self.text:
                before = self.text
                self.visit(self.tree, step)

    def visit(self, node: Node, step: Callable[[Node], None]) -> None:
        step(node)
        for child in reversed(node.children):
            self.visit(child, step)

    def names(self, node: Node) -> set[str]:
        own = {node.declares} if node.declares else set()
        return own.union(*map(self.names, node.children))

    def attempt(self, node: Node, start: int, end: int, replacement: list[Node]) -> bool:
        """Keeps the edit of the node's children if the program is shorter and still fails."""
        before = node.children
        node.children = before[:start] + replacement + before[end:]
        text = str(self.tree)
        gone = self.declared - self.names(self.tree)
        in_use = not gone.isdisjoint(re.findall(r"\w+", text))
        if len(text) < len(self.text) and not in_use and self.still_fails():
            self.text = text
            return True
        node.children = before
        return False

    def shrink_block(self, block: Node) -> None:
        if not isinstance(block, Block):
            return
        # Backwards, so that the uses of a name go before its declaration.
        length = len(block.children)
        while length > 0:
            end = len(block.children)
            while end > 0:
                self.attempt(block, max(0, end - length), end, [])
                end -= length
            length //= 2
        for at in reversed(range(len(block.children))):
            statement = block.children[at]
            for body in statement.children:
                # Elsewhere a jump could leave a loop that holds a barrier.
                jumps = re.search(r"\b(break|continue);", str(body))
                if isinstance(body, Block) and not statement.declares and not jumps:
                    if self.attempt(block, at, at + 1, body.children):
                        break

    def shrink_expressions(self, node: Node) -> None:
        for at, child in enumerate(node.children):
            if child.type is None:
                continue
            simple = [f"{child.type}()"]
            if isinstance(child.type, Scalar | Vector):
                scalar = child.type if isinstance(child.type, Scalar) else child.type.element
                simple += [f"{child.type}(1)".replace("bool(1)", "true")]
                simple += [
                    f"{scalar}(lid)" if scalar is child.type else f"{child.type}({scalar}(lid))"
                ]
            candidates = [Node(text, [], child.type) for text in simple] + self.alike(child, child)
            for candidate in candidates:
                if self.attempt(node, at, at + 1, [candidate]):
                    break

    def alike(self, node: Node, model: Node) -> list[Node]:
        """The outermost expressions inside `node` that have the type of `model`."""
        return [
            found
            for child in node.children
            for found in ([child] if child.type == model.type else self.alike(child, model))
        ]
