"""Sessions that users run themselves, with the stock lttng command."""
import itertools
import json
import os
import re
import shutil
import signal
import time
from pathlib import Path

from harness import BUILD, ROOT, WORKLOADS, arcs_of, calls_of, plugin_args
from lttng_harness import BABELTRACE, FILTER, LttngCase, side_by_side
from service_harness import SERVICE, descendants, served, wait_until

load_tests = side_by_side

LOSSLESS = ["--subbuf-size=1M", "--num-subbuf=8", "--blocking-timeout=inf"]
BLOCKING = {"LTTNG_UST_ALLOW_BLOCKING": "1"}
PACKED = {"CTRACE_LTTNG": "packed"}
ARCS = {"main>serve", "serve>handle", "handle>parse", "handle>store"}

DAEMON = r"""
    #define _GNU_SOURCE
    #include <stdio.h>
    #include <stdlib.h>
    #include <sys/mman.h>
    #include <sys/prctl.h>
    #include <sys/stat.h>
    #include <sys/wait.h>
    #include <unistd.h>
    #define TRACED __attribute__((noipa))

    TRACED void before(void) {}
    TRACED void after(void) {}
    TRACED void in_worker(void) {}

    TRACED int run_daemon(void)
    {
        int files[32], untouched = 0;
        before();
        CLOSE_ALL;
        for (int i = 0; i < 32; i++)
            files[i] = memfd_create("state", 0);
        for (int i = 0; i < 20000; i++)
            after();
        if (fork() == 0)
            in_worker();
        else
            wait(NULL);
        for (struct stat facts; untouched < 32; untouched++)
            if (fstat(files[untouched], &facts) || facts.st_size)
                break;
        return untouched;
    }

    int main(void)
    {
        int status, untouched = 0;
        printf("first descriptor %d\n", dup(0));
        fflush(stdout);
        prctl(PR_SET_CHILD_SUBREAPER, 1);
        if (fork() == 0)
            exit(daemon(0, 0) ? 0 : run_daemon());
        while (wait(&status) > 0)
            untouched += WEXITSTATUS(status);
        printf("untouched %d\n", untouched);
    }
"""


class Sessions(LttngCase):
    """What holds for events of both kinds."""
    program_env = {}
    events = "ctrace:*"

    def setUp(self):
        super().setUp()
        self.compile(SERVICE)
        self.daemon = self.start_daemon()

    def service(self, **env):
        return self.start_service(env={**self.program_env, **env})

    def begin(self, *arguments, **options):
        self.session(*arguments, events=self.events, **options)

    def serve(self, service, requests):
        service.serve(requests)

    def nestings(self, trace):
        return {f"{outer}>{inner}" for path in self.stacks(trace)
                for outer, inner in itertools.pairwise(path.split(";"))
                if "[lost calls]" not in (outer, inner)}

    def assert_window(self, trace, requests):
        """The trace begins and ends inside serve()."""
        report = self.report(trace)
        self.assertEqual(calls_of(report), served(requests))
        self.assertEqual(arcs_of(report)["serve>handle"], requests)
        self.assertEqual(self.nestings(trace) | {"main>serve"}, ARCS)
        self.assertRegex(self.replay(trace), r"serve.*\[resumed\].*\[unfinished\]")
        self.assertTrue(report["complete"])

    def test_a_whole_run_with_either_kind_of_buffers(self):
        for buffers in ["uid", "pid"]:
            self.begin(buffers, channel=[f"--buffers-{buffers}", "--subbuf-size=256K"])
        service = self.service()
        service.serve(50)
        self.assertEqual(service.finish(), (0, ""))
        self.lttng("destroy", "--all")
        for trace in ["uid", "pid"]:
            report = self.report(trace)
            self.assertEqual(calls_of(report), served(50, whole=True))
            self.assertTrue(report["complete"])
            self.assertRegex(self.replay(trace), "handle.*request 49.*main.c:")
            self.assertEqual(calls_of(self.report(trace, "--group=io")), {"store": 50})
            self.assertIn("./prog", self.ctrace("info", trace).stdout)

    def test_sessions_start_and_stop_in_the_middle(self):
        service = self.start_service(env={"CTRACE_LTTNG": "1", **self.program_env})
        self.serve(service, 3)
        self.begin("long")
        self.serve(service, 5)
        self.begin("short")
        self.serve(service, 7)
        self.lttng("destroy", "short")
        self.serve(service, 11)
        self.lttng("destroy", "long")
        self.serve(service, 13)
        self.assertEqual(service.finish(), (0, ""))
        self.assert_window("long", 23)
        self.assert_window("short", 7)

    def test_a_pause_while_another_session_goes_on_is_a_gap(self):
        self.begin("other")
        self.begin()
        service = self.service()
        self.serve(service, 2)
        self.lttng("stop", "s")
        self.serve(service, 3)
        self.lttng("start", "s")
        self.serve(service, 4)
        service.finish()
        self.lttng("destroy", "--all")
        report = self.report("s")
        self.assertEqual(calls_of(report), served(6, whole=True))
        self.assertFalse(report["complete"])

    def test_each_rotated_chunk_opens_alone(self):
        self.begin()
        service = self.service()
        for requests in [4, 6]:
            self.serve(service, requests)
            self.lttng("rotate")
            time.sleep(0.1)  # after which the thread restates its stack
        service.serve(9)
        service.finish()
        self.lttng("destroy")
        first, second, last = sorted((self.dir / "s" / "archives").iterdir(),
                                     key=lambda chunk: chunk.name[-1])
        self.assertEqual(calls_of(self.report(first)), served(4, whole=True))
        self.assert_window(second, 6)
        self.assertEqual(calls_of(self.report(last)), served(9))
        whole = self.ctrace("report", "--format=json", "s")
        self.assertEqual(calls_of(json.loads(whole.stdout)), served(19, whole=True))
        self.assertEqual(whole.stderr, "")

    def test_clear_leaves_what_came_after(self):
        self.begin()
        service = self.service()
        self.serve(service, 5)
        self.lttng("clear")
        self.serve(service, 8)
        self.lttng("destroy")
        self.assert_window("s", 8)

    def test_a_snapshot_has_the_outer_calls_although_their_entries_are_gone(self):
        self.begin(create=["--snapshot"], channel=["--subbuf-size=128K", "--num-subbuf=8"])
        service = self.service()
        self.serve(service, self.overflowing_requests)
        self.lttng("snapshot", "record")
        calls = calls_of(self.report("s"))
        self.assertTrue(100 < calls["handle"] < self.overflowing_requests, calls)
        self.assertLessEqual(self.nestings("s"), ARCS)
        self.assertIn("main;serve;handle;parse", self.stacks("s"))
        self.assertIn(f"request {self.overflowing_requests - 1}", self.replay("s"))

    def test_discarded_events_show_everywhere_and_join_nothing(self):
        self.begin(channel=["--subbuf-size=64K", "--num-subbuf=2"])
        service = self.service()
        consumer, = [pid for pid, name in descendants(self.daemon.pid).items()
                     if name == "lttng-consumerd"]
        for _ in range(2):
            os.kill(consumer, signal.SIGSTOP)
            self.serve(service, self.overflowing_requests // 2)
            os.kill(consumer, signal.SIGCONT)
            time.sleep(0.05)
            self.serve(service, 10)
        service.finish()
        self.lttng("destroy")
        report = self.report("s")
        self.assertFalse(report["complete"])
        self.assertGreater(report["lost_events"], 0)
        self.assertEqual(self.nestings("s"), ARCS)
        for command in ["report", "replay", "flame", "export", "info"]:
            output = self.ctrace(command, "s")
            self.assertRegex(output.stdout, '(?i)incomplete|"complete": ?false', command)
            self.assertIn("discarded", output.stderr + output.stdout, command)

    def test_a_daemonising_program_loses_nothing_and_keeps_its_descriptors(self):
        for buffers, closing in [("uid", "closefrom(0)"),
                                 ("pid", "for (int fd = 0; fd < 4096; fd++) close(fd)")]:
            self.compile(DAEMON, f"-DCLOSE_ALL={closing}")
            self.begin(buffers, channel=[f"--buffers-{buffers}", *LOSSLESS])
            self.assertEqual(self.execute("./prog", env={**self.program_env, **BLOCKING}).stdout,
                             "first descriptor 3\nuntouched 32\n")
            self.lttng("destroy")
            report = self.report(buffers)
            self.assertEqual(calls_of(report), {"main": 1, "run_daemon": 1, "before": 1,
                                                "after": 20000, "in_worker": 1})
            self.assertEqual(arcs_of(report)["run_daemon>in_worker"], 1)

    def test_other_providers_events_are_instants_inside_their_calls(self):
        self.compile("""
            #include <lttng/tracef.h>
            #include <sys/wait.h>
            #include <unistd.h>
            __attribute__((noipa)) void first(void) {}
            __attribute__((noipa)) void speak(int n) { lttng_ust_tracef("row %d <b>", n); }
            int main(void) { first(); speak(42); first(); if (fork()) wait(NULL); }
        """, "-Wl,--no-as-needed", "-llttng-ust-fork", "-llttng-ust",
                     *plugin_args("include=main,first,speak"))
        for name in ["placed", "bare"]:
            self.begin(name, start=False)
            self.lttng("enable-event", "--userspace", "--channel=calls", "lttng_ust_tracef:*")
            if name == "placed":
                self.lttng("add-context", "--userspace", "--type=vtid")
            self.lttng("start")
        self.execute("./prog", env=self.program_env, timeout=20)
        self.lttng("destroy", "--all")
        self.assertRegex(self.replay("placed"),
                         r"speak.*\n.*lttng_ust_tracef:event.*row 42 <b>.*\n.*first")
        for name in ["placed", "bare"]:
            instant, = [event for event in self.timeline(name) if event["ph"] in "iI"]
            self.assertEqual((instant["name"], instant["args"]),
                             ("lttng_ust_tracef:event", {"msg": "row 42 <b>"}))

    def test_the_program_outlives_its_daemon(self):
        self.begin()
        service = self.service()
        service.serve(10)
        os.killpg(self.daemon.pid, signal.SIGKILL)
        service.serve(20000)
        self.assertEqual(service.finish(), (0, ""))


class Events(Sessions):
    overflowing_requests = 6000

    def test_a_snapshot_too_small_for_the_outer_calls_says_so(self):
        self.begin(create=["--snapshot"], channel=["--subbuf-size=8K", "--num-subbuf=2"])
        # Another processor's buffer would still have the start of the run.
        self.serve(self.start_service("taskset", "-c", min(os.sched_getaffinity(0))), 300)
        self.lttng("snapshot", "record")
        stacks = self.stacks("s")
        self.assertNotIn("Filtered", " ".join(stacks))
        # On a busy machine, the thread may restate its calls just in time.
        self.assertEqual("outer calls may be missing" in " ".join(self.report("s")["warnings"]),
                         "main;serve;handle" not in stacks, stacks)

    def test_filters_keep_or_drop_both_events_of_a_call(self):
        filters = {"function": ('function == "handle" || function == "main"',
                                {"main": 1, "handle": 9}, {"main>handle": 9}),
                   "group": ('groups == "*database*"', {"store": 9}, {}),
                   "file": ('file == "*main.c"', served(9, whole=True), None),
                   "nothing": ('file == "other.c"', None, None)}
        for name, (expression, _, _) in filters.items():
            self.begin(name, rule=["--filter", expression])
        service = self.service()
        service.serve(9)
        service.finish()
        self.lttng("destroy", "--all")
        self.assertIn("has no ctrace events", self.ctrace("report", "nothing", status=2).stderr)
        del filters["nothing"]
        for name, (_, calls, arcs) in filters.items():
            output = self.ctrace("report", "--format=json", name)
            self.assertEqual((calls_of(json.loads(output.stdout)), output.stderr), (calls, ""))
            if arcs is not None:
                self.assertEqual(arcs_of(json.loads(output.stdout)), arcs)
                self.assertIn("Filtered when recorded", " ".join(self.stacks(name)))

    def test_babeltrace_reads_the_promised_fields(self):
        self.session(events="*")
        service = self.service()
        service.serve(1)
        service.finish()
        self.lttng("destroy")
        text = self.execute("babeltrace2", "s").stdout
        self.assertNotIn("ctrace_packed", text)
        pid = service.process.pid
        entry, exit = re.findall(
            rf'function_(?:entry|exit): .*{{ pid = {pid}, tid = {pid}, frame = (0x\w+), '
            r'function = "store", file = "[^"]*main.c", line = 10, groups = "database,io"', text)
        self.assertEqual(entry, exit)
        self.assertGreater(int(entry, 16), 0)
        self.assertRegex(text, r'symbol = "handle", highlight = 1, call_file = "[^"]*main.c", '
                               r'call_line = 24, caption = "request 0"')

    def test_counts_before_inlining_equal_gcovs(self):
        source = self.write("work.c", """
            #include <setjmp.h>
            static jmp_buf top;
            static volatile int sum;
            static inline int twice(int n) { return 2 * n; }
            static int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
            static int digits(int n) { return n < 10 ? 1 : 1 + digits(n / 10); }
            static void bail(int n) { if (n % 3 == 0) longjmp(top, 1); }
            static void attempt(int n) { bail(n); sum += twice(n); }
            int main(void)
            {
                for (volatile int i = 0; i < 50; i++)
                    if (!setjmp(top))
                        attempt(i);
                sum += fibonacci(12) + digits(sum);
            }
        """)
        self.compile(source, "--coverage", probes=False, output="covered")
        self.execute("./covered")
        coverage = json.loads(self.execute("gcov", "-jt", "covered-work.gcda").stdout)
        expected = {function["name"]: function["execution_count"]
                    for function in coverage["files"][0]["functions"]}
        self.assertEqual(len(expected), 6)
        self.compile(source, "-O2", *plugin_args("before-inlining"))
        self.begin()
        self.execute("./prog")
        self.lttng("destroy")
        self.assertEqual(calls_of(self.report("s")), expected)

    def test_file_and_lttng_traces_merge_in_order(self):
        self.compile("""
            #include <time.h>
            /** @ProfileCaption("#1") */
            __attribute__((noipa)) void tick(int n) { __asm__ volatile("" : : "r"(n)); }
            __attribute__((no_instrument_function)) static long now(void)
            {
                struct timespec t;
                clock_gettime(CLOCK_MONOTONIC, &t);
                return t.tv_sec * 1000000000 + t.tv_nsec;
            }
            int main(void)
            {
                for (int i = 0; i < 10000; i++) {
                    tick(i);
                    for (long start = now(); now() - start < 100000;)
                        continue;
                }
            }
        """)
        self.begin(channel=LOSSLESS)
        self.record("-o", "files", "./prog", env=BLOCKING)
        self.lttng("destroy")
        text = self.execute(*BABELTRACE, "files", "s", *FILTER).stdout
        ticks = [int(number) for number in re.findall(r'caption = "(\d+)"', text)]
        self.assertEqual(ticks, [number // 2 for number in range(20000)])

    def test_the_guide_works(self):
        guide = (ROOT / "docs" / "lttng.md").read_text()
        script = "\n".join(re.findall(r"^```sh\n(.*?)^```", guide, re.S | re.M))
        self.write("server.c", (WORKLOADS / "server.c").read_bytes())
        lttng = self.execute("sh", "-c", "command -v lttng").stdout.strip()
        self.write("bin/lttng", f'#!/bin/sh\nexec {" ".join(self.as_user)} {lttng} '
                                '--no-sessiond --group=none "$@"\n').chmod(0o755)
        path = f"{self.dir}/bin:{BUILD}:{os.environ['PATH']}"
        output = self.execute("bash", "-ec", script,
                              env={"PATH": path, "LD_LIBRARY_PATH": str(BUILD)})
        self.assertEqual(calls_of(self.report("all.trace"))["handle"], 100)
        self.assertEqual(calls_of(self.report("database.trace")), {"query": 100})
        self.assertEqual(calls_of(self.report("packed.trace"))["handle"], 100)
        self.assertIn("request 99 from user99", output.stdout)


class Packed(Sessions):
    program_env = PACKED
    events = "ctrace_packed:*"
    overflowing_requests = 200000

    def setUp(self):
        super().setUp()
        self.compile(ROOT / "tests/programs/await_forwarder.c", "-D_GNU_SOURCE", f"-I{ROOT}",
                     output="await_forwarder", probes=False)
        self.env["TMPDIR"] = str(self.dir)

    def serve(self, service, requests):
        """Returns when the forwarder has sent these calls, or found no session for them."""
        service.serve(requests)
        folder, = self.dir.glob("ctrace-*")
        self.execute("./await_forwarder", folder, timeout=60)

    def test_a_killed_program_hides_nothing_and_leaves_nothing(self):
        self.begin()
        temporary = self.dir / "tmp"
        temporary.mkdir()
        service = self.service(TMPDIR=str(temporary))
        self.assertEqual(len(list(Path(f"/proc/{service.process.pid}/task").iterdir())), 1)
        service.serve(7)
        service.process.kill()
        wait_until(lambda: not list(temporary.iterdir()), "the forwarder to clean up")
        self.lttng("destroy")
        self.assertEqual(calls_of(self.report("s")), served(7, whole=True))


class Loading(LttngCase):
    def setUp(self):
        super().setUp()
        self.compile(SERVICE)

    def test_the_daemon_may_start_after_the_program(self):
        # A daemon wakes only the programs of its own user.
        runtime = self.copy_of_ctrace() / "libctrace.so.1"
        service = self.start_service(*self.as_user,
                                     env={"CTRACE_LTTNG": "1", "CTRACE_RUNTIME": str(runtime)})
        service.serve(2)
        self.start_daemon()
        wait_until(lambda: "ctrace:function_entry" in self.lttng("list", "--userspace").stdout,
                   "the program to register")
        self.session()
        service.serve(5)
        self.lttng("destroy")
        self.assertEqual(calls_of(self.report("s")), served(5))

    def test_a_missing_provider_is_named(self):
        runtime = shutil.copy(BUILD / "libctrace.so.1", self.dir)
        run = self.execute("./prog", env={"CTRACE_LTTNG": "1", "CTRACE_RUNTIME": runtime})
        self.assertIn("libctrace-lttng.so.1 is missing", run.stderr)
        self.assertNotIn("packed", run.stderr)

    def test_a_mistyped_setting_is_named(self):
        self.assertIn("must be 0, 1 or packed",
                      self.execute("./prog", env={"CTRACE_LTTNG": "yes"}).stderr)


del Sessions
