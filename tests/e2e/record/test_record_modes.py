"""--summary, --last, and the filters of `record`."""
import re
import subprocess
import time
import unittest

from harness import CTRACE, WORKLOADS, Case, arcs_of, calls_of

TREE = """
    #define OPAQUE __attribute__((noipa))
    static volatile int sink;
    OPAQUE void leaf(void) { sink++; }
    OPAQUE void parse(void) { leaf(); leaf(); sink++; }
    OPAQUE void draw(void) { leaf(); sink++; }
    /** @ProfileAlias("serve") */
    OPAQUE void handle(void) { parse(); draw(); }
    int main(void)
    {
        for (int i = 0; i < 1000; i++)
            handle();
        parse();
        return sink == 0;
    }
"""

# Walks through functions at random, so that nearly every call is on a path of its own.
MAZE = """
    #include <stdio.h>
    #include <stdlib.h>
    static unsigned state = 1;
    static long arcs[24][24];
    static void (*rooms[24])(int);
    static inline __attribute__((always_inline)) void go(int from, int left)
    {
        int to = (state = state * 1103515245 + 12345) / 65536 % 24;
        if (left)
            rooms[to](left - 1), arcs[from][to]++;
    }
    #define ROOM(n) void room##n(int left) { go(n, left); }
    #define NAME(n) room##n,
    #define EACH(f) f(0) f(1) f(2) f(3) f(4) f(5) f(6) f(7) f(8) f(9) f(10) f(11) f(12) f(13) \\
                    f(14) f(15) f(16) f(17) f(18) f(19) f(20) f(21) f(22) f(23)
    EACH(ROOM)
    static void (*rooms[24])(int) = { EACH(NAME) };
    int main(int argc, char **argv)
    {
        for (int i = atoi(argv[1]); i; i--)
            room0(20);
        for (int i = 0; i < 24 * 24; i++)
            printf("room%d>room%d %ld\\n", i / 24, i % 24, arcs[i / 24][i % 24]);
    }
"""

# Repeats some stacks and outgrows the table of them, while a timer's handler makes calls too.
INTERRUPTED = """
    #include <signal.h>
    #include <stdio.h>
    #include <sys/time.h>
    #define OPAQUE __attribute__((noipa))
    static long ticks;
    static volatile int sink;
    OPAQUE void leaf(void) { sink++; }
    OPAQUE void relay(void) { leaf(); }
    OPAQUE void jump(void (*to)(void)) { to(); }
    OPAQUE void note(void) { ticks++; }
    OPAQUE void tick(int signal) { note(); sink++; }
    OPAQUE void split(int depth)
    {
        if (depth) { split(depth - 1); split(depth - 1); } else jump(relay);
        sink++;
    }
    int main(void)
    {
        signal(SIGALRM, tick);
        setitimer(ITIMER_REAL, &(struct itimerval){ { 0, 50 }, { 0, 50 } }, NULL);
        for (int i = 0; i < 1 << 18; i++)
            split(3);
        split(21);
        signal(SIGALRM, SIG_IGN);
        printf("%ld", ticks);
    }
"""

FOREVER = """
    #include <stdio.h>
    #define OPAQUE __attribute__((noipa))
    static volatile long sink;
    OPAQUE void leaf(void) { sink++; }
    OPAQUE void batch(void) { for (int i = 0; i < 100; i++) leaf(); }
    OPAQUE void serve(void)
    {
        for (long i = 0;; i++) {
            batch();
            if (i == 20000)
                puts("warm"), fflush(stdout);
        }
    }
    int main(void) { serve(); return 1; }
"""


class Modes(Case):
    def bytes_in(self, name="ctrace.data"):
        return sum(path.stat().st_size for path in (self.dir / name).glob("*/*"))

    def start_forever(self, *options):
        self.compile(FOREVER, "-O2")
        recorder = subprocess.Popen([CTRACE, "record", *options, "./prog"], cwd=self.dir,
                                    stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        self.addCleanup(recorder.stdout.close)
        self.addCleanup(recorder.wait)
        self.addCleanup(recorder.terminate)
        self.assertEqual(recorder.stdout.readline(), b"warm\n")
        return recorder


class Filters(Modes):
    EXPECTED = {
        ("--inside=parse",): {"parse": 1001, "leaf": 2002},
        ("--inside=serve",): {"serve": 1000, "parse": 1000, "draw": 1000, "leaf": 3000},
        ("--inside", "pa*,draw"): {"parse": 1001, "draw": 1000, "leaf": 3002},
        ("--not-inside=parse",): {"main": 1, "serve": 1000, "draw": 1000, "leaf": 1000},
        ("--depth=2",): {"main": 1, "serve": 1000, "parse": 1},
        ("--inside=handle", "--depth=2", "--not-inside=draw"): {"serve": 1000, "parse": 1000},
    }

    def test_they_select_what_the_readers_filters_do(self):
        for level in ("-O0", "-O2"):
            self.compile(TREE, level)
            self.record("-o", "whole", "./prog")
            for options, expected in self.EXPECTED.items():
                read = self.report(*options, "whole")
                for mode in ((), ("--summary",)):
                    with self.subTest(level=level, options=options, mode=mode):
                        self.record(*options, *mode, "./prog")
                        report = self.report()
                        self.assertEqual(calls_of(report), expected)
                        self.assertEqual(arcs_of(report), arcs_of(read))
                        self.assertTrue(report["complete"])

    def test_through_the_environment(self):
        self.compile(TREE, "-O2")
        self.execute("./prog", env={"CTRACE_OUTPUT": "out", "CTRACE_OPTIONS": "--inside 'dr*'"})
        self.assertEqual(calls_of(self.report("out")), {"draw": 1000, "leaf": 1000})
        self.assertIn("--inside", self.ctrace("info", "out").stdout)

    def test_one_that_matches_nothing_is_named(self):
        self.compile(TREE, "-O2")
        self.assertIn("let no call through", self.record("--inside=prase", "./prog").stderr)

    def test_tiny_functions_are_pointed_out(self):
        self.compile(WORKLOADS / "calls.c", "-O2")
        advice = "-fplugin-arg-ctrace-exclude=leaf"
        self.assertIn(f"{advice} leaves them out",
                      self.record("--every-call", "./prog", 1000000).stderr)
        self.assertNotIn(advice, self.record("./prog", 1000000).stderr)
        self.compile(WORKLOADS / "calls.c", "-O2", advice)
        self.assertIn(" 2 calls", self.record("--no-library-calls", "./prog", 1000000).stderr)

    def test_options_that_do_not_combine(self):
        for options in (("--summary", "--last=1M"), ("--last=1M", "--cpu"),
                        ("--summary", "--lttng"), ("--last=1M", "--lttng"),
                        ("--summary", "--lttng-url=net://127.0.0.1"),
                        ("-otrace", "--lttng-url=net://127.0.0.1")):
            with self.subTest(options=options):
                refused = self.record(*options, "touch", "ran", status=125)
                self.assertRegex(refused.stderr, r"^ctrace: --\w+ does not go with --\w+\W.*\n$")
                self.assertEqual(list(self.dir.iterdir()), [])


class Pauses(Modes):
    def test_checking_a_captions_pointer_is_the_recorders_time(self):
        self.compile("""
            #include <sys/mman.h>
            /** @ProfileCaption("#name") */
            __attribute__((noipa)) void greet(const char *name) {}
            int main(void)
            {
                char *page = mmap(0, 1, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
                for (int i = 0; i < 1000; i++)
                    greet(page);
            }
        """, "-O2")
        self.record()
        events = self.execute("babeltrace2", "ctrace.data").stdout.splitlines()
        kinds = [line.split()[2] for line in events]
        after_captions = [kinds[at + 1] for at, kind in enumerate(kinds) if kind == "caption:"]
        self.assertEqual(after_captions, ["pause:"] * 1000)


class Cost(Modes):
    def test_a_busy_thread_measures_it_again_and_records_no_sample(self):
        self.compile(WORKLOADS / "calls.c", "-O2")
        self.record("./prog", 300000)
        self.assertEqual(calls_of(self.report()), {"main": 1, "work": 1, "leaf": 300000})
        if "freq = 1000000000;" in next(self.dir.glob("ctrace.data/*/metadata")).read_text():
            self.skipTest("needs the cycle counter")
        events = self.execute("sh", "-c", "babeltrace2 ctrace.data | grep ' cost: '").stdout
        costs = re.findall(r"inside = (\d+), total = (\d+)", events)
        self.assertTrue(costs)
        for inside, total in costs:
            self.assertIn(int(inside), range(1, int(total) + 1))


class UnusedFunctions(Modes):
    def test_they_are_listed_once_for_all_processes(self):
        self.compile("void unused(void) {}\nint main(void) {}")
        self.record("sh", "-c", "./prog; ./prog; ./prog")
        self.assertIn("unused", self.ctrace("report", "-b", "-p", "-z").stdout)
        self.assertNotIn("unused", self.ctrace("report", "-b", "-p").stdout)
        events = self.execute("babeltrace2", "ctrace.data").stdout
        self.assertEqual(events.count(' name = "unused"'), 1)


class Summary(Modes):
    def test_counts_are_exact_and_times_sampled(self):
        self.compile(WORKLOADS / "server.c", "-O2")
        self.record("-o", "whole", "./prog", 800)
        self.record("--summary", "./prog", 800)
        whole, summary = self.report("whole"), self.report()
        self.assertEqual(calls_of(summary), calls_of(whole))
        self.assertEqual(arcs_of(summary), arcs_of(whole))
        self.assertEqual((summary["times"], summary["complete"]), ("sampled", True))
        self.assertIn("serve;handle;call_backend", self.stacks())
        self.assertIn("summary", self.ctrace("replay", status=2).stderr)
        threads = self.ctrace("info").stdout.count("Thread:")
        self.assertRegex(self.ctrace("html").stdout, rf'"Threads"\W+(value\W+)?{threads}"')

    def test_a_program_that_adopts_orphans_does_not_wait_for_the_sampler(self):
        self.compile("""
            #include <sys/prctl.h>
            #include <unistd.h>
            int main(int argc, char **argv) {
                prctl(PR_SET_CHILD_SUBREAPER, 1);
                return execv(argv[1], argv + 1);
            }""", output="adopt", probes=False)
        self.compile("""
            #include <pthread.h>
            #include <stdlib.h>
            #include <sys/wait.h>
            #include <unistd.h>
            void *reap(void *unused) { usleep(100000); exit(wait(NULL) != -1); }
            int main(void) {
                pthread_t thread;
                pthread_create(&thread, NULL, reap, NULL);
                pthread_exit(NULL);
            }""")
        self.execute("./adopt", "./prog", timeout=20,
                     env={"CTRACE_OUTPUT": "ctrace.data", "CTRACE_OPTIONS": "--summary"})
        self.assertGreater(self.report()["functions"][0]["self_ns"], 50000000)

    def test_a_debugger_can_single_step_through_its_probes(self):
        self.compile("""
            #include <signal.h>
            #include <sys/ptrace.h>
            #include <sys/wait.h>
            #include <unistd.h>
            __attribute__((noipa)) void leaf(void) {}
            int main(void) {
                int status, steps = 0;
                pid_t child = fork();
                for (int i = 0; !child; i++) {
                    if (i == 10)
                        ptrace(PTRACE_TRACEME, 0, 0, 0), raise(SIGSTOP);
                    if (i == 12)
                        _exit(0);
                    leaf();
                }
                while (wait(&status) > 0 && WIFSTOPPED(status) && steps++ < 100000)
                    ptrace(PTRACE_SINGLESTEP, child, 0, 0);
                kill(child, SIGKILL);
                return status != 0;
            }""", "-O1")
        self.record("--summary", "./prog")
        self.assertEqual(calls_of(self.report())["leaf"], 12)

    def test_hostile_paths_stay_bounded_and_exact(self):
        self.compile(MAZE, "-O1")
        printed = self.record("--summary", "./prog", 40000).stdout.splitlines()
        expected = {arc: int(count) for arc, count in map(str.split, printed)}
        self.assertEqual(arcs_of(self.report()), {**expected, "main>room0": 40000})
        size = self.bytes_in()
        self.record("--summary", "./prog", 160000)
        self.assertLess(self.bytes_in(), min(2 * size, 64 << 20))

    def test_signals_and_branching_recursion_lose_nothing(self):
        self.compile(INTERRUPTED, "-O2")
        ticks = int(self.record("--summary", "./prog").stdout)
        arcs = {arc: calls for arc, calls in arcs_of(self.report()).items()
                if not arc.endswith(">tick")}
        leaves, roots = 2**22, 2**18 + 1
        self.assertEqual(arcs, {"main>split": roots, "split>split": 2 * (leaves - roots),
                                "split>jump": leaves, "jump>relay": leaves, "relay>leaf": leaves,
                                "tick>note": ticks})

    def test_it_is_read_while_running_and_after_a_kill(self):
        recorder = self.start_forever("--summary")
        early = calls_of(self.report())
        self.assertGreater(early["leaf"], 2000000)
        program = (self.dir / f"/proc/{recorder.pid}/task/{recorder.pid}/children").read_text()
        for pid in program.split():
            if (self.dir / f"/proc/{pid}/comm").read_text() == "prog\n":
                self.execute("kill", "-KILL", pid)
        self.assertEqual(recorder.wait(), 128 + 9)
        late = calls_of(self.report())
        self.assertGreaterEqual(late["leaf"], early["leaf"])
        self.assertIn(late["batch"] * 100 - late["leaf"], range(101))


class Last(Modes):
    SOUND = {"main", "main;serve", "main;serve;batch", "main;serve;batch;leaf",
             "[incomplete trace]"}

    def test_it_keeps_the_newest_calls_under_their_callers(self):
        self.compile(WORKLOADS / "calls.c", "-O2")
        said = self.record("--last=256K", "./prog", 2000000).stderr
        self.assertIn("INCOMPLETE", said)
        self.assertLessEqual(self.bytes_in(), (256 + 16) << 10)
        report = self.report()
        self.assertFalse(report["complete"])
        self.assertGreater(calls_of(report)["leaf"], 30000)
        self.assertIn("main;work;leaf", self.stacks())
        self.execute("babeltrace2", "-o", "dummy", "ctrace.data")

    def test_it_keeps_what_led_up_to_a_crash(self):
        self.compile("""
            __attribute__((noipa)) void leaf(void) {}
            __attribute__((noipa)) void crash(void) { *(volatile int *)0 = 0; }
            int main(void) { for (int i = 0; i < 100000; i++) leaf(); crash(); }""")
        self.execute("./prog", status=-11,
                     env={"CTRACE_OUTPUT": "ctrace.data", "CTRACE_OPTIONS": "--last 64K"})
        self.assertIn(calls_of(self.report())["leaf"], range(5000, 12000))
        self.assertRegex(self.ctrace("info").stdout, r"stood in crash .*\n +under main")

    def test_a_short_run_is_whole(self):
        self.compile(TREE, "-O2")
        self.record("-o", "whole", "./prog")
        self.record("--last=64K", "./prog")
        report = self.report()
        self.assertTrue(report["complete"])
        self.assertEqual(arcs_of(report), arcs_of(self.report("whole")))

    def test_snapshots_have_sound_stacks(self):
        self.start_forever("--last=1M")
        for number in range(10):
            self.ctrace("snapshot", "-o", f"copy-{number}")
            self.assertLessEqual(set(self.stacks(f"copy-{number}")), self.SOUND)
            self.assertGreater(calls_of(self.report(f"copy-{number}"))["leaf"], 10000)
            time.sleep(0.01)
        self.execute("babeltrace2", "-o", "dummy", "copy-9")

    def test_ended_threads_do_not_add_up(self):
        self.compile("""
            #include <pthread.h>
            __attribute__((noipa)) void leaf(void) {}
            void *work(void *unused) { for (int i = 0; i < 2000; i++) leaf(); return unused; }
            int main(void)
            {
                for (int i = 0; i < 1000; i++) {
                    pthread_t thread;
                    pthread_create(&thread, 0, work, 0);
                    pthread_join(thread, 0);
                }
            }
        """, "-O2")
        self.record("--last=64K", "./prog")
        self.assertLess(self.bytes_in(), 512 << 10)


if __name__ == "__main__":
    unittest.main()
