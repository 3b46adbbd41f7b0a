"""Statically linked programs, which carry the runtime in them."""
from harness import BUILD, calls_of
from lttng_harness import LttngCase

STATIC = ["-static", f"-L{BUILD}", "-lctrace", "-Wl,--fatal-warnings"]
PROGRAM = """
    #include <stdio.h>
    #include <unistd.h>
    void step(void) { usleep(20000); }
    __attribute__((constructor(101))) void first(void) { step(); }
    __attribute__((destructor(101))) void last(void) { step(); }
    int main(void) { step(); return puts("done") < 0; }"""
CALLS = {"first": 1, "main": 1, "last": 1, "step": 3}


class Static(LttngCase):
    def test_without_the_runtime_it_runs_and_says_what_to_do(self):
        for flag in "-static", "-static-pie":
            with self.subTest(flag):
                self.compile(PROGRAM, flag, "-Wl,--fatal-warnings")
                alone, recorded = self.execute("./prog"), self.record()
                self.assertEqual((alone.stdout, alone.stderr), ("done\n", ""))
                self.assertEqual(recorded.stdout, "done\n")
                self.assertIn("a static program must be linked with -lctrace", recorded.stderr)

    def test_each_way_of_recording_sees_the_first_and_the_last_call(self):
        self.compile(PROGRAM, *STATIC)
        for options in [], ["--summary"], ["--last=1M"], ["--cpu"], ["--lttng"]:
            with self.subTest(options):
                self.record(*options, "./prog")
                report = self.report()
                self.assertEqual((calls_of(report), report["complete"]), (CALLS, True))

    def test_it_finds_the_sampler_without_record(self):
        self.compile(PROGRAM, *STATIC)
        run = self.execute("./prog", env={"CTRACE_OUTPUT": "t", "CTRACE_OPTIONS": "--summary"})
        report = self.report("t")
        self.assertEqual((run.stderr, calls_of(report), report["times"]), ("", CALLS, "sampled"))

    def test_what_needs_a_loader_is_refused_in_words(self):
        self.compile(PROGRAM, *STATIC)
        self.assertIn("no bytes were counted in a process that is static",
                      self.record("--memory", "./prog").stderr)
        self.assertEqual(calls_of(self.report()), CALLS)
        self.assertIn("cannot send events to LTTng: this program is static. Try --lttng=packed",
                      self.execute("./prog", env={"CTRACE_LTTNG": "1"}).stderr)

    def test_the_c_api(self):
        self.compile("""
            #include <ctrace.h>
            /** @ProfileCaption("row #1") */
            void find(int row) { (void)row; }
            int main(void)
            {
                ctrace_start(CTRACE_FLAG_CAPTION);
                find(42);
                return ctrace_print(stdout);
            }""", *STATIC)
        self.assertRegex(self.execute("./prog").stdout, r"find.*row 42")

    def test_the_runtimes_own_names_stay_out_of_the_programs_way(self):
        listing = self.execute("nm", "-g", "--defined-only", "-j", BUILD / "libctrace-static.a")
        self.assertIn("ctrace_module_attach", listing.stdout.split())
        self.assertEqual([name for name in listing.stdout.split()
                          if not name.startswith("ctrace_")], [])
