"""`ctrace report` beside the real gprof, on the same programs."""
import collections
import re
import unittest

from harness import WORKLOADS, Case

C_PROGRAM = """
    volatile long sum;
    void leaf(void) { sum++; }
    static void hidden(void) { leaf(); }
    void down(int n) { if (n) down(n - 1); else leaf(); }
    void pong(int n);
    void ping(int n) { if (n) pong(n - 1); leaf(); }
    void pong(int n) { if (n == 3) pong(n - 1); else if (n) ping(n - 1); }
    void one(int n);
    void three(int n) { if (n) one(n - 1); else ping(2); }
    void two(int n) { three(n); }
    void one(int n) { two(n); }
    void unused(void) {}
    void other(void) { pong(1); down(1); }
    int main(void) { down(3); ping(6); hidden(); other(); one(2); }
"""

CXX_PROGRAM = """
    long add(long a, long b) { return a + b; }
    double add(double a, double b) { return a + b; }
    namespace geo {
    struct Point {
        int x;
        Point(int value) : x(value) {}
        ~Point() { add(1L, 2L); }
        int get() const { return x; }
        bool operator<(const Point &other) const { return get() < other.get(); }
    };
    }
    template <class T> T twice(T value) { return add(value, value); }
    static unsigned fib(unsigned n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }
    int main() {
        geo::Point a(1), b(2);
        return (b < a) + twice(0L) + twice(0.0) + fib(6) - 8;
    }
"""

# gprof knows these by the lines of their braces: 3, 8, 10 and 11, and in the other file 3 and 5.
BRACES = """volatile long sum;
    static void below(void)
    { sum++; }
    void early(void), late(void);
    void long_head(int a,
                   int b,
                   int c)
    { sum += a + b + c; below(); }

    void beside(void) { long_head(1, 2, 3); early(); }
    void next(void) { beside(); late(); }
    int main(void) { next(); below(); }
"""
OTHER_BRACES = """extern volatile long sum;

    void early(void) { sum++; }
    void late(void)
    { sum++; }
"""

TIME = r"\d+\.\d+"
CITED = r"(?P<name>\S.*?)(?: <cycle (?P<cycle>\d+)>)? [\[(](?P<index>\d+)[\])]"
PRIMARY = re.compile(rf"\[\d+\](?: +{TIME}){{3}} +(?P<called>\d+(?:\+\d+)?)? +{CITED}")
RELATIVE = re.compile(rf"(?: +(?P<self>{TIME}) +(?P<children>{TIME}))?"
                      rf" +(?P<called>\d+(?:[/+]\d+)?) +{CITED}")
FLAT = re.compile(rf" *{TIME} +{TIME} +{TIME}(?: +(\d+) +{TIME} +{TIME})? +(\S.*)")

Entry = collections.namedtuple("Entry", "above primary below")


def flat_calls(text):
    """Calls by name. ctrace counts main's one call and gprof does not, so it is left out."""
    table = text.split("\f")[0] if text.startswith("Flat profile:") else ""
    rows = [FLAT.fullmatch(line) for line in table.splitlines()[5:]]
    return {row[2]: row[1] for row in rows if row and row[2] != "main"}


def graph_entries(text):
    """Parses as strictly as gprof2dot: a heading, entries that end in dashes, and a form feed."""
    heading = re.search(r"^index % time +self +children +called +name\n", text, re.M)
    if not heading:
        return []
    *blocks, rest = re.split(r"^-{47}\n", text[heading.end():], flags=re.M)
    assert "\f" in rest, rest
    entries = []
    for block in blocks:
        lines = [line for line in block.splitlines() if line.strip() != "<spontaneous>"]
        parsed = [(PRIMARY if line[0] == "[" else RELATIVE).fullmatch(line) for line in lines]
        assert all(parsed), block
        middle, = (i for i, line in enumerate(lines) if line[0] == "[")
        entries.append(Entry(parsed[:middle], parsed[middle], parsed[middle + 1:]))
    return entries


def graph_counts(text):
    """All that does not depend on time. A cycle goes by its members."""
    counts = {}
    for entry in graph_entries(text):
        above, below = ({(line["name"], line["called"], bool(line["cycle"])) for line in lines}
                        for lines in (entry.above, entry.below))
        name = entry.primary["name"]
        if name.startswith("<cycle"):
            name = tuple(sorted(member for member, _, _ in below))
        counts[name] = (entry.primary["called"], above, below)
    return counts


class Gprof(Case):
    def profile(self, source, *others, name="main.c"):
        # gprof rounds a call's address down to 16 bytes, which must not reach the function before.
        self.compile(source, *others, "-O0", "-g", "-pg", "-falign-functions=16", name=name,
                     output="sampled", probes=False)
        self.execute("./sampled")
        self.compile(source, *others, "-O0", name=name)
        self.record()

    def tables(self, *flags):
        return (self.ctrace("report", "-b", *flags).stdout,
                self.execute("gprof", "-b", *flags, "sampled").stdout)

    def assert_same(self, *flags):
        ours, theirs = self.tables(*flags)
        self.assertTrue(flat_calls(theirs) or graph_counts(theirs))
        self.assertEqual(flat_calls(ours), flat_calls(theirs))
        # gprof has an entry for main only if some sample happened to fall under it.
        self.assertEqual(graph_counts(ours) | {"main": None}, graph_counts(theirs) | {"main": None})
        self.assertEqual("Index by function name" in ours, "Index by function name" in theirs)

    def test_calls_arcs_and_cycles_under_each_flag(self):
        self.profile(C_PROGRAM)
        for flags in ("", "-p", "-q", "-P", "-Q", "-pleaf -pping", "-Pleaf", "-qother", "-Qother",
                      "-Qping", "-qother -Qdown", "-p -Qdown", "-pmain.c", "-pmain.c:hidden",
                      "--flat-profile=down --graph=down", "--no-graph", "--no-flat-profile"):
            with self.subTest(flags):
                self.assert_same(*flags.split())

    def test_functions_by_line(self):
        self.profile(BRACES, self.write("other.c", OTHER_BRACES).name)
        for flags in ("-pmain.c:3", "-pother.c:3", "-p3", "-p:3", "-p8", "-pmain.c:8", "-p10",
                      "-p11 -pother.c:5", "-Pmain.c:8", "-P3", "-qmain.c:10", "-Q10"):
            with self.subTest(flags):
                self.assert_same(*flags.split())
        self.assertEqual(flat_calls(self.ctrace("report", "-pmain.c:5").stdout), {"long_head": "1"})
        for symbol in ("main.c:1", "main.c:99", "absent.c:3", "0"):
            self.assertIn(f"no function in the trace begins at '{symbol}'",
                          self.ctrace("report", f"-p{symbol}", status=2).stderr)

    def test_cxx_names(self):
        self.profile(CXX_PROGRAM, name="main.cc")
        self.assert_same()
        self.assertEqual(flat_calls(self.ctrace("report", "-padd(long, long)").stdout),
                         {"add(long, long)": "3"})

    def test_unused_functions(self):
        self.profile(C_PROGRAM)
        for text in self.tables("-z"):
            self.assertIsNone(flat_calls(text)["unused"])
        for text in self.tables():
            self.assertNotIn("unused", text)

    def test_static_functions_are_charged_to_their_callers(self):
        self.profile(C_PROGRAM)
        ours, theirs = self.tables("-a")
        self.assertEqual(flat_calls(ours).keys(), flat_calls(theirs).keys())
        self.assertIn("leaf", {name for name, _, _ in graph_counts(ours)["main"][2]})

    def test_explanations_do_not_disturb_the_tables(self):
        self.profile(C_PROGRAM)
        explained, brief = self.ctrace("report").stdout, self.ctrace("report", "-b").stdout
        self.assertGreater(len(explained), len(brief) + 1000)
        self.assertEqual(graph_counts(explained), graph_counts(brief))
        self.assertEqual(flat_calls(explained), flat_calls(brief))

    def test_time_per_caller_is_measured(self):
        """gprof would give `costly` 1% of the time, for its 1% of the calls."""
        self.compile("""
            #include <unistd.h>
            void wait_for(int us) { if (us) usleep(us); }
            void costly(void) { wait_for(300000); }
            void cheap(void) { for (int i = 0; i < 99; i++) wait_for(0); }
            int main(void) { costly(); cheap(); }
        """)
        self.record()
        entry, = (entry for entry in graph_entries(self.ctrace("report").stdout)
                  if entry.primary["name"] == "wait_for")
        self.assertEqual([(line["name"], line["called"]) for line in entry.above],
                         [("cheap", "99/100"), ("costly", "1/100")])
        self.assertGreaterEqual(float(entry.above[1]["self"]), 0.299)

    def test_server_by_group_and_caption(self):
        self.compile(WORKLOADS / "server.c", "-O2")
        self.record("./prog", "100")
        groups = {row["name"]: row for row in self.report("--by=group")["rows"]}
        self.assertEqual({name: groups[name]["calls"] for name in ("view", "database", "io")},
                         {"view": 100, "database": 100, "io": 200})
        self.assertGreater(groups["io"]["self_ns"], 100 * 200_000)
        captions = {row["name"] for row in self.report("--by=caption")["rows"]}
        self.assertLessEqual({"request 7 from user7", "3 rows for user99"}, captions)
        self.assertEqual({row["name"] for row in self.report("--group=io")["functions"]},
                         {"query", "call_backend"})


if __name__ == "__main__":
    unittest.main()
