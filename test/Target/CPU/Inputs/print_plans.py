"""Print the section .coral.simd of a cpu binary, a line for each fact."""

import json
import sys
from pathlib import Path

report = json.loads(Path(sys.argv[1]).read_text().rstrip("\0"))
assert report["version"] == 1
for kernel in report["kernels"]:
    print(f"{kernel['name']}: {kernel['schedule']}, width {kernel['width']}")
    if kernel["reason"]:
        print(f"  line {kernel['line']}: {kernel['reason']}")
    for remark in kernel["remarks"]:
        print(f"  line {remark['line']}: {remark['kind']} x {remark['count']}")
