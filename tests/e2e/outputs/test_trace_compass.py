"""What Trace Compass relies on in our traces, and in the analysis that the manual gives it."""
import collections
import re
import xml.etree.ElementTree

from harness import BUILD, ROOT, Case
from runtime.test_decoder import EVERY_RECORD

ANALYSIS = ROOT / "examples" / "trace-compass" / "calls.xml"


class TraceCompass(Case):
    def setUp(self):
        super().setUp()
        self.compile(EVERY_RECORD.replace("30000", "30"), "-O2")

    def test_the_reader_finds_each_records_type_and_time(self):
        self.record()
        path, = self.dir.glob("ctrace.data/*/metadata")
        metadata = path.read_text()
        self.assertTrue(metadata.startswith("/* CTF 1.8"))
        # It takes every other visible file for a stream.
        for other in set(path.parent.glob("[!.]*")) - {path}:
            self.assertEqual(other.read_bytes()[:4], bytes.fromhex("c11ffcc1"), other)
        # It knows these three names: the header's `id`, its variant `v`, and `timestamp` in that.
        labels, forms = re.search(r"event\.header := struct \{\s*enum : \w+ \{([^}]*)\} id;"
                                  r"\s*variant <id> \{(.*?)\n\s*\} v;", metadata, re.S).groups()
        fields = {name: re.findall(r"(\w+);", body)
                  for body, name in re.findall(r"struct \{([^}]*)\} (\w+);", forms)}
        events = {int(number): name for name, number in
                  re.findall(r'event \{\s*name = "(\w+)";\s*id = (\d+);', metadata)}
        for number, label in enumerate(re.findall(r"\w+", labels)):
            self.assertIn("timestamp", fields[label])
            if "id" not in fields[label]:
                self.assertEqual(f"{events[number]}_form", label)

    def test_the_analysis_pairs_the_filters_events(self):
        analysis = xml.etree.ElementTree.parse(ANALYSIS)
        place = [each.get("value") for each in analysis.iterfind(".//*[@type='eventField']")
                 if each.tag == "stateAttribute"]
        changes = {handler.get("eventName"): handler.find(".//stateValue").attrib
                   for handler in analysis.iter("eventHandler")}
        unseen = set(changes)
        for env in ({}, {"CTRACE_COUNTING": "all"}):
            self.record(env=env)
            self.execute("rm", "-rf", "calls")
            self.execute("babeltrace2", f"--plugin-path={BUILD}/babeltrace2", "ctrace.data", "-c",
                         "filter.ctrace.calls", "-c", "sink.ctf.fs", "-p", 'path="calls"')
            # Without it, Trace Compass takes the trace to last for centuries.
            metadata, = (self.dir / "calls").rglob("metadata")
            self.assertIn("timestamp_end", metadata.read_text())
            stacks = collections.defaultdict(list)
            for line in self.execute("babeltrace2", "calls").stdout.splitlines():
                name = re.search(r"ctrace:\w+", line)[0]
                if name not in changes:
                    continue
                unseen.discard(name)
                fields = dict(re.findall(r'(\w+) = ("[^"]*"|\d+)', line))
                stack = stacks[tuple(fields[key] for key in place)]
                if changes[name]["stack"] == "push":
                    self.assertEqual(len(stack), int(fields["depth"]), line)
                    stack.append(fields[changes[name]["value"]])
                else:
                    self.assertEqual(stack.pop(), fields["function"], line)
            # Only the child, which ends in _exit(), leaves calls open.
            self.assertEqual([stack[0] for stack in stacks.values() if stack], ['"main"'])
        self.assertEqual(unseen, set())
