"""Says in which settings `coral explain` colours its text."""

import os
import pty
import subprocess
import sys


def show(name, on_terminal, *options, **variables):
    reader, writer = pty.openpty() if on_terminal else os.pipe()
    environment = {"PATH": os.environ["PATH"], "TERM": "xterm", **variables}
    with subprocess.Popen(
        ["coral", "explain", sys.argv[1], "--entry", "copy", *options],
        stdout=writer,
        env=environment,
    ):
        os.close(writer)
        start = os.read(reader, 64)
    assert b"Kernel copy" in start, start
    print(f"{name}:", "coloured" if b"\x1b[" in start else "plain")


show("pipe", False)
show("pipe with --color=always", False, "--color=always")
show("terminal", True)
show("terminal with NO_COLOR", True, NO_COLOR="1")
show("terminal with --color=never", True, "--color=never")
