"""Every reading command, on a recording in which tiny functions are counted."""
import csv
import io
import json
import re

from harness import Case, arcs_of, calls_of

# `insert` and `mix` are tiny. Request 70 has a slow timed callee under `insert`, request 80 one
# slow call of `insert`, and request 90 very many calls of it.
SOURCE = """
    #include <pthread.h>
    #include <time.h>
    #define OPAQUE __attribute__((noipa)) static
    #define WAIT nanosleep(&(struct timespec){ .tv_nsec = 300000000 }, 0)
    static volatile unsigned long sink;

    /** @ProfileGroup("store") */
    OPAQUE void rehash(void) { WAIT; }
    OPAQUE void mix(long key) { for (int i = 0; i < 100; i++) sink += key; }
    OPAQUE void insert(long key) {
        if (key == 70123456789) rehash();
        if (key == 80123456789) WAIT;
        mix(key);
        sink++;
    }
    OPAQUE void check(void) { sink++; }
    /** @ProfileCaption("request #id") */
    OPAQUE void serve(long id) {
        for (long i = 0; i < (id == 90 ? 5000000 : 10000); i++)
            insert(id * 1000000000 + 123450000 + i);
        for (int i = 0; i < 1000; i++) check();
    }
    OPAQUE void *load(void *unused) {
        for (long i = 0; i < 2000000; i++) insert(i);
        return unused;
    }
    int main(void) {
        pthread_t thread;
        load(0);
        for (long id = 0; id < 100; id++) serve(id);
        pthread_create(&thread, 0, load, 0);
        pthread_join(thread, 0);
    }"""
SERVED, LOADED = 5990000, 2000000
INSERTS = SERVED + 2 * LOADED
CALLS = {"main": 1, "load": 2, "serve": 100, "insert": INSERTS, "mix": INSERTS, "check": 100000,
         "rehash": 1}
WAIT_NS = 300_000_000


class Counted(Case):
    def setUp(self):
        super().setUp()
        self.compile(SOURCE, "-O2")
        self.record()

    def rows(self, *arguments):
        """The report's rows by name, once their times are seen to add up."""
        report = self.report(*arguments)
        rows = report.get("functions") or report["rows"]
        for row in rows:
            self.assertLessEqual(row["self_ns"], row["total_ns"] + 1000, row)
            self.assertLess(row["total_ns"], 2 * report["wall_ns"], row)
        return {row["name"]: row for row in rows}

    def estimated(self, *arguments):
        return {name for name, row in self.rows(*arguments).items() if row.get("calls_estimated")}

    def test_the_report_has_exact_calls_and_says_which_were_timed(self):
        report, rows = self.report(), self.rows()
        self.assertEqual(report["times"], "mixed")
        self.assertEqual(calls_of(report), CALLS)
        self.assertEqual(len(report["arcs"]), 7)
        self.assertEqual(arcs_of(report), {
            "main>load": 1, "main>serve": 100, "load>insert": 2 * LOADED, "serve>insert": SERVED,
            "serve>check": 100000, "insert>mix": INSERTS, "insert>rehash": 1})
        self.assertLess(rows["mix"]["timed_calls"], INSERTS / 4)
        self.assertNotIn("max_ns", rows["mix"])
        self.assertEqual(rows["serve"]["timed_calls"], 100)
        self.assertGreater(rows["serve"]["max_ns"], WAIT_NS)
        self.assertGreater(rows["mix"]["self_ns"], 2 * rows["serve"]["self_ns"])

        table = csv.DictReader(io.StringIO(self.ctrace("report", "--format=csv").stdout))
        mix = next(row for row in table if row["name"] == "mix")
        self.assertEqual([mix["times"], mix["max_ns"], int(mix["timed_calls"])],
                         ["mixed", "", rows["mix"]["timed_calls"]])
        self.assertIn("sampled for counted calls", self.ctrace("report").stdout)
        self.assertRegex(self.ctrace("report", "--sort=p99").stdout,
                         r"(?s)( +-){4}  mix\n.*--time GLOB or --every-call")
        self.assertRegex(self.ctrace("info").stdout, r"Times: +mixed")

    def test_every_breakdown_has_all_the_calls_and_time(self):
        whole_ns = sum(row["self_ns"] for row in self.rows().values())
        for by in "group", "file", "line", "thread":
            with self.subTest(by):
                rows = self.rows(f"--by={by}").values()
                self.assertEqual(sum(row["calls"] for row in rows), sum(CALLS.values()))
                self.assertAlmostEqual(sum(row["self_ns"] for row in rows), whole_ns, delta=1000)
        self.assertEqual(len(self.rows("--by=caption")), 100)
        self.assertIn("counted callees", self.ctrace("report", "--by=caption").stderr)

    def test_stacks_have_the_true_callers(self):
        self.assertEqual(set(self.stacks()), {
            "main", "main;serve", "main;serve;check", "main;serve;insert", "main;serve;insert;mix",
            "main;serve;insert;rehash", "main;load", "main;load;insert", "main;load;insert;mix",
            "load", "load;insert", "load;insert;mix"})
        self.assertGreaterEqual(min(self.stacks().values()), 0)
        self.assertEqual(sum(self.stacks("--weight=calls").values()), sum(CALLS.values()))
        flame = self.ctrace("flame").stdout
        self.assertRegex(flame, r"<title>mix \(.*\ncalls ~")
        self.assertRegex(flame, r"<title>serve \(.*\ncalls 100,")

    def test_filters_mark_just_the_counts_that_they_make_estimates(self):
        self.assertEqual(self.estimated("--inside=serve"), {"mix"})
        self.assertEqual(self.rows("--inside=serve")["insert"]["calls"], SERVED)
        self.assertAlmostEqual(self.rows("--inside=serve")["mix"]["calls"], SERVED,
                               delta=SERVED / 3)
        self.assertRegex(self.ctrace("report", "--inside=serve").stdout, r" ~\d+ .* mix\n")
        self.assertEqual(self.estimated("--inside=serve", "--by=file"), {"main.c"})
        self.assertEqual(self.estimated("--not-inside=load"), {"mix"})
        self.assertEqual(self.estimated("--depth=3"), set())
        self.assertEqual(self.estimated("--inside=insert"), set())
        self.assertEqual(self.estimated("--min-duration=100ms"), {"insert"})

        thread = min(self.rows("--by=thread").values(), key=lambda row: row["calls"])
        self.assertEqual(self.estimated(f"--tid={thread['tid']}"), set())
        self.assertEqual(calls_of(self.report(f"--tid={thread['tid']}")),
                         {"load": 1, "insert": LOADED, "mix": LOADED})

    def test_two_ranges_add_up_to_the_run(self):
        cut = next(call["begin_ns"] for call in self.slowest("serve")["slowest"]
                   if call["caption"] == "request 80")
        before, after = self.rows(f"--range=~{cut}ns"), self.rows(f"--range={cut}ns~")
        self.assertEqual(before["mix"]["calls"] + after["mix"]["calls"], INSERTS)
        self.assertEqual(after["serve"]["calls"], 20)
        self.assertEqual(self.estimated(f"--range={cut}ns~") - {"check"}, {"insert", "mix"})

    def slowest(self, function):
        return json.loads(self.ctrace("slowest", function, "--format=json").stdout)

    def test_slowest_names_counted_callees(self):
        # On a busy machine, gaps may come first.
        findings = {call["caption"]: [each for each in call["findings"] if each["reason"] != "gaps"]
                    for call in self.slowest("serve")["slowest"]}
        for number in 70, 80, 90:
            first = findings[f"request {number}"][0]
            self.assertEqual([first["function"], first["reason"]], ["insert", "counted_calls"])
            self.assertNotIn("calls", first)
        self.assertEqual(findings["request 70"][1]["function"], "rehash")
        self.assertIn("mix", [finding["function"] for finding in findings["request 90"]])

    def test_slowest_lists_the_slow_calls_of_a_counted_function(self):
        report = self.slowest("insert")
        self.assertEqual(report["calls"], INSERTS)
        self.assertNotIn("p50_ns", report)
        self.assertEqual([call.get("counted") for call in report["slowest"][:2]], [True, True])
        self.assertRegex(self.ctrace("slowest", "insert").stdout,
                         r"(?s)--time 'insert'.* 2\. at least \d+ ms( \(.*?\))?  insert")

        self.record("--time=check", "./prog")
        self.assertEqual(self.slowest("check")["timed_calls"], 100000)

    def test_single_calls_show_the_slow_pieces(self):
        tree = self.replay("--min-duration=200ms")
        self.assertRegex(tree, r'"request 70".*\n +>\d+ ms +insert .*\[counted\]\n.* rehash ')
        self.assertRegex(tree, r'"request 80".*\n +>\d+ ms +insert .*\[counted\]\n')
        self.assertRegex(tree, r"# .* calls were only counted.*--every-call")

        timeline = json.loads(self.ctrace("export", "--inside=serve").stdout)
        pieces = [event for event in timeline["traceEvents"] if event["args"].get("counted")]
        self.assertEqual([event["name"] for event in pieces if event["dur"] > 250000],
                         ["insert", "insert"])
        self.assertEqual(timeline["otherData"]["times"], "mixed")
        dump = json.loads(self.ctrace("export", "--format=forp", "--min-duration=200ms").stdout)
        rehash = next(call for call in dump["stack"] if call["function"] == "rehash")
        self.assertTrue(dump["stack"][rehash["parent"]]["counted"])

    def test_diff_and_stat(self):
        self.record("--every-call", "-o", "timed", "./prog")
        self.assertEqual(self.report("timed")["times"], "measured")
        self.assertIn("No function changed", self.ctrace(
            "diff", "timed", "ctrace.data", "--fail-above=calls:0%").stdout)
        self.assertRegex(
            self.ctrace("diff", "timed", "ctrace.data", "--fail-above=calls:0%",
                        "--inside=serve").stdout, r"^Passed: calls went from ~")
        text = self.ctrace("stat", "--inside=insert").stdout
        self.assertIn(f"partly sampled in {INSERTS:,} outermost calls", re.sub(r"\s+", " ", text))
