"""How far corrected times can be believed: against perf, and against a clock in the program."""
import collections
import json
import re
from statistics import median
from typing import Iterator

from common import (CTRACE, DUKTAPE, ORDERS, PLUGIN, ROOT, ROUTES, TRIES, WORK, Row, best_seconds,
                    build, record, remove, run)

TIMED = ROOT / "tests" / "bench" / "timed.c"
SAMPLED_SECONDS = 4
Profile = collections.Counter[str]


def plain_name(name: str) -> str:
    """A function's name without parameters, template arguments and the marks of its clones."""
    name = name.replace("(anonymous namespace)::", "")
    name = re.sub(r"operator(\(\)|[<>=-]+)", "operator", name)
    while (shorter := re.sub(r"<[^<>]*>|\([^()]*\)", "", name)) != name:
        name = shorter
    return re.sub(r"\..*| \[clone.*| const\b", "", name).split()[-1]


def sampled(program: str, arguments: list[str], runs: int) -> Profile:
    """perf's samples, each in the nearest function of the program."""
    run(["perf", "record", "-e", "cpu-clock", "--call-graph", "dwarf,4096", "-o", "scratch", "--",
         "sh", "-c", f'for _ in $(seq {runs}); do "$@"; done', "sh", f"./{program}", *arguments])
    samples = run(["perf", "script", "-i", "scratch", "--no-inline", "-F", "ip,sym,dso"],
                  capture=True)
    remove("scratch")
    own = re.compile(rf"^\s*\w+ ((?!\[unknown|_start |_init ).*)(?<!@plt) "
                     rf"\({re.escape(str(WORK / program))}\)$", re.MULTILINE)
    frames = filter(None, map(own.search, samples.split("\n\n")))
    return collections.Counter(plain_name(frame[1]) for frame in frames)


def reported(*words: str) -> list[dict]:
    run(record(*words))
    report = json.loads(run([CTRACE, "report", "--format=json", "scratch"], capture=True))
    remove("scratch")
    return report["functions"]


def self_times(*words: str) -> Profile:
    profile: Profile = collections.Counter()
    for function in reported(*words):
        profile[plain_name(function["name"])] += function["self_ns"]
    return profile


def agreement_of(one: Profile, other: Profile) -> float:
    return 100 * sum(min(one[name] / one.total(), other[name] / other.total()) for name in one)


def program_rows(title: str, program: str, arguments: list[str]) -> Iterator[Row]:
    def plain_seconds(tries: int) -> float:
        return best_seconds({"plain": [f"./{program}-plain", *arguments]}, tries)["plain"]

    seconds = plain_seconds(TRIES)
    reference, again = (sampled(f"{program}-plain", arguments, 1 + int(SAMPLED_SECONDS / seconds))
                        for _ in range(2))
    for kind, options in (("full trace", []), ("`--summary`", ["--summary"])):
        scores, sums = [], []
        for _ in range(TRIES):
            # A machine's speed drifts, so each sum has a plain run of its own.
            plain_ns = plain_seconds(1) * 1e9
            profile = self_times(*options, f"./{program}", *arguments)
            scores.append(agreement_of(profile, reference))
            sums.append(profile.total() / plain_ns)
        score = median(scores)
        yield Row(f"Agreement with perf, {title}, {kind}", f"{score:.1f}%", "75%", score >= 75,
                  f"tries from {min(scores):.0f}% to {max(scores):.0f}%; times add up to "
                  f"{median(sums):.2f}x the plain run", "90%")
    yield Row(f"Agreement of a second perf run, {title}", f"{agreement_of(again, reference):.0f}%",
              "", None)


def agreement() -> Iterator[Row]:
    build({"js-plain": DUKTAPE, "js": [PLUGIN, *DUKTAPE],
           "routes-plain": ROUTES, "routes": [PLUGIN, *ROUTES]})
    yield from program_rows("Duktape", "js", [ORDERS, "50"])
    yield from program_rows("`routes.cc`", "routes", ["50000"])


def one_function() -> Iterator[Row]:
    build({"timed-plain": [TIMED], "timed": [PLUGIN, TIMED]})
    steps = run(["./timed-plain"], capture=True).strip()
    clocked, corrected = [], []
    for _ in range(TRIES):
        clocked.append(int(run(["./timed-plain", steps], capture=True)))
        corrected += [function["p50_ns"] for function in reported("./timed", steps)
                      if function["name"] == "hundred_calls"]
    ours, theirs = median(corrected), median(clocked)
    error = 100 * (ours / theirs - 1)
    yield Row("Median corrected time of a 50 µs function that makes 100 calls", f"{error:+.1f}%",
              "5%", abs(error) <= 5, f"{ours:,.0f} ns and {theirs:,.0f} ns", "2%")
