"""Bounds the instructions that the probes add to one call, which the machine's load cannot change.

docs/testing.md has the present counts. A call that leaves the fast path exceeds its bound.
"""
import os
import platform
import signal
import statistics
from pathlib import Path

from api_harness import LIBRARY
from harness import BUILD, ROOT, arcs_of, calls_of
from service_harness import SERVICE, Service, ServiceCase
from surroundings import CLOCK_SOURCES

CALLS = 20
PROGRAM = """
    #include <ctrace.h>
    __attribute__((noipa)) void leaf(void) {}
    __attribute__((noipa)) void loop(void)
    {
        for (int i = 0; i < CALLS; i++) {
            __asm__ volatile("int3");
            leaf();
        }
        __asm__ volatile("");
    }
    int main(void)
    {
    #ifdef COLLECT
        if (ctrace_start(CTRACE_FLAG_TIME) != 0)
            return 1;
    #endif
        loop();
        __asm__ volatile("");
    #ifdef COLLECT
        struct ctrace_profile *profile = ctrace_dump();
        return !profile || profile->count != 2 + CALLS;
    #endif
    }
"""


class ProbeCost(ServiceCase):
    def setUp(self):
        super().setUp()
        if platform.machine() != "x86_64" or "CTRACE_PORTABLE:BOOL=ON" in (
                BUILD / "CMakeCache.txt").read_text():
            self.skipTest("the bounds are those of the x86-64 probe")
        if "tsc" not in Path(CLOCK_SOURCES).read_text().split():
            self.skipTest("the fast path needs the cycle counter")
        self.compile(ROOT / "tests/programs/step_counter.c", "-O2", "-D_GNU_SOURCE",
                     output="step_counter", probes=False)
        self.compile(PROGRAM, "-O2", f"-DCALLS={CALLS}", output="plain", probes=False)
        self.compile(PROGRAM, "-O2", f"-DCALLS={CALLS}")

    def assert_adds_at_most(self, bound, run):
        """Takes the median round, since the first calls of a function go through the slow path."""
        plain, probed = (statistics.median(map(int, each.stdout.split()))
                         for each in (self.execute("./step_counter", "./plain"), run))
        self.assertGreater(probed, plain)
        self.assertLessEqual(probed - plain, bound, f"the rounds took {run.stdout.split()}")

    def test_an_unrecorded_call(self):
        self.assert_adds_at_most(5, self.execute("./step_counter", "./prog"))

    def test_a_recorded_call(self):
        self.assert_adds_at_most(220, self.record("./step_counter", "./prog"))
        self.assertEqual(calls_of(self.report())["leaf"], CALLS)

    def test_a_callback(self):
        self.compile(PROGRAM, "-O2", f"-DCALLS={CALLS}", "-fplugin-arg-ctrace-exclude=loop")
        self.assert_adds_at_most(245, self.record("./step_counter", "./prog"))
        self.assertEqual(arcs_of(self.report()), {"main>leaf": CALLS})

    def test_a_counted_call(self):
        counting = {"CTRACE_OUTPUT": str(self.dir / "ctrace.data"), "CTRACE_COUNTING": "all"}
        self.compile(SERVICE, output="service")
        service = Service(self.start("./service", env=counting))
        # Single steps are so slow that every call would take a sample.
        writer = self.stop_helper("write")
        self.assert_adds_at_most(48, self.execute("./step_counter", "./prog", env=counting))
        os.kill(writer, signal.SIGCONT)
        service.finish()
        self.assertEqual(calls_of(self.report())["leaf"], CALLS)

    def test_a_call_that_the_c_api_collects(self):
        self.compile(PROGRAM, "-O2", f"-DCALLS={CALLS}", "-DCOLLECT", *LIBRARY)
        self.assert_adds_at_most(220, self.execute("./step_counter", "./prog"))
