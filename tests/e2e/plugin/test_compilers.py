"""One ctrace.so serves several compilers, and tells the others what to do."""
import hashlib
import re
import shlex
import shutil
import unittest
from pathlib import Path

from harness import BUILD, PLUGIN, ROOT, Case, arcs_of

MAIN = "int main(void) { return 0; }"


class Served(Case):
    def test_two_compilers_in_one_program(self):
        if b"ctrace-gcc-11." not in (BUILD / "ctrace.so").read_bytes():
            self.skipTest("gcc-11 is not in CTRACE_COMPILERS")
        self.write("old.c", "void new(void); void old(void) { new(); }")
        self.execute("gcc-11", PLUGIN, "-c", "old.c")
        self.compile("void old(void); void new(void) {} int main(void) { old(); }", "old.o")
        self.record()
        self.assertEqual(arcs_of(self.report()), {"main>old": 1, "old>new": 1})

    def test_the_loader_changes_with_the_passes(self):
        """ccache and build systems look at no other file."""
        loader = (BUILD / "ctrace.so").read_bytes()
        names = set(re.findall(rb"ctrace-gcc-[\w.-]+\.so", loader))
        self.assertTrue(names)
        for name in names:
            digest = hashlib.sha256((BUILD / name.decode()).read_bytes()).hexdigest()
            self.assertTrue(digest.encode() in loader, name)

    def test_link_time_optimisation_of_plain_objects(self):
        self.compile(MAIN, "-O2", "-flto", "-c", output="main.o", probes=False)
        self.assertEqual(self.execute("gcc", PLUGIN, "-flto", "main.o", "-o", "prog").stderr, "")
        self.execute("./prog")

    def test_another_language_compiles_with_a_note(self):
        command = ["-O2", "-S", "-Werror", self.write("main.m", MAIN), "-o", "-"]
        probed = self.execute("gcc", PLUGIN, *command)
        self.assertRegex(probed.stderr, "no probes: .* not GNU Objective-C")
        self.assertEqual(probed.stdout, self.execute("gcc", *command).stdout)


class Refused(Case):
    def own_identity(self):
        headers = Path(self.execute("gcc", "-print-file-name=plugin").stdout.strip(), "include")
        text = "".join((headers / name).read_text()
                       for name in ("plugin-version.h", "configargs.h"))
        return {"version": re.search(r'basever\[\] = "(.*)"', text)[1],
                "date": re.search(r'datestamp\[\] = "(.*)"', text)[1],
                "target": "".join(re.findall(r' --target=([^ "]*)', text))}

    def build_loader(self, version, date, target):
        self.write("builds.inc",
                   f'{{ "{version}", "{date}", "{target}", "passes.so", "/o\'s dir/gcc" }},')
        self.execute("gcc", "-shared", "-fPIC", "-D_GNU_SOURCE", "-I.",
                     ROOT / "plugin/loader/loader.c", "-o", "ctrace.so")

    def refusal(self, driver="gcc", source="main.c"):
        self.write("main.c", MAIN)
        return self.execute(driver, "-fplugin=./ctrace.so", source, status=1).stderr

    def test_another_version_snapshot_or_target(self):
        own = self.own_identity()
        self.build_loader(**own)
        self.assertNotIn("not built for", self.refusal())
        for change in ({"version": "11.1.0"}, {"date": "20200101"}, {"target": "sh-linux-gnu"},
                       {"target": own["target"] + "x32"}, {"target": own["target"][:-1] or "x"}):
            with self.subTest(change):
                self.build_loader(**own | change)
                message = self.refusal()
                self.assertIn(f"this compiler: GCC {own['version']} ({own['date']})", message)
                self.assertRegex(message, f"built for: .*{next(iter(change.values()))}")
                command = shlex.split(re.search("cmake .*", message)[0])
                self.assertRegex(command[3], r"^-DCTRACE_COMPILERS=/o's dir/gcc;\S*gcc\S*$")

    def test_every_front_end_hears_why(self):
        self.build_loader("11.1.0", "20210427", "")
        self.compile(MAIN, "-flto", "-c", output="main.o", probes=False)
        for driver, source in (("g++", self.write("main.cc", MAIN)), ("gcc", "main.o"),
                               ("gfortran", self.write("main.f90", "end"))):
            with self.subTest(driver):
                self.assertIn("not built for this compiler", self.refusal(driver, source))

    def test_a_loader_without_its_passes(self):
        shutil.copy(BUILD / "ctrace.so", self.dir)
        self.assertRegex(self.refusal(), r"cannot load the passes .*/ctrace-gcc-.*No such file")

    def test_the_passes_without_their_loader(self):
        version, machine = (self.execute("gcc", option).stdout.strip()
                            for option in ("-dumpfullversion", "-dumpmachine"))
        failed = self.compile(MAIN, f"-fplugin={BUILD}/ctrace-gcc-{version}-{machine}.so",
                              probes=False, status=1)
        self.assertIn("name the ctrace.so beside it", failed.stderr)

    def test_cmake_names_what_is_wrong_with_a_compiler(self):
        self.write("headless", """\
            #!/bin/sh
            case $1 in
            -dumpfullversion) echo "$VERSION" ;;
            -dumpmachine) echo sh4-linux-gnu ;;
            *) echo plugin ;;
            esac""").chmod(0o755)
        self.write("query.cmake", f'include("{ROOT}/cmake/gcc_query.cmake")\n'
                                  "ctrace_query_gcc(${GCC})")
        for gcc, version, expected in (
                ("./absent", "", "'./absent', which is not a GCC that runs here"),
                ("./headless", "10.5.0", "needs GCC 11 or later"),
                ("./headless", "12.2.0", "install gcc-12-plugin-dev-sh4-linux-gnu")):
            failed = self.execute("cmake", f"-DGCC={gcc}", "-P", "query.cmake", status=1,
                                  env={"VERSION": version})
            self.assertIn(expected, " ".join(failed.stderr.split()))


if __name__ == "__main__":
    unittest.main()
