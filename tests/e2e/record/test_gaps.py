"""What a trace lacks is said by `record`, and wherever the trace is shown."""
import os
import re
import signal

from harness import CTRACE, Case, calls_of
from lttng_harness import LttngCase
from service_harness import SERVICE
from surroundings import after_mounting, needs_perf_events

PROGRAM = """
    #include <stdlib.h>
    #include <unistd.h>
    __attribute__((noipa)) void work(void) {}
    __attribute__((noipa)) void rest(int ms) { usleep(ms * 1000); }
    int main(int argc, char **argv)
    {
        for (int n = atoi(argv[1]); n; n--)
            work();
        rest(argc > 2 ? atoi(argv[2]) : 0);
        return 0;
    }
"""
OUTPUTS = ("report", "report --by=file", "report --format=csv", "report --format=json", "info",
           "flame", "html", "replay", "export", "export --format=folded", "export --format=forp",
           "slowest rest", "slowest rest --format=json", "stat", "stat --format=json",
           *(f"diff --format={name} ctrace.data ctrace.data"
             for name in ("text", "markdown", "json", "svg")))


class Gaps(Case):
    shows_library_calls = True

    def setUp(self):
        super().setUp()
        self.compile(PROGRAM)

    def assert_line_agrees(self, line, *trace):
        """`record`'s closing line has the calls and the warnings of `report`."""
        report = self.report(*trace)
        self.assertIn(f"ctrace: {sum(calls_of(report).values()):,} call", line)
        self.assertEqual("INCOMPLETE" in line, not report["complete"], line)
        for warning in report["warnings"]:
            self.assertIn(re.sub(r"^\S+: ", "", warning), line)
        return report


class Filters(Gaps):
    def test_every_output_names_both_kinds(self):
        self.record("--not-inside=work", "./prog", 5, 2)
        for command in OUTPUTS:
            with self.subTest(command):
                text = self.ctrace(*command.split(), "--min-duration=1ms").stdout.replace("\\", "")
                self.assertIn("--not-inside=work", text)
                self.assertIn("--min-duration=1ms", text)

    def test_no_output_of_a_whole_trace_speaks_of_them(self):
        self.record("./prog", 5)
        for command in OUTPUTS:
            self.assertNotRegex(self.ctrace(*command.split()).stdout, '"filters"|Filtered when')

    def test_every_mode_keeps_them(self):
        for option in "--summary", "--last=1M", "--lttng", "--lttng=events":
            self.record(option, "--depth=1", "./prog", 5)
            self.assertIn("--depth=1", self.report()["filters"]["recording"])

    def test_uncalled_functions_that_are_not_known(self):
        for option in "--max-size=1M", "--lttng":
            self.record(option, "./prog", 0)
            self.assertIn("-z may lack functions", self.ctrace("report", "-z").stderr)

    def test_uncalled_functions_of_many_libraries(self):
        self.compile("void idle_000(void) {}", "-S", "-fPIC", output="idle.s")
        text = (self.dir / "idle.s").read_text()
        for number in range(130):
            # The hash of the function's name, which a module is known by, follows that of its file.
            self.write(f"{number}.s", re.sub(
                r"(\t\.long \d{6,}\n\t\.long )\d{6,}", rf"\g<1>{number + 1}",
                text.replace("idle_000", f"idle_{number:03}"), count=1))
        self.execute("sh", "-c", "for s in [0-9]*.s; do gcc -shared -nostdlib $s -o $s.so; done")
        self.compile(PROGRAM, "-Wl,--no-as-needed", *self.dir.glob("*.so"))
        self.record("./prog", 0)
        self.assertEqual(self.ctrace("report", "-bzp").stdout.count("idle_"), 130)

    def test_forp_s_main_lasts_as_long_as_the_range(self):
        self.record("./prog", 0, 50)
        dump = self.ctrace("export", "--format=forp", "--range=10ms~20ms").stdout
        self.assertRegex(dump, r'"\{main\}".*"usec":10000\b')


class Coverage(Gaps):
    def test_a_trace_that_stops_early(self):
        for options in [], ["--lttng"]:
            line = self.record(*options, "--max-size=64K", "./prog", 100000, 1000).stderr
            self.assertRegex(line, r"--summary.*covers only the first \S+ .s of the run's \S+ s")
            self.assert_line_agrees(line)
        for command in "report", "flame", "html", "replay", "export", "info":
            self.assertIn("covers only the first", self.ctrace(command).stdout)

    def test_the_last_calls(self):
        line = self.record("--last=64K", "./prog", 100000).stderr
        self.assertIn("covers only the last", line)
        self.assert_line_agrees(line)

    def on_small_disk(self, size):
        (self.dir / "small").mkdir()
        mount = f"mount -t tmpfs -o size={size} tmpfs small"
        if os.getuid() == 0:
            return ["unshare", "--mount", "sh", "-c", f'{mount} && exec "$@"', "sh"]
        return after_mounting(self, mount)

    def test_a_disk_with_no_room_for_any_lttng_event(self):
        said = self.execute(*self.on_small_disk("100k"), "sh", "-c", f"""
            {CTRACE} record --lttng=events -o small/trace \\
                sh -c 'cat /dev/zero >small/filler; ./prog 20000'
            {CTRACE} report small/trace""", status=2).stderr
        self.assertRegex(said, "ctrace: 0 calls.*the disk was full\n")
        self.assertIn("has no calls that can be read: the disk was full", said)

    def test_a_full_disk_under_lttng(self):
        prefix = self.on_small_disk("2m")
        for kind, calls in ("packed", 1000000), ("events", 20000):
            with self.subTest(kind):
                # The second process starts when the disk is full already.
                line = self.execute(*prefix, "sh", "-c", f"""
                    {CTRACE} record --lttng={kind} -o small/trace sh -c './prog {calls}; ./prog 1'
                    cp -r small/trace {kind}""").stderr
                self.assertIn("the disk was full", line)
                self.assertGreater(calls_of(self.assert_line_agrees(line, kind))["work"], 1000)


class Children(Gaps):
    def test_a_relative_directory_is_where_the_variable_was_set(self):
        (self.dir / "a" / "b").mkdir(parents=True)
        self.compile("""
            #include <unistd.h>
            int main(void) { return chdir("a") || execl("../prog", "prog", "7", NULL); }
        """, name="mover.c", output="mover")
        for number, command in enumerate((
                ["sh", "-c", "./prog 3; cd a; ../prog 4"],
                ["bash", "-c", "./prog 3; cd a; cd b; ../../prog 4"],
                ["sh", "-c", "(cd a/b; ../../prog 3); (cd a; ../prog 4); true"], ["./mover"])):
            with self.subTest(command):
                self.execute(*command, env={"CTRACE_OUTPUT": f"t{number}"})
                self.assertEqual(calls_of(self.report(f"t{number}"))["work"], 7)

    def test_separate_runs_have_separate_directories(self):
        (self.dir / "a").mkdir()
        self.execute("sh", "-c", """export CTRACE_OUTPUT=t
            sh -c './prog 3; true'; (cd a; sh -c '../prog 4; true'); true""")
        self.assertEqual([calls_of(self.report(trace))["work"] for trace in ("t", "a/t")], [3, 4])

    def test_a_child_without_the_variables(self):
        for options in [], ["--summary"], ["--lttng"], ["--lttng=events"]:
            with self.subTest(options):
                line = self.record(*options, "sh", "-c", "./prog 5 150; env -i ./prog 5").stderr
                self.assertRegex(line, "INCOMPLETE: .*started without the CTRACE_ variables")
                self.assertFalse(self.report()["complete"])

    def test_a_child_that_cannot_load_the_runtime(self):
        self.compile(PROGRAM, "-static", output="static")
        line = self.record("sh", "-c", "./prog 5; ./static 5 2>/dev/null").stderr
        self.assertIn("could not load the runtime", line)
        self.assert_line_agrees(line)

    def test_children_that_are_meant_to_be_left_out(self):
        self.record("sh", "-c", "./prog 5; env -i /bin/true; CTRACE_OUTPUT= ./prog 5")
        self.assertTrue(self.report()["complete"])

    def test_processes_that_share_a_pid(self):
        alone = "unshare --map-root-user --pid --fork"
        if self.execute(*alone.split(), "true", status=None).returncode:
            self.skipTest("namespaces are not allowed here")
        self.record("sh", "-c", f"{alone} ./prog 1 300 & {alone} ./prog 1 300; wait")
        self.assertEqual(len(re.findall("End: +.*exit", self.ctrace("info").stdout)), 2)


class Helpers(LttngCase):
    shows_library_calls = True

    def setUp(self):
        super().setUp()
        self.compile(SERVICE)

    def test_a_filter_of_the_session_is_named(self):
        self.start_daemon()
        self.session(rule=["--filter", 'function == "parse"'])
        self.execute("sh", "-c", "echo 3 | ./prog")
        self.lttng("destroy")
        self.assertIn("LTTng session", self.report("s")["filters"]["recording"])

    def test_record_tells_of_an_observer_that_was_killed(self):
        needs_perf_events(self)
        for option, role, words in (("--summary", "write", "ctrace-observer was killed"),
                                    ("--cpu", "collect", "neither running")):
            with self.subTest(option):
                service = self.start_service(CTRACE, "record", option)
                service.serve(1)
                self.ctrace("info")
                os.kill(self.helper(role), signal.SIGKILL)
                service.serve(100000)
                self.assertIn(words, service.finish()[1])
                self.assertIn(words, " ".join(self.report()["warnings"]))

    def test_record_tells_of_events_that_are_lost_at_exit(self):
        self.compile("""
            #include <pthread.h>
            #include <unistd.h>
            __attribute__((noipa)) void work(void) {}
            static void *spin(void *p) { for (int i = 0; i < 1000000; i++) work(); return p; }
            int main(void) { pthread_t t; pthread_create(&t, NULL, spin, NULL); usleep(20000); }
        """)
        line = self.record("--lttng=events", "./prog").stderr
        report = self.report()
        self.assertEqual("INCOMPLETE" in line, not report["complete"])
        self.assertIn(f"ctrace: {sum(calls_of(report).values()):,} calls", line)
