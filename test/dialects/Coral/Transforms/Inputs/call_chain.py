"""Prints DEPTH functions, each of which calls the next WIDTH times."""

import sys

depth, width = map(int, sys.argv[1:])
for i in range(depth):
    calls = f"  call @f{i + 1}() : () -> ()\n" * width
    print(f"func.func @f{i}() {{\n{calls}  return\n}}")
print(f"func.func @f{depth}() {{\n  coral.barrier\n  return\n}}")
