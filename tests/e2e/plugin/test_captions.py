"""The exact text of every kind of value that a caption can show."""
import itertools
import re

from annotated import AnnotatedCase
from harness import plugin_args

CXX = ["main.cc"]
PRELUDE = """
    #include <ctrace.h>
    #include <float.h>
    #include <limits.h>
    #include <stdbool.h>
    #include <stdint.h>
    #include <string.h>
    #include <sys/mman.h>
    #pragma GCC diagnostic ignored "-Wunused-parameter"
"""

# A type, a value, and its text.
SCALARS = [
    ("char", "'A'", "65"),
    ("signed char", "-128", "-128"),
    ("unsigned char", "255", "255"),
    ("short", "-32768", "-32768"),
    ("unsigned short", "65535", "65535"),
    ("int", "0", "0"),
    ("const volatile int", "INT_MIN", "-2147483648"),
    ("unsigned", "UINT_MAX", "4294967295"),
    ("long", "LONG_MIN", "-9223372036854775808"),
    ("unsigned long long", "ULLONG_MAX", "18446744073709551615"),
    ("__int128", "-((__int128)1 << 100)", "-1267650600228229401496703205376"),
    ("unsigned __int128", "~(unsigned __int128)0", "340282366920938463463374607431768211455"),
    ("bool", "true", "true"),
    ("bool", "false", "false"),
    ("enum color", "GREEN", "GREEN"),
    ("enum color", "(enum color)3", "3"),
    ("enum sign", "MINUS", "MINUS"),
    ("enum sign", "(enum sign)-2", "-2"),
    ("wide", "TOP", "TOP"),
    ("float", "0.1f", "0.1"),
    ("float", "FLT_MAX", "3.4028235e+38"),
    ("double", "0.1 + 0.2", "0.30000000000000004"),
    ("double", "3", "3"),
    ("double", "-0.0", "-0"),
    ("double", "1e100", "1e+100"),
    ("double", "-__builtin_inf()", "-inf"),
    ("double", '__builtin_nan("")', "nan"),
    ("long double", "1.1L", "1.1"),
    ("long double", "-1e4000L", "-1e+4000"),
    ("__float128", "(__float128)1 / 3", "0.3333333333333333333333333333333333"),
    ("const char *", '"text"', "text"),
    ("const char *", '""', ""),
    ("const char *", "0", "(null)"),
    ("void *", "(void *)0xdeadbeef", "0xdeadbeef"),
    ("void *", "0", "(null)"),
    ("unsigned char *", "(unsigned char *)16", "0x10"),
    ("callback", "(callback)0x1234", "0x1234"),
]


class Values(AnnotatedCase):
    def test_scalars_as_parameters_and_as_members(self):
        source = PRELUDE + """
            enum color { RED, GREEN, VERDANT = GREEN, BLUE };
            enum sign { MINUS = -1, PLUS = 1 };
            typedef enum { TOP = 0xffffffffffffffff } wide;
            typedef void (*callback)(void);
            #pragma GCC diagnostic ignored "-Wpragmas"
            #pragma GCC diagnostic ignored "-Wvolatile"
        """
        calls = ""
        for n, (kind, value, _) in enumerate(SCALARS):
            source += f"""
                struct box{n} {{ char before; {kind} member; }};
                /** @ProfileCaption("#value|#2.member|#pointer->member") */
                static void show{n}({kind} value, struct box{n} copy, struct box{n} *pointer) {{}}
            """
            calls += f"struct box{n} b{n} = {{ 1, {value} }}; show{n}({value}, b{n}, &b{n});\n"
        self.assert_captions(f"{source} int main(void) {{ {calls} }}",
                             [f"{text}|{text}|{text}" for _, _, text in SCALARS])

    def test_punctuation_around_references(self):
        self.assert_captions(PRELUDE + r"""
            struct file { const char *name; int größe; };
            /** @ProfileCaption("###1: #{f->name}.txt, #n. #1->#n #1st #nの #{ f->größe }") */
            void mixed(int n, struct file *f) {}
            CTRACE_CAPTION("no values, ##{i} 100%s \"q\"\\") void plain(void) {}
            /** @ProfileCaption("a\tb\x41\101\u00e9\U0001F600" " joined") */
            void escapes(void) {}
            int main(void) { struct file f = { "a#{s}", 9 }; mixed(7, &f); plain(); escapes(); }
        """, ["#7: a#{s}.txt, 7. 7->7 7st 7の 9", 'no values, #{i} 100%s "q"\\',
              "a\tbAAé😀 joined"])

    def test_members(self):
        self.assert_captions(PRELUDE + """
            struct __attribute__((packed)) bits {
                unsigned low : 3; int negative : 5; bool flag : 1; uint64_t wide : 63; long odd;
            };
            struct node {
                struct { int x, y; } at;
                union { int tag; char other; };
                char full[4], name[8];
                char far[5000];
                struct node *next;
            };
            /** @ProfileCaption("#1.low #1.negative #1.flag #1.wide #1.odd") */
            void by_value(struct bits b) {}
            /** @ProfileCaption("#1->low #1->negative #1->flag #1->wide #1->odd") */
            void by_pointer(struct bits *b) {}
            /** @ProfileCaption("#n->at.y #n->tag #n->full #n->name #n->next->next->at.x") */
            void walk(struct node *n) {}
            /** @ProfileCaption("#n.full #n.name #n.next->name") */
            void copy(struct node n) {}
            int main(void)
            {
                struct bits b = { 5, -7, true, 0x7fffffffffffffff, -3 };
                static struct node n;
                n.at.x = 1, n.at.y = 2, n.tag = 3;
                memcpy(n.full, "full", 4), strcpy(n.name, "name");
                by_value(b), by_pointer(&b), walk(0), walk(&n);
                n.next = &n;
                walk(&n), copy(n);
            }
        """, ["5 -7 true 9223372036854775807 -3"] * 2 + [
            " ".join(["(null)"] * 5), "2 3 full name (null)", "2 3 full name 1", "full name name"])

    def test_values_are_those_at_entry(self):
        self.assert_captions(PRELUDE + """
            void bump(int *n) { ++*n; }
            /** @ProfileCaption("#n #text") */
            static inline void change(int n, char *text) { bump(&n); text[0] = 'X'; }
            /** @ProfileCaption("#1") */
            int count_down(int n) { return n ? count_down(n - 1) : 0; }
            /** @ProfileCaption("#format") */
            void variadic(const char *format, ...) {}
            int main(void)
            {
                char text[] = "abc";
                change(1, text), change(2, text), variadic("%d", 1);
                return count_down(2);
            }
        """, ["1 abc", "2 Xbc", "%d", "2", "1", "0"])

    def test_old_style_and_nested_functions(self):
        self.assert_captions("""
            /** @ProfileCaption("#c #f") */
            int old(c, f) char c; float f; { return c + f; }
            /** @ProfileCaption("outer #n") */
            int outer(int n)
            {
                /** @ProfileCaption("inner #1") */
                int inner(int m) { return n += m; }
                return inner(2);
            }
            int main(void) { return old(-1, 1.5) + outer(1) - 3; }
        """, ["-1 1.5", "outer 1", "inner 2"], "-Wno-old-style-definition", names=["main.c"])

    def test_long_text_is_cut_between_characters(self):
        source = PRELUDE + """
            /** @ProfileCaption("#1") */
            void show(const char *text) {}
            int main(void)
            {
                static char text[1000];
                memset(text, 'x', 256), show(text);
                text[256] = 'y', show(text);
                strcpy(text + 253, "😀"), show(text);
                strcpy(text + 252, "😀!"), show(text);
            }
        """
        expected = ["x" * 256, "x" * 256 + "…", "x" * 253 + "…", "x" * 252 + "😀…"]
        self.assert_captions(source, expected, names=["main.c"])
        self.assert_captions(source, expected, *plugin_args("unchecked-captions"), names=["main.c"])

    def test_bad_pointers_never_fault(self):
        self.assert_captions(PRELUDE + """
            #include <errno.h>
            struct user { const char *name; long id; };
            /** @ProfileCaption("#1") */
            void text(const char *s) {}
            /** @ProfileCaption("#1->name #1->id") */
            void user(struct user *u) {}
            int main(void)
            {
                char *page = (char *)mmap(0, 3 * 4096, PROT_READ | PROT_WRITE,
                                          MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
                char *end = page + 2 * 4096;
                struct user wild = { (const char *)1, 5 };

                mprotect(end, 4096, PROT_NONE);
                errno = 0;
                text(strcpy(page + 4090, "across pages"));
                text(strcpy(end - 5, "last"));
                end[-1] = '!', text(end - 5);
                text((const char *)-1), user(&wild), user((struct user *)end);
                ((const char **)end)[-1] = "half", user((struct user *)(end - 8));
                munmap(page, 4096), text(page);
                return *(volatile int *)&errno;
            }
        """, ["across pages", "last", "(unreadable)", "(unreadable)", "(unreadable) 5",
              "(unreadable) (unreadable)", "half (unreadable)", "(unreadable)"], names=["main.c"])

    def test_memory_that_was_readable_before(self):
        self.assert_captions(PRELUDE + """
            #include <malloc.h>
            #include <pthread.h>
            #include <stdlib.h>
            /** @ProfileCaption("#1") */
            __attribute__((noipa)) void text(const char *s) {}
            __attribute__((noipa)) void release(char *block) { free(block), malloc_trim(0); }
            void *show_and_free(void *bytes)
            {
                char *block = (char *)malloc((size_t)bytes), *last = block + (size_t)bytes - 2;

                text(strcpy(last, "a")), text(last), release(block), text(last);
                return NULL;
            }
            int main(void)
            {
                pthread_t thread;

                show_and_free((void *)(1 << 20));
                mallopt(M_MMAP_THRESHOLD, 4 << 20);
                show_and_free((void *)(1 << 20));
                pthread_create(&thread, NULL, show_and_free, (void *)(8 << 20));
                return pthread_join(thread, NULL);
            }
        """, ["a", "a", "(unreadable)"] * 3, names=["main.c"])

    def test_static_memory_that_the_program_protects(self):
        self.assert_captions(PRELUDE + """
            /** @ProfileCaption("#1") */
            void text(const char *s) {}
            char page[4096] __attribute__((aligned(4096))) = "a";
            int main(void) { text(page), text(page), mprotect(page, 4096, PROT_NONE), text(page); }
        """, ["a", "a", "(unreadable)"], names=["main.c"])

    def test_the_usual_places_take_no_system_call(self):
        self.compile(PRELUDE + """
            #include <pthread.h>
            /** @ProfileCaption("#1") */
            void text(const char *s) {}
            void *show(void *unused)
            {
                char own[] = "stack", *copy = strdup("heap");

                for (int i = 0; i < 1000; i++)
                    text("literal"), text(own), text(copy);
                return NULL;
            }
            int main(void)
            {
                pthread_t thread;

                pthread_create(&thread, NULL, show, show(NULL));
                return pthread_join(thread, NULL);
            }
        """)
        counts = []
        # In a few of the random layouts of memory, the runtime has to ask about one of them.
        for _ in range(4):
            self.record("strace", "-f", "-o", "calls", "./prog")
            counts.append((self.dir / "calls").read_text().count("CMP_REQUEUE"))
        self.assertIn(min(counts), range(1, 200), counts)
        self.assertEqual(re.findall(r'text +"(\w+)"', self.replay()),
                         ["literal", "stack", "heap"] * 2000)

    def test_nothing_is_read_while_recording_is_off(self):
        self.compile(PRELUDE + """
            struct user { const char *name; };
            /** @ProfileCaption("#1->name") */
            void user(struct user *u) {}
            int main(void) { user((struct user *)8); }
        """, *plugin_args("unchecked-captions"))
        self.execute("./prog", status=0)

    def test_unset_neighbours_draw_no_warning(self):
        self.assert_captions(PRELUDE + """
            struct parts { int set : 3, unset : 9; short half, other; char text[8]; };
            /** @ProfileCaption("#p.set #p.half") */
            static inline void bits(struct parts p) {}
            /** @ProfileCaption("#p.text") */
            static inline void text(struct parts p) {}
            int main(void)
            {
                struct parts p;
                p.set = 1, p.half = 2, strcpy(p.text, "ab");
                bits(p), text(p);
            }
        """, ["1 2", "ab"], levels=["-O2"])

    def test_a_prototype_keeps_its_own_parameter_names(self):
        self.assert_captions(PRELUDE + """
            CTRACE_CAPTION("#key of #size") void find(int key, int size);
            CTRACE_CAPTION("#named") void later(int);
            void find(int size, int k) {}
            void later(int named) {}
            void find(int, int);
            int main(void) { find(1, 2), later(3); }
        """, ["1 of 2", "3"])


class Classes(AnnotatedCase):
    def test_standard_strings_and_smart_pointers(self):
        source = PRELUDE + r"""
            #include <memory>
            #include <string>
            #include <string_view>
            struct user { int id; std::string name; std::string_view nick; };
            /** @ProfileCaption("#1|#2|#3|#4|#5") */
            void text(std::string a, const std::string &b, std::string &&c, std::string_view d,
                      const std::string_view &e) {}
            /** @ProfileCaption("#1.name #1.nick #2->id #3->name") */
            void users(user a, std::unique_ptr<user> b, const std::shared_ptr<user> &c) {}
            int main()
            {
                std::string big(300, 'x');
                text("short", big, "", std::string_view("viewed", 4), {});
                user ann = { 7, "Ann", "an" };
                users(ann, std::make_unique<user>(ann), std::make_shared<user>(ann));
                users(ann, nullptr, nullptr);
            }
        """
        expected = [f"short|{'x' * 256}…||view|", "Ann an 7 Ann", "Ann an (null) (null)"]
        self.assert_captions(source, expected, names=CXX)
        self.assert_captions(source, expected, "-D_GLIBCXX_USE_CXX11_ABI=0", names=CXX,
                             levels=["-O0"])

    def test_this_bases_and_references(self):
        self.assert_captions(PRELUDE + """
            enum class state : signed char { idle = -1, busy };
            struct first { long a = 1; int hidden = 0; virtual ~first() {} };
            struct second { int b = 2; };
            struct shared { int s = 0; };
            class job : first, public second, virtual shared {
                int hidden = 3;
                int &alias = b;
                state now = state::idle;
            public:
                /** @ProfileCaption("make #1") */
                explicit job(int id) {}
                /** @ProfileCaption("#this->a #this->b #this->hidden #this->alias #this->now #1") */
                void run(const int &n) const {}
                CTRACE_CAPTION("static #1") static void make(state s);
                /** @ProfileCaption("add #1") */
                job &operator+=(double) { return *this; }
            };
            void job::make(state) {}
            struct big { long words[8]; ~big() {} };
            /** @ProfileCaption("returns #1") */
            big returns(int n) { return {}; }
            int main() { job j(5); j.run(4); job::make(state::busy); j += 0.5; returns(6); }
        """, ["make 5", "1 2 3 2 idle 4", "static busy", "add 0.5", "returns 6"], names=CXX)

    def test_templates_and_lambdas(self):
        self.assert_captions(PRELUDE + """
            struct opaque { int x; };
            /** @ProfileCaption("one #value") */
            template <class T> void one(T value) {}
            template <class... T> CTRACE_CAPTION("pack #1 #2") void pack(T... values) {}
            template <class T> struct box {
                T held;
                CTRACE_CAPTION("box #this->held #n") void show(int n);
                void each() { /** @ProfileCaption("each #this->held") */ [this] { held++; }(); }
            };
            template <class T> void box<T>::show(int) {}
            int main()
            {
                one(1), one("two"), one(2.5f), one(opaque{}), pack(1, true, 3);
                box<long> b = { 8 };
                b.show(9), b.each();
                int copied = 1, shared = 2;
                /** @ProfileCaption("lambda #1 #copied #shared") */
                auto generic = [copied, &shared](auto x) { shared += copied; };
                generic('a'), generic("b");
                void (*plain)(int) = [](int n) CTRACE_CAPTION("plain #n") {};
                plain(4);
            }
        """, ["one 1", "one two", "one 2.5", "one {…}", "pack 1 true", "box 8 9", "each 8",
              "lambda 97 1 2", "lambda b 1 3", "plain 4"], names=CXX)

    def test_a_coroutine_has_a_caption_once_and_groups_throughout(self):
        self.assert_captions(PRELUDE + """
            #include <coroutine>
            struct task {
                struct promise_type {
                    task get_return_object() { return {}; }
                    std::suspend_never initial_suspend() { return {}; }
                    std::suspend_never final_suspend() noexcept { return {}; }
                    void return_void() {}
                    void unhandled_exception() {}
                };
            };
            /** @ProfileCaption("comment #n") @ProfileGroup("async") */
            task a(int n) { co_return; }
            CTRACE_CAPTION("macro #n") task b(int n) { co_return; }
            int main() { a(1), b(2); }
        """, ["comment 1", "macro 2"], "-std=c++20", names=CXX, levels=["-O0"])
        grouped = [call["name"] for call in self.slices() if call.get("cat") == "async"]
        self.assertEqual(len(grouped), 2)
        self.assertIn(".actor", grouped[1])


class Mistakes(AnnotatedCase):
    def test_text_that_has_a_length_is_never_suggested(self):
        for members, advice in (("const char *data; long size;", "such as .size."),
                                ("char data[8]; double weight;", "such as .weight."),
                                ("const char *begin, *end;", "up to a zero byte")):
            source = (f"struct s {{ {members} }};\n"
                      '/** @ProfileCaption("#1") */ void f(struct s s) {}')
            self.assertRegex(self.compile(source, "-c", status=1).stderr, advice)

    def test_each_is_an_error_at_the_annotation(self):
        mistakes = {
            "#tabel": "the function has no parameter 'tabel'; did you mean 'table'?",
            "#zzz": "the function has no parameter 'zzz'; the choices are 'table', 'key', 'secret'",
            "#4": "the function has only 3 parameters; a plain '#' is written '##'",
            "#0": "parameters count from 1",
            "#table->nmae": "'table' has no data member 'nmae'; did you mean 'name'?",
            "#table->name.txt":
                "'table->name' has no members; to end the reference there, write '#{table->name}'",
            "#table->gr":
                "'table' has no data member 'gr'; a name such as 'größe' needs braces: '#{...}'",
            "#secret->x": "the structure behind 'secret' is not defined in this file",
            "#table->at": "a whole structure cannot be shown; name a member, such as 'x'",
            "#table->rows": "a whole array cannot be shown; name an element, such as '[0]'",
            "#{key": "expected '}' after a parameter and its members",
            "#": "expected a parameter's name or number after '#'; a plain '#' is written '##'",
            "#1" + "->next" * 9: "it follows more than 8 pointers",
        }
        source = ("#include <ctrace.h>\nstruct secret; struct table { char *name; int größe, "
                  "rows[2]; struct { int x; } at; struct table *next; };\n")
        expected = []
        forms = {'/** @ProfileCaption("in %s") */': ":5", 'CTRACE_CAPTION("in %s")': ""}
        for (reference, message), form in itertools.product(mistakes.items(), forms):
            line = source.count("\n") + 1
            source += form % reference + f"\n\nvoid f{line}"
            source += "(struct table *table, long key, struct secret *secret) {}\n"
            expected.append(f"{line}{forms[form]}: error: '{reference}' in the caption of "
                            f"'f{line}': {message}")
        self.assertCountEqual(self.diagnostics(source, status=1), expected)

    def test_mistakes_in_classes(self):
        self.assertCountEqual(self.diagnostics("""\
            struct base { int v; }; struct left { int twin; }; struct right { int twin; };
            struct job : virtual base, left, right { int id; void a(), b(), c(); };
            /// @ProfileCaption("#id")
            void job::a() {}
            /// @ProfileCaption("#this->v")
            void job::b() {}
            /// @ProfileCaption("#this->twin")
            void job::c() {}
        """, name="main.cc", status=1), [
            "3:5: error: '#id' in the caption of 'void job::a()': 'id' is not a parameter; "
            "did you mean '#this->id'?",
            "5:5: error: '#this->v' in the caption of 'void job::b()': 'v' has no fixed offset: "
            "it is in a virtual base, or follows an array of variable length",
            "7:5: error: '#this->twin' in the caption of 'void job::c()': more than one base class "
            "has a member 'twin'"])

    def test_a_template_reports_once(self):
        found = self.diagnostics("""\
            /// @ProfileCaption("#valeu")
            template <class T> void f(T value) {}
            int main() { f(1), f(2.0), f('3'); }
        """, name="main.cc", status=1)
        self.assertEqual(len(found), 1, found)
        self.assertIn("did you mean 'value'?", found[0])

    def test_the_most_values(self):
        source = '/** @ProfileCaption("%s") */ void f(int n) { (void)n; } int main(void) { f(1); }'
        self.assert_captions(source % ("#n" * 16), ["1" * 16], names=["main.c"])
        self.assertIn("at most 16 values", self.diagnostics(source % ("#n" * 17), status=1)[0])
