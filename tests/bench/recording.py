"""What probes cost the program, call by call, against uftrace, gprof and heaptrack."""
from typing import Iterator

from common import (BUILD, CTRACE, DUKTAPE, ORDERS, PLUGIN, ROOT, WORKLOADS, Row, best_seconds,
                    build, calls_in, peak_bytes, read_json, record, record_every_call, remove, run,
                    size_of)

CALLS = 20_000_000
CAPTIONS = str(ROOT / "tests" / "bench" / "sources" / "captions.c")
SHAPES = [str(ROOT / "tests" / "bench" / "sources" / "shapes.c"), f"-I{BUILD}/include"]


def build_duktape() -> None:
    build({"js-plain": DUKTAPE, "js": [PLUGIN, *DUKTAPE], "js-pg": ["-pg", *DUKTAPE]})


def build_calls() -> None:
    build({"calls-plain": [WORKLOADS / "calls.c"], "calls": [PLUGIN, WORKLOADS / "calls.c"]})


def duktape() -> Iterator[Row]:
    build_duktape()
    job = [ORDERS, "50"]
    took = best_seconds({
        "plain": ["./js-plain", *job],
        "record": record_every_call("./js", *job),
        "filtered": record("--depth=3", "./js", *job),
        "memory": record("--memory", "./js", *job),
        "uftrace": ["uftrace", "record", "--no-sched", "-d", "scratch", "./js-pg", *job],
        "heaptrack": ["heaptrack", "-o", "scratch", "./js-plain", *job],
    })
    run(record_every_call("./js", *job))
    calls, size = calls_in(read_json("report")), size_of("scratch")
    remove("scratch")
    adds = {name: seconds - took["plain"] for name, seconds in took.items()}

    def each(name: str) -> str:
        return f"{adds[name] / calls * 1e9:.1f} ns"

    ratio = adds["uftrace"] / adds["record"]
    yield Row("`--every-call` adds, Duktape, against uftrace", f"1/{ratio:.1f}", "1/5", ratio >= 5,
              f"{each('record')} and {each('uftrace')} a call; {calls:,} calls", "1/8")
    yield Row("Trace size with `--every-call`, Duktape", f"{size / calls:.1f} bytes a call", "12",
              size / calls <= 12, aim="8")
    ratio = adds["filtered"] / adds["record"]
    yield Row("`--depth=3` adds, against `--every-call`", f"{ratio:.2f}x", "1x", ratio < 1,
              f"{each('filtered')} a call")
    longer = took["memory"] - took["record"]
    ratio = longer / adds["heaptrack"]
    yield Row("`--memory` adds to `--every-call`, against heaptrack", f"{ratio:.2f}x", "0.25x",
              ratio <= 0.25, f"{longer * 1e3:.0f} ms and {adds['heaptrack'] * 1e3:.0f} ms")

    sizes = []
    for rounds in (50, 500):
        run(record("--summary", "./js", ORDERS, rounds))
        sizes.append(size_of("scratch"))
        remove("scratch")
    yield Row("Summary of 10 times the rounds", f"{sizes[1] / sizes[0]:.2f}x", "2x",
              sizes[1] < 2 * sizes[0], f"{sizes[0] // 1024} KiB for 50")


def empty_calls() -> Iterator[Row]:
    build_calls()
    build({"captions-plain": [CAPTIONS], "captions": [PLUGIN, CAPTIONS]})
    few = CALLS // 40
    took = best_seconds({
        "plain": ["./calls-plain", CALLS],
        "one": record_every_call("./calls", CALLS),
        "two": record_every_call("./calls", CALLS, 2),
        # Two cores may be halves of one. Processes that share nothing show what that costs.
        "apart": ["sh", "-c", '"$0" record -o scratch-a "$@" & "$0" record -o scratch-b "$@" '
                  "&& wait $!", CTRACE, "--every-call", "./calls", CALLS],
        "cycles": ["./captions-plain", CALLS, "cycles"],
        "bare": record_every_call("./captions", CALLS, "plain"),
        "integers": record_every_call("./captions", CALLS, "integers"),
        **{place: record_every_call("./captions", few, place)
           for place in ("string", "heap", "mapped")},
        "start": record_every_call("./captions", 1, "string"),
    })
    ns = {name: (seconds - took["plain"]) / CALLS * 1e9 for name, seconds in took.items()}
    ratio = ns["one"] / ns["cycles"]
    yield Row("`--every-call` adds, `calls.c`, against two counter reads", f"{ratio:.2f}x", "1.6x",
              ratio <= 1.6, f"{ns['one']:.1f} ns and {ns['cycles']:.1f} ns", "1.25x")
    ratio = ns["two"] / ns["one"]
    yield Row("Cost per call on two threads, against one", f"{ratio:.2f}x", "1.2x", ratio <= 1.2,
              f"{ns['apart'] / ns['one']:.2f}x for two separate recordings at once", "1.05x")
    ratio = ns["integers"] / ns["bare"] - 1
    yield Row("A caption of two integers adds, in plain calls", f"{ratio:.2f}", "1", ratio <= 1,
              f"{ns['integers'] - ns['bare']:.1f} ns")
    literal, heap, mapped = ((took[name] - took["start"]) / few * 1e9 - ns["bare"]
                             for name in ("string", "heap", "mapped"))
    yield Row("A caption of a 16-byte string adds", f"{heap:.0f} ns", "150 ns",
              max(literal, heap) <= 150, f"from `malloc`; {literal:.0f} ns for a literal")
    yield Row("The same from `mmap`", f"{mapped:.0f} ns", "150 ns", mapped <= 150)


def shapes() -> Iterator[Row]:
    build({"shapes-plain": SHAPES, "shapes": [PLUGIN, *SHAPES], "shapes-pg": ["-pg", *SHAPES],
           "shapes-api": [PLUGIN, "-DWITH_API", *SHAPES, f"-L{BUILD}", f"-Wl,-rpath,{BUILD}",
                          "-lctrace"]})
    levels, few, threads = 24, 3_000_000, 2000
    took = best_seconds({"plain": ["./shapes-plain", "branches", levels],
                         "summary": record("--summary", "./shapes", "branches", levels),
                         "gprof": ["./shapes-pg", "branches", levels],
                         "start": ["./shapes-api", "collected", 1],
                         "api": ["./shapes-api", "collected", few],
                         "record start": record_every_call("./shapes", "collected", 1),
                         "record": record_every_call("./shapes", "collected", few)})
    ours, theirs = ((took[name] - took["plain"]) / 2**levels * 1e9 for name in ("summary", "gprof"))
    yield Row("`--summary` adds, branching recursion, against gprof", f"{ours / theirs:.1f}x", "",
              None, f"{ours:.1f} ns and {theirs:.1f} ns a call")
    ours, theirs = ((took[name] - took[start]) / few * 1e9
                    for name, start in (("api", "start"), ("record", "record start")))
    yield Row("A call that the C API collects, against a timed one", f"{ours / theirs:.2f}x",
              "3x", ours / theirs <= 3, f"{ours:.1f} ns and {theirs:.1f} ns a call")
    plain = peak_bytes(["./shapes-plain", "threads", threads])
    kib = []
    for options in ([], ["--summary"]):
        kib.append((peak_bytes(record(*options, "./shapes", "threads", threads)) - plain)
                   / threads / 1024)
        remove("scratch")
    yield Row("Memory for a thread that makes few calls", f"{kib[0]:.0f} KiB", "", None,
              f"{kib[1]:.0f} KiB with `--summary`")
    took = best_seconds({"plain": ["./shapes-plain", "threads", threads],
                         "record": record("./shapes", "threads", threads),
                         "summary": record("--summary", "./shapes", "threads", threads)})
    us = {name: (seconds - took["plain"]) / threads * 1e6 for name, seconds in took.items()}
    yield Row(f"Each of {threads:,} threads adds", f"{us['record']:.0f} µs", "", None,
              f"{us['summary']:.0f} µs with `--summary`")


def compiling() -> Iterator[Row]:
    took = best_seconds({name: ["gcc", "-O2", *flags, *DUKTAPE, "-o", "scratch"]
                         for name, flags in (("plain", []), ("probed", [PLUGIN]))})
    ratio = took["probed"] / took["plain"]
    yield Row("Compiling Duktape", f"{ratio:.2f}x", "1.3x", ratio <= 1.3,
              f"plain takes {took['plain']:.1f} s", "1.1x")


def start_up() -> Iterator[Row]:
    build_calls()
    took = best_seconds({"plain": ["./calls-plain", 1], "off": ["./calls", 1],
                         "record": record("./calls", 1)}, tries=30)
    yield Row("Start-up adds, under `record`", f"{(took['record'] - took['plain']) * 1e3:.1f} ms",
              "", None, f"{(took['off'] - took['plain']) * 1e3:.2f} ms when not recording")
