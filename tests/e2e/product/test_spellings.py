"""Each value of each promised option has its effect, and each command takes each filter."""
import csv
import json
import re

from harness import Case, calls_of, plugin_args
from surroundings import needs_perf_events

# Each function is the first by some order.
PROGRAM = """
    #include <stdlib.h>
    #include <unistd.h>
    #define OPAQUE __attribute__((noipa))
    void *volatile kept;
    OPAQUE void a_first(void) {}
    OPAQUE void often(void) {}
    OPAQUE void churn(void) { free(kept = malloc(1000000)); }
    OPAQUE void leak(void) { kept = malloc(1000); }
    OPAQUE void spin(void) { for (volatile int i = 0; i < 2000000; i++); }
    __attribute__((ctrace_group("waits"), ctrace_caption("#ms ms"), ctrace_alias("nap")))
    OPAQUE void sleep_for(int ms) { usleep(ms * 1000); }
    int main(void)
    {
        for (int i = 0; i < 9; i++)
            often();
        a_first(), churn(), leak(), spin(), sleep_for(500);
    }
"""
HEAVIEST = {"time": "nap", "calls": "often", "allocated": "churn", "leaked": "leak", "net": "leak",
            "peak": "churn", "running": "spin", "blocked": "nap", "instructions": "spin"}


class Spellings(Case):
    def setUp(self):
        super().setUp()
        needs_perf_events(self)
        self.compile(PROGRAM, *plugin_args("instructions"))
        self.record("--memory", "--cpu", "./prog")

    def test_orders(self):
        orders = {"self": "nap", "total": "main", "name": "a_first", "max": "main", "p99": "main"}
        for order, first in {**orders, **HEAVIEST}.items():
            self.assertEqual(self.report(f"--sort={order}")["functions"][0]["name"], first, order)

    def test_weights(self):
        for measure, heaviest in HEAVIEST.items():
            stacks = self.stacks(f"--weight={measure}")
            self.assertEqual(max(stacks, key=stacks.get), f"main;{heaviest}", measure)
            self.assertIn(heaviest, self.ctrace("flame", f"--weight={measure}").stdout)
            self.ctrace("diff", f"--fail-above={measure}:5%", *["ctrace.data"] * 3, "--vs",
                        *["ctrace.data"] * 3)

    def test_breakdowns_in_each_format(self):
        rows = {"function": "often", "group": "waits", "caption": "500 ms", "file": "main.c",
                "line": "main.c:17", "thread": "prog"}
        for by, row in rows.items():
            for kind in ("text", "csv", "json"):
                self.assertIn(row, self.ctrace("report", f"--by={by}", f"--format={kind}").stdout)

    def test_csv_has_the_fields_of_json(self):
        for by in "function", "group", "caption", "file", "line", "thread":
            report = self.report(f"--by={by}")
            table = csv.DictReader(self.ctrace("report", f"--by={by}", "--format=csv").stdout
                                   .splitlines())
            for row, line in zip(report.get("rows") or report["functions"], table, strict=True):
                for field in set(row) - {"groups", "uncertain"}:
                    self.assertEqual(line[field], str(row[field]), (by, field))

    def test_each_gate_can_fail(self):
        self.compile("int main(void) { return 0; }", *plugin_args("instructions"), output="idle")
        self.record("--memory", "--cpu", "-o", "idle.data", "./idle")
        for measure in HEAVIEST:
            self.ctrace("diff", f"--fail-above={measure}:5%", *["idle.data"] * 5, "--vs",
                        *["ctrace.data"] * 5, status=1)

    def test_raw_leaves_the_probes_in(self):
        raw, corrected = ({function["name"]: function["total_ns"]
                           for function in self.report(*options)["functions"]}
                          for options in (["--raw"], []))
        self.assertGreater(raw["main"], corrected["main"])

    def test_forp_has_cpu_times_in_microseconds(self):
        dump, report = json.loads(self.ctrace("export", "--format=forp").stdout), self.report()
        self.assertEqual((dump["utime"], dump["stime"]),
                         (report["utime_ns"] // 1000, report["stime_ns"] // 1000))

    def test_every_command_takes_every_filter(self):
        pid = re.search(r"pid (\d+)", self.replay())[1]
        self.assertEqual(calls_of(self.report("--group=waits")), {"nap": 1})
        for command in ("report", "replay", "flame", "export", "html", "slowest nap", "stat",
                        "info", "diff ctrace.data ctrace.data"):
            self.ctrace(*command.split(), "--inside=main", "--not-inside=often", "--depth=2",
                        "--min-duration=1us", "--group=waits", f"--pid={pid}", f"--tid={pid}",
                        "--range=0s~100s", "--caption=* ms", "--hide=spin", "--hide-system",
                        "--hide-file=main.c", "--names=full", "--idle", "--no-pager")
            for nothing in ("--inside=x", "--not-inside=x", "--min-duration=100s", "--group=x",
                            "--pid=0", "--tid=0", "--range=100s~101s", "--hide=x", "--hide-file=x",
                            "--caption=x", "--flow=1"):
                self.ctrace(*command.split(), nothing, status=2)

    def test_fields_of_json(self):
        report = self.report()
        self.assertLessEqual(set("version wall_ns utime_ns stime_ns probe_ns lost_events complete "
                                 "times functions arcs".split()), set(report))
        self.assertLessEqual(set("name file line groups calls self_ns total_ns min_ns p50_ns "
                                 "p99_ns max_ns allocated_bytes freed_bytes leaked_bytes "
                                 "peak_bytes allocations "
                                 "running_ns blocked_ns preempted_ns instructions".split()),
                             set(report["functions"][0]))
        self.assertLessEqual({"caller", "callee", "calls", "total_ns"}, set(report["arcs"][0]))
        stat = json.loads(self.ctrace("stat", "--format=json", "--k", "2").stdout)
        self.assertLessEqual({"cpu_percent", "instructions", "cpi", "mips", "required_mhz"},
                             set(stat))
        self.assertAlmostEqual(stat["required_mhz"], stat["mips"] / 2, places=4)


class OtherSpellings(Case):
    def test_filters_select_processes_threads_and_long_calls(self):
        self.compile("""
            #include <pthread.h>
            #include <stdio.h>
            #include <sys/wait.h>
            #include <unistd.h>
            void in_child(void) { printf("%d\\n", getpid()); }
            void *in_thread(void *unused) { printf("%d\\n", gettid()); return unused; }
            void lasting(void) { usleep(600000); }
            int main(void) {
                pthread_t thread;
                if (!fork())
                    return in_child(), 0;
                wait(NULL);
                pthread_create(&thread, NULL, in_thread, NULL);
                pthread_join(thread, NULL);
                lasting();
            }""", "-D_GNU_SOURCE")
        pid, tid = self.record().stdout.split()
        self.assertEqual(calls_of(self.report("--pid", pid)), {"in_child": 1})
        self.assertEqual(calls_of(self.report("--tid", tid)), {"in_thread": 1})
        self.assertEqual(calls_of(self.report("--min-duration=500ms")), {"main": 1, "lasting": 1})

    def test_unchecked_captions_trust_their_pointers(self):
        source = """
            /** @ProfileCaption("#name") */
            void greet(const char *name) {}
            int main(void) { greet((const char *)8); }"""
        self.compile(source)
        self.record()
        self.compile(source, *plugin_args("unchecked-captions"))
        self.record(status=128 + 11)

    def test_a_naked_function_has_no_row(self):
        self.compile("""
            __attribute__((naked)) void bare(void) { __asm__("ret"); }
            int main(void) { bare(); }""")
        self.record()
        self.assertEqual(calls_of(self.report()), {"main": 1})

    def test_a_page_marks_highlighted_functions(self):
        for tag in "@ProfileHighlight", "":
            self.compile(f"/** {tag} */\nint main(void) {{}}")
            self.record()
            self.assertEqual(bool(re.search(r'"highlight": ?true', self.ctrace("html").stdout)),
                             bool(tag))

    def test_an_ambiguous_option_is_called_so(self):
        self.assertIn("could mean", self.ctrace("report", "--min", "1ms", status=2).stderr)

    def test_output_goes_through_a_link_to_a_new_file(self):
        self.compile("int main(void) {}")
        self.record()
        (self.dir / "link").symlink_to("target")
        self.ctrace("report", "-o", "link")
        self.assertIn("main", (self.dir / "target").read_text())

    def test_a_folder_of_traces_is_said_to_be_read_as_one(self):
        self.compile("int main(void) {}")
        for trace in "runs/1", "runs/2":
            self.record("-o", trace, "./prog")
        self.assertIn("read as one run", self.report("runs")["warnings"][0])
        self.assertNotIn("warnings", self.report("runs/1", "runs/2"))

    def test_functions_can_be_timed_without_a_launcher(self):
        self.compile("void named(void) {}\nvoid other(void) {}\n"
                     "int main(void) { for (int i = 0; i < 900000; i++) named(), other(); }")
        for options, is_whole in ("--time named", [True, False]), ("--every-call", [True, True]):
            self.execute("./prog", env={"CTRACE_OUTPUT": options[2:], "CTRACE_OPTIONS": options})
            rows = self.report(options[2:])["functions"]
            timed = {row["name"]: row["timed_calls"] for row in rows}
            self.assertEqual([timed["named"] == 900000, timed["other"] == 900000], is_whole)

    def test_other_libraries_than_libc_have_rows(self):
        self.shows_library_calls = True
        self.compile("""
            #include <zlib.h>
            #include <condition_variable>
            #include <thread>
            int main()
            {
                std::condition_variable ready;
                std::mutex mutex;
                std::unique_lock<std::mutex> lock(mutex);
                std::thread waker([&] { mutex.lock(), mutex.unlock(), ready.notify_one(); });
                ready.wait(lock);
                lock.unlock();
                waker.join();
                return deflate(nullptr, 0) != Z_STREAM_ERROR;
            }""", "-O2", "-lz", name="main.cc")
        self.record()
        rows = [row for row in self.report()["functions"] if row.get("library")]
        self.assertLessEqual({"deflate", "std::condition_variable::wait"},
                             {row["name"].split("(")[0] for row in rows})
