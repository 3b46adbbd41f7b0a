"""Which function a comment or macro belongs to, and what is said of a wrong one.

Most functions here are called with their own name, so the caption "a=a" shows that the
comment written for `a` went to `a`.
"""
import textwrap

from annotated import LANGUAGES, AnnotatedCase
from harness import PLUGIN, ROOT

QUIET = ("-Wno-unused-parameter", "-Wno-unused-function")

FORMS = r'''
    #include <ctrace.h>
    typedef const char *S;
    /** @ProfileCaption("doc=#1") */
    void doc(S s) {}
    /* @ProfileCaption("block=#1") */ void block(S s) {}
    /// Prose before.
    /// @ProfileCaption("triple=#1") and after; mail bob@ProfileGroup.example or use `@ProfileSkip`.
    static void triple(S s) {}
    //@ProfileCaption("line=#1")


    // Another comment { with ; punctuation.
    __attribute__((noinline, cold))
    static void
    line(S s)
    {
    }
    /*!
     * Größe, размер, 大きさ. @param s isn't @profile
     *	@ProfileCaption	(
     *		"spread"
     *		"=#1" )
     */
    static inline void spread(S s) {}
    static /** @ProfileCaption("within=#1") */ void within(S s) {}
    void before(S s) {} /** @ProfileCaption("middle=#1") */ void middle(S s) {} void after(S s) {}
    /** @ProfileCaption("unused=#1") */ static inline void unused(S s) {} void used(S s) {}
    S text = "/** @ProfileCaption(\"string\") */"; char quote = '"';
    void below_string(S s) {}
    // /**
    //  * @ProfileCaption("buried")
    //  */
    // /// @ProfileCaption("buried")
    // void buried(S s) {}
    void below_buried(S s) {}
    #define DEFINE(name) void name(S s) {}
    /** @ProfileCaption("made=#1") */
    DEFINE(made)
    void below_made(S s) {}
    #define TEST(name) void helper_of_##name(S s) {} void test_##name(S s)
    /** @ProfileCaption("test=#1") */
    TEST(one)
    {
    }
    #if 0
    not even C {
    /** @ProfileCaption("dead") */
    #endif
    void below_dead(S s) {}
    /** @ProfileCaption("revived=#1") */
    #if 0
    void old(S s) {}
    #endif
    void revived(S s) {}
    /** @ProfileCaption("either=#1") */
    #ifdef UNSET
    void either(long s) { return; }
    #else
    void either(S s) { return; }
    #endif
    #ifdef UNSET
    /** @ProfileCaption("absent") */
    void absent(S s) {}
    #endif
    /** @ProfileCaption("absent") */
    #ifdef UNSET
    void absent(S s) {}
    #endif
    void below_absent(S s) {}
    CTRACE_CAPTION("macro=#1") void macro(S s) {}
    #line 500 "grammar.y"
    /** @ProfileCaption("generated=#1") */
    void generated(S s) {}
    #define CALL(name) name(#name)
    int main(void)
    {
        CALL(doc), CALL(block), CALL(triple), CALL(line), CALL(spread), CALL(within);
        CALL(before), CALL(middle), CALL(after), CALL(used), CALL(below_string);
        CALL(below_buried), CALL(made), CALL(below_made), CALL(helper_of_one), test_one("test");
        CALL(below_dead), CALL(revived), CALL(either), CALL(below_absent), CALL(macro);
        CALL(generated);
    }
'''
FORM_CAPTIONS = [f"{name}={name}" for name in """doc block triple line spread within middle made
                 test revived either macro generated""".split()]

CLASSES = r'''
    #include <type_traits>
    typedef const char *S;
    S raw = R"x(")
    /** @ProfileCaption("raw") */ )x";
    long big = 1'000; /** @ProfileCaption("first=#1") */ void first(S) {}
    namespace outer {
    struct shape {
        /// @ProfileCaption("constructor=#1")
        shape(S) : size{ 1 } {}
        /// @ProfileCaption("destructor")
        ~shape() {}
    public: // @ProfileCaption("method=#1")
        [[nodiscard]] int method(S) const { return size; }
        void other(S) {}
        /** @ProfileCaption("operator=#1") */ void operator()(S) {} void operator[](S) {}
        /** @ProfileCaption("friend=#2") */
        friend void meet(shape &, S) {}
        void outside(S);
        int size;
    };
    }
    /** @ProfileCaption("outside=#1") */
    void outer::shape::outside(S) {}
    /** @ProfileCaption("never") */
    template <class T> void never(T) {} void after_never(S) {}
    /** @ProfileCaption("generic=#1") */
    template <class T, int N = int{ 3 } + 1>
    std::enable_if_t<std::is_integral<T>{}, void>
    generic(S, T) {}
    template <class T>
    /** @ProfileCaption("primary=#1") */
    void special(S, T) {}
    template <> void special(S, char) {}
    extern template void special(S, long);
    template void special(S, long);
    /** @ProfileCaption("constrained=#1") */
    template <class T> requires requires(T t) { t + 1; }
    void constrained(S, T) {}
    template <class A, class B> void both(A a, B b) { a("left"), b("right"); }
    template <class T> struct box {
        void later(S);
        /** @ProfileCaption("conversion") */ operator S() { return ""; }
    };
    /** @ProfileCaption("later=#1") */
    template <class T>
    void box<T>::later(S) {}
    /** @ProfileCaption("repeated=#1") */
    void repeated(S) {}
    void repeated(S);
    #define CHECK(statement) do { statement; } while (0)
    int main()
    {
        first("first");
        {
            outer::shape it("constructor");
            (void)it.method("method"), it.other("other"), it("operator"), it["index"];
            meet(it, "friend"), it.outside("outside");
        }
        after_never("after"), generic("generic", 1), generic("generic", 'c');
        special("primary", 1), special("special", 'c'), special("primary", 1L);
        constrained("constrained", 1);
        both([](S) {}, /* @ProfileCaption("right=#1") */ [](S) {});
        both(/* @ProfileCaption("left=#1") */ [](S) {}, [](S) {});
        // @ProfileCaption("lambda=#1")
        auto lambda = [](S) { [](S) {}("inner"); };
        lambda("lambda");
        CHECK(both([](S) {}, /* @ProfileCaption("argument=#1") */ [](S) {}));
        (void)S(box<int>()), box<int>().later("later"), repeated("repeated");
    }
'''
CLASS_CAPTIONS = """first=first constructor=constructor method=method operator=operator
    friend=friend outside=outside destructor generic=generic generic=generic primary=primary
    primary=primary constrained=constrained right=right left=left lambda=lambda argument=right
    conversion later=later repeated=repeated""".split()

ALL_MACROS = """
    #include <ctrace.h>
    CTRACE_GROUP("database", "io") CTRACE_CAPTION("row #key") CTRACE_ALIAS("find") CTRACE_HIGHLIGHT
    int lookup(int key);
    CTRACE_SKIP static int hidden(void) { return 0; }
    CTRACE_GROUP("io", "cache") int lookup(int key) { return key * hidden(); }
    int main(void) { return lookup(4); }
"""
ALL_TAGS = """
    /** @ProfileSkip (too small) */
    static int hidden(void) { return 0; }
    /// @ProfileGroup("database",
    ///               "io") @ProfileGroup("io", "cache")
    /** @ProfileCaption("row #key") @ProfileAlias("find") @ProfileHighlight("1") */
    int lookup(int key) { return key * hidden(); }
    int main(void) { return lookup(4); }
"""
ONE = '/** @ProfileCaption("%s #1") */\nstatic int f(int n) { return n; }\n'
MAIN = "int main(void) { return f(0); }\n"


class Comments(AnnotatedCase):
    def test_every_form(self):
        self.assert_captions(FORMS, FORM_CAPTIONS, *QUIET)

    def test_every_kind_of_cxx_function(self):
        self.assert_captions(CLASSES, CLASS_CAPTIONS, "-std=c++20", names=["main.cc"])

    def test_through_separate_preprocessing(self):
        self.assert_captions(FORMS, FORM_CAPTIONS, "-save-temps", *QUIET, levels=["-O2"])
        self.assert_captions(CLASSES, CLASS_CAPTIONS, "-std=c++20", "-save-temps",
                             names=["main.cc"], levels=["-O2"])

    def test_however_the_file_was_saved(self):
        text = textwrap.dedent(FORMS)
        for saved in (text.replace("\n", "\r\n"), text.replace("\n", "\r"), "\ufeff" + text.strip(),
                      text.replace("    ", "\t")):
            self.assert_captions(saved.encode(), FORM_CAPTIONS, *QUIET, names=["main.c"],
                                 levels=["-O0"])

    def test_first_and_very_long_lines(self):
        one_line = (ONE % "é").replace("\n", " ") + MAIN
        for source in (one_line.encode("utf-8-sig"),
                       b"void e(void) {}" + b" " * 5000 + one_line.encode()):
            self.assert_captions(source, ["é 0"], names=["main.c"], levels=["-O0"])

    def test_another_input_charset(self):
        latin = "-finput-charset=latin1"
        if "no iconv" in self.compile("", latin, "-c", probes=False, status=None).stderr:
            self.skipTest("this GCC was built without iconv")
        self.assert_captions((ONE % "é" + MAIN).encode("latin-1"), ["é 0"], latin,
                             names=["main.c"], levels=["-O0"])

    def test_headers(self):
        self.write("system/twice.h", '/** @ProfileCaption("twice #1") */\nvoid NAME(int n) {}\n')
        self.write("guarded.h", "#ifndef GUARD\n#define GUARD\n" + ONE % "guarded" + "#endif\n")
        self.assert_captions("""
            #include "guarded.h"
            #include "./system/../guarded.h"
            #define NAME a
            #include <twice.h>
            #undef NAME
            #define NAME b
            #include <twice.h>
            int main(void) { a(1), b(2); return f(0); }
        """, ["twice 1", "twice 2", "guarded 0"], "-isystem", "system", levels=["-O2"])

    def test_a_precompiled_header(self):
        self.write("all.h", """
            #include <ctrace.h>
            /** @ProfileCaption("inline #1") */
            inline void a(int) {}
            /** @ProfileCaption("template #1") */
            template <class T> void b(T) {}
            /** @ProfileCaption("unused #1") */
            template <class T> void unused(T) {}
            CTRACE_CAPTION("macro #n") void c(int n);
        """)
        self.execute("g++", PLUGIN, f"-I{ROOT}/runtime/include", "-pthread", "all.h")
        result = self.compile('#include "all.h"\nvoid c(int) {}\n' + ONE % "own" +
                              "int main() { a(1), b(2), c(3); return f(0); }", "-H", name="main.cc")
        self.assertEqual(result.stderr.split(), ["!", "all.h.gch", "main.cc"])
        self.assertEqual(self.captions(), ["inline 1", "template 2", "macro 3", "own 0"])

    def test_ccache_sees_a_changed_tag(self):
        cache = {"CCACHE_DIR": str(self.dir / "cache")}
        for word in ("old", "new", "old"):
            self.write("main.c", ONE % word + MAIN)
            self.execute("ccache", "gcc", PLUGIN, "-g3", "-MD", "-c", "main.c", env=cache)
            self.execute("gcc", "main.o", "-o", "prog")
            self.assertEqual(self.captions(), [f"{word} 0"])
        self.assertIn("cache_miss\t2\n", self.execute("ccache", "--print-stats", env=cache).stdout)

    def test_other_preprocessor_output_is_unchanged(self):
        self.write("tagged.c", ONE % "x")
        self.write("plain.c", MAIN)
        for arguments in (["-E", "plain.c"], ["-M", "tagged.c"], ["-E", "-P", "tagged.c"],
                          ["-E", "-dM", "tagged.c"]):
            self.assertCountEqual(self.execute("gcc", PLUGIN, *arguments).stdout.splitlines(),
                                  self.execute("gcc", *arguments).stdout.splitlines(), arguments)

    def test_missing_sources_are_reported(self):
        source = self.write("gone.c", ONE % "x" + MAIN)
        preprocessed = self.execute("gcc", PLUGIN, "-E", "gone.c").stdout
        self.assertEqual(self.diagnostics(preprocessed, name="main.i"), [])
        source.unlink()
        self.assertIn("the annotation comments of 'gone.c' are lost",
                      self.diagnostics(preprocessed, name="main.i")[0])


class Meaning(AnnotatedCase):
    def test_both_forms_say_the_same(self):
        for source in (ALL_TAGS, ALL_MACROS):
            for way in self.builds(source):
                calls = [(call["name"], call.get("cat"), call["args"].get("caption"),
                          call["args"].get("highlight")) for call in self.slices()]
                self.assertEqual(calls, [("main", None, None, None),
                                         ("find", "database,io,cache", "row 4", True)], way)

    def test_the_example(self):
        self.compile(ROOT / "examples" / "annotations.c", "-O2", "-Wall", "-Wextra", "-Werror")
        self.assertEqual(self.captions(), [
            "order #1", "lock users to WRITE within 0.25 s", "find row 42 in users",
            "order #2", "lock users to READ within 0.25 s", "find row 5 in users"])
        self.assertIn("find row 42 in users", self.replay())

    def test_sources_compile_without_the_plugin(self):
        for compiler in ("gcc", "clang"):
            for name, standard in zip(LANGUAGES, ("-std=c99", "-std=c++11")):
                for source in (ALL_TAGS, ALL_MACROS):
                    self.write(name, source)
                    self.execute(compiler, standard, "-Wall", "-Wextra", "-pedantic", "-Werror",
                                 f"-I{ROOT}/runtime/include", "-fsyntax-only", name)


class Mistakes(AnnotatedCase):
    def test_mistyped_tags(self):
        self.assertEqual(self.diagnostics("""\
            /** @ProfileCaptoin("x") @profilegroup("x")
             * @PorfileSkip @ProfileEverythingBelow @Profiler @property */
            void f(void) {}
        """), [
            "1:5: warning: unknown tag '@ProfileCaptoin'; did you mean '@ProfileCaption'?",
            "1:26: warning: unknown tag '@profilegroup'; did you mean '@ProfileGroup'?",
            "2:4: warning: unknown tag '@PorfileSkip'; did you mean '@ProfileSkip'?",
            "2:17: warning: unknown tag '@ProfileEverythingBelow'; the tags are @ProfileGroup, "
            "@ProfileCaption, @ProfileAlias, @ProfileHighlight, @ProfileSkip"])

    def test_tags_attached_to_nothing(self):
        source = textwrap.dedent("""\
            #ifndef GUARD
            /* @ProfileSkip */ void prototype(void); void a(void) {}
            /* @ProfileSkip */ int variable; void b(void) {}
            /* @ProfileSkip */ struct type { int x; }; void c(void) {}
            void d(void) {} /* @ProfileSkip */
            void e(void) /* @ProfileSkip */ { /* @ProfileSkip */ }
            /* @ProfileSkip */
            #define MACRO /* @ProfileSkip */
            #ifdef UNSET
            /* @ProfileSkip */
            #endif
            void f(void) {}
            #endif
            /* @ProfileSkip */
        """)
        expected = [f"{place}: warning: '@ProfileSkip' is attached to no function" for place in
                    "2:4 3:4 4:4 5:20 6:17 6:38 7:4 8:18 10:4 14:4".split()]
        for name in LANGUAGES:
            for flags in ([], ["-save-temps"]):
                self.assertEqual(self.diagnostics(source, *flags, name=name), expected)

    def test_malformed_tags(self):
        mistakes = {
            "@ProfileAlias find": "expected '(' after it",
            "@ProfileAlias(find)": "expected a string in straight double quotes",
            "@ProfileAlias(“find”)": "expected a string in straight double quotes",
            '@ProfileAlias("find)': "the string is not closed on its line",
            '@ProfileAlias("a", "b")': "it takes one string",
            '@ProfileAlias("")': "the string is empty",
            '@ProfileAlias("a\\0")': "the string holds a zero byte",
            '@ProfileAlias("c:\\dir")': "unknown escape sequence; a backslash is written \\\\",
            f'@ProfileAlias("{"x" * 2049}")': "the text is longer than 2048 bytes",
            '@ProfileCaption("a"b")':
                "expected ')' after the string; a quote within it is written \\\"",
            '@ProfileGroup("a,b")':
                "a group's name cannot hold a comma; give each group a string of its own",
            '@ProfileHighlight("0")': "it takes no argument",
            '@ProfileSkip("1")': "it takes no argument",
        }
        source = "".join(f"// {tag}\nvoid f{n}(void) {{}}\n" for n, tag in enumerate(mistakes))
        found = [line.split(":", 4) for line in self.diagnostics(source, status=1)]
        self.assertEqual([(int(line), kind, text) for line, _, kind, _, text in found],
                         [(2 * n + 1, " error", f" {message}")
                          for n, message in enumerate(mistakes.values())])

    def test_misused_macros(self):
        for name in LANGUAGES:
            self.assertEqual(self.diagnostics("""\
                #include <ctrace.h>
                CTRACE_SKIP int variable;
                CTRACE_ALIAS(3) void a(void);
                CTRACE_ALIAS(L"wide") void b(void);
                CTRACE_GROUP("a", "") void c(void);
            """, name=name, status=1), [
                "2:17: warning: 'CTRACE_SKIP' is attached to no function [-Wattributes]",
                "3:22: error: malformed 'CTRACE_ALIAS': expected a plain string literal",
                "4:28: error: malformed 'CTRACE_ALIAS': expected a plain string literal",
                "5:28: error: malformed 'CTRACE_GROUP': the string is empty"])

    def test_a_second_caption_or_alias(self):
        self.assertEqual(self.diagnostics("""\
            #include <ctrace.h>
            CTRACE_CAPTION("old") CTRACE_ALIAS("same") void f(void);
            /** @ProfileCaption("new") @ProfileAlias("same") @ProfileAlias("other") */
            void f(void) {}
        """), [
            "3:50: warning: the alias 'other' is ignored, since the function already has 'same'",
            "2: warning: the caption 'old' is ignored, since the function already has 'new'"])
