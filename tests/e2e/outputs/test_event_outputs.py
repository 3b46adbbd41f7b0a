"""Regions, counters, marks and flows on their way through each kind of trace to each output."""
import json
import re

from harness import ROOT, Case
from lttng_harness import BABELTRACE, FILTER

PIPELINE = ROOT / "tests/programs/pipeline.c"


class EventOutputs(Case):
    shows_library_calls = True

    def setUp(self):
        super().setUp()
        self.compile(PIPELINE, "-O2")

    def assert_timeline(self, text):
        events = json.loads(text)["traceEvents"]

        def those(phases):
            return [event for event in events if event["ph"] in phases]

        self.assertEqual([(event["name"], event["args"]) for event in those("C")],
                         [("submitted", {"value": value}) for value in (0.5, 1.5, 2.5)])
        self.assertEqual([(event["ph"], event["name"], event["tid"] == event["pid"])
                          for event in those("stf")],
                         [step for n in range(3)
                          for step in (("s", f"flow {n}", True), ("f", f"flow {n}", False))])
        self.assertIn("<b>served</b> 2", [event["name"] for event in those("i")])
        self.assertEqual([event["args"]["caption"] for event in those("X")
                          if event["args"].get("region")], [f"request {n}" for n in range(3)])
        self.assertIn("usleep", [event["name"] for event in those("X")
                                 if event["args"].get("library")])

    def test_every_kind_of_trace_gives_the_same_timeline(self):
        for options in [], ["--lttng=packed"], ["--lttng=events"]:
            with self.subTest(options):
                self.record(*options, "./prog")
                self.assert_timeline(self.ctrace("export").stdout)
                self.assert_timeline(self.execute(*BABELTRACE, "ctrace.data", *FILTER,
                                                  "--component=sink.ctrace.timeline").stdout)
                self.assertIn('text = "submitted = 1.5"',
                              self.execute(*BABELTRACE, "ctrace.data", *FILTER).stdout)

    def test_a_kept_call_has_its_events(self):
        for option in "--keep-slow=lookup:20ms", "--min-duration=20ms":
            with self.subTest(option):
                self.record(option, "./prog")
                self.assertRegex(self.replay(),
                                 r'lookup  "request 1".*\n +-- flow 1\n.*usleep.*\n'
                                 r' +-- <b>served</b> 1\n')

    def test_the_page_and_the_flame_graph_have_regions_and_library_calls(self):
        self.record()
        self.assertIn("work;serve;lookup;usleep", self.stacks())
        names = re.findall(r'"name":"(\w+)"', self.ctrace("html").stdout)
        self.assertLessEqual({"lookup", "usleep"}, set(names))
