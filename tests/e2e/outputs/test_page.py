"""What the page holds, and the sums that its scripts work out, against the other commands."""
import json
import shlex
import shutil

from harness import CTRACE, Case

PHASES = """
    #include <pthread.h>
    #include <stdlib.h>
    #include <unistd.h>
    #define OPAQUE __attribute__((noipa))
    static volatile long sink;
    OPAQUE void spin(int turns) { while (turns--) sink++; }
    OPAQUE void early_leaf(void) { for (int i = 0; i < 40; i++) sink++; }
    OPAQUE void late_leaf(void) { for (int i = 0; i < 40; i++) sink++; }
    OPAQUE void keep(void) { static void *volatile block; free(block); block = malloc(100); }
    /** @ProfileCaption("request #id") */
    OPAQUE void handle(int id, int is_late)
    {
        for (int i = 0; i < LEAVES; i++)
            is_late ? late_leaf() : early_leaf();
        keep();
        if (id == 1234) {
            spin(100);
            usleep(200000);
        }
    }
    OPAQUE void early(void) { for (int id = 0; id < 2000; id++) handle(id, 0); }
    OPAQUE void late(void) { for (int id = 2000; id < 4000; id++) handle(id, 1); }
    OPAQUE void *helper(void *unused) { for (int i = 0; i < 7; i++) spin(999); return unused; }
    int main(void)
    {
        pthread_t thread;
        pthread_create(&thread, NULL, helper, NULL);
        pthread_join(thread, NULL);
        early();
        late();
    }
"""


def call_named(model, name):
    return max((call for track in model["tracks"] for call in track["calls"]
                if call["name"] == name), key=lambda call: call["total"])


class Timeline(Case):
    def record_phases(self, leaves, *options):
        self.compile(PHASES, "-O2", f"-DLEAVES={leaves}")
        self.record(*options, "./prog")

    def rows_of_report(self, *options):
        return {row["name"]: row for row in self.report(*options)["functions"]
                if row["calls"] or row["total_ns"]}

    def test_a_short_run_is_held_whole(self):
        self.record_phases(2, "--memory")
        model = self.page_model("--raw")
        events = json.loads(self.ctrace("export").stdout)["traceEvents"]
        self.assertCountEqual(
            [(track["tid"], call["name"], call.get("caption"))
             for track in model["tracks"] for call in track["calls"]],
            [(event["tid"], event["name"], event["args"].get("caption"))
             for event in events if event["ph"] == "X"])
        self.assertEqual([track["gaps"] for track in model["tracks"]], [[], []])

        stall, late = call_named(model, "handle"), call_named(model, "late")
        for begin, end in (late["begin"], late["end"]), (stall["end"] - 9999999, late["begin"]):
            [part] = self.page_model("--raw", narrowings=[{"range": [begin, end]}])["parts"]
            expected = self.rows_of_report("--raw", f"--range={begin}ns~{end}ns")
            self.assertEqual(part["rows"].keys(), expected.keys())
            for name, row in expected.items():
                ours = part["rows"][name]
                self.assertEqual(
                    (ours["calls"], ours["time"], ours["total"], ours["estimated"]),
                    (row["calls"], row["self_ns"], row["total_ns"], False), name)
            self.assertEqual(part["rows"]["keep"]["allocated"], expected["keep"]["allocated_bytes"])

    def test_gaps_account_for_all_that_is_left_out(self):
        self.record_phases(20)
        model = self.page_model("--max-calls=100")
        held = sum(len(track["calls"]) for track in model["tracks"])
        left_out = sum(gap["calls"] for track in model["tracks"] for gap in track["gaps"])
        rows = self.rows_of_report()
        self.assertLess(held, 2000)
        self.assertEqual(held + left_out, sum(row["calls"] for row in rows.values()))

        calls = [call for track in model["tracks"] for call in track["calls"]]
        starts = model["data"]["barStarts"]
        for about in model["data"]["functions"]:
            totals = [call["total"] for call in calls if call["name"] == about["name"]]
            self.assertAlmostEqual(max(totals), rows[about["name"]]["max_ns"], delta=2)
            for bar, count in enumerate(about["bars"], about["firstBar"]):
                self.assertTrue(not count or any(starts[bar] <= total < starts[bar + 1]
                                                 for total in totals), (about["name"], bar))

    def test_a_slow_call_is_held_with_callees_that_are_short_for_the_run(self):
        self.compile("""
            #include <unistd.h>
            void nap(int us) { usleep(us); }
            void rare(void) { for (int i = 0; i < 8; i++) nap(100); }
            void other(int n) { while (n--) nap(100); }
            int main(void) { nap(300000); for (int i = 0; i < 9; i++) other(20); rare(); }
        """)
        self.record()
        model = self.page_model("--max-calls=2")
        rare = call_named(model, "rare")
        self.assertLess(rare["total"], model["data"]["timeline"]["least"])
        self.assertFalse([gap for gap in model["tracks"][0]["gaps"]
                          if gap["begin"] >= rare["begin"] and gap["total"] > rare["total"] / 10])
        self.assertTrue(model["tracks"][0]["gaps"])

    def test_a_range_follows_the_phases_of_left_out_and_counted_calls(self):
        for leaves, options in (100, ["--every-call"]), (3000, []):
            with self.subTest(options):
                self.record_phases(leaves, *options)
                late = call_named(self.page_model("--max-calls=100"), "late")
                whole = self.rows_of_report()
                self.assertEqual(whole["late_leaf"]["timed_calls"] == 2000 * leaves, bool(options))
                [part] = self.page_model("--max-calls=100", narrowings=[
                    {"range": [late["begin"], late["end"]]}])["parts"]
                self.assertIn("estimates", part["caveat"])
                self.assertNotIn("early_leaf", part["rows"])
                self.assertAlmostEqual(part["rows"]["late"]["total"] / late["total"], 1, delta=.001)
                leaf = part["rows"]["late_leaf"]
                self.assertTrue(leaf["estimated"])
                self.assertAlmostEqual(leaf["calls"] / (2000 * leaves), 1, delta=.01)
                self.assertAlmostEqual(leaf["time"], whole["late_leaf"]["self_ns"],
                                       delta=late["total"] / 5)

    def test_a_thread_is_exact_however_little_is_held(self):
        self.record_phases(1000)
        tids = [track["tid"] for track in self.page_model("--max-calls=1")["tracks"]]
        parts = self.page_model("--max-calls=1", narrowings=[{"tid": tid} for tid in tids])["parts"]
        self.assertEqual(len(parts), 2)
        for tid, part in zip(tids, parts):
            self.assertEqual(part["caveat"], "")
            self.assertEqual(
                {name: (row["calls"], row["estimated"]) for name, row in part["rows"].items()},
                {name: (row["calls"], False)
                 for name, row in self.rows_of_report(f"--tid={tid}").items()})

    def test_states_add_up_to_the_measures(self):
        self.record_phases(2, "--cpu")
        model = self.page_model("--raw")
        rows = self.report("--raw", "--by=thread")["rows"]
        for track in model["tracks"]:
            [row] = [row for row in rows if row["tid"] == track["tid"]]
            self.assertAlmostEqual(track["states"][1], row["blocked_ns"], delta=20e6)
        self.assertGreater(max(track["states"][1] for track in model["tracks"]), 190e6)

    def test_frequent_events_are_thinned_out_but_rare_ones_and_extremes_stay(self):
        self.compile("""
            #include <ctrace.h>
            void produce(int id) { CTRACE_FLOW(id); }
            void consume(int id) { CTRACE_FLOW(id); }
            int main(void)
            {
                for (int i = 0; i < 100000; i++) {
                    CTRACE_MARK("often #i");
                    CTRACE_COUNTER("queue", i == 54321 ? 9999 : i == 777 ? -5 : i % 10);
                    produce(i);
                    consume(i);
                    if (i == 54321)
                        CTRACE_MARK("once");
                }
            }
        """)
        self.record()
        model = self.page_model("--max-calls=100")
        marks, [queue] = model["tracks"][0]["marks"], model["counters"]
        self.assertTrue(model["data"]["timeline"]["lacksEvents"])
        self.assertIn("once", marks)
        self.assertEqual((queue["least"], queue["most"], queue["values"][-1]), (-5, 9999, 9))
        self.assertEqual(set(model["flows"]), {2})
        for count in len(marks), len(queue["values"]), len(model["flows"]):
            self.assertTrue(2000 < count < 30000, count)

    def test_few_flow_ids_are_not_all_lost(self):
        self.compile("""
            #include <ctrace.h>
            int main(void) { for (int i = 0; i < 900000; i++) CTRACE_FLOW(i % 3); }
        """)
        self.record()
        self.assertEqual(self.page_model()["flows"], [10000] * 3)

    def test_events_keep_no_short_calls(self):
        self.compile("""
            #include <ctrace.h>
            #include <unistd.h>
            void handle(int id) { CTRACE_MARK("step"); if (id == 7) usleep(300000); }
            int main(void) { for (int id = 0; id < 50; id++) handle(id); }
        """)
        self.record()
        model = self.page_model("--min-duration=250ms")
        self.assertEqual({each["name"]: each["calls"] for each in model["data"]["functions"]},
                         {"main": 1, "handle": 1})
        self.assertEqual((len(model["tracks"][0]["calls"]), len(model["tracks"][0]["marks"])),
                         (2, 50))

    def test_deep_callers_many_threads_and_captions_have_limits(self):
        leaves = "".join(f'/** @ProfileCaption("#text") */ void f{i}(const char *text) {{}}\n'
                         for i in range(1500))
        self.compile("#include <pthread.h>\n#include <stdio.h>\n" + leaves + """
            void (*const leaves[])(const char *) = { %s };
            void down(int n, int leaf, const char *text)
            {
                n ? down(n - 1, leaf, text) : leaves[leaf](text);
            }
            void *brief(void *unused) { return unused; }
            int main(void)
            {
                char text[256];
                for (int i = 0; i < 45000; i++) {
                    snprintf(text, sizeof text, "%%-250d", i);
                    down(i < 7500 ? 300 : i / 7500, i %% 1500, text);
                }
                for (int i = 0; i < 3100; i++) {
                    pthread_t thread;
                    pthread_create(&thread, NULL, brief, NULL);
                    pthread_join(thread, NULL);
                }
            }
        """ % ", ".join(f"f{i}" for i in range(1500)))
        self.record("--every-call", "./prog")
        result = self.ctrace("html", "--max-calls=1000")
        self.assertIn("3,000 of 3,101 threads", result.stderr)
        self.assertLess(len(result.stdout), 12e6)

    def test_the_timeline_of_a_growing_trace_ends_with_its_sums(self):
        self.compile("""
            #include <stdlib.h>
            #include <unistd.h>
            void slow_to_read(void) {}
            void step(void) { usleep(200); }
            int main(int argc, char **argv)
            {
                for (int i = 0; i < 10000000; i++) slow_to_read();
                for (int i = 0; i < 1000; i++) step();
                if (!fork()) _exit(system(argv[1]));
                for (int i = 0; i < 100000 && access("model.html", F_OK); i++) step();
            }
        """)
        html = [str(CTRACE), "html", "--max-calls=20000", "-o", "model.html"]
        self.record("--every-call", "./prog", shlex.join(html))
        model = self.model_of("model.html")
        [step] = [each for each in model["data"]["functions"] if each["name"] == "step"]
        held = sum(call["name"] == "step" for track in model["tracks"] for call in track["calls"])
        self.assertGreater(held, 0)
        self.assertAlmostEqual(held, step["calls"], delta=1)

    def test_a_summary_has_only_kept_calls(self):
        self.record_phases(2, "--keep-slow=handle:100ms")
        self.assertEqual(call_named(self.page_model(), "handle")["caption"], "request 1234")
        self.assertIn("no timeline", self.ctrace("html", "--inside=helper").stderr)
        self.record_phases(2, "--summary")
        model = self.page_model("--source")
        self.assertEqual(model["tracks"], [])
        self.assertEqual(model["callSites"], [])
        self.record("-o", "whole", "./prog")
        self.assertIn("no timeline", self.ctrace("html", "whole", "ctrace.data").stderr)

    def test_a_comparison_needs_both_sides_and_shows_the_new_one(self):
        self.record_phases(2, "-o", "old")
        self.record_phases(3, "-o", "new")
        for sides in ["old", "--vs"], ["--vs", "new"]:
            self.assertIn("both sides", self.ctrace("html", *sides, status=2).stderr)
        for options in [], ["--caption=request 2*"]:
            data = self.page_model(*options, "old", "--vs", "new")["data"]
            changes = {each["name"]: each for each in data["comparison"]["changes"]}
            calls = {each["name"]: each["calls"] for each in data["functions"]}
            self.assertEqual(calls["late_leaf"], changes["late_leaf"]["newCalls"])
            self.assertEqual(calls["late_leaf"] * 2, changes["late_leaf"]["oldCalls"] * 3)


SHAPES = r"""#include <ctrace.h>
static const char *secret = "outside every function";
int quoted(void)
{
    // }
    /* } */ return '}' + "\"}"[0] + 1'000;
}
struct Box {
    int a, b;
    Box(int n = {})
        : a{n},
          b{n}
    {
        quoted();
    }
    int one_line() { return a; }
};
int branches(int n)
{
#ifdef ABSENT
    if (n > 1) {
#else
    if (n) {
#endif
        CTRACE_REGION("block");
        n++;
    }
    return [&] {
        return n;
    }();
}
#define GETTER(name) int get_##name() { return 0; }
GETTER(made)
void never_called() { secret = "in a function that did not run"; }
struct Implicit {
    Box box;
    const char *unused() { return secret; }
} global;
#define CHECK(name) int check_##name()
CHECK(raw)
{
#if 0
    if (1) {
#endif
#define OPEN ( \
    )
    return !R"x(
{ )" )x";
}
int main() { return Box().one_line() + !branches(1) + get_made() + check_raw(); }
const char *last() { return secret; }
"""


class Source(Case):
    EXTENTS = {"quoted()": [3, 7], "Box::Box(int)": [10, 15], "Box::one_line()": [16, 16],
               "branches(int)": [18, 31], "block": [25, 27], "main": [50, 50],
               "get_made()": [33, 33], "check_raw()": [40, 49],
               "branches(int)::{lambda()#1}::operator()() const": [28, 30]}

    def record_source(self, text=SHAPES.encode()):
        self.write("src/main.cc", text)
        self.compile(self.dir / "src/main.cc")
        self.record()

    def test_the_page_has_the_functions_that_ran_however_the_file_is_saved(self):
        for start, ending in (b"", b"\n"), (b"\xef\xbb\xbf", b"\r\n"), (b"", b"\r"):
            with self.subTest(ending):
                self.record_source(start + SHAPES.encode().replace(b"\n", ending))
                model = self.page_model("--source")
                [source] = model["data"]["sources"]
                self.assertEqual(model["extents"], self.EXTENTS)
                self.assertTrue(source["current"])
                self.assertEqual(source["lines"][:6], [3, *SHAPES.splitlines()[2:7]])
                self.assertNotIn("secret", str(source))
        self.assertNotIn("1'000", self.ctrace("html").stdout)

    def test_sites_in_inlined_code_and_in_recursion_have_their_time(self):
        self.compile("""\
            __attribute__((noipa)) void leaf(void) { for (volatile int i = 0; i < 99999; i++); }
            void eval(int n);
            static inline __attribute__((always_inline)) void step(int n)
            {
                int unshown = n - 1;
                eval(unshown);
            }
            __attribute__((noipa)) void apply(int n) { step(n); }
            __attribute__((noipa)) void eval(int n) { n ? apply(n) : leaf(); }
            int main(void) { eval(3); }
        """, "-O1")
        self.record()
        model = self.page_model("--source")
        sites = {(caller, line, callee): sums for caller, line, callee, *sums in model["callSites"]}
        self.assertEqual(sites["apply", 6, "eval"][0], 3)
        self.assertGreaterEqual(sites["apply", 6, "eval"][1], sites["eval", 9, "leaf"][1])
        lines = str(model["data"]["sources"][0]["lines"])
        self.assertIn("eval(unshown);", lines)
        self.assertNotIn("int unshown", lines)

    def test_a_changed_file_brings_a_warning(self):
        self.record_source()
        self.assertEqual(self.ctrace("html", "--source").stderr, "")
        self.write("src/main.cc", "int other;\n" * 5)
        self.assertIn("do not match the trace", self.ctrace("html", "--source").stderr)
        self.assertFalse(self.page_model("--source")["data"]["sources"][0]["current"])

    def test_a_moved_file_is_found_but_no_other_of_its_name(self):
        self.record_source()
        shutil.move(self.dir / "src/main.cc", self.dir / "main.cc")
        self.assertEqual(self.page_model("--source")["extents"], self.EXTENTS)
        self.write("main.cc", "private text\n" * 40)
        result = self.ctrace("html", "--source")
        self.assertIn("No such file", result.stderr)
        self.assertNotIn("private text", result.stdout)
