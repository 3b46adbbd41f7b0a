"""Times stay true where clocks jump, and captions where a sandbox refuses system calls."""
import json

from harness import CTRACE, ROOT
from service_harness import SERVICE, ServiceCase
from surroundings import needs_perf_events, without_cycle_counter, without_system_call

NAPS = """
    #include <stdlib.h>
    #include <time.h>
    #include <unistd.h>
    __attribute__((noipa)) void nap(void) { usleep(100000); __asm__ volatile(""); }
    __attribute__((noipa)) void spin(void) { for (long end = clock() + 20000; clock() < end;); }
    int main(void) { for (int i = 0; i < 6; i++) nap(), spin(); return 0; }
"""


class Clocks(ServiceCase):
    def setUp(self):
        super().setUp()
        self.compile(NAPS)

    def time_namespace(self, seconds):
        command = ["unshare", "--map-root-user", "--time", "--fork", f"--monotonic={seconds}",
                   f"--boottime={seconds}"]
        if self.execute(*command, "true", status=None).returncode:
            self.skipTest("time namespaces are not allowed here")
        return command

    def assert_naps(self, runs=1):
        """Loosely, since a busy machine may lengthen them."""
        report = self.report("--raw")
        nap, = [row for row in report["functions"] if row["name"] == "nap"]
        self.assertEqual(nap["calls"], 6 * runs)
        self.assertGreater(nap["min_ns"], 95e6)
        self.assertLess(report["wall_ns"], 60e9)
        self.assertGreater(report["wall_ns"], runs * 0.7e9)

    def test_a_cycle_counter_that_restarts(self):
        self.compile(ROOT / "tests/programs/restart_counter.c", "-D_GNU_SOURCE",
                     output="restart", probes=False)
        self.compile(NAPS, "-fplugin-arg-ctrace-include=nap", output="naps")
        # It makes the recording and its writer, which could not read an emulated counter.
        self.compile(SERVICE)
        env = {"CTRACE_OUTPUT": "ctrace.data", "CTRACE_LTTNG": "0"}
        self.start_service(env=env)
        self.execute("./restart", "sleep", "./naps", env=env)
        self.assert_naps()
        self.execute("./restart", "start", "./naps", env=env)
        self.assert_naps(runs=2)

    def test_record_in_a_time_namespace(self):
        needs_perf_events(self)
        self.execute(*self.time_namespace(100000), CTRACE, "record", "--cpu", "./prog")
        self.assert_naps()
        rows = {row["name"]: row for row in self.report()["functions"]}
        self.assertGreater(rows["spin"]["running_ns"], 100e6)
        self.assertGreater(rows["nap"]["blocked_ns"], 550e6)

    def test_a_child_in_a_time_namespace(self):
        child = " ".join(self.time_namespace(100000))
        for machine in [], without_cycle_counter(self):
            self.execute(*machine, CTRACE, "record", "sh", "-c", f"./prog; {child} ./prog")
            self.assert_naps(runs=2)

    def test_captions_where_process_vm_readv_is_refused(self):
        self.compile("""
            /** @ProfileCaption("#name") */
            __attribute__((noipa)) void greet(const char *name) {}
            int main(void) { greet("bob"); greet((const char *)8); return 0; }
        """)
        for error in "EPERM", "EACCES", "ENOSYS":
            self.record(*without_system_call(self, "process_vm_readv", error), "./prog")
            rows = json.loads(self.ctrace("report", "--by=caption", "--format=json").stdout)["rows"]
            self.assertEqual({row["name"] for row in rows}, {"bob", "(unreadable)"})
