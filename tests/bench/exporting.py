"""How large Perfetto's format is, and whether Perfetto's engine loads millions of calls."""
import re
import sys
import time
from pathlib import Path
from typing import Iterator

from common import (CTRACE, ORDERS, ROOT, WORK, Row, calls_in, peak_bytes, read_json,
                    record_every_call, remove, run)
from recording import build_duktape

sys.path.append(str(ROOT / "tests" / "e2e"))
import perfetto_engine  # noqa: E402

ENOUGH_CALLS = 5_000_000
EXPORT = [CTRACE, "export", "-o", "scratch.pftrace", "scratch"]


def duktape() -> Iterator[Row]:
    if not perfetto_engine.engine_folder():
        raise SystemExit("this benchmark needs scripts/install-perfetto")
    build_duktape()
    run(record_every_call("./js", ORDERS, 2))
    small_peak = peak_bytes(EXPORT)
    remove("scratch")
    run(record_every_call("./js", ORDERS, 20))
    peak = peak_bytes(EXPORT)
    calls = calls_in(read_json("report"))
    size = (WORK / "scratch.pftrace").stat().st_size
    run([CTRACE, "export", "-o", "scratch.pftrace.gz", "scratch"])
    packed = (WORK / "scratch.pftrace.gz").stat().st_size
    yield Row("Perfetto's format, bytes a call", f"{size / calls:.1f}", "30", size / calls <= 30,
              f"{packed / calls:.1f} with gzip", aim="25")
    yield Row("Memory of that export, against a tenth of the work", f"{peak / small_peak:.2f}x",
              "1.5x", peak / small_peak <= 1.5, f"{peak / 1e6:.0f} MB")
    with perfetto_engine.Engine() as engine:
        start = time.perf_counter()
        engine.load(WORK / "scratch.pftrace")
        seconds = time.perf_counter() - start
        (loaded,), = engine.query("select count(*) from slice where name not glob 'recorder *'")
        held, = re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{engine.pid}/status").read_text())
    yield Row("Calls that Perfetto's engine loads", f"{loaded:,} of {calls:,}",
              f"all of {ENOUGH_CALLS:,} or more", loaded == calls >= ENOUGH_CALLS,
              f"{seconds:.0f} s, {int(held) * 1024 / 1e9:.1f} GB")
    remove("scratch")
