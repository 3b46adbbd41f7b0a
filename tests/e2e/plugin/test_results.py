"""#return in captions."""
import json

from annotated import AnnotatedCase
from api_harness import LIBRARY
from emulation import CrossCompiling

SOURCE = """
    #include <ctrace.h>
    #include <setjmp.h>
    #include <stdlib.h>
    #include <string.h>
    #define APART __attribute__((noipa))
    struct table { long size; char name[6]; };
    struct big { long words[8]; };
    enum colour { RED, BLUE };
    static struct table tables[] = { { 3, "users" } };
    static jmp_buf away;

    CTRACE_CAPTION("#n -> #return") static inline int twice(int n) { n *= 2; return n; }
    CTRACE_CAPTION("#return->size of #return->name, #i") APART struct table *find(long i)
    {
        CTRACE_REGION("search");
        if (i > 1)
            return (struct table *)i;
        return i ? NULL : tables;
    }
    CTRACE_CAPTION("#return.name #return.size") struct table copy(void) { return tables[0]; }
    CTRACE_CAPTION("#return.words[at]") APART struct big many(int at)
    {
        struct big all = { { 1, 2, 3 } };

        all.words[at++] += 10;
        return all;
    }
    CTRACE_CAPTION("#{to:text(return)} #{return:hex}") APART int fill(char *to)
    {
        memcpy(to, "abcdef", 6);
        to = NULL;
        return 3;
    }
    CTRACE_CAPTION("#return") APART double half(int n) { return n / 2.0; }
    CTRACE_CAPTION("#return") enum colour colour(void) { return BLUE; }
    CTRACE_CAPTION("#n! = #return") APART int product(int n) { return n ? n * product(n - 1) : 1; }
    CTRACE_CAPTION("tail #return") APART int tail(const char *text) { return atoi(text); }
    CTRACE_CAPTION("#how: #return") APART int leave(int how)
    {
        if (how == 1)
            longjmp(away, 1);
        if (how == 2)
            exit(0);
        return how;
    }
    int main(int argc, char **argv)
    {
        char buffer[8];

        (void)argv;
        twice(argc), find(0), find(1), find(64), copy(), many(2), fill(buffer), half(3), colour();
        product(2), tail("12");
        if (!setjmp(away))
            leave(1);
        return leave(2);
    }
"""
CAPTIONS = ["1 -> 2", "3 of users, 0", "(null) of (null), 1", "(unreadable) of (unreadable), 64",
            "users 3", "13", "abc 0x3", "1.5", "BLUE", "2! = 2", "1! = 1", "0! = 1", "tail 12",
            "1: (no result)", "2: (no result)"]


class Results(CrossCompiling, AnnotatedCase):
    def test_every_form_has_the_result_and_the_entrys_values(self):
        for way in self.builds(SOURCE):
            self.assertEqual(self.captions(), CAPTIONS, way)

    def test_the_portable_probe(self):
        program = self.emulated_program()
        self.cross_compile(SOURCE, "-fchecking")
        line = self.record("--args=main", *program).stderr
        self.assertIn("--args needs the x86-64 probe", line)
        stack = json.loads(self.ctrace("export", "--format=forp").stdout)["stack"]
        self.assertEqual([call["caption"] for call in stack if "caption" in call], CAPTIONS)

    def test_cxx(self):
        self.assert_captions("""
            #include <ctrace.h>
            #include <optional>
            #include <string>
            struct guard { int &n; ~guard() { n = 9; } };
            CTRACE_CAPTION("#return (#return.size())") std::string name(int n)
            {
                std::string made(n, 'x');
                return made;
            }
            CTRACE_CAPTION("#return") std::optional<int> maybe(int n)
            {
                if (!n)
                    return {};
                return n;
            }
            CTRACE_CAPTION("#n, then #return") int &same(int &n) { guard last{ n }; return n; }
            CTRACE_CAPTION("#n: #return") inline int fail(int n) { if (n) throw n; return 4; }
            template <class T> CTRACE_CAPTION("#return") T make() { return T(); }
            int main(int argc, char **)
            {
                name(3), maybe(0), maybe(5), make<long>(), make<void>();
                try { fail(argc - 1), fail(argc); } catch (int) {}
                [=](int n) CTRACE_CAPTION("#argc #return") { return n + argc; }(2);
                same(argc);
            }
        """, ["xxx (3)", "(none)", "5", "0", "{…}", "0: 4", "1: (no result)", "1 3", "1, then 9"],
            "-std=c++17", names=["main.cc"])

    def test_where_there_is_no_result_is_an_error(self):
        for name in "main.c", "main.cc":
            errors = self.diagnostics("""
                #include <ctrace.h>
                CTRACE_CAPTION("#return") void nothing(void) {}
                int region(void) { CTRACE_REGION("r", "#return"); return 1; }
                int mark(void) { CTRACE_MARK("#return->size"); return 1; }
            """, name=name, status=1)
            self.assertEqual(sorted(error.split(": ")[-1] for error in errors), [
                *["a region or a mark has no result; only a function's caption can show one"] * 2,
                "the function returns void, so it has no result"], name)

    def test_a_row_of_a_caption_counts_nested_calls_once(self):
        self.compile("""
            /** @ProfileCaption("gives #return") */
            int nest(int n) { return n ? nest(n - 1) : 7; }
            int main(void) { return nest(3) + nest(2) - 14; }
        """)
        self.record()
        (row,) = self.report("--by=caption")["rows"]
        (nest,) = (each for each in self.report()["functions"] if each["name"] == "nest")
        self.assertEqual((row["name"], row["calls"], row["total_ns"]),
                         ("gives 7", 7, nest["total_ns"]))

    def test_the_c_api(self):
        self.compile("""
            #include <ctrace.h>
            CTRACE_CAPTION("#n -> #return") int twice(int n) { return 2 * n; }
            int main(void)
            {
                ctrace_start(CTRACE_FLAG_CAPTION), twice(4), ctrace_end();
                puts(ctrace_dump()->stack[1].caption);
            }
        """, *LIBRARY)
        self.assertEqual(self.execute("./prog").stdout, "4 -> 8\n")
