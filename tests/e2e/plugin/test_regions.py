"""CTRACE_REGION: rows and frames for blocks."""
import re

from annotated import LANGUAGES, AnnotatedCase
from harness import PLUGIN, ROOT, arcs_of, calls_of, plugin_args

PRELUDE = """
    #include <ctrace.h>
    #include <setjmp.h>
    #define APART __attribute__((noipa))
    CTRACE_CAPTION("#1") APART void at(int place) { (void)place; }
"""
C, CXX = ["main.c"], ["main.cc"]


class RegionCase(AnnotatedCase):
    def tree(self):
        """Records ./prog. Gives its regions, which are in capitals, and the places within them."""
        text, ends = "", []
        for call in self.slices():
            name, caption = call["name"], call["args"].get("caption")
            while ends and call["ts"] >= ends[-1]:
                text, ends = text + ")", ends[:-1]
            if name.isupper():
                text += f" {name}{f'<{caption}>' if caption else ''}("
                ends.append(call["ts"] + call["dur"] - 1e-6)
            elif name in ("at", "at(int)"):
                text += f" {caption}"
        return (text + ")" * len(ends)).replace("( ", "(").strip()

    def assert_tree(self, source, expected, *flags, **ways):
        for way in self.builds(PRELUDE + source, *flags, **ways):
            self.assertEqual(self.tree(), expected, way)


class Extent(RegionCase):
    def test_every_way_out_of_a_block(self):
        self.assert_tree("""
            APART int loop(int stop)
            {
                for (int i = 0;; i++) {
                    at(1);
                    CTRACE_REGION("A", "#i");
                    if (i == 0)
                        continue;
                    CTRACE_REGION("B");
                    if (i == stop)
                        break;
                    if (i == 3)
                        goto out;
                    at(2);
                }
                at(3);
            out:
                CTRACE_REGION("C");
                switch (stop) {
                case 1: at(4); return 0;
                default: return 0;
                }
            }
            int main(void)
            {
                loop(1), loop(9);
                if (loop(1) == 0) {
                    CTRACE_REGION("D");
                    at(5);
                } else
                    CTRACE_REGION("E");
                at(6);
            }
        """,
                         "1 A<0>() 1 A<1>(B()) 3 C(4) 1 A<0>() 1 A<1>(B(2)) 1 A<2>(B(2)) "
                         "1 A<3>(B()) C() 1 A<0>() 1 A<1>(B()) 3 C(4) D(5) 6")

    def test_a_jump_past_the_macro_opens_nothing(self):
        self.assert_tree("""
            APART void jump(int n)
            {
                switch (n) {
                case 0:
                    CTRACE_REGION("A");
                    at(0);
                    break;
                case 1:
                    at(1);
                    break;
                }
                {
                again:
                    if (n == 2)
                        goto out;
                    CTRACE_REGION("B");
                    if (n++ == 1)
                        goto again;
                out:
                    at(2);
                }
                at(3);
            }
            int main(void) { jump(0), jump(1), jump(2); }
        """, "A(0) B(2) 3 1 B() 2 3 2 3")

    def test_longjmp(self):
        source = """
            static jmp_buf back;
            APART void fail(void) { CTRACE_REGION("DEEP"); longjmp(back, 1); }
            static inline __attribute__((always_inline)) void try_it(void)
            {
                CTRACE_REGION("INLINED");
                fail();
            }
            HOST APART void within(void)
            {
                CTRACE_REGION("OUTER");
                if (!setjmp(back)) {
                    CTRACE_REGION("INNER");
                    try_it();
                }
                at(1);
            }
            HOST APART void before(void)
            {
                if (!setjmp(back))
                    try_it();
                at(2);
            }
            int main(void) { within(), before(), at(3); }
        """
        for host in "", "CTRACE_SKIP":
            self.assert_tree(source, "OUTER(INNER(INLINED(DEEP())) 1) INLINED(DEEP()) 2 3",
                             f"-DHOST={host}")
            self.assertEqual(any("before" in name for name in calls_of(self.report())), not host)

    def test_computed_goto(self):
        self.assert_tree("""
            APART void run(const char *code)
            {
                static void *const table[] = { &&step, &&stop };
                CTRACE_REGION("ALL");
                goto *table[*code++ - '0'];
            step: {
                    CTRACE_REGION("STEP");
                    goto *table[*code++ - '0'];
                }
            stop:
                at(1);
            }
            int main(void) { run("001"), at(2); }
        """, "ALL(STEP() STEP() 1) 2", names=C)

    def test_exceptions_and_destructors(self):
        self.assert_tree("""
            struct guard { int place; ~guard() { at(place); } };
            APART void fail() { CTRACE_REGION("DEEP"); throw 1; }
            int main()
            {
                try {
                    guard before = { 1 };
                    CTRACE_REGION("TRY");
                    guard after = { 2 };
                    fail();
                } catch (int code) {
                    CTRACE_REGION("CATCH", "#code");
                    at(3);
                }
                at(4);
            }
        """, "TRY(DEEP() 2) 1 CATCH<1>(3) 4", names=CXX)

    def test_inlined_recursive_and_in_functions_without_probes(self):
        source = """
            static inline void small(int n) { CTRACE_REGION("SMALL", "#n"); at(n); }
            APART void down(int n) { CTRACE_REGION("DOWN"); n ? down(n - 1) : small(0); at(n); }
            int main(void) { small(1), down(2), at(2); }
        """
        for flags in [], plugin_args("include=at"), plugin_args("before-inlining"):
            self.assert_tree(source, "SMALL<1>(1) DOWN(DOWN(DOWN(SMALL<0>(0) 0) 1) 2) 2", *flags,
                             names=C)
        self.assert_tree(source, "SMALL<1>(1) SMALL<0>(0) 0 1 2 2", *plugin_args("exclude=DOWN"),
                         names=C)

    def test_a_tail_call_stays_a_jump(self):
        self.compile(PRELUDE + """
            APART int down(int n) { CTRACE_REGION("DOWN"); return n ? down(n - 1) : 0; }
            int main(void) { return down(999999); } /* deeper than the stack, were these calls */
        """, "-O2")
        self.record("--summary", "./prog")
        self.assertEqual(calls_of(self.report())["DOWN"], 1000000)

    def test_a_coroutine_leaves_its_region_when_it_suspends(self):
        self.assert_tree("""
            #include <coroutine>
            struct task {
                struct promise_type {
                    task get_return_object() { return { handle::from_promise(*this) }; }
                    std::suspend_never initial_suspend() { return {}; }
                    std::suspend_never final_suspend() noexcept { return {}; }
                    void return_void() {}
                    void unhandled_exception() {}
                };
                using handle = std::coroutine_handle<promise_type>;
                handle own;
            };
            task work(int n)
            {
                int twice = 2 * n;
                CTRACE_REGION("FIRST", "#n #twice");
                at(twice);
                co_await std::suspend_always();
                CTRACE_REGION("SECOND", "#twice");
                at(4);
            }
            int main() { task it = work(1); at(3), it.own.resume(), at(5); }
        """, "FIRST<1 2>(2) 3 SECOND<2>(4) 5", "-std=c++20", names=CXX)


class Scope(RegionCase):
    def test_variables(self):
        self.assert_tree("""
            struct row { int id; char name[8]; };
            static const char *table = "users";
            extern int elsewhere;
            int x = 1;
            APART void show(int n)
            {
                static int calls;
                struct row row = { 7, "ann" };
                short lengths[n];

                calls++, n--, lengths[n] = 5;
                CTRACE_REGION("A", "#table #x #calls #n #1 #row.name #lengths[n] #elsewhere");
                int x = 2;
                {
                    CTRACE_REGION("B", "#x");
                    double x = 0.5;
                    row.name[0] = 'A';
                    CTRACE_REGION("C", "#x #row.name");
                    at(lengths[n] + row.id + x);
                }
                at(x + !table + !calls);
            }
            int main(void) { show(2); }
            int elsewhere = 9;
        """, "A<users 1 1 1 1 ann 5 9>(B<2>(C<0.5 Ann>(12)) 2)")

    def test_cxx(self):
        self.assert_tree("""
            #include <string>
            #include <utility>
            struct job {
                static inline int total = 3;
                int id = 4;
                job() { CTRACE_REGION("MAKE", "#this->id #total"); }
                void run(std::string name)
                {
                    auto [key, value] = std::pair(5, name);
                    int copied = key, shared = 6;
                    const int &alias = shared;
                    constexpr int limit = 8;
                    CTRACE_REGION("RUN", "#name #key #value #alias #limit");
                    [&, copied](auto n) {
                        CTRACE_REGION("LAMBDA", "#n #copied #shared #this->id");
                        at(copied + shared + id + alias + limit + n);
                    }(1);
                }
            };
            template <class T> void each(T value)
            {
                if (value) {
                    CTRACE_REGION("EACH", "#value");
                    at(1);
                }
                at(2);
            }
            std::string named() { std::string s = "nrv"; CTRACE_REGION("RESULT", "#s"); return s; }
            constexpr int twice(int n) { CTRACE_REGION("CONSTEXPR"); return 2 * n; }
            static_assert(twice(2) == 4);
            int main(int n, char **) { job().run("a"), each(1), each("b"), named(), twice(n); }
        """,
                         "MAKE<4 3>() RUN<a 5 a 6 8>(LAMBDA<1 5 6 4>(30)) EACH<1>(1) 2 "
                         "EACH<b>(1) 2 RESULT<nrv>() CONSTEXPR()", "-std=c++17", names=CXX)

    def test_nested_functions(self):
        self.assert_tree("""
            APART void outer(int n)
            {
                int local = 1;
                APART void inner(void) { CTRACE_REGION("IN"); n++, local++; }
                inner();
                CTRACE_REGION("OUT", "#n #local");
                at(n + local);
            }
            int main(void) { outer(5); }
        """, "IN() OUT<6 2>(8)", names=C)

    def test_openmp(self):
        source = PRELUDE + """
            int main(int argc, char **argv)
            {
                int shared = 7;
                #pragma omp parallel for num_threads(2)
                for (int i = 0; i < 4; i++) {
                    if (i == 3)
                        goto out;
                    CTRACE_REGION("ROW", "CAPTION");
                out:
                    at(shared + argc);
                }
                #pragma omp parallel num_threads(1)
                CTRACE_REGION("EMPTY");
                #pragma omp for
                for (int i = 0; i < 2; i++)
                    CTRACE_REGION("EMPTY");
                return !argv;
            }
        """
        for way in self.builds(source.replace('"CAPTION"', '"#i #shared #argc"'), "-fopenmp"):
            self.assertCountEqual(self.captions(), ["0 7 1", "1 7 1", "2 7 1"] + ["8"] * 4, way)
            self.assertEqual(calls_of(self.report())["ROW"], 3)
        self.assertIn("the OpenMP block uses no variable 'argv'", self.diagnostics(
            source.replace('"CAPTION"', '"#argv"'), "-fopenmp", status=1)[0])

    def test_mistakes(self):
        source = """\
            #include <ctrace.h>
            void f(const char *text) { int count = 0; { int gone = 0; }
            CTRACE_REGION("a", "#cuont");
            CTRACE_REGION("a", "#gone");
            CTRACE_REGION("a", "#later"); int later;
            CTRACE_REGION(text);
            CTRACE_REGION("");
            CTRACE_REGION(L"wide");
            CTRACE_REGION("a", "b", "c");
            CTRACE_COUNTER("a", text);
            CTRACE_FLOW(0.5);
            CTRACE_MARK(1);
            }
        """
        expected = ["there is no variable 'cuont'; did you mean 'count'?",
                    "there is no variable 'gone'", "there is no variable 'later'",
                    "malformed 'CTRACE_REGION': expected a plain string literal",
                    "the string is empty", "expected a plain string literal",
                    "the wrong number of arguments", "expected an integer or a binary floating",
                    "'CTRACE_FLOW': expected an integer or a pointer", "'CTRACE_MARK': expected"]
        for name in LANGUAGES:
            found = self.diagnostics(source, name=name, status=1)
            self.assertEqual(len(found), len(expected), found)
            for line, (message, part) in enumerate(zip(found, expected), 3):
                self.assertRegex(message, f"^{line}:1: error: .*{re.escape(part)}")


class Rows(RegionCase):
    def test_counting_and_filters(self):
        source = """
            #include <ctrace.h>
            __attribute__((noipa)) void leaf(void) {}
            __attribute__((noipa)) void host(int n)
            {
                leaf();
                if (n % 4)
                    return;
                CTRACE_REGION("parse rows");
                leaf(), leaf();
            }
            int main(void) { for (int i = 0; i < 40000; i++) host(i); }
        """
        for way in self.builds(source, names=C):
            for counting in "all", "random":
                self.record(env={"CTRACE_COUNTING": counting})
                self.assertEqual(arcs_of(self.report()), {
                    "main>host": 40000, "host>leaf": 40000, "host>parse rows": 10000,
                    "parse rows>leaf": 20000}, f"{way} {counting}")
        self.record("--every-call", "./prog")
        self.assertEqual(calls_of(self.report("--inside", "parse rows")),
                         {"parse rows": 10000, "leaf": 20000})

    def test_a_place_has_one_row(self):
        self.compile("""\
            #include <ctrace.h>
            template <class T> void f(T) { CTRACE_REGION("same"); }
            int main() { f(1), f(2.0);
                CTRACE_REGION("same"); }
        """, "-O2", name="main.cc")
        self.record()
        self.assertCountEqual([(row["line"], row["calls"]) for row in self.report()["functions"]
                               if row["name"].startswith("same")], [(2, 2), (4, 1)])


class Macros(RegionCase):
    def test_they_draw_no_warning_and_change_no_result(self):
        source = """
            #include <ctrace.h>
            struct bits { unsigned low : 3; };
            static int calls;
            __attribute__((warn_unused_result)) static int next(void) { return ++calls; }
            static int sign(int n)
            {
                CTRACE_REGION("sign", "#n");
                switch (n) { case 0: return 0; default: return 1; }
            }
            int main(void)
            {
                struct bits b = { 1 };
                float load = 0.5f;

                CTRACE_REGION("a"); CTRACE_REGION("b", "#load");
                if (b.low) CTRACE_MARK("mark #b.low"); else CTRACE_FLOW(&b);
                CTRACE_COUNTER("next", next()); CTRACE_COUNTER("load", load);
                CTRACE_COUNTER("bits", b.low); CTRACE_FLOW(next());
                return calls + sign(calls);
            }
        """
        flags = ("-Wall -Wextra -pedantic -Werror -Wshadow -Wconversion -Wdouble-promotion "
                 "-Wfloat-equal").split()
        for name, more in (
                ("main.c", "-std=c99 -Wdeclaration-after-statement -Wc++-compat"),
                ("main.cc", "-std=c++11 -Wold-style-cast -Wzero-as-null-pointer-constant")):
            self.write(name, source)
            for compiler in ["gcc", PLUGIN], ["gcc", PLUGIN, "-O2"], ["gcc"], ["clang"]:
                self.execute(*compiler, *flags, *more.split(), f"-I{ROOT}/runtime/include", name,
                             "-fno-exceptions", "-o", "prog")
                self.execute("./prog", status=3)
