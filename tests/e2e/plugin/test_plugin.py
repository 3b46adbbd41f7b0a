"""The plugin's arguments, and the names, counts and call sites that it gives."""
import re

from calls_seen import marks_of, stacks_of
from harness import Case, calls_of, plugin_args

SHOP = """
    #include "lib/util.h"
    namespace shop {
    template <class A, class B> struct Pair { static int sum() { return 0; } };
    int price(int n) { return n * 2; }
    int price(long n) { int sum = 0; while (n--) sum += 2; return sum; }
    /** @ProfileAlias("till") */
    int checkout() { return price(0) + price(0L); }
    }
    __attribute__((no_instrument_function)) int hidden() { return 0; }
    int main() { return shop::checkout() + helper() + hidden() + shop::Pair<int, char>::sum(); }
"""
PAIR = "shop::Pair<int, char>::sum()"
PRICES = {"shop::price(int)", "shop::price(long)"}
ALL = {"main", "till", "helper()", PAIR, *PRICES}


class Arguments(Case):
    def build(self, *arguments):
        self.write("lib/util.h", "static int helper() { return 0; }\n")
        return self.compile(SHOP, *plugin_args(*arguments), name="shop.cc")

    def test_each_chooses_its_functions(self):
        choices = {
            (): ALL,
            ("include=shop::price",): PRICES,
            ("include=main,h*",): {"main", "helper()"},
            ("include=main", "include=till"): {"main", "till"},
            ("include=shop::checkout",): {"till"},
            (r"include=*<int\, char>*",): {PAIR},
            ("exclude=shop::*",): {"main", "helper()"},
            ("include=shop::*", "exclude=till,*Pair*"): PRICES,
            ("include-file=lib/*",): {"helper()"},
            ("include-file=util.h,nothing",): {"helper()"},
            ("exclude-file=*.cc",): {"helper()"},
            ("include-file=*.cc", "exclude=shop::*"): {"main"},
            ("annotated-only",): {"till"},
            ("min-size=0",): ALL,
            ("min-size=3",): {"main", "till", "shop::price(long)"},
            ("min-size=1000",): {"till", "shop::price(long)"},
        }
        for arguments, probed in choices.items():
            with self.subTest(arguments):
                self.build(*arguments)
                self.record()
                self.assertEqual(calls_of(self.report()), dict.fromkeys(probed, 1))

    def test_before_inlining_keeps_what_the_optimiser_would_dissolve(self):
        self.write("lib/util.h", "static int helper() { return 0; }\n")
        for arguments, probed in ((), {"main", "till"}), (("before-inlining",), ALL):
            self.compile(SHOP, "-O2", *plugin_args(*arguments), name="shop.cc")
            self.record()
            self.assertEqual(calls_of(self.report()), dict.fromkeys(probed, 1))

    def test_recursion_in_tail_position_counts_and_keeps_its_stack(self):
        source = """
            static int odd(unsigned n);
            static int even(unsigned n) { return n ? odd(n - 1) : 1; }
            static int odd(unsigned n) { return n ? even(n - 1) : 0; }
            /** @ProfileGroup("loop") */
            __attribute__((const)) int down(unsigned n) { return n ? down(n - 1) : 0; }
            long product(long n) { return n ? n * product(n - 1) : 1; }
            int main(int argc, char **argv) {
                return even(100001 * argc) + down(100000 * argc) + !product(9 * argc);
            }"""
        everything = {"main": 1, "even": 50001, "odd": 50001, "down": 100001, "product": 10}
        for argument, calls in (("before-inlining", everything),
                                ("annotated-only", {"down": 100001})):
            for level in "-O2", "-O3", "-Os":
                with self.subTest(argument=argument, level=level):
                    self.compile(source, level, "-fchecking", *plugin_args(argument))
                    self.record("prlimit", "--stack=262144", "./prog")
                    self.assertEqual(calls_of(self.report()), calls)
                    self.assertEqual(marks_of(self), {})

    def test_verbose_gives_the_reasons(self):
        notes = re.sub("[‘’]", "'", self.build("verbose", "exclude=helper", "min-size=3").stderr)
        for note in ("shop.cc:11:5: note: ctrace: 'main' probed",
                     "'helper()' not probed: exclude matches it",
                     "'hidden()' not probed: it is no_instrument_function",
                     "'shop::price(int)' not probed: it is below min-size"):
            self.assertIn(note, notes)

    def test_bad_ones_are_compile_errors(self):
        complaints = {
            "inclde=x": "unknown argument .inclde.; the arguments are include, exclude, .*verbose",
            "verbose=1": "takes no value", "annotated-only=": "takes no value",
            "before-inlining=no": "takes no value", "unchecked-captions=0": "takes no value",
            **dict.fromkeys(["include", "exclude=", "include-file=a,,b", "exclude-file=a,"],
                            "needs patterns"),
            **dict.fromkeys(["min-size", "min-size=", "min-size=-1", "min-size=3x", "min-size=1.5",
                             "min-size=99999999999"], "needs a whole number"),
        }
        for argument, complaint in complaints.items():
            with self.subTest(argument):
                failed = self.compile("int main(void) { return 0; }", *plugin_args(argument),
                                      status=1)
                self.assertRegex(failed.stderr, rf"\A\S+ error: ctrace: .*{complaint}.*\n\Z")
                self.assertFalse((self.dir / "prog").exists())


class Names(Case):
    def test_they_are_those_that_gprof_prints(self):
        source = """
            namespace outer { namespace { int hidden(const char *) { return 1; } } }
            template <class T, int N> T scale(T value) { return value * N; }
            struct Grid {
                Grid(int) {}
                ~Grid() {}
                int operator()(int, long) const & { return 1; }
                explicit operator bool() { return true; }
                template <class... A> static void each(A &&...) {}
            };
            extern "C" int plain(int n) { return n; }
            long add(long a, long b) { return a + b; }
            int main() {
                Grid grid(1);
                auto twice = [](int n) { return 2 * n; };
                Grid::each(1, grid);
                return !(outer::hidden("") + scale<long, 3>(1) + grid(1, 2) + bool(grid) + plain(1)
                         + add(1, 2) + twice(1));
            }"""
        self.compile(source, "-pg", name="main.cc", probes=False)
        self.execute("./prog")
        table = self.execute("gprof", "-b", "-p", "prog").stdout
        printed = re.findall(r"^(?: +[\d.]+){6} +(.*)$", table, re.M)
        self.assertEqual(len(printed), 10)
        self.compile(source, name="main.cc")
        self.record()
        self.assertEqual(calls_of(self.report()), dict.fromkeys(["main", *printed], 1))

    def test_what_the_demangler_cannot_read_keeps_its_scope(self):
        self.compile("""
            namespace ns {
                template <class T> struct Box {};
                template <class... T> struct List {
                    template <class U> operator Box<U>() const { return {}; }
                    List() {}
                    void get() {}
                };
            }
            int main() {
                ns::Box<int> one = ns::List<char>();
                ns::Box<long> other = ns::List<char>();
                ns::List<%s>().get();
            }""" % ", ".join(["int"] * 1100), name="main.cc")
        self.record()
        names = sorted(calls_of(self.report()))
        self.assertEqual([name for name in names if "ns::List<" not in name], ["main"])
        self.assertEqual(len(names), 6)
        # From GCC 14 on, the demangler reads the conversions.
        for pattern in (r"::operator ns::Box<(.*U = )?int", r"::operator ns::Box<(.*U = )?long",
                        "::get"):
            self.assertRegex("\n".join(names), pattern)
        self.assertEqual(self.ctrace("replay", "--inside", "ns::List<*").stdout.count(" at "), 6)

    def test_any_path_and_a_very_long_name(self):
        name, path = "é" + "x" * 70000, 'a "b" %1 {c|d} \\ ü.c'
        self.compile(f"int {name}(void) {{ return 0; }}\nint main(void) {{ return {name}(); }}",
                     name=path)
        self.record()
        self.assertEqual({(each["name"], each["file"]) for each in self.report()["functions"]},
                         {("main", path), (name[:65534], path)})


class Rows(Case):
    def symbols(self):
        return self.execute("nm", "prog").stdout

    def test_clones_and_split_parts_count_as_their_function(self):
        self.compile("""
            #include <stdio.h>
            struct pair { long first, second; };
            volatile long sink;
            static __attribute__((noinline)) void scaled(long n, long by) { sink = n * by; }
            static __attribute__((noinline)) void first_of(struct pair *p) { sink = p->first; }
            __attribute__((target_clones("default", "avx2"))) void tuned(void) { sink++; }
            int guarded(int n) {
                if (__builtin_expect(n % 2, 1))
                    return 0;
                for (int i = 0; i < n; i++)
                    sink += printf("%d %d\\n", i, n) + printf("%d\\n", i * n)
                            + puts("-") + puts("=");
                return 1;
            }
            int (*volatile unseen)(int) = guarded;
            int other(int n) { return guarded(n) + guarded(n + 3); }
            int main(int argc, char **argv) {
                for (int n = 0; n < 6 * argc; n++) {
                    scaled(n, 7);
                    first_of(&(struct pair){ n, n });
                    tuned();
                    unseen(n);
                }
            }""", "-O2")
        for clone in "scaled.constprop", "first_of.isra", "tuned.avx2", "guarded.part":
            self.assertIn(clone, self.symbols())
        self.assertIn("25 calls", self.record("--no-library-calls", "./prog").stderr)
        self.assertEqual(stacks_of(self), {"main": 1, "main;scaled": 6, "main;first_of": 6,
                                           "main;tuned": 6, "main;guarded": 6})

    def test_constructors_and_destructors_count_once(self):
        source = """
            #define KEPT __attribute__((noinline))
            volatile int sink;
            struct Base { virtual ~Base() {} };
            struct Noted : virtual Base {
                /** @ProfileCaption("make #1") */
                Noted(int id) { sink = id; sink = id; sink = id; }
                /** @ProfileGroup("life") */
                ~Noted() { sink = 0; sink = 1; sink = 2; }
            };
            struct Plain : virtual Base {
                KEPT Plain() { sink = 1; }
                KEPT ~Plain() { sink = 0; }
            };
            struct Link : Base {
                Link *next;
                KEPT Link(int more) : next(more ? new Link(more - 1) : nullptr) {}
                KEPT ~Link() { delete next; sink = 0; }
            };
            int main() {
                Base *volatile things[] = { new Noted(5), new Plain, new Link(1) };
                for (Base *thing : things)
                    delete thing;
                Noted local(6);
            }"""
        expected = {"main": 1, "main;Noted::Noted": 2, "main;Noted::~Noted": 2,
                    "main;Plain::Plain": 1, "main;Plain::~Plain": 1, "main;Link::Link": 1,
                    "main;Link::Link;Link::Link": 1, "main;Link::~Link": 1,
                    "main;Link::~Link;Link::~Link": 1}
        for level in "-O0", "-O2", "-Os":
            for arguments in [], ["before-inlining"]:
                with self.subTest(level=level, arguments=arguments):
                    self.compile(source, level, *plugin_args("exclude=Base::*", *arguments),
                                 name="main.cc")
                    verdict = self.record("--no-library-calls", "./prog").stderr
                    self.assertEqual(stacks_of(self), expected)
                    self.assertEqual(marks_of(self), {})
                    self.assertIn("11 calls", verdict)

    def test_two_functions_never_share_a_row(self):
        twin = "static __attribute__((noinline)) int helper(int n) { return n * n + 1; }\n" \
               "int RUN(int n) { return helper(n) + 1; }\n"
        for side in "left", "right":
            self.write(f"{side}/twin.c", twin)
            self.compile(self.dir / side / "twin.c", "-O2", "-c", f"-DRUN={side}",
                         output=f"{side}.o")
        self.compile("""
            static __attribute__((noinline)) int one(int n) { return n * n + 2; }
            static __attribute__((noinline)) int two(int n) { return n * n + 2; }
            int left(int), right(int);
            int main(int n, char **argv) { return !(one(n) + two(n + 1) + left(n) + right(n)); }
            """, "-O2", "left.o", "right.o")
        self.record()
        rows = self.report()["functions"]
        self.assertEqual(sorted((row["name"], row["calls"]) for row in rows),
                         [(name, 1) for name in "helper helper left main one right two".split()])

    def test_two_lambdas_on_one_line_have_a_row_each(self):
        self.compile("int main() { return [] { return 0; }() + [] { return 0; }(); }", name="a.cc")
        self.record()
        self.assertEqual([each["calls"] for each in self.report()["functions"]], [1, 1, 1])

    def test_a_headers_function_has_one_row_however_it_is_included(self):
        self.write("lib/util.h", "static int helper(void) { return 0; }\n")
        self.write("lib/other.c", '#include "../lib/util.h"\nint other(void) { return helper(); }')
        self.compile('#include "lib/util.h"\nint other(void);\n'
                     "int main(void) { return helper() + other(); }", "lib/other.c")
        self.record()
        self.assertEqual([each["calls"] for each in self.report()["functions"]
                          if each["name"] == "helper"], [2])


class CallSites(Case):
    def test_the_line_is_the_calls_and_unprobed_code_has_none(self):
        self.write("relay.c", "int leaf(int); int relay(int n) { return leaf(n); }")
        self.execute("gcc", "-O2", "-c", "relay.c")
        self.write("far.c", """
            int far(int n) { return n; }
            int alias(int) __attribute__((alias("far")));
            static int chosen(int n) { return n; }
            __attribute__((no_instrument_function)) static void *pick(void) { return chosen; }
            int picked(int) __attribute__((ifunc("pick")));""")
        self.compile(self.dir / "far.c", "-fPIC", "-shared", output="far.so")
        source = """\
            #define TRACED __attribute__((noipa))
            int relay(int), far(int), alias(int), picked(int);
            TRACED int leaf(int n) { return n; }
            /** @ProfileHighlight */
            static inline int inlined(int n) { return leaf(n); }
            TRACED int tail(int n) { return leaf(n); }
            TRACED int alias_tail(int n) { return alias(n); }
            TRACED int relay_tail(int n) { return relay(n); }
            int (*volatile pointer)(int) = leaf;
            int main(void) {
                leaf(0);
                pointer(0);
                inlined(0);
                tail(0);
                relay(0);
                far(0);
                alias(0);
                picked(0);
                alias_tail(0);
                relay_tail(0);
                return 0;
            }"""
        expected = ("main leaf:11 leaf:12 inlined:13 leaf:5 tail:14 leaf:6 leaf far:16 far:17 "
                    "chosen:18 alias_tail:19 far:7 relay_tail:20 leaf").split()
        for flags in "-O0", "-O2", "-O2 -fno-plt", "-O2 -fcf-protection -Wl,-z,ibtplt":
            with self.subTest(flags):
                self.compile(source, *flags.split(), "relay.o", "./far.so")
                self.record()
                calls = re.findall(r"s [ *] +(\w+)(?:  at main\.c(:\d+))?$",
                                   self.replay(), re.M)
                self.assertEqual(["".join(call) for call in calls], expected)


class LaterCallees(Case):
    def test_only_those_that_may_end_unseen_are_watched(self):
        self.compile("""
            #include <unistd.h>
            #define OPAQUE __attribute__((noipa))
            void to_probed(void), to_library(void), naps(void), leaf(void);
            int main(void) { to_probed(); to_library(); usleep(1); }
            OPAQUE void to_probed(void) { leaf(); }
            OPAQUE void to_library(void) { naps(); }
            OPAQUE void naps(void) { usleep(1); }
            OPAQUE void leaf(void) {}
        """, "-O2", "-fno-toplevel-reorder", "-S", output="prog.s")
        verdicts = re.findall(r"\.set \.Lctrace_seen_\d+, (\d)", (self.dir / "prog.s").read_text())
        self.assertEqual(verdicts, ["2", "0"])
        self.execute("gcc", "prog.s", "-o", "prog")
        self.record()
        self.assertNotIn("inferred", self.replay())
