"""The profiles of `export`, as pprof and callgrind_annotate read them, against `report`."""
import collections
import gzip
import os
import re
import shutil

from exported import COUNTING, HOSTILE, HOSTILE_NAMES, SHOP, from_mid_nap, line_of
from harness import CTRACE, Case, arcs_of
from lttng_harness import BABELTRACE, FILTER

GO = shutil.which("go", path=f"{os.environ['PATH']}:/usr/lib/go-1.19/bin") or "go"
KEYS = {"time": "self_ns", "calls": "calls", "allocated": "allocated_bytes",
        "freed": "freed_bytes", "net": "net_bytes", "leaked": "leaked_bytes", "peak": "peak_bytes",
        "allocations": "allocations", "running": "running_ns", "blocked": "blocked_ns",
        "preempted": "preempted_ns", "instructions": "instructions"}
ROOT_FRAME = "[all threads]"


def without_zeros(amounts):
    return {name: amount for name, amount in amounts.items() if amount}


def column(report, key):
    amounts = collections.Counter()
    for row in report["functions"]:
        amounts[row["short_name"]] += row[key]
    return without_zeros(amounts)


class Profiles(Case):
    shows_library_calls = True

    def pprof(self, *options):
        result = self.execute(GO, "tool", "pprof", *options, "app.pb.gz")
        self.assertEqual(result.stderr, "")
        return result.stdout

    def top(self, measure, *options):
        """Flat and cumulative amounts, by name."""
        unit = ["-unit=ns"] * KEYS[measure].endswith("_ns") + ["-unit=B"] * ("_b" in KEYS[measure])
        text = self.pprof("-top", "-nodefraction=0", f"-sample_index={measure}", *unit, *options)
        rows = re.findall(r"^ *(-?\d+)\w* +\S+% +\S+% +(-?\d+)\w* +\S+%  (.*)$", text, re.M)
        return [without_zeros({row[2]: int(row[at]) for row in rows}) for at in (0, 1)]

    def annotate(self, *options, sources=()):
        """The text without percentages, and without commas in numbers."""
        result = self.execute("callgrind_annotate", "--threshold=100", "--show-percs=no",
                              "--auto=no", *options, self.dir / "callgrind.out.app", *sources,
                              cwd="/")
        self.assertEqual(result.stderr, "")
        return re.sub(r"(?<=\d),(?=\d{3})", "", result.stdout)

    def costs(self, measure, *options):
        text = self.annotate(f"--show={measure}", *options)
        amounts = collections.Counter()
        for amount, name in re.findall(r"^ *(\d+)  [^:\n]+:(.*)$", text, re.M):
            amounts[name] += int(amount)
        del amounts[ROOT_FRAME]
        return without_zeros(amounts)

    def arcs(self):
        counts = collections.Counter()
        for block in self.annotate("--tree=caller").split("\n\n"):
            for caller, count in re.findall(r" < [^:]+:(.*) \((\d+)x\)", block):
                callee = re.search(r" \*  [^:]+:(.*)", block)[1]
                counts[f"{caller}>{callee}"] += int(count) * (caller != ROOT_FRAME)
        return without_zeros(counts)

    def export(self, *arguments):
        for name in "app.pb.gz", "callgrind.out.app":
            self.ctrace("export", "-o", name, *arguments)

    def assert_like_report(self, *arguments, measures=("time", "calls"), with_arcs=True):
        report = self.report(*arguments)
        self.export(*arguments)
        self.assertGreater(len(column(report, "calls")), 1)
        for measure in measures:
            expected = column(report, KEYS[measure])
            flat, cumulative = self.top(measure)
            self.assertEqual(flat, expected, measure)
            if measure != "net":
                self.assertEqual(self.costs(measure), expected, measure)
            if measure == "time":
                self.assertEqual(cumulative, column(report, "total_ns"))
                self.assertEqual(self.costs("time", "--inclusive=yes"), cumulative)
            elif measure != "net":
                self.assertEqual(self.costs(measure, "--inclusive=yes"), cumulative, measure)
        if with_arcs:
            self.assertEqual(self.arcs(), arcs_of(report))
        return report

    def assert_both_say(self, text):
        self.assertIn(text, self.pprof("-top"))
        self.assertIn(text, self.annotate())

    def test_every_measure(self):
        self.compile(SHOP, "-O1", "-fplugin-arg-ctrace-instructions")
        self.record("--memory", "--cpu", "./prog")
        report = self.assert_like_report(measures=KEYS)
        self.assertLess(min(column(report, "net_bytes").values()), 0)
        self.assertNotIn("net", re.search("Events recorded:.*", self.annotate())[0])

    def test_costs_lie_on_the_lines_of_the_calls(self):
        self.compile(SHOP, "-O1")
        self.record()
        self.export()
        _, cumulative = self.top("calls", "-lines")
        source = self.annotate("--show=calls", sources=[self.dir / "main.c"])
        for statement, calls in ("price(1);", 40), ("price(2);", 120):
            line = line_of(statement, SHOP)
            self.assertEqual(cumulative[f"order {self.dir}/main.c:{line}"], calls)
            self.assertRegex(source, rf"{re.escape(statement)}\n *{calls}  => \S+:price \({calls}x")

    def test_counted_calls_and_summaries(self):
        self.compile(COUNTING, "-O1")
        for options, note in ([], "counted calls are sampled"), (["--summary"], "no call sites"):
            with self.subTest(options):
                self.record(*options, "./prog", env={"CTRACE_COUNTING": "all"})
                report = self.assert_like_report()
                self.assertLess(column(report, "timed_calls").get("tiny", 0), 1000)
                self.assertEqual(column(report, "calls")["tiny"], 3000000)
                self.assert_both_say(note)

    def test_filters_several_traces_and_interleaved_threads(self):
        self.compile(SHOP, "-O1")
        self.record("--lttng=events", "-o", "events", "./prog")
        self.assert_like_report("events")
        for sink, name in ("pprof", "app.pb.gz"), ("callgrind", "callgrind.out.app"):
            self.execute(*BABELTRACE, "events", *FILTER, f"--component=sink.ctrace.{sink}",
                         f'--params=path="{name}.sunk"')
            os.replace(self.dir / f"{name}.sunk", self.dir / name)
        self.assertEqual(self.top("calls")[0], column(self.report("events"), "calls"))
        self.assertEqual(self.arcs(), arcs_of(self.report("events")))
        self.compile("\n\n" + SHOP, "-O1")
        self.record()
        self.assert_like_report("--hide=order", "--raw", "events", "ctrace.data")
        self.assert_both_say("--hide")

    def test_calls_that_began_before_the_range_cost_their_callers_nothing(self):
        self.compile(SHOP, "-O1")
        self.record()
        report = self.assert_like_report(from_mid_nap(self), with_arcs=False)
        self.assertNotIn("main", column(report, "calls"))
        self.assertIn("began earlier", self.annotate())

    def test_threads_that_are_read_on_several_cores(self):
        self.compile(SHOP.replace("i < 20", "i < 30000"), "-O1")
        self.record("--every-call", "./prog")
        self.assertGreater(sum(path.stat().st_size > 2 << 20
                               for path in self.dir.glob("ctrace.data/*/*")), 1)
        self.assert_like_report()

    def test_deep_recursion(self):
        self.compile("void f(int n) { if (n) f(n - 1); } int main(void) { f(2999); }")
        self.record()
        self.assert_like_report(measures=[])
        self.assertEqual(self.top("calls")[0], {"main": 1, "f": 3000})
        self.assertIn("[deeper calls]", self.top("time")[1])
        self.assertEqual(self.costs("time", "--inclusive=yes"), column(self.report(), "total_ns"))

    def test_users_text_stays_text_and_a_loss_is_told(self):
        self.compile(HOSTILE)
        self.record("--max-size=1M", "--every-call", "./prog", "secret")
        self.export()
        names = {name.replace("\n", r"\n") for name in HOSTILE_NAMES}
        self.assertLessEqual(names, set(self.top("calls")[0]))
        self.assertLessEqual(names, set(self.costs("calls")))
        self.assert_both_say("The trace is incomplete")
        self.assertNotIn("secret", self.pprof("-raw") + self.annotate())
        self.export("--command-line")
        self.assert_both_say("secret")

    def test_the_name_chooses_the_format_and_pprof_is_compressed_once(self):
        self.compile(SHOP)
        self.record()

        def written(name, *options):
            self.ctrace("export", "-o", name, *options)
            return (self.dir / name).read_bytes()

        profile = gzip.decompress(written("app.pb.gz"))
        self.assertIn(b"nanoseconds", profile)
        self.execute("sh", "-c", f"{CTRACE} export --format=pprof >piped")
        for data in (written("plain", "--format=pprof"), written("a.gz", "--format=pprof"),
                     (self.dir / "piped").read_bytes()):
            self.assertEqual(gzip.decompress(data), profile)
        self.assertEqual(gzip.decompress(written("a.pftrace.gz")), written("a.pftrace"))
        self.assertEqual(written("a.pftrace"), written("other", "--format=perfetto"))
        self.assertTrue(written("./callgrind.out").startswith(b"# callgrind format\n"))
        (self.dir / "callgrind.out.d").mkdir()
        self.assertTrue(written("callgrind.out.d/a").startswith(b'{"traceEvents"'))
        self.assertIn(b"main;", written("b.pftrace", "--format=folded"))
        self.assertIn("--max-calls needs --format=trace-event",
                      self.ctrace("export", "--max-calls=9", "-o", "c.pftrace", status=2).stderr)

    def test_the_format_overrides_the_name(self):
        self.compile(SHOP)
        self.record()
        self.ctrace("export", "-o", "callgrind.out")
        self.ctrace("export", "--format=callgrind", "-o", "a.pftrace")
        self.assertEqual((self.dir / "a.pftrace").read_text(),
                         (self.dir / "callgrind.out").read_text())

    def test_binary_formats_refuse_a_terminal_and_report_a_full_disk(self):
        self.compile(SHOP)
        self.record()
        for name, ending in ("perfetto", "pftrace"), ("pprof", "pb.gz"):
            screen, terminal = os.openpty()
            self.addCleanup(os.close, screen)
            self.addCleanup(os.close, terminal)
            for output in "", "-o -", f"-o {os.ttyname(terminal)}":
                command = f"{CTRACE} export --format={name} {output} >{os.ttyname(terminal)}"
                self.assertRegex(self.execute("sh", "-c", command, status=2, timeout=60).stderr,
                                 f"is binary.*app.{ending}")
        for name in "perfetto", "pprof", "callgrind":
            self.assertIn("No space left", self.ctrace("export", f"--format={name}", "-o",
                                                       "/dev/full", status=2).stderr)
