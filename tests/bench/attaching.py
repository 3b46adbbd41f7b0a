"""Attaches to Redis under load, again and again. BENCH_ATTACHMENTS sets how often."""
import os
import re
import time
from pathlib import Path
from statistics import median
from typing import Iterator

from common import TRIES, WORK, Row, read_json, record, remove, run
from programs import PLAIN, PROBED
from redis_server import REDIS, Server, fill, started

ATTACHMENTS = int(os.environ.get("BENCH_ATTACHMENTS", "10"))
SECONDS = 5
ROUND_OPERATIONS = 1_000_000
# The first attachments bring the runtime, and meet most call sites.
SETTLING_ATTACHMENTS = 3
MOST_GROWTH_KIB = 256


def resident_kib(pid: int) -> int:
    return int(re.findall(r"VmRSS:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[0])


def attach(server: Server, pid: int) -> tuple[bool, float]:
    """Whether the profile is of just that stretch, and its share of the commands around it."""
    before, begin = server.figure("total_commands_processed"), time.monotonic()
    run(record("-p", pid, f"--duration={SECONDS}s"))
    elapsed = time.monotonic() - begin
    commands = server.figure("total_commands_processed") - before
    report = read_json("report")
    remove("scratch")
    calls = sum(row["calls"] for row in report["functions"] if row["name"] == "call")
    return (report["complete"] and 0 < calls <= commands
            and 0.95 * SECONDS <= report["wall_ns"] / 1e9 <= elapsed), calls / commands


def redis() -> Iterator[Row]:
    REDIS.build([PROBED])
    server = Server()
    with server.running([], PROBED):
        fill(server)
        pid = server.figure("process_id")
        with started([*server.load(ROUND_OPERATIONS), "-l"], WORK / "load.log") as load:
            results, sizes = [], []
            for _ in range(ATTACHMENTS):
                results.append(attach(server, pid))
                sizes.append(resident_kib(pid))
            # The client exits at any error.
            failures = server.figure("total_error_replies") + (load.poll() is not None)
    good = sum(is_good for is_good, _ in results)
    yield Row(f"Attachments of {SECONDS} s to Redis that give just that stretch, whole",
              f"{good} of {ATTACHMENTS}", "all", good == ATTACHMENTS,
              f"they have {median(share for _, share in results):.0%} of the commands from "
              "before `record` starts until after it ends")
    yield Row("Requests that fail meanwhile", str(failures), "0", not failures)
    growth = sizes[-1] - sizes[min(SETTLING_ATTACHMENTS, len(sizes)) - 1]
    yield Row(f"Growth of Redis's memory after the first {SETTLING_ATTACHMENTS}", f"{growth} KiB",
              f"under {MOST_GROWTH_KIB} KiB", growth < MOST_GROWTH_KIB,
              f"from {min(sizes):,} to {max(sizes):,} KiB are resident")


def seconds_after_attachment() -> float:
    server = Server()
    with server.running([], PROBED):
        with started(server.load(10 * REDIS.size), WORK / "load.log"):
            run(record("-p", server.figure("process_id"), "--duration=1s"))
        before = server.cpu_seconds()
        run(server.load(REDIS.size))
    return server.cost.seconds - before


def switched_off() -> Iterator[Row]:
    REDIS.build([PLAIN, PROBED])
    ratios = []
    for _ in range(TRIES):
        off = REDIS.run([], PROBED, REDIS.size).seconds
        ratios.append((REDIS.run(record("--paused"), PROBED, REDIS.size).seconds / off,
                       seconds_after_attachment() / off))
        remove("scratch")
    for state, ratio in zip(("paused", "after an attachment"), map(median, zip(*ratios))):
        yield Row(f"Redis {state}, against the same build unrecorded", f"{ratio:.2f}x", "1.05x",
                  ratio <= 1.05)
