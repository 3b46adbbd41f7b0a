"""How fast traces are read, against uftrace."""
import os
from pathlib import Path
from typing import Iterator

from common import (CTRACE, ORDERS, PLUGIN, WORK, Command, Row, best_seconds, build, peak_bytes,
                    record_every_call, remove, run)
from recording import build_calls, build_duktape

MB = 1_000_000


def duktape() -> Iterator[Row]:
    build_duktape()
    remove("trace")
    run(record_every_call("./js", ORDERS, 50, output="trace"))
    run(["uftrace", "record", "--no-sched", "-d", "trace-uftrace", "./js-pg", ORDERS, 50])
    ours: dict[str, Command] = {
        "report": [CTRACE, "report", "trace"],
        "flame": [CTRACE, "flame", "trace"],
        "export": [CTRACE, "export", "--max-calls=0", "trace"],
        "slowest": [CTRACE, "slowest", "duk_hobject_getprop", "trace"],
        "diff": [CTRACE, "diff", "trace", "trace"],
        "html": [CTRACE, "html", "trace"],
    }
    took = best_seconds(ours)
    theirs = best_seconds({
        "report": ["uftrace", "report", "-d", "trace-uftrace"],
        # uftrace 0.13 can crash late in this trace. Its time is then too short, in its favour.
        "flame": ["sh", "-c", "uftrace dump --flame-graph -d trace-uftrace || [ $? = 139 ]"],
        "export": ["uftrace", "dump", "--chrome", "-d", "trace-uftrace"],
    })
    for name, target, aim in (("report", 20, 50), ("flame", 20, 50), ("export", 8, 15)):
        ratio = theirs[name] / took[name]
        yield Row(f"`{' '.join(map(str, ours[name][1:-1]))}`, Duktape, against uftrace",
                  f"{ratio:.0f}x faster", f"{target}x", ratio >= target,
                  f"{took[name]:.2f} s and {theirs[name]:.1f} s", aim=f"{aim}x")
    peak = peak_bytes(ours["report"]) / MB
    yield Row("Memory of `report`, Duktape", f"{peak:.0f} MB", "100 MB", peak < 100)
    for name, traces, limit in (("slowest", 1, 3), ("diff", 2, 3), ("html", 1, 4)):
        ratio = took[name] / traces / took["report"]
        yield Row(f"`{name}` per trace, against `report`", f"{ratio:.1f}x", f"{limit}x",
                  ratio <= limit, f"{peak_bytes(ours[name]) / MB:.0f} MB")
    for name, limit in (("html", 10), ("flame", 2), ("export", 150)):
        run([CTRACE, name, "-o", "scratch", "trace"])
        size = (WORK / "scratch").stat().st_size / MB
        yield Row(f"Size of the default `{name}`, Duktape", f"{size:.1f} MB", f"{limit} MB",
                  size < limit)
    remove("scratch")
    remove("trace")


def against_one_core(what: str, trace: str, target: float) -> Row:
    report = [CTRACE, "report", trace]
    allowed = os.sched_getaffinity(0)
    took = best_seconds({"all": report, "one": ["taskset", "-c", min(allowed), *report]})
    ratio = took["one"] / took["all"]
    return Row(f"`report` on {what}, {len(allowed)} cores against one", f"{ratio:.1f}x faster",
               f"{target}x", ratio >= target, f"{took['all']:.2f} s and {took['one']:.2f} s", "2x")


def cores() -> Iterator[Row]:
    build_calls()
    build_duktape()
    remove("trace")
    run(record_every_call("./calls", 20_000_000, 2, output="trace-two"))
    run(record_every_call("./js", ORDERS, 250, output="trace-one"))
    yield against_one_core("two threads' calls", "trace-two", 1.5)
    yield against_one_core("one large stream", "trace-one", 1.5)
    remove("trace")


def write_functions(count: int) -> Path:
    """A program in which each function calls three others, and is called 20 times."""
    source = WORK / f"functions-{count}.c"
    lines = []
    for number in reversed(range(count)):
        callees = range(3 * number + 1, min(3 * number + 4, count))
        body = "".join(f" module_step_{callee}();" for callee in callees)
        lines.append(f"void module_step_{number}(void) {{{body} }}\n")
    lines.append("int main(void) { for (int i = 0; i < 20; i++) module_step_0(); }\n")
    source.write_text("".join(lines))
    return source


def functions() -> Iterator[Row]:
    counts = 5000, 50000
    build({f"functions-{count}": ["-O0", PLUGIN, write_functions(count)] for count in counts})
    remove("trace")
    for count in counts:
        run(record_every_call(f"./functions-{count}", output=f"trace-{count}"))
    for name in "report", "flame", "html":
        few, many = best_seconds({str(count): [CTRACE, name, f"trace-{count}"]
                                  for count in counts}).values()
        yield Row(f"`{name}` on 50,000 functions against 5,000", f"{many / few:.1f}x", "12x",
                  many / few <= 12, f"{many:.2f} s and {few:.3f} s", "10x")
    remove("trace")


def growth() -> Iterator[Row]:
    build_calls()
    remove("trace")
    for millions in (10, 100):
        run(record_every_call("./calls", millions * 1_000_000, output=f"trace-{millions}"))
    took = best_seconds({size: [CTRACE, "report", f"trace-{size}"] for size in ("10", "100")})
    ratio = took["100"] / took["10"]
    yield Row("`report` on 100 M calls against 10 M: time", f"{ratio:.1f}x", "12x", ratio <= 12)
    # The page's memory rises until its timeline is full, and both traces fill one of this size.
    commands = {"report": [], "slowest": ["leaf"], "html": ["--max-calls=1000"],
                "diff": ["trace-10"]}
    for name, words in commands.items():
        small, large = (peak_bytes([CTRACE, name, *words, f"trace-{size}"]) for size in (10, 100))
        yield Row(f"`{name}` on 100 M calls against 10 M: memory", f"{large / small:.2f}x", "1.5x",
                  large / small <= 1.5)
    remove("trace")
