"""Counted instructions: against Callgrind's, from run to run, and what counting costs."""
import collections
import contextlib
import os
import subprocess
import sys
from typing import Iterator

from common import (DUKTAPE, ORDERS, PLUGIN, ROOT, ROUTES, WORK, Command, Row, best_seconds, build,
                    read_json, record, record_every_call, remove, run)

sys.path.append(str(ROOT / "tests" / "e2e"))
from callgrind import callgrind, instructions_of  # noqa: E402

COUNTING = [PLUGIN, "-fplugin-arg-ctrace-instructions"]
RUNS = 10


def count(*command: str) -> collections.Counter:
    # Duktape seeds its hash tables with an address.
    run(["setarch", "-R", *record(*command)])
    report = read_json("report")
    remove("scratch")
    return instructions_of(report)


def error_row(measure: str, ours: int, theirs: int, percent: int, detail: str = "") -> Row:
    error = 100 * (ours / theirs - 1)
    return Row(f"Instructions against Callgrind, {measure}", f"{error:+.1f}%", f"{percent}%",
               abs(error) <= percent, f"{detail}{ours:,} and {theirs:,}")


def accuracy() -> Iterator[Row]:
    build({"js-plain": DUKTAPE, "js-counted": [*COUNTING, *DUKTAPE],
           "routes-plain": ROUTES, "routes-counted": [*COUNTING, *ROUTES]})
    ours = count("./js-counted", ORDERS, "10")
    theirs = callgrind(["./js-plain", ORDERS, "10"], WORK, ["js-plain"])
    yield error_row("Duktape", ours.total(), theirs.total(), 5)
    worst = max(dict(theirs.most_common(20)), key=lambda name: abs(ours[name] / theirs[name] - 1))
    yield error_row("worst of Duktape's 20 hottest", ours[worst], theirs[worst], 10, f"`{worst}`: ")
    yield error_row("C++", count("./routes-counted").total(),
                    callgrind(["./routes-plain"], WORK, ["routes-plain"]).total(), 10)


@contextlib.contextmanager
def busy_processors() -> Iterator[None]:
    spinners = [subprocess.Popen([sys.executable, "-c", "while True: pass"])
                for _ in os.sched_getaffinity(0)]
    try:
        yield
    finally:
        for spinner in spinners:
            spinner.kill()
            spinner.wait()


def repeats_of(name: str, command: Command) -> Row:
    runs = [count(*command) for _ in range(RUNS // 2)]
    with busy_processors():
        runs += [count(*command) for _ in range(RUNS // 2)]
    equal = runs.count(runs[0])
    return Row(f"Runs with equal instructions in every function, {name}", str(equal), str(RUNS),
               equal == RUNS, f"half of them under load; {len(runs[0])} functions")


def repeats() -> Iterator[Row]:
    build({"js-counted": [*COUNTING, *DUKTAPE], "routes-counted": [*COUNTING, *ROUTES]})
    yield repeats_of("Duktape", ["./js-counted", ORDERS, "5"])
    yield repeats_of("C++", ["./routes-counted"])


def cost() -> Iterator[Row]:
    build({"js": [PLUGIN, *DUKTAPE], "js-counted": [*COUNTING, *DUKTAPE]})
    job = [ORDERS, "50"]
    took = best_seconds({"off": ["./js", *job], "counted off": ["./js-counted", *job],
                         "summary": record_every_call("--summary", "./js", *job),
                         "counted summary": record("--summary", "./js-counted", *job)})
    ratio = took["counted summary"] / took["summary"]
    yield Row("`--summary --every-call` with instructions, Duktape, against without",
              f"{ratio:.2f}x", "1.5x", ratio <= 1.5,
              f"{took['counted off'] / took['off']:.2f}x when not recording")
