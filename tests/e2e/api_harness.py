"""What the tests of the C API share."""
import json
import textwrap

from harness import BUILD, Case

LIBRARY = (f"-L{BUILD}", f"-Wl,-rpath,{BUILD}", "-lctrace")
WITH_MEMORY = (*LIBRARY, "-lctrace-memory")

PREAMBLE = """\
#include <assert.h>
#include <ctrace.h>
#include <errno.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
#define CALLED __attribute__((noipa))
#line 0
"""


def parse(text):
    """Strictly: the text must be UTF-8, and no object may have a key twice."""
    def unique(pairs):
        if len(dict(pairs)) != len(pairs):
            raise ValueError(f"a key is repeated among {[key for key, _ in pairs]}")
        return dict(pairs)

    return json.loads(text.encode(), object_pairs_hook=unique)


def tree(dump):
    """The calls after {main}, each indented by its level."""
    return [" " * (entry["level"] - 1) + entry["function"] for entry in dump["stack"][1:]]


class ApiCase(Case):
    def build(self, source, *flags, libraries=WITH_MEMORY, **options):
        """Compiles free of warnings. The line after the source's opening quotes is line 1."""
        result = self.compile(PREAMBLE + textwrap.dedent(source), "-O2", "-Wall", "-Wextra",
                              "-D_GNU_SOURCE", *flags, *libraries, **options)
        self.assertEqual(result.stderr, "")

    def dump(self, *arguments):
        return parse(self.execute("./prog", *arguments).stdout)

    def dumps(self, *command):
        """Of a program that prints a form feed after each."""
        return [parse(text) for text in self.execute(*command).stdout.split("\f")[:-1]]
