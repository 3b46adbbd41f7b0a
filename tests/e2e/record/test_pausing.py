"""Choosing the moment: --paused, --delay, --duration, `pause`, `resume` and the macros."""
import json
import time

from harness import CTRACE, arcs_of, calls_of
from lttng_harness import LttngCase, side_by_side as load_tests  # noqa: F401
from service_harness import SERVICE, served

MODES = ([], ["--every-call"], ["--summary"], ["--last=1M"], ["--memory"], ["--depth=9"],
         ["--min-duration=1ms"], ["--lttng=packed"], ["--lttng=events"])
MACROS = """
    #include <ctrace.h>
    #include <sys/wait.h>
    #include <unistd.h>
    #define TRACED __attribute__((noipa))
    TRACED void step(void) {}
    TRACED void steps(int count) { while (count--) step(); }
    TRACED void resume(void) { CTRACE_RESUME(); }
    TRACED void pause_now(void) { CTRACE_PAUSE(); }
    int main(void)
    {
        steps(1), pause_now(), steps(10), resume(), steps(100), pause_now(), steps(1000);
        if (fork() == 0)
            steps(10000), resume(), steps(20), _exit(0);
        return wait(NULL) < 0;
    }
"""
PHASES = """
    #include <ctrace.h>
    #include <stdlib.h>
    #include <unistd.h>
    #define TRACED __attribute__((noipa))
    static volatile int sum;
    TRACED void nap(void) { CTRACE_RESUME(); usleep(100000); sum++; }
    int main(void)
    {
        void *volatile block = malloc(100);

        CTRACE_PAUSE();
        free(block), usleep(500000), nap();
    }
"""
RELAYED = """
    #include <stdio.h>
    #define TRACED __attribute__((noipa))
    static volatile int sum;
    TRACED void target(void) { for (int i = 0; i < 100; i++) sum++; }
    TRACED void relay(int waits) { if (waits) puts("ready"), fflush(stdout), getchar(); target(); }
    int main(void) { for (int i = 0; i < 3000000; i++) relay(i == 0); }
"""
FIBERS = """
    #include <ctrace.h>
    #include <ucontext.h>
    #define TRACED __attribute__((noipa))
    static ucontext_t scheduler, fibers[2];
    static char stacks[2][1 << 16];
    TRACED void work(void) {}
    TRACED void yield(int id) { swapcontext(&fibers[id], &scheduler); }
    TRACED void step(int id, int turn) { if (turn == 2) CTRACE_RESUME(); work(), yield(id); }
    TRACED void task(int id) { for (int turn = id; turn < 20; turn += 2) step(id, turn); }
    TRACED void run(int id) { swapcontext(&scheduler, &fibers[id]); }
    int main(void)
    {
        for (int id = 0; id < 2; id++) {
            getcontext(&fibers[id]);
            fibers[id].uc_stack = (stack_t){ .ss_sp = stacks[id], .ss_size = sizeof stacks[id] };
            makecontext(&fibers[id], (void (*)(void))task, 1, id);
        }
        for (int turn = 0; turn < 10; turn++)
            run(turn % 2);
    }
"""


class Pausing(LttngCase):
    def check_commands(self, mode, env=None):
        service = self.start_service(CTRACE, "record", "--paused", *mode, env=env)
        for requests, command in (1, "resume"), (20, "pause"), (300, "resume"), (4000, "pause"):
            service.serve(requests)
            self.ctrace(command)
        service.serve(50000)
        self.assertNotIn("INCOMPLETE", service.finish()[1])
        report = self.report()
        self.assertEqual((calls_of(report), report["complete"]), (served(4020), True))
        self.assertEqual(arcs_of(report)["serve>handle"], 4020)
        return report

    def test_the_commands_in_every_mode(self):
        self.compile(SERVICE, "-O2")
        for mode in MODES:
            with self.subTest(mode):
                self.check_commands(mode)

    def test_the_commands_with_counted_calls(self):
        self.compile(SERVICE, "-O2")
        for rule in "all", "random":
            self.check_commands([], {"CTRACE_COUNTING": rule})

    def test_a_trace_says_what_it_covers(self):
        self.compile(SERVICE)
        report = self.check_commands([])
        first, second = report["stretches"]
        times = [first["begin_ns"], first["end_ns"], second["begin_ns"], second["end_ns"]]
        self.assertEqual(times, sorted(set(times)))
        self.assertEqual(self.ctrace("info").stdout.count("Covers:"), 2)
        self.assertIn("recording was on for", report["warnings"][0])
        # serve() waits through the pauses too.
        serve, = (row for row in report["functions"] if row["name"] == "serve")
        self.assertLessEqual(serve["total_ns"], times[1] - times[0] + times[3] - times[2] + 1e6)
        self.execute("babeltrace2", "ctrace.data", "-c", "sink.utils.dummy")

    def test_figures_are_those_of_the_stretches(self):
        self.compile(PHASES)
        self.record("--memory", "./prog")
        self.assertGreater(self.stacks()["main;nap"], 0.099e9)
        report = self.report()
        self.assertIn("upper bounds", " ".join(report["warnings"]))
        figures = json.loads(self.ctrace("stat", "--format=json").stdout)
        self.assertLess(figures["work_ns"], report["wall_ns"] - 0.45e9)

    def test_a_resume_before_a_tail_call_misleads_no_sample(self):
        self.compile(RELAYED, "-O2")
        service = self.start_service(CTRACE, "record", "--paused")
        self.ctrace("resume")
        service.finish()
        stacks = self.stacks()
        self.assertLess(stacks.get("main;target", 0), stacks["main;relay;target"] / 10)

    def test_a_resume_on_a_fiber(self):
        self.compile(FIBERS)
        self.record("--paused", "./prog")
        self.assertEqual(calls_of(self.report())["work"], 8)
        self.assertEqual({path for path in self.stacks() if path.endswith("work")},
                         {"task;step;work", "main;run;task;step;work"})

    def test_the_macros_in_every_mode(self):
        self.compile(MACROS, "-O2")
        for mode in MODES:
            with self.subTest(mode):
                self.record(*mode, "./prog")
                report = self.report()
                self.assertEqual((calls_of(report)["step"], report["complete"]), (121, True))

    def test_the_macros_need_no_recording_and_no_plugin(self):
        for name in "main.c", "main.cc":
            for probes in True, False:
                build = self.compile(MACROS, "-Wall", "-Wextra", name=name, probes=probes)
                self.assertEqual(build.stderr + self.execute("./prog").stderr, "")

    def test_delay_and_duration(self):
        self.compile(SERVICE)
        service = self.start_service(CTRACE, "record", "--delay=1s", "--duration=500ms")
        requests = 0
        deadline = time.monotonic() + 2.5
        while time.monotonic() < deadline:
            service.serve(1)
            requests += 1
            time.sleep(0.005)
        self.assertIn("is over", self.ctrace("resume", status=2).stderr)
        self.assertEqual(service.finish()[0], 0)
        report = self.report()
        stretch, = report["stretches"]
        self.assertGreater(stretch["begin_ns"], 0.5e9)
        self.assertGreaterEqual(stretch["end_ns"] - stretch["begin_ns"], 0.49e9)
        self.assertIn(calls_of(report)["handle"], range(1, requests * 2 // 3))
        self.assertTrue(report["complete"])

    def test_a_recording_by_variables(self):
        self.compile(SERVICE)
        service = self.start_service(env={"CTRACE_OUTPUT": "t", "CTRACE_OPTIONS": "--paused"})
        service.serve(3)
        self.assertIn("paused all the time", self.ctrace("info", "t").stdout)
        self.ctrace("resume", "t")
        self.ctrace("resume", "t")
        service.serve(4)
        self.assertEqual(calls_of(self.report("t")), served(4))

    def test_what_is_refused(self):
        self.assertIn("cannot use the trace 'ctrace.data'", self.ctrace("pause", status=2).stderr)
        self.compile(SERVICE)
        self.record()
        self.assertIn("nothing is being recorded", self.ctrace("pause", status=2).stderr)
        for options in ["--duration=5"], ["--delay=soon"], ["--paused", "--delay=1s"]:
            self.assertIn(options[0].split("=")[0],
                          self.record(*options, "./prog", status=125).stderr)
