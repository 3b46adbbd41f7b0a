"""The traces that each release wrote still open whole."""
import json

from harness import ROOT, Case, calls_of

RELEASES = sorted(path for path in (ROOT / "tests" / "released").iterdir() if path.is_dir())
CALLS = {"main": 1, "find": 1, "inlined": 3, "dispatch": 3, "relay": 3, "leaf": 4, "give_up": 1,
         "work": 1, "quit": 1, "clean_up": 1}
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


class Released(Case):
    def setUp(self):
        super().setUp()
        self.assertTrue(RELEASES)

    def test_traces_give_the_figures_that_they_gave(self):
        for trace in (trace for release in RELEASES for trace in (release / "traces").iterdir()):
            with self.subTest(str(trace)):
                then = json.loads((trace.parents[1] / f"{trace.name}.json").read_text())
                now = rows_of(self.report("--raw", trace))
                self.assertTrue(then["complete"])
                self.assertEqual({key: now.get(key) for key in rows_of(then)}, rows_of(then))
                if trace.name not in ("filtered", "busy"):
                    self.assertEqual(calls_of(then), CALLS)
                if trace.name != "summary":
                    self.assertIn(CAPTION, self.replay(trace))
                self.execute("babeltrace2", "--output-format=dummy", trace)
