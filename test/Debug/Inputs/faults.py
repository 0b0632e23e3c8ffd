"""Runs each case of a file with its planted fault, and then repaired.

The text before the first `//--- NAME [OPTIONS]` and after `//---` alone belongs to every case. A
line that ends in `// fault` is only in the faulty kernel, and one that ends in `// repair` only in
its twin. `// KIND`, also after `fault`, marks a line that a finding of that kind must name.
"""

import json
import re
import subprocess
import sys
from pathlib import Path

KINDS = "data-race|out-of-range|unwritten-read"
source, scratch, *common = sys.argv[1:]
head, *cases, tail = Path(source).read_text().split("//---")
path = Path(scratch).with_suffix(Path(source).suffix)


def run(text, without, options):
    path.write_text(re.sub(rf".*// {without}\b.*", "", text))
    command = ["coral", "run", path, "--sanitize", "--json", *common, *options]
    done = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert done.stdout, done.stderr
    return done, json.loads(done.stdout)["findings"]


for number, case in enumerate(cases):
    title, body = case.split("\n", 1)
    name, *options = title.split()
    text = head + body + tail
    wanted = {
        (mark[1], line)
        for line, code in enumerate(text.split("\n"), 1)
        if (mark := re.search(rf"// (?:fault )?({KINDS})$", code))
    }
    faulty, findings = run(text, "repair", options)
    named = {
        (finding["kind"], place["line"])
        for finding in findings
        for place in (finding, finding.get("related"))
        if place and (place is finding or finding["kind"] == "data-race")
    }
    assert faulty.returncode == 1 and wanted and named == wanted, f"{name}:\n{faulty.stderr}"
    if number % 4 == 0:
        assert run(text, "repair", options)[1] == findings, f"{name} is not repeatable"
    twin, findings = run(text, "fault", options)
    assert twin.returncode == 0 and not findings, f"{name}, repaired:\n{twin.stderr}"
print(f"{len(cases)} caught, and their twins are clean")
