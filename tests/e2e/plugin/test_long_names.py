"""Long names are stored in pieces, and must come out whole wherever a name is shown or matched."""
import json
import re
import signal
from concurrent.futures import ThreadPoolExecutor

from api_harness import LIBRARY
from emulation import CrossCompiling
from harness import BUILD, CTRACE, WORKLOADS, Case, calls_of, plugin_args
from lttng_harness import LttngCase, side_by_side

load_tests = side_by_side

HEADER = """
    #define TRACED __attribute__((noipa))
    namespace shapes {
        template <class A, class B> struct Pair {};
        template <int N> struct Nested {
            using type = Pair<typename Nested<N - 1>::type, typename Nested<N - 1>::type>;
        };
        template <> struct Nested<0> { using type = int; };
        template <class T> struct Box { TRACED static int open(T *) { return 0; } };
        template <class T> TRACED int weigh(T *it) { return Box<T>::open(it) + 1; }
    }
    using Deep = shapes::Nested<DEPTH>::type;
"""
OTHER = """
    #include "shapes.h"
    int other() { return shapes::weigh<Deep>(nullptr); }
    int unused() { return shapes::weigh<shapes::Pair<Deep, char>>(nullptr); }
"""
MAIN = """
    #include <ctrace.h>
    #include <stdio.h>
    #include "shapes.h"
    int other();
    int main()
    {
        char line[32];
    #ifdef COLLECTS
        ctrace_start(0);
    #endif
        do
            shapes::weigh<Deep>(nullptr), other();
        while (SERVES && puts("ready") >= 0 && !fflush(stdout) && fgets(line, 32, stdin));
    #ifdef COLLECTS
        return ctrace_json(stdout);
    #endif
    }
"""


def deep(depth):
    inner = deep(depth - 1) if depth > 1 else "int"
    return f"shapes::Pair<{inner}, {inner}{' ' * (depth > 1)}>"


def weigh(depth=4):
    return f"int shapes::weigh<{deep(depth)} >({deep(depth)}*)"


def box_open(depth=4):
    return f"shapes::Box<{deep(depth)} >::open({deep(depth)}*)"


CALLS = {"main": 1, "other()": 1, weigh(): 2, box_open(): 2}


class Shapes(LttngCase):
    def build(self, *flags, depth=4, serves=0):
        self.write("shapes.h", HEADER)
        self.compile(MAIN, self.write("other.cc", OTHER), f"-DDEPTH={depth}", f"-DSERVES={serves}",
                     *flags, name="main.cc")

    def recorded(self, *options):
        self.record(*options, "./prog")
        return calls_of(self.report())


class Linking(Shapes, CrossCompiling):
    def test_each_way_of_linking(self):
        collecting = ["-ffunction-sections", "-Wl,--gc-sections"]
        for flags in (["-s"], ["-O2", "-flto"], collecting, ["-fuse-ld=gold", *collecting],
                      ["-static", f"-L{BUILD}", "-lctrace"]):
            with self.subTest(flags):
                self.build(*flags)
                self.assertEqual(self.recorded(), CALLS)

    def test_the_portable_probe(self):
        program = self.emulated_program()
        name = "long_" * 40
        self.cross_compile(f"""
            __attribute__((noipa)) int {name}(void) {{ return 0; }}
            int main(void) {{ return {name}(); }}""")
        self.record("--inside", "long_*long_", *program)
        self.assertEqual(calls_of(self.report()), {name: 1})


class Matching(Shapes):
    def test_the_plugin_the_recorder_and_the_readers_agree(self):
        self.build()
        symbol = re.search(r"_ZN6shapes3BoxI\S*",
                           self.execute("nm", "--no-sort", "prog").stdout)[0]
        self.record("-o", "whole", "./prog")
        self.assertEqual(self.execute("c++filt", symbol).stdout.strip(), box_open())
        globs = ["shapes::Box::open", "*<int, int> > > > >::open", box_open(), symbol]
        for glob in globs:
            with self.subTest(glob):
                self.assertEqual(self.recorded("--inside", glob), {box_open(): 2})
                self.assertEqual(calls_of(self.report("--inside", glob, "whole")), {box_open(): 2})
        self.build(*plugin_args(f"include={globs[1]}"))
        self.assertEqual(self.recorded(), {box_open(): 2})

    def test_a_name_that_is_larger_than_the_side_stack_and_than_a_traces_limit(self):
        self.build(depth=11)
        self.assertGreater(len(box_open(11)), 65535)
        self.assertEqual(self.recorded("--inside", "shapes::Box::open"), {box_open(11)[:65535]: 2})


class Destinations(Shapes):
    def test_lttng_and_summaries(self):
        self.build()
        for option in "--lttng=events", "--lttng=packed", "--summary":
            with self.subTest(option):
                self.assertEqual(self.recorded(option), CALLS)

    def test_the_c_api(self):
        self.build("-DCOLLECTS", *LIBRARY)
        stack = json.loads(self.execute("./prog").stdout)["stack"]
        names = ["::".join(call[key] for key in ("class", "function") if key in call)
                 for call in stack]
        # A member is given by its class and its bare name.
        self.assertEqual([name for name in names if "shapes" in name],
                         [weigh(), box_open().partition("(")[0]] * 2)

    def test_an_attachment(self):
        self.build("-s", serves=1)
        service = self.start_service()
        recorder = self.start(CTRACE, "record", "-p", service.process.pid, "--inside", "*::weigh")
        self.assertIn("ctrace: attached; press Ctrl-C to stop\n",
                      iter(recorder.stderr.readline, ""))
        service.serve(1)
        recorder.send_signal(signal.SIGINT)
        recorder.communicate(timeout=60)
        self.assertEqual(calls_of(self.report()), {weigh(): 2, box_open(): 2})


class DebugBuild(Case):
    def demangled(self, symbols, *options):
        with self.write("symbols", "\n".join(symbols) + "\n").open() as listing:
            return self.execute("c++filt", "--no-verbose", *options,
                                stdin=listing).stdout.splitlines()

    def test_a_library_of_templates_is_at_most_five_times_as_large_with_every_name_whole(self):
        source = WORKLOADS / "documents.cc"
        with ThreadPoolExecutor() as pool:
            list(pool.map(lambda name: self.compile(source, output=name, probes=name == "prog"),
                          ["plain", "prog"]))
        plain, probed = (int(line.split()[0]) for line in
                         self.execute("size", "plain", "prog").stdout.splitlines()[1:])
        self.assertLessEqual(probed / plain, 5)

        self.record("./prog", "0")
        listed = re.findall(r' name = "(.*)", bare_name = "(.*)", symbol = "(_Z\w+)"',
                            self.execute("babeltrace2", "ctrace.data").stdout)
        names, bare_names, symbols = map(list, zip(*listed))
        self.assertGreater(len(set(names)), 1000)
        for found, options in (names, []), (bare_names, ["--no-params"]):
            self.assertEqual([pair for pair in zip(found, self.demangled(symbols, *options))
                              # c++filt gives up on the constraints in GCC 16's library.
                              if pair[0] != pair[1] and not pair[1].startswith("_Z")][:1], [])
