"""The large programs on which the default recording is judged, and how each is built and run."""
import contextlib
import ctypes
import os
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Callable, Iterable, Iterator

from common import DUKTAPE, ORDERS, PLUGIN, WORK, WORKLOADS, Command, build, keep_current, run
from debian_source import debian_source

# The builds of a program, by the ending of the file's name.
PLAIN, PROBED, GPROF = "-plain", "", "-pg"
FLAGS = {PLAIN: [], PROBED: [PLUGIN], GPROF: ["-pg"]}

PR_SET_CHILD_SUBREAPER = 36
HELPER_SECONDS = 30


@dataclass
class Cost:
    seconds: float = 0
    helper_seconds: float = 0  # CPU time beside the program


def children() -> set[int]:
    return {int(pid) for listing in Path("/proc/self/task").glob("*/children")
            for pid in listing.read_text().split()}


@contextlib.contextmanager
def adopting_helpers() -> Iterator[Cost]:
    """ctrace's helpers leave their parent. Adopts them, awaits them and adds their CPU time."""
    prctl = ctypes.CDLL(None).prctl
    cost = Cost()
    daemons = children()
    prctl(PR_SET_CHILD_SUBREAPER, ctypes.c_ulong(1))
    try:
        yield cost
    finally:
        prctl(PR_SET_CHILD_SUBREAPER, ctypes.c_ulong(0))
    deadline = time.monotonic() + HELPER_SECONDS
    while helpers := children() - daemons:
        if time.monotonic() > deadline:
            raise SystemExit(f"a helper still runs {HELPER_SECONDS} s after its program")
        for helper in helpers:
            pid, _, usage = os.wait4(helper, os.WNOHANG)
            if pid:
                cost.helper_seconds += usage.ru_utime + usage.ru_stime
            else:
                time.sleep(0.005)


@dataclass
class Program:
    """A size is the program's last argument, which says how much work it does."""
    title: str
    name: str
    size: int  # for a plain run of a second or more
    size_of_100m_calls: int
    arguments: Command = ()
    sources: Callable[[], Command] = list

    unit = "s"
    is_deterministic = True
    # These functions wait. perf does not sample waiting, so comparisons leave them out.
    waiting = frozenset[str]()

    def build(self, builds: Iterable[str]) -> None:
        sources = self.sources()
        build({self.name + ending: [*FLAGS[ending], *sources] for ending in builds})

    def run(self, launcher: Command, ending: str, size: int) -> Cost:
        """The cost is the wall-clock time, with the launcher's start and end."""
        with adopting_helpers() as cost:
            start = time.perf_counter()
            run([*launcher, f"./{self.name}{ending}", *self.arguments, size])
            cost.seconds = time.perf_counter() - start
        return cost


def sqlite_sources() -> Command:
    tree = debian_source("sqlite3")

    def amalgamate() -> None:
        with tempfile.TemporaryDirectory(dir=WORK) as folder:
            run(["env", "-C", folder, tree / "configure", "--disable-tcl"])
            run(["make", "-C", folder, "sqlite3.c"])
            for name in ("sqlite3.h", "sqlite3.c"):
                Path(folder, name).rename(WORK / name)

    keep_current("sqlite3.c", [tree / "debian" / "changelog"], amalgamate)
    return ["-I.", tree / "test" / "speedtest1.c", WORK / "sqlite3.c", "-lm"]


JS = Program("Duktape", "js", 1100, 480, [ORDERS], lambda: DUKTAPE)
SQLITE = Program("SQLite", "speedtest1", 60, 45, ["--memdb", "--size"], sqlite_sources)
DOCUMENTS = Program("`documents.cc`", "documents", 250, 130, [],
                    lambda: [WORKLOADS / "documents.cc", "-lstdc++"])
