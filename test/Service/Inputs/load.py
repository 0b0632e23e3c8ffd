"""64 clients send 10,000 requests over TCP, a tenth of them bad, while workers are killed."""

import argparse
import random
import re
import signal
import statistics
import struct
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from harness import Client, Home, encode

CLIENTS = 64
POPULAR = 8

# The number comes back as a name and in the code, so no answer fits another request.
SOURCE = """@group(0) @binding(0) var<storage, read_write> out: u32;
@compute @workgroup_size(1) fn k{0}() {{ out = {1}u; }}"""


def mark(number):
    return 0x5A000001 + 16 * number


def make_compile(number, id, **params):
    params |= {"wgsl_source": SOURCE.format(number, mark(number)), "arch": "sm_90"}
    return encode("shader.compile.wgsl", [params | {"format": "raw"}], id)


def make_bad(id, draw):
    """Returns the line, and the id and the pattern of its error."""
    good = make_compile(0, id)
    match id // 10 % 6:
        case 0:
            return good[: draw.randrange(1, len(good) - 1)] + b"\n", None, "invalid JSON"
        case 1:
            return b"\xfe" + draw.randbytes(200).replace(b"\n", b"") + b"\n", None, "Transport"
        case 2:
            return make_compile(0, id, padding="x" * 300000), id, "more than 262144 bytes"
        case 3:
            return good.replace(b'"raw"', b"[" * 5000 + b"]" * 5000), id, "nests more than"
        case 4:
            return good.replace(b"wgsl_source", b"source"), id, "'wgsl_source' is missing"
        case 5:
            return good.replace(b"out =", b"u%d =" % id), id, f"invalid input: .*'u{id}'"


def run_client(server, ids, fresh_share, tally):
    draw = random.Random(ids.start)
    with Client(server.tcp) as client:
        for id in ids:
            number = id + POPULAR if draw.random() < fresh_share else draw.randrange(POPULAR)
            line, its_id, pattern = make_compile(number, id), id, None
            if id % 10 == 0:
                line, its_id, pattern = make_bad(id, draw)
            client.send(line)
            response = client.receive()
            assert response["id"] == its_id, (id, response)
            message = response.get("error", {}).get("message", "")
            if "the worker process was ended by signal 9" in message:
                tally.append("lost with a worker")
            elif pattern:
                assert re.search(pattern, message), (id, response)
                tally.append("refused")
            else:
                assert not message, (id, response)
                result = response["result"]
                assert result["info"]["name"] == f"k{number}", (id, response)
                assert struct.pack("<I", mark(number)) in bytes(result["binary"]), id
                tally.append("cached" if result["cached"] else "compiled")


def watch(server, tally, is_over):
    """Returns health.check's times and the server's memory, and kills workers meanwhile."""
    draw, times, memory, next_kill = random.Random(0), [], [], 0
    with Client(server.tcp) as client:
        while not is_over.wait(0.01):
            start = time.perf_counter()
            assert client.call("health.check")["result"]["healthy"]
            times.append(time.perf_counter() - start)
            memory.append((len(tally), server.read_status("RssAnon") / 1024))
            if len(tally) >= next_kill and (workers := server.workers()):
                server.signal_worker(draw.choice(workers), signal.SIGKILL)
                next_kill = len(tally) + draw.randrange(200)
    return times, memory


def main(home, requests, fresh_share):
    server = home.serve("--workers=4", "--max-request=256K", "--cache-size=256K")
    tally, is_over = [], threading.Event()
    with ThreadPoolExecutor(CLIENTS + 1) as threads:
        watcher = threads.submit(watch, server, tally, is_over)
        try:
            shares = [range(first, requests, CLIENTS) for first in range(CLIENTS)]
            list(threads.map(lambda ids: run_client(server, ids, fresh_share, tally), shares))
        finally:
            is_over.set()
        times, memory = watcher.result()

    counts = Counter(tally)
    early = max(size for done, size in memory if done < requests / 2)
    late = max(size for done, size in memory if done >= requests / 2)
    median, worst = statistics.median(times), max(times)
    print(f"{len(tally)} answers: {dict(counts)}")
    print(f"health.check: median {1000 * median:.1f} ms, worst {1000 * worst:.0f} ms")
    print(f"the server's heap: at most {early:.1f} MiB in the first half, {late:.1f} in the second")
    assert len(tally) == requests and len(counts) == 4
    assert median < 0.1 and worst < 2
    assert late < early + 4 and late < 32
    assert server.stop() == 0 and not list(home.folder.iterdir())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--requests", type=int, default=10000)
    parser.add_argument("--fresh", type=float, default=0.1, help="the share of new shaders")
    options, home = parser.parse_args(), Home()
    try:
        main(home, options.requests, options.fresh)
    finally:
        home.close()
