"""Running, blocked and preempted time, and the observer that collects or samples it."""
import json
import os
import shutil
import time

from harness import BUILD, WORKLOADS, Case
from surroundings import needs_perf_events, without_perf_events

NAPPER = """
    #include <errno.h>
    #include <signal.h>
    #include <stdlib.h>
    #include <sys/wait.h>
    #include <time.h>
    #include <unistd.h>
    __attribute__((noipa)) void nap(void) { usleep(200000); }
    __attribute__((noipa)) void spin(void)
    {
        for (clock_t end = clock() + CLOCKS_PER_SEC / 10; clock() < end;)
            continue;
    }
    int main(int argc, char **argv)
    {
        sigset_t pending;
        sigpending(&pending);
        if (sigismember(&pending, SIGCHLD) || waitpid(-1, NULL, WNOHANG | __WALL) != -1)
            return 1;
        if (argc > 1 && fork() == 0)
            execl(argv[0], argv[0], NULL);
        nap();
        spin();
        wait(NULL);
    }
"""

PARTS = "running_ns", "blocked_ns", "preempted_ns"


class Functions(Case):
    def functions(self, *arguments):
        return {function["name"]: function for function in self.report(*arguments)["functions"]}

    def run_alone(self, options, *arguments):
        self.execute("./prog", *arguments,
                     env={"CTRACE_OUTPUT": "ctrace.data", "CTRACE_OPTIONS": options,
                          "CTRACE_RUNTIME": str(BUILD / "libctrace.so.1")})


class SplitTest(Functions):
    def setUp(self):
        super().setUp()
        needs_perf_events(self)

    def assert_parts_add_up(self, functions):
        for name, function in functions.items():
            self.assertAlmostEqual(sum(function[part] for part in PARTS), function["self_ns"],
                                   delta=50000, msg=name)

    def test_server(self):
        self.compile(WORKLOADS / "server.c", "-O2")
        self.record("--cpu", "./prog")
        functions = self.functions()
        self.assert_parts_add_up(functions)
        # Waits for a processor are left out, since they grow with the machine's load.
        blocked = {name: each["blocked_ns"] / max(each["self_ns"] - each["preempted_ns"], 1)
                   for name, each in functions.items()}
        self.assertGreater(blocked["call_backend"], 0.5)
        self.assertLess(blocked["mix"], 0.01)
        self.assertGreater(functions["query"]["blocked_ns"], functions["query"]["running_ns"])

    def test_running_time_agrees_with_the_kernels_cpu_time(self):
        # The kernel also counts the time that a switch takes, so these threads seldom switch.
        self.compile("""
            #include <pthread.h>
            #include <time.h>
            #include <unistd.h>
            void *work(void *unused)
            {
                for (clock_t end = clock() + CLOCKS_PER_SEC / 2; clock() < end;)
                    for (volatile int i = 0; i < 10000; i++)
                        continue;
                usleep(200000);
                return unused;
            }
            int main(void)
            {
                pthread_t threads[3];
                for (int i = 0; i < 3; i++)
                    pthread_create(&threads[i], NULL, work, NULL);
                for (int i = 0; i < 3; i++)
                    pthread_join(threads[i], NULL);
            }
        """)
        self.record("--cpu", "./prog")
        raw = self.report("--raw")
        running_ns = sum(function["running_ns"] for function in raw["functions"])
        self.assertAlmostEqual(running_ns / (raw["utime_ns"] + raw["stime_ns"]), 1, delta=0.1)

    def test_children_and_no_launcher(self):
        self.compile(NAPPER)
        self.run_alone("--cpu", "fork")
        functions = self.functions()
        self.assert_parts_add_up(functions)
        self.assertEqual(functions["nap"]["calls"], 2)
        self.assertGreater(functions["nap"]["blocked_ns"], 390e6)
        self.assertGreater(functions["spin"]["running_ns"], 180e6)
        self.assertEqual(len(list(self.dir.glob("ctrace.data/*/.switches-*"))), 1)

    def test_rivals_preempt_and_a_range_cuts(self):
        self.compile(NAPPER)
        self.record("--cpu", "taskset", "-c", min(os.sched_getaffinity(0)), "./prog", "fork")
        self.assertGreater(self.functions()["spin"]["preempted_ns"], 50e6)
        # Load delays both ends of a nap, so the range is around the middle of the one seen.
        events = json.loads(self.ctrace("export", "--raw").stdout)["traceEvents"]
        seen = min((event for event in events if event["name"] == "nap"), key=lambda e: e["dur"])
        middle_us = round(seen["ts"] + seen["dur"] / 2)
        nap = self.functions(f"--range={middle_us - 25000}us~{middle_us + 25000}us",
                             f"--tid={seen['tid']}")["nap"]
        self.assertGreater(nap["self_ns"], 49e6)
        self.assertAlmostEqual(nap["blocked_ns"] / nap["self_ns"], 1, delta=0.02)

    def test_damage_shows(self):
        self.compile(NAPPER)
        self.record("--cpu", "./prog")
        switches, = self.dir.glob("ctrace.data/*/.switches-*")
        os.truncate(switches, 60)
        self.assertIn("neither running", self.ctrace("report").stderr)
        switches.unlink()
        self.assertIn("no context switches", self.ctrace("report").stderr)

    def test_lost_switches_show(self):
        self.compile("""
            #include <signal.h>
            #include <stdio.h>
            #include <stdlib.h>
            #include <unistd.h>
            __attribute__((noipa)) void nap(void) { usleep(200000); }
            __attribute__((noipa)) void bounce(void)
            {
                int there[2], back[2];
                char byte = 0;
                pipe(there), pipe(back);
                int child = fork();
                for (int i = 0; i < 15000; i++)
                    if (child)
                        write(there[1], &byte, 1), read(back[0], &byte, 1);
                    else
                        read(there[0], &byte, 1), write(back[1], &byte, 1);
                if (!child)
                    _exit(0);
            }
            int main(int argc, char **argv)
            {
                int observer = 0;
                fscanf(popen(argv[1], "r"), "%d", &observer);
                if (observer <= 0)
                    return 1;
                kill(observer, SIGSTOP);
                bounce();
                kill(observer, SIGCONT);
                usleep(300000);
                nap();
            }
        """, "-w")
        finder = f"grep -las 'collec[t].{self.dir}/ctrace.data/' /proc/[0-9]*/cmdline | cut -d/ -f3"
        self.record("--cpu", "taskset", "-c", min(os.sched_getaffinity(0)), "./prog", finder)
        self.assertIn("faster than they could be gathered", self.ctrace("report").stderr)
        self.assertGreater(self.functions()["nap"]["blocked_ns"], 195e6)

    def test_cpu_use_agrees_with_perf(self):
        if not shutil.which("perf"):
            self.skipTest("perf is not installed")
        self.compile(NAPPER)
        start_ns = time.monotonic_ns()
        self.record("perf", "stat", "-x,", "-e", "task-clock", "-o", "perf.txt", "sh", "-c",
                    "./prog; ./prog; ./prog; ./prog")
        outer_ns = time.monotonic_ns() - start_ns
        row = (self.dir / "perf.txt").read_text().strip().splitlines()[-1].split(",")
        stat = json.loads(self.ctrace("stat", "--format=json").stdout)
        perf_cpu_ns, perf_cpus_used = float(row[0]) * 1e6, float(row[5])
        cpu_ns = stat["utime_ns"] + stat["stime_ns"]
        # Only ctrace's figures include perf's own start, whose wall time depends on the load.
        self.assertAlmostEqual(cpu_ns / perf_cpu_ns, 1, delta=0.15)
        self.assertGreater(stat["wall_ns"], perf_cpu_ns / (perf_cpus_used + 0.001))
        self.assertLess(stat["wall_ns"], outer_ns)
        self.assertAlmostEqual(stat["cpu_percent"], 100 * cpu_ns / stat["wall_ns"], delta=0.1)


class ObserverTest(Functions):
    def test_a_refusal_comes_before_the_program(self):
        refused = self.execute(*without_perf_events(self), BUILD / "ctrace", "record", "--cpu",
                               "touch", "ran", status=125)
        self.assertIn("seccomp", refused.stderr)
        self.assertFalse((self.dir / "ran").exists())

    def test_sampling_with_no_launcher(self):
        self.compile(NAPPER)
        self.run_alone("--summary", "fork")
        self.assertAlmostEqual(self.functions()["nap"]["self_ns"], 450e6, delta=150e6)

    def test_a_dead_writer_is_not_charged_while_its_child_lives(self):
        self.compile("""
            #include <signal.h>
            #include <unistd.h>
            int main(void)
            {
                usleep(150000);
                if (fork() == 0)
                    usleep(700000), _exit(0);
                raise(SIGKILL);
            }
        """)
        self.record("--summary", "--no-library-calls", "sh", "-c", "./prog | cat")
        main_ns = self.functions()["main"]["self_ns"]
        self.assertGreater(main_ns, 50e6)
        self.assertLess(main_ns, 400e6)
