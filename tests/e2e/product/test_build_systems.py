"""Runs the recipes of docs/building.md on tests/projects/primes."""
import os
import re
import shutil

from calls_seen import marks_of, stacks_of
from harness import BUILD, PLUGIN, ROOT, Case, calls_of

PAGE = (ROOT / "docs" / "building.md").read_text()
RECIPES = {section.partition("\n")[0]: "".join(re.findall(r"^```sh\n(.*?)^```", section,
                                                          re.M | re.S))
           for section in PAGE.split("\n## ")[1:]}
STACKS = {"main": 1, "main;count_primes": 1, "main;count_primes;is_prime": 8,
          "main;count_primes;is_prime;divides": 7}


class Project(Case):
    def setUp(self):
        super().setUp()
        shutil.copytree(ROOT / "tests" / "projects" / "primes", self.dir, dirs_exist_ok=True)
        self.env = {"PATH": f"{BUILD}:{os.environ['PATH']}", "CCACHE_DIR": f"{self.dir}/cache"}

    def shell(self, script):
        return self.execute("sh", "-ec", script, env=self.env)

    def follow(self, heading, old="", new="", caption="3 into 9"):
        """Runs a recipe, with `new` in place of `old`, and checks its trace."""
        self.assertIn(old, RECIPES[heading])
        run = self.shell(RECIPES[heading].replace(old, new))
        self.assertIn("4 primes\n", run.stdout)
        self.assertNotIn("warning", run.stderr)
        self.assertEqual(stacks_of(self), STACKS)
        self.assertRegex(self.replay(), rf'divides  "{caption}"  at \S*primes.c:6\n')
        return run

    def change_caption(self):
        self.shell("sed -i 's/#divisor into/#divisor onto/' primes.h; make clean")


class Recipes(Project):
    def test_make(self):
        self.shell("make")
        self.follow("Make")

    def test_cmake(self):
        self.follow("CMake")

    def test_cmake_for_chosen_targets(self):
        lines = re.search(r"(?s)for chosen targets\n.*?```cmake\n(.*?)```", PAGE)[1]
        self.write("CMakeLists.txt", (self.dir / "CMakeLists.txt").read_text() + lines)
        self.env["ctrace_DIR"] = str(BUILD)
        self.follow("CMake", ' -DCMAKE_C_FLAGS="$(ctrace flags)"')

    def test_meson(self):
        self.follow("Meson")

    def test_autotools(self):
        self.shell("autoreconf --install")
        self.follow("Autotools and libtool")
        self.assertIn("temporary wrapper script", (self.dir / "app").read_text())
        self.shell("make distclean")
        run = self.follow("Autotools and libtool", 'CC="gcc ', 'CFLAGS="-O2 -flto ')
        self.assertNotIn("-fplugin", re.search(r"libtool: link: +gcc .*-shared .*", run.stdout)[0])

    def test_link_time_optimisation(self):
        self.follow("Link-time optimisation")

    def test_static_programs(self):
        for flag in "-static", "-static-pie":
            self.follow("Static programs", "-static", flag)
            self.assertNotIn("NEEDED", self.execute("readelf", "-d", "app").stdout)

    def test_hidden_symbols(self):
        for script in "-Wl,--version-script=exports.map", "":
            self.follow("Hidden symbols and version scripts", "-Wl,--version-script=exports.map",
                        script)
            self.assertEqual(self.shell("nm -Dj --defined-only libprimes.so").stdout,
                             "count_primes\n")

    def test_linkers_and_strip(self):
        for linker in "gold", "bfd":
            self.follow("Linkers, unused sections and strip", "gold", linker)
            self.assertIn("no symbols", self.shell("nm app").stderr)

    def test_a_library_whose_headers_come_by_isystem_has_its_ends_seen(self):
        header = self.write("vendor/release.h", "void release(void *block);")
        self.compile("#include <stdlib.h>\nvoid release(void *block) { free(block); }", "-O2", "-c",
                     output="release.o")
        for folder in header.parent, "vendor/../vendor/":
            self.compile("""
                #include <release.h>
                #include <unistd.h>
                int main(void) { release(0); return usleep(1) != 0; }""",
                         "-O2", "-isystem", folder, "release.o")
            self.record()
            self.assertEqual((stacks_of(self), marks_of(self)),
                             ({"main": 1, "main;release": 1}, {}))

    def test_a_suite_of_hundreds_of_processes_at_once(self):
        # No test ends before all have begun, and every other one starts in another folder.
        self.compile("""
            #include <stdio.h>
            #include <unistd.h>
            #include "primes.h"
            int main(int argc, char **argv)
            {
                FILE *arrivals = fopen(argv[1], "a");
                fputc('.', arrivals);
                while (fseek(arrivals, 0, SEEK_END) == 0 && ftell(arrivals) < 300)
                    usleep(200000);
                return count_primes(10) != 4;
            }""", "primes.c")
        self.write("Makefile", "check: $(shell seq 300)\n"
                               "$(shell seq 300):\n\t@mkdir $@ && cd $@ && ../prog ../arrivals\n")
        for options in "", "--summary":
            with self.subTest(options):
                self.env["CTRACE_OPTIONS"] = options
                run = self.shell("rm -rf [0-9]* arrivals suite.data\n"
                                 + RECIPES["Test suites"].replace("-j8", "-j300"))
                self.assertEqual(run.stderr, "")
                self.assertRegex(run.stdout, r" 2400 .* is_prime\n")
                report = self.report("suite.data")
                self.assertTrue(report["complete"])
                self.assertEqual(calls_of(report), {"main": 300, "count_primes": 300,
                                                    "is_prime": 2400, "divides": 2100})


class PrecompiledHeaders(Project):
    def test_the_recipe(self):
        run = self.follow("Precompiled headers", "-Winvalid-pch", "-Winvalid-pch -H")
        self.assertEqual(run.stderr.count("! primes.h.gch\n"), 2)

    def test_under_ccache_a_changed_comment_is_seen(self):
        self.env["CCACHE_SLOPPINESS"] = "pch_defines,time_macros,include_file_mtime"
        cached = "ccache gcc -c -fpch-preprocess"
        for caption in "3 into 9", "3 onto 9":
            self.shell(f"{cached} $(ctrace flags) primes.h -o primes.h.gch\n"
                       f"{cached} $(ctrace flags) app.c; {cached} $(ctrace flags) primes.c\n"
                       "make; ctrace record ./app")
            self.assertIn(caption, self.replay())
            self.change_caption()
        self.assertIn("cache_miss\t6\n", self.shell("ccache --print-stats").stdout)

    def test_macros_that_were_precompiled_without_the_plugin_are_reported(self):
        self.write("all.h", '#include <ctrace.h>\nCTRACE_ALIAS("start") int main(void);\n')
        for probes in False, True:
            self.compile(self.dir / "all.h", output="all.h.gch", probes=probes)
            run = self.compile('#include "all.h"\nint main(void) { return 0; }', name="main.cc")
            self.assertEqual("was precompiled without the plugin" in run.stderr, not probes)
        self.record()
        self.assertEqual(calls_of(self.report()), {"start": 1})


class Ccache(Project):
    def setUp(self):
        super().setUp()
        # Otherwise the direct mode ignores files as new as these.
        self.env["CCACHE_SLOPPINESS"] = "include_file_mtime,include_file_ctime"

    def outcome(self, command):
        """What ccache did: how often each counter of hits and misses rose."""
        self.shell(f"ccache --zero-stats; {command}")
        counters = re.findall(r"^(\w+_cache_hit|cache_miss)\t([1-9]\d*)$",
                              self.shell("ccache --print-stats").stdout, re.M)
        return {name: int(count) for name, count in counters}

    def test_the_recipe_reuses_objects_until_a_comment_changes(self):
        self.follow("ccache")
        self.assertEqual(self.outcome("make clean\n" + RECIPES["ccache"]), {"direct_cache_hit": 2})
        self.change_caption()
        self.follow("ccache", caption="3 onto 9")

    def test_a_changed_plugin_is_seen_however_it_is_named(self):
        plugin = self.dir / "plugin" / "ctrace.so"
        plugin.parent.mkdir()
        for library in BUILD.glob("ctrace*.so"):
            shutil.copy(library, plugin.parent)
        self.env["LD_LIBRARY_PATH"] = str(plugin.parent)
        by_path = f"-fplugin={plugin}"
        short = "-fplugin=ctrace.so", f"-iplugindir={plugin.parent} -fplugin=ctrace"
        for mode, hit, names in (("DIRECT", "direct_cache_hit", (by_path, *short)),
                                 ("NODIRECT", "preprocessed_cache_hit", (by_path, *short)),
                                 ("DEPEND", "direct_cache_hit", [by_path])):
            for name in names:
                with self.subTest(mode=mode, name=name):
                    command = f"CCACHE_{mode}=1 ccache gcc {name} -MD -c app.c"
                    self.shell(command)
                    self.assertEqual(self.outcome(command), {hit: 1})
                    plugin.write_bytes(plugin.read_bytes() + b"new")
                    self.assertEqual(self.outcome(command), {"cache_miss": 1})

    def test_a_changed_argument_is_seen(self):
        for pattern in "main", "other":
            command = f"ccache gcc {PLUGIN} -fplugin-arg-ctrace-exclude={pattern} -c app.c"
            self.assertEqual(self.outcome(command), {"cache_miss": 1})
