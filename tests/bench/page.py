"""The page of a minute of Redis: what making it takes, and how fast browsers show it."""
import json
import time
from statistics import median
from typing import Iterator

from common import (CTRACE, ROOT, TRIES, WORK, Command, Row, best_seconds, peak_bytes, record,
                    remove, run)
from programs import PLAIN
from redis_server import CAPTIONED, REDIS, SLOW_COMMANDS, Server, fill

MB = 1_000_000


def record_redis(seconds: int, output: str) -> None:
    server = Server()
    with server.running(record(output=output), CAPTIONED):
        end = time.monotonic() + seconds
        fill(server)
        while time.monotonic() < end:
            run(server.load(REDIS.size // 2))
            for words in SLOW_COMMANDS.values():
                server.ask(*words)


def browser_rows(browser: str) -> Iterator[Row]:
    tries = []
    for _ in range(TRIES):
        run(["env", f"CTRACE_BROWSER={browser}", f"CTRACE_OUTPUTS={WORK}", "node",
             ROOT / "tests" / "browser" / "page_speed.js"])
        tries.append(json.loads((WORK / "scratch.json").read_text()))
    usable = median(each["usable"] for each in tries) / 1e3
    frames = sorted(frame for each in tries for frame in each["frames"])
    slow = frames[len(frames) * 99 // 100]
    name = browser.capitalize()
    yield Row(f"That page is usable in {name} after", f"{usable:.2f} s", "2 s", usable < 2)
    yield Row(f"A frame of panning or zooming in {name}, 99th percentile", f"{slow:.0f} ms",
              "33 ms", slow < 33, f"median {median(frames):.0f} ms, slowest {frames[-1]:.0f} ms")


def redis() -> Iterator[Row]:
    run([ROOT / "scripts" / "install-node-tools"])
    REDIS.build([PLAIN, CAPTIONED])
    remove("trace")
    record_redis(60, "trace-minute")
    record_redis(15, "trace-quarter")
    html: Command = [CTRACE, "html", "-o", "scratch.html"]
    took = best_seconds({"html": [*html, "trace-minute"],
                         "report": [CTRACE, "report", "trace-minute"]})
    ratio = took["html"] / took["report"]
    yield Row("`html` for a minute of Redis, against `report`", f"{ratio:.1f}x", "4x", ratio <= 4,
              f"{took['html']:.2f} s and {took['report']:.2f} s")
    small, large = (peak_bytes([*html, trace]) for trace in ("trace-quarter", "trace-minute"))
    yield Row("Its memory, against that for 15 s", f"{large / small:.2f}x", "1.5x",
              large / small <= 1.5, f"{large / MB:.0f} MB")
    size = (WORK / "scratch.html").stat().st_size / MB
    yield Row("Size of that page", f"{size:.1f} MB", "20 MB", size < 20)
    for browser in "chromium", "firefox":
        yield from browser_rows(browser)
    remove("scratch")
    remove("trace")
