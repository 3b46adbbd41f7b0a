"""The measures `peak` and `allocations`, which must be exact in every kind of trace."""
import csv
import json
import re
import subprocess
import time

from harness import CTRACE, ROOT, Case
from lttng_harness import BABELTRACE, LttngCase

PROLOGUE = """
#include <fcntl.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>
#define CALL __attribute__((noipa))
static void *volatile kept;
CALL void drop(void *block) { free(block); }
"""

# The threads take turns. Read one after another, or each at its own peak, they give other figures.
TURNS = PROLOGUE + """
static sem_t turns[2];
static void *shared;
static void pass(int to) { sem_post(&turns[to]); sem_wait(&turns[!to]); }
CALL void *early(void) { return malloc(5000000); }
CALL void *handed(void) { return malloc(600000); }
CALL void *small(void) { return malloc(100); }
CALL void *grow(void *block) { return realloc(block, 3000000); }
CALL void *table(void) { return calloc(4, 1000000); }
CALL void *late(void) { return malloc(6000000); }
CALL void churn(void) { for (int i = 0; i < ROUNDS; i++) free(kept = malloc(50)); }
CALL void *second(void *unused) {
    sem_wait(&turns[1]);
    drop(shared);
    churn();
    shared = grow(small());
    pass(0);
    drop(shared);
    kept = late();
    sem_post(&turns[0]);
    return unused;
}
int main(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, second, NULL);
    shared = early();
    void *mine = handed();
    churn();
    pass(1);
    drop(table());
    drop(mine);
    pass(1);
    pthread_join(thread, NULL);
}
"""
PEAKS = {"handed": 600000, "grow": 3000000, "table": 4000000}
ONCE = dict.fromkeys(["early", "handed", "small", "grow", "table", "late"], 1)

FAMILY = PROLOGUE + """
CALL void *parents(void) { return malloc(70000); }
CALL void *childs(void) { return malloc(500); }
CALL void *successors(void) { return malloc(3); }
int main(int count, char **words) {
    if (count > 1) {
        drop(successors());
        return 0;
    }
    void *inherited = parents();
    if (!fork()) {
        drop(inherited);
        kept = childs();
        execl(words[0], words[0], "again", NULL);
    }
    wait(NULL);
    drop(inherited);
}
"""

# Whenever it is read, the heap has held one parcel at most.
CONVEYOR = PROLOGUE + """
static sem_t full, empty;
static void *parcel;
CALL void *pack(void) { return malloc(1000); }
CALL void *unpack(void *unused) {
    for (;;) {
        sem_wait(&full);
        drop(parcel);
        sem_post(&empty);
    }
}
CALL void *feed(void *unused) {
    for (int i = 0; i < PARCELS && (i % 1000 || access("stop", F_OK)); i++) {
        parcel = pack();
        sem_post(&full);
        sem_wait(&empty);
        if (i == 50000)
            close(creat("busy", 0600));
    }
    return unused;
}
int main(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, unpack, NULL);
    usleep(20000);
    pthread_create(&thread, NULL, feed, NULL);
    pthread_join(thread, NULL);
}
"""


class Watching:
    options = ()

    def watch(self, source, *flags, options=()):
        self.compile(source, "-O2", *flags)
        self.record("--memory", *self.options, *options, "./prog")

    def amounts(self, key, *arguments):
        """Without main, which has the C library's records of threads."""
        return {row["name"]: row[key] for row in self.report(*arguments)["functions"]
                if row[key] and row["name"] != "main"}

    def stat(self, *arguments):
        return json.loads(self.ctrace("stat", "--format=json", *arguments).stdout)


class Exact(Watching):
    def test_peak_is_of_all_threads_in_order_of_time(self):
        self.watch(TURNS, "-DROUNDS=1000")
        self.assertEqual(self.amounts("peak_bytes"), PEAKS)
        self.assertEqual(self.amounts("allocations"), {**ONCE, "churn": 2000})
        rows, whole = self.report()["functions"], self.stat()
        for key in "peak_bytes", "allocations":
            self.assertEqual(whole[key], sum(row[key] for row in rows))

    def test_each_process_has_a_peak_of_its_own_blocks(self):
        self.watch(FAMILY)
        self.assertEqual(self.amounts("peak_bytes"),
                         {"parents": 70000, "childs": 500, "successors": 3})
        self.assertEqual(self.stat()["peak_bytes"], 70000)
        self.assertRegex(self.ctrace("info").stdout, "Peak sum: +70,503 bytes")


class Growing:
    def test_running_program_and_its_snapshot(self):
        self.compile(CONVEYOR, "-O2", "-DPARCELS=2000000")
        command = [CTRACE, "record", "--memory", *self.options, "./prog"]
        with subprocess.Popen(command, cwd=self.dir, stderr=subprocess.DEVNULL):
            try:
                deadline = time.monotonic() + 30
                while not (self.dir / "busy").exists() and time.monotonic() < deadline:
                    time.sleep(0.01)
                self.assertEqual(self.amounts("peak_bytes"), {"pack": 1000})
                self.ctrace("snapshot", "-o", "copy")
            finally:
                self.write("stop", "")
        for trace in "copy", "ctrace.data":
            self.assertEqual(self.amounts("peak_bytes", trace), {"pack": 1000})


class Files(Exact, Growing, Case):
    def test_many_changes_in_shards(self):
        self.watch(TURNS, "-DROUNDS=150000")
        self.assertEqual(self.amounts("peak_bytes"), PEAKS)
        self.assertEqual(self.amounts("allocations"), {**ONCE, "churn": 300000})
        events = json.loads(self.ctrace("export", "--max-calls=100").stdout)["traceEvents"]
        self.assertEqual(max(event["args"]["bytes"] for event in events if event["ph"] == "C"),
                         self.stat()["peak_bytes"])

    def test_every_output(self):
        self.watch(TURNS, "-DROUNDS=10")
        self.assertEqual(self.stacks("--weight=peak")["second;grow"], 3000000)
        self.assertEqual(self.stacks("--weight=allocations")["main;churn"], 10)
        rows = csv.DictReader(self.ctrace("report", "--format=csv").stdout.splitlines())
        self.assertIn(("table", "4000000", "1"),
                      [(row["name"], row["peak_bytes"], row["allocations"]) for row in rows])
        self.assertIn(3000000, [row["peak_bytes"] for row in self.report("--by=thread")["rows"]])
        self.assertRegex(self.replay(), r"table.*peak 3.81 MiB, allocations 1\)")
        self.assertRegex(self.ctrace("stat").stdout, r"Peak memory.*\nPeak heap +7.25 MiB")
        self.assertRegex(self.ctrace("info").stdout, r"Peak heap: +7,600,\d\d\d bytes in 4 blocks")
        self.assertIn('["Peak heap","7.25 MiB"]', self.ctrace("html").stdout)
        self.assertEqual(self.stat("--inside=second")["peak_bytes"], 3000000)
        self.assertEqual(self.amounts("peak_bytes", "--depth=1"), {"second": 3000000})
        self.assertEqual(self.amounts("peak_bytes", "ctrace.data", "ctrace.data"),
                         {name: 2 * size for name, size in PEAKS.items()})

    def test_report_looks_through_a_wrapper_of_malloc(self):
        self.watch(PROLOGUE + """
            CALL void *wrapper(size_t bytes) { return kept = malloc(bytes); }
            CALL void *add_page(void) { return kept = wrapper(3 << 10); }
            CALL void *cache(void) { return kept = add_page(); }
            CALL void *journal(void) { return kept = wrapper(1 << 10); }
            int main(void) { drop(wrapper(4000)); cache(); journal(); }
            """, "-fno-optimize-sibling-calls")
        lines = self.ctrace("report", "--sort=peak").stdout.splitlines()
        self.assertRegex(lines[0], "^The heap's peak is 4.00 KiB, at ")
        self.assertEqual(lines[3:7], ["  4.00 KiB 100.0%  wrapper",
                                      "  3.00 KiB  75.0%    < add_page < cache < main",
                                      "  1.00 KiB  25.0%    < journal < main", ""])
        self.assertLessEqual(max(map(len, lines)), 100)

    def test_limits_of_diff(self):
        source = PROLOGUE + """
            int main(void) { for (int i = 0; i < BLOCKS; i++) free(kept = malloc(BYTES)); }
            """
        for name, blocks, size in ("old", 10, 100), ("more", 12, 100), ("larger", 10, 120):
            self.watch(source, f"-DBLOCKS={blocks}", f"-DBYTES={size}", options=["-o", name])
        for measure, fails in ("peak", "larger"), ("allocations", "more"):
            for new in "more", "larger":
                self.ctrace("diff", f"--fail-above={measure}:10%", "old", new,
                            status=int(new == fails))

    def test_trace_that_lacks_frees_has_no_peak(self):
        self.watch(TURNS, "-DROUNDS=150000", options=["--last=1M"])
        report = self.ctrace("report", "--format=json")
        self.assertIn("peak is not shown", report.stderr)
        self.assertNotIn("peak_bytes", report.stdout)
        self.assertNotRegex(self.replay("--depth=2"), r"peak \d")
        self.assertIn("incomplete", self.ctrace("flame", "--weight=peak", status=2).stderr)
        self.assertIn("incomplete", self.stat()["missing"]["peak_bytes"])

    def test_pauses(self):
        source = "#include <ctrace.h>" + PROLOGUE + """
            CALL void *make(size_t bytes) { return malloc(bytes); }
            int main(void) {
                void *old = make(100);
                CTRACE_PAUSE();
                drop(old);
                CTRACE_RESUME();
                drop(make(20));
            }
            """
        self.watch(source)
        self.assertIn("paused", self.ctrace("report", "--sort=peak", status=2).stderr)
        self.watch(source, options=["--paused"])
        self.assertEqual(self.amounts("peak_bytes"), {"make": 20})
        self.assertIn("while the recording was on", self.ctrace("report").stderr)

    def test_sinks_count_allocations_and_say_why_they_have_no_peak(self):
        self.watch(TURNS, "-DROUNDS=10")
        sink = [*BABELTRACE, "ctrace.data", "--component=sink.ctrace.flame"]
        self.assertRegex(self.execute(*sink, "--params=weight=allocations").stdout,
                         r"<title>churn\b[^<]*\b10\b")
        refusal = self.execute(*sink, "--params=weight=peak", status=1).stderr
        self.assertIn("two readings", " ".join(refusal.split()))

    def test_released_traces(self):
        traces = ROOT / "tests" / "released" / "0.1.0" / "traces"
        for name in "measures", "lttng-events", "lttng-packed":
            info = self.ctrace("info", traces / name).stdout
            sizes = [int(re.search(rf"{label}: +([\d,]+) bytes", info)[1].replace(",", ""))
                     for label in ("Leaked", "Peak (?:heap|sum)", "Allocated")]
            self.assertTrue(0 < sizes[0] <= sizes[1] <= sizes[2], (name, sizes))
        for measure in "peak", "allocations":
            self.assertIn("a summary from ctrace 0.1",
                          self.ctrace("report", f"--sort={measure}", traces / "summary",
                                      status=2).stderr)


class Summary(Exact, Growing, Case):
    options = ["--summary"]

    def test_peak_spans_batches(self):
        self.watch(TURNS, "-DROUNDS=400000")
        self.assertEqual(self.amounts("peak_bytes"), PEAKS)
        self.assertEqual(self.amounts("allocations"), {**ONCE, "churn": 800000})


class KeepSlow(Exact, Case):
    options = ["--keep-slow", "second:1us"]


class PackedLttng(Exact, LttngCase):
    options = ["--lttng"]


class LttngEvents(Exact, LttngCase):
    options = ["--lttng=events"]
