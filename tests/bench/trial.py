"""Runs a program in several ways by turns, so that each try compares runs close in time."""
import collections
import os
import sys
from dataclasses import dataclass
from statistics import median
from typing import Collection

from common import ROOT, TRIES, WORK, Command, build, read_json, record, remove
from perf_profile import Profile, sampled
from programs import GPROF, PLAIN, PROBED, Cost, Program

sys.path.append(str(ROOT / "tests" / "e2e"))
from surroundings import FORBIDDER  # noqa: E402


@dataclass
class Contender:
    launcher: Command
    build: str = PROBED
    title: str = ""  # only those that leave a trace have one


# Those whose times matter most stand nearest to the plain run.
CONTENDERS = {
    "gprof": Contender([], GPROF),
    "perf": Contender(["perf", "record", "-g", "--no-buildid", "--no-bpf-event", "-o", "scratch",
                       "--"], PLAIN),
    "record": Contender(record(), title="default recording"),
    "plain": Contender([], PLAIN),
    "off": Contender([]),
    "summary": Contender(record("--summary"), title="`--summary`"),
    "refused": Contender(["./refuse-perf-events", *record()], title="`perf_event_open` refused"),
    "pinned": Contender(["taskset", "-c", max(os.sched_getaffinity(0)), *record()],
                        title="on one core"),
}
REFERENCE = "reference"  # asks for perf's profile of the plain build


def build_refuser() -> None:
    (WORK / "forbid.c").write_text(FORBIDDER)
    build({"refuse-perf-events": [WORK / "forbid.c", "-DCALL=SYS_perf_event_open",
                                  "-DACTION=SECCOMP_RET_ERRNO | EPERM"]})


class Trial:
    """For each contender and try: the cost, and the functions that `report` lists."""

    def __init__(self, program: Program, contenders: Collection[str]) -> None:
        self.program = program
        self.costs: dict[str, list[Cost]] = collections.defaultdict(list)
        self.functions: dict[str, list[list[dict]]] = collections.defaultdict(list)
        # Taken in each try, since a virtual machine's neighbours change a program's profile.
        self.references = [Profile(), Profile()]
        order = [name for name in CONTENDERS if name in contenders]
        program.build({CONTENDERS[name].build for name in order})
        if "refused" in order:
            build_refuser()
        for _ in range(TRIES):
            for name in order:
                self.run(name)
            for half in self.references if REFERENCE in contenders else []:
                half += sampled(program)
            # A drift in the machine's speed then favours nobody.
            order.reverse()

    def run(self, name: str) -> None:
        contender = CONTENDERS[name]
        cost = self.program.run(contender.launcher, contender.build, self.program.size)
        self.costs[name].append(cost)
        if contender.title:
            self.functions[name].append(read_json("report")["functions"])
        remove("scratch")

    def seconds(self, name: str) -> list[float]:
        return [cost.seconds for cost in self.costs[name]]

    def ratios(self, name: str, against: str = "plain") -> list[float]:
        return [one / other for one, other in zip(self.seconds(name), self.seconds(against))]

    def helper_share(self, name: str) -> float:
        """The helpers' CPU time, as a part of the plain run."""
        return median(cost.helper_seconds / plain
                      for cost, plain in zip(self.costs[name], self.seconds("plain")))
