"""AArch64 programs under qemu-user, whose traces this machine's command reads."""
from emulation import CROSS_GCC, CrossCompiling
from harness import BUILD, Case, arcs_of, calls_of, plugin_args
from runtime.test_cases import run_case

# scripts/test-processors runs all the cases.
CASES = ["exception_unwind", "fibers_carved", "fibers_preempted", "fork_without_handlers",
         "longjmp_untraced", "qsort_comparator", "signal_timer", "tail_from_unprobed"]

COUNTED = """
    __attribute__((noipa)) int leaf(int n) { return n & 1; }
    int main(void)
    {
        int odd = 0;
        for (int i = 0; i < 1000; i++)
            odd += leaf(i);
        return odd != 500;
    }
"""


class Emulated(CrossCompiling, Case):
    def setUp(self):
        super().setUp()
        self.program = self.emulated_program()

    def assert_counted(self):
        report = self.report()
        self.assertTrue(report["complete"])
        self.assertEqual(arcs_of(report), {"main>leaf": 1000})

    def test_cases(self):
        for name in CASES:
            with self.subTest(case=name):
                run_case(name, "O2", gcc=CROSS_GCC)
                run_case(name, "O2", "default+random", gcc=CROSS_GCC)

    def test_short_frequent_calls_are_counted(self):
        self.cross_compile(COUNTED)
        self.record(*self.program, env={"CTRACE_COUNTING": "all"})
        self.assert_counted()
        self.assertEqual([function["timed_calls"] for function in self.report()["functions"]],
                         [0, 0])

    def test_an_emulated_program_cannot_start_the_writer(self):
        self.cross_compile(COUNTED)
        run = self.execute(*self.program, env={"CTRACE_OUTPUT": "ctrace.data"})
        self.assertRegex(run.stderr, r"\Actrace: not recording: cannot start .*ctrace-observer")
        self.assertFalse(self.report()["complete"])

    def test_summary(self):
        self.cross_compile(COUNTED)
        self.record("--summary", *self.program)
        self.assert_counted()

    def test_static_program(self):
        self.cross_compile(COUNTED, "-static", f"-L{BUILD}/aarch64-linux-gnu", "-lctrace")
        self.record(*self.program)
        self.assert_counted()

    def test_static_program_without_the_runtime_says_so(self):
        self.cross_compile(COUNTED, "-static")
        self.assertIn("must be linked with -lctrace",
                      self.execute(*self.program, env={"CTRACE_OUTPUT": "ctrace.data"}).stderr)

    def test_times_are_in_the_units_of_the_commands_clock(self):
        self.cross_compile("""
            #include <stdio.h>
            #include <time.h>
            #include <unistd.h>
            #define NOW(t) (clock_gettime(CLOCK_MONOTONIC, &t), t.tv_sec * 1000000000 + t.tv_nsec)
            __attribute__((noipa)) int nap(void) { return usleep(50000) + 1; }
            int main(void)
            {
                struct timespec t;
                long before = NOW(t);
                nap();
                printf("%ld", NOW(t) - before);
            }
        """)
        around_ns = int(self.record(*self.program).stdout)
        self.assertTrue(49_900_000 <= self.stacks()["main;nap"] <= around_ns * 1.002)

    def test_tail_calls_take_no_stack(self):
        self.cross_compile("""
            #include <stdio.h>
            __attribute__((noipa)) long pong(int n);
            __attribute__((noipa)) long ping(int n)
            {
                return n ? pong(n - 1) : (long)__builtin_dwarf_cfa();
            }
            long (*volatile next)(int) = ping;
            long pong(int n) { return next(n); }
            int main(void) { printf("%ld", ping(0) - ping(1000)); }
        """)
        self.assertEqual(self.record(*self.program).stdout, "0")
        self.assertEqual(calls_of(self.report()), {"main": 1, "ping": 1002, "pong": 1000})

    def test_captions(self):
        self.cross_compile("""
            #include <ctrace.h>
            CTRACE_CAPTION("#name #n #x")
            static inline int greet(const char *name, int n, double x) { return n + x + !name; }
            int main(void) { return greet("world", -3, 2.5) + greet((char *)8, 0, 0); }
        """)
        self.record(*self.program)
        replay = self.replay()
        self.assertIn("world -3 2.5", replay)
        self.assertIn("(unreadable) 0 0", replay)

    def test_instructions_are_refused(self):
        failed = self.cross_compile(COUNTED, *plugin_args("instructions"), status=1)
        self.assertIn("can be counted only on x86-64", failed.stderr)

    def test_other_data_models_get_no_probes(self):
        for flag, need in ("-mbig-endian", "a little-endian"), ("-mabi=ilp32", "64-bit pointers"):
            with self.subTest(flag=flag):
                self.assertIn(f"this file gets no probes: they need {need}",
                              self.cross_compile(COUNTED, flag, "-S").stderr)
                self.assertNotIn("ctrace", (self.dir / "prog").read_text())
