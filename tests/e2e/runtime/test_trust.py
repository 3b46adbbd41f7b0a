"""A program loads no runtime that another user owns or could have replaced."""
import os
import shutil

from harness import BUILD, Case, calls_of

OTHER_USER = 54321
STAND_IN = r"""
    #include <unistd.h>
    __attribute__((constructor)) static void run(void) { write(1, "stand-in\n", 9); }
"""


class Trust(Case):
    def setUp(self):
        super().setUp()
        self.dir.chmod(0o755)
        self.folder = self.dir / "prefix" / "lib"
        self.folder.mkdir(parents=True)
        for path in [*BUILD.glob("ctrace*"), *BUILD.glob("libctrace*.so*")]:
            if path.is_file():
                shutil.copy(path, self.folder)
        self.runtime = self.folder / "libctrace.so.1"
        self.compile("int main(void) { return 0; }", f"-fplugin={self.folder}/ctrace.so",
                     probes=False)

    def plant_stand_in(self):
        self.compile(STAND_IN, "-shared", "-fPIC", output=self.runtime, probes=False)

    def run_asked(self, **env):
        return self.execute("./prog", env={"CTRACE_OUTPUT": "trace", **env})

    def assert_refused(self, culprit, fault, **env):
        run = self.run_asked(**env)
        self.assertEqual(run.stdout, "")
        self.assertRegex(run.stderr,
                         rf"\Actrace: .* cannot be trusted: {culprit} {fault}; .*\n\Z")

    def needs_root(self):
        if os.getuid():
            self.skipTest("it takes root to give a file away")

    def test_what_others_can_write(self):
        self.plant_stand_in()
        self.assertEqual(self.run_asked().stdout, "stand-in\n")
        for path in self.runtime, self.folder, self.folder.parent:
            with self.subTest(path.name):
                path.chmod(0o757)
                self.assert_refused(path, "is writable by other users")
                path.chmod(0o755)

    def test_what_another_user_or_group_has(self):
        self.needs_root()
        self.plant_stand_in()
        for path in self.runtime, self.folder, self.folder.parent:
            with self.subTest(path.name):
                os.chown(path, OTHER_USER, 0)
                self.assert_refused(path, "belongs to another user")
                self.assertEqual(self.run_asked(SUDO_UID=str(OTHER_USER)).stdout, "stand-in\n")
                os.chown(path, 0, OTHER_USER)
                path.chmod(0o775)
                self.assert_refused(path, "is writable by other users")
                os.chown(path, 0, 0)

    def test_links_are_followed_and_judged(self):
        self.plant_stand_in()
        (self.dir / "open").mkdir()
        (self.dir / "open").chmod(0o777)
        self.runtime.rename(self.dir / "open" / "runtime.so")
        self.runtime.symlink_to("../../open/runtime.so")
        self.assert_refused(r"\S*/open", "is writable by other users")
        (self.dir / "open").chmod(0o1777)
        self.assertEqual(self.run_asked().stdout, "stand-in\n")

    def test_every_way_to_name_a_runtime(self):
        self.plant_stand_in()
        moved = self.folder.rename(self.dir / "moved")
        for env in ({"CTRACE_RUNTIME": f"{moved}/libctrace.so.1"},
                    {"CTRACE_RUNTIME": "moved/libctrace.so.1"}, {"LD_LIBRARY_PATH": str(moved)}):
            with self.subTest(env):
                moved.chmod(0o755)
                self.assertEqual(self.run_asked(**env).stdout, "stand-in\n")
                moved.chmod(0o777)
                self.assert_refused(moved, "is writable by other users", **env)

    def test_nothing_unrelated_loads_it(self):
        self.plant_stand_in()
        (self.dir / ".lttng").mkdir()
        run = self.execute("./prog", env={
            "HOME": str(self.dir), "LTTNG_HOME": str(self.dir), "LTTNG_OTHER": "1",
            "CTRACE_OTHER": "1", "CTRACE_OUTPUT": "", "CTRACE_LTTNG": "0",
            "CTRACE_OPTIONS": "--cpu", "CTRACE_RUNTIME": str(self.runtime)})
        self.assertEqual((run.stdout, run.stderr), ("", ""))

    def test_the_files_beside_the_runtime(self):
        for name, env in (("ctrace-observer", {"CTRACE_OPTIONS": "--summary"}),
                          ("libctrace-lttng.so.1", {"CTRACE_LTTNG": "1"}),
                          ("ctrace-forwarder", {"CTRACE_LTTNG": "packed", "CTRACE_OUTPUT": ""})):
            with self.subTest(name):
                (self.folder / name).chmod(0o777)
                self.assert_refused(self.folder / name, "is writable by other users", **env)
                (self.folder / name).chmod(0o755)

    def test_record_refuses_before_the_program_runs(self):
        self.runtime.chmod(0o777)
        run = self.execute(self.folder / "ctrace", "record", "echo", "ran", status=125)
        self.assertEqual(run.stdout, "")
        self.assertIn("cannot be trusted", run.stderr)

    def test_a_private_group_may_write(self):
        if os.getuid() != os.getgid():
            self.dir.chmod(0o700)
        for path in self.runtime, self.folder:
            path.chmod(0o775)
        self.assertEqual(self.run_asked().stderr, "")
        self.assertEqual(calls_of(self.report("trace")), {"main": 1})

    def test_the_libraries_load_under_shadow_stacks(self):
        for library in BUILD.glob("libctrace*.so.1"):
            notes = self.execute("readelf", "--notes", library).stdout
            self.assertRegex(notes, "x86 feature: SHSTK\n", library)
