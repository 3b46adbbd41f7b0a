"""The samples of the kernel's timer, as Babeltrace reads them from the trace."""
import collections
import re

from harness import BUILD, NO_LIBRARY_CALLS, Case, calls_of
from surroundings import needs_perf_events, without_system_call

SECRET = "an-unmistakable-password"
# `fills` spends its time in libc, on a stack that `first` has left full of return addresses.
SOURCE = f"""
    #include <stdio.h>
    #include <stdlib.h>
    #ifndef FILL
    #define FILL strtol("123456789012345678", NULL, 10), strtol("123456789012345678", NULL, 9)
    #endif
    #define OPAQUE __attribute__((noipa))
    #define NO_TAIL_CALL __asm__ volatile("")
    OPAQUE void last(void) {{}}
    OPAQUE void down(int n) {{ n ? down(n - 1) : last(); NO_TAIL_CALL; }}
    OPAQUE void first(void) {{ down(3); NO_TAIL_CALL; }}
    OPAQUE void fills(char *to, long n) {{ FILL; NO_TAIL_CALL; }}
    int main(void)
    {{
        char text[99];
        volatile char secret[32] __attribute__((aligned(8))) = "{SECRET}";

        for (long i = 0; i < 2000000; i++)
            first(), fills(text, i);
    }}
"""


class TimerSamples(Case):
    def events(self, pattern):
        """Babeltrace's lines for the events whose names match. There must be some."""
        return self.execute("sh", "-c", f"babeltrace2 ctrace.data | grep -E ' ({pattern}):'").stdout

    def timer_samples(self):
        """How many each function has."""
        names, samples = {}, collections.Counter()
        for line in self.events("function|timer_sample").splitlines():
            if defined := re.search(r' function: .* id = (\d+),.*? name = "(\w+)"', line):
                names[defined[1]] = defined[2]
            elif found := re.search(r" timer_sample: .* function = (\d+)", line):
                samples[names[found[1]]] += 1
        self.assertIn("fills", names.values())
        return samples

    def timer_states(self):
        return set(re.findall(r"has_timer = (\d)", self.events("sample")))

    def record_counting(self, *command):
        self.record(*command, env={"CTRACE_COUNTING": "all"})

    def record_with_timer(self):
        """On a busy machine a thread may be switched out too often to get one."""
        needs_perf_events(self)
        for _ in range(10):
            self.record_counting("./prog")
            if re.search(r"Timer: +([3-9]\d|[\d,]{3,}) samples", self.ctrace("info").stdout):
                return
        self.fail("there are hardly any timer samples")

    def test_a_librarys_time_goes_to_its_row_or_else_to_its_caller(self):
        for name, *flags in (["strtol"], ["strtol", "-static", f"-L{BUILD}", "-lctrace"],
                             ["fills", NO_LIBRARY_CALLS]):
            with self.subTest(flags):
                self.compile(SOURCE, "-O2", *flags)
                self.record_with_timer()
                samples = self.timer_samples()
                self.assertGreater(samples[name], samples.total() / 2, samples)

    def test_nobody_else_gets_it_if_the_librarys_frames_are_large(self):
        self.compile(SOURCE, "-O2", '-DFILL=sprintf(to, "%ld %ld %ld", n, n, n)')
        self.record_with_timer()
        samples = self.timer_samples()
        others = len(self.events("sample").splitlines())
        # Their own work takes up to a tenth of the time, and sprintf most of the rest.
        self.assertLess(samples["down"] + samples["first"], 0.25 * others, samples)

    def test_nothing_else_of_the_stack_reaches_the_trace(self):
        self.compile(SOURCE.replace("fills(text, i)", "first(), first(), first()"), "-O2")
        self.record_with_timer()
        (counters,) = (self.dir / "ctrace.data").glob("*/.counters-*")
        self.assertNotIn(SECRET[:8].encode(), counters.read_bytes())

    def test_a_thread_of_another_pid_namespace_gets_no_strangers_samples(self):
        inside = ["unshare", "--map-root-user", "--pid", "--fork"]
        if self.execute(*inside, "true", status=None).returncode:
            self.skipTest("needs a PID namespace")
        self.compile(SOURCE, "-O2")
        self.record_counting(*inside, "./prog")
        self.assertEqual(self.timer_states(), {"0"})

    def test_a_thread_that_often_waits_is_spared_the_timer(self):
        self.compile(SOURCE.replace("2000000", "3000"), "-O2", "-DFILL=usleep(1)",
                     "-include", "unistd.h")
        self.record_counting("./prog")
        self.assertEqual(self.timer_states(), {"0"})

    def test_a_sandbox_that_kills_for_the_timer_leaves_the_other_samples(self):
        sandbox = without_system_call(self, "perf_event_open", "SECCOMP_RET_KILL_PROCESS")
        self.compile(SOURCE, "-O2")
        self.execute(*sandbox, "./prog",
                     env={"CTRACE_OUTPUT": "ctrace.data", "CTRACE_COUNTING": "all"})
        report = self.report()
        self.assertEqual((report.get("warnings", []), calls_of(report)["fills"]), ([], 2000000))
        self.assertRegex(self.ctrace("info").stdout, r"by ([1-9]\d\d|\d+,\d+) samples")
        self.assertEqual(self.timer_samples(), {})
