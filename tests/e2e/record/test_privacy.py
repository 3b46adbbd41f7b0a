"""Traces are their owner's alone, and what is made to be shared has no arguments."""
import stat

from harness import Case, calls_of
from lttng_harness import BABELTRACE
from surroundings import needs_perf_events

PROGRAM = """
    #include <stdlib.h>
    #include <sys/stat.h>
    #include <sys/wait.h>
    #include <unistd.h>
    __attribute__((noipa)) void login(void) {}
    int main(int argc, char **argv)
    {
        umask(strtol(argv[1], NULL, 8));
        if (fork())
            wait(NULL);
        login();
        return 0;
    }
"""


class Privacy(Case):
    def setUp(self):
        super().setUp()
        self.compile(PROGRAM)

    def mode(self, path):
        return stat.S_IMODE((self.dir / path).stat().st_mode)

    def assert_private(self, trace):
        for path in [self.dir / trace, *(self.dir / trace).rglob("*")]:
            self.assertEqual(oct(self.mode(path)), oct(0o700 if path.is_dir() else 0o600), path)
        self.assertEqual(calls_of(self.report(trace))["login"], 2)

    def test_every_mode(self):
        needs_perf_events(self)
        for option in "--depth=9", "--summary", "--last=1M", "--cpu", "--lttng", "--lttng=events":
            with self.subTest(option):
                self.record(option, "./prog", "0", umask=0)
                self.assert_private("ctrace.data")
        self.assert_private("ctrace.data.old")

    def test_any_umask_without_record(self):
        for mask in 0, 0o777:
            self.execute("./prog", f"{mask:o}", umask=mask, env={
                "CTRACE_OUTPUT": f"trace{mask}", "CTRACE_OPTIONS": "--summary"})
            self.assert_private(f"trace{mask}")

    def test_a_snapshot(self):
        self.record("./prog", "0")
        self.ctrace("snapshot", "-o", "copy", umask=0)
        self.assert_private("copy")

    def test_a_folder_that_is_given_keeps_its_mode_and_hides_the_trace(self):
        for option in "--depth=9", "--lttng":
            (self.dir / option[2:]).mkdir(mode=0o750)
            for _ in range(2):
                self.record(option, "-o", option[2:], "./prog", "0")
            self.assertEqual(self.mode(option[2:]), 0o750)
            inner, = (self.dir / option[2:]).iterdir()
            self.assert_private(inner)

    def test_arguments_are_shared_only_on_request(self):
        self.record("./prog", "0", "--password=secret")
        for command in "flame", "html", "export":
            with self.subTest(command):
                self.assertNotIn("secret", self.ctrace(command).stdout)
                self.assertIn("--password=secret", self.ctrace(command, "--command-line").stdout)
        for command in ("export --format=forp", "export --format=folded",
                        "diff --format=svg ctrace.data ctrace.data"):
            self.assertNotIn("secret", self.ctrace(*command.split()).stdout)
        for sink in "flame", "timeline":
            graph = [*BABELTRACE, "ctrace.data", f"--component=sink.ctrace.{sink}"]
            self.assertNotIn("secret", self.execute(*graph).stdout)
            self.assertIn("secret", self.execute(*graph, "--params=command-line=yes").stdout)
