"""Whether another provider's events stay inside their calls for a minute, in LTTng's traces."""
import sys
from typing import Iterator

from common import ROOT, Row

sys.path.append(str(ROOT / "tests" / "e2e"))
from harness import CTRACE  # noqa: E402
from lttng_harness import LttngCase  # noqa: E402
from other_events import (EVENTS_PER_BURST, INTO_RECORDS_SESSION, begin_session,  # noqa: E402
                          compile_speaker, placed_events)

PAUSE_US = 20000


class Bench(LttngCase):
    def begin(self, kind, is_record, bursts):
        compile_speaker(self)
        speaker = ["./speaker", str(bursts), str(PAUSE_US)]
        if not is_record:
            self.start_daemon()
            begin_session(self, "trace", "ctrace_packed:*" if kind == "packed" else "ctrace:*")
            return self.start(*speaker, env={"CTRACE_LTTNG": "packed" if kind == "packed" else "1"})
        if kind == "packed":
            speaker = ["sh", "-c", f'{INTO_RECORDS_SESSION} && exec "$@"', "sh", *speaker]
        return self.start(CTRACE, "record", "-o", "trace", f"--lttng={kind}", *speaker)

    def placed(self, program, is_record):
        self.assertEqual(program.wait(timeout=600), 0)
        if not is_record:
            self.lttng("destroy")
        return placed_events(self, "trace")


def other_providers(seconds: int = 60) -> Iterator[Row]:
    """The four recordings run side by side, each with a daemon of its own."""
    bursts = seconds * 1_000_000 // PAUSE_US
    benches = {(kind, is_record): Bench() for kind in ("packed", "events")
               for is_record in (False, True)}
    try:
        programs = {}
        for way, bench in benches.items():
            bench.setUp()
            programs[way] = bench.begin(*way, bursts)
        placed = {way: bench.placed(programs[way], way[1]) for way, bench in benches.items()}
    finally:
        for bench in benches.values():
            bench.doCleanups()
    events = bursts * EVENTS_PER_BURST
    for (kind, is_record), readers in placed.items():
        outside = events - len(set.intersection(*readers.values()))
        title = "packed events" if kind == "packed" else "an event for each call"
        yield Row(f"Another provider's events outside their calls in {seconds} s, with {title} "
                  + ("under `record`" if is_record else "in a user's session"),
                  str(outside), "0", outside == 0,
                  f"of {events:,}; " + ", ".join(f"{events - len(numbers)} in {reader}"
                                                 for reader, numbers in readers.items()))
