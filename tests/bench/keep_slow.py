"""Redis as a long-running service under --keep-slow. BENCH_SECONDS sets the length."""
import contextlib
import itertools
import json
import os
import time
from dataclasses import dataclass
from typing import Any, Iterator

from common import WORK, Command, Row, read_json, record, remove
from programs import PLAIN
from redis_server import CAPTIONED, REDIS, SLOW_COMMANDS, Server, fill, started

SECONDS = float(os.environ.get("BENCH_SECONDS", "20"))
PLAIN_SECONDS = min(SECONDS / 2, 30)
SLOW_MS = 10
PLANTING_SECONDS = 2
WATCHING_SECONDS = 0.05
# The load alternates between SET and GET, in rounds of so many operations.
ROUND_OPERATIONS = 1_000_000
MOST_BYTES = 100_000_000


@dataclass
class Service:
    operations_per_second: float
    peak_bytes: int
    slowlog: list[tuple[str, int]]  # each command's name and microseconds, oldest first
    helper_share: float  # of one core


def bytes_on_disk() -> int:
    total = 0
    for folder, _, names in os.walk(WORK / "scratch"):
        for name in names:
            with contextlib.suppress(FileNotFoundError):
                total += os.stat(os.path.join(folder, name)).st_blocks * 512
    return total


def serve(launcher: Command, ending: str, seconds: float) -> Service:
    server = Server()
    planted = itertools.cycle(SLOW_COMMANDS.values())
    peak = 0
    with server.running(launcher, ending):
        server.ask("CONFIG", "SET", "slowlog-log-slower-than", SLOW_MS * 1000,
                   "slowlog-max-len", 10_000)
        fill(server)
        with started([*server.load(ROUND_OPERATIONS), "-l"], WORK / "load.log") as load:
            before, begin = server.figure("total_commands_processed"), time.monotonic()
            next_planting = begin
            while time.monotonic() < begin + seconds:
                if time.monotonic() >= next_planting:
                    server.ask(*next(planted))
                    next_planting += PLANTING_SECONDS
                peak = max(peak, bytes_on_disk())
                time.sleep(WATCHING_SECONDS)
            commands = server.figure("total_commands_processed") - before
            rate = commands / (time.monotonic() - begin)
            if load.poll() is not None:
                raise SystemExit(f"the load ended early:\n{(WORK / 'load.log').read_text()}")
        entries = json.loads(server.ask("--json", "SLOWLOG", "GET", -1))
    return Service(rate, peak, [(words[0].lower(), us) for _, _, us, words, *_ in entries[::-1]],
                   server.cost.helper_seconds / seconds)


def count_listed(slowlog: list[tuple[str, int]], calls: list[dict[str, Any]]) -> int:
    """Matches the two in order. A call lasts a little longer than the command that it runs."""
    rest = sorted(calls, key=lambda call: int(call["begin_ns"]))
    listed = 0
    for name, us in slowlog:
        for index, call in enumerate(rest):
            if (call["caption"].strip('"').split("|")[0] == name
                    and 0.99 * us <= call["elapsed_ns"] / 1000 <= 2 * us):
                listed += 1
                rest = rest[index + 1:]
                break
    return listed


def redis() -> Iterator[Row]:
    REDIS.build([CAPTIONED])
    plain = serve([], PLAIN, PLAIN_SECONDS)
    kept = serve(record("--keep-slow", f"call:{SLOW_MS}ms"), CAPTIONED, SECONDS)
    slowest = read_json("slowest", "--top=10000", "call")
    remove("scratch")
    listed = count_listed(kept.slowlog, slowest["slowest"])
    share = kept.operations_per_second / plain.operations_per_second
    subject = f"Redis for {SECONDS:.0f} s under `--keep-slow`"
    yield Row(f"{subject}: `SLOWLOG`'s commands that `slowest` lists",
              f"{listed} of {len(kept.slowlog)}", "all",
              0 < listed == len(kept.slowlog) and slowest["complete"],
              f"it lists {len(slowest['slowest'])} of {slowest['calls']:,} calls")
    yield Row(f"{subject}: the trace at its largest", f"{kept.peak_bytes / 1e6:.1f} MB",
              f"under {MOST_BYTES / 1e6:.0f} MB", kept.peak_bytes < MOST_BYTES)
    yield Row(f"{subject}: throughput, against the plain build's", f"{share:.0%}", "at least 60%",
              share >= 0.6,
              f"{kept.operations_per_second:,.0f} and {plain.operations_per_second:,.0f} "
              f"operations a second; the helpers took {kept.helper_share:.0%} of a core", "80%")
