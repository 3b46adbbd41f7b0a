"""Prints the benchmarks as a Markdown table: all of them, or those named."""
import functools
import sys
from typing import Callable, Iterator, Sequence

import attaching
import cost
import diff_errors
import drift
import exporting
import heap
import instructions
import keep_slow
import lttng
import lttng_events
import nginx
import packed_idle
import page
import reading
import recording
import truth
import waiting
from common import WORK, Row, describe_machine, remove
from programs import DOCUMENTS, JS, SQLITE, Program
from redis_server import REDIS, slow_commands
from trial import REFERENCE, Trial

Benchmark = Callable[[], Iterator[Row]]

PROGRAMS = {"duktape": JS, "sqlite": SQLITE, "redis": REDIS, "documents": DOCUMENTS}

# Each kind of row of a program: the contenders that it needs, and what makes its rows.
KINDS: dict[str, tuple[list[str], Callable[[Trial], Iterator[Row]]]] = {
    "cost": (["plain", "record", "gprof", "perf"], cost.default),
    "summary-cost": (["plain", "summary"], cost.summary),
    "off": (["plain", "off"], cost.not_recording),
    "agreement": (["plain", "record", REFERENCE], truth.agreement),
    "summary-agreement": (["plain", "summary", REFERENCE], truth.summary),
    "refused": (["plain", "refused", REFERENCE], truth.refused),
    "pinned": (["plain", "pinned", REFERENCE], truth.pinned),
    "sum": (["plain", "record", REFERENCE], truth.sum_of_times),
    "size": ([], cost.trace_size),
    "code": ([], cost.code_size),
    "differences": (["plain", "record", REFERENCE], truth.differences),
}
USUAL_KINDS = [kind for kind in KINDS if kind != "differences"]

OTHERS: dict[str, Benchmark] = {
    "slowlog": slow_commands,
    "keep-slow": keep_slow.redis,
    "attach": attaching.redis,
    "paused": attaching.switched_off,
    "nginx": nginx.requests,
    "leveldb": waiting.leveldb,
    "keys": waiting.redis_keys,
    "strace": waiting.sqlite_system_calls,
    "locking": waiting.uncontended_lock,
    "every-call": recording.duktape,
    "heap": heap.against_heaptrack,
    "calls": recording.empty_calls,
    "shapes": recording.shapes,
    "compiling": recording.compiling,
    "start-up": recording.start_up,
    "reading": reading.duktape,
    "page": page.redis,
    "cores": reading.cores,
    "growth": reading.growth,
    "functions": reading.functions,
    "perfetto": exporting.duktape,
    "diff": diff_errors.duktape,
    "lttng": lttng.packed,
    "packed-idle": packed_idle.duktape,
    "events": lttng_events.one_call,
    "events-duktape": lttng_events.duktape,
    "events-redis": lttng_events.redis,
    "drift": drift.other_providers,
    "function": truth.one_function,
    "accuracy": instructions.accuracy,
    "repeats": instructions.repeats,
    "counting": instructions.cost,
}

USAGE = f"""usage: scripts/bench [PROGRAM[:KIND,...] | :KIND,... | OTHER]...
programs: {', '.join(PROGRAMS)}
kinds:    {', '.join(KINDS)}
others:   {', '.join(OTHERS)}
A program alone gets every kind but differences. Kinds alone apply to every program."""


def program_rows(program: Program, kinds: Sequence[str]) -> Iterator[Row]:
    """All the kinds share one trial."""
    trial = Trial(program, {contender for kind in kinds for contender in KINDS[kind][0]})
    for kind in kinds:
        yield from KINDS[kind][1](trial)


def select(word: str) -> list[Benchmark]:
    if word in OTHERS:
        return [OTHERS[word]]
    name, _, listed = word.partition(":")
    names = [name] if name else list(PROGRAMS)
    kinds = listed.split(",") if listed else USUAL_KINDS
    if not (set(names) <= set(PROGRAMS) and set(kinds) <= set(KINDS)):
        print(USAGE, file=sys.stderr)
        sys.exit(2)
    return [functools.partial(program_rows, PROGRAMS[name], kinds) for name in names]


def main(words: list[str]) -> None:
    benchmarks = [benchmark for word in words or [*PROGRAMS, *OTHERS] for benchmark in select(word)]
    WORK.mkdir(parents=True, exist_ok=True)
    remove("scratch")
    print(f"{describe_machine()}\n")
    print("| Measure | Measured | Must | Aim | |\n|---|---|---|---|---|")
    for benchmark in benchmarks:
        for row in benchmark():
            measured = f"**{row.measured}, missed**" if row.holds is False else row.measured
            print(f"| {row.measure} | {measured} | {row.target} | {row.aim} | {row.detail} |",
                  flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
