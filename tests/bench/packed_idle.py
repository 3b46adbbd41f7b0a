"""What CTRACE_LTTNG=packed costs while no session listens."""
import sys
import time
from statistics import median
from typing import Iterator

from common import ROOT, TRIES, Row, run
from programs import JS, PROBED

sys.path.append(str(ROOT / "tests" / "e2e"))
from lttng_harness import LttngCase  # noqa: E402


def seconds(variables: dict[str, str]) -> float:
    start = time.perf_counter()
    run(["env", *map("=".join, variables.items()), f"./{JS.name}", *JS.arguments, JS.size])
    return time.perf_counter() - start


def duktape() -> Iterator[Row]:
    """A daemon runs, with a session that is ready but has not been started."""
    JS.build([PROBED])
    daemon = LttngCase()
    daemon.setUp()
    try:
        daemon.start_daemon()
        daemon.session(events="ctrace_packed:*", start=False)
        tries = [[seconds({**daemon.env, "CTRACE_LTTNG": setting}) for setting in ("0", "packed")]
                 for _ in range(TRIES)]
    finally:
        daemon.doCleanups()
    ratios = [idle / off for off, idle in tries]
    ratio = median(ratios)
    yield Row("Duktape with packed events and no session, against the same build unrecorded",
              f"{ratio:.2f}x", "1.05x", ratio <= 1.05,
              f"tries from {min(ratios):.2f}x to {max(ratios):.2f}x; unrecorded takes "
              f"{median(off for off, _ in tries):.2f} s")
