"""--keep-slow and --min-duration, which keep some single calls beside a summary.

A call that sleeps is surely slow, but any other may be preempted and be slow too. So the tests
look for the calls that must be there, and check that the rest have a right to be.
"""
import contextlib
import json
import os
import signal
import subprocess
import time
from pathlib import Path

from harness import CTRACE, Case, arcs_of, calls_of
from surroundings import needs_perf_events

# Each line of input is a command. `r N` serves N quick requests, and `s N` one that sleeps N ms.
# The others serve one request, in which: `m N` calls mix() N times, and sleeps; `h N` waits for the
# helper thread, which then calls mix() N times; `n N` nests N deep; `w 0` waits for the next line.
# `i 0` has the helper work between two requests, and `f N` is `s N` in a child process.
SERVER = """
    #include <ctrace.h>
    #include <pthread.h>
    #include <semaphore.h>
    #include <stdio.h>
    #include <stdlib.h>
    #include <sys/wait.h>
    #include <unistd.h>
    #define OPAQUE __attribute__((noipa))
    static volatile long sink;
    static sem_t asked, done;
    static int job;
    OPAQUE void mix(void) { sink++; }
    OPAQUE void mix_all(int count) { while (count--) mix(); }
    OPAQUE void nap(int ms) { usleep(ms * 1000); }
    OPAQUE void *reserve(void) { return malloc(100); }
    OPAQUE CTRACE_CAPTION("#count rows") void rebuild(int count)
    {
        nap(10);
        for (; count > 0; count -= 100000, usleep(5000))
            mix_all(100000);
        nap(10);
    }
    OPAQUE void tidy(void) { nap(2); }
    OPAQUE void *helper(void *unused)
    {
        for (; !sem_wait(&asked) && job >= 0; sem_post(&done))
            job ? rebuild(job) : tidy();
        return unused;
    }
    OPAQUE void ask(int count) { job = count; sem_post(&asked); sem_wait(&done); }
    OPAQUE void answer(void) { puts("ready"); fflush(stdout); }
    OPAQUE CTRACE_CAPTION("request #id") void handle(int id, char kind, int count)
    {
        mix_all(kind == 'm' ? count : 3);
        if (kind == 's' || kind == 'm') {
            nap(kind == 's' ? count : 20);
            free(reserve());
        } else if (kind == 'h') {
            ask(count);
        } else if (kind == 'n') {
            handle(-1, count > 1 ? 'n' : 's', count > 1 ? count - 1 : 20);
        } else if (kind == 'w') {
            nap(20);
            answer();
            sink += scanf(" %*c %*d");
        }
        sink++;
    }
    OPAQUE void serve(char kind, int count)
    {
        static int id;
        if (kind == 'i') {
            ask(0);
            nap(1);
        } else if (kind == 'f' && !fork()) {
            handle(-2, 's', count);
            _exit(0);
        } else if (kind == 'f') {
            wait(NULL);
        } else {
            for (int i = kind == 'r' ? count : 1; i--;)
                handle(id++, kind, count);
        }
        sink++;
    }
    int main(void)
    {
        pthread_t thread;
        char kind;
        sem_init(&asked, 0, 0);
        sem_init(&done, 0, 0);
        pthread_create(&thread, NULL, helper, NULL);
        for (int count; answer(), scanf(" %c %d", &kind, &count) == 2;)
            serve(kind, count);
        job = -1;
        sem_post(&asked);
        return pthread_join(thread, NULL);
    }
"""

# Its calls of mix() are longer than anything that the correction of times can take from them.
SPINNING = "#include <time.h>\n" + SERVER.replace("mix(void) { sink++; }", """mix(void)
    {
        struct timespec a, b;
        clock_gettime(CLOCK_MONOTONIC, &a);
        do
            clock_gettime(CLOCK_MONOTONIC, &b);
        while ((b.tv_sec - a.tv_sec) * 1000000000 + b.tv_nsec - a.tv_nsec < 2000);
    }""")

SLOW = "--keep-slow=handle:10ms"
MS = 1_000_000


class Keeping(Case):
    def setUp(self):
        super().setUp()
        self.compile(SERVER, "-O2")

    def serve(self, commands, *options):
        with self.write("commands", commands).open() as stdin:
            return self.record(*options, "./prog", stdin=stdin)

    def start(self, *options):
        self.server = subprocess.Popen([CTRACE, "record", *options, "./prog"], cwd=self.dir,
                                       text=True, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                                       stderr=subprocess.PIPE)
        self.addCleanup(self.server.__exit__, None, None, None)
        self.server.stdout.readline()

    def tell(self, *commands):
        for command in commands:
            print(command, file=self.server.stdin, flush=True)
            self.server.stdout.readline()

    def serve_gently(self, commands, *options):
        """Lets the observer keep up, as a small --max-size needs. Returns what `record` says."""
        self.start("--every-call", "--max-size=4M", *options)
        deadline = time.monotonic() + 60
        for command in commands:
            self.tell(command)
            while self.bytes_of("stream-*") > 1_600_000:
                self.assertLess(time.monotonic(), deadline)
                time.sleep(0.01)
        return self.server.communicate()[1]

    def bytes_of(self, names):
        total = 0
        for path in self.dir.glob(f"ctrace.data/*/{names}"):
            with contextlib.suppress(FileNotFoundError):
                total += path.stat().st_blocks * 512
        return total

    def slowest(self, *arguments, function="handle"):
        return json.loads(self.ctrace("slowest", "--format=json", "--top=1000", function,
                                      *arguments).stdout)

    def by_caption(self, *arguments):
        calls = self.slowest(*arguments)["slowest"]
        self.assertEqual(len({call["caption"] for call in calls}), len(calls))
        return {call["caption"]: call for call in calls}

    def rows(self, *arguments):
        return {row["name"]: row for row in self.report(*arguments)["functions"]}

    def slices(self, *arguments):
        events = json.loads(self.ctrace("export", *arguments).stdout)["traceEvents"]
        return [event for event in events if event["ph"] == "X"]

    def refusal(self, *arguments):
        return self.ctrace(*arguments, status=2).stderr

    def kept_files(self):
        return sorted(self.dir.glob("ctrace.data/*/.kept-*"))


class KeepSlow(Keeping):
    def test_slow_calls_are_explained_and_all_are_counted(self):
        self.serve("r 500000 s 30 r 500000 m 5000 r 10", SLOW, "--time=mix,mix_all")
        slowest, calls = self.slowest(), self.by_caption()
        self.assertEqual((slowest["calls"], slowest["complete"]), (1_000_012, True))
        self.assertEqual(slowest["max_ns"], slowest["slowest"][0]["total_ns"])
        self.assertEqual(slowest["kept_calls"], len(calls))
        self.assertGreaterEqual(min(call["elapsed_ns"] for call in calls.values()), 10 * MS)
        asleep = calls["request 500000"]
        self.assertEqual(asleep["callers"], ["serve", "main"])
        self.assertIn(("nap", "only_here"),
                      [(each["function"], each["reason"]) for each in asleep["findings"]])
        self.assertEqual(self.replay("--inside=handle").count(" mix "),
                         5000 + 3 * (self.replay("--inside=handle").count(" handle ") - 1))
        self.assertIn(self.replay().count("[ordinary]"), (2, 3))

        rows = self.rows()
        self.assertEqual((rows["handle"]["calls"], rows["mix"]["calls"]), (1_000_012, 3_005_033))
        for key in "min_ns", "p50_ns", "p99_ns", "max_ns":
            self.assertEqual(rows["handle"][key], slowest[key])
            self.assertNotIn(key, rows["mix_all"])
        self.assertGreaterEqual(rows["handle"]["total_ns"],
                                sum(call["total_ns"] for call in calls.values()))
        self.assertNotIn("max_ns", self.report("--by=file")["rows"][0])
        self.assertIn(f'"max":{slowest["max_ns"]}', self.ctrace("html").stdout)
        self.assertIn("Only the functions that --keep-slow named",
                      self.ctrace("report", "--spread").stdout)
        self.assertLess(self.bytes_of("*"), 1_000_000)

    def test_a_slow_call_is_compared_with_an_ordinary_one(self):
        self.compile(SERVER.replace("mix(void) { sink++; }", "mix(void) { usleep(50); }"), "-O2")
        self.serve("r 100 m 2000", "--keep-slow=handle:100ms")
        (mix,) = [each for each in self.by_caption()["request 100"]["findings"]
                  if each["function"] == "mix"]
        self.assertEqual((mix["calls"], mix["median_calls"]), (2000, 3))
        self.assertIn("compared with an ordinary call of", self.ctrace("slowest", "handle").stdout)

    def test_other_threads_are_kept_only_meanwhile(self):
        # The helper writes enough for several batches while the slow call is open.
        self.serve("i 0 r 10 h 3000000 i 0 r 10", SLOW, "--every-call")
        slow = self.by_caption()["request 10"]
        period = f"--range={slow['begin_ns']}ns~{slow['begin_ns'] + slow['elapsed_ns']}ns"
        (rebuild,) = [each for each in self.slices(period) if each["name"] == "rebuild"]
        self.assertNotEqual(rebuild["tid"], slow["tid"])
        self.assertEqual(rebuild["args"]["caption"], "3000000 rows")
        self.assertGreaterEqual(rebuild["dur"], 20_000)
        tree = self.replay()
        self.assertRegex(tree, r"rebuild .*\[thinned\]")
        self.assertEqual(tree.count(" nap "), 2)
        self.assertNotIn("tidy", tree)
        self.assertRegex(tree, r"main .*\[end not kept\]")
        self.assertIn(f"Recorded with {SLOW}", tree)
        self.assertEqual(calls_of(self.report())["tidy"], 2)

    def test_calls_that_overlap_are_shown_once(self):
        self.serve("h 1 h 1", SLOW, "--keep-slow", "rebuild,nap:5ms")
        names = [each["name"] for each in self.slices()]
        self.assertEqual([names.count(name) for name in ("main", "handle", "rebuild", "nap")],
                         [1, 2, 2, 4])
        self.assertEqual(self.replay().count(" mix "), 200_006)
        self.assertEqual(self.slowest(function="nap")["kept_calls"], 4)

    def test_nested_calls_and_children(self):
        self.serve("r 5 n 3 f 20", SLOW)
        slowest, calls = self.slowest(), self.by_caption()
        self.assertEqual((slowest["calls"], slowest["nested_calls"]), (7, 3))
        self.assertNotIn("request -1", calls)
        self.assertNotEqual(calls["request 5"]["pid"], calls["request -2"]["pid"])
        self.assertEqual(self.slowest(f"--pid={calls['request -2']['pid']}")["calls"], 1)

    def test_a_call_with_too_many_callees_says_so(self):
        self.serve("r 5 m 1500000", SLOW, "--every-call")
        call = self.by_caption()["request 5"]
        self.assertTrue(call["thinned"])
        self.assertIn("nap", [each["function"] for each in call["findings"]])
        self.assertFalse([each for each in call["findings"] if "calls" in each])
        self.assertEqual(calls_of(self.report())["mix"], 1_500_015)

    def test_max_size_drops_the_least_slow(self):
        # Each request is kept, in 70 kB.
        self.compile(SERVER.replace("count : 3)", "count : 8000)"), "-O2")
        said = self.serve_gently(["s 150", *["s 5"] * 30] * 2 + ["s 150"], "--keep-slow=handle:5ms")
        self.assertRegex(said, r"to stay within --max-size, the least slow calls were dropped: \d+")
        slowest, calls = self.slowest(), self.by_caption()
        self.assertEqual((slowest["calls"], slowest["complete"]), (63, True))
        self.assertEqual(slowest["kept_calls"] + slowest["dropped_calls"], 63)
        self.assertLessEqual({"request 0", "request 31", "request 62"}, set(calls))
        self.assertLess(sum(path.stat().st_size for path in self.kept_files()), 2_200_000)

    def test_a_live_trace_and_its_snapshot_have_the_call_under_way(self):
        self.start(SLOW)
        self.tell("s 20", "r 1000000", "s 20", "w 0")
        self.ctrace("snapshot", "-o", "copy")
        for trace in "ctrace.data", "copy":
            calls = self.by_caption(trace)
            self.assertLessEqual({"request 0", "request 1000001"}, set(calls))
            self.assertTrue(calls["request 1000002"]["unfinished"])
            self.assertEqual(self.slowest(trace)["calls"], 1_000_003)
        self.tell("r 0")
        self.server.communicate()
        self.assertNotIn("unfinished", self.by_caption()["request 1000002"])

    def test_calls_are_kept_on_both_sides_of_a_pause(self):
        self.start(SLOW)
        self.tell("s 20", "w 0")
        self.ctrace("pause")
        self.tell("r 0", "s 20")
        self.ctrace("resume")
        self.tell("s 20")
        self.server.communicate()
        calls = self.by_caption()
        self.assertEqual(set(calls), {"request 0", "request 1", "request 3"})
        self.assertTrue(calls["request 1"]["suspended"])
        self.assertEqual(self.slowest()["calls"], 3)

    def test_readers_keep_what_a_killed_observer_has_not(self):
        self.start(SLOW)
        self.tell("s 20")
        deadline = time.monotonic() + 60
        while not self.kept_files() and time.monotonic() < deadline:
            self.tell("r 200000")
        (adder,) = [int(path.name) for path in Path("/proc").glob("[0-9]*")
                    if self.is_our_adder(path)]
        os.kill(adder, signal.SIGKILL)
        self.tell("h 1")
        live = self.by_caption()
        self.assertIn("request 0", live)
        self.assertIn("rebuild", self.replay())
        self.server.communicate()
        self.assertEqual(self.by_caption().keys(), live.keys())

    def is_our_adder(self, process):
        try:
            words = (process / "cmdline").read_bytes().split(b"\0")
        except OSError:
            return False
        return words[1:2] == [b"add"] and words[2].startswith(bytes(self.dir.resolve()))

    def test_bytes_are_those_of_the_call(self):
        self.serve("r 5 s 20", SLOW, "--memory")
        call = self.by_caption()["request 5"]
        self.assertEqual((call["allocated_bytes"], call["freed_bytes"]), (100, 100))

    def test_waiting_is_told_with_cpu(self):
        needs_perf_events(self)
        self.serve("r 5 s 50", SLOW, "--cpu")
        call = self.by_caption()["request 5"]
        self.assertGreater(call["blocked_ns"], 0)
        self.assertLessEqual(call["blocked_ns"], call["total_ns"])

    def test_what_was_not_kept_is_refused(self):
        self.serve("r 5 s 20", SLOW, "--keep-slow=absent:1s")
        for option in "--by=caption", "--by=thread", "--range=0~1s", "--min-duration=1ms":
            self.assertIn("only some single calls", self.refusal("report", option))
        self.assertIn("record with --keep-slow 'nap:TIME'", self.refusal("slowest", "nap"))
        self.assertIn("no function that was called matches 'absent'", self.ctrace("info").stderr)
        for option in "--range=0~", "--raw":
            slowest = self.slowest(option)
            self.assertNotIn("p50_ns", slowest)
            self.assertEqual("calls" in slowest, option == "--raw")
            self.assertIn("request 5", self.by_caption(option))

    def test_a_run_without_slow_calls_has_percentiles(self):
        self.serve("s 20", SLOW)  # its kept file must not keep the trace from being replaced
        self.serve("r 50", "--keep-slow=handle:1000s")
        self.assertRegex(self.ctrace("slowest", "handle").stdout,
                         r"(?s)handle: 50 calls.*median.*None of these calls was slow")

    def test_damage_is_reported(self):
        self.serve("s 20", SLOW)
        (path,) = self.kept_files()
        whole = path.read_bytes()
        for damaged in whole[:-5], whole[:10], whole[:90] + bytes([~whole[90] & 255]) + whole[91:]:
            path.write_bytes(damaged)
            self.assertIn(f"{path.name} is damaged", self.ctrace("replay").stderr)
            self.assertEqual(calls_of(self.report())["handle"], 1)


class MinDuration(Keeping):
    COMMANDS = "r 300000 s 20 r 300000 i 0 h 1"

    def test_short_calls_are_left_out_and_still_count(self):
        self.serve(self.COMMANDS, "--every-call", "-o", "full")
        self.serve(self.COMMANDS, "--every-call", "--min-duration=1500us")
        full, thin = self.report("full"), self.report()
        self.assertEqual((calls_of(thin), arcs_of(thin)), (calls_of(full), arcs_of(full)))
        self.assertTrue(all("p99_ns" in row for row in thin["functions"] if row["calls"]))
        slices = [each for each in self.slices("--raw") if "paused" not in each["name"]]
        self.assertGreaterEqual(min(each["dur"] for each in slices), 1500)
        names = [each["name"] for each in slices]
        self.assertEqual([names.count(name) for name in ("main", "helper", "rebuild", "tidy")],
                         [1, 1, 1, 1])
        tree = self.replay()
        self.assertNotIn("[end not kept]", tree)
        self.assertIn("Shorter calls are shown as part of their callers", tree)
        self.assertEqual(self.slowest(function="main")["slowest"][0]["total_ns"],
                         self.rows()["main"]["max_ns"])
        self.assertEqual(self.slowest()["calls"], 600_002)
        self.assertIn("request 300000", self.by_caption())

    def test_every_long_call_is_kept_across_batches(self):
        self.compile(SPINNING, "-O2")
        self.serve("r 120000", "--every-call", "--min-duration=100ns")
        for function, calls in ("serve", 1), ("handle", 120_000), ("mix", 360_000):
            slowest = self.slowest(function=function)
            self.assertEqual((slowest["calls"], slowest["kept_calls"]), (calls, calls))
            self.assertEqual(slowest["slowest"][0]["total_ns"], slowest["max_ns"])

    def test_max_size_ends_the_calls_but_not_the_sums(self):
        self.compile(SPINNING, "-O2")
        self.serve_gently(["m 20000"] * 15, "--min-duration=100ns", "--no-library-calls")
        self.assertRegex(self.ctrace("replay", "--depth=2").stderr,
                         r"(?s)the last [\d,]+ calls of at least --min-duration.*incomplete")
        report = self.report()
        self.assertEqual((calls_of(report)["mix"], report["complete"]), (300_000, True))

    def test_it_thins_what_keep_slow_keeps(self):
        self.serve("r 5 s 20 i 0", SLOW, "--min-duration=15ms")
        tree = self.replay("--inside=handle,tidy")
        self.assertIn(" nap ", tree)
        self.assertNotIn(" tidy ", tree)
        self.assertEqual({each["reason"] for each in self.by_caption()["request 5"]["findings"]}
                         - {"own_time_or_short_calls"}, {"long_calls"})


class Options(Case):
    def test_wrong_values_and_combinations_are_refused(self):
        for options, reason in {
            "--keep-slow handle": "'handle' is not GLOB:TIME",
            "--keep-slow db::find": "'db::find' is not GLOB:TIME",
            "--keep-slow :1ms": "is not GLOB:TIME",
            "--keep-slow a,:1ms": "a pattern is empty",
            "--keep-slow handle:10": "'10' is not a duration",
            "--min-duration soon": "'soon' is not a duration",
            "--keep-slow f:1ms --last 1M": "--keep-slow does not go with --last: ",
            "--keep-slow f:1ms --lttng": "--keep-slow does not go with --lttng: ",
            "--min-duration 1ms --last 1M": "--min-duration does not go with --last: ",
            "--min-duration 1ms --summary": "--min-duration does not go with --summary: ",
        }.items():
            self.assertIn(reason, self.record(*options.split(), "true", status=125).stderr)

    def test_a_qualified_name_in_the_environment(self):
        self.compile("""
            #include <unistd.h>
            namespace db { __attribute__((noipa)) void find(int us) { if (us) usleep(us); } }
            int main() { for (int i = 0; i < 2000000; i++) db::find(i == 1900000 ? 20000 : 0); }
        """, "-O2", name="main.cc")
        # `record` waits for the observer, so that the trace does not change while it is deleted.
        self.record("--summary", "env", "CTRACE_OPTIONS=--keep-slow 'db::find:20ms'", "./prog")
        slowest = json.loads(self.ctrace("slowest", "--format=json", "db::find").stdout)
        self.assertEqual((slowest["calls"], slowest["timed_calls"]), (2_000_000, 2_000_000))
        self.assertGreaterEqual(slowest["kept_calls"], 1)
