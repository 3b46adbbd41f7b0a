"""The filter and the sinks, on every kind of trace."""
import json
import re
import xml.etree.ElementTree

from harness import BUILD, NO_LIBRARY_CALLS, ROOT, arcs_of, calls_of
from lttng_harness import BABELTRACE, FILTER, LttngCase, side_by_side

load_tests = side_by_side

KINDS = {"files": [], "packed": ["--lttng=packed"], "events": ["--lttng=events"]}

PROGRAM = r"""
    #include <pthread.h>
    #include <unistd.h>
    #define TRACED __attribute__((noipa))

    TRACED int odd(int n);
    TRACED int even(int n) { return n ? odd(n - 1) : 1; }
    TRACED int odd(int n) { return n ? even(n - 1) : 0; }

    /** @ProfileGroup("db", "io") @ProfileCaption("row #1") @ProfileAlias("find")
        @ProfileHighlight */
    TRACED void find_row(int row)
    {
        usleep(row == 7 ? 100000 : 100);
        even(5);
    }

    TRACED void *work(void *first)
    {
        for (int row = (long)first; row < 40; row += 2)
            find_row(row);
        return NULL;
    }

    int main(void)
    {
        pthread_t other;
        pthread_create(&other, NULL, work, (void *)1);
        work(NULL);
        pthread_join(other, NULL);
        return 0;
    }
"""


class Plugin(LttngCase):
    def setUp(self):
        super().setUp()
        self.compile(PROGRAM, "-O2", NO_LIBRARY_CALLS)

    def record_all(self):
        for kind, options in KINDS.items():
            self.record(*options, "-o", kind, "./prog")

    def sink(self, name, parameters, *graph, **options):
        return self.execute(*BABELTRACE, *graph, f"--component=sink.ctrace.{name}",
                            f"--params={parameters}", **options)

    def threads_of(self, trace):
        """Each thread's call events, without the fields that differ from run to run."""
        text = self.execute(*BABELTRACE, "--clock-seconds", trace, *FILTER).stdout
        times = re.findall(r"^\[(\d+\.\d{9})\]", text, re.M)
        self.assertEqual(times, sorted(times))
        threads = {}
        for name, tid, fields in re.findall(r"function_(entry|exit): .* tid = (\d+), (.*)", text):
            fields = re.sub(r"\b(frame|call|caller|program_ns) = \w+", r"\1", fields)
            fields = fields.replace("/.//", "/")
            threads.setdefault(tid, []).append(f"{name} {fields}")
        return sorted(threads.values())

    def test_every_kind_of_trace_gives_the_same_events_and_outputs(self):
        self.record_all()
        expected = self.threads_of("events")
        self.assertEqual([len(events) for events in expected], [2 * 142, 2 * 141])
        self.assertRegex(expected[0][2], 'function = "find".*groups = "db,io".*"row 0"')
        for kind in KINDS:
            with self.subTest(kind):
                self.assertEqual(self.threads_of(kind), expected)
                self.check_sinks(kind)
                self.check_example(kind)
                self.check_trimming(kind)

    def check_sinks(self, kind):
        expected = self.report(kind)
        for graph in [[kind], [kind, *FILTER]]:
            output = self.sink("report", "format=json", *graph)
            report = json.loads(output.stdout)
            self.assertEqual((calls_of(report), arcs_of(report), output.stderr),
                             (calls_of(expected), arcs_of(expected), ""))
            found, wanted = [function["total_ns"] for each in [report, expected]
                             for function in each["functions"] if function["name"] == "find"]
            self.assertAlmostEqual(found, wanted, delta=wanted / 1000)
        self.sink("timeline", 'path="calls.json"', kind)
        events = json.loads((self.dir / "calls.json").read_text())["traceEvents"]
        captions = {event["args"]["caption"] for event in events
                    if "caption" in event.get("args", {})}
        self.assertEqual(captions, {f"row {row}" for row in range(40)})
        self.sink("flame", 'path="calls.svg"', kind)
        self.assertIn("find", "".join(xml.etree.ElementTree.parse(self.dir / "calls.svg")
                                      .getroot().itertext()))

    def check_trimming(self, kind):
        graph = [*BABELTRACE, "--clock-seconds", kind, *FILTER]
        calls = r"^\[([\d.]+)\].* ctrace:(function_e\w+)"
        whole = re.findall(calls, self.execute(*graph).stdout, re.M)
        trimmed = self.execute(*graph, "--component=filter.utils.trimmer",
                               f'--params=begin="{whole[200][0]}"')
        self.assertEqual(re.findall(calls, trimmed.stdout, re.M),
                         [call for call in whole if call[0] >= whole[200][0]])

    def check_example(self, kind):
        output = self.execute(ROOT / "examples/babeltrace/slowest_captions.py", kind, 1,
                              env={"BABELTRACE_PLUGIN_PATH": str(BUILD / "babeltrace2")})
        self.assertRegex(output.stdout, r"^ +\d{3,}\.\d+ ms  find  'row 7'\n$")

    def test_mistakes_are_named_and_lose_no_file(self):
        self.record()
        kept = self.write("kept.svg", "old")
        for parameters, message in [('path="kept.svg",colour=red', "'colour' is unknown"),
                                    ('path="kept.svg",weight=tmie', "weight: 'tmie'"),
                                    ('path="kept.svg",weight=allocated', "--memory"),
                                    ('path="kept.svg",brief=yes', "weight=MEASURE"),
                                    ('path="absent/x.svg"', "absent/x.svg")]:
            self.assertIn(message, self.sink("flame", parameters, "ctrace.data", status=1).stderr)
        self.write("other", "[    1.000000] a line of dmesg\n")
        output = self.sink("flame", 'path="kept.svg"', "--component=source.text.dmesg",
                           '--params=path="other"', status=1)
        self.assertIn("no ctrace events", output.stderr)
        self.assertEqual(kept.read_text(), "old")

    def test_a_recording_that_stopped_early_says_so_through_the_filter(self):
        self.compile(ROOT / "tests/workloads/calls.c", "-O2")
        for options in [KINDS["files"], KINDS["packed"]]:
            self.record(*options, "--max-size=256K", "./prog", "1000000")
            output = self.sink("report", "format=json", "ctrace.data", *FILTER)
            self.assertFalse(json.loads(output.stdout)["complete"])
            self.assertIn("stopped early", output.stderr)

    def test_sinks_call_a_trace_whole_only_if_it_has_every_call(self):
        self.compile(ROOT / "tests/workloads/calls.c", "-O2")
        for option, calls, cause in (("--last=64K", 200000, "--last has dropped"),
                                     ("--summary", 100, "a summary has no events"),
                                     ("--last=256K", 20000, "")):
            self.record(option, "./prog", calls)
            output = self.sink("report", "format=json", "ctrace.data")
            self.assertEqual(json.loads(output.stdout)["complete"], not cause)
            self.assertIn(cause, output.stderr)
