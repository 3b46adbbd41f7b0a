"""Each value of each promised option has its effect, and each command takes each filter."""
import json
import re

from harness import Case, calls_of, plugin_args
from surroundings import needs_perf_events

# Each function is the first by some order.
PROGRAM = """
    #include <stdlib.h>
    #include <unistd.h>
    #define OPAQUE __attribute__((noipa))
    void *volatile kept;
    OPAQUE void a_first(void) {}
    OPAQUE void often(void) {}
    OPAQUE void churn(void) { free(kept = malloc(1000000)); }
    OPAQUE void leak(void) { kept = malloc(1000); }
    OPAQUE void spin(void) { for (volatile int i = 0; i < 2000000; i++); }
    __attribute__((ctrace_group("waits"), ctrace_caption("#ms ms"), ctrace_alias("nap")))
    OPAQUE void sleep_for(int ms) { usleep(ms * 1000); }
    int main(void)
    {
        for (int i = 0; i < 9; i++)
            often();
        a_first(), churn(), leak(), spin(), sleep_for(500);
    }
"""
HEAVIEST = {"time": "nap", "calls": "often", "allocated": "churn", "leaked": "leak", "net": "leak",
            "running": "spin", "blocked": "nap", "instructions": "spin"}


class Spellings(Case):
    def setUp(self):
        super().setUp()
        needs_perf_events(self)
        self.compile(PROGRAM, *plugin_args("instructions"))
        self.record("--memory", "--cpu", "./prog")

    def test_orders(self):
        orders = {"self": "nap", "total": "main", "name": "a_first", "max": "main", "p99": "main"}
        for order, first in {**orders, **HEAVIEST}.items():
            self.assertEqual(self.report(f"--sort={order}")["functions"][0]["name"], first, order)

    def test_weights(self):
        for measure, heaviest in HEAVIEST.items():
            stacks = self.stacks(f"--weight={measure}")
            self.assertEqual(max(stacks, key=stacks.get), f"main;{heaviest}", measure)
            self.assertIn(heaviest, self.ctrace("flame", f"--weight={measure}").stdout)
            self.ctrace("diff", f"--fail-above={measure}:5%", *["ctrace.data"] * 3, "--vs",
                        *["ctrace.data"] * 3)

    def test_breakdowns_in_each_format(self):
        rows = {"function": "often", "group": "waits", "caption": "500 ms", "file": "main.c",
                "line": "main.c:17", "thread": "prog"}
        for by, row in rows.items():
            for kind in ("text", "csv", "json"):
                self.assertIn(row, self.ctrace("report", f"--by={by}", f"--format={kind}").stdout)

    def test_every_command_takes_every_filter(self):
        pid = re.search(r"pid (\d+)", self.ctrace("replay").stdout)[1]
        self.assertEqual(calls_of(self.report("--group=waits")), {"nap": 1})
        for command in ("report", "replay", "flame", "export", "html", "slowest nap", "stat",
                        "info", "diff ctrace.data ctrace.data"):
            self.ctrace(*command.split(), "--inside=main", "--not-inside=often", "--depth=2",
                        "--min-duration=1us", "--group=waits", f"--pid={pid}", f"--tid={pid}",
                        "--range=0s~100s")
            for nothing in ("--inside=x", "--not-inside=x", "--min-duration=100s", "--group=x",
                            "--pid=0", "--tid=0", "--range=100s~101s"):
                self.ctrace(*command.split(), nothing, status=2)

    def test_fields_of_json(self):
        report = self.report()
        self.assertLessEqual(set("version wall_ns utime_ns stime_ns probe_ns lost_events complete "
                                 "times functions arcs".split()), set(report))
        self.assertLessEqual(set("name file line groups calls self_ns total_ns min_ns p50_ns "
                                 "p99_ns max_ns allocated_bytes freed_bytes leaked_bytes "
                                 "running_ns blocked_ns preempted_ns instructions".split()),
                             set(report["functions"][0]))
        self.assertLessEqual({"caller", "callee", "calls", "total_ns"}, set(report["arcs"][0]))
        stat = json.loads(self.ctrace("stat", "--format=json", "--k", "2").stdout)
        self.assertLessEqual({"cpu_percent", "instructions", "cpi", "mips", "required_mhz"},
                             set(stat))
