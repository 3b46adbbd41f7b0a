"""Which functions count as the system's, and that every kind of trace says so."""
import re

from harness import NO_LIBRARY_CALLS, calls_of, plugin_args
from lttng_harness import BABELTRACE, FILTER, LttngCase, side_by_side

load_tests = side_by_side

LIBRARY = """
    namespace library {
        struct Part { Part() {} };
        template <class T> struct Holder { Part part; T value; };
        template <class T> struct Hash;
        template <class T, class F> int apply(F compare)
        {
            Holder<T> holder;
            return [&] { return compare() + Hash<T>()(); }();
        }
    }
    #define DEFINE_HOOK inline int hook() { return 0; }
"""
HEADER = """
    #include <library.h>
    DEFINE_HOOK
    struct Mine { library::Part part; };
    template <> struct library::Hash<Mine> { int operator()() { return hook(); } };
"""
MAIN = """
    #include <byte_container_with_subtype.hpp>
    #include "mine.h"
    struct Bytes {};
    int zero;
    int main()
    {
        return library::apply<Mine>([] { return zero; }) +
               nlohmann::byte_container_with_subtype<Bytes>().has_subtype();
    }
"""
OWN = {"main", "hook()", "Mine::Mine()", "library::Hash<Mine>::operator()()",
       "main::{lambda()#1}::operator()() const"}


class SystemCode(LttngCase):
    def build(self, *flags):
        self.write("system/library.h", LIBRARY)
        self.write("mine.h", HEADER)
        self.compile(MAIN, "-isystem", "system", "-I/usr/include/nlohmann", NO_LIBRARY_CALLS,
                     *flags, name="main.cc")

    def check(self, *graph, event="function_entry"):
        text = self.execute(*BABELTRACE, "ctrace.data", *graph).stdout
        found = set(re.findall(rf'ctrace:{event}: .*? function = "(.+?)", '
                               r'.*? is_system = (\d)', text))
        self.assertEqual({name for name, flag in found if flag == "0"}, OWN)
        system = "\n".join(name for name, flag in found if flag == "1")
        for part in ("Holder<Mine>::Holder()", "int library::apply<Mine", "#1})::{lambda()#1}",
                     "::has_subtype()"):
            self.assertIn(part, system)

    def test_it_goes_by_the_file_that_defines_the_function(self):
        for flags in [], ["-save-temps"], ["-O2", *plugin_args("before-inlining")]:
            with self.subTest(flags):
                self.build(*flags)
                self.record()
                self.check(*FILTER)

    def test_plain_events_carry_it_to_the_readers(self):
        self.build()
        self.record("--lttng=events", "./prog")
        self.check()
        self.check(event="function_exit")
        self.assertEqual(set(calls_of(self.report("--hide-system"))), OWN)
        self.record("--lttng=events", "./prog", env={"CTRACE_COUNTING": "all"})
        counts = self.execute("babeltrace2", "ctrace.data").stdout
        for function, flags in ("Mine::Mine", "01"), ("library::Hash", "01"), ("hook", "00"):
            self.assertEqual(re.findall(rf'ctrace:count: .* function = "{function}.* is_system = '
                                        r'(\d).* caller_is_system = (\d)', counts), [tuple(flags)])
