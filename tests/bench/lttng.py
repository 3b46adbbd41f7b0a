"""Packed LTTng recording and reading, against LTTng's own function tracer, on calls.c."""
import shutil
import sys
import time
from typing import Iterator

from common import ROOT, TRIES, Row

sys.path.append(str(ROOT / "tests" / "e2e"))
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
        recording = self.seconds(CTRACE, "record", "--every-call", f"--lttng={mode}", "./probed",
                                 calls, env={"LTTNG_HOME": str(self.dir / "no daemon")})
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

    def measure(self, calls, tries):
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
        for _ in range(tries):
            for name, (run, count) in tracers.items():
                runs[name].append((run(1), run(count)))

        def per_call(name, column):
            """A run of one call gives the cost of starting and stopping."""
            empty, full = (min(run[size][column] for run in runs[name]) for size in (0, 1))
            return (full - empty) * 1e9 / tracers[name][1]

        return {name: (per_call(name, 0) - per_call("plain", 0), per_call(name, 1),
                       sum(full[2] for _, full in runs[name]))
                for name in ["packed", "events", "peer"]}


def packed(calls: int = 50_000_000) -> Iterator[Row]:
    bench = Bench()
    bench.setUp()
    try:
        figures = bench.measure(calls, TRIES)
    finally:
        bench.doCleanups()
    (adds, reads, lost), (peer_adds, peer_reads, _) = figures["packed"], figures["peer"]
    _, event_reads, _ = figures["events"]
    yield Row(f"Packed LTTng loses, of {calls:,} calls", str(lost), "0", lost == 0)
    yield Row("Packed LTTng adds, against `liblttng-ust-cyg-profile-fast`",
              f"1/{peer_adds / adds:.1f}", "1/6", 6 * adds <= peer_adds,
              f"{adds:.0f} ns and {peer_adds:.0f} ns a call", "1/12")
    yield Row("`report` on it, against `babeltrace2 -o dummy` on that tracer's trace",
              f"{peer_reads / reads:.0f}x faster", "3x", 3 * reads <= peer_reads,
              f"{reads:.0f} ns and {peer_reads:.0f} ns a call")
    yield Row("`report` on plain events takes", f"{event_reads:.0f} ns a call", "", None)
