"""Plain LTTng events: one call against hand-written tracepoints, and programs under a session."""
import contextlib
import shutil
import sys
import time
from statistics import median
from typing import Iterator

from common import (PLUGIN, ROOT, TRIES, WORK, WORKLOADS, Command, Row, build, fingerprint,
                    read_json, record, run)
from programs import JS, PLAIN, PROBED
from redis_server import REDIS, Server

sys.path.append(str(ROOT / "tests" / "e2e"))
from harness import calls_of  # noqa: E402
from lttng_harness import LttngCase  # noqa: E402

HAND_WRITTEN = ROOT / "tests" / "bench" / "sources" / "hand_written.c"
FIELDS = ROOT / "runtime" / "lttng" / "call_events.h"
PEER = "LD_PRELOAD=liblttng-ust-cyg-profile-fast.so.1"


@contextlib.contextmanager
def daemon() -> Iterator[LttngCase]:
    case = LttngCase()
    case.shows_library_calls = True
    case.setUp()
    try:
        case.start_daemon()
        yield case
    finally:
        case.doCleanups()


def under(case: LttngCase, *variables: str) -> Command:
    return ["env", *map("=".join, case.env.items()), *variables]


def seconds(command: Command) -> float:
    start = time.perf_counter()
    run(command)
    return time.perf_counter() - start


def ns_per_call(case: LttngCase, commands: dict[str, Command], calls: int,
                rule: list[str]) -> dict[str, float]:
    """The buffers overwrite, so no consumer takes part. One call gives the cost of starting."""
    case.session(events="*", create=["--snapshot"], rule=rule)
    best = {(name, count): float("inf") for name in commands for count in (1, calls)}
    for _ in range(TRIES):
        for name, count in best:
            best[name, count] = min(best[name, count], seconds([*commands[name], count]))
    case.lttng("destroy")
    shutil.rmtree(case.dir / "s", ignore_errors=True)
    return {name: (best[name, calls] - best[name, 1]) * 1e9 / calls for name in commands}


def one_call() -> Iterator[Row]:
    source = WORKLOADS / "calls.c"
    build({"calls": [PLUGIN, source], "calls-instrumented": ["-finstrument-functions", source],
           "calls-by-hand": [f"-I{ROOT}", f'-DSOURCE="{source}"', HAND_WRITTEN, "-llttng-ust",
                             f"-DREBUILD_FOR={fingerprint(FIELDS)}"]})
    with daemon() as case:
        commands = {"ours": [*under(case, "CTRACE_OPTIONS=--every-call"), "./calls"],
                    "by hand": [*under(case), "./calls-by-hand"]}
        kept = ns_per_call(case, {**commands, "peer": [*under(case, PEER), "./calls-instrumented"]},
                           1_000_000, [])
        dropped = ns_per_call(case, commands, 10_000_000, ["--filter", 'function == "other"'])
        case.session(channel=["--subbuf-size=8M", "--num-subbuf=8"])
        run([*commands["ours"], 200_000])
        case.lttng("destroy")
        shown, = [row["self_ns"] / row["calls"] for row in case.report("s")["functions"]
                  if row["name"] == "leaf"]
    for title, cost in ("kept", kept), ("filtered out", dropped):
        ratio = cost["ours"] / cost["by hand"]
        yield Row(f"A call as LTTng events, {title}, against hand-written tracepoints",
                  f"{ratio:.2f}x", "1.5x", ratio <= 1.5,
                  f"{cost['ours']:.0f} ns and {cost['by hand']:.0f} ns")
    ratio = kept["ours"] / kept["peer"]
    yield Row("The same, kept, against `liblttng-ust-cyg-profile-fast`", f"{ratio:.1f}x", "4x",
              ratio <= 4, f"{kept['peer']:.0f} ns")
    yield Row("`report` then shows an empty function as", f"{shown:.0f} ns", "", None)


@contextlib.contextmanager
def stock_session(case: LttngCase) -> Iterator[Command]:
    shutil.rmtree(case.dir / "s", ignore_errors=True)
    case.lttng("create", "s", "--output", case.dir / "s")
    case.lttng("enable-event", "--userspace", "ctrace:*")
    case.lttng("start")
    yield under(case)
    case.lttng("destroy")


def outcome(case: LttngCase) -> tuple[dict, str]:
    report = case.report("s")
    size = sum(path.stat().st_size for path in (case.dir / "s").rglob("*"))
    return report, f"{size >> 20} MiB, {report['lost_events']} events discarded"


def duktape() -> Iterator[Row]:
    JS.build([PLAIN, PROBED])
    size = JS.size * max(1, round(6 / JS.run([], PLAIN, JS.size).seconds + 0.5))
    plain, traced = [], []
    with daemon() as case:
        for _ in range(TRIES):
            plain.append(JS.run([], PLAIN, size).seconds)
            with stock_session(case) as launcher:
                traced.append(JS.run(launcher, PROBED, size).seconds)
        report, detail = outcome(case)
    JS.run(record(), PROBED, size)
    exact, calls = calls_of(read_json("report")), calls_of(report)
    shutil.rmtree(WORK / "scratch")
    ratio = median(with_events / without for with_events, without in zip(traced, plain))
    yield Row("Duktape under a stock session of `ctrace:*`, against the plain build",
              f"{ratio:.2f}x", "2.5x", ratio <= 2.5,
              f"{median(traced):.1f} s and {median(plain):.1f} s; {detail}", "1.5x")
    yield Row("Its calls, against a recording to files",
              f"{sum(calls.values()) / sum(exact.values()):.4f}x", "", None,
              f"{sum(calls.values()):,} calls")


def operations_per_second(launcher: Command, ending: str) -> float:
    operations = 2 * REDIS.size
    server = Server()
    with server.running(launcher, ending):
        return operations / seconds(server.load(operations))


def redis() -> Iterator[Row]:
    REDIS.build([PLAIN, PROBED])
    plain, traced = [], []
    with daemon() as case:
        for _ in range(TRIES):
            plain.append(operations_per_second([], PLAIN))
            with stock_session(case) as launcher:
                traced.append(operations_per_second(launcher, PROBED))
        _, detail = outcome(case)
    share = median(with_events / without for with_events, without in zip(traced, plain))
    yield Row("Redis's throughput under such a session, against the plain build", f"{share:.0%}",
              "40%", share >= 0.4,
              f"{median(traced):,.0f} and {median(plain):,.0f} operations a second; {detail}")
