"""A session that has no calls says why."""
import re

from harness import calls_of
from lttng_harness import LttngCase, side_by_side

load_tests = side_by_side

SHAPES = """
    namespace shapes {
    struct Square {
        __attribute__((noipa)) int area(int side) const { return side * side; }
    };
    template <class T> __attribute__((noipa)) T area(T side) { return side * side; }
    }
    int main() { return shapes::Square().area(2) != shapes::area(2L); }
"""


class EmptySessions(LttngCase):
    def setUp(self):
        super().setUp()
        self.start_daemon()

    def complaint(self, *, probes=True, env=None, **session):
        self.compile(SHAPES, name="main.cc", probes=probes)
        self.session(**session)
        self.execute("./prog", env=env)
        self.lttng("destroy")
        return self.ctrace("report", "s", status=2).stderr

    def test_a_filter_that_matches_nothing_is_blamed_and_the_advice_works(self):
        message = self.complaint(rule=["--filter", 'function == "area"'])
        self.assertIn("filter matched none", message)
        self.assertNotIn("compile", message)
        advice = re.search("--filter '(.*)'", message)[1].replace("NAME", "area")
        self.session("again", rule=["--filter", advice])
        self.execute("./prog")
        self.lttng("destroy")
        calls = calls_of(self.report("again"))
        self.assertEqual([count for name, count in calls.items() if "area" in name], [1, 1])
        self.assertEqual(len(calls), 2)

    def test_a_filter_on_packed_events(self):
        message = self.complaint(events="ctrace_packed:*", rule=["--filter", 'function == "main"'],
                                 env={"CTRACE_LTTNG": "packed", "TMPDIR": str(self.dir)})
        self.assertIn("inside packed events", message)

    def test_a_program_without_probes_is_still_blamed(self):
        message = self.complaint(probes=False, events="ctrace:*,lttng_ust_statedump:*",
                                 rule=["--filter", 'function == "area"'],
                                 env={"LD_PRELOAD": "liblttng-ust.so.1"})
        self.assertIn("compile with -fplugin", message)
