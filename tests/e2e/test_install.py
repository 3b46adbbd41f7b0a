"""The ways in which GCC and programs find ctrace."""
import os
import unittest

from harness import BUILD, Case, calls_of

PROGRAM = """
    #include <ctrace.h>
    CTRACE_ALIAS("work") static int square(int n) { return n * n; }
    int main(int argc, char **argv) { return square(argc) - 1; }
"""
CALLS = {"main": 1, "work": 1}


class Install(Case):
    def test_short_name_from_the_build_folder(self):
        self.write("main.c", "int main(void) {}")
        self.execute("gcc", "-fplugin=ctrace.so", "main.c", "-o", "prog",
                     env={"LD_LIBRARY_PATH": str(BUILD)})
        self.record()
        self.assertEqual(calls_of(self.report()), {"main": 1})

    def test_private_prefix_works_after_a_move(self):
        self.execute("cmake", "--install", BUILD, "--prefix", self.dir / "first")
        (self.dir / "first").rename(self.dir / "moved")
        ctrace = self.dir / "moved/bin/ctrace"
        flags = self.execute(ctrace, "flags").stdout.split()
        self.assertTrue(all(f"{self.dir}/moved/" in flag for flag in flags), flags)
        self.execute("gcc", "-O2", *flags, self.write("main.c", PROGRAM), "-o", "prog")
        for options in ([], ["--summary"], ["--memory"]):
            self.execute(ctrace, "record", *options, "./prog")
            self.assertEqual(calls_of(self.report()), CALLS)
        self.execute("./prog", env={"CTRACE_OUTPUT": "direct"})
        self.assertEqual(calls_of(self.report("direct")), CALLS)

        # The program outlives the installation.
        (self.dir / "moved").rename(self.dir / "gone")
        self.assertEqual(self.execute("./prog").stderr, "")
        self.assertIn("not recording", self.execute("./prog", env={"CTRACE_OUTPUT": "no"}).stderr)

    def test_system_install_links_the_plugin_where_gcc_looks(self):
        root = self.dir / "root"
        self.execute("cmake", "--install", BUILD, "--prefix", "/usr/local",
                     env={"DESTDIR": str(root)})
        plugins = self.execute("gcc", "-print-file-name=plugin").stdout.strip()
        libraries = "/usr/lib/" + self.execute("gcc", "-print-multiarch").stdout.strip()
        for folder in (plugins, libraries):
            self.assertEqual(os.path.realpath(f"{root}{folder}/ctrace.so"),
                             f"{root}/usr/local/lib/ctrace/ctrace.so")
        self.assertEqual([path for path in root.rglob("*") if not path.exists()], [])


if __name__ == "__main__":
    unittest.main()
