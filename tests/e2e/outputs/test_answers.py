"""slowest and diff, on recorded programs."""
import json
import shlex
import shutil

from harness import ROOT, WORKLOADS, Case


class Slowest(Case):
    def test_it_explains_the_slow_requests_and_exports_one(self):
        self.compile(WORKLOADS / "server.c", "-O2")
        self.record("-o", "my trace", "./prog")
        report = json.loads(self.ctrace("slowest", "handle", "my trace", "--format=json").stdout)
        calls = {call["caption"]: call for call in report["slowest"]}
        text = self.ctrace("slowest", "handle", "my trace").stdout
        self.assertEqual(report["calls"], 3000)
        for number in 777, 1777, 2777:
            caption = f"request {number} from bulk{number}"
            findings = {each["function"]: each for each in calls[caption]["findings"]
                        if each["reason"] != "own_time"}
            self.assertIn("query", findings)
            self.assertRegex(text, rf'handle  "{caption}"\n.* under serve\n( +.*\n)*?.* in query')
        self.assertIn("mix: more calls (200,000 against 3)", text)

        self.ctrace(*shlex.split(calls["request 777 from bulk777"]["export"])[1:])
        events = json.loads((self.dir / "call.json").read_text())["traceEvents"]
        self.assertIn("request 777 from bulk777",
                      [each["args"]["caption"] for each in events if each["name"] == "handle"])

    def test_the_overview_judges_the_calls_that_the_details_list(self):
        self.compile("""
            #include <unistd.h>
            void walk(int n, int us) { n ? walk(n - 1, us), walk(0, 0) : us && usleep(us); }
            void never(void) {}
            int main(int argc, char **argv)
            {
                for (int i = 0; i < 200; i++)
                    walk(20, i == 4 ? 150000 : 1000);
            }""")
        self.record()
        row, = json.loads(self.ctrace("slowest", "--format=json").stdout)["functions"]
        details = json.loads(self.ctrace("slowest", "walk", "--format=json").stdout)
        self.assertEqual((row["name"], row["calls"], row["p50_ns"]),
                         ("walk", 200, details["p50_ns"]))
        self.assertRegex(self.ctrace("report", "--top=1").stdout,
                         r" ms +200\+8000 .* walk\n.* 1 +\(1 more\)\n")
        self.assertRegex(self.ctrace("report", "-p").stdout, r"\d +200 .* walk\n")
        self.assertIn("was not called while", self.ctrace("slowest", "never", status=2).stderr)

    def test_wrong_names_get_help(self):
        self.compile("void handle(void) {} int main(void) { handle(); }")
        self.record()
        self.assertIn("'handle'", self.ctrace("slowest", "handel", status=2).stderr)
        self.assertIn("'ctrace report'", self.ctrace("slowest").stdout)
        self.assertIn("filters", self.ctrace("slowest", "handle", "--depth=1", status=2).stderr)


class Diff(Case):
    SOURCE = """
        #include <stdlib.h>
        static void mix(void) {}
        static void query(void) { mix(); }
        static void render(int n) { while (n--) mix(); }
        int main(int argc, char **argv) { query(); render(atoi(argv[1])); }"""

    def setUp(self):
        super().setUp()
        self.compile(self.write("one/main.c", self.SOURCE), output="old")
        self.compile(self.write("two/main.c", "\n\n" + self.SOURCE), output="new")
        self.record("-o", "before", "./old", "100")
        self.record("-o", "after", "./new", "200")

    def test_an_exact_gate_points_at_the_cause(self):
        gate = "--fail-above=calls:5%"
        self.assertRegex(self.ctrace("diff", "before", "after", gate, status=1).stdout,
                         r"(?s)^FAILED: calls .* 104 to 204 .* mix  most under render < main\n$")
        self.ctrace("diff", "after", "before", gate)
        self.ctrace("diff", "before", "before", gate)
        self.ctrace("diff", "before", "after", gate, "--inside=query")
        report = json.loads(self.ctrace("diff", "before", "after", gate, "--format=json",
                                        status=1).stdout)
        self.assertEqual([(each["name"], each["change"], each["most_under"])
                          for each in report["functions"]], [("mix", 100, ["render", "main"])])

    def test_a_pattern_that_takes_in_an_earlier_trace_is_pointed_out(self):
        self.record("-o", "after", "./new", "200")
        for command in "diff", "html":
            said = self.ctrace(command, "before", "--vs", "after", "after.old").stderr
            self.assertIn("after.old is the earlier trace that after has replaced", said)
        self.assertNotIn("has replaced", self.ctrace("diff", "after.old", "after").stderr)

    def test_operands_keep_their_sides_among_options(self):
        report = json.loads(self.ctrace("diff", "before", "--format=json", "before", "--vs",
                                        "after", "--weight", "calls", "after", "before").stdout)
        self.assertEqual([report[key] for key in ("old_runs", "new_runs", "old", "new")],
                         [2, 3, 104, 204])

    def test_pairs_are_found_whatever_the_order_of_the_operands(self):
        for turn in 9, 10, 11:
            self.record("-o", f"old-{turn}", "./old", "100")
            self.record("-o", f"new-{turn}", "./new", "200")
        new = ["--vs", "new-11", "new-9", "new-10"]
        self.assertIn("as 3 pairs", self.ctrace("diff", "old-10", "old-11", "old-9", *new).stdout)
        self.assertIn("as two groups", self.ctrace("diff", "before", "old-9", "old-10",
                                                   *new).stdout)

    def test_a_gate_refuses_recordings_with_different_filters(self):
        self.record("--depth=1", "-o", "shallow", "./new", "200")
        self.assertTrue(self.report("shallow")["filtered"])
        self.assertFalse(self.report("before")["filtered"])
        self.assertIn("different filters", self.ctrace("diff", "before", "shallow",
                                                       "--fail-above=calls:0%", status=2).stderr)
        self.execute("./new", "200", env={"CTRACE_OUTPUT": "alike",
                                          "CTRACE_OPTIONS": "--max-size 1G --depth 1"})
        self.ctrace("diff", "shallow", "alike", "--fail-above=calls:0%")

    def test_a_gate_refuses_a_measure_that_is_partly_missing(self):
        shutil.copytree(ROOT / "tests/released/0.1.0/traces/summary", self.dir / "unsampled")
        next(self.dir.glob("unsampled/*/.observer")).write_bytes(b"")
        traces = ["unsampled", "unsampled"]
        self.assertIn("cannot judge 'time'",
                      self.ctrace("diff", *traces, "--fail-above=time:5%", status=2).stderr)
        self.ctrace("diff", *traces, "--fail-above=calls:5%")

    def test_what_cannot_be_judged_is_refused(self):
        for arguments, message in (
                (["before"], "two traces"),
                (["before", "after", "after"], "--vs"),
                (["before", "--vs"], "two traces"),
                (["before", "after", "--fail-above=time"], "time:5%"),
                (["before", "after", "--fail-above=time:5"], "time:5%"),
                (["before", "after", "--fail-above=instructions:5%"], "ctrace-instructions")):
            with self.subTest(arguments):
                self.assertIn(message, self.ctrace("diff", *arguments, status=2).stderr)
