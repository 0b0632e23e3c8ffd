"""Drives `coral explain --tui` in tmux, and checks what is on its screen."""

import os
import re
import shlex
import subprocess
import sys
import tempfile
import time

scratch = tempfile.TemporaryDirectory()
environment = {key: value for key, value in os.environ.items() if key != "NO_COLOR"}


def tmux(*words):
    command = ["tmux", "-u", "-f", "/dev/null", "-S", f"{scratch.name}/socket", *map(str, words)]
    return subprocess.check_output(command, text=True, env=environment | {"LC_ALL": "C.UTF-8"})


def expect(*patterns, absent=None, styled=False):
    deadline = time.monotonic() + 30
    while time.monotonic() < deadline:
        screen = tmux("capture-pane", "-p", *["-e"] * styled)
        if all(re.search(pattern, screen, re.M) for pattern in patterns):
            if not (absent and re.search(absent, screen, re.M)):
                return screen
        time.sleep(0.1)
    sys.exit(f"expected {patterns} without {absent} on:\n{screen}")


def press(*keys):
    tmux("send-keys", *keys)


def resize(columns, rows):
    tmux("resize-window", "-x", columns, "-y", rows)


def start(columns, rows, variables=""):
    viewer = f"{variables} coral explain {shlex.quote(sys.argv[1])} --tui"
    command = f'{viewer}; echo "status $?"; sleep 120'
    tmux("new-session", "-d", "-x", columns, "-y", rows, command)


COLOUR = r"\x1b\[(\d+;)*3[1-6]m"
try:
    start(80, 24)
    # It opens at the worst finding.
    screen = expect(r"^>  ?9 error invocation", r"^>  ?9 .*!.*tile", "q quit", absent="Occupancy")
    assert len(screen.splitlines()) == 24
    expect(r"fix: put workgroupBarrier\(\)", r">  ?9 +\d+% +LDS")
    expect(COLOUR, styled=True)

    # Each pane takes the others along.
    press("Up")
    expect(r"^>  ?8 .*tile", r">  ?8 +\d+% +(@\S+ )?LDG", r"^>  ?8 warning", "32 sectors")
    press("Tab", "Tab", "Home")
    expect(r"^>  ?9 .*!.*tile", r">  ?9 +\d+% +LDS")
    press("BTab", "End")
    expect(r"^> 1[01] ", r"│> 1[01] .*EXIT")

    press("f")
    expect(r"Assembly: integer \(\d+\)", absent="LDG|STS")
    kind = "integer"
    while kind != "shared":
        press("F")
        screen = expect(r"Assembly: \w+", absent=f"Assembly: {kind}")
        kind = re.search(r"Assembly: (\w+)", screen)[1]
        assert kind != "integer", "the filters have no 'shared'"
    expect("LDS", "STS", absent="IMAD")
    press("h")
    expect("LDS", absent=r"\d% +LDS")
    press("s")
    expect("Occupancy")
    press("s", "n")
    expect("copy on sm_90  kernel 2 of 2", r"Findings \(0\)", absent="Occupancy")

    resize(30, 8)
    expect("Too small")
    resize(132, 40)
    screen = expect(r"@group\(0\) @binding\(1\) var<storage, read_write> dst", "q quit")
    assert screen.splitlines()[39].startswith(" q quit")
    press("q")
    expect("status 0", absent="q quit")
    tmux("kill-session")

    scratch = tempfile.TemporaryDirectory()
    start(200, 60, "NO_COLOR=1")
    screen = expect("Occupancy", "Cycles by kind", "Roofline", "é.*</script>", "q quit")
    assert len(screen.splitlines()) == 60
    expect("q quit", absent=COLOUR, styled=True)
    press("q")
    expect("status 0")
finally:
    tmux("kill-server")
print("passed")
