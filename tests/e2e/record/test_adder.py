"""The observer that adds up the streams of --summary, and what readers make of the rest."""
import contextlib
import os
import signal
import subprocess
import time
from pathlib import Path

from harness import CTRACE, Case, arcs_of, calls_of
from service_harness import is_running
from surroundings import needs_perf_events

# For each number that it reads, it makes so many thousand calls, and then answers.
WORKER = """
    #include <stdio.h>
    #define OPAQUE __attribute__((noipa))
    static volatile long sink;
    OPAQUE void leaf(void) { sink++; }
    OPAQUE void batch(void) { for (int i = 0; i < 1000; i++) leaf(); }
    int main(void)
    {
        for (int batches; puts("ready"), fflush(stdout), scanf("%d", &batches) == 1;)
            while (batches--)
                batch();
    }
"""

# One thread allocates what another frees. Every thousandth block is kept.
HANDOVER = """
    #include <pthread.h>
    #include <stdlib.h>
    #include <unistd.h>
    #define OPAQUE __attribute__((noipa))
    static int line[2];
    OPAQUE void *make(void) { return malloc(24); }
    OPAQUE void drop(void *block) { free(block); }
    OPAQUE void *consume(void *unused)
    {
        for (void *blocks[500]; read(line[0], blocks, sizeof blocks) > 0;)
            for (int i = 0; i < 500; i++)
                drop(blocks[i]);
        return unused;
    }
    int main(void)
    {
        pthread_t thread;
        if (pipe(line) || pthread_create(&thread, NULL, consume, NULL))
            return 1;
        for (int round = 0; round < 1000; round++) {
            void *blocks[500];
            for (int i = 0; i < 500; i++)
                blocks[i] = make();
            make();
            if (write(line[1], blocks, sizeof blocks) < 0)
                return 1;
        }
        close(line[1]);
        return pthread_join(thread, NULL);
    }
"""

# Two threads hand a byte back and forth for three seconds, while a third sleeps.
SWITCHER = """
    #include <pthread.h>
    #include <time.h>
    #include <unistd.h>
    #define OPAQUE __attribute__((noipa))
    static int there[2], back[2];
    OPAQUE void *nap(void *unused) { usleep(3000000); return unused; }
    OPAQUE void *echo(void *unused)
    {
        for (char byte; read(there[0], &byte, 1) == 1 && write(back[1], &byte, 1) == 1;)
            continue;
        return unused;
    }
    int main(void)
    {
        pthread_t napper, echoer;
        char byte = 0;
        if (pipe(there) || pipe(back))
            return 1;
        pthread_create(&napper, NULL, nap, NULL);
        pthread_create(&echoer, NULL, echo, NULL);
        for (int i = 0; pthread_tryjoin_np(napper, NULL); i++) {
            if (write(there[1], &byte, 1) != 1 || read(back[0], &byte, 1) != 1)
                return 1;
            if (i % 20 == 0)
                usleep(200);
        }
        close(there[1]);
        return pthread_join(echoer, NULL);
    }
"""

ALONE = {"CTRACE_OUTPUT": "ctrace.data", "CTRACE_OPTIONS": "--summary"}


class Adder(Case):
    def start(self, *command, env=None):
        self.compile(WORKER, "-O2")
        self.worker = subprocess.Popen([*command, "./prog"], cwd=self.dir, text=True,
                                       env={**os.environ, **(env or {})}, stdin=subprocess.PIPE,
                                       stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        self.addCleanup(self.worker.__exit__, None, None, None)
        self.worker.stdout.readline()

    def work(self, batches):
        print(batches, file=self.worker.stdin, flush=True)
        self.worker.stdout.readline()

    def adder(self):
        """The pid of the one that works in this test's directory."""
        wanted = f"\0add\0{self.dir.resolve()}/".encode()
        for command_line in Path("/proc").glob("[0-9]*/cmdline"):
            with contextlib.suppress(OSError):
                if wanted in command_line.read_bytes():
                    return int(command_line.parent.name)
        return None

    def disk_bytes(self):
        total = 0
        for path in self.dir.glob("ctrace.data/*/*"):
            with contextlib.suppress(FileNotFoundError):
                total += path.stat().st_blocks * 512
        return total

    def await_that(self, condition):
        deadline = time.monotonic() + 30
        while not condition():
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.01)

    def assert_batches(self, batches, *trace):
        report = self.report(*trace)
        self.assertEqual(arcs_of(report), {"main>batch": batches, "batch>leaf": 1000 * batches})
        self.assertTrue(report["complete"])

    def test_a_run_may_be_far_larger_than_max_size(self):
        self.start(CTRACE, "record", "--summary", "--every-call", "--max-size=32M",
                   "--no-library-calls")
        for _ in range(8):
            self.work(2000)
            self.await_that(lambda: self.disk_bytes() < 6 << 20)
        self.assertIn("16,016,001 calls", self.worker.communicate()[1])
        self.assert_batches(16000)
        self.assertLess(self.disk_bytes(), 64 << 10)

    def test_readers_add_up_what_a_killed_adder_has_left(self):
        for options in [], ["--every-call"]:
            with self.subTest(options):
                self.start(CTRACE, "record", "--summary", *options)
                self.work(3000)
                self.await_that(lambda: list(self.dir.glob("ctrace.data/*/.summary-[0-9]*")))
                adder = self.adder()
                os.kill(adder, signal.SIGKILL)
                self.await_that(lambda: not is_running(adder))
                self.work(2000)
                self.assert_batches(5000)
                self.ctrace("snapshot", "-o", f"copy{len(options)}")
                self.assert_batches(5000, f"copy{len(options)}")
                self.worker.communicate()
                self.assert_batches(5000)
                self.assertLess(self.disk_bytes(), 64 << 10)

    def test_without_record_the_result_is_whole_at_once_and_small_soon(self):
        self.start(env=ALONE)
        self.worker.communicate("3000\n")
        self.execute("cp", "-r", "ctrace.data", "copy")
        self.assert_batches(3000)
        self.assert_batches(3000, "copy")
        self.await_that(lambda: not self.adder())
        self.assert_batches(3000)
        self.assertLess(self.disk_bytes(), 64 << 10)

    def test_a_call_that_hangs_gets_its_time(self):
        self.start(CTRACE, "record", "--summary")
        self.await_that(lambda: self.stacks().get("main", 0) > 300e6)

    def test_many_short_processes_and_threads(self):
        self.compile("""
            #include <pthread.h>
            #include <stdlib.h>
            #include <sys/wait.h>
            #include <unistd.h>
            __attribute__((noipa)) void *work(void *unused) { return unused; }
            int main(void)
            {
                for (int i = 0; i < 500; i++) {
                    pthread_t thread;
                    if (fork() == 0)
                        work(NULL), i % 2 ? exit(0) : _exit(0);
                    pthread_create(&thread, NULL, work, NULL);
                    pthread_join(thread, NULL);
                    wait(NULL);
                }
            }""", "-O2")
        self.record("--summary", "./prog")
        report = self.report()
        self.assertEqual((calls_of(report), report["complete"]), ({"main": 1, "work": 1000}, True))
        self.assertLess(self.disk_bytes(), 500 * 5000)

    def test_leaks_are_exact_across_threads_and_batches(self):
        self.compile(HANDOVER, "-O1")
        self.record("--summary", "--memory", "./prog")
        leaked = self.stacks("--weight=leaked")
        self.assertEqual(leaked["main;make"], 24 * 1000)
        self.assertEqual(self.stacks("--weight=freed")["consume;drop"], 24 * 500 * 1000)
        self.assertLess(self.disk_bytes(), 64 << 10)

    def test_a_busy_program_has_its_whole_cpu_split_in_a_snapshot(self):
        needs_perf_events(self)
        self.start(CTRACE, "record", "--summary", "--cpu")
        print(300000, file=self.worker.stdin, flush=True)
        self.ctrace("snapshot", "-o", "copy")
        report = self.report("copy")
        self.assertNotIn("neither running", str(report.get("warnings")))
        self.assertGreater(sum(row["running_ns"] for row in report["functions"]), 0)

    def test_the_cpu_split_outlasts_the_freeing_of_switches(self):
        needs_perf_events(self)
        self.compile(SWITCHER, "-O1", "-D_GNU_SOURCE")
        self.record("--summary", "--cpu", "--max-size=4M", "./prog")
        report = self.report()
        self.assertEqual((report["complete"], report.get("warnings", [])), (True, []))
        rows = {row["name"]: row for row in report["functions"]}
        for row in rows.values():
            self.assertEqual(row["running_ns"] + row["blocked_ns"] + row["preempted_ns"],
                             row["self_ns"])
            self.assertAlmostEqual(row["self_ns"], 3e9, delta=0.5e9)
        self.assertGreater(rows["nap"]["blocked_ns"], 2.99e9)
        self.assertGreater(rows["echo"]["running_ns"], 10e6)
        self.assertLess(self.disk_bytes(), 64 << 10)
