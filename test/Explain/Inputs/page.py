"""Checks a page of two.wgsl: as it was written, or with `browser` as Chromium has built it."""

import os
import subprocess
import sys
import tempfile
from collections import Counter
from html.parser import HTMLParser
from pathlib import Path

page, source = map(Path, sys.argv[1:3])
html = page.read_text()
if sys.argv[3:] == ["browser"]:
    flags = "headless disable-gpu no-first-run disable-background-networking disable-quic"
    flags += " disable-component-update disable-sync dump-dom" + " no-sandbox" * (os.geteuid() == 0)
    with tempfile.TemporaryDirectory() as profile:
        command = ["chromium", *(f"--{flag}" for flag in flags.split())]
        command += [f"--user-data-dir={profile}", page.resolve().as_uri()]
        html = subprocess.run(command, capture_output=True, text=True, timeout=120).stdout

tags, attributes, texts, picked = Counter(), set(), [], set()


class Reader(HTMLParser):
    def handle_starttag(self, tag, pairs):
        tags[tag] += 1
        attributes.update(name for name, _ in pairs)
        if "picked" in dict(pairs).get("class", ""):
            picked.add((tag, dict(pairs)["data-line"]))

    def handle_data(self, text):
        texts.append(text)


Reader().feed(html)
assert tags["script"] == 1 and not tags["img"] and not tags["link"], tags
assert tags["svg"] == tags["circle"] == 1, tags
assert not {name for name in attributes if name in ("src", "href") or name.startswith("on")}
assert "hacked" not in html.partition("</title>")[0]
for line in source.read_text().replace("\x1b", "\ufffd").splitlines():
    assert not line or line in texts, line
assert any(text.startswith("LDS") for text in texts)
# The page's own script has run, and has picked the race's line.
assert picked == ({("p", "0:9"), ("tr", "0:9")} if sys.argv[3:] else set()), picked
