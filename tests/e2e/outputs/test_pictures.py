"""flame, export and replay, on recorded programs."""
import collections
import gzip
import json
import re
import shlex
import xml.etree.ElementTree

from harness import CTRACE, ROOT, WORKLOADS, Case, calls_of

COMMANDS = (["flame"], ["replay"], ["html"], ["export"], ["export", "--format=folded"],
            ["export", "--format=forp"], ["slowest", "*"])


def slices_of(text):
    return [event for event in json.loads(text)["traceEvents"] if event["ph"] == "X"]


class Server(Case):
    def setUp(self):
        super().setUp()
        self.compile(WORKLOADS / "server.c", "-O2")
        self.record("./prog", "60")

    def test_annotations_show_in_every_output(self):
        replay = self.replay()
        self.assertRegex(replay, r's \*   handle  "request 7 from user7"  at .*server\.c:\d+\n')
        self.assertRegex(replay, r's       query  "3 rows for user7"  \{database,io\}  at ')
        self.assertNotIn("\x1b", replay)

        queries = [each for each in slices_of(self.ctrace("export").stdout)
                   if each["args"].get("caption") == "3 rows for user7"]
        self.assertEqual([(each["name"], each["cat"]) for each in queries],
                         [("query", "database,io")])

        svg = xml.etree.ElementTree.fromstring(self.ctrace("flame").stdout)
        titles = "\0".join(each.text for each in svg.iterfind(".//{*}title"))
        self.assertRegex(titles, r"\0handle \(.*\ncalls 60, .*\n.*\n.*s: request \d+ from user")

    def test_every_format_agrees_with_the_report(self):
        report = self.report("--raw")
        self.ctrace("export", "--max-calls", "0", "-o", "all.json.gz")
        timeline = slices_of(gzip.decompress((self.dir / "all.json.gz").read_bytes()))
        self.assertEqual(collections.Counter(each["name"] for each in timeline), calls_of(report))

        stack = json.loads(self.ctrace("export", "--format=forp").stdout)["stack"]
        self.assertEqual(collections.Counter(each["function"] for each in stack[1:]),
                         calls_of(report))
        for entry in stack[1:]:
            self.assertEqual(stack[entry["parent"]]["level"], entry["level"] - 1)

        self_ns = collections.Counter()
        for path, weight in self.stacks().items():
            self_ns[path.rpartition(";")[2]] += weight
        self.assertEqual(self_ns, {each["name"]: each["self_ns"] for each in report["functions"]
                                   if each["calls"]})

    def test_traces_with_the_same_pids_stay_apart(self):
        self.execute("cp", "-r", "ctrace.data", "copy")
        slices = slices_of(self.ctrace("export", "ctrace.data", "copy").stdout)
        self.assertEqual(len({each["pid"] for each in slices if each["name"] == "main"}), 2)

    def test_a_limited_timeline_says_what_it_left_out(self):
        result = self.ctrace("export", "--max-calls", "50")
        self.assertEqual(len(slices_of(result.stdout)), 50)
        self.assertRegex(result.stderr, r"longest 50 of [\d,]+ calls")

    def test_bad_options_lose_no_file(self):
        self.write("kept", "as it was")
        for arguments, message in (
                (["flame", "--weight=leaked"], "--memory"),
                (["flame", "--weight=tmie"], "'time'"),
                (["export", "--format=folded", "--weight=blocked"], "--cpu"),
                (["export", "--weight=calls"], "--format=folded"),
                (["export", "--format=forp", "--max-calls=5"], "--format=trace-event"),
                (["export", "--max-calls=-1"], "-1"),
                (["replay", "--inside=handel"], "'handle'")):
            with self.subTest(arguments):
                self.assertIn(message, self.ctrace(*arguments, "-o", "kept", status=2).stderr)
                self.assertEqual((self.dir / "kept").read_text(), "as it was")

    def test_a_full_disk_is_an_error(self):
        for command in COMMANDS:
            with self.subTest(command):
                self.assertIn("No space", self.ctrace(*command, "-o", "/dev/full", status=2).stderr)

    def test_colour_is_for_terminals_that_want_it(self):
        for no_colour, coloured in ("", True), ("1", False):
            shown = self.execute("script", "-qec", f"{CTRACE} replay --no-pager --depth 2",
                                 "/dev/null", env={"TERM": "xterm", "NO_COLOR": no_colour}).stdout
            self.assertIn("handle", shown)
            self.assertEqual("\x1b[" in shown, coloured)


class HardTraces(Case):
    RECURSION = """
        #include <pthread.h>
        volatile int sink;
        __attribute__((noipa)) void down(int n) { if (n) down(n - 1); sink++; }
        void *start(void *unused) { down(199999); return unused; }
        int main(void) {
            pthread_attr_t attributes;
            pthread_t thread;
            pthread_attr_init(&attributes);
            pthread_attr_setstacksize(&attributes, 256 << 20);
            pthread_create(&thread, &attributes, start, 0);
            return pthread_join(thread, 0);
        }"""

    def test_deep_recursion_takes_little_stack_and_disk(self):
        self.compile(self.RECURSION, "-O2")
        self.record()
        for command in COMMANDS:
            with self.subTest(command):
                self.execute("prlimit", "--stack=1048576", CTRACE, *command, "-o", "out")
                limit = 2e6 if command[0] in ("flame", "html") else 40e6
                self.assertLess((self.dir / "out").stat().st_size, limit)
        folded = self.ctrace("export", "--format=folded", "--weight=calls").stdout
        self.assertEqual(sum(map(int, re.findall(r";down (\d+)$", folded, re.M))), 200000)

    def test_every_output_says_that_a_trace_is_incomplete_and_a_closed_pipe_is_quiet(self):
        self.compile(WORKLOADS / "server.c", "-O2")
        self.record("--max-size", "256K", "./prog", "800")
        for command in COMMANDS:
            with self.subTest(command):
                result = self.ctrace(*command)
                self.assertIn("incomplete", result.stderr)
                expected = '"complete":false' if command[-1] in ("html", "--format=forp") else \
                    "(?i)incomplete"
                self.assertTrue(re.search(expected, result.stdout))
                piped = self.execute("sh", "-c", f"{shlex.join([str(CTRACE), *command])} | true")
                self.assertNotIn("cannot", piped.stderr)

    def test_a_crash_and_a_jump_are_marked(self):
        self.compile("""
            #include <setjmp.h>
            jmp_buf back;
            void leap(void) { longjmp(back, 1); }
            void crash(void) { __builtin_trap(); }
            int main(void) { if (!setjmp(back)) leap(); crash(); }""")
        self.record(status=None)
        replay = self.replay()
        self.assertRegex(replay, r"leap  at main\.c:6  \[inferred end\]\n")
        self.assertRegex(replay, r"# killed by SIG\w+; this thread stood in crash < main\n")
        marks = {each["name"]: each["args"] for each in slices_of(self.ctrace("export").stdout)}
        self.assertTrue(marks["leap"]["inferred_end"] and marks["crash"]["unfinished"])

    def test_slices_nest_across_fork_and_exec(self):
        self.compile("""
            #include <sys/wait.h>
            #include <unistd.h>
            void again(char *self) { execl(self, self, "again", (char *)0); }
            void last(void) {}
            int main(int argc, char **argv) {
                if (argc > 1) last(); else if (fork()) wait(0); else again(argv[0]);
            }""")
        self.record()
        slices = {each["name"]: each for each in slices_of(self.ctrace("export").stdout)}
        self.assertEqual(slices["again"]["pid"], slices["last"]["pid"])
        first, second = sorted((each["ts"], each["ts"] + each["dur"])
                               for each in slices_of(self.ctrace("export").stdout)
                               if each["name"] == "main" and each["pid"] == slices["last"]["pid"])
        self.assertLess(first[1], second[0])

    def test_forp_tells_classes_from_namespaces(self):
        self.compile("""
            namespace geo { struct Box { int area() { return 0; } }; int one() { return 0; } }
            int main() { return geo::Box().area() + geo::one(); }""", name="main.cc")
        self.record()
        stack = json.loads(self.ctrace("export", "--format=forp").stdout)["stack"]
        self.assertEqual({each["function"]: each.get("class") for each in stack},
                         {"{main}": None, "main": None, "area": "geo::Box", "geo::one()": None})
        self.assertEqual(stack[0]["file"], "main.cc")

    def flame_texts(self, *arguments):
        """The frames' labels, then the heading and the line below it."""
        svg = xml.etree.ElementTree.fromstring(self.ctrace("flame", *arguments).stdout)
        return [each.text for each in svg.iterfind(".//{*}text")]

    def test_a_cpp_name_that_does_not_fit_keeps_its_end(self):
        self.compile(ROOT / "tests" / "browser" / "long_names.cc")
        self.record()
        self.assertCountEqual(self.flame_texts("--weight=calls")[:-2], [
            "all", "main", "operator<<", "Table::find", "storage::detail::wide(int)", "insert",
            "reorga…"])

    def test_the_heading_of_several_programs_says_so(self):
        for output in "one", "two":
            self.compile("int main(void) { return 0; }", output=output)
        self.record("sh", "-c", "./one; ./one")
        self.assertEqual(self.flame_texts()[-2], "one")
        self.record("sh", "-c", "./one; ./two; ./two")
        self.assertEqual(self.flame_texts()[-2], "2 programs, starting with one")

    def test_info_allows_that_a_process_left_by_exit(self):
        self.compile("#include <unistd.h>\nint main(void) { _exit(0); }")
        self.execute("./prog", env={"CTRACE_OUTPUT": "ctrace.data"})
        self.assertRegex(self.ctrace("info").stdout, "End: +not recorded: .*_exit")
