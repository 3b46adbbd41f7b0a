#!/usr/bin/env python3
"""Packed LTTng recording and reading, against LTTng's own function tracer, on calls.c.

Uses the ctrace in $CTRACE_BUILD. Exits 1 if a target is missed.
"""
import argparse
import shutil
import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "e2e"))
from harness import CTRACE, WORKLOADS, calls_of  # noqa: E402
from lttng_harness import LttngCase  # noqa: E402

PEER = {"LD_PRELOAD": "liblttng-ust-cyg-profile-fast.so.1", "LTTNG_UST_ALLOW_BLOCKING": "1"}


class Bench(LttngCase):
    def seconds(self, *argv, **options):
        start = time.perf_counter()
        self.execute(*argv, **options)
        return time.perf_counter() - start

    def ours(self, mode, calls):
        """Seconds to record, until all is saved; seconds to read; calls lost."""
        recording = self.seconds(CTRACE, "record", f"--lttng={mode}", "./probed", calls,
                                 env={"LTTNG_HOME": str(self.dir / "no daemon")})
        reading = self.seconds(CTRACE, "report")
        lost = calls - calls_of(self.report())["leaf"]
        shutil.rmtree(self.dir / "ctrace.data")
        return recording, reading, lost

    def peer(self, calls):
        """The same, but only until the program ends. Large buffers keep it from waiting."""
        self.session(events="lttng_ust_cyg_profile_fast:*",
                     channel=["--subbuf-size=8M", "--num-subbuf=8", "--blocking-timeout=inf"])
        recording = self.seconds("./instrumented", calls, env=PEER)
        self.lttng("destroy")
        reading = self.seconds("babeltrace2", "--output-format=dummy", "s")
        shutil.rmtree(self.dir / "s")
        return recording, reading, 0

    def measure(self, calls, rounds):
        """By tracer: nanoseconds a call that recording adds and that reading takes; calls lost."""
        source = WORKLOADS / "calls.c"
        self.compile(source, "-O2", output="probed")
        self.compile(source, "-O2", output="plain", probes=False)
        self.compile(source, "-O2", "-finstrument-functions", output="instrumented", probes=False)
        self.start_daemon()
        tracers = {"plain": (lambda n: (self.seconds("./plain", n), 0, 0), calls),
                   "packed": (lambda n: self.ours("packed", n), calls),
                   "events": (lambda n: self.ours("events", n), calls // 50),
                   "peer": (self.peer, calls // 10)}
        runs = {name: [] for name in tracers}
        for _ in range(rounds):
            for name, (run, count) in tracers.items():
                runs[name].append((run(1), run(count)))

        def per_call(name, column):
            """A run of one call gives the cost of starting and stopping."""
            empty, full = (min(run[size][column] for run in runs[name]) for size in (0, 1))
            return (full - empty) * 1e9 / tracers[name][1]

        return {name: (per_call(name, 0) - per_call("plain", 0), per_call(name, 1),
                       sum(full[2] for _, full in runs[name]))
                for name in ["packed", "events", "peer"]}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--calls", type=int, default=50_000_000)
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    bench = Bench()
    bench.setUp()
    try:
        figures = bench.measure(options.calls, options.rounds)
    finally:
        bench.doCleanups()
    for name, (adds, reads, lost) in figures.items():
        label = "cyg-profile-fast" if name == "peer" else f"--lttng={name}"
        print(f"{label:<18} adds {adds:7.1f} ns a call, is read in {reads:7.1f}, loses {lost}")
    (adds, reads, lost), (peer_adds, peer_reads, _) = figures["packed"], figures["peer"]
    verdicts = [("calls lost", lost, "none", lost == 0),
                ("adds, against cyg-profile-fast", f"1/{peer_adds / adds:.1f}", "at most 1/6",
                 6 * adds <= peer_adds),
                ("reads, against babeltrace2 -o dummy", f"{peer_reads / reads:.1f}x",
                 "at least 3x", 3 * reads <= peer_reads)]
    for what, figure, target, holds in verdicts:
        print(f"packed LTTng: {what:<44}{figure:>10}   {target:<14}{'ok' if holds else 'MISSED'}")
    return 0 if all(holds for *_, holds in verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
