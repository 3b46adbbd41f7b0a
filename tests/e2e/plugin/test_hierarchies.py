"""Every call counts once through thunks and the variants of constructors and destructors."""
import collections
import os
import re

from calls_seen import bare
from emulation import emulator_for
from harness import PLUGIN, Case, calls_of, plugin_args
from hierarchies import write_program

SEEDS = int(os.environ.get("CTRACE_HIERARCHY_SEEDS", 2))


def is_structor(name):
    return re.fullmatch(r"(\w+)::~?\1", name)


class Hierarchies(Case):
    def check(self, *flags, inlines=False):
        """With `inlines`, calls that GCC may inline into another class's code are not compared."""
        for seed in range(SEEDS):
            with self.subTest(seed=seed, flags=flags):
                for name, text in write_program(seed).items():
                    self.write(name, text)
                self.execute("g++", "-w", PLUGIN, *flags, "classes.cc", "main.cc", "-o", "prog")
                output = self.record(*emulator_for("gcc"), "./prog").stdout
                made = collections.Counter(output.split())
                seen = {bare(name): calls for name, calls in calls_of(self.report()).items()
                        if "::" in name}
                for name in filter(is_structor, list(made) * inlines):
                    self.assertLessEqual(seen.pop(name, 0), made.pop(name), name)
                self.assertEqual(seen, dict(made))

    def test_without_inlining(self):
        self.check("-O0")
        self.check("-Os", "-fno-inline")

    def test_optimised(self):
        for level in "-O1", "-O2", "-O3", "-Os":
            self.check(level, "-fno-devirtualize-speculatively", inlines=True)

    def test_before_inlining(self):
        for level in "-O0", "-O2", "-O3", "-Os":
            self.check(level, *plugin_args("before-inlining"))

    def test_in_a_shared_library_s_code(self):
        self.check("-O2", "-fPIC", "-fno-devirtualize-speculatively", inlines=True)

    def test_destructors_and_inherited_constructors(self):
        self.write("base.h", """
            #define NOINLINE __attribute__((noinline))
            struct First { NOINLINE virtual ~First(); long a; };
            struct Second { Second(int); NOINLINE virtual ~Second(); long b; };
            struct Both : First, Second { using Second::Second; ~Both() override; };
            void note(const char *);
        """)
        self.write("base.cc", """
            #include "base.h"
            First::~First() { note("first"); }
            Second::~Second() { note("second"); }
            Second::Second(int) { note("made"); }
            Both::~Both() { note("both"); }
        """)
        source = """
            #include "base.h"
            void note(const char *) {}
            int main()
            {
                for (int i = 0; i < 3; i++) {
                    Second *volatile deleted = new Both(i), *volatile destroyed = new Both(i);
                    delete deleted;
                    destroyed->~Second();
                }
            }
        """
        for level in "-O0", "-O1", "-O2", "-O3", "-Os":
            with self.subTest(level):
                self.compile(source, "base.cc", level, name="main.cc")
                self.record(*emulator_for("gcc"), "./prog")
                calls = calls_of(self.report())
                self.assertEqual([calls.get(name) for name in (
                    "Both::~Both()", "Second::~Second()", "Second::Second(int)")], [6, 6, 6])

    def test_a_destroying_delete_and_a_pointer_to_a_lambda(self):
        source = """
            #include <new>
            #define NOINLINE __attribute__((noinline))
            void note();
            struct First { virtual void f(); };
            struct Base { virtual ~Base() {} };
            struct Sized : First, Base {
                NOINLINE ~Sized() override;
                NOINLINE void operator delete(Sized *it, std::destroying_delete_t)
                {
                    it->Sized::~Sized();
                }
            };
            Sized::~Sized() { note(); }
            void First::f() {}
            __attribute__((noipa)) void note() {}
            int main()
            {
                void (*volatile plain)(int) = [](int) { note(); };
                void (*volatile generic)(int) = [](auto) { note(); };
                for (int i = 0; i < 5; i++) {
                    Base *volatile it = ::new Sized;
                    delete it;
                    plain(i), generic(i);
                }
            }
        """
        for level in "-O0", "-O1", "-O2", "-Os":
            for arguments in [], plugin_args("before-inlining"):
                with self.subTest(level=level, arguments=arguments):
                    self.compile(source, "-std=c++20", level, *arguments, name="main.cc")
                    self.record(*emulator_for("gcc"), "./prog")
                    calls = calls_of(self.report())
                    self.assertEqual(calls["Sized::~Sized()"], 5)
                    self.assertEqual([count for name, count in calls.items()
                                      if "lambda" in name and "operator void" not in name], [5, 5])
                    self.assertNotIn("_FUN", "".join(calls))
