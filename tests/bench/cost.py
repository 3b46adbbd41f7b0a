"""What recording costs a large program, in time and in space."""
import collections
from statistics import median
from typing import Iterator

from common import (WORK, Row, build, calls_in, read_json, record, record_every_call, remove, run,
                    size_of)
from programs import DOCUMENTS, FLAGS, JS, PLAIN, PROBED, Program
from trial import CONTENDERS, Trial


def ratio_row(trial: Trial, name: str, title: str, must: float, aim: float, detail: str) -> Row:
    ratios = trial.ratios(name)
    ratio = median(ratios)
    return Row(f"{trial.program.title}, {title}, against the plain build", f"{ratio:.2f}x",
               f"{must}x", ratio <= must,
               f"tries from {min(ratios):.2f}x to {max(ratios):.2f}x; {detail}", f"{aim}x")


def recording_row(trial: Trial, name: str) -> Row:
    return ratio_row(trial, name, CONTENDERS[name].title, 1.6, 1.15,
                     f"helpers use {trial.helper_share(name):.2f}x beside it")


def default(trial: Trial) -> Iterator[Row]:
    yield recording_row(trial, "record")
    ratio = median(trial.ratios("record", "gprof"))
    gprof, perf = (median(trial.ratios(name)) for name in ("gprof", "perf"))
    yield Row(f"{trial.program.title}, default recording, against gprof's `-pg`", f"{ratio:.2f}x",
              "below 1x", ratio < 1,
              f"`-pg` takes {gprof:.2f}x and `perf record -g` {perf:.2f}x the plain "
              f"{median(trial.seconds('plain')):.2f} {trial.program.unit}")


def summary(trial: Trial) -> Iterator[Row]:
    yield recording_row(trial, "summary")


def not_recording(trial: Trial) -> Iterator[Row]:
    yield ratio_row(trial, "off", "probed but not recording", 1.15, 1.05,
                    f"plain takes {median(trial.seconds('plain')):.2f} {trial.program.unit}")


def counts_in(report: dict) -> collections.Counter:
    """The calls of each function and of each arc."""
    keys = [(function["name"], function.get("file"), function.get("line"))
            for function in report["functions"]]
    counts: collections.Counter = collections.Counter()
    for key, function in zip(keys, report["functions"]):
        counts[key] += function["calls"]
    for arc in report["arcs"]:
        caller = None if arc.get("caller") is None else keys[arc["caller"]]
        counts[caller, keys[arc["callee"]]] += arc["calls"]
    return counts


def trace_size(trial: Trial) -> Iterator[Row]:
    program = trial.program
    program.build([PROBED])
    sizes, reports = [], []
    for launcher in (record(), record_every_call()):
        # Duktape seeds its hash tables with an address.
        program.run(["setarch", "-R", *launcher], PROBED, program.size_of_100m_calls)
        sizes.append(size_of("scratch"))
        reports.append(read_json("report"))
        remove("scratch")
    if not all(report["complete"] for report in reports):
        raise SystemExit(f"a trace of {program.title} is incomplete")
    ratio = sizes[1] / sizes[0]
    yield Row(f"{program.title}, trace size, against `--every-call`", f"1/{ratio:.1f}", "1/15",
              ratio >= 15, f"{sizes[0] / 1e6:.1f} MB and {sizes[1] / 1e6:.0f} MB; "
              f"{calls_in(reports[0]):,} and {calls_in(reports[1]):,} calls", "1/50")
    if program.is_deterministic:
        ours, every = map(counts_in, reports)
        wrong = [key for key in ours | every if ours[key] != every[key]]
        example = "".join(f"; `{key}` has {ours[key]:,} for {every[key]:,}" for key in wrong[:1])
        yield Row(f"{program.title}, functions and arcs whose calls differ from `--every-call`",
                  str(len(wrong)), "0", not wrong, f"of {len(every):,}{example}")


def sections(form: str, name: str) -> list[list[int]]:
    """The text and the data of the plain build and of the probed one, as `size` has them."""
    lines = run(["size", f"--format={form}", name + PLAIN, name + PROBED], capture=True)
    return [list(map(int, line.split()[:2])) for line in lines.splitlines()[1:]]


def debug_build_size(program: Program) -> Row:
    name = program.name + "-O0"
    build({name + ending: ["-O0", *FLAGS[ending], *program.sources()]
           for ending in (PLAIN, PROBED)})
    # In this format, text includes constants, and so the names.
    plain, probed = sections("berkeley", name)
    ratio = probed[0] / plain[0]
    files = (WORK / (name + PROBED)).stat().st_size / (WORK / (name + PLAIN)).stat().st_size
    return Row(f"{program.title} at `-O0`, code and constants", f"{ratio:.2f}x", "5x", ratio <= 5,
               f"the file is {files:.2f}x")


def code_size(trial: Trial) -> Iterator[Row]:
    program = trial.program
    program.build([PLAIN, PROBED])
    # In this format, text is all executable sections, and data includes constants.
    plain, probed = sections("gnu", program.name)
    ratio = probed[0] / plain[0]
    row = Row(f"{program.title}, code size", f"{ratio:.2f}x", "", None,
              f"{sum(probed) / sum(plain):.2f}x with the data and descriptors")
    if program is JS:
        row.target, row.aim, row.holds = "1.5x", "1.25x", ratio <= 1.5
    yield row
    if program is DOCUMENTS:
        yield debug_build_size(program)
