"""Installs the build, for the tests of what an installation gives."""
import os

from harness import BUILD, Case, calls_of

PROGRAM = """
    #include <ctrace.h>
    CTRACE_ALIAS("work") static int square(int n) { return n * n; }
    int main(int argc, char **argv) { return square(argc) - 1; }
"""
CALLS = {"main": 1, "work": 1}

API_PROGRAM = """
    #include <ctrace.h>
    #include <stdlib.h>
    void *volatile block;
    CTRACE_ALIAS("take") static void take(void) { block = malloc(1234); }
    int main(void)
    {
        ctrace_start(CTRACE_FLAG_ALL);
        take();
        struct ctrace_profile *profile = ctrace_dump();
        printf("%s %ld", profile->stack[1].function, profile->stack[1].bytes);
    }
"""
API_OUTPUT = "take 1234"


class Installed(Case):
    def install(self, prefix, *wrapper, **options):
        """Returns the paths written. Naming the component spares a real install's manifest."""
        said = self.execute(*wrapper, "cmake", "--install", BUILD, "--prefix", prefix,
                            "--component", "Unspecified", **options).stdout
        paths = [line.split(": ", 1)[1] for line in said.splitlines() if "-- Installing: " in line]
        return [path for path in paths if not os.path.isdir(path)]

    def install_and_move(self, name="moved"):
        self.install(self.dir / "first")
        return (self.dir / "first").rename(self.dir / name)

    def calls(self, program, *options, ctrace=BUILD / "ctrace"):
        self.execute(ctrace, "record", *options, program)
        return calls_of(self.report())
