"""The heap's peak and the number of allocations, against heaptrack's."""
import collections
import re
from typing import Iterator

from common import CTRACE, PLUGIN, WORK, Row, build, read_json, record, remove, run
from programs import DOCUMENTS, JS, SQLITE, Program

# heaptrack unwinds real frames, so an inlined call or a tail call would be missing from its stacks.
EVERY_FRAME = ["-O1", "-fno-inline", "-fno-ipa-sra"]
JOBS = [(SQLITE, 10), (JS, 60), (DOCUMENTS, 5)]
MEASURES = {"peak": "peak_bytes", "allocations": "allocations"}
TOP = 20
DEPTH = 40  # heaptrack keeps the innermost 64 frames, with libraries' and its own
LIMIT = 0.01

Stacks = list[tuple[list[str], int]]


def read_folded(text: str) -> Stacks:
    lines = (line.rsplit(" ", 1) for line in text.splitlines())
    return [(frames.rstrip(";").split(";"), int(amount)) for frames, amount in lines]


def heaptrack_stacks(measure: str) -> Stacks:
    data, = WORK.glob("scratch-heaptrack.*")
    run(["heaptrack_print", "--shorten-templates=0", "--flamegraph-cost-type", measure,
         "-F", "scratch-folded", data])
    return read_folded((WORK / "scratch-folded").read_text())


def plain_name(frame: str) -> str:
    """Both tools demangle, but differ in spaces."""
    return re.sub(r"\s", "", frame)


def innermost(stacks: Stacks, probed: set[str], depth: int) -> collections.Counter[str]:
    """Gives each amount to so many of the innermost probed functions."""
    totals = collections.Counter[str]()
    for frames, amount in stacks:
        for name in set([name for name in map(plain_name, frames) if name in probed][-depth:]):
            totals[name] += amount
    return totals


def worst_of_top(ours: collections.Counter[str], theirs: collections.Counter[str]) -> float:
    return max(abs(ours[name] - theirs[name]) / max(ours[name], theirs[name], 1)
               for totals in (ours, theirs) for name, _ in totals.most_common(TOP))


def compare(program: Program, size: int) -> Iterator[Row]:
    name = f"{program.name}-frames"
    sources = [*EVERY_FRAME, *program.sources()]
    build({name: [PLUGIN, *sources], f"{name}-plain": sources})
    run(["heaptrack", "-o", "scratch-heaptrack", f"./{name}-plain", *program.arguments, size])
    run(record("--memory", f"./{name}", *program.arguments, size))
    whole = read_json("stat")
    probed = {plain_name(row["name"]) for row in read_json("report")["functions"]
              if not row.get("library")}
    for measure, key in MEASURES.items():
        theirs = heaptrack_stacks(measure)
        ours = read_folded(run([CTRACE, "export", "--format=folded", f"--weight={measure}",
                                "scratch"], capture=True))
        # heaptrack's library loads libstdc++ even into C, and counts its reserve for exceptions.
        early = sum(amount for frames, amount in theirs if not probed & {*map(plain_name, frames)})
        total = sum(amount for _, amount in theirs) - early
        error = abs(whole[key] / total - 1)
        yield Row(f"`{measure}` of {program.title}, against heaptrack", f"{error:.2%}", "1%",
                  error <= LIMIT,
                  f"{whole[key]:,} and {total:,}, without its {early:,} from before the program")
        errors = [worst_of_top(innermost(ours, probed, depth), innermost(theirs, probed, depth))
                  for depth in (1, DEPTH)]
        yield Row(f"The same, worst of the top {TOP} functions", f"{max(errors):.2%}", "1%",
                  max(errors) <= LIMIT, f"{errors[0]:.2%} alone, {errors[1]:.2%} with callees")
    remove("scratch")


def against_heaptrack() -> Iterator[Row]:
    for program, size in JOBS:
        yield from compare(program, size)
