"""ctrace doctor, on machines and installations that really have each fault."""
import os
import re
import shutil
import signal
import unittest

from harness import BUILD, CTRACE
from installed import Installed
from surroundings import WITHOUT_RSEQ, after_mounting, without_cycle_counter, without_perf_events

# These leave out the slow checks, for a test of one that needs no program.
NO_COMPILER = ["--compiler", "false"]


class Doctor(Installed):
    def setUp(self):
        super().setUp()
        self.scratch = self.dir / "scratch"
        self.scratch.mkdir()

    def doctor(self, *options, wrapper=(), ctrace=CTRACE, env=None, status=0):
        """Returns each check's state and text, its fix included."""
        said = self.execute(*wrapper, ctrace, "doctor", *options, status=status,
                            env={"TMPDIR": str(self.scratch), "CC": "", **(env or {})}).stdout
        self.assertEqual(list(self.scratch.iterdir()), [])
        entries = re.findall(r"(?m)^(ok  |warn|FAIL|-   )  (.{12}) (.*(?:\n .*)*)", said)
        for state, name, text in entries:
            self.assertEqual(bool(re.search(r"fix: +\S", text)), state in ("warn", "FAIL"), name)
        return {name.strip(): f"{state.strip()} {' '.join(text.split())}"
                for state, name, text in entries}

    def test_a_sound_installation(self):
        checks = self.doctor(env={"LD_LIBRARY_PATH": str(BUILD), "CC": "env g++ '-DA=b c'"})
        self.assertRegex(checks["compiler"], r"^ok g\+\+")
        for name in ("files", "plugin", "record", "short name", "summary", "memory", "lttng"):
            self.assertRegex(checks[name], "^ok ")
        may_watch = self.ctrace("record", "--cpu", "true", status=None).returncode == 0
        self.assertEqual(checks["perf"].startswith("ok "), may_watch)

    def test_compilers_that_cannot_serve(self):
        for compiler, check, said in (
                ("no-such-gcc", "compiler", "no-such-gcc.*fix: install GCC"),
                ("clang", "compiler", "clang is not GCC.*fix: install GCC"),
                ("gcc -nostdinc", "compiler", "even without the plugin.*fix: .*libc6-dev"),
                ("gcc -fsplit-stack", "plugin", "gets no probes.*fix: compile without"),
                ("gcc -static", "record", "must be linked with -lctrace")):
            with self.subTest(compiler):
                checks = self.doctor("--compiler", compiler, env={"CC": "gcc"}, status=1)
                self.assertRegex(checks[check], f"^FAIL .*{said}")
                self.assertEqual(checks["lttng"], "- not tried")

    def test_a_plugin_for_another_release(self):
        prefix = self.install_and_move()
        plugin = prefix / "lib/ctrace/ctrace.so"
        version = self.execute("gcc", "-dumpfullversion").stdout.strip().encode()
        plugin.write_bytes(plugin.read_bytes().replace(version, b"99" + version[2:]))
        self.assertRegex(self.doctor(ctrace=prefix / "bin/ctrace", status=1)["plugin"],
                         "^FAIL .*not built for this compiler.*GCC 99.*fix: .*CTRACE_COMPILERS")

    def test_a_broken_installation(self):
        prefix = self.install_and_move()
        ctrace = prefix / "bin/ctrace"
        for passes in prefix.glob("lib/ctrace/ctrace-gcc-*"):
            passes.write_bytes(b"")
        self.assertRegex(self.doctor(ctrace=ctrace, status=1)["plugin"],
                         "^FAIL ctrace: cannot load the passes.*fix: build and install")
        (prefix / "lib/ctrace/libctrace.so.1").unlink()
        self.assertRegex(self.doctor(ctrace=ctrace, status=1)["files"],
                         "^FAIL .*/libctrace.so.1: No such file.*fix: install ctrace again")

    def test_missing_features_leave_tracing_working(self):
        tools = self.dir / "tools"
        tools.mkdir()
        for tool in ("gcc", "as", "ld"):
            (tools / tool).symlink_to(shutil.which(tool))
        checks = self.doctor(wrapper=without_perf_events(self),
                             ctrace=self.install_and_move() / "bin/ctrace",
                             env={"PATH": str(tools), "LD_LIBRARY_PATH": str(BUILD)})
        self.assertRegex(checks["lttng"], "^warn .*lttng-sessiond.*fix: install lttng-tools")
        self.assertRegex(checks["perf"], "^warn .*perf_event_open.*fix: .*seccomp")
        self.assertRegex(checks["counters"], "^warn .*not permitted.*fix: .*ctrace-instructions")
        self.assertRegex(checks["short name"], "^warn .*another installation")

    def test_no_restartable_sequences(self):
        checks = self.doctor(*NO_COMPILER, wrapper=WITHOUT_RSEQ, status=1)
        self.assertRegex(checks["rseq"], "^warn .*fix: .*GLIBC_TUNABLES")

    def test_no_cycle_counter(self):
        checks = self.doctor(*NO_COMPILER, wrapper=without_cycle_counter(self), status=1)
        self.assertRegex(checks["clock"], "^warn .*CLOCK_MONOTONIC.*fix: ")

    def test_a_folder_that_runs_no_programs(self):
        wrapper = after_mounting(self, f"mount -t tmpfs -o noexec none {self.scratch}")
        self.assertRegex(self.doctor(wrapper=wrapper, status=1)["record"],
                         "^FAIL .*Permission denied.*fix: set TMPDIR")

    def test_a_daemon_that_is_closed_to_the_user(self):
        wrapper = after_mounting(self, "mount -t tmpfs none /run && mkdir -m 0 /run/lttng")
        checks = self.doctor(*NO_COMPILER, status=1,
                             wrapper=[*wrapper, "setpriv", "--bounding-set=-all"])
        self.assertRegex(checks["lttng group"], "^warn .*fix: sudo usermod -aG tracing")

    def test_an_interrupt_leaves_nothing_behind(self):
        self.assertEqual(self.doctor("--compiler", "sh -c 'kill $PPID' sh", status=-signal.SIGTERM)
                         .keys(), {"files"})

    def test_wrong_usage(self):
        self.assertIn("is not a valid command",
                      self.ctrace("doctor", "--compiler", "'", status=2).stderr)
        self.assertIn("takes no operand", self.ctrace("doctor", "gcc", status=2).stderr)
        said = self.ctrace("doctor", env={"TMPDIR": os.devnull}, status=2).stderr
        self.assertIn("set TMPDIR", said)


if __name__ == "__main__":
    unittest.main()
