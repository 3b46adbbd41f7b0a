"""The whole pipeline on a real program: Duktape, a JavaScript engine."""
import json
import unittest
import xml.etree.ElementTree as ElementTree
from pathlib import Path

from gcov import gcov_calls
from harness import WORKLOADS, Case, arcs_of, calls_of, plugin_args

DUKTAPE = Path("/usr/share/duktape")
ENGINE = [f"-I{DUKTAPE}", DUKTAPE / "duktape.c", "-lm"]
SCRIPT = WORKLOADS / "orders.js"
ROUNDS = 5

# Duktape seeds its sort and its hashes with the time and with its first block's address.
FIXED_SEEDS = """
    #include <sys/mman.h>
    #include <sys/time.h>
    #define UNPROBED __attribute__((no_instrument_function, no_profile_instrument_function))
    void *__real_malloc(size_t);
    void __real_free(void *);
    static void *first;
    UNPROBED void *__wrap_malloc(size_t bytes)
    {
        return first ? __real_malloc(bytes) : (first = mmap((void *)0x10000000, bytes, 3,
                                                            MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    }
    UNPROBED void __wrap_free(void *block) { if (block != first) __real_free(block); }
    UNPROBED int __wrap_gettimeofday(struct timeval *now, void *zone)
    {
        *now = (struct timeval){0};
        return 0;
    }
"""


class Duktape(Case):
    def build(self, output, *flags, probes=True):
        self.compile(WORKLOADS / "js.c", *flags, *ENGINE, output=output, probes=probes)

    def test_pipeline(self):
        self.build("plain", "-O0", probes=False)
        self.build("js", "-O2")
        expected = self.execute("./plain", SCRIPT, ROUNDS).stdout
        self.assertEqual(self.execute("./js", SCRIPT, ROUNDS).stdout, expected)
        self.assertFalse((self.dir / "ctrace.data").exists())
        self.assertEqual(self.record("./js", SCRIPT, ROUNDS).stdout, expected)

        report = self.report()
        calls = calls_of(report)
        self.assertTrue(report["complete"])
        trace_bytes = sum(path.stat().st_size for path in self.dir.glob("ctrace.data/*/*"))
        self.assertLess(trace_bytes / sum(calls.values()), 8)

        # Each error is a longjmp, after which no call may hang under the one that jumped.
        self.assertGreater(calls["duk_err_longjmp"], 10)
        self.assertEqual([arc for arc in arcs_of(report) if arc.startswith("duk_err_longjmp>")], [])
        stacks = self.stacks()
        self.assertEqual({path.split(";")[0] for path in stacks}, {"main"})
        self.assertLess(max(path.count(";") for path in stacks), 60)
        self.assertNotIn("resumed", self.replay())

        self.ctrace("flame", "-o", "js.svg")
        self.assertTrue(ElementTree.parse(self.dir / "js.svg").getroot().tag.endswith("svg"))
        self.ctrace("export", "--max-calls=1000", "-o", "js.json")
        events = json.loads((self.dir / "js.json").read_text())["traceEvents"]
        self.assertIn("duk_js_execute_bytecode", {event["name"] for event in events})

    def test_counts_equal_gcovs(self):
        seeds = [self.write("seeds.c", FIXED_SEEDS), "-Wl,--wrap=malloc,--wrap=free",
                 "-Wl,--wrap=gettimeofday"]
        # With optimisation, gcov counts each longjmp into a function as another call of it.
        self.build("covered", "-O0", "--coverage", *seeds, probes=False)
        self.build("js", "-O2", *plugin_args("before-inlining"), *seeds)
        self.execute("./covered", SCRIPT, ROUNDS)
        self.record("./js", SCRIPT, ROUNDS)
        ours = calls_of(self.report())
        expected = gcov_calls(self, self.dir)
        self.assertGreater(sum(count > 0 for count in expected.values()), 400)
        wrong = {name: (ours.get(name, 0), count) for name, count in expected.items()
                 if ours.get(name, 0) != count}
        self.assertEqual(wrong, {})


if __name__ == "__main__":
    unittest.main()
