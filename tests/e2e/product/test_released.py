"""The traces that each release wrote still open whole."""
import json

from harness import ROOT, Case, calls_of

RELEASES = sorted(path for path in (ROOT / "tests" / "released").iterdir() if path.is_dir())
CALLS = {"main": 1, "find": 1, "inlined": 3, "dispatch": 3, "relay": 3, "leaf": 4, "give_up": 1,
         "work": 1, "quit": 1, "clean_up": 1}
DIFFERENCES = {"filtered": {"dispatch": 0, "relay": 0, "leaf": 1}, "attached": {"main": 0},
               "busy": {"leaf": 12004}, "counts": {"leaf": 12004}}
CAPTION = "row 42 in users, GREEN at 0.5"


def rows_of(report):
    """Every figure, by a key that does not depend on the order of rows."""
    names = [function["name"] for function in report["functions"]]
    figures = {(field,): value for field, value in report.items()
               if field not in ("functions", "arcs", "warnings")}
    for function in report["functions"]:
        figures.update({(function["name"], field): value for field, value in function.items()})
    for arc in report["arcs"]:
        figures.update({(names[arc["caller"]], names[arc["callee"]], field): arc[field]
                        for field in ("calls", "total_ns")})
    return figures


def counts_of(figures):
    return {key: value for key, value in figures.items()
            if key[-1] in ("calls", "timed_calls", "complete")}


class Released(Case):
    shows_library_calls = True

    def setUp(self):
        super().setUp()
        self.assertEqual([release.name for release in RELEASES], ["0.1.0", "0.2.0"])

    def traces(self, pattern):
        found = [trace for release in RELEASES for trace in (release / "traces").glob(pattern)]
        self.assertTrue(found)
        return found

    def test_traces_give_the_figures_that_they_gave(self):
        for trace in self.traces("*"):
            with self.subTest(str(trace)):
                then = json.loads((trace.parents[1] / f"{trace.name}.json").read_text())
                now = rows_of(self.report("--raw", trace))
                # A later release may share the time of counted calls out in a better way.
                wanted = counts_of(rows_of(then)) if "counts" in trace.name else rows_of(then)
                self.assertTrue(then["complete"])
                self.assertEqual({key: now.get(key) for key in wanted}, wanted)
                self.execute("babeltrace2", "--output-format=dummy", trace)

    def test_traces_have_the_calls_that_were_made(self):
        for trace in self.traces("*"):
            with self.subTest(str(trace)):
                expected = {**CALLS, **DIFFERENCES.get(trace.name.split("-")[0], {})}
                calls = calls_of(self.report(trace))
                self.assertEqual({name: calls.get(name, 0) for name in expected}, expected)
                if "summary" not in trace.name and "kept" not in trace.name:
                    self.assertIn(CAPTION, self.replay(trace))

    def test_events(self):
        for trace in self.traces("events*"):
            with self.subTest(str(trace)):
                replay = self.replay(trace)
                for text in ("orders gives 6", "count=4 factor=0.5 -> 2", "batch done", "depth"):
                    self.assertIn(text, replay)
                self.assertIn("table_lock (mutex)", self.ctrace("locks", trace).stdout)
                self.assertEqual(calls_of(self.report("--flow=7", trace))["look_up"], 1)

    def test_kept_calls(self):
        for trace in self.traces("kept*"):
            self.assertIn("orders gives 6", self.ctrace("slowest", "look_up", trace).stdout)
