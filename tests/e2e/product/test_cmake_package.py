"""find_package(ctrace) and ctrace_instrument()."""
import os
import unittest

from harness import BUILD
from installed import API_OUTPUT, API_PROGRAM, CALLS, PROGRAM, Installed


class Package(Installed):
    def configure(self, text, *options, languages="C", **rest):
        self.write("app/main.c", PROGRAM)
        self.write("app/CMakeLists.txt", f"""
            cmake_minimum_required(VERSION 3.10)
            project(app {languages})
            find_package(ctrace 0.1 REQUIRED)
            {text}""")
        return self.execute("cmake", "-S", "app", "-B", "build", *options, **rest)

    def build(self):
        """Returns how many files were compiled."""
        return self.execute("cmake", "--build", "build").stdout.count("Building C")

    def test_only_the_named_targets_get_probes(self):
        prefix = self.install_and_move("two words")
        self.write("app/api.c", API_PROGRAM)
        self.write("app/plain.c", "int plain(void) { return 0; }")
        self.write("app/lib/CMakeLists.txt", """
            find_package(ctrace REQUIRED)
            add_library(shapes SHARED shapes.cc)
            add_library(app::shapes ALIAS shapes)""")
        self.write("app/lib/shapes.cc", """
            struct Box {};
            bool operator>(Box, Box) { return false; }
            int unwanted() { return 0; }
            extern "C" int area() { return (Box() > Box()) + unwanted(); }""")
        self.write("app/tool.c", "int area(), plain(); int main() { return area() + plain(); }")
        self.configure("""
            add_subdirectory(lib)
            add_library(plain STATIC plain.c)
            add_executable(tool tool.c)
            target_link_libraries(tool app::shapes plain)
            ctrace_instrument(tool app::shapes ARGUMENTS exclude=operator>,unw* before-inlining)
            add_executable(api api.c)
            ctrace_instrument(TARGET api)
            target_link_libraries(api ctrace::memory)
            add_custom_target(trace ALL ctrace::command record $<TARGET_FILE:tool> VERBATIM)
            """, f"-DCMAKE_PREFIX_PATH={prefix}", languages="C CXX")
        self.build()
        self.assertEqual({row["name"]: row["calls"]
                          for row in self.report("build/ctrace.data")["functions"]},
                         {"main": 1, "area": 1})
        self.assertEqual(self.execute("build/api").stdout, API_OUTPUT)

    def rebuilds_when_the_plugin_changes(self, generator):
        prefix = self.install_and_move()
        self.configure("add_executable(app main.c)\nctrace_instrument(app)", "-G", generator,
                       f"-DCMAKE_PREFIX_PATH={prefix}")
        self.assertEqual([self.build(), self.build()], [1, 0])

        # As a package manager does it: the new file is older than the objects.
        plugin = prefix / "lib/ctrace/ctrace.so"
        new = self.write("new.so", plugin.read_bytes() + b"changed")
        os.utime(new, (1e9, 1e9))
        new.rename(plugin)
        self.assertEqual([self.build(), self.build()], [1, 0])
        self.assertEqual(self.calls("build/app"), CALLS)

    def test_make_rebuilds_when_the_plugin_changes(self):
        self.rebuilds_when_the_plugin_changes("Unix Makefiles")

    def test_ninja_rebuilds_when_the_plugin_changes(self):
        self.rebuilds_when_the_plugin_changes("Ninja")

    def test_the_build_folder_is_a_package_and_mistakes_are_named(self):
        app = "add_executable(app main.c)\n"
        for call, message in (("", "needs a target"), ("app verbose", "'verbose' is no target")):
            said = self.configure(f"{app}ctrace_instrument({call})", f"-Dctrace_DIR={BUILD}",
                                  status=1).stderr
            self.assertIn(message, said)
        self.configure(f"{app}ctrace_instrument(app)")
        self.build()
        self.assertEqual(self.calls("build/app"), CALLS)

    def test_clang_is_refused(self):
        said = self.configure("add_executable(app main.c)\nctrace_instrument(app)",
                              f"-Dctrace_DIR={BUILD}", "-DCMAKE_C_COMPILER=clang", status=1).stderr
        self.assertIn("needs GCC, but the C compiler is Clang", said)


if __name__ == "__main__":
    unittest.main()
